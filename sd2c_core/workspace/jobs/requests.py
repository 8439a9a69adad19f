"""The jobs that can be asked for. `tasks.py` carries each one out.

A request holds a copy of its inputs, so that editing on does not change a job that waits.
"""

from dataclasses import dataclass
from typing import Literal

from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.models.run import Inputs, MapOptions
from sd2c_core.reading.corpus import View


@dataclass(frozen=True)
class Training:
    collection: str
    seed_set: str
    inputs: Inputs
    restored_run: str = ""
    kind: Literal["train"] = "train"


@dataclass(frozen=True)
class Encoding:
    """Downloads a sentence encoder if needed, and caches its vectors."""

    collection: str
    view: View
    settings: Settings
    kind: Literal["encode"] = "encode"


@dataclass(frozen=True)
class Evaluation:
    collection: str
    seed_set: str
    inputs: Inputs
    column: str
    methods: list[str]
    runs: int
    simulate: bool
    kind: Literal["evaluate"] = "evaluate"


@dataclass(frozen=True)
class MapDrawing:
    collection: str
    run: str
    options: MapOptions
    kind: Literal["map"] = "map"


@dataclass(frozen=True)
class OwnMapDrawing:
    collection: str
    view: View
    text: TextSettings
    options: MapOptions
    kind: Literal["own map"] = "own map"


@dataclass(frozen=True)
class Restarts:
    collection: str
    run: str
    kind: Literal["stability"] = "stability"


@dataclass(frozen=True)
class ToneReading:
    collection: str
    run: str
    kind: Literal["tone"] = "tone"


@dataclass(frozen=True)
class WaveSorting:
    """By the model of `run`."""

    collection: str
    run: str
    waves: tuple[str, ...]
    kind: Literal["wave"] = "wave"


@dataclass(frozen=True)
class Application:
    """Of the model in the job's attachment."""

    collection: str
    view: View
    name: str
    kind: Literal["apply"] = "apply"


Request = (
    Training
    | Encoding
    | Evaluation
    | MapDrawing
    | OwnMapDrawing
    | Restarts
    | ToneReading
    | WaveSorting
    | Application
)
