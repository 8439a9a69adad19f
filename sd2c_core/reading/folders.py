"""Read a folder or zip of documents, such as PDFs, into a table with one file a row."""

import io
import zipfile
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

import pandas as pd

from sd2c_core.base.errors import SD2CError, explain_errors, pluralise, quote_names
from sd2c_core.reading import limits
from sd2c_core.reading.document_files import (
    DOCUMENT_SUFFIXES,
    TEXT_SUFFIXES,
    describe_left_out,
    extract_binary_text,
    strip_markup,
)
from sd2c_core.reading.encodings import decode_with_notes
from sd2c_core.reading.options import ReadResult

FileLoaders = dict[str, Callable[[], bytes]]
"""For each file, by its relative path, a function that loads its content."""

_HIDDEN_PREFIXES = (".", "__MACOSX", "~$")
"""These start hidden files, the Mac's additions to a zip, and the lock files of Office."""
_MAX_FILE_NOTES = 10


def list_folder_files(folder: Path) -> FileLoaders:
    """List the files at any depth of a folder, or raise if it is over a limit."""
    all_files = (path for path in folder.rglob("*") if path.is_file())
    paths = list(islice(all_files, limits.MAX_FILES + 1))
    limits.check_limit(len(paths), limits.MAX_FILES, "files", folder.name)

    loaders: FileLoaders = {path.relative_to(folder).as_posix(): path.read_bytes for path in paths}
    depth = max((file.count("/") for file in loaders), default=0)
    limits.check_limit(depth, limits.MAX_FOLDER_DEPTH, "levels of folders", folder.name)
    n_bytes = sum(path.stat().st_size for path in paths if path.suffix.lower() in DOCUMENT_SUFFIXES)
    limits.check_limit(n_bytes, limits.MAX_UNPACKED_BYTES, "bytes", folder.name)
    return loaders


def list_zip_files(content: bytes, name: str) -> FileLoaders:
    """List the files in a zip without unpacking any, or raise if it is over a limit."""
    with explain_errors(f'"{name}" could not be read as a zip'):
        archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_archive(archive, name)
    return {
        member.filename: partial(archive.read, member)
        for member in archive.infolist()
        if not member.is_dir()
    }


def read_document_files(files: FileLoaders, name: str, encoding: str | None) -> ReadResult:
    """Read the documents of the folder or zip `name` into the columns file, folder and text.

    The folder column is dropped if all are in one. A document that cannot be read keeps its row,
    with an empty text. The result's notes tell the user of those, and of files of other kinds.
    """
    rows = []
    notes: list[str] = []
    other_files = []
    left_out: list[str] = []
    n_characters = 0
    for file in sorted(files):
        path = PurePosixPath(file)
        if any(part.startswith(_HIDDEN_PREFIXES) for part in path.parts):
            continue
        if path.suffix.lower() not in DOCUMENT_SUFFIXES:
            other_files.append(file)
            continue
        try:
            with explain_errors(f'"{file}" could not be read'):
                text, file_notes, running_lines = _extract_text(files[file](), file, encoding)
            left_out += running_lines
        except SD2CError as error:
            text, file_notes = "", [f"{error} Its row is empty."]
        notes += file_notes
        n_characters += len(text)
        limits.check_limit(n_characters, limits.MAX_UNPACKED_BYTES, "bytes when unpacked", name)
        folder = str(path.parent).removeprefix(".")
        rows.append((file, folder, text))

    if not rows:
        message = f'"{name}" holds no document ({", ".join(DOCUMENT_SUFFIXES)}).'
        if other_files:
            message += f" It has {quote_names(other_files, limit=3)}; open a table by itself."
        raise SD2CError(message)
    table = pd.DataFrame(rows, columns=["file", "folder", "text"], dtype=str)
    if table["folder"].nunique() == 1:
        table = table.drop(columns="folder")
    return ReadResult(table, describe_left_out(left_out) + _summarise_notes(notes, other_files))


def _extract_text(
    content: bytes, file: str, encoding: str | None
) -> tuple[str, list[str], list[str]]:
    """Return one document's text, notes about it, and the lines that were left out of it."""
    if file.lower().endswith(TEXT_SUFFIXES):
        text, _encoding, notes = decode_with_notes(content, file, encoding)
        return strip_markup(text, file), notes, []
    text, left_out = extract_binary_text(content, file)
    if not text.strip() and file.lower().endswith(".pdf"):
        return text, [f'"{file}" has no text in it; a scan needs text recognition first.'], left_out
    return text, [], left_out


def _summarise_notes(file_notes: list[str], other_files: list[str]) -> list[str]:
    """Keep the first few notes on single files, count the rest, and name what was not read."""
    notes = file_notes[:_MAX_FILE_NOTES]
    if len(file_notes) > _MAX_FILE_NOTES:
        notes.append(f"There are {len(file_notes) - _MAX_FILE_NOTES:,} more such files.")
    if other_files:
        notes.append(
            f"Passed over {pluralise(len(other_files), 'file')} of another kind: "
            f"{quote_names(other_files, limit=5)}."
        )
    return notes
