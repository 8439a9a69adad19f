"""Extract the paragraphs of a PDF.

A PDF holds only lines and their places on the page, so the paragraphs are inferred from the layout:
`pdf_lines` reads the lines, `pdf_running_lines` finds those that are no part of the text, and
`pdf_breaks` groups the rest, within the columns that `pdf_columns` finds. Here they are joined.
"""

import re
from collections import Counter
from itertools import pairwise

from sd2c_core.reading.pdf_breaks import group_into_paragraphs
from sd2c_core.reading.pdf_lines import UNSPACED, extract_pdf_lines
from sd2c_core.reading.pdf_running_lines import find_running_lines

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_WORD_BEFORE_HYPHEN = re.compile(r"(?<![^\W\d_])([^\W\d_]+)[-‐]$")
_LETTERS = re.compile(r"[^\W\d_]+")
_TIGHT_END = re.compile(rf"(?:[^\s-][-‐–—]|[{UNSPACED}])$")
"""A line that ends so was wrapped where the text has no space."""
_SOFT_HYPHEN = "\xad"
_MIN_HYPHENATED_SHARE = 0.04


def extract_pdf_paragraphs(content: bytes) -> tuple[list[str], list[str]]:
    """Return the text of each paragraph, and the page numbers, headers and footers left out."""
    lines = extract_pdf_lines(content)
    running = find_running_lines(lines)
    left_out = [line.text for line in lines if line in running]
    body = [line for line in lines if line not in running]
    if not body:
        return [], left_out
    paragraphs = [[line.text for line in group] for group in group_into_paragraphs(body)]
    joiner = _LineJoiner(paragraphs)
    return [joiner.join(paragraph) for paragraph in paragraphs], left_out


class _LineJoiner:
    """A _LineJoiner makes "delivery" of "deli-" and "very", but keeps the hyphen of "check-in".

    It goes by how the PDF writes those words elsewhere, and else by what most of its hyphens are.
    """

    def __init__(self, paragraphs: list[list[str]]) -> None:
        self._words = Counter(
            word for lines in paragraphs for word in _WORD.findall(" ".join(lines).lower())
        )
        broken_words = [
            halves
            for lines in paragraphs
            for pair in pairwise(lines)
            if (halves := _find_broken_word(*pair))
        ]
        self._words.subtract(half for halves in broken_words for half in halves)
        votes = Counter(self._is_compound(*halves) for halves in broken_words)
        n_wrapped = sum(len(lines) - 1 for lines in paragraphs)
        has_many = len(broken_words) > _MIN_HYPHENATED_SHARE * n_wrapped
        self._hyphenates = votes[False] > votes[True] or (votes[False] == votes[True] and has_many)

    def join(self, lines: list[str]) -> str:
        """Return the text of a paragraph, given its lines."""
        pieces = []
        for line, next_line in pairwise(lines):
            if line.endswith(_SOFT_HYPHEN) or self._ends_in_added_hyphen(line, next_line):
                pieces.append(line[:-1])
            else:
                pieces.append(line if _TIGHT_END.search(line[-2:]) else f"{line} ")
        return "".join([*pieces, lines[-1]])

    def _ends_in_added_hyphen(self, line: str, next_line: str) -> bool:
        halves = _find_broken_word(line, next_line)
        if halves is None:
            return False
        is_compound = self._is_compound(*halves)
        return self._hyphenates if is_compound is None else not is_compound

    def _is_compound(self, start: str, end: str) -> bool | None:
        """Return whether a hyphen belongs between the halves, or None if the PDF does not show."""
        if self._words[f"{start}-{end}"] > max(self._words[start + end], 0):
            return True
        if self._words[start + end] > 0:
            return False
        return True if self._words[start] > 0 and self._words[end] > 0 else None


def _find_broken_word(line: str, next_line: str) -> tuple[str, str] | None:
    """Return the halves, in lower case, of a word that has a hyphen at the end of the line."""
    start, end = _WORD_BEFORE_HYPHEN.search(line), _LETTERS.match(next_line)
    if start and end and (end[0].islower() or (start[1] + end[0]).isupper()):
        return start[1].lower(), end[0].lower()
    return None
