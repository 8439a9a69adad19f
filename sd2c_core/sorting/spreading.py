"""Seed spreading: from a few seed words to a score for every document and cluster, by EM."""

from dataclasses import dataclass, replace

import numpy as np

from sd2c_core.base.arrays import Array, any_of, kmeans, one_hot, shares, softmax, unit
from sd2c_core.base.settings import Settings
from sd2c_core.sorting import unseeded
from sd2c_core.sorting.constraints import WarmStart
from sd2c_core.sorting.deciding import by_cluster
from sd2c_core.sorting.grounding import Grounding
from sd2c_core.sorting.mixture import Mixture, Supervision
from sd2c_core.sorting.tuning import TUNING, SpreadTuning, Tuning
from sd2c_core.sorting.unseeded import NOT_STARTED

RULED_OUT = -1e4


@dataclass(frozen=True)
class Spread:
    centre_scores: Array
    """(sample, centres) The first centres are the live clusters', in their order."""
    cluster_of_centre: Array
    """(centres,) Positions in the result."""
    seeded: int
    unseeded_numbers: list[int]
    """As the user sees them: Other 1, Other 2. A number stays with its cluster between runs."""
    unseeded_start: Array
    """(sample,) Where the unseeded clusters began. A run that begins there ends much the same."""
    drifted: bool

    @property
    def scores(self) -> Array:
        """(sample, clusters)"""
        clusters = self.seeded + len(self.unseeded_numbers)
        return by_cluster(self.centre_scores, self.cluster_of_centre, clusters)


def spread(
    grounding: Grounding,
    settings: Settings,
    warm: WarmStart | None = None,
    hurried: bool = False,
    tuning: Tuning = TUNING,
) -> Spread:
    features, live, view = grounding.features, grounding.live, grounding.second_view
    hits, placed = grounding.hits[:, live], grounding.constraints.placed[:, live]
    ruled_out = (grounding.matches.excluded | grounding.constraints.barred)[:, live] & ~placed
    closeness = _closeness_to_seeds(grounding, tuning)
    scarcity, anchors = grounding.scarcity, None
    if view is not None and scarcity:
        cosines = view.documents @ view.seeds[live].T
        anchors = scarcity * tuning.small.anchor * (cosines - tuning.small.unseeded_cosine)
    em = replace(tuning.em, smoothing=tuning.em.smoothing + scarcity * tuning.small.smoothing)
    if view is not None and view.knows == "words":
        share = em.word_table_share + scarcity * (1 - em.word_table_share)
        em = replace(em, second_view_weight=share * em.second_view_weight)
    supervision = Supervision(
        _seed_prior(hits, ruled_out, tuning.spread),
        placed,
        np.flatnonzero(grounding.constraints.corrected_in.any(axis=1)),
        anchors,
    )
    first = _first_responsibilities(hits, closeness, tuning.spread) * ~ruled_out

    def mixture_from(start: Array) -> Mixture:
        numbers = np.unique(start[start != NOT_STARTED])
        return Mixture(
            features,
            supervision,
            np.c_[first * (start == NOT_STARTED)[:, None], start[:, None] == numbers],
            np.r_[np.arange(len(live)), len(live) + numbers],
            None if view is None else view.documents,
            em,
        )

    other = 0 if grounding.too_little else settings.other
    if warm is not None and other != 0:
        newly_seeded = (grounding.hits > 0) & ~warm.had_seed[: len(features)]
        claimed = any_of(newly_seeded) | any_of(placed)
        start = unseeded.still_unclaimed(
            warm.unseeded_start[: len(features)], claimed, tuning.unseeded
        )
    else:
        claimed = any_of(hits) | any_of(placed)
        number = unseeded.first_guess(claimed, tuning.unseeded) if other == "auto" else other
        start = unseeded.start_unseeded(
            features.whitened, claimed, closeness.max(axis=1), number, settings.random_state
        )
        if other == "auto":
            trial = mixture_from(start)
            trial.run(tuning.spread.rounds[0])
            start = unseeded.settle(trial, start, hits, tuning.unseeded)

    mixture = mixture_from(start)
    opening, *later = tuning.spread.hurried_rounds if hurried else tuning.spread.rounds
    mixture.run(opening)
    for rounds in later:
        _return_strays(mixture, grounding, tuning.spread)
        mixture.run(rounds)
    return _in_result_positions(mixture, grounding, start)


