"""Describe slides, charts and tables as plain data, without saying how they are drawn.

The app's pages, the HTML report and the PowerPoint file each draw these same records.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Literal

from sd2c_core.findings.quotes import Quote
from sd2c_core.findings.report_options import Place

ColourRole = Literal["pale", "accent", "positive", "negative"]
"""What a colour is meant to convey. Whoever draws the chart picks the colour itself."""
COVER_KEY = "cover"
_FIELDS_WITHOUT_TEXT = {"key", "place", "kind", "colour", "colours", "documents"}


@dataclass(frozen=True)
class ChartSeries:
    """A ChartSeries is one line, or one set of bars, with a value for each label of its chart."""

    name: str
    values: list[float | None]
    """None leaves a gap."""
    colours: list[ColourRole | int]
    """For each value: a role, or the position of the cluster whose colour it takes."""
    texts: list[str] = field(default_factory=list)
    """For each value of a bar chart: the text that is written on or beside the bar."""
    intervals: list[tuple[float, float] | None] = field(default_factory=list)
    """For each value: the (low, high) interval to draw, or None. Empty if no value has one."""


@dataclass(frozen=True)
class Chart:
    """A Chart plots one or more series as horizontal bars, stacked bars or lines."""

    kind: Literal["bars", "stacks", "lines"]
    labels: list[str]
    """The names of the bars, or of the points along the lines. They are wrapped, and never cut."""
    series: list[ChartSeries]
    is_share: bool = True
    """Whether the values run from 0 to 1 and are shown as percentages."""
    axis_max: float | None = None
    """The axis reaches this far, so that several charts share a scale. None fits the values."""


@dataclass(frozen=True)
class SlideCell:
    """A SlideCell is one cell of a table on a slide."""

    text: str
    heat: float = 0
    """How strongly the background is shaded, from 0 to 1."""
    is_grey: bool = False
    """Whether the text is greyed, because too few documents back it."""
    is_marked: bool = False
    """Whether the text is bold, because it differs significantly from the other groups."""


@dataclass(frozen=True)
class SlideTable:
    """A SlideTable is a header and rows of shaded cells; the first column names the rows."""

    header: list[str]
    rows: list[list[SlideCell]]
    n_fixed_rows: int = 0
    n_fixed_columns: int = 1
    """So many of the first rows, and of the first columns, stand on each part of a split table."""


@dataclass(frozen=True)
class Line:
    """A Line is one item of a list on a slide."""

    text: str
    note: str = ""
    """A few quiet words after it, such as "212 comments"."""
    documents: tuple[int, ...] = ()
    """The indices of the documents behind it, which the Share page opens. No file holds them."""


@dataclass(frozen=True)
class Lines:
    """Lines are a list of sentences or phrases."""

    items: list[Line]


@dataclass(frozen=True)
class Quotes:
    """Quotes are passages of documents, each with its source."""

    items: list[Quote]


@dataclass(frozen=True)
class DocumentMap:
    """A DocumentMap stands for the map of the deck's run, which each medium draws in its way."""


@dataclass(frozen=True)
class Panel:
    """A Panel is one column of a slide's body."""

    content: Chart | SlideTable | Lines | Quotes | DocumentMap
    heading: str = ""


@dataclass(frozen=True)
class KeyFigure:
    """A KeyFigure is a large number, such as "about 50%", above a caption of one or two lines."""

    value: str
    caption: str
    colour: ColourRole = "accent"


@dataclass(frozen=True)
class Slide:
    """A Slide has, from the top: a title, key figures, panels, a comment and small print.

    A *finding* is a slide whose title states one result. The cover has only a title and `detail`.
    """

    title: str
    detail: str = ""
    """The small print. On a slide without panels it is the body."""
    panels: list[Panel] = field(default_factory=list)
    """At most two, which stand side by side."""
    figures: list[KeyFigure] = field(default_factory=list)
    """At most three, which stand in a row."""
    comment: str = ""
    """The user's own remark."""
    key: str = ""
    """The name under which the user's choices about it are stored, so it must stay the same."""
    place: Place = "appendix"
    subjects: tuple[int, ...] = ()
    """The positions of the clusters that a finding singles out for action, so that it may lead."""

    @property
    def is_cover(self) -> bool:
        """Return whether this is the opening slide."""
        return self.key == COVER_KEY


def map_texts(record: Any, change: Callable[[str], str]) -> Any:
    """Return a copy of a slide, or of any part of one, with `change` applied to all its texts.

    It walks the fields, so that a text which is added to a record later cannot be forgotten.
    """
    if isinstance(record, str):
        return change(record)
    if isinstance(record, list):
        return [map_texts(item, change) for item in record]
    if not is_dataclass(record) or isinstance(record, type):
        return record
    names = [entry.name for entry in fields(record) if entry.name not in _FIELDS_WITHOUT_TEXT]
    return replace(record, **{name: map_texts(getattr(record, name), change) for name in names})
