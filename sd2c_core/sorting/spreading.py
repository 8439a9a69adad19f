"""Seed spreading: from a few seed words to a score for every document and cluster."""

from dataclasses import dataclass

import numpy as np

from sd2c_core.base.arrays import Array, Sparse, kmeans, one_hot, shares, softmax
from sd2c_core.features.features import Features
from sd2c_core.sorting import unseeded
from sd2c_core.sorting.mixture import Mixture

SEED_PULL = 1.3
RULED_OUT = -1e4
_ROUNDS = (5, 5, 10)
"""Between them, strays are given back to the cluster of their seeds."""
_HURRIED_ROUNDS = (3, 2)
_STRAY_SPLITS = (3, 8)


@dataclass(frozen=True)
class Hints:
    """What the user has said about each document of the sample, by live cluster."""

    hits: Array
    by_seed: Sparse
    """Documents by seeds."""
    of_cluster: Array
    """Seeds by clusters."""
    closeness: Array
    """The cosine to the cluster's seeds, in LSA and in the second view if there is one."""
    ruled_out: Array
    pinned: Array
    corrected: Array
    second_view: Array | None = None


@dataclass(frozen=True)
class Spread:
    scores: Array
    """Documents by centres. The first centres are the live clusters', in order."""
    owner: Array
    """Each centre's cluster; unseeded cluster u is numbered as the live clusters plus u."""
    unseeded_start: Array
    """Where the unseeded clusters began. A later run that begins there ends much the same."""
    drifted: bool


def spread(
    features: Features,
    hints: Hints,
    other: int | str,
    seed: int,
    inherited: Array | None = None,
    hurried: bool = False,
) -> Spread:
    has_seed = hints.hits.any(axis=1)
    votes, strength = shares(hints.hits), hints.hits.sum(axis=1, keepdims=True)
    usual = np.median(strength[has_seed]) if has_seed.any() else 1
    pull = np.where(hints.ruled_out, RULED_OUT, SEED_PULL * votes * np.sqrt(strength / usual))
    mixture = Mixture(
        features, pull.astype(np.float32), hints.pinned, hints.corrected, hints.second_view
    )
    seeded = mixture.seeded
    near = 1.5 * softmax(20 * hints.closeness) * np.maximum(hints.closeness, 0)
    first = (0.5 * votes + near) * ~hints.ruled_out
    claimed = has_seed | (hints.pinned >= 0)

    def begin(start: Array) -> None:
        numbers = np.unique(start[start != unseeded.NONE])
        belonging = np.c_[first * (start == unseeded.NONE)[:, None], start[:, None] == numbers]
        mixture.start(belonging, np.r_[np.arange(seeded), seeded + numbers])

    if inherited is not None:
        start = inherited
    else:
        number = other if isinstance(other, int) else unseeded.first_guess(claimed)
        start = unseeded.start_unseeded(
            features.whitened, claimed, hints.closeness.max(axis=1), number, seed
        )
        if other == "auto":
            begin(start)
            mixture.run(_ROUNDS[0])
            start = unseeded.settle(mixture, start, hints.hits)

    begin(start)
    opening, *later = _HURRIED_ROUNDS if hurried else _ROUNDS
    mixture.run(opening)
    for rounds in later:
        _return_strays(mixture, votes, hints)
        mixture.run(rounds)
    return Spread(mixture.scores, mixture.owner, start, mixture.drifted)


def _return_strays(mixture: Mixture, votes: Array, hints: Hints) -> None:
    """A theme written about in two styles can lose one of them to a smaller cluster.

    A part of a cluster whose seeds clearly vote for another becomes a further centre of that one.
    Several seeds must agree: one alone may just have a second meaning.
    """
    if mixture.drifted:
        return
    centre, belonging, owner = mixture.scores.argmax(axis=1), mixture.belonging, mixture.owner
    for own in range(mixture.seeded):
        members = np.flatnonzero((centre == own) & (mixture.pinned < 0))
        for parts in _STRAY_SPLITS:
            if len(members) < 20 * parts:
                break
            part = kmeans(mixture.features.whitened[members], parts, rounds=6)[0]
            tally = one_hot(part, parts).T @ votes[members]
            most, home = tally.max(axis=1), tally[:, own]
            clear = most > 1.5 * home + 2 * np.sqrt(most + home)
            by_seed = (hints.by_seed[members].T @ one_hot(part, parts)) * hints.of_cluster[
                :, tally.argmax(axis=1)
            ]
            clear &= by_seed.max(axis=0, initial=0) < 0.8 * by_seed.sum(axis=0)
            strays = np.flatnonzero(clear & (most > 0.25 * np.bincount(part, minlength=parts)))
            for stray in strays:
                belonging = np.c_[belonging, np.zeros(len(belonging), np.float32)]
                belonging[members[part == stray]] = np.arange(belonging.shape[1]) == len(owner)
                owner = np.r_[owner, tally[stray].argmax()]
            members = members[~np.isin(part, strays)]
    mixture.regroup(belonging, owner)
