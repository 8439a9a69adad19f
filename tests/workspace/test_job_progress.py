"""Test the file from which a page's progress bar learns how a job is doing."""

import json

import pytest
from browser_driver import wait_until
from filelock import FileLock
from tickets import study_of

from sd2c_core.workspace import JobQueue, Jobs, JobStatus, Workspace, publish_progress
from sd2c_core.workspace.jobs.queue import RUNNING


@pytest.fixture
def jobs(tmp_path, table, monkeypatch):
    monkeypatch.setattr(JobQueue, "spawn_process", lambda self, task: None)
    study = study_of(tmp_path, table)
    return Jobs(JobQueue(Workspace.open(tmp_path)), study)


def read_progress(path):
    return json.loads(path.read_text()) if path.exists() else {}


def test_the_progress_is_published_until_the_worker_dies(jobs):
    job = jobs.submit_training()
    with FileLock(job.lock_path):
        job.write_status(JobStatus(RUNNING, stage="Learning", done=5, total=10))
        path = publish_progress(jobs.queue, job)
        wait_until(lambda: read_progress(path).get("text") == "Learning: 5 of 10", seconds=20)
    wait_until(lambda: not read_progress(path)["is_active"], seconds=20)


def test_the_file_goes_when_a_waiting_job_loses_its_worker(jobs):
    job = jobs.submit_training()
    with FileLock(jobs.queue.get_worker_lock_path("training")):
        path = publish_progress(jobs.queue, job)
        wait_until(path.exists, seconds=20)
    wait_until(lambda: not path.exists(), seconds=20)


def test_a_dismissed_training_hides_no_later_one(jobs):
    first = jobs.submit_training()
    first.cancel()
    assert jobs.find_training_jobs() == [first]
    first.dismiss()
    assert jobs.find_training_jobs() == []
    second = jobs.submit_training()
    second.cancel()
    assert jobs.find_training_jobs() == [second]
