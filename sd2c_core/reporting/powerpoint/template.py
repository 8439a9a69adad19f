"""Open a PowerPoint template, and find the layouts and the room that it has for SD2C's slides."""

import io
import zipfile
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.util import Centipoints

from sd2c_core.base.errors import SD2CError, explain_errors
from sd2c_core.reading import limits
from sd2c_core.reporting.layout.shapes import Box, TextRole
from sd2c_core.reporting.layout.style import PAGE_HEIGHT, Frame
from sd2c_core.reporting.powerpoint.theme import Theme

ROLE_OF_PLACEHOLDER: dict[Any, TextRole] = {
    PP_PLACEHOLDER.TITLE: "title",
    PP_PLACEHOLDER.CENTER_TITLE: "title",
    PP_PLACEHOLDER.SUBTITLE: "subtitle",
    PP_PLACEHOLDER.BODY: "body",
    PP_PLACEHOLDER.OBJECT: "body",
    PP_PLACEHOLDER.FOOTER: "footer",
    PP_PLACEHOLDER.SLIDE_NUMBER: "number",
}
_MARGINAL_PLACEHOLDERS = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
_MIN_PAGE_WIDTH = 720
_MIN_BODY_WIDTH, _MIN_BODY_HEIGHT = 400, 240
_MARGIN, _GAP = 40, 8
_DEFAULT_MARGINS = {"lIns": 91440, "tIns": 45720, "rIns": 91440, "bIns": 45720}
"""A text box has these inner margins, in EMU, unless it sets its own."""
_CONTENT_TYPES_FILE = "[Content_Types].xml"
_DESCRIPTION_FILES = ("/docProps/core", "/docProps/app", "/docProps/thumbnail")
"""These hold a file's author, its slides' titles and a picture of the first slide."""
_HOW_TO_MEND = "Save it from PowerPoint as a .pptx or .potx file without a password or macros."


@dataclass(frozen=True)
class Layout:
    """A Layout is one of a template's layouts, with the frame that it gives a page."""

    native: Any
    frame: Frame
    theme: Theme

    @cached_property
    def placeholders(self) -> dict[TextRole, Any]:
        """Return the layout's placeholders by their roles."""
        return find_placeholders(self.native)


@dataclass(frozen=True)
class Template:
    """A Template is a presentation without slides, and the layouts to use of it."""

    presentation: Any
    scale: float
    """How many of the file's units (EMU) make one point of SD2C's page."""
    cover: Layout
    content: Layout
    """For slides whose body SD2C draws."""
    text: Layout
    """For slides whose body is one list, which goes into the layout's placeholder."""


def clean_template(content: bytes, name: str) -> bytes:
    """Return the template as a .pptx file without slides, or raise SD2CError if it cannot serve."""
    cleaned = io.BytesIO()
    open_template(content, name).presentation.save(cleaned)
    return cleaned.getvalue()


def open_template(content: bytes, name: str = "The template") -> Template:
    """Open a .pptx or .potx file and drop its slides, or raise SD2CError if it cannot serve."""
    with explain_errors(f'"{name}" cannot serve as a template'):
        presentation = Presentation(_convert_to_pptx(content, name))
        _drop_slides(presentation)
        return find_layouts(presentation, name)


def find_layouts(presentation: Any, name: str) -> Template:
    """Choose the presentation's layouts for the cover and the other slides, and measure them."""
    width, height = presentation.slide_width, presentation.slide_height
    scale = min(height / PAGE_HEIGHT, width / _MIN_PAGE_WIDTH)
    page = Box(0, 0, width / scale, height / scale)
    titled = [
        layout
        for master in presentation.slide_masters
        for layout in master.slide_layouts
        if "title" in find_placeholders(layout)
    ]

    def describe(native: Any) -> Layout:
        theme = Theme(native, page_area=width * height)
        return Layout(native, _measure_frame(native, theme, page, scale), theme)

    covers = [layout for layout in titled if _is_cover(layout)]
    roomy = [
        layout
        for layout in map(describe, titled)
        if layout.frame.body.width >= _MIN_BODY_WIDTH
        and layout.frame.body.height >= _MIN_BODY_HEIGHT
    ]
    if not roomy:
        raise SD2CError(
            f'"{name}" cannot serve as a template: it has no layout with a title and room for a '
            'chart. Add one, such as "Title Only", under View > Slide Master in PowerPoint.'
        )
    # Of layouts that are equally plain, the first is taken, since the usual ones come first.
    content = min(
        roomy,
        key=lambda layout: (_is_cover(layout.native), _count_content_placeholders(layout.native)),
    )
    with_body = (
        layout
        for layout in roomy
        if _count_content_placeholders(layout.native) == 1
        and layout.native.slide_master == content.native.slide_master
        and "body" in layout.placeholders
        and layout.frame.style == content.frame.style
    )
    cover = describe(covers[0]) if covers else content
    return Template(presentation, scale, cover, content, text=next(with_body, content))


