"""Hold the user's list of clusters, with their seed words, and edit it.

*Seeds* are the user's keywords for a cluster, and a *locked* cluster keeps its documents in
retraining. A cluster's *key* is its permanent identity; its *position* is its index in one list,
and its *number* is its code in exports. A parent without seeds is a *roll-up parent*, which only
adds up its children. The children of a parent with seeds are *subclusters*, which share out its
documents. The deepest hierarchy has one of each: a roll-up parent, a cluster with seeds under it,
and that cluster's subclusters.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from sd2c_core.base.errors import RemovedError, SD2CError
from sd2c_core.seeds.definition import Cluster, make_unused_name
from sd2c_core.seeds.normalisation import collapse_spaces, normalise_clusters
from sd2c_core.seeds.numbering import (
    NumberHistory,
    assign_numbers,
    number_by_keys,
    set_typed_number,
)


@dataclass(frozen=True)
class Seeds:
    """Seeds are the user's clusters. They are immutable: an edit returns a copy."""

    clusters: tuple[Cluster, ...] = ()
    """The clusters in the user's order, with each parent followed by its descendants."""
    keys_used: int = field(default=0, compare=False)
    """One more than the highest key ever assigned.

    A removed cluster's key is never used again, or a new cluster would inherit its labels.
    """
    number_history: NumberHistory = field(default=(), compare=False)
    """The numbers that clusters have had, those of removed clusters too."""

    def __post_init__(self) -> None:
        listed, history = list(self.clusters), self.number_history
        if not history:
            listed, history = number_by_keys(listed, self.keys_used)
        clusters, history = assign_numbers(normalise_clusters(listed, self.keys_used), history)
        keys_used = max([self.keys_used, *(cluster.key + 1 for cluster in clusters)])
        object.__setattr__(self, "clusters", clusters)
        object.__setattr__(self, "keys_used", keys_used)
        object.__setattr__(self, "number_history", history)

    @classmethod
    def from_dict(cls, words: Mapping[Any, Any]) -> "Seeds":
        """Build seeds from `{name: [seed, ...]}`, where a parent's value is such a dict again.

        A parent's own seeds stand under its own name: `{"Staff": {"Staff": ["nurse"], ...}}`.
        """
        if not isinstance(words, Mapping):
            raise SD2CError('Give the seeds as a dict, such as {"sport": ["team", "match"]}.')
        clusters = []
        for name, value in words.items():
            clusters += _make_family(str(name), value, parent="")
        return cls(tuple(clusters))

    @classmethod
    def from_cluster(cls, cluster: Cluster) -> "Seeds":
        """Build seeds of this one cluster, without the parent that would be created for it."""
        return cls((replace(cluster, parent=""),))

    def to_dict(self) -> dict[str, Any]:
        """Return the names and words in the form that `from_dict` takes."""
        words: dict[str, Any] = {}
        words_by_parent = {"": words}
        for position, cluster in enumerate(self.clusters):
            siblings = words_by_parent[cluster.parent]
            if position in self.children:
                family = {cluster.name: list(cluster.words)} if cluster.words else {}
                siblings[cluster.name] = words_by_parent[cluster.name] = family
            else:
                siblings[cluster.name] = list(cluster.words)
        return words

    def __len__(self) -> int:
        return len(self.clusters)

    def __getitem__(self, name: str) -> Cluster:
        return self.clusters[self.names.index(name)]

    @cached_property
    def names(self) -> list[str]:
        """Return the clusters' names, by position."""
        return [cluster.name for cluster in self.clusters]

    @property
    def numbers(self) -> list[int]:
        """Return the clusters' numbers, by position."""
        number_by_key = dict(self.number_history)
        return [number_by_key[cluster.key] for cluster in self.clusters]

    @property
    def locked_clusters(self) -> list[Cluster]:
        """Return the clusters that must keep the documents they had in the previous run."""
        return [cluster for cluster in self.clusters if cluster.locked]

    @cached_property
    def position_by_key(self) -> dict[int, int]:
        """Return each key's position. A merged cluster's key leads to the one that absorbed it."""
        absorbed = {
            key: position
            for position, cluster in enumerate(self.clusters)
            for key in cluster.absorbed
        }
        return absorbed | {cluster.key: position for position, cluster in enumerate(self.clusters)}

    def get_cluster(self, key: int) -> Cluster:
        """Return the cluster with this key, or raise `RemovedError` if it was removed or merged."""
        for cluster in self.clusters:
            if cluster.key == key:
                return cluster
        raise RemovedError("That cluster has been removed or merged, perhaps in another tab.")

    def resolve_strictness(self, default: float) -> list[float]:
        """Return each cluster's strictness, with `default` for those that set none."""
        return [
            default if cluster.strictness is None else cluster.strictness
            for cluster in self.clusters
        ]

    def make_unused_name(self, name: str) -> str:
        """Return the name, with a number after it if a cluster has it already."""
        return make_unused_name(name, self.names)

    # The hierarchy.

    @cached_property
    def ancestors(self) -> list[tuple[int, ...]]:
        """Return, for each cluster, the positions of those that it stands under, from the top."""
        lineage_by_name: dict[str, tuple[int, ...]] = {"": ()}
        for position, cluster in enumerate(self.clusters):
            lineage_by_name[cluster.name] = (*lineage_by_name[cluster.parent], position)
        return [lineage_by_name[cluster.parent] for cluster in self.clusters]

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """Return the positions of each parent's direct children, by the parent's position.

        The lower parents come first. So one loop over the items carries a value from the bottom of
        the hierarchy to the top, and a loop in reverse carries one down.
        """
        children: dict[int, list[int]] = {}
        for position, ancestors in enumerate(self.ancestors):
            if ancestors:
                children.setdefault(ancestors[-1], []).append(position)
        lowest_first = sorted(children, key=lambda parent: -len(self.ancestors[parent]))
        return {parent: children[parent] for parent in lowest_first}

    def list_descendants(self, position: int) -> list[int]:
        """Return the positions of the cluster's children and of their children."""
        return [
            descendant
            for child in self.children.get(position, ())
            for descendant in (child, *self.list_descendants(child))
        ]

    @cached_property
    def rollup_parents(self) -> list[int]:
        """Return the positions of the parents that have no seeds."""
        return [parent for parent in self.children if not self.clusters[parent].seed_words]

    @cached_property
    def subclusters(self) -> list[int]:
        """Return the positions of the children whose parent has seeds."""
        return [
            position
            for position, ancestors in enumerate(self.ancestors)
            if ancestors and ancestors[-1] not in self.rollup_parents
        ]

    @cached_property
    def flat_positions(self) -> list[int]:
        """Return the positions of the clusters that are neither roll-up parents nor subclusters."""
        return [
            position
            for position in range(len(self))
            if position not in self.rollup_parents and position not in self.subclusters
        ]

    @cached_property
    def flat(self) -> "Seeds":
        """Return the clusters at `flat_positions`, as seeds without a hierarchy.

        Documents are assigned to these, and the hierarchy is applied afterwards. A subcluster
        counts as merged into its parent, so that its labels apply to the parent. The child
        of a roll-up parent inherits that parent's exclusions.
        """
        if not self.children:
            return self
        clusters = []
        for position in self.flat_positions:
            cluster = self.clusters[position]
            inherited = self[cluster.parent].words if cluster.parent else ()
            absorbed = self.get_family_keys(position)[1:]
            clusters.append(
                replace(cluster, words=cluster.words + inherited, absorbed=absorbed, parent="")
            )
        return replace(self, clusters=tuple(clusters))

    @property
    def labellable_names(self) -> dict[int, str]:
        """Return, by position, the names of the clusters that a user can say yes or no to."""
        return {
            position: name
            for position, name in enumerate(self.names)
            if position not in self.rollup_parents
        }

    def get_family_keys(self, position: int) -> tuple[int, ...]:
        """Return the cluster's own key, then its absorbed keys and those of its descendants."""
        family = [position, *self.list_descendants(position)]
        return tuple(key for member in family for key in self.clusters[member].keys)

    def list_possible_parents(self, key: int) -> list[str]:
        """Return the names to offer as a parent for the cluster with this key.

        They are the parents that can take it, and the other clusters that stand on their own.
        """
        position = self.position_by_key[key]
        if position in self.rollup_parents:
            return []
        parents = self.rollup_parents if position in self.children else self.children
        return [
            cluster.name
            for other, cluster in enumerate(self.clusters)
            if other != position
            and (other in parents if other in self.children else not cluster.parent)
        ]

    def explain_unsplittable(self, key: int) -> str:
        """Return why subclusters could not share out this cluster's documents, or else ""."""
        cluster = self.get_cluster(key)
        position = self.position_by_key[key]
        if position in self.rollup_parents:
            return f'"{cluster.name}" only adds up the clusters under it. Split one of those.'
        if position in self.children:
            return f'"{cluster.name}" has parts already. Remove them to split it afresh.'
        if position in self.subclusters:
            return (
                f'"{cluster.name}" is a part of "{cluster.parent}", and a part cannot be split. '
                f'For finer parts, remove these and split "{cluster.parent}" into more.'
            )
        if not cluster.seed_words:
            # It would become a roll-up parent, whose children are found in the whole collection.
            return f'"{cluster.name}" needs a seed word before it can be split.'
        return ""

    # Edits.

    def add_cluster(self, name: str, words: Iterable[str] = (), parent: str = "") -> "Seeds":
        """Return a copy with one more cluster, whose name must be new."""
        self._check_name_is_unused(name)
        return replace(self, clusters=(*self.clusters, Cluster(name, tuple(words), parent=parent)))

    def edit_cluster(self, key: int, **changes: Any) -> "Seeds":
        """Return a copy with some fields of one cluster changed. Children follow a rename."""
        edited = replace(self.get_cluster(key), **changes)
        if "name" in changes:
            self.remove_cluster(key)._check_name_is_unused(edited.name)
        clusters = self._move_children(key, new_parent=edited.name)
        return replace(
            self, clusters=tuple(edited if cluster.key == key else cluster for cluster in clusters)
        )

    def set_number(self, key: int, typed_number: str) -> "Seeds":
        """Return a copy in which a cluster has this number, which no other may have."""
        numbered = set_typed_number(self.get_cluster(key), typed_number)
        return self.edit_cluster(key, number=numbered.number, is_number_chosen=True)

    def adopt_numbers(self, present: "Seeds") -> "Seeds":
        """Return these earlier clusters, such as a run's, with the numbers that they have now.

        A cluster that was removed keeps its last number, unless the user has since given that to
        another of these clusters. It then gets one that was never used.
        """
        latest = dict(self.number_history) | dict(present.number_history)
        if all(latest[cluster.key] == cluster.number for cluster in self.clusters):
            return self
        present_keys = {cluster.key for cluster in present.clusters}
        keys = [cluster.key for cluster in self.clusters]
        # Of two keys with one number the later remains, so the present clusters come last.
        owners = {latest[key]: key for key in sorted(keys, key=present_keys.__contains__)}
        numbers = {key: number for number, key in owners.items()}
        return replace(
            self,
            clusters=tuple(
                replace(cluster, number=numbers.get(cluster.key)) for cluster in self.clusters
            ),
            number_history=self.number_history + present.number_history,
        )

    def remove_cluster(self, key: int) -> "Seeds":
        """Return a copy without the cluster. Its children stay, and move up a level."""
        parent_by_key = {cluster.key: cluster.parent for cluster in self.clusters}
        clusters = self._move_children(key, new_parent=parent_by_key.get(key, ""))
        return replace(self, clusters=tuple(cluster for cluster in clusters if cluster.key != key))

    def merge_clusters(self, key: int, into: int, reopened: Iterable[int] = ()) -> "Seeds":
        """Return a copy in which the cluster with the key `into` absorbs the one with `key`.

        It gains the other's words and note, and through the absorbed key its
        labels. `reopened` has the ids of the documents whose "no" label must not carry over.
        """
        source, target = self.get_cluster(key), self.get_cluster(into)
        source_is_parent = self.position_by_key[key] in self.children
        target_is_rollup_parent = self.position_by_key[into] in self.rollup_parents
        if source_is_parent or target_is_rollup_parent:
            raise SD2CError("A parent cannot be merged. Merge the clusters that stand under it.")
        distinct_notes = dict.fromkeys(note for note in (target.note, source.note) if note)
        return self.remove_cluster(key).edit_cluster(
            into,
            words=target.words + source.words,
            note=" / ".join(distinct_notes),
            absorbed=(*target.absorbed, key, *source.absorbed),
            reopened=(*target.reopened, *source.reopened, *reopened),
        )

    def split_cluster(self, key: int, subclusters: "Seeds") -> "Seeds":
        """Return a copy with `subclusters` added as children that share out its documents."""
        if obstacle := self.explain_unsplittable(key):
            raise SD2CError(obstacle)
        parent = self.get_cluster(key).name
        seeds = self
        for subcluster in subclusters.clusters:
            name = seeds.make_unused_name(subcluster.name)
            seeds = seeds.add_cluster(name, subcluster.words, parent=parent)
        return seeds

    def add_clusters(self, new: "Seeds") -> "Seeds":
        """Return a copy that also has the clusters of `new`.

        A new cluster with an old one's name is that cluster. It adds its words to the old ones,
        and whichever options it sets replace the old ones.
        """
        by_name = {cluster.name.casefold(): cluster for cluster in self.clusters}
        for cluster in new.clusters:
            old = by_name.get(cluster.name.casefold(), Cluster(cluster.name))
            by_name[cluster.name.casefold()] = replace(
                old,
                words=old.words + cluster.words,
                note=cluster.note or old.note,
                strictness=old.strictness if cluster.strictness is None else cluster.strictness,
                parent=cluster.parent or old.parent,
                **_choose_number(old, cluster),
            )
        return replace(self, clusters=tuple(by_name.values()))

    def replace_clusters(self, new: "Seeds", keep_locked: bool = False) -> "Seeds":
        """Return a copy with the clusters of `new` in place of these.

        A new cluster with an old one's name takes over its key, and so its labels, and also its
        number unless the user gave another. With `keep_locked`, the locked clusters stay first,
        without parents, and a new cluster with one of their names is left out.
        """
        old_by_name = {cluster.name.casefold(): cluster for cluster in self.clusters}
        locked = self.locked_clusters if keep_locked else []
        clusters = [replace(cluster, parent="") for cluster in locked]
        for cluster in new.clusters:
            old = old_by_name.get(cluster.name.casefold(), Cluster(cluster.name))
            if old not in locked:
                heir = replace(cluster, key=old.key, absorbed=old.absorbed, reopened=old.reopened)
                clusters.append(replace(heir, **_choose_number(old, cluster)))
        return replace(self, clusters=tuple(clusters))

    def _move_children(self, key: int, new_parent: str) -> list[Cluster]:
        """Return all clusters, with the children of `key` under the name `new_parent`."""
        old_names = [cluster.name for cluster in self.clusters if cluster.key == key]
        return [
            replace(cluster, parent=new_parent) if cluster.parent in old_names else cluster
            for cluster in self.clusters
        ]

    def _check_name_is_unused(self, name: str) -> None:
        name = collapse_spaces(name)
        if self.make_unused_name(name) != name:
            raise SD2CError(f'There is already a cluster "{name}". Choose another name.')


