"""Set up and train the network of guided SD2C, which is the default method.

Seeded EM has already spread the user's seeds (each cluster's keywords) into a score for every
document and cluster. A small autoencoder now learns to repeat those scores (distillation), beside
the losses of the SD2C paper. It gives the embedding for the map, and scores texts that EM never
saw.

A cluster has one *centre* among the embeddings, or several if EM found that it has distinct parts.
Training uses a *sample* of the documents, which is all of them unless the collection is large.
"""

from dataclasses import replace
from math import ceil

import numpy as np
from scipy import sparse

from sd2c_core.assignment import EmResult, SeedFeatures
from sd2c_core.base.arrays import (
    Array,
    Sparse,
    expand_row_indices,
    keep_row_largest,
    normalise_rows,
    softmax,
    to_row_shares,
)
from sd2c_core.base.progress import ProgressCallback
from sd2c_core.base.settings import Settings
from sd2c_core.network.problem import ComputeOptions, Phase, Problem, Scales, TrainedNetwork
from sd2c_core.network.scorer import Scorer

HIDDEN_SIZES = (256,)
MAX_TERMS = 20_000
"""Only this many of the commonest terms get a trained word vector."""
MAX_BAG_WIDTH = 64
"""A document's input has at most this many words: those with the highest tf-idf."""
SHARPENING = 1.5
"""EM's scores are multiplied by this before a softmax turns them into soft labels."""
_IMPOSSIBLE_SCORE = -1e5
_PHASE = Phase(
    name="Training",
    epochs=1,
    steps_per_epoch=20,
    learning_rate=4e-3,
    cosine_reconstruction=True,
    clustering_weight=0.1,
    doc_weight=0.1,
    rep_weight=0.1,
    guidance_weight=1.0,
    alpha=20.0,
    doc_batch_size=32,
    one_cycle=True,
    word_learning_rate=2e-2,
    word_dropout=0.5,
)
"""The one phase of training. Its length and batch size are replaced from the settings."""


def build_guided_problem(seed_features: SeedFeatures) -> Problem:
    """Build the network's inputs and targets, all but the soft labels and centres from EM.

    Leaving those to `train_guided` lets this run on another thread while EM does.

    An input row is a bag of weighted words, where a "word" is a common term or a seed. If there is
    a second encoder, such as pretrained word vectors, its vector is joined to the bag. The rows are
    the documents, then each document that holds a seed with all else masked out, then each
    cluster's seeds. The decoder's targets are the documents' LSA vectors.
    """
    features, scales = seed_features.features, Scales()
    n_terms = min(len(features.vocabulary), MAX_TERMS)
    seed_documents = np.flatnonzero(np.diff(seed_features.seed_tfidf.indptr))

    document_bags = sparse.hstack(
        [features.tfidf[:, :n_terms], seed_features.seed_tfidf], format="csr"
    )
    seed_bags = _build_seed_bags(seed_features, seed_documents, n_terms)
    bags = sparse.vstack([document_bags, seed_bags], format="csr")
    # The width fits all but the longest 2% of the documents, with room for four seeds.
    usual_length = np.quantile(np.diff(features.tfidf.indptr), 0.98)
    bag_words, bag_weights = _pad_bags(bags, width=int(min(MAX_BAG_WIDTH, usual_length + 4)))

    return Problem(
        targets=features.lsa,
        document_of_mask=seed_documents,
        n_seeded=len(seed_features.active),
        n_centres=len(seed_features.active),
        dense_inputs=_build_dense_inputs(seed_features, seed_documents, scales),
        bag_words=bag_words,
        bag_weights=bag_weights,
        word_vectors=_initialise_word_vectors(seed_features, document_bags, n_terms),
        oversampled_documents=seed_features.moved,
        scales=scales,
    )


