"""Turn a few seed words into a score for every document and cluster, by seeded EM.

This module sets up and drives the `Mixture`. Each of the user's clusters starts from the documents
that hold its seeds (the user's keywords for it) or resemble them. *Unseeded clusters* start far
from all seeds, and compete for the documents that fit none. Their start is random, so EM is fitted
from several, and the fits are averaged. A cluster may gain further *centres* (mixture components)
on the way. A *warm start* is where the previous training left each document.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from sd2c_core.assignment.assigner import pool_centre_scores
from sd2c_core.assignment.consensus import (
    Fit,
    average_fits,
    drop_outvoted,
    number_unseeded,
    restore_lost,
)
from sd2c_core.assignment.mixture import Mixture, Supervision
from sd2c_core.assignment.seed_features import SeedFeatures
from sd2c_core.assignment.strays import return_strays
from sd2c_core.assignment.tuning import TUNING, SeededEmTuning, Tuning, UnseededTuning
from sd2c_core.assignment.unseeded import (
    NOT_STARTED,
    drop_redundant,
    find_dissolved,
    find_distant_documents,
    guess_unseeded_count,
    partition_documents,
    split_off_other_themes,
)
from sd2c_core.assignment.warm_start import WarmStart
from sd2c_core.base.arrays import (
    Array,
    any_along_axis,
    count_cores,
    normalise_rows,
    softmax,
    to_row_shares,
)
from sd2c_core.base.blas import limit_blas_to_one_thread
from sd2c_core.base.settings import Settings

_RULED_OUT_SCORE = -1e4


@dataclass(frozen=True)
class EmResult:
    """An EmResult holds the sample's scores for each centre, and says whose centre each is."""

    centre_scores: Array
    """(sample, centres) The first centres are those of the active clusters, in their order."""
    cluster_of_centre: Array
    """(centres,) A position among the user's clusters followed by the unseeded ones."""
    seeded_count: int
    unseeded_numbers: list[int]
    """As the user sees them: Other 1, Other 2. A number stays with its cluster between runs."""
    unseeded_start: Array
    """(sample,) The unseeded clusters that later runs must keep, such as a removed cluster."""
    drifted: bool
    """True if EM stopped early because the clusters were leaving their seeds."""

    @property
    def scores(self) -> Array:
        """Return the (sample, clusters) scores, with each cluster's centres pooled."""
        clusters = self.seeded_count + len(self.unseeded_numbers)
        return pool_centre_scores(self.centre_scores, self.cluster_of_centre, clusters)


def run_seeded_em(
    seed_features: SeedFeatures,
    settings: Settings,
    warm: WarmStart | None = None,
    is_preview: bool = False,
    tuning: Tuning = TUNING,
) -> EmResult:
    """Run EM from the seeds.

    A preview takes fewer rounds in a large collection, and a single fit after a small edit.
    """
    quick = is_preview and seed_features.features.counts.nnz > tuning.seeded_em.quick_above
    similarity = _compute_seed_similarity(seed_features, tuning)
    start_mixture = _prepare_mixture(seed_features, similarity, tuning)

    wanted = 0 if seed_features.too_few_documents else settings.other
    inherited = np.full(len(seed_features.features), NOT_STARTED)
    dissolved = np.zeros(len(inherited), bool)
    claimed = _mark_claimed(seed_features, seed_features.cluster_tfidf > 0)
    if warm is not None and wanted != 0:
        inherited, dissolved = _inherit_unseeded_start(seed_features, warm, tuning)
        # A merged cluster has several themes, and could lose one to a new unseeded cluster.
        claimed |= dissolved | warm.was_in_seeded[: len(dissolved)]
    spared = int(inherited.max()) + 1  # The inherited clusters come first, and are never dropped.
    if is_preview and warm and wanted == "auto" and _is_small_edit(seed_features, warm, tuning):
        starts = [_reuse_unseeded(similarity, claimed, inherited, warm)]
    else:
        starts = _draw_starts(
            seed_features, similarity, claimed, inherited, wanted, settings, tuning
        )

    def fit(start: Array, step: float) -> Mixture:
        # The fits differ in what they drop, too, so that only some keep a doubtful cluster.
        limit = tuning.unseeded.max_overlap * (1 + step * tuning.unseeded.overlap_spread)
        selection = replace(tuning.unseeded, max_overlap=limit) if wanted == "auto" else None
        mixture = start_mixture(start)
        _run_rounds(mixture, seed_features, quick, tuning.seeded_em, selection, spared)
        return mixture

    steps = (2 * np.arange(len(starts)) + 1) / len(starts) - 1  # These lie evenly about 0.
    with limit_blas_to_one_thread(), ThreadPoolExecutor(count_cores()) as pool:
        mixtures = list(pool.map(fit, starts, steps))
    fits = [Fit(each.scores, each.cluster_of_centre, each.seeded_count) for each in mixtures]
    consensus = average_fits(fits, tuning.unseeded) if len(fits) > 1 else fits[0]
    if wanted == "auto":
        consensus = drop_outvoted(consensus, spared)
    drifted = any(mixture.drifted for mixture in mixtures)
    numbers = number_unseeded(consensus, warm)
    if warm is not None and wanted == "auto":
        consensus, numbers = restore_lost(consensus, numbers, warm, dissolved, tuning.unseeded)
    return _collect_result(consensus, numbers, seed_features, inherited, drifted)


