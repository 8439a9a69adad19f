"""Turn the raw rows of a CSV file or spreadsheet into a pandas table.

The rows may start with a title, and may be blank or of unequal length. Whatever is left out or
renamed is told to the user in a *note*, which is a sentence.
"""

from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

import pandas as pd

from sd2c_core.base.errors import SD2CError, pluralise, quote_names
from sd2c_core.base.notes import Note
from sd2c_core.reading import limits
from sd2c_core.reading.headers import (
    HEAD_ROWS,
    Header,
    Row,
    find_header,
    find_rival_header_row,
    has_units_row,
    is_blank,
    make_unique_names,
)
from sd2c_core.reading.options import COLUMN_ALIASES

_ROWS_PER_LIMIT_CHECK = 100_000


class Grid:
    """A Grid finds the header among rows of cells, and then reads the data below it, once.

    `header_row` counts from 1; 0 means that there is none, and None that it is to be guessed. The
    attribute of that name is the row that was used. `notes` are about the header, `dtype` is that
    of every column, and `name` is the file's, for messages.
    """

    def __init__(self, rows: Iterable[Row], name: str, dtype: Any, header_row: int | None) -> None:
        rows = iter(rows)
        head = list(islice(rows, HEAD_ROWS + (header_row or 0)))
        if all(is_blank(cell) for row in head for cell in row):
            raise SD2CError(f'"{name}" is empty.')
        if (header_row or 0) > len(head):
            raise SD2CError(f'"{name}" has no row {header_row}, to be its header.')
        limits.check_shape(n_rows=0, n_columns=max(map(len, head)), name=name)
        header = find_header(head, header_row)
        start = header.n_rows_before_data

        self.name = name
        self.dtype = dtype
        self.header_row = header.row
        self.columns = make_unique_names(header.names)
        self.notes = _describe_header(header, self.columns, is_guessed=header_row is None)
        if header_row is None and (rival := find_rival_header_row(head, header)):
            text = (
                f"Row {rival} follows a blank row and may be the real header, but was read like "
                f"the others. If it is, choose it under Header, or with --header-row {rival}."
            )
            self.notes.append(Note(text, kind="suspect row"))
        self._header_cells = header.names
        self._aliases = _collect_aliases(head[:start], self.columns)
        self._numbered_rows = enumerate(chain(head[start:], rows), start + 1)
        self._n_blank_rows = 0

    def read_chunk(self, max_rows: int) -> pd.DataFrame:
        """Read up to `max_rows` further rows, skipping blank ones. At the end there are none."""
        width = len(self.columns)
        rows = []
        for number, row in self._numbered_rows:
            if len(row) != width:
                row = self._fit_to_header(row, number)
            # In a single column, a blank line is somebody's empty answer.
            if width > 1 and all(map(is_blank, row)):
                self._n_blank_rows += 1
                continue
            rows.append(row)
            if len(rows) >= max_rows:
                break
        table = pd.DataFrame(rows, columns=self.columns, dtype=self.dtype)
        table.attrs = {COLUMN_ALIASES: self._aliases} if self._aliases else {}
        return table

    def read_all(self) -> tuple[pd.DataFrame, list[str]]:
        """Return the whole table and all notes. Columns without a name or a value are dropped."""
        chunks = []
        n_rows = 0
        while len(chunk := self.read_chunk(_ROWS_PER_LIMIT_CHECK)):
            chunks.append(chunk)
            n_rows += len(chunk)
            limits.check_shape(n_rows, len(self.columns), self.name)
        table = pd.concat(chunks or [chunk], ignore_index=True)

        unused_columns = [
            column
            for column, header_cell in zip(self.columns, self._header_cells, strict=True)
            if is_blank(header_cell) and table[column].map(is_blank).all()
        ]
        notes = list(self.notes)
        if self._n_blank_rows:
            notes.append(f"Passed over {pluralise(self._n_blank_rows, 'blank row')}.")
        notes += _describe_units_row(table)
        return table.drop(columns=unused_columns), notes

    def _fit_to_header(self, row: Row, number: int) -> Row:
        """Pad a short row, or cut blank cells off a long one. Any other surplus is an error."""
        width = len(self.columns)
        if not all(map(is_blank, row[width:])):
            raise SD2CError(
                f'Row {number} of "{self.name}" has {len(row)} cells, but the header has {width}. '
                "Put double quotes around any text that holds the separator, or choose "
                "another header row."
            )
        return [*row[:width], *[""] * (width - len(row))]


def _collect_aliases(rows_above_data: list[Row], columns: list[str]) -> dict[str, str]:
    """Map each cell above the data to its column's name. Of equal cells, the highest wins.

    A program may know a column by such a cell, for example by the code of its question.
    """
    return {
        alias: column
        for row in reversed(rows_above_data)
        for alias, column in zip(make_unique_names(row), columns, strict=False)
        if alias != column
    }


def _describe_header(header: Header, columns: list[str], is_guessed: bool) -> list[str]:
    """Return notes on skipped titles, on an absent or tall header, and on renamed columns."""
    notes = []
    n_title_rows = header.row - 1 if header.row else header.n_rows_before_data
    if n_title_rows:
        notes.append(f"Passed over {pluralise(n_title_rows, 'line')} above the header.")
    if not header.row and is_guessed:
        notes.append("The first row looks like a document, so the columns are numbered.")
    n_header_rows = header.n_rows_before_data - n_title_rows
    if n_header_rows > 1:
        notes.append(
            f"A survey tool's header of {n_header_rows} rows gave the columns their names."
        )
    renamed = [
        column
        for column, cell in zip(columns, header.names, strict=True)
        if not is_blank(cell) and column != str(cell).strip()
    ]
    if renamed:
        notes.append(f"Repeated headers became {quote_names(renamed)}.")
    return notes


def _describe_units_row(table: pd.DataFrame) -> list[Note]:
    """Warn if the first row looks like units. It could be somebody's answer, so it stays."""
    if not has_units_row(table.head(HEAD_ROWS).to_numpy().tolist()):
        return []
    text = (
        "The first row has no numbers where the next ones have, and was read like the others. "
        "If it belongs to the header, as units do, delete it in your file and load that again."
    )
    return [Note(text, kind="suspect row")]
