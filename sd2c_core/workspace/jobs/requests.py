"""Define the requests for background jobs, which the app writes and the worker process reads.

A request holds a copy of its inputs, so that later edits do not change a job that is waiting. It is
stored as JSON: the fields' names are the keys, and `kind` tells the reader which class it is.

The fields `collection`, `seed_set` and `run` are ids. A *collection* is a table of texts, a *seed
set* is one saved list of clusters for it with their *seeds* (the user's keywords), and a *run* is
one finished training. A `view` is a choice of text columns and rows in the collection's table, and
`inputs` are a view with seeds and settings. `on_cpu` overrules the settings' device, for a second
try after the GPU has failed.
"""

from dataclasses import dataclass
from typing import Literal

from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.models import MapOptions, RunInputs
from sd2c_core.reading import CorpusView


@dataclass(frozen=True)
class TrainRequest:
    """A TrainRequest asks for a new run to be trained and saved."""

    collection: str
    seed_set: str
    inputs: RunInputs
    restored_run: str = ""
    """The id of an older run to warm-start from. Blank means the newest when the job starts."""
    kind: Literal["train"] = "train"


@dataclass(frozen=True)
class EncodeRequest:
    """An EncodeRequest asks for a sentence encoder to be downloaded and its vectors cached."""

    collection: str
    view: CorpusView
    settings: Settings
    """The settings that name the encoder."""
    kind: Literal["encode"] = "encode"


@dataclass(frozen=True)
class EvaluateRequest:
    """An EvaluateRequest asks for methods to be scored against a column of true labels."""

    collection: str
    seed_set: str
    inputs: RunInputs
    column: str
    """The column that holds the true labels."""
    methods: list[str]
    runs: int
    """How many times each method is trained, with different random states."""
    simulate: bool
    """Whether the seeds are derived from the labels, in place of the user's."""
    on_cpu: bool = False
    kind: Literal["evaluate"] = "evaluate"


@dataclass(frozen=True)
class RunMapRequest:
    """A RunMapRequest asks for a UMAP of the documents in a trained run's embedding."""

    collection: str
    run: str
    options: MapOptions
    kind: Literal["map"] = "map"


@dataclass(frozen=True)
class CollectionMapRequest:
    """A CollectionMapRequest asks for a UMAP of the documents that needs no seeds and no run."""

    collection: str
    view: CorpusView
    text: TextSettings
    options: MapOptions
    kind: Literal["own map"] = "own map"


@dataclass(frozen=True)
class StabilityRequest:
    """A StabilityRequest asks how much a run's clusters vary over random restarts."""

    collection: str
    run: str
    on_cpu: bool = False
    kind: Literal["stability"] = "stability"


@dataclass(frozen=True)
class ToneRequest:
    """A ToneRequest asks for the sentiment of each passage that mentions a cluster of a run."""

    collection: str
    run: str
    on_cpu: bool = False
    kind: Literal["tone"] = "tone"


@dataclass(frozen=True)
class WaveRequest:
    """A WaveRequest asks for a run's model to assign the rows of files that were added later."""

    collection: str
    run: str
    waves: tuple[str, ...]
    """The ids of all the later files ("waves") that the new run covers."""
    on_cpu: bool = False
    kind: Literal["wave"] = "wave"


@dataclass(frozen=True)
class ApplyModelRequest:
    """An ApplyModelRequest asks for the model in the job's attachment to assign the documents."""

    collection: str
    view: CorpusView
    name: str
    """The name of the model's file, as the user knows it."""
    on_cpu: bool = False
    kind: Literal["apply"] = "apply"


@dataclass(frozen=True)
class ModelRequest:
    """A ModelRequest records that a language model is being asked, by a thread of the app.

    It holds neither an address nor a key, so nothing can be sent on the strength of a stored file.
    """

    collection: str
    seed_set: str
    purpose: str
    """What the model is asked for, such as "labels"."""
    model: str
    budget: int | None = None
    """For a reading, the number of different texts at which it stops."""
    kind: Literal["model"] = "model"


JobRequest = (
    TrainRequest
    | EncodeRequest
    | EvaluateRequest
    | RunMapRequest
    | CollectionMapRequest
    | StabilityRequest
    | ToneRequest
    | WaveRequest
    | ApplyModelRequest
    | ModelRequest
)
