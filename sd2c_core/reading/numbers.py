"""Parse a column's numbers, with the decimal mark that the column as a whole shows.

A cell such as 1,200 may have a decimal comma or a thousands separator. Other cells, such as 0,5 or
1,200.50, usually settle that. Failing those, the size of the plain numbers beside it can.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sd2c_core.reading.column_options import DecimalMark

_PLAIN_OR_NO_NUMBER = r"-?\d+(?:\.(?:\d\d?|\d{4,}))?|\D*"
_UNITS = r"^\p{Sc}\s*|\s*[\p{Sc}%]$"
_ACCOUNTING_NEGATIVE = r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$"
"""Matches (99) and 99-."""
_SPACED_THOUSANDS = r"(\d)[\pZ'’](\d{3})"
_PATTERNS: dict[DecimalMark, str] = {
    # The pairs of digits are for the Indian 1,20,000.
    "point": r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?",
    "comma": r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?|,\d+)(?:[eE][-+]?\d+)?",
}
_MAX_SIZE_RATIO = 10
"""A reading fits the column's plain numbers if it is within this factor of them."""


@dataclass(frozen=True)
class ParsedNumbers:
    """ParsedNumbers hold the number in each text, and say how far the decimal mark was certain."""

    values: pd.Series
    """NaN for a text that is no number, or whose decimal mark is unknown."""
    is_number: pd.Series
    """Whether each text is a number with one mark or the other."""
    doubtful_text: str = ""
    """A text that can be read both ways, if no other cell shows which is right."""
    assumed_mark: DecimalMark | None = None
    """The mark that was assumed for that text. None means that the user must say."""


def parse_numbers(texts: pd.Series, decimal: DecimalMark | None = None) -> ParsedNumbers:
    """Parse the different texts of a column. Currency and percent signs are passed over."""
    if (is_wide := texts.str.contains("[０-９]")).any():
        texts = texts.mask(is_wide, texts[is_wide].str.normalize("NFKC"))
    if texts.str.fullmatch(_PLAIN_OR_NO_NUMBER).all():  # This is the usual case, and much quicker.
        values = _to_floats(texts.where(texts.str.contains("[0-9]")))
        return ParsedNumbers(values, is_number=values.notna())
    bare = texts.str.replace(_UNITS, "", regex=True).str.replace("−", "-")
    bare = bare.str.replace(_ACCOUNTING_NEGATIVE, r"-\1\2", regex=True)
    for _ in range(2):  # One pass leaves every second separator, since the matches overlap.
        bare = bare.str.replace(_SPACED_THOUSANDS, r"\1\2", regex=True)
    readings = {mark: _parse_with_mark(bare, mark) for mark in _PATTERNS}
    by_point, by_comma = readings["point"], readings["comma"]
    either = by_point.fillna(by_comma)
    is_doubtful = by_point.notna() & by_comma.notna() & (by_point != by_comma)
    certain = either.mask(is_doubtful)

    def settle(mark: DecimalMark | None, doubtful_text: str = "") -> ParsedNumbers:
        return ParsedNumbers(
            values=certain.fillna(readings[mark]) if mark else certain,
            is_number=either.notna(),
            doubtful_text=doubtful_text,
            assumed_mark=mark if doubtful_text else None,
        )

    if decimal or not is_doubtful.any():
        return settle(decimal)
    shown = [mark for mark, values in readings.items() if values.count() == either.count()]
    if len(shown) == 1:
        return settle(shown[0])
    example = texts[is_doubtful].iloc[0]
    if not shown:  # Some cells need the point and others the comma.
        return settle(None, example)
    doubtful = {mark: values[is_doubtful] for mark, values in readings.items()}
    return settle(_choose_mark_by_size(doubtful, certain[certain > 0]), example)


def _parse_with_mark(texts: pd.Series, mark: DecimalMark) -> pd.Series:
    numbers = texts.where(texts.str.fullmatch(_PATTERNS[mark]))
    thousands = "," if mark == "point" else "."
    return _to_floats(numbers.str.replace(thousands, "").str.replace(",", ".").str.lstrip("+"))


def _to_floats(plain: pd.Series) -> pd.Series:
    values = plain.astype("float64[pyarrow]").astype(float)
    return values.where(np.isfinite(values))


def _choose_mark_by_size(
    doubtful: dict[DecimalMark, pd.Series], plain: pd.Series
) -> DecimalMark | None:
    """Return the one mark with which the doubtful numbers are about as large as the plain ones."""
    if plain.empty:
        # Programs write 1.234 for a fraction, whereas 1,234 is as often one thing as the other.
        return "point" if (doubtful["point"].abs() < doubtful["comma"].abs()).all() else None
    fitting = [
        mark
        for mark, values in doubtful.items()
        if values.abs().min() <= plain.max() * _MAX_SIZE_RATIO
        and values.abs().max() >= plain.min() / _MAX_SIZE_RATIO
    ]
    return fitting[0] if len(fitting) == 1 else None
