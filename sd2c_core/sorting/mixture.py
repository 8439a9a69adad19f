"""Rounds of naive Bayes and nearest centres, in which clusters grow from where they start."""

from dataclasses import dataclass, field

import numpy as np

from sd2c_core.base.arrays import Array, one_hot, softmax, unit
from sd2c_core.features.features import Features

WORD_WEIGHT = 1.5
LSA_WEIGHT = 4.0
SECOND_VIEW_WEIGHT = 8.0
NEIGHBOUR_WEIGHT = 0.5
NEIGHBOUR_SHARE = 0.6
SMOOTHING = 0.02
CORRECTION_WEIGHT = 0.02
"""A corrected document weighs this share of an average cluster."""
DRIFT = 0.75
_MIN_HITS_TO_SEE_DRIFT = 30


@dataclass
class Mixture:
    """A cluster may have several centres; `owner` names each centre's cluster.

    Clusters are numbered as the columns of `pull`; higher numbers are unseeded clusters.
    """

    features: Features
    pull: Array
    """Documents by clusters: what the seeds add to a score. Very negative where excluded."""
    pinned: Array
    """The cluster that a document must stay in, or -1."""
    stressed: Array
    second_view: Array | None
    owner: Array = field(init=False)
    scores: Array = field(init=False)
    drifted: bool = field(init=False)
    belonging: Array = field(init=False)
    _first_agreement: Array | None = None
    _best: tuple[Array, Array] | None = None

    @property
    def seeded(self) -> int:
        return self.pull.shape[1]

    @property
    def cluster(self) -> Array:
        return self.owner[self.scores.argmax(axis=1)]

    def start(self, belonging: Array, owner: Array) -> None:
        self.belonging, self.owner = belonging.astype(np.float32), owner
        self.drifted, self._first_agreement, self._best = False, None, None
        totals = self.features.evidence[1] @ np.ones((len(belonging), 1))
        self._prior = 0.5 + 0.5 * totals / max(totals.sum() / max(len(totals), 1), 1e-9)

    def regroup(self, belonging: Array, owner: Array) -> None:
        self.belonging, self.owner = belonging.astype(np.float32), owner

    def run(self, rounds: int) -> None:
        graph = self.features.neighbours
        for _ in range(rounds):
            if self.drifted:
                return
            from_words = self._score(self._held(self.belonging))
            seeded = self.owner < self.seeded
            self.scores = from_words.copy()
            self.scores[:, seeded] += self.pull[:, self.owner[seeded]]
            self._watch_for_drift(from_words)
            own = self._held(softmax(self.scores), stress=False)
            self.belonging = own
            for _ in range(2):
                self.belonging = (
                    NEIGHBOUR_SHARE * (graph @ self.belonging) + (1 - NEIGHBOUR_SHARE) * own
                )

    def _held(self, belonging: Array, stress: bool = True) -> Array:
        rows = np.flatnonzero(self.pinned >= 0)
        if not len(rows):
            return belonging
        allowed = (self.owner == self.pinned[rows, None]) * (belonging[rows] + 1e-6)
        held = belonging.copy()
        held[rows] = allowed / np.maximum(allowed.sum(axis=1, keepdims=True), 1e-9)
        if stress and len(self.stressed):
            # Many corrections speak for themselves; it is the first few that need a louder voice.
            weight = min(CORRECTION_WEIGHT / self.seeded, 0.25 / len(self.stressed)) * len(held)
            held[self.stressed] *= max(1.0, weight)
        return held

    def _score(self, belonging: Array) -> Array:
        by_document, by_term = self.features.evidence
        mass = belonging.sum(axis=0) + 1e-6
        words = by_term @ belonging + SMOOTHING * self._prior * (mass / mass.mean())
        scores = WORD_WEIGHT * (by_document @ np.log(words / words.sum(axis=0))) + np.log(mass + 1)
        for weight, view in (
            (LSA_WEIGHT, self.features.whitened),
            (SECOND_VIEW_WEIGHT, self.second_view),
        ):
            if view is not None:
                scores += view @ (weight * unit(belonging.T @ view)).T
        same_cluster = (self.owner[:, None] == self.owner).astype(np.float32)
        return scores + NEIGHBOUR_WEIGHT * np.minimum(
            (self.features.neighbours @ belonging) @ same_cluster, 2
        )

    def _watch_for_drift(self, from_words: Array) -> None:
        """Seeds that cut across the main structure, as sentiment does, are slowly overruled by it.

        It shows when documents stop landing in the cluster of their seed. One poor seed harms
        only its own cluster, so most clusters must show it before the rounds go back and stop.
        """
        hinted = np.flatnonzero(self.pull.max(axis=1) > 0)
        seeded = np.flatnonzero(self.owner < self.seeded)
        said = one_hot(self.pull[hinted].argmax(axis=1), self.seeded)
        landed = one_hot(
            self.owner[seeded[from_words[np.ix_(hinted, seeded)].argmax(axis=1)]], self.seeded
        )
        sizes, agreed = said.sum(axis=0), (said * landed).sum(axis=0)
        judged = sizes >= _MIN_HITS_TO_SEE_DRIFT
        if judged.sum() < 2:
            return
        elsewhere = (landed.sum(axis=0) - agreed) / np.maximum(len(hinted) - sizes, 1)
        agreement = (agreed / np.maximum(sizes, 1) - elsewhere)[judged]
        if self._first_agreement is None:
            self._first_agreement = np.maximum(agreement, 1e-3)
        kept = np.quantile(agreement / self._first_agreement, 0.5, method="higher")
        if kept >= (1 + DRIFT) / 2 or self._best is None:
            self._best = self.scores, self.owner
        if kept < DRIFT:
            self.scores, self.owner = self._best
            self.drifted = True
