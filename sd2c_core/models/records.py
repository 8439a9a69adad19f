"""Write and read the two building blocks of everything stored: JSON records and NumPy arrays.

A *record* is a dataclass, saved as JSON that names its kind and its format version. Arrays are
saved as `prefix.field.npy`. Nothing is pickled.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.atomic import retry_if_locked, write_atomically
from sd2c_core.base.parsers import get_parser
from sd2c_core.base.unreadable import NewerFormatError, UnreadableFileError, blame_file
from sd2c_core.models import format_1, format_2

FORMAT_VERSION = 3
ARRAY_FILE = r"[a-z][a-z0-9_]*\.[a-z0-9_]+\.npy"
"""This matches the name of an array's file, and not that of a copy such as "run.of_row (1).npy"."""
Record = TypeVar("Record")

_FILE_OF_FIELD = {
    "assignment.child_proba": "assignment.claims",
    "assignment.labels": "assignment.answers",
    "assignment.proba": "assignment.chances",
    "divider.term_weights": "divider.of_terms",
    "lsa.components": "lsa.directions",
    "prototypes.document_prototypes": "prototypes.of_documents",
    "prototypes.passage_prototypes": "prototypes.of_passages",
    "run.document_of_row": "run.of_row",
    "scorer.cluster_of_centre": "scorer.owner",
    "support.context_min_proba": "support.telling_chance",
    "support.min_proba": "support.least_chance",
    "support.prototypes": "support.meaning",
    "teaching.labels": "teaching.answers",
}
"""File names are part of the stored format. These differ from the name of their field."""
_FIELD_OF_FILE = {file: field for field, file in _FILE_OF_FIELD.items()}


def write_record(path: Path, kind: str, record: object) -> None:
    """Write a dataclass with every field, so that a changed default never alters a stored file."""
    content = get_parser(type(record)).dump_python(record, mode="json")
    with write_atomically(path) as draft:
        draft.write_text(json.dumps({"format": kind, "format_version": FORMAT_VERSION, **content}))


def read_record(path: Path, kind: str, record: type[Record]) -> Record:
    """Read a record of this kind, and upgrade it in memory if its format is an older one.

    Keys that the dataclass no longer has are passed over. The file itself is left as it is.
    """
    with blame_file(path, f'"{path}" could not be read as an SD2C {kind}'):
        text = retry_if_locked(path.read_text)
    return parse_record(text, path, kind, record)


def parse_record(text: str | bytes, path: Path, kind: str, record: type[Record]) -> Record:
    """Do as `read_record` does, with content that has been read from `path` already."""
    with blame_file(path, f'"{path}" could not be read as an SD2C {kind}'):
        content = json.loads(text)
    is_of_kind = isinstance(content, dict) and content.get("format") == kind
    version = content.get("format_version") if is_of_kind else None
    if not isinstance(version, int) or version < 1:
        raise UnreadableFileError(f'"{path}" is not an SD2C {kind}.', path)
    if version > FORMAT_VERSION:
        raise NewerFormatError(
            f"This {kind} has format version {version}, and this SD2C reads up to "
            f"version {FORMAT_VERSION}. Upgrade SD2C to open it.",
            path,
        )
    with blame_file(path, f'The {kind} at "{path}" is damaged'):
        if version == 1:
            content = format_1.upgrade_record(kind, content)
        if version in (1, 2):
            content = format_2.upgrade_record(kind, content)
        return get_parser(record).validate_python(content)


def collect_arrays(record: Any, prefix: str) -> dict[str, Array]:
    """Return a dataclass's array fields, each under the name of its file."""
    values = {f"{prefix}.{field.name}": getattr(record, field.name) for field in fields(record)}
    return {
        _FILE_OF_FIELD.get(name, name): value
        for name, value in values.items()
        if isinstance(value, np.ndarray)
    }


def write_arrays(folder: Path, arrays: Mapping[str, Array]) -> None:
    """Save each array in the folder, under its name."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def read_arrays(folder: Path, prefix: str) -> dict[str, Any]:
    """Load the arrays that were saved with this prefix, each under the name of its field."""
    arrays = {}
    for path in sorted(folder.glob(f"{prefix}.*.npy")):
        if re.fullmatch(ARRAY_FILE, path.name):
            field = _FIELD_OF_FILE.get(path.stem, path.stem).removeprefix(f"{prefix}.")
            arrays[field] = read_array(path)
    return arrays


def read_array(path: Path) -> Array:
    """Load the array in one file."""
    with blame_file(path, f'The array at "{path}" is damaged'), path.open("rb") as file:
        return np.lib.format.read_array(file, allow_pickle=False)


def check_array(path: Path) -> None:
    """Raise if an array's file is gone, has no valid header or is cut short, without loading it."""
    with blame_file(path, f'The array at "{path}" is damaged'):
        np.lib.format.open_memmap(path, mode="r")
