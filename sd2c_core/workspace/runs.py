"""A run as a folder. Maps that are drawn later are added beside it."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.atomic import written_whole
from sd2c_core.base.errors import explained
from sd2c_core.base.settings import Settings
from sd2c_core.models.files import load_model, save_model
from sd2c_core.models.run import MapOptions, Run
from sd2c_core.models.stored import arrays_of, read_arrays, read_json, write_arrays, write_json
from sd2c_core.reading.corpus import View
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting.deciding import Assignment

_PLAIN_FIELDS = (
    "names",
    "notes",
    "losses",
    "device",
    "map_kind",
    "top_words",
    "parent",
    "seed_set",
    "created",
)


@dataclass(frozen=True)
class RunSummary:
    id: str
    created: str
    parent: str
    seed_set: str
    seeds: Seeds
    settings: Settings


def save_run(run: Run, folder: Path) -> None:
    manifest = {name: getattr(run, name) for name in _PLAIN_FIELDS}
    manifest |= {
        "seeds": run.seeds.to_json(),
        "settings": run.settings.flat(),
        "view": asdict(run.view),
    }
    with written_whole(folder) as draft:
        write_arrays(draft, arrays_of(run, "run") | arrays_of(run.assignment, "assignment"))
        save_model(run.model, draft / "model")
        write_json(draft / "run.json", "run", manifest)


def load_run(folder: Path) -> Run:
    stored = read_json(folder / "run.json", "run")
    with explained(f'The run at "{folder}" is damaged'):
        values = {name: stored[name] for name in _PLAIN_FIELDS} | read_arrays(folder, "run")
        if (finished := load_map(folder, MapOptions())) is not None:
            values |= {"coordinates": finished, "map_kind": "UMAP"}
        return Run(
            seeds=Seeds.from_json(stored["seeds"]),
            assignment=Assignment(**read_arrays(folder, "assignment")),
            settings=Settings().changed(stored["settings"]),
            model=load_model(folder / "model"),
            view=View.from_json(stored["view"]),
            id=folder.name,
            **values,
        )


def load_summary(folder: Path) -> RunSummary:
    stored = read_json(folder / "run.json", "run")
    with explained(f'The run at "{folder}" is damaged'):
        seeds, settings = Seeds.from_json(stored["seeds"]), Settings().changed(stored["settings"])
        return RunSummary(
            folder.name, stored["created"], stored["parent"], stored["seed_set"], seeds, settings
        )


def save_map(folder: Path, options: MapOptions, coordinates: Array) -> None:
    with written_whole(map_path(folder, options)) as draft:
        np.save(draft, coordinates)


def load_map(folder: Path, options: MapOptions) -> Array | None:
    path = map_path(folder, options)
    return np.load(path, allow_pickle=False) if path.exists() else None


def map_path(folder: Path, options: MapOptions) -> Path:
    return folder / f"map-{options.dimensions}d-{options.neighbours}-{options.min_distance:.2f}.npy"


def save_stability(folder: Path, overlaps: list[float]) -> None:
    with written_whole(folder / "stability.npy") as draft:
        np.save(draft, np.array(overlaps))


def load_stability(folder: Path) -> list[float] | None:
    path = folder / "stability.npy"
    return np.load(path, allow_pickle=False).tolist() if path.exists() else None
