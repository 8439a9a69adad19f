"""Recognise and read a codebook that SD2C exported, as `make_codebook_table` lays it out.

Its layout is known, so nothing is guessed, and a cluster may be called "Terms" or "1. Note".
"""

import csv
import io

from sd2c_core.reading.codebook_rows import Cells, CodebookRow, clean_cell, transpose

_FIELD_OF_HEADER = {
    "cluster": "name",
    "parent": "parent",
    "seed words": "words",
    "note": "note",
    "strictness": "strictness",
    "number": "number",
}
_OPTIONAL_HEADERS = {"parent", "number"}


def parse_exported_text(text: str) -> list[CodebookRow]:
    """Return the rows of an exported codebook's CSV text or copied cells, or none for any other."""
    text = text.lstrip("\ufeff\r\n")
    for delimiter in ",;\t":
        if text.startswith(f"cluster{delimiter}"):
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
            return parse_exported_cells([[clean_cell(cell) for cell in row] for row in rows])
    return []


def parse_exported_cells(cells: Cells) -> list[CodebookRow]:
    """Return the rows of an exported codebook in either layout, or none for any other table."""
    by_columns = [column for column in transpose([row for row in cells if any(row)]) if any(column)]
    tables = [table for table in (transpose(by_columns), by_columns) if _has_our_header(table)]
    if not tables:
        return []
    # The clusters may be named as the headers are. The numbers then show which way it runs.
    header, *rows = max(tables, key=lambda table: all(row[-1].isdigit() for row in table[1:]))
    fields = [_FIELD_OF_HEADER[cell] for cell in header]
    return [CodebookRow(**dict(zip(fields, row, strict=True))) for row in rows]


def _has_our_header(table: Cells) -> bool:
    header = table[0] if table else []
    return header == [
        name for name in _FIELD_OF_HEADER if name in header or name not in _OPTIONAL_HEADERS
    ]
