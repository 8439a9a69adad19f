"""Carry out one job and record how it goes, in the worker process or in a thread of the app.

A job that asks a language model runs in a thread. Its key then stays in the app's memory, and an
hour of waiting for replies holds up no training.
"""

import threading
import traceback
from collections.abc import Callable
from typing import Any

from filelock import FileLock

from sd2c_core.base.errors import SD2CError
from sd2c_core.base.gpu_failures import GpuError, GraphCaptureError
from sd2c_core.base.progress import Progress, ProgressCallback
from sd2c_core.workspace.jobs.queue import (
    CANCELLED,
    DONE,
    FAILED,
    RUNNING,
    WAITING,
    Job,
    JobQueue,
    JobStatus,
)
from sd2c_core.workspace.jobs.requests import JobRequest, ModelRequest
from sd2c_core.workspace.storage.folders import remove_folder

Work = Callable[[ProgressCallback], dict[str, Any]]
"""It does a job, and returns the result to be stored in its status."""


class JobCancelled(Exception):
    """The progress callback raises this to stop a job that the user has cancelled."""


def start_in_thread(queue: JobQueue, request: ModelRequest, work: Work) -> Job[ModelRequest]:
    """Start a job in this process, unless an equal one is running, and return it."""
    has_started = threading.Event()

    def announce_and_work(on_progress: ProgressCallback) -> dict[str, Any]:
        has_started.set()
        return work(on_progress)

    def run() -> None:
        try:
            run_job(job, queue, announce_and_work)
        finally:
            has_started.set()

    job, is_new = queue.add_job(request)
    if is_new:
        threading.Thread(target=run, daemon=True).start()
        has_started.wait()
    return job


def run_job(job: Job[JobRequest], queue: JobQueue, work: Work) -> GpuError | None:
    """Do one job, and write its progress and then its outcome to its status file.

    If the GPU failed, return the error: this process should then give the GPU no more work.
    """
    losses: list[dict[str, float]] = []

    def on_progress(progress: Progress) -> None:
        if job.is_cancelled:
            raise JobCancelled
        if progress.losses:
            if progress.done <= 1:
                # A new phase of training has begun, so its loss curve starts afresh.
                losses.clear()
            losses.append(dict(progress.losses))
        status = JobStatus(
            RUNNING,
            stage=progress.stage,
            done=progress.done,
            total=progress.total,
            seconds_left=progress.seconds_left,
            losses=losses,
        )
        job.write_status(status)

    gpu_error = None
    # The app takes a running job whose lock is free as a sign that the worker has died.
    with FileLock(job.lock_path):
        try:
            on_progress(Progress("Reading the documents"))
            result = work(on_progress)
            job.write_status(JobStatus(DONE, result=result))
        except JobCancelled:
            job.write_status(JobStatus(CANCELLED))
        except GpuError as error:
            _log_exception(queue)
            job.write_status(_describe_gpu_failure(job, error))
            gpu_error = error
        except SD2CError as error:
            job.write_status(JobStatus(FAILED, reason=str(error)))
        except Exception as error:
            _log_exception(queue)
            if isinstance(error, MemoryError):
                cause = "The machine ran out of memory"
            else:
                cause = f"{type(error).__name__}: {error}"
            reason = f"{cause}. The details are in {queue.log_path}."
            job.write_status(JobStatus(FAILED, reason=reason))
        if gpu_error is None:
            (job.folder / "attachment").unlink(missing_ok=True)
    _remove_late_cache(job)
    return gpu_error


def _describe_gpu_failure(job: Job[JobRequest], error: GpuError) -> JobStatus:
    """Return the status of a job that is to be done again without CUDA graphs, or has failed."""
    if isinstance(error, GraphCaptureError):
        return JobStatus(WAITING, graph_failure=error.cause)
    is_workers_job = not isinstance(job.request, ModelRequest)
    return JobStatus(FAILED, reason=str(error), may_work_on_cpu=is_workers_job)


def _log_exception(queue: JobQueue) -> None:
    with queue.log_path.open("a", encoding="utf-8") as log:
        traceback.print_exc(file=log)


def _remove_late_cache(job: Job[JobRequest]) -> None:
    """Delete what a job cached after its collection was removed, which holds the user's texts."""
    folder = job.collection.folder
    if all(path.name == "cache" for path in folder.glob("[!.]*")):
        remove_folder(folder)
