"""Each column's one reading: its kind, its missing values, its numbers and the rows that match."""

import unicodedata

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from sd2c_core.base.errors import SD2CError
from sd2c_core.findings.rating import Rating
from sd2c_core.reading import (
    Column,
    ColumnOptions,
    Corpus,
    CorpusView,
    attach_column_options,
    column_to_text,
    describe_column,
    match_rows,
    read_column,
    read_path,
    resolve_row_choice,
)

NAN = np.nan
ONE_TO_FIVE = ["1", "2", "3", "4", "5"]
QUALITY = {1: "Very poor", 2: "Poor", 3: "Fair", 4: "Good", 5: "Very good"}


def read(cells, name="q1", **options):
    return Column.from_cells(pd.Series(cells, name=name), ColumnOptions(**options))


def assert_numbers(column, expected):
    np.testing.assert_array_equal(column.read_numbers(), expected)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,200", "800"], [1200, 800]),
        (["1.200", "800"], [1200, 800]),
        (["1,250", "1", "2"], [1.25, 1, 2]),
        (["1,200", "0,5"], [1.2, 0.5]),
        (["1,200", "0,875"], [1.2, 0.875]),
        (["1,200", "1,200.50", "1,20,000"], [1200, 1200.5, 120_000]),
        (["1.200", "1.200,50"], [1200, 1200.5]),
        (["1 200", "1\u202f200,5", "1'200'000"], [1200, 1200.5, 1_200_000]),
        (["$1,200.00", "12 €", "45%", "−3", "1e-3", ""], [1200, 12, 45, -3, 0.001, NAN]),
        (["1,5", "2.25"], [1.5, 2.25]),
        (["(2.5)", "3-", "１．５"], [-2.5, -3, 1.5]),
        ([1.234, 800.0], [1.234, 800]),
    ],
)
def test_the_separators_are_decided_from_the_whole_column(cells, numbers):
    assert_numbers(read(cells), numbers)


def test_only_an_assumed_decimal_mark_gets_a_note():
    assert '"1,200" is read as 1200' in read(["1,200", "800"]).notes[0]
    assert '"1.234" is read as 1.234' in read(["1.234", "2.345"]).notes[0]
    assert read(["1,200", "0,5"]).notes == read([1.234, 2.345]).notes == []


@pytest.mark.parametrize("others", [["2,400"], ["35"], ["1,5", "2.25"]])
def test_an_open_decimal_mark_is_asked_for(others):
    with pytest.raises(SD2CError, match='"1,200" could have a decimal mark.*--decimal'):
        read(["1,200", *others]).read_numbers()
    assert read(["1,200", *others], decimal="point").read_numbers()[0] == 1200
    assert read(["1,200", *others], decimal="comma").read_numbers()[0] == 1.2


@pytest.mark.parametrize(
    "code",
    ["-99", "-99.0", "99", "999", "-9", "-1", "9", "100", "Don’t know", "N/A", "6 - Not sure", "."],
)
def test_a_code_outside_the_scale_is_missing_and_named(code):
    column = read([*ONE_TO_FIVE, code, code])
    assert column.kind == "scale"
    assert_numbers(column, [1, 2, 3, 4, 5, NAN, NAN])
    assert column.notes == [f'"q1" is read as missing in 2 rows, where it holds "{code}".']


@pytest.mark.parametrize(
    "numbers",
    [[-2, -1, 0, 1, 2], [*range(11)], [-3, -2, -1, 1, 2, 3], [18, 40, 77, 99], [-99, -40, 3, 120]],
)
def test_a_number_that_fits_the_others_is_no_code(numbers):
    assert_numbers(read(list(map(str, numbers))), numbers)


def test_codes_are_missing_among_numbers_and_words_but_a_group_may_be_called_na():
    assert read(["18", "40", "85", "999", "-99"]).missing_counts == {"999": 1, "-99": 1}
    assert read(["NA", "EU", "-99", "Don't know"]).missing_counts == {"-99": 1}


def test_the_user_overrules_what_is_missing():
    column = read([*ONE_TO_FIVE, "9"], missing=("3",), not_missing=("9",))
    assert_numbers(column, [1, 2, NAN, 4, 5, 9])


