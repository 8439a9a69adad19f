"""Read a codebook that was pasted as a list, with one cluster on each line.

    ECONOMY
    1. Jobs: unemployment, laid off
    2. Prices - Anything about the cost of living.
       - Fuel

A line may start with a number or a bullet, and may have seeds or a description after its name. It
is the parent of the lines below it that are indented further, or that have a lesser kind of mark.
"""

import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum

from sd2c_core.base.errors import SD2CError, include_if, pluralise
from sd2c_core.reading.codebook_headers import NAME_HEADERS, normalise_header
from sd2c_core.reading.codebook_rows import (
    NUMBER,
    NUMBER_MARKER,
    CodebookRow,
    is_description,
    is_list,
)
from sd2c_core.seeds import format_words, parse_cluster_line


class _Mark(IntEnum):
    """A _Mark is what a line starts with. Word drops indents, so only these may show the levels."""

    HEADING = 0
    NONE = 1
    NUMBER = 2
    BULLET = 3
    HOLLOW_BULLET = 4


_PATTERN_OF_MARK = {
    _Mark.HEADING: re.compile(r"#{2,6}\s+"),
    # Word copies its bullets as the letter "o" or as private characters, and a tab follows them.
    _Mark.HOLLOW_BULLET: re.compile(r"[◦○]\s*|o\t\s*"),
    _Mark.BULLET: re.compile(
        r"[•·▪■●‣\uf0a7\uf0b7\uf0d8]\s*|[-–—*+]\s+|[-–*](?=[^\W\d])|\(?(?:[a-zA-Z]|[ivxIVX]{2,5})[.)]\s+"
    ),
}
_BARE_NUMBER = re.compile(rf"({NUMBER}):?\s+(?=\S)")
"""It may be the start of a name, as in "24 hour service", unless most lines have one."""
_DASH = re.compile(r"\s+[-–—=]\s+")
_TITLE = re.compile(r"(?i)(?:code ?(?:book|frame|list)|codes|themes|topics|categories)")
_SPACES_PER_LEVEL = 2


@dataclass
class _Line:
    location: str
    """The words that name the line in an error message."""
    indent: int
    mark: _Mark
    number: str
    text: str
    """What follows the mark."""


def has_cells(text: str) -> bool:
    """Return whether tabs part cells in the text, and do not only indent it or follow marks."""
    return any("\t" in _split_mark(line, "").text for line in text.splitlines())


