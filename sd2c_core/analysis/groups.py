"""A column of the table as groups of rows: its values, ranges of its numbers, or periods."""

from dataclasses import dataclass

import pandas as pd

from sd2c_core.reading.corpus import as_text
from sd2c_core.reading.dates import looks_like_dates, read_dates

MAX_SEGMENTS = 15
MOST_GROUPS = 60
PERIODS = ("day", "week", "month", "quarter", "year", "decade")
_DAYS = (1, 7, 30.4, 91.3, 365.25, 3652.5)


@dataclass(frozen=True)
class Periods:
    starts: pd.Series
    """Each row's period by its first day; missing for a row without a date."""
    period: str
    ambiguous: bool
    """Some dates, such as 01/02/2024, could be day-first or month-first."""


def by_period(column: pd.Series, day_first: bool | None, period: str | None = None) -> Periods:
    dates = read_dates(column, day_first)
    period = period or natural_period(dates.values)
    return Periods(periods(dates.values, period), period, dates.ambiguous > 0)


def segments(column: pd.Series) -> pd.Series:
    """A column as a few groups: many numbers become ranges, and rare values are pooled."""
    texts = _one_spelling(column)
    numbers = pd.to_numeric(texts, errors="coerce")
    if numbers.nunique() > MAX_SEGMENTS and numbers.notna().sum() == (texts != "").sum():
        spans = numbers.groupby(pd.qcut(numbers, 6, labels=False, duplicates="drop"))
        low, high = spans.transform("min"), spans.transform("max")
        rank = low.rank(method="dense")
        labels = [f"{r:.0f}: {a:g} to {b:g}" for r, a, b in zip(rank, low, high, strict=True)]
        return pd.Series(labels).where(numbers.notna(), "(blank)")
    texts = texts.replace("", "(blank)")
    common = texts.value_counts().index
    return (
        texts
        if len(common) <= MAX_SEGMENTS
        else texts.where(texts.isin(common[: MAX_SEGMENTS - 1]), "(all others)")
    )


def values_of(column: pd.Series, most: int = 1000) -> dict[str, int]:
    """The commonest values as text, with their numbers of rows."""
    return _one_spelling(column).value_counts().head(most).to_dict()


def _one_spelling(column: pd.Series) -> pd.Series:
    """Filters ignore letter case, so groups must too. The commonest spelling stands for all."""
    texts = pd.Series(as_text(column), dtype=str).str.strip()
    spellings = texts.value_counts().index
    commonest = pd.Series(spellings, spellings.str.lower())
    return texts.str.lower().map(commonest[~commonest.index.duplicated()])


def natural_period(dates: pd.Series) -> str:
    span = (dates.quantile(0.99) - dates.quantile(0.01)).days if dates.notna().any() else 0
    return next(
        (name for name, days in zip(PERIODS, _DAYS, strict=True) if span / days <= 30), PERIODS[-1]
    )


def periods(dates: pd.Series, period: str) -> pd.Series:
    """The first day of each date's period."""
    if period == "decade":
        return pd.to_datetime(
            (dates.dt.year // 10 * 10).astype("Int64").astype(str), format="%Y", errors="coerce"
        )
    return dates.dt.to_period(period[0].upper()).dt.start_time


def grouping_columns(
    table: pd.DataFrame, text_columns: tuple[str, ...]
) -> tuple[list[str], list[str]]:
    """The columns that hold dates, and those that hold a few repeated values."""
    others = [name for name in table.columns if name not in text_columns]
    dated = [name for name in others if looks_like_dates(table[name])]
    sample = table.iloc[:: max(1, len(table) // 5000)]
    distinct = {name: len(as_text(sample[name]).unique()) for name in others if name not in dated}
    return dated, [
        name for name, number in distinct.items() if 1 < number <= min(MOST_GROUPS, len(sample) / 2)
    ]
