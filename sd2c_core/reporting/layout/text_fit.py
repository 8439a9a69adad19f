"""Estimate the room that a text needs, since its font is known only where the slide is opened."""

import math
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from sd2c_core.reporting.layout.shapes import BULLET_INDENT, LINE_SPACING, Paragraph

TYPE_SCALE = (44, 36, 32, 28, 24, 20, 18, 16, 14, 13, 12, 11, 10, 9, 8, 7, 6)
"""The only font sizes that are used. Those under 11 are for what would otherwise be cut."""
_NARROW_CHARACTERS = frozenset(" iljIft.,;:'’!|/")
_SLIM_CHARACTERS = frozenset('r()[]-“”"')
_WIDE_CHARACTERS = frozenset("mwMW%@…—▲▼")
_BOLD_FACTOR = 1.08


def choose_size(largest: float, fits: Callable[[float], bool]) -> float:
    """Return the largest size of the type scale, up to `largest`, that fits; else the smallest."""
    return next((size for size in TYPE_SCALE if size <= largest and fits(size)), TYPE_SCALE[-1])


@dataclass(frozen=True)
class Ruler:
    """A Ruler measures text in points, for a font that is `font_width` times as wide as Arial."""

    font_width: float = 1.03

    def measure_width(self, text: str, size: float, is_bold: bool = False) -> float:
        """Return the width of the text on one line."""
        return _count_ems(text) * size * self.font_width * (_BOLD_FACTOR if is_bold else 1)

    def measure_widest(self, texts: Iterable[str], size: float, is_bold: bool = False) -> float:
        """Return the width of the widest text, or 0 if there is none."""
        return max((self.measure_width(text, size, is_bold) for text in texts), default=0)

    def measure_height(self, paragraphs: Iterable[Paragraph], width: float) -> float:
        """Return the height of the paragraphs when they are wrapped to the width."""
        return sum(
            paragraph.space_before
            + self.count_lines(paragraph, width) * paragraph.size * LINE_SPACING
            for paragraph in paragraphs
        )

    def count_lines(self, paragraph: Paragraph, width: float) -> int:
        """Return how many lines the paragraph takes. A word longer than a line is broken."""
        size, is_bold = paragraph.size, paragraph.is_bold
        width = max(width - BULLET_INDENT * size * paragraph.has_bullet, size)
        space = self.measure_width(" ", size, is_bold)
        n_lines, used = 0, math.inf
        for word in paragraph.text.split():
            word_width = self.measure_width(word, size, is_bold)
            if used + space + word_width <= width:
                used += space + word_width
            else:
                n_word_lines = max(math.ceil(word_width / width), 1)
                n_lines += n_word_lines
                used = word_width - (n_word_lines - 1) * width
        return n_lines


@lru_cache(maxsize=20_000)
def _count_ems(text: str) -> float:
    """Return about how wide the text is in Arial, as a multiple of the font size."""
    return sum(map(_get_character_ems, text))


def _get_character_ems(character: str) -> float:
    if character in _NARROW_CHARACTERS:
        return 0.27
    if character in _SLIM_CHARACTERS:
        return 0.34
    if unicodedata.east_asian_width(character) in "WF":
        return 1.05
    if character in _WIDE_CHARACTERS:
        return 0.88
    if character.isupper():
        return 0.71
    return 0.555 if character.isascii() else 0.6
