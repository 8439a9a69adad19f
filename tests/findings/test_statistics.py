from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from sd2c_core import SD2CError
from sd2c_core.counting.survey import Survey, SurveyDesign
from sd2c_core.findings.drivers import Rating
from sd2c_core.findings.report_options import ReportOptions
from sd2c_core.findings.sentences import build_findings
from sd2c_core.findings.slide_charts import build_groups_chart
from sd2c_core.reporting.layout.bars import compute_axis_range

OTHER_THEMES = ["Delivery", "Login", "Food"]


def draw_themes(billing_proba, seed=0):
    """Draw a theme for each row, which is Billing with that row's probability."""
    rng = np.random.default_rng(seed)
    return np.where(
        rng.random(len(billing_proba)) < billing_proba,
        "Billing",
        rng.choice(OTHER_THEMES, len(billing_proba)),
    )


def find_rating_finding(evidence):
    return next(finding for finding in build_findings(evidence) if finding.key == "rating")


def list_titles(evidence):
    return [finding.title for finding in build_findings(evidence) if finding.place != "out"]


def test_a_planted_difference_is_reported_and_its_test_is_fishers(make_evidence):
    ward = np.repeat(["North", "north ", "South", "East", "Tiny"], [200, 200, 400, 400, 4])
    proba = np.select([np.char.startswith(ward, "Sou"), ward == "Tiny"], [0.4, 1], 0.15)
    evidence = make_evidence(draw_themes(proba), ward=ward)
    (crosstab,) = evidence.crosstabs
    assert (crosstab.groups[1:], list(crosstab.cells.bases)) == (
        ["North", "South", "Tiny"],
        [400] * 3 + [4],
    )
    assert list(crosstab.marks[2:, 0]) == [1, 0]
    hits, rest_hits = crosstab.cells.counts[2, 0], crosstab.rest_cells.counts[2, 0]
    exact = fisher_exact([[hits, 400 - hits], [rest_hits, 804 - rest_hits]]).pvalue
    assert crosstab.p_values[2, 0] == pytest.approx(exact * 9)
    expected = "“Billing” comes up more where ward is “South”: "
    expected += f"{hits / 400:.1%}, against {rest_hits / 804:.1%} elsewhere."
    assert expected in list_titles(evidence)
    assert compute_axis_range(build_groups_chart(crosstab, 0))[1] < 0.8


def test_a_coded_column_does_not_crowd_out_a_real_difference(make_evidence):
    ward = np.repeat(["North", "South"], 400)
    themes = draw_themes(np.where(ward == "South", 0.4, 0.15))
    titles = list_titles(make_evidence(themes, code=themes, ward=ward))
    assert titles[0].startswith("“Billing” comes up more where ward is “South”")


def test_when_nothing_stands_out_it_says_so(make_evidence):
    dates = np.repeat(pd.date_range("2024-01-01", periods=10, freq="MS"), 80)
    titles = list_titles(
        make_evidence(
            ["Billing", *OTHER_THEMES] * 200, ward=np.repeat(["A", "B"] * 100, 4), date=dates
        )
    )
    assert titles == [
        "No theme clearly rose or fell between Jan 2024–May 2024 and Jun 2024–Oct 2024.",
        "Nothing stands out by ward.",
        "These counts are unchecked: no blind sample speaks for them.",
    ]


def test_a_planted_trend_is_found(make_evidence):
    dates = np.repeat(pd.date_range("2024-01-01", periods=12, freq="MS"), 150)
    evidence = make_evidence(draw_themes(np.linspace(0.1, 0.3, 1800)), date=dates)
    assert evidence.timelines[0].to_frame()["verdict"][0] == "rose"
    assert any(title.startswith("“Billing” rose from") for title in list_titles(evidence))
    options = ReportOptions(periods={"date": "quarter"}, compared={"date": ("Q4 2024", "Q1 2024")})
    (timeline,) = replace(evidence, options=options).timelines
    assert (timeline.describe_side(0), timeline.describe_side(1), *timeline.side_cells.bases) == (
        "Q1 2024",
        "Q4 2024",
        450,
        450,
    )


