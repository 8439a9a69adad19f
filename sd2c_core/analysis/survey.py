"""Weights and respondents: what a share is a share of."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array, Sparse, count_pairs
from sd2c_core.base.errors import SD2CError, counted
from sd2c_core.reading.corpus import as_text, column_named

SMALL_BASE = 30


@dataclass(frozen=True)
class Survey:
    """Two columns' names; blank for none."""

    weight: str = ""
    respondent: str = ""


@dataclass(frozen=True)
class Units:
    """What is counted: rows, or each person's rows within a group."""

    group: Array
    weight: Array
    marks: Array
    """(units, columns)"""
    of_row: Array
    """For each row that was given."""


@dataclass(frozen=True)
class Design:
    survey: Survey = Survey()
    weights: Array | None = None
    people: Array | None = None
    """Both (rows,)"""

    @classmethod
    def of(cls, survey: Survey, table: pd.DataFrame, counted_rows: Array) -> "Design":
        weight, person = (name and column_named(table, name) for name in vars(survey).values())
        weights = _weights(table, weight, counted_rows) if weight else None
        return cls(Survey(weight, person), weights, _people(table[person]) if person else None)

    @property
    def unit(self) -> str:
        return "people" if self.survey.respondent else "documents"

    def units(self, rows: Array, group: Array, documents: Array, marks: Array) -> Units:
        """The first three have one value for each row to count; `marks` is (documents, columns)."""
        weight = np.ones(len(rows)) if self.weights is None else self.weights[rows]
        if self.people is None:
            return Units(group, weight, marks[documents], np.arange(len(rows)))
        pair = group.astype(np.int64) * len(self.people) + self.people[rows]
        _, first, unit = np.unique(pair, return_index=True, return_inverse=True)
        said = count_pairs(unit, documents, (len(first), len(marks))) @ marks > 0
        return Units(group[first], np.bincount(unit, weight) / np.bincount(unit), said, unit)


@dataclass(frozen=True)
class Cells:
    """Sums over units. The first axis of each is the groups."""

    counts: Array
    """(groups, columns) The marked units."""
    weighted: Array
    """(groups, columns) Their weight."""
    bases: Array
    weight: Array
    squares: Array

    @classmethod
    def of(cls, units: Units, groups: int) -> "Cells":
        size = len(units.group)

        def sums(values: Array) -> Sparse:
            return Sparse((values, (units.group, np.arange(size))), shape=(groups, size))

        plain, weighted = sums(np.ones(size, int)), sums(units.weight)
        marked = plain @ units.marks, weighted @ units.marks
        return cls(*marked, plain.sum(axis=1), weighted.sum(axis=1), weighted @ units.weight)

    def pooled(self, parts: Array) -> "Cells":
        """`parts` is (new groups, groups) of 0 and 1. A person must not be in two that it joins."""
        return Cells(*(parts.astype(int) @ sums for sums in vars(self).values()))

    @property
    def shares(self) -> Array:
        return self.weighted / np.maximum(self.weight, 1e-300)[:, None]

    @property
    def effective(self) -> Array:
        """(groups,) Kish's effective sample size."""
        return self.weight**2 / np.maximum(self.squares, 1e-300)

    @property
    def effective_counts(self) -> Array:
        return self.shares * self.effective[:, None]

    @property
    def is_small(self) -> Array:
        return self.effective.round(6) < SMALL_BASE

    @property
    def intervals(self) -> tuple[Array, Array]:
        """Wilson's, at 95%. They cover sampling alone."""
        from statsmodels.stats.proportion import proportion_confint

        size = np.maximum(self.effective, 1e-9)[:, None]
        return proportion_confint(self.shares * size, size, method="wilson")


def numbers_in(column: pd.Series) -> pd.Series:
    """NaN for what is no number. A decimal comma is read too."""
    texts = pd.Series(as_text(column), dtype=str).str.strip()
    return pd.to_numeric(texts.str.replace(",", "."), errors="coerce").astype(float)


def _weights(table: pd.DataFrame, column: str, counted_rows: Array) -> Array:
    weights = numbers_in(table[column]).to_numpy()
    faults = {"a missing or unreadable": ~np.isfinite(weights), "a negative": weights < 0}
    for fault, marks in faults.items():
        if len(rows := np.flatnonzero(marks & counted_rows)):
            raise SD2CError(
                f'"{column}" has {fault} weight in {counted(len(rows), "row")}, first in row '
                f"{rows[0] + 1:,}. Give each row with a text a weight of 0 or more."
            )
    if not weights[counted_rows].any():
        raise SD2CError(f'Every weight in "{column}" is 0.')
    return weights


def _people(column: pd.Series) -> Array:
    """A row that names nobody is a person of its own."""
    names = pd.Series(as_text(column), dtype=str).str.strip()
    person = pd.factorize(names)[0]
    return pd.factorize(np.where(names == "", -1 - np.arange(len(person)), person))[0]
