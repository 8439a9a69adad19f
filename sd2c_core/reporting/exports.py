"""Tables as files. No cell becomes a formula, and no value changes on the way."""

import datetime as dt
import json
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sd2c_core.atomic import written_whole
from sd2c_core.describing.shares import cluster_counts
from sd2c_core.errors import SD2CError, counted
from sd2c_core.run import Labelling
from sd2c_core.seeding.codebook import codebook_table

OUTPUT_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".json")
EXCEL_CELL, EXCEL_ROWS, EXCEL_COLUMNS = 32_767, 1_048_576, 16_384
_TOO_MANY_ROWS = f"Excel holds at most {EXCEL_ROWS - 1:,} rows. Export as CSV or Parquet."
_NUMBER = re.compile(r"[+-]?(?:\d[\d,.]*|[.,]\d+)(?:[eE][+-]?\d+)?%?", re.ASCII)
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_DATE_FORMATS = {
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.date: "yyyy-mm-dd",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}


def check_output(path: Path, rows: int = 0) -> None:
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise SD2CError(f'The output "{path.name}" must end in one of: {" ".join(OUTPUT_SUFFIXES)}')
    if path.is_dir():
        raise SD2CError(f'The output "{path}" is a folder. Give the name of a file.')
    if path.suffix.lower() == ".xlsx" and rows >= EXCEL_ROWS:
        raise SD2CError(_TOO_MANY_ROWS)


def write_tables(
    parts: Iterable[pd.DataFrame],
    path: Path,
    sheets: Mapping[str, pd.DataFrame] | None = None,
    schema: pa.Schema | None = None,
    title: str = "Documents",
) -> list[str]:
    """Writes the parts as one table, and returns notes on whatever the format could not hold."""
    check_output(path)
    suffix, parts = path.suffix.lower(), iter(parts)
    first = next(parts)
    parts = chain([first], parts)
    with written_whole(path) as draft:
        if suffix == ".xlsx":
            return _write_excel(
                {title: parts, **{name: [table] for name, table in (sheets or {}).items()}}, draft
            )
        if suffix == ".parquet":
            return _write_parquet(parts, draft, schema)
        if suffix in (".csv", ".tsv"):
            # The byte order mark is how Excel knows that the file is UTF-8.
            with draft.open(
                "w", encoding="utf-8-sig", errors="backslashreplace", newline=""
            ) as file:
                write = partial(_csv_line, "," if suffix == ".csv" else "\t")
                file.writelines(map(write, _rows(parts)))
        else:
            _write_json(parts, draft, as_lines=suffix == ".jsonl")
    return []


def file_content(
    table: pd.DataFrame,
    name: str,
    sheets: Mapping[str, pd.DataFrame] | None = None,
    title: str = "Documents",
) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        write_tables([table], Path(scratch) / name, sheets, title=title)
        return (Path(scratch) / name).read_bytes()


def excel_notes(texts: pa.Array, rows: int) -> list[str]:
    """What an Excel export would lose, for saying so before it is made."""
    if rows >= EXCEL_ROWS:
        return [_TOO_MANY_ROWS]
    return _cut_note(int((pc.utf8_length(texts).to_numpy() > EXCEL_CELL).sum()))


def _cut_note(cells: int) -> list[str]:
    note = (
        f"Excel holds {EXCEL_CELL:,} characters a cell, so it cuts {counted(cells, 'cell')}. "
        "CSV and Parquet keep all."
    )
    return [note] * (cells > 0)


def summary_sheets(
    result: Labelling, mentions: bool, top_words: list[list[str]] | None = None
) -> dict[str, pd.DataFrame]:
    summary = cluster_counts(result)
    if mentions:
        summary["mentions"] = cluster_counts(result, mentions=True)["documents"].astype("Int64")
    if top_words:
        summary["top words"] = [", ".join(top_words[at]) for at in summary.index]
    summary["share"] = summary["share"].round(4)
    return {"Summary": summary, "Codebook": codebook_table(result.seeds)}


def arrow_column(column: pd.Series) -> pa.Array:
    """A Parquet column has one type, so a column of mixed cells becomes text."""
    if column.dtype != object:
        return pa.table({"values": column})["values"].combine_chunks()
    cells = column.tolist()
    kinds = {type(cell) for cell in cells if cell is not None}
    if kinds == {dt.date, dt.datetime}:
        cells = [dt.datetime.combine(c, dt.time()) if type(c) is dt.date else c for c in cells]
    elif len(kinds) > 1 and kinds != {int, float} or dict in kinds:
        return _text_array(cells)
    try:
        return pa.array(cells)
    except (pa.ArrowException, OverflowError, UnicodeError):
        return _text_array(cells)


def _text_array(cells: list[Any]) -> pa.Array:
    texts = (
        None if cell is None else _text(cell).encode(errors="backslashreplace").decode()
        for cell in cells
    )
    return pa.array(texts, pa.large_string())


