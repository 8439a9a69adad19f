"""Draw laid-out text, blocks, lines, pictures and tables on one PowerPoint page."""

import copy
import io
import re
from dataclasses import dataclass
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Emu

from sd2c_core.reporting.layout.shapes import (
    BULLET_INDENT,
    CELL_PADDING,
    Block,
    Box,
    Grid,
    Paragraph,
    Picture,
    Stroke,
    Text,
    TextRole,
)
from sd2c_core.reporting.powerpoint.template import Layout

_ILLEGAL_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_ALIGNMENTS = {"left": PP_ALIGN.LEFT, "center": PP_ALIGN.CENTER, "right": PP_ALIGN.RIGHT}
_ANCHORS = {"top": MSO_ANCHOR.TOP, "middle": MSO_ANCHOR.MIDDLE, "bottom": MSO_ANCHOR.BOTTOM}
_THEME_COLOURS = {
    "tx1": MSO_THEME_COLOR.TEXT_1,
    "bg1": MSO_THEME_COLOR.BACKGROUND_1,
    "accent1": MSO_THEME_COLOR.ACCENT_1,
}
_PLAIN_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
"""PowerPoint's id for "No Style, No Grid"."""


def clean_for_xml(text: str) -> str:
    """Return the text with a space for each character that XML cannot hold."""
    return _ILLEGAL_IN_XML.sub(" ", text)


