"""Evidence before membership: does the collection support a theme in a document?

Each cluster's seeds are hidden, and a document's other words predict whether it held one. Where
that works well, the theme has a vocabulary of its own and little proof is asked of a document.
Where it does not, a document without a seed needs a word that is used as the seeds are.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from sd2c_core.base.arrays import Array, RowBlocks, Sparse, one_hot, unit, with_values
from sd2c_core.features.features import Features
from sd2c_core.seeds.matching import Matches

PRIOR_DOCUMENTS = 20
DISTINCT_THEME = 0.12
"""Below this strength, the chance that is asked for rises steeply."""
LEAST_CHANCE = 0.1
"""Divided by the root of the number of seed-bearing documents: the fewer, the more is asked."""
FAINTEST_SHARE = 0.03
FEW_SEED_DOCUMENTS = 10
LEAST_RELATED = 0.06
LEAST_MEANING = 0.3
"""The cosine to a cluster's seeds at which a pretrained encoder vouches for a document."""
SHORT_TEXT = 20
"""In a text of up to this many words per seed, a seed is a mention."""
VERY_SHORT_TEXT = 10
"""And in one this short, it keeps the document out of Other."""
LOOSE_TEXT = 120
"""Both limits where the seed decides, and the longest text for related words."""


@dataclass(frozen=True)
class Evidence:
    """Each is documents by clusters."""

    has_seed: Array
    mentioned: Array
    """True whatever the document's main cluster is."""
    named: Array
    """True where a seed is so much of the text that the document is not left to Other."""
    admitted: Array
    """True where the document may join the cluster, if that scores best."""
    excluded: Array


@dataclass(frozen=True)
class Support:
    """The tables are terms by clusters, the rest one value per cluster."""

    odds_without_seed: Array
    odds_with_seed: Array
    """Two tables, so that a document is left out of the counts that judge it."""
    seed_terms: Array
    related: Array
    intercept: Array
    slope: Array
    least_chance: Array
    telling_chance: Array
    """Above it, the context shows that a seed in a long text is not in passing."""
    seed_decides: Array
    """In short answers on a theme whose context says little, a seed is all there is to go by."""
    meaning: Array | None = None
    """With a pretrained encoder: each cluster's seeds and note as a vector."""

    def judge(
        self,
        weights: Sparse,
        matches: Matches,
        lengths: Array,
        strictness: Array,
        vectors: Array | None = None,
    ) -> Evidence:
        hits, words = matches.per_cluster, lengths[:, None]
        has_seed = hits > 0
        odds = _log_odds(
            weights, has_seed, self.odds_without_seed, self.odds_with_seed, self.seed_terms
        )
        chance = expit(self.intercept + self.slope * odds)
        related = with_values(weights, np.ones(weights.nnz)) @ self.related
        demand = (strictness / np.maximum(1 - strictness, 1e-9)) ** 2
        may_infer = strictness < 1

        close_word = (
            may_infer & (words <= LOOSE_TEXT) & (related > LEAST_RELATED * np.maximum(demand, 0.2))
        )
        in_context = chance > self.telling_chance
        dense = words <= hits * np.where(self.seed_decides, LOOSE_TEXT, SHORT_TEXT)
        mentioned = (has_seed & (dense | in_context)) | (close_word & ~has_seed)
        named = has_seed & (
            words <= hits * np.where(self.seed_decides, LOOSE_TEXT, VERY_SHORT_TEXT)
        )
        likely = may_infer & (odds != 0) & (chance > self.least_chance * demand)
        if vectors is not None and self.meaning is not None:
            # The fourth root keeps the loosest and strictest steps within the range of cosines.
            likely |= may_infer & (vectors @ self.meaning.T > LEAST_MEANING * demand**0.25)
        admitted = has_seed | close_word | likely | (strictness == 0)
        allowed = ~matches.excluded
        return Evidence(
            has_seed & allowed,
            mentioned & allowed,
            named & allowed,
            admitted & allowed,
            matches.excluded,
        )


