"""The page's side of background work: ask for a job, see how it stands, cancel it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sd2c_core.base.atomic import written_whole
from sd2c_core.models.stored import read_json, write_json
from sd2c_core.workspace.workspace import Workspace, entries, new_id, remove_folder

WAITING, RUNNING, DONE, FAILED, CANCELLED = "waiting", "running", "done", "failed", "cancelled"
_JOBS_KEPT = 100
_STARTS_TRIED = 3
_started: dict[tuple[Path, str], subprocess.Popen[bytes]] = {}


def is_held(lock: Path) -> bool:
    """The system frees a lock when its holder dies, which is how a death is seen."""
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def request(self) -> dict[str, Any]:
        return read_json(self.folder / "request.json", "job")

    @property
    def lock(self) -> Path:
        return self.folder / "running.lock"

    @property
    def is_cancelled(self) -> bool:
        return (self.folder / "cancelled").exists()

    def cancel(self) -> None:
        (self.folder / "cancelled").touch()

    def report(self, **status: Any) -> None:
        write_json(self.folder / "status.json", "job status", status)

    def status(self) -> dict[str, Any]:
        """`state`, and by state: the progress, the `result` or the `reason`."""
        status = self._reported()
        if status["state"] == RUNNING and not is_held(self.lock):
            status = self._reported()  # it may have finished just now
            if status["state"] == RUNNING:
                status |= {"state": FAILED, "reason": self._cause_of_death(status)}
        if self.is_cancelled and status["state"] != DONE:
            status["state"] = CANCELLED
        return status

    def _reported(self) -> dict[str, Any]:
        path = self.folder / "status.json"
        return read_json(path, "job status") if path.exists() else {"state": WAITING}

    def _cause_of_death(self, status: dict[str, Any]) -> str:
        return (
            f'The worker process stopped during "{status["stage"]}": '
            "it was killed, the machine ran "
            "out of memory or disk, or it was shut down. Earlier runs are untouched."
        )


@dataclass(frozen=True)
class Queue:
    workspace: Workspace

    @property
    def folder(self) -> Path:
        return self.workspace.folder / "jobs"

    @property
    def worker_lock(self) -> Path:
        return self.workspace.folder / "worker.lock"

    @property
    def log(self) -> Path:
        return self.workspace.folder / "worker.log"

    def device(self) -> str:
        """What the worker found; pages do not import torch to look for themselves."""
        path = self.workspace.folder / "worker.json"
        return read_json(path, "worker")["device"] if path.exists() else ""

    def jobs(self) -> list[Job]:
        return [Job(folder) for folder in entries(self.folder)]

    def waiting(self) -> list[Job]:
        return [job for job in self.jobs() if job.status()["state"] == WAITING]

    def latest(self, **about: Any) -> Job | None:
        return next(
            (job for job in reversed(self.jobs()) if about.items() <= job.request.items()), None
        )

    def submit(self, attachment: bytes = b"", **request: Any) -> Job:
        for old in self.jobs()[:-_JOBS_KEPT]:
            if old.status()["state"] not in (WAITING, RUNNING):
                remove_folder(old.folder)
        job = Job(self.folder / new_id())
        with written_whole(job.folder) as draft:
            write_json(draft / "request.json", "job", request)
            (draft / "attachment").write_bytes(attachment)
        self.wake(job)
        return job

    def wake(self, job: Job | None = None) -> None:
        """Starts a worker unless one is there. It stays a while, so that torch is imported once."""
        if is_held(self.worker_lock) or self._is_starting("work"):
            return
        if job is not None:
            starts = len(list(job.folder.glob("start-*")))
            if starts >= _STARTS_TRIED:
                said = self.log.read_text(errors="replace").strip().rsplit("\n", 1)[-1]
                job.report(state=FAILED, reason=f"The worker process could not start. {said}")
                return
            (job.folder / f"start-{time.time_ns()}").touch()
        self.spawn("work")

    def spawn(self, task: str) -> None:
        if self._is_starting(task):
            return
        command = [
            sys.executable,
            "-P",
            "-m",
            "sd2c_core.workspace.jobs.worker",
            task,
            str(self.workspace.folder),
        ]
        with self.log.open("ab") as log:
            # In a session of its own, it outlives the server.
            _started[self.folder, task] = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                env=_with_this_package(),
            )

    def _is_starting(self, task: str) -> bool:
        earlier = _started.get((self.folder, task))
        return earlier is not None and earlier.poll() is None


def _with_this_package() -> dict[str, str]:
    """`streamlit run app.py` works in a checkout that was never installed; so must its worker."""
    root = Path(__file__).parents[3]
    paths = [str(root)] * (root / "app.py").exists() + [os.environ.get("PYTHONPATH", "")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))}
