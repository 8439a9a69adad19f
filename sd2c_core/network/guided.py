"""Guided SD2C: the paper's objective plus guidance from seed spreading, on a small network."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from sd2c_core.base.arrays import (
    Array,
    Sparse,
    largest_in_rows,
    row_of_each_value,
    shares,
    softmax,
    unit,
)
from sd2c_core.base.progress import Listener
from sd2c_core.features.choosing import Encoded
from sd2c_core.features.sentences import SentenceEncoder
from sd2c_core.models.model import SECOND_VIEW_LENGTH, Scorer
from sd2c_core.network.problem import Phase, Problem, Trained
from sd2c_core.sorting.grounding import Grounding, SecondView

HIDDEN = (256,)
MAX_WORDS = 20_000
MAX_BAG = 64
GUIDE_SHARPENING = 1.5
SEED_BONUS = 0.0
_STEPS_PER_REPORT = 20
_DECISIVE_BONUS = 100.0


def with_second_view(grounding: Grounding, encoded: Encoded) -> Grounding:
    vectors = encoded.vectors[: len(grounding.features)]
    understands = isinstance(encoded.encoder, SentenceEncoder)
    described = [
        ", ".join(
            [*(word.replace("*", "") for word in cluster.wanted), *[cluster.note] * understands]
        )
        for cluster in grounding.seeds.clusters
    ]
    seeds = encoded.encoder.encode([text.strip(", ") for text in described])
    known = seeds.any(axis=1) & np.array([bool(text.strip(", ")) for text in described])
    mean = vectors.mean(axis=0)
    view = SecondView(unit(vectors - mean), unit(seeds - mean) * known[:, None], understands)
    return replace(grounding, second_view=view)


def train_guided(
    grounding: Grounding, encoded: Encoded | None, listener: Listener
) -> tuple[Scorer, Trained]:
    from sd2c_core.network.devices import on_one_thread
    from sd2c_core.network.training import Training

    settings, problem = grounding.settings, guided_problem(grounding)
    assert problem.guide is not None
    guide = problem.guide
    steps = min(settings.steps, _STEPS_PER_REPORT)
    phase = Phase(
        "Training",
        -(-settings.steps // steps),
        steps,
        4e-3,
        cosine_reconstruction=True,
        clustering=0.1,
        doc=0.1,
        rep=0.1,
        guidance=1.0,
        alpha=20.0,
        batch_size=settings.batch_size,
        doc_batch_size=32,
        one_cycle=True,
        word_learning_rate=2e-2,
        word_dropout=0.5,
    )

    def place(documents: Array, seeds: Array) -> Array:
        return np.r_[seeds, shares(guide.T[len(seeds) :]) @ documents]

    with on_one_thread():
        trained = Training(problem, HIDDEN, settings, listener=listener).run(None, place, phase)
    mean = None if encoded is None else encoded.vectors[: len(guide)].mean(axis=0)
    bonus = _DECISIVE_BONUS if grounding.too_little else SEED_BONUS
    return Scorer(
        trained.layers, trained.centres, grounding.owner, trained.words, mean, bonus
    ), trained


def guided_problem(grounding: Grounding) -> Problem:
    features, live, seed_columns = grounding.features, grounding.live, grounding.seed_columns
    terms = min(len(features.vocabulary), MAX_WORDS)
    documents = sparse.hstack([features.weights[:, :terms], seed_columns], format="csr")
    bearing = np.flatnonzero(np.diff(seed_columns.indptr))
    known_seeds = grounding.matches.of_cluster[:, live].T * (grounding.matches.documents_with > 0)
    seeds_alone = sparse.vstack([seed_columns[bearing], Sparse(known_seeds.astype(np.float32))])
    no_terms = Sparse((seeds_alone.shape[0], terms), dtype=np.float32)
    bags = sparse.vstack([documents, sparse.hstack([no_terms, seeds_alone])], format="csr")

    directions = np.r_[unit(features.directions[:terms]), features.word_vectors(seed_columns)]
    words = directions * np.sqrt(np.linalg.norm(documents.T @ features.lsa, axis=1, keepdims=True))
    words /= max(np.linalg.norm(words, axis=1).mean(), 1e-9)

    dense = None
    if (view := grounding.second_view) is not None:
        masked = unit(grounding.hits[bearing] @ view.seeds)
        dense = (SECOND_VIEW_LENGTH * np.r_[view.documents, masked, view.seeds[live]]).astype(
            np.float32
        )

    scores, owner = grounding.spread.scores, grounding.owner
    pinned = grounding.pinned[:, None]
    scores = np.where((pinned >= 0) & (owner != pinned), -1e5, scores)
    usual_length = np.quantile(np.diff(features.weights.indptr), 0.98)
    bag_words, bag_weights = _padded(bags, int(min(MAX_BAG, usual_length + 4)))
    return Problem(
        features.lsa,
        bearing,
        len(live),
        len(owner),
        dense,
        bag_words,
        bag_weights,
        words.astype(np.float32),
        softmax(GUIDE_SHARPENING * scores).astype(np.float32),
        np.flatnonzero(grounding.corrections[: len(features)] >= 0),
    )


def _padded(bags: Sparse, width: int) -> tuple[Array, Array]:
    """Each row's heaviest words. One width lets a device take a batch without asking the host."""
    heaviest = largest_in_rows(bags, width)
    row = row_of_each_value(heaviest)
    place = np.arange(heaviest.nnz) - heaviest.indptr[row]
    words, weights = (np.zeros((bags.shape[0], width), kind) for kind in (np.int32, np.float32))
    words[row, place], weights[row, place] = heaviest.indices, heaviest.data
    return words, weights
