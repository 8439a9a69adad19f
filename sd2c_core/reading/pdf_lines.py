"""Extract the lines of a PDF with their places and fonts, in the order in which it draws them.

Word processors and browsers draw in reading order, column after column.
"""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

from sd2c_core.reading.line_cues import BULLETS

UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
"""The inside of a character class, for the scripts that put no spaces between words."""
_LINE = re.compile(r"[^\s\x00\x02][^\r\n\x02]*(?<![\s\x00])\x02?")
"""PDFium writes a hyphen that ends a line as U+0002, with no line break after it."""
_FIRST_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|\S+")
_LEADING_BULLET = re.compile(rf"[{BULLETS}]\s*")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_FONT_NAME_BYTES = 128
# These are in ems, that is, in units of the font's size.
_MAX_BULLET_SIZE = 0.6
_MAX_BULLET_DISTANCE = 2.5
_MAX_GAP_IN_LINE = 3
_MIN_SPACE_WIDTH = 0.15
_MIN_STEP = 1.05

_pdfium_lock = Lock()
"""PDFium is not thread-safe, and each browser tab of the app is a thread."""


@dataclass(frozen=True)
class Box:
    """A Box is a rectangle, in points from the top left corner of the page as it is shown."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, eq=False)
class PdfLine:
    """A PdfLine is a line of text. Its places are in points, from the page's top left corner."""

    text: str
    page: int
    page_width: float
    page_height: float
    left: float
    right: float
    baseline: float
    font: str
    size: float
    first_word_width: float
    has_bullet: bool = False
    """The bullet itself is no part of the text, and `left` is where the text starts."""


def extract_pdf_lines(content: bytes) -> list[PdfLine]:
    """Return the lines of all pages. Pages that read from right to left are mirrored."""
    import pypdfium2

    lines = []
    with _pdfium_lock, pypdfium2.PdfDocument(content) as pages:
        for number, page in enumerate(pages):
            lines += _PageReader(page, number).read_lines()
            page.close()
    n_right_to_left = sum(bool(_RIGHT_TO_LEFT.search(line.text)) for line in lines)
    if n_right_to_left > len(lines) / 2:
        return [_mirror(line) for line in lines]
    return lines


