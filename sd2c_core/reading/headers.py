"""Find the row of a CSV file or spreadsheet that names the columns.

People put titles above a table, survey tools spread a header over several rows, and some files
have no header at all. Everything here looks only at `head`, the first rows of the file.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from sd2c_core.reading.survey_headers import (
    NUMBER_OR_DATE,
    SurveyHeader,
    parse_qualtrics_header,
    parse_surveymonkey_header,
)

Row = Sequence[Any]
HEAD_ROWS = 50
"""The number of rows that the guesses look at."""
_MAX_TITLE_ROWS = 20
_MIN_SENTENCE_WORDS = 5
_COMMON_COLUMN_NAME = re.compile(
    r"(?i)id|no|text|date|name|label|timestamp|question|(?:comment|answer|response|review)s?|feedback"
)
_CERTAIN_COLUMN_NAMES = ("id", "text", "date", "name", "label", "timestamp")
_COLUMN_NAMES_THAT_MAY_BE_ANSWERS = ("no", "name", "date")
_FACT_NAME = re.compile(
    r"(?i).*:|(?:\w+ ){0,2}(?:report|survey|title|project|client|author|source|date|period|filters?"
    r"|responses|respondents|records|rows|name|version|(?:creat|export|generat|prepar)ed(?: \w+)?)"
)
"""The first cell of a line above a table that gives a fact about it, such as "Export date"."""


@dataclass(frozen=True)
class Header:
    """A Header has a table's column names, and says where its data starts."""

    row: int
    """The number of the header's first row, from 1. It is 0 if there is no header."""
    names: list[Any]
    """A cell for each column. It is blank or None if the column has no name."""
    n_rows_before_data: int


def is_blank(cell: Any) -> bool:
    """Return whether a cell is None or holds only white space."""
    return cell is None or (isinstance(cell, str) and not cell.strip())


def find_header(head: Sequence[Row], requested_row: int | None) -> Header:
    """Return the header at the requested row (from 1; 0 for no header), or else guess it.

    A survey tool's header of several rows is recognised from its first, so that row may be
    requested too.
    """
    start = _guess_header_index(head) if requested_row is None else max(requested_row - 1, 0)
    if requested_row != 0 and (survey_header := _parse_survey_header(head, start)):
        return survey_header
    if requested_row == 0 or (requested_row is None and _looks_like_data(head[start:])):
        width = max(len(row) for row in head[start:])
        return Header(row=0, names=[None] * width, n_rows_before_data=start)
    return Header(row=start + 1, names=list(head[start]), n_rows_before_data=start + 1)


