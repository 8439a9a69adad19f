"""Lay out charts of horizontal bars, plain or stacked.

A row has its label at the left. A plain bar has its text beyond its end and its interval. The
texts of a stacked bar stand in columns at the right, where even the thinnest segment has room.
"""

import math
from dataclasses import dataclass

from sd2c_core.findings import Chart, ChartSeries
from sd2c_core.reporting.layout.legend import LEGEND_HEIGHT, lay_out_legend
from sd2c_core.reporting.layout.shapes import (
    LINE_SPACING,
    Block,
    Box,
    Paragraph,
    Plot,
    Shape,
    Stroke,
    Text,
)
from sd2c_core.reporting.layout.style import Style
from sd2c_core.reporting.layout.text_fit import TYPE_SCALE

_LABEL_SHARES = (0.3, 0.4, 0.5)
"""The shares of the width that the labels may take; the first that is enough is used."""
_MIN_BARS_SHARE = 0.3
_LABEL_GAP, _TEXT_GAP = 12, 6
_MAX_BAR_HEIGHT, _MAX_ROW_HEIGHT = 56, 190
_MAX_COLUMN_NAME_SIZE = 12


@dataclass(frozen=True)
class BarSpacing:
    """BarSpacing divides a box among a chart's parts. Charts side by side share one."""

    font_size: float
    row_height: float
    legend_height: float
    label_width: float
    left_room: float
    """The width that is kept for the texts of negative bars."""
    right_room: float
    """The width that is kept for the other texts."""


def compute_axis_range(chart: Chart) -> tuple[float, float]:
    """Return the lowest and highest value to draw, which cover 0, every value and interval."""
    values = [value or 0 for series in chart.series for value in series.values]
    if chart.kind == "stacks":
        rows = zip(*(series.values for series in chart.series), strict=True)
        values += [sum(value or 0 for value in row) for row in rows]
    for series in chart.series:
        values += [end for interval in series.intervals if interval for end in interval]
    low, high = min([0, *values]), max([chart.axis_max or 0, *values])
    return low, high if high > low else 1


def fit_bars(charts: list[Chart], box: Box, style: Style, largest: float) -> BarSpacing:
    """Return the spacing with the largest font at which every chart fits a box of this size."""
    labels = [label for chart in charts for label in chart.labels]
    words = [word for label in labels for word in label.split() if word.isascii()]
    n_bars_in_row = max(_count_bars_in_row(chart) for chart in charts)
    for size in (size for size in TYPE_SCALE if size <= largest):
        paragraphs = [Paragraph(label, size, style.ink) for label in labels]
        for label_share in _LABEL_SHARES:
            spacing = _space_bars(charts, box, style, size, label_share)
            text_width = spacing.label_width - _LABEL_GAP
            tallest = max(style.ruler.measure_height([label], text_width) for label in paragraphs)
            bars_width = box.width - spacing.label_width - spacing.left_room - spacing.right_room
            breaks_word = size > 11 and style.ruler.measure_widest(words, size) > text_width
            if (
                max(tallest, n_bars_in_row * size * LINE_SPACING) + 3 <= spacing.row_height
                and bars_width >= _MIN_BARS_SHARE * box.width * min(size / 14, 1)
                and not breaks_word
            ):
                return spacing
    return spacing


