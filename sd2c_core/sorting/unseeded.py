"""Unseeded clusters collect what fits no seed. How they start, and how many there are."""

import numpy as np

from sd2c_core.base.arrays import Array, kmeans, one_hot, softmax, unit
from sd2c_core.sorting.mixture import Mixture

NONE = -1
FIRST_GUESS = (6, 20)
_SMALLEST_START = 15
_TIED = 0.13
_LIKENESS_WEIGHT = 0.17
_LIKENESS_CAP = 0.15
_LITTLE_LEFT = 0.22
_CLAIMED = 0.4
_SEED_POOR = 0.3
_SWOLLEN = 1.75
_SWOLLEN_WHEN_LITTLE_LEFT = 2.2
_PLAINLY_LEFT_OVER = 0.15
_PARTS = 3
_APART = 0.15


def first_guess(claimed: Array) -> int:
    """Clusters grow toward equal sizes, so seeds that touch few documents need more rivals."""
    unclaimed = int((~claimed).sum())
    by_coverage = int(np.clip(unclaimed / max(claimed.sum(), 1), *FIRST_GUESS))
    return min(by_coverage, -(-unclaimed // (2 * _SMALLEST_START)))


def start_unseeded(view: Array, has_seed: Array, closeness: Array, number: int, seed: int) -> Array:
    """Each document's unseeded cluster, or NONE: k-means on those farthest from every seed."""
    start = np.full(len(view), NONE)
    far = np.flatnonzero(~has_seed & (closeness <= np.median(closeness)))
    if len(far) < 2 * number:
        far = np.flatnonzero(~has_seed)
    if number and len(far):
        start[far] = kmeans(view[far], number, seed)[0]
    return start


def still_unclaimed(start: Array, newly_seeded: Array) -> Array:
    """A parent run's start, without the clusters and documents that new seeds have taken."""
    start = start.copy()
    for number in np.unique(start[start != NONE]):
        if newly_seeded[start == number].mean() > _CLAIMED:
            start[start == number] = NONE
    return np.where(newly_seeded, NONE, start)


def settle(mixture: Mixture, start: Array, hits: Array) -> Array:
    """The start that the data bears out, once the mixture has had its first rounds."""
    if mixture.drifted:
        return start
    start = _split_off_strangers(mixture, start, hits)
    mixture.run(3)
    before = mixture.cluster
    while not mixture.drifted and (dropped := _needless(mixture)).any():
        mixture.regroup(softmax(mixture.scores[:, ~dropped]), mixture.owner[~dropped])
        mixture.run(2)
    needed = _still_needed(before, mixture.cluster, mixture.seeded)
    if (np.isin(before, needed) & (before >= mixture.seeded)).mean() > _PLAINLY_LEFT_OVER:
        needed = np.unique(before)
    kept = np.union1d(mixture.owner, needed)
    kept = kept[kept >= mixture.seeded] - mixture.seeded
    return np.where(np.isin(start, kept), np.searchsorted(kept, start), NONE)


def _still_needed(before: Array, after: Array, seeded: int) -> Array:
    """The dropped clusters whose documents made one seeded cluster swell out of proportion.

    Where the seeds cover everything, leftovers go back to all clusters alike. One that grows far
    more than the others has become a bin, and its count would be an invention.
    """
    was, now = (one_hot(cluster, seeded).sum(axis=0) for cluster in (before, after))
    growth = (now + _SMALLEST_START) / (was + _SMALLEST_START)
    little_left = (before >= seeded).mean() < _LITTLE_LEFT
    swollen = growth > np.median(growth) * (_SWOLLEN_WHEN_LITTLE_LEFT if little_left else _SWOLLEN)
    binned = np.isin(after, np.flatnonzero(swollen))
    sizes = np.maximum(np.bincount(before), 1)
    return np.flatnonzero(np.bincount(before, binned) / sizes > 0.2)


def _split_off_strangers(mixture: Mixture, start: Array, hits: Array) -> Array:
    """A close-knit part of a seeded cluster in which the seeds are faint is another theme."""
    features, cluster, start = mixture.features, mixture.cluster, start.copy()
    belonging, owner = mixture.belonging, mixture.owner
    for own in range(mixture.seeded):
        members = np.flatnonzero((cluster == own) & (mixture.pinned < 0))
        if len(members) < 2 * _PARTS * _SMALLEST_START:
            continue
        parts = one_hot(kmeans(features.whitened[members], _PARTS, rounds=6)[0], _PARTS)
        sizes = np.maximum(parts.sum(axis=0), 1)
        seed_weight = hits[members, own] @ parts / sizes
        links = parts.T @ (features.neighbours[members][:, members] @ parts)
        apart = links.sum(axis=1) - links.diagonal() < _APART * links.diagonal()
        faint = seed_weight < _SEED_POOR * seed_weight.max()
        for part in np.flatnonzero(apart & faint & (sizes >= _SMALLEST_START)):
            strangers = members[parts[:, part] > 0]
            start[strangers] = number = max(owner.max() + 1 - mixture.seeded, 0)
            belonging = np.c_[belonging, np.zeros(len(belonging), np.float32)]
            belonging[strangers] = np.arange(belonging.shape[1]) == len(owner)
            owner = np.r_[owner, mixture.seeded + number]
    mixture.regroup(belonging, owner)
    return start


def _needless(mixture: Mixture) -> Array:
    """True for each centre of an unseeded cluster that is no theme of its own.

    One is a part of a seeded cluster when many of its documents' neighbours are there and the two
    are alike. And when
    little is left outside the seeded clusters, one with many neighbours across all of those is
    only the collection's vaguer documents.
    """
    members = one_hot(mixture.scores.argmax(axis=1), len(mixture.owner))
    sizes = members.sum(axis=0)
    links = members.T @ (mixture.features.neighbours @ members)
    unseeded, inward = mixture.owner >= mixture.seeded, links.diagonal()
    to_seeded = links @ one_hot(mixture.owner, mixture.seeded)
    sums = members.T @ (mixture.features.lsa - mixture.features.lsa.mean(axis=0))
    likeness = unit(sums) @ unit(one_hot(mixture.owner, mixture.seeded).T @ sums).T
    tie = to_seeded / np.maximum(sizes, 1)[:, None] + _LIKENESS_WEIGHT * np.minimum(
        likeness, _LIKENESS_CAP
    )
    part = tie.max(axis=1) > _TIED
    little_left = sizes[unseeded].sum() < _LITTLE_LEFT * sizes.sum()
    vague = little_left & (to_seeded.sum(axis=1) > 0.25 * inward)
    return unseeded & (part | vague | (sizes < 2))
