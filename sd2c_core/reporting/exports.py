"""Write a table as CSV, TSV, Excel, Parquet or JSON, as the file's suffix says.

The table may come in chunks, so that it need not fit in memory. No value changes on the way, except
that CSV and TSV put an apostrophe before any text that a spreadsheet would run as a formula.
"""

import codecs
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from sd2c_core.base.atomic import write_atomically
from sd2c_core.base.errors import SD2CError, pluralise
from sd2c_core.reporting.cells import format_cell, iterate_rows
from sd2c_core.reporting.excel import EXCEL_MAX_ROWS, TOO_MANY_ROWS, write_excel
from sd2c_core.reporting.parquet import write_parquet
from sd2c_core.reporting.spss import SPSS_SUFFIX

OUTPUT_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".json")
"""Any table can be written in these formats. A result can also be SPSS: see `result_file`."""
_SEPARATOR_OF_SUFFIX = {".csv": ",", ".tsv": "\t"}
_WRITE_BUFFER_BYTES = 2**20
_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(?:\d[\d,.]*|[.,]\d+)(?:[eE][+-]?\d+)?%?", re.ASCII)


def check_output_path(path: Path, n_rows: int = 0) -> None:
    """Raise SD2CError if the path has an unknown suffix, is a folder, or cannot hold the rows."""
    suffix = path.suffix.lower()
    if suffix not in (known := (*OUTPUT_SUFFIXES, SPSS_SUFFIX)):
        raise SD2CError(f'The output "{path.name}" must end in one of: {" ".join(known)}')
    if path.is_dir():
        raise SD2CError(f'The output "{path}" is a folder. Give the name of a file.')
    if suffix == ".xlsx" and n_rows >= EXCEL_MAX_ROWS:
        raise SD2CError(TOO_MANY_ROWS)


def write_table_file(
    chunks: Iterable[pd.DataFrame],
    path: Path,
    sheets: Mapping[str, pd.DataFrame] | None = None,
    schema: pa.Schema | None = None,
    title: str = "Documents",
) -> list[str]:
    """Write the chunks as one table, and return warnings on whatever the format could not hold.

    The file appears only once it is complete. Only Excel uses `title`, which names the table's
    worksheet, and `sheets`, which follow it. Only Parquet uses `schema`, which fixes column types.
    """
    check_output_path(path)
    suffix = path.suffix.lower()
    assert suffix in OUTPUT_SUFFIXES
    # The first chunk is made before the file is opened, so that an early failure leaves nothing.
    remaining = iter(chunks)
    all_chunks = chain([next(remaining)], remaining)
    with write_atomically(path) as draft:
        if suffix == ".xlsx":
            further_sheets = {name: [table] for name, table in (sheets or {}).items()}
            return write_excel({title: all_chunks, **further_sheets}, draft)
        if suffix == ".parquet":
            return write_parquet(all_chunks, draft, schema)
        if suffix in _SEPARATOR_OF_SUFFIX:
            return _write_csv(all_chunks, draft, _SEPARATOR_OF_SUFFIX[suffix])
        _write_json(all_chunks, draft, as_lines=suffix == ".jsonl")
    return []


def render_table_file(
    table: pd.DataFrame,
    name: str,
    sheets: Mapping[str, pd.DataFrame] | None = None,
    title: str = "Documents",
) -> bytes:
    """Return the bytes that `write_table_file` would write to a file called `name`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        write_table_file([table], path, sheets, title=title)
        return path.read_bytes()


def _write_json(chunks: Iterator[pd.DataFrame], path: Path, as_lines: bool) -> None:
    """Write an object for each row: one a line (JSON Lines), or else as the items of an array."""
    rows = iterate_rows(chunks)
    header = next(rows)
    opening, separator, closing = ("", "", "") if as_lines else ("[\n", ",", "]\n")
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.write(opening)
        for index, row in enumerate(rows):
            if index > 0:
                file.write(separator)
            record = dict(zip(header, row, strict=True))
            file.write(json.dumps(record, ensure_ascii=False, default=str) + "\n")
        file.write(closing)


def _write_csv(chunks: Iterator[pd.DataFrame], path: Path, separator: str) -> list[str]:
    """Write the rows, and return a warning if any cell got an apostrophe."""
    n_defused = 0
    with path.open("wb", buffering=_WRITE_BUFFER_BYTES) as file:
        file.write(codecs.BOM_UTF8)  # This is how Excel knows that the file is UTF-8.
        for row in iterate_rows(chunks):
            texts = list(map(format_cell, row))
            for index, text in enumerate(texts):
                if _FORMULA_START.match(text) and not _is_number(row[index], text):
                    texts[index] = f"'{text}"
                    n_defused += 1
            file.write(_format_csv_line(texts, separator).encode(errors="backslashreplace"))
    warning = (
        f"An apostrophe was put before {pluralise(n_defused, 'cell')} that a spreadsheet would "
        "take for a formula. In an .xlsx file, no cell gets one."
    )
    return [warning] if n_defused else []


def _format_csv_line(texts: list[str], separator: str) -> str:
    """Return one row as a line, with quotes where a field needs them.

    The csv module is not used: it goes through long texts a character at a time, which takes
    seconds.
    """
    fields = []
    for text in texts:
        needs_quotes = "\n" in text or '"' in text or separator in text or "\r" in text
        fields.append('"' + text.replace('"', '""') + '"' if needs_quotes else text)
    # A row of one empty cell is quoted, or it would be a blank line, which readers skip.
    return (separator.join(fields) or '""') + "\r\n"


def _is_number(cell: Any, text: str) -> bool:
    return isinstance(cell, int | float) or bool(_NUMBER.fullmatch(text))
