"""Read the input of `sd2c label`, which is a file, a folder or a glob, in chunks of rows.

Parquet files, and large CSV and JSON Lines files, are streamed, so that they need not fit in
memory. Any other file is read whole and then cut up. A *note* is a sentence that tells the user
what was guessed or left out.
"""

import glob
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sd2c_core.base.errors import SD2CError, explain_errors, pluralise, quote_names
from sd2c_core.reading import (
    DELIMITED_SUFFIXES,
    DOCUMENT_SUFFIXES,
    EXCEL_SUFFIXES,
    FOOT_ROWS,
    JSON_LINES_SUFFIXES,
    PARQUET_SUFFIXES,
    TABLE_SUFFIXES,
    Grid,
    NoRowsError,
    ReadOptions,
    arrow_to_table,
    column_to_text,
    count_unpacked_bytes,
    describe_possible_footer,
    detect_encoding,
    find_total_rows,
    get_total_rows,
    make_encoding_notes,
    mark_total_rows,
    parse_delimited_rows,
    parse_json_lines,
    read_path,
    records_to_table,
)

# A chunk has at most this many rows and, if it is streamed, about this many bytes at most.
CHUNK_ROWS = 20_000
CHUNK_BYTES = 16 * 2**20
_FIRST_CHUNK_ROWS = 1000
"""The first chunk of a streamed text file is small, since the size of a row is not yet known."""
_BLOCK_BYTES = 2**20
_LINE_BASED_SUFFIXES = (*DELIMITED_SUFFIXES, *JSON_LINES_SUFFIXES)
_SPARK_MARKER_FILES = ("_SUCCESS", "_metadata", "_common_metadata")


def list_input_files(collection: str) -> list[Path]:
    """Return the files that a glob matches, or a folder's files apart from the hidden ones."""
    folder = Path(collection)
    if not folder.is_dir():
        matches = map(Path, sorted(glob.glob(collection, recursive=True)))
        return [path for path in matches if path.is_file()]
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(name.startswith((".", "~$")) for name in path.relative_to(folder).parts)
    ]