def parse_pasted_lines(text: str) -> tuple[list[CodebookRow], list[str]]:
    """Return a row for each cluster, and notes for the user on the lines that are none."""
    typed = {number: line for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    comments = {number for number, line in typed.items() if re.match(r"\s*#\s", line)}
    lines = [
        _split_mark(line, f'Line {number} ("{line.strip()[:60]}")')
        for number, line in typed.items()
        if number not in comments
    ]
    # A mark alone, or a rule such as "-----", names nothing.
    lines = [line for line in lines if line.text.strip("-–—_=*")]
    _split_bare_numbers(lines)
    rows = _parse_texts(lines)
    notes = include_if(comments, f"Passed over {pluralise(len(comments), 'comment')} after #.")
    if _starts_with_title(lines, rows):
        notes.append(f'Passed over "{lines[0].text}", as a title.')
        lines, rows = lines[1:], rows[1:]
    _refuse_lists_without_names(lines, rows)
    _set_parents(lines, rows)
    return rows, notes


def _split_mark(line: str, location: str) -> _Line:
    text = re.sub(r"\*\*(.+?)\*\*", r"\1", line).strip()  # Chat windows put names in bold.
    spaces = line[: len(line) - len(line.lstrip())].expandtabs(2 * _SPACES_PER_LEVEL)
    mark, number = _Mark.NONE, ""
    for kind, pattern in _PATTERN_OF_MARK.items():
        if match := pattern.match(text):
            mark, text = kind, text[match.end() :]
            break
    if match := NUMBER_MARKER.match(text):
        mark = _Mark.NUMBER if mark == _Mark.NONE else mark
        number, text = match[1], text[match.end() :]
    return _Line(location, len(spaces) // _SPACES_PER_LEVEL, mark, number, text)


def _split_bare_numbers(lines: list[_Line]) -> None:
    """Take the numbers off "10 Economy" and "1.1 Jobs", if that is how the list is numbered."""
    matches = [None if line.number else _BARE_NUMBER.match(line.text) for line in lines]
    is_habit = sum(map(bool, matches)) > max(1, len(lines) / 2)
    typed_numbers = {line.number for line in lines if line.number}
    for line, match in zip(lines, matches, strict=True):
        if match and (is_habit or match[1].rpartition(".")[0] in typed_numbers):
            line.number, line.text = match[1], line.text[match.end() :]
            line.mark = _Mark.NUMBER if line.mark == _Mark.NONE else line.mark


def _parse_texts(lines: list[_Line]) -> list[CodebookRow]:
    """Split each line into a name, and seeds or a description.

    A dash may also be part of a name, as in "Staff - rude". It ends the names only if a list or a
    sentence follows one somewhere, and then not on lines that would get the same name.
    """
    halves = [_DASH.split(line.text, maxsplit=1) for line in lines]
    halves = [
        pair if len(pair) == 2 and ": " not in line.text else []
        for line, pair in zip(lines, halves, strict=True)
    ]
    dash_ends_names = any(is_list(pair[1]) or is_description(pair[1]) for pair in halves if pair)
    n_uses = Counter(pair[0].casefold() for pair in halves if pair)
    rows = []
    for line, pair in zip(lines, halves, strict=True):
        is_split = dash_ends_names and pair and n_uses[pair[0].casefold()] == 1
        text = ": ".join(pair) if is_split else line.text
        name, _, rest = text.rpartition(": ")
        if name and is_description(rest.strip()):
            cluster = parse_cluster_line(f"{name}:", line.location)
            rows.append(CodebookRow(cluster.name, line.number, note=rest.strip()))
        else:
            cluster = parse_cluster_line(text, line.location, needs_colon=False)
            rows.append(CodebookRow(cluster.name, line.number, words=format_words(cluster.words)))
    return rows


def _starts_with_title(lines: list[_Line], rows: list[CodebookRow]) -> bool:
    """Return whether the first line is a header, or the only heading over a marked list."""
    if len(lines) < 2 or lines[0].number:
        return False
    name = normalise_header(rows[0].name)
    is_header_word = name in NAME_HEADERS or bool(_TITLE.fullmatch(name))
    if rows[0].words:
        return is_header_word and bool(re.search("seed|word", rows[0].words, re.IGNORECASE))
    first, *others = lines
    is_over_all = all(line.mark > first.mark and line.indent <= first.indent for line in others)
    return is_header_word or (is_over_all and not rows[0].note)


def _refuse_lists_without_names(lines: list[_Line], rows: list[CodebookRow]) -> None:
    """Raise if every line is only a list. A single name may have a comma, but hardly all do."""
    if lines and all(
        is_list(line.text) and not row.words and not row.note
        for line, row in zip(lines, rows, strict=True)
    ):
        raise SD2CError(
            f"{lines[0].location} could be one name, several names, or a name with its seed words. "
            "Put each cluster on a line of its own, with a colon before any seed words, as in "
            '"Economy: jobs, prices". A name with a comma can stand in double quotes.'
        )


def _set_parents(lines: list[_Line], rows: list[CodebookRow]) -> None:
    # If the list starts with a lesser mark than it has later, its marks are only untidy.
    marks_show_levels = all(line.mark >= lines[0].mark for line in lines)
    above: list[tuple[_Line, CodebookRow]] = []

    def stands_under(line: _Line, upper: _Line, upper_row: CodebookRow) -> bool:
        if line.indent != upper.indent:
            return line.indent > upper.indent
        return marks_show_levels and line.mark > upper.mark and not upper_row.words

    for line, row in zip(lines, rows, strict=True):
        while above and not stands_under(line, *above[-1]):
            above.pop()
        row.parent = above[-1][1].name if above else ""
        above.append((line, row))
