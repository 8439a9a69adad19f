"""Compare each cluster's share between the groups of one column, such as regions or age bands.

The screens call this "Who says what". Each group is tested against all that are not in it ("the
rest"). The counts come from a Tally, which counts the rows of one result by cluster, with any
survey weights. A *base* is the number of rows, or people, that a share is a share of, and its
*effective* size allows for the weights. *Seeded* clusters are those that the user defined.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.counting import (
    PLACEHOLDER_GROUPS,
    CountingUnits,
    GroupTotals,
    Split,
    Tally,
    compare_exactly,
    compare_shares,
    describe_uneven_reading,
)
from sd2c_core.inspection import shorten_text

SIGNIFICANCE_LEVEL = 0.05
"""The family-wise error rate: how often a table in which nothing differs shows any difference."""
_MAX_GROUP_NAME_LENGTH = 44


@dataclass(frozen=True)
class Crosstab:
    """A Crosstab holds each cluster's share in each group, tested against the other groups."""

    tally: Tally
    column: str
    """The name of the column whose values form the groups."""
    groups: list[str]
    cells: GroupTotals
    """The counts, bases and shares of each group, by cluster."""
    rest_cells: GroupTotals
    """The same for the rest of each group. A person counts once in each of the other groups."""
    p_values: Array
    """(groups, seeded clusters) Bonferroni-adjusted; 1 where a base is too small to test."""
    reading_warning: str = ""
    """The caveat if a language model read the groups to very different extents."""

    @classmethod
    def from_tally(
        cls, tally: Tally, column: str, group_of_row: pd.Series | pd.DataFrame
    ) -> "Crosstab":
        """Count and test the groups of `group_of_row`, a categorical with a value for each row.

        Where a row can tick several choices, it is a boolean table with a column for each.
        """
        groups, part_of_row, membership = _divide_into_parts(tally, group_of_row)
        units = tally.build_units(part_of_row)
        parts = GroupTotals.from_units(units, n_groups=membership.shape[1])
        cells, rest_cells = parts.pool_groups(membership), parts.pool_groups(~membership)
        seeded_units = replace(units, marks=units.marks[:, : len(tally.clustering.seeds)])
        p_values = _test_against_rest(seeded_units, membership, cells, rest_cells)
        if isinstance(group_of_row, pd.DataFrame) and units.has_repeated_people:
            # The test counts a person once for each combination, so that a common choice gives no
            # more chances of a mention than a rare one. A base of people must count them once.
            tested_signs = np.sign(cells.shares - rest_cells.shares)
            cells = _count_people_by_choice(tally, part_of_row, membership)
            is_consistent = np.sign(cells.shares - rest_cells.shares) == tested_signs
            is_consistent &= ~cells.is_small[:, None]
            p_values = np.where(is_consistent[:, : p_values.shape[1]], p_values, 1)
        return cls(
            tally=tally,
            column=column,
            groups=groups,
            cells=cells,
            rest_cells=rest_cells,
            p_values=p_values,
            reading_warning=_describe_uneven_groups(
                tally, groups, part_of_row, membership, is_tested=~cells.is_small
            ),
        )

    @property
    def is_tested(self) -> Array:
        """Return a (groups,) mask of the groups that, like their rest, are large enough to test."""
        return ~(self.cells.is_small | self.rest_cells.is_small)

    @property
    def has_cluster_groups(self) -> bool:
        """Return whether most groups have a cluster's name, as in a column of someone's coding."""
        cluster_names = {name.casefold() for name in self.tally.clustering.seeds.names}
        return 2 * sum(group.casefold() in cluster_names for group in self.groups) > len(
            self.groups
        )

    @property
    def tests_a_named_group(self) -> bool:
        """Return whether any group is tested, other than a placeholder such as "(all others)"."""
        return bool((self.is_tested & ~np.isin(self.groups, PLACEHOLDER_GROUPS)).any())

    @property
    def gaps(self) -> Array:
        """Return each group's share minus that of the rest, as (groups, seeded clusters)."""
        n_seeded = self.p_values.shape[1]
        return (self.cells.shares - self.rest_cells.shares)[:, :n_seeded]

    @property
    def marks(self) -> Array:
        """Return the sign of each significant gap, as (groups, seeded clusters).

        It is 1 above the rest, -1 below the rest, and 0 where there is no clear difference.
        """
        return np.where(self.p_values < SIGNIFICANCE_LEVEL, np.sign(self.gaps), 0).astype(int)

    @property
    def overlap_note(self) -> str:
        """Return a caveat if some person is counted in several groups, and otherwise ""."""
        if self.cells.bases.sum() <= self.tally.overall_totals.bases[0]:
            return ""
        return "A person can be in several groups, so All can exceed each."

    def find_extreme_group(self, position: int, like: int) -> int:
        """Return the named group with the most extreme share, of those marked as `like` is."""
        marks = self.marks[:, position]
        is_alike = (marks == marks[like]) & ~np.isin(self.groups, PLACEHOLDER_GROUPS)
        signed_shares = marks[like] * self.cells.shares[:, position]
        return int(np.where(is_alike, signed_shares, -np.inf).argmax())

    def to_frame(self) -> pd.DataFrame:
        """Return the table for export, with a row for each pair of group and seeded cluster."""
        names = self.tally.clustering.seeds.names
        n_seeded = len(names)
        cells = self.cells
        low, high = cells.intervals
        # A mark of -1 indexes the last item.
        verdicts = np.array(["", "higher", "lower"], object)[self.marks]
        verdicts[~self.is_tested] = "rest too small"
        verdicts[cells.is_small] = "base too small"

        def flatten_seeded(values: Array) -> Array:
            return values[:, :n_seeded].ravel()

        frame = pd.DataFrame(
            {
                "column": self.column,
                "group": np.repeat(self.groups, n_seeded),
                "cluster": names * len(self.groups),
                self.tally.design.unit_name: flatten_seeded(cells.counts),
                "of": cells.bases.repeat(n_seeded),
                "effective base": cells.effective_bases.round(1).repeat(n_seeded),
                "share": flatten_seeded(cells.shares),
                "sampling low": flatten_seeded(low),
                "sampling high": flatten_seeded(high),
                "share of all": np.tile(self.tally.shares[:n_seeded], len(self.groups)),
                "against the rest": flatten_seeded(verdicts),
                # "Unchecked" tells the reader that no audit sample backs these counts.
                "counted": f"{self.tally.description}; unchecked",
            }
        )
        return frame.assign(warning=self.reading_warning) if self.reading_warning else frame


