"""What is changing: over periods or between waves, raw and at a constant mix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.analysis.examples import snippet
from sd2c_core.analysis.survey import SMALL_BASE, Cells
from sd2c_core.analysis.tally import Tally
from sd2c_core.base.arrays import Array, shares
from sd2c_core.findings.crosstabs import FALSE_ALARMS, corrected

_FEWEST_TO_TEST = 20
"""Documents of a cluster. The test leans on a normal approximation."""
_LEAST_SHIFT = 0.05
_LEAST_COVERED = 0.8


@dataclass(frozen=True)
class Mix:
    """A column's groups, in the earlier and the later stretch."""

    column: str
    groups: list[str]
    codes: Array
    """(rows,)"""
    cells: tuple[Cells, Cells]

    @property
    def parts(self) -> Array:
        """(2, groups)"""
        return shares(np.array([one.weight for one in self.cells]))

    @cached_property
    def shift(self) -> float:
        """The share that would have to change group; 0 where chance explains it."""
        from scipy.stats import chi2_contingency

        sizes = np.array([one.effective for one in self.cells])
        sizes = sizes[:, sizes.any(axis=0)]
        if not sizes.any(axis=1).all() or chi2_contingency(sizes).pvalue > FALSE_ALARMS:
            return 0.0
        moved = float(np.abs(np.diff(self.parts, axis=0)).sum() / 2)
        return moved if moved >= _LEAST_SHIFT else 0.0

    @property
    def constant(self) -> Array:
        """(groups,) The earlier mix, among the groups that both stretches have."""
        return shares(self.parts[:1] * self.parts.all(axis=0))[0]

    @property
    def warning(self) -> str:
        if not self.shift:
            return ""
        most = int(np.abs(np.diff(self.parts, axis=0)).argmax())
        was, now = self.parts[:, most]
        said = f"The mix of {self.column} shifted: “{snippet(self.groups[most], 44)}” went from "
        said += f"{was:.0%} to {now:.0%}."
        if (shared := self.parts[:, self.parts.all(axis=0)].sum(axis=1).min()) < 0.95:
            said += f" Only the groups that both have are compared, which is {shared:.0%} of one."
        return said


