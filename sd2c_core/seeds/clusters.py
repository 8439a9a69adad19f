"""The user's clusters, their seed words, and their corrections."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import Any

from sd2c_core.base.errors import SD2CError, quoted
from sd2c_core.base.settings import MAX_CLUSTERS

COLOURS = 20
"""The size of the palette. A new key avoids the colours in use."""
NO_CLUSTER = ""
"""A correction to this says that the document belongs in none of the user's clusters."""


def is_exclusion(seed: str) -> bool:
    return seed.startswith("-") and len(seed) > 1


@dataclass(frozen=True)
class Cluster:
    name: str
    words: tuple[str, ...] = ()
    """As typed: words, phrases, wild* and -excluded."""
    note: str = ""
    strictness: float | None = None
    """From 0, anything related, to 1, only my words. None follows the settings."""
    locked: bool = False
    key: int = -1
    """Stays through renames and edits; it picks the colour."""

    @property
    def wanted(self) -> tuple[str, ...]:
        return tuple(word for word in self.words if not is_exclusion(word))

    @property
    def excluded(self) -> tuple[str, ...]:
        return tuple(word[1:].strip(' "') for word in self.words if is_exclusion(word))


@dataclass(frozen=True)
class Seeds:
    clusters: tuple[Cluster, ...] = ()
    corrections: Mapping[int, str] = field(default_factory=dict)
    """From a document's id to the name of its cluster."""
    keys_used: int = field(default=0, compare=False)
    """A removed cluster's key is not given out again, or a new one would inherit its past."""

    def __post_init__(self) -> None:
        if len(self.clusters) > MAX_CLUSTERS:
            raise SD2CError(
                f"There are {len(self.clusters):,} clusters; the limit is {MAX_CLUSTERS}."
            )
        keys = [cluster.key for cluster in self.clusters if cluster.key >= 0]
        first = max([self.keys_used, *(key + 1 for key in keys)])
        colours = {key % COLOURS for key in keys} if len(self.clusters) <= COLOURS else set()
        free = (key for key in count(first) if key % COLOURS not in colours)
        tidy = tuple(
            replace(
                cluster,
                name=" ".join(cluster.name.split()),
                words=tuple(dict.fromkeys(" ".join(w.split()) for w in cluster.words if w.strip())),
                key=cluster.key if cluster.key >= 0 else next(free),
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

    def unused_name(self, wanted: str) -> str:
        taken = {name.casefold() for name in self.names}
        tries = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
        return next(name for name in tries if name.casefold() not in taken)

    def added(self, name: str, words: Iterable[str] = ()) -> "Seeds":
        return replace(self, clusters=(*self.clusters, Cluster(name, tuple(words))))

    def edited(self, old_name: str, /, **changes: Any) -> "Seeds":
        clusters = tuple(replace(c, **changes) if c.name == old_name else c for c in self.clusters)
        new_name = " ".join(changes.get("name", old_name).split())
        return Seeds(clusters, self._redirected(old_name, new_name), self.keys_used)

    def removed(self, name: str) -> "Seeds":
        corrections = {id_: to for id_, to in self.corrections.items() if to != name}
        return Seeds(tuple(c for c in self.clusters if c.name != name), corrections, self.keys_used)

    def merged(self, name: str, into: str) -> "Seeds":
        joined = self.edited(into, words=self[into].words + self[name].words)
        return replace(joined, corrections=self._redirected(name, into)).removed(name)

    def split(self, name: str, parts: "Seeds") -> "Seeds":
        exclusions = tuple(filter(is_exclusion, self[name].words))
        seeds = self.removed(name)
        for part in parts.clusters:
            seeds = seeds.added(seeds.unused_name(f"{name} / {part.name}"), part.words + exclusions)
        return seeds

    def replaced_by(self, new: "Seeds") -> "Seeds":
        """Other clusters in place of these; those of the same name keep colour and corrections."""
        keys = {cluster.name: cluster.key for cluster in self.clusters}
        clusters = tuple(replace(c, key=keys.get(c.name, -1)) for c in new.clusters)
        kept = {id_: to for id_, to in self.corrections.items() if to in (*new.names, NO_CLUSTER)}
        return Seeds(clusters, kept, self.keys_used)

    def corrected(self, document_ids: Iterable[int], to: str) -> "Seeds":
        moved = dict.fromkeys(map(int, document_ids), to)
        return replace(self, corrections={**self.corrections, **moved})

    def _redirected(self, old: str, new: str) -> dict[int, str]:
        return {id_: new if to == old else to for id_, to in self.corrections.items()}

    def to_json(self) -> dict[str, Any]:
        corrections = {f"{id_:016x}": to for id_, to in self.corrections.items()}
        clusters = [asdict(cluster) for cluster in self.clusters]
        return {"clusters": clusters, "corrections": corrections, "keys_used": self.keys_used}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Seeds":
        clusters = tuple(Cluster(**cluster) for cluster in stored["clusters"])
        corrections = {int(id_, 16): to for id_, to in stored["corrections"].items()}
        return cls(clusters, corrections, stored["keys_used"])
