"""Carry out each kind of background job, inside the worker process.

A task loads its inputs from the collection, calls the core, and saves what comes out. Three kinds
end in a new run, a saved clustering with its model: training, applying a saved model, and assigning
a wave (a later file of rows). The rest add to a run's folder or to the cache, or return scores.

A *seed set* is one saved list of clusters with their *seeds* (keywords), and a *study* opens it on
its collection. *Tone* is the sentiment with which a document *mentions* (speaks about) a cluster.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from sd2c_core import pipeline
from sd2c_core.assignment import NOT_STARTED
from sd2c_core.base.errors import include_if
from sd2c_core.base.notes import Note
from sd2c_core.base.progress import Progress, ProgressCallback
from sd2c_core.base.settings import Settings
from sd2c_core.evaluation import SIMULATED_SEEDS_WARNING, derive_seeds_from_labels, experiments
from sd2c_core.features import EncoderRunner, Features, encode_for_mentions
from sd2c_core.findings import compute_tones
from sd2c_core.maps import PROVISIONAL_MAP, describe_run, lay_out_run
from sd2c_core.models import MapOptions, Model, Run, unpack_model
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.reading import column_to_text, resolve_row_choice
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.history import RunHistory
from sd2c_core.workspace.jobs import requests
from sd2c_core.workspace.jobs.collection_map import draw_collection_map
from sd2c_core.workspace.jobs.queue import Job, JobQueue
from sd2c_core.workspace.jobs.umap_warmup import is_umap_compiled
from sd2c_core.workspace.storage.runs import save_map, save_stability
from sd2c_core.workspace.storage.seed_sets import UndoStep
from sd2c_core.workspace.storage.waves import extend_run
from sd2c_core.workspace.study import Study


def perform_task(
    job: Job[requests.JobRequest], queue: JobQueue, on_progress: ProgressCallback
) -> dict[str, Any]:
    """Do what a job's request asks for, and return the result to be stored in its status.

    For a new run, the result is `{"run": run_id}`. If that run has only a provisional map, a job
    for the real one is queued.
    """
    collection = queue.workspace.get_collection(job.request.collection)
    match request := job.request:
        case requests.TrainRequest():
            run = _train_run(request, collection, on_progress)
        case requests.ApplyModelRequest():
            model = unpack_model((job.folder / "attachment").read_bytes(), request.name)
            run = _apply_model(request, model, collection, on_progress)
        case requests.WaveRequest():
            run = _assign_wave(request, collection, on_progress)
        case requests.ToneRequest():
            return _cache_tones(request, collection, on_progress)
        case requests.EncodeRequest():
            return _cache_vectors(request, collection, on_progress)
        case requests.EvaluateRequest():
            return _evaluate_methods(request, collection, on_progress)
        case requests.RunMapRequest():
            return _draw_run_map(request, collection, on_progress)
        case requests.CollectionMapRequest():
            on_progress(Progress("Drawing the map"))
            draw_collection_map(collection, request)
            return {}
        case requests.StabilityRequest():
            return _measure_stability(request, collection, on_progress)
        case requests.ModelRequest():
            raise AssertionError("The app asks language models itself.")
    if run.map_kind == PROVISIONAL_MAP:
        queue.submit(requests.RunMapRequest(collection.id, run.id, MapOptions()))
    return {"run": run.id}


def _train_run(
    request: requests.TrainRequest, collection: Collection, on_progress: ProgressCallback
) -> Run:
    """Train a run that builds on the seed set's previous one, if there is one, and save it."""
    inputs = request.inputs
    features = collection.load_features(inputs.view, inputs.settings.text)
    study = Study(collection, request.seed_set)
    previous = study.load_previous_run(inputs.seeds, request.restored_run)
    run = pipeline.train(
        ClusteringTask(
            features,
            inputs.seeds,
            inputs.settings,
            previous,
            collection.cache,
            on_progress,
            labels=study.seed_set.labels,
        )
    )
    run = _add_map_and_top_words(run.attach_view(inputs.view), features, previous, on_progress)
    run = replace(run, seed_set=request.seed_set, previous_id=previous.id if previous else "")
    with collection.hold_lock():
        # The way of counting may only be a guess. Storing it keeps it from changing under a result.
        study.set_counts_mentions(study.counts_mentions)
        run = collection.add_run(run)
        collection.update_seed_set(
            run.seed_set, lambda seed_set: seed_set.clear_restored_run(request.restored_run)
        )
    return run


def _apply_model(
    request: requests.ApplyModelRequest,
    model: Model,
    collection: Collection,
    on_progress: ProgressCallback,
) -> Run:
    """Assign the documents with a saved model, and save the result in a new seed set.

    The result is a run like any other, so that it can be explored and exported.
    """
    features = collection.load_features(request.view, model.settings.text)
    on_progress(Progress("Sorting the documents"))
    documents = features.documents
    # What the model learned from labels (`teaching`) is left out here. It is applied whenever the
    # run is loaded, as the user's own labels are.
    model = model.to_device("cpu" if request.on_cpu else "auto")
    assignment, embeddings = replace(model, teaching=None).predict(documents)
    run = Run(
        seeds=model.seeds,
        names=model.names,
        assignment=assignment,
        document_of_row=documents.document_of_row,
        document_ids=documents.ids,
        settings=model.settings,
        model=model,
        embeddings=embeddings,
        unseeded_start=np.full(len(documents), NOT_STARTED),
        notes=[
            Note(f'Sorted by the model "{request.name}", without training on this collection.'),
            *map(Note, model.warnings),
        ],
        losses=[],
        device="CPU",
        applied=True,
    )
    run = run.attach_view(request.view)
    run = _add_map_and_top_words(run, features, previous=None, on_progress=on_progress)
    first_step = UndoStep(model.seeds, model.settings)
    seed_set_id = collection.add_seed_set(f"From {request.name}", first_step)
    return collection.add_run(replace(run, seed_set=seed_set_id))


