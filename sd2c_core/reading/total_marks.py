"""Mark the rows that only add up the others, and let those marks travel with the table.

A marked row stays in the table and in every export, but is neither sorted nor counted. The marks
are made once, when a file is read, and stored with its table, so that a run always keeps its rows.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array

_TOTAL_ROWS = "sd2c total rows"
"""The key in a table's `attrs`. Its value holds labels of the index, which slices keep."""


def mark_total_rows(table: pd.DataFrame, positions: Iterable[int]) -> pd.DataFrame:
    """Return the table with just these rows marked. It shares its cells with the original."""
    labels = tuple(table.index[list(positions)].tolist())
    if labels == table.attrs.get(_TOTAL_ROWS, ()):
        return table
    marked = table.copy(deep=False)
    marked.attrs = table.attrs | {_TOTAL_ROWS: labels}
    return marked


def get_total_mask(table: pd.DataFrame) -> Array:
    """Return a (rows,) mask of the marked rows."""
    return table.index.isin(table.attrs.get(_TOTAL_ROWS, ()))


def get_total_rows(table: pd.DataFrame) -> list[int]:
    """Return the positions of the marked rows."""
    return np.flatnonzero(get_total_mask(table)).tolist()


def take_rows(table: pd.DataFrame, positions: Array) -> pd.DataFrame:
    """Return these rows, numbered afresh, and each still marked if it was."""
    taken = table.iloc[positions].reset_index(drop=True)
    return mark_total_rows(taken, np.flatnonzero(get_total_mask(table)[positions]))
