"""Write files and folders atomically: a write either happens whole or leaves what was there.

The write goes to a hidden *draft*, whose name says which process on which machine is writing it.
So the drafts of a killed process can be told from those that are still being written.
"""

import errno
import os
import platform
import re
import shutil
import sys
import time
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from sd2c_core.base.errors import explain_errors

Result = TypeVar("Result")
_RETRIES = 40
_RETRY_SECONDS = 0.05
_MACHINE = f"{zlib.crc32(platform.node().encode()):08x}"
_DRAFT_NAME = re.compile(
    r"\.draft-[0-9a-f]{12}(?:-(?P<machine>[0-9a-f]{8})-(?P<pid>\d{1,9}))?(?:\.[^.]+)?"
)
"""Earlier releases did not name the writer."""
_REPLACED_SUFFIX = ".replaced"
_MAX_DRAFT_SECONDS = 24 * 3600
"""No write takes this long, even on a laptop that sleeps through a night in the middle of it."""


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a hidden draft path at which to make a file or folder, then rename it to `path`.

    If the block raises, the draft is removed and `path` is left as it was. An `OSError` reaches
    the caller as an `SD2CError` that names the path.
    """
    draft = path.with_name(f".draft-{uuid.uuid4().hex[:12]}-{_MACHINE}-{os.getpid()}{path.suffix}")
    old_folder = draft.with_name(draft.name + _REPLACED_SUFFIX)
    try:
        with explain_errors(f'Could not write "{path}"', OSError), _explain_full_disk():
            path.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned_drafts_once(path.parent)
            yield draft
            _flush_to_disk(draft)
            if path.exists() and path.is_dir() == draft.is_dir():
                shutil.copymode(path, draft)
                # A rename can replace a file, but a folder has to be moved out of the way first.
                if path.is_dir():
                    retry_if_locked(lambda: path.rename(old_folder))
            retry_if_locked(lambda: draft.replace(path))
    finally:
        if old_folder.exists() and not path.exists():
            retry_if_locked(lambda: old_folder.rename(path))
        _remove(draft)
        _remove(old_folder)


def retry_if_locked(action: Callable[[], Result]) -> Result:
    """Call `action` and return its result, retrying for two seconds on a `PermissionError`.

    Windows refuses to replace a file that is being read, to read one that is being replaced, and
    to rename a folder in which any file is open.
    """
    for _ in range(_RETRIES):
        try:
            return action()
        except PermissionError:
            time.sleep(_RETRY_SECONDS)
    return action()


def remove_abandoned_drafts(folder: Path) -> None:
    """Delete the drafts in a folder that no process will finish.

    A folder that was moved out of a draft's way stays, since it may be the only copy.
    """
    for path in folder.glob(".draft-*"):
        name = _DRAFT_NAME.fullmatch(path.name)
        if name is None or path.suffix == _REPLACED_SUFFIX:
            continue
        # Another process may remove it meanwhile, or it may be another user's.
        with suppress(OSError):
            is_old = time.time() - path.lstat().st_mtime > _MAX_DRAFT_SECONDS
            if is_old or (name["machine"] == _MACHINE and _has_ended(int(name["pid"]))):
                _remove(path)


_remove_abandoned_drafts_once = lru_cache(maxsize=256)(remove_abandoned_drafts)


def _has_ended(pid: int) -> bool:
    """Return whether a process of this machine is known to have ended."""
    if sys.platform == "win32":
        return False  # There, `os.kill` has no signal that only asks.
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


def _flush_to_disk(path: Path) -> None:
    """Force a file, or every file in a folder, out of the system's buffers."""
    for member in path.rglob("*") if path.is_dir() else [path]:
        if member.is_file():
            with member.open("rb+") as file:
                os.fsync(file.fileno())


def _remove(path: Path) -> None:
    """Remove a file or folder, if it exists."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    elif path.exists():
        retry_if_locked(path.unlink)


@contextmanager
def _explain_full_disk() -> Iterator[None]:
    """Give one plain reason to all the errors that mean a full disk."""
    try:
        yield
    except OSError as error:
        has_code = error.errno in (errno.ENOSPC, errno.EDQUOT)
        # NumPy gives no error code, and says only how many items it could write.
        if has_code or re.search(r"requested and \d+ written|No space left", str(error)):
            raise OSError(errno.ENOSPC, "the disk is full") from error
        raise
