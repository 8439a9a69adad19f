"""Hold the user's table, with the choice of which columns and rows are to be clustered.

The table itself is never changed, so that every row and column comes back in the output.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError, quote_names
from sd2c_core.base.settings import TextSettings
from sd2c_core.reading.options import COLUMN_ALIASES
from sd2c_core.reading.paragraphs import split_paragraphs
from sd2c_core.reading.total_marks import get_total_mask, mark_total_rows, take_rows
from sd2c_core.reading.variables import SourceVariable, get_source_variables
from sd2c_core.text import COLUMN_SEPARATOR, get_text_rules

# These serve to guess the text column.
_TEXT_COLUMN_NAME = re.compile(
    r"(?i)\b(text|comments?|answers?|responses?|body|message|reviews?|feedback|content)\b"
)
_REPLY_COLUMN_NAME = re.compile(
    r"(?i)\b(reply|replies|agent|internal|(?:owner|developer|manage\w+) response)\b"
)
_PROSE_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}(?![\w@/-])|[\u0e00-\u0eff\u3040-\u9fff]")
"""A word that is no part of a code or address, or one character of a script without spaces."""
_SAMPLE_ROWS = 2000
_SAMPLE_CHARACTERS_PER_CELL = 1000
_ROWS_CHECKED_FOR_OBJECTS = 20
_NAME_FACTOR = 3
_NAME_BONUS = 1.5
"""This lets a name such as "comment" count even if the column has no words."""
_CLOSE_SCORE_SHARE = 0.3
_CLOSE_GUESS = "as the text is a close guess"


@dataclass(frozen=True)
class CorpusView:
    """A CorpusView selects the text columns and the rows of a table."""

    text_columns: tuple[str, ...] = ()
    """The columns whose cells are joined to make a row's text."""
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The row filter: a row is selected if, in each of these columns, it has one of the values."""
    waves: tuple[str, ...] = ()
    """In the app, the ids of the later files ("waves") whose rows follow the first file's."""
    other_cells: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By column: the further cells that hold a value of `where`, as "Cafe;Clinic" holds "Cafe"."""
    keeps_totals: bool = False
    """Whether the rows that are marked as totals are selected like any other."""

    @property
    def chosen_cells(self) -> dict[str, tuple[str, ...]]:
        """Return, for each column of the row filter, every cell that selects a row."""
        return {
            name: (*values, *self.other_cells.get(name, ())) for name, values in self.where.items()
        }


@dataclass(frozen=True)
class Corpus:
    """A Corpus is a table with a view of it, which together give the texts to be clustered."""

    table: pd.DataFrame
    view: CorpusView
    notes: tuple[str, ...] = ()
    """Sentences for the user about what was guessed, left out or renamed in reading."""

    @classmethod
    def from_table(
        cls, table: pd.DataFrame, view: CorpusView | None = None, notes: Iterable[str] = ()
    ) -> "Corpus":
        """Look up the view's columns in the table, and guess the text column if none is named."""
        view = view or CorpusView()
        text_columns = tuple(find_column(table, name) for name in view.text_columns)
        where = {find_column(table, name): values for name, values in view.where.items()}
        notes = list(notes)
        if not text_columns:
            best, *runners_up = guess_text_columns(table)
            text_columns = (best,)
            if runners_up:
                others = quote_names(runners_up, limit=3)
                notes.append(f'Taking "{best}" {_CLOSE_GUESS}: it could be {others}.')
        if view.keeps_totals:
            table = mark_total_rows(table, ())
        view = CorpusView(text_columns=text_columns, where=where, keeps_totals=view.keeps_totals)
        return cls(table, view, tuple(notes))

    @classmethod
    def from_texts(cls, texts: Iterable[object]) -> "Corpus":
        """Make a corpus whose table has the one column "text"."""
        table = pd.DataFrame({"text": pd.Series(list(texts), dtype=object)})
        return cls(table, CorpusView(text_columns=("text",)))

    @cached_property
    def texts(self) -> pa.Array:
        """Return the text of every row, selected or not, with several text columns joined.

        A value that an SPSS file declares missing is blank.
        """
        variables = get_source_variables(self.table)
        return self._join_columns(
            [
                _blank_declared_missing(column_to_text(self.table[name]), variables.get(name))
                for name in self.view.text_columns
            ]
        )

    def get_texts(self, settings: TextSettings) -> pa.Array:
        """Return `texts` as these settings' text rules have them, which may be an older model's."""
        if get_text_rules(settings).drops_declared_missing:
            return self.texts
        return self._join_columns(
            [column_to_text(self.table[name]) for name in self.view.text_columns]
        )

    @staticmethod
    def _join_columns(columns: list[pa.Array]) -> pa.Array:
        if len(columns) == 1:
            return columns[0]
        return pc.binary_join_element_wise(*columns, pa.scalar(COLUMN_SEPARATOR, columns[0].type))

    @cached_property
    def row_mask(self) -> Array:
        """Return a (rows,) mask of the rows that pass the view's filter and are no totals."""
        mask = self.view.keeps_totals | ~get_total_mask(self.table)
        for name, cells in self.view.chosen_cells.items():
            mask &= match_cells(self.table[name], cells)
        return mask

    def split_into_paragraphs(self) -> "Corpus":
        """Return a corpus with a row for each paragraph, and a column with its row's number."""
        text_column, *other_text_columns = self.view.text_columns
        if other_text_columns:
            raise SD2CError("Splitting into paragraphs needs a single text column.")
        paragraphs_by_row = [split_paragraphs(text) for text in self.texts.to_pylist()]
        n_paragraphs = [len(paragraphs) for paragraphs in paragraphs_by_row]
        source_rows = np.repeat(np.arange(len(paragraphs_by_row)), n_paragraphs)
        table = take_rows(self.table, source_rows)
        table[text_column] = [text for paragraphs in paragraphs_by_row for text in paragraphs]
        table[make_unused_column_name(table, "source_row")] = source_rows + 1
        return replace(self, table=table)


