"""Apply survey weights and respondent ids, which decide what a share is a share of.

A *unit* is the thing that is counted once: a row of the user's table or, if a column names the
respondents, a person. A *group* is a set of rows to compare, such as a region or a month, and its
*base* is its number of units. A *mark* is a yes or no to count, usually membership of a cluster.
"""

from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array, Sparse, count_pairs
from sd2c_core.base.errors import SD2CError, pluralise
from sd2c_core.reading import Column, find_column, read_column
from sd2c_core.text import NON_ANSWER

SMALL_BASE = 30
"""A group with a smaller effective base than this is too small to draw conclusions from."""
_TINY = 1e-300
"""A floor for divisors, so that an empty group gives 0 rather than NaN."""


@dataclass(frozen=True)
class Survey:
    """A Survey holds the user's choices about shares, and is stored with a collection."""

    weight: str = ""
    """The column of each row's weight; blank for none."""
    respondent: str = ""
    """The column that says whose each row is; blank for none."""
    includes_non_answers: bool = False
    """Whether the base includes the non-answers, such as "n/a", which are in no cluster."""

    @property
    def columns(self) -> list[str]:
        """Return the names of the columns that have been chosen."""
        return [column for column in (self.weight, self.respondent) if column]

    def select_base(self, document_of_row: Array) -> Array:
        """Return a (rows,) mask of the rows that shares are of, before any filter."""
        return (document_of_row >= 0) | (
            self.includes_non_answers & (document_of_row == NON_ANSWER)
        )


@dataclass(frozen=True)
class CountingUnits:
    """CountingUnits hold one entry for each row, or for each person within each group."""

    group: Array
    """(units,) The index of each unit's group."""
    weight: Array
    """(units,) A row's weight, or the mean weight of a person's rows. It is never 0."""
    marks: Array
    """(units, columns) Booleans. A person has a mark if any of their rows has it."""
    person: Array | None = None
    """(units,) Each unit's respondent as a number, or None if every unit is another person."""
    values: Array | None = None
    """(units,) The mean of a number that each row has, such as a rating, if one was given."""

    @cached_property
    def n_people(self) -> int:
        """Return the number of different respondents."""
        if self.person is None:
            return len(self.group)
        return int(np.count_nonzero(np.bincount(self.person)))

    @property
    def has_repeated_people(self) -> bool:
        """Return whether some respondent is a unit in several groups."""
        return self.n_people < len(self.group)

    @property
    def is_simple_sample(self) -> bool:
        """Return whether all units are different people of equal weight, as exact tests assume."""
        return not self.has_repeated_people and bool((self.weight == self.weight[:1]).all())

    def select(self, is_kept: Array) -> "CountingUnits":
        """Return the units within a (units,) mask."""
        if is_kept.all():
            return self
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        kept = {name: array[is_kept] for name, array in arrays.items() if array is not None}
        return CountingUnits(**kept)


