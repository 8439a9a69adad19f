"""Let a run's own result serve as the preview, as far as no edit since could change it.

A *run* is one finished training, and a *preview* a quick clustering of the *sample*, the documents
that are learned from. A fresh preview differs a little from the run even with the same seeds, which
the user would take for the effect of a new name, a lock or a *roll-up parent* (one without seeds).
"""

from dataclasses import replace

import numpy as np

from sd2c_core.assignment import (
    UNLABELLED,
    YES,
    Assignment,
    Clustering,
    flatten_clustering,
    name_clusters,
)
from sd2c_core.base.arrays import Array, find_ids
from sd2c_core.labels import ModelLabels
from sd2c_core.models import Run
from sd2c_core.pipeline.task import ClusteringTask
from sd2c_core.seeds import Seeds, hash_definitions


def can_carry_over(run: Run, task: ClusteringTask) -> bool:
    """Return whether a task differs from a run only in what cannot move a document.

    That is the clusters' names and order, their roll-up parents, new locks, and notes, unless a
    sentence encoder reads those.
    """
    documents, reads_notes = task.features.documents, run.model.reads_sentences
    trained_clusters = _describe_clusters(run.seeds, with_notes=reads_notes)
    locked_keys = {cluster.key for cluster in task.seeds.locked_clusters}
    return (
        run.assignment.proba is not None
        and run.settings == task.settings
        and np.array_equal(run.document_ids, documents.ids)
        # Why a row has no document does not matter, and older runs give other reasons.
        and np.array_equal(run.document_of_row.clip(min=-1), documents.document_of_row.clip(min=-1))
        and all(cluster.key in locked_keys for cluster in run.seeds.locked_clusters)
        and trained_clusters == _describe_clusters(task.seeds, with_notes=reads_notes)
    )


def carry_run_over(run: Run, task: ClusteringTask) -> Clustering:
    """Return the run's result on the sample, under the task's names, order and roll-up parents."""
    old, seeds, size = run.assignment[: len(task.features)], task.seeds, len(task.features)
    names = name_clusters(seeds, run.model.unseeded_numbers)
    # A new roll-up parent takes any column here, which is filled from its children below.
    old_positions = [run.seeds.position_by_key.get(cluster.key, 0) for cluster in seeds.clusters]
    columns = {
        name: array[:, old_positions] for name, array in old.arrays.items() if array.ndim > 1
    }

    other = len(names) - 1
    new_positions = np.array(
        [seeds.position_by_key.get(cluster.key, other) for cluster in run.seeds.clusters]
        + list(range(len(seeds), len(names))),
        old.cluster.dtype,
    )
    renumbered = {
        "cluster": new_positions[old.cluster],
        "runner_up": np.where(old.runner_up < 0, old.runner_up, new_positions[old.runner_up]),
    }
    assignment = Assignment(**(old.arrays | columns | renumbered))
    for parent in seeds.rollup_parents:
        old_parent = run.seeds.position_by_key.get(seeds.clusters[parent].key)
        if _get_child_keys(seeds, parent) != _get_child_keys(run.seeds, old_parent):
            _add_up_children(assignment, parent, seeds.children[parent])
    return Clustering(
        seeds=seeds,
        names=names,
        assignment=assignment,
        document_of_row=task.features.sample_document_of_row,
        document_ids=run.document_ids[:size],
        model_labels=_carry_model_labels(run, task, old_positions),
    )


