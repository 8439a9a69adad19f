"""A result, counted one way. Every figure on a page, in an export or in the report comes from here.

It counts rows, not distinct texts. Empty rows, non-answers and skipped rows are in no total.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.analysis.checked import Checked
from sd2c_core.analysis.survey import Cells, Design, Survey, Units
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import counted, only
from sd2c_core.reading.corpus import rows_holding
from sd2c_core.sorting.families import in_main_cluster
from sd2c_core.sorting.labelling import CORRECTED, INFERRED, SEED_WORD, YES, Labelling


@dataclass(frozen=True)
class RowFilter:
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """A row passes when, in every one of these columns, it holds one of the values."""
    margin: tuple[float, float] | None = None

    def __bool__(self) -> bool:
        return bool(self.where or self.margin)

    def __str__(self) -> str:
        parts = [
            f"{column} is " + " or ".join(f'"{value}"' if value else "blank" for value in values)
            for column, values in self.where.items()
        ]
        if self.margin:
            parts.append(f"the margin is from {self.margin[0]:g} to {self.margin[1]:g}")
        return " and ".join(parts)

    def rows(self, result: Labelling, table: pd.DataFrame) -> Array:
        passing = rows_holding(table, self.where)
        if self.margin:
            margin = result.row_margins
            passing &= (margin >= self.margin[0]) & (margin <= self.margin[1])
        return passing


@dataclass(frozen=True)
class Count:
    position: int
    name: str
    seeded: bool
    documents: int
    share: float
    with_seed: int
    inferred: int
    corrected: int
    """The last three add up to `documents` for the user's clusters, and are 0 for the others."""
    ruled_out: int
    """Rows that hold a seed, and that the user's teaching or corrections left out."""
    checked: Checked | None = field(kw_only=True)
    parent: str = field(kw_only=True)

    @property
    def label(self) -> str:
        """For a list in which it follows its parent."""
        return f"↳ {self.name}" if self.parent else self.name

    @property
    def check(self) -> str:
        return f"checked: {self.checked.count.as_count()}" if self.checked else "unchecked"

    @property
    def mostly_inferred(self) -> bool:
        return self.inferred > self.with_seed + self.corrected

    @property
    def by_basis(self) -> str:
        said = f"{self.with_seed:,} with a seed word, {self.inferred:,} inferred"
        said += f", {self.corrected:,} by your word" if self.corrected else ""
        return said + (f"; {self.ruled_out:,} with a seed word ruled out" if self.ruled_out else "")


