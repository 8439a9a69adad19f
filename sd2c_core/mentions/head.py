"""A logistic regression over the signals, and each cluster's threshold."""

from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np
from scipy.special import expit

from sd2c_core.base.arrays import Array
from sd2c_core.base.parsing import parser_of
from sd2c_core.features.encoders import Knowledge
from sd2c_core.mentions.signals import Closeness, Prototypes, Rivalry, Shares, signals


@dataclass(frozen=True)
class Weights:
    """The same for every collection. `benchmarks/fit_weights.py` writes them."""

    of_signals: dict[str, float]
    least_threshold: float
    threshold_share: float
    """Of the best threshold that the chances promise."""
    rivalry: Rivalry = Rivalry()
    loosest: float = 0.25
    """The share of the threshold that is left at "anything related"."""


@cache
def shipped_weights() -> dict[Knowledge, Weights]:
    content = resources.files(__package__).joinpath("weights.json").read_text("utf-8")
    return parser_of(dict[Knowledge, Weights]).validate_json(content)


@dataclass(frozen=True)
class Head:
    """All that a model needs of its collection to give a new text its chances."""

    weights: Weights
    passage_mean: Array
    document_mean: Array
    """(dimensions,)"""
    prototypes: Prototypes
    shares: Shares
    thresholds: Array
    """(clusters,) At balanced strictness."""

    def chances(self, closeness: Closeness) -> Array:
        """(documents, clusters) Before any rule."""
        found = signals(closeness, self.shares, self.weights.rivalry)
        terms = (weight * found[name] for name, weight in self.weights.of_signals.items())
        return expit(sum(terms)).astype(np.float32)


def best_thresholds(chances: Array) -> Array:
    """(clusters,) With true chances, the threshold with the best expected F1 is half of that F1."""
    found = np.sort(chances, axis=0)[::-1].cumsum(axis=0, dtype=float)
    marked = np.arange(1, len(chances) + 1)[:, None]
    return (found / (marked + found[-1])).max(axis=0)
