"""What the worker does for each kind of job."""

from dataclasses import replace
from typing import Any

import numpy as np

from sd2c_core import pipeline
from sd2c_core.analysis import experiments
from sd2c_core.analysis.describing import describe
from sd2c_core.analysis.maps import PROVISIONAL, place_documents
from sd2c_core.analysis.simulated import READS_LABELS, simulated_seeds
from sd2c_core.analysis.tone import read_tones
from sd2c_core.base.errors import only
from sd2c_core.base.progress import Listener, Progress
from sd2c_core.features.choosing import encode_for_mentions
from sd2c_core.features.features import Features
from sd2c_core.features.reader import Reader
from sd2c_core.models.files import unpack_model
from sd2c_core.models.model import Model
from sd2c_core.models.run import MapOptions, Run
from sd2c_core.reading.corpus import as_text
from sd2c_core.sorting.unseeded import NOT_STARTED
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.history import History
from sd2c_core.workspace.jobs import requests
from sd2c_core.workspace.jobs.queue import Job, Queue
from sd2c_core.workspace.jobs.warming import umap_is_compiled
from sd2c_core.workspace.own_maps import draw_own_map
from sd2c_core.workspace.runs import save_map, save_stability
from sd2c_core.workspace.seed_sets import Step
from sd2c_core.workspace.study import Study
from sd2c_core.workspace.waves import extended


def perform(job: Job[requests.Request], queue: Queue, listener: Listener) -> dict[str, Any]:
    collection = queue.workspace.collection(job.request.collection)
    match request := job.request:
        case requests.Training():
            run = _train(request, collection, listener)
        case requests.Application():
            model = unpack_model((job.folder / "attachment").read_bytes(), request.name)
            run = _apply(request, model, collection, listener)
        case requests.WaveSorting():
            run = _sort_wave(request, collection, listener)
        case requests.ToneReading():
            return _read_tone(request, collection, listener)
        case requests.Encoding():
            return _encode(request, collection, listener)
        case requests.Evaluation():
            return _evaluate(request, collection, listener)
        case requests.MapDrawing():
            return _draw_map(request, collection, listener)
        case requests.OwnMapDrawing():
            listener(Progress("Drawing the map"))
            draw_own_map(collection, request)
            return {}
        case requests.Restarts():
            return _restart(request, collection, listener)
    if run.map_kind == PROVISIONAL:
        queue.submit(requests.MapDrawing(collection.id, run.id, MapOptions()))
    return {"run": run.id}


def _train(request: requests.Training, collection: Collection, listener: Listener) -> Run:
    inputs = request.inputs
    features = collection.features(inputs.view, inputs.settings.text)
    study = Study(collection, request.seed_set)
    parent = study.parent_for(inputs.seeds, request.restored_run)
    run = pipeline.train(
        features, inputs.seeds, inputs.settings, parent, collection.cache, listener
    )
    run = _described(run.on(inputs.view), features, parent, listener)
    with collection.locked():
        study.count_mentions(study.counts_mentions)  # a guess must not change under a result
        run = collection.add_run(
            replace(run, seed_set=request.seed_set, parent=parent.id if parent else "")
        )
        collection.change_seed_set(run.seed_set, lambda now: now.trained_from(request.restored_run))
    return run


def _encode(
    request: requests.Encoding, collection: Collection, listener: Listener
) -> dict[str, Any]:
    features, cache = collection.features(request.view, request.settings.text), collection.cache
    encoded = encode_for_mentions(features, request.settings, cache, listener)
    pipeline.read_passages(features, encoded, Reader(encoded.encoder, cache, listener))
    return {"encoder": request.settings.encoder}


def _apply(
    request: requests.Application, model: Model, collection: Collection, listener: Listener
) -> Run:
    """The result is a run like any other, so that it can be explored and exported."""
    features = collection.features(request.view, model.settings.text)
    listener(Progress("Sorting the documents"))
    documents = features.documents
    # What it was taught is laid over the stored run, as the user's own answers are.
    assignment, embeddings = replace(model, teaching=None).label(documents)
    run = Run(
        model.seeds,
        model.names,
        assignment,
        documents.of_row,
        documents.ids,
        model.settings,
        model,
        embeddings,
        unseeded_start=np.full(len(documents), NOT_STARTED),
        notes=[
            f'Sorted by the model "{request.name}", without training on this collection.',
            *model.doubts,
        ],
        losses=[],
        device="CPU",
        applied=True,
    )
    run = _described(run.on(request.view), features, None, listener)
    seed_set = collection.add_seed_set(f"From {request.name}", Step(model.seeds, model.settings))
    return collection.add_run(replace(run, seed_set=seed_set))


def _sort_wave(request: requests.WaveSorting, collection: Collection, listener: Listener) -> Run:
    earlier = collection.run(request.run)
    view = replace(earlier.view, waves=request.waves)
    settings = earlier.settings
    features = collection.features(view, settings.text)
    if features.documents.settings != earlier.model.settings.text:  # another language was detected
        settings = replace(settings, text=earlier.model.settings.text)
        features = collection.features(view, settings.text)
    listener(Progress("Sorting the new wave"))
    run = replace(extended(earlier, features.documents), settings=settings).on(view)
    return collection.add_run(_described(run, features, earlier, listener))


def _read_tone(
    request: requests.ToneReading, collection: Collection, listener: Listener
) -> dict[str, Any]:
    run = Study(collection, collection.run(request.run).seed_set).run(request.run)
    documents = collection.features_of(run).documents
    read_tones(documents, run, collection.cache, run.settings.device, listener)
    return {}


def _described(run: Run, features: Features, parent: Run | None, listener: Listener) -> Run:
    listener(Progress("Drawing the map"))
    run = describe(run, features, parent, quick_map=not umap_is_compiled())
    listener(Progress("Saving"))
    return run


def _draw_map(
    request: requests.MapDrawing, collection: Collection, listener: Listener
) -> dict[str, Any]:
    run = collection.run(request.run)
    listener(Progress("Drawing the map"))
    like = run if run.map_kind == "UMAP" else History.of(collection, run.seed_set).run(run.parent)
    coordinates, _ = place_documents(run, like, request.options)
    listener(Progress("Saving"))
    save_map(collection.run_folder(run.id), request.options, coordinates)
    return {}


def _evaluate(
    request: requests.Evaluation, collection: Collection, listener: Listener
) -> dict[str, Any]:
    view, seeds, settings = request.inputs.view, request.inputs.seeds, request.inputs.settings
    labels = as_text(collection.table_of(view)[request.column]).to_pylist()
    if request.simulate:
        corpus = collection.corpus(view)
        chosen = np.where(corpus.chosen, np.array(labels, object), "")
        seeds = simulated_seeds(corpus.texts.to_pylist(), chosen.tolist())
    features = collection.features(view, settings.text)
    found = experiments.evaluate(
        features, labels, seeds, settings, request.methods, request.runs, collection.cache, listener
    )
    return {
        "scores": found.scores.to_dict("split"),
        "confusion": found.confusion.to_dict("split"),
        "notes": only(request.simulate, READS_LABELS) + found.notes,
    }


def _restart(
    request: requests.Restarts, collection: Collection, listener: Listener
) -> dict[str, Any]:
    run = collection.run(request.run)
    overlaps = experiments.stability(collection.features_of(run), run, collection.cache, listener)
    save_stability(collection.run_folder(run.id), overlaps)
    return {}
