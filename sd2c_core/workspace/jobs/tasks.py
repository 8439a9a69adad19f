"""What the worker does for each kind of job."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sd2c_core import pipeline
from sd2c_core.analysis import experiments
from sd2c_core.analysis.maps import place_documents
from sd2c_core.analysis.simulated import READS_LABELS, simulated_seeds
from sd2c_core.base.progress import Listener, Progress
from sd2c_core.base.settings import Settings
from sd2c_core.models.run import MapOptions, Run
from sd2c_core.reading.corpus import View, as_text
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting.unseeded import NONE
from sd2c_core.workspace.jobs.queue import Job
from sd2c_core.workspace.jobs.warming import umap_is_compiled
from sd2c_core.workspace.projects import unpack_model
from sd2c_core.workspace.runs import save_map, save_stability
from sd2c_core.workspace.workspace import Collection

Result = dict[str, Any]


def train(job: Job, collection: Collection, listener: Listener) -> Result:
    request = job.request
    view, settings = View.from_json(request["view"]), Settings().changed(request["settings"])
    features = collection.features(view, settings.text)
    parent = collection.parent_for(collection.seed_set(request["seed_set"]))
    run = pipeline.train(
        features, Seeds.from_json(request["seeds"]), settings, parent, collection.cache, listener
    )
    listener(Progress("Drawing the map"))
    run = pipeline.describe(run, features, parent, quick_map=not umap_is_compiled())
    listener(Progress("Saving"))
    run = collection.add_run(
        replace(run, view=view, seed_set=request["seed_set"], parent=parent.id if parent else "")
    )
    collection.change_seed_set(run.seed_set, lambda seed_set: replace(seed_set, restored_run=""))
    return {"run": run.id}


def draw_map(job: Job, collection: Collection, listener: Listener) -> Result:
    run, options = collection.run(job.request["run"]), MapOptions(**job.request["options"])
    listener(Progress("Drawing the map"))
    like = (
        collection.run(run.parent)
        if run.parent and collection.run_folder(run.parent).exists()
        else None
    )
    coordinates, _ = place_documents(run, run if run.map_kind == "UMAP" else like, options)
    save_map(collection.run_folder(run.id), options, coordinates)
    return {}


def evaluate(job: Job, collection: Collection, listener: Listener) -> Result:
    request = job.request
    view, settings = View.from_json(request["view"]), Settings().changed(request["settings"])
    labels, seeds = (
        as_text(collection.table[request["column"]]).to_pylist(),
        Seeds.from_json(request["seeds"]),
    )
    if request["simulate"]:
        corpus = collection.corpus(view)
        seeds = simulated_seeds(
            corpus.texts.to_pylist(), np.where(corpus.chosen, np.array(labels, object), "").tolist()
        )
    features = collection.features(view, settings.text)
    found = experiments.evaluate(
        features,
        labels,
        seeds,
        settings,
        request["methods"],
        request["runs"],
        collection.cache,
        listener,
    )
    notes = [READS_LABELS] * request["simulate"] + found.notes
    return {
        "scores": found.scores.to_dict("split"),
        "confusion": found.confusion.to_dict("split"),
        "notes": notes,
    }


def restart(job: Job, collection: Collection, listener: Listener) -> Result:
    run = collection.run(job.request["run"])
    overlaps = experiments.stability(collection.features_of(run), run, collection.cache, listener)
    save_stability(collection.run_folder(run.id), overlaps)
    return {}


def apply(job: Job, collection: Collection, listener: Listener) -> Result:
    """The result is a run like any other, so that it can be explored and exported."""
    request = job.request
    model, view = (
        unpack_model((job.folder / "attachment").read_bytes(), request["name"]),
        View.from_json(request["view"]),
    )
    features = collection.features(view, model.settings.text)
    listener(Progress("Sorting the documents"))
    documents = features.documents
    assignment, embeddings = model.label(documents)
    note = f'Sorted by the model "{request["name"]}", without training on this collection.'
    run = Run(
        model.seeds,
        model.names,
        assignment,
        documents.of_row,
        documents.ids,
        model.settings,
        model,
        embeddings,
        np.full(len(documents), NONE),
        [note],
        [],
        "CPU",
        view,
    )
    listener(Progress("Drawing the map"))
    run = pipeline.describe(run, features, quick_map=not umap_is_compiled())
    listener(Progress("Saving"))
    seed_set = collection.add_seed_set(f"From {request['name']}", model.seeds)
    return {"run": collection.add_run(replace(run, seed_set=seed_set.id)).id}


TASKS: dict[str, Callable[[Job, Collection, Listener], Result]] = {
    "train": train,
    "map": draw_map,
    "evaluate": evaluate,
    "stability": restart,
    "apply": apply,
}