@pytest.mark.parametrize(
    ("cells", "points"),
    [
        (["Strongly agree", "disagree", "Neutral", "Agree", "Don't know"], [5, 2, 3, 4, NAN]),
        (["Agree strongly", "Tend to disagree", "Neither agree nor disagree"], [5, 2, 3]),
        (["Strongly disagree", "Somewhat agree", "Agree", "-99", "99"], [1, 5, 6, NAN, NAN]),
        (["Very dissatisfied", "Satisfied", "Very satisfied"], [1, 4, 5]),
        (["Not at all satisfied", "Very satisfied", "Extremely satisfied"], [1, 4, 5]),
        (["Very poor", "Neither good nor poor", "Very good"], [1, 3, 5]),
        (["Poor", "Fair", "Very good", "Excellent"], [1, 2, 4, 5]),
        (["Very poor", "2", "4", "Very good"], [1, 2, 4, 5]),
        (["1-Very poor", "2", "5-Very good", "5"], [1, 2, 5, 5]),
        (["1. Very poor", "2) Poor", "4=Good", "5 (best)"], [1, 2, 4, 5]),
        (["Poor (2)", "Good (4)"], [2, 4]),
        (["1 star", "4 stars"], [1, 4]),
        (["1/5", "4/5"], [1, 4]),
    ],
)
def test_the_usual_scales_are_known_and_keep_their_whole_numbering(cells, points):
    assert read(cells).kind == "scale"
    assert_numbers(read(cells), points)


def test_any_other_scale_is_ordered_by_the_user():
    table = pd.DataFrame({"heat": ["hot", "Cold", "cold"]})
    with pytest.raises(SD2CError, match="Order the levels"):
        Rating("heat").read_points(table)
    attach_column_options(table, {"heat": ColumnOptions(levels=("cold", "mild", "hot"))})
    points, scale = Rating("heat", best="hot").read_points(table)
    assert list(points) == [3, 1, 1]
    assert scale == "“heat”, from 1 (Cold) to 3 (hot) with 3 as the best"


def test_a_rating_may_run_downwards_and_skip_values_of_its_own():
    table = pd.DataFrame({"r": ["Agree", "Disagree", "Huh"]})
    points, _ = Rating("r", best="strongly disagree", skip=("huh",)).read_points(table)
    np.testing.assert_array_equal(points, [-4, -2, NAN])


def test_labelled_codes_are_a_rating_even_if_nothing_marks_them_as_a_scale(tmp_path):
    labels = {"mood": {1: "Glum", 2: "Meh", 3: "Glad", 99: "Don't know"}}
    table = pd.DataFrame({"mood": [1, 2, 3, 99]})
    pyreadstat.write_dta(table, tmp_path / "a.dta", variable_value_labels=labels)
    points, _ = Rating("mood").read_points(read_path(tmp_path / "a.dta").table)
    np.testing.assert_array_equal(points, [1, 2, 3, NAN])


def test_a_score_that_could_be_a_code_is_pointed_out():
    table = pd.DataFrame({"r": [1, 2, 3, 4, 5, 6, 7, 9]})
    assert "9 stands apart" in Rating("r").list_notes(table)[0]
    with pytest.raises(SD2CError, match="cannot be the best"):
        Rating("r", best="7").read_points(table)


