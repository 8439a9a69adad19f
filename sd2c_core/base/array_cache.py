"""Cache slowly computed arrays on disk, under a hash of what they were computed from."""

import json
import logging
import os
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.unreadable import UnreadableFileError, blame_file, stamp_file

CACHE_VERSION = 2
"""Part of every key. Raise it when anything that is cached would now come out differently."""


def make_cache_key(kind: str, *inputs: Any) -> str:
    """Return `kind` followed by a hash of the inputs, which may be arrays or JSON values."""

    def hash_array(array: Array) -> str:
        return blake2b(np.ascontiguousarray(array).tobytes()).hexdigest()

    inputs_json = json.dumps([CACHE_VERSION, *inputs], default=hash_array)
    return f"{kind}-{blake2b(inputs_json.encode(), digest_size=16).hexdigest()}"


@dataclass(frozen=True)
class ArrayCache:
    """An ArrayCache keeps named arrays in a folder, in one .npz file for each key."""

    folder: Path | None = None
    """Without a folder, nothing is saved and nothing is found."""
    is_optional: bool = False
    """If true, a failure to write logs a warning instead of raising."""

    @classmethod
    def from_user_folder(cls) -> "ArrayCache":
        """Return an optional cache in $SD2C_CACHE, or else in the user's standard cache folder."""
        import platformdirs

        folder = os.environ.get("SD2C_CACHE") or platformdirs.user_cache_dir("sd2c")
        return cls(Path(folder), is_optional=True)

    def load(self, key: str) -> dict[str, Array] | None:
        """Return the arrays that were saved under `key`, or None if they are missing or damaged."""
        if self.folder is None:
            return None
        path = self.folder / f"{key}.npz"
        if not path.exists():
            return None
        try:
            with blame_file(path, f'Could not read "{path}"'), path.open("rb") as file:
                return dict(np.load(file))
        except UnreadableFileError:
            # Nothing is lost, since computing the arrays again gives the same result.
            self.delete(key)
            return None

    def has_key(self, key: str) -> bool:
        """Return whether `key` has a file that was not cut short, without reading its arrays."""
        return self.folder is not None and zipfile.is_zipfile(self.folder / f"{key}.npz")

    def stamp(self, key: str) -> tuple[int, ...]:
        """Return a value that changes whenever `key` is saved, deleted or damaged."""
        return stamp_file(self.folder / f"{key}.npz") if self.folder else ()

    def save(self, key: str, arrays: Mapping[str, Any]) -> None:
        """Save the named arrays under `key`, replacing any earlier ones."""
        if self.folder is None:
            return
        try:
            with write_atomically(self.folder / f"{key}.npz") as draft:
                np.savez(draft, allow_pickle=False, **arrays)
        except SD2CError as error:
            if not self.is_optional:
                raise
            # Without the file's name, the warning is the same for every key, and so is given once.
            cause = str(error).rsplit(": ")[-1]
            _warn_once(f'Warning: nothing is kept in the cache "{self.folder}": {cause}')

    def delete(self, key: str) -> None:
        """Delete what was saved under `key`, if anything was and it can be deleted."""
        if self.folder is not None:
            with suppress(OSError):
                (self.folder / f"{key}.npz").unlink()


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("sd2c").warning(message)
