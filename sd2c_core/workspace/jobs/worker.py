"""The background process. It takes jobs one at a time, and leaves when it has long been idle."""

import os
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sd2c_core.analysis.maps import compile_umap
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.progress import Progress
from sd2c_core.models.stored import write_record
from sd2c_core.workspace.jobs import tasks
from sd2c_core.workspace.jobs.queue import (
    CANCELLED,
    DONE,
    FAILED,
    RUNNING,
    WAITING,
    Job,
    Queue,
    Status,
    Worker,
)
from sd2c_core.workspace.jobs.requests import Request
from sd2c_core.workspace.jobs.warming import umap_is_compiled, warm_umap
from sd2c_core.workspace.workspace import Workspace

IDLE_SECONDS = 900


class Cancelled(Exception):
    pass


def carry_out(job: Job[Request], queue: Queue) -> None:
    losses: list[dict[str, float]] = []

    def listener(progress: Progress) -> None:
        if job.is_cancelled:
            raise Cancelled
        if progress.losses:
            losses[:] = [*(losses if progress.done > 1 else []), dict(progress.losses)]
        at = progress.stage, progress.done, progress.total, progress.seconds_left
        job.report(Status(RUNNING, *at, losses))

    with FileLock(job.lock):
        try:
            listener(Progress("Reading the documents"))
            job.report(Status(DONE, result=tasks.perform(job, queue, listener)))
        except Cancelled:
            job.report(Status(CANCELLED))
        except SD2CError as error:
            job.report(Status(FAILED, reason=str(error)))
        except Exception as error:
            traceback.print_exc()
            cause = (
                "The machine ran out of memory"
                if isinstance(error, MemoryError)
                else f"{type(error).__name__}: {error}"
            )
            job.report(Status(FAILED, reason=f"{cause}. The details are in {queue.log}."))
        (job.folder / "attachment").unlink(missing_ok=True)


def next_job(queue: Queue) -> Job[Request] | None:
    """Maps come last, and wait until UMAP is compiled, so that no training waits behind one."""
    waiting = [job for job in queue.jobs() if job.status().state == WAITING]
    maps = [job for job in waiting if job.request.kind in ("map", "own map")]
    others = [job for job in waiting if job not in maps]
    return next(iter(others + (maps[::-1] if umap_is_compiled() else [])), None)


def work(queue: Queue) -> None:
    from sd2c_core.base.devices import choose_device, describe_device

    about = Worker(os.getpid(), describe_device(choose_device("auto")))
    write_record(queue.workspace.folder / "worker.json", "worker", about)
    busy_at, seen, umap_loaded = time.monotonic(), None, False
    while time.monotonic() - busy_at < IDLE_SECONDS and queue.workspace.folder.exists():
        if (now := (queue.jobs(), umap_is_compiled())) != seen:
            seen = now
            while job := next_job(queue):
                carry_out(job, queue)
                busy_at = time.monotonic()
        elif not umap_loaded and umap_is_compiled():
            compile_umap()  # loads it while nobody waits
            umap_loaded = True
        else:
            time.sleep(0.1)


if __name__ == "__main__":
    task, folder = sys.argv[1:]
    if task == "compile":
        warm_umap()
    else:
        own_queue = Queue(Workspace(Path(folder)))
        with suppress(Timeout), FileLock(own_queue.worker_lock, timeout=1):
            work(own_queue)
