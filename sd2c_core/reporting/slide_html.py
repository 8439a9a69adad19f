"""Draw a slide as HTML, for the report, the Present page and the Share page's preview alike.

The markup needs no stylesheet and no script. Every length in it is a share of the slide's width, so
the slide, with the text of its charts, grows and shrinks with the element that holds it.
"""

import base64
import math
from html import escape

from sd2c_core.findings import Chart, Deck, Slide, SlideTable
from sd2c_core.reporting.colours import pick_cluster_colours, pick_heat_colour
from sd2c_core.reporting.layout.shapes import (
    BULLET_INDENT,
    CELL_PADDING,
    LINE_SPACING,
    Block,
    Box,
    Grid,
    Paragraph,
    Picture,
    Plot,
    Shape,
    Stroke,
    Text,
)
from sd2c_core.reporting.layout.slide import Page, lay_out_chart, lay_out_page, list_pages
from sd2c_core.reporting.layout.style import (
    CONTENT_FRAME,
    CONTENT_ORNAMENT,
    COVER_FRAME,
    COVER_ORNAMENT,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    Style,
)

_FONTS = "Arial,'Liberation Sans',Helvetica,sans-serif"
"""The layout measures text for these."""
_JUSTIFY = {"top": "flex-start", "middle": "center", "bottom": "flex-end"}
_CHART_WIDTH, _CHART_ROW_HEIGHT = 620, 38


def render_slide_html(deck: Deck, slide: Slide) -> str:
    """Return any slide as HTML. One that is in the deck has its number there."""
    page = next((page for page in list_pages(deck) if page.slide == slide), Page(slide))
    return render_page_html(deck, page)


def render_page_html(deck: Deck, page: Page) -> str:
    """Return one page of the deck as HTML."""
    is_cover = page.slide.is_cover
    frame = COVER_FRAME if is_cover else CONTENT_FRAME
    ornament = Block(COVER_ORNAMENT if is_cover else CONTENT_ORNAMENT, frame.style.accent)
    return render_shapes_html(
        [ornament, *lay_out_page(deck, page, frame)],
        Box(0, 0, PAGE_WIDTH, PAGE_HEIGHT),
        frame.style.background,
        css_class="sd-slide",
        title_tag="h1" if is_cover else "h2",
    )


def render_chart_html(deck: Deck, chart: Chart) -> str:
    """Return a chart of bars by itself as HTML, as high as its rows need."""
    box = Box(0, 0, _CHART_WIDTH, _CHART_ROW_HEIGHT * (len(chart.labels) + 1))
    style = Style(cluster_colours=pick_cluster_colours(deck.evidence.run))
    shapes = lay_out_chart(chart, box, style, peers=[chart])
    return render_shapes_html(shapes, box, style.background, css_class="sd-chart")


def render_table_html(table: SlideTable) -> str:
    """Return a table by itself as HTML, which the page's stylesheet lays out."""
    rows = ["".join(f"<th>{escape(name)}</th>" for name in table.header)]
    for row in table.rows:
        cells = []
        for cell in row:
            css = f"background:{pick_heat_colour(cell.heat)}"
            css += ";color:#8a949e" * cell.is_grey + ";font-weight:700" * cell.is_marked
            cells.append(f'<td style="{css}">{escape(cell.text)}</td>')
        rows.append("".join(cells))
    return f'<table class="sd-grid"><tr>{"</tr><tr>".join(rows)}</tr></table>'


def render_shapes_html(
    shapes: list[Shape], canvas: Box, background: str, css_class: str, title_tag: str = "h2"
) -> str:
    """Return the shapes on a canvas of this shape, which takes all the width that it is given."""
    css = (
        f"container-type:inline-size;position:relative;--pt:{100 / canvas.width:.6f}cqw;"
        f"aspect-ratio:{canvas.width:g}/{canvas.height:g};"
        f"background:{background};font-family:{_FONTS};line-height:{LINE_SPACING};"
        "overflow-wrap:anywhere;print-color-adjust:exact"
    )
    markup = "".join(_render_shape(shape, title_tag) for shape in shapes)
    return f'<div class="{css_class}" style="{css}">{markup}</div>'


