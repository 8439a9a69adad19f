"""Define the shapes of a laid-out slide. Lengths are in points, and colours are "#RRGGBB"."""

from dataclasses import dataclass, field, replace
from typing import Literal

from sd2c_core.findings import Chart

Point = tuple[float, float]
TextRole = Literal["", "title", "subtitle", "body", "footer", "number"]
"""The placeholder of a PowerPoint layout in which a text belongs, if any."""
LINE_SPACING = 1.2
BULLET_INDENT = 1.1
"""This is a multiple of the font size."""
CELL_PADDING = 6


@dataclass(frozen=True)
class Box:
    """A Box is a rectangle, measured from the top left corner of the page."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        """Return the position of the right edge."""
        return self.left + self.width

    @property
    def bottom(self) -> float:
        """Return the position of the bottom edge."""
        return self.top + self.height

    def trim(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        """Return the box with these lengths taken off its sides; at least one point is left."""
        width, height = self.width - left - right, self.height - top - bottom
        return Box(self.left + left, self.top + top, max(width, 1), max(height, 1))

    def take_top(self, height: float) -> "Box":
        """Return the strip of this height along the top edge."""
        return replace(self, height=height)

    def take_bottom(self, height: float) -> "Box":
        """Return the strip of this height along the bottom edge."""
        return replace(self, top=self.bottom - height, height=height)

    def split_columns(self, n_columns: int, gap: float) -> list["Box"]:
        """Return columns of equal width, with a gap between neighbours."""
        width = (self.width - gap * (n_columns - 1)) / n_columns
        lefts = (self.left + index * (width + gap) for index in range(n_columns))
        return [replace(self, left=left, width=width) for left in lefts]

    def overlaps(self, other: "Box") -> bool:
        """Return whether the two boxes share any area."""
        is_level = self.top < other.bottom and other.top < self.bottom
        return is_level and self.left < other.right and other.left < self.right


@dataclass(frozen=True)
class Paragraph:
    """A Paragraph is text in one font, which wraps at the edge of its box."""

    text: str
    size: float
    colour: str
    is_bold: bool = False
    space_before: float = 0
    has_bullet: bool = False


@dataclass(frozen=True)
class Text:
    """A Text is a box of paragraphs."""

    box: Box
    paragraphs: list[Paragraph]
    align: Literal["left", "center", "right"] = "left"
    anchor: Literal["top", "middle", "bottom"] = "top"
    role: TextRole = ""
    fill: str = ""
    """The colour behind the text; blank for none."""


@dataclass(frozen=True)
class Block:
    """A Block is a filled rectangle, or the ellipse inside it."""

    box: Box
    colour: str
    is_round: bool = False


@dataclass(frozen=True)
class Stroke:
    """A Stroke is a straight line."""

    start: Point
    end: Point
    colour: str
    width: float = 0.75


@dataclass(frozen=True)
class Picture:
    """A Picture is a PNG image, with a description for those who cannot see it."""

    box: Box
    png: bytes
    description: str


@dataclass(frozen=True)
class Grid:
    """A Grid is a table whose first row is its header, and whose first column names the rows."""

    box: Box
    widths: list[float]
    heights: list[float]
    cells: list[list[tuple[Paragraph, str]]]
    """By row and column: the text, and the colour behind it."""


@dataclass(frozen=True)
class Plot:
    """A Plot is a chart with its geometry. HTML draws its `marks`; PowerPoint has native charts."""

    box: Box
    chart: Chart
    area: Box
    """The part inside the axes."""
    value_range: tuple[float, float]
    """The values at the two ends of the area."""
    font_size: float
    colours: list[list[str]]
    """By series and value."""
    marks: list["Shape"]
    bar_share: float = 1
    """The share of a row's height that each of its bars takes."""
    text_shifts: list[list[float]] = field(default_factory=list)
    """By series and value: how far right a bar's text stands of its usual place, which is just
    beyond the end of a bar, or the middle of a stacked one."""
    value_step: float = 0
    """The distance between a line chart's gridlines."""
    label_step: int = 1
    """A line chart names every so many of its points."""


Shape = Text | Block | Stroke | Picture | Grid | Plot
