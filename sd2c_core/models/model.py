"""All that is needed to label new text. It holds no documents and needs no torch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sd2c_core.base.arrays import Array, Sparse
from sd2c_core.base.settings import Settings
from sd2c_core.features.encoders import Encoder, texts_for
from sd2c_core.features.vocabulary import Vocabulary
from sd2c_core.network.scorer import Scorer
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.sorting.constraints import Constraints
from sd2c_core.sorting.deciding import Decider, by_cluster
from sd2c_core.sorting.labelling import Assignment, cluster_names
from sd2c_core.sorting.support import Observed
from sd2c_core.text.documents import Documents

_BLOCK = 20_000


@dataclass(frozen=True)
class Model:
    seeds: Seeds
    settings: Settings
    unseeded_numbers: list[int]
    vocabulary: Vocabulary
    encoder: Encoder | None
    scorer: Scorer
    decider: Decider
    text_columns: tuple[str, ...] = ()
    """Where `sd2c label` looks first."""

    @cached_property
    def names(self) -> list[str]:
        return cluster_names(self.seeds, self.unseeded_numbers)

    def label(
        self,
        documents: Documents,
        constraints: Constraints | None = None,
        vectors: Array | None = None,
        counts: Sparse | None = None,
    ) -> tuple[Assignment, Array]:
        """The assignment, and embeddings of (documents, code size).

        The encoder's `vectors` and the vocabulary's `counts` spare computing them again.
        """
        constraints = constraints or Constraints.of(self.seeds, documents.ids)
        assignments, embeddings = [], []
        for first in range(0, max(len(documents), 1), _BLOCK):
            block = slice(first, first + _BLOCK)
            encoded = self._encode(documents, block) if vectors is None else vectors[block]
            observed = self._observe(documents, block, encoded, counts)
            seed_columns = self.decider.seed_weights.of_seeds(observed.matches, observed.norms)
            codes = self.scorer.embed(observed.weights, seed_columns, encoded)
            scores = by_cluster(
                self.scorer.centre_scores(codes), self.scorer.cluster_of_centre, len(self.names) - 1
            )
            assignments.append(
                self.decider.decide(scores, observed, self.seeds, self.settings, constraints[block])
            )
            embeddings.append(codes.astype(np.float32))
        return Assignment.joined(assignments), np.concatenate(embeddings)

    def _encode(self, documents: Documents, block: slice) -> Array | None:
        if self.encoder is None:
            return None
        texts = texts_for(self.encoder, documents, block.start, block.stop)
        return self.encoder.encode(texts or ["none"])[: len(texts)]

    def _observe(
        self, documents: Documents, block: slice, vectors: Array | None, counts: Sparse | None
    ) -> Observed:
        tokens = documents.tokens.between(block.start, block.stop)
        counts = tokens.counts(self.vocabulary.terms) if counts is None else counts[block]
        return Observed(
            documents.ids[block],
            tokens.lengths,
            *self.vocabulary.weigh(counts),
            match_seeds(tokens, self.seeds),
            self.scorer.centred(vectors),
        )