def _closeness_to_seeds(grounding: Grounding, tuning: Tuning) -> Array:
    """(sample, live clusters) The cosine in LSA, mixed with word contexts or the second view."""
    features, live, matches = grounding.features, grounding.live, grounding.matches
    placed = grounding.constraints.placed.astype(np.float32)[:, live]
    towards = matches.of_cluster[:, live].T @ features.word_vectors(grounding.seed_columns)
    towards = np.where(towards.any(axis=1, keepdims=True), towards, placed.T @ features.lsa)
    closeness = features.lsa @ unit(towards).T
    if features.contexts_help:
        terms = matches.columns(features.tokens, features.vocabulary.terms)[:, live]
        closeness += tuning.spread.context_share * (
            features.closeness_by_context(terms) - closeness
        )
    if (view := grounding.second_view) is None:
        return closeness
    usual = tuning.spread.second_view_share + grounding.scarcity * tuning.small.start_share
    share = np.where(towards.any(axis=1), usual, 1).astype(np.float32)
    return (1 - share) * closeness + share * (view.documents @ view.seeds[live].T)


def _seed_prior(hits: Array, ruled_out: Array, tuning: SpreadTuning) -> Array:
    strength, has_seed = hits.sum(axis=1, keepdims=True), hits.any(axis=1)
    usual = np.median(strength[has_seed]) if has_seed.any() else 1
    prior = tuning.seed_prior * shares(hits) * (strength / usual) ** tuning.seed_prior_power
    return np.where(ruled_out, RULED_OUT, prior).astype(np.float32)


def _first_responsibilities(hits: Array, closeness: Array, tuning: SpreadTuning) -> Array:
    near = tuning.start_by_closeness * softmax(tuning.start_sharpness * closeness)
    return tuning.start_by_seeds * shares(hits) + near * np.maximum(closeness, 0)


def _return_strays(mixture: Mixture, grounding: Grounding, tuning: SpreadTuning) -> None:
    """A theme written about in two styles can lose one of them to a smaller cluster.

    A part of a cluster whose seeds clearly vote for another becomes a further centre of that one.
    Several seeds must agree: one alone may just have a second meaning.
    """
    if mixture.drifted:
        return
    votes = shares(grounding.hits[:, grounding.live])
    of_cluster = grounding.matches.of_cluster[:, grounding.live]
    centre = mixture.scores.argmax(axis=1)
    for own in range(mixture.seeded):
        members = np.flatnonzero((centre == own) & mixture.free)
        for parts in tuning.stray_splits:
            if len(members) < 2 * parts:
                break
            part = kmeans(mixture.features.whitened[members], parts, rounds=6)[0]
            cast = one_hot(part, parts).T @ votes[members]
            most, home, winner = cast.max(axis=1), cast[:, own], cast.argmax(axis=1)
            by_seed = grounding.seed_columns[members].T @ one_hot(part, parts)
            by_seed = by_seed * of_cluster[:, winner]
            strays = np.flatnonzero(
                (most > tuning.stray_ratio * home + tuning.stray_deviations * np.sqrt(most + home))
                & (by_seed.max(axis=0, initial=0) < tuning.stray_one_seed * by_seed.sum(axis=0))
                & (most > tuning.stray_coverage * np.bincount(part, minlength=parts))
            )
            for stray in strays:
                mixture.add_centre(members[part == stray], winner[stray])
            members = members[~np.isin(part, strays)]


def _in_result_positions(mixture: Mixture, grounding: Grounding, start: Array) -> Spread:
    live, seeded = grounding.live, len(grounding.seeds)
    cluster = mixture.cluster_of_centre.copy()
    is_unseeded = cluster >= len(live)
    numbers = (cluster[is_unseeded] - len(live) + 1).tolist()
    cluster[~is_unseeded] = live[cluster[~is_unseeded]]
    cluster[is_unseeded] = seeded + np.arange(len(numbers))
    return Spread(mixture.scores, cluster, seeded, numbers, start, mixture.drifted)