@dataclass
class ChunkedSource:
    """A ChunkedSource reads several files as one table, a chunk of rows at a time."""

    paths: list[Path]
    """The files in order, or a single folder in which each file is one row."""
    options: ReadOptions = ReadOptions()
    """The sheet, encoding and header row that the user asked for."""
    notes: dict[str, None] = field(default_factory=dict)
    """The notes so far, as an ordered set: a second pass over the files adds no repeats."""
    options_used: dict[str, None] = field(default_factory=dict)
    """A description of each way in which a file was read, as an ordered set."""

    @classmethod
    def from_argument(cls, collection: str, output: Path, options: ReadOptions) -> "ChunkedSource":
        """Resolve the command's argument, which names a file, a folder or a glob.

        The output is left out, since an earlier job may have written it among the inputs. A
        folder is read as its tables, unless it has more documents (such as PDFs) than tables.
        """
        path = Path(collection)
        if path.is_file() or not (path.is_dir() or glob.has_magic(collection)):
            return cls([path], options)
        files = [
            file
            for file in list_input_files(collection)
            if not (output.exists() and file.samefile(output))
        ]
        if not path.is_dir():
            if not files:
                raise SD2CError(f'No file matches "{collection}".')
            return cls(files, options)

        tables = [file for file in files if file.suffix.lower() in TABLE_SUFFIXES]
        n_documents = sum(file.suffix.lower() in DOCUMENT_SUFFIXES for file in files)
        if not tables or len(tables) < n_documents:
            return cls([path], options)
        source = cls(tables, options)
        left_out = [
            file.relative_to(path)
            for file in sorted(set(files) - set(tables))
            if file.name not in _SPARK_MARKER_FILES
        ]
        if left_out:
            count, names = pluralise(len(left_out), "file"), quote_names(left_out, limit=50)
            source.add_notes([f"Left out {count} that is no table: {names}."])
        return source

    def add_notes(self, notes: Iterable[str]) -> None:
        """Record the notes that are not recorded yet."""
        self.notes |= dict.fromkeys(notes)

    def make_fingerprint(self) -> list[object]:
        """Return values that change if a file does, or the way in which it is read and cut."""
        fingerprint: list[object] = [asdict(self.options), CHUNK_ROWS]
        for path in self.paths:
            for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
                if file.is_file():
                    status = file.stat()
                    fingerprint.append((str(file.resolve()), status.st_size, status.st_mtime_ns))
        return fingerprint

    def iter_chunks(self) -> Iterator[pd.DataFrame]:
        """Yield the rows of all the files in chunks, under the first file's column names.

        A file without rows gets a note. It is an error only if no file has any.
        """
        columns = None
        for path in self.paths:
            n_rows = 0
            with (
                suppress(NoRowsError),
                explain_errors(
                    f'Could not read "{path}"', OSError, UnicodeError, pa.ArrowException
                ),
            ):
                for chunk in self._iter_file_chunks(path):
                    columns = columns or list(chunk.columns)
                    n_rows += len(chunk)
                    yield _align_columns(chunk, columns, path)
            if n_rows == 0:
                self.add_notes([f'"{path.name}" has no rows of data.'])
        if columns is None:
            raise SD2CError(f'"{self.paths[0].name}" has no rows of data.')

    def read_columns(self, names: list[str]) -> pd.DataFrame:
        """Return a few whole columns as text, with each different cell held in memory only once."""
        return _collect_columns(self.iter_chunks(), names)

    def _iter_file_chunks(self, path: Path) -> Iterator[pd.DataFrame]:
        suffix = path.suffix.lower()
        if suffix in PARQUET_SUFFIXES and path.is_file():
            return self._mark_totals(partial(_stream_parquet, path))
        if suffix in _LINE_BASED_SUFFIXES and path.is_file() and path.stat().st_size > CHUNK_BYTES:
            return self._mark_totals(partial(self._stream_lines, path))
        return self._read_and_cut(path)

    def _mark_totals(self, stream: Callable[[], Iterator[pd.DataFrame]]) -> Iterator[pd.DataFrame]:
        """Yield a file's chunks, and mark any totals. To check a sum, it is streamed once more."""
        # Chunks are held back until it is certain that they are not within the file's foot.
        held: list[pd.DataFrame] = []
        for chunk in stream():
            held.append(chunk)
            while sum(map(len, held[1:])) >= FOOT_ROWS:
                yield held.pop(0)
        if not held:
            return
        foot = pd.concat([chunk.tail(FOOT_ROWS) for chunk in held], ignore_index=True)
        totals = find_total_rows(foot, lambda names: _collect_columns(stream(), names))
        self.add_notes(describe_possible_footer(mark_total_rows(foot, totals)))
        first_row = len(foot) - sum(map(len, held))  # That of the next chunk, counted as in `foot`.
        for chunk in held:
            rows = (row - first_row for row in totals)
            yield mark_total_rows(chunk, [row for row in rows if 0 <= row < len(chunk)])
            first_row += len(chunk)

    def _read_and_cut(self, path: Path) -> Iterator[pd.DataFrame]:
        """Read a whole file into memory, and yield it in chunks."""
        options = self.options
        # Among several files, the name of a sheet is meant only for the spreadsheets.
        if len(self.paths) > 1 and path.suffix.lower() not in EXCEL_SUFFIXES:
            options = replace(options, sheet=None)
        result = read_path(path, options)
        self._record_reading(result.notes, result.options_used)
        for start in range(0, len(result.table), CHUNK_ROWS):
            yield result.table.iloc[start : start + CHUNK_ROWS]

    def _stream_lines(self, path: Path) -> Iterator[pd.DataFrame]:
        """Stream a CSV or JSON Lines file, sizing each chunk by the mean size of a row so far."""
        n_rows = n_characters = 0

        def count_characters(lines: Iterable[str]) -> Iterator[str]:
            nonlocal n_characters
            for line in lines:
                n_characters += len(line)
                yield line

        with self._open_text(path) as file:
            read_chunk = self._make_chunk_reader(count_characters(file), path)
            max_rows = min(_FIRST_CHUNK_ROWS, CHUNK_ROWS)
            while len(chunk := read_chunk(max_rows)):
                yield chunk
                n_rows += len(chunk)
                max_rows = _choose_chunk_rows(n_rows, n_characters)

    def _make_chunk_reader(self, lines: Iterator[str], path: Path) -> Callable[[int], pd.DataFrame]:
        """Return a function that parses up to a given number of further rows from the lines."""
        if path.suffix.lower() in JSON_LINES_SUFFIXES:
            records = parse_json_lines(lines, path.name)
            return lambda max_rows: records_to_table(islice(records, max_rows), path.name)
        rows = parse_delimited_rows(lines, path.name)
        grid = Grid(rows, path.name, dtype=str, header_row=self.options.header_row)
        self._record_reading(grid.notes, ReadOptions(header_row=grid.header_row))
        return grid.read_chunk

    def _open_text(self, path: Path) -> TextIO:
        """Open a text file in the user's encoding, or in one that is guessed from a sample."""
        sample = _read_encoding_sample(path)
        requested = self.options.encoding
        encoding = detect_encoding(sample or b" ", path.name, requested)
        sample_text = sample.decode(encoding, errors="replace")
        notes = make_encoding_notes(sample_text, path.name, encoding, is_guessed=not requested)
        self._record_reading(notes, ReadOptions(encoding=encoding))
        return path.open(
            encoding="utf-8-sig" if encoding == "utf-8" else encoding,  # Skip a byte order mark.
            errors="replace" if requested else "strict",
            newline="",
        )

    def _record_reading(self, notes: list[str], options_used: ReadOptions) -> None:
        self.add_notes(notes)
        if description := str(options_used):
            self.options_used[description] = None


