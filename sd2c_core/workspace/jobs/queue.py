"""Keep a queue of background jobs in the workspace, and start the worker processes that do them.

The app and the workers communicate only through files. Each job is a folder that holds:

    request.json    what was asked for, written by the app
    attachment      bytes that go with the request, such as an uploaded model, until the job ends;
                    if the GPU failed, they are kept for another try
    status.json     the progress or the result, written by the worker
    running.lock    held by the worker while it does the job
    cancelled       an empty file by which the app asks the worker to stop
    dismissed       an empty file, once the user has closed the news that the job failed
    start-*         an empty file for each attempt to start a worker for this job
"""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from filelock import FileLock, Timeout

from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.child_processes import make_child_environment
from sd2c_core.base.unreadable import UnreadableFileError, find_read_error
from sd2c_core.models.records import read_record, write_record
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.jobs.lanes import Lane, get_lane
from sd2c_core.workspace.jobs.requests import JobRequest, ModelRequest
from sd2c_core.workspace.storage.folders import generate_id, list_entries, remove_folder
from sd2c_core.workspace.workspace import Workspace

WAITING, RUNNING, DONE, FAILED, CANCELLED = "waiting", "running", "done", "failed", "cancelled"
UNKNOWN = "unknown"
"""The state of a job whose status cannot be read. It is not done again, and has no result."""
RequestT_co = TypeVar("RequestT_co", bound=JobRequest, covariant=True)
RequestT = TypeVar("RequestT", bound=JobRequest)

_MAX_OLD_JOBS = 100
_MAX_START_ATTEMPTS = 3
_WINDOWS_DETACH_FLAGS = 0x08000200
"""CREATE_NO_WINDOW and CREATE_NEW_PROCESS_GROUP, since Windows has no sessions to detach with."""
_WINDOWS_LOW_PRIORITY_FLAG = 0x4000
"""BELOW_NORMAL_PRIORITY_CLASS. Elsewhere a worker lowers its own priority."""
_started: dict[tuple[Path, str], subprocess.Popen[bytes]] = {}
"""The processes that this one has started, by the queue's folder and their task."""


def is_lock_held(lock: Path) -> bool:
    """Return whether a process holds this lock file.

    The operating system frees a lock when its holder dies, which is how a dead worker is noticed.
    """
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


@dataclass(frozen=True)
class JobStatus:
    """A JobStatus says how far a job has come. Its fields are the keys of `status.json`."""

    state: str = WAITING
    """One of WAITING, RUNNING, DONE, FAILED, CANCELLED and UNKNOWN."""
    stage: str = ""
    """What the worker is doing, in words for the user."""
    done: int = 0
    """How many of the stage's `total` steps are finished."""
    total: int = 0
    seconds_left: float | None = None
    losses: list[dict[str, float]] = field(default_factory=list)
    """The training losses by name, at each report so far, for a live chart."""
    result: dict[str, Any] = field(default_factory=dict)
    """What a finished job gives, such as `{"run": run_id}`."""
    reason: str = ""
    """Why a failed job failed, in words for the user."""
    may_work_on_cpu: bool = False
    """Whether it was the GPU that failed."""
    graph_failure: str = ""
    """For a job that waits to be started again, the error from recording a CUDA graph."""

    @property
    def is_active(self) -> bool:
        """Return whether the job is still waiting or running."""
        return self.state in (WAITING, RUNNING)


@dataclass(frozen=True)
class WorkerInfo:
    """WorkerInfo is what a worker writes about itself when it starts."""

    pid: int
    device: str
    """A description of the CPU or GPU that it trains on by default; blank in other lanes."""
    advice: str = ""
    """What the user should know of that device, such as why it is not their GPU."""


