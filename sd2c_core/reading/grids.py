"""Separated text and spreadsheets: from bytes to rows of cells, and from those to a table."""

import csv
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import Any

import pandas as pd

from sd2c_core.base.errors import SD2CError, counted, explained, quoted
from sd2c_core.reading import limits

SEPARATED_SUFFIXES = (".csv", ".tsv", ".tab")
EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
GRID_SUFFIXES = SEPARATED_SUFFIXES + EXCEL_SUFFIXES
Row = Sequence[Any]
HEAD_ROWS = 50
_DELIMITERS = ",;\t|"
_ENCODINGS = [
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
    "cp1252",
    "cp1251",
    "gb18030",
    "cp932",
    "big5",
    "cp949",
    "cp1250",
]


def encoding_of(content: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(content, max_bytes=len(content), include_encodings=_ENCODINGS)[
        "encoding"
    ]
    if found is None:
        raise SD2CError(f'"{name}" is not text in a known encoding. Save it as UTF-8.')
    return found


def decode(content: bytes, name: str) -> str:
    with explained(f'"{name}" is not text in one encoding. Save it as UTF-8', UnicodeError):
        return content.decode(encoding_of(content, name)).removeprefix("\ufeff") if content else ""


def separated_rows(lines: Iterable[str], name: str) -> Iterator[list[str]]:
    """Every cell stays the text that it is in the file."""
    lines = iter(lines)
    head = list(islice(lines, 300))
    csv.field_size_limit(2**31 - 1)
    if head and head[0].strip("\r\n").lower() in (f"sep={sign}" for sign in _DELIMITERS):
        delimiter = head.pop(0)[4]  # Excel's own way to say it
    elif not name.lower().endswith(".csv") and any("\t" in line for line in head):
        delimiter = "\t"
    else:
        delimiter = _delimiter(head)
    reader = csv.reader(chain(head, lines), delimiter=delimiter, strict=True)
    ended = 0
    try:
        one_column = _is_one_column(head, delimiter)
        for row in reader:
            ended = reader.line_num
            yield [delimiter.join(row)] if one_column and row else row
    except csv.Error as error:
        raise SD2CError(
            f'The row at line {ended + 1} of "{name}" has a stray quotation mark ({error}). '
            "Put quotes around that cell, and write each one inside it twice."
        ) from error


def _is_one_column(head: list[str], delimiter: str) -> bool:
    """A lone header above prose, whose commas are followed by spaces and separate nothing."""
    rows = [row for row in csv.reader(head, delimiter=delimiter) if row]
    return (
        bool(rows)
        and len(rows[0]) == 1
        and all(cell[:1] == " " for row in rows for cell in row[1:])
    )


def _delimiter(head: list[str]) -> str:
    from clevercsv import Detector

    sample = "".join(line[:2000] for line in head if line.strip())[:30_000]
    dialect = Detector().detect(sample, delimiters=_DELIMITERS) if sample else None
    return (dialect.delimiter if dialect else "") or ","


def sheet_names(content: bytes, name: str) -> list[str]:
    return _workbook(content, name).sheet_names


def excel_rows(content: bytes, name: str, sheet: str | None) -> tuple[list[Row], list[str]]:
    book = _workbook(content, name)
    with explained(f'"{name}" could not be read as a spreadsheet'):
        if sheet is None:
            sheets = [book.get_sheet_by_name(title) for title in book.sheet_names]
            filled = [one for one in sheets if one.height]
            chosen = max(filled or sheets, key=lambda one: one.height)
        else:
            titles = [title for title in book.sheet_names if title.casefold() == sheet.casefold()]
            if not titles:
                raise SD2CError(
                    f'"{name}" has no sheet "{sheet}". Its sheets are {quoted(book.sheet_names)}.'
                )
            chosen, filled = book.get_sheet_by_name(titles[0]), []
        limits.check_shape(chosen.height, chosen.width, name)
        rows: list[Row] = [[_excel_cell(cell) for cell in row] for row in chosen.to_python()]
    note = f'Read the sheet "{chosen.name}", the longest of {quoted(one.name for one in filled)}.'
    return rows, [note] * (len(filled) > 1)


def _workbook(content: bytes, name: str) -> Any:
    from python_calamine import CalamineWorkbook

    with explained(f'"{name}" could not be read as a spreadsheet'):
        if zipfile.is_zipfile(io.BytesIO(content)):
            limits.check_archive(zipfile.ZipFile(io.BytesIO(content)), name)
        return CalamineWorkbook.from_filelike(io.BytesIO(content))


def _excel_cell(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return None if cell == "" else cell


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def header_row(head: Sequence[Row]) -> int:
    """The first row that is no title. A title fills one cell, or far fewer than the table has."""
    filled = [sum(not is_blank(cell) for cell in row) for row in head[:HEAD_ROWS]]
    written = [at for at, cells in enumerate(filled) if cells]
    if not written:
        return 0
    widest = sorted(filled[at] for at in written)[len(written) // 2]
    for at in written[:6]:
        is_title = filled[at] == 1 < widest or 2 * filled[at] < widest
        set_apart = (
            filled[at] <= max(1, widest - 1) and at + 1 not in written and at + 2 < written[-1]
        )
        nameless_index = filled[at] == 1 and widest == 2 and is_blank(head[at][0])
        if not (is_title or (set_apart and _is_heading(head[at], widest))) or nameless_index:
            return at
    return written[0]


def _is_heading(row: Row, widest: int) -> bool:
    return widest > 1 or any(" " in str(cell).strip() for cell in row)


def unique_names(headers: Sequence[Any]) -> list[str]:
    names: list[str] = []
    for number, header in enumerate(headers, 1):
        base = f"Column {number}" if is_blank(header) else str(header).strip()
        names.append(
            next(n for n in (base + f" ({c})" * (c > 1) for c in count(1)) if n not in names)
        )
    return names


class Grid:
    """Rows of cells as tables: past any title, under unique names, without blank rows."""

    def __init__(self, rows: Iterable[Row], name: str, dtype: Any) -> None:
        rows = iter(rows)
        head = list(islice(rows, HEAD_ROWS))
        if all(is_blank(cell) for row in head for cell in row):
            raise SD2CError(f'"{name}" is empty.')
        start = header_row(head)
        self.name, self.dtype, self.blank_rows = name, dtype, 0
        self.notes = [f"Passed over {counted(start, 'line')} above the header."] * (start > 0)
        headers = list(head[start])
        if _holds_data(headers):
            self.notes.append("The first row looks like a document, so the columns are numbered.")
            headers = [None] * len(headers)
        else:
            start += 1
        limits.check_shape(0, len(headers), name)
        self._unnamed = [is_blank(header) for header in headers]
        self.columns = unique_names(headers)
        if renamed := [
            n
            for n, h in zip(self.columns, headers, strict=True)
            if not is_blank(h) and n != str(h).strip()
        ]:
            self.notes.append(f"Repeated headers became {quoted(renamed)}.")
        self._rows = enumerate(chain(head[start:], rows), start + 1)

    def next_table(self, most: int) -> pd.DataFrame:
        width, kept = len(self.columns), []
        for number, row in self._rows:
            if len(row) != width:
                if not all(map(is_blank, row[width:])):
                    raise SD2CError(
                        f'Row {number} of "{self.name}" has {len(row)} cells, '
                        f"but the header has {width}. "
                        "Put double quotes around any text that holds the separator."
                    )
                row = [*row[:width], *[""] * (width - len(row))]
            # In a single column a blank line is somebody's empty answer.
            if width > 1 and all(map(is_blank, row)):
                self.blank_rows += 1
                continue
            kept.append(row)
            if len(kept) >= most:
                break
        return pd.DataFrame(kept, columns=self.columns, dtype=self.dtype)

    def whole_table(self) -> tuple[pd.DataFrame, list[str]]:
        parts: list[pd.DataFrame] = []
        rows = 0
        while len(part := self.next_table(100_000)) or not parts:
            parts.append(part)
            limits.check_shape(rows := rows + len(part), len(self.columns), self.name)
        table = pd.concat(parts, ignore_index=True)
        unused = [
            n
            for n, unnamed in zip(self.columns, self._unnamed, strict=True)
            if unnamed and table[n].map(is_blank).all()
        ]
        blank = [f"Passed over {counted(self.blank_rows, 'blank row')}."] * (self.blank_rows > 0)
        return table.drop(columns=unused), self.notes + blank


def _holds_data(first_row: Row) -> bool:
    """A header may be a long question, but seldom a statement, and does not sit beside a number."""
    texts = [str(cell).strip() for cell in first_row if not is_blank(cell)]
    sentences = [text for text in texts if len(text.split()) >= 5 and not text.endswith(("?", ":"))]
    numbered = any(text.replace(".", "").isdigit() for text in texts)
    if any(text.lower() in ("id", "text", "date", "name", "label", "timestamp") for text in texts):
        return False
    return bool(sentences) and (numbered or len(texts) == 1)
