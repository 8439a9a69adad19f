"""Test the parsing of dates, the order of their parts, and what is left out."""

from datetime import date

import pandas as pd
import pytest
from babel.dates import format_date

from sd2c_core.reading import is_date_column, parse_dates
from sd2c_core.text import LANGUAGES

DAYS = pd.date_range("2023-03-02", "2024-11-20", freq="11D")
ISO_DAYS = list(DAYS.strftime("%Y-%m-%d"))


def parse_to_iso(texts, order=None):
    return list(parse_dates(pd.Series(texts), order).values.dt.strftime("%Y-%m-%d").fillna(""))


def test_dates_as_people_write_them():
    texts = [
        *("2024-02-13", "13/02/2024", "2/13/2024", "2/13/24", "20240213", "13FEB2024"),
        *("13 Feb 2024", "February 13, 2024", "Tuesday, 13th of February 2024", "2024-Feb-13"),
        *("13. Februar 2024 um 10:15 Uhr", "13 fevrier 2024 à 10h15", "mar., 13 feb. 2024"),
        *("2024-02-13T23:00:00-05:00", "2024-02-13T23:00:00.123Z", "20240213T230000Z"),
        *("2024/02/13 3:04:05 PM EDT", "2024/02/13 11:04:05\u202fpm GMT+1", "2024-02-13 EST"),
        *("13.02.2024 00:30 MEZ", "2024-02-13 23:00:00 +0100 CET", "Feb 13, 2024 at 3 PM"),
        *("2024-02-13 23:00 Europe/London", "13.2.2024 klo 15.04", "13FEB2024:10:15:00"),
        "Tue Feb 13 2024 23:00:00 GMT+0100 (Central European Standard Time)",
        *("Tue Feb 13 20:19:24 +0000 2024", "2024. 2. 13 오후 3:04:05", "45335", "45335,75"),
        *(45335.99, pd.Timestamp("2024-02-13 23:00", tz="America/New_York"), date(2024, 2, 13)),
    ]
    assert [text for text in texts if parse_to_iso([text, ""]) != ["2024-02-13", ""]] == []


def test_month_names_in_every_language():
    days = [date(2022, month, 7) for month in range(1, 13)]
    misread = [
        language
        for language in LANGUAGES
        for pattern in ("d MMMM y", "d MMM y", "long")
        if parse_to_iso([format_date(day, pattern, language) for day in days], "dmy")
        != [day.isoformat() for day in days]
        # These name their months by number, and put the year first. Thai adds its era.
        and (language in ("ja", "ko", "zh")) <= (pattern == "long")
        and (language, pattern) != ("th", "long")
    ]
    assert misread == []


@pytest.mark.parametrize("form", ["%Y-%m", "%m/%Y", "%b %Y", "%b-%y", "%B '%y", "%Y%m", "%m.%Y"])
def test_months_without_a_day(form):
    column = pd.Series(DAYS.strftime(form))
    dates = parse_dates(column)
    assert is_date_column(column)
    assert list(dates.values) == list(DAYS.to_period("M").start_time)
    assert (dates.unit, dates.notes) == ("month", [])


def test_quarters_and_years():
    assert parse_to_iso(["Q2 2024", "2023-Q4", "1946"]) == [
        "2024-04-01",
        "2023-10-01",
        "1946-01-01",
    ]
    assert parse_dates(pd.Series([1900, 2019, 2020, 2021])).notes == []


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%y-%m-%d", "%y/%m/%d", "%d-%b-%y"]
)
def test_the_column_settles_the_order_where_it_can(form):
    assert parse_to_iso(DAYS.strftime(form)) == ISO_DAYS


