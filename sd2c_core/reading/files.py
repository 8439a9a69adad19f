"""Read any supported file or folder into a table, choosing the reader by the file's extension.

This is the way in for the app and the command alike. The result also says which sheet, encoding
and header row were used, and has *notes*: sentences that tell the user what was guessed or left
out. Wherever a function takes `content`, `name` is the name of the file that it came from.
"""

import io
import os
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sd2c_core.base.errors import SD2CError, explain_errors
from sd2c_core.reading import limits
from sd2c_core.reading.delimited import DELIMITED_SUFFIXES, parse_delimited_rows
from sd2c_core.reading.document_files import (
    DOCUMENT_SUFFIXES,
    TEXT_SUFFIXES,
    describe_left_out,
    extract_binary_text,
    strip_markup,
)
from sd2c_core.reading.encodings import decode_text, decode_with_notes
from sd2c_core.reading.folders import list_folder_files, list_zip_files, read_document_files
from sd2c_core.reading.grids import Grid
from sd2c_core.reading.headers import Row, make_unique_names
from sd2c_core.reading.json_records import parse_json_lines, parse_json_records, records_to_table
from sd2c_core.reading.options import ReadOptions, ReadResult
from sd2c_core.reading.paragraphs import split_marked_paragraphs, split_paragraphs
from sd2c_core.reading.repeated_text import measure_dictionary_text
from sd2c_core.reading.sd2c_zips import refuse_sd2c_folder, refuse_sd2c_zip
from sd2c_core.reading.spreadsheets import EXCEL_SUFFIXES, Workbook
from sd2c_core.reading.spss_stata import SPSS_STATA_SUFFIXES, read_spss_or_stata
from sd2c_core.reading.total_marks import mark_total_rows
from sd2c_core.reading.totals import describe_possible_footer, find_total_rows

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
PARQUET_SUFFIXES = (".parquet", ".pq")
GRID_SUFFIXES = (*DELIMITED_SUFFIXES, *EXCEL_SUFFIXES)
"""These files are bare rows of cells, among which the header has to be found."""
TABLE_SUFFIXES = (
    *GRID_SUFFIXES,
    ".json",
    *JSON_LINES_SUFFIXES,
    *PARQUET_SUFFIXES,
    *SPSS_STATA_SUFFIXES,
)
SUPPORTED_SUFFIXES = (*TABLE_SUFFIXES, ".zip", *DOCUMENT_SUFFIXES)
TEXTUAL_SUFFIXES = (*DELIMITED_SUFFIXES, ".json", *JSON_LINES_SUFFIXES, *TEXT_SUFFIXES)
"""These files are text, and so have an encoding."""
GUESS_ALL = ReadOptions()


class NoRowsError(SD2CError):
    """A NoRowsError says that a file is empty, which is harmless if it is one of several."""


def read_path(path: Path, options: ReadOptions = GUESS_ALL) -> ReadResult:
    """Read a file, or a folder in which each document becomes one row."""
    if os.path.isdir(path):  # Unlike `is_dir`, it does not raise for an impossible path.
        refuse_sd2c_folder(path)
        return read_document_files(list_folder_files(path), path.resolve().name, options.encoding)
    return read_content(read_file_bytes(path), path.name, options)


def read_file_bytes(path: Path) -> bytes:
    """Return a file's content, or raise `SD2CError` if it is too large or cannot be opened."""
    with explain_errors(f'Could not open "{path}"', OSError, ValueError):
        limits.check_limit(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes", path.name)
        return path.read_bytes()


def read_content(content: bytes, name: str, options: ReadOptions = GUESS_ALL) -> ReadResult:
    """Read a file's content into a table of at least one row, guessing the options not given."""
    suffix = Path(name).suffix.lower()
    if suffix not in SUPPORTED_SUFFIXES:
        raise SD2CError(
            f'"{name}" is not a kind of file that SD2C reads. '
            f"Use one of: {' '.join(SUPPORTED_SUFFIXES)}"
        )
    if not content:
        raise NoRowsError(f'"{name}" is empty.')
    if options.sheet is not None and suffix not in EXCEL_SUFFIXES:
        raise SD2CError(f'"{name}" is not a spreadsheet, so it has no sheet "{options.sheet}".')
    result = _read_by_suffix(content, name, suffix, options)
    if options.header_row is not None and result.options_used.header_row is None:
        raise SD2CError(f'"{name}" is no table of rows and cells, so it has no header row.')
    if result.table.empty:
        raise NoRowsError(f'"{name}" has no rows of data.')
    table = mark_total_rows(result.table, find_total_rows(result.table))
    is_grid = result.options_used.header_row is not None
    footer_notes = describe_possible_footer(table) if is_grid else []
    return replace(result, table=table, notes=[*result.notes, *footer_notes])


def read_grid(content: bytes, name: str, preferred_sheet: str) -> list[Row]:
    """Return the raw rows of a CSV file or spreadsheet, without looking for a header.

    A spreadsheet gives the preferred sheet if it has that one, and otherwise its longest.
    """
    if Path(name).suffix.lower() in EXCEL_SUFFIXES:
        book = Workbook(content, name)
        _, rows, _ = book.read_sheet(preferred_sheet if preferred_sheet in book.sheets else None)
        return list(rows)
    return list(parse_delimited_rows(_iter_lines(decode_text(content, name)), name))


def lines_to_table(text: str) -> pd.DataFrame:
    """Make a table whose one column, "text", has each line that is not blank."""
    limits.check_limit(text.count("\n"), limits.MAX_ROWS, "rows", "the text")
    lines = [line.rstrip("\n") for line in io.StringIO(text, newline=None) if line.strip()]
    return pd.DataFrame({"text": lines}, dtype=str)


def arrow_to_table(table: pa.Table) -> pd.DataFrame:
    """Convert an Arrow table to pandas, with unique names and without a saved pandas index.

    The Arrow types are kept, since NumPy's would turn long ids with gaps into floats.
    """
    data_columns = [
        index
        for index, name in enumerate(table.column_names)
        if not name.startswith("__index_level_")
    ]
    table = table.select(data_columns)
    table = table.rename_columns(make_unique_names(table.column_names))
    return table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)


