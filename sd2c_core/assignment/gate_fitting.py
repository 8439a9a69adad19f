"""Fit the rejection gate, which keeps documents without evidence out of a cluster.

For each cluster, a naive Bayes score over the terms that are not seeds (the user's keywords for it)
predicts which documents hold a seed (the *seed documents*), and a logistic regression calibrates
it. The better that works, the more distinct the theme is, and the lower the probability that is
required of other documents.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from sd2c_core.assignment.assigner import DECISIVE_BONUS, Assigner
from sd2c_core.assignment.gate import RejectionGate, TermOdds
from sd2c_core.assignment.seed_features import SecondView, SeedFeatures
from sd2c_core.assignment.tuning import TUNING, GateTuning, Tuning
from sd2c_core.assignment.warm_start import WarmStart
from sd2c_core.base.arrays import Array, normalise_rows, one_hot, replace_values
from sd2c_core.base.settings import Settings
from sd2c_core.features import Features

_NEWTON_STEPS = 15
_SLOPE_PENALTY = 0.1


def fit_assigner(
    seed_features: SeedFeatures,
    scores: Array,
    settings: Settings,
    tuning: Tuning = TUNING,
    warm: WarmStart | None = None,
) -> Assigner:
    """Fit the gate to EM's (sample, clusters) scores, and return the Assigner that uses it."""
    gate = fit_gate(seed_features, scores.argmax(axis=1), tuning)
    if warm is not None:
        # The required probability is steep in the scores, so another cluster's edit could swing it.
        gate = replace(gate, min_proba=np.where(warm.unedited, warm.min_proba, gate.min_proba))
    view = seed_features.second_view
    if view is not None and view.knowledge != "collection":
        gate = replace(gate, prototypes=_fit_prototypes(seed_features, view, tuning))
    seeds_decide = seed_features.too_few_documents and settings.is_guided
    return Assigner(
        seed_weights=seed_features.seed_weights,
        gate=gate,
        rules=tuning.rules,
        seed_bonus=DECISIVE_BONUS if seeds_decide else 0.0,
        gated=settings.is_guided,
    )


def fit_gate(seed_features: SeedFeatures, cluster: Array, tuning: Tuning) -> RejectionGate:
    """Fit the gate's word-based part, given the (sample,) cluster in which EM put each document."""
    features, matches = seed_features.features, seed_features.matches
    tfidf, has_seed = features.tfidf, matches.cluster_counts > 0
    seed_terms = matches.mark_seed_terms(features.tokens, features.vocabulary.terms)
    seed_documents = has_seed.sum(axis=0)
    base_rate = ((seed_documents + 0.5) / (len(features) + 1)).astype(np.float32)

    # This is (terms, clusters): the number of seed documents that hold each term.
    seed_rows = np.flatnonzero(has_seed.any(axis=1))
    presence = replace_values(tfidf, np.ones(tfidf.nnz))
    cooccurrence = presence[seed_rows].T @ has_seed[seed_rows].astype(np.float32)
    frequency = features.document_frequency[:, None].astype(np.float32)

    def estimate_seed_rate(left_out: int) -> Array:
        """Estimate P(seed | term) from the other documents, and one more at the base rate."""
        return (np.clip(cooccurrence - left_out, 0, frequency - 1) + base_rate) / frequency

    term_odds = TermOdds(
        without_seed=(logit(estimate_seed_rate(left_out=0)) - logit(base_rate)) * ~seed_terms,
        with_seed=(logit(estimate_seed_rate(left_out=1)) - logit(base_rate)) * ~seed_terms,
        is_seed=seed_terms,
    )
    scores = term_odds.score(tfidf, has_seed, tuning.rules)
    intercept, slope = fit_logistic_columns(scores, has_seed, base_rate)
    proba = expit(intercept + slope * scores)

    # A theme's strength runs from 0 to 1: how far its seed documents are recognised without their
    # seeds, both by this classifier and by their nearest centroid.
    mean_proba = (proba * has_seed).sum(axis=0) / np.maximum(seed_documents, 1)
    recall = _measure_recall_without_seeds(features, has_seed, seed_terms, cluster)
    strength = (mean_proba - base_rate) / (1 - base_rate) * recall
    has_enough_documents = seed_documents >= tuning.gate.few_seed_documents
    strength *= has_enough_documents & (not seed_features.too_few_documents)
    distinct = tuning.gate.distinct_theme
    weakness = (np.maximum(distinct - strength, 0) / (distinct / 3)) ** 2
    min_proba = (
        tuning.gate.base_min_proba / np.sqrt(np.maximum(seed_documents, 1))
        + weakness * mean_proba
        + (strength <= 0)  # More than 1 shuts this way in.
    )
    min_proba = np.maximum(min_proba, _find_faintest_proba(proba, has_seed, tuning.gate))
    return RejectionGate(
        odds_without_seed=term_odds.without_seed,
        odds_with_seed=term_odds.with_seed,
        seed_terms=seed_terms,
        intercept=intercept,
        slope=slope,
        min_proba=min_proba,
    )


