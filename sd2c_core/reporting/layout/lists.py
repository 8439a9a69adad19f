"""Lay out the panels that hold text: a list of lines, and quotes."""

from collections.abc import Callable

from sd2c_core.findings import Line, Quote
from sd2c_core.reporting.layout.shapes import Block, Box, Paragraph, Shape, Stroke, Text
from sd2c_core.reporting.layout.style import Style
from sd2c_core.reporting.layout.text_fit import choose_size

_NOTE_SIZE = 13
_MAX_NOTE_SHARE = 0.33
"""Notes that need more than this share of a list's width stand below their lines."""
_GAP, _CARD_PADDING, _CARD_BAR = 10, 14, 3
_MAX_SPARE_HEIGHT = 110
"""A row grows by at most this much, so that a short list still reads as one."""


def lay_out_lines(lines: list[Line], box: Box, style: Style, largest: float) -> list[Shape]:
    """Return a list as bullet points, or as ruled rows if its lines have notes."""
    if any(line.note for line in lines):
        return _lay_out_rows(lines, box, style, largest)

    def write(size: float, gap: float) -> list[Paragraph]:
        return [
            Paragraph(
                line.text,
                size,
                style.ink,
                space_before=gap if index else 0,
                has_bullet=len(lines) > 1,
            )
            for index, line in enumerate(lines)
        ]

    def measure_spare(size: float, box: Box) -> float:
        return box.height - style.ruler.measure_height(write(size, gap=size / 2), box.width)

    # A short list would be lost on an empty page, so it stands on a card.
    card: list[Shape] = []
    inside = box.trim(left=2 * _CARD_PADDING, right=2 * _CARD_PADDING)
    if measure_spare(largest, inside) > box.height / 2:
        card, box = _draw_card(box, style), inside
    size = choose_size(largest, lambda size: measure_spare(size, box) >= 0)
    extra_gap = min(max(measure_spare(size, box), 0) / (len(lines) + 1), 2 * size)
    return [*card, Text(box, write(size, gap=size / 2 + extra_gap), anchor="middle", role="body")]


def lay_out_quotes(quotes: list[Quote], box: Box, style: Style, largest: float) -> list[Shape]:
    """Return the quotes as cards, one below the other, which together fill the box."""
    text_width = box.width - 2 * _CARD_PADDING

    def write(quote: Quote, size: float) -> list[Paragraph]:
        paragraphs = [Paragraph(f"“{quote.text}”", size, style.ink)]
        if quote.source:
            source_size = min(size, 14 if size > 18 else 11)
            paragraphs.append(Paragraph(quote.source, source_size, style.quiet, space_before=4))
        return paragraphs

    def measure_cards(size: float) -> list[float]:
        heights = (style.ruler.measure_height(write(quote, size), text_width) for quote in quotes)
        return [height + size + _GAP for height in heights]

    # Each card's height includes the gap below it, which the last one does not need.
    size, rows = _fit_rows(measure_cards, box.trim(bottom=-_GAP), largest, max_spare=box.height)
    shapes: list[Shape] = []
    for quote, row in zip(quotes, rows, strict=True):
        card = row.trim(bottom=_GAP)
        text_box = card.trim(left=_CARD_PADDING, right=_CARD_PADDING)
        shapes += [*_draw_card(card, style), Text(text_box, write(quote, size), anchor="middle")]
    return shapes


def _draw_card(box: Box, style: Style) -> list[Shape]:
    """Return a faint background, with a bar in the accent colour along its left edge."""
    bar = box.trim(right=box.width - _CARD_BAR)
    return [Block(box, style.card), Block(bar, style.resolve_colour("accent"))]


def _lay_out_rows(lines: list[Line], box: Box, style: Style, largest: float) -> list[Shape]:
    """Return a row for each line and its note, with a rule between neighbours."""
    ruler = style.ruler
    widest_note = ruler.measure_widest((line.note for line in lines), _NOTE_SIZE, is_bold=True)
    note_width = widest_note + _GAP if widest_note <= _MAX_NOTE_SHARE * box.width else 0

    def write(line: Line, size: float) -> list[Paragraph]:
        paragraphs = [Paragraph(line.text, size, style.ink)]
        if line.note and not note_width:
            paragraphs.append(Paragraph(line.note, min(size, 12), style.quiet, space_before=2))
        return paragraphs

    def measure_rows(size: float) -> list[float]:
        width = box.width - note_width
        return [ruler.measure_height(write(line, size), width) + 0.7 * size for line in lines]

    size, rows = _fit_rows(measure_rows, box, largest, _MAX_SPARE_HEIGHT)
    shapes: list[Shape] = []
    for index, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if index:
            shapes.append(Stroke((row.left, row.top), (row.right, row.top), style.rule))
        shapes.append(Text(row.trim(right=note_width), write(line, size), anchor="middle"))
        if line.note and note_width:
            note = Paragraph(line.note, min(size, _NOTE_SIZE), style.quiet, is_bold=True)
            shapes.append(Text(row.trim(left=row.width - note_width), [note], "right", "middle"))
    return shapes


def _fit_rows(
    measure_rows: Callable[[float], list[float]], box: Box, largest: float, max_spare: float
) -> tuple[float, list[Box]]:
    """Return the font size at which the rows fit, and their boxes, which share the spare height."""
    size = choose_size(largest, lambda size: sum(measure_rows(size)) <= box.height)
    heights = measure_rows(size)
    spare = min((box.height - sum(heights)) / len(heights), max_spare)
    rows, top = [], box.top
    for height in heights:
        rows.append(Box(box.left, top, box.width, height + spare))
        top += height + spare
    return size, rows
