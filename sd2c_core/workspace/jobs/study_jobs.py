"""Submit, find and cancel the background jobs of one study, on behalf of the pages.

A study is one collection of texts with one of its seed sets (saved lists of clusters with their
keywords). A run is one finished training, tone is sentiment, and a wave is a later file of rows. A
page keeps no handle on a job: each time that it is drawn, it finds the job again in the queue by
what was asked for. Ids begin with the time of their making, so comparing a job's id with a run's
tells which came first.
"""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from sd2c_core.base.errors import SD2CError
from sd2c_core.base.settings import Settings
from sd2c_core.counting import list_input_changes
from sd2c_core.features import MODEL_COSTS, TRAINED_ENCODERS, is_sentence_encoder_name
from sd2c_core.findings import ReportOptions
from sd2c_core.models import MapOptions, Model, Run, pack_model
from sd2c_core.reading import DEMO_NAME, DEMO_SEEDS, Corpus, CorpusView, load_demo_table
from sd2c_core.seeds import parse_seeds
from sd2c_core.workspace.jobs.queue import DONE, UNKNOWN, Job, JobQueue, RequestT_co
from sd2c_core.workspace.jobs.requests import (
    ApplyModelRequest,
    CollectionMapRequest,
    EncodeRequest,
    EvaluateRequest,
    ModelRequest,
    RunMapRequest,
    StabilityRequest,
    ToneRequest,
    TrainRequest,
    WaveRequest,
)
from sd2c_core.workspace.storage.runs import load_map
from sd2c_core.workspace.study import Study, list_studies

NAMED_ENCODERS = ("auto", "words", "lsa", *TRAINED_ENCODERS, *MODEL_COSTS)
"""The encoders that the app offers by name. The keys of MODEL_COSTS are the sentence encoders."""
_ENCODER_REFUSAL = (
    "This app is open to other machines, so it loads no encoder from a path or by a free name."
)


