"""All that is needed to label new text. It holds no documents and needs no torch."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from sd2c_core.base.arrays import Array, Sparse, shares, unit
from sd2c_core.base.settings import Settings
from sd2c_core.features.choosing import texts_for
from sd2c_core.features.encoders import Encoder
from sd2c_core.features.vocabulary import Vocabulary
from sd2c_core.network.problem import GUIDANCE_SHARPNESS, INPUT_LENGTH
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.matching import SeedWeights, match_seeds
from sd2c_core.sorting.deciding import ABSENT, Assignment, by_cluster, decide
from sd2c_core.sorting.grounding import strictness_of
from sd2c_core.sorting.support import Support
from sd2c_core.text.documents import Documents

_BLOCK = 20_000
SECOND_VIEW_LENGTH = 10.0


@dataclass(frozen=True)
class Scorer:
    """The trained encoder half of the network, and the centres."""

    layers: list[tuple[Array, Array]]
    centres: Array
    owner: Array
    words: Array | None = None
    """Guided only: the vectors of the commonest terms, then of the seeds."""
    vector_mean: Array | None = None
    """Guided with a second encoder: what is taken off its vectors."""
    seed_bonus: float = 0.0
    euclidean: bool = False

    def centred(self, vectors: Array | None) -> Array | None:
        if vectors is None or self.vector_mean is None:
            return None
        return unit(vectors - self.vector_mean)

    def embed(self, weights: Sparse, seed_weights: Sparse, vectors: Array | None) -> Array:
        parts = []
        if self.words is not None:
            terms = len(self.words) - seed_weights.shape[1]
            bags = sparse.hstack([weights[:, :terms], seed_weights], format="csr")
            parts.append(INPUT_LENGTH * unit(bags @ self.words))
        if vectors is not None:
            centred = self.centred(vectors)
            parts.append(vectors if centred is None else SECOND_VIEW_LENGTH * centred)
        return through(self.layers, np.hstack(parts))

    def centre_scores(self, codes: Array) -> Array:
        if self.euclidean:
            return codes @ self.centres.T - 0.5 * (
                (self.centres**2).sum(1) + (codes**2).sum(1)[:, None]
            )
        return GUIDANCE_SHARPNESS * unit(codes) @ unit(self.centres).T


def through(layers: list[tuple[Array, Array]], values: Array) -> Array:
    # In float32 a row's last digits would depend on how many rows are multiplied with it.
    values = values.astype(np.float64)
    for depth, (weights, bias) in enumerate(layers):
        values = (np.maximum(values, 0) if depth else values) @ weights + bias
    return values


def cluster_names(seeds: Seeds, unseeded_numbers: list[int]) -> list[str]:
    """The user's clusters, the unseeded ones, and plain Other for what none of those takes."""
    ours = [*(f"Other {number}" for number in unseeded_numbers), "Other"]
    taken = {name.casefold() for name in seeds.names}
    return seeds.names + [name + " (no seeds)" * (name.casefold() in taken) for name in ours]


@dataclass(frozen=True)
class Model:
    seeds: Seeds
    settings: Settings
    unseeded_numbers: list[int]
    vocabulary: Vocabulary
    seed_weights: SeedWeights
    support: Support
    scorer: Scorer
    encoder: Encoder | None
    gated: bool = True
    """The published methods send every document to its nearest centre."""
    text_columns: tuple[str, ...] = ()
    """Where `sd2c label` looks first."""

    @cached_property
    def names(self) -> list[str]:
        return cluster_names(self.seeds, self.unseeded_numbers)

    def label(
        self,
        documents: Documents,
        vectors: Array | None = None,
        barred: Array | None = None,
        counts: Sparse | None = None,
    ) -> tuple[Assignment, Array]:
        """The assignment and the embeddings. `barred` keeps documents out of clusters.

        `vectors` and `counts` spare computing them again.
        """
        blocks = [
            self._label_block(documents, first, vectors, barred, counts)
            for first in range(0, max(len(documents), 1), _BLOCK)
        ]
        return Assignment.joined([block[0] for block in blocks]), np.concatenate(
            [block[1] for block in blocks]
        )

    def _label_block(
        self,
        documents: Documents,
        first: int,
        vectors: Array | None,
        barred: Array | None,
        counts: Sparse | None,
    ) -> tuple[Assignment, Array]:
        block = slice(first, first + _BLOCK)
        tokens = documents.tokens.between(first, first + _BLOCK)
        counts = tokens.counts(self.vocabulary.terms) if counts is None else counts[block]
        weights, norms = self.vocabulary.weigh(counts)
        matches = match_seeds(tokens, self.seeds)
        if barred is not None:
            matches = replace(matches, excluded=matches.excluded | barred[block])
        if vectors is not None:
            vectors = vectors[block]
        elif self.encoder is not None:
            texts = texts_for(self.encoder, documents, first, first + _BLOCK)
            vectors = self.encoder.encode(texts or ["none"])[: len(texts)]

        codes = self.scorer.embed(weights, self.seed_weights.of_seeds(matches, norms), vectors)
        scores = by_cluster(
            self.scorer.centre_scores(codes), self.scorer.owner, len(self.names) - 1
        )
        seeded = scores[:, : len(self.seeds)]
        bonus = self.scorer.seed_bonus * shares(self.seed_weights.of_clusters(matches, norms))
        seeded += np.where(seeded > ABSENT, bonus, 0)
        evidence = self.support.judge(
            weights,
            matches,
            tokens.lengths,
            strictness_of(self.seeds, self.settings),
            self.scorer.centred(vectors),
        )
        everything = self.settings.sorts_everything
        if not self.gated:
            evidence = replace(evidence, admitted=~evidence.excluded)
        return decide(
            scores, evidence, self.seeds.names, documents.ids[block], everything
        ), codes.astype(np.float32)