def _render_shape(shape: Shape, title_tag: str = "h2") -> str:
    match shape:
        case Text():
            return _render_text(shape, title_tag)
        case Block(box, colour, is_round):
            css = f"{_place(box)};background:{colour}" + ";border-radius:50%" * is_round
            return f'<div style="{css}"></div>'
        case Stroke((left, top), (right, bottom), colour, width):
            # The app's pages strip SVG, so a line is the border of a flat box that is turned.
            box = Box(left, top - width / 2, math.hypot(right - left, bottom - top), 0)
            turn = f"rotate:{math.atan2(bottom - top, right - left):.4f}rad;transform-origin:0 50%"
            border = f"border-top:{_scale(width)} solid {colour};box-sizing:border-box"
            return f'<div style="{_place(box)};{border};{turn}"></div>'
        case Picture(box, png, description):
            source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
            return f'<img style="{_place(box)}" alt="{escape(description)}" src="{source}">'
        case Grid():
            return _render_grid(shape)
        case Plot():
            return "".join(map(_render_shape, shape.marks))


def _render_text(text: Text, title_tag: str) -> str:
    css = (
        f"{_place(text.box)};display:flex;flex-direction:column;"
        f"justify-content:{_JUSTIFY[text.anchor]};text-align:{text.align}"
    )
    if text.fill:
        css += f";background:{text.fill}"
    tag = title_tag if text.role == "title" else "p"
    paragraphs = "".join(_render_paragraph(paragraph, tag) for paragraph in text.paragraphs)
    return f'<div style="{css}">{paragraphs}</div>'


def _render_paragraph(paragraph: Paragraph, tag: str) -> str:
    css = (
        f"font:inherit;letter-spacing:0;padding:0!important;{_format_font(paragraph)};"
        f"margin:{_scale(paragraph.space_before)} 0 0"
    )
    if paragraph.has_bullet:
        css += f" {BULLET_INDENT}em;display:list-item"
    return f'<{tag} style="{css}">{escape(paragraph.text)}</{tag}>'


def _render_grid(grid: Grid) -> str:
    rows = []
    for row, (cells, height) in enumerate(zip(grid.cells, grid.heights, strict=True)):
        tag = "td" if row else "th"
        markup = ""
        for column, ((paragraph, fill), width) in enumerate(zip(cells, grid.widths, strict=True)):
            css = (
                f"{_format_font(paragraph)};background:{fill};box-sizing:border-box;"
                f"width:{_scale(width)};padding:0 {_scale(CELL_PADDING)};border:0;"
                f"box-shadow:inset 0 -1px {Style().rule};"
                f"text-align:{'center' if column else 'left'}"
            )
            markup += f'<{tag} style="{css}">{escape(paragraph.text)}</{tag}>'
        rows.append(f'<tr style="height:{_scale(height)}">{markup}</tr>')
    css = f"{_place(grid.box)};table-layout:fixed;border-collapse:collapse"
    return f'<table style="{css}">{"".join(rows)}</table>'


def _format_font(paragraph: Paragraph) -> str:
    weight = 700 if paragraph.is_bold else 400
    return f"font-size:{_scale(paragraph.size)};font-weight:{weight};color:{paragraph.colour}"


def _place(box: Box) -> str:
    return (
        f"position:absolute;left:{_scale(box.left)};top:{_scale(box.top)};"
        f"width:{_scale(box.width)};height:{_scale(box.height)}"
    )


def _scale(length: float) -> str:
    """Return a length in points as a CSS length. The canvas defines a point by its own width."""
    return f"calc({length:.2f}*var(--pt))"
