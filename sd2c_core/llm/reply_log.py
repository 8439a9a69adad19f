"""Store a language model's labels as they arrive, so that none is lost or paid for twice.

A log is a file of JSON lines, to which one reading only appends. The first line says who was asked
and lists the *definitions*, the hashes of the clusters' descriptions. Each further line is a batch:
its documents, and a string of marks for each definition. A log knows no cluster's key, so any seed
set with the same descriptions can use its replies.

A log that was cut short would look like a shorter reading, and change the counts unnoticed. So a
hidden file beside it holds the size that it has reached.
"""

import json
import logging
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.errors import explain_errors
from sd2c_core.base.forks import make_fork_safe_lock
from sd2c_core.base.unreadable import UnreadableFileError, blame_file, stamp_file
from sd2c_core.labels import BLANK_MARK, LabelAction
from sd2c_core.models.records import FORMAT_VERSION, parse_record

_FORMAT = "reply log"
_LOG_FILE = r"\d+(-[0-9a-f]{6})?\.jsonl"
_append_lock = make_fork_safe_lock()


@dataclass(frozen=True)
class _Header:
    asker: str
    definitions: tuple[str, ...]


@dataclass(frozen=True)
class ReplyLog:
    """A ReplyLog is a handle on one log's file."""

    path: Path

    def create(self, asker: str, definitions: Iterable[str]) -> None:
        """Start the log. `asker` is a hash of all but the codebook that a reply depends on."""
        header = {"format": _FORMAT, "format_version": FORMAT_VERSION, "asker": asker}
        with write_atomically(self.path) as draft:
            draft.write_text(json.dumps({**header, "definitions": list(definitions)}) + "\n")

    def append(self, batch: LabelAction) -> None:
        """Add a batch's labels, and force them to the disk."""
        blank = BLANK_MARK * len(batch.documents)
        line = [batch.documents, [batch.marks.get(key, blank) for key in batch.definitions]]
        with (
            explain_errors(f'Could not store the replies in "{self.path}"', OSError),
            _append_lock,
            self.path.open("a") as file,
        ):
            file.write(json.dumps(line) + "\n")
            file.flush()
            os.fsync(file.fileno())
            with write_atomically(self._size_path) as draft:
                draft.write_text(str(file.tell()))

    def fill(self, action: LabelAction) -> LabelAction:
        """Return the action with the log's labels for each of its definitions that the log has."""
        _, documents, columns = self._load()
        marks = {
            key: columns[hash_] for key, hash_ in action.definitions.items() if hash_ in columns
        }
        return replace(action, documents=documents, marks=marks)

    def read_asker(self) -> str:
        """Return the hash that the log was created with, or raise if any of it is damaged."""
        return self._load()[0].asker

    @property
    def may_be_cut_short(self) -> bool:
        """Return whether it ends within a line, with no size to tell if a kill was the cause."""
        if self._read_reached_size():
            return False
        with self.path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            return file.read() != b"\n"

    @property
    def _size_path(self) -> Path:
        return self.path.with_name(f".{self.path.stem}.size")

    def _read_reached_size(self) -> int:
        """Return the size after the last whole batch, or 0 if unknown, as in an imported log."""
        try:
            return int(self._size_path.read_bytes())
        except (OSError, ValueError):
            return 0

    def _load(self) -> tuple[_Header, tuple[int, ...], Mapping[str, str]]:
        # The size is written after the batch, so it must be read before it.
        reached_size = self._read_reached_size()
        with blame_file(self.path, f'Could not read the stored replies in "{self.path}"'):
            size = self.path.stat().st_size
            if size < reached_size:
                raise ValueError("the file has been cut short")
            return _load_log(self.path, size, stamp_file(self.path))


def find_logs(folder: Path, asker: str) -> list[ReplyLog]:
    """List a folder's logs of the same model, asked in the same way, oldest first.

    An unreadable log is passed over with a warning, so its texts count as not yet asked about.
    """
    logs = []
    for log in map(ReplyLog, sorted(folder.glob("*.jsonl"))):
        try:
            if re.fullmatch(_LOG_FILE, log.path.name) and log.read_asker() == asker:
                logs.append(log)
        except UnreadableFileError as error:
            _warn_once(f"Warning: earlier replies are passed over, and may be asked again. {error}")
    return logs


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("sd2c").warning(message)


@lru_cache(maxsize=256)
def _load_log(
    path: Path, size: int, stamp: object
) -> tuple[_Header, tuple[int, ...], Mapping[str, str]]:
    """Read a log's first `size` bytes. A last line that a kill cut short is left out."""
    first, *lines, _ = (path.read_bytes()[:size] + b" ").split(b"\n")
    header = parse_record(first, path, _FORMAT, _Header)
    with blame_file(path, f'The stored replies in "{path}" are damaged'):
        batches = [json.loads(line) for line in lines]
        documents = tuple(int(id_) for ids, _ in batches for id_ in ids)
        columns = {
            definition: "".join(marks[index] for _, marks in batches)
            for index, definition in enumerate(header.definitions)
        }
        if any(len(column.encode()) != len(documents) for column in columns.values()):
            raise ValueError("a line has more or fewer labels than texts")
    return header, documents, columns