def fit_logistic_columns(scores: Array, targets: Array, base_rate: Array) -> tuple[Array, Array]:
    """Fit one single-feature logistic regression per column, and return intercepts and slopes.

    It takes damped Newton steps, and keeps the slopes from going negative. Fitting all columns at
    once is 2 to 5 times as fast as scikit-learn's LogisticRegression for each, at the same log
    loss, and saves importing scikit-learn (1.4 s). See `benchmarks/libraries.py`.
    """
    intercept, slope = logit(base_rate), np.zeros_like(base_rate)
    for _ in range(_NEWTON_STEPS):
        proba = expit(intercept + slope * scores)
        residual, variance = targets - proba, proba * (1 - proba)
        # These are the gradient and the Hessian, with 0 for the intercept and 1 for the slope.
        g0 = residual.sum(axis=0)
        g1 = (residual * scores).sum(axis=0) - _SLOPE_PENALTY * slope
        h00 = variance.sum(axis=0) + 1e-3
        h01 = (variance * scores).sum(axis=0)
        h11 = (variance * scores**2).sum(axis=0) + _SLOPE_PENALTY
        determinant = np.maximum(h00 * h11 - h01**2, 1e-9)
        step = np.stack([h11 * g0 - h01 * g1, h00 * g1 - h01 * g0]) / determinant
        step /= np.maximum(np.abs(step).max(axis=0), 1)
        intercept, slope = intercept + step[0], np.maximum(slope + step[1], 0)
    return intercept, slope


def _find_faintest_proba(proba: Array, has_seed: Array, tuning: GateTuning) -> Array:
    """Return a low quantile of each cluster's seed documents: how faint a true member can look.

    Requiring that much keeps a cluster from taking in a background that has no themes of its own.
    """
    columns = (column[is_seeded] for column, is_seeded in zip(proba.T, has_seed.T, strict=True))
    return np.array(
        [np.quantile(column, tuning.faintest_share) if len(column) else 0 for column in columns]
    )


def _measure_recall_without_seeds(
    features: Features, has_seed: Array, seed_terms: Array, cluster: Array
) -> Array:
    """Return the share of each cluster's seed documents that stay nearest to it, seeds masked."""
    columns = np.flatnonzero(seed_terms.any(axis=1))
    seeds_in_lsa = features.tfidf[:, columns] @ features.components[columns]
    masked = normalise_rows(features.raw_lsa - seeds_in_lsa)
    masked = normalise_rows(masked - masked.mean(axis=0))
    members = one_hot(cluster, max(cluster.max() + 1, has_seed.shape[1]))
    stays = (masked @ normalise_rows(members.T @ masked).T).argmax(axis=1) == cluster
    seed_members = members[:, : has_seed.shape[1]] * has_seed
    return (stays @ seed_members) / np.maximum(seed_members.sum(axis=0), 1)


def _fit_prototypes(seed_features: SeedFeatures, view: SecondView, tuning: Tuning) -> Array:
    """Return (clusters, dimensions): the midpoint of each cluster's seeds and seed documents.

    Each is scaled so that its product with a document reaches `Rules.least_meaning` at the cosine
    that the cluster requires. That cosine is higher with few seed documents, and in a large sample.
    """
    has_seed = seed_features.cluster_tfidf > 0
    seed_documents = has_seed.sum(axis=0)[:, None]
    midpoint = (view.seeds + normalise_rows(has_seed.T @ view.documents)) / 2
    min_cosine = tuning.small.cosine_per_hit / np.maximum(seed_documents, 1)
    min_cosine += tuning.small.cosine_when_large * (1 - seed_features.scarcity) ** 2
    scaled = midpoint * tuning.rules.least_meaning / min_cosine
    # Only a sentence encoder is trusted with seeds that occur nowhere.
    without_documents = view.seeds if view.knowledge == "sentences" else 0
    return np.where(seed_documents > 0, scaled, without_documents).astype(np.float32)
