"""Lay out a table so that it fills its box, with every cell wrapped and whole."""

from dataclasses import replace

from sd2c_core.findings import SlideCell, SlideTable
from sd2c_core.reporting.colours import make_legible, mix_colours
from sd2c_core.reporting.layout.shapes import CELL_PADDING, Box, Grid, Paragraph
from sd2c_core.reporting.layout.style import MIN_TEXT_CONTRAST, Style
from sd2c_core.reporting.layout.text_fit import choose_size

_MAX_FONT_SIZE, _MAX_HEADER_SIZE = 18, 14
_MIN_LEGIBLE_SIZE = 11
_MAX_SPARE_HEIGHT = 44
_HOTTEST_SHARE = 0.45
"""The strongest shading holds this share of the accent colour, which leaves text legible."""


def lay_out_table(table: SlideTable, box: Box, style: Style) -> Grid:
    """Return the table in the largest font at which it fits, with no word broken."""

    def build_grid(size: float) -> tuple[Grid, bool]:
        header_size = min(size, _MAX_HEADER_SIZE)
        header = [
            (Paragraph(name, header_size, style.ink, is_bold=True), style.card)
            for name in table.header
        ]
        cells = [header, *([_write_cell(cell, size, style) for cell in row] for row in table.rows)]
        columns = [[paragraph for paragraph, _ in column] for column in zip(*cells, strict=True)]
        widths, keeps_words_whole = _share_width(columns, box.width, style)
        heights = [
            0.45 * size
            + max(
                style.ruler.measure_height([paragraph], width - 2 * CELL_PADDING)
                for (paragraph, _), width in zip(row, widths, strict=True)
            )
            for row in cells
        ]
        spare = min((box.height - sum(heights)) / len(heights), _MAX_SPARE_HEIGHT)
        heights = [height + max(spare, 0) for height in heights]
        grid = Grid(box.take_top(sum(heights)), widths, heights, cells)
        return grid, spare >= 0 and (keeps_words_whole or size <= 9)

    return build_grid(choose_size(_MAX_FONT_SIZE, lambda size: build_grid(size)[1]))[0]


def split_table(table: SlideTable, box: Box, style: Style) -> list[SlideTable]:
    """Halve a table, by its columns or by its rows, until each part fits in legible type."""

    def measure_type(parts: list[SlideTable]) -> float:
        return min(lay_out_table(part, box, style).cells[-1][0][0].size for part in parts)

    if measure_type([table]) >= _MIN_LEGIBLE_SIZE:
        return [table]
    by_columns = [
        replace(
            table,
            header=[table.header[index] for index in kept],
            rows=[[row[index] for index in kept] for row in table.rows],
        )
        for kept in _halve(len(table.header), table.n_fixed_columns)
    ]
    by_rows = [
        replace(table, rows=[table.rows[index] for index in kept])
        for kept in _halve(len(table.rows), table.n_fixed_rows)
    ]
    if not (ways := list(filter(None, [by_rows, by_columns]))):
        return [table]
    return [part for half in max(ways, key=measure_type) for part in split_table(half, box, style)]


def _halve(n_items: int, n_fixed: int) -> list[list[int]]:
    """Return the indices of two halves that both begin with the fixed items, or none if too few."""
    if n_items - n_fixed < 2:
        return []
    middle = (n_fixed + n_items + 1) // 2
    return [list(range(middle)), [*range(n_fixed), *range(middle, n_items)]]


def _write_cell(cell: SlideCell, size: float, style: Style) -> tuple[Paragraph, str]:
    fill = mix_colours(style.background, style.accent, _HOTTEST_SHARE * cell.heat)
    ink = make_legible(style.ink, fill, MIN_TEXT_CONTRAST)
    if cell.is_grey:
        ink = mix_colours(ink, fill, 0.45)
    return Paragraph(cell.text, size, ink, is_bold=cell.is_marked), fill


def _share_width(
    columns: list[list[Paragraph]], width: float, style: Style
) -> tuple[list[float], bool]:
    """Return the columns' widths, and whether each has room for its longest word.

    Each column gets that room first. The rest goes to the columns by how much they would still
    need to wrap nothing, where a header, which is only one row, counts for a third.
    """

    def measure(paragraph: Paragraph, texts: list[str]) -> float:
        widest = style.ruler.measure_widest(texts, paragraph.size, paragraph.is_bold)
        return widest + 2 * CELL_PADDING + 1

    least, wanted = [], []
    for header, *cells in columns:
        longest_word = max(measure(cell, cell.text.split()) for cell in (header, *cells))
        least.append(longest_word)
        unwrapped = [measure(cell, [cell.text]) for cell in cells]
        wanted.append(max(longest_word, measure(header, [header.text]) / 3, *unwrapped))
    if sum(least) > width:
        return [width * part / sum(least) for part in least], False
    if sum(wanted) <= width:
        return [part + (width - sum(wanted)) / len(wanted) for part in wanted], True
    share = (width - sum(least)) / (sum(wanted) - sum(least))
    return [low + share * (high - low) for low, high in zip(least, wanted, strict=True)], True
