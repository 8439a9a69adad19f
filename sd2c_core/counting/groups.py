"""Turn a column of the user's table into groups of rows, whose clusters can then be compared.

There are three kinds of group. *Segments* are a column's values, or ranges of its numbers.
*Periods* are days, months and so on of a date column. *Waves* are the named rounds of a repeated
survey, in order of time. Each comes as a categorical Series with one value for each row.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sd2c_core.reading import column_to_text, is_date_column, parse_dates

MAX_SEGMENTS = 15
"""A column with more different values is cut into ranges, or has its rare values pooled."""
MAX_GROUPS = 60
"""A column with more different values is not offered for comparison."""
BLANK = "(blank)"
POOLED = "(all others)"
PLACEHOLDER_GROUPS = (BLANK, POOLED)
"""The names of the segments that stand for no single value of the column."""

_DAYS_IN_PERIOD = {
    "day": 1,
    "week": 7,
    "month": 30.4,
    "quarter": 91.3,
    "year": 365.25,
    "decade": 3652.5,
}
PERIODS = tuple(_DAYS_IN_PERIOD)
"""The lengths of period, shortest first."""
_PERIOD_FORMATS = {
    "day": "%d %b %Y",
    "week": "%d %b %Y",
    "month": "%b %Y",
    "quarter": "Q%q %Y",
    "year": "%Y",
    "decade": "%Ys",
}
_MAX_PERIODS = 30
_N_RANGES = 6
_ROWS_INSPECTED = 5000

_NUMBER = re.compile(r"((?:^-)?\d+(?:\.\d+)?)")
_UPPER_BOUND = re.compile(r"(?i)under|below|less than|up to|<")
_IGNORED_IN_ORDER = re.compile(
    r"^(?:under|below|less than|up to|over|above|more than|[<>=£$€\s])+|,(?=\d{3})"
)
"""Matches what comes before a leading number, as in "over £5", and thousands separators."""


@dataclass(frozen=True)
class Periods:
    """Periods give each row the day, week, month, quarter, year or decade of its date."""

    starts: pd.Series
    """The first day of each row's period; missing for a row without a date."""
    period: str
    """The length of the periods: one of PERIODS."""
    is_ambiguous: bool
    """Whether some dates, such as 01/02/2024, could be day-first or month-first."""

    @property
    def names(self) -> pd.Series:
        """Return each row's period by a name such as "Q3 2025", with the categories in order."""
        starts = self.starts.astype("category")
        date_format = _PERIOD_FORMATS[self.period]
        names = [pd.Period(day, "D").strftime(date_format) for day in starts.cat.categories]
        return starts.cat.rename_categories(names)


def group_by_period(
    column: pd.Series, day_first: bool | None, period: str | None = None
) -> Periods:
    """Group rows by the period of their date. A `day_first` or `period` of None is guessed."""
    dates = parse_dates(column, None if day_first is None else "dmy" if day_first else "mdy")
    period = period or choose_period(dates.values)
    return Periods(
        starts=floor_to_period(dates.values, period),
        period=period,
        is_ambiguous=dates.n_ambiguous > 0,
    )


def group_into_segments(column: pd.Series) -> pd.Series:
    """Group rows into a few ordered segments: many numbers become ranges, and rare values pool."""
    texts = _unify_case(column)
    numbers = pd.to_numeric(texts, errors="coerce").astype(float)
    is_numeric = np.isfinite(numbers).sum() == (texts != "").sum()
    if is_numeric and numbers.nunique() > MAX_SEGMENTS:
        return _cut_into_ranges(numbers).cat.add_categories(BLANK).fillna(BLANK)
    texts = texts.replace("", BLANK)
    commonest_first = texts.value_counts().index
    if len(commonest_first) > MAX_SEGMENTS:
        texts = texts.where(texts.isin(commonest_first[: MAX_SEGMENTS - 1]), POOLED)
    return texts.astype(pd.CategoricalDtype(sorted(texts.unique(), key=_make_natural_sort_key)))


def group_into_waves(column: pd.Series, keep_file_order: bool) -> pd.Series:
    """Group rows by their wave's name, with the categories in order of time.

    Names that are all dates, or differ only in their numbers ("Q1 2025", "Q4 2024"), are sorted
    unless `keep_file_order` is set. Any others keep the order in which they first occur.
    """
    texts = _unify_case(column)
    names = [name for name in texts.unique() if name]
    if not keep_file_order:
        dates = parse_dates(pd.Series(names, dtype=str)).values
        if dates.notna().all():
            names = [names[index] for index in dates.argsort()]
        elif len({_NUMBER.sub("#", name) for name in names}) == 1:
            # A year comes before any other number in the name.
            names.sort(key=lambda name: (re.findall(r"\d{4}", name), _make_natural_sort_key(name)))
    return texts.where(texts != "").astype(pd.CategoricalDtype(names))


