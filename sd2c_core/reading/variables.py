"""Remember what an SPSS or Stata file said of its variables, so that an export can say it again.

The table shows labels in place of names and codes. What those stood for travels in its `attrs`.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any

import pandas as pd

SOURCE_VARIABLES = "sd2c variables"
"""The key in a table's `attrs`. Its value is one JSON text, since pandas copies `attrs` often."""


@dataclass(frozen=True)
class SourceVariable:
    """A SourceVariable describes the variable that one column of a table was read from."""

    name: str
    label: str = ""
    is_text: bool = False
    value_labels: dict[str, str] = field(default_factory=dict)
    """Each code's label, by the code as text."""
    code_column: str = ""
    """The table's further column that has the codes, if there is one."""
    missing_ranges: list[dict[str, Any]] = field(default_factory=list)
    """The codes that are declared missing, such as that of "don't know", from "lo" to "hi"."""
    measure: str = "unknown"
    display_format: str = ""

    def find_codes(self, cells: pd.Series) -> pd.Series:
        """Return the code that each of the table's cells stands for, as text."""
        code_of_label = {label.strip(): code for code, label in self.value_labels.items()}
        return cells.map(code_of_label).astype(str).fillna(cells)

    def mark_missing(self, cells: pd.Series) -> pd.Series:
        """Mark the cells whose codes the file declares missing."""
        codes = self.find_codes(cells)
        values = codes if self.is_text else pd.to_numeric(codes, errors="coerce").astype(float)
        is_missing = pd.Series(False, cells.index)
        for bounds in self.missing_ranges:
            is_missing |= values.between(bounds["lo"], bounds["hi"])
        return is_missing & (cells != "")


def attach_source_variables(table: pd.DataFrame, variables: Mapping[str, SourceVariable]) -> None:
    """Store the variables with the table, by the names of their columns."""
    records = {column: asdict(variable) for column, variable in variables.items()}
    table.attrs[SOURCE_VARIABLES] = json.dumps(records)


def get_source_variables(table: pd.DataFrame) -> dict[str, SourceVariable]:
    """Return the table's variables by column. A table from another kind of file has none."""
    return dict(_parse_variables(table.attrs.get(SOURCE_VARIABLES, "{}")))


def find_source_variable(table: pd.DataFrame, column: str) -> SourceVariable | None:
    """Return the variable whose labels or bare codes a column holds, or None if there is none."""
    sources = _parse_variables(table.attrs.get(SOURCE_VARIABLES, "{}"))
    for source in sources.values():
        if source.code_column and source.code_column == column:
            return replace(source, value_labels={})
    return sources.get(column)


@lru_cache(maxsize=4)
def _parse_variables(text: str) -> dict[str, SourceVariable]:
    return {column: SourceVariable(**record) for column, record in json.loads(text).items()}
