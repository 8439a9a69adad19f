"""Parse a column of dates in whatever ways people wrote them.

A date such as 01/02/24 may have the day, the month or the year first. That order is never guessed:
it comes from the user, or from the rest of the column, as when 13/02/2024 fits only one way.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from sd2c_core.base.errors import pluralise, quote_names
from sd2c_core.reading.corpus import column_to_text
from sd2c_core.reading.date_texts import (
    DATE_ORDERS,
    DATE_UNITS,
    DateOrder,
    DateReadings,
    DateUnit,
    read_date_text,
    remove_times,
)

_REAL_YEARS = range(1500, 2200)
_PLACEHOLDER_DAY = re.compile(
    r"(?:\d\d00|1601|1753|1901|1904|1960|1970|1980|2001|2050|\d\d99)-01-01"
    r"|(?:\d\d00|1969|1979|2049|2050|\d\d99)-12-(?:01|3[01])|1582-10-14|2038-01-19|2079-06-06"
    r"|0001-01-01|1111-11-11|9999-\d\d-\d\d"
)
"""Matches the days that programs and clerks write for "no date", and the ends of their ranges."""
_MIN_PLACEHOLDER_DISTANCE = 5 * 365
_PLACEHOLDER_DISTANCE_IN_GAPS = 10
"""A placeholder is this many of the column's usual gaps away from nearly all other dates."""
_MIN_SHARE_NEARBY = 0.01

_MAX_YEARS_OF_A_SURVEY = 10
_MIN_SPREAD_RATIO = 3
_FIXED_DAYS = {1, 15, 28, 29, 30, 31}
"""The days of the month on which monthly and yearly figures are dated."""

_DATE_COLUMN_NAME = re.compile(
    r"(?i)\b(?:\w*datum|(?:start|end)?date[ds]?|dat[ao]|datetime|dt|fecha|tarih|дата|day|month"
    r"|time|timestamp|when|created|submitted|completed|received|recorded|updated)\b|日期|日付|날짜"
)
_SERIAL_YEARS = range(1980, 2050)
"""Only numbers that give these years are taken for Excel's dates unasked."""
_MAX_DATE_LENGTH = 60
_SAMPLE_ROWS = 200
_MIN_DATE_SHARE = 0.8
_N_EXAMPLES = 3


@dataclass(frozen=True)
class ParsedDates:
    """ParsedDates hold the dates of a column, and say which rows gave trouble."""

    values: pd.Series
    """Each row's day where it was written, whatever the time zone, or NaT. Rows count from 0."""
    n_ambiguous: int
    """The number of rows with a date, if the column itself does not settle their order, or 0.

    Unless an order was given, no row then has a value.
    """
    n_unparsed: int
    """The number of other rows that hold some text but got no date, placeholders among them."""
    notes: list[str]
    """Sentences for the user that name what was left out."""
    possible_orders: tuple[DateOrder, ...]
    """The orders that the column leaves open: several if the user has to be asked."""
    unit: DateUnit = "day"
    """What most dates name. Months such as "Mar 2024" cannot be counted by day or by week."""


def parse_dates(column: pd.Series, order: DateOrder | None = None) -> ParsedDates:
    """Parse a column's dates. If it leaves their order open, it has none until `order` is given."""
    encoded = remove_times(column_to_text(column)).dictionary_encode()
    texts, text_of_row = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    n_rows = Counter(dict(zip(texts, np.bincount(text_of_row).tolist(), strict=True)))
    del n_rows[""]
    readings = _read_texts(n_rows)
    possible_orders = _find_possible_orders(readings.values())
    is_open = len(possible_orders) > 1
    notes = _describe_left_out(
        n_rows, n_rows.keys() - readings.keys(), "no date that SD2C can read"
    )

    if is_open and order is None:
        days: dict[str, date] = {}
        notes.insert(0, _describe_open_order(readings, possible_orders))
        n_dated = sum(n_rows[text] for text in readings)
    else:
        days, choice_notes = _choose_days(readings, order, possible_orders, n_rows)
        notes += choice_notes
        n_dated = sum(n_rows[text] for text in days)

    units: Counter[DateUnit] = Counter()
    for text in days:
        units[readings[text].unit] += n_rows[text]
    day_of_text = np.array([days.get(text) for text in texts], "datetime64[D]")
    return ParsedDates(
        values=pd.Series(day_of_text[text_of_row].astype("datetime64[us]")),
        n_ambiguous=n_dated if is_open else 0,
        n_unparsed=n_rows.total() - n_dated,
        notes=notes,
        possible_orders=possible_orders,
        unit=max(DATE_UNITS, key=units.__getitem__),
    )


