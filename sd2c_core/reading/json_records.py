"""Read JSON and JSON Lines into a table, with one record a row and every value as it was.

In each function, `name` is the file's name, for error messages.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from sd2c_core.base.errors import SD2CError, explain_errors, quote_names
from sd2c_core.reading import limits


def parse_json(text: str, name: str, failure: str) -> Any:
    """Parse one JSON value. `failure` starts the message if the text is not JSON."""
    with explain_errors(failure, ValueError):
        try:
            return json.loads(text)
        except RecursionError:
            raise SD2CError(
                limits.describe_limit(limits.MAX_JSON_DEPTH, "levels of nesting", name)
            ) from None


def parse_json_lines(lines: Iterable[str], name: str) -> Iterator[Any]:
    """Yield the record on each line that is not blank."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield parse_json(line, name, failure=f'Line {number} of "{name}" is not JSON')


def parse_json_records(text: str, name: str) -> list[Any]:
    """Return the records of a JSON file.

    The file may be a list of records, an object that holds one such list, or an object of columns
    that are all lists of one length.
    """
    failure = f'"{name}" is not JSON (with one record a line, name it .jsonl)'
    content = parse_json(text, name, failure)
    if isinstance(content, list):
        return content
    if isinstance(content, dict) and content:
        lists = {key: value for key, value in content.items() if isinstance(value, list)}
        record_keys = [key for key, items in lists.items() if items and isinstance(items[0], dict)]
        if len(record_keys) == 1:
            return lists[record_keys[0]]
        if record_keys:
            raise SD2CError(
                f'"{name}" holds several lists of records ({quote_names(record_keys)}). Keep one.'
            )
        lengths = {len(items) for items in lists.values()}
        if len(lists) == len(content) and len(lengths) == 1:
            rows = zip(*lists.values(), strict=True)
            return [dict(zip(lists, row, strict=True)) for row in rows]
    raise SD2CError(f'"{name}" must hold a list of records, such as [{{"text": "..."}}].')


def records_to_table(records: Iterable[Any], name: str) -> pd.DataFrame:
    """Build a table with a column for every key. A record that is no object goes under "text"."""
    rows = []
    columns: dict[str, None] = {}  # This serves as an ordered set.
    for record in records:
        _check_depth(record, name)
        row = _add_nested_fields(record) if isinstance(record, dict) else {"text": record}
        rows.append(row)
        columns.update(dict.fromkeys(row))
        limits.check_shape(len(rows), len(columns), name)
    return pd.DataFrame(
        {column: pd.Series([row.get(column) for row in rows], dtype=object) for column in columns}
    )


def _add_nested_fields(record: dict[str, Any]) -> dict[str, Any]:
    """Add the fields of nested objects as keys of their own, such as `fields.summary`."""
    nested_fields = {
        f"{key}.{nested_key}": nested_value
        for key, value in record.items()
        if isinstance(value, dict)
        for nested_key, nested_value in _add_nested_fields(value).items()
        if not isinstance(nested_value, dict)
    }
    # The record's own keys come first, and its own values win if a name occurs twice.
    return record | nested_fields | record


def _check_depth(record: Any, name: str) -> None:
    """Raise if the record nests too deep. It goes level by level, and so needs no recursion."""
    values = [record]
    depth = 0
    while containers := [value for value in values if isinstance(value, dict | list)]:
        depth += 1
        limits.check_limit(depth, limits.MAX_JSON_DEPTH, "levels of nesting", name)
        values = [
            value
            for container in containers
            for value in (container.values() if isinstance(container, dict) else container)
        ]
