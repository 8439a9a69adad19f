"""Reuse the previous run's model after an edit that only splits or groups clusters.

A *run* is one training, and `seeds` are the user's clusters with their keywords. Such an edit
leaves the *flat* clusters, which are the ones that are fitted, as they were. A new network would
still move a few documents, and a parent's count would change for no reason.
"""

from dataclasses import replace

import numpy as np

from sd2c_core.models import Run
from sd2c_core.pipeline.task import ClusteringTask
from sd2c_core.seeds import Seeds


def find_reusable_run(task: ClusteringTask) -> Run | None:
    """Return the previous run if the task differs from it in the hierarchy alone."""
    previous = task.previous
    if previous is None or previous.model.head is None or previous.applied:
        return None
    # New labels wait for a training of their own, so that a split never changes its parent.
    has_new_labels = previous.label_digests != task.training_labels.compute_digests()
    if has_new_labels and previous.seeds == task.seeds:
        return None
    is_reusable = (
        bool(task.seeds.children or previous.seeds.children)
        and _describe_flat_clusters(previous.seeds) == _describe_flat_clusters(task.seeds)
        and previous.settings == task.settings
        and np.array_equal(previous.document_ids, task.features.documents.ids)
        # A run that sorted a new wave has these documents, but its model learned from others.
        and previous.model.vocabulary.has_same_columns(task.features.vocabulary)
    )
    return previous if is_reusable else None


def reuse_model(previous: Run, task: ClusteringTask) -> Run:
    """Return a flat run without mentions, as the previous run's network assigns it."""
    documents, seeds = task.features.documents, task.seeds.flat
    model = replace(
        previous.model,
        seeds=seeds,
        head=None,
        lsa=None,
        locks=task.locks,
        teaching=None,
        subcluster_classifier=None,
    )
    encoded = task.encode_for_network()
    vectors = encoded.get_vectors_if_complete(documents) if encoded else None
    assignment, embeddings = model.assign(documents, task.constraints, vectors)
    return Run(
        seeds=seeds,
        names=model.names,
        assignment=assignment,
        document_of_row=documents.document_of_row,
        document_ids=documents.ids,
        settings=previous.settings,
        model=model,
        embeddings=embeddings,
        unseeded_start=previous.unseeded_start,
        notes=[note for note in previous.notes if note.kind != "subclusters"],
        losses=previous.losses,
        device=previous.device,
        label_digests=previous.label_digests,
    )


def _describe_flat_clusters(seeds: Seeds) -> object:
    """Return all that fitting sees of the seeds. `absorbed` only lists a cluster's children."""
    return [replace(cluster, absorbed=()) for cluster in seeds.flat.clusters]
