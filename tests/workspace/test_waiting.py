"""Test which job waits for which, and what a waiting job says."""

from typing import get_args

import pytest
from pretend_jobs import under_way
from tickets import study_of, trained

from sd2c_core.models import MapOptions
from sd2c_core.workspace import JobProgress, JobQueue, Jobs, Workspace
from sd2c_core.workspace.jobs import progress, waiting, worker
from sd2c_core.workspace.jobs.requests import EncodeRequest, JobRequest

TICKETS = 'the seed set "Topics" in the collection "Tickets"'
STAGE = "(Reading: 3 of 10, about 2 min left)"


@pytest.fixture
def jobs(study, tmp_path, monkeypatch):
    monkeypatch.setattr(JobQueue, "ensure_worker", lambda *arguments: None)
    for module in (worker, progress):
        monkeypatch.setattr(module, "is_umap_compiled", lambda: True)
    return Jobs(JobQueue(Workspace.open(tmp_path / "workspace")), study)


@pytest.fixture
def other_jobs(jobs, table):
    return Jobs(jobs.queue, study_of(jobs.queue.workspace.folder, table, name="April"))


def read_wait(jobs, job):
    shown = JobProgress.from_job(jobs.queue, job)
    return shown.text, shown.waits_for


def submit_encoding(jobs):
    inputs = jobs.study.inputs
    return jobs.queue.submit(EncodeRequest(jobs.study.collection.id, inputs.view, inputs.settings))


def test_every_kind_of_job_has_a_name():
    assert {request.kind for request in get_args(JobRequest)} == set(waiting._JOB_NAMES)


def test_a_training_waits_for_neither_tone_nor_a_map(jobs):
    run = trained(jobs.study)
    with under_way(jobs.submit_tone(run)), under_way(jobs.submit_run_map(run, MapOptions())):
        jobs.submit_stability(run)
        training = jobs.submit_training()
        assert waiting.find_jobs_ahead(jobs.queue, training) is None
        assert worker.pick_next_job(jobs.queue, ["training"]) == training


def test_a_wait_is_told_from_the_first_job_ahead_to_the_start(jobs, other_jobs):
    queue = jobs.queue
    first, second = jobs.submit_training(), submit_encoding(jobs)
    own = other_jobs.submit_training()
    with under_way(first):
        text = f"Waiting for the training of {TICKETS} {STAGE}, and then for 1 more job"
        assert read_wait(jobs, own) == (text, first.id)
        queue.cancel_job(first.id)
        text = text.replace(STAGE, "(cancelled, and about to stop)")
        assert read_wait(jobs, own) == (text, "")
    text = 'Waiting for the encoder\'s reading of the collection "Tickets" (not started yet)'
    assert read_wait(jobs, own) == (text, second.id)
    with under_way(second):
        queue.workspace.remove_collection(jobs.study.collection)
        text = "of a collection that has been removed (cancelled, and about to stop)"
        assert text in read_wait(jobs, own)[0]
    assert "No other job is ahead" in read_wait(jobs, own)[0]
    assert worker.pick_next_job(queue) == own


def test_nothing_waits_for_a_job_whose_worker_died_and_a_late_cancel_hides_no_failure(
    jobs, other_jobs
):
    with under_way(jobs.submit_training()) as lost:
        own = other_jobs.submit_training()
    assert read_wait(jobs, own)[1] == ""
    jobs.queue.cancel_job(lost.id)
    assert lost.read_status().state == "failed"


def test_an_older_map_waits_for_a_newer_one_and_that_for_umap(jobs, monkeypatch):
    run = trained(jobs.study)
    older, newer = (jobs.submit_run_map(run, MapOptions(dimensions=n)) for n in (2, 3))
    assert worker.pick_next_job(jobs.queue) == newer
    text = f"Waiting for the map of {TICKETS} (not started yet)"
    assert read_wait(jobs, older) == (text, newer.id)
    monkeypatch.setattr(progress, "is_umap_compiled", lambda: False)
    assert "UMAP to be set up" in read_wait(jobs, newer)[0]


def test_an_evaluation_does_not_encode_what_is_being_encoded_and_holds_up_no_other(
    jobs, other_jobs
):
    with under_way(submit_encoding(jobs)) as encoding:
        evaluation = jobs.submit_evaluation("label", ["guided"], 1, simulate=False)
        other = other_jobs.submit_evaluation("label", ["guided"], 1, simulate=False)
        assert read_wait(jobs, evaluation)[1] == encoding.id
        assert waiting.list_waiting_jobs(jobs.queue, "analyses") == [other]
    assert waiting.list_waiting_jobs(jobs.queue, "analyses") == [evaluation, other]
