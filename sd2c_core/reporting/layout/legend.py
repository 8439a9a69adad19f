"""Lay out the legend of a chart that has several series."""

from sd2c_core.findings import Chart
from sd2c_core.reporting.layout.shapes import Block, Box, Paragraph, Shape, Text
from sd2c_core.reporting.layout.style import Style
from sd2c_core.reporting.layout.text_fit import choose_size

LEGEND_HEIGHT = 26
_SWATCH, _GAP = 10, 18


def lay_out_legend(chart: Chart, box: Box, style: Style) -> list[Shape]:
    """Return a swatch and a name for each series, in a row along the top of the box."""

    def measure_entries(size: float) -> list[float]:
        widths = (style.ruler.measure_width(series.name, size) for series in chart.series)
        return [1.5 * _SWATCH + width + _GAP for width in widths]

    size = choose_size(13, lambda size: sum(measure_entries(size)) <= box.width)
    shapes: list[Shape] = []
    left = box.left
    for series, width in zip(chart.series, measure_entries(size), strict=True):
        entry = Box(left, box.top, width, 2 * _SWATCH)
        swatch = Box(left, box.top + _SWATCH / 2, _SWATCH, _SWATCH)
        name = Paragraph(series.name, size, style.ink)
        shapes += [
            Block(swatch, style.resolve_series_colours(series)[0]),
            Text(entry.trim(left=1.5 * _SWATCH), [name], anchor="middle"),
        ]
        left += width
    return shapes
