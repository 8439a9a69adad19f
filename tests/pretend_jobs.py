"""Make a queued job look as if a worker were busy with it."""

from contextlib import contextmanager

from filelock import FileLock

from sd2c_core.workspace.jobs.queue import RUNNING, JobStatus


@contextmanager
def under_way(job):
    """Keep a job at "Reading: 3 of 10", with two minutes left, for as long as the block lasts."""
    with FileLock(job.lock_path):
        job.write_status(JobStatus(RUNNING, stage="Reading", done=3, total=10, seconds_left=120))
        yield job
