"""Build SD2C's own PowerPoint template, which looks as the report's slides do.

It is python-pptx's template with SD2C's size, theme and placeholders, so that a slide which the
user adds in PowerPoint matches the others.
"""

from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from sd2c_core.reporting.colours import PALETTE
from sd2c_core.reporting.layout.shapes import Box
from sd2c_core.reporting.layout.style import (
    CONTENT_FRAME,
    CONTENT_ORNAMENT,
    COVER_FRAME,
    COVER_ORNAMENT,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    Frame,
)
from sd2c_core.reporting.powerpoint.template import Template, find_layouts, find_placeholders

_COVER_LAYOUT = "Title Slide"
_KEPT_LAYOUTS = (_COVER_LAYOUT, "Title and Content", "Title Only")
_ORNAMENT_ID = 100


def build_default_template() -> Template:
    """Return a wide template with a cover, a layout for a list, and one with only a title."""
    presentation = Presentation()
    presentation.slide_width, presentation.slide_height = Pt(PAGE_WIDTH), Pt(PAGE_HEIGHT)
    presentation.element.sldSz.attrib.pop("type")
    master = presentation.slide_master
    _set_theme(master)
    for layout in list(master.slide_layouts):
        if layout.name not in _KEPT_LAYOUTS:
            master.slide_layouts.remove(layout)
    for owner in (master, *master.slide_layouts):
        for date in owner.element.xpath(".//p:sp[.//p:ph/@type = 'dt']"):
            date.getparent().remove(date)
    _style_placeholders(master, CONTENT_FRAME)
    _add_ornament(master, CONTENT_ORNAMENT, CONTENT_FRAME.style.accent)

    cover = master.slide_layouts.get_by_name(_COVER_LAYOUT)
    cover.element.set("showMasterSp", "0")
    cover.background.fill.solid()
    cover.background.fill.fore_color.rgb = RGBColor.from_string(COVER_FRAME.style.background[1:])
    _style_placeholders(cover, COVER_FRAME)
    _add_ornament(cover, COVER_ORNAMENT, COVER_FRAME.style.accent)
    return find_layouts(presentation, name="SD2C's template")


def _set_theme(master: Any) -> None:
    part = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme = parse_xml(part.blob)
    colours = {"dk1": CONTENT_FRAME.style.ink, "dk2": COVER_FRAME.style.background}
    colours |= {f"accent{number}": PALETTE[number - 1] for number in range(1, 7)}
    for name, colour in colours.items():
        entry = theme.find(f".//{qn('a:clrScheme')}/{qn(f'a:{name}')}")
        entry[:] = [parse_xml(f'<a:srgbClr {nsdecls("a")} val="{colour[1:]}"/>')]
    for font in theme.iterfind(f".//{qn('a:fontScheme')}/*/{qn('a:latin')}"):
        font.set("typeface", "Arial")
    # python-pptx's parts for themes have no public way to be changed.
    part._blob = serialize_part_xml(theme)


def _style_placeholders(owner: Any, frame: Frame) -> None:
    """Move a master's or a layout's placeholders into the frame, and set their text."""
    ink, quiet, is_cover = frame.style.ink, frame.style.quiet, frame is COVER_FRAME
    settings = {
        "title": (frame.title, frame.title_size, ink, "l", "b" if is_cover else "ctr"),
        "subtitle": (frame.body, 20, ink, "l", "t"),
        "body": (frame.body, 20, ink, "l", "t"),
        "footer": (frame.footer, 10, quiet, "l", "ctr"),
        "number": (frame.number, 10, quiet, "r", "ctr"),
    }
    for role, shape in find_placeholders(owner).items():
        box, size, colour, align, anchor = settings[role]
        if box is None:
            continue
        shape.left, shape.top = Pt(box.left), Pt(box.top)
        shape.width, shape.height = Pt(box.width), Pt(box.height)
        shape.element.txBody.bodyPr.attrib.update(
            {"anchor": anchor, "lIns": "0", "rIns": "0", "tIns": "0", "bIns": "0"}
        )
        no_bullet = "<a:buNone/>" if role == "subtitle" else ""
        indent = 'marL="0" indent="0"' if role == "subtitle" else ""
        shape.element.txBody.find(qn("a:lstStyle"))[:] = [
            parse_xml(
                f'<a:lvl1pPr {nsdecls("a")} {indent} algn="{align}">{no_bullet}'
                f'<a:defRPr sz="{round(100 * size)}" b="{int(role == "title")}">'
                f"{_format_fill(colour)}</a:defRPr></a:lvl1pPr>"
            )
        ]


def _add_ornament(owner: Any, box: Box, colour: str) -> None:
    """Add a bar to a master or a layout, which python-pptx has no method for."""
    owner.element.cSld.spTree.insert_element_before(
        parse_xml(
            f'<p:sp {nsdecls("p", "a")}><p:nvSpPr><p:cNvPr id="{_ORNAMENT_ID}" name="Bar"/>'
            '<p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr><p:spPr><a:xfrm>'
            f'<a:off x="{Pt(box.left)}" y="{Pt(box.top)}"/>'
            f'<a:ext cx="{Pt(box.width)}" cy="{Pt(box.height)}"/></a:xfrm>'
            f'<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>{_format_fill(colour)}</p:spPr></p:sp>'
        ),
        "p:extLst",
    )


def _format_fill(colour: str) -> str:
    return f'<a:solidFill><a:srgbClr val="{colour[1:]}"/></a:solidFill>'
