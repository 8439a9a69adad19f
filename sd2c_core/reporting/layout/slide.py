"""Divide a page among a slide's title, key figures, panels, comment, small print and footer."""

from dataclasses import dataclass, replace
from itertools import groupby

from sd2c_core.findings import (
    Chart,
    Deck,
    DocumentMap,
    KeyFigure,
    Line,
    Lines,
    Panel,
    Quotes,
    Slide,
    SlideTable,
)
from sd2c_core.reporting.colours import pick_cluster_colours
from sd2c_core.reporting.layout.bars import fit_bars, lay_out_bars
from sd2c_core.reporting.layout.document_map import build_audience_scene, lay_out_map
from sd2c_core.reporting.layout.line_chart import lay_out_line_chart
from sd2c_core.reporting.layout.lists import lay_out_lines, lay_out_quotes
from sd2c_core.reporting.layout.shapes import Block, Box, Paragraph, Shape, Stroke, Text
from sd2c_core.reporting.layout.style import CONTENT_FRAME, Frame, Style
from sd2c_core.reporting.layout.table import lay_out_table, split_table
from sd2c_core.reporting.layout.text_fit import Ruler, choose_size

_GAP, _COLUMN_GAP, _CARD_PADDING = 12, 32, 14
_TAG_WIDTH, _TAG_HEIGHT = 76, 16
_MIN_FOOTER_SIZE = 9
_COVER_LINE_SIZE = 32
"""The cover's title shrinks as far as this, if it then fits on one line."""


@dataclass(frozen=True)
class Page:
    """A Page is a slide with its place in the deck."""

    slide: Slide
    number: str = ""
    """Such as "3", or "A2" in the appendix. It is blank for a slide outside the deck."""
    is_in_appendix: bool = False


def list_pages(deck: Deck, frame: Frame = CONTENT_FRAME) -> list[Page]:
    """Return the deck's slides and then its appendix, each numbered from 1.

    A table takes as many pages as it needs in this frame, and pages that share a title say so.
    """
    parts = [part for slide in deck.appendix for part in _split_slide(deck, slide, frame)]
    appendix: list[Slide] = []
    for title, group in groupby(parts, key=lambda slide: slide.title):
        slides = list(group)
        if len(slides) > 1 and not slides[0].key:
            slides = [
                replace(slide, title=f"{title} ({number} of {len(slides)})")
                for number, slide in enumerate(slides, start=1)
            ]
        appendix += slides
    return [
        *(Page(slide, str(number)) for number, slide in enumerate(deck.slides, start=1)),
        *(
            Page(slide, f"A{number}", is_in_appendix=True)
            for number, slide in enumerate(appendix, start=1)
        ),
    ]


def _split_slide(deck: Deck, slide: Slide, frame: Frame) -> list[Slide]:
    """Return a slide of the appendix as several, if its table would be too small on one."""
    match slide.panels:
        case [Panel(content=SlideTable() as table, heading="")]:
            _, body = _lay_out_appendix_tag(frame)
            _, body = _lay_out_footer(deck.footer, "", frame, body)
            _, body = _lay_out_notes(slide.comment, slide.detail, body, frame.style)
            parts = split_table(table, body, frame.style)
            return [replace(slide, panels=[Panel(part)]) for part in parts]
    return [slide]


def lay_out_page(deck: Deck, page: Page, frame: Frame) -> list[Shape]:
    """Return the page's shapes, in the order in which they are read and drawn."""
    slide = page.slide
    style = replace(frame.style, cluster_colours=pick_cluster_colours(deck.evidence.run))
    title = _lay_out_title(slide, frame)
    if slide.is_cover:
        return [title, _lay_out_subtitle(slide, frame)]

    body = frame.body
    above: list[Shape] = []
    if page.is_in_appendix:
        tag, body = _lay_out_appendix_tag(frame)
        above.append(tag)
    footer, body = _lay_out_footer(deck.footer, page.number, frame, body)
    panels, detail = slide.panels, slide.detail
    if not panels and detail:
        panels, detail = [Panel(Lines([Line(text) for text in detail.splitlines() if text]))], ""
    notes, body = _lay_out_notes(slide.comment, detail, body, style)
    if slide.figures:
        figures, body = _lay_out_figures(slide.figures, body, style, is_alone=not panels)
        above += figures
    return [title, *above, *_lay_out_panels(deck, panels, body, style), *notes, *footer]


