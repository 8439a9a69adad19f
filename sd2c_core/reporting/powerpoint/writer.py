"""Write a deck's slides and appendix into a template."""

import io

from sd2c_core.findings import Deck, Lines, Slide
from sd2c_core.reporting.layout.shapes import Block, Grid, Picture, Plot, Shape, Stroke, Text
from sd2c_core.reporting.layout.slide import lay_out_page, list_pages
from sd2c_core.reporting.powerpoint.canvas import Canvas, clean_for_xml
from sd2c_core.reporting.powerpoint.charts import add_plot
from sd2c_core.reporting.powerpoint.default_template import build_default_template
from sd2c_core.reporting.powerpoint.template import Layout, Template, open_template

_MAX_TITLE_PROPERTY_LENGTH = 250


def render_powerpoint(deck: Deck, template_file: bytes | None = None) -> bytes:
    """Return the deck as a .pptx file, in the user's template if its content is given."""
    template = open_template(template_file) if template_file else build_default_template()
    presentation = template.presentation
    properties = presentation.core_properties
    properties.title = clean_for_xml(deck.slides[0].title)[:_MAX_TITLE_PROPERTY_LENGTH]
    properties.author = properties.last_modified_by = properties.comments = ""
    for page in list_pages(deck, template.content.frame):
        layout = _choose_layout(template, page.slide)
        canvas = Canvas(presentation.slides.add_slide(layout.native), layout, template.scale)
        for shape in lay_out_page(deck, page, layout.frame):
            _draw_shape(canvas, shape)
        canvas.remove_empty_placeholders()
    content = io.BytesIO()
    presentation.save(content)
    return content.getvalue()


def _choose_layout(template: Template, slide: Slide) -> Layout:
    if slide.is_cover:
        return template.cover
    is_text = all(isinstance(panel.content, Lines) for panel in slide.panels)
    return template.text if is_text else template.content


def _draw_shape(canvas: Canvas, shape: Shape) -> None:
    match shape:
        case Text():
            canvas.add_text(shape)
        case Block():
            canvas.add_block(shape)
        case Stroke():
            canvas.add_stroke(shape)
        case Picture():
            canvas.add_picture(shape)
        case Grid():
            canvas.add_grid(shape)
        case Plot():
            add_plot(canvas, shape)
