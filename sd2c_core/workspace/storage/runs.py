"""Save a run (one finished training) as a folder, and load it again.

The folder holds `run.json`, a `.npy` file for each array, and the model in `model/`. A saved run is
never edited. Results that are computed later, which are its 2-D or 3-D maps of the documents and
its stability scores, are added as further files.

A run belongs to a *seed set*: one saved list of clusters with their *seeds* (keywords).
"""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sd2c_core.assignment import Assignment, HeldOut
from sd2c_core.base.arrays import Array
from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.errors import RemovedError
from sd2c_core.base.notes import Note
from sd2c_core.base.unreadable import UnreadableFileError, blame_file
from sd2c_core.models import MapOptions, Run, RunInputs, load_model, save_model
from sd2c_core.models.files import MANIFEST, Manifest
from sd2c_core.models.records import (
    ARRAY_FILE,
    check_array,
    collect_arrays,
    read_array,
    read_arrays,
    read_record,
    write_arrays,
    write_record,
)

RECORD_FILE = "run.json"
STABILITY_FILE = "stability.npy"
RUN_FILE = rf"run\.json|stability\.npy|map-\d+d-\d+-[\d.]+\.npy|{ARRAY_FILE}"
"""This matches the name of any file that belongs in a run's folder, beside its model."""
_ARRAYS_OF_EVERY_RUN = (
    "run.of_row run.document_ids run.embeddings run.unseeded_start assignment.cluster "
    "assignment.runner_up assignment.margin assignment.basis assignment.mentions "
    "assignment.has_seed"
).split()
_SHARED_FIELDS = (
    "names notes losses device map_kind top_words seed_set created applied label_digests".split()
)
"""The fields that have the same name in `Run` and in `RunRecord`."""


@dataclass(frozen=True)
class RunRecord:
    """A RunRecord is a run without its arrays and model. Its fields are the keys of `run.json`."""

    inputs: RunInputs
    """The rows, seeds and settings that the run was made from."""
    names: list[str]
    """The names of its clusters, the unseeded ones included."""
    notes: list[Note]
    """Messages for the user that came up in training."""
    losses: list[dict[str, float]]
    """The losses by name, at each point of training at which they were reported."""
    device: str
    """The hardware that it was trained on."""
    map_kind: str
    """How the map that was saved with it was made, such as "UMAP"."""
    top_words: list[list[str]]
    """The most distinctive words of each cluster."""
    parent: str
    """The id of the previous run, which this one built on; blank if there was none."""
    seed_set: str
    """The id of the seed set that it belongs to."""
    created: str
    """When it was saved, in ISO 8601."""
    applied: bool
    """True if a model from another collection assigned the documents, without training."""
    label_digests: dict[int, str] = field(default_factory=dict)
    """A hash of the labels that each cluster was trained with, by its key."""
    deleted: bool = False
    """True once the user has deleted the run; only this record is then left."""
    arrays: tuple[str, ...] = ()
    """The names of the array files, by which a missing one is noticed. Earlier runs list none."""


def save_run(run: Run, folder: Path) -> None:
    """Write a run to a new folder, which appears whole or not at all."""
    arrays = collect_arrays(run, "run") | collect_arrays(run.assignment, "assignment")
    if run.held_out is not None:
        arrays |= collect_arrays(run.held_out, "held_out")
    record = RunRecord(
        inputs=RunInputs(run.view, run.seeds, run.settings),
        parent=run.previous_id,
        arrays=tuple(sorted(arrays)),
        **{name: getattr(run, name) for name in _SHARED_FIELDS},
    )
    with write_atomically(folder) as draft:
        write_arrays(draft, arrays)
        save_model(run.model, draft / "model")
        write_record(draft / RECORD_FILE, "run", record)


def load_run_record(folder: Path) -> RunRecord:
    """Read only a run's `run.json`, which is quick and also works for a deleted run."""
    return read_record(folder / RECORD_FILE, "run", RunRecord)


