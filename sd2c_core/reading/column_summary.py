"""Sum up a column's reading in a line, by which the user can see whether it is right."""

from sd2c_core.base.errors import pluralise
from sd2c_core.reading.column_options import KIND_NAMES
from sd2c_core.reading.columns import Column

_MAX_LISTED_VALUES = 8


def describe_column(column: Column) -> dict[str, str]:
    """Return the column's row in a table of readings, by the titles of that table."""
    missing = [f"{text} ({n_rows:,})" for text, n_rows in column.missing_counts.items()]
    return {
        "Column": column.name,
        "Kind": KIND_NAMES[column.kind],
        "Read as": _describe_values(column),
        "Missing values (rows)": _join_values(missing),
    }


def _describe_values(column: Column) -> str:
    if column.kind == "date":
        if column.date_question:
            return "Please choose the order of the dates"
        days = column.dates.values.dropna()
        return f"{days.min():%d %b %Y} to {days.max():%d %b %Y}" if len(days) else "No dates"
    if column.kind == "number":
        if column.decimal_question:
            return "Please choose the decimal mark"
        numbers = column.reading.numbers.dropna()
        return f"{numbers.min():.10g} to {numbers.max():.10g}" if len(numbers) else "No numbers"
    if column.kind == "scale":
        levels = [
            name if name.startswith(f"{point:g}") else f"{point:g} = {name}"
            for name, point in column.levels.items()
        ]
        return ", ".join(levels) or "Please order the levels"
    if column.kind == "text":
        return pluralise(len(column.texts), "different cell")
    counts = column.value_counts.drop("", errors="ignore")
    values = [f"{value} ({n_rows:,})" for value, n_rows in counts.head(_MAX_LISTED_VALUES).items()]
    return _join_values(values, n_values=len(counts)) or "Blank"


def _join_values(values: list[str], n_values: int = 0) -> str:
    n_more = max(n_values, len(values)) - _MAX_LISTED_VALUES
    return ", ".join(values[:_MAX_LISTED_VALUES]) + (f" and {n_more:,} more" if n_more > 0 else "")