def _is_small_edit(seed_features: SeedFeatures, warm: WarmStart, tuning: Tuning) -> bool:
    """Say whether so few documents gained or lost a seed that the unseeded themes are the same."""
    has_seed = seed_features.cluster_tfidf > 0
    changed = (has_seed != warm.had_seed[: len(has_seed)]).any(axis=1)
    return bool(changed.sum() <= tuning.unseeded.small_edit * has_seed.any(axis=1).sum())


def _reuse_unseeded(similarity: Array, claimed: Array, inherited: Array, warm: WarmStart) -> Array:
    """Return a start with the previous run's unseeded clusters, in place of random ones."""
    members = warm.was_in_unseeded[: len(inherited)]
    distant = find_distant_documents(~claimed, similarity.max(axis=1), members.shape[1])
    rows, clusters = np.nonzero(members[distant] & (inherited[distant, None] == NOT_STARTED))
    start = inherited.copy()
    start[distant[rows]] = inherited.max() + 1 + np.unique(clusters, return_inverse=True)[1]
    return start


def _draw_starts(
    seed_features: SeedFeatures,
    similarity: Array,
    claimed: Array,
    inherited: Array,
    wanted: int | Literal["auto"],
    settings: Settings,
    tuning: Tuning,
) -> list[Array]:
    """Return each fit's start: the inherited unseeded clusters, and then randomly drawn ones."""
    features = seed_features.features
    first = int(inherited.max()) + 1
    count = guess_unseeded_count(claimed, tuning.unseeded) if wanted == "auto" else wanted - first
    candidates = find_distant_documents(~claimed, similarity.max(axis=1), count)
    distant = candidates[inherited[candidates] == NOT_STARTED]
    if wanted == "auto":
        # A run of an earlier release hands on all its unseeded clusters, and so needs no more.
        count = round(count * len(distant) / max(len(candidates), 1))
    if count <= 0 or not len(distant):
        return [inherited]
    vectors, hashes = features.whitened_lsa[distant], features.text_hashes[distant]
    starts = []
    for rng in np.random.default_rng(settings.random_state).spawn(tuning.unseeded.fits):
        start = inherited.copy()
        start[distant] = first + partition_documents(vectors, hashes, count, rng)
        starts.append(start)
    return starts


def _run_rounds(
    mixture: Mixture,
    seed_features: SeedFeatures,
    quick: bool,
    tuning: SeededEmTuning,
    selection: UnseededTuning | None,
    spared: int,
) -> None:
    """Run one fit to its end.

    With a `selection`, it adds unseeded clusters and drops some, but never the first `spared`.
    """
    seed_weight = seed_features.cluster_tfidf[:, seed_features.active]
    seeds_nearby = mixture.features.neighbours @ seed_weight
    drawn = range(spared, mixture.cluster_of_centre.max() + 1 - mixture.seeded_count)
    mixture.run(tuning.early_rounds)
    late_rounds = tuning.quick_late_rounds if quick else tuning.late_rounds
    for round_number in range(late_rounds):
        if mixture.drifted:
            return
        if selection:
            drop_redundant(mixture, drawn, seeds_nearby, selection)
        if round_number == 0:
            return_strays(mixture, seed_features, tuning)
        # If every unseeded cluster has gone, the seeds cover the collection and no theme is hidden.
        has_unseeded = mixture.cluster_of_centre.max() >= mixture.seeded_count
        if selection and has_unseeded and round_number == late_rounds // 3:
            split_off_other_themes(mixture, seed_weight, selection)
        mixture.run(1)


def _compute_seed_similarity(seed_features: SeedFeatures, tuning: Tuning) -> Array:
    """Return the (sample, active clusters) cosines in LSA, blended with the other vectors'."""
    features, active, matches = seed_features.features, seed_features.active, seed_features.matches
    directions = matches.membership[:, active].T @ features.project_columns(
        seed_features.seed_tfidf
    )
    # A cluster none of whose seeds occurs points to the documents that the user put there.
    must_link = seed_features.must_link.astype(np.float32)[:, active]
    directions = np.where(
        directions.any(axis=1, keepdims=True), directions, must_link.T @ features.lsa
    )
    similarity = features.lsa @ normalise_rows(directions).T
    if features.should_use_contexts:
        terms = matches.mark_seed_terms(features.tokens, features.vocabulary.terms)[:, active]
        by_context = features.compute_context_similarity(terms)
        similarity += tuning.seeded_em.context_share * (by_context - similarity)
    view = seed_features.second_view
    if view is None:
        return similarity
    share = tuning.seeded_em.second_view_share + seed_features.scarcity * tuning.small.start_share
    shares = np.where(directions.any(axis=1), share, 1).astype(np.float32)
    return (1 - shares) * similarity + shares * (view.documents @ view.seeds[active].T)


