"""Counts as they will be reported: of rows, by cluster or by mention, with intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.models.run import Labelling
from sd2c_core.reading.corpus import as_text
from sd2c_core.reading.dates import looks_like_dates

MAX_SEGMENTS = 15
PERIODS = ("day", "week", "month", "quarter", "year", "decade")
_DAYS = (1, 7, 30.4, 91.3, 365.25, 3652.5)
_Z = 1.96


def wilson(count: Array, total: Array) -> tuple[Array, Array]:
    """The 95% interval of a share; it stays sensible near 0, near 1 and for small totals."""
    middle = (count + _Z**2 / 2) / (total + _Z**2)
    spread = (
        _Z * np.sqrt(count * (total - count) / np.maximum(total, 1) + _Z**2 / 4) / (total + _Z**2)
    )
    return np.maximum(middle - spread, 0), np.minimum(middle + spread, 1)


def membership(result: Labelling, mentions: bool) -> Array:
    """Documents by clusters. Only the user's clusters can be mentioned."""
    if mentions:
        return result.assignment.mentions
    return result.assignment.cluster[:, None] == np.arange(len(result.names))


def cluster_counts(result: Labelling, mentions: bool = False) -> pd.DataFrame:
    """Indexed by the cluster's number. Unseeded clusters are listed only if they have documents."""
    members, copies, seeded = membership(result, mentions), result.copies, len(result.seeds)
    counts = np.array([copies[column].sum() for column in members.T], int)
    with_seed = [
        copies[column].sum() for column in (members[:, :seeded] & result.assignment.has_seed).T
    ]
    table = pd.DataFrame({"cluster": result.names[: len(counts)], "documents": counts})
    table["share"] = counts / max(copies.sum(), 1)
    table["with a seed word"] = pd.Series(with_seed, dtype="Int64")
    table["inferred"] = table["documents"] - table["with a seed word"]
    return table[(table.index < seeded) | (counts > 0)]


def is_mostly_inferred(count: Mapping[Any, Any]) -> bool:
    """For a row of `cluster_counts`."""
    return not pd.isna(count["inferred"]) and count["inferred"] > count["with a seed word"]


def shares_by(result: Labelling, groups: pd.Series, mentions: bool = False) -> pd.DataFrame:
    """One row per group and seeded cluster. Empty and skipped rows are in no total."""
    counted = (result.of_row >= 0) & groups.notna().to_numpy()
    members = membership(result, mentions)[result.of_row[counted], : len(result.seeds)]
    grouped = pd.DataFrame(members).groupby(groups[counted].to_numpy())
    counts, totals = grouped.sum(), grouped.size().to_numpy()
    number = np.tile(np.arange(len(result.seeds)), len(counts))
    count, total = counts.to_numpy(int).ravel(), np.repeat(totals, len(result.seeds))
    low, high = wilson(count, total)
    return pd.DataFrame(
        {
            "group": counts.index.repeat(len(result.seeds)),
            "cluster": np.array(result.names, object)[number],
            "documents": count,
            "of": total,
            "share": count / np.maximum(total, 1),
            "low": low,
            "high": high,
        }
    )


def segments(column: pd.Series) -> pd.Series:
    """A column as a few groups: many numbers become ranges, and rare values are pooled."""
    texts = pd.Series(as_text(column), dtype=str).str.strip()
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
    return pd.Series(as_text(column), dtype=str).str.strip().value_counts().head(most).to_dict()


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
        name for name, number in distinct.items() if 1 < number <= min(60, len(sample) / 2)
    ]