def lay_out_chart(chart: Chart, box: Box, style: Style, peers: list[Chart]) -> list[Shape]:
    """Return a chart's shapes. Bars are spaced as those of the `peers` of the same kind are."""
    if not chart.labels:
        return []
    if chart.kind == "lines":
        return lay_out_line_chart(chart, box, style)
    charts = [peer for peer in peers if peer.kind == chart.kind and peer.labels]
    spacing = fit_bars(charts, box, style, largest=16)
    return lay_out_bars(chart, box, style, spacing)


def _fit_paragraph(paragraph: Paragraph, box: Box, ruler: Ruler) -> Paragraph:
    """Return the paragraph at its own size, or else at the largest at which it fits the box."""

    def fits(size: float) -> bool:
        return ruler.measure_height([replace(paragraph, size=size)], box.width) <= box.height

    return replace(paragraph, size=choose_size(paragraph.size, fits))


def _lay_out_title(slide: Slide, frame: Frame) -> Text:
    # Most titles are sentences of two lines, so a short one is no larger than those can be.
    largest = frame.title_size if slide.is_cover else min(frame.title_size, 24)
    shown = slide.title.upper() if frame.has_capital_title else slide.title
    if slide.is_cover and largest > _COVER_LINE_SIZE:
        width = frame.style.ruler.measure_width(shown, size=1, is_bold=True)
        if _COVER_LINE_SIZE * width <= frame.title.width:
            largest = min(largest, frame.title.width / width)
    title = Paragraph(shown, largest, frame.style.ink, is_bold=True)
    title = replace(_fit_paragraph(title, frame.title, frame.style.ruler), text=slide.title)
    return Text(frame.title, [title], anchor="bottom" if slide.is_cover else "middle", role="title")


def _lay_out_subtitle(slide: Slide, frame: Frame) -> Text:
    lines = [line for line in (*slide.detail.splitlines(), slide.comment) if line]

    def write(size: float) -> list[Paragraph]:
        return [Paragraph(line, size, frame.style.ink, space_before=size / 4) for line in lines]

    box, ruler = frame.body, frame.style.ruler
    size = choose_size(20, lambda size: ruler.measure_height(write(size), box.width) <= box.height)
    return Text(box, write(size), role="subtitle")


def _lay_out_appendix_tag(frame: Frame) -> tuple[Text, Box]:
    """Return the tag that marks the appendix, above the title if there is room, and the body."""
    style, body = frame.style, frame.body
    box = Box(frame.title.left, frame.title.top - _TAG_HEIGHT, _TAG_WIDTH, _TAG_HEIGHT)
    if box.top < 0:
        box, body = replace(box, left=body.left, top=body.top), body.trim(top=_TAG_HEIGHT + 4)
    word = Paragraph("APPENDIX", 10, style.background, is_bold=True)
    return Text(box, [word], align="center", anchor="middle", fill=style.quiet), body


def _lay_out_footer(text: str, number: str, frame: Frame, body: Box) -> tuple[list[Shape], Box]:
    """Return the footer and the page's number, and what is left of the body.

    Where a template has too little room for either, it takes a strip of the body.
    """
    style = frame.style
    footer, strip = Paragraph(text, 10, style.quiet), body.take_bottom(24)
    fitted = _fit_paragraph(footer, frame.footer, style.ruler) if frame.footer else footer
    if frame.footer and fitted.size >= _MIN_FOOTER_SIZE:
        footer_text = Text(frame.footer, [fitted], anchor="middle", role="footer")
    else:
        box = strip.trim(right=44)
        footer_text = Text(box, [_fit_paragraph(footer, box, style.ruler)], anchor="bottom")
    paragraphs = [Paragraph(number, 10, style.quiet)]
    if frame.number:
        number_text = Text(frame.number, paragraphs, "right", "middle", role="number")
    else:
        number_text = Text(strip.trim(left=strip.width - 40), paragraphs, "right", "bottom")
    if not (footer_text.role and number_text.role):
        body = body.trim(bottom=strip.height + 4)
    return [footer_text, number_text], body