@pytest.mark.parametrize(("later", "verdict"), [(1, "no change at constant mix"), (0.4, "fell")])
def test_a_shifted_mix_is_told_apart_from_a_change(make_evidence, later, verdict):
    sizes = [1600, 400, 600, 1400]
    wave, service = np.repeat(["W1", "W1", "W2", "W2"], sizes), np.repeat(["GP", "111"] * 2, sizes)
    proba = np.where(service == "111", 0.4, 0.08) * np.where(wave == "W2", later, 1)
    options = ReportOptions(waves="wave", mix="service")
    evidence = make_evidence(draw_themes(proba), options=options, wave=wave, service=service)
    (timeline,) = evidence.timelines
    billing = timeline.to_frame().iloc[0]
    assert billing["verdict"] == verdict and "mix of service shifted" in billing["warning"]
    is_billing = pd.Series(evidence.run.row_clusters == "Billing")
    within = is_billing[wave == "W2"].groupby(service[wave == "W2"]).mean()
    assert billing["later at constant mix"] == pytest.approx(
        0.8 * within["GP"] + 0.2 * within["111"], abs=0.01
    )
    apparent = [
        title
        for title in list_titles(evidence)
        if "“Billing” went" in title and "no clear change" in title
    ]
    assert len(apparent) == (later == 1)


def test_a_shifted_outcome_is_pointed_out_and_does_not_explain_a_trend_away(make_evidence):
    wave = np.repeat(["W1", "W2"], 400)
    themes = draw_themes(np.where(wave == "W1", 0.1, 0.4))
    stars = np.where(themes == "Billing", 1, 5)
    evidence = make_evidence(themes, options=ReportOptions(waves="wave"), wave=wave, stars=stars)
    rise = next(slide for slide in build_findings(evidence) if "” rose" in slide.title)
    assert rise.title.endswith("from W1 to W2. The mix of stars shifted too.")
    assert "It is not held constant" in rise.detail
    assert "later at constant mix" not in evidence.timelines[0].to_frame()


def test_a_column_that_only_follows_the_time_is_named_and_hides_no_trend(make_evidence):
    year = np.repeat([2021, 2022, 2023, 2024], 200)
    chair = np.where(year < 2023, "First", "Second")
    evidence = make_evidence(draw_themes(np.where(year < 2023, 0.1, 0.5)), year=year, chair=chair)
    rise = next(
        finding
        for finding in build_findings(evidence)
        if finding.title.startswith("“Billing” rose")
    )
    assert "The periods share no chair" in rise.detail


def test_waves_without_a_group_in_common_have_no_constant_mix(make_evidence):
    wave = np.repeat(["W1", "W2"], 300)
    evidence = make_evidence(
        draw_themes(np.where(wave == "W1", 0.1, 0.5)),
        options=ReportOptions(waves="wave", mix="question"),
        wave=wave,
        question=wave,
    )
    assert (
        "No change can be measured from W1 to W2: they have no question in common."
        in list_titles(evidence)
    )


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Billing", *OTHER_THEMES]), st.sampled_from("AB"), st.integers(1, 4)
        ),
        min_size=1,
    )
)
def test_weighted_shares_equal_those_of_repeated_rows(make_evidence, rows):
    theme, ward, weight = map(np.array, zip(*rows, strict=True))
    weighted = make_evidence(theme, Survey(weight="w"), ward=ward, w=weight)
    repeated_rows = np.repeat(np.arange(len(rows)), weight)
    repeated = weighted.run.assignment.mentions[weighted.run.document_of_row[repeated_rows]]
    np.testing.assert_allclose(
        [count.share for count in weighted.tally.counts[:3]], repeated.mean(axis=0)
    )
    crosstab = weighted.build_crosstab("ward")
    by_ward = pd.DataFrame(repeated).groupby(ward[repeated_rows]).mean()
    np.testing.assert_allclose(crosstab.cells.shares[:, :3], by_ward)
    assert weighted.tally.overall_totals.effective_bases[0] == pytest.approx(
        weight.sum() ** 2 / (weight**2).sum()
    )


