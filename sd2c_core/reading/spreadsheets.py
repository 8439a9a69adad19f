"""Read the cells of an Excel or OpenDocument sheet, as its own program shows them.

Calamine reads most files. It is far quicker than openpyxl, but drops error cells and number
formats, and fills in a sparse sheet. So an .xlsx file that has any of those goes to openpyxl.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sd2c_core.base.errors import SD2CError, explain_errors, quote_names
from sd2c_core.reading import limits
from sd2c_core.reading.repeated_text import measure_workbook_text

EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_CALAMINE_ONLY_SUFFIXES = (".xls", ".xlsb", ".ods")
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ZERO_PADDED_FORMAT = re.compile(r"0{2,}(?:\\?-0+)?")
"""A number format such as 00000 or 00000-0000, as postal codes have."""
_MAX_EXACT_FLOAT = 2**53

# These patterns search the XML inside an .xlsx file.
_SHEET_OR_STYLES_PATH = re.compile(r"xl/(worksheets/[^/]+|styles)\.xml$")
_ERROR_CELL = b't="e"'
_ZERO_PADDED_STYLE = re.compile(rb'formatCode="00+["\\-]')
_FAR_CELL = re.compile(rb'<c r="(?:[A-Z]{3}\d+|[A-Z]+\d{6,})"')
_MAX_SPARSE_SHEET_BYTES = 10_000_000
"""A sheet that is smaller than this, and yet has a far cell, must be mostly empty."""
_MERGED_RANGE = re.compile(rb'mergeCell ref="([\w:]+)"')

SheetRows = list[list[Any]]
_MergedRanges = Sequence[tuple[tuple[int, int], tuple[int, int]]]
"""Each range of merged cells as ((top, left), (bottom, right)), inclusive and counted from 0."""


def refuse_encrypted_file(content: bytes, name: str) -> None:
    """Raise if the content is an Excel or Word file that has a password."""
    if content.startswith(_OLE_SIGNATURE) and "EncryptedPackage".encode("utf-16-le") in content:
        raise SD2CError(f'"{name}" has a password. Save a copy without it.')


@dataclass(frozen=True)
class Workbook:
    """A Workbook reads the sheets of one spreadsheet file."""

    content: bytes
    name: str
    """The file's name, for its extension and for messages."""

    @cached_property
    def sheets(self) -> list[str]:
        """Return the names of the visible worksheets, or of all if every one is hidden."""
        from python_calamine import SheetTypeEnum, SheetVisibleEnum

        metadata = self._calamine_book.sheets_metadata
        worksheets = [sheet for sheet in metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        visible = [sheet for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
        return [sheet.name for sheet in visible or worksheets]

    def read_sheet(self, sheet: str | None) -> tuple[str, SheetRows, list[str]]:
        """Read the named sheet, or else the visible one with the most rows.

        Return the sheet's name, its rows from the very first, and notes for the user.
        """
        titles = self.sheets if sheet is None else [self._find_sheet(sheet)]
        with explain_errors(f'"{self.name}" could not be read as a spreadsheet'):
            rows_by_title = {title: self._read_rows(title) for title in titles}
            longest = max(rows_by_title, key=lambda title: len(rows_by_title[title]))
        notes = []
        non_empty = [title for title, rows in rows_by_title.items() if rows]
        if len(non_empty) > 1:
            notes.append(f'Read the sheet "{longest}", the longest of {quote_names(non_empty)}.')
        if self.name.lower().endswith(_CALAMINE_ONLY_SUFFIXES):
            notes.append(
                "In this format, error cells are read as blank, and numbers lose leading zeros."
            )
        return longest, rows_by_title[longest], notes

    def _find_sheet(self, sheet: str) -> str:
        """Return the title of the sheet that has this name in any letter case."""
        for title in self._calamine_book.sheet_names:
            if title.casefold() == sheet.casefold():
                return title
        raise SD2CError(
            f'"{self.name}" has no sheet "{sheet}". Its sheets are {quote_names(self.sheets)}.'
        )

    @cached_property
    def _archive(self) -> zipfile.ZipFile | None:
        """Return the file as a zip, or None if its format is not one."""
        is_zip = zipfile.is_zipfile(io.BytesIO(self.content))
        return zipfile.ZipFile(io.BytesIO(self.content)) if is_zip else None

    @cached_property
    def _calamine_book(self) -> Any:
        from python_calamine import CalamineWorkbook

        refuse_encrypted_file(self.content, self.name)
        with explain_errors(f'"{self.name}" could not be read as a spreadsheet'):
            if self._archive is not None:
                limits.check_archive(self._archive, self.name)
                n_bytes = measure_workbook_text(self._archive)
                limits.check_repeated_text(n_bytes, len(self.content), self.name)
            return CalamineWorkbook.from_filelike(io.BytesIO(self.content))

    @cached_property
    def _openpyxl_book(self) -> Any:
        """Return the workbook as openpyxl opens it, or None if Calamine is good enough."""
        if self._archive is None or not _needs_openpyxl(self._archive):
            return None
        import openpyxl

        # Its warnings are about what it could not write back, and nothing is written.
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(self.content), read_only=True, data_only=True)

    def _read_rows(self, title: str) -> SheetRows:
        """Return a sheet's rows, padded to one width and without the blank rows at the end."""
        read = self._read_with_openpyxl if self._openpyxl_book else self._read_with_calamine
        rows, merged_ranges = read(title)
        while rows and all(map(_is_empty, rows[-1])):
            rows.pop()
        width = max(map(len, rows), default=0)
        limits.check_shape(len(rows), width, self.name)
        rows = [row + [None] * (width - len(row)) if row else row for row in rows]
        _fill_merged_cells(rows, merged_ranges)
        if merged_ranges:  # So far, the rows share one copy of a merged cell's text.
            n_bytes = sum(len(cell) for row in rows for cell in row if isinstance(cell, str))
            limits.check_repeated_text(n_bytes, len(self.content), self.name)
        return rows

    def _read_with_calamine(self, title: str) -> tuple[SheetRows, _MergedRanges]:
        # Calamine knows no merged cells in OpenDocument, and raises if it is asked for them.
        has_merged_cells = not self.name.lower().endswith(".ods")
        sheet = self._calamine_book.get_sheet_by_name(title, load_merged_cells=has_merged_cells)
        limits.check_shape(sheet.total_height, sheet.total_width, self.name)
        rows = sheet.to_python(skip_empty_area=False) if sheet.height else []
        merged_ranges = sheet.merged_cell_ranges if has_merged_cells else None
        return [list(map(_normalise_value, row)) for row in rows], merged_ranges or []

    def _read_with_openpyxl(self, title: str) -> tuple[SheetRows, _MergedRanges]:
        from openpyxl.utils import range_boundaries

        sheet = self._openpyxl_book[title]
        sheet.reset_dimensions()  # Otherwise every row is padded to the size that the file states.
        rows = []
        n_cells = 0
        for row in sheet.iter_rows():
            n_cells += len(row)
            limits.check_limit(n_cells, limits.MAX_CELLS, "cells", self.name)
            rows.append([_format_value(cell.value, cell.number_format) for cell in row])

        # In read-only mode openpyxl does not report merged cells, so they come from the XML.
        sheet_xml = zipfile.ZipFile(io.BytesIO(self.content)).read(sheet._worksheet_path)
        merged_ranges = []
        for reference in _MERGED_RANGE.findall(sheet_xml):
            left, top, right, bottom = range_boundaries(reference.decode())
            merged_ranges.append(((top - 1, left - 1), (bottom - 1, right - 1)))
        return rows, merged_ranges


def _needs_openpyxl(archive: zipfile.ZipFile) -> bool:
    """Return whether the workbook has an error cell, a zero-padded format or a sparse sheet."""
    for path in filter(_SHEET_OR_STYLES_PATH.match, archive.namelist()):
        xml = archive.read(path)
        if _ERROR_CELL in xml or _ZERO_PADDED_STYLE.search(xml):
            return True
        if len(xml) < _MAX_SPARSE_SHEET_BYTES and _FAR_CELL.search(xml):
            return True
    return False


def _fill_merged_cells(rows: SheetRows, merged_ranges: _MergedRanges) -> None:
    """Copy the value of each cell that is merged downwards into the rows that it covers."""
    for (top, left), (bottom, _) in merged_ranges:
        if top >= len(rows) or left >= len(rows[top]) or rows[top][left] is None:
            continue
        for row in rows[top + 1 : bottom + 1]:
            # An empty row stays empty, so that a tall title or header remains one row.
            if any(cell is not None for cell in row):
                row[left] = rows[top][left]


def _is_empty(value: Any) -> bool:
    return value != 0 and not str(value or "").strip()


def _normalise_value(value: Any) -> Any:
    """Turn a whole number into an int, and the empty text into None."""
    if isinstance(value, float) and value.is_integer() and abs(value) < _MAX_EXACT_FLOAT:
        return int(value)
    return None if value == "" else value


def _format_value(value: Any, number_format: str | None) -> Any:
    """Give openpyxl's value the leading zeros of its format, or else make it as Calamine's is."""
    value = _normalise_value(value)
    is_natural_number = type(value) is int and value >= 0
    if is_natural_number and number_format and _ZERO_PADDED_FORMAT.fullmatch(number_format):
        digits = str(value).zfill(number_format.count("0"))
        _, dash, last_group = number_format.partition("-")
        return f"{digits[: -len(last_group)]}-{digits[-len(last_group) :]}" if dash else digits
    is_midnight = hasattr(value, "date") and not (value.hour or value.minute or value.second)
    return value.date() if is_midnight else value
