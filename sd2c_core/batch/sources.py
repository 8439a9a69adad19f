"""A file, folder or glob, read a chunk of rows at a time."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TextIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sd2c_core.base.errors import SD2CError, explained, quoted
from sd2c_core.reading import files, grids, records
from sd2c_core.reading.folders import DOCUMENT_SUFFIXES

CHUNK_ROWS = 20_000
CHUNK_BYTES = 16 * 2**20
_STREAMED = (*files.PARQUET_SUFFIXES, *grids.SEPARATED_SUFFIXES, *files.JSON_LINES_SUFFIXES)


@dataclass
class Source:
    paths: list[Path]
    sheet: str | None = None
    notes: dict[str, None] = field(default_factory=dict)

    @classmethod
    def at(cls, collection: str, output: Path, sheet: str | None = None) -> "Source":
        path = Path(collection)
        if path.is_dir():
            visible = [
                p
                for p in sorted(path.rglob("*"))
                if not any(part[0] in "._" for part in p.relative_to(path).parts)
            ]
            tables = [p for p in visible if p.suffix.lower() in _STREAMED and p.is_file()]
            documents = sum(p.suffix.lower() in DOCUMENT_SUFFIXES for p in visible)
            paths = [p for p in tables if p.resolve() != output.resolve()]
            return cls(paths if paths and len(paths) >= documents else [path], sheet)
        if path.exists() or not glob.has_magic(collection):
            return cls([path], sheet)
        found = map(Path, sorted(glob.glob(collection, recursive=True)))
        if not (paths := [p for p in found if p.is_file() and p.resolve() != output.resolve()]):
            raise SD2CError(f'No file matches "{collection}".')
        return cls(paths, sheet)

    def fingerprint(self) -> list[object]:
        held = [
            file
            for path in self.paths
            for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
            if file.is_file()
        ]
        return [
            self.sheet,
            CHUNK_ROWS,
            *((str(p.resolve()), p.stat().st_size, p.stat().st_mtime_ns) for p in held),
        ]

    def chunks(self) -> Iterator[pd.DataFrame]:
        columns = None
        for path in self.paths:
            with explained(f'Could not read "{path}"', OSError, UnicodeError, pa.ArrowException):
                for chunk in self._chunks(path):
                    columns = columns or list(chunk.columns)
                    if (
                        set(chunk.columns) != set(columns)
                        and path.suffix.lower() not in files.JSON_LINES_SUFFIXES
                    ):
                        raise SD2CError(
                            f'"{path.name}" has the columns {quoted(chunk.columns)}, but '
                            f"the first file has {quoted(columns)}."
                        )
                    yield chunk.reset_index(drop=True)
        if columns is None:
            raise SD2CError(f'"{self.paths[0].name}" has no rows of data.')

    def _chunks(self, path: Path) -> Iterator[pd.DataFrame]:
        suffix = path.suffix.lower()
        if suffix in files.PARQUET_SUFFIXES and path.is_file():
            with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
                size = sum(
                    file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)
                )
                for batch in file.iter_batches(
                    _rows_per_chunk(file.metadata.num_rows, size), use_threads=False
                ):
                    yield files.table_of_arrow(pa.Table.from_batches([batch]))
        elif suffix in _STREAMED and path.is_file() and path.stat().st_size > CHUNK_BYTES:
            with _opened(path) as lines:
                yield from self._chunks_of_lines(lines, path)
        else:
            table, notes = files.read_path(path, self.sheet)
            self.notes |= dict.fromkeys(notes)
            yield from (
                table.iloc[first : first + CHUNK_ROWS] for first in range(0, len(table), CHUNK_ROWS)
            )

    def _chunks_of_lines(self, lines: TextIO, path: Path) -> Iterator[pd.DataFrame]:
        read = 0

        def measured() -> Iterator[str]:
            nonlocal read
            for line in lines:
                read += len(line)
                yield line

        is_json = path.suffix.lower() in files.JSON_LINES_SUFFIXES
        stream = records.json_line_records(measured(), path.name)
        grid = (
            None
            if is_json
            else grids.Grid(grids.separated_rows(measured(), path.name), path.name, str)
        )
        self.notes |= dict.fromkeys(grid.notes if grid else ())
        rows, wanted = 0, min(1000, CHUNK_ROWS)
        while len(
            chunk := grid.next_table(wanted)
            if grid
            else records.table_of_records(islice(stream, wanted), path.name)
        ):
            yield chunk
            wanted = _rows_per_chunk(rows := rows + len(chunk), read)


def _rows_per_chunk(rows: int, size: int) -> int:
    return max(1, min(CHUNK_ROWS, CHUNK_BYTES * rows // max(size, 1)))


def _opened(path: Path) -> TextIO:
    """Only where a file stops being ASCII does it show its encoding."""
    with path.open("rb") as file:
        while (
            (block := file.read(2**20) + file.readline(2**20))
            and block.isascii()
            and b"\0" not in block
        ):
            pass
    encoding = (
        grids.encoding_of(block[: len(block) & ~3] if b"\0" in block else block, path.name)
        if block
        else "utf-8"
    )
    return path.open(
        encoding="utf-8-sig" if encoding.lower() in ("utf-8", "ascii") else encoding, newline=""
    )
