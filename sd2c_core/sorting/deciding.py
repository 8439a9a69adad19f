"""From scores and evidence to each document's cluster, basis and mentions."""

from dataclasses import dataclass, fields, replace
from zlib import crc32

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.sorting.support import Evidence

BASES = ("", "seed word", "inferred", "corrected")
UNSEEDED, SEED_WORD, INFERRED, CORRECTED = range(4)
ABSENT = -1e6
"""The score of a cluster that has no centre."""


@dataclass(frozen=True)
class Assignment:
    """One row per document. Clusters are numbered: the user's, the unseeded ones, plain Other."""

    cluster: Array
    runner_up: Array
    """-1 when there is none."""
    margin: Array
    basis: Array
    mentions: Array
    has_seed: Array

    def __len__(self) -> int:
        return len(self.cluster)

    @classmethod
    def joined(cls, parts: list["Assignment"]) -> "Assignment":
        return cls(
            *(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls))
        )

    def moved(self, rows: Array, to: Array, corrected: bool) -> "Assignment":
        """The user's word overrules the scores."""
        new = replace(self, **{f.name: getattr(self, f.name).copy() for f in fields(self)})
        seeded = self.mentions.shape[1]
        changed = rows[self.cluster[rows] != to]
        new.runner_up[changed], new.margin[changed] = self.cluster[changed], 0
        left = changed[self.cluster[changed] < seeded]
        new.mentions[left, self.cluster[left]] = False
        new.cluster[rows] = to
        new.mentions[rows[to < seeded], to[to < seeded]] = True
        new.basis[rows] = CORRECTED if corrected else _basis(new.cluster, new.has_seed)[rows]
        return new


def by_cluster(centre_scores: Array, owner: Array, clusters: int) -> Array:
    scores = np.full((len(centre_scores), clusters), ABSENT, np.float32)
    for centre, cluster in enumerate(owner):
        scores[:, cluster] = np.logaddexp(scores[:, cluster], centre_scores[:, centre])
    return scores


def decide(
    scores: Array, evidence: Evidence, names: list[str], ids: Array, sort_everything: bool
) -> Assignment:
    """`scores` has a column for each of the user's clusters, then for each unseeded one."""
    seeded, rows = len(names), np.arange(len(scores))
    scores = np.c_[scores, np.full(len(scores), ABSENT / 2)].astype(np.float64)
    scores[:, :seeded] += _tie_breaker(ids, names)
    scores[:, :seeded][evidence.excluded] = 2 * ABSENT
    cluster = scores.argmax(axis=1)
    named = evidence.named
    best_named = np.where(named, scores[:, :seeded], -np.inf).argmax(axis=1)
    if sort_everything:
        unsupported = cluster >= seeded
    else:
        unsupported = (cluster >= seeded) | ~evidence.admitted[
            rows, np.minimum(cluster, seeded - 1)
        ]
    best_unseeded = seeded + scores[:, seeded:].argmax(axis=1)
    cluster = np.where(unsupported, np.where(named.any(axis=1), best_named, best_unseeded), cluster)

    own = scores[rows, cluster]
    scores[rows, cluster] = -np.inf
    runner_up = scores.argmax(axis=1)
    is_real = scores[rows, runner_up] > ABSENT / 1000
    margin = np.where(is_real, np.maximum(own - scores[rows, runner_up], 0), np.nan)
    return Assignment(
        cluster.astype(np.int16),
        np.where(is_real, runner_up, -1).astype(np.int16),
        margin.astype(np.float32),
        _basis(cluster, evidence.has_seed),
        evidence.mentioned | (cluster[:, None] == np.arange(seeded)),
        evidence.has_seed,
    )


def _basis(cluster: Array, has_seed: Array) -> Array:
    seeded = has_seed.shape[1]
    own_seed = has_seed[np.arange(len(cluster)), np.minimum(cluster, seeded - 1)]
    return np.where(cluster >= seeded, UNSEEDED, np.where(own_seed, SEED_WORD, INFERRED)).astype(
        np.int8
    )


def _tie_breaker(ids: Array, names: list[str]) -> Array:
    """A tiny amount from the document and the name, so that no place in the list wins ties."""
    of_name = np.array([crc32(name.encode()) for name in names], np.uint64)
    mixed = (ids[:, None] ^ of_name) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(40)) * (1e-4 / 2**24)