def find_first_table_row(head: Sequence[Row]) -> int:
    """Return the index of the first row that is neither blank nor a title."""
    head = head[:HEAD_ROWS]
    n_filled = [sum(not is_blank(cell) for cell in row) for row in head]
    non_blank = [index for index, count in enumerate(n_filled) if count]
    if not non_blank:
        return 0
    # The table's width is the median over the later half of the rows, which is past any title.
    later_widths = sorted(n_filled[index] for index in non_blank[len(non_blank) // 2 :])
    width = later_widths[len(later_widths) // 2]

    def is_title(index: int) -> bool:
        """A title fills far fewer cells than the table, or is a short row above a blank one."""
        row, count = head[index], n_filled[index]
        if count == 1 and width == 2 and is_blank(row[0]):
            return False  # It is the header of one column, beside an index without a name.
        if (count == 1 and width > 1) or 2 * count < width:
            return True
        # Unlike a delimiter in the rows below, a title's own comma has a space after it.
        has_own_commas = _has_spaced_cells(row) and not any(
            map(_has_spaced_cells, head[index + 1 :])
        )
        is_short = count <= max(1, width - 1) or (
            has_own_commas and _could_name_columns(head, index + 2)
        )
        is_set_apart = index + 1 not in non_blank and index + 2 < non_blank[-1]
        # Over a table of one column, a single word is its header.
        could_be_title = width > 1 or any(" " in text for text in _to_texts(row))
        return is_short and is_set_apart and could_be_title

    candidates = non_blank[:_MAX_TITLE_ROWS]
    first = next((index for index in candidates if not is_title(index)), None)
    if first is None:
        return non_blank[0]
    if _has_common_name(head[first]):
        return first
    # A wide title passes the test above, so the next fuller row wins if it names the columns.
    for index in candidates:
        is_fuller = n_filled[index] > n_filled[first]
        if index > first and (is_fuller or (width == 1 and _has_common_name(head[index]))):
            return index if _looks_like_header(head, index) else first
    return first


def find_rival_header_row(head: Sequence[Row], header: Header) -> int | None:
    """Return the number of a later row that may be the true header, if there is one.

    It follows a blank row, and has only names, though there are numbers or sentences below it.
    """
    for index in range(header.n_rows_before_data + 1, min(len(head), _MAX_TITLE_ROWS)):
        if _is_after_blank_row(head, index) and _could_name_columns(head, index):
            columns = [list(filter(None, column)) for column in _to_columns(head[index + 1 :])]
            if len(columns) > 1 and any(
                cells and (_is_numeric(cells) or 2 * sum(map(_is_statement, cells)) > len(cells))
                for cells in columns
            ):
                return index + 1
    return None


def has_units_row(rows: Sequence[Row]) -> bool:
    """Return whether the first row of data may be a second line of the header, such as units.

    Such a row has words or signs above a column of numbers, and no number above any of them.
    """
    columns = zip(*map(_to_texts, rows), strict=True)
    above_numbers = [top for top, *below in columns if any(below) and _is_numeric(below)]
    return any(above_numbers) and not any(map(NUMBER_OR_DATE.fullmatch, above_numbers))


def make_unique_names(headers: Sequence[Any]) -> list[str]:
    """Turn header cells into distinct names: "Column 3" for a blank, "text (2)" for a repeat."""
    names: dict[str, None] = {}  # This serves as an ordered set.
    n_repeats: Counter[str] = Counter()
    for number, header in enumerate(headers, 1):
        name = base_name = f"Column {number}" if is_blank(header) else str(header).strip()
        while name in names:
            n_repeats[base_name] += 1
            name = f"{base_name} ({n_repeats[base_name] + 1})"
        names[name] = None
    return list(names)


def _guess_header_index(head: Sequence[Row]) -> int:
    """Return where a survey tool's header starts, or else the first row below any title."""
    rows = _to_even_rows(head)
    for index in range(min(len(rows), _MAX_TITLE_ROWS)):
        if _match_survey_header(rows[index:]):
            return index
    start = _count_fact_rows(head)
    return start + find_first_table_row(head[start:])


def _count_fact_rows(head: Sequence[Row]) -> int:
    """Return the number of rows above the header if they are facts such as "Date | 1 May".

    Such rows can be as wide as the table, and so would not pass for titles.
    """
    n_rows = 0
    is_fact: list[bool] = []
    for index, row in enumerate(head[:_MAX_TITLE_ROWS]):
        cells = [text for text in _to_texts(row) if text]
        if len(cells) < 2:
            continue
        if _is_after_blank_row(head, index):
            is_below_facts = 2 * sum(is_fact) > len(is_fact) > 1 and _could_name_columns(
                head, index
            )
        else:
            is_below_facts = len(is_fact) > 1 and all(is_fact) and _looks_like_header(head, index)
        if is_below_facts:
            n_rows = index
        is_fact.append(bool(_FACT_NAME.fullmatch(cells[0])))
        if n_rows == index > 0 and not is_fact[-1]:
            break
    return n_rows


def _parse_survey_header(head: Sequence[Row], start: int) -> Header | None:
    """Return the Qualtrics or SurveyMonkey header that starts at this index, if there is one."""
    if not (found := _match_survey_header(_to_even_rows(head[start:]))):
        return None
    names, n_rows = found
    width = max(map(len, head[start : start + 2]))
    return Header(row=start + 1, names=list(names[:width]), n_rows_before_data=start + n_rows)


def _match_survey_header(rows: Sequence[Sequence[str]]) -> SurveyHeader | None:
    if len(rows) < 2 or not any(rows[0]):
        return None
    return parse_qualtrics_header(rows) or parse_surveymonkey_header(rows)


def _is_after_blank_row(head: Sequence[Row], index: int) -> bool:
    return index > 0 and all(map(is_blank, head[index - 1]))


def _could_name_columns(head: Sequence[Row], index: int) -> bool:
    """Return whether a row has a few words or a question over each column, and none recurs."""
    columns = [column for column in _to_columns(head[index:]) if any(column[1:])]
    return bool(columns) and all(
        name and name not in below and not _is_statement(name) and not NUMBER_OR_DATE.match(name)
        for name, *below in columns
    )


def _looks_like_header(head: Sequence[Row], index: int) -> bool:
    """Return whether the row at this index names the columns below it.

    Its cells must be words that do not come again below. One of them must be a common column
    name, or stand above a column of numbers.
    """
    names = _to_texts(head[index])
    rows_below = [_to_texts(row) for row in head[index + 1 :]]
    columns = [[cell for cell in column if cell] for column in zip_longest(*rows_below)]
    named_columns = [
        (name, column) for name, column in zip(names, columns, strict=False) if name and column
    ]
    if any(NUMBER_OR_DATE.fullmatch(name) or name in column for name, column in named_columns):
        return False
    if len(named_columns) == 1 and names[0].lower() in _COLUMN_NAMES_THAT_MAY_BE_ANSWERS:
        return False
    return any(_is_numeric(column) for _, column in named_columns) or _has_common_name(head[index])


def _looks_like_data(rows: Sequence[Row]) -> bool:
    """Return whether a table's first row is a document, so that the table has no header.

    A header may be a long question, but is seldom a statement that stands alone or by a number.
    """
    texts = [text for text in _to_texts(rows[0]) if text]
    if any(text.lower() in _CERTAIN_COLUMN_NAMES for text in texts):
        return False
    has_number = any(text.replace(".", "").isdigit() for text in texts)
    if any(map(_is_statement, texts)) and (has_number or len(texts) == 1):
        return True
    return not _has_common_name(rows[0]) and _starts_like_the_next_rows(rows)


def _starts_like_the_next_rows(rows: Sequence[Row]) -> bool:
    """Return whether all cells of the first row but one, its text, are like those below them.

    That is so in a transcript, where they are a speaker or a time.
    """
    columns = [column for column in _to_columns(rows) if column[0]]
    is_alike = [_is_like_others(top, set(below) - {""}) for top, *below in columns]
    has_named_cell = any(
        alike and not column[0].isdigit() for alike, column in zip(is_alike, columns, strict=True)
    )
    # Files that were joined repeat their header, and that makes it no document.
    is_repeated = _to_texts(rows[0]) in map(_to_texts, rows[1:])
    return has_named_cell and is_alike.count(False) == 1 and not is_repeated


def _is_like_others(cell: str, others: set[str]) -> bool:
    """Return whether a cell is among a column's values, but for its digits, or is a speaker too."""

    def outline(text: str) -> str:
        return ":" if text.endswith(":") else re.sub(r"\d+", "0", text)

    # A column of ticks holds its own name, and nothing else.
    return len(others) > 1 and outline(cell) in map(outline, others)


def _is_statement(text: str) -> bool:
    return len(text.split()) >= _MIN_SENTENCE_WORDS and not text.endswith(("?", ":"))


def _has_spaced_cells(row: Row) -> bool:
    return len(row) > 1 and all(str(cell).startswith(" ") for cell in row[1:])


def _has_common_name(row: Row) -> bool:
    return any(map(_COMMON_COLUMN_NAME.fullmatch, _to_texts(row)))


def _is_numeric(cells: Sequence[str]) -> bool:
    """Return whether every cell that is not empty is a number or a date."""
    return all(NUMBER_OR_DATE.fullmatch(cell) for cell in cells if cell)


def _to_even_rows(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    return list(zip(*_to_columns(rows), strict=True))


def _to_columns(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    return list(zip_longest(*map(_to_texts, rows), fillvalue=""))


def _to_texts(row: Row) -> list[str]:
    return ["" if is_blank(cell) else str(cell).strip() for cell in row]
