"""Split plain text into paragraphs.

A line break may end a paragraph, or only a line that was wrapped to a width. A blank line may
separate paragraphs, or only set off a title from the paragraphs below it, which have a line each.
"""

import re
from itertools import pairwise

from sd2c_core.reading.line_cues import (
    ends_sentence,
    find_list_marker,
    is_next_marker,
    reads_on,
)

Block = list[str]
"""The lines between two blank ones."""

_BLANK_LINES = re.compile(r"\n\s*\n")
_LINE_END = re.compile(r"\r\n?")
# These are the widths, in characters, to which editors and mail programs wrap.
_MIN_WRAP_WIDTH = 35
_MAX_WRAP_WIDTH = 135
_FULL_SHARE = 0.9
"""A line is full if the next word would take it beyond this share of the widest line."""
_MIN_WRAPPED_SHARE = 0.85
_MIN_LISTED_LINES = 3
_LINES_PER_OVERLONG_LINE = 6
_MAX_OVERLONG_LINES = 5


def split_paragraphs(text: str) -> list[str]:
    """Return the paragraphs of a text, with their inner line breaks. A blank text gives one."""
    text = _LINE_END.sub("\n", text).strip()
    blocks = [block.split("\n") for block in _BLANK_LINES.split(text)]
    are_sections = len(blocks) == 1 or _are_sections(blocks)
    paragraphs = []
    for block in blocks:
        paragraphs += _split_at_unwrapped_lines(block) if are_sections else _split_list(block)
    return ["\n".join(lines).strip() for lines in paragraphs]


def split_marked_paragraphs(text: str) -> list[str]:
    """Return the paragraphs of a text whose format marked them, and which has blank lines there."""
    blocks = _BLANK_LINES.split(_LINE_END.sub("\n", text).strip())
    return [block.strip() for block in blocks] if len(blocks) > 1 else split_paragraphs(text)


def _are_sections(blocks: list[Block]) -> bool:
    """Return whether the blocks hold several paragraphs each, apart from titles and the like.

    They do if most of the text is in runs of lines that are too long to have been wrapped, or in
    runs of lines that each come under a title.
    """
    half = _count_characters(blocks) / 2
    with_long_lines = [
        block for block in blocks if sum(len(line) > _MAX_WRAP_WIDTH for line in block) > 1
    ]
    if _count_characters(with_long_lines) > half:
        return True
    runs = [block for block in blocks if len(block) >= _MIN_LISTED_LINES]
    have_titles = len(runs) == 1 or all(
        len(before) == 1 and not before[0].rstrip().endswith(".")
        for before, block in pairwise([[], *blocks])
        if len(block) >= _MIN_LISTED_LINES
    )
    return have_titles and _count_characters(runs) > half


def _count_characters(blocks: list[Block]) -> int:
    return sum(len(line) for block in blocks for line in block)


def _split_at_unwrapped_lines(block: Block) -> list[Block]:
    """Return each line as a paragraph, except that wrapped lines stay together."""
    lines = [line.rstrip() for line in block]
    # A link cannot be wrapped, and a few lines may have been added to after the wrapping.
    lengths = sorted((len(line) for line in lines if " " in line.strip()), reverse=True)
    widths = lengths[: 1 + min(len(lines) // _LINES_PER_OVERLONG_LINE, _MAX_OVERLONG_LINES)]
    width = next((width for width in widths if _is_wrapped(lines, width)), None)
    if width is None:
        return [[line] for line in block]
    paragraphs = [[block[0]]]
    for (line, next_line), original in zip(pairwise(lines), block[1:], strict=True):
        is_indented = ends_sentence(line) and _measure_indent(next_line) > _measure_indent(line)
        starts_anew = is_indented and not find_list_marker(line)
        if _is_full(line, next_line, width) and not starts_anew:
            paragraphs[-1].append(original)
        else:
            paragraphs.append([original])
    return [item for paragraph in paragraphs for item in _split_list(paragraph)]


def _is_wrapped(lines: list[str], width: int) -> bool:
    """Return whether sentences run on from full lines, and hardly ever from shorter ones.

    Answers without capitals or full stops seem to run on too, but from lines of any length.
    """
    if not _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH:
        return False
    pairs = list(pairwise(lines))
    if len(pairs) > 1 and all(_is_full(*pair, width, share=1) for pair in pairs):
        # Lines that all fill the width so exactly need no small letter to show it.
        n_open = sum(not ends_sentence(line) for line, _ in pairs)
        if n_open > len(pairs) / 2 and (len(pairs) > 2 or any(reads_on(*p) for p in pairs)):
            return True
    full_pairs = [pair for pair in pairs if _is_full(*pair, width)]
    n_wrapped = sum(reads_on(*pair) for pair in full_pairs)
    n_reading_on = sum(reads_on(*pair) for pair in pairs)
    has_sentences = any(ends_sentence(word) for line in lines for word in line.split())
    return (
        has_sentences
        and n_wrapped > len(full_pairs) / 3
        and n_wrapped >= _MIN_WRAPPED_SHARE * n_reading_on
        and (n_wrapped > 1 or len(full_pairs) == len(pairs))
    )


def _is_full(line: str, next_line: str, width: int, share: float = _FULL_SHARE) -> bool:
    return len(f"{line} {next_line.split()[0]}") > share * width


def _measure_indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _split_list(block: Block) -> list[Block]:
    """Return the items of a block that is a list, or else the whole block."""
    if not find_list_marker(block[0]):
        return [block]
    items = [[block[0]]]
    for line in block[1:]:
        if is_next_marker(find_list_marker(items[-1][0]), find_list_marker(line)):
            items.append([line])
        else:
            items[-1].append(line)
    return items
