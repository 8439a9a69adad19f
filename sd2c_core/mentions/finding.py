"""From sorted documents to their mentions: one way, for the preview, training and labelling."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sd2c_core.base.arrays import Array, softmax
from sd2c_core.features.encoders import Encoder
from sd2c_core.mentions.head import Head, Weights, best_thresholds
from sd2c_core.mentions.ruling import Ruling, at_strictness
from sd2c_core.mentions.signals import Centred, Closeness, Prototypes, Seen, Shares
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.seeds.patterns import plain
from sd2c_core.sorting.constraints import Constraints
from sd2c_core.sorting.labelling import COUNTS, Assignment
from sd2c_core.text.tokens import Tokens

A_HANDFUL = 10
"""So few seed-bearing documents show too little of a theme to add unlikely ones to it."""


@dataclass(frozen=True)
class Sorted:
    """Some documents, as sorting left them."""

    seeds: Seeds
    strictness: float
    """For the clusters that set none."""
    tokens: Tokens
    centred: Centred
    scores: Array
    """(documents, all clusters)"""
    assignment: Assignment
    constraints: Constraints

    @cached_property
    def ruling(self) -> Ruling:
        excluded = match_seeds(self.tokens, self.seeds).excluded
        strictness = np.array(self.seeds.strictness(self.strictness))
        return Ruling(self.assignment, excluded, self.constraints, strictness)

    @cached_property
    def seen(self) -> Seen:
        passages, has_seed = self.centred.vectors.passages, self.assignment.has_seed
        in_passages = match_seeds(passages.part.tokens, self.seeds).per_cluster > 0
        return Seen(
            self.centred,
            self.tokens.lengths,
            has_seed,
            in_passages & has_seed[passages.document],
            softmax(self.scores.astype(float))[:, : len(self.seeds)],
        )


def learn_head(sample: Sorted, encoder: Encoder, weights: Weights) -> tuple[Head, Assignment]:
    """And the sample's mentions."""
    seen, centred = sample.seen, sample.centred
    prototypes = Prototypes.learn(seen, encoder.encode(queries(sample.seeds)))
    unsettled = np.full(len(sample.seeds), COUNTS)
    means = centred.passage_mean, centred.document_mean
    head = Head(weights, *means, prototypes, Shares.learn(seen), unsettled)
    closeness = Closeness(seen, prototypes)
    chances = sample.ruling.by_words(head.chances(closeness))
    least = np.where(seen.has_seed.sum(axis=0) <= A_HANDFUL, COUNTS, weights.least_threshold)
    best = weights.threshold_share * best_thresholds(chances)
    head = replace(head, thresholds=np.maximum(best, least))
    return head, _with_mentions(head, sample, closeness, chances)


def find_mentions(head: Head, some: Sorted) -> Assignment:
    closeness = Closeness(some.seen, head.prototypes)
    return _with_mentions(head, some, closeness, some.ruling.by_words(head.chances(closeness)))


def queries(seeds: Seeds) -> list[str]:
    return [
        f"{cluster.name.replace('*', '')}: {', '.join(map(plain, cluster.wanted))}"
        for cluster in seeds.clusters
    ]


def _with_mentions(head: Head, some: Sorted, closeness: Closeness, chances: Array) -> Assignment:
    thresholds = at_strictness(head.thresholds, some.ruling.strictness, head.weights.loosest)
    chances = some.ruling.by_user(chances, thresholds)
    found = {"mentions": chances >= thresholds, "chances": chances}
    return replace(some.assignment, passage=closeness.best_passage, **found)