def train_guided(
    seed_features: SeedFeatures,
    problem: Problem,
    em_result: EmResult,
    settings: Settings,
    on_progress: ProgressCallback,
) -> tuple[Scorer, TrainedNetwork]:
    """Train the network on `problem`, which is from `build_guided_problem`, to follow EM.

    Return the scorer that a model keeps, and the record of training, with its losses and device.
    """
    # These import torch, which is slow to load and is not needed to apply a model.
    from sd2c_core.base.devices import limit_to_one_thread
    from sd2c_core.network.training import NetworkTrainer

    soft_labels = _compute_soft_labels(seed_features, em_result)
    problem = replace(problem, n_centres=soft_labels.shape[1], soft_labels=soft_labels)
    # An "epoch" here is only the stretch between two reports of progress.
    steps_per_epoch = min(settings.steps, _PHASE.steps_per_epoch)
    phase = replace(
        _PHASE,
        epochs=ceil(settings.steps / steps_per_epoch),
        steps_per_epoch=steps_per_epoch,
        batch_size=settings.batch_size,
    )

    def place_centres(document_codes: Array, seed_codes: Array) -> Array:
        """Start the first centres at their seeds, and the rest at the mean of their documents."""
        memberships = to_row_shares(soft_labels.T[len(seed_codes) :])
        return np.r_[seed_codes, memberships @ document_codes]

    compute = ComputeOptions(
        device=settings.device,
        precision=settings.precision,
        random_state=settings.random_state,
        cuda_graphs=False,
    )
    trainer = NetworkTrainer(problem, HIDDEN_SIZES, compute, on_progress=on_progress)
    with limit_to_one_thread():
        trained = trainer.train(pretraining=None, place_centres=place_centres, fine_tuning=phase)
    second_view = seed_features.second_view
    scorer = Scorer(
        layers=trained.layers,
        centres=trained.centres,
        cluster_of_centre=em_result.cluster_of_centre,
        scales=problem.scales,
        words=trained.word_vectors,
        vector_mean=None if second_view is None else second_view.mean,
    )
    return scorer, trained


def _compute_soft_labels(seed_features: SeedFeatures, em_result: EmResult) -> Array:
    """Return the (sample, centres) probabilities that the network learns to repeat.

    A document that the user has fixed in a cluster is shared only among that cluster's centres.
    """
    must_link = seed_features.must_link
    is_fixed = must_link.any(axis=1, keepdims=True)
    is_own_centre = em_result.cluster_of_centre == must_link.argmax(axis=1)[:, None]
    scores = np.where(is_fixed & ~is_own_centre, _IMPOSSIBLE_SCORE, em_result.centre_scores)
    return softmax(SHARPENING * scores).astype(np.float32)


def _build_seed_bags(seed_features: SeedFeatures, seed_documents: Array, n_terms: int) -> Sparse:
    """Return the rows that hold seeds only: the masked documents, and then the clusters.

    The columns are the terms, which are all zero here, and then the seeds. A cluster's row has a 1
    for each of its seeds that occurs in the sample.
    """
    matches = seed_features.matches
    occurs = matches.document_frequency > 0
    cluster_seeds = matches.membership[:, seed_features.active].T * occurs
    seed_part = sparse.vstack(
        [seed_features.seed_tfidf[seed_documents], Sparse(cluster_seeds.astype(np.float32))]
    )
    term_part = Sparse((seed_part.shape[0], n_terms), dtype=np.float32)
    return sparse.hstack([term_part, seed_part])


def _initialise_word_vectors(
    seed_features: SeedFeatures, document_bags: Sparse, n_terms: int
) -> Array:
    """Return the (terms + seeds, LSA dimensions) vectors that training starts from.

    Each points in its word's LSA direction. It is longer if the word's documents are many and
    alike, and the mean length is 1.
    """
    features = seed_features.features
    directions = np.r_[
        normalise_rows(features.components[:n_terms]),
        features.project_columns(seed_features.seed_tfidf),
    ]
    lengths = np.sqrt(np.linalg.norm(document_bags.T @ features.lsa, axis=1, keepdims=True))
    word_vectors = directions * lengths
    word_vectors /= max(np.linalg.norm(word_vectors, axis=1).mean(), 1e-9)
    return word_vectors.astype(np.float32)


def _build_dense_inputs(
    seed_features: SeedFeatures, seed_documents: Array, scales: Scales
) -> Array | None:
    """Return the second encoder's vector for each input row, or None without such an encoder.

    A masked document gets the mean of the clusters' seed vectors, weighted by the seeds it holds.
    """
    second_view = seed_features.second_view
    if second_view is None:
        return None
    masked = normalise_rows(seed_features.cluster_tfidf[seed_documents] @ second_view.seeds)
    rows = np.r_[second_view.documents, masked, second_view.seeds[seed_features.active]]
    return (scales.second_view * rows).astype(np.float32)


def _pad_bags(bags: Sparse, width: int) -> tuple[Array, Array]:
    """Return the indices and the weights of each row's heaviest words, both (rows, width).

    Short rows are padded with weight 0. With one width, a GPU can take a batch without asking the
    host for its shape.
    """
    heaviest = keep_row_largest(bags, width)
    rows = expand_row_indices(heaviest)
    slots = np.arange(heaviest.nnz) - heaviest.indptr[rows]
    word_indices = np.zeros((bags.shape[0], width), np.int32)
    word_weights = np.zeros((bags.shape[0], width), np.float32)
    word_indices[rows, slots] = heaviest.indices
    word_weights[rows, slots] = heaviest.data
    return word_indices, word_weights
