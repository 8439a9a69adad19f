"""Find the rows that hold given values, as their columns are read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError, quote_names
from sd2c_core.reading.columns import read_column
from sd2c_core.reading.corpus import CorpusView, match_cells


def match_rows(table: pd.DataFrame, where: Mapping[str, Sequence[str]]) -> Array:
    """Return a (rows,) mask of the rows in which each named column holds one of its values."""
    mask = np.ones(len(table), bool)
    for name, values in where.items():
        column = read_column(table, name)
        mask &= column.mark_texts(values)[column.text_of_row]
    return mask


def resolve_row_choice(table: pd.DataFrame, view: CorpusView) -> CorpusView:
    """Return the view with every other cell that holds one of its chosen values written into it.

    A run keeps its view, and so keeps its rows however their columns are read later.
    """
    other_cells = {}
    for name, values in view.where.items():
        if name not in table:
            continue  # It went with a wave that was removed.
        column = read_column(table, name)
        cells = column.texts[column.mark_texts(values)]
        if others := tuple(sorted(cells[~match_cells(cells, values)])):
            other_cells[name] = others
    return replace(view, other_cells=other_cells)


def check_row_choice(table: pd.DataFrame, view: CorpusView) -> None:
    """Raise SD2CError if the choice of rows names a value that its column never holds."""
    for name, values in view.where.items():
        column = read_column(table, name)
        if absent := [value for value in values if not column.mark_texts([value]).any()]:
            raise SD2CError(
                f'No row has {quote_names(absent)} in "{name}". '
                f"Its values are {quote_names(column.value_counts.index)}."
            )
