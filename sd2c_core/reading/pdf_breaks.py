"""Decide where the paragraphs of a PDF end, from its gaps, indents, lists and short lines."""

import re
import statistics
from collections import defaultdict
from itertools import pairwise

from sd2c_core.reading.line_cues import (
    ends_sentence,
    find_list_marker,
    is_next_marker,
    reads_on,
    starts_without_capital,
)
from sd2c_core.reading.pdf_columns import find_columns, is_next_cell
from sd2c_core.reading.pdf_lines import PdfLine

# These are in ems, that is, in units of the font's size. A step is from baseline to baseline.
_DEFAULT_STEP = 1.45
_MAX_STEP = 2.9
_MIN_GAP = 0.2
_MIN_INDENT = 0.5
_MAX_ROOM = 8
"""A full page can leave this much room, to keep the first or last lines of a paragraph together."""
_SIZE_CHANGE_FACTOR = 1.12
_SHORT_LINE_SHARE = 0.6
_INFORMAL_SHARE = 0.25
_BROKEN_WORD = re.compile(r"[^\W\d][-‐\xad]")


def group_into_paragraphs(lines: list[PdfLine]) -> list[list[PdfLine]]:
    """Return the lines of each paragraph, which may run over the end of a column or page."""
    layout = _Layout(lines)
    paragraphs = [[lines[0]]]
    for line in lines[1:]:
        if layout.starts_paragraph(line, paragraphs[-1]):
            paragraphs.append([line])
        else:
            paragraphs[-1].append(line)
    return paragraphs