def learn_support(features: Features, matches: Matches, scores: Array, too_little: bool) -> Support:
    """`scores` are spreading's, by cluster: the user's clusters first."""
    weights, has_seed = features.weights, matches.per_cluster > 0
    seed_terms = matches.columns(features.tokens, features.vocabulary.terms)
    bearing = has_seed.sum(axis=0)
    base = ((bearing + 0.5) / (len(features) + 1)).astype(np.float32)
    some = np.flatnonzero(has_seed.any(axis=1))
    together = with_values(weights, np.ones(weights.nnz))[some].T @ has_seed[some].astype(
        np.float32
    )
    others = (features.documents_with[:, None] - 1 + PRIOR_DOCUMENTS).astype(np.float32)

    def rate(left_out: int) -> Array:
        return (
            np.clip(together - left_out, 0, others - PRIOR_DOCUMENTS) + PRIOR_DOCUMENTS * base
        ) / others

    without, held = ((logit(rate(left_out)) - logit(base)) * ~seed_terms for left_out in (0, 1))
    odds = _log_odds(weights, has_seed, without, held, seed_terms)
    intercept, slope = _logistic(odds, has_seed, base)
    chance = expit(intercept + slope * odds)
    usual = (chance * has_seed).sum(axis=0) / np.maximum(bearing, 1)
    found_again = _found_without_seeds(features, has_seed, seed_terms, scores.argmax(axis=1))
    strength = (usual - base) / (1 - base) * found_again
    strength *= (bearing >= min(FEW_SEED_DOCUMENTS, len(features) / 20)) & (not too_little)
    doubt = (np.maximum(DISTINCT_THEME - strength, 0) / (DISTINCT_THEME / 3)) ** 2
    least_chance = LEAST_CHANCE / np.sqrt(np.maximum(bearing, 1)) + doubt * usual + (strength <= 0)
    least_chance = np.maximum(least_chance, _faintest_seed_documents(chance, has_seed))
    telling_chance = np.where(strength > 0, (1.5 + doubt) * usual, 1)

    related = np.zeros_like(together)
    seed_decides = (doubt > 1) & features.has_short_answers
    if seed_decides.any() and features.contexts_help:
        likeness = word_likeness(features, seed_terms)
        common = slice(len(likeness))
        with_seeds = rate(0)[common] * ~seed_terms[common]
        expected = features.documents_with[common, None] * base
        beyond_chance = together[common] > expected + np.sqrt(expected)
        related[common] = likeness**6 * with_seeds * beyond_chance
    return Support(
        without,
        held,
        seed_terms,
        related,
        intercept,
        slope,
        least_chance,
        telling_chance,
        seed_decides,
    )


def word_likeness(features: Features, seed_terms: Array) -> Array:
    """The commonest terms by clusters: how far each is used as the cluster's seeds are."""
    vectors = features.contexts
    seeds = (seed_terms * features.documents_with[:, None])[: len(vectors)]
    return np.maximum(vectors @ unit(seeds.T @ vectors).T, 0)


def _faintest_seed_documents(chance: Array, has_seed: Array) -> Array:
    """With their seeds hidden, seed-bearing documents show how faint a true member can look.

    This keeps a cluster from taking in a background that has no themes of its own to hold it.
    """
    own = (chances[bearing] for chances, bearing in zip(chance.T, has_seed.T, strict=True))
    return np.array(
        [np.quantile(chances, FAINTEST_SHARE) if len(chances) >= 50 else 0 for chances in own]
    )


def _log_odds(
    weights: Sparse, has_seed: Array, without: Array, held: Array, seed_terms: Array
) -> Array:
    odds = RowBlocks(weights) @ without
    rows = np.flatnonzero(has_seed.any(axis=1))
    bearing = weights[rows]
    hidden = with_values(bearing, bearing.data**2) @ seed_terms.astype(np.float32)
    rest = (bearing @ held) / np.sqrt(np.maximum(1 - hidden, 0.01))
    odds[rows] = np.where(has_seed[rows], rest, odds[rows])
    return odds


def _logistic(score: Array, truth: Array, base: Array) -> tuple[Array, Array]:
    """One regression per column, by Newton's method with short steps."""
    intercept, slope = logit(base), np.zeros_like(base)
    for _ in range(15):
        chance = expit(intercept + slope * score)
        error, weight = truth - chance, chance * (1 - chance)
        g0, g1 = error.sum(axis=0), (error * score).sum(axis=0) - 0.1 * slope
        h00, h01 = weight.sum(axis=0) + 1e-3, (weight * score).sum(axis=0)
        h11 = (weight * score**2).sum(axis=0) + 0.1
        step = np.stack([h11 * g0 - h01 * g1, h00 * g1 - h01 * g0]) / np.maximum(
            h00 * h11 - h01**2, 1e-9
        )
        step /= np.maximum(np.abs(step).max(axis=0), 1)
        intercept, slope = intercept + step[0], np.maximum(slope + step[1], 0)
    return intercept, slope


def _found_without_seeds(
    features: Features, has_seed: Array, seed_terms: Array, cluster: Array
) -> Array:
    """The share of a cluster's seed-bearing members that lie nearest to it, seeds hidden."""
    columns = np.flatnonzero(seed_terms.any(axis=1))
    hidden = unit(features.projected - features.weights[:, columns] @ features.directions[columns])
    hidden = unit(hidden - hidden.mean(axis=0))
    members = one_hot(cluster, max(cluster.max() + 1, has_seed.shape[1]))
    again = (hidden @ unit(members.T @ hidden).T).argmax(axis=1) == cluster
    bearing = members[:, : has_seed.shape[1]] * has_seed
    return (again @ bearing) / np.maximum(bearing.sum(axis=0), 1)
