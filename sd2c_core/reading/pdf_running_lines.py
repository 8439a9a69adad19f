"""Find the *running lines* of a PDF: its page numbers, headers, footers and watermarks.

An answer can repeat too, or be a number. So a running line must also lie at the page's edge, in the
same place on its pages, and look unlike the body or stand apart from it. In doubt, a line is kept.
"""

import re
import statistics
from collections import Counter, defaultdict
from itertools import groupby, pairwise, takewhile

from sd2c_core.reading.line_cues import reads_on
from sd2c_core.reading.pdf_lines import PdfLine

_NUMBER = re.compile(r"\d{1,9}")
_PAGE_LABEL = re.compile(
    r"(?i)(?:page|seite|p[aá]gina|side|sida|strona)\s*(\d{1,9})(?: ?\S+ ?\d+)?"
)
_BARE_PAGE_NUMBER = re.compile(r"[-–—\[( ]*(\d{1,9})(?: ?/ ?\d+)?[-–—\]) ]*")
# These are shares of the page's height.
_MARGIN_SHARE = 0.13
_PAGE_NUMBER_MARGIN_SHARE = 0.2
_RIM_SHARE = 0.04

_MAX_ROWS = 4
"""A header or a footer has at most this many lines."""
_SAME_PLACE_POINTS = 2
_MIN_REPEATED_SHARE = 2 / 3
_SAME_STEP_POINTS = 0.8
_MIN_LINES_TO_SHOW_STEPS = 10
_WIDE_STEP_EMS = 3
_WATERMARK_SIZE_FACTOR = 3


class _Body:
    """A _Body describes the ordinary text of a PDF."""

    def __init__(self, pages: list[list[PdfLine]]) -> None:
        lines = [line for page in pages for line in page]
        self._texts = {line.text for line in lines}
        self._fonts = {(line.font, line.size) for line in lines}
        self._lefts = {round(line.left) for line in lines}
        self._steps = {
            round(below.baseline - line.baseline, 1)
            for page in pages
            for line, below in pairwise(page)
            if line.size == below.size
        }
        self._shows_steps = max(map(len, pages)) >= _MIN_LINES_TO_SHOW_STEPS
        self.runs_over_pages = any(
            len(page) >= _MIN_LINES_TO_SHOW_STEPS and _breaks_off(page, next_page[0])
            for page, next_page in pairwise(filter(None, pages))
        )
        """Whether a sentence runs from one page to the next, past the lines at their edges."""

    def resembles(self, line: PdfLine) -> bool:
        """Return whether the line is in a font of the body, and starts where its lines do."""
        is_aligned = any(round(line.left) + shift in self._lefts for shift in (-1, 0, 1))
        return is_aligned and (line.font, line.size) in self._fonts

    def repeats(self, line: PdfLine) -> bool:
        """Return whether the body has the same text, as it would if that were a common answer."""
        return line.text in self._texts

    def is_apart(self, line: PdfLine, body_line: PdfLine) -> bool:
        """Return whether two lines are at a distance that no neighbours in the body have."""
        step = abs(line.baseline - body_line.baseline)
        if any(abs(step - usual) < _SAME_STEP_POINTS for usual in self._steps):
            return False
        return self._shows_steps or step > _WIDE_STEP_EMS * line.size


def find_running_lines(lines: list[PdfLine]) -> set[PdfLine]:
    """Return the running lines among the lines of a PDF."""
    watermarks = _find_watermarks(lines)
    lines = [line for line in lines if line not in watermarks]
    pages = [list(page) for _, page in groupby(lines, key=lambda line: line.page)]
    top, bottom = (_Edge(pages, is_top) for is_top in (True, False))
    candidates = top.candidates | bottom.candidates
    if not candidates:
        return watermarks
    body_pages = [[line for line in page if line not in candidates] for page in pages]
    if not any(body_pages):  # Every page says the same, so its innermost line is the body.
        body_pages = [[min(page, key=_measure_distance_from_middle)] for page in pages]
    body_lines, body = {line for page in body_pages for line in page}, _Body(body_pages)
    return watermarks | top.find_running(body_lines, body) | bottom.find_running(body_lines, body)


def _find_watermarks(lines: list[PdfLine]) -> set[PdfLine]:
    """Return the huge lines, such as "DRAFT", that are on each of several pages."""
    n_pages = len({line.page for line in lines})
    if n_pages < 2:
        return set()
    usual_size = statistics.median(line.size for line in lines)
    huge = [line for line in lines if line.size > _WATERMARK_SIZE_FACTOR * usual_size]
    counts = Counter(line.text for line in huge)
    return {line for line in huge if counts[line.text] >= n_pages}


