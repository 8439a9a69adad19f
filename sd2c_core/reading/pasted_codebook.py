"""Read a codebook that the user pasted: the clusters' names, and whatever else stands with them.

The text may be a seeds file, cells from a spreadsheet or another table (`codebook_cells`), or a
list (`pasted_lines`).
"""

import io
import re
import unicodedata
from dataclasses import replace

from sd2c_core.base.errors import SD2CError, include_if, quote_names
from sd2c_core.reading.codebook_cells import parse_cells
from sd2c_core.reading.codebook_clusters import arrange_hierarchy, build_seeds, describe_joined_rows
from sd2c_core.reading.codebook_export import parse_exported_text
from sd2c_core.reading.codebook_headers import has_known_headers
from sd2c_core.reading.codebook_rows import (
    NUMBER,
    NUMBER_MARKER,
    Cells,
    Codebook,
    CodebookRow,
    clean_cell,
)
from sd2c_core.reading.delimited import parse_delimited_rows
from sd2c_core.reading.pasted_lines import has_cells, parse_pasted_lines
from sd2c_core.seeds import CODE_FENCE, has_file_syntax, parse_seeds

_SOURCE = "what you pasted"
_INVISIBLE = str.maketrans({"\ufeff": None, "\u200b": None, "\xa0": " "})
_MARKDOWN_RULE = re.compile(r"[\s|:]*-[-\s|:]*")
_ET_CETERA = re.compile(r"[,;]?\s*\betc\.?$|[,;]\s*(?:…|\.\.\.)$")


def read_pasted_codebook(text: str, with_numbers: bool = True) -> Codebook:
    """Read the clusters, or raise `SD2CError` if the text could mean several things.

    Without `with_numbers`, numbers in the text only count its lines, and may start again.
    """
    rows = parse_exported_text(text)
    notes: list[str] = []
    if not rows:
        lines = unicodedata.normalize("NFC", text).translate(_INVISIBLE).splitlines()
        text = "\n".join("" if CODE_FENCE.fullmatch(line.strip()) else line for line in lines)
        if has_file_syntax(text):
            seeds_file = text if with_numbers else re.sub(r"(?im)^\s*#\s*number:.*$", "", text)
            return Codebook(parse_seeds(seeds_file, _SOURCE, needs_seeds=False), [])
        rows, notes = _parse_any_layout(text)
    if not with_numbers:
        rows = [replace(row, number="") for row in rows]
    return Codebook(build_seeds(rows, _SOURCE), notes)


def _parse_any_layout(text: str) -> tuple[list[CodebookRow], list[str]]:
    """Return the rows of a table or a list, and notes for the user on how they were read."""
    if cells := _split_cells(text):
        table = parse_cells(cells)
        header = quote_names(filter(None, table.header))
        rows = [_split_number_from_name(row) for row in table.rows]
        notes = include_if(header, f"Took {header} as the header row.") + table.notes
    else:
        rows, notes = parse_pasted_lines(text)
    if not rows:
        raise SD2CError(f"There is no cluster in {_SOURCE}. Put each on a line of its own.")
    if all(re.fullmatch(NUMBER, row.name) and not row.words for row in rows):
        raise SD2CError("Those are only numbers. Paste the clusters' names too.")
    if nameless := [row.number for row in rows if row.number and not row.name]:
        raise SD2CError(f"The number {nameless[0]} has no name beside it. Add one, or delete it.")
    notes += arrange_hierarchy(rows)
    notes += describe_joined_rows(rows)
    return [replace(row, words=_ET_CETERA.sub("", row.words)) for row in rows], notes


def _split_number_from_name(row: CodebookRow) -> CodebookRow:
    if not row.number and (marker := NUMBER_MARKER.match(row.name)):
        return replace(row, number=marker[1], name=row.name[marker.end() :])
    return row


def _split_cells(text: str) -> Cells:
    """Return the cells of a spreadsheet, a Markdown table or a CSV text, or none for a list."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if has_cells(text) or re.search(r'(?m)^"[^"\n]*\n[^"]*"$', text):
        # A spreadsheet puts quotes round a cell of several lines, even if it is the only column.
        rows = list(parse_delimited_rows(io.StringIO(f"sep=\t\n{text}", newline=""), _SOURCE))
    elif lines and 2 * sum("|" in line for line in lines) > len(lines):
        rows = [
            re.sub(r"\*\*(.+?)\*\*", r"\1", line).removeprefix("|").split("|")
            for line in lines
            if not _MARKDOWN_RULE.fullmatch(line)
        ]
    elif lines and _is_csv(lines):
        rows = list(parse_delimited_rows(io.StringIO(text, newline=""), f"{_SOURCE}.csv"))
    else:
        return []
    cells = [[clean_cell(cell) for cell in row] for row in rows]
    return cells if any(map(any, cells)) else []


def _is_csv(lines: list[str]) -> bool:
    """Return whether commas or semicolons part cells, as a header row or numbers would show."""
    first_row = [cell.strip(' "') for cell in re.split("[,;]", lines[0])]
    is_numbered = all(re.match(rf"{NUMBER}[,;](?!\d)", line) for line in lines)
    return is_numbered or has_known_headers(first_row)
