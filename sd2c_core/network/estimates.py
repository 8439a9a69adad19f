"""Roughly how long a run will take, from its arithmetic and this machine's measured speed."""

import time
from functools import cache

import numpy as np

from sd2c_core.base.settings import Settings
from sd2c_core.features.features import Features
from sd2c_core.features.sentences import MAX_PIECES
from sd2c_core.network.problem import CODE_SIZE
from sd2c_core.network.published import phases

_SENTENCE_ENCODER_OPERATIONS = 3e7  # per word piece, for a MiniLM
_SECONDS_PER_WORD_PAIR = 1e-6


def estimated_seconds(features: Features, settings: Settings) -> float:
    """On the CPU, with nothing cached. Once a run has started, it reports its real pace."""
    lengths, name = features.documents.tokens.lengths, settings.encoder_name
    seconds, operations = 4.0, 0.0
    if name in ("word2vec", "fasttext"):
        pairs = 0.6 * lengths[: len(features)].sum() * settings.window * settings.vector_epochs
        seconds += pairs * _SECONDS_PER_WORD_PAIR * (3 if name == "fasttext" else 1)
    elif name != "lsa":
        operations += np.minimum(1.4 * lengths + 2, MAX_PIECES).sum() * _SENTENCE_ENCODER_OPERATIONS
    if settings.method not in ("guided", "nn", "km"):
        sizes = np.array([settings.vector_size, *settings.hidden, CODE_SIZE])
        for phase in filter(None, phases(settings, len(features))):
            halves = 4 if phase.doc else 2  # the Doc term encodes two more batches
            operations += 6.0 * (sizes[:-1] @ sizes[1:]) * halves * len(features) * phase.epochs
    return float(seconds + (operations / _operations_per_second() if operations else 0))


@cache
def _operations_per_second() -> float:
    left, right = np.ones((256, 2000), np.float32), np.ones((2000, 500), np.float32)
    timings = []
    for _ in range(5):
        started = time.perf_counter()
        _ = left @ right
        timings.append(time.perf_counter() - started)
    return 0.7 * 2 * left.size * right.shape[1] / min(timings)