def _choose_number(old: Cluster, new: Cluster) -> dict[str, Any]:
    """Return the fields for the number of a cluster that comes from another list.

    That list's automatic numbers only count its own clusters, so they mean nothing here.
    """
    source = new if new.is_number_chosen else old
    return {"number": source.number, "is_number_chosen": source.is_number_chosen}


def _make_family(name: str, value: Any, parent: str) -> list[Cluster]:
    """Build the clusters of one entry of the user's dict, whose value may be such a dict again."""
    if not (isinstance(value, Mapping) and value):
        return [_make_cluster(name, value, parent)]
    family = []
    has_own_entry = False
    for member, seeds in value.items():
        is_own_entry = collapse_spaces(str(member)).casefold() == collapse_spaces(name).casefold()
        has_own_entry |= is_own_entry
        family += _make_family(str(member), seeds, parent=parent if is_own_entry else name)
    if parent and not has_own_entry:
        # A parent that is not listed would be created at the top level, and not under its own.
        family.append(Cluster(name, parent=parent))
    return family


def _make_cluster(name: str, seeds: Any, parent: str) -> Cluster:
    """Build a cluster from one entry of the user's dict, without missing values such as NaN."""
    if isinstance(seeds, str | Mapping) or not isinstance(seeds, Iterable):
        raise SD2CError(f'Give the seeds of "{name}" as a list, such as ["team", "match"].')
    words = tuple(str(seed) for seed in seeds if pd.isna(seed) is not True)
    return Cluster(name, words, parent=parent)
