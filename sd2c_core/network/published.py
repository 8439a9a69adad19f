"""SD2C as published (Fard, Thonet and Gaussier, ECIR 2020), and the paper's baselines."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sd2c_core.analysis.words import written_terms
from sd2c_core.base.arrays import Array, Sparse, kmeans, one_hot, shares, unit
from sd2c_core.base.caching import ArrayCache
from sd2c_core.base.errors import SD2CError, quoted
from sd2c_core.base.progress import Listener
from sd2c_core.base.settings import Settings
from sd2c_core.features.choosing import Encoded
from sd2c_core.features.encoders import WordVectors
from sd2c_core.models.model import Scorer, through
from sd2c_core.network.masks import hard_mask, smooth_mask
from sd2c_core.network.problem import Phase, Problem, Trained
from sd2c_core.seeds.diagnosing import matched_forms
from sd2c_core.sorting.grounding import Grounding

_UNSEEDED_METHODS = ("km", "ae-km", "dkm-c", "dkm-e")
_SMOOTH_MASK_WORDS = 10_000


def phases(settings: Settings, documents: int) -> tuple[Phase, Phase | None]:
    method, constraint = settings.method, settings.lambda_constraint
    doc_share = {"doc-c": 1, "doc-e": 1, "doc-rep": settings.doc_share}.get(method, 0)
    rep_share = {"rep-c": 1, "rep-e": 1, "doc-rep": 1 - settings.doc_share}.get(method, 0)
    pretraining = Phase(
        "Pretraining",
        settings.pretrain_epochs,
        -(-documents // settings.batch_size),
        settings.learning_rate,
        cosine_reconstruction=method.endswith("-c") or method == "doc-rep",
        doc=constraint * (method in ("doc-c", "doc-e")),
        batch_size=settings.batch_size,
        doc_batch_size=settings.batch_size,
    )
    tuning = replace(
        pretraining,
        name="Fine-tuning",
        epochs=settings.epochs,
        alpha=settings.alpha,
        clustering=settings.lambda_clustering,
        doc=constraint * doc_share,
        rep=constraint * rep_share,
    )
    return pretraining, None if method == "ae-km" else tuning


@dataclass
class Published:
    grounding: Grounding
    encoded: Encoded

    @property
    def settings(self) -> Settings:
        return self.grounding.settings

    @property
    def inputs(self) -> Array:
        return self.encoded.vectors[: len(self.grounding.features)].astype(np.float32)

    @property
    def unseeded(self) -> int:
        return self.settings.other if isinstance(self.settings.other, int) else 0

    @cached_property
    def seed_texts(self) -> list[str]:
        """Each distinct seed as text; a wildcard becomes the words that it matched."""
        matches, tokens = self.grounding.matches, self.grounding.features.tokens
        return [
            " ".join(list(matched_forms(tokens, p, at))[: 5 if "*" in str(p) else 1]) or typed
            for p, at, typed in zip(
                matches.patterns, matches.positions, self.grounding.typed, strict=True
            )
        ]

    @cached_property
    def seed_vectors(self) -> Array:
        return self.encoded.encoder.encode(self.seed_texts)

    @cached_property
    def usable(self) -> Array:
        return self.grounding.matches.of_cluster * self.seed_vectors.any(axis=1, keepdims=True)

    @cached_property
    def live(self) -> Array:
        def content(at: int) -> tuple[list[int], str]:
            return np.flatnonzero(self.usable[:, at]).tolist(), self.grounding.seeds.names[at]

        return np.array(sorted(np.flatnonzero(self.usable.any(axis=0)).tolist(), key=content), int)

    @property
    def cluster_seeds(self) -> Array:
        return (shares(self.usable[:, self.live].T) @ self.seed_vectors).astype(np.float32)

    def notes(self) -> list[str]:
        lost = (self.grounding.matches.documents_with > 0) & ~self.seed_vectors.any(axis=1)
        notes = []
        if lost.any():
            notes.append(
                f"The encoder {self.settings.encoder_name} has no vector for "
                f"{quoted(np.array(self.grounding.typed)[lost])}, so "
                "this method does not use them. "
                "The paper's text preparation drops stop words and single letters."
            )
        if self.settings.method in _UNSEEDED_METHODS:
            notes.append(
                "This baseline ignores the seeds; its clusters are named after the nearest ones."
            )
        if self.grounding.seeds.corrections:
            notes.append("Corrections are kept, but only the guided method learns from them.")
        return notes

    def train(self, cache: ArrayCache, listener: Listener) -> tuple[Scorer, Trained]:
        if not len(self.live):
            raise SD2CError(
                f"The encoder {self.settings.encoder_name} has a vector for none of the seeds."
            )
        method, seeds = self.settings.method, self.cluster_seeds
        if method in ("nn", "km"):
            trained = Trained([], self._place(self.inputs, seeds), None, [], "CPU")
        else:
            from sd2c_core.network.training import Training

            pretraining, tuning = phases(self.settings, len(self.inputs))
            training = Training(
                self.problem(), self.settings.hidden, self.settings, cache, listener
            )
            trained = training.run(pretraining, self._place, tuning)

        unseeded = len(self.grounding.seeds) + np.arange(self.unseeded)
        owner = np.r_[self.live, unseeded]
        if method in _UNSEEDED_METHODS:
            owner = self._named_by_seeds(trained, owner)
        return Scorer(
            trained.layers, trained.centres, owner, euclidean=method.endswith("km")
        ), trained

    def problem(self) -> Problem:
        masked_of, masked = np.zeros(0, int), self.inputs[:0]
        if self.settings.method.startswith("doc"):
            masked_of, masked = self._masked()
        dense = np.r_[self.inputs, masked, self.cluster_seeds].astype(np.float32)
        return Problem(
            self.inputs, masked_of, len(self.live), len(self.live) + self.unseeded, dense
        )

    def _masked(self) -> tuple[Array, Array]:
        encoder, features = self.encoded.encoder, self.grounding.features
        hard = self.settings.mask == "hard"
        counts: Sparse
        if isinstance(encoder, WordVectors):
            counts = encoder.counts(features.documents.texts[: len(features)].to_pylist())
            vectors, is_seed = encoder.vectors, encoder.counts(self.seed_texts).sum(axis=0) > 0
        elif hard:
            counts, vectors = self.grounding.matches.counts, self.seed_vectors
            is_seed = vectors.any(axis=1)
        else:
            counts = features.counts[:, :_SMOOTH_MASK_WORDS]
            vectors = encoder.encode(written_terms(features)[:_SMOOTH_MASK_WORDS])
        return (
            hard_mask(counts, vectors, is_seed)
            if hard
            else smooth_mask(counts, vectors, self.cluster_seeds)
        )

    def _place(self, documents: Array, seeds: Array) -> Array:
        ignoring_seeds = self.settings.method in _UNSEEDED_METHODS
        wanted = self.unseeded + len(seeds) * ignoring_seeds
        if not wanted:
            return seeds
        if not ignoring_seeds:
            closeness = (unit(documents) @ unit(seeds).T).max(axis=1)
            documents = documents[closeness <= np.median(closeness)]

        def fitted(attempt: int) -> tuple[float, Array]:
            seed = self.settings.random_state * 10 + attempt
            labels, centres = kmeans(documents, wanted, seed, rounds=50, spherical=False)
            return float(((documents - centres[labels]) ** 2).sum()), centres

        found = min(map(fitted, range(10)), key=lambda fit: fit[0])[1]
        found = np.resize(found, (wanted, found.shape[1]))  # fewer documents than clusters
        return (found if ignoring_seeds else np.r_[seeds, found]).astype(np.float32)

    def _named_by_seeds(self, trained: Trained, names: Array) -> Array:
        """The one-to-one naming that puts clusters nearest to their seeds. It reads no labels."""
        from scipy.optimize import linear_sum_assignment

        scorer = Scorer(
            trained.layers, trained.centres, names, euclidean=self.settings.method.endswith("km")
        )
        members = one_hot(
            scorer.centre_scores(through(trained.layers, self.inputs)).argmax(axis=1), len(names)
        )
        closeness = np.zeros((len(names), len(names)))
        closeness[:, : len(self.live)] = unit(members.T @ self.inputs) @ unit(self.cluster_seeds).T
        return names[linear_sum_assignment(closeness, maximize=True)[1]]
