"""Estimate how long a run will take, so that the user can be told before it starts.

A *run* is one training of the clusters on a collection of texts. The estimate counts the
floating-point operations of its slow stages, and divides them by this machine's measured speed. It
is rough: once a run has started, the trainer reports its real pace.

The default method, *guided*, trains a small network. The *published* methods are those of the paper
that SD2C is based on (Fard, Thonet and Gaussier, 2020); most train its large autoencoder.
"""

import time
from functools import cache

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import Settings
from sd2c_core.features import (
    ENGLISH_MODEL,
    MAX_PIECES,
    MODEL_COSTS,
    TRAINED_ENCODERS,
    Features,
    is_sentence_encoder_name,
)
from sd2c_core.network.problem import CODE_SIZE
from sd2c_core.network.published import count_unseeded_clusters
from sd2c_core.network.schedule import has_paper_network, plan_phases

_START_SECONDS = 2
_PUBLISHED_EXTRA_SECONDS = 2
_GUIDED_STEPS_PER_SECOND = 100

_PAIRS_PER_WINDOW_WORD = 0.6
"""word2vec trains on about this many (word, neighbour) pairs per word and unit of `window`."""
_SECONDS_PER_WORD_PAIR = 1e-6
_FASTTEXT_SLOWDOWN = 3

_STM_COMPILE_SECONDS = 4
_STM_SECONDS_PER_DRAW = 4e-8
_STM_DRAW_SECONDS_PER_CATEGORY = 4e-9
"""Each category brings general topics, among which every draw must choose."""

_PIECES_PER_WORD = 1.4
"""A sentence encoder cuts words into pieces, and adds _MARKER_PIECES for a text's two ends."""
_MARKER_PIECES = 2
_ONE_PASSAGE_WORDS = 10
"""A text of more words usually has several passages (sentences or clauses)."""

_OPERATIONS_PER_WEIGHT = 6.0
"""A row costs a multiplication and an addition forwards, and twice that backwards."""
_SHARE_OF_PEAK_SPEED = 0.7
"""Real work reaches about this share of the speed of one large matrix product."""


def estimate_run_seconds(
    features: Features, settings: Settings, n_clusters: int, mentions: bool = True
) -> float:
    """Return roughly how many seconds a run takes on the CPU, with nothing cached.

    `mentions` says whether the run will also find every cluster that each document mentions. For
    that, a sentence encoder reads each document's passages as well as the whole of it.
    """
    n_sampled = len(features)  # Training uses a sample, which is the first documents.
    lengths = features.documents.tokens.lengths  # These are the word counts of all documents.
    if settings.is_guided:
        seconds = _START_SECONDS + settings.steps / _GUIDED_STEPS_PER_SECOND
    else:
        seconds = _START_SECONDS + _PUBLISHED_EXTRA_SECONDS

    operations = 0.0
    if settings.encoder_name in TRAINED_ENCODERS:
        seconds += _estimate_word_vector_seconds(lengths[:n_sampled].sum(), settings)
    elif is_sentence_encoder_name(settings.encoder_name):
        operations += _count_encoder_operations(lengths, settings.encoder_name, mentions)
    if has_paper_network(settings):
        operations += _count_network_operations(n_sampled, settings)
    if settings.method == "stm":
        n_categories = n_clusters + count_unseeded_clusters(settings)
        seconds += _estimate_stm_seconds(lengths[:n_sampled].sum(), n_categories, settings.sweeps)
    if operations:
        seconds += operations / _measure_operations_per_second()
    return float(seconds)


def _estimate_word_vector_seconds(n_words: int, settings: Settings) -> float:
    """Return the time that training word2vec or FastText on this much text takes."""
    n_pairs = _PAIRS_PER_WINDOW_WORD * n_words * settings.window * settings.vector_epochs
    slowdown = _FASTTEXT_SLOWDOWN if settings.encoder_name == "fasttext" else 1
    return n_pairs * _SECONDS_PER_WORD_PAIR * slowdown


def _estimate_stm_seconds(n_words: int, n_categories: int, sweeps: int) -> float:
    """Return the time of STM's sampler, which draws every word's source under every category."""
    seconds_per_draw = _STM_SECONDS_PER_DRAW + _STM_DRAW_SECONDS_PER_CATEGORY * n_categories
    return _STM_COMPILE_SECONDS + sweeps * n_words * n_categories * seconds_per_draw


def _count_encoder_operations(lengths: Array, encoder_name: str, with_passages: bool) -> float:
    """Count the operations that a sentence encoder spends on texts of these lengths in words."""
    pieces = _PIECES_PER_WORD * lengths + _MARKER_PIECES
    document_pieces = np.minimum(pieces, MAX_PIECES).sum()
    passage_pieces = pieces[lengths > _ONE_PASSAGE_WORDS].sum() if with_passages else 0
    # A model of unknown size is taken to cost what the default English one does.
    cost = MODEL_COSTS.get(encoder_name, MODEL_COSTS[ENGLISH_MODEL])
    return (document_pieces + passage_pieces) * cost.operations_per_piece


def _count_network_operations(n_documents: int, settings: Settings) -> float:
    """Count the operations of pretraining and fine-tuning the paper's autoencoder."""
    layer_sizes = np.array([settings.vector_size, *settings.hidden, CODE_SIZE])
    n_encoder_weights = layer_sizes[:-1] @ layer_sizes[1:]
    operations = 0.0
    for phase in filter(None, plan_phases(settings, n_documents)):
        # A batch passes the encoder and the decoder, which is as large. The paper's Doc loss
        # encodes two more batches.
        n_passes = 4 if phase.doc_weight else 2
        per_document = _OPERATIONS_PER_WEIGHT * n_encoder_weights * n_passes
        operations += per_document * n_documents * phase.epochs
    return operations


@cache
def _measure_operations_per_second() -> float:
    """Time a matrix product that is as large as one in the paper's network."""
    left, right = np.ones((256, 2000), np.float32), np.ones((2000, 500), np.float32)
    timings = []
    for _ in range(5):
        started = time.perf_counter()
        _ = left @ right
        timings.append(time.perf_counter() - started)
    operations = 2 * left.size * right.shape[1]
    return _SHARE_OF_PEAK_SPEED * operations / min(timings)
