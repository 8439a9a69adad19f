"""Add a laid-out chart to a PowerPoint page as a native chart, whose data can be edited there."""

from typing import Any

import pandas as pd
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn

from sd2c_core.findings import Chart, ChartSeries
from sd2c_core.reporting.exports import render_table_file
from sd2c_core.reporting.layout.shapes import Paragraph, Plot
from sd2c_core.reporting.powerpoint.canvas import Canvas, clean_for_xml

_CHART_TYPES = {
    "bars": XL_CHART_TYPE.BAR_CLUSTERED,
    "stacks": XL_CHART_TYPE.BAR_STACKED,
    "lines": XL_CHART_TYPE.LINE_MARKERS,
}
_MAX_GAP_WIDTH = 500
_NO_LEADER_LINES = (
    f'<c:extLst {nsdecls("c")}><c:ext uri="{{CE6537A1-D6FC-4f65-9D91-7224C49458BB}}" '
    'xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart">'
    '<c15:showLeaderLines val="0"/></c:ext></c:extLst>'
)


def add_plot(canvas: Canvas, plot: Plot) -> None:
    """Add the chart, with its axes, bars and texts where the layout put them."""
    chart = plot.chart
    native = _add_native_chart(canvas, plot)
    # The layout draws the legend, since PowerPoint's own would move the bars.
    native.has_title = native.has_legend = False
    native.font.size = canvas.convert(plot.font_size)
    canvas.set_colour(native.font.color, canvas.layout.frame.style.ink)
    _fix_plot_area(native, plot)
    _style_axes(canvas, native, plot)
    for index, native_series in enumerate(native.plots[0].series):
        if chart.kind == "lines":
            _style_line(canvas, native_series, plot.colours[index][0])
        else:
            _style_bars(canvas, native_series, plot, index)
        _add_error_bars(canvas, native_series, chart.series[index], chart)


def _add_native_chart(canvas: Canvas, plot: Plot) -> Any:
    chart = plot.chart
    labels = [clean_for_xml(label) for label in chart.labels]
    series_names = [clean_for_xml(series.name) for series in chart.series]
    data = CategoryChartData(number_format="0.0%" if chart.is_share else "General")
    data.categories = labels
    for name, series in zip(series_names, chart.series, strict=True):
        data.add_series(name, series.values)
    box = canvas.convert_box(plot.box)
    native = canvas.native.shapes.add_chart(_CHART_TYPES[chart.kind], *box, data).chart

    # A chart keeps its data in a workbook. The one that python-pptx writes would take a name such
    # as "=1+1" for a formula, so ours replaces it.
    sheet = pd.DataFrame(zip(labels, *(series.values for series in chart.series), strict=True))
    sheet.columns = pd.Index(["", *series_names])
    workbook = render_table_file(sheet, "data.xlsx", title="Sheet1")
    native.part.chart_workbook.update_from_xlsx_blob(workbook)
    return native


def _fix_plot_area(native: Any, plot: Plot) -> None:
    """Pin the area inside the axes, so that the labels keep the room that they were wrapped for."""
    box, area = plot.box, plot.area
    layout = parse_xml(
        f'<c:layout {nsdecls("c")}><c:manualLayout><c:layoutTarget val="inner"/>'
        '<c:xMode val="edge"/><c:yMode val="edge"/>'
        f'<c:x val="{(area.left - box.left) / box.width:.5f}"/>'
        f'<c:y val="{(area.top - box.top) / box.height:.5f}"/>'
        f'<c:w val="{area.width / box.width:.5f}"/><c:h val="{area.height / box.height:.5f}"/>'
        "</c:manualLayout></c:layout>"
    )
    plot_area = native.element.chart.plotArea
    plot_area[:] = [layout, *(child for child in plot_area if child.tag != qn("c:layout"))]


