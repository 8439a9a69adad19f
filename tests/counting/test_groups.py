"""Columns as groups of rows."""

import pandas as pd
import pytest
from tickets import mixed_tickets

from sd2c_core.counting.groups import (
    choose_period,
    count_values,
    floor_to_period,
    group_into_segments,
    group_into_waves,
)
from sd2c_core.reading import Column


def test_dates_that_span_a_lifetime_are_grouped_by_decade():
    dates = pd.to_datetime(pd.Series(["1946-05-05", "2020-01-09"]))
    assert choose_period(dates) == "decade"
    assert list(floor_to_period(dates, "decade").dt.year) == [1940, 2020]


def test_values_that_differ_only_in_case_are_one_group_as_they_are_one_filter():
    regions = mixed_tickets()["region"]
    is_north = regions.str.lower() == "north"
    assert regions[is_north].nunique() == 2
    assert count_values(Column.from_cells(regions))["North"] == is_north.sum()
    assert (group_into_segments(Column.from_cells(regions)) == "North").sum() == is_north.sum()


@pytest.mark.parametrize(
    "groups",
    [
        ["-2", "1", "2", "10"],
        ["Under 18", "18-24", "25 to 99", "100+", "Rather not say", "(blank)"],
        ["Ward 2", "ward 10"],
        ["< £5,000", "£5,000 to £20,000", "Over £20,000"],
    ],
)
def test_groups_are_in_the_order_that_people_expect(groups):
    cells = pd.Series(groups[::-1]).replace("(blank)", "")
    assert list(group_into_segments(Column.from_cells(cells)).cat.categories) == groups


def test_many_numbers_become_round_ranges():
    segments = group_into_segments(Column.from_cells(pd.Series(range(18, 90))))
    assert list(segments.cat.categories[:3]) == ["Under 30", "30 to 39", "40 to 49"]
    assert list(segments[[11, 12, 71]]) == ["Under 30", "30 to 39", "80 and over"]


@pytest.mark.parametrize(
    "waves", [["Wave 9", "Wave 10"], ["Q4 2024", "Q1 2025"], ["May 2024", "April 2025"]]
)
def test_waves_are_in_the_order_of_time(waves):
    column = Column.from_cells(pd.Series(waves[::-1]))
    assert list(group_into_waves(column, keep_file_order=False).cat.categories) == waves