def _prepare_mixture(
    seed_features: SeedFeatures, similarity: Array, tuning: Tuning
) -> Callable[[Array], Mixture]:
    """Return a function that starts a mixture, given where the unseeded clusters begin."""
    active, view = seed_features.active, seed_features.second_view
    seed_weight = seed_features.cluster_tfidf[:, active]
    must_link = seed_features.must_link[:, active]
    ruled_out = (seed_features.matches.excluded | seed_features.cannot_link)[:, active] & ~must_link
    anchors = None
    if view is not None and seed_features.scarcity:
        cosines = view.documents @ view.seeds[active].T
        weight = seed_features.scarcity * tuning.small.anchor
        anchors = weight * (cosines - tuning.small.unseeded_cosine)
    supervision = Supervision(
        seed_prior=_compute_seed_prior(seed_weight, ruled_out, tuning.seeded_em),
        must_link=must_link,
        corrected=seed_features.moved,
        anchors=anchors,
    )
    seeded = _initialise_responsibilities(seed_weight, similarity, tuning.seeded_em) * ~ruled_out
    smoothing = tuning.mixture.smoothing + seed_features.scarcity * tuning.small.smoothing
    make_mixture = partial(
        Mixture,
        features=seed_features.features,
        supervision=supervision,
        second_view=None if view is None else view.documents,
        tuning=replace(tuning.mixture, smoothing=smoothing),
    )

    def start_mixture(start: Array) -> Mixture:
        numbers = np.unique(start[start != NOT_STARTED])
        is_free = (start == NOT_STARTED)[:, None]
        return make_mixture(
            responsibilities=np.c_[seeded * is_free, start[:, None] == numbers],
            cluster_of_centre=np.r_[np.arange(len(active)), len(active) + numbers],
        )

    return start_mixture


def _compute_seed_prior(seed_weight: Array, ruled_out: Array, tuning: SeededEmTuning) -> Array:
    """Share a bonus among the clusters whose seeds a document holds; more seeds give more."""
    total, has_seed = seed_weight.sum(axis=1, keepdims=True), seed_weight.any(axis=1)
    median = np.median(total[has_seed]) if has_seed.any() else 1
    shares = to_row_shares(seed_weight)
    prior = tuning.seed_prior * shares * (total / median) ** tuning.seed_prior_power
    return np.where(ruled_out, _RULED_OUT_SCORE, prior).astype(np.float32)


def _initialise_responsibilities(
    seed_weight: Array, similarity: Array, tuning: SeededEmTuning
) -> Array:
    nearest = tuning.start_by_similarity * softmax(tuning.start_sharpness * similarity)
    return tuning.start_by_seeds * to_row_shares(seed_weight) + nearest * np.maximum(similarity, 0)


def _mark_claimed(seed_features: SeedFeatures, has_seed: Array) -> Array:
    """Return which documents hold a seed, by this (sample, clusters) mask, or have been placed."""
    return any_along_axis((has_seed | seed_features.must_link)[:, seed_features.active])


def _inherit_unseeded_start(
    seed_features: SeedFeatures, warm: WarmStart, tuning: Tuning
) -> tuple[Array, Array]:
    """Return the start that the previous run hands on, and the dissolved clusters' documents.

    Both are (sample,). An unseeded cluster is *dissolved* when the edit's new seeds occur in much
    of it, so that their cluster can take all of its documents.
    """
    size = len(seed_features.features)
    newly_seeded = (seed_features.cluster_tfidf > 0) & ~warm.had_seed[:size]
    claimed = _mark_claimed(seed_features, newly_seeded)
    start = warm.unseeded_start[:size]
    handed_on = start[:, None] == np.arange(start.max() + 1)
    dissolved = find_dissolved(
        np.c_[handed_on, warm.was_in_unseeded[:size]], claimed, tuning.unseeded
    )
    is_kept = (start != NOT_STARTED) & ~claimed & ~dissolved
    renumbered = np.searchsorted(np.unique(start[is_kept]), start)
    return np.where(is_kept, renumbered, NOT_STARTED), dissolved


def _collect_result(
    fit: Fit, numbers: list[int], seed_features: SeedFeatures, inherited: Array, drifted: bool
) -> EmResult:
    """Renumber the fit's clusters, which are only the active ones, to the user's positions."""
    active, seeded_count = seed_features.active, len(seed_features.seeds)
    cluster = fit.cluster_of_centre.copy()
    cluster[~fit.is_unseeded] = active[cluster[~fit.is_unseeded]]
    cluster[fit.is_unseeded] = seeded_count + np.searchsorted(sorted(numbers), numbers)
    return EmResult(
        centre_scores=fit.scores,
        cluster_of_centre=cluster,
        seeded_count=seeded_count,
        unseeded_numbers=sorted(numbers),
        unseeded_start=inherited,
        drifted=drifted,
    )
