"""Run a background process, which does the queued jobs of one lane, one at a time.

The app starts it as `python -m sd2c_core.workspace.jobs.worker TASK WORKSPACE`. If the task is the
name of a lane, it watches the queue's folder, and exits when it has long been idle. With "compile"
it only compiles UMAP, which is slow the first time. After the GPU has failed, a lane's worker hands
over to a new process, because CUDA may refuse all further work in the old one.
"""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from filelock import FileLock, Timeout

from sd2c_core.base.gpu_failures import GRAPH_FAILURE_VARIABLE, GpuError
from sd2c_core.maps import compile_umap
from sd2c_core.models.records import write_record
from sd2c_core.workspace.jobs import tasks
from sd2c_core.workspace.jobs.lanes import LANES, Lane
from sd2c_core.workspace.jobs.queue import WAITING, Job, JobQueue, WorkerInfo
from sd2c_core.workspace.jobs.requests import JobRequest
from sd2c_core.workspace.jobs.runner import run_job
from sd2c_core.workspace.jobs.umap_warmup import is_umap_compiled, warm_up_umap
from sd2c_core.workspace.jobs.waiting import list_waiting_jobs
from sd2c_core.workspace.workspace import Workspace

_MAX_IDLE_SECONDS = 900
_POLL_SECONDS = 0.1
_NICENESS = 5
"""With this, a training or a preview gets three times the processor time of another lane's job."""
_COMPILER_NICENESS = 15
"""UMAP is compiled while a newcomer waits for their first map, which must not share its core."""


def do_job(job: Job[JobRequest], queue: JobQueue) -> GpuError | None:
    """Carry out the task that a job's request names, and return the GPU's error if it had one."""
    if failure := job.read_status().graph_failure:
        os.environ[GRAPH_FAILURE_VARIABLE] = failure  # It holds for this worker's later jobs too.
    return run_job(job, queue, partial(tasks.perform_task, job, queue))


def pick_next_job(queue: JobQueue, lanes: Iterable[Lane] = LANES) -> Job[JobRequest] | None:
    """Return the next job of the first of these lanes that has one, or else None.

    Maps wait until UMAP is compiled, which another process is doing.
    """
    for lane in lanes:
        if (lane != "maps" or is_umap_compiled()) and (waiting := list_waiting_jobs(queue, lane)):
            return waiting[0]
    return None


def serve_lane(queue: JobQueue, lane: Lane) -> GpuError | None:
    """Do jobs as they arrive, until none has come for a long time or the workspace is gone.

    If the GPU fails, stop at once and return its error.
    """
    info = _describe_trainer() if lane == "training" else WorkerInfo(os.getpid(), device="")
    write_record(queue.get_worker_info_path(lane), "worker", info)
    last_busy = time.monotonic()
    settled_jobs = None
    should_load_umap = lane == "training"
    while time.monotonic() - last_busy < _MAX_IDLE_SECONDS and queue.workspace.folder.exists():
        # Once nothing waits, there can be new work only if a job was added.
        jobs = queue.list_jobs()
        if jobs != settled_jobs:
            while job := pick_next_job(queue, [lane]):
                if gpu_error := do_job(job, queue):
                    return gpu_error
                last_busy = time.monotonic()
            if all(job.read_status().state != WAITING for job in queue.list_lane(lane)):
                settled_jobs = jobs
            elif lane == "analyses":  # It must outlast the encoding that one of its jobs waits for.
                last_busy = time.monotonic()
        elif should_load_umap and is_umap_compiled():
            # Even compiled, UMAP takes a while to load, so that is done while nobody waits.
            compile_umap()
            should_load_umap = False
        time.sleep(_POLL_SECONDS)
    return None


def _describe_trainer() -> WorkerInfo:
    """Describe the default device. This imports torch, so that the first training need not."""
    from sd2c_core.base.devices import advise_on_default_device, choose_device, describe_device

    device = describe_device(choose_device("auto"))
    return WorkerInfo(os.getpid(), device, advice=advise_on_default_device())


def main(task: str, workspace_folder: str) -> None:
    """Compile UMAP or serve a lane. Exit quietly if another worker serves it already."""
    if task != "training" and sys.platform != "win32":
        os.nice(_COMPILER_NICENESS if task == "compile" else _NICENESS)
    if task == "compile":
        warm_up_umap()
        return
    queue, lane = JobQueue(Workspace(Path(workspace_folder))), cast(Lane, task)
    with suppress(Timeout):
        with FileLock(queue.get_worker_lock_path(lane), timeout=1):
            gpu_error = serve_lane(queue, lane)
        if gpu_error:
            queue.spawn_process(lane)


if __name__ == "__main__":
    main(task=sys.argv[1], workspace_folder=sys.argv[2])
