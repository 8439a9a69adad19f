"""Take apart the cells of a "tick all that apply" question, such as "Cafe;Clinic;"."""

import re
from collections import Counter

import pandas as pd

_SEPARATORS = (";", "|", "\n", ",")
_MAX_CELLS_INSPECTED = 2000
_MAX_CHOICES = 60
_MIN_COVERED_SHARE = 0.8
"""The share of all ticks that the common choices must have. The rest may be written in."""


def split_choices(text: str, separator: str) -> list[str]:
    """Return the choices in one cell. A separator within brackets is part of its choice."""
    pieces = re.split(rf"{re.escape(separator)}(?![^()]*\))", text)
    return [choice for piece in pieces if (choice := piece.strip())]


def find_separator(texts: pd.Series, n_rows: pd.Series, is_certain: bool = False) -> str:
    """Return what stands between the choices, or "" if the texts are no lists of choices.

    With `is_certain`, the user has said that they are, and any usual separator will do.
    """
    commonest = n_rows[texts.index].nlargest(_MAX_CELLS_INSPECTED)
    cells = dict(zip(texts[commonest.index], commonest, strict=True))
    present = [mark for mark in _SEPARATORS if any(mark in text for text in cells)]
    for separator in present:
        if _holds_choices(cells, separator):
            return separator
    return (*present, _SEPARATORS[0])[0] if is_certain else ""


def _holds_choices(n_rows_by_text: dict[str, int], separator: str) -> bool:
    """Return whether the cells are different combinations of a few recurring choices."""
    ticks: Counter[str] = Counter()
    combined: Counter[str] = Counter()
    leading, following, alone = set(), set(), set()
    for text, n_rows in n_rows_by_text.items():
        choices = split_choices(text.casefold(), separator)
        ticks.update(dict.fromkeys(choices, n_rows))
        if len(choices) > 1:
            combined.update(choices)
            leading.add(choices[0])
            following.update(choices[1:])
        else:
            alone.update(choices)
    n_common_ticks = sum(count for _, count in ticks.most_common(_MAX_CHOICES) if count > 1)
    if n_common_ticks < _MIN_COVERED_SHARE * ticks.total():
        return False
    # In "Leeds, UK" and "Yes, often" each part keeps its place, as true choices do not.
    movable = (alone | leading) & following
    if separator == ",":
        return bool(movable) and len(movable | (alone & leading)) > 1
    return bool(movable or alone & leading) or max(combined.values(), default=0) > 1
