"""Test whether each cluster's share changes over time; the screens call it "What is changing".

A timeline's *steps* are periods (such as months) or the waves of a repeated survey. It compares two
*sides*, an earlier and a later stretch of steps. A share can move only because the *mix* of rows
moved, say from one region to another, so shares can also be standardised to a constant mix. It can
also move because a language model read some steps and not others, and then nothing is tested.

The counts come from a Tally, which counts the rows of one result by cluster. A *base* is what a
share is a share of. *Seeded* clusters are the user's.
"""

from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.counting import (
    GroupTotals,
    Split,
    Tally,
    describe_uneven_reading,
    name_stretch,
    split_off_groups,
)
from sd2c_core.findings.changes import UNEVENLY_READ, UNMEASURABLE, Changes, judge_changes
from sd2c_core.findings.group_mix import EARLIER, LATER, GroupMix
from sd2c_core.inspection import shorten_text

_LEFT_OUT = -1
"""The code of a step that is on neither side, or of a row that is in no step or group."""
_MAX_GROUP_NAME_LENGTH = 44
_MIN_SPLIT_SHARE = 0.02
"""Steps with less of the rows than this cannot make a trend, whoever read them."""


@dataclass(frozen=True)
class Timeline:
    """A Timeline holds the clusters' shares at each step, and tests each cluster for a change."""

    tally: Tally
    column: str
    """The name of the column that holds the dates or the waves."""
    steps: list[str]
    """The names of the periods or waves, in order of time."""
    step_of_row: Array
    """(rows,) Each row's index in `steps`, or -1."""
    side_of_step: Array
    """(steps,) EARLIER, LATER, or -1 for a step that is not compared."""
    mix: GroupMix | None = None
    """The mix that the user chose to hold constant, if any."""
    shifted_mixes: tuple[GroupMix, ...] = ()
    """Other mixes that shifted. They are only pointed out, since such a column may be an outcome,
    such as stars, and holding that constant would explain a real change away."""
    period: str = ""
    """The length of the steps, such as "week"; blank for waves."""

    @classmethod
    def from_tally(
        cls, tally: Tally, column: str, step_of_row: pd.Series, are_waves: bool
    ) -> "Timeline":
        """Build a timeline that compares the last two waves, or the two halves of the periods.

        `step_of_row` is a categorical whose categories are in order of time.
        """
        steps, codes = tally.encode_groups(step_of_row)
        indices = np.arange(len(steps))
        if are_waves:
            is_last_two = [indices == len(steps) - 2, indices == len(steps) - 1]
            side_of_step = np.select(is_last_two, [EARLIER, LATER], default=_LEFT_OUT)
        else:
            side_of_step = np.where(2 * indices >= len(steps), LATER, EARLIER)
        return cls(tally, column, steps, step_of_row=codes, side_of_step=side_of_step)

    def compare_steps(self, names: Container[str]) -> "Timeline":
        """Return a copy that compares the two named steps; ignore any other number of matches."""
        indices = [index for index, step in enumerate(self.steps) if step in names]
        if len(indices) != 2:
            return self
        side_of_step = np.full(len(self.steps), _LEFT_OUT)
        side_of_step[indices] = EARLIER, LATER
        return replace(self, side_of_step=side_of_step)

    def measure_mix(self, column: str, group_of_row: pd.Series) -> GroupMix:
        """Count another column's groups, given as a categorical, at each step."""
        groups, codes = self.tally.encode_groups(group_of_row)
        is_known = (self.step_of_row >= 0) & (codes >= 0)
        cell_of_row = np.where(is_known, self.step_of_row * len(groups) + codes, _LEFT_OUT)
        return GroupMix(column, groups, self.tally.build_units(cell_of_row), self.side_of_step)

    @cached_property
    def step_cells(self) -> GroupTotals:
        """Return the counts, bases and shares of each step."""
        return GroupTotals.from_units(self._raw_mix.units, len(self.steps))

    @cached_property
    def side_cells(self) -> GroupTotals:
        """Return the totals of the two sides, in which a person counts once in each step.

        Counted once a side, a person would have more chances of a mention on the longer side.
        """
        return self.step_cells.pool_groups(self.side_of_step == np.array([[EARLIER], [LATER]]))

    @cached_property
    def can_compare(self) -> bool:
        """Return whether both sides have enough rows, or different people, to test."""
        side_of_row = np.r_[self.side_of_step, _LEFT_OUT][self.step_of_row]
        return not self.tally.sum_by_group(side_of_row, n_groups=2).is_small.any()

    @cached_property
    def obstacle(self) -> str:
        """Return what keeps the two sides from being compared, or "" if nothing does."""
        if not self.can_compare:
            return f"too few {self.tally.design.unit_name}"
        if self.mix is None or self.mix.has_large_sides:
            return ""
        column = shorten_text(self.mix.column, _MAX_GROUP_NAME_LENGTH)
        if self.mix.constant_shares.any():
            return f"too few {self.tally.design.unit_name} at a constant mix of {column}"
        return f"no {column} in common"

    def describe_side(self, side: int) -> str:
        """Name a side by its only step, or by its first and last: "Jan 2024 to May 2024"."""
        return self._name_stretch(self.side_of_step == side)

    @cached_property
    def uneven_reading(self) -> str:
        """Say how unequally a language model read the compared steps; "" if they are alike."""
        return self._describe_uneven_steps(among=self.side_of_step >= 0)

    @cached_property
    def reading_warning(self) -> str:
        """Return why some steps cannot be compared, also if they are only drawn, or else ""."""
        remedy = "The language model can read the rest, such as a new wave, on the Train page."
        if self.uneven_reading:
            consequence = "No change is claimed, since it could come from the reader."
            return f"{self.uneven_reading} {consequence} {remedy}"
        if uneven := self._describe_uneven_steps(among=np.ones(len(self.steps), bool)):
            return f"{uneven} A rise or fall between those could come from the reader. {remedy}"
        return ""

    @property
    def side_shares_at_constant_mix(self) -> Array:
        """Return the (2, clusters) shares of the sides, standardised to the constant mix.

        Without a mix they are the raw shares. They are NaN if the mix leaves too small a base.
        """
        if self.mix is None:
            return self.side_cells.shares
        return np.where(self.mix.has_large_sides, self.mix.side_shares, np.nan)

    @cached_property
    def raw_changes(self) -> Changes:
        """Return the seeded clusters' changes as counted. The sides must have no `obstacle`."""
        return Changes.from_mix(self._raw_mix, len(self.tally.clustering.seeds))

    @cached_property
    def verdicts(self) -> Array:
        """Return a verdict from `changes.py` for each seeded cluster."""
        n_seeded = len(self.tally.clustering.seeds)
        if self.uneven_reading or self.obstacle:
            return np.full(n_seeded, UNEVENLY_READ if self.uneven_reading else UNMEASURABLE)
        if self.mix is None:
            return judge_changes(self.raw_changes, self.raw_changes, has_mix_shifted=False)
        at_mix = Changes.from_mix(self.mix, n_seeded)
        return judge_changes(self.raw_changes, at_mix, self.mix.has_shifted)

    @cached_property
    def latest_step(self) -> int:
        """Return the last step of the later side that has a large base, or else its very last."""
        steps = np.flatnonzero(self.side_of_step == LATER)
        return int(max(steps[~self.step_cells.is_small[steps]], default=steps[-1]))

    @property
    def latest_shares(self) -> Array:
        """Return the clusters' shares at the `latest_step`, at the constant mix if there is one."""
        shares = self.mix.step_shares if self.mix else self.step_cells.shares
        return np.asarray(shares[self.latest_step])

    @cached_property
    def has_turned_back(self) -> Array:
        """Return a (clusters,) mask of those whose latest share is more like the earlier side's.

        It must also differ from the later side's by more than its margin of error.
        """
        earlier, later = self.side_shares_at_constant_mix
        low, high = (ends[self.latest_step] for ends in self.step_cells.intervals)
        towards_earlier = (later - self.latest_shares) * np.sign(later - earlier)
        return np.asarray(towards_earlier > np.maximum(np.abs(later - earlier), high - low) / 2)

    def list_mix_warnings(self) -> list[str]:
        """Say how the held mix shifted, and which other shifts could lie behind a change."""
        warnings = []
        if self.mix and self.mix.has_shifted:
            warnings.append(f"{self.mix.describe_shift()} {self.mix.describe_overlap()}".strip())
        for mix in self.shifted_mixes:
            if mix.constant_shares.any():
                warnings.append(
                    f"{mix.describe_shift()} It is not held constant, and may explain a change."
                )
            else:
                warnings.append(f"The periods share no {mix.column}, which may explain a change.")
        return warnings

    def to_frame(self) -> pd.DataFrame:
        """Return the table for export: each seeded cluster's two shares and a verdict in words."""
        names = self.tally.clustering.seeds.names
        raw = self.side_cells.shares[:, : len(names)]
        standardised = self.side_shares_at_constant_mix[:, : len(names)]
        columns = {"cluster": names, "earlier share": raw[EARLIER], "later share": raw[LATER]}
        if self.mix:
            columns["earlier at constant mix"] = standardised[EARLIER]
            columns["later at constant mix"] = standardised[LATER]
        frame = pd.DataFrame(columns).assign(
            verdict=self.verdicts,
            earlier=self.describe_side(EARLIER),
            later=self.describe_side(LATER),
            mix=self.mix.column if self.mix else "",
            counted=f"{self.tally.description}; unchecked",
        )
        warnings = [self.reading_warning] if self.uneven_reading else self.list_mix_warnings()
        return frame.assign(warning=" ".join(warnings)) if warnings else frame

    def _name_stretch(self, is_step: Array) -> str:
        names = [self.steps[index] for index in np.flatnonzero(is_step)]
        return name_stretch(names, self.period)

    def _describe_uneven_steps(self, among: Array) -> str:
        """Look for uneven reading before and after each of these steps, and in each alone.

        The two sides alone would not do: a new wave may be only the end of the later one.
        """
        if self.tally.clustering.model_labels is None:
            return ""

        def quote(name: str) -> str:
            return f"“{shorten_text(name, _MAX_GROUP_NAME_LENGTH)}”"

        splits = []
        for step in np.flatnonzero(among)[1:]:
            before = among & (np.arange(len(among)) < step)
            after = among & ~before
            names = quote(self._name_stretch(before)), quote(self._name_stretch(after))
            splits.append(Split(before, after, *names))
        if len(splits) > 1:
            splits += split_off_groups(map(quote, self.steps), among, rest_name="the rest")
            bases = self.step_cells.bases
            min_base = _MIN_SPLIT_SHARE * bases[among].sum()
            is_earlier = self.side_of_step == EARLIER
            splits = [
                split
                for split in splits
                if np.array_equal(split.first, is_earlier)
                or min(bases[split.first].sum(), bases[split.second].sum()) >= min_base
            ]
        return describe_uneven_reading(self.tally, self.step_of_row, len(self.steps), splits)

    @cached_property
    def _raw_mix(self) -> GroupMix:
        """Return a mix with all rows in one group, which standardises nothing."""
        units = self.tally.build_units(self.step_of_row)
        return GroupMix(column="", groups=[""], units=units, side_of_step=self.side_of_step)