@dataclass(frozen=True)
class Job(Generic[RequestT_co]):
    """A Job is a handle on one job's folder, for the app and the worker alike."""

    folder: Path

    @property
    def id(self) -> str:
        """Return the job's id, which is the name of its folder."""
        return self.folder.name

    @property
    def request(self) -> RequestT_co:
        """Return what was asked for."""
        return _read_cached_request(self.folder)

    @property
    def collection(self) -> Collection:
        """Return the collection that the job is for."""
        return Workspace(self.folder.parents[1]).get_collection(self.request.collection)

    @property
    def lock_path(self) -> Path:
        """Return the path of the lock that the worker holds while it does this job."""
        return self.folder / "running.lock"

    @property
    def is_under_way(self) -> bool:
        """Return whether a worker is busy with the job, as it is for a while after a cancel."""
        return self._read_stored_status().state == RUNNING and is_lock_held(self.lock_path)

    @property
    def is_cancelled(self) -> bool:
        """Return whether the user has asked for the job to stop, or removed its collection."""
        return (self.folder / "cancelled").exists() or self.collection.is_removed

    @property
    def is_stopping(self) -> bool:
        """Return whether a reading has been told to send no more, and end with its last replies."""
        return (self.folder / "stopping").exists()

    def cancel(self) -> None:
        """Stop the job. A model's reading waits for the replies under way, unless cancelled twice.

        They are paid for, and a reading that started before they were in would ask for them again.
        """
        request = self.request
        is_reading = isinstance(request, ModelRequest) and request.purpose == "labels"
        if is_reading and not self.is_stopping:
            (self.folder / "stopping").touch()
        else:
            self.abandon()

    def abandon(self) -> None:
        """Ask the worker to skip the job, or to stop it when it next reports progress."""
        (self.folder / "cancelled").touch()

    @property
    def is_dismissed(self) -> bool:
        """Return whether the user has closed the message on how the job ended."""
        return (self.folder / "dismissed").exists()

    def dismiss(self) -> None:
        """Note that the user has read how the job ended, so that no page need say it again."""
        (self.folder / "dismissed").touch()

    def write_status(self, status: JobStatus) -> None:
        """Store the job's progress or outcome."""
        write_record(self.folder / "status.json", "job status", status)

    def read_status(self) -> JobStatus:
        """Return the stored status, corrected for a worker that died and for a cancellation."""
        status = self._read_stored_status()
        if status.state == RUNNING and not is_lock_held(self.lock_path):
            # The job may have finished between the first reading and the test of the lock.
            status = self._read_stored_status()
            if status.state == RUNNING:
                reason = (
                    f'The worker process stopped during "{status.stage}": it was killed, the '
                    "machine ran out of memory or disk, or it was shut down. Earlier runs are "
                    "untouched."
                )
                if isinstance(self.request, ModelRequest):
                    reason = "The app was stopped meanwhile. The replies so far are kept."
                status = replace(status, state=FAILED, reason=reason)
        if status.state != DONE and self.is_cancelled:
            return replace(status, state=CANCELLED)
        return status

    def check_files(self) -> None:
        """Raise if the job's request or status cannot be read."""
        _read_cached_request(self.folder)
        self._load_status()

    def _read_stored_status(self) -> JobStatus:
        try:
            return self._load_status()
        except UnreadableFileError:
            return JobStatus(UNKNOWN)

    def _load_status(self) -> JobStatus:
        # A job that has ended has no attachment, so it does not wait again if its status is lost.
        path = self.folder / "status.json"
        if (self.folder / "attachment").exists() and not path.exists():
            return JobStatus()
        return read_record(path, "job status", JobStatus)


@lru_cache(maxsize=4 * _MAX_OLD_JOBS)
def _read_cached_request(folder: Path) -> Any:
    """Read a job's request, which never changes."""
    return read_record(folder / "request.json", "job", JobRequest)  # type: ignore[arg-type]


