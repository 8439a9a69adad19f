"""Read the user's rating column, such as a score for satisfaction, as points on a scale."""

from dataclasses import dataclass

import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError, quote_names
from sd2c_core.counting import parse_numbers
from sd2c_core.reading import column_to_text, find_column, match_rows

_LEADING_NUMBER = r"^\s*([-+]?\d+(?:[.,]\d+)?)(?![\d/.,-])"
"""A number at the start of a cell, unless it only begins a date, a range or a fraction."""


@dataclass(frozen=True)
class Rating:
    """A Rating names the user's rating column and says how to read it.

    It is stored with the report's options, so its field names are part of the file format.
    """

    column: str
    best: str = ""
    """The best value, which must be at one end of the scale; blank for the highest."""
    skip: tuple[str, ...] = ()
    """The values that stand for "don't know"."""

    def read_points(self, table: pd.DataFrame) -> tuple[Array, str]:
        """Return each row's rating, and a description of the scale for the reader.

        The ratings are negated if the lowest is the best, so that more is always better. They are
        NaN where blank or skipped. Raise SD2CError if the column cannot be read as a scale.
        """
        column = find_column(table, self.column)
        texts = pd.Series(column_to_text(table[column]), dtype=str).str.strip()
        points = _parse_leading_numbers(table[column])
        skipped_points = _parse_leading_numbers(pd.Series(self.skip, dtype=str)).dropna()
        is_skipped = points.isin(skipped_points)
        is_skipped |= match_rows(table, {column: self.skip}) | (texts == "")
        unreadable = texts[points.isna() & ~is_skipped].value_counts()
        if len(unreadable):
            raise SD2CError(
                f'The rating "{column}" holds {quote_names(unreadable.index, limit=5)}. '
                'Ratings must be numbers; name any code for "don\'t know" as one to skip.'
            )
        points = points.mask(is_skipped)
        low, high = points.min(), points.max()
        if not low < high:
            raise SD2CError(f'The rating "{column}" has fewer than two different values.')
        best = _parse_leading_numbers(pd.Series([self.best], dtype=str))[0] if self.best else high
        if not (best <= low or best >= high):
            raise SD2CError(
                f'The ratings in "{column}" run from {low:g} to {high:g}, so "{self.best}" cannot '
                'be the best. If some stand for "don\'t know", name those to skip.'
            )
        qualifier = "as" if self.best else "assumed to be"
        scale = f"“{column}”, from {low:g} to {high:g} with {best:g} {qualifier} the best"
        direction = 1 if best >= high else -1
        return points.to_numpy() * direction, scale


def _parse_leading_numbers(column: pd.Series) -> pd.Series:
    """Return the number that each cell starts with, or NaN: "5 - Very good" gives 5."""
    texts = pd.Series(column_to_text(column), dtype=str)
    return parse_numbers(texts.str.extract(_LEADING_NUMBER)[0])
