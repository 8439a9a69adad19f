"""Recognise a model or project that SD2C saved, as its zip, unzipped, or zipped again.

Unzipping puts the files in a folder, or in two, and a file manager adds *litter* of its own. Both
end up in the next zip, and both are looked past.
"""

import io
import re
import zipfile
from collections.abc import Collection
from itertools import islice
from os.path import commonprefix
from pathlib import Path

from sd2c_core.base.errors import SD2CError, explain_errors

_LITTER = re.compile(r"(?i)__MACOSX|\.DS_Store|\._.+|Thumbs\.db|desktop\.ini|\.directory")
_MANIFEST_OF_KIND = {"project": "collection.json", "model": "model.json"}
_ADVICE_FOR_ZIP = {
    "project": 'Open it under "SD2C project", on the first page of the app.',
    "model": 'Give it to sd2c label --model, or to "A saved model" on the Share page.',
}
_ADVICE_FOR_FOLDER = {
    "project": 'Open it under "Local path", on the first page of the app.',
    "model": 'Give it to sd2c label --model, or zip it for "A saved model" on the Share page.',
}


def is_litter(path: str) -> bool:
    """Return whether a name or a relative path is one that a file manager adds by itself."""
    return any(_LITTER.fullmatch(part) for part in path.split("/"))


def list_unwrapped_members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """Return a zip's files but the litter, by their paths below the folder that holds them all."""
    # Windows PowerShell writes backslashes, against the format.
    members = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
    paths = [path for path in members if not path.endswith("/") and not is_litter(path)]
    start = commonprefix(paths).rfind("/") + 1
    return {path[start:]: members[path] for path in paths}


def unwrap_folder(folder: Path) -> Path:
    """Go down from a folder for as long as it holds one folder and nothing else but litter."""
    with explain_errors(f'Could not open "{folder}"', OSError):
        entries = list(islice((path for path in folder.iterdir() if not is_litter(path.name)), 2))
        if len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink():
            return unwrap_folder(entries[0])
    return folder


def identify_sd2c_folder(folder: Path) -> str:
    """Return "project" or "model" if the folder is one that was unzipped or saved, or else ""."""
    with explain_errors(f'Could not open "{folder}"', OSError):
        return _identify([path.name for path in unwrap_folder(folder).iterdir()])


def refuse_sd2c_folder(folder: Path, expected: str = "") -> None:
    """Raise an error that says where the folder belongs, as `refuse_sd2c_zip` does for a zip."""
    if (kind := identify_sd2c_folder(folder)) not in ("", expected):
        raise SD2CError(f'"{folder}" is an SD2C {kind}. {_ADVICE_FOR_FOLDER[kind]}')


def refuse_sd2c_zip(content: bytes, name: str, expected: str = "") -> None:
    """Raise an error that says where the file belongs, if it is a saved project or model.

    `expected` is the kind that the caller does take, "project" or "model", if any.
    """
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        kind = _identify(list_unwrapped_members(archive))
    if kind not in ("", expected):
        raise SD2CError(f'"{name}" is an SD2C {kind}. {_ADVICE_FOR_ZIP[kind]}')


def _identify(paths: Collection[str]) -> str:
    """Return the kind whose manifest is among these relative paths, or else ""."""
    # Someone else's files could include a "model.json" too, but hardly beside such ones.
    if not any(path.endswith((".npy", ".parquet")) for path in paths):
        return ""
    return next((kind for kind, manifest in _MANIFEST_OF_KIND.items() if manifest in paths), "")