def match_cells(column: pd.Series, cells: Sequence[str]) -> Array:
    """Return a mask of the rows that have one of the cells, in any letter case and outer spacing.

    Stored runs find their rows by this rule, so it must never change.
    """

    def normalise(texts: pa.Array) -> pa.Array:
        return pc.utf8_lower(pc.utf8_trim_whitespace(texts))

    allowed = normalise(pa.array(cells, pa.large_string()))
    return pc.is_in(normalise(column_to_text(column)), allowed).to_numpy(zero_copy_only=False)


def column_to_text(column: pd.Series) -> pa.Array:
    """Convert a column of any type to Arrow strings. A missing value becomes the empty text."""
    if column.dtype != object and pd.api.types.is_string_dtype(column.dtype):
        texts = pa.table({"text": column})["text"].cast(pa.large_string())
        return texts.combine_chunks().fill_null("")
    # Arrow writes integers and whole seconds as Python does, and many times faster.
    if pd.api.types.is_datetime64_dtype(column) and column.equals(column.dt.floor("s")):
        return pa.array(column.dt.as_unit("s")).cast(pa.large_string()).fill_null("")
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        return pa.array(column).cast(pa.large_string())
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pa.array(
        ("" if is_missing else _cell_to_text(cell) for cell, is_missing in cells), pa.large_string()
    )


def find_column(table: pd.DataFrame, name: str) -> str:
    """Return the table's own name for a column, or raise an error that lists the columns.

    An exact match comes first, then a single match in another letter case, and then an alias
    such as the code of a survey's question.
    """
    folded_name = name.strip().casefold()
    matches = [column for column in table.columns if column.strip().casefold() == folded_name]
    if name in matches:
        return name
    if len(matches) == 1:
        return matches[0]
    if not matches:
        for alias, column in table.attrs.get(COLUMN_ALIASES, {}).items():
            if alias.casefold() == folded_name and column in table:
                return column
    columns = quote_names(table.columns, limit=30)
    raise SD2CError(f'There is no column "{name}". The columns are {columns}.')


def make_unused_column_name(table: pd.DataFrame, name: str) -> str:
    """Prefix the name with "sd2c_" until no column has it, in any letter case."""
    used = {column.casefold() for column in table.columns}
    while name.casefold() in used:
        name = f"sd2c_{name}"
    return name


def find_guessed_column(note: str) -> str | None:
    """Return the text column that a note calls a close guess, or None for any other note.

    It goes by the wording, since collections have stored this note without a kind of its own.
    """
    match = re.match(rf'(?s)Taking "(.*)" {_CLOSE_GUESS}', note)
    return match[1] if match else None


def guess_text_columns(table: pd.DataFrame) -> list[str]:
    """Return the column that most likely holds the text, and then any that come close to it."""
    sample = table.iloc[:: max(1, len(table) // _SAMPLE_ROWS)]
    scores = {name: _score_text_column(name, sample[name]) for name in table.columns}
    if not any(scores.values()) and len(scores) != 1:
        columns = quote_names(table.columns, limit=30)
        raise SD2CError(f"No column holds text. The columns are {columns}.")
    best, *others = sorted(scores, key=lambda name: -scores[name])
    if best.casefold() == "text":
        return [best]
    return [best, *(name for name in others if scores[name] > _CLOSE_SCORE_SHARE * scores[best])]


def _score_text_column(name: str, cells: pd.Series) -> float:
    """Count the words in a column's distinct cells, and weigh that by the column's name.

    A name such as "comment" counts in its favour, and one for a company's reply against it.
    """
    if any(isinstance(cell, dict) for cell in cells[:_ROWS_CHECKED_FOR_OBJECTS]):
        return 0  # The fields of a JSON object are columns of their own.
    texts = column_to_text(cells).unique().to_pylist()
    n_words = sum(len(_PROSE_WORD.findall(text[:_SAMPLE_CHARACTERS_PER_CELL])) for text in texts)
    if _REPLY_COLUMN_NAME.search(name):
        return n_words / _NAME_FACTOR
    if _TEXT_COLUMN_NAME.search(name):
        return _NAME_FACTOR * n_words + _NAME_BONUS
    return n_words


def _blank_declared_missing(texts: pa.Array, variable: SourceVariable | None) -> pa.Array:
    """Blank the cells that show a code which the variable declares missing, or its label."""
    if variable is None or not variable.missing_ranges:
        return texts
    codes = [_cell_to_text(bounds["lo"]).strip() for bounds in variable.missing_ranges]
    labels = [variable.value_labels[code] for code in codes if code in variable.value_labels]
    is_missing = pc.is_in(pc.utf8_trim_whitespace(texts), pa.array(codes + labels, texts.type))
    return pc.if_else(is_missing, "", texts)


def _cell_to_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    # The round trip replaces lone surrogates, which Arrow refuses.
    return text if text.isascii() else text.encode(errors="replace").decode()
