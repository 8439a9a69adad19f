"""Average several EM fits, which began with different unseeded clusters, into one result.

Where the unseeded clusters (which collect the documents that fit no seed) begin is a matter of
chance, and in one fit that chance moves whole groups of documents in or out of the user's clusters.
In the average, a group that some fits leave out is divided by how well each of its documents fits.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from sd2c_core.assignment.assigner import ABSENT_SCORE, pool_centre_scores
from sd2c_core.assignment.tuning import UnseededTuning
from sd2c_core.assignment.warm_start import WarmStart
from sd2c_core.base.arrays import Array, one_hot


@dataclass(frozen=True)
class Fit:
    """A Fit is the end of one run of EM. Clusters from `seeded_count` on are unseeded."""

    scores: Array
    """(documents, centres)"""
    cluster_of_centre: Array
    """(centres,)"""
    seeded_count: int

    @property
    def is_unseeded(self) -> Array:
        """Return a (centres,) mask. An unseeded cluster has one centre."""
        return self.cluster_of_centre >= self.seeded_count

    def pool_seeded(self) -> Array:
        """Return the (documents, seeded clusters) scores."""
        is_seeded = ~self.is_unseeded
        centre_scores, clusters = self.scores[:, is_seeded], self.cluster_of_centre[is_seeded]
        return pool_centre_scores(centre_scores, clusters, self.seeded_count)

    def score_best_unseeded(self) -> Array:
        """Return the (documents, 1) score of the best unseeded cluster, if there is any."""
        return self.scores[:, self.is_unseeded].max(axis=1, keepdims=True, initial=ABSENT_SCORE)


def average_fits(fits: Sequence[Fit], tuning: UnseededTuning) -> Fit:
    """Return the mean of the seeded clusters' scores, and of the unseeded ones' lead over them.

    Centres do not correspond between fits. So those of the fit with the most unseeded clusters are
    kept, and their scores are shifted until they pool to the means.
    """
    seeded = [fit.pool_seeded() for fit in fits]
    leads = [
        fit.score_best_unseeded() - scores.max(axis=1, keepdims=True)
        for fit, scores in zip(fits, seeded, strict=True)
    ]
    mean_seeded = np.mean(seeded, axis=0)
    mean_lead = np.maximum(leads, -tuning.max_deficit).mean(axis=0)

    chosen = int(np.argmax([fit.is_unseeded.sum() for fit in fits]))
    fit = fits[chosen]
    unseeded_shift = mean_seeded.max(axis=1, keepdims=True) + mean_lead - fit.score_best_unseeded()
    shifts = np.c_[mean_seeded - seeded[chosen], unseeded_shift]
    column_of_centre = np.minimum(fit.cluster_of_centre, fit.seeded_count)
    return replace(fit, scores=fit.scores + shifts[:, column_of_centre])


def drop_outvoted(fit: Fit, spared: int) -> Fit:
    """Remove the unseeded clusters that win next to nothing, but for the first `spared`."""
    sizes = np.bincount(fit.scores.argmax(axis=1), minlength=len(fit.cluster_of_centre))
    remains = (fit.cluster_of_centre < fit.seeded_count + spared) | (sizes > 1)
    return Fit(fit.scores[:, remains], fit.cluster_of_centre[remains], fit.seeded_count)


def number_unseeded(fit: Fit, warm: WarmStart | None) -> list[int]:
    """Number the unseeded centres, so that each keeps the number that most of its documents had."""
    count = int(fit.is_unseeded.sum())
    if warm is None:
        return list(range(1, count + 1))
    members = one_hot(fit.scores.argmax(axis=1), len(fit.cluster_of_centre))[:, fit.is_unseeded]
    shared = members.T @ warm.was_in_unseeded[: len(members)]
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    inherited = {new: warm.unseeded_numbers[old] for new, old in pairs if shared[new, old]}
    candidates = range(1, count + len(warm.unseeded_numbers) + 1)
    unused = (number for number in candidates if number not in warm.unseeded_numbers)
    return [inherited.get(position) or next(unused) for position in range(count)]


def restore_lost(
    fit: Fit, numbers: list[int], warm: WarmStart, dissolved: Array, tuning: UnseededTuning
) -> tuple[Fit, list[int]]:
    """Add back the previous run's unseeded clusters that the fit lacks, and return all numbers.

    Otherwise an edit that tips one over the limit would scatter its documents among clusters that
    were not edited. It scores below each document's best centre, so only hysteresis fills it.
    `dissolved` marks the documents of those that new seeds have taken, which stay gone.
    """
    members = warm.was_in_unseeded[: len(dissolved)] & ~dissolved[:, None]
    is_lost = ~np.isin(warm.unseeded_numbers, numbers) & members.any(axis=0)
    behind = np.where(members[:, is_lost], 1, 2).astype(np.float32) * tuning.max_deficit
    scores = np.c_[fit.scores, fit.scores.max(axis=1, keepdims=True) - behind]
    clusters = fit.cluster_of_centre.max() + 1 + np.arange(is_lost.sum())
    restored = Fit(scores, np.r_[fit.cluster_of_centre, clusters], fit.seeded_count)
    return restored, numbers + [warm.unseeded_numbers[lost] for lost in np.flatnonzero(is_lost)]
