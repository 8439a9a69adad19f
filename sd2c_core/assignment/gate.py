"""Reject documents that show too little of the cluster that scored best for them.

Some cluster always scores best, even for an unrelated text. So each cluster's seeds (the user's
keywords for it) are masked, and a classifier predicts from a document's other words whether it held
one. Where that works well, the theme has a vocabulary of its own, and a low probability admits a
document. Where it does not, a document without a seed must be close to the seeds in meaning.
`gate_fitting.py` fits the gate.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from sd2c_core.assignment.rules import Rules
from sd2c_core.base.arrays import Array, RowBlocks, Sparse, replace_values
from sd2c_core.seeds import SeedMatches


@dataclass(frozen=True)
class GateInput:
    """A GateInput holds what the gate reads in some documents."""

    ids: Array
    lengths: Array
    """(documents,) The number of words."""
    tfidf: Sparse
    """(documents, terms) Each row has length 1."""
    norms: Array
    """(documents,) The lengths that those rows had before."""
    matches: SeedMatches
    vectors: Array | None = None
    """(documents, dimensions) The encoder's vectors, centred."""


@dataclass(frozen=True)
class GateOutput:
    """A GateOutput holds the gate's verdicts, each as (documents, clusters)."""

    has_seed: Array
    seed_dominates: Array
    """True where a seed is so much of the text that the document is not left to Other."""
    admitted: Array
    """True where the document may join the cluster, if that scores best."""
    seed_proba: Array
    """The probability that the document holds a seed, judged by its other words."""
    has_related_word: Array
    """True where it holds words that are used as the seeds are."""


@dataclass(frozen=True)
class TermOdds:
    """TermOdds say, as (terms, clusters), how far each term goes with each cluster's seeds."""

    without_seed: Array
    with_seed: Array
    """Log odds ratios, for a document that lacks a seed and for one that holds one. There are two
    tables so that a document is left out of the counts that judge it."""
    is_seed: Array

    def score(self, tfidf: Sparse, has_seed: Array, rules: Rules) -> Array:
        """Return the (documents, clusters) sums of log odds, with each cluster's seeds masked."""
        scores = RowBlocks(tfidf) @ self.without_seed
        rows = np.flatnonzero(has_seed.any(axis=1))
        seed_rows = tfidf[rows]
        masked_mass = replace_values(seed_rows, seed_rows.data**2) @ self.is_seed.astype(np.float32)
        remaining_norm = np.sqrt(np.maximum(1 - masked_mass, rules.least_unhidden))
        masked_scores = (seed_rows @ self.with_seed) / remaining_norm
        scores[rows] = np.where(has_seed[rows], masked_scores, scores[rows])
        return scores


@dataclass(frozen=True)
class RejectionGate:
    """A RejectionGate holds the fitted arrays of the gate, which a model stores."""

    odds_without_seed: Array
    odds_with_seed: Array
    seed_terms: Array
    """(terms, clusters) These three are the fields of `TermOdds`."""
    intercept: Array
    slope: Array
    """(clusters,) These calibrate a sum of log odds into a probability."""
    min_proba: Array
    """(clusters,) The probability that admits a document at the middle strictness."""
    prototypes: Array | None = None
    """(clusters, dimensions) With a pretrained encoder, a vector of each cluster's meaning."""
    related: Array | None = None
    """(terms, clusters) How far each term is used as the seeds are. Only older models have it."""
    context_min_proba: Array | None = None
    seed_decides: Array | None = None
    """(clusters,) Only format 1 has these two; see `format_1_mentions.py`."""


def apply_gate(
    gate: RejectionGate, gate_input: GateInput, strictness: Array, rules: Rules
) -> GateOutput:
    """Decide which clusters would admit each document.

    `strictness` is (clusters,), from 0, which admits everything, to 1, which admits only documents
    with a seed. In between, a seed, a high probability or a close meaning will do.
    """
    tfidf, seed_counts = gate_input.tfidf, gate_input.matches.cluster_counts
    lengths, has_seed = gate_input.lengths[:, None], seed_counts > 0
    # Every threshold is multiplied by this, which is 1 at a strictness of 0.5.
    demand = (strictness / np.maximum(1 - strictness, 1e-9)) ** rules.demand_power
    may_infer = strictness < 1

    has_related_word = may_infer & _find_related_words(gate, gate_input, demand, rules)

    term_odds = TermOdds(gate.odds_without_seed, gate.odds_with_seed, gate.seed_terms)
    scores = term_odds.score(tfidf, has_seed, rules)
    seed_proba = expit(gate.intercept + gate.slope * scores)
    is_likely = (scores != 0) & (seed_proba > gate.min_proba * demand)
    if gate_input.vectors is not None and gate.prototypes is not None:
        min_similarity = rules.least_meaning * demand**rules.meaning_power
        # A prototype longer than 1 lowers the cosine that is needed. A text that shares no word
        # with the collection could be noise, so it does not get that discount.
        discount = np.maximum(np.linalg.norm(gate.prototypes, axis=1), 1)
        has_no_known_word = np.diff(tfidf.indptr)[:, None] == 0
        min_similarity = min_similarity * np.where(has_no_known_word, discount, 1)
        is_likely |= gate_input.vectors @ gate.prototypes.T > min_similarity

    admitted = has_seed | has_related_word | (may_infer & is_likely) | (strictness == 0)
    seed_dominates = has_seed & (lengths <= seed_counts * rules.very_short_text)
    allowed = ~gate_input.matches.excluded
    return GateOutput(
        has_seed=has_seed & allowed,
        seed_dominates=seed_dominates & allowed,
        admitted=admitted & allowed,
        seed_proba=seed_proba,
        has_related_word=has_related_word,
    )


def _find_related_words(
    gate: RejectionGate, gate_input: GateInput, demand: Array, rules: Rules
) -> Array:
    """Return where the gate of an older model admits a document by words related to the seeds."""
    tfidf = gate_input.tfidf
    if gate.related is None:
        return np.zeros((tfidf.shape[0], len(demand)), bool)
    relatedness = replace_values(tfidf, np.ones(tfidf.nnz)) @ gate.related
    is_related = relatedness > rules.least_related * np.maximum(demand, rules.least_related_demand)
    if rules.name == "support":  # Models of format 1 also limit the length.
        is_related &= gate_input.lengths[:, None] <= rules.loose_text
    return is_related


def mask_unknown_texts(centred: Array | None, raw: Array | None) -> Array | None:
    """Set to zero the centred vectors of texts in which the encoder knows no word."""
    if centred is None or raw is None:
        return None
    return centred * raw.any(axis=1, keepdims=True)
