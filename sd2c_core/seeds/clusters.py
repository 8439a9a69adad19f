"""The user's clusters, their seed words, and their corrections."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

from sd2c_core.base.errors import Gone, SD2CError, quoted
from sd2c_core.base.settings import MAX_CLUSTERS

COLOURS = 20
"""The size of the palette. A new key avoids the colours in use."""
NO_CLUSTER = -1
"""In place of a key: the user says that the document belongs in none of their clusters."""


def is_exclusion(seed: str) -> bool:
    return seed.startswith("-") and len(seed) > 1


def unused(wanted: str, names: Iterable[str]) -> str:
    taken = {name.casefold() for name in names}
    tries = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
    return next(name for name in tries if name.casefold() not in taken)


@dataclass(frozen=True)
class Cluster:
    name: str
    words: tuple[str, ...] = ()
    """As typed: words, phrases, wild* and -excluded."""
    note: str = ""
    strictness: float | None = None
    """From 0, anything related, to 1, only my words. None follows the settings."""
    locked: bool = False
    key: int = NO_CLUSTER
    """Its one identity, through renames and edits; it picks the colour. `Seeds` gives it out."""
    absorbed: tuple[int, ...] = ()
    """The keys of the clusters that were merged into it."""
    reopened: tuple[int, ...] = ()
    """Documents that had a no for one of those, but were found in another."""

    @property
    def keys(self) -> tuple[int, ...]:
        return self.key, *self.absorbed

    @property
    def wanted(self) -> tuple[str, ...]:
        return tuple(word for word in self.words if not is_exclusion(word))

    @property
    def excluded(self) -> tuple[str, ...]:
        return tuple(word[1:].strip(' "') for word in self.words if is_exclusion(word))


@dataclass(frozen=True)
class Seeds:
    clusters: tuple[Cluster, ...] = ()
    corrections: Mapping[int, int] = field(default_factory=dict)
    """From a document's id to a cluster's key. It has no effect while that cluster is absent."""
    keys_used: int = field(default=0, compare=False)
    """A removed cluster's key is not given out again, or a new one would inherit its past."""

    def __post_init__(self) -> None:
        if len(self.clusters) > MAX_CLUSTERS:
            raise SD2CError(
                f"There are {len(self.clusters):,} clusters; the limit is {MAX_CLUSTERS}."
            )
        keys = [cluster.key for cluster in self.clusters if cluster.key != NO_CLUSTER]
        first = max([self.keys_used, *(key + 1 for key in keys)])
        colours = {key % COLOURS for key in keys} if len(self.clusters) <= COLOURS else set()
        free = (key for key in count(first) if key % COLOURS not in colours)
        tidy = tuple(
            replace(
                cluster,
                name=" ".join(cluster.name.split()),
                words=tuple(dict.fromkeys(" ".join(w.split()) for w in cluster.words if w.strip())),
                key=next(free) if cluster.key == NO_CLUSTER else cluster.key,
            )
            for cluster in self.clusters
        )
        object.__setattr__(self, "clusters", tidy)
        object.__setattr__(self, "keys_used", max([first, *(c.key + 1 for c in tidy)]))
        folded = [name.casefold() for name in self.names]
        if "" in folded:
            raise SD2CError("A cluster has no name. Give each cluster one.")
        if twice := [name for at, name in enumerate(self.names) if folded[at] in folded[:at]]:
            raise SD2CError(
                f"Two clusters are named {quoted(twice[:1])}. Rename one, or join their seeds."
            )

    @classmethod
    def of(cls, words: Mapping[Any, Iterable[str]]) -> "Seeds":
        if not isinstance(words, Mapping):
            raise SD2CError('Give the seeds as a dict, such as {"sport": ["team", "match"]}.')
        for name, listed in words.items():
            if isinstance(listed, str) or not isinstance(listed, Iterable):
                raise SD2CError(f'Give the seeds of "{name}" as a list, such as ["team", "match"].')
        return cls(tuple(Cluster(str(name), tuple(map(str, ws))) for name, ws in words.items()))

    def __len__(self) -> int:
        return len(self.clusters)

    def __getitem__(self, name: str) -> Cluster:
        return self.clusters[self.names.index(name)]

    @property
    def names(self) -> list[str]:
        return [cluster.name for cluster in self.clusters]

    @property
    def locked(self) -> list[Cluster]:
        return [cluster for cluster in self.clusters if cluster.locked]

    @cached_property
    def position_of(self) -> dict[int, int]:
        """From a key to a place in `clusters`. A merged cluster's key leads to where it went."""
        merged = {key: at for at, cluster in enumerate(self.clusters) for key in cluster.absorbed}
        return merged | {cluster.key: at for at, cluster in enumerate(self.clusters)}

    @cached_property
    def corrections_in_force(self) -> dict[int, int]:
        """Those whose cluster is here, by the key that it has now."""
        now = {key: self.clusters[at].key for key, at in self.position_of.items()}
        now[NO_CLUSTER] = NO_CLUSTER
        return {id_: now[key] for id_, key in self.corrections.items() if key in now}

    def strictness(self, default: float) -> list[float]:
        return [default if c.strictness is None else c.strictness for c in self.clusters]

    def with_key(self, key: int) -> Cluster:
        for cluster in self.clusters:
            if cluster.key == key:
                return cluster
        raise Gone("That cluster has been removed or merged, perhaps in another tab.")

    def unused_name(self, wanted: str) -> str:
        return unused(wanted, self.names)

    def added(self, name: str, words: Iterable[str] = ()) -> "Seeds":
        self._check_unused(name)
        return replace(self, clusters=(*self.clusters, Cluster(name, tuple(words))))

    def edited(self, key: int, **changes: Any) -> "Seeds":
        new = replace(self.with_key(key), **changes)
        if "name" in changes:
            self.removed(key)._check_unused(new.name)
        return replace(self, clusters=tuple(new if c.key == key else c for c in self.clusters))

    def removed(self, key: int) -> "Seeds":
        return replace(self, clusters=tuple(c for c in self.clusters if c.key != key))

    def merged(self, key: int, into: int, reopened: Iterable[int] = ()) -> "Seeds":
        source, target = self.with_key(key), self.with_key(into)
        notes = dict.fromkeys(filter(None, (target.note, source.note)))
        return self.removed(key).edited(
            into,
            words=target.words + source.words,
            note=" / ".join(notes),
            absorbed=(*target.absorbed, key, *source.absorbed),
            reopened=(*target.reopened, *source.reopened, *reopened),
        )

    def split(self, key: int, parts: "Seeds") -> "Seeds":
        whole, seeds = self.with_key(key), self.removed(key)
        exclusions = tuple(filter(is_exclusion, whole.words))
        for part in parts.clusters:
            name = seeds.unused_name(f"{whole.name} / {part.name}")
            new = Cluster(name, part.words + exclusions, whole.note, whole.strictness)
            seeds = replace(seeds, clusters=(*seeds.clusters, new))
        return seeds

    def replaced_by(self, new: "Seeds", keep_locked: bool = False) -> "Seeds":
        """Other clusters in place of these. One of the same name stays the same cluster."""
        old = {cluster.name.casefold(): cluster for cluster in self.clusters}
        kept = self.locked if keep_locked else []
        clusters = list(kept)
        for cluster in new.clusters:
            was = old.get(cluster.name.casefold(), Cluster(cluster.name))
            if was not in kept:
                clusters.append(
                    replace(cluster, key=was.key, absorbed=was.absorbed, reopened=was.reopened)
                )
        return replace(self, clusters=tuple(clusters))

    def corrected(self, document_ids: Iterable[int], to: int) -> "Seeds":
        if to != NO_CLUSTER:
            self.with_key(to)
        moved = dict.fromkeys(map(int, document_ids), to)
        return replace(self, corrections={**self.corrections, **moved})

    def _check_unused(self, name: str) -> None:
        name = " ".join(name.split())
        if self.unused_name(name) != name:
            raise SD2CError(f'There is already a cluster "{name}". Choose another name.')
