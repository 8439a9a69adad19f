"""Any supported file, by its extension, to a table."""

import io
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sd2c_core.base.errors import SD2CError, explained
from sd2c_core.reading import folders, grids, limits, records
from sd2c_core.reading.corpus import Corpus, View

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
PARQUET_SUFFIXES = (".parquet", ".pq")
SUFFIXES = (
    *grids.GRID_SUFFIXES,
    ".json",
    *JSON_LINES_SUFFIXES,
    *PARQUET_SUFFIXES,
    ".zip",
    *folders.DOCUMENT_SUFFIXES,
)
Read = tuple[pd.DataFrame, list[str]]
"""A table, and notes on what was passed over."""


def read_corpus(path: Path, view: View | None = None, sheet: str | None = None) -> Corpus:
    table, notes = read_path(path, sheet)
    corpus = Corpus.of(table, view, notes)
    corpus.check_rows()
    return corpus


def read_path(path: Path, sheet: str | None = None) -> Read:
    if path.is_dir():
        return folders.table_of_files(folders.folder_files(path), path.resolve().name)
    return read_content(read_bytes(path), path.name, sheet)


def read_bytes(path: Path) -> bytes:
    with explained(f'Could not open "{path}"', OSError):
        limits.check(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes", path.name)
        return path.read_bytes()


def read_grid(content: bytes, name: str, preferred_sheet: str) -> list[grids.Row]:
    if Path(name).suffix.lower() in grids.EXCEL_SUFFIXES:
        sheet = preferred_sheet if preferred_sheet in grids.sheet_names(content, name) else None
        return grids.excel_rows(content, name, sheet)[0]
    return list(grids.separated_rows(_lines(content, name), name))


def read_content(content: bytes, name: str, sheet: str | None = None) -> Read:
    suffix = Path(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise SD2CError(
            f'"{name}" is not a kind of file that SD2C reads. Use one of: {" ".join(SUFFIXES)}'
        )
    if not content:
        raise SD2CError(f'"{name}" is empty.')
    if sheet is not None and suffix not in grids.EXCEL_SUFFIXES:
        raise SD2CError(f'"{name}" is not a spreadsheet, so it has no sheet "{sheet}".')
    table, notes = _read(content, name, suffix, sheet)
    if table.empty:
        raise SD2CError(f'"{name}" has no rows of data.')
    return table, notes


def table_of_lines(text: str) -> pd.DataFrame:
    limits.check(text.count("\n"), limits.MAX_ROWS, "rows", "the text")
    lines = [line.rstrip("\n") for line in io.StringIO(text, newline=None) if line.strip()]
    return pd.DataFrame({"text": lines}, dtype=str)


def table_of_arrow(table: pa.Table) -> pd.DataFrame:
    """Arrow types are kept: NumPy's would turn long ids with gaps into floats."""
    table = table.select(
        [at for at, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    )
    table = table.rename_columns(grids.unique_names(table.column_names))
    return table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)


def _read(content: bytes, name: str, suffix: str, sheet: str | None) -> Read:
    if suffix in grids.SEPARATED_SUFFIXES:
        return grids.Grid(
            grids.separated_rows(_lines(content, name), name), name, str
        ).whole_table()
    if suffix in grids.EXCEL_SUFFIXES:
        rows, about_sheets = grids.excel_rows(content, name, sheet)
        table, notes = grids.Grid(rows, name, object).whole_table()
        return table, about_sheets + notes
    if suffix in PARQUET_SUFFIXES:
        with explained(f'"{name}" could not be read as Parquet'):
            file = pq.ParquetFile(pa.BufferReader(content))
            limits.check_shape(file.metadata.num_rows, file.metadata.num_columns, name)
            size = sum(
                file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)
            )
            limits.check(size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked", name)
            return table_of_arrow(file.read()), []
    if suffix in JSON_LINES_SUFFIXES:
        return records.table_of_records(
            records.json_line_records(_lines(content, name), name), name
        ), []
    if suffix == ".json":
        return records.table_of_records(
            records.json_records(grids.decode(content, name), name), name
        ), []
    if suffix == ".zip":
        return folders.table_of_files(folders.zip_files(content, name), name)
    with explained(f'"{name}" could not be read'):
        text = folders.document_text(content, name)
    if suffix == ".txt":
        if "\t" in text.lstrip().partition("\n")[0].strip():  # as Excel saves "Unicode Text"
            return _read(content, name, ".tsv", sheet)
        return table_of_lines(text), []
    whole = Corpus(pd.DataFrame({"text": [text]}, dtype=str), View(("text",)))
    return whole.in_paragraphs().table[["text"]], ["Each paragraph of the file is a document."]


def _lines(content: bytes, name: str) -> io.StringIO:
    return io.StringIO(grids.decode(content, name), newline="")