@dataclass(frozen=True)
class Jobs:
    """Jobs is one study's part of the workspace's queue of background work.

    Each `submit_…` method returns at once, and joins an equal job that is waiting or running. Each
    `find_…_job` method returns the newest such job in any known state, or None.
    """

    queue: JobQueue
    study: Study
    allow_any_encoder: bool = True
    """False where others can reach the app: an encoder's path or name could then read any file."""

    # Training

    def submit_training(self) -> Job[TrainRequest]:
        """Queue a training on the current inputs. It waits behind any training on other inputs."""
        study = self.study
        with study.collection.hold_lock():
            inputs = study.inputs
            restored_run = study.seed_set.current_step.restored_run
        self._require_allowed_encoder(inputs.settings)
        request = TrainRequest(
            collection=study.collection.id,
            seed_set=study.id,
            inputs=inputs,
            restored_run=restored_run,
        )
        return self.queue.submit(request)

    def find_training_jobs(self) -> list[Job[TrainRequest]]:
        """List the trainings that are waiting or running, or else only the last one that ended.

        That one is left out once the user has dismissed it, or if it is not known how it ended.
        """
        jobs = self._find_jobs(TrainRequest, seed_set=self.study.id)
        active_jobs = [job for job in jobs if job.read_status().is_active]
        return active_jobs or [
            job for job in jobs[-1:] if not job.is_dismissed and job.read_status().state != UNKNOWN
        ]

    @property
    def is_training(self) -> bool:
        """Return whether a training of this study is waiting or running."""
        return any(job.read_status().is_active for job in self.find_training_jobs())

    def cancel_training(self) -> None:
        """Cancel the study's trainings, newest first so that no waiting one starts meanwhile."""
        for job in reversed(self.find_training_jobs()):
            job.cancel()

    # Encoders

    def use_encoder(self, name: str) -> None:
        """Choose the study's encoder, and cancel the collection's jobs that prepare another.

        For a sentence encoder, a job starts at once to download it and to encode the documents.
        """
        self._require_allowed_encoder(self.study.settings.apply_changes({"encoder": name}))
        self.study.update_settings(encoder=name)
        inputs = self.study.inputs
        for job in self._find_jobs(EncodeRequest):
            if job.request.settings.encoder != name and job.read_status().is_active:
                job.cancel()
        if is_sentence_encoder_name(name):
            self.queue.submit(EncodeRequest(self.study.collection.id, inputs.view, inputs.settings))

    def find_encoding_job(self) -> Job[EncodeRequest] | None:
        """Return the newest encoding job, if it is for the encoder in use and still matters.

        One that has ended stops mattering when a run is trained after it.
        """
        job = self._find_newest_job(EncodeRequest)
        if job is None or job.request.settings.encoder != self.study.settings.encoder:
            return None
        if job.read_status().is_active or job.id > self.study.history.newest_id:
            return job
        return None

    # Evaluation against true labels

    def submit_evaluation(
        self, column: str, methods: list[str], runs: int, simulate: bool
    ) -> Job[EvaluateRequest]:
        """Queue a scoring of `methods`, each trained `runs` times, against the labels in `column`.

        With `simulate`, the seeds are derived from those labels in place of the user's.
        """
        inputs = self.study.inputs
        self._require_allowed_encoder(inputs.settings)
        request = EvaluateRequest(
            collection=self.study.collection.id,
            seed_set=self.study.id,
            inputs=inputs,
            column=column,
            methods=methods,
            runs=runs,
            simulate=simulate,
        )
        return self.queue.submit(request)

    def find_evaluation_job(self) -> Job[EvaluateRequest] | None:
        """Return the study's newest evaluation."""
        return self._find_newest_job(EvaluateRequest, seed_set=self.study.id)

    def list_changes_since(self, evaluation: Job[EvaluateRequest]) -> list[str]:
        """Say why an evaluation's scores are out of date. They are current if the list is empty."""
        history = self.study.history
        changes = list_input_changes(evaluation.request.inputs, self.study.inputs)
        if history.newest_id > evaluation.id:
            changes.append(f"{history.get_name(history.newest_id)} was trained after it")
        return changes

    # Maps, stability and tone

    def submit_run_map(self, run: Run, options: MapOptions) -> Job[RunMapRequest]:
        """Queue the drawing of a UMAP of a run's documents."""
        return self.queue.submit(RunMapRequest(self.study.collection.id, run.id, options))

    def find_run_map_job(self, run: Run, options: MapOptions) -> Job[RunMapRequest] | None:
        """Return the newest job that draws this run's map with these options.

        One that is done is left out if its map has been lost since, so that it is drawn again.
        """
        job = self._find_newest_job(RunMapRequest, run=run.id, options=options)
        if job is None or job.read_status().state != DONE:
            return job
        has_map = load_map(self.study.collection.get_run_folder(run.id), options) is not None
        return job if has_map else None

    def find_collection_map_job(
        self, request: CollectionMapRequest
    ) -> Job[CollectionMapRequest] | None:
        """Return the newest job that draws this map of the collection, which needs no run."""
        return self._find_newest_job(
            CollectionMapRequest, view=request.view, text=request.text, options=request.options
        )

    def submit_stability(self, run: Run) -> Job[StabilityRequest]:
        """Queue the random restarts that measure how stable a run's clusters are."""
        self._require_allowed_encoder(run.settings)
        return self.queue.submit(StabilityRequest(self.study.collection.id, run.id))

    def find_stability_job(self, run: Run) -> Job[StabilityRequest] | None:
        """Return the newest job that measures this run's stability."""
        return self._find_newest_job(StabilityRequest, run=run.id)

    def submit_tone(self, run: Run) -> Job[ToneRequest]:
        """Queue a sentiment analysis of the passages that mention a run's clusters."""
        return self.queue.submit(ToneRequest(self.study.collection.id, run.id))

    def find_tone_job(self) -> Job[ToneRequest | ModelRequest] | None:
        """Return the collection's newest reading of tone, of whichever run and by whichever model.

        One that is still active comes before any that has ended.
        """
        jobs: list[Job[ToneRequest | ModelRequest]] = [
            *self._find_jobs(ToneRequest),
            *self._find_jobs(ModelRequest, purpose="tone"),
        ]
        return max(jobs, key=lambda job: (job.read_status().is_active, job.id), default=None)

    def is_own_tone_job(self, job: Job[ToneRequest | ModelRequest]) -> bool:
        """Return whether a reading of tone is of this seed set, and not of another."""
        request = job.request
        if isinstance(request, ModelRequest):
            return request.seed_set == self.study.id
        return request.run in self.study.history.records

    # Assigning documents without training

    def add_wave(self, table: pd.DataFrame, name: str) -> list[str]:
        """Add a wave (a later file of rows), and queue its assignment by the newest run's model.

        Return notes for the user on the columns that the file lacks and the rows that it repeats.
        """
        collection, history = self.study.collection, self.study.history
        run = history.load_run(history.newest_id)
        # A model in the first file format has no head with which to find mentions.
        if run is None or run.model.head is None:
            raise SD2CError("Train first, so that there is a model to sort the new wave by.")
        self._require_allowed_encoder(run.settings)
        notes = collection.add_wave(table, name)
        self.queue.submit(WaveRequest(collection.id, run.id, collection.view.waves))
        return notes

    def remove_last_wave(self) -> None:
        """Take the newest wave out, and queue a run without it for each seed set that counts it."""
        collection = self.study.collection
        jobs_by_study = [replace(self, study=study) for study in list_studies(collection)]
        wave_job = self.find_wave_job()
        is_sorting = wave_job is not None and wave_job.read_status().is_active
        if is_sorting or any(jobs.is_training for jobs in jobs_by_study):
            # That job would end in a run that has the wave.
            raise SD2CError("A run is still being made. Wait for it, or cancel it, first.")
        removed = set(collection.view.waves[-1:])
        collection.remove_last_wave()
        for jobs in jobs_by_study:
            history = jobs.study.history
            run = history.load_run(history.newest_id)
            if run is not None and removed & set(run.view.waves):
                kept = tuple(wave for wave in run.view.waves if wave not in removed)
                self.queue.submit(WaveRequest(collection.id, run.id, kept))

    def find_wave_job(self) -> Job[WaveRequest] | None:
        """Return the newest job that assigns the collection's current waves."""
        return self._find_newest_job(WaveRequest, waves=self.study.collection.view.waves)

    def apply_model(self, model: Model, name: str) -> Job[ApplyModelRequest]:
        """Queue the assignment of this collection by a saved model, whose file is called `name`."""
        self._require_allowed_encoder(model.settings)
        if not self.allow_any_encoder:
            require_offered_encoder(model)
        collection = self.study.collection
        request = ApplyModelRequest(collection.id, collection.view, name)
        return self.queue.submit(request, attachment=pack_model(model))

    def find_apply_model_job(self) -> Job[ApplyModelRequest] | None:
        """Return the newest job that applies a saved model to this collection."""
        return self._find_newest_job(ApplyModelRequest)

    def _find_jobs(self, request_type: type[RequestT_co], **fields: Any) -> list[Job[RequestT_co]]:
        """List this collection's jobs whose requests have these field values, oldest first."""
        return self.queue.find_jobs(request_type, collection=self.study.collection.id, **fields)

    def _find_newest_job(
        self, request_type: type[RequestT_co], **fields: Any
    ) -> Job[RequestT_co] | None:
        jobs = self._find_jobs(request_type, **fields)
        return jobs[-1] if jobs and jobs[-1].read_status().state != UNKNOWN else None

    def _require_allowed_encoder(self, settings: Settings) -> None:
        if settings.encoder not in NAMED_ENCODERS and not self.allow_any_encoder:
            raise SD2CError(_ENCODER_REFUSAL)


