"""Save the user's table as Parquet, and load it again with every cell as it was read.

Spreadsheets and JSON can mix types within a column, and Parquet cannot. In such a column each cell
is therefore stored as the JSON text `[type name, value]`, and the file's metadata lists the column.
"""

import datetime as dt
import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sd2c_core.base.unreadable import blame_file
from sd2c_core.reading import SOURCE_VARIABLES, arrow_to_table, get_total_rows, mark_total_rows

# A datetime is also an instance of date, so it must come first.
_TIME_TYPES: dict[str, Any] = {"datetime": dt.datetime, "date": dt.date, "time": dt.time}


def save_table(table: pd.DataFrame, path: Path) -> None:
    """Write a table to a Parquet file, with the cells of its mixed-type columns as JSON."""
    mixed_columns = [name for name in table.columns if table[name].dtype == object]
    encoded = table.copy()
    for name in mixed_columns:
        encoded[name] = [_encode_cell(cell) for cell in table[name]]
    arrow_table = pa.Table.from_pandas(encoded, preserve_index=False)
    metadata = {"json_columns": json.dumps(mixed_columns)}
    if SOURCE_VARIABLES in table.attrs:
        metadata["variables"] = table.attrs[SOURCE_VARIABLES]
    if total_rows := get_total_rows(table):
        metadata["total_rows"] = json.dumps(total_rows)
    pq.write_table(arrow_table.replace_schema_metadata(metadata), path)


def load_table(path: Path) -> pd.DataFrame:
    """Read a table that `save_table` wrote."""
    with blame_file(path, f'The table at "{path}" is damaged'):
        arrow_table = pq.ParquetFile(path).read()
        table = arrow_to_table(arrow_table)
        table.columns = pd.Index(arrow_table.column_names)
        for name in json.loads(arrow_table.schema.metadata[b"json_columns"]):
            cells = [_decode_cell(text) for text in arrow_table[name].to_pylist()]
            table[name] = pd.Series(cells, dtype=object)
        if variables := arrow_table.schema.metadata.get(b"variables"):
            table.attrs[SOURCE_VARIABLES] = variables.decode()
        total_rows = json.loads(arrow_table.schema.metadata.get(b"total_rows", "[]"))
        return mark_total_rows(table, total_rows)


def check_table(path: Path) -> None:
    """Raise if a table's file is gone or cut short, or is no Parquet, without loading its rows."""
    with blame_file(path, f'The table at "{path}" is damaged'):
        pq.read_metadata(path)


def _encode_cell(cell: Any) -> str:
    if isinstance(cell, dt.timedelta):
        return json.dumps(["seconds", cell.total_seconds()])
    for type_name, time_type in _TIME_TYPES.items():
        if isinstance(cell, time_type):
            return json.dumps([type_name, cell.isoformat()])
    return json.dumps(["value", cell])


def _decode_cell(text: str) -> Any:
    type_name, value = json.loads(text)
    if type_name == "value":
        return value
    if type_name == "seconds":
        return dt.timedelta(seconds=value)
    return _TIME_TYPES[type_name].fromisoformat(value)