@pytest.mark.parametrize("measure", ["ordinal", "nominal", "scale"])
def test_declared_missing_values_are_missing_in_every_column(tmp_path, measure):
    path = tmp_path / "survey.sav"
    codes = {"sat": [1, 5, 6], "age": [30, 40, 0], "site": [2, 1, 3], "name": ["a", "b", "x"]}
    pyreadstat.write_sav(
        pd.DataFrame(codes),
        path,
        variable_value_labels={"sat": {**QUALITY, 6: "Pass"}, "site": {1: "Z", 2: "A", 3: "Lost"}},
        missing_ranges={"sat": [{"lo": 6, "hi": 9}], "age": [0], "site": [3], "name": ["x"]},
        variable_measure={"sat": measure},
    )
    table = read_path(path).table
    for name in table:
        assert list(match_rows(table, {name: [""]})) == [False, False, True], name
    np.testing.assert_array_equal(Rating("sat").read_points(table)[0], [1, 5, NAN])
    assert read_column(table, "site").sort_values(["A", "Z"]) == ["Z", "A"]
    assert table["sat"][2] == "Pass" and match_rows(table, {"sat": ["pass"]}).sum() == 1


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("q1", [str(number) for number in range(101, 121)] * 3, "group"),
        ("store", ["101.0", "102.0"], "group"),
        ("Store ID", list(range(1, 30)), "group"),
        ("q1", ["007", "012", "300"], "group"),
        ("customerId", list(range(100)), "text"),
        ("age", list(range(18, 90)), "number"),
        ("weight", [101, 102, 103] * 3, "number"),
        ("q1", ["1 North", "1 South", "2 North"], "group"),
        ("q1", ["18-24", "25-34", "65+"], "group"),
        ("q1", ["Leeds, UK", "York, UK", "Paris, France", "UK"] * 2, "group"),
        ("q1", ["Yes, often", "Yes, once", "Yes", "No"] * 2, "group"),
        ("q1", ["1,2,3", "2", "1,3", "3"], "choices"),
        ("q1", ["7. Juni 2022", "31. März 2022"], "date"),
        ("StartDate", [45366, 45400], "date"),
        ("q1", ["", ""], "group"),
        ("q1", [[1], {"a": 2}, None], "group"),
    ],
)
def test_each_column_has_one_kind(name, cells, kind):
    column = read(cells, name)
    assert column.kind == kind
    assert describe_column(column)["Read as"]


@pytest.mark.parametrize("kind", ["group", "choices", "scale", "number", "date", "text"])
@pytest.mark.parametrize("cells", [["a", "b;c", ""], ["1,200", "35", "-99"], ["", "", ""]])
def test_any_column_can_be_corrected_to_any_kind(kind, cells):
    column = read(cells, kind=kind)
    assert column.kind == kind and describe_column(column)["Read as"]
    assert column.mark_texts([cells[0]])[0]
    assert all('"q1"' in note for note in column.notes)


@pytest.mark.parametrize("separator", [";", "; ", "|", ", ", "\n"])
def test_several_choices_are_counted_and_filtered_one_by_one(separator):
    cells = ["Cafe;Clinic;", "clinic;Cafe", "Clinic;", "Cafe;Cafe", "Shop (food, drink);Cafe", ""]
    cells = [cell.replace(";", separator) for cell in cells]
    table = pd.DataFrame({"used": cells * 2})
    counts = {"Cafe": 8, "Clinic": 6, "Shop (food, drink)": 2, "": 2}
    assert read_column(table, "used").value_counts.to_dict() == counts
    assert {value: match_rows(table, {"used": [value]}).sum() for value in counts} == counts


def test_spellings_of_one_value_are_one_group_and_one_filter():
    decomposed = unicodedata.normalize("NFD", "São Tomé")
    table = pd.DataFrame({"city": ["São Tomé", "São Tomé", decomposed, " SÃO\xa0TOMÉ", "Sao Tome"]})
    assert read_column(table, "city").value_counts.to_dict() == {"São Tomé": 4, "Sao Tome": 1}
    assert match_rows(table, {"city": [decomposed]}).sum() == 4


def test_a_stored_choice_of_rows_keeps_its_rows_however_the_column_is_read_later():
    table = pd.DataFrame({"text": "a", "used": ["Cafe", "Cafe;Clinic", "Clinic"]})
    released = CorpusView(("text",), where={"used": ("cafe",)})
    resolved = resolve_row_choice(table, released)
    attach_column_options(table, {"used": ColumnOptions(kind="group")})
    assert list(Corpus(table, released).row_mask) == [True, False, False]
    assert list(Corpus(table, resolved).row_mask) == [True, True, False]
    assert resolve_row_choice(table, resolved) == released


def test_times_and_integers_are_written_as_python_writes_them():
    times = pd.Series(pd.to_datetime(["2024-03-01 00:00:00", None, "2024-03-01 14:30:05"]))
    assert column_to_text(times).to_pylist() == [str(times[0]), "", str(times[2])]
    assert column_to_text(pd.Series([-1, 2**60])).to_pylist() == ["-1", str(2**60)]
