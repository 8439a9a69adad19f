"""Any supported file, by its extension, to a table."""

import io
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sd2c_core.base.errors import SD2CError, explained
from sd2c_core.reading import folders, limits, records
from sd2c_core.reading.choices import Choices, Read
from sd2c_core.reading.corpus import Corpus, View
from sd2c_core.reading.documents import DOCUMENT_SUFFIXES, TEXT_SUFFIXES, packed_text, plain_text
from sd2c_core.reading.encodings import decode, decoded
from sd2c_core.reading.grids import Grid
from sd2c_core.reading.headers import Row, unique_names
from sd2c_core.reading.recognising import refuse_our_zips
from sd2c_core.reading.separated import SEPARATED_SUFFIXES, separated_rows
from sd2c_core.reading.spreadsheets import EXCEL_SUFFIXES, Workbook
from sd2c_core.reading.statistical import STATISTICAL_SUFFIXES, read_statistical

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
PARQUET_SUFFIXES = (".parquet", ".pq")
GRID_SUFFIXES = (*SEPARATED_SUFFIXES, *EXCEL_SUFFIXES)
TABLE_SUFFIXES = (
    *GRID_SUFFIXES,
    ".json",
    *JSON_LINES_SUFFIXES,
    *PARQUET_SUFFIXES,
    *STATISTICAL_SUFFIXES,
)
SUFFIXES = (*TABLE_SUFFIXES, ".zip", *DOCUMENT_SUFFIXES)
TEXTUAL_SUFFIXES = (*SEPARATED_SUFFIXES, ".json", *JSON_LINES_SUFFIXES, *TEXT_SUFFIXES)
GUESSED = Choices()


class NoRows(SD2CError):
    pass


def read_path(path: Path, choices: Choices = GUESSED) -> Read:
    if path.is_dir():
        return folders.table_of_files(
            folders.folder_files(path), path.resolve().name, choices.encoding
        )
    return read_content(read_bytes(path), path.name, choices)


def read_bytes(path: Path) -> bytes:
    with explained(f'Could not open "{path}"', OSError):
        limits.check(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes", path.name)
        return path.read_bytes()


def read_grid(content: bytes, name: str, preferred_sheet: str) -> list[Row]:
    if Path(name).suffix.lower() in EXCEL_SUFFIXES:
        book = Workbook(content, name)
        return list(book.rows(preferred_sheet if preferred_sheet in book.sheets else None)[1])
    return list(separated_rows(_lines(decode(content, name)), name))


def read_content(content: bytes, name: str, choices: Choices = GUESSED) -> Read:
    suffix = Path(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise SD2CError(
            f'"{name}" is not a kind of file that SD2C reads. Use one of: {" ".join(SUFFIXES)}'
        )
    if not content:
        raise NoRows(f'"{name}" is empty.')
    if choices.sheet is not None and suffix not in EXCEL_SUFFIXES:
        raise SD2CError(f'"{name}" is not a spreadsheet, so it has no sheet "{choices.sheet}".')
    read = _read(content, name, suffix, choices)
    if choices.header_row is not None and read.taken.header_row is None:
        raise SD2CError(f'"{name}" is no table of rows and cells, so it has no header row.')
    if read.table.empty:
        raise NoRows(f'"{name}" has no rows of data.')
    return read


def table_of_lines(text: str) -> pd.DataFrame:
    limits.check(text.count("\n"), limits.MAX_ROWS, "rows", "the text")
    lines = [line.rstrip("\n") for line in io.StringIO(text, newline=None) if line.strip()]
    return pd.DataFrame({"text": lines}, dtype=str)


def table_of_arrow(table: pa.Table) -> pd.DataFrame:
    """Arrow types are kept: NumPy's would turn long ids with gaps into floats."""
    table = table.select(
        [at for at, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    )
    table = table.rename_columns(unique_names(table.column_names))
    return table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)


def _read(content: bytes, name: str, suffix: str, choices: Choices) -> Read:
    if suffix in EXCEL_SUFFIXES:
        sheet, rows, notes = Workbook(content, name).rows(choices.sheet)
        grid = Grid(rows, name, object, choices.header_row)
        table, about_rows = grid.whole_table()
        return Read(table, notes + about_rows, Choices(sheet, None, grid.header_row))
    if suffix in PARQUET_SUFFIXES:
        return Read(_parquet(content, name))
    if suffix in STATISTICAL_SUFFIXES:
        return read_statistical(content, name, choices.encoding)
    if suffix == ".zip":
        files = folders.zip_files(content, name)
        refuse_our_zips(content, name)
        return folders.table_of_files(files, name, choices.encoding)
    if suffix in (".docx", ".pdf"):
        with explained(f'"{name}" could not be read'):
            return _in_paragraphs(packed_text(content, name))
    text, encoding, doubts = decoded(content, name, choices.encoding)
    read = _of_text(text, name, suffix, choices.header_row)
    return Read(read.table, doubts + read.notes, replace(read.taken, encoding=encoding))


def _of_text(text: str, name: str, suffix: str, header_row: int | None) -> Read:
    # Excel saves "Unicode Text" with tabs.
    has_tabs = suffix == ".txt" and "\t" in text.lstrip().partition("\n")[0].strip()
    if suffix in SEPARATED_SUFFIXES or has_tabs:
        grid = Grid(separated_rows(_lines(text), name), name, str, header_row)
        return Read(*grid.whole_table(), Choices(header_row=grid.header_row))
    if suffix in JSON_LINES_SUFFIXES:
        return Read(records.table_of_records(records.json_line_records(_lines(text), name), name))
    if suffix == ".json":
        return Read(records.table_of_records(records.json_records(text, name), name))
    return (
        Read(table_of_lines(text)) if suffix == ".txt" else _in_paragraphs(plain_text(text, name))
    )


def _parquet(content: bytes, name: str) -> pd.DataFrame:
    with explained(f'"{name}" could not be read as Parquet'):
        file = pq.ParquetFile(pa.BufferReader(content))
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns, name)
        size = sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups))
        limits.check(size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked", name)
        return table_of_arrow(file.read())


def _in_paragraphs(text: str) -> Read:
    whole = Corpus(pd.DataFrame({"text": [text]}, dtype=str), View(("text",)))
    table = whole.in_paragraphs().table[["text"]][: None if text.strip() else 0]
    return Read(table, ["Each paragraph of the file is a document."])


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")
