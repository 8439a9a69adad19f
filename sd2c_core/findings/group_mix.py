"""Measure how the make-up of the rows moves over a timeline, and standardise shares against it.

The *mix* is how the rows divide among one column's groups, such as regions. A cluster's share can
move only because the mix did. A timeline's *steps* are its periods or waves, and its two *sides*
are the earlier and the later stretch of steps that it compares. A *base* is what a share is a share
of, and *units* are rows or, within each step and group, people.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sd2c_core.base.arrays import Array, to_row_shares
from sd2c_core.counting import SMALL_BASE, CountingUnits, GroupTotals, compare_shares
from sd2c_core.findings.crosstabs import SIGNIFICANCE_LEVEL
from sd2c_core.inspection import shorten_text

EARLIER, LATER = 0, 1
"""The two sides, which are also the first index of every array that holds both."""

_MIN_SHIFT = 0.05
"""A smaller shift of the mix is ignored, even if it is significant."""
_MIN_MIX_COVERAGE = 0.8
"""A step is standardised only if the groups that it has make up this much of the constant mix."""
_NEARLY_FULL_OVERLAP = 0.95
_MAX_GROUP_NAME_LENGTH = 44


@dataclass(frozen=True)
class GroupMix:
    """A GroupMix holds a timeline's units by step and by one column's groups."""

    column: str
    groups: list[str]
    units: CountingUnits
    """Each unit's `group` is its step times the number of groups, plus its index in `groups`."""
    side_of_step: Array
    """(steps,) EARLIER, LATER, or -1 for a step that is not compared."""

    def select_compared_units(self) -> tuple[CountingUnits, Array]:
        """Return the units of the two sides, grouped by the column, and the step of each."""
        step, group = np.divmod(self.units.group, max(len(self.groups), 1))
        is_compared = self.side_of_step[step] >= 0
        return replace(self.units, group=group).select(is_compared), step[is_compared]

    @cached_property
    def group_shares(self) -> Array:
        """Return each group's weighted share of each side, as (2, groups)."""
        return to_row_shares(self._side_cells.weighted_bases.reshape(2, -1))

    @property
    def shift(self) -> float:
        """Return the share of rows that would have to change group to make the two sides alike."""
        return float(np.abs(np.diff(self.group_shares, axis=0)).sum() / 2)

    @property
    def has_shifted(self) -> bool:
        """Return whether the mix moved enough to matter, and by more than sampling can explain."""
        return self.shift_p_value < SIGNIFICANCE_LEVEL

    @cached_property
    def shift_p_value(self) -> float:
        """Return the adjusted p-value of the group that moved most clearly; 1 for a small shift."""
        if self.shift < _MIN_SHIFT or not self.group_shares.any(axis=1).all():
            return 1.0
        units, step = self.select_compared_units()
        is_in_group = units.group[:, None] == np.arange(len(self.groups))
        by_side = replace(units, group=self.side_of_step[step], marks=is_in_group)
        p_values = compare_shares(by_side, factors=np.array([-1, 1])).p_values
        return min(float(p_values.min()) * len(self.groups), 1.0)

    @property
    def constant_shares(self) -> Array:
        """Return the (groups,) mix to hold constant: the earlier one, over the shared groups.

        It sums to 1, or is all 0 if the two sides have no group in common.
        """
        is_on_both_sides = self.group_shares.all(axis=0)
        return to_row_shares(self.group_shares[[EARLIER]] * is_on_both_sides)[0]

    @cached_property
    def side_shares(self) -> Array:
        """Return the sides' (2, clusters) shares at the constant mix; NaN if there is none."""
        weights, shares = self.constant_shares, self._side_cells.shares
        by_side = shares.reshape(2, len(self.groups), shares.shape[1])
        return weights @ by_side / (weights.sum() or np.nan)

    @cached_property
    def step_shares(self) -> Array:
        """Return the (steps, clusters) shares at the constant mix.

        A step is NaN if it lacks too much of that mix, or has too few documents in its groups.
        """
        cells = self._step_cells
        shape = len(self.side_of_step), len(self.groups)
        has_group = cells.weighted_bases.reshape(shape) > 0
        covered_mix = self.constant_shares * has_group
        weights = to_row_shares(covered_mix)
        shares = np.einsum("sg,sgc->sc", weights, cells.shares.reshape(*shape, -1))
        is_covered = covered_mix.sum(axis=1) >= _MIN_MIX_COVERAGE
        is_reliable = is_covered & _is_large(weights, cells.effective_bases.reshape(shape))
        return np.where(is_reliable[:, None], shares, np.nan)

    @property
    def has_large_sides(self) -> bool:
        """Return whether both sides' shares at the constant mix rest on a large enough base.

        They do not if a group that was large in the earlier side has a few rows in the later.
        """
        weights, bases = self.constant_shares, self._side_cells.effective_bases.reshape(2, -1)
        return bool(weights.any() and _is_large(weights, bases).all())

    def describe_shift(self) -> str:
        """Name the group that moved most between the two sides."""
        shares = self.group_shares
        most_moved = int(np.abs(np.diff(shares, axis=0)).argmax())
        name = shorten_text(self.groups[most_moved], _MAX_GROUP_NAME_LENGTH)
        earlier, later = shares[:, most_moved]
        return f"The mix of {self.column} shifted: “{name}” went from {earlier:.0%} to {later:.0%}."

    def describe_overlap(self) -> str:
        """Say how little the constant mix covers if the sides' groups differ, or return ""."""
        shares = self.group_shares
        overlap = shares[:, shares.all(axis=0)].sum(axis=1).min()
        if not 0 < overlap < _NEARLY_FULL_OVERLAP:
            return ""
        return f"Only the groups that both have are compared, which is {overlap:.0%} of one."

    @cached_property
    def _step_cells(self) -> GroupTotals:
        return GroupTotals.from_units(self.units, len(self.side_of_step) * len(self.groups))

    @cached_property
    def _side_cells(self) -> GroupTotals:
        """Return the totals of each group within each side, flattened side by side."""
        is_on_side = self.side_of_step == np.array([[EARLIER], [LATER]])
        return self._step_cells.pool_groups(np.kron(is_on_side, np.eye(len(self.groups))))


def _is_large(weights: Array, effective_bases: Array) -> Array:
    """Return whether means of groups' shares, weighted along the last axis, have a large base.

    Such a mean is as precise as a sample of 1 / sum(w² / n).
    """
    inverse_base = (weights**2 / np.maximum(effective_bases, 1)).sum(axis=-1)
    return (inverse_base * SMALL_BASE).round(6) <= 1
