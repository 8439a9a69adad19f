"""Test that nothing is claimed without an effect, and that no verdict goes beyond its data."""

from dataclasses import replace

import false_alarms
import numpy as np
import pandas as pd
import pytest
from false_alarms import make_tally
from scipy.stats import fisher_exact

from sd2c_core import SD2CError
from sd2c_core.counting import Survey, SurveyDesign, compare_exactly
from sd2c_core.findings import Rating, ReportOptions
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.drivers import Drivers
from sd2c_core.findings.sentences import build_findings
from sd2c_core.findings.timelines import Timeline


def mark_first(*counts_and_bases):
    """Return a (rows, 1) mask with, for each pair, that many of the first of so many rows set."""
    return np.concatenate([np.arange(base) < count for count, base in counts_and_bases])[:, None]


def number_groups(*sizes):
    return pd.Series(np.repeat(np.arange(len(sizes)), sizes), dtype="category")


def list_titles(evidence):
    return [finding.title for finding in build_findings(evidence) if finding.place != "out"]


@pytest.mark.parametrize(
    "name",
    [
        "Groups: heavy rows mention 10 times as often",
        "Trend: 400 people repeat their topics over three months of 12",
        "Rating: 15 mentions, 70% top marks",
    ],
)
def test_simulated_surveys_give_few_false_alarms_and_still_find_an_effect(name):
    figures = false_alarms.measure_case(false_alarms.list_cases()[name], n_tables=50)
    assert figures["False alarms"] <= 8 and figures["Intervals that hold"] >= 92
    assert figures["Power"] >= 20


def test_two_groups_are_one_two_sided_exact_test():
    crosstab = Crosstab.from_tally(
        make_tally(mark_first((5, 40), (38, 960))), "ward", number_groups(40, 960)
    )
    assert crosstab.p_values[:, 0] == pytest.approx([0.025, 0.025], abs=0.0005)


def test_the_exact_test_is_scipys():
    rng = np.random.default_rng(0)
    for bases in ([30, 30], [40, 960], [3000, 50]):
        counts = np.c_[[0, 0], bases, rng.binomial(np.c_[bases], [0.02, 0.1, 0.5, 0.5, 0.9, 0.98])]
        expected = [fisher_exact([pair, bases - pair]).pvalue for pair in counts.T]
        assert compare_exactly(counts, *bases) == pytest.approx(expected)


def test_a_question_is_not_compared_with_any_mention_in_all_the_others():
    person, question = np.divmod(np.arange(1200), 4)
    design = SurveyDesign(Survey(respondent="person"), people=person)
    tally = replace(make_tally((person % 4 == question)[:, None]), design=design)
    steps = pd.Series(question, dtype="category")
    crosstab = Crosstab.from_tally(tally, "question", steps)
    assert crosstab.rest_cells.shares[:, 0] == pytest.approx([0.25] * 4)
    assert not crosstab.marks.any()
    timeline = Timeline.from_tally(tally, "month", steps.where(question < 3), are_waves=False)
    assert timeline.side_cells.shares[:, 0] == pytest.approx([0.25, 0.25])


def test_a_small_change_within_the_same_people_is_found():
    person = np.tile(np.arange(400), 2)
    mentions, waves = mark_first((120, 400), (135, 400)), number_groups(400, 400)
    strangers = make_tally(mentions)
    panel = replace(strangers, design=SurveyDesign(Survey(respondent="person"), people=person))
    verdicts = [
        Timeline.from_tally(tally, "wave", waves, are_waves=True).verdicts[0]
        for tally in (strangers, panel)
    ]
    assert verdicts == ["no clear change", "rose"]


