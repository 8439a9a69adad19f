"""Record what the user chose about a report: its title, comparisons, findings and quotes.

A *finding* is one sentence of the report, with its chart, and has a stable text key. A *wave* is
one round of a repeated survey. Clusters and documents are named here by their keys and ids, which
stay the same from run to run, so the choices outlive a new training.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from sd2c_core.findings.rating import Rating
from sd2c_core.findings.tone import ToneSource

QuoteChoice = Literal["pinned", "swapped", "dropped"]
"""A pinned quote is always shown. Another replaces a swapped quote, and none a dropped one."""
TextPolicy = Literal["all", "quotes", "pinned", "none"]
"""How much of the documents' text a file may hold: all of it (so that a report can be searched),
only the quotes, only the pinned quotes, or none."""
Place = Literal["main", "appendix", "out"]
"""Where a slide stands: in the briefing itself, in its appendix, or nowhere."""
CLUSTER_WORDS = ("theme", "cluster")
DOCUMENT_WORDS = ("comment", "answer", "document")
_ARRANGEMENT_FIELDS = (
    "title",
    "chosen",
    "places",
    "order",
    "titles",
    "own_slides",
    "has_appendix",
    "text_policy",
    "cluster_word",
    "document_word",
    "comments",
)


@dataclass(frozen=True)
class EditedTitle:
    """An EditedTitle is the user's own title for a slide."""

    text: str
    figures: str
    """A hash of what the slide showed when the title was written, to tell when that changes."""


@dataclass(frozen=True)
class OwnSlide:
    """An OwnSlide holds text that the user wrote, with one item on each line."""

    title: str
    text: str = ""


@dataclass(frozen=True)
class WrittenPoint:
    """A WrittenPoint is a language model's sentence on a point, a group of similar passages."""

    sentence: str
    sketch: tuple[int, ...]
    """Some ids of the documents that made the point then, to tell when it is no longer the same."""


@dataclass(frozen=True)
class ReportOptions:
    """ReportOptions hold the user's choices about a report; the defaults leave all to SD2C.

    The app stores them as JSON, so the field names are part of the file format.
    """

    title: str = ""
    """Blank for a title made from the collection's name."""
    columns: tuple[str, ...] | None = None
    """The columns to break the clusters down by. None takes the first few that suit."""
    waves: str = ""
    """A column of the user's table that names each row's wave; blank for none."""
    periods: Mapping[str, str] = field(default_factory=dict)
    """By date column: the length of its periods, such as "month"."""
    compared: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By date or wave column: the names of the two periods or waves to compare."""
    mix: str | None = None
    """The column whose mix of groups is held constant over time; None or blank for none."""
    rating: Rating | None = None
    """The rating column to relate the clusters to."""
    chosen: Mapping[str, bool] = field(default_factory=dict)
    """By a slide's key: whether to include it. Earlier releases stored this, and no `places`."""
    places: Mapping[str, Place] = field(default_factory=dict)
    """By a slide's key: where it stands, if the user has overruled the default."""
    order: tuple[str, ...] = ()
    """The keys of the slides in the user's order."""
    titles: Mapping[str, EditedTitle] = field(default_factory=dict)
    """By a slide's key."""
    own_slides: Mapping[str, OwnSlide] = field(default_factory=dict)
    """By their keys, oldest first."""
    has_appendix: bool = True
    text_policy: TextPolicy = "quotes"
    cluster_word: str = CLUSTER_WORDS[0]
    document_word: str = ""
    """One of DOCUMENT_WORDS. Blank takes "comment" where mentions are counted, else "document"."""
    comments: Mapping[str, str] = field(default_factory=dict)
    """By a finding's key: the user's comment on it."""
    quotes: Mapping[int, Mapping[int, QuoteChoice]] = field(default_factory=dict)
    """By a cluster's key and then a document's id: what to do with that quote."""
    tones: Mapping[int, Mapping[int, str]] = field(default_factory=dict)
    """By a cluster's key and then a document's id: the tone that the user corrected it to."""
    blanked: tuple[str, ...] = ()
    """Names that the user added to those that are masked."""
    unmasked: tuple[str, ...] = ()
    """Words that SD2C took for names, and that the user wants shown."""
    tone_source: ToneSource = field(default_factory=ToneSource)
    """The model whose tones are shown."""
    uses_tone: bool = True
    """Whether the briefing speaks of complaints and praise, which suits only feedback."""
    written_points: Mapping[str, WrittenPoint] = field(default_factory=dict)
    """By the key of a point (a group of similar passages): a language model's sentence on it."""
    points_writer: str = ""
    """The name of the language model that wrote those."""

    def rename_columns(self, names: Mapping[str, str]) -> "ReportOptions":
        """Return the options for a table whose columns have the new names that `names` gives."""

        def rename(column: str) -> str:
            return names.get(column, column)

        return replace(
            self,
            columns=self.columns and tuple(map(rename, self.columns)),
            waves=rename(self.waves),
            periods={rename(column): period for column, period in self.periods.items()},
            compared={rename(column): steps for column, steps in self.compared.items()},
            mix=self.mix and rename(self.mix),
            rating=self.rating and replace(self.rating, column=rename(self.rating.column)),
        )

    def reset_arrangement(self) -> "ReportOptions":
        """Return the options without those that only arrange slides, and change no analysis."""
        defaults = ReportOptions()
        return replace(self, **{name: getattr(defaults, name) for name in _ARRANGEMENT_FIELDS})
