"""One finished training. It never changes; an edit makes a new run with this one as parent."""

from dataclasses import dataclass, field, replace

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import Settings
from sd2c_core.models.model import Model
from sd2c_core.reading.corpus import View
from sd2c_core.seeds.clusters import Cluster, Seeds
from sd2c_core.sorting.deciding import Assignment
from sd2c_core.sorting.grounding import EDITED, FREE, Inheritance
from sd2c_core.sorting.unseeded import NONE


@dataclass(frozen=True)
class MapOptions:
    dimensions: int = 2
    neighbours: int = 15
    min_distance: float = 0.5


@dataclass(frozen=True)
class Labelling:
    """Clusters for a table's rows. Duplicates are one document, and count once per row."""

    seeds: Seeds
    names: list[str]
    assignment: Assignment
    of_row: Array
    document_ids: Array

    @property
    def copies(self) -> Array:
        return np.bincount(self.of_row[self.of_row >= 0], minlength=len(self.assignment))

    @property
    def sizes(self) -> Array:
        return np.bincount(self.assignment.cluster, self.copies, len(self.names)).astype(int)

    @property
    def row_clusters(self) -> Array:
        """Each row's cluster by name; blank for a row that is empty or skipped."""
        return self.by_row(np.array(self.names, object)[self.assignment.cluster], "")

    def by_row(self, values: Array, missing: object) -> Array:
        """Each row's value from its document's."""
        padded = np.concatenate([values, np.full((1, *values.shape[1:]), missing, values.dtype)])
        return padded[np.maximum(self.of_row, -1)]

    def positions_of(self, ids: Array) -> Array:
        """Where each of these documents is in this labelling, or -1."""
        if not len(self.document_ids):
            return np.full(len(ids), -1)
        at = np.minimum(np.searchsorted(self.document_ids, ids), len(self.document_ids) - 1)
        return np.where(self.document_ids[at] == ids, at, -1)


@dataclass(frozen=True)
class Run(Labelling):
    settings: Settings
    model: Model
    embeddings: Array
    unseeded_start: Array
    notes: list[str]
    losses: list[dict[str, float]]
    device: str
    view: View = field(default_factory=View)
    coordinates: Array | None = None
    map_kind: str = ""
    top_words: list[list[str]] = field(default_factory=list)
    id: str = ""
    parent: str = ""
    seed_set: str = ""
    created: str = ""

    def bequest(self, ids: Array, seeds: Seeds, settings: Settings) -> Inheritance:
        """What a child run on the documents `ids` starts from."""
        at = self.positions_of(ids)
        known = at >= 0
        was_in = np.where(known, self.assignment.cluster[at], FREE)
        place = {cluster.key: number for number, cluster in enumerate(self.seeds.clusters)}
        locked_in, closed = np.full(len(ids), FREE), []
        had_seed = np.zeros((len(ids), len(seeds)), bool)
        for number, cluster in enumerate(seeds.clusters):
            if cluster.key in place:
                had_seed[:, number] = known & self.assignment.has_seed[at, place[cluster.key]]
            if cluster.locked and cluster.key in place:
                locked_in[was_in == place[cluster.key]] = number
                closed.append(number)

        inheritance = Inheritance(None, locked_in, tuple(closed), known, had_seed)
        shaping = ("method", "encoder", "other", "random_state", "text")
        same = all(getattr(settings, name) == getattr(self.settings, name) for name in shaping)
        words = {cluster.key: set(cluster.wanted) for cluster in self.seeds.clusters}
        # A cluster whose every seed was replaced is as good as removed.
        kept = {
            c.key
            for c in seeds.clusters
            if c.key in words and (c.locked or not words[c.key] or words[c.key] & set(c.wanted))
        }
        if not same or known.mean() < 0.9 or 2 * len(kept) < len(place):
            return inheritance  # too much has changed for the parent to be a guide

        start = np.where(known, self.unseeded_start[at], NONE)
        # A removed cluster's documents would otherwise be pressed into those that remain.
        if settings.other == "auto":
            for key in sorted(place.keys() - kept):
                start[was_in == place[key]] = start.max() + 1
        now = self._unedited_in(seeds)
        return replace(
            inheritance,
            unseeded_start=start,
            settled_in=np.where(known, now[was_in], EDITED),
            unedited=tuple(now[now != EDITED].tolist()),
        )

    def _unedited_in(self, seeds: Seeds) -> Array:
        """Each of this run's clusters as numbered in `seeds`, or EDITED; unseeded n is -n."""

        def content(cluster: Cluster, among: Seeds) -> object:
            taught = {id_ for id_, to in among.corrections.items() if to == cluster.name}
            return cluster.key, cluster.words, cluster.note, frozenset(taught)

        number = {content(cluster, seeds): at for at, cluster in enumerate(seeds.clusters)}
        seeded = [
            number.get(content(cluster, self.seeds), EDITED) for cluster in self.seeds.clusters
        ]
        return np.array([*seeded, *(-n for n in self.model.unseeded_numbers), EDITED])
