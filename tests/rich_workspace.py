"""Build a workspace that holds every kind of file, and damage its files for a while."""

import io
import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pptx
import pytest
from browser_driver import wait_until
from stand_in import StandIn
from tickets import LOGIN, SEEDS, move, study_of, tickets, trained

from sd2c_core import ChatModel
from sd2c_core.models import MapOptions
from sd2c_core.models.records import write_record
from sd2c_core.reading import ReadOptions
from sd2c_core.seeds import Seeds
from sd2c_core.workspace import (
    AnnotationView,
    CollectionMapRequest,
    JobQueue,
    Jobs,
    LabelActions,
    ModelActions,
    RunView,
    Study,
    Workspace,
    collection,
    list_studies,
    store_template,
)
from sd2c_core.workspace.jobs import collection_map, queue, tasks, worker
from sd2c_core.workspace.storage import remembered
from sd2c_core.workspace.storage.runs import save_map, save_stability

DAMAGES = {
    "truncated": lambda content, rng: content[: rng.randrange(1, max(2, len(content) - 1))],
    "emptied": lambda content, rng: b"",
    "garbage": lambda content, rng: rng.randbytes(len(content)),
    "missing": lambda content, rng: None,
}


@dataclass(frozen=True)
class RichWorkspace:
    """Its first collection has two seed sets, and the first of those has three runs."""

    workspace: Workspace
    topics: Study
    moods: Study
    elsewhere: Study
    """The study of the second collection."""

    @classmethod
    def open(cls, folder):
        workspace = Workspace.open(folder)
        first, second = workspace.list_collections()
        return cls(workspace, *list_studies(first), *list_studies(second))

    @property
    def queue(self):
        return JobQueue(self.workspace)

    def copy_to(self, folder):
        return RichWorkspace.open(shutil.copytree(self.workspace.folder, folder))


def build_rich_workspace(folder):
    workspace = Workspace.open(folder)
    content = tickets(20).to_csv(index=False).encode()
    (topics,) = list_studies(workspace.add_file("Tickets", "t.csv", content, ReadOptions()))
    first = topics.collection
    first.update_text_settings(language="en")
    topics.add_clusters(Seeds.from_dict(SEEDS))
    moods = Study(first, first.add_seed_set("Moods"))
    moods.add_clusters(Seeds.from_dict({"Tasty": ["tasty", "pizza"], "Late": ["late", "van"]}))
    for study in (topics, moods):
        study.update_settings(steps=60)
        study.set_counts_mentions(True)
    trained(topics)
    trained(moods)
    move(topics, [0], LOGIN)
    jobs = Jobs(JobQueue(workspace), topics)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(JobQueue, "ensure_worker", lambda *arguments: None)
        patch.setattr(tasks, "is_umap_compiled", lambda: False)
        worker.do_job(jobs.submit_training(), jobs.queue)
        jobs.add_wave(tickets(5, seed=1), "Autumn")
        worker.do_job(jobs.find_wave_job(), jobs.queue)
    _add_maps(jobs)
    _check_counts(topics)
    _have_model_read(ModelActions(jobs.queue, topics))
    template = io.BytesIO()
    pptx.Presentation().save(template)
    store_template(first, template.getvalue(), "House style.pptx")
    trained(study_of(folder, tickets(10, seed=2), name="April"))
    queue_info = queue.WorkerInfo(pid=2**31 - 1, device="CPU")  # No process has this id.
    write_record(jobs.queue.get_worker_info_path("training"), "worker", queue_info)
    workspace.save_last_used(collection=first.id, seed_set=topics.id)
    return RichWorkspace.open(folder)


def _add_maps(jobs):
    """Store what the jobs for maps and for stability would, without the wait for UMAP."""
    study = jobs.study
    first, inputs = study.collection, study.inputs
    for job in jobs.queue.list_lane("maps"):
        run = first.load_run(job.request.run)
        save_map(first.get_run_folder(run.id), MapOptions(), run.coordinates)
        job.write_status(queue.JobStatus(queue.DONE))
        (job.folder / "attachment").unlink()
    save_stability(first.get_run_folder(run.id), [0.9, 0.8, 0.7])
    request = CollectionMapRequest(first.id, inputs.view, inputs.settings.text, MapOptions())
    first.cache.save(collection_map._make_map_key(request), {"coordinates": run.coordinates})


def _check_counts(study):
    view = RunView.from_study(study, study.history.newest_id)
    run, drawn = view.run, AnnotationView(view).audit_sampler.list_next_documents(30)
    ids, mentions = run.document_ids[drawn].tolist(), np.transpose(run.assignment.mentions[drawn])
    LabelActions(study).add_audit_labels(
        {
            cluster: dict(zip(ids, is_mentioned.tolist(), strict=True))
            for cluster, is_mentioned in zip(run.seeds.clusters, mentions, strict=True)
        }
    )


def _have_model_read(actions):
    with StandIn() as server:
        llm = ChatModel(server.model, server.url, "")
        actions.start_trial(llm)
        wait_until(lambda: not actions.is_reading)
        actions.start_reading(llm, budget=None)
        wait_until(lambda: not actions.is_reading)
    wait_until(lambda: not (actions.find_job().folder / "attachment").exists())


def _forget_loaded_copy(path):
    """Drop what this process keeps of a file without looking at it again, as a restart would."""
    if path.suffix in (".parquet", ".npz"):
        remembered.load_table.cache_clear()
        collection._recent_features.clear()
    if path.name == "request.json":
        queue._read_cached_request.cache_clear()


def damage(path, kind, rng):
    """Damage a file in one of the ways in DAMAGES, and return what it then holds."""
    damaged = DAMAGES[kind](path.read_bytes(), rng)
    if damaged is None:
        path.unlink()
    else:
        path.write_bytes(damaged)
    _forget_loaded_copy(path)
    return damaged


@contextmanager
def put_back_afterwards(path):
    """Restore a file after the block, with its time, so that what was loaded before still holds."""
    content, status = path.read_bytes(), path.stat()
    try:
        yield
    finally:
        path.write_bytes(content)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        _forget_loaded_copy(path)
