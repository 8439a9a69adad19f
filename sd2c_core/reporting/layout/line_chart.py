"""Lay out a chart of lines, such as a cluster's share over time."""

import math

from sd2c_core.findings import Chart, ChartSeries
from sd2c_core.reporting.layout.bars import compute_axis_range
from sd2c_core.reporting.layout.legend import LEGEND_HEIGHT, lay_out_legend
from sd2c_core.reporting.layout.shapes import Block, Box, Paragraph, Plot, Shape, Stroke, Text
from sd2c_core.reporting.layout.style import Style

_FONT_SIZE, _AXIS_WIDTH, _GAP, _DOT_RADIUS = 13, 52, 8, 4
_MAX_GRIDLINES = 5
_MAX_LABEL_LINES = 4


def lay_out_line_chart(chart: Chart, box: Box, style: Style) -> list[Shape]:
    """Return the chart as a plot, followed by its legend if it has several series."""
    legend = lay_out_legend(chart, box, style) if len(chart.series) > 1 else []
    box = box.trim(top=LEGEND_HEIGHT if legend else 0)
    labels = [Paragraph(label, _FONT_SIZE, style.ink) for label in chart.labels]
    slot_width = (box.width - _AXIS_WIDTH) / len(labels)
    label_step = _choose_label_step(labels, slot_width, style)
    label_width = label_step * slot_width - _GAP
    label_height = max(style.ruler.measure_height([label], label_width) for label in labels)
    area = box.trim(left=_AXIS_WIDTH, top=_GAP, bottom=label_height + 2 * _GAP)

    low, high = compute_axis_range(chart)
    step = _choose_value_step(high - low)
    ticks = [step * index for index in range(math.floor(low / step), math.floor(high / step) + 2)]
    xs = [area.left + (index + 0.5) * slot_width for index in range(len(labels))]

    def find_y(value: float) -> float:
        return area.bottom - area.height * (value - ticks[0]) / (ticks[-1] - ticks[0])

    marks: list[Shape] = []
    for tick in ticks:
        y = find_y(tick)
        text = f"{100 * tick:g}%" if chart.is_share else f"{tick:,g}"
        tick_box = Box(box.left, y - _GAP, _AXIS_WIDTH - _GAP, 2 * _GAP)
        marks += [
            Stroke((area.left, y), (area.right, y), style.rule),
            Text(tick_box, [Paragraph(text, _FONT_SIZE, style.quiet)], "right", "middle"),
        ]
    for x, label in list(zip(xs, labels, strict=True))[::label_step]:
        label_box = Box(x - label_width / 2, area.bottom + _GAP, label_width, label_height)
        marks.append(Text(label_box, [label], align="center"))
    for series in chart.series:
        ys = [None if value is None else find_y(value) for value in series.values]
        marks += _draw_line(series, xs, ys, style)
        for x, interval in zip(xs, series.intervals, strict=False):
            if interval:
                marks.append(Stroke((x, find_y(interval[0])), (x, find_y(interval[1])), style.ink))
    plot = Plot(
        box=box,
        chart=chart,
        area=area,
        value_range=(ticks[0], ticks[-1]),
        font_size=_FONT_SIZE,
        colours=[style.resolve_series_colours(series) for series in chart.series],
        marks=marks,
        value_step=step,
        label_step=label_step,
    )
    return [plot, *legend]


def _draw_line(
    series: ChartSeries, xs: list[float], ys: list[float | None], style: Style
) -> list[Shape]:
    """Return a dot for each value and a stroke between neighbours; None leaves a gap."""
    colour = style.resolve_series_colours(series)[0]
    marks: list[Shape] = []
    previous = None
    for x, y in zip(xs, ys, strict=True):
        if y is not None:
            dot = Box(x - _DOT_RADIUS, y - _DOT_RADIUS, 2 * _DOT_RADIUS, 2 * _DOT_RADIUS)
            marks.append(Block(dot, colour, is_round=True))
            if previous:
                marks.append(Stroke(previous, (x, y), colour, width=2.5))
        previous = None if y is None else (x, y)
    return marks


def _choose_label_step(labels: list[Paragraph], slot_width: float, style: Style) -> int:
    """Return how many points each label must span, so that no word of it is broken."""
    words = [word for label in labels for word in label.text.split()]
    widest_word = style.ruler.measure_widest(words, _FONT_SIZE)
    for step in range(1, len(labels)):
        width = step * slot_width - _GAP
        n_lines = max(style.ruler.count_lines(label, width) for label in labels)
        if widest_word <= width and n_lines <= _MAX_LABEL_LINES:
            return step
    return len(labels)


def _choose_value_step(extent: float) -> float:
    """Return a round distance between gridlines: 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(extent / _MAX_GRIDLINES))
    return next(n * power for n in (1, 2, 5, 10) if extent / (n * power) <= _MAX_GRIDLINES)
