"""Decide where the unseeded clusters of one EM fit start, and which of them it keeps.

Unseeded clusters collect the documents that fit no seed (a keyword that the user gave a cluster),
which would otherwise swell the user's clusters. A `start` is (documents,): the unseeded cluster in
which each document begins, counted from 0, or NOT_STARTED. A document is *claimed* if it holds a
seed or the user has placed it.
"""

import numpy as np

from sd2c_core.assignment.mixture import Mixture
from sd2c_core.assignment.tuning import UnseededTuning
from sd2c_core.base.arrays import (
    Array,
    any_along_axis,
    kmeans,
    normalise_rows,
    one_hot,
    refine_centres,
    scramble_integers,
)

NOT_STARTED = -1
_SAME_POINT = 1e-5
"""The squared distance below which two documents cannot start different clusters."""


def guess_unseeded_count(claimed: Array, tuning: UnseededTuning) -> int:
    """Guess how many unseeded clusters to try.

    EM's clusters grow towards equal sizes, so seeds that touch few documents need more rivals.
    """
    unclaimed = int((~claimed).sum())
    by_coverage = int(np.clip(unclaimed / max(claimed.sum(), 1), *tuning.count_range))
    by_size = -(-unclaimed // (2 * tuning.min_size))  # This rounds up.
    return min(by_coverage, by_size)


def find_distant_documents(unclaimed: Array, similarity: Array, count: int) -> Array:
    """Return the unclaimed documents least like any seed, or all of them if those are few."""
    distant = np.flatnonzero(unclaimed & (similarity <= np.median(similarity)))
    return distant if len(distant) >= 2 * count else np.flatnonzero(unclaimed)


def partition_documents(
    vectors: Array, text_hashes: Array, count: int, rng: np.random.Generator
) -> Array:
    """Label the documents with up to `count` groups, by k-means from a k-means++ start.

    Each document's random numbers come from the hash of its text. So the same documents are drawn
    as centres when a seed is edited or a few rows are removed, and much the same groups come out.
    """
    chosen: list[int] = []
    to_nearest = np.ones(len(vectors))
    squared_norms = (vectors**2).sum(axis=1)
    while len(chosen) < count and to_nearest.max() > _SAME_POINT:
        hashes = scramble_integers(text_hashes ^ rng.integers(2**64, dtype=np.uint64))
        waiting_times = -np.log(((hashes >> np.uint64(12)) + 0.5) / 2**52)
        # The first of these exponential clocks to ring is a draw in proportion to its rate.
        rates = np.where(to_nearest > _SAME_POINT, to_nearest, 0)
        chosen.append(int((rates / waiting_times).argmax()))
        distances = squared_norms + squared_norms[chosen[-1]] - 2 * vectors @ vectors[chosen[-1]]
        to_nearest = distances if len(chosen) == 1 else np.minimum(to_nearest, distances)
    labels, _ = refine_centres(vectors, vectors[chosen])
    return labels


def find_dissolved(members: Array, newly_claimed: Array, tuning: UnseededTuning) -> Array:
    """Mark every document of each cluster in which an edit has claimed too large a share.

    `members` is a (documents, clusters) mask, and `newly_claimed` is (documents,).
    """
    is_taken = members[newly_claimed].sum(axis=0) > tuning.max_claimed_share * members.sum(axis=0)
    return any_along_axis(members[:, is_taken])


def split_off_other_themes(mixture: Mixture, seed_weight: Array, tuning: UnseededTuning) -> None:
    """Make an unseeded cluster of each close-knit group in which its cluster's seeds are faint.

    `seed_weight` is (documents, seeded clusters).
    """
    features, best_cluster = mixture.features, mixture.cluster
    for cluster in range(mixture.seeded_count):
        members = np.flatnonzero((best_cluster == cluster) & mixture.unconstrained)
        if len(members) < 2 * tuning.split_groups * tuning.min_size:
            continue
        labels, _ = kmeans(features.whitened_lsa[members], tuning.split_groups, max_iter=6)
        in_group = one_hot(labels, tuning.split_groups)
        sizes = np.maximum(in_group.sum(axis=0), 1)
        mean_weight = seed_weight[members, cluster] @ in_group / sizes
        is_faint = mean_weight < tuning.faint_seeds * mean_weight.max()
        links = in_group.T @ (features.neighbours[members][:, members] @ in_group)
        outward_links = links.sum(axis=1) - links.diagonal()
        is_apart = outward_links < tuning.max_outward_links * links.diagonal()
        for group in np.flatnonzero(is_apart & is_faint & (sizes >= tuning.min_size)):
            mixture.add_centre(members[in_group[:, group] > 0], mixture.cluster_of_centre.max() + 1)


def drop_redundant(
    mixture: Mixture, candidates: range, seeds_nearby: Array, tuning: UnseededTuning
) -> None:
    """Remove those of the `candidates` among the unseeded clusters that are no theme of their own.

    Such a cluster is only a part of the seeded ones, or their vaguer documents. It shows by its
    *overlap*: it is like the seeded clusters, it has won few documents from them, and they cover
    most of the collection, or one of them surrounds it.

    `seeds_nearby` is (documents, seeded clusters): the mean seed weight of the neighbours.
    """
    features, cluster_of_centre = mixture.features, mixture.cluster_of_centre
    may_go = np.isin(cluster_of_centre - mixture.seeded_count, candidates)
    if not may_go.any():
        return
    members = one_hot(mixture.scores.argmax(axis=1), len(cluster_of_centre))
    centre_to_seeded = one_hot(cluster_of_centre, mixture.seeded_count)
    sizes = members.sum(axis=0)
    seeded_size = max((sizes @ centre_to_seeded).sum(), 1)

    # The candidates that are gone count in the mean, so that a last small one does not linger.
    mean_size = sizes[may_go].sum() / len(candidates)
    blended_sizes = sizes**tuning.own_size_power * mean_size ** (1 - tuning.own_size_power)
    relative_size = blended_sizes / (seeded_size / mixture.seeded_count)
    links = members.T @ (features.neighbours @ members)
    links_to_seeded = links @ centre_to_seeded
    # Loose clusters would take in anything that is dropped, and their counts would be inventions.
    cohesion = (links_to_seeded * centre_to_seeded).sum() / seeded_size
    trust = min(cohesion / tuning.close_knit, 1) ** 2
    likeness = _measure_likeness(members, centre_to_seeded, seeds_nearby, features.lsa)
    links_outward = np.maximum(sizes - links.diagonal(), 1)
    coverage = np.maximum(seeded_size / len(features), links_to_seeded.max(axis=1) / links_outward)
    overlap = trust * coverage * likeness / np.maximum(relative_size, 1e-6)

    remains = ~may_go | ((overlap <= tuning.max_overlap) & (sizes > 1))
    if not remains.all():
        mixture.keep_centres(remains)


def _measure_likeness(
    members: Array, centre_to_seeded: Array, seeds_nearby: Array, lsa: Array
) -> Array:
    """Add, for each centre, how common seeds are near it, and its best cosine to a seeded cluster.

    `members` is (documents, centres), and `centre_to_seeded` is (centres, seeded clusters). Each
    cluster's seeds are measured against their rate at home, so that rare ones count alike. The
    ratio stops at 1, since a tiny cluster's rate can be next to nothing.
    """
    sizes, seed_sums = members.sum(axis=0), members.T @ seeds_nearby
    seeded_sizes = np.maximum(sizes @ centre_to_seeded, 1)
    rate_at_home = (seed_sums * centre_to_seeded).sum(axis=0) / seeded_sizes
    relative_rates = seed_sums / np.maximum(sizes, 1)[:, None] / (rate_at_home + 1e-6)
    sums = members.T @ lsa
    sums -= np.outer(sizes, sums.sum(axis=0) / len(lsa))
    cosines = normalise_rows(sums) @ normalise_rows(centre_to_seeded.T @ sums).T
    return np.minimum(relative_rates, 1).sum(axis=1) + cosines.max(axis=1)