def _collect_columns(chunks: Iterable[pd.DataFrame], names: list[str]) -> pd.DataFrame:
    parts: dict[str, list[pa.Array]] = {name: [] for name in names}
    attrs, n_rows, total_rows = None, 0, []
    for chunk in chunks:
        attrs = attrs or chunk.attrs
        total_rows += [n_rows + row for row in get_total_rows(chunk)]
        n_rows += len(chunk)
        for name, cells in chunk.reindex(columns=names).items():
            parts[str(name)].append(column_to_text(cells).dictionary_encode())
    table = pa.table({name: pa.chunked_array(parts[name]) for name in names}).to_pandas()
    table.attrs = attrs or {}
    return mark_total_rows(table, total_rows)


def _stream_parquet(path: Path) -> Iterator[pd.DataFrame]:
    with pq.ParquetFile(path, buffer_size=_BLOCK_BYTES, pre_buffer=False) as file:
        chunk_rows = _choose_chunk_rows(file.metadata.num_rows, count_unpacked_bytes(file))
        for batch in file.iter_batches(chunk_rows, use_threads=False):
            yield arrow_to_table(pa.Table.from_batches([batch]))


def _read_encoding_sample(path: Path) -> bytes:
    """Return the first block of a file that is not plain ASCII, or no bytes if there is none.

    A file shows its encoding only where it stops being ASCII.
    """
    with path.open("rb") as file:
        # A block runs on to the end of its line, so that no character is cut in two.
        while block := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES):
            if b"\0" in block:  # It is UTF-16 or UTF-32, whose line ends take several bytes.
                return block[: len(block) // 4 * 4]
            if not block.isascii():
                return block
    return b""


def _choose_chunk_rows(n_rows: int, n_bytes: int) -> int:
    """Return how many rows fit in a chunk, given that `n_rows` of them take `n_bytes`."""
    return max(1, min(CHUNK_ROWS, CHUNK_BYTES * n_rows // max(n_bytes, 1)))


def _align_columns(chunk: pd.DataFrame, columns: list[str], path: Path) -> pd.DataFrame:
    """Spell a chunk's columns as the first file does, and raise if they are not the same ones.

    Only JSON records may differ in which columns they have.
    """
    spelling = {name.casefold(): name for name in columns}
    chunk = chunk.rename(
        columns=lambda name: name if name in columns else spelling.get(name.casefold(), name)
    )
    is_json = path.suffix.lower() in (".json", *JSON_LINES_SUFFIXES)
    if set(chunk.columns) != set(columns) and not is_json:
        raise SD2CError(
            f'"{path.name}" has the columns {quote_names(chunk.columns)}, but '
            f"the first file has {quote_names(columns)}."
        )
    return mark_total_rows(chunk.reset_index(drop=True), get_total_rows(chunk))