def test_each_choice_is_compared_with_those_who_did_not_tick_it():
    rows = np.arange(400)
    ticks = pd.DataFrame({"Cafe": rows < 200, "Clinic": rows % 4 < 2, "Shop": rows >= 100})
    crosstab = Crosstab.from_tally(make_tally(mark_first((80, 400))), "used", ticks)
    assert list(crosstab.cells.bases) == [200, 200, 300]
    assert list(crosstab.rest_cells.counts[:, 0]) == [0, 40, 80]
    assert list(crosstab.marks[:, 0]) == [1, 0, -1]


def judge_at_constant_mix(*counts_and_bases):
    """Return the verdict on two waves of two groups, given in the order W1 A, W1 B, W2 A, W2 B."""
    cell = number_groups(*(base for _, base in counts_and_bases)).astype(int)
    tally = make_tally(mark_first(*counts_and_bases))
    timeline = Timeline.from_tally(tally, "wave", (cell // 2).astype("category"), are_waves=True)
    mix = timeline.measure_mix("ward", (cell % 2).astype("category"))
    return replace(timeline, mix=mix).verdicts[0]


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        ([(80, 800), (100, 200), (20, 200), (400, 800)], "no change at constant mix"),
        # From 2.4% to none, as counted and at a constant mix: the mix explains nothing.
        ([(23, 950), (1, 50), (0, 40), (0, 960)], "unclear at constant mix"),
        ([(12, 500), (12, 500), (0, 500), (0, 500)], "fell"),
        # At the earlier mix, four documents would double the share.
        ([(180, 900), (20, 100), (2, 4), (200, 996)], "cannot tell"),
        ([(1, 500), (1, 500), (2, 500), (2, 500)], "too few to tell"),
    ],
)
def test_the_mix_explains_only_a_change_that_is_clearly_smaller_at_it(cells, verdict):
    assert judge_at_constant_mix(*cells) == verdict


def test_six_rows_are_too_few_to_say_that_nothing_stands_out(make_evidence):
    evidence = make_evidence(
        ["Billing", "Login"] * 3,
        options=ReportOptions(columns=("ward",), waves="wave", rating=Rating("score")),
        ward=list("AAABBB"),
        wave=["W1", "W2"] * 3,
        score=[1, 2, 3, 4, 5, 5],
    )
    assert list_titles(evidence)[:3] == [
        "Nothing can be said of the rating.",
        "No change can be measured from W1 to W2: they have too few documents.",
        "The groups are too small to compare by ward.",
    ]


def test_a_pooled_rest_is_no_tested_group(make_evidence):
    stores = [f"Store {row // 12}" for row in range(240)]
    options = ReportOptions(columns=("store",))
    evidence = make_evidence(["Billing", "Login"] * 120, options=options, store=stores)
    assert "The groups are too small to compare by store." in list_titles(evidence)


def test_a_missing_respondent_id_joins_no_rows(make_evidence):
    people = [*range(1, 21), *range(1, 21), -99, -99, -99]
    evidence = make_evidence(["Login"] * 43, Survey(respondent="person"), person=people)
    assert evidence.tally.overall_totals.bases[0] == 23


def test_rare_clusters_are_not_said_to_be_steady(make_evidence):
    themes = np.where(np.arange(200) % 50 == 0, "Billing", "Food")
    evidence = make_evidence(themes, options=ReportOptions(waves="wave"), wave=["W1", "W2"] * 100)
    assert "No change can be measured from W1 to W2: no theme has 20 comments." in list_titles(
        evidence
    )


def test_a_rating_without_a_frequent_cluster_is_not_tested():
    with pytest.raises(SD2CError, match="nothing could be tested"):
        Drivers.from_points(make_tally(mark_first((9, 100))), np.arange(100.0) % 5, scale="")


def test_a_small_cluster_whose_ratings_are_all_alike_is_no_driver():
    ratings = np.where(np.arange(600) % 100 < 85, 5.0, 3.0)
    effects = Drivers.from_points(make_tally(mark_first((10, 600))), ratings, scale="").table
    assert not effects["clear"].any() and effects["low"][0] < 0