@dataclass(frozen=True)
class Timeline:
    tally: Tally
    column: str
    steps: list[str]
    codes: Array
    """(rows,) Each row's step, or -1."""
    side: Array
    """(steps,) 0 for the earlier stretch, 1 for the later, -1 for neither."""
    mix: Mix | None = None
    apart: tuple[str, ...] = ()
    """Columns that only follow the time, such as who was in office. None can be held constant."""

    @classmethod
    def of(cls, tally: Tally, column: str, of_row: pd.Series, are_waves: bool) -> "Timeline":
        """The last two waves are compared, or else the two halves of the periods."""
        steps, codes = tally.groups_in(of_row)
        at = np.arange(len(steps))
        side = np.maximum(at - len(steps) + 2, -1) if are_waves else (2 * at >= len(steps)) * 1
        return cls(tally, column, steps, codes, side)

    def mix_of(self, column: str, of_row: pd.Series) -> Mix:
        groups, codes = self.tally.groups_in(of_row)
        earlier, later = (
            self.tally.cells(np.where(self._side_of_row == side, codes, -1), len(groups))
            for side in (0, 1)
        )
        return Mix(column, groups, codes, (earlier, later))

    @cached_property
    def cells(self) -> Cells:
        return self.tally.cells(self.codes, len(self.steps))

    @cached_property
    def stretches(self) -> Cells:
        return self.tally.cells(self._side_of_row, 2)

    @property
    def can_compare(self) -> bool:
        return not self.stretches.is_small.any()

    def stretch(self, side: int) -> str:
        own = [self.steps[at] for at in np.flatnonzero(self.side == side)]
        return " to ".join(dict.fromkeys(own[:1] + own[-1:]))

    @cached_property
    def at_constant_mix(self) -> Array:
        """(2, clusters) The two stretches' shares; NaN where they have no group in common."""
        if self.mix is None:
            return self.stretches.shares
        constant = self.mix.constant
        return np.array([constant @ one.shares for one in self.mix.cells]) / (
            constant.sum() or np.nan
        )

    @cached_property
    def steps_at_constant_mix(self) -> Array:
        """(steps, clusters) NaN for a step that has too few documents of that mix."""
        assert self.mix is not None
        within, shape = self._within, (len(self.steps), len(self.mix.groups))
        weights = self.mix.constant * (within.weight.reshape(shape) > 0)
        found = np.einsum("sg,sgc->sc", shares(weights), within.shares.reshape(*shape, -1))
        spread = (shares(weights) ** 2 / np.maximum(within.effective.reshape(shape), 1)).sum(axis=1)
        is_sound = (weights.sum(axis=1) >= _LEAST_COVERED) & (spread * SMALL_BASE <= 1)
        return np.where(is_sound[:, None], found, np.nan)

    @cached_property
    def raw_p(self) -> Array:
        """(the user's clusters,) Corrected."""
        return self._tested(self.cells, 1, self.stretches.shares)

    @cached_property
    def p_values(self) -> Array:
        """The same at a constant mix, where there is one."""
        if self.mix is None:
            return self.raw_p
        return self._tested(self._within, len(self.mix.groups), self.at_constant_mix)

    def frame(self) -> pd.DataFrame:
        seeded, names = slice(len(self.tally.result.seeds)), self.tally.result.seeds.names
        raw, constant = self.stretches.shares[:, seeded], self.at_constant_mix[:, seeded]
        columns = {"cluster": names, "earlier share": raw[0], "later share": raw[1]}
        if self.mix:
            columns |= {
                "earlier at constant mix": constant[0],
                "later at constant mix": constant[1],
            }
        real, seeming = self.p_values < FALSE_ALARMS, self.raw_p < FALSE_ALARMS
        kinds = [real & (constant[1] > constant[0]), real, seeming]
        verdict = np.select(kinds, ["rose", "fell", "no change at constant mix"], "no clear change")
        return pd.DataFrame(columns).assign(
            verdict=np.where(
                np.isnan(constant[0]) | (not self.can_compare), "cannot tell", verdict
            ),
            earlier=self.stretch(0),
            later=self.stretch(1),
            mix=self.mix.column if self.mix else "",
            counted=f"{self.tally.description}; unchecked",
        )

    @property
    def _side_of_row(self) -> Array:
        return np.r_[self.side, -1][self.codes]

    @cached_property
    def _within(self) -> Cells:
        """By step, then by the mix's group."""
        assert self.mix is not None
        groups, known = len(self.mix.groups), (self.codes >= 0) & (self.mix.codes >= 0)
        codes = np.where(known, self.codes * groups + self.mix.codes, -1)
        return self.tally.cells(codes, len(self.steps) * groups)

    def _tested(self, cells: Cells, strata: int, ends: Array) -> Array:
        """Cochran and Armitage's test of a trend, summed over the strata as Mantel did."""
        from scipy.stats import norm

        clusters, used = len(self.tally.result.seeds), self.side >= 0
        if not self.can_compare:
            return np.ones(clusters)
        sizes = cells.effective.reshape(-1, strata)[used]
        hits = cells.effective_counts.reshape(len(used), strata, -1)[used, :, :clusters]
        scores = np.array([_trend_score(hits[:, :, at], sizes) for at in range(clusters)])
        # A few odd periods can make a trend. The two stretches that are quoted must differ too.
        sides = self.side[used] == np.array([[0], [1]])
        apart = np.array(
            [_trend_score(sides @ hits[:, :, at], sides @ sizes) for at in range(clusters)]
        )
        way = np.sign(ends[1] - ends[0])[:clusters]
        agrees = (np.sign(scores) == way) & (norm.sf(apart * way) < FALSE_ALARMS / 2)
        p_values = np.where(agrees, 2 * norm.sf(np.abs(scores)), 1)
        return corrected(p_values, hits.sum(axis=(0, 1)) >= _FEWEST_TO_TEST)


def _trend_score(hits: Array, sizes: Array) -> float:
    """Both are (steps, strata). A z-score."""
    from statsmodels.stats.contingency_tables import Table

    lead = variance = 0.0
    for hit, size in zip(hits.T, sizes.T, strict=True):
        if size.sum() > 2 and (size > 0).sum() > 1 and 1e-9 < hit.sum() < size.sum() - 1e-9:
            test = Table(np.c_[size - hit, hit], shift_zeros=False).test_ordinal_association()
            lead, variance = lead + test.statistic - test.null_mean, variance + test.null_sd**2
    return float(lead / np.sqrt(variance)) if variance > 0 else 0.0
