"""Say how a page looks before anything is put on it: its colours, and where its parts stand."""

from dataclasses import dataclass, field

from sd2c_core.findings import ChartSeries
from sd2c_core.reporting.colours import (
    INK,
    ROLE_COLOURS,
    WHITE,
    make_legible,
    mix_colours,
)
from sd2c_core.reporting.layout.shapes import Box
from sd2c_core.reporting.layout.text_fit import Ruler

PAGE_WIDTH, PAGE_HEIGHT = 960, 540
MIN_TEXT_CONTRAST, MIN_MARK_CONTRAST = 4.5, 1.8


@dataclass(frozen=True)
class Style:
    """A Style holds a page's three main colours, derives the others, and measures its font."""

    background: str = WHITE
    ink: str = INK
    accent: str = ROLE_COLOURS["accent"]
    ruler: Ruler = Ruler()
    cluster_colours: list[str] = field(default_factory=list)
    """By the clusters' positions."""

    @property
    def quiet(self) -> str:
        """Return the colour of small print."""
        return self.make_text_colour(mix_colours(self.ink, self.background, 0.3))

    @property
    def rule(self) -> str:
        """Return the colour of thin lines."""
        return mix_colours(self.background, self.ink, 0.16)

    @property
    def card(self) -> str:
        """Return the faint colour behind a key figure, a quote or a table's header."""
        return mix_colours(self.background, self.ink, 0.055)

    def resolve_colour(self, colour: str | int) -> str:
        """Return the colour of a bar or a dot, given as a role or as a cluster's position."""
        if colour == "pale":
            return mix_colours(self.background, self.ink, 0.32)
        if isinstance(colour, int):
            wanted = self.cluster_colours[colour]
        else:
            wanted = self.accent if colour == "accent" else ROLE_COLOURS[colour]
        return make_legible(wanted, self.background, MIN_MARK_CONTRAST)

    def resolve_series_colours(self, series: ChartSeries) -> list[str]:
        """Return each value's colour, toned down if the lines of intervals are drawn over it."""
        colours = [self.resolve_colour(colour) for colour in series.colours]
        if any(series.intervals):
            toned = [make_legible(colour, self.ink, MIN_TEXT_CONTRAST) for colour in colours]
            return [make_legible(colour, self.background, MIN_MARK_CONTRAST) for colour in toned]
        return colours

    def make_text_colour(self, colour: str) -> str:
        """Return the colour, made darker or lighter if text in it could not be read."""
        return make_legible(colour, self.background, MIN_TEXT_CONTRAST)


@dataclass(frozen=True)
class Frame:
    """A Frame says where a page's title, body, footer and number stand."""

    title: Box
    body: Box
    """On the cover, this holds the subtitle."""
    footer: Box | None
    number: Box | None
    style: Style
    title_size: float = 28
    """The largest size of the title."""
    has_capital_title: bool = False


CONTENT_FRAME = Frame(
    title=Box(48, 32, 864, 62),
    body=Box(48, 106, 864, 394),
    footer=Box(48, 508, 810, 24),
    number=Box(868, 508, 44, 24),
    style=Style(),
)
COVER_FRAME = Frame(
    title=Box(84, 90, 792, 200),
    body=Box(84, 334, 792, 150),
    footer=None,
    number=None,
    style=Style(background="#0B3954", ink=WHITE, accent="#56B4E9"),
    title_size=44,
)
CONTENT_ORNAMENT = Box(0, 0, PAGE_WIDTH, 7)
COVER_ORNAMENT = Box(84, 308, 96, 6)
"""The two ornaments are bars in the accent colour, on pages that have no template of the user's."""