class _PageReader:
    """A _PageReader asks PDFium about the characters of one page."""

    def __init__(self, page: Any, number: int) -> None:
        import pypdfium2.raw

        self._pdfium = pypdfium2.raw
        self._page = page
        self._number = number
        self._characters = page.get_textpage()
        self._bounds = page.get_bbox()
        self._rotation = page.get_rotation()
        self._width, self._height = page.get_size()

    def read_lines(self) -> list[PdfLine]:
        # PDFium's own string skips and adds characters, so its indices are not those of the boxes.
        get_code, handle = self._pdfium.FPDFText_GetUnicode, self._characters.raw
        text = "".join(chr(get_code(handle, i)) for i in range(self._characters.count_chars()))
        lines: list[PdfLine] = []
        for start, end in self._find_spans(text):
            line = self._read_line(text[start:end], start)
            if lines and _is_rest_of_line(lines[-1], line):
                lines[-1] = _join_parts(lines[-1], line)
            else:
                lines.append(line)
        dots = self._find_dots()
        return [
            replace(line, has_bullet=True) if any(_is_bullet(dot, line) for dot in dots) else line
            for line in lines
            if line.text
        ]

    def _find_spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each line in the page's text."""
        for match in _LINE.finditer(text):
            start, end = match.span()
            drop = self._get_baseline(end - 1) - self._get_baseline(start)
            # PDFium takes lines of one character each, such as ratings, for one vertical line.
            if drop > _MIN_STEP * self._get_size(start) * max(end - start - 1, 1):
                yield from ((i, i + 1) for i in range(start, end) if not text[i].isspace())
            else:
                yield start, end

    def _read_line(self, text: str, start: int) -> PdfLine:
        last = start + len(text) - 1
        bullet = _LEADING_BULLET.match(text)
        if bullet:
            text, start = text[bullet.end() :], min(start + bullet.end(), last)
        first_word = _FIRST_WORD.match(text)
        word_end = start + first_word.end() - 1 if first_word else start
        first_box, word_box, last_box = (self._get_box(i) for i in (start, word_end, last))
        # The middle one of three characters is neither a raised number nor a large initial.
        printed = [start + i for i, character in enumerate(text) if not character.isspace()]
        printed = printed or [start]
        samples = [printed[len(printed) * quarter // 4] for quarter in (1, 2, 3)]
        typical = sorted(samples, key=self._get_size)[1]
        return PdfLine(
            text=_decode(text),
            page=self._number,
            page_width=self._width,
            page_height=self._height,
            left=min(first_box.left, last_box.left),
            right=max(first_box.right, last_box.right),
            baseline=self._get_baseline(typical),
            font=self._get_font(typical),
            size=self._get_size(typical),
            first_word_width=max(word_box.right - first_box.left, first_box.right - word_box.left),
            has_bullet=bool(bullet),
        )

    def _find_dots(self) -> list[Box]:
        """Return the boxes of the shapes that are about as wide as high, as a browser's bullets."""
        paths = self._page.get_objects([self._pdfium.FPDF_PAGEOBJ_PATH], max_depth=1)
        boxes = (self._place_box(*path.get_bounds()) for path in paths)
        return [box for box in boxes if 0 < box.right - box.left < 1.5 * (box.bottom - box.top)]

    def _get_box(self, index: int) -> Box:
        return self._place_box(*self._characters.get_charbox(index, loose=True))

    def _get_baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        self._pdfium.FPDFText_GetCharOrigin(self._characters, index, x, y)
        return self._place(x.value, y.value)[1]

    def _get_size(self, index: int) -> float:
        matrix = self._pdfium.FS_MATRIX()
        self._pdfium.FPDFText_GetMatrix(self._characters, index, matrix)
        size = self._pdfium.FPDFText_GetFontSize(self._characters, index)
        return max(round(abs(size) * math.hypot(matrix.c, matrix.d), 1), 1)

    def _get_font(self, index: int) -> str:
        name = ctypes.create_string_buffer(_FONT_NAME_BYTES)
        self._pdfium.FPDFText_GetFontInfo(self._characters, index, name, len(name), None)
        return name.value.decode(errors="replace").rpartition("+")[2]  # A subset has a prefix.

    def _place_box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (x0, y0), (x1, y1) = self._place(left, bottom), self._place(right, top)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def _place(self, x: float, y: float) -> tuple[float, float]:
        """Convert a point from the PDF's coordinates to those of the page as it is shown."""
        left, bottom, right, top = self._bounds
        return {
            0: (x - left, top - y),
            90: (y - bottom, x - left),
            180: (right - x, y - bottom),
            270: (top - y, right - x),
        }[self._rotation]


def _decode(text: str) -> str:
    """Restore the final hyphen, and join the halves in which PDFium gives an emoji."""
    text = text.replace("\x02", "-").replace("\x00", "")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _mirror(line: PdfLine) -> PdfLine:
    return replace(line, left=line.page_width - line.right, right=line.page_width - line.left)


def _is_rest_of_line(line: PdfLine, part: PdfLine) -> bool:
    """Return whether PDFium broke a line in two, as it can at a bullet or a raised number."""
    size = max(line.size, part.size)
    is_level = abs(part.baseline - line.baseline) < size / 2
    return is_level and -size < part.left - line.right < _MAX_GAP_IN_LINE * size


def _join_parts(line: PdfLine, part: PdfLine) -> PdfLine:
    if not line.text:
        return replace(part, has_bullet=line.has_bullet)
    space = " " if part.left - line.right > _MIN_SPACE_WIDTH * line.size else ""
    return replace(
        max(line, part, key=lambda each: len(each.text)),
        text=line.text + space + part.text,
        left=line.left,
        right=part.right,
        first_word_width=line.first_word_width,
        has_bullet=line.has_bullet,
    )


def _is_bullet(dot: Box, line: PdfLine) -> bool:
    return (
        line.baseline - line.size < dot.top
        and dot.bottom < line.baseline + line.size / 10
        and 0 < line.left - dot.right < _MAX_BULLET_DISTANCE * line.size
        and dot.bottom - dot.top < _MAX_BULLET_SIZE * line.size
    )
