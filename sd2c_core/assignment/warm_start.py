"""Start a run where the previous one ended, so that an edit to one cluster moves little else.

A *run* is one training. The previous run may have had other documents and other clusters, so its
arrays are realigned here to today's. An *unseeded cluster* is one that EM finds by itself, for
documents that fit no seed (a keyword that the user gave a cluster). A *correction* is a document
that the user placed by hand.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sd2c_core.assignment.clustering import Clustering
from sd2c_core.assignment.unseeded import NOT_STARTED
from sd2c_core.base.arrays import Array, find_ids, one_hot
from sd2c_core.base.settings import Settings
from sd2c_core.seeds import Cluster, Seeds

_SETTINGS_THAT_RESTART = ("method", "encoder", "other", "random_state", "text")
_MIN_SHARED_DOCUMENTS = 0.9


@dataclass(frozen=True)
class PreviousRun:
    """A PreviousRun is the part of an earlier run that a new one builds on."""

    clustering: Clustering
    settings: Settings
    unseeded_numbers: list[int]
    """The number in the name of each unseeded cluster: 2 for "Other 2"."""
    unseeded_start: Array
    """(documents,) The unseeded clusters that it hands on, counted from 0, or NOT_STARTED."""
    min_proba: Array
    """(clusters,) The probability that its rejection gate required for each cluster."""
    label_digests: dict[int, str]
    """A hash of the labels that each cluster was trained with, by its key."""


@dataclass(frozen=True)
class WarmStart:
    """A WarmStart says where the previous run left today's documents, among today's clusters."""

    unseeded_start: Array
    """(documents,) The unseeded clusters that must be kept, counted from 0, or NOT_STARTED."""
    had_seed: Array
    """(documents, clusters) The document held one of the cluster's seeds before the edit."""
    was_in_seeded: Array
    """(documents,) The document was in one of the user's clusters that is still there."""
    unedited: Array
    """(clusters,) True for a cluster whose words, note and labels are as they were."""
    stays_in: Array
    """(documents, clusters) The unedited cluster that had it, or any whose gate rejected it."""
    unseeded_numbers: list[int]
    was_in_unseeded: Array
    """(documents, the previous run's unseeded clusters)"""
    min_proba: Array
    """(clusters,) What the previous run's gate required for each unedited cluster."""


def make_warm_start(
    previous: PreviousRun,
    seeds: Seeds,
    settings: Settings,
    ids: Array,
    label_digests: dict[int, str],
    is_in_use: Callable[[str], bool],
) -> WarmStart | None:
    """Realign the previous run, or return None when too much has changed for it to be a guide.

    Adding or removing a seed is an edit only if it `is_in_use`.
    """
    old_seeds, old = previous.clustering.seeds, previous.clustering.assignment
    old_count = len(old_seeds)
    is_known, old_index = find_ids(ids, previous.clustering.document_ids)
    removed = [
        position
        for position, cluster in enumerate(old_seeds.clusters)
        if not _has_survived(cluster, seeds)
    ]
    settings_changed = any(
        getattr(settings, name) != getattr(previous.settings, name)
        for name in _SETTINGS_THAT_RESTART
    )
    if settings_changed or is_known.mean() < _MIN_SHARED_DOCUMENTS or 2 * len(removed) > old_count:
        return None

    old_positions = np.arange(len(previous.clustering.names))
    was_in = is_known[:, None] & (old.cluster[old_index, None] == old_positions)
    start = np.where(is_known, previous.unseeded_start[old_index], NOT_STARTED)
    if settings.other == "auto":
        # A removed cluster becomes an unseeded one, or its documents would swell the others.
        for position in sorted(removed, key=lambda position: old_seeds.clusters[position].key):
            start[was_in[:, position]] = start.max() + 1

    # Both are (old clusters, new clusters), so that a product maps columns from old to new.
    new_positions = [seeds.position_by_key.get(cluster.key, -1) for cluster in old_seeds.clusters]
    old_to_new = one_hot(np.array(new_positions), len(seeds))
    old_fingerprints = _fingerprint_clusters(old_seeds, previous.label_digests, is_in_use)
    is_same = _fingerprint_clusters(seeds, label_digests, is_in_use) == old_fingerprints[:, None]

    # What the gate rejected stays with the cluster that scored best, or a laxer one would take it.
    # Such a document has no lead over its runner-up.
    was_rejected = was_in[:, old_count:].any(axis=1) & (old.margin[old_index] == 0)
    rejected_by = was_rejected[:, None] & (old.runner_up[old_index, None] == np.arange(old_count))
    return WarmStart(
        unseeded_start=start,
        had_seed=is_known[:, None] & (old.has_seed[old_index] @ old_to_new > 0),
        was_in_seeded=np.delete(was_in[:, :old_count], removed, axis=1).any(axis=1),
        unedited=is_same.any(axis=0),
        stays_in=was_in[:, :old_count] @ is_same.astype(np.float32) + rejected_by @ old_to_new > 0,
        unseeded_numbers=previous.unseeded_numbers,
        was_in_unseeded=was_in[:, old_count : old_count + len(previous.unseeded_numbers)],
        min_proba=previous.min_proba @ is_same.astype(np.float32),
    )


def _has_survived(cluster: Cluster, seeds: Seeds) -> bool:
    """Say whether an old cluster is still there; one with only new seeds counts as removed."""
    if cluster.key not in seeds.position_by_key:
        return False
    current = seeds.clusters[seeds.position_by_key[cluster.key]]
    keeps_a_seed = not set(cluster.seed_words).isdisjoint(current.seed_words)
    return current.locked or not cluster.seed_words or keeps_a_seed


def _fingerprint_clusters(
    seeds: Seeds, label_digests: dict[int, str], is_in_use: Callable[[str], bool]
) -> Array:
    """Return a string for each cluster that is equal only while the cluster is unedited."""
    fingerprints = []
    for cluster in seeds.clusters:
        words = sorted(filter(is_in_use, cluster.seed_words)), sorted(cluster.exclusions)
        fingerprints.append(
            repr((cluster.key, words, cluster.note, label_digests.get(cluster.key)))
        )
    return np.array(fingerprints, object)
