"""Writes that either happen whole or leave what was there."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sd2c_core.base.errors import explained


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yields a hidden path to make a file or folder at, and gives it its name when done."""
    draft = path.with_name(f".draft-{uuid.uuid4().hex[:12]}{path.suffix}")
    replaced = draft.with_name(draft.name + ".replaced")
    try:
        with explained(f'Could not write "{path}"', OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            for file in draft.rglob("*") if draft.is_dir() else [draft]:
                if file.is_file():
                    with file.open("rb+") as written:
                        os.fsync(written.fileno())
            if draft.is_dir() and path.is_dir():
                path.rename(replaced)
            draft.replace(path)
    finally:
        if replaced.exists() and not path.exists():
            replaced.rename(path)
        for leftover in (draft, replaced):
            if leftover.is_dir():
                shutil.rmtree(leftover, ignore_errors=True)
            elif leftover.exists():
                leftover.unlink()