def count_unpacked_bytes(file: pq.ParquetFile) -> int:
    """Return the uncompressed size of a Parquet file's data, from its metadata alone."""
    groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
    return sum(group.total_byte_size for group in groups)


def _read_by_suffix(content: bytes, name: str, suffix: str, options: ReadOptions) -> ReadResult:
    if suffix in EXCEL_SUFFIXES:
        return _read_spreadsheet(content, name, options)
    if suffix in PARQUET_SUFFIXES:
        return ReadResult(_read_parquet(content, name))
    if suffix in SPSS_STATA_SUFFIXES:
        return read_spss_or_stata(content, name, options.encoding)
    if suffix == ".zip":
        files = list_zip_files(content, name)
        refuse_sd2c_zip(content, name)
        return read_document_files(files, name, options.encoding)
    if suffix in (".docx", ".pdf"):
        with explain_errors(f'"{name}" could not be read'):
            text, left_out = extract_binary_text(content, name)
        return _tabulate_paragraphs(split_marked_paragraphs(text), describe_left_out(left_out))
    text, encoding, encoding_notes = decode_with_notes(content, name, options.encoding)
    result = _parse_text(text, name, suffix, options.header_row)
    return ReadResult(
        table=result.table,
        notes=encoding_notes + result.notes,
        options_used=replace(result.options_used, encoding=encoding),
    )


def _read_spreadsheet(content: bytes, name: str, options: ReadOptions) -> ReadResult:
    sheet, rows, sheet_notes = Workbook(content, name).read_sheet(options.sheet)
    grid = Grid(rows, name, dtype=object, header_row=options.header_row)
    table, grid_notes = grid.read_all()
    return ReadResult(
        table=table,
        notes=sheet_notes + grid_notes,
        options_used=ReadOptions(sheet=sheet, header_row=grid.header_row),
    )


def _read_parquet(content: bytes, name: str) -> pd.DataFrame:
    with explain_errors(f'"{name}" could not be read as Parquet'):
        file = pq.ParquetFile(pa.BufferReader(content))
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns, name)
        n_bytes = count_unpacked_bytes(file)
        limits.check_limit(n_bytes, limits.MAX_UNPACKED_BYTES, "bytes when unpacked", name)
        texts = [
            field.name
            for field in file.schema_arrow
            if field.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
        ]
        packed = pq.ParquetFile(pa.BufferReader(content), read_dictionary=texts).read(texts)
        limits.check_repeated_text(measure_dictionary_text(packed), len(content), name)
        return arrow_to_table(file.read())


def _parse_text(text: str, name: str, suffix: str, header_row: int | None) -> ReadResult:
    """Parse a file that has been decoded: CSV, JSON, plain text, Markdown or HTML."""
    # Excel saves a table as "Unicode Text", which is a .txt file with tabs.
    is_tabbed_text = suffix == ".txt" and "\t" in text.lstrip().partition("\n")[0].strip()
    if suffix in DELIMITED_SUFFIXES or is_tabbed_text:
        rows = parse_delimited_rows(_iter_lines(text), name)
        grid = Grid(rows, name, dtype=str, header_row=header_row)
        table, notes = grid.read_all()
        return ReadResult(table, notes, options_used=ReadOptions(header_row=grid.header_row))
    if suffix in JSON_LINES_SUFFIXES:
        return ReadResult(records_to_table(parse_json_lines(_iter_lines(text), name), name))
    if suffix == ".json":
        return ReadResult(records_to_table(parse_json_records(text, name), name))
    if suffix == ".txt":
        return ReadResult(lines_to_table(text))
    if suffix == ".md":
        return _tabulate_paragraphs(split_paragraphs(text), notes=[])
    return _tabulate_paragraphs(split_marked_paragraphs(strip_markup(text, name)), notes=[])


def _tabulate_paragraphs(paragraphs: list[str], notes: list[str]) -> ReadResult:
    """Make a table with a row for each paragraph of one long text."""
    table = pd.DataFrame({"text": [text for text in paragraphs if text]}, dtype=str)
    return ReadResult(table, notes=["Each paragraph of the file is a document.", *notes])


def _iter_lines(text: str) -> io.StringIO:
    """Iterate over the lines with their line ends unchanged, as the csv module needs them."""
    return io.StringIO(text, newline="")