def is_date_column(column: pd.Series) -> bool:
    """Return whether, in a sample of the column, over 80% of the filled cells are dates.

    Numbers such as 45366 count as Excel's dates only under a name such as "StartDate".
    """
    filled = column[column.notna() & (column != "")]
    sample = filled.iloc[:: max(1, len(filled) // _SAMPLE_ROWS)]
    texts = [text for text in remove_times(column_to_text(sample)).to_pylist() if text]
    readings = _read_texts(texts)
    name = re.sub(r"(?<=[a-z])(?=[A-Z\d])|_", " ", str(column.name))
    has_date_name = bool(_DATE_COLUMN_NAME.search(name))

    def is_date(reading: DateReadings) -> bool:
        return not reading.is_serial or (
            has_date_name and reading.days["ymd"].year in _SERIAL_YEARS
        )

    n_dates = sum(text in readings and is_date(readings[text]) for text in texts)
    return n_dates > _MIN_DATE_SHARE * len(texts)


def _read_texts(texts: Iterable[str]) -> dict[str, DateReadings]:
    """Return the readings of those texts that are dates."""
    candidates = {text: read_date_text(text) for text in texts if len(text) <= _MAX_DATE_LENGTH}
    readings = {text: reading for text, reading in candidates.items() if _is_plausible(reading)}
    # "Mar-24" is a month, unless the column's numbers run through the days of a month.
    short_months = [reading.days["ymd"] for reading in readings.values() if reading.is_short_month]
    if _measure_years(short_months) > _MAX_YEARS_OF_A_SURVEY and _could_be_days(short_months):
        return {text: reading for text, reading in readings.items() if not reading.is_short_month}
    return readings


def _is_plausible(reading: DateReadings) -> bool:
    return any(
        day.year in _REAL_YEARS or (reading.unit == "day" and _looks_like_placeholder(day))
        for day in reading.days.values()
    )


def _looks_like_placeholder(day: date) -> bool:
    return bool(_PLACEHOLDER_DAY.fullmatch(day.isoformat()))


def _measure_years(days: list[date]) -> int:
    """Return the number of years from the first of the days to the last."""
    return max(days).year - min(days).year if days else 0


def _could_be_days(days: list[date]) -> bool:
    """Return whether the last two digits of every year could be a day of the month instead."""
    return all(1 <= day.year % 100 <= 31 for day in days)


def _find_possible_orders(readings: Iterable[DateReadings]) -> tuple[DateOrder, ...]:
    """Return the orders that the column leaves open, without any that only repeats another."""
    undecided = [
        reading.days
        for reading in readings
        if len(reading.days) < len(DATE_ORDERS) or len(set(reading.days.values())) > 1
    ]
    if not undecided:
        return ()
    days_by_order = {
        order: [days[order] for days in undecided]
        for order in DATE_ORDERS
        if all(order in days for days in undecided)
    }
    if not days_by_order:
        # The dates contradict each other, which matters only to those that fit several orders.
        open_orders = {order for days in undecided if len(set(days.values())) > 1 for order in days}
        return tuple(order for order in DATE_ORDERS if order in open_orders)
    orders: list[DateOrder] = []
    for order, days in days_by_order.items():
        is_repeat = any(days == days_by_order[earlier] for earlier in orders)
        is_ruled_out = any(_takes_days_for_years(days, other) for other in days_by_order.values())
        if not is_repeat and not is_ruled_out:
            orders.append(order)
    return tuple(orders)


def _takes_days_for_years(days: list[date], other_days: list[date]) -> bool:
    """Return whether one reading of a column scatters over decades what another keeps together.

    That is what reading 24-03-15 from the wrong end does. But the first days of many years' months
    look close together in the wrong reading, so those settle nothing.
    """
    n_years = _measure_years(days)
    return (
        n_years > max(_MAX_YEARS_OF_A_SURVEY, _MIN_SPREAD_RATIO * _measure_years(other_days))
        and not {day.day for day in days} <= _FIXED_DAYS
    )


def _choose_days(
    readings: Mapping[str, DateReadings],
    order: DateOrder | None,
    possible_orders: tuple[DateOrder, ...],
    n_rows: Counter[str],
) -> tuple[dict[str, date], list[str]]:
    """Return the day of each text that has one, and notes on the texts that are left out."""
    order = order or next(iter(possible_orders), None)
    if order:
        days = {text: each.days[order] for text, each in readings.items() if order in each.days}
    else:  # No text has two meanings.
        days = {text: next(iter(each.days.values())) for text, each in readings.items()}
    misfits = readings.keys() - days.keys()
    notes = _describe_left_out(n_rows, misfits, f"a date that is not written {_name_order(order)}")
    placeholders = _find_placeholders(
        {text: day for text, day in days.items() if readings[text].unit in ("day", "month")}
    )
    notes += _describe_left_out(
        n_rows, placeholders, "a date far from the rest, of the kind that stands for no date"
    )
    return {text: day for text, day in days.items() if text not in placeholders}, notes


def _find_placeholders(days: Mapping[str, date]) -> set[str]:
    """Return the texts of days such as 1 January 1970, where they lie far from all other dates."""
    suspects = {text: day for text, day in days.items() if _looks_like_placeholder(day)}
    others = np.unique([day.toordinal() for text, day in days.items() if text not in suspects])
    usual_gap = np.median(np.diff(others)) if len(others) > 1 else 0
    limit = max(_MIN_PLACEHOLDER_DISTANCE, _PLACEHOLDER_DISTANCE_IN_GAPS * usual_gap)

    def is_far(day: date) -> bool:
        # One stray date nearby, such as a typing error, does not make a placeholder real.
        n_near = (np.abs(others - day.toordinal()) <= limit).sum()
        return bool(n_near < _MIN_SHARE_NEARBY * len(others))

    return {text for text, day in suspects.items() if day.year not in _REAL_YEARS or is_far(day)}


def _name_order(order: DateOrder | None) -> str:
    return {"dmy": "day first", "mdy": "month first", "ymd": "year first"}.get(order or "", "")


def _describe_open_order(readings: Mapping[str, DateReadings], orders: Sequence[DateOrder]) -> str:
    example = next(
        text
        for text, reading in readings.items()
        if len({reading.days[order] for order in orders if order in reading.days}) > 1
    )
    ways = " or ".join(map(_name_order, orders))
    return f'Dates such as "{example}" could be written {ways}, so none is used yet.'


def _describe_left_out(n_rows: Counter[str], texts: Set[str], what: str) -> list[str]:
    """Return a note that counts the rows with these texts and names the commonest, if any."""
    if not texts:
        return []
    commonest = sorted(texts, key=lambda text: (-n_rows[text], text))
    examples = quote_names((text[:_MAX_DATE_LENGTH] for text in commonest), limit=_N_EXAMPLES)
    count = pluralise(sum(n_rows[text] for text in texts), "row")
    return [f"Left out {count} with {what}: {examples}."]