def check_run(folder: Path) -> None:
    """Raise if a file that the run needs is gone or damaged. Its arrays are not loaded."""
    record = load_run_record(folder)
    if record.deleted:
        return
    manifest = read_record(folder / "model" / MANIFEST, "model", Manifest)
    for name in record.arrays or _infer_array_names(folder, record, manifest):
        check_array(folder / f"{name}.npy")
    for name in manifest.arrays:
        check_array(folder / "model" / f"{name}.npy")


def load_run(folder: Path) -> Run:
    """Read a whole run, and raise `RemovedError` if it has been deleted."""
    record = load_run_record(folder)
    if record.deleted:
        raise RemovedError("That run has been deleted.")
    with blame_file(folder, f'The run at "{folder}" is damaged'):
        fields = {name: getattr(record, name) for name in _SHARED_FIELDS}
        fields |= read_arrays(folder, "run")
        # A run may be saved with a provisional map, which a UMAP that was drawn later replaces.
        final_coordinates = load_map(folder, MapOptions())
        if final_coordinates is not None:
            fields |= {"coordinates": final_coordinates, "map_kind": "UMAP"}
        if held_out := read_arrays(folder, "held_out"):
            fields["held_out"] = HeldOut(**held_out)
        run = Run(
            seeds=record.inputs.seeds,
            assignment=Assignment(**read_arrays(folder, "assignment")),
            settings=record.inputs.settings,
            model=load_model(folder / "model"),
            id=folder.name,
            previous_id=record.parent,
            **fields,
        )
        return run.attach_view(record.inputs.view)


def delete_run(folder: Path) -> None:
    """Replace a run's folder by one that holds only its record, marked as deleted.

    Its seeds and settings stay, so that the other runs keep their numbers and their history.
    """
    record = replace(load_run_record(folder), deleted=True, notes=[], losses=[], top_words=[])
    with write_atomically(folder) as draft:
        write_record(draft / RECORD_FILE, "run", record)


def save_map(folder: Path, options: MapOptions, coordinates: Array) -> None:
    """Add the (documents, dimensions) coordinates of a map to a run's folder."""
    with write_atomically(_get_map_path(folder, options)) as draft:
        np.save(draft, coordinates)


def load_map(folder: Path, options: MapOptions) -> Array | None:
    """Return the coordinates that were saved for these options, or None if there are none."""
    return _read_added_array(_get_map_path(folder, options))


def save_stability(folder: Path, overlaps: list[float]) -> None:
    """Add each seeded cluster's overlap with itself over random restarts to a run's folder."""
    with write_atomically(folder / STABILITY_FILE) as draft:
        np.save(draft, np.array(overlaps))


def load_stability(folder: Path) -> list[float] | None:
    """Return the saved overlaps, or None if the run's stability has not been measured."""
    overlaps = _read_added_array(folder / STABILITY_FILE)
    return None if overlaps is None else overlaps.tolist()


def _read_added_array(path: Path) -> Array | None:
    """Return a later result, or None if it is absent or damaged, so that it is computed again."""
    try:
        return read_array(path)
    except UnreadableFileError:
        return None


def _infer_array_names(folder: Path, record: RunRecord, manifest: Manifest) -> list[str]:
    """List the arrays of a run whose record does not: those that it has, and that it must have."""
    names = [path.stem for path in folder.iterdir() if re.fullmatch(ARRAY_FILE, path.name)]
    if manifest.mention_weights is not None:
        names += ["assignment.chances", "assignment.passage"]
        if record.inputs.seeds.subclusters:
            names.append("assignment.claims")
    if record.map_kind:
        names.append("run.coordinates")
    return sorted({*names, *_ARRAYS_OF_EVERY_RUN})


def _get_map_path(folder: Path, options: MapOptions) -> Path:
    return folder / f"map-{options.dimensions}d-{options.neighbours}-{options.min_distance:.2f}.npy"
