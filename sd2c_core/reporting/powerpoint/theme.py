"""Read the colours and the font that a layout of a PowerPoint template gives its pages."""

import colorsys
import io
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from PIL import Image, UnidentifiedImageError
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from sd2c_core.reporting.colours import BLACK, WHITE, make_legible, measure_contrast, mix_colours
from sd2c_core.reporting.layout.style import MIN_MARK_CONTRAST, MIN_TEXT_CONTRAST, Style
from sd2c_core.reporting.layout.text_fit import Ruler

_COLOUR_TAGS = tuple(qn(f"a:{tag}") for tag in ("srgbClr", "schemeClr", "sysClr", "prstClr"))
_ACCENTS = [f"accent{number}" for number in range(1, 7)]
_NARROW_FONTS = ("Arial", "Helvetica", "Calibri", "Aptos", "Times New Roman")
_WIDE_FONT = Ruler(font_width=1.17)
"""Any other font is taken to be as wide as Verdana, so that no text outgrows its box."""
_MIN_BACKDROP_SHARE = 0.7
"""A shape that covers this share of the page counts as its background."""


@dataclass(frozen=True)
class Theme:
    """A Theme looks up what one python-pptx layout inherits from its master and theme."""

    layout: Any
    page_area: int

    @cached_property
    def style(self) -> Style:
        """Return the layout's background, with the theme's text and accent colours that suit it."""
        background = self._find_background()

        def choose(names: list[str], min_contrast: float) -> str:
            colours = [self.colours[name] for name in names]
            legible = (c for c in colours if measure_contrast(c, background) >= min_contrast)
            return next(legible, make_legible(colours[0], background, min_contrast))

        fonts = self._root.iterfind(f".//{qn('a:fontScheme')}/*/{qn('a:latin')}")
        is_narrow = all(
            font.get("typeface").removesuffix(" Light") in _NARROW_FONTS for font in fonts
        )
        return Style(
            background=background,
            ink=choose(["tx1", "bg1"], MIN_TEXT_CONTRAST),
            accent=choose(_ACCENTS, MIN_MARK_CONTRAST),
            ruler=Ruler() if is_narrow else _WIDE_FONT,
        )

    @cached_property
    def colours(self) -> dict[str, str]:
        """Return the theme's colours, by their own names and by their roles, such as "tx1"."""
        scheme = self._root.find(f".//{qn('a:clrScheme')}")
        named = {
            entry.tag.rpartition("}")[2]: _read_plain_colour(entry[0])
            for entry in scheme
            if len(entry) and entry[0].tag in _COLOUR_TAGS
        }
        overrides = self.layout.element.xpath("p:clrMapOvr/a:overrideClrMapping")
        roles = (overrides or self.layout.slide_master.element.xpath("p:clrMap"))[0].attrib
        return named | {role: named[name] for role, name in roles.items()}

    @cached_property
    def _root(self) -> Any:
        part = self.layout.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        return parse_xml(part.blob)

    def _find_background(self) -> str:
        """Return the mean colour of the topmost fill that covers the page."""
        owners = [self.layout, self.layout.slide_master]
        shows_master = self.layout.element.get("showMasterSp") not in ("0", "false")
        fills = [
            (fill, owner)
            for owner in (owners if shows_master else owners[:1])
            for shape in reversed(list(owner.shapes))
            if not shape.is_placeholder
            and (shape.width or 0) * (shape.height or 0) >= _MIN_BACKDROP_SHARE * self.page_area
            for fill in shape.element.xpath(
                "p:blipFill | p:spPr/a:solidFill | p:spPr/a:gradFill | p:spPr/a:blipFill"
                " | self::*[not(p:spPr/a:noFill)]/p:style/a:fillRef[@idx != 0]"
            )
        ]
        fills += [(fill, owner) for owner in owners for fill in owner.element.xpath(".//p:bg/*")]
        colours = (self._read_fill(fill, owner) for fill, owner in fills)
        return next(filter(None, colours), self.colours["bg1"])

    def _read_fill(self, fill: Any, owner: Any) -> str:
        """Return the mean colour of a solid, gradient or picture fill; blank if it is not known."""
        picture = fill.find(f".//{qn('a:blip')}")
        if picture is not None and picture.get(qn("r:embed")):
            return _average_picture(owner.part.related_part(picture.get(qn("r:embed"))).blob)
        colours = [self._read_colour(element) for element in fill.iter(*_COLOUR_TAGS)]
        mean = colours[0] if colours else ""
        for n_mixed, colour in enumerate(colours[1:], start=2):
            mean = mix_colours(mean, colour, 1 / n_mixed)
        return mean

    def _read_colour(self, element: Any) -> str:
        """Return a colour of the theme or a plain one, with any change to its lightness."""
        if element.tag == qn("a:schemeClr"):
            colour = self.colours[element.get("val")]
        else:
            colour = _read_plain_colour(element)
        channels = (channel / 255 for channel in bytes.fromhex(colour[1:]))
        hue, lightness, saturation = colorsys.rgb_to_hls(*channels)
        for change in element.iterchildren(qn("a:lumMod"), qn("a:lumOff")):
            amount = int(change.get("val")) / 100_000
            lightness = lightness * amount if change.tag == qn("a:lumMod") else lightness + amount
        changed = colorsys.hls_to_rgb(hue, min(max(lightness, 0), 1), saturation)
        return "#" + bytes(round(255 * channel) for channel in changed).hex().upper()


def _read_plain_colour(element: Any) -> str:
    if element.tag == qn("a:srgbClr"):
        return f"#{element.get('val').upper()}"
    if last_seen := element.get("lastClr"):
        return f"#{last_seen.upper()}"
    return BLACK if element.get("val") in ("black", "windowText") else WHITE


def _average_picture(content: bytes) -> str:
    """Return a picture's mean colour; blank if it is mostly clear, or is a vector drawing."""
    try:
        pixel = Image.open(io.BytesIO(content)).convert("RGBA").resize((1, 1), Image.Resampling.BOX)
    except (UnidentifiedImageError, OSError):
        return ""
    *channels, opacity = pixel.tobytes()
    return "#" + bytes(channels).hex().upper() if opacity > 127 else ""