@pytest.mark.parametrize(
    ("weight", "cause"), [("", "missing"), ("x", "unreadable"), ("-1", "negative")]
)
def test_a_bad_weight_is_refused_or_else_left_out_and_named(make_evidence, weight, cause):
    evidence = make_evidence(OTHER_THEMES, Survey(weight="W"), w=["1,5", weight, "2,5"])
    with pytest.raises(SD2CError, match=f"{cause} .*in 1 row, first in row 2"):
        SurveyDesign.from_table(Survey(weight="W"), evidence.table, evidence.tally.base_rows)
    shares = {count.name: count.share for count in evidence.tally.counts}
    assert (shares["Delivery"], shares["Login"]) == (1.5 / 4, 0)
    assert list_titles(evidence)[0] == "The shares leave out 1 row without a usable weight."
    assert "weighted by w; shares leave out 1 row" in evidence.tally.description


def test_weights_that_cannot_be_used_at_all_are_said_and_people_still_count(make_evidence):
    survey = Survey(weight="gone", respondent="person")
    evidence = make_evidence(OTHER_THEMES, survey, person=["a", "a", "b"])
    assert evidence.tally.description.endswith("shares of 2 people; shares are unweighted")
    assert list_titles(evidence)[0] == "These shares are unweighted."


def test_with_a_respondent_column_shares_count_people(make_evidence):
    rows = {"person": ["a", "a", "b", "b", "", ""], "question": ["Q1", "Q2"] * 3}
    evidence = make_evidence(
        ["Billing", "Billing", "Login", "Food", "Food", "Login"],
        Survey(respondent="person"),
        **rows,
    )
    billing, _, login = evidence.tally.counts[:3]
    assert (billing.n_rows, billing.share, login.share) == (2, 1 / 4, 2 / 4)
    assert evidence.tally.description.endswith("shares of 4 people")
    assert evidence.tally.other_share == evidence.tally.counts[-1].share == 1 / 4
    assert "several groups" in evidence.build_crosstab("question").overlap_note
    assert list(evidence.build_crosstab("question").cells.bases) == [3, 3]


def test_a_rating_is_not_called_worse_until_its_best_is_known(make_evidence):
    theme = draw_themes(np.full(400, 0.25))
    score = (np.arange(400) % 2 + 3 - 2 * (theme == "Billing")).astype(str)
    evidence = make_evidence(
        theme, options=ReportOptions(rating=Rating("score")), score=score, weight=score
    )
    finding = find_rating_finding(evidence)
    assert "points lower" in finding.title and "assumed to be the best" in finding.detail
    assert "weight" not in evidence.breakdown_columns


@pytest.mark.parametrize(("best", "sign"), [("5", -1), ("1", 1)])
def test_a_planted_driver_is_found_in_either_direction(make_evidence, best, sign):
    theme, rng = draw_themes(np.full(1200, 0.25)), np.random.default_rng(1)
    rating = (rng.integers(3, 6, 1200) - 2 * (theme == "Billing")).astype(str)
    rating[:200:2], rating[1:200:2] = "9", "Don't know"
    options = ReportOptions(rating=Rating("score", best, ("9", "don't know")))
    evidence = make_evidence(theme, options=options, score=rating)
    table = evidence.drivers.table
    assert (
        list(table["cluster"][table["clear"]]) == ["Billing"] and evidence.drivers.n_ratings == 1000
    )
    assert table.loc[0, "low"] < 2 * sign < table.loc[0, "high"]
    assert "not a cause" in find_rating_finding(evidence).detail


@pytest.mark.parametrize(
    ("rating", "cause"),
    [(Rating("r", "5"), "cannot be the best"), (Rating("t"), "must be numbers")],
)
def test_a_rating_that_cannot_be_read_says_why(rating, cause):
    with pytest.raises(SD2CError, match=cause):
        rating.read_points(
            pd.DataFrame({"r": ["1 - poor", "5 - good", "6"], "t": ["1", "2", "meh"]})
        )
