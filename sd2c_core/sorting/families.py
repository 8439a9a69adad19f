"""Parents and their children, laid over a sorting that knows only the clusters it found.

An assignment is *narrow* over `seeds.found`, and *wide* over all of `seeds`. Since sorting never
sees a part, splitting a cluster cannot change its count.
"""

from dataclasses import replace

import numpy as np

from sd2c_core.base.arrays import Array, any_of
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting.labelling import (
    CORRECTED,
    COUNTS,
    INFERRED,
    NO,
    SEED_WORD,
    UNANSWERED,
    UNSEEDED,
    YES,
    Assignment,
    Labelling,
)

JUST_SHORT = 0.98 * COUNTS


def found_only(result: Labelling) -> Labelling:
    seeds = result.seeds
    names = seeds.found.names + result.names[len(seeds) :]
    narrow = narrowed(result.assignment, seeds)
    return Labelling(seeds.found, names, narrow, result.of_row, result.document_ids)


def narrowed(wide: Assignment, seeds: Seeds) -> Assignment:
    if not seeds.children:
        return wide
    found, place = seeds.found_positions, seeds.found.position_of
    becomes = np.array([place.get(cluster.key, -1) for cluster in seeds.clusters])
    columns = {
        name: array[:, found] if array.shape[1] else array
        for name, array in wide.arrays.items()
        if array.ndim == 2 and name != "claims"
    }
    return _placed(replace(wide, claims=None, **columns), becomes, len(found))


def widened(narrow: Assignment, seeds: Seeds, has_seed: Array, claims: Array) -> Assignment:
    """`has_seed` and `claims` are (documents, all the user's clusters), and read for the parts."""
    if not seeds.children:
        return narrow
    found, columns = seeds.found_positions, {}
    for name, array in narrow.arrays.items():
        if array.ndim == 2 and array.shape[1]:
            columns[name] = np.zeros(claims.shape, array.dtype)
            columns[name][:, found] = array
    columns["has_seed"][:, seeds.parts] = has_seed[:, seeds.parts]
    wide = _placed(replace(narrow, claims=claims, **columns), np.array(found), len(seeds))
    return _among_children(wide, seeds, np.full(claims.shape, UNANSWERED))


def widened_like(narrow: Assignment, wide: Assignment, seeds: Seeds) -> Assignment:
    """The parts keep the claims and the answers that they have in `wide`."""
    if wide.claims is None:
        return narrow
    new = widened(narrow, seeds, wide.has_seed, wide.claims)
    if wide.answers is None:
        return new
    return _among_children(replace(new, answers=wide.answers), seeds, wide.answers)


def implied_answers(answers: Array, seeds: Seeds) -> Array:
    """A yes to a child is one to its parent. A no to the parent, or to every child, is to all."""
    answers = answers.copy()
    for parent, children in seeds.children.items():
        own = answers[:, children]
        refused = (answers[:, parent] == UNANSWERED) & (own == NO).all(axis=1)
        answers[refused, parent] = NO
        answers[any_of(own == YES), parent] = YES
        answers[np.ix_(answers[:, parent] == NO, children)] = NO
    return answers


def in_main_cluster(assignment: Assignment, seeds: Seeds, clusters: int) -> Array:
    """(documents, clusters) A parent has its children's documents."""
    members = assignment.cluster[:, None] == np.arange(clusters)
    for parent, children in seeds.children.items():
        members[:, parent] |= any_of(members[:, children])
    return members


def _placed(assignment: Assignment, becomes: Array, seeded: int) -> Assignment:
    """With the user's clusters at other positions, of which there are `seeded`."""

    def moved(positions: Array) -> Array:
        own = becomes[np.clip(positions, 0, len(becomes) - 1)]
        beyond = positions - len(becomes) + seeded
        kinds = [positions < 0, positions < len(becomes)]
        return np.select(kinds, [positions, own], beyond).astype(np.int16)

    cluster, runner_up = moved(assignment.cluster), moved(assignment.runner_up)
    return _with_bases(replace(assignment, cluster=cluster, runner_up=runner_up))


def _with_bases(assignment: Assignment) -> Assignment:
    last = assignment.has_seed.shape[1] - 1
    own = assignment.has_seed[np.arange(len(assignment)), np.minimum(assignment.cluster, last)]
    stays = np.isin(assignment.basis, (CORRECTED, UNSEEDED))
    basis = np.where(stays, assignment.basis, np.where(own, SEED_WORD, INFERRED))
    return replace(assignment, basis=basis.astype(np.int8))


def _among_children(wide: Assignment, seeds: Seeds, answers: Array) -> Assignment:
    """Changes the arrays of `wide`, which must be its own."""
    for parent, children in seeds.children.items():
        by_name = sorted(children, key=seeds.names.__getitem__)  # the list's order breaks no tie
        share = _share_out if seeds.clusters[parent].wanted else _add_up
        share(wide, parent, by_name, answers)
    return _with_bases(wide)


def _share_out(wide: Assignment, parent: int, parts: list[int], answers: Array) -> None:
    assert wide.claims is not None
    said, claims = answers[:, parts], wide.claims[:, parts]
    claims = np.where(said == UNANSWERED, claims, said)
    is_best = (claims.argmax(axis=1)[:, None] == np.arange(len(parts))) & (claims > 0)
    inside = np.isin(wide.cluster, [parent, *parts])
    wide.cluster[inside] = np.where(any_of(is_best), is_best @ np.array(parts), parent)[inside]
    if wide.chances is None or wide.passage is None:
        return
    mentioned = wide.mentions[:, [parent]]
    wide.mentions[:, parts] = mentions = mentioned & (is_best | (claims >= COUNTS))
    chances = claims * np.where(mentioned, 1, wide.chances[:, [parent]])
    wide.chances[:, parts] = _agreeing(chances, mentions)
    wide.passage[:, parts] = wide.passage[:, [parent]]


def _add_up(wide: Assignment, heading: int, children: list[int], answers: Array) -> None:
    wide.has_seed[:, heading] = any_of(wide.has_seed[:, children])
    if wide.chances is None or wide.passage is None:
        return
    own = wide.mentions[:, children]
    wide.mentions[:, heading] = mentions = any_of(own) | (answers[:, heading] == YES)
    wide.chances[:, heading] = _agreeing(wide.chances[:, children].max(axis=1), mentions)
    best = np.array(children)[(wide.chances[:, children] + own).argmax(axis=1)]
    wide.passage[:, heading] = wide.passage[np.arange(len(wide)), best]


def _agreeing(chances: Array, mentions: Array) -> Array:
    """Within a cluster, the mentions have the highest chances."""
    return np.where(mentions, np.maximum(chances, COUNTS), np.minimum(chances, JUST_SHORT))