@dataclass(frozen=True)
class Tally:
    result: Labelling
    mentions: bool
    """Whether a document counts in every cluster that it mentions, or in its main cluster."""
    rows: Array
    """(rows,) True for those that pass the filter."""
    row_filter: RowFilter
    checked: Mapping[int, Checked]
    """By position. They are of this result's mentions, over all its rows."""
    design: Design = Design()
    """It decides the shares. Counts stay documents, which the user can open."""

    @classmethod
    def of(
        cls, result: Labelling, mentions: bool = False, checked: Mapping[int, Checked] | None = None
    ) -> "Tally":
        return cls(result, mentions, np.ones(len(result.of_row), bool), RowFilter(), checked or {})

    def surveyed(self, survey: Survey, table: pd.DataFrame) -> "Tally":
        return replace(self, design=Design.of(survey, table, self.result.of_row >= 0))

    def filtered(self, row_filter: RowFilter, table: pd.DataFrame) -> "Tally":
        rows, checked = row_filter.rows(self.result, table), {} if row_filter else self.checked
        return replace(self, rows=rows, row_filter=row_filter, checked=checked)

    @cached_property
    def counted_rows(self) -> Array:
        """(rows,)"""
        return self.rows & (self.result.of_row >= 0)

    @property
    def total(self) -> int:
        return int(self.counted_rows.sum())

    @cached_property
    def copies(self) -> Array:
        """(documents,) In how many counted rows each stands."""
        documents = self.result.of_row[self.counted_rows]
        return np.bincount(documents, minlength=len(self.result.assignment))

    @cached_property
    def members(self) -> Array:
        """(documents, clusters) By mentions, plain Other has all that mention no cluster."""
        assignment = self.result.assignment
        members = in_main_cluster(assignment, self.result.seeds, len(self.result.names))
        if self.mentions:
            members[:] = False
            members[:, : len(self.result.seeds)] = assignment.mentions
            members[:, -1] = ~assignment.mentions.any(axis=1)
        return members

    @cached_property
    def coarse_members(self) -> Array:
        """(documents, the user's clusters + 1) With all that fits none of them as one Other."""
        own = self.members[:, : len(self.result.seeds)]
        return np.c_[own, ~own.any(axis=1)]

    @property
    def coarse_names(self) -> list[str]:
        return [*self.result.seeds.names, self.result.names[-1]]

    def rows_in(self, marks: Array) -> Array:
        """The number of counted rows under each column of (documents, columns) marks."""
        return np.array([self.copies[column].sum() for column in marks.T], int)

    @cached_property
    def sizes(self) -> Array:
        """(clusters,)"""
        return self.rows_in(self.members)

    @cached_property
    def by_basis(self) -> dict[int, Array]:
        """The members of the user's clusters, parted by why they are there."""
        assignment, seeded = self.result.assignment, len(self.result.seeds)
        is_main = in_main_cluster(assignment, self.result.seeds, seeded)
        corrected = is_main & (assignment.basis == CORRECTED)[:, None]
        if assignment.answers is not None:
            corrected |= self.members[:, :seeded] & (assignment.answers == YES)
        corrected &= self.members[:, :seeded]
        scored = self.members[:, :seeded] & ~corrected
        return {
            SEED_WORD: scored & assignment.has_seed,
            INFERRED: scored & ~assignment.has_seed,
            CORRECTED: corrected,
        }

    @property
    def ruled_out(self) -> Array:
        """(documents, the user's clusters) By main cluster there are none."""
        has_seed = self.result.assignment.has_seed
        left_out = has_seed & ~self.members[:, : has_seed.shape[1]] & self.mentions
        for parent, children in self.result.seeds.children.items():
            if parent not in self.result.seeds.headings:
                left_out[:, children] &= self.members[:, [parent]]
        return left_out

    @cached_property
    def counts(self) -> list[Count]:
        """The user's clusters, and the others that have documents."""
        seeded, split = len(self.result.seeds), np.zeros((len(self.sizes), 4), int)
        kinds = *self.by_basis.values(), self.ruled_out
        split[:seeded] = np.column_stack([self.rows_in(marks) for marks in kinds])
        checked = self.checked if self.mentions else {}
        return [
            Count(
                at,
                name,
                at < seeded,
                size,
                float(self.shares[at]),
                *split[at].tolist(),
                checked=checked.get(at),
                parent=self.result.seeds.clusters[at].parent if at < seeded else "",
            )
            for at, (name, size) in enumerate(
                zip(self.result.names, self.sizes.tolist(), strict=True)
            )
            if at < seeded or size
        ]

    @property
    def ranked(self) -> list[Count]:
        """The user's clusters, largest first, each parent with its children; then the others."""
        size = {count.name: count.documents for count in self.counts}

        def place(count: Count) -> tuple[object, ...]:
            head = count.parent or count.name
            return not count.seeded, -size[head], head, bool(count.parent), -count.documents

        return sorted(self.counts, key=place)

    def documents_in(self, position: int) -> Array:
        return np.flatnonzero(self.members[:, position] & (self.copies > 0))

    def rows_of(self, document: int) -> Array:
        return np.flatnonzero(self.rows & (self.result.of_row == document))

    def groups_in(self, of_row: pd.Series) -> tuple[list[str], Array]:
        """The categories that counted rows have, in their order, and each row's; or else -1."""
        present = of_row.where(self.counted_rows).cat.remove_unused_categories()
        return list(map(str, present.cat.categories)), present.cat.codes.to_numpy(int)

    def units(self, groups: Array, marks: Array | None = None) -> Units:
        """Of the counted rows whose group is not -1. `marks` are the members by default."""
        rows = np.flatnonzero(self.counted_rows & (groups >= 0))
        own = self.members if marks is None else marks
        units = self.design.units(rows, groups[rows], self.result.of_row[rows], own)
        if marks is None and self.mentions:  # a person is in Other only if all their rows are
            units.marks[:, -1] = ~units.marks[:, : len(self.result.seeds)].any(axis=1)
        return units

    def cells(self, groups: Array, number: int, marks: Array | None = None) -> Cells:
        return Cells.of(self.units(groups, marks), number)

    @cached_property
    def whole(self) -> Cells:
        return self.cells(np.zeros(len(self.rows), int), 1)

    def share_of(self, marks: Array) -> Array:
        """For each column of (documents, columns) marks."""
        if self.design.survey == Survey():
            return self.rows_in(marks) / max(self.total, 1)
        return self.cells(np.zeros(len(self.rows), int), 1, marks).shares[0]

    @cached_property
    def shares(self) -> Array:
        """(clusters,)"""
        is_plain = self.design.survey == Survey()
        return self.share_of(self.members) if is_plain else self.whole.shares[0]

    @property
    def share_in_none(self) -> float:
        return 1 - float(self.share_of(~self.coarse_members[:, -1:])[0])

    @property
    def way(self) -> str:
        return "mentions" if self.mentions else "main cluster"

    @property
    def scope(self) -> str:
        """Such as "7 documents where ward is A"."""
        documents = counted(self.total, "document")
        return f"{documents} where {self.row_filter}" if self.row_filter else documents

    @property
    def description(self) -> str:
        survey = self.design.survey
        how = [f"of {self.whole.bases[0]:,} people"] if survey.respondent else []
        how += only(survey.weight, f"weighted by {survey.weight}")
        return f"{self.scope}, counted by {self.way}" + (
            f"; shares {', '.join(how)}" if how else ""
        )