@dataclass(frozen=True)
class JobQueue:
    """A JobQueue holds all the jobs of a workspace, and each lane's worker does one at a time."""

    workspace: Workspace

    @property
    def folder(self) -> Path:
        """Return the folder that holds the jobs' folders."""
        return self.workspace.folder / "jobs"

    def get_worker_lock_path(self, lane: Lane) -> Path:
        """Return the path of the lock that a worker holds for as long as it serves its lane."""
        name = "worker" if lane == "training" else f"worker-{lane}"
        return self.workspace.folder / f"{name}.lock"

    def get_worker_info_path(self, lane: Lane) -> Path:
        """Return the path of the `WorkerInfo` of a lane's worker."""
        return self.get_worker_lock_path(lane).with_suffix(".json")

    @property
    def log_path(self) -> Path:
        """Return the path of the file that takes the workers' output and tracebacks."""
        return self.workspace.folder / "worker.log"

    def get_progress_path(self, job: Job[JobRequest]) -> Path:
        """Return the path of the file in which a job's progress is published for the browser."""
        return self.workspace.folder / "progress" / f"{job.id}.json"

    def has_worker(self, lane: Lane) -> bool:
        """Return whether a lane's worker is running or starting."""
        return is_lock_held(self.get_worker_lock_path(lane)) or self._is_process_alive(lane)

    def read_trainer_info(self) -> WorkerInfo:
        """Return what the training worker found of its device, which is blank until one starts.

        Pages ask here so that they need not import torch to look for themselves.
        """
        try:
            return read_record(self.get_worker_info_path("training"), "worker", WorkerInfo)
        except UnreadableFileError:  # The next worker writes it again.
            return WorkerInfo(pid=0, device="")

    def list_jobs(self) -> list[Job[JobRequest]]:
        """List the jobs in every state whose request can be read, oldest first."""
        folders = list_entries(self.folder)
        return [Job(path) for path in folders if not find_read_error(_read_cached_request, path)]

    def cancel_job(self, job_id: str) -> None:
        """Cancel the job with this id, unless it has ended meanwhile."""
        job: Job[JobRequest] = Job(self.folder / job_id)
        if job.folder.exists() and job.read_status().is_active:
            job.cancel()

    def list_lane(self, lane: Lane) -> list[Job[JobRequest]]:
        """List one lane's jobs in every state, oldest first."""
        return [job for job in self.list_jobs() if get_lane(job.request) == lane]

    def find_jobs(
        self, request_type: type[RequestT_co], /, **fields: Any
    ) -> list[Job[RequestT_co]]:
        """List the jobs whose requests have this type and these field values, oldest first."""
        return [
            Job(job.folder)
            for job in self.list_jobs()
            if type(job.request) is request_type
            and all(getattr(job.request, name) == value for name, value in fields.items())
        ]

    def stamp_statuses(self) -> dict[Path, int]:
        """Return the time at which each job's status was last written, by the job's folder."""
        stamps = {}
        for job in self.list_jobs():
            with suppress(FileNotFoundError):
                stamps[job.folder] = (job.folder / "status.json").stat().st_mtime_ns
        return stamps

    def has_job_ended_since(self, stamps: dict[Path, int]) -> bool:
        """Return whether any job has ended since `stamp_statuses` gave these stamps."""
        changed = (folder for folder, stamp in self.stamp_statuses().items() - stamps.items())
        return any(not Job(folder).read_status().is_active for folder in changed)

    def submit(self, request: RequestT, attachment: bytes = b"") -> Job[RequestT]:
        """Add a job, see that a worker runs, and return the job.

        If an equal request is already waiting or running, that job is returned instead.
        """
        job, is_new = self.add_job(request, attachment)
        if is_new:
            self.ensure_worker(job)
        return job

    def add_job(self, request: RequestT, attachment: bytes = b"") -> tuple[Job[RequestT], bool]:
        """Return an active job with an equal request, or else a new one, and whether it is new."""
        with FileLock(self.workspace.folder / "jobs.lock"):
            for equal_job in self.find_jobs(type(request), **vars(request)):
                if equal_job.read_status().is_active:
                    return equal_job, False
            self._remove_old_jobs()
            job: Job[RequestT] = Job(self.folder / generate_id())
            with write_atomically(job.folder) as draft:
                write_record(draft / "request.json", "job", request)
                (draft / "attachment").write_bytes(attachment)
        return job, True

    def ensure_worker(self, job: Job[JobRequest] | None = None) -> None:
        """Start the worker for a job, or else for training, unless it is running or starting.

        A worker stays for a while after its last job, so that torch is imported only once. If a
        waiting `job` is given, the attempts are counted, and too many of them fail that job.
        """
        lane = get_lane(job.request) if job else "training"
        if lane is None or self.has_worker(lane):
            return
        if job is not None:
            n_attempts = len(list(job.folder.glob("start-*")))
            if n_attempts >= _MAX_START_ATTEMPTS:
                log_text = self.log_path.read_text(errors="replace")
                last_line = log_text.strip().rsplit("\n", 1)[-1]
                reason = f"The worker process could not start. {last_line}"
                job.write_status(JobStatus(FAILED, reason=reason))
                return
            (job.folder / f"start-{time.time_ns()}").touch()
        self.spawn_process(lane)

    def spawn_process(self, task: str) -> None:
        """Start a detached process, unless one that we started for the same task is alive.

        The task is the name of a lane to serve, or "compile", to compile UMAP and exit.
        """
        if self._is_process_alive(task):
            return
        command = [
            sys.executable,
            "-P",  # This keeps the current directory off the import path.
            "-m",
            "sd2c_core.workspace.jobs.worker",
            task,
            str(self.workspace.folder),
        ]
        windows_flags = _WINDOWS_DETACH_FLAGS
        if task != "training":
            windows_flags |= _WINDOWS_LOW_PRIORITY_FLAG
        with self.log_path.open("ab") as log:
            # In a session or a group of its own, it outlives the server. Linux can give sessions
            # equal shares of the processor, so the compiler's low priority counts only in this one.
            is_compiler = task == "compile"
            _started[self.folder, task] = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=not is_compiler,
                process_group=0 if is_compiler else None,
                creationflags=windows_flags if sys.platform == "win32" else 0,
                env=make_child_environment(),
            )

    def _remove_old_jobs(self) -> None:
        for job in self.list_jobs()[:-_MAX_OLD_JOBS]:
            if not job.read_status().is_active:
                remove_folder(job.folder)
                self.get_progress_path(job).unlink(missing_ok=True)

    def _is_process_alive(self, task: str) -> bool:
        """Return whether our process for a task is alive; it may not have taken its lock yet."""
        process = _started.get((self.folder, task))
        return process is not None and process.poll() is None
