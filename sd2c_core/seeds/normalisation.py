"""Check a list of the user's clusters and bring it into its standard form.

`Seeds`, which holds that list, passes its clusters through here whenever it is built, so every edit
is checked. A cluster may name a parent, and a family is a parent with all that stand under it. A
key is a cluster's permanent identity, and `key % PALETTE_SIZE` is its colour.

A cluster's `words` are its *seeds* (the user's keywords for it) and its exclusions, such as
`-pizza`; `seed_words` are the seeds alone. A *locked* cluster keeps its documents in retraining.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count

from sd2c_core.base.errors import SD2CError, quote_names
from sd2c_core.base.settings import MAX_CLUSTERS
from sd2c_core.seeds.definition import NO_CLUSTER, Cluster

PALETTE_SIZE = 20
"""The number of colours that clusters can have."""


def normalise_clusters(clusters: Iterable[Cluster], keys_used: int) -> tuple[Cluster, ...]:
    """Return the clusters tidied, grouped by family and each with a key, or raise `SD2CError`.

    New keys are at least `keys_used`.
    """
    tidy_clusters = [_tidy_cluster(cluster) for cluster in clusters]
    _check_names([cluster.name for cluster in tidy_clusters])
    return _assign_keys(_group_by_family(tidy_clusters), keys_used)


def collapse_spaces(text: str) -> str:
    """Trim the text, and replace each run of white space with one space."""
    return " ".join(text.split())


@lru_cache(maxsize=5000)
def tidy_words(words: tuple[str, ...]) -> tuple[str, ...]:
    """Return a cluster's words as they are stored: spaced evenly, and none blank or repeated."""
    return tuple(dict.fromkeys(collapse_spaces(word) for word in words if word.strip()))


def _tidy_cluster(cluster: Cluster) -> Cluster:
    """Collapse white space, and drop blank and repeated words."""
    name = collapse_spaces(cluster.name)
    words = tidy_words(tuple(cluster.words))
    parent = collapse_spaces(cluster.parent)
    if parent.casefold() == name.casefold():
        parent = ""  # A cluster that is listed under its own name is the parent itself.
    # Reading a seed set builds the clusters of every step of Undo, and those are tidy already.
    if (name, words, parent) == (cluster.name, cluster.words, cluster.parent):
        return cluster
    return replace(cluster, name=name, words=words, parent=parent)


def _check_names(names: list[str]) -> None:
    """Raise if there are too many names, or if one is blank or repeated in any letter case."""
    if len(names) > MAX_CLUSTERS:
        raise SD2CError(f"There are {len(names):,} clusters; the limit is {MAX_CLUSTERS}.")
    if "" in names:
        raise SD2CError("A cluster has no name. Give each cluster one.")
    earlier_names = set()
    for name in names:
        if name.casefold() in earlier_names:
            raise SD2CError(
                f"Two clusters are named {quote_names([name])}. Rename one, or join their seeds."
            )
        earlier_names.add(name.casefold())


def _group_by_family(clusters: list[Cluster]) -> list[Cluster]:
    """Move each child to follow its parent.

    A parent that is named but not listed is created, where its first child stood.
    """
    # All three are indexed by case-folded names.
    by_name = {cluster.name.casefold(): cluster for cluster in clusters}
    top_level: dict[str, Cluster] = {}
    children: dict[str, list[Cluster]] = {}
    for cluster in clusters:
        if not cluster.parent:
            top_level[cluster.name.casefold()] = cluster
            continue
        parent_name = cluster.parent.casefold()
        if parent_name not in by_name:
            top_level[parent_name] = by_name[parent_name] = Cluster(cluster.parent)
        parent = by_name[parent_name]
        _check_child(cluster, parent, grandparent=by_name.get(parent.parent.casefold()))
        children.setdefault(parent_name, []).append(replace(cluster, parent=parent.name))

    def list_families(heads: Iterable[Cluster]) -> Iterator[Cluster]:
        for head in heads:
            yield head
            yield from list_families(children.get(head.name.casefold(), ()))

    return list(list_families(top_level.values()))


def _check_child(child: Cluster, parent: Cluster, grandparent: Cluster | None) -> None:
    """Raise if the child may not stand under this parent.

    Where there are two levels of parents, the upper must have no seeds and the lower must have
    some. No third level and no circle of parents can meet both rules.
    """
    if grandparent and grandparent.seed_words:
        raise SD2CError(
            f'"{child.name}" cannot stand under "{parent.name}" while that stands under '
            f'"{grandparent.name}", which has seed words. Only a parent without seed words can '
            "hold a cluster that has parts."
        )
    if parent.parent and not parent.seed_words:
        raise SD2CError(
            f'"{parent.name}" needs a seed word, because it stands under "{parent.parent}" and '
            f'has "{child.name}" under it. A parent without seed words cannot stand under another.'
        )
    # Under a parent with seeds, a child only shares out the parent's documents, and has no lock.
    if child.locked and parent.seed_words:
        raise SD2CError(f'"{child.name}" is locked. Unlock it first.')


def _assign_keys(clusters: list[Cluster], keys_used: int) -> tuple[Cluster, ...]:
    """Give a new key to each cluster that has none, avoiding the colours in use if possible."""
    top_level_keys = [cluster.key for cluster in clusters if not cluster.parent]
    used_colours = {key % PALETTE_SIZE for key in top_level_keys if key != NO_CLUSTER}
    if len(top_level_keys) > PALETTE_SIZE or len(used_colours) == PALETTE_SIZE:
        used_colours = set()  # There are too few colours, so some must repeat.
    first_new_key = max([keys_used, *(cluster.key + 1 for cluster in clusters)])
    free_keys = (key for key in count(first_new_key) if key % PALETTE_SIZE not in used_colours)

    # Children are drawn in their parent's colour, so the top-level clusters choose first.
    without_key = [cluster for cluster in clusters if cluster.key == NO_CLUSTER]
    without_key.sort(key=lambda cluster: bool(cluster.parent))
    new_keys = {cluster.name: next(free_keys) for cluster in without_key}
    return tuple(
        replace(cluster, key=new_keys[cluster.name]) if cluster.name in new_keys else cluster
        for cluster in clusters
    )
