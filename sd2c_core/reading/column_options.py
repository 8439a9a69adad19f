"""Record what the user said about how to read a column, and let that travel with the table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import pandas as pd

from sd2c_core.base.parsers import get_parser
from sd2c_core.reading.date_texts import DateOrder

ColumnKind = Literal["group", "choices", "scale", "number", "date", "text"]
KIND_NAMES: dict[ColumnKind, str] = {
    "group": "Group",
    "choices": "Several choices",
    "scale": "Ordered scale",
    "number": "Number",
    "date": "Date",
    "text": "Free text or id",
}
DecimalMark = Literal["point", "comma"]

_COLUMN_OPTIONS = "sd2c column options"
"""The key in a table's `attrs`. Its value is one JSON text, since pandas copies `attrs` often."""


@dataclass(frozen=True)
class ColumnOptions:
    """ColumnOptions correct the reading of one column. The defaults leave everything to its cells.

    The app stores them, so the field names are part of the file format.
    """

    kind: ColumnKind | None = None
    missing: tuple[str, ...] = ()
    """The values that mean "no answer", besides those that are declared or found to."""
    not_missing: tuple[str, ...] = ()
    """The values that are real answers, although they are declared or found to be missing."""
    levels: tuple[str, ...] = ()
    """The values of a scale, lowest first. They count as 1, 2, 3 and so on."""
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None


def attach_column_options(table: pd.DataFrame, options: Mapping[str, ColumnOptions]) -> None:
    """Store the options with the table, by the names of their columns."""
    parser = get_parser(dict[str, ColumnOptions])
    table.attrs[_COLUMN_OPTIONS] = parser.dump_json(dict(options)).decode()


def get_column_options(table: pd.DataFrame, name: str) -> ColumnOptions:
    """Return the options that the table carries for one of its columns."""
    return _parse_options(table.attrs.get(_COLUMN_OPTIONS, "{}")).get(name, ColumnOptions())


@lru_cache(maxsize=4)
def _parse_options(text: str) -> dict[str, ColumnOptions]:
    return get_parser(dict[str, ColumnOptions]).validate_json(text)