class _Edge:
    """An _Edge is the top or the bottom of all pages.

    A *row* holds the lines that are equally far from it, and a *candidate* is a line near it that
    repeats, or is the number of its page.
    """

    def __init__(self, pages: list[list[PdfLine]], is_top: bool) -> None:
        self._is_top = is_top
        self._pages = [sorted(page, key=self._measure_depth) for page in pages]
        outer = [line for page in self._pages for line in page[:_MAX_ROWS] if self._is_near(line)]
        self._rows = self._group_into_rows(outer)
        self._repeated = {line for row in self._rows for line in _find_repeated(row)}
        self.candidates = set(self._repeated)
        self._numbered = {line for row in self._rows for line in _find_numbered(row)}
        # A short chapter's header is on one page only, but bears its number as the others do.
        for row in self._rows:
            if not self._repeated.isdisjoint(row):
                self.candidates.update(self._numbered.intersection(row))
        self.candidates.update(filter(_is_own_page_number, outer))
        if len(pages) == 1:  # Nothing can repeat, but a browser prints its lines at the very edge.
            usual_size = statistics.median(line.size for line in pages[0])
            self.candidates.update(
                line
                for line in outer
                if line.size < usual_size
                and self._measure_depth(line) < _RIM_SHARE * line.page_height
            )

    def find_running(self, body_lines: set[PdfLine], body: _Body) -> set[PdfLine]:
        """Return the candidates that are no part of the body."""
        unvarying = {line for row in self._rows if self._is_unvarying(row) for line in row}
        regular = unvarying | self._numbered
        verdicts: dict[PdfLine, bool] = {}
        for page in self._pages:
            outer = list(takewhile(lambda line: line not in body_lines, page))
            if not outer or len(outer) == len(page):
                continue
            # Under a question that heads every page, the same answer may stand on every page.
            has_one_font = len({(line.font, line.size) for line in outer}) == 1
            is_apart = has_one_font and (
                body.runs_over_pages or body.is_apart(outer[-1], page[len(outer)])
            )
            for line in outer:
                is_unlike_body = bool(_PAGE_LABEL.fullmatch(line.text)) or not body.resembles(line)
                is_fixture = is_apart and line in regular and not body.repeats(line)
                verdicts[line] = is_unlike_body or is_fixture

        # A row is judged as a whole, since a page may end early or have nothing else on it.
        running: set[PdfLine] = set()
        for row in self._rows:
            votes = [verdicts[line] for line in row if line in verdicts]
            if sum(votes) > len(votes) / 2:
                running.update(line for line in row if line not in body_lines)
        return running

    def _is_unvarying(self, row: list[PdfLine]) -> bool:
        """Return whether a row says one thing on all left pages, and one on all right pages."""
        if len(self._pages) == 1:
            return not self._is_top  # A "1" at the top may start a list.
        if not self._repeated.issuperset(line for line in row if line.page > 0) or len(row) == 1:
            return False
        kinds = {(line.page % 2, _NUMBER.sub("0", line.text)) for line in row if line.page > 0}
        return len(kinds) == len({side for side, _ in kinds})

    def _measure_depth(self, line: PdfLine) -> float:
        return line.baseline if self._is_top else line.page_height - line.baseline

    def _is_near(self, line: PdfLine) -> bool:
        share = _PAGE_NUMBER_MARGIN_SHARE if _match_page_number(line) else _MARGIN_SHARE
        return self._measure_depth(line) < share * line.page_height

    def _group_into_rows(self, lines: list[PdfLine]) -> list[list[PdfLine]]:
        rows: list[list[PdfLine]] = []
        row_depth = -float("inf")
        for line in sorted(lines, key=self._measure_depth):
            if self._measure_depth(line) - row_depth > _SAME_PLACE_POINTS:
                rows.append([])
                row_depth = self._measure_depth(line)
            rows[-1].append(line)
        return rows


def _breaks_off(page: list[PdfLine], next_line: PdfLine) -> bool:
    """Return whether a page ends with a long line in the middle of a sentence."""
    last = page[-1]
    is_long = last.right - last.left > max(line.right - line.left for line in page) * 3 / 4
    return is_long and reads_on(last.text, next_line.text)


def _measure_distance_from_middle(line: PdfLine) -> float:
    return abs(line.baseline - line.page_height / 2)


def _find_repeated(row: list[PdfLine]) -> list[PdfLine]:
    """Return the lines that come again one or two pages on, if most of the row's lines do.

    Left and right pages can have different headers, and so can chapters.
    """
    lines_by_page = defaultdict(list)
    for line in row:
        lines_by_page[line.page].append(line)
    repeated = [
        line
        for line in row
        if any(
            _is_same_but_for_page(line, other)
            for distance in (-2, -1, 1, 2)
            for other in lines_by_page[line.page + distance]
        )
    ]
    return repeated if len(repeated) >= _MIN_REPEATED_SHARE * len(row) else []


def _find_numbered(row: list[PdfLine]) -> list[PdfLine]:
    """Return the lines that start or end with their page's number, if most in the row do."""
    lines_by_offset = defaultdict(list)
    for line in row:
        words = line.text.split() or [""]
        for number in {int(word) for word in (words[0], words[-1]) if _NUMBER.fullmatch(word)}:
            lines_by_offset[number - line.page].append(line)
    numbered = max(lines_by_offset.values(), key=len, default=[])
    return numbered if len(numbered) >= max(_MIN_REPEATED_SHARE * len(row), 2) else []


def _is_same_but_for_page(line: PdfLine, other: PdfLine) -> bool:
    """Return whether two lines are equal, except for numbers that rise as their pages do."""
    if _NUMBER.sub("0", line.text) != _NUMBER.sub("0", other.text):
        return False
    numbers = zip(_NUMBER.findall(line.text), _NUMBER.findall(other.text), strict=True)
    rises = {int(other_number) - int(number) for number, other_number in numbers}
    if rises <= {0}:
        return not _match_page_number(line)
    return rises <= {0, other.page - line.page}


def _match_page_number(line: PdfLine) -> re.Match[str] | None:
    return _PAGE_LABEL.fullmatch(line.text) or _BARE_PAGE_NUMBER.fullmatch(line.text)


def _is_own_page_number(line: PdfLine) -> bool:
    match = _match_page_number(line)
    return match is not None and int(match[1]) == line.page + 1