@dataclass(frozen=True)
class SurveyDesign:
    """A SurveyDesign holds the values of the two columns that a Survey names."""

    survey: Survey = Survey()
    weights: Array | None = None
    """(rows,) Each row's weight, or None if all count alike."""
    people: Array | None = None
    """(rows,) Each row's respondent as a number from 0, or None if every row is its own unit."""
    caveat: str = ""
    """A few words for a caption, if the user's choices could not be applied to every row."""
    warning: str = ""
    """The same in whole sentences, with the cause."""

    @classmethod
    def from_table(cls, survey: Survey, table: pd.DataFrame, counted_rows: Array) -> "SurveyDesign":
        """Read the survey's columns, and refuse a bad weight within the `counted_rows` mask."""
        weight_column = survey.weight and find_column(table, survey.weight)
        respondent_column = survey.respondent and find_column(table, survey.respondent)
        return cls(
            survey=replace(survey, weight=weight_column, respondent=respondent_column),
            weights=_read_weights(table, weight_column, counted_rows) if weight_column else None,
            people=_number_people(read_column(table, respondent_column))
            if respondent_column
            else None,
        )

    @classmethod
    def from_changed_table(
        cls, survey: Survey, table: pd.DataFrame, counted_rows: Array
    ) -> "SurveyDesign":
        """Read the survey's columns as far as they can be used, and record what could not be.

        The rows may have changed since the columns were chosen, as by a new wave, and the page on
        which the user can mend that must still open. As in SPSS, a row without a usable weight is
        left out, so that the other rows keep theirs.
        """
        try:
            return cls.from_table(survey, table, counted_rows)
        except SD2CError as error:
            cause = str(error)
        try:
            design = cls.from_table(replace(survey, weight=""), table, counted_rows)
        except SD2CError as error:
            caveat = "shares are unweighted, and of documents"
            plain = replace(survey, weight="", respondent="")
            return cls(plain, caveat=caveat, warning=f"These {caveat}. {error}")
        with suppress(SD2CError):
            column = find_column(table, survey.weight)
            weights = read_column(table, column).read_numbers()
            is_usable = np.isfinite(weights) & (weights >= 0)
            if (is_usable & (weights > 0) & counted_rows).any():
                rows = pluralise(int((counted_rows & ~is_usable).sum()), "row")
                caveat = f"shares leave out {rows} without a usable weight"
                return replace(
                    design,
                    survey=replace(design.survey, weight=column),
                    weights=np.where(is_usable, weights, 0),
                    caveat=caveat,
                    warning=f"The {caveat}. {cause}",
                )
        caveat = "shares are unweighted"
        return replace(design, caveat=caveat, warning=f"These {caveat}. {cause}")

    @property
    def unit_name(self) -> str:
        """Return the screen's word for the units."""
        return "people" if self.survey.respondent else "documents"

    def drop_weightless(self, rows: Array) -> Array:
        """Return the row indices without those of weight 0, which are in no share or base."""
        return rows if self.weights is None else rows[self.weights[rows] > 0]

    def build_units(
        self, rows: Array, group: Array, documents: Array, marks: Array, values: Array | None = None
    ) -> CountingUnits:
        """Turn rows into units, joining the rows that one person has within one group.

        `rows` has the indices of the rows to count, none of weight 0. `group`, `documents` and
        `values` give the group, the document (the distinct text) and any number of each of those.
        `marks` is a (documents, columns) mask. A non-answer has a negative code in place of a
        document, and no mark.
        """
        documents = np.where(documents < 0, len(marks), documents)
        marks = np.r_[marks, np.zeros((1, marks.shape[1]), bool)]
        weight = np.ones(len(rows)) if self.weights is None else self.weights[rows]
        if self.people is None:
            return CountingUnits(group=group, weight=weight, marks=marks[documents], values=values)
        group_and_person = group.astype(np.int64) * len(self.people) + self.people[rows]
        _, first_row, unit_of_row = np.unique(
            group_and_person, return_index=True, return_inverse=True
        )

        def average_by_unit(row_values: Array) -> Array:
            return np.bincount(unit_of_row, weights=row_values) / np.bincount(unit_of_row)

        units_by_documents = count_pairs(unit_of_row, documents, (len(first_row), len(marks)))
        return CountingUnits(
            group=group[first_row],
            weight=average_by_unit(weight),
            marks=units_by_documents @ marks > 0,
            person=self.people[rows[first_row]],
            values=None if values is None else average_by_unit(values),
        )


