from dataclasses import replace

import pytest
from browser_driver import stop_worker, wait_until
from tickets import SEEDS, tickets

from sd2c_core.base.settings import Settings
from sd2c_core.reading.corpus import Corpus
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.workspace.jobs import requests
from sd2c_core.workspace.jobs.queue import Queue
from sd2c_core.workspace.projects import pack_model
from sd2c_core.workspace.workspace import Workspace


@pytest.fixture(scope="module")
def queue(tmp_path_factory):
    workspace = Workspace.open(tmp_path_factory.mktemp("workspace"))
    yield Queue(workspace)
    stop_worker(workspace.folder)


@pytest.fixture
def collection(queue, table):
    return queue.workspace.add_collection("Tickets", Corpus.of(table), Seeds.of(SEEDS))


def train(queue, collection, **settings):
    return requests.training(
        queue, collection, replace(collection.seed_sets()[0], settings=Settings(**settings))
    )


def ended(queue, job):
    def status():
        queue.wake(job)
        return (now := job.status())["state"] not in ("waiting", "running") and now

    return wait_until(status)


def test_the_worker_gives_the_librarys_answer_and_a_kill_harms_no_earlier_run(
    queue, collection, run
):
    first = ended(queue, train(queue, collection, steps=80))["result"]["run"]
    endless = train(queue, collection, steps=10**6)
    wait_until(lambda: endless.status().get("losses"))
    stop_worker(queue.workspace.folder)
    status = ended(queue, endless)
    assert (
        status["state"] == "failed"
        and "killed" in status["reason"]
        and "Training on" in status["reason"]
    )
    assert [summary.id for summary in collection.runs()] == [first]
    assert list(collection.run(first).row_clusters) == list(run.row_clusters)
    assert (
        collection.run(ended(queue, train(queue, collection, steps=20))["result"]["run"]).parent
        == first
    )


def test_a_cancelled_job_leaves_no_run_and_frees_the_worker(queue, collection):
    endless = train(queue, collection, steps=10**6)
    wait_until(lambda: endless.status().get("losses"))
    endless.cancel()
    assert ended(queue, train(queue, collection, steps=20))["state"] == "done"
    assert (endless.status()["state"], len(collection.runs())) == ("cancelled", 1)


def test_a_users_mistake_is_the_jobs_reason(queue, collection):
    assert (
        "no file of word vectors"
        in ended(queue, train(queue, collection, encoder="absent.vec"))["reason"]
    )


def test_a_saved_model_sorts_next_months_file(queue, run):
    table = tickets(20, ("Billing", "Food", "Food"), seed=9)
    collection = queue.workspace.add_collection("April", Corpus.of(table))
    result = ended(
        queue, requests.application(queue, collection, pack_model(run.model), "March", None)
    )["result"]
    sizes = collection.run(result["run"]).sizes
    assert (sizes[0], sizes[3:].sum()) == (20, 40)
