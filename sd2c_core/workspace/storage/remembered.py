"""Read and check a collection's files, and remember the results while the files stay the same.

Every page asks for the same tables, seed sets and runs on each click. Tables are never rewritten,
so their paths identify them. For other files, the cache's key has the content or a *stamp*, which
differs whenever the file has changed.
"""

import hashlib
import os
import zipfile
from contextlib import suppress
from copy import copy
from functools import lru_cache
from pathlib import Path

import pandas as pd

from sd2c_core.base.atomic import retry_if_locked
from sd2c_core.base.unreadable import UnreadableFileError, blame_file, find_read_error, stamp_file
from sd2c_core.models import Run
from sd2c_core.models.records import parse_record
from sd2c_core.reading import mark_total_rows
from sd2c_core.workspace.storage import runs, tables
from sd2c_core.workspace.storage.seed_sets import SeedSet
from sd2c_core.workspace.storage.waves import FIRST_WAVE_ID, concatenate_waves, get_wave_path

NamedWaves = tuple[tuple[str, str], ...]
"""The id and the name of each wave, beginning with the first file."""


@lru_cache(maxsize=3)
def load_table(folder: Path, named_waves: NamedWaves) -> pd.DataFrame:
    """Join the waves into one table. With none, load the first file alone."""
    if not named_waves:
        return tables.load_table(get_wave_path(folder, FIRST_WAVE_ID))
    wave_ids, wave_names = zip(*named_waves, strict=True)
    return concatenate_waves([load_wave(folder, wave_id) for wave_id in wave_ids], wave_names)


@lru_cache(maxsize=1)
def load_unmarked_table(folder: Path, named_waves: NamedWaves) -> pd.DataFrame:
    """Return the table with no row marked as a total, as one object for `read_column`'s cache."""
    return mark_total_rows(load_table(folder, named_waves), ())


def load_wave(folder: Path, wave_id: str) -> pd.DataFrame:
    """Return one wave's table. Only the first is remembered."""
    if wave_id == FIRST_WAVE_ID:
        return load_table(folder, ())
    return tables.load_table(get_wave_path(folder, wave_id))


def load_seed_set(path: Path) -> SeedSet:
    """Return a seed set as it is stored now."""
    with blame_file(path, f'"{path}" could not be read as an SD2C seed set'):
        content = retry_if_locked(path.read_bytes)
    return _parse_seed_set(path, content)


def load_run_record(folder: Path) -> runs.RunRecord:
    """Return the record of the run in this folder."""
    return _load_run_record(folder, stamp_file(folder / runs.RECORD_FILE))


def load_run(folder: Path) -> Run:
    """Return the run in this folder, or raise if one of its files is gone or damaged."""
    check_run(folder)
    return _load_run(folder, _stamp_run(folder))


def check_run(folder: Path) -> None:
    """Raise if a file that a run needs is gone or damaged, without loading the run."""
    if error := _find_run_damage(folder, _stamp_run(folder)):
        raise copy(error)  # The remembered one would gather every traceback.


def check_template(path: Path) -> None:
    """Raise if a PowerPoint template is gone or damaged."""
    _check_template(path, stamp_file(path))


def hash_file(path: Path) -> str:
    """Return the SHA-256 of a file's content."""
    return _hash_file(path, stamp_file(path))


@lru_cache(maxsize=16)
def _parse_seed_set(path: Path, content: bytes) -> SeedSet:
    """Parse the very bytes that are the cache's key; the file may have changed since."""
    return parse_record(content, path, "seed set", SeedSet)


@lru_cache(maxsize=1024)
def _load_run_record(folder: Path, stamp: object) -> runs.RunRecord:
    return runs.load_run_record(folder)


@lru_cache(maxsize=4)
def _load_run(folder: Path, stamp: object) -> Run:
    return runs.load_run(folder)


@lru_cache(maxsize=1024)
def _find_run_damage(folder: Path, stamp: object) -> UnreadableFileError | None:
    """Return what is wrong with a run's files. A refusal that may pass is raised, and not kept."""
    error = find_read_error(runs.check_run, folder)
    if error and error.may_pass:
        raise error
    return error and copy(error)


@lru_cache(maxsize=4)
def _check_template(path: Path, stamp: object) -> None:
    with blame_file(path, f'The template at "{path}" is damaged'), zipfile.ZipFile(path) as archive:
        if member := archive.testzip():
            raise ValueError(f'its part "{member}" has changed')


@lru_cache(maxsize=4)
def _hash_file(path: Path, stamp: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stamp_run(folder: Path) -> int:
    """Return a hash of the names, sizes and times of a run's files, its model's included."""
    stamps = []
    for part in (folder, folder / "model"):
        # A deleted run has no model, and a draft can go at any moment.
        with suppress(OSError), os.scandir(part) as entries:
            for entry in entries:
                if not entry.name.startswith("."):
                    status = entry.stat()
                    stamps.append((entry.name, status.st_size, status.st_mtime_ns))
    return hash(frozenset(stamps))
