"""Compare two clusterings of one collection: which documents moved, and how the counts changed.

A *document* is a distinct text, and counts are of the table's rows that hold it. A `Tally` is a
clustering with a way of counting it (by each document's one main cluster, or by all that it
mentions) and a row filter. Within one clustering a cluster is known by its *position*, an index;
between clusterings it is known by its *key*, which outlasts renaming and reordering. *Seeded*
clusters are those that the user defined by keywords; training found the *unseeded* ones.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sd2c_core.assignment import Clustering, find_ids
from sd2c_core.base.arrays import Array, Sparse
from sd2c_core.base.errors import pluralise
from sd2c_core.counting.tally import Tally
from sd2c_core.counting.uneven_reading import are_read_alike
from sd2c_core.seeds import NO_CLUSTER, Seeds

_MAX_GAINS_LISTED = 4


@dataclass(frozen=True)
class Movement:
    """A Movement pairs each document's main cluster in an earlier and a later clustering.

    Every array has one entry for each counted document that both clusterings have.
    """

    documents: Array
    """The document's index in the later clustering."""
    before: Array
    """The position of its main cluster in the earlier clustering."""
    after: Array
    """The position of its main cluster in the later clustering."""
    copies: Array
    """Its number of counted rows."""
    has_moved: Array
    """Whether the cluster's key differs. All unseeded clusters count as one."""

    @property
    def n_rows_moved(self) -> int:
        """Return the number of rows whose main cluster changed."""
        return int(self.copies[self.has_moved].sum())

    def count_flows(self) -> pd.DataFrame:
        """Count the rows that moved between each pair of positions, with the largest flow first."""
        table = pd.DataFrame({"before": self.before, "after": self.after, "documents": self.copies})
        flows = table[self.has_moved].groupby(["before", "after"], as_index=False).sum()
        return flows.sort_values("documents", ascending=False, kind="stable")


@dataclass(frozen=True)
class MembershipChange:
    """A MembershipChange sums up which documents count in other seeded clusters than they did."""

    ids: Array
    """The ids of those documents."""
    n_rows: int
    """Their number of counted rows."""
    gains: dict[str, int]
    """The net change in rows, by the name of each cluster that has one, with the largest first."""

    def __str__(self) -> str:
        summary = f"{pluralise(self.n_rows, 'document')} moved"
        if not self.gains:
            return summary
        largest = list(self.gains.items())[:_MAX_GAINS_LISTED]
        listed = ", ".join(f"{name} {gain:+,}" for name, gain in largest)
        more = " and others" if len(self.gains) > _MAX_GAINS_LISTED else ""
        return f"{summary}: {listed}{more}"


def compare_main_clusters(earlier: Clustering, later: Tally) -> Movement:
    """Pair the main clusters of the documents that `later` counts and that `earlier` has too."""
    is_shared, earlier_index = find_ids(later.clustering.document_ids, earlier.document_ids)
    documents = np.flatnonzero(is_shared & (later.copies > 0))
    before = earlier.assignment.cluster[earlier_index[documents]]
    after = later.clustering.assignment.cluster[documents]
    return Movement(
        documents=documents,
        before=before,
        after=after,
        copies=later.copies[documents],
        has_moved=_list_keys(earlier)[before] != _list_keys(later.clustering)[after],
    )