def adjust_p_values(p_values: Array, is_tested: Array) -> Array:
    """Apply Bonferroni's correction over the p-values where `is_tested`; the others become 1."""
    from statsmodels.stats.multitest import multipletests

    adjusted = np.ones(p_values.shape)
    if is_tested.any():
        adjusted[is_tested] = multipletests(p_values[is_tested], method="bonferroni")[1]
    return adjusted


def _divide_into_parts(
    tally: Tally, group_of_row: pd.Series | pd.DataFrame
) -> tuple[list[str], Array, Array]:
    """Divide the base into parts that do not overlap: its groups, or its combinations of choices.

    Return the groups' names, each row's part or -1, and a (groups, parts) mask of what each holds.
    """
    if isinstance(group_of_row, pd.Series):
        groups, part_of_row = tally.encode_groups(group_of_row)
        return groups, part_of_row, np.eye(len(groups), dtype=bool)
    ticks = group_of_row.to_numpy(bool) & tally.base_rows[:, None]
    is_used, has_tick = ticks.any(axis=0), ticks.any(axis=1)
    combinations, parts = np.unique(ticks[has_tick][:, is_used], axis=0, return_inverse=True)
    part_of_row = np.full(len(ticks), -1)
    part_of_row[has_tick] = parts
    return list(map(str, group_of_row.columns[is_used])), part_of_row, combinations.T


def _count_people_by_choice(tally: Tally, part_of_row: Array, membership: Array) -> GroupTotals:
    """Return each choice's totals, as a filter on that choice gives them."""
    totals = [
        tally.sum_by_group(np.where(np.isin(part_of_row, np.flatnonzero(parts)), 0, -1), n_groups=1)
        for parts in membership
    ]
    return GroupTotals.concatenate(totals)


def _describe_uneven_groups(
    tally: Tally, groups: list[str], part_of_row: Array, membership: Array, is_tested: Array
) -> str:
    """Warn if a language model read one of the tested groups much more or less than the rest."""
    splits = [
        Split(
            first=membership[group],
            second=~membership[group],
            first_name=f"“{shorten_text(groups[group], _MAX_GROUP_NAME_LENGTH)}”",
            second_name="the other groups",
        )
        for group in np.flatnonzero(is_tested)
    ]
    uneven = describe_uneven_reading(tally, part_of_row, membership.shape[1], splits)
    return uneven and f"{uneven} A difference between them could come from the reader."


def _test_against_rest(
    units: CountingUnits, membership: Array, cells: GroupTotals, rest_cells: GroupTotals
) -> Array:
    """Return the adjusted p-value of each group against its rest, as (groups, marks).

    The test is Fisher's in a simple sample, and design-based with weights or repeated people.
    """
    n_marks = units.marks.shape[1]
    is_large = ~(cells.is_small | rest_cells.is_small)
    is_tested = is_large[:, None] & units.marks.any(axis=0)
    # Of two groups, each is the other's rest, so the second repeats the first one's tests.
    is_pair = len(membership) == 2 and bool((membership[0] != membership[1]).all())
    is_tested = is_tested[:1] if is_pair else is_tested

    p_values = np.ones(is_tested.shape)
    for group in np.flatnonzero(is_tested.any(axis=1)):
        if units.is_simple_sample:
            counts = np.array([cells.counts[group], rest_cells.counts[group]])[:, :n_marks]
            p_values[group] = compare_exactly(counts, cells.bases[group], rest_cells.bases[group])
        else:
            is_rest = ~membership[group][units.group]
            two_groups = replace(units, group=is_rest.astype(int))
            p_values[group] = compare_shares(two_groups, factors=np.array([1, -1])).p_values
    return adjust_p_values(p_values, is_tested).repeat(2 if is_pair else 1, axis=0)