def lay_out_bars(chart: Chart, box: Box, style: Style, spacing: BarSpacing) -> list[Shape]:
    """Return the chart as a plot, followed by its legend if it has several series."""
    rows = box.trim(top=spacing.legend_height).take_top(spacing.row_height * len(chart.labels))
    area = rows.trim(left=spacing.label_width)
    low, high = compute_axis_range(chart)
    scale = area.trim(left=spacing.left_room, right=spacing.right_room).width / (high - low)
    n_bars = _count_bars_in_row(chart)
    painter = _BarPainter(
        chart=chart,
        style=style,
        spacing=spacing,
        area=area,
        zero=area.left + spacing.left_room - low * scale,
        scale=scale,
        bar_height=min(
            (0.62 if n_bars == 1 else 0.8) * spacing.row_height / n_bars, _MAX_BAR_HEIGHT
        ),
    )
    marks = painter.draw_labels(rows.left)
    draw_bar = painter.draw_segment if chart.kind == "stacks" else painter.draw_bar
    text_shifts: list[list[float]] = [[] for _ in chart.series]
    for row in range(len(chart.labels)):
        for index, shifts in enumerate(text_shifts):
            bar_marks, shift = draw_bar(index, row)
            marks += bar_marks
            shifts.append(shift)
    plot = Plot(
        box=rows,
        chart=chart,
        area=area,
        value_range=(low - spacing.left_room / scale, high + spacing.right_room / scale),
        font_size=spacing.font_size,
        colours=[style.resolve_series_colours(series) for series in chart.series],
        marks=marks,
        bar_share=painter.bar_height / spacing.row_height,
        text_shifts=text_shifts,
    )
    if chart.kind == "stacks":
        return [plot, *painter.draw_column_names()]
    return [plot, *(lay_out_legend(chart, box, style) if len(chart.series) > 1 else [])]


def _count_bars_in_row(chart: Chart) -> int:
    return 1 if chart.kind == "stacks" else len(chart.series)


def _space_bars(
    charts: list[Chart], box: Box, style: Style, size: float, label_share: float
) -> BarSpacing:
    ruler = style.ruler
    left_room = right_room = 0.0
    for chart in charts:
        if chart.kind == "stacks":
            names = [word for series in chart.series for word in series.name.split()]
            texts = [text for series in chart.series for text in series.texts]
            column_width = max(
                ruler.measure_widest(names, min(size, _MAX_COLUMN_NAME_SIZE), is_bold=True),
                ruler.measure_widest(texts, size),
            )
            right_room = max(right_room, len(chart.series) * (column_width + 2 * _TEXT_GAP))
            continue
        for series in chart.series:
            for value, text in zip(series.values, series.texts, strict=False):
                room = ruler.measure_width(text, size) + 2 * _TEXT_GAP
                if (value or 0) < 0:
                    left_room = max(left_room, room)
                else:
                    right_room = max(right_room, room)
    has_legend = any(len(chart.series) > 1 for chart in charts)
    has_stacks = any(chart.kind == "stacks" for chart in charts)
    legend_height = 1.4 * LEGEND_HEIGHT if has_stacks else LEGEND_HEIGHT * has_legend
    n_rows = max(len(chart.labels) for chart in charts)
    widest_label = ruler.measure_widest((label for chart in charts for label in chart.labels), size)
    return BarSpacing(
        font_size=size,
        row_height=min((box.height - legend_height) / n_rows, _MAX_ROW_HEIGHT),
        legend_height=legend_height,
        label_width=min(widest_label + _LABEL_GAP + size, label_share * box.width),
        left_room=left_room,
        right_room=right_room,
    )


