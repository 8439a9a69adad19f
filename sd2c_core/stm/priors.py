"""Turn the seeds into STM's two priors: each document's category, and each word's source.

*Seeds* are the user's keywords for a cluster, and a *category* is STM's name for a cluster. The
seeded categories come first. *Unseeded* ones are not in STM as published: they share one imagined
seed, which is held by every document that has no real one.
"""

import numpy as np

from sd2c_core.base.arrays import Array, Sparse, to_row_shares
from sd2c_core.seeds import SeedMatches

_RHO = 0.8
"""STM's ρ: how much a word's relevance to a category favours the category as its source."""
_SMOOTHING = 0.01
"""Without it, a document could never leave the categories whose seeds it happens to hold."""


def weigh_seeds(matches: SeedMatches) -> Array:
    """Return ln(1 + a cluster's seeds in a document) as (documents, clusters), or 0 if excluded."""
    return np.where(matches.excluded, 0, np.log1p(matches.cluster_counts, dtype=float))


def compute_category_priors(
    seed_weights: Array, n_categories: int, smoothing: float = _SMOOTHING
) -> Array:
    """Return STM's η as (documents, categories), from the seeded categories' `weigh_seeds`."""
    weights = np.pad(seed_weights, [(0, 0), (0, n_categories - seed_weights.shape[1])]) + smoothing
    weights[~weights.any(axis=1)] = 1
    return to_row_shares(weights)


def compute_relevance(has_word: Sparse, has_seed: Sparse, membership: Array) -> Array:
    """Return STM's τ as (words, categories): how far a word is a category's more than its share.

    `has_word` is (documents, words), `has_seed` is (documents, seeds), and `membership` is (seeds,
    categories), all of them 0 or 1.
    """
    n_categories = membership.shape[1]
    # The sum of P(word | seed) over a category's seeds is a weighted count of documents.
    seed_frequency = np.maximum(has_seed.sum(axis=0), 1)
    document_weights = has_seed @ (membership / seed_frequency[:, None])
    shares = to_row_shares(to_row_shares((has_word.T @ document_weights).T).T)
    meets_a_seed = shares.any(axis=1, keepdims=True)
    return np.where(meets_a_seed, np.maximum(shares - 1 / n_categories, 0), 1 / n_categories**2)


def compute_switch_priors(relevance: Array) -> Array:
    """Return the (words, categories) probability that a token is the category's and no topic's."""
    return _RHO * relevance / (_RHO * relevance + 1 - _RHO)
