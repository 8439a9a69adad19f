"""Store a language model's labels as they arrive, so that none is lost or paid for twice.

A log is a file of JSON lines, to which one reading only appends. The first line says who was asked
and lists the *definitions*, the hashes of the clusters' descriptions. Each further line is a batch:
its documents, and a string of marks for each definition. A log knows no cluster's key, so any seed
set with the same descriptions can use its replies.
"""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.errors import explain_errors
from sd2c_core.base.forks import make_fork_safe_lock
from sd2c_core.labels import BLANK_MARK, LabelAction
from sd2c_core.models.records import FORMAT_VERSION, parse_record

_FORMAT = "reply log"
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

    def fill(self, action: LabelAction) -> LabelAction:
        """Return the action with the log's labels for each of its definitions that the log has."""
        with explain_errors(f'Could not read the stored replies in "{self.path}"', OSError):
            _, documents, columns = _load_log(self.path, self.path.stat().st_size)
        marks = {
            key: columns[hash_] for key, hash_ in action.definitions.items() if hash_ in columns
        }
        return replace(action, documents=documents, marks=marks)

    def read_asker(self) -> str:
        """Return the hash that the log was created with."""
        with self.path.open("rb") as file:
            return parse_record(file.readline(), self.path, _FORMAT, _Header).asker


def find_logs(folder: Path, asker: str) -> list[ReplyLog]:
    """List a folder's logs of the same model, asked in the same way, oldest first."""
    logs = map(ReplyLog, sorted(folder.glob("[!.]*.jsonl")))
    return [log for log in logs if log.read_asker() == asker]


@lru_cache(maxsize=64)
def _load_log(path: Path, size: int) -> tuple[_Header, tuple[int, ...], Mapping[str, str]]:
    """Read a log's first `size` bytes. A last line that a kill cut short is left out."""
    first, *lines, _ = (path.read_bytes()[:size] + b" ").split(b"\n")
    header = parse_record(first, path, _FORMAT, _Header)
    with explain_errors(f'The stored replies in "{path}" are damaged'):
        batches = [json.loads(line) for line in lines]
        documents = tuple(int(id_) for ids, _ in batches for id_ in ids)
        columns = {
            definition: "".join(marks[index] for _, marks in batches)
            for index, definition in enumerate(header.definitions)
        }
        if any(len(column.encode()) != len(documents) for column in columns.values()):
            raise ValueError("a line has more or fewer labels than texts")
    return header, documents, columns
