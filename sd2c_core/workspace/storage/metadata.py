"""Define the record in `collection.json`: a collection's name, and how its table is read.

A collection is one table of the user's texts. These choices hold for all of its seed sets (saved
lists of clusters with their keywords).
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sd2c_core.base.notes import Note
from sd2c_core.base.settings import TextSettings
from sd2c_core.counting import Survey
from sd2c_core.reading import ColumnOptions, CorpusView, ReadOptions, find_guessed_column
from sd2c_core.suggestions import CollectionKind


@dataclass(frozen=True)
class SheetChoices:
    """SheetChoices hold what the user chose for one sheet, as `CollectionMetadata` has it."""

    header_row: int | None
    view: CorpusView
    is_text_chosen: bool
    survey: Survey
    columns: Mapping[str, ColumnOptions]


@dataclass(frozen=True)
class CollectionMetadata:
    """CollectionMetadata describes one collection. The names of its fields are stored keys."""

    name: str
    view: CorpusView
    """Which columns hold the text, and which rows and waves are analysed."""
    text: TextSettings = TextSettings()
    """How the text is cleaned and tokenised."""
    notes: tuple[Note, ...] = ()
    """Messages on what was skipped or renamed when the file was read."""
    day_first: Mapping[str, bool] = field(default_factory=dict)
    """By column: whether the day comes first, as chosen before there was `columns`."""
    demo: bool = False
    """True for the built-in example collection."""
    kind: CollectionKind | None = None
    """Whether a document has one topic or several themes. None means that it is guessed."""
    survey: Survey = Survey()
    """The columns that hold survey weights and respondents' ids."""
    waves: Mapping[str, str] = field(default_factory=dict)
    """The name of each wave (a file of rows) by id, removed ones too. The first has the id ""."""
    file: str = ""
    """The name of the file that the table was read from."""
    taken: ReadOptions = ReadOptions()
    """The sheet, encoding and header row with which that file was read."""
    context: str = ""
    """What the texts are, such as the survey's question, as a language model is told."""
    columns: Mapping[str, ColumnOptions] = field(default_factory=dict)
    """By column: how the user corrected its reading. Read it as `column_options`."""
    template_name: str = ""
    """The name of the file that the stored PowerPoint template came from; blank without one."""
    source_digest: str = ""
    """The SHA-256 of the kept copy of the file. Earlier releases did not record it."""
    requested: ReadOptions | None = None
    """Those options in `taken` that the user chose. Read it as `chosen_options`."""
    is_text_chosen: bool = False
    """Whether the user chose the text columns. Otherwise they may be a guess."""
    other_sheets: Mapping[str, SheetChoices] = field(default_factory=dict)
    """By name: what was chosen for the workbook's other sheets, while they were being read."""

    @property
    def chosen_options(self) -> ReadOptions:
        """Return the options that were no guesses. Where that was not recorded, all count."""
        return self.taken if self.requested is None else self.requested

    @property
    def current_notes(self) -> list[Note]:
        """Return the notes, without that on a guessed text column once the user has chosen one."""
        return [
            note
            for note in self.notes
            if (guess := find_guessed_column(note)) is None
            or ((guess,) == self.view.text_columns and not self.is_text_chosen)
        ]

    @property
    def column_options(self) -> dict[str, ColumnOptions]:
        """Return the user's corrections by column, with the date orders of earlier releases."""
        earlier = {
            name: ColumnOptions(date_order="dmy" if is_day_first else "mdy")
            for name, is_day_first in self.day_first.items()
        }
        return earlier | dict(self.columns)