def _assign_wave(
    request: requests.WaveRequest, collection: Collection, on_progress: ProgressCallback
) -> Run:
    """Extend a run to the rows of later files with its own model, and save that as a new run."""
    previous = collection.load_run(request.run)
    view = replace(previous.view, waves=request.waves)
    view = resolve_row_choice(collection.load_table(view), view)
    settings = previous.settings
    features = collection.load_features(view, settings.text)
    model_text_settings = previous.model.settings.text
    if features.documents.settings != model_text_settings:
        # With the new rows another language was detected, but the model needs its own.
        settings = replace(settings, text=model_text_settings)
        features = collection.load_features(view, settings.text)
    on_progress(Progress("Sorting the new wave"))
    # The run may come from a machine with another kind of GPU, so only the CPU is insisted on.
    model = previous.model.to_device(
        "cpu" if request.on_cpu or settings.device == "cpu" else "auto"
    )
    run = extend_run(replace(previous, model=model), features.documents)
    run = replace(run, settings=settings).attach_view(view)
    return collection.add_run(_add_map_and_top_words(run, features, previous, on_progress))


def _add_map_and_top_words(
    run: Run, features: Features, previous: Run | None, on_progress: ProgressCallback
) -> Run:
    """Complete a run for display. Its map is provisional if UMAP has yet to be compiled."""
    on_progress(Progress("Drawing the map"))
    run = describe_run(run, features, previous, quick_map=not is_umap_compiled())
    on_progress(Progress("Saving"))
    return run


def _cache_vectors(
    request: requests.EncodeRequest, collection: Collection, on_progress: ProgressCallback
) -> dict[str, Any]:
    """Encode the documents and their passages, so that previews and training find them cached."""
    features = collection.load_features(request.view, request.settings.text)
    cache = collection.cache
    encoded = encode_for_mentions(features, request.settings, cache, on_progress)
    pipeline.encode_passages(features, encoded, EncoderRunner(encoded.encoder, cache, on_progress))
    return {"encoder": request.settings.encoder}


def _cache_tones(
    request: requests.ToneRequest, collection: Collection, on_progress: ProgressCallback
) -> dict[str, Any]:
    """Run the sentiment model over a run's mentions, so that pages find its scores cached."""
    study = Study(collection, collection.load_run(request.run).seed_set)
    # Training labels can add mentions, and only the study's copy of the run has them applied.
    run = study.load_run(request.run)
    documents = collection.load_run_features(run).documents
    device = _overrule_device(run.settings, request.on_cpu).device
    compute_tones(documents, run, collection.cache, device, on_progress)
    return {}


def _draw_run_map(
    request: requests.RunMapRequest, collection: Collection, on_progress: ProgressCallback
) -> dict[str, Any]:
    """Draw a UMAP of a run, and add it to the run's folder."""
    run = collection.load_run(request.run)
    on_progress(Progress("Drawing the map"))
    # The new map is laid out like one that the user knows: this run's own, or else the last run's.
    reference: Run | None = run
    if run.map_kind != "UMAP":
        history = RunHistory.from_collection(collection, run.seed_set)
        reference = history.load_run(run.previous_id)
    coordinates, _ = lay_out_run(run, reference, request.options)
    on_progress(Progress("Saving"))
    save_map(collection.get_run_folder(run.id), request.options, coordinates)
    return {}


def _evaluate_methods(
    request: requests.EvaluateRequest, collection: Collection, on_progress: ProgressCallback
) -> dict[str, Any]:
    """Score methods against a column of true labels, and return the tables in a form for JSON."""
    view, seeds = request.inputs.view, request.inputs.seeds
    settings = _overrule_device(request.inputs.settings, request.on_cpu)
    labels = column_to_text(collection.load_table(view)[request.column]).to_pylist()
    if request.simulate:
        corpus = collection.load_corpus(view)
        # Rows that the view leaves out get a blank label, so that no seed is derived from them.
        labels_in_view = np.where(corpus.row_mask, np.array(labels, object), "")
        seeds = derive_seeds_from_labels(corpus.texts.to_pylist(), labels_in_view.tolist())
    features = collection.load_features(view, settings.text)
    experiment = experiments.Experiment(
        seeds=seeds, settings=settings, methods=request.methods, n_runs=request.runs
    )
    comparison = experiments.evaluate_methods(
        features, labels, experiment, collection.cache, on_progress
    )
    return {
        "scores": comparison.scores.to_dict("split"),
        "confusion": comparison.confusion.to_dict("split"),
        "notes": include_if(request.simulate, SIMULATED_SEEDS_WARNING) + comparison.notes,
    }


def _measure_stability(
    request: requests.StabilityRequest, collection: Collection, on_progress: ProgressCallback
) -> dict[str, Any]:
    """Measure each cluster's overlap with itself over restarts, and add it to the run's folder."""
    run = collection.load_run(request.run)
    features = collection.load_run_features(run)
    run = replace(run, settings=_overrule_device(run.settings, request.on_cpu))
    overlaps = experiments.measure_stability(features, run, collection.cache, on_progress)
    save_stability(collection.get_run_folder(run.id), overlaps)
    return {}


def _overrule_device(settings: Settings, on_cpu: bool) -> Settings:
    return replace(settings, device="cpu") if on_cpu else settings
