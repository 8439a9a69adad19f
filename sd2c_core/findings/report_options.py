"""Record what the user chose about a report: its title, comparisons, findings and quotes.

A *finding* is one sentence of the report, with its chart, and has a stable text key. A *wave* is
one round of a repeated survey. Clusters and documents are named here by their keys and ids, which
stay the same from run to run, so the choices outlive a new training.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from sd2c_core.findings.rating import Rating
from sd2c_core.findings.tone import ToneSource

QuoteChoice = Literal["pinned", "swapped", "dropped"]
"""A pinned quote is always shown. Another replaces a swapped quote, and none a dropped one."""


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
    """By a finding's key: whether to include it, where the user has overruled the default."""
    comments: Mapping[str, str] = field(default_factory=dict)
    """By a finding's key: the user's comment on it."""
    quotes: Mapping[int, Mapping[int, QuoteChoice]] = field(default_factory=dict)
    """By a cluster's key and then a document's id: what to do with that quote."""
    tones: Mapping[int, Mapping[int, str]] = field(default_factory=dict)
    """By a cluster's key and then a document's id: the tone that the user corrected it to."""
    blanked: tuple[str, ...] = ()
    """Names that are masked in every quote."""
    tone_source: ToneSource = field(default_factory=ToneSource)
    """The model whose tones are shown."""