def carry_mentions_over(flat: Assignment, task: ClusteringTask) -> Assignment:
    """Give a preview the previous run's mentions, wherever the edit has no bearing on them.

    That is for the unedited clusters, in the documents that keep their main cluster and seeds.
    """
    run, warm = task.previous, task.warm_start
    if run is None or warm is None or run.settings != task.settings or run.model_labels:
        return flat
    previous, seeds = flatten_clustering(run), task.seeds.flat
    old = previous.assignment
    if old.proba is None or flat.proba is None:
        return flat
    is_known, rows = find_ids(task.features.documents.ids[: len(flat)], run.document_ids)
    columns = [previous.seeds.position_by_key.get(cluster.key, 0) for cluster in seeds.clusters]
    before = [previous.seeds.clusters[column] for column in columns]
    # The run may have been corrected by a cluster's labels, which the preview applies later.
    is_same = warm.unedited & [
        (now.strictness, now.locked) == (then.strictness, then.locked)
        and now.key not in run.label_digests
        for now, then in zip(seeds.clusters, before, strict=True)
    ]
    keeps_cluster = _get_main_keys(old, previous.seeds)[rows] == _get_main_keys(flat, seeds)
    keeps_seeds = (warm.had_seed[: len(flat)] == flat.has_seed).all(axis=1)
    is_carried = (is_known & keeps_cluster & keeps_seeds)[:, None] & is_same
    return replace(
        flat,
        mentions=np.where(is_carried, old.mentions[rows][:, columns], flat.mentions),
        proba=np.where(is_carried, old.proba[rows][:, columns], flat.proba),
    )


def _get_main_keys(assignment: Assignment, seeds: Seeds) -> Array:
    """Return the key of each document's main cluster, or -1 if that is none of the user's."""
    keys = np.array([*(cluster.key for cluster in seeds.clusters), -1])
    return keys[np.minimum(assignment.cluster, len(seeds))]


def _carry_model_labels(
    run: Run, task: ClusteringTask, old_positions: list[int]
) -> ModelLabels | None:
    """Return a language model's labels for the sample, outdated by a new name, note or parent."""
    if run.model_labels is None:
        return None
    seeds, old = task.seeds, run.model_labels
    values, is_outdated = old.values[:, old_positions], old.is_outdated[:, old_positions]
    values[:, seeds.rollup_parents] = UNLABELLED
    is_outdated[:, seeds.rollup_parents] = False
    old_definitions = hash_definitions(run.seeds)
    for key, definition in hash_definitions(seeds).items():
        if definition != old_definitions[key]:
            position = seeds.position_by_key[key]
            is_outdated[:, position] = values[:, position] != UNLABELLED
    carried = replace(old, values=values, is_outdated=is_outdated)
    # The record knows the description under which each label was given, so an edit that restores
    # one is seen. Only the labels that came with a saved model are not in it.
    labels = ModelLabels.from_actions(task.labels.list_readings(), seeds, earlier=carried)
    return labels.select(run.document_ids[: len(task.features)])


def _describe_clusters(seeds: Seeds, with_notes: bool) -> dict[int, object]:
    """Return all that decides a cluster's documents, by key, leaving out the roll-up parents."""
    descriptions: dict[int, object] = {}
    # A flat cluster has its roll-up parent's exclusions among its words.
    flat_words = {cluster.key: cluster.words for cluster in seeds.flat.clusters}
    for position in seeds.labellable_names:
        cluster = seeds.clusters[position]
        descriptions[cluster.key] = (
            frozenset(flat_words.get(cluster.key, cluster.words)),
            cluster.strictness,
            cluster.absorbed,
            cluster.note if with_notes else "",
            seeds[cluster.parent].key if position in seeds.subclusters else None,
        )
    return descriptions


def _get_child_keys(seeds: Seeds, parent: int | None) -> set[int]:
    children = [] if parent is None else seeds.children.get(parent, [])
    return {seeds.clusters[child].key for child in children}


def _add_up_children(assignment: Assignment, parent: int, children: list[int]) -> None:
    """Fill a roll-up parent's columns from its children's. The arrays change in place."""
    assert assignment.proba is not None
    best_child = np.array(children)[assignment.proba[:, children].argmax(axis=1)]
    for array in (assignment.proba, assignment.passage):
        if array is not None:
            array[:, parent] = array[np.arange(len(assignment)), best_child]
    for mask in (assignment.mentions, assignment.has_seed):
        mask[:, parent] = mask[:, children].any(axis=1)
    if assignment.labels is not None:
        has_yes = (assignment.labels[:, children] == YES).any(axis=1)
        assignment.labels[:, parent] = np.where(has_yes, YES, UNLABELLED)
    if assignment.child_proba is not None:
        assignment.child_proba[:, parent] = 0
