"""Find the days that one text, such as "7. Juni 2022" or "01/02/24", can stand for.

Which of them is meant is a matter of the whole column, and `dates` settles it. The names of months
and weekdays are Unicode's, from the Babel package, in every language that SD2C reads.
"""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.text import LANGUAGES

DateOrder = Literal["dmy", "mdy", "ymd"]
"""The order of the day, the month and the year in a date such as 01/02/24."""
DATE_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
DateUnit = Literal["day", "month", "quarter", "year"]
DATE_UNITS: tuple[DateUnit, ...] = ("day", "month", "quarter", "year")

_ZONE = r"(?:\s*(?:Z|UTC|MSK|WIB|[A-Z]{1,4}[TZ])\b)?"
_OFFSET = r"(?:\s*[+−-]\d{1,2}(?::?\d\d)?)?"
_PLACE = r"(?:\s*[(\[].*[)\]]|\s+[A-Z]\w+/[\w/]+)?"
_HALF_OF_DAY = r"\s*(?i:[ap]\.?\s?m\b\.?)"
_CLOCK = r"\d{1,2}(?:[:h]\d\d){1,2}(?:[.,:]\d+)?"
_TIME_PATTERNS = (
    (r"\p{Z}", " "),
    (r"^(\d{8})T?\d{6}(?:\D.*)?$", r"\1"),
    (r"^(\d{5})[.,]\d+$", r"\1"),  # The fraction of an Excel date is its time.
    (r"(\d{4},?(?: klo?\.?)?) \d{1,2}\.\d\d(?:\.\d\d)?$", r"\1"),  # Nordic clocks have dots.
    (
        rf"(?:^|[\sT_]|\b:)(?:{_CLOCK}(?:{_HALF_OF_DAY})?|\d{{1,2}}{_HALF_OF_DAY})"
        rf"{_ZONE}{_OFFSET}{_ZONE}{_PLACE}",
        " ",
    ),
    (r"(\d)\s*(?:Z|UTC|GMT|[A-Z]{1,2}[SDE]T|[+-]\d\d:\d\d)(?:[+-]\d{1,2})?$", r"\1"),
)
"""The (pattern, replacement) pairs that take the time and its zone out of a text."""

_WORD = re.compile(r"[^\s\d.,/'’()-]+")
_JOINING_WORDS = "st nd rd th er º o of the on at um uhr om a as alle klo kl r 오전 오후 上午 下午"
"""The words that may stand in a date, besides those that Babel's date formats have."""
_QUARTER = re.compile(r"q([1-4])\W*(\d{4})|(\d{4})\W*q([1-4])")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)?")
_SERIAL = re.compile(r"[1-6]\d{4}")
"""Matches Excel's numbers for the days from 1927 to 2091."""
_EXCEL_DAY_ZERO = date(1899, 12, 30)
_MAX_YEARS_AHEAD = 10
"""A year of two digits that would lie further ahead than this is of the last century."""


@dataclass(frozen=True)
class DateReadings:
    """DateReadings are the days that a text can stand for."""

    days: dict[DateOrder, date]
    """The day in each order that gives a real one. It is the first day, for a longer unit."""
    unit: DateUnit = "day"
    is_serial: bool = False
    """Whether the text is a plain number, read as Excel's count of days."""
    is_short_month: bool = False
    """Whether the text is one such as "Mar-24", whose number might also be a day."""


def remove_times(texts: pa.Array) -> pa.Array:
    """Return the texts without their times of day and time zones, so that few are distinct."""
    texts = pc.utf8_trim_whitespace(texts)
    for pattern, replacement in _TIME_PATTERNS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return pc.utf8_trim_whitespace(texts)


def read_date_text(text: str) -> DateReadings:
    """Return the readings of a text that has no time of day. They have no days if it is no date."""
    text = _fold(text)
    if _SERIAL.fullmatch(text):
        day = _EXCEL_DAY_ZERO + timedelta(int(text))
        return DateReadings(dict.fromkeys(DATE_ORDERS, day), is_serial=True)
    if match := _QUARTER.fullmatch(text):
        first_month = 3 * int(match[1] or match[4]) - 2
        return _read_one_way(match[2] or match[3], str(first_month), "1", "quarter")
    if match := _COMPACT.fullmatch(text):
        return _read_numbers([part for part in match.groups() if part])
    if text.startswith("-") or not re.search(r"\d\d", text):
        return DateReadings({})
    if not _WORD.search(text):
        return _read_numbers(re.findall(r"\d+", text))

    names = _load_calendar_names()
    # The last name counts, since "mar" before a Spanish date is Tuesday.
    month = next(reversed(list(names.month_pattern.finditer(text))), None)
    before, after = (text[: month.start()], text[month.end() :]) if month else (text, "")
    if not names.other_words.issuperset(_WORD.findall(f"{before} {after}")):
        return DateReadings({})
    numbers_before, numbers_after = re.findall(r"\d+", before), re.findall(r"\d+", after)
    if month:
        return _read_named_month(numbers_before, names.months[month[1]], numbers_after)
    return (
        _read_numbers(numbers_before)
        if len(numbers_before) > 1 or "年" in text
        else DateReadings({})
    )


