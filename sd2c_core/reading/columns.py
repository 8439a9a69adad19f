"""Read a column of the user's table in the one way that filters, groups, weights and ratings share.

A column has a *kind*, such as a group or an ordered scale. A *cell* is what the file holds, and is
never changed. A *value* is what a cell means: its commonest spelling, its level on a scale, each of
its several choices, or "" if it is blank or stands for a missing answer. All work is done on the
different cells, and is remembered for as long as the table lives.
"""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError, pluralise, quote_names
from sd2c_core.reading.column_kinds import CellReading, read_cells
from sd2c_core.reading.column_options import ColumnKind, ColumnOptions, get_column_options
from sd2c_core.reading.corpus import column_to_text
from sd2c_core.reading.dates import ParsedDates, is_date_column, parse_dates
from sd2c_core.reading.several_choices import split_choices
from sd2c_core.reading.spellings import fold_spellings, make_natural_sort_key, unify_spellings
from sd2c_core.reading.total_marks import get_total_mask
from sd2c_core.reading.variables import SourceVariable, find_source_variable

_TYPED_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal")
_MAX_NAMED_VALUES = 5

_columns_by_table: dict[int, dict[tuple[str, ColumnOptions], "Column"]] = {}
"""The columns that have been read, by the `id` of their table."""


