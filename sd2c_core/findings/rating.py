"""Read the user's rating column, such as a score for satisfaction, as points on a scale."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError, quote_names
from sd2c_core.reading import Column, find_column, read_column

_MIN_GAP = 2
"""A value that is this many points from the next, at an end of a scale, may be a code."""


@dataclass(frozen=True)
class Rating:
    """A Rating names the user's rating column and says how to read it.

    It is stored with the report's options, so its field names are part of the file format.
    """

    column: str
    best: str = ""
    """The best value, which must be at one end of the scale; blank for the highest."""
    skip: tuple[str, ...] = ()
    """The values that stand for "don't know", besides the column's own missing values."""

    def read_column(self, table: pd.DataFrame) -> Column:
        """Return the rating's column, in which the skipped values are missing too."""
        name = find_column(table, self.column)
        options = read_column(table, name).options
        column = read_column(table, name, replace(options, missing=(*options.missing, *self.skip)))
        if column.kind in ("group", "text"):
            # Choosing it as the rating says that its codes are a scale, on which 99 is no score.
            return read_column(table, name, replace(column.options, kind="scale"))
        return column

    def read_points(self, table: pd.DataFrame) -> tuple[Array, str]:
        """Return each row's rating, and a description of the scale for the reader.

        The ratings are negated if the lowest is the best, so that more is always better. They are
        NaN where blank or missing. Raise SD2CError if the column cannot be read as a scale.
        """
        column = self.read_column(table)
        points = column.read_numbers()
        if len(column.non_numbers):
            raise SD2CError(
                f'The rating "{column.name}" holds {quote_names(column.non_numbers.index, 5)}. '
                "Ratings must be numbers or the levels of a scale. Order the levels, or mark a "
                "value as missing, under Columns on the Collection page, or with --level and "
                "--missing."
            )
        low, high = column.reading.numbers.min(), column.reading.numbers.max()
        if not low < high:
            raise SD2CError(f'The rating "{column.name}" has fewer than two different values.')
        best = self._find_best_point(column) if self.best else high
        if not (best <= low or best >= high):
            raise SD2CError(
                f'The ratings in "{column.name}" run from {low:g} to {high:g}, so "{self.best}" '
                'cannot be the best. If some stand for "don\'t know", mark those as missing.'
            )
        direction = 1 if best >= high else -1
        # A scale in words keeps its whole numbering, whichever of its levels were used.
        low, high = min([low, *column.levels.values()]), max([high, *column.levels.values()])
        qualifier = "as" if self.best else "assumed to be"
        scale = (
            f"“{column.name}”, from {_name_point(column, low)} to {_name_point(column, high)} "
            f"with {best if self.best else high:g} {qualifier} the best"
        )
        return points * direction, scale

    def list_notes(self, table: pd.DataFrame) -> list[str]:
        """Say how the rating's column is read, and which of its scores could be a code."""
        column = self.read_column(table)
        points = np.unique(column.reading.numbers.dropna())
        notes = list(column.notes)
        if len(points) > 3 and not column.reading.level_names:
            steps = np.diff(points)
            for end, step, other_steps in ((0, steps[0], steps[1:]), (-1, steps[-1], steps[:-1])):
                if step >= _MIN_GAP and (other_steps == 1).all():
                    notes.append(
                        f'In "{column.name}", {points[end]:g} stands apart from the other ratings, '
                        "and counts as a score. If it is a code, mark it as missing."
                    )
        return notes

    def _find_best_point(self, column: Column) -> float:
        """Return the point of the value that the user called the best, or NaN if it has none."""
        named_points = column.reading.numbers[column.mark_texts([self.best])].dropna()
        if len(named_points):
            return float(named_points.iloc[0])
        # No row has it, so it is an unused level or a bare number.
        levels = {name.casefold(): point for name, point in column.levels.items()}
        number = Column.from_cells(pd.Series([self.best])).reading.numbers[0]
        return float(levels.get(self.best.strip().casefold(), number))


def _name_point(column: Column, point: float) -> str:
    """Write a point of the scale, with its level's name if that does not show the number."""
    names = [name for name, level in column.levels.items() if level == point]
    names = names or list(column.texts[column.reading.numbers == point])
    has_words = not any(character.isdigit() for character in names[0])
    return f"{point:g} ({names[0].strip()})" if has_words else f"{point:g}"