def test_a_column_that_leaves_its_order_open_has_no_dates_until_it_is_given():
    firsts = ["01/01/2022", "01/06/2022", "01/08/2022", "2022-03-04", "soon"]
    dates = parse_dates(pd.Series(firsts))
    assert dates.values.isna().all()
    assert (dates.n_ambiguous, dates.n_unparsed, dates.possible_orders) == (4, 1, ("dmy", "mdy"))
    assert '"01/06/2022" could be written day first or month first' in dates.notes[0]
    assert '1 row with no date that SD2C can read: "soon"' in dates.notes[1]
    assert is_date_column(pd.Series(firsts[:4]))
    assert parse_to_iso(firsts, "dmy") == [
        "2022-01-01",
        "2022-06-01",
        "2022-08-01",
        "2022-03-04",
        "",
    ]
    assert parse_to_iso(firsts, "mdy")[1] == "2022-01-06"


def test_dates_that_contradict_each_other_are_asked_about_and_the_misfits_are_named():
    mixed = ["01/02/2024", "13/02/2024", "2/14/2024"]
    assert parse_to_iso(mixed) == ["", "", ""]
    assert parse_to_iso(mixed, "dmy") == ["2024-02-01", "2024-02-13", ""]
    assert parse_dates(pd.Series(mixed), "dmy").notes == [
        'Left out 1 row with a date that is not written day first: "2/14/2024".'
    ]


@pytest.mark.parametrize(
    "texts",
    [
        ["24-03-15", "24-03-16", "23-04-17"],
        [f"01/06/{year:02}" for year in range(5, 25)],
        [f"{year:02}-06-01" for year in range(5, 25)],
    ],
)
def test_two_digit_years_that_could_be_days_are_asked_about(texts):
    dates = parse_dates(pd.Series(texts))
    assert dates.values.isna().all()
    assert {"dmy", "ymd"} <= set(dates.possible_orders)
    assert parse_to_iso(["24-03-15", "98-03-15"], "ymd") == ["2024-03-15", "1998-03-15"]


@pytest.mark.parametrize(
    "placeholder",
    [
        *("1980-01-01", "01/01/1900", "1899-12-30", "1970-01-01", "12/31/1969", "9999-12-31"),
        *("0001-01-01", "1753-01-01", "1582-10-14", "2099-12-31", "25569", "Jan 1970"),
    ],
)
def test_placeholders_are_left_out_and_named(placeholder):
    dates = parse_dates(pd.Series([f"{placeholder} 00:00:00"] * 70 + ISO_DAYS))
    assert list(dates.values.dropna()) == list(DAYS)
    assert dates.n_unparsed == 70
    (note,) = dates.notes
    assert "70 rows" in note and f'stands for no date: "{placeholder}"' in note


def test_real_old_dates_are_kept():
    for texts in (
        ["1979-11-30", "1980-01-01", "1980-02-11", "1981-05-05"],
        ["1790-01-08", "1850-12-02", "1900-01-01", "1946-01-21", "2020-02-04"],
        ["1970-01-01", "1980-01-01", "1990-01-01", "2010-01-01", "2020-01-01"],
        ["1975-06-17", *ISO_DAYS],
    ):
        assert parse_to_iso(texts) == texts


def test_serial_numbers_are_dates_only_under_the_name_of_one():
    serials = [45366, 45367.5, 45400]
    for name in ("date", "StartDate", "created_at", "Eingangsdatum", "Completion time"):
        assert is_date_column(pd.Series(serials, name=name))
    for name in ("income", "candidate", "id", None):
        assert not is_date_column(pd.Series(serials, name=name))
    assert not is_date_column(pd.Series([12000, 45000, 66000], name="time"))
    assert parse_to_iso(serials) == ["2024-03-15", "2024-03-16", "2024-04-18"]


def test_years_are_dates_and_other_numbers_and_words_are_not():
    assert is_date_column(pd.Series([1946, 2020]))
    assert is_date_column(pd.Series(["2024-03-15", *[""] * 999]))
    for cells in (
        *([1, 5, 3], [1.25, 0.5], [1200, 3400], ["May", "North"], ["Wave 2024"], ["18-24"], [""]),
        *(["10:15"], ["Seen on 3 May 2024"], ["Mar-01", "Mar-14", "Mar-30"], ["1.2.3"]),
    ):
        assert not is_date_column(pd.Series(cells)), cells
