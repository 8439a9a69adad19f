"""Define a run: one finished training, with its model and its result on the collection.

A run never changes. An edit to the seeds (the user's clusters with their keywords) makes a new run,
which starts from the previous one. *Unseeded* clusters are those that training found by itself. A
*view* is the choice of text columns and rows in the user's table.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from sd2c_core.assignment import Clustering, PreviousRun, flatten_clustering
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import include_if
from sd2c_core.base.notes import Note
from sd2c_core.base.settings import Settings
from sd2c_core.models.model import Model
from sd2c_core.reading import CorpusView
from sd2c_core.seeds import Seeds


@dataclass(frozen=True)
class MapOptions:
    """MapOptions are the settings of UMAP that the user can change."""

    dimensions: int = 2
    neighbours: int = 15
    min_distance: float = 0.5


@dataclass(frozen=True)
class RunInputs:
    """RunInputs are all that a run is made from; when any changes, the run is out of date."""

    view: CorpusView
    """The text columns and the rows that are read."""
    seeds: Seeds
    settings: Settings


@dataclass(frozen=True)
class Run(Clustering):
    """A Run is a clustering together with the model that made it and the story of its training."""

    settings: Settings
    model: Model
    embeddings: Array
    """(documents, code size) The autoencoder's codes."""
    unseeded_start: Array
    """(documents,) Each one's unseeded cluster, if later runs must keep it, as a removed one."""
    notes: list[Note]
    """The warnings for the user."""
    losses: list[dict[str, float]]
    """Each epoch's mean of each term of the loss."""
    device: str
    view: CorpusView = field(default_factory=CorpusView)
    coordinates: Array | None = None
    """(documents, 2) The places on the map, once it is drawn."""
    map_kind: str = ""
    """Either "UMAP" or the name of the quicker map that stands in for it."""
    top_words: list[list[str]] = field(default_factory=list)
    id: str = ""
    previous_id: str = ""
    """The id of the run that this one started from."""
    seed_set: str = ""
    """The id of the seed set that it belongs to."""
    created: str = ""
    applied: bool = False
    """True if its model was trained on another collection, and only applied to this one."""
    label_digests: dict[int, str] = field(default_factory=dict)
    """A hash of the labels that each cluster was trained with, by its key."""
    doubts: dict[str, str] = field(default_factory=dict)
    """By a language model's name, why its labels should not be trusted. This is never stored."""

    @property
    def reliability_warning(self) -> str:
        """Return what must be said wherever its counts are shown, or a blank."""
        too_brief = include_if(
            any(note.kind == "short schedule" for note in self.notes),
            f"These counts are unreliable: {self.settings.method} was trained too briefly.",
        )
        return " ".join([*too_brief, *self.doubts.values(), *self._list_lock_warnings()])

    def _list_lock_warnings(self) -> list[str]:
        """Say where a lock has kept a language model's labels that the other rows lack."""
        locks, warnings = self.model.locks, []
        readers = self.model_labels.readers if self.model_labels else ()
        for cluster in self.seeds.locked_clusters:
            if locks is None or not cluster.locked_with:
                continue
            kept = f'"{cluster.name}" is locked with the labels of {", ".join(cluster.locked_with)}'
            if not set(cluster.locked_with) <= set(readers):
                warnings.append(f"{kept}, which stay there until it is unlocked and trained again.")
            elif not np.isin(self.document_ids, locks.ids).all():
                warnings.append(
                    f"{kept}, but SD2C alone sorts the newer rows. Do not compare them."
                )
        return warnings

    def attach_view(self, view: CorpusView) -> "Run":
        """Record the rows and columns that it read, so that its model looks for the same ones."""
        return replace(self, view=view, model=replace(self.model, text_columns=view.text_columns))

    def adopt_numbers(self, present: Seeds) -> "Run":
        """Return the run, and its model, with the numbers that its clusters have now."""
        seeds = self.seeds.adopt_numbers(present)
        if seeds is self.seeds:
            return self
        return replace(self, seeds=seeds, model=replace(self.model, seeds=seeds))

    def to_previous(self) -> PreviousRun:
        """Return the part of this run that the next one starts from."""
        return PreviousRun(
            clustering=flatten_clustering(self),
            settings=self.settings,
            unseeded_numbers=self.model.unseeded_numbers,
            unseeded_start=self.unseeded_start,
            min_proba=self.model.assigner.gate.min_proba,
            label_digests=self.label_digests,
        )