def find_placeholders(owner: Any) -> dict[TextRole, Any]:
    """Return the largest placeholder of each role on a master or a layout."""
    by_size = sorted(owner.placeholders, key=lambda shape: (shape.width or 0) * (shape.height or 0))
    return {
        ROLE_OF_PLACEHOLDER[shape.placeholder_format.type]: shape
        for shape in by_size
        if shape.placeholder_format.type in ROLE_OF_PLACEHOLDER and shape.width and shape.height
    }


def _convert_to_pptx(content: bytes, name: str) -> io.BytesIO:
    """Return the file with a presentation's content type, which is all that a .potx file lacks."""
    refusal = SD2CError(f'"{name}" is not a PowerPoint file that SD2C can read. {_HOW_TO_MEND}')
    if not zipfile.is_zipfile(io.BytesIO(content)):
        raise refusal
    converted = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(converted, "w") as target:
        limits.check_archive(source, name)
        if _CONTENT_TYPES_FILE not in source.namelist():
            raise refusal
        wanted = CONTENT_TYPE.PML_PRESENTATION_MAIN.encode()
        types = source.read(_CONTENT_TYPES_FILE)
        types = types.replace(CONTENT_TYPE.PML_TEMPLATE_MAIN.encode(), wanted)
        if wanted not in types:
            raise refusal
        for member in source.namelist():
            target.writestr(member, types if member == _CONTENT_TYPES_FILE else source.read(member))
    return converted


def _drop_slides(presentation: Any) -> None:
    """Remove the sample slides, and all that lists or pictures them."""
    listings = "p:sldIdLst/* | p:custShowLst | p:extLst/p:ext[*[local-name() = 'sectionLst']]"
    for element in presentation.element.xpath(listings):
        element.getparent().remove(element)
    unwanted = (RELATIONSHIP_TYPE.SLIDE, RELATIONSHIP_TYPE.VIEW_PROPS)
    for key, relationship in list(presentation.part.rels.items()):
        if relationship.reltype in unwanted:
            presentation.part.rels.pop(key)
    package = presentation.part.package
    for relationship in list(package.iter_rels()):
        if not relationship.is_external and relationship.target_part.partname.startswith(
            _DESCRIPTION_FILES
        ):
            package.drop_rel(relationship.rId)


def _is_cover(layout: Any) -> bool:
    kinds = {shape.placeholder_format.type for shape in layout.placeholders}
    return layout.element.get("type") == "title" or PP_PLACEHOLDER.CENTER_TITLE in kinds


def _count_content_placeholders(layout: Any) -> int:
    """Return how many placeholders the layout has besides its title and those in its margin."""
    kinds = (shape.placeholder_format.type for shape in layout.placeholders)
    return sum(kind not in _MARGINAL_PLACEHOLDERS for kind in kinds) - 1


def _measure_frame(layout: Any, theme: Theme, page: Box, scale: float) -> Frame:
    """Return where the layout has its placeholders, and how its title is set."""

    def measure(shape: Any) -> Box:
        """Return the part of a placeholder that is inside its margins."""
        role = ROLE_OF_PLACEHOLDER[shape.placeholder_format.type]
        inherited = on_master.get("body" if role == "subtitle" else role)
        margins = dict(_DEFAULT_MARGINS)
        for owner in (inherited, shape):
            if owner is not None:
                for properties in owner.element.xpath("p:txBody/a:bodyPr"):
                    margins = {side: int(properties.get(side, n)) for side, n in margins.items()}
        lengths = shape.left, shape.top, shape.width, shape.height
        box = Box(*(length / scale for length in lengths))
        return box.trim(*(margin / scale for margin in margins.values()))

    on_master = find_placeholders(layout.slide_master)
    placeholders = find_placeholders(layout)
    boxes = {role: measure(shape) for role, shape in placeholders.items()}
    title = boxes["title"]
    below_title = page.trim(title.left, title.bottom + _GAP, page.right - title.right, _MARGIN)
    if _is_cover(layout):
        body = boxes.get("subtitle") or boxes.get("body") or below_title
    else:
        # The master's body shows which part of the page its logos and bands leave free.
        bodies = [placeholders.get("body"), on_master.get("body")]
        body = next((measure(shape) for shape in bodies if shape is not None), below_title)
        if body.overlaps(title):
            body = body.trim(top=title.bottom + _GAP - body.top)
        for box in filter(None, (boxes.get("footer"), boxes.get("number"))):
            if body.overlaps(box) and box.top > page.height / 2:
                body = body.trim(bottom=body.bottom - box.top + _GAP)

    def read_title_setting(name: str, default: str) -> str:
        path = f"a:lvl1pPr/a:defRPr/@{name}"
        master = layout.slide_master.element
        settings = [
            *placeholders["title"].element.xpath(f"p:txBody/a:lstStyle/{path}"),
            *master.xpath(f".//p:sp[.//p:ph/@type = 'title']/p:txBody/a:lstStyle/{path}"),
            *master.xpath(f"p:txStyles/p:titleStyle/{path}"),
        ]
        return str(settings[0]) if settings else default

    return Frame(
        title=title,
        body=body,
        footer=boxes.get("footer"),
        number=boxes.get("number"),
        style=theme.style,
        title_size=Centipoints(int(read_title_setting("sz", default="2800"))) / scale,
        has_capital_title=read_title_setting("cap", default="none") != "none",
    )
