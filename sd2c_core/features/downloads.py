"""Download pretrained models from the Hugging Face hub, or find them in its local cache.

A download runs in a child process, so that it can be stopped when it hangs or the user cancels it.
That process runs this same module as a script, and the parent watches the cache grow.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from sd2c_core.base.errors import SD2CError
from sd2c_core.base.progress import Progress, ProgressCallback
from sd2c_core.features.hub_models import PINNED_REVISIONS

SILENT_SECONDS = 45.0
"""A download that brings nothing for this long has hung."""
_POLL_SECONDS = 0.2
_CHUNK_BYTES = 2**15
"""The hub's client writes 10 MB at a time by default, and so a slow line would seem silent."""
_BYTES_PER_MEGABYTE = 1e6
_FILE_FILTER: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.txt", "*.model", "*.safetensors"],
    "ignore_patterns": ["onnx/*", "openvino/*"],
}
"""Only the configuration, tokenizer and safetensors weights are fetched: no code or pickle."""
_CHILD_PROGRAM = (
    f"import sys; from {__name__} import _download_in_child; _download_in_child(*sys.argv[1:])"
)
_CHILD_ENVIRONMENT = {
    # Without Xet, a transfer writes as it goes, which is how its progress is seen.
    "HF_HUB_DISABLE_XET": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
}


def find_downloaded_model(name: str, revision: str = "") -> Path | None:
    """Return the model's folder if it is on this machine, without using the network.

    The folder's name is the model's revision. A blank `revision` means the pinned one, or the
    hub's newest for a model that is not pinned.
    """
    from huggingface_hub import snapshot_download

    for repository in _list_repositories(name):
        commit = _choose_commit(repository, revision)
        with suppress(OSError, ValueError):
            folder = Path(
                snapshot_download(
                    repository, revision=commit, local_files_only=True, **_FILE_FILTER
                )
            )
            if any(folder.rglob("*.safetensors")):
                return folder
    return None


def download_model(name: str, revision: str, on_progress: ProgressCallback) -> Path:
    """Return the model's folder, downloading it first only if it is not on this machine."""
    if folder := find_downloaded_model(name, revision):
        return folder
    on_progress(Progress("Asking for the download"))
    _remove_partial_files(name)  # A power cut may have left one, which would count as progress.
    with tempfile.TemporaryDirectory() as scratch:
        size_file, log_file = Path(scratch) / "size", Path(scratch) / "log"
        # -P keeps the current folder, which could hold anything, off the child's import path.
        command = [sys.executable, "-P", "-c", _CHILD_PROGRAM, name, revision, str(size_file)]
        with log_file.open("wb") as log:
            process = subprocess.Popen(
                command, stdout=log, stderr=log, env=os.environ | _CHILD_ENVIRONMENT
            )
        try:
            has_finished = _wait_for_download(process, name, size_file, on_progress)
        finally:
            process.kill()
            process.wait()
            _remove_partial_files(name)
        last_log_line = log_file.read_text(errors="replace").strip().rsplit("\n", 1)[-1]
    if folder := find_downloaded_model(name, revision):
        return folder
    if has_finished:
        cause = last_log_line.rstrip(".") or "it has no weights in the safetensors format"
    else:
        cause = f"nothing arrived for {SILENT_SECONDS:g} seconds"
    raise SD2CError(
        f'The model "{name}" could not be downloaded from huggingface.co: {cause}. '
        "Check the name and the connection and try again, or do without it."
    )


def _wait_for_download(
    process: subprocess.Popen[bytes], name: str, size_file: Path, on_progress: ProgressCallback
) -> bool:
    """Report the child's progress, and return True when it ends, or False if it hangs."""
    last_sizes, last_change = (-1, 0), time.monotonic()
    while process.poll() is None:
        bytes_done = _count_cached_bytes(name)
        bytes_total = int(size_file.read_text() or 0) if size_file.exists() else 0
        if (bytes_done, bytes_total) != last_sizes:
            last_sizes, last_change = (bytes_done, bytes_total), time.monotonic()
        elif time.monotonic() - last_change > SILENT_SECONDS:
            return False
        done = round(bytes_done / _BYTES_PER_MEGABYTE)
        total = round(bytes_total / _BYTES_PER_MEGABYTE)
        stage = "Megabytes downloaded" if total else "Asking for the download"
        on_progress(Progress(stage, done=min(done, total), total=total))
        time.sleep(_POLL_SECONDS)
    return True


def _count_cached_bytes(name: str) -> int:
    """Return the size of the model's files in the hub's cache, unfinished ones included."""
    total = 0
    for folder in _list_cache_folders(name):
        for path in folder.rglob("*"):
            # A file is moved when it is finished, so it may have gone since it was listed.
            with suppress(OSError):
                total += path.lstat().st_size
    return total


def _remove_partial_files(name: str) -> None:
    """Remove the model's unfinished files from the hub's cache, unless a process is writing them.

    The hub's client locks a file by its ETag while it downloads it, and never resumes one later.
    """
    for folder in _list_cache_folders(name):
        for path in folder.glob("blobs/*.incomplete"):
            etag = path.name.split(".")[0]
            lock = FileLock(folder.parent / ".locks" / folder.name / f"{etag}.lock", timeout=0)
            with suppress(OSError), lock:  # A lock that is held raises a `TimeoutError`.
                path.unlink()


def _list_cache_folders(name: str) -> list[Path]:
    """Return the folder in the hub's cache of each repository that the name may mean."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return [
        Path(HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
        for repository in _list_repositories(name)
    ]


def _choose_commit(repository: str, revision: str) -> str | None:
    """Return the commit that was asked for, or else the pinned one, or None for the newest."""
    return revision or PINNED_REVISIONS.get(repository)


def _list_repositories(name: str) -> list[str]:
    """Return the repositories that a name may mean, in the order in which they are tried."""
    return [name] if "/" in name else [f"sentence-transformers/{name}", name]


def _download_in_child(name: str, revision: str, size_file: str) -> None:
    """Write the download's size in bytes to `size_file`, and then download the model.

    On a failure, the process exits with the reason as its last line of output.
    """
    from huggingface_hub import RepoFile, constants, hf_hub_download, list_repo_tree, model_info
    from huggingface_hub.utils import filter_repo_objects

    constants.DOWNLOAD_CHUNK_SIZE = _CHUNK_BYTES
    reason = ""
    for repository in _list_repositories(name):
        commit = _choose_commit(repository, revision)
        try:
            # `snapshot_download` lists by a commit's hash, which some mirrors of the hub refuse.
            is_newest = commit is None or model_info(repository).sha == commit
            tree = list_repo_tree(
                repository, revision=None if is_newest else commit, recursive=True
            )
            sizes = {entry.path: entry.size for entry in tree if isinstance(entry, RepoFile)}
            paths = list(filter_repo_objects(sizes, **_FILE_FILTER))
            Path(size_file).write_text(str(sum(sizes[path] for path in paths)))
            # The weights come last, since they are the sign that a model is on this machine.
            for path in sorted(paths, key=lambda path: path.endswith(".safetensors")):
                hf_hub_download(repository, path, revision=commit)
            return
        except Exception as error:
            reason = _describe_failure(error.__cause__ or error)
    sys.exit(reason)


def _describe_failure(error: BaseException) -> str:
    """Return the reason for a failed download, in one line for the user."""
    response = getattr(error, "response", None)
    if status := getattr(response, "status_code", None):
        return f"the request was refused, or there is no such model (HTTP {status})"
    return (str(error) or type(error).__name__).splitlines()[0]