def _style_axes(canvas: Canvas, native: Any, plot: Plot) -> None:
    """Show the value axis only for lines, since bars have their values written beside them."""
    is_line_chart, rule = plot.chart.kind == "lines", canvas.layout.frame.style.rule
    value_axis, label_axis = native.value_axis, native.category_axis
    value_axis.minimum_scale, value_axis.maximum_scale = plot.value_range
    value_axis.visible = value_axis.has_major_gridlines = is_line_chart
    label_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    label_axis.major_tick_mark = XL_TICK_MARK.NONE
    canvas.set_colour(label_axis.format.line.color, rule)
    # Left to itself, PowerPoint turns long labels or skips some of them.
    label_axis.tick_labels.font.size = canvas.convert(plot.font_size)
    label_axis._element.xpath("c:txPr/a:bodyPr")[0].attrib.update({"rot": "0", "vert": "horz"})
    skip = parse_xml(f'<c:tickLblSkip {nsdecls("c")} val="{plot.label_step}"/>')
    label_axis._element.insert_element_before(skip, "c:noMultiLvlLbl")
    if is_line_chart:
        value_axis.major_unit = plot.value_step
        value_axis.major_tick_mark = XL_TICK_MARK.NONE
        value_axis.format.line.fill.background()
        percent_format = "0%" if plot.value_step >= 0.01 else "0.0#%"
        value_axis.tick_labels.number_format = percent_format if plot.chart.is_share else "General"
        value_axis.tick_labels.number_format_is_linked = False
        canvas.set_colour(value_axis.major_gridlines.format.line.color, rule)
    else:
        label_axis.reverse_order = True
        n_bars = 1 if plot.chart.kind == "stacks" else len(plot.chart.series)
        native.plots[0].gap_width = min(round(100 * (1 / plot.bar_share - n_bars)), _MAX_GAP_WIDTH)
        native.plots[0].vary_by_categories = False


def _style_line(canvas: Canvas, native_series: Any, colour: str) -> None:
    marker = native_series.marker
    native_series.smooth = False
    marker.style, marker.size = XL_MARKER_STYLE.CIRCLE, 7
    native_series.format.line.width = canvas.convert(2.5)
    canvas.set_colour(native_series.format.line.color, colour)
    canvas.set_colour(marker.format.line.color, colour)
    canvas.fill(marker.format, colour)


def _style_bars(canvas: Canvas, native_series: Any, plot: Plot, index: int) -> None:
    colours, texts = plot.colours[index], plot.chart.series[index].texts
    native_series.invert_if_negative = False
    canvas.fill(native_series.format, colours[0])
    for row, colour in enumerate(colours):
        canvas.fill(native_series.points[row].format, colour)
    # A bar that has its own format does not inherit this, and would be white if it is negative.
    for bar_index in native_series._element.xpath("c:dPt/c:idx"):
        bar_index.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    for row, text in enumerate(texts):
        if text:
            label = native_series.points[row].data_label
            _write_bar_text(canvas, label, text, plot, shift=plot.text_shifts[index][row])
    for labels in native_series._element.xpath("c:dLbls"):
        labels.find(qn("c:showVal")).set("val", "0")
        labels.append(parse_xml(_NO_LEADER_LINES))


def _write_bar_text(canvas: Canvas, label: Any, text: str, plot: Plot, shift: float) -> None:
    paragraph = Paragraph(text, plot.font_size, canvas.layout.frame.style.ink)
    canvas.write(label.text_frame, [paragraph], align="left")
    label.text_frame.word_wrap = False
    is_stacked = plot.chart.kind == "stacks"
    label.position = XL_LABEL_POSITION.CENTER if is_stacked else XL_LABEL_POSITION.OUTSIDE_END
    if shift:
        layout = (
            f'<c:layout {nsdecls("c")}><c:manualLayout><c:x val="{shift / plot.box.width:.5f}"/>'
            '<c:y val="0"/></c:manualLayout></c:layout>'
        )
        label._dLbl.find(qn("c:idx")).addnext(parse_xml(layout))


def _add_error_bars(canvas: Canvas, native_series: Any, series: ChartSeries, chart: Chart) -> None:
    """Draw the series' intervals, if it has any, as error bars with a length on each side."""
    if not any(series.intervals):
        return
    above, below = [], []
    for value, interval in zip(series.values, series.intervals, strict=True):
        low, high = interval or (value or 0, value or 0)
        above.append(high - (value or 0))
        below.append((value or 0) - low)

    def format_lengths(lengths: list[float]) -> str:
        points = (f'<c:pt idx="{row}"><c:v>{n:.6g}</c:v></c:pt>' for row, n in enumerate(lengths))
        return (
            f'<c:numLit><c:formatCode>General</c:formatCode><c:ptCount val="{len(lengths)}"/>'
            f"{''.join(points)}</c:numLit>"
        )

    direction = '<c:errDir val="y"/>' if chart.kind == "lines" else ""
    ink = canvas.layout.frame.style.ink
    error_bars = parse_xml(
        f'<c:errBars {nsdecls("c", "a")}>{direction}<c:errBarType val="both"/>'
        '<c:errValType val="cust"/><c:noEndCap val="0"/>'
        f"<c:plus>{format_lengths(above)}</c:plus><c:minus>{format_lengths(below)}</c:minus>"
        f'<c:spPr><a:ln w="{canvas.convert(1.25)}"><a:solidFill><a:srgbClr val="{ink[1:]}"/>'
        "</a:solidFill></a:ln></c:spPr></c:errBars>"
    )
    native_series._element.find(qn("c:cat")).addprevious(error_bars)