def retry_on_cpu(queue: JobQueue, job: Job[Any]) -> None:
    """Queue a job again for the CPU, after the GPU has failed in it.

    For a training or an encoding, the CPU also becomes the study's device, so that the result is
    not out of date and what follows from it works. Any other job leaves the settings alone.
    """
    match request := job.request:
        case TrainRequest():
            Study(job.collection, request.seed_set).update_settings(device="cpu")
            settings = replace(request.inputs.settings, device="cpu")
            request = replace(request, inputs=replace(request.inputs, settings=settings))
        case EncodeRequest():
            for study in list_studies(job.collection):
                if study.settings.encoder == request.settings.encoder:
                    study.update_settings(device="cpu")
            request = replace(request, settings=replace(request.settings, device="cpu"))
        case _:
            request = replace(request, on_cpu=True)
    queue.submit(request, attachment=(job.folder / "attachment").read_bytes())


def require_offered_encoder(model: Model) -> None:
    """Raise if a model names a sentence encoder that the app does not offer.

    An uploaded model would load that encoder as soon as it predicts or learns from labels.
    """
    description = model.encoder.serialise()[0] if model.encoder else {}
    if description.get("kind") == "sentences" and description["name"] not in MODEL_COSTS:
        raise SD2CError(_ENCODER_REFUSAL)


def open_demo(queue: JobQueue) -> Study:
    """Return the built-in example's study; create it and queue its training first if need be."""
    workspace = queue.workspace
    demos = (collection for collection in workspace.list_collections() if collection.metadata.demo)
    demo = next(filter(list_studies, demos), None)
    if demo is None:
        corpus = Corpus.from_table(load_demo_table(), CorpusView(text_columns=("text",)))
        demo = workspace.add_collection(DEMO_NAME, corpus, parse_seeds(DEMO_SEEDS), demo=True)
        # Speeches are not feedback, so they are not comments, complaints or praise.
        story = ReportOptions(document_word="document", uses_tone=False)
        demo.update_seed_set(demo.list_seed_set_ids()[0], lambda new: replace(new, story=story))
    study = list_studies(demo)[0]
    if not study.history.ids:
        Jobs(queue, study).submit_training()
    return study
