"""Put the waiting jobs in order, and say what each of them waits for.

The workers and the pages both take the order from here, so what a page says is what will happen.
"""

from dataclasses import dataclass
from typing import Any

from sd2c_core.base.errors import RemovedError
from sd2c_core.base.unreadable import UnreadableFileError
from sd2c_core.workspace.jobs import requests
from sd2c_core.workspace.jobs.lanes import Lane, get_lane
from sd2c_core.workspace.jobs.queue import WAITING, Job, JobQueue

_JOB_NAMES = {
    "train": "the training",
    "encode": "the encoder's reading",
    "wave": "the sorting of a wave",
    "apply": "the sorting by a saved model",
    "map": "the map",
    "own map": "the map",
    "tone": "the reading of tone",
    "stability": "the measuring of stability",
    "evaluate": "the evaluation",
    "model": "a language model's reading",
}
"""What the user calls a job, by its request's `kind`."""


@dataclass(frozen=True)
class JobsAhead:
    """JobsAhead are the jobs that must end before a waiting one starts."""

    first: Job[Any]
    """The one that is under way, or else the next to start."""
    n_others: int


def list_waiting_jobs(queue: JobQueue, lane: Lane) -> list[Job[Any]]:
    """List the waiting jobs of a lane that could start, in the order in which they will.

    That is oldest first, except for maps, of which the newest is the one that a user looks at.
    """
    waiting = [
        job
        for job in queue.list_lane(lane)
        if job.read_status().state == WAITING and not _find_needed_encoding(queue, job)
    ]
    return waiting[::-1] if lane == "maps" else waiting


def find_jobs_ahead(queue: JobQueue, job: Job[Any]) -> JobsAhead | None:
    """Return the jobs that this one waits for, or None if it waits for none."""
    lane = get_lane(job.request)
    if lane is None or job.read_status().state != WAITING:
        return None
    if encoding := _find_needed_encoding(queue, job):
        return JobsAhead(encoding, n_others=0)
    waiting = list_waiting_jobs(queue, lane)
    if job not in waiting:  # It has started meanwhile.
        return None
    under_way = [other for other in queue.list_lane(lane) if other.is_under_way]
    ahead = [
        other for other in dict.fromkeys(under_way + waiting[: waiting.index(job)]) if other != job
    ]
    return JobsAhead(ahead[0], n_others=len(ahead) - 1) if ahead else None


def describe_job(queue: JobQueue, job: Job[Any]) -> str:
    """Name a job with its collection, and with its seed set if it has one."""
    request = job.request
    name = _JOB_NAMES[request.kind]
    collection = queue.workspace.get_collection(request.collection)
    try:
        owner = f'the collection "{collection.name}"'
        seed_set_id = getattr(request, "seed_set", "")
        if record := collection.load_run_records().get(getattr(request, "run", "")):
            seed_set_id = record.seed_set
        if seed_set_id:
            owner = f'the seed set "{collection.load_seed_set(seed_set_id).name}" in {owner}'
    except RemovedError:
        owner = "a collection that has been removed"
    except UnreadableFileError:
        owner = "a collection with a damaged file"
    return f"{name} of {owner}"


def _find_needed_encoding(queue: JobQueue, job: Job[Any]) -> Job[Any] | None:
    """Return the active job that computes the vectors which an evaluation would compute again."""
    request = job.request
    if not isinstance(request, requests.EvaluateRequest):
        return None
    for encoding in queue.find_jobs(requests.EncodeRequest, collection=request.collection):
        is_same_encoder = encoding.request.settings.encoder == request.inputs.settings.encoder
        if is_same_encoder and encoding.read_status().is_active:
            return encoding
    return None