@dataclass(frozen=True)
class GroupTotals:
    """GroupTotals hold the sums over units from which each group's shares and intervals follow."""

    counts: Array
    """(groups, columns) The number of units that have each mark."""
    weighted_counts: Array
    """(groups, columns) The total weight of those units."""
    bases: Array
    """(groups,) The number of units."""
    weighted_bases: Array
    """(groups,) The total weight of the units."""
    squared_weights: Array
    """(groups,) The sum of the squares of the units' weights."""
    marked_squared_weights: Array
    """(groups, columns) The same, over the units that have each mark."""

    @classmethod
    def from_units(cls, units: CountingUnits, n_groups: int) -> "GroupTotals":
        """Sum the units' marks and weights within each group."""
        n_units = len(units.group)
        cells = (units.group, np.arange(n_units))
        membership = Sparse((np.ones(n_units, int), cells), shape=(n_groups, n_units))
        weighted_membership = Sparse((units.weight, cells), shape=(n_groups, n_units))
        squared_membership = weighted_membership.power(2)
        return cls(
            counts=membership @ units.marks,
            weighted_counts=weighted_membership @ units.marks,
            bases=membership.sum(axis=1),
            weighted_bases=weighted_membership.sum(axis=1),
            squared_weights=squared_membership.sum(axis=1),
            marked_squared_weights=squared_membership @ units.marks,
        )

    @classmethod
    def concatenate(cls, totals: list["GroupTotals"]) -> "GroupTotals":
        """List the groups of several totals one after another."""
        names = [field.name for field in fields(cls)]
        return cls(
            **{name: np.concatenate([getattr(part, name) for part in totals]) for name in names}
        )

    def pool_groups(self, membership: Array) -> "GroupTotals":
        """Add groups together, as a (new groups, groups) matrix of 0 and 1 says.

        A person who is in two of the joined groups counts in both, so that the pooled share is a
        mean of the groups' shares. The pooled `intervals` would then be too narrow.
        """
        membership = membership.astype(int)
        return GroupTotals(**{name: membership @ sums for name, sums in vars(self).items()})

    @property
    def shares(self) -> Array:
        """Return the (groups, columns) weighted share of each group that has each mark."""
        return self.weighted_counts / np.maximum(self.weighted_bases, _TINY)[:, None]

    @property
    def effective_bases(self) -> Array:
        """Return Kish's effective sample size of each group, which uneven weights make smaller."""
        return self.weighted_bases**2 / np.maximum(self.squared_weights, _TINY)

    @property
    def is_small(self) -> Array:
        """Return a (groups,) mask of the groups whose effective base is below SMALL_BASE."""
        return self.effective_bases.round(6) < SMALL_BASE

    @property
    def intervals(self) -> tuple[Array, Array]:
        """Return the lower and upper ends of the shares' 95% intervals.

        They are Wilson's in a group of equal weights, and otherwise Korn and Graubard's. They cover
        sampling error alone, not the clustering's mistakes.
        """
        from statsmodels.stats.proportion import proportion_confint

        shares = self.shares.clip(0, 1)
        sizes = np.maximum(self._compute_effective_sizes(), 1e-9)
        equal = proportion_confint(shares * sizes, sizes, method="wilson")
        unequal = proportion_confint(shares * sizes, sizes, method="beta")
        has_equal_weights = np.isclose(self.effective_bases, self.bases)[:, None]
        low, high = np.where(has_equal_weights, equal, unequal)
        return low, high

    def _compute_effective_sizes(self) -> Array:
        """Return the (groups, columns) sizes of simple samples that are as precise as the shares.

        They follow from the linearised variance. That collapses where a mark is rare, or happens to
        be on no heavy unit, so Kish's size is their limit.
        """
        shares = self.shares
        unmarked_squares = self.squared_weights[:, None] - self.marked_squared_weights
        squares = self.marked_squared_weights * (1 - shares) ** 2 + unmarked_squares * shares**2
        variances = squares / np.maximum(self.weighted_bases**2, _TINY)[:, None]
        simple_variances = shares * (1 - shares)
        sizes = np.divide(
            simple_variances,
            variances,
            out=np.full(shares.shape, np.inf),
            where=(variances > 0) & (simple_variances > 1e-12),
        )
        return np.minimum(sizes, self.effective_bases[:, None])


def _read_weights(table: pd.DataFrame, column: str, counted_rows: Array) -> Array:
    """Return each row's weight, or raise an error if the counted rows' weights cannot be used."""
    reading = read_column(table, column)
    weights = reading.read_numbers()
    faults = {"a missing or unreadable": ~np.isfinite(weights), "a negative": weights < 0}
    for fault, has_fault in faults.items():
        rows = np.flatnonzero(has_fault & counted_rows)
        if len(rows):
            is_unread = reading.missing_counts or len(reading.non_numbers)
            raise SD2CError(
                f'"{column}" has {fault} weight in {pluralise(len(rows), "row")}, first in row '
                f"{rows[0] + 1:,}. Give each row with a text a weight of 0 or more."
                + "".join(f" {note}" for note in reading.notes if is_unread)
            )
    if not weights[counted_rows].any():
        raise SD2CError(f'Every weight in "{column}" is 0.')
    return weights


def _number_people(column: Column) -> Array:
    """Number the respondents from 0. A row with a blank or missing id is a person of its own."""
    # Ids can differ only in letter case, so the column's unified values would not do.
    names = column.texts.str.strip().mask(column.reading.is_missing, "").iloc[column.text_of_row]
    person_of_row = pd.factorize(names)[0]
    unique_negatives = -1 - np.arange(len(person_of_row))
    return pd.factorize(np.where(names == "", unique_negatives, person_of_row))[0]
