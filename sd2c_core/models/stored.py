"""The building blocks of everything stored. Each JSON file names its kind and its version."""

import json
import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.atomic import written_whole
from sd2c_core.base.errors import SD2CError, explained

FORMAT_VERSION = 1


def write_json(path: Path, kind: str, content: Mapping[str, Any]) -> None:
    with written_whole(path) as draft:
        draft.write_text(json.dumps({"format": kind, "format_version": FORMAT_VERSION, **content}))


def read_json(path: Path, kind: str) -> dict[str, Any]:
    with explained(f'"{path}" could not be read as an SD2C {kind}', OSError, ValueError):
        content = json.loads(path.read_text())
    if not isinstance(content, dict) or content.get("format") != kind:
        raise SD2CError(f'"{path}" is not an SD2C {kind}.')
    if content.get("format_version") != FORMAT_VERSION:
        raise SD2CError(
            f"This {kind} has format version {content.get('format_version')}, and this SD2C reads "
            f"version {FORMAT_VERSION}. Upgrade SD2C to open it."
        )
    return content


def arrays_of(record: Any, prefix: str) -> dict[str, Array]:
    """A dataclass's array fields, by the name of their file."""
    values = {f"{prefix}.{field.name}": getattr(record, field.name) for field in fields(record)}
    return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


def write_arrays(folder: Path, arrays: Mapping[str, Array]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def read_arrays(folder: Path, prefix: str) -> dict[str, Any]:
    paths = sorted(folder.glob(f"{prefix}.*.npy"))
    return {
        path.stem.removeprefix(f"{prefix}."): np.load(path, allow_pickle=False) for path in paths
    }


def checked_id(name: str) -> str:
    """Ids become parts of paths, and an imported project could hold any."""
    if not re.fullmatch(r"[0-9a-z][0-9a-z-]{0,63}", name):
        raise SD2CError(f'"{name}" is not an id that SD2C made.')
    return name
