"""Turn a column of the user's table into groups of rows, whose clusters can then be compared.

There are three kinds of group. *Segments* are a column's values, or ranges of its numbers.
*Periods* are days, months and so on of a date column. *Waves* are the named rounds of a repeated
survey, in order of time. Each comes as a categorical Series with one value for each row. Only the
choices of a question that allows several can overlap, and those come as a table of marks.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sd2c_core.base.errors import pluralise, quote_names
from sd2c_core.reading import MAX_GROUPS, Column, make_natural_sort_key, parse_dates, read_column

MAX_SEGMENTS = 15
"""With more different values, numbers are cut into ranges, and rare groups are pooled."""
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
_MAX_NAMED_GROUPS = 6
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Periods:
    """Periods give each row the day, week, month, quarter, year or decade of its date."""

    starts: pd.Series
    """The first day of each row's period; missing for a row without a date."""
    period: str
    """The length of the periods: one of PERIODS."""

    @property
    def names(self) -> pd.Series:
        """Return each row's period by a name such as "Q3 2025", with the categories in order."""
        starts = self.starts.astype("category")
        date_format = _PERIOD_FORMATS[self.period]
        names = [pd.Period(day, "D").strftime(date_format) for day in starts.cat.categories]
        return starts.cat.rename_categories(names)


def group_by_period(column: Column, period: str | None = None) -> Periods:
    """Group rows by the period of their date, which is never shorter than what the dates name."""
    dates = column.dates
    period = max(period or choose_period(dates.values), dates.unit, key=PERIODS.index)
    return Periods(starts=floor_to_period(dates.values, period), period=period)


def name_stretch(names: list[str], period: str) -> str:
    """Name a run of periods, or of waves, by the first and the last: "Jan 2024 to May 2024"."""
    first_and_last = list(dict.fromkeys(names[:1] + names[-1:]))
    # A week is named by its Monday, which a reader would take for the end of the stretch.
    if period == "week" and len(first_and_last) == 1:
        return f"the week of {names[0]}"
    if period == "week" and names:
        sunday = pd.to_datetime(names[-1], format=_PERIOD_FORMATS["week"]) + pd.Timedelta(days=6)
        first_and_last[-1] = sunday.strftime(_PERIOD_FORMATS["day"])
    return " to ".join(first_and_last)


def group_into_segments(column: Column) -> pd.Series:
    """Group rows into a few ordered segments: many numbers become ranges, and rare values pool.

    A row with several choices is in the segment of its combination.
    """
    if _has_ranges(column):
        ranges = _cut_into_ranges(pd.Series(column.read_numbers()))
        return ranges.cat.add_categories(BLANK).fillna(BLANK)
    values = column.values
    if column.kind == "choices":
        values = values.sort_values().groupby(level=0).agg("; ".join)
    counts = column.n_rows.groupby(values, sort=False).sum()
    segment_of_text = _name_segments(values, _list_rare_values(counts))
    segment_of_text = segment_of_text.astype(
        pd.CategoricalDtype(_order_segments(column, segment_of_text))
    )
    return segment_of_text.iloc[column.text_of_row].reset_index(drop=True)


def mark_choices(column: Column) -> pd.DataFrame:
    """Return which of a column's several choices each row has, as (rows, choices) of booleans."""
    segments = _name_segments(column.values, _list_rare_values(column.value_counts))
    return pd.DataFrame(
        {
            name: column.texts.index.isin(segments.index[segments == name])[column.text_of_row]
            for name in _order_segments(column, segments)
        }
    )


def list_grouping_notes(column: Column) -> list[str]:
    """Say which of a column's values are pooled, and whether its groups overlap."""
    notes = []
    if column.kind == "choices":
        notes.append(f'"{column.name}" allows several choices, so a row can be in several groups.')
    if not _has_ranges(column) and len(rare := _list_rare_values(column.value_counts)):
        n_values = len(column.value_counts.drop("", errors="ignore"))
        # A report may have to be without any text that people wrote.
        names = "" if column.kind == "text" else f": {quote_names(rare, _MAX_NAMED_GROUPS)}"
        notes.append(
            f'Of the {pluralise(n_values, "value")} of "{column.name}", the {len(rare):,} rarest '
            f"are pooled as {POOLED}{names}."
        )
    return notes


def group_into_waves(column: Column, keep_file_order: bool) -> pd.Series:
    """Group rows by their wave's name, with the categories in order of time.

    The levels of a scale keep its order. Names that are all dates, or differ only in their numbers
    ("Q1 2025", "Q4 2024"), are sorted unless `keep_file_order` is set. Any others keep the order
    in which they first occur.
    """
    # A row has one wave, even if the name of that looks like a list of choices.
    values = column.texts.str.strip() if column.kind == "choices" else column.values
    names = [name for name in values.unique() if name]
    if not keep_file_order:
        dates = parse_dates(pd.Series(names, dtype=str), column.options.date_order).values
        if column.kind == "scale":
            names = column.sort_values(names)
        elif dates.notna().all():
            names = [names[index] for index in dates.argsort()]
        elif len({_NUMBER.sub("#", name) for name in names}) == 1:
            # A year comes before any other number in the name.
            names.sort(key=lambda name: (re.findall(r"\d{4}", name), make_natural_sort_key(name)))
    wave_of_text = values.where(values != "").astype(pd.CategoricalDtype(names))
    return wave_of_text.iloc[column.text_of_row].reset_index(drop=True)


def count_values(column: Column, limit: int = 1000) -> dict[str, int]:
    """Count the rows that hold each of a column's commonest values. A missing one is "".

    The levels of a scale come in its order, and any other values commonest first.
    """
    counts = column.value_counts.head(limit)
    if column.kind == "scale":
        counts = counts[column.sort_values(list(counts.index))]
    return counts.to_dict()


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
    columns = [read_column(table, name) for name in table.columns if name not in text_columns]
    max_values = min(MAX_GROUPS, len(table) / 2)
    return (
        [column.name for column in columns if column.kind == "date"],
        [
            column.name
            for column in columns
            if column.kind not in ("date", "text") and 1 < len(column.value_counts) <= max_values
        ],
    )


def _has_ranges(column: Column) -> bool:
    """Return whether the column has too many numbers for each to be a segment."""
    return (
        column.kind == "number"
        and not column.decimal_question
        and column.reading.numbers.nunique() > MAX_SEGMENTS
    )


def _list_rare_values(counts: pd.Series) -> pd.Index:
    """Return the values that are pooled, given the number of rows of each. A blank never is."""
    commonest_first = counts.drop("", errors="ignore").sort_values(ascending=False, kind="stable")
    n_kept = MAX_SEGMENTS - 1 if len(commonest_first) > MAX_SEGMENTS else MAX_SEGMENTS
    return commonest_first.index[n_kept:]


def _name_segments(values: pd.Series, rare_values: pd.Index) -> pd.Series:
    return values.mask(values.isin(rare_values), POOLED).replace("", BLANK)


def _order_segments(column: Column, segments: pd.Series) -> list[str]:
    """Return the segments' names in the column's order, with the placeholders last."""
    names = set(segments.unique())
    real_names = column.sort_values(sorted(names.difference(PLACEHOLDER_GROUPS)))
    return [*real_names, *(name for name in (POOLED, BLANK) if name in names)]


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
