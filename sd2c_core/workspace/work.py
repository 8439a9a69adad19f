"""The background work of a study: asking for it, finding it again, and stopping it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from sd2c_core.analysis.changes import changes_between
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.settings import Settings
from sd2c_core.features.choosing import names_sentence_encoder
from sd2c_core.features.sentences import OFFERS
from sd2c_core.features.word2vec import TRAINED_HERE
from sd2c_core.models.files import pack_model
from sd2c_core.models.model import Model
from sd2c_core.models.run import MapOptions, Run
from sd2c_core.reading.corpus import Corpus, View
from sd2c_core.reading.demo import DEMO_NAME, DEMO_SEEDS, demo_table
from sd2c_core.seeds.syntax import parse_seeds
from sd2c_core.workspace.jobs.queue import Asked, Job, Queue
from sd2c_core.workspace.jobs.requests import (
    Application,
    Encoding,
    Evaluation,
    MapDrawing,
    OwnMapDrawing,
    Restarts,
    ToneReading,
    Training,
    WaveSorting,
)
from sd2c_core.workspace.study import Study, studies_of

NAMED_ENCODERS = ("auto", "words", "lsa", *TRAINED_HERE, *OFFERS)
_NAMED_ONLY = (
    "This app is open to other machines, so it loads no encoder from a path or by a free name."
)


@dataclass(frozen=True)
class Work:
    queue: Queue
    study: Study
    any_encoder: bool = True
    """False where others can reach the app: a path or a free name could then read any file."""

    def train(self) -> Job[Training]:
        """It waits behind a training with other inputs, and joins one with the same."""
        study = self.study
        with study.collection.locked():
            inputs, restored = study.inputs, study.seed_set.step.restored_run
        self._check_encoder(inputs.settings)
        return self.queue.submit(Training(study.collection.id, study.id, inputs, restored))

    def trainings(self) -> list[Job[Training]]:
        """Those that wait or run, or else the last."""
        jobs = self._find(Training, seed_set=self.study.id)
        return [job for job in jobs if job.status().is_active] or jobs[-1:]

    @property
    def is_training(self) -> bool:
        return any(job.status().is_active for job in self.trainings())

    def cancel_training(self) -> None:
        for job in reversed(self.trainings()):
            job.cancel()

    def use_encoder(self, name: str) -> None:
        """A sentence encoder starts on its download and on the documents at once."""
        self._check_encoder(self.study.settings.changed({"encoder": name}))
        self.study.set(encoder=name)
        inputs = self.study.inputs
        for job in self._find(Encoding):
            if job.request.settings.encoder != name and job.status().is_active:
                job.cancel()
        if names_sentence_encoder(name):
            self.queue.submit(Encoding(self.study.collection.id, inputs.view, inputs.settings))

    def encoding(self) -> Job[Encoding] | None:
        """The last one, if it is for the encoder in use and no run has been trained since."""
        job = self._last(Encoding)
        if job is None or job.request.settings.encoder != self.study.settings.encoder:
            return None
        return job if job.status().is_active or job.id > self.study.history.newest else None

    def evaluate(
        self, column: str, methods: list[str], runs: int, simulate: bool
    ) -> Job[Evaluation]:
        study, inputs = self.study, self.study.inputs
        self._check_encoder(inputs.settings)
        asked = Evaluation(study.collection.id, study.id, inputs, column, methods, runs, simulate)
        return self.queue.submit(asked)

    def evaluation(self) -> Job[Evaluation] | None:
        return self._last(Evaluation, seed_set=self.study.id)

    def changes_since(self, evaluation: Job[Evaluation]) -> list[str]:
        """Why its scores are out of date, if they are."""
        history = self.study.history
        changes = changes_between(evaluation.request.inputs, self.study.inputs)
        if history.newest > evaluation.id:
            changes.append(f"{history.name(history.newest)} was trained after it")
        return changes

    def draw_map(self, run: Run, options: MapOptions) -> Job[MapDrawing]:
        return self.queue.submit(MapDrawing(self.study.collection.id, run.id, options))

    def map_drawing(self, run: Run, options: MapOptions) -> Job[MapDrawing] | None:
        return self._last(MapDrawing, run=run.id, options=options)

    def own_map_drawing(self, wanted: OwnMapDrawing) -> Job[OwnMapDrawing] | None:
        return self._last(OwnMapDrawing, view=wanted.view, text=wanted.text, options=wanted.options)

    def measure_stability(self, run: Run) -> Job[Restarts]:
        self._check_encoder(run.settings)
        return self.queue.submit(Restarts(self.study.collection.id, run.id))

    def restarts(self, run: Run) -> Job[Restarts] | None:
        return self._last(Restarts, run=run.id)

    def read_tone(self, run: Run) -> Job[ToneReading]:
        return self.queue.submit(ToneReading(self.study.collection.id, run.id))

    def tone_reading(self) -> Job[ToneReading] | None:
        return self._last(ToneReading)

    def add_wave(self, table: pd.DataFrame, name: str) -> list[str]:
        """The newest run's model sorts it. Gives notes on its columns."""
        collection, history = self.study.collection, self.study.history
        if (run := history.run(history.newest)) is None or run.model.head is None:
            raise SD2CError("Train first, so that there is a model to sort the new wave by.")
        self._check_encoder(run.settings)
        notes = collection.add_wave(table, name)
        self.queue.submit(WaveSorting(collection.id, run.id, collection.view.waves))
        return notes

    def wave_sorting(self) -> Job[WaveSorting] | None:
        return self._last(WaveSorting, waves=self.study.collection.view.waves)

    def apply(self, model: Model, name: str) -> Job[Application]:
        self._check_encoder(model.settings)
        if not self.any_encoder:
            require_offered_encoder(model)
        collection = self.study.collection
        asked = Application(collection.id, collection.view, name)
        return self.queue.submit(asked, pack_model(model))

    def application(self) -> Job[Application] | None:
        return self._last(Application)

    def _find(self, kind: type[Asked], **about: Any) -> list[Job[Asked]]:
        return self.queue.find(kind, collection=self.study.collection.id, **about)

    def _last(self, kind: type[Asked], **about: Any) -> Job[Asked] | None:
        return next(reversed(self._find(kind, **about)), None)

    def _check_encoder(self, settings: Settings) -> None:
        if settings.encoder not in NAMED_ENCODERS and not self.any_encoder:
            raise SD2CError(_NAMED_ONLY)


def require_offered_encoder(model: Model) -> None:
    """A model from elsewhere loads its encoder as soon as it labels or is taught."""
    about = model.encoder.stored()[0] if model.encoder else {}
    if about.get("kind") == "sentences" and about["name"] not in OFFERS:
        raise SD2CError(_NAMED_ONLY)


def open_demo(queue: Queue) -> Study:
    """Trains it too, unless that has been done."""
    workspace = queue.workspace
    collection = next((one for one in workspace.collections() if one.about.demo), None)
    if collection is None:
        corpus = Corpus.of(demo_table(), View(("text",)))
        collection = workspace.add_collection(DEMO_NAME, corpus, parse_seeds(DEMO_SEEDS), demo=True)
    study = studies_of(collection)[0]
    if not study.history.ids:
        Work(queue, study).train()
    return study