def _lay_out_notes(comment: str, detail: str, body: Box, style: Style) -> tuple[list[Shape], Box]:
    """Return the user's comment above the small print, and what is left of the body above them."""
    shapes: list[Shape] = []
    for note in (
        Paragraph(detail, 12, style.quiet),
        Paragraph(comment, 16, style.make_text_colour(style.accent), is_bold=True),
    ):
        if note.text:
            fitted = _fit_paragraph(note, body.take_top(0.22 * body.height), style.ruler)
            height = style.ruler.measure_height([fitted], body.width)
            shapes.insert(0, Text(body.take_bottom(height), [fitted], anchor="bottom"))
            body = body.trim(bottom=height + _GAP)
    return shapes, body


def _lay_out_figures(
    figures: list[KeyFigure], body: Box, style: Style, is_alone: bool
) -> tuple[list[Shape], Box]:
    """Return the key figures as a row of cards, and what is left of the body below them."""
    ruler = style.ruler
    gap = _COLUMN_GAP if len(figures) == 2 else _GAP  # Two cards line up with two panels.
    width = body.split_columns(len(figures), gap)[0].width - 2 * _CARD_PADDING
    values = [figure.value for figure in figures]
    value_size = choose_size(
        44 if is_alone else 28,
        lambda size: size <= 16 or ruler.measure_widest(values, size, is_bold=True) <= width,
    )

    def write(figure: KeyFigure, caption_size: float) -> list[Paragraph]:
        colour = style.make_text_colour(style.resolve_colour(figure.colour))
        return [
            Paragraph(figure.value, value_size, colour, is_bold=True),
            Paragraph(figure.caption, caption_size, style.ink, space_before=1),
        ]

    def measure(caption_size: float) -> float:
        return max(ruler.measure_height(write(figure, caption_size), width) for figure in figures)

    room = body.height - 2 * _CARD_PADDING if is_alone else 0.22 * body.height
    caption_size = choose_size(
        20 if is_alone else 13, lambda size: size <= 11 or measure(size) <= room
    )
    height = body.height if is_alone else measure(caption_size) + 1.4 * _CARD_PADDING
    margin = (height - measure(caption_size)) / 2
    shapes: list[Shape] = []
    cards = body.take_top(height).split_columns(len(figures), gap)
    for figure, card in zip(figures, cards, strict=True):
        box = card.trim(left=_CARD_PADDING, top=margin, right=_CARD_PADDING)
        shapes += [Block(card, style.card), Text(box, write(figure, caption_size))]
    return shapes, body.trim(top=height + 1.3 * _GAP)


def _lay_out_panels(deck: Deck, panels: list[Panel], body: Box, style: Style) -> list[Shape]:
    """Return the panels side by side, each below its heading."""
    if not panels:
        return []
    columns = body.split_columns(len(panels), _COLUMN_GAP)
    headings = [Paragraph(panel.heading, 14, style.ink, is_bold=True) for panel in panels]
    heading_height = max(style.ruler.measure_height([text], columns[0].width) for text in headings)
    charts = [panel.content for panel in panels if isinstance(panel.content, Chart)]
    text_size = 20 if len(panels) == 1 else 18
    shapes: list[Shape] = []
    for panel, heading, column in zip(panels, headings, columns, strict=True):
        if heading.text:
            y = column.top + heading_height + 4
            shapes += [
                Text(column.take_top(heading_height), [heading], anchor="bottom"),
                Stroke((column.left, y), (column.right, y), style.quiet),
            ]
        box = column.trim(top=heading_height + _GAP if heading_height else 0)
        match panel.content:
            case Chart() as chart:
                shapes += lay_out_chart(chart, box, style, peers=charts)
            case SlideTable() as table:
                shapes.append(lay_out_table(table, box, style))
            case Lines(items=lines) if lines:
                shapes += lay_out_lines(lines, box, style, largest=text_size)
            case Quotes(items=quotes) if quotes:
                shapes += lay_out_quotes(quotes, box, style, largest=text_size)
            case DocumentMap():
                shapes += lay_out_map(build_audience_scene(deck.evidence), box, style)
    return shapes