def compare_memberships(earlier: Clustering, later: Tally) -> MembershipChange:
    """Find what changed among the documents that both have, counting both as `later` counts.

    A document that stays in its cluster has not moved, whatever parent that cluster stands under.
    """
    is_shared, earlier_index = find_ids(later.clustering.document_ids, earlier.document_ids)
    earlier_members = Tally.from_clustering(earlier, later.by_mentions).members[earlier_index]
    # A cluster that both have takes its later name.
    all_clusters = (*earlier.seeds.clusters, *later.clustering.seeds.clusters)
    name_by_key = {cluster.key: cluster.name for cluster in all_clusters}

    def align_columns(members: Array, clustering: Clustering) -> Array:
        """Turn (documents, positions) memberships into (documents, keys of either clustering)."""
        position_has_key = _list_keys(clustering)[:, None] == np.array(list(name_by_key))
        return members.astype(np.float32) @ Sparse(position_has_key)

    copies = later.copies * is_shared
    leaves_before = align_columns(_keep_leaves(earlier_members, earlier.seeds), earlier)
    leaves_after = align_columns(
        _keep_leaves(later.members, later.clustering.seeds), later.clustering
    )
    has_moved = (leaves_before != leaves_after).any(axis=1) & (copies > 0)

    before = align_columns(earlier_members, earlier)
    after = align_columns(later.members, later.clustering)
    net_gains = (copies @ (after - before)).astype(int).tolist()
    # A parent without seeds only repeats the gains of the clusters under it.
    rollup_keys = {
        seeds.clusters[position].key
        for seeds in (earlier.seeds, later.clustering.seeds)
        for position in seeds.rollup_parents
    }
    named_gains = [
        (name, gain)
        for (key, name), gain in zip(name_by_key.items(), net_gains, strict=True)
        if gain and key not in rollup_keys
    ]
    return MembershipChange(
        ids=later.clustering.document_ids[has_moved],
        n_rows=int(copies[has_moved].sum()),
        gains=dict(sorted(named_gains, key=lambda named_gain: -abs(named_gain[1]))),
    )


def cross_tabulate(first: Tally, second: Tally, n_shared_rows: int | None = None) -> pd.DataFrame:
    """Count the rows in each pair of clusters, with `first` down and `second` across.

    Only rows that both tallies count are included. Each side's unseeded clusters are one Other.
    If their tables differ, `n_shared_rows` says how many of the first rows are the same in both.
    """
    shared = slice(n_shared_rows)
    rows = np.flatnonzero(first.counted_rows[shared] & second.counted_rows[shared])
    first_members, second_members = (
        tally.coarse_members[tally.clustering.document_of_row[rows]].astype(float)
        for tally in (first, second)
    )
    counts = (first_members.T @ second_members).astype(int)
    return pd.DataFrame(counts, index=first.coarse_names, columns=second.coarse_names)


def compare_counts(earlier: Tally, later: Tally) -> pd.DataFrame:
    """Tabulate each cluster's count and share in two tallies, and the change in its share.

    A cell is missing where one of them lacks the cluster. The last line is Other. There is no
    column of changes if a language model read more of one than of the other.
    """
    name_by_key: dict[int, str] = {}
    columns = {}
    for title, tally in (("before", earlier), ("now", later)):
        seeds = tally.clustering.seeds
        keys = [*(cluster.key for cluster in seeds.clusters), NO_CLUSTER]
        name_by_key |= dict(zip(keys, tally.coarse_names, strict=True))
        sizes = tally.count_rows(tally.coarse_members)
        shares = [*tally.shares[: len(seeds)], tally.other_share]
        columns[f"documents {title}"] = pd.Series(sizes, index=keys).astype("Int64")
        columns[f"share {title}"] = pd.Series(shares, index=keys)
    other_last = sorted(name_by_key, key=lambda key: key == NO_CLUSTER)
    table = pd.DataFrame({"cluster": pd.Series(name_by_key), **columns}).loc[other_last]
    if are_read_alike(earlier, later):
        table = table.assign(change=table["share now"] - table["share before"])
    return table.reset_index(drop=True)


def _keep_leaves(members: Array, seeds: Seeds) -> Array:
    """Drop from a (documents, positions) mask each parent that a document has through a child."""
    leaves = members.copy()
    for parent, children in seeds.children.items():
        leaves[:, parent] &= ~members[:, children].any(axis=1)
    return leaves


def _list_keys(clustering: Clustering) -> Array:
    """Return the key of the cluster at each position, with NO_CLUSTER for the unseeded ones."""
    keys = np.full(len(clustering.names), NO_CLUSTER)
    keys[: len(clustering.seeds)] = [cluster.key for cluster in clustering.seeds.clusters]
    return keys
