"""The findings use each column's one reading, and say what that decided."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sd2c_core.counting import RowFilter, Survey, count_values
from sd2c_core.findings import Deck, Rating, ReportOptions
from sd2c_core.findings.slides import map_texts
from sd2c_core.reading import ColumnOptions, attach_column_options, read_column

THEMES = ["Billing", "Login"] * 60


def choose(*columns):
    return ReportOptions(columns=columns)


def list_told(evidence):
    deck = Deck(evidence)
    texts = []
    map_texts([*deck.slides, *deck.appendix], texts.append)
    return " ".join(texts)


@pytest.mark.parametrize(
    "scores", [("2", "4", "-99"), ("Disagree", "Agree", "Don't know"), ("2. Poor", "4. Good", "99")]
)
def test_a_code_is_left_out_of_the_rating_and_named(make_evidence, scores):
    low, high, code = scores
    cells = [code, high] * 10 + [low, high] * 50
    evidence = make_evidence(THEMES, options=ReportOptions(rating=Rating("sat")), sat=cells)
    assert evidence.drivers.n_ratings == 110
    assert abs(evidence.drivers.table["effect"]).max() == pytest.approx(2)
    assert f'missing in 10 rows, where it holds "{code}"' in list_told(evidence)


@pytest.mark.parametrize("heavy", ["1,200", "1.200"])
def test_weights_have_their_thousands_and_the_assumption_is_told(make_evidence, heavy):
    themes = ["Billing"] * 2 + ["Login"] * 4
    evidence = make_evidence(themes, Survey(weight="w"), w=[heavy] * 2 + ["800"] * 4)
    assert evidence.tally.shares[0] == pytest.approx(3 / 7)
    assert f'"{heavy}" is read as 1200' in list_told(evidence)


def test_a_row_is_in_the_group_of_each_of_its_choices(make_evidence):
    used = ["Cafe;Clinic;", "Clinic;Cafe;", "Clinic;"] * 40
    (crosstab,) = make_evidence(THEMES, used=used).crosstabs
    assert (crosstab.groups, list(crosstab.cells.bases)) == (["Cafe", "Clinic"], [80, 120])


@pytest.mark.parametrize("prefix", ["", "B"])
def test_ids_are_groups_and_their_pooling_is_told(make_evidence, prefix):
    stores = [f"{prefix}{101 + row % 20}" for row in range(120)]
    evidence = make_evidence(THEMES, options=choose("q2"), q2=stores)
    assert evidence.crosstabs[0].groups[::14] == [f"{prefix}101", "(all others)"]
    assert 'Of the 20 values of "q2", the 6 rarest are pooled' in evidence.column_notes[0]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["x", "X "], "nothing to compare"),
        (["01/02/2024", "01/03/2024"], "because the order of its day, month and year is not known"),
        (["2024-02-01", "2024-02-01"], "because all its dates are in one day"),
    ],
)
def test_a_column_that_gives_no_table_says_why(make_evidence, cells, reason):
    evidence = make_evidence(THEMES, options=choose("q2"), q2=cells * 60)
    assert not evidence.crosstabs and not evidence.timelines
    assert "--date-order" not in list_told(evidence)
    assert ("--date-order" in "".join(evidence.column_questions)) == ("order" in reason)
    assert reason in evidence.column_notes[-1] and reason in list_told(evidence)


@pytest.mark.parametrize(
    "pattern", ["%Y/%m/%d 3:04:05 PM EDT", "%b %Y", "%d. %B %Y", "%d/%m/%Y", "serial"]
)
def test_dates_in_any_spelling_give_the_same_timeline(make_evidence, pattern):
    days = pd.Series(np.repeat(pd.date_range("2023-01-01", periods=12, freq="MS"), 10))
    serials = (days - pd.Timestamp("1899-12-30")).dt.days
    evidence = make_evidence(
        THEMES, when=serials if pattern == "serial" else days.dt.strftime(pattern)
    )
    attach_column_options(evidence.table, {"when": ColumnOptions(date_order="dmy")})
    (timeline,) = evidence.timelines
    assert list(timeline.steps) == list(days.dt.strftime("%b %Y").unique())


def test_placeholder_dates_are_left_out_and_named(make_evidence):
    days = ["1980-01-01"] * 20 + list(pd.date_range("2024-01-01", periods=100).astype(str))
    evidence = make_evidence(THEMES, when=days)
    assert evidence.find_periods("when").starts.min().year == 2024
    assert "20 rows" in evidence.column_notes[0] and "1980-01-01" in evidence.column_notes[0]


@pytest.mark.parametrize("cells", [["Agree", "Disagree", "Agree"], [4, 2, 4]])
def test_a_filter_on_a_scale_offers_its_order_and_reaches_the_groups(make_evidence, cells):
    evidence = make_evidence(THEMES, q2=cells * 40, ward=["A", "B"] * 60)
    low, high = count_values(read_column(evidence.table, "q2"))
    assert (low, high) == (str(cells[1]), str(cells[0]))
    tally = evidence.tally.apply_filter(RowFilter({"q2": (high,)}), evidence.table)
    assert list(replace(evidence, tally=tally).build_crosstab("ward").cells.bases) == [40, 40]


def test_a_person_counts_once_in_a_choice_however_it_is_combined(make_evidence):
    used, person = ["Cafe;Clinic", "Cafe", "Clinic;Shop"] * 40, np.arange(120) // 3
    themes = ["Billing", "Login", "Login"] * 40
    evidence = make_evidence(themes, Survey(respondent="person"), used=used, person=person)
    cells = evidence.build_crosstab("used").cells
    assert (list(cells.bases), list(cells.shares[:, 0])) == ([40, 40, 40], [1, 1, 0])


def test_a_shifted_mix_is_pointed_out_though_its_column_is_not_in_the_findings(make_evidence):
    evidence = make_evidence(
        THEMES,
        options=ReportOptions(columns=(), waves="wave"),
        wave=np.repeat(["W1", "W2"], 60),
        season=np.repeat(["Spring", "Summer"], 60),
        region=np.repeat(["North", "South", "North", "South"], [15, 45, 45, 15]),
    )
    (warning,) = evidence.list_timeline_warnings(evidence.timelines[0])
    assert warning.startswith("The mix of region shifted: “North” went from 25% to 75%. It is not")


@pytest.mark.parametrize(
    ("n_days", "later"), [(14, "the week of 08 Jan 2024"), (28, "15 Jan 2024 to 28 Jan 2024")]
)
def test_a_stretch_of_weeks_is_named_to_its_last_day(make_evidence, n_days, later):
    days = pd.date_range("2024-01-01", periods=n_days)[np.arange(120) % n_days]
    evidence = make_evidence(THEMES, options=ReportOptions(periods={"when": "week"}), when=days)
    assert evidence.timelines[0].describe_side(1) == later