@dataclass(frozen=True)
class _BarPainter:
    """A _BarPainter draws the parts of one chart. A bar is known by its series' index and row."""

    chart: Chart
    style: Style
    spacing: BarSpacing
    area: Box
    zero: float
    """The position of the value 0."""
    scale: float
    """The length of a bar whose value is 1."""
    bar_height: float

    def draw_labels(self, left: float) -> list[Shape]:
        """Return the axis, and the rows' labels between `left` and the axis."""
        axis = Stroke((self.zero, self.area.top), (self.zero, self.area.bottom), self.style.rule)
        marks: list[Shape] = [axis]
        height, width = self.spacing.row_height, self.spacing.label_width - _LABEL_GAP
        for row, label in enumerate(self.chart.labels):
            box = Box(left, self.area.top + row * height, width, height)
            marks.append(Text(box, [self._write(label)], align="right", anchor="middle"))
        return marks

    def draw_bar(self, index: int, row: int) -> tuple[list[Shape], float]:
        """Return a plain bar with its interval and text, and how far that text was shifted."""
        series = self.chart.series[index]
        value = series.values[row] or 0
        top = self._find_top(row) + index * self.bar_height
        end = self.zero + value * self.scale
        bar = Box(min(self.zero, end), top, abs(end - self.zero), self.bar_height)
        marks: list[Shape] = [Block(bar, self.style.resolve_series_colours(series)[row])]
        reach = end
        if series.intervals and (interval := series.intervals[row]):
            low, high = (self.zero + limit * self.scale for limit in interval)
            middle, cap = top + self.bar_height / 2, min(self.bar_height / 4, 5)
            marks.append(Stroke((low, middle), (high, middle), self.style.ink, width=1.25))
            for x in (low, high):
                marks.append(Stroke((x, middle - cap), (x, middle + cap), self.style.ink, 1.25))
            reach = min(low, end) if value < 0 else max(high, end)
        if text := _get_text(series, row):
            line = self._find_text_line(bar)
            if value < 0:
                box = line.trim(right=line.right - reach + _TEXT_GAP)
            else:
                box = line.trim(left=reach + _TEXT_GAP - line.left)
            marks.append(Text(box, [self._write(text)], "right" if value < 0 else "left", "middle"))
        # PowerPoint's own gap suits the end of a bar, and is too small after an interval.
        return marks, 0 if reach == end else reach - end + math.copysign(_TEXT_GAP / 2, value)

    def draw_segment(self, index: int, row: int) -> tuple[list[Shape], float]:
        """Return one segment of a stacked bar with its text, and how far that text was shifted."""
        series = self.chart.series[index]
        start = sum(earlier.values[row] or 0 for earlier in self.chart.series[:index])
        width = (series.values[row] or 0) * self.scale
        segment = Box(self.zero + start * self.scale, self._find_top(row), width, self.bar_height)
        line = self._find_text_line(segment)
        column = self._find_column(index, line.top, line.height)
        marks: list[Shape] = [
            Block(segment, self.style.resolve_series_colours(series)[row]),
            Text(column, [self._write(_get_text(series, row))], align="center", anchor="middle"),
        ]
        return marks, (column.left + column.width / 2) - (segment.left + segment.width / 2)

    def draw_column_names(self) -> list[Shape]:
        """Return the heads of a stacked chart's columns of texts, which serve as its legend."""
        size = min(self.spacing.font_size, _MAX_COLUMN_NAME_SIZE)
        height = self.spacing.legend_height
        shapes: list[Shape] = []
        for index, series in enumerate(self.chart.series):
            head = self._find_column(index, self.area.top - height, height)
            name = Paragraph(series.name, size, self.style.ink, is_bold=True)
            swatch = head.trim(left=_TEXT_GAP, right=_TEXT_GAP).take_bottom(5)
            shapes += [
                Text(head.trim(bottom=7), [name], align="center", anchor="bottom"),
                Block(swatch, self.style.resolve_series_colours(series)[0]),
            ]
        return shapes

    def _find_top(self, row: int) -> float:
        middle = self.area.top + (row + 0.5) * self.spacing.row_height
        return middle - _count_bars_in_row(self.chart) * self.bar_height / 2

    def _find_text_line(self, bar: Box) -> Box:
        """Return a strip across the plot, one line of text high and level with the bar."""
        height = self.spacing.font_size * LINE_SPACING
        return Box(self.area.left, bar.top + (bar.height - height) / 2, self.area.width, height)

    def _find_column(self, index: int, top: float, height: float) -> Box:
        room = self.spacing.right_room
        columns = Box(self.area.right - room, top, room, height)
        return columns.split_columns(len(self.chart.series), gap=0)[index]

    def _write(self, text: str) -> Paragraph:
        return Paragraph(text, self.spacing.font_size, self.style.ink)


def _get_text(series: ChartSeries, row: int) -> str:
    return series.texts[row] if series.texts else ""
