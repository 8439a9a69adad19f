"""Publish the progress of a background job as a small file, which the browser fetches by itself.

A page that was redrawn on a timer would race with its user's clicks. So a thread of the server
watches each job that a page shows, and keeps its progress bar's state in the queue's progress
folder. That folder holds nothing else, so that it is safe to serve.
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sd2c_core.base import SD2CError, format_duration, pluralise
from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.gpu_failures import describe_graph_failure
from sd2c_core.workspace.jobs.lanes import get_lane
from sd2c_core.workspace.jobs.queue import WAITING, Job, JobQueue, JobStatus
from sd2c_core.workspace.jobs.umap_warmup import is_umap_compiled
from sd2c_core.workspace.jobs.waiting import JobsAhead, describe_job, find_jobs_ahead

_POLL_SECONDS = 0.4
# A stage that counts its steps fills most of the bar. What follows the network's training does not
# count its steps, and is shown as nearly done.
_COUNTED_STAGE_SHARE = 0.9
_AFTER_TRAINING_SHARE = 0.95

_watchers: dict[Path, threading.Thread] = {}
"""The thread that keeps each progress file up to date."""
_watchers_lock = threading.Lock()


@dataclass(frozen=True)
class JobProgress:
    """A JobProgress is what a job's progress bar shows. Its fields are the published keys."""

    is_active: bool
    text: str
    share: float
    """How full the bar is, from 0 to 1."""
    n_updates: int
    """It rises when there is more for a page to draw: training losses, or else steps done."""
    waits_for: str = ""
    """The id of the job that this one waits for, which a page offers to cancel."""

    @classmethod
    def from_job(cls, queue: JobQueue, job: Job[Any]) -> "JobProgress":
        """Put into words and a share how far a job is, or else what it waits for."""
        status = job.read_status()
        if status.state == WAITING:
            ahead = find_jobs_ahead(queue, job)
            text = _describe_jobs_ahead(queue, ahead) if ahead else _describe_start(job)
            waits_for = ahead.first.id if ahead and not ahead.first.is_cancelled else ""
            return cls(True, text=text, share=0.0, n_updates=0, waits_for=waits_for)
        if status.total:
            share = _COUNTED_STAGE_SHARE * status.done / status.total
        else:
            share = _AFTER_TRAINING_SHARE if status.losses else 0.0
        n_updates = len(status.losses) or status.done
        return cls(status.is_active, text=_describe_stage(status), share=share, n_updates=n_updates)


def _describe_stage(status: JobStatus) -> str:
    text = status.stage
    if status.total:
        text += f": {status.done:,} of {status.total:,}"
    if status.seconds_left:
        text += f", about {format_duration(status.seconds_left)} left"
    return text


def _describe_jobs_ahead(queue: JobQueue, ahead: JobsAhead) -> str:
    if ahead.first.is_cancelled:
        stage = "cancelled, and about to stop"
    else:
        stage = _describe_stage(ahead.first.read_status()) or "not started yet"
    others = f", and then for {pluralise(ahead.n_others, 'more job')}" if ahead.n_others else ""
    return f"Waiting for {describe_job(queue, ahead.first)} ({stage}){others}"


def _describe_start(job: Job[Any]) -> str:
    """Say why a job with none ahead of it has not started."""
    if failure := job.read_status().graph_failure:
        return f"{describe_graph_failure(failure)} Starting again without graphs"
    if get_lane(job.request) == "maps" and not is_umap_compiled():
        return "Waiting for UMAP to be set up, which happens only once"
    return "Getting ready to start. No other job is ahead of this one"


def publish_progress(queue: JobQueue, job: Job[Any]) -> Path:
    """Keep a job's `JobProgress` in a JSON file until the job ends, and return the file's path.

    A waiting job gets a worker. If that is lost, or the job cannot be read, the file goes away,
    and the page must call this again.
    """
    if job.read_status().state == WAITING:
        queue.ensure_worker(job)
    path = queue.get_progress_path(job)
    path.parent.mkdir(exist_ok=True)
    with _watchers_lock:
        if path not in _watchers or not _watchers[path].is_alive():
            _watchers[path] = threading.Thread(target=_watch_job, args=(queue, job), daemon=True)
            _watchers[path].start()
    return path


def _watch_job(queue: JobQueue, job: Job[Any]) -> None:
    """Write each change in a job's progress, for as long as the job can get on."""
    path, published = queue.get_progress_path(job), None
    # The page reads the same files, and explains whatever is wrong with them.
    with suppress(SD2CError, OSError):
        while job.folder.exists():
            lane = get_lane(job.request)
            if job.read_status().state == WAITING and lane and not queue.has_worker(lane):
                break
            if (progress := JobProgress.from_job(queue, job)) != published:
                with write_atomically(path) as draft:
                    draft.write_text(json.dumps(asdict(progress)), "utf-8")
                published = progress
            if not progress.is_active:
                return
            time.sleep(_POLL_SECONDS)
    path.unlink(missing_ok=True)