def count_values(column: pd.Series, limit: int = 1000) -> dict[str, int]:
    """Count the rows that hold each of a column's commonest values, ignoring letter case."""
    return _unify_case(column).value_counts().head(limit).to_dict()


def choose_period(dates: pd.Series) -> str:
    """Choose the shortest period that covers the dates, outliers aside, in few enough steps."""
    span_days = (dates.quantile(0.99) - dates.quantile(0.01)).days if dates.notna().any() else 0
    for period, days in _DAYS_IN_PERIOD.items():
        if span_days / days <= _MAX_PERIODS:
            return period
    return PERIODS[-1]


def floor_to_period(dates: pd.Series, period: str) -> pd.Series:
    """Return the first day of each date's period, which is one of PERIODS."""
    if period == "decade":
        first_years = (dates.dt.year // 10 * 10).astype("Int64").astype(str)
        return pd.to_datetime(first_years, format="%Y", errors="coerce")
    # The pandas code of each other period is its initial.
    return dates.dt.to_period(period[0].upper()).dt.start_time


def find_grouping_columns(
    table: pd.DataFrame, text_columns: tuple[str, ...]
) -> tuple[list[str], list[str]]:
    """Return the names of the date columns, and of the columns with a few repeated values."""
    sample = table.iloc[:: max(1, len(table) // _ROWS_INSPECTED)]
    max_values = min(MAX_GROUPS, len(sample) / 2)
    date_columns = []
    category_columns = []
    for name in table.columns:
        if name in text_columns:
            continue
        if is_date_column(table[name]):
            date_columns.append(name)
        elif 1 < len(column_to_text(sample[name]).unique()) <= max_values:
            category_columns.append(name)
    return date_columns, category_columns


def _unify_case(column: pd.Series) -> pd.Series:
    """Return a column as text, with each value in its commonest mix of upper and lower case.

    Filters ignore letter case, so groups must too.
    """
    texts = pd.Series(column_to_text(column), dtype=str).str.strip()
    commonest_first = texts.value_counts().index
    spelling_by_lower = pd.Series(commonest_first, index=commonest_first.str.lower())
    return texts.str.lower().map(spelling_by_lower[~spelling_by_lower.index.duplicated()])


def _make_natural_sort_key(name: str) -> tuple[object, ...]:
    """Order "Under 18" before "18-24" before "100+", and "Ward 2" before "Ward 10"."""
    bare_name = _IGNORED_IN_ORDER.sub("", name.casefold())
    # The split alternates between text and numbers. The leading 0 or 1 puts numbers first.
    pieces = [
        (0, float(piece), "") if index % 2 else (1, 0.0, piece)
        for index, piece in enumerate(_NUMBER.split(bare_name))
        if piece
    ]
    # Placeholders come last. Of names with the same first number, an upper bound comes first.
    return name in PLACEHOLDER_GROUPS, pieces[:1], not _UPPER_BOUND.match(name), pieces


def _cut_into_ranges(numbers: pd.Series) -> pd.Series:
    """Cut numbers into about six named ranges with similar numbers of rows."""
    are_whole = bool((numbers.dropna() % 1 == 0).all())
    edges = _choose_round_edges(numbers, are_whole)

    def name_range(start: float, end: float) -> str:
        if not are_whole:
            return f"{_format_number(start)} to under {_format_number(end)}"
        first, last = _format_number(start), _format_number(end - 1)
        return first if first == last else f"{first} to {last}"

    names = [
        f"Under {_format_number(edges[0])}",
        *map(name_range, edges, edges[1:]),
        f"{_format_number(edges[-1])} and over",
    ]
    return pd.cut(numbers, [-np.inf, *edges, np.inf], right=False, labels=names)


def _choose_round_edges(numbers: pd.Series, are_whole: bool) -> np.ndarray:
    """Return one or more inner edges: quantiles, rounded to a power of ten that suits them."""
    low, high = numbers.quantile([0.05, 0.95])
    spread = high - low or numbers.max() - numbers.min()
    step = 10 ** np.floor(np.log10(spread / 3))
    if are_whole:
        step = max(step, 1)
    quantiles = numbers.quantile(np.arange(1, _N_RANGES) / _N_RANGES)
    edges = np.unique((quantiles / step).round() * step).round(12)
    edges = edges[(edges > numbers.min()) & (edges <= numbers.max())]
    if not len(edges):
        # Nearly every row has the smallest value, so that value is parted from all others.
        return np.array([numbers[numbers > numbers.min()].min()])
    return edges


def _format_number(number: float) -> str:
    """Write a number, with thousands separators only from five digits, so that years have none."""
    return f"{number:,.12g}" if abs(number) >= 10_000 else f"{number:.12g}"