class _Layout:
    """A _Layout holds the habits of one PDF, by which each of its line breaks is judged."""

    def __init__(self, lines: list[PdfLine]) -> None:
        self._columns = find_columns(lines)
        pairs = [(a, b) for a, b in pairwise(lines) if self._columns[a] is self._columns[b]]
        self._line_below = dict(pairs)
        full_pairs = [pair for pair in pairs if self._is_full(*pair)]
        self._step_by_size = _measure_steps(full_pairs)

        starts = {b for a, b in pairs if self._is_short(a) or self._has_gap(a, b)}
        n_informal = sum(starts_without_capital(line.text) for line in starts)
        self._has_capitals = n_informal <= _INFORMAL_SHARE * len(starts)
        """Whether paragraphs start with capitals, so that a small letter continues one."""

        first_lines = [pair for pair in full_pairs if pair[0] in starts]
        indents = [a.left - b.left for a, b in first_lines if not _is_list_item(a)]
        self._first_line_indent = statistics.median(indents or [0])

        n_gaps = sum(self._has_gap(*pair) for pair in pairs)
        n_indents = sum(line.left - self._columns[line].left > line.size / 2 for line in starts)
        self._has_gaps = n_gaps > len(starts) / 2
        self._marks_starts = n_gaps + n_indents > len(starts) / 2
        """Whether paragraphs start with a gap or an indent, and not only after a short line."""

        n_last_sentences = sum(ends_sentence(a.text) for a, b in pairs if not self._is_full(a, b))
        n_inner_sentences = sum(
            ends_sentence(word) for line in lines for word in line.text.split()[:-1]
        )
        self._has_short_paragraphs = n_last_sentences > n_inner_sentences
        """Whether most sentences end their paragraph. This decides where the layout cannot."""

    def starts_paragraph(self, line: PdfLine, paragraph: list[PdfLine]) -> bool:
        """Return whether a line starts a new paragraph, given the lines of the one before it."""
        last = paragraph[-1]
        if line.has_bullet or _is_next_item(line, paragraph):
            return True
        if is_next_cell(last, line, self._columns):
            return False
        if max(line.size, last.size) > _SIZE_CHANGE_FACTOR * min(line.size, last.size):
            return True
        continues_sentence = self._has_capitals and reads_on(last.text, line.text)
        is_same_column = self._columns[last] is self._columns[line]
        if line.page == last.page and self._has_gap(last, line):
            return not (continues_sentence and self._is_widely_spaced(line, paragraph))
        is_rest_of_word = line.text[0].islower() or not self._is_short(last)
        if _BROKEN_WORD.search(last.text[-2:]) and is_rest_of_word and not _is_list_item(line):
            return False
        if self._is_first_line(line, paragraph):
            return True
        if continues_sentence:
            return self._stops_early(last, line)
        is_alike = is_same_column and line.font == last.font and not _is_list_item(line)
        if self._has_gaps and is_alike and not ends_sentence(last.text):
            return self._stops_early(last, line)
        if not self._is_full(last, line):
            return True
        return self._starts_after_full_line(line, paragraph)

    def _starts_after_full_line(self, line: PdfLine, paragraph: list[PdfLine]) -> bool:
        """Decide the hard case, in which no gap, marker, small letter or short line does."""
        last = paragraph[-1]
        is_same_column = self._columns[last] is self._columns[line]
        if not is_same_column and self._leaves_room(last, line):
            return True
        if is_same_column and abs(line.left - last.left) > _MIN_INDENT * line.size:
            # Only the second line of a paragraph may start elsewhere than the line above it.
            return len(paragraph) > 1
        if is_same_column and self._marks_starts:
            return False
        if _is_list_item(paragraph[0]) or self._lacks_capital(line):
            return False
        # Word processors let no column start with the last line of a paragraph.
        is_widow = not is_same_column and self._is_last_line(line)
        if ends_sentence(last.text):
            return is_widow or self._has_short_paragraphs
        return is_widow and not self._has_capitals

    def _leaves_room(self, last: PdfLine, line: PdfLine) -> bool:
        """Return whether the first line of a column could have stood under the last one before."""
        room = self._columns[last].room_below / last.size
        if room > _MAX_ROOM:
            return True
        if not ends_sentence(last.text) and self._has_capitals:
            return False
        # A line moves on to keep the last one of its paragraph company.
        below = self._line_below.get(line)
        is_companion = not self._is_last_line(line) and below and self._is_last_line(below)
        return room > self._get_usual_step(last) - _MIN_GAP and not is_companion

    def _is_last_line(self, line: PdfLine) -> bool:
        """Return whether a line seems to be the last of its paragraph."""
        below = self._line_below.get(line)
        return below is None or self._has_gap(line, below) or not self._is_full(line, below)

    def _get_usual_step(self, line: PdfLine) -> float:
        return self._step_by_size.get(line.size, _DEFAULT_STEP)

    def _lacks_capital(self, line: PdfLine) -> bool:
        return self._has_capitals and starts_without_capital(line.text)

    def _is_full(self, line: PdfLine, next_line: PdfLine) -> bool:
        return self._columns[line].is_full(line, next_line)

    def _stops_early(self, line: PdfLine, next_line: PdfLine) -> bool:
        """Return whether a line is too short even for a quotation, or a mail that was wrapped."""
        return self._is_short(line) and not self._is_full(line, next_line)

    def _is_short(self, line: PdfLine) -> bool:
        column = self._columns[line]
        return line.right - column.left < _SHORT_LINE_SHARE * (column.margin - column.left)

    def _has_gap(self, line: PdfLine, next_line: PdfLine) -> bool:
        return _measure_step(line, next_line) > self._get_usual_step(line) + _MIN_GAP

    def _is_widely_spaced(self, line: PdfLine, paragraph: list[PdfLine]) -> bool:
        """Return whether the gap above a line is only the spacing of this one paragraph."""
        last = paragraph[-1]
        step = _measure_step(last, line)
        if step > _MAX_STEP or not self._is_full(last, line):
            return False
        if len(paragraph) > 1:
            return abs(_measure_step(paragraph[-2], last) - step) < _MIN_GAP
        below = self._line_below.get(line)
        return below is None or _measure_step(line, below) > step - _MIN_GAP

    def _is_first_line(self, line: PdfLine, paragraph: list[PdfLine]) -> bool:
        """Return whether a line has the indent that this PDF gives to first lines."""
        tolerance = _MIN_INDENT * line.size
        if self._first_line_indent < tolerance or _is_list_item(paragraph[0]):
            return False
        last = paragraph[-1]
        indent = line.left - self._columns[line].left
        # A quotation has all of its lines indented.
        is_in_quotation = len(paragraph) > 1 and last.left - self._columns[last].left > tolerance
        return abs(indent - self._first_line_indent) < tolerance and not is_in_quotation


def _measure_step(line: PdfLine, next_line: PdfLine) -> float:
    return (next_line.baseline - line.baseline) / line.size


def _measure_steps(full_pairs: list[tuple[PdfLine, PdfLine]]) -> dict[float, float]:
    """Return the step within a paragraph, for each size of font in which lines were wrapped."""
    steps = defaultdict(list)
    for line, next_line in full_pairs:
        step = _measure_step(line, next_line)
        if step < _MAX_STEP and (step < _DEFAULT_STEP or reads_on(line.text, next_line.text)):
            steps[line.size].append(step)
    return {size: sorted(values)[len(values) // 4] for size, values in steps.items()}


def _is_list_item(line: PdfLine) -> bool:
    return line.has_bullet or bool(find_list_marker(line.text))


def _is_next_item(line: PdfLine, paragraph: list[PdfLine]) -> bool:
    """Return whether a line starts a list after a colon, or goes on with the paragraph's list."""
    marker = find_list_marker(line.text)
    if marker and paragraph[-1].text.endswith(":"):
        return True
    # A dash may also start a wrapped line, which then hangs under the text of its item.
    first = paragraph[0]
    is_hanging = len(marker) == 1 and 0.5 * line.size < line.left - first.left < 4 * line.size
    return is_next_marker(find_list_marker(first.text), marker) and not is_hanging
