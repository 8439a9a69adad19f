"""Measure the text of a file that stores a repeated cell only once, without writing it out.

A reader makes a copy for every cell, so a file of 1 MB can ask for many gigabytes. Each function
returns about how many bytes the cells' text would take.
"""

import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.compute as pc

_SHARED_STRING_START = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_STRING_CELL = re.compile(rb"""t=["']s["'][^<]*<(?:\w+:)?v>\s*(\d+)""")
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def measure_workbook_text(archive: zipfile.ZipFile) -> int:
    """Measure the shared strings of an .xlsx file, or the repeated cells of an .ods file."""
    paths = archive.namelist()
    if "content.xml" in paths:
        return _measure_ods_text(archive)
    strings = [path for path in paths if path.lower().endswith("sharedstrings.xml")]
    if not strings:
        return 0
    _, *items = _SHARED_STRING_START.split(archive.read(strings[0]))
    lengths = dict(enumerate(map(len, items)))
    n_cells: Counter[bytes] = Counter()
    for path in paths:
        if path.lower().endswith(".xml") and path not in strings:
            n_cells.update(_SHARED_STRING_CELL.findall(archive.read(path)))
    return sum(lengths.get(int(index), 0) * count for index, count in n_cells.items())


def measure_dictionary_text(table: pa.Table) -> int:
    """Measure the columns of an Arrow table that were read as dictionaries of their cells."""
    return sum(
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
        for column in table.columns
        for chunk in column.chunks
    )


def _measure_ods_text(archive: zipfile.ZipFile) -> int:
    n_bytes = 0
    with archive.open("content.xml") as file:
        for _, row in ElementTree.iterparse(file):
            if row.tag != f"{_ODS_TABLE}table-row":
                continue
            row_bytes = sum(
                sum(map(len, cell.itertext()))
                * int(cell.get(f"{_ODS_TABLE}number-columns-repeated", 1))
                for cell in row
            )
            n_bytes += row_bytes * int(row.get(f"{_ODS_TABLE}number-rows-repeated", 1))
            row.clear()
    return n_bytes