@dataclass(frozen=True)
class Canvas:
    """A Canvas is a python-pptx slide, on which shapes are drawn in the layout's points."""

    native: Any
    layout: Layout
    scale: float
    """How many of the file's units (EMU) make one point."""

    def convert(self, length: float) -> Emu:
        """Return a length or a font size in the file's units."""
        return Emu(round(length * self.scale))

    def convert_box(self, box: Box) -> list[Emu]:
        """Return the left, top, width and height, in the order that python-pptx takes them."""
        return [self.convert(length) for length in (box.left, box.top, box.width, box.height)]

    def set_colour(self, native_colour: Any, colour: str) -> None:
        """Set a colour. One of the theme's is set by name, so that it follows a change of theme."""
        for role, theme_colour in _THEME_COLOURS.items():
            if self.layout.theme.colours[role] == colour:
                native_colour.theme_color = theme_colour
                return
        native_colour.rgb = RGBColor.from_string(colour[1:])

    def fill(self, native_shape: Any, colour: str) -> None:
        """Give anything that has a fill a solid one."""
        native_shape.fill.solid()
        self.set_colour(native_shape.fill.fore_color, colour)

    def add_text(self, text: Text) -> None:
        """Write the text in the layout's placeholder for its role, or else in a new text box."""
        shape, on_layout = self._find_placeholder(text.role)
        if shape is None:
            shape = self.native.shapes.add_textbox(*self.convert_box(text.box))
        elif text.role == "body":
            shape.left, shape.top, shape.width, shape.height = self.convert_box(text.box)
            shape.element.getparent().append(shape.element)  # It goes in front of any card.
        frame = shape.text_frame
        frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
        if text.fill:
            self.fill(shape, text.fill)
        # The template decides how its titles and footers look, apart from their size.
        if on_layout is not None and text.role != "body":
            for paragraph, native in _pair_paragraphs(frame, text.paragraphs):
                properties = self._add_run(native, paragraph)._r.rPr
                # LibreOffice sets the colour on the layout's sample text, which no page inherits.
                fills = on_layout.element.xpath("p:txBody/a:p[1]//a:solidFill")
                properties.extend(map(copy.deepcopy, fills[:1]))
        else:
            frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
            frame.vertical_anchor = _ANCHORS[text.anchor]
            self.write(frame, text.paragraphs, text.align)
        if text.role == "number" and text.paragraphs[0].text.isdigit():
            _make_number_field(frame.paragraphs[0].runs[0])

    def add_block(self, block: Block) -> None:
        """Add a flat shape with no outline."""
        kind = MSO_SHAPE.OVAL if block.is_round else MSO_SHAPE.RECTANGLE
        shape = self.native.shapes.add_shape(kind, *self.convert_box(block.box))
        _remove_theme_effects(shape)
        self.fill(shape, block.colour)

    def add_stroke(self, stroke: Stroke) -> None:
        """Add a straight line."""
        ends = map(self.convert, (*stroke.start, *stroke.end))
        shape = self.native.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *ends)
        _remove_theme_effects(shape)
        shape.line.width = self.convert(stroke.width)
        self.set_colour(shape.line.color, stroke.colour)

    def add_picture(self, picture: Picture) -> None:
        """Add a picture with its description."""
        box = self.convert_box(picture.box)
        shape = self.native.shapes.add_picture(io.BytesIO(picture.png), *box)
        shape.element.nvPicPr.cNvPr.set("descr", picture.description)

    def add_grid(self, grid: Grid) -> None:
        """Add a native table, with a thin line below each row."""
        box = self.convert_box(grid.box)
        table = self.native.shapes.add_table(len(grid.heights), len(grid.widths), *box).table
        table.horz_banding = False
        table._tbl.tblPr.find(qn("a:tableStyleId")).text = _PLAIN_TABLE_STYLE
        for column, width in zip(table.columns, grid.widths, strict=True):
            column.width = self.convert(width)
        rule = self.layout.frame.style.rule
        for row, height, cells in zip(table.rows, grid.heights, grid.cells, strict=True):
            row.height = self.convert(height)
            for index, (cell, (paragraph, fill)) in enumerate(zip(row.cells, cells, strict=True)):
                self.write(cell.text_frame, [paragraph], align="center" if index else "left")
                cell.margin_left = cell.margin_right = self.convert(CELL_PADDING)
                cell.margin_top = cell.margin_bottom = 0
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE
                self.fill(cell, fill)
                border = (
                    f'<a:lnB {nsdecls("a")} w="{self.convert(0.5)}">'
                    f'<a:solidFill><a:srgbClr val="{rule[1:]}"/></a:solidFill></a:lnB>'
                )
                cell._tc.tcPr.insert(0, parse_xml(border))

    def write(self, frame: Any, paragraphs: list[Paragraph], align: str) -> None:
        """Fill a python-pptx text frame with the paragraphs, in their own colours and spacing."""
        for paragraph, native in _pair_paragraphs(frame, paragraphs):
            native.alignment, native.line_spacing = _ALIGNMENTS[align], 1.0
            native.space_before, native.space_after = self.convert(paragraph.space_before), Emu(0)
            indent = self.convert(BULLET_INDENT * paragraph.size * paragraph.has_bullet)
            properties = native._p.get_or_add_pPr()
            properties.attrib.update({"marL": str(indent), "indent": str(-indent)})
            bullet = 'buChar char="•"' if paragraph.has_bullet else "buNone"
            properties.append(parse_xml(f"<a:{bullet} {nsdecls('a')}/>"))
            font = self._add_run(native, paragraph).font
            font.bold = paragraph.is_bold
            self.set_colour(font.color, paragraph.colour)

    def remove_empty_placeholders(self) -> None:
        """Remove the placeholders that got no text, which PowerPoint would show as prompts."""
        for shape in list(self.native.placeholders):
            if not (shape.has_text_frame and shape.text_frame.text):
                shape.element.getparent().remove(shape.element)

    def _find_placeholder(self, role: TextRole) -> tuple[Any, Any]:
        """Return the page's empty placeholder for a role and the layout's, or None for both."""
        on_layout = self.layout.placeholders.get(role)
        if on_layout is None and role == "subtitle":
            on_layout = self.layout.placeholders.get("body")
        if on_layout is None:
            return None, None
        if role in ("footer", "number"):
            # A new page gets its layout's other placeholders, but not those in the margin.
            self.native.shapes.clone_placeholder(on_layout)
            return self.native.shapes[-1], on_layout
        shape = self.native.placeholders[on_layout.placeholder_format.idx]
        return (None, None) if shape.text_frame.text else (shape, on_layout)

    def _add_run(self, native_paragraph: Any, paragraph: Paragraph) -> Any:
        run = native_paragraph.add_run()
        # An empty cell would be as high as a line of the default font.
        run.text = clean_for_xml(paragraph.text) or " "
        run.font.size = self.convert(paragraph.size)
        return run


def _pair_paragraphs(frame: Any, paragraphs: list[Paragraph]) -> list[tuple[Paragraph, Any]]:
    """Give a text frame, which starts with one, a native paragraph for each of ours."""
    for _ in paragraphs[1:]:
        frame.add_paragraph()
    return list(zip(paragraphs, frame.paragraphs, strict=False))


def _make_number_field(run: Any) -> None:
    """Turn a run into the field that PowerPoint renumbers when the slides are moved."""
    run._r.tag = qn("a:fld")
    run._r.attrib.update({"id": "{C1FF6DA9-008F-8B48-92A6-B652298478BF}", "type": "slidenum"})


def _remove_theme_effects(shape: Any) -> None:
    """Keep the theme from giving a new shape an outline and a shadow."""
    shape.element.remove(shape.element.find(qn("p:style")))
