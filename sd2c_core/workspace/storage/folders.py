"""Name, list and remove the files and folders of collections, seed sets, runs and jobs.

Each of these is stored under its id. Names that start with a dot are temporary. Anything else is a
*stray*, such as the conflicted copy that a sync program makes, and is never read or removed.
"""

import os
import re
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path

from sd2c_core.base.atomic import remove_abandoned_drafts, retry_if_locked
from sd2c_core.base.errors import SD2CError, explain_errors
from sd2c_core.base.unreadable import UnreadableFileError, blame_file

ID_PATTERN = r"\d{16}-[0-9a-f]{6}"
"""This matches only what `generate_id` gives, and so not a copy with the name "ID-laptop"."""
_REMOVED_PREFIX = ".removed-"


def generate_id() -> str:
    """Return a new unique id. It starts with the time, so a later id compares as greater."""
    microseconds = time.time_ns() // 1000
    return f"{microseconds:016d}-{uuid.uuid4().hex[:6]}"


def validate_id(name: str) -> str:
    """Return `name` if it is a well-formed id, and raise otherwise.

    Ids become parts of paths, and an imported project could hold any string, such as "../x".
    """
    if not re.fullmatch(ID_PATTERN, name):
        raise SD2CError(f'"{name}" is not an id that SD2C made.')
    return name


def list_entries(folder: Path, suffix: str = "") -> list[Path]:
    """List the files called ID + `suffix`, or without one the folders called ID, oldest first."""
    pattern = re.compile(ID_PATTERN + re.escape(suffix))
    return [
        folder / entry.name
        for entry in _scan(folder)
        if pattern.fullmatch(entry.name) and entry.is_dir() != bool(suffix)
    ]


def list_strays(folder: Path, suffix: str = "") -> list[Path]:
    """List all that is neither hidden nor among `list_entries`."""
    own_names = {path.name for path in list_entries(folder, suffix)}
    return [path for path in list_unmatched(folder, "") if path.name not in own_names]


def list_unmatched(folder: Path, pattern: str) -> list[Path]:
    """List all that is neither hidden nor has a name that matches this regular expression."""
    names = (entry.name for entry in _scan(folder))
    return [folder / name for name in names if name[0] != "." and not re.fullmatch(pattern, name)]


def remove_folder(folder: Path) -> None:
    """Delete a folder with all its contents, and do nothing if it is gone already."""
    if folder.exists():
        with explain_errors(f'Could not remove "{folder}"', OSError):
            # Hiding it first means that no reader ever sees a half-deleted folder.
            hidden = folder.with_name(_REMOVED_PREFIX + generate_id())
            retry_if_locked(lambda: folder.rename(hidden))
            retry_if_locked(lambda: shutil.rmtree(hidden))


def remove_leftovers(folder: Path) -> None:
    """Delete what killed processes left in a folder and below: drafts, and half-removed folders."""
    remove_abandoned_drafts(folder)
    for entry in _scan(folder):
        if re.fullmatch(re.escape(_REMOVED_PREFIX) + ID_PATTERN, entry.name):
            shutil.rmtree(entry.path, ignore_errors=True)
        elif entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
            with suppress(UnreadableFileError):  # It may be a stray that is closed to us.
                remove_leftovers(folder / entry.name)


def _scan(folder: Path) -> list[os.DirEntry[str]]:
    """List a folder by name. One that is not there, as before its first entry, is empty."""
    with blame_file(folder, f'Could not open the folder "{folder}"'):
        try:
            with os.scandir(folder) as entries:
                return sorted(entries, key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            return []
