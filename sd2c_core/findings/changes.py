"""Test each cluster for a change between the two sides of a timeline, and give the verdict.

A timeline's *steps* are periods or waves, and its *sides* are the earlier and the later stretch of
them. A *mix* is how the rows divide among one column's groups. *Seeded* clusters are the user's.
"""

from dataclasses import dataclass, replace

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.counting import Estimates, compare_shares, fit_trends
from sd2c_core.findings.crosstabs import SIGNIFICANCE_LEVEL, adjust_p_values
from sd2c_core.findings.group_mix import GroupMix

# The verdicts, as the table of changes words them.
ROSE = "rose"
FELL = "fell"
STEADY = "no clear change"
EXPLAINED_BY_MIX = "no change at constant mix"
UNCLEAR_AT_MIX = "unclear at constant mix"
TOO_RARE = "too few to tell"
UNMEASURABLE = "cannot tell"
UNEVENLY_READ = "not read alike"

MIN_TESTED_COUNT = 20
"""A cluster with fewer documents is not tested, as the test leans on a normal approximation."""


@dataclass(frozen=True)
class Changes:
    """Changes hold each seeded cluster's change over a timeline, with one mix held constant."""

    differences: Estimates
    """The later side's share minus the earlier side's."""
    trends: Estimates
    """The change in share from one step to the next, on a straight line."""
    is_tested: Array

    @classmethod
    def from_mix(cls, mix: GroupMix, n_seeded: int) -> "Changes":
        """Estimate the changes within the mix's groups. A mix of one group gives the raw ones."""
        units, step = mix.select_compared_units()
        units = replace(units, marks=units.marks[:, :n_seeded])
        by_side = replace(units, group=mix.side_of_step[step] * len(mix.groups) + units.group)
        weights = mix.constant_shares
        return cls(
            differences=compare_shares(by_side, factors=np.r_[-weights, weights]),
            trends=fit_trends(units, times=step),
            is_tested=units.marks[weights[units.group] > 0].sum(axis=0) >= MIN_TESTED_COUNT,
        )

    @property
    def p_values(self) -> Array:
        """Return the trends' adjusted p-values, which are 1 unless the two sides differ too.

        A few odd periods can make a trend, while a finding quotes the two sides.
        """
        is_consistent = (self.differences.p_values < SIGNIFICANCE_LEVEL) & (
            np.sign(self.trends.values) == np.sign(self.differences.values)
        )
        return adjust_p_values(np.where(is_consistent, self.trends.p_values, 1), self.is_tested)


def judge_changes(raw: Changes, at_mix: Changes, has_mix_shifted: bool) -> Array:
    """Return each cluster's verdict, from its change as counted and at a constant mix.

    The mix explains a change only if it has shifted, and if the change at the constant mix is
    clearly smaller than the counted one. Merely losing significance shows nothing.
    """
    has_changed = at_mix.p_values < SIGNIFICANCE_LEVEL
    is_apparent = raw.p_values < SIGNIFICANCE_LEVEL
    counted, (low, high) = raw.differences.values, at_mix.differences.intervals
    is_clearly_smaller = np.where(counted > 0, high < counted, low > counted)
    # The first condition that holds gives the verdict.
    condition_by_verdict = {
        ROSE: has_changed & (at_mix.differences.values > 0),
        FELL: has_changed,
        EXPLAINED_BY_MIX: is_apparent & at_mix.is_tested & is_clearly_smaller & has_mix_shifted,
        UNCLEAR_AT_MIX: is_apparent,
        TOO_RARE: ~at_mix.is_tested,
    }
    return np.select(list(condition_by_verdict.values()), list(condition_by_verdict), STEADY)