def _write_parquet(
    parts: Iterator[pd.DataFrame], path: Path, schema: pa.Schema | None
) -> list[str]:
    wanted = dict(zip(schema.names, schema.types, strict=True)) if schema else {}
    writer, as_text = None, dict[str, None]()
    try:
        for part in parts:
            columns = {}
            for name in part.columns:
                column = arrow_column(part[name])
                if wanted.get(name) == pa.large_string() != column.type:
                    column = _text_array(column.to_pylist())
                if (
                    part[name].dtype == object
                    and column.type == pa.large_string()
                    and not all(isinstance(c, str | None) for c in part[name])
                ):
                    as_text[name] = None
                columns[name] = column.cast(wanted.get(name, column.type))
            table = pa.table(columns)
            writer = writer or pq.ParquetWriter(path, table.schema)
            writer.write_table(table)
    finally:
        if writer:
            writer.close()
    return [
        f'The column "{name}" has no one type, so Parquet holds it as text.' for name in as_text
    ]


def _write_json(parts: Iterator[pd.DataFrame], path: Path, as_lines: bool) -> None:
    rows = _rows(parts)
    names = next(rows)
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.write("" if as_lines else "[\n")
        for number, row in enumerate(rows):
            file.write("" if as_lines or not number else ",")
            file.write(
                json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=str)
                + "\n"
            )
        file.write("" if as_lines else "]\n")


def _write_excel(sheets: Mapping[str, Iterable[pd.DataFrame]], path: Path) -> list[str]:
    import xlsxwriter

    cut = 0
    try:
        with xlsxwriter.Workbook(path, {"use_zip64": True}) as book:
            bold = book.add_format({"bold": True})
            dates = {
                kind: book.add_format({"num_format": shown})
                for kind, shown in _DATE_FORMATS.items()
            }
            for title, parts in sheets.items():
                sheet = book.add_worksheet(title)
                sheet.freeze_panes(1, 0)
                for down, row in enumerate(_rows(parts)):
                    if down >= EXCEL_ROWS or len(row) > EXCEL_COLUMNS:
                        raise SD2CError(
                            "The table is too large for Excel. Export as CSV or Parquet."
                        )
                    if down == 1:
                        for across, cell in enumerate(row):
                            sheet.set_column(across, across, min(max(16, len(_text(cell)) + 2), 70))
                    for across, cell in enumerate(row):
                        cut += _write_excel_cell(
                            sheet, down, across, cell, dates, None if down else bold
                        )
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error
    return _cut_note(cut)


def _write_excel_cell(
    sheet: Any, down: int, across: int, cell: Any, dates: Mapping[Any, Any], style: Any
) -> bool:
    """True if the cell was cut."""
    kind = next((kind for kind in dates if isinstance(cell, kind)), None)
    if isinstance(cell, bool):
        sheet.write_boolean(down, across, cell)
    elif (
        isinstance(cell, float)
        and math.isfinite(cell)
        or isinstance(cell, int)
        and abs(cell) < 10**15
    ):
        sheet.write_number(down, across, cell)  # Excel keeps 15 digits; longer ids go as text
    elif isinstance(cell, Decimal) and len(cell.as_tuple().digits) <= 15:
        sheet.write_number(down, across, float(cell))
    elif kind and not getattr(cell, "tzinfo", None) and getattr(cell, "year", 1901) > 1900:
        sheet.write_datetime(down, across, cell, dates[kind])
    elif text := _text(cell).encode(errors="backslashreplace").decode():
        kept = text.encode("utf-16-le")[: 2 * EXCEL_CELL].decode("utf-16-le", "ignore")
        if kept.startswith("<r>") and kept.endswith(
            "</r>"
        ):  # xlsxwriter takes this for its own markup
            sheet.write_rich_string(down, across, kept[0], kept[1], kept[2:])
        else:
            sheet.write_string(down, across, kept, style)
        return kept != text
    return False


def _rows(parts: Iterable[pd.DataFrame]) -> Iterator[tuple[Any, ...]]:
    """The header, then each row, with None for what is missing."""
    for number, part in enumerate(parts):
        if not number:
            yield tuple(part.columns)
        for first in range(0, len(part), 20_000):
            block = part.iloc[first : first + 20_000]
            columns = (
                zip(values.tolist(), values.isna().tolist(), strict=True)
                for _, values in block.items()
            )
            yield from zip(
                *([None if absent else cell for cell, absent in column] for column in columns),
                strict=True,
            )


def _text(cell: Any) -> str:
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None else str(cell)


def _csv_line(separator: str, row: tuple[Any, ...]) -> str:
    """The csv module goes through long texts a character at a time, which takes seconds."""
    texts = (
        '"' + text.replace('"', '""') + '"'
        if "\n" in text or '"' in text or separator in text or "\r" in text
        else text
        for text in map(_csv_cell, row)
    )
    return (separator.join(texts) or '""') + "\r\n"


def _csv_cell(cell: Any) -> str:
    text = _text(cell)
    is_number = isinstance(cell, int | float)
    return (
        f"'{text}"
        if _FORMULA.match(text) and not is_number and not _NUMBER.fullmatch(text)
        else text
    )