@dataclass(frozen=True, eq=False)
class Column:
    """A Column holds one column's cells together with what they mean."""

    name: str
    cells: pd.Series
    """(rows,) The cells as the table has them."""
    options: ColumnOptions
    texts: pd.Series
    """The different cells, as text."""
    text_of_row: Array
    """(rows,) Each row's index in `texts`."""
    n_rows: pd.Series
    """The number of rows that have each of `texts`."""
    reading: CellReading

    @classmethod
    def from_cells(
        cls,
        cells: pd.Series,
        options: ColumnOptions | None = None,
        source: SourceVariable | None = None,
    ) -> "Column":
        """Read the cells of a column. `source` is what an SPSS or Stata file said of it."""
        name, options = str(cells.name or ""), options or ColumnOptions()
        # Cells of mixed types may be lists, which cannot be compared until they are text.
        comparable = pd.Series(column_to_text(cells), dtype=str) if cells.dtype == object else cells
        text_of_row, distinct = pd.factorize(comparable, use_na_sentinel=False)
        texts = pd.Series(column_to_text(pd.Series(distinct)), dtype=str)
        n_rows = pd.Series(np.bincount(text_of_row, minlength=len(texts)))
        is_typed = pd.api.types.infer_dtype(cells) in _TYPED_NUMBERS
        reading = read_cells(
            name,
            texts=texts.str.strip(),
            n_rows=n_rows,
            options=replace(options, decimal="point") if is_typed else options,
            source=source,
            has_dates=options.kind is None and is_date_column(cells),
        )
        return cls(name, cells, options, texts, text_of_row, n_rows, reading)

    @property
    def kind(self) -> ColumnKind:
        """Return the kind that the user chose, or else the one that the cells show."""
        return self.reading.kind

    # Values

    @cached_property
    def values(self) -> pd.Series:
        """Return the values of the different cells, indexed as `texts` is.

        A cell with several choices has its index once for each of them.
        """
        reading = self.reading
        values = self.texts.str.strip().mask(reading.is_missing, "")
        if self.kind == "choices":
            lists = [split_choices(text, reading.separator) or [""] for text in values]
            values = pd.Series(lists, dtype=object).explode().astype(str)
        n_rows = self.n_rows[values.index].reset_index(drop=True)
        values = unify_spellings(values.reset_index(drop=True), n_rows).set_axis(values.index)
        if self.kind == "scale":
            # "5" and "5 - Very good" are one level, which takes the fuller name.
            longest_first = values[values.str.len().sort_values(ascending=False).index]
            values = longest_first.groupby(reading.numbers).transform("first").fillna(values)
            return values.sort_index()
        if self.kind == "choices":
            return values[~values.reset_index().duplicated().to_numpy()]
        return values

    @cached_property
    def value_counts(self) -> pd.Series:
        """Return the number of rows that hold each value, commonest first."""
        n_rows = pd.Series(self.n_rows[self.values.index].to_numpy(), self.values.to_numpy())
        totals = n_rows.groupby(level=0, sort=False).sum()
        return totals.sort_values(ascending=False, kind="stable")

    def sort_values(self, values: Sequence[str]) -> list[str]:
        """Order values by their numbers or codes if all have one, and otherwise by their names."""
        is_wanted = self.values.isin(values)
        numbers = self.reading.numbers[self.values.index[is_wanted]].set_axis(
            self.values[is_wanted]
        )
        in_order = sorted(values, key=make_natural_sort_key)
        if self.kind == "choices" or (self.kind != "scale" and numbers.isna().any()):
            return in_order
        return sorted(in_order, key=numbers.fillna(np.inf).to_dict().__getitem__)

    @cached_property
    def levels(self) -> dict[str, float]:
        """Return the point of each level of a scale, lowest first. Other kinds have no levels."""
        if self.kind != "scale":
            return {}
        used = dict(zip(self.reading.numbers, self.values, strict=True))
        names = self.reading.level_names | {p: name for p, name in used.items() if not np.isnan(p)}
        return {names[point]: float(point) for point in sorted(names)}

    @cached_property
    def missing_counts(self) -> dict[str, int]:
        """Return the number of rows for each cell that stands for a missing answer."""
        is_missing = self.reading.is_missing
        n_rows = self.n_rows[is_missing]
        names = unify_spellings(self.texts[is_missing].str.strip(), n_rows)
        return n_rows.groupby(names).sum().to_dict()

    def mark_texts(self, values: Sequence[str]) -> Array:
        """Return a mask of the `texts` that hold one of the values, or are spelt as one of them."""
        wanted = fold_spellings(pd.Series(values, dtype=str))
        is_marked = self._text_keys.isin(wanted).to_numpy(copy=True)
        if self.kind == "scale":  # Any spelling of a level names the whole level.
            points = self.reading.numbers
            is_marked |= points.isin(points[is_marked].dropna()).to_numpy()
        return is_marked | self.texts.index.isin(self.values.index[self._value_keys.isin(wanted)])

    @cached_property
    def _text_keys(self) -> pd.Series:
        return fold_spellings(self.texts)

    @cached_property
    def _value_keys(self) -> pd.Series:
        return fold_spellings(self.values)

    # Numbers and dates

    def read_numbers(self) -> Array:
        """Return each row's number or point on the scale, and NaN where it has none.

        Raise SD2CError if the user must first say what the decimal mark is.
        """
        if self.decimal_question:
            raise SD2CError(self.decimal_question)
        return self.reading.numbers.to_numpy(float)[self.text_of_row]

    @property
    def decimal_question(self) -> str:
        """Return the question about the decimal mark, if the cells leave that open, or else ""."""
        parsed = self.reading.parsed
        if not parsed.doubtful_text or parsed.assumed_mark:
            return ""
        return (
            f'In "{self.name}", "{parsed.doubtful_text}" could have a decimal mark or a thousands '
            "separator. Choose the decimal mark under Columns on the Collection page, or with "
            "--decimal point or --decimal comma."
        )

    @cached_property
    def non_numbers(self) -> pd.Series:
        """Return the number of rows for each answer that has no number, commonest first."""
        reading = self.reading
        texts = self.texts.str.strip()
        is_unread = reading.numbers.isna() & ~reading.is_missing & (texts != "")
        if self.decimal_question:
            is_unread &= ~reading.parsed.is_number
        counts = self.n_rows[is_unread].groupby(texts[is_unread]).sum()
        return counts.sort_values(ascending=False, kind="stable")

    @cached_property
    def dates(self) -> ParsedDates:
        """Return each row's date, with the user's order of day, month and year."""
        is_missing = self.reading.is_missing.to_numpy()[self.text_of_row]
        cells = self.cells.astype(object).mask(is_missing) if is_missing.any() else self.cells
        return parse_dates(cells, self.options.date_order)

    @property
    def date_question(self) -> str:
        """Return the question about the order within the dates, if that is open, or else ""."""
        if self.kind != "date" or self.options.date_order or not self.dates.n_ambiguous:
            return ""
        orders = " or ".join(f"--date-order {order}" for order in self.dates.possible_orders)
        return (
            f'Choose the order of the dates in "{self.name}" under Columns on the Collection page, '
            f"or with {orders}."
        )

    # What the user is told

    @property
    def question(self) -> str:
        """Return what the user must answer, or "". Unlike a note, it is for no report."""
        return self.decimal_question if self.kind in ("scale", "number") else self.date_question

    @cached_property
    def notes(self) -> list[str]:
        """Return a sentence for each decision about this column that can change a number."""
        notes = []
        if missing := self.missing_counts:
            notes.append(
                f'"{self.name}" is read as missing in {pluralise(sum(missing.values()), "row")}, '
                f"where it holds {quote_names(missing, _MAX_NAMED_VALUES)}."
            )
        if self.kind == "date":
            return [*notes, *(f'"{self.name}": {note}' for note in self.dates.notes)]
        if self.kind not in ("scale", "number"):
            return notes
        if mark := self.reading.parsed.assumed_mark:
            text = self.reading.parsed.doubtful_text
            number = self.reading.parsed.values[self.texts.str.strip() == text].iloc[0]
            notes.append(
                f'In "{self.name}", "{text}" is read as {number:g}: the decimal mark is assumed to '
                f"be a {mark}."
            )
        if len(others := self.non_numbers):
            lack = "no place on its scale" if self.kind == "scale" else "no number"
            notes.append(
                f'"{self.name}" has {lack} in {pluralise(int(others.sum()), "row")}, where it '
                f"holds {quote_names(others.index, _MAX_NAMED_VALUES)}."
            )
        return notes


def read_column(table: pd.DataFrame, name: str, options: ColumnOptions | None = None) -> Column:
    """Return a column as it is read with `options`, by default those that the table carries.

    The result is remembered, so the table's cells must not be changed afterwards.
    """
    options = options or get_column_options(table, name)
    if id(table) not in _columns_by_table:
        weakref.finalize(table, _columns_by_table.pop, id(table), None)
    columns = _columns_by_table.setdefault(id(table), {})
    if (name, options) not in columns:
        source = find_source_variable(table, name)
        cells = table[name]
        if (is_total := get_total_mask(table)).any():
            cells = cells.mask(is_total)  # A sum is no point of a scale, and "Total" is no group.
        columns[name, options] = Column.from_cells(cells, options, source)
    return columns[name, options]