def _read_numbers(numbers: list[str]) -> DateReadings:
    match numbers:
        case [year] if len(year) == 4:
            return _read_one_way(year, "1", "1", "year")
        case [year, month] if len(year) == 4:
            return _read_one_way(year, month, "1", "month")
        case [month, year] if len(year) == 4:
            return _read_one_way(year, month, "1", "month")
        case [year, month, day] if len(year) == 4:
            return _read_one_way(year, month, day)
        case [first, second, third]:
            return _keep_real_days(
                dmy=_make_day(third, second, first),
                mdy=_make_day(third, first, second),
                ymd=_make_day(first, second, third),
            )
    return DateReadings({})


def _read_named_month(before: list[str], month: str, after: list[str]) -> DateReadings:
    """Read the numbers that stand before and after a month's name."""
    match before, after:
        case ([year], []) | ([], [year]) if len(year) == 4:
            return _read_one_way(year, month, "1", "month")
        case [], [year]:
            return DateReadings(_read_one_way(year, month, "1").days, "month", is_short_month=True)
        case [year], [day] if len(year) == 4:
            return _read_one_way(year, month, day)
        case [], [day, year]:
            return _read_one_way(year, month, day)
        case [day], [year] if len(year) == 4:
            return _read_one_way(year, month, day)
        case [first], [last]:
            year_last = _make_day(last, month, first)
            return _keep_real_days(dmy=year_last, mdy=year_last, ymd=_make_day(first, month, last))
    return DateReadings({})


def _read_one_way(year: str, month: str, day: str, unit: DateUnit = "day") -> DateReadings:
    real_day = _make_day(year, month, day)
    return DateReadings(dict.fromkeys(DATE_ORDERS, real_day) if real_day else {}, unit)


def _keep_real_days(dmy: date | None, mdy: date | None, ymd: date | None) -> DateReadings:
    days = zip(DATE_ORDERS, (dmy, mdy, ymd), strict=True)
    return DateReadings({order: day for order, day in days if day})


def _make_day(year: str, month: str, day: str) -> date | None:
    """Return the day that the digits give, or None if the calendar has no such day."""
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if 2000 + full_year <= date.today().year + _MAX_YEARS_AHEAD else 1900
    try:
        return date(full_year, int(month), int(day))
    except ValueError:
        return None


@dataclass(frozen=True)
class _CalendarNames:
    months: dict[str, str]
    """The number of each month, by each of its names."""
    month_pattern: re.Pattern[str]
    other_words: frozenset[str]
    """The weekdays, and the words that join the parts of a date."""


@cache
def _load_calendar_names() -> _CalendarNames:
    from babel import Locale

    months = {"sept": "9", "mrz": "3", "janner": "1"}  # Excel and Austria write these.
    other_texts = [_JOINING_WORDS]
    for locale in map(Locale.parse, LANGUAGES):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in locale.months[context][width].items():
                    if not name[0].isdigit():  # A name such as "3月" is read by its number.
                        months[_fold(name).rstrip(".")] = str(number)
                other_texts += locale.days[context][width].values()
        other_texts += [re.sub(r"%\(\w+\)s", " ", f.format) for f in locale.date_formats.values()]
    longest_first = "|".join(map(re.escape, sorted(months, key=len, reverse=True)))
    return _CalendarNames(
        months=months,
        # Hebrew joins its word for "in" to the month's name, and Basque its "of".
        month_pattern=re.compile(rf"(?<![^\W\d])ב?({longest_first})(?:ren)?(?![^\W\d])"),
        other_words=frozenset(_WORD.findall(_fold(" ".join(other_texts)))),
    )


def _fold(text: str) -> str:
    """Return a text in lower case and without accents, which people often leave off."""
    return re.sub("[\u0300-\u036f\u200e\u200f]", "", unicodedata.normalize("NFKD", text.casefold()))
