"""Find the rows at a table's foot that only add up the others, and tell the user about them.

Counted as a document, a row "Total" would weigh as much as all the others together. Yet somebody
may answer "total", so the word alone is never enough: the row must really hold a column's sum.
"""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.base.notes import Note
from sd2c_core.reading.corpus import column_to_text
from sd2c_core.reading.numbers import parse_numbers
from sd2c_core.reading.total_marks import get_total_mask, get_total_rows

FOOT_ROWS = 6
"""Totals are looked for in this many last rows, since a mean or a footnote may follow them."""
_TOTAL_WORDS = (
    r"(?:sub)?total(?:s|e|es|t)?|totaux|totaal|sum(?:me|ma|a)?|somme|soma|(?:ins)?gesamt\w*|razem"
    r"|yhteensä|toplam|celkem|итого|всего|合计|总计|合計|總計|総計|합계"
)
_HAS_TOTAL_WORD = re.compile(rf"(?i)\b(?:{_TOTAL_WORDS})\b")
_HAS_SUMMARY_WORD = re.compile(rf"(?i)\b(?:{_TOTAL_WORDS}|average|mean|median|count|base|n)\b")
_MAX_LABEL_WORDS = 4
_FOOTER = re.compile(rf"(?i)(?:grand )?(?:{_TOTAL_WORDS}):?|`{{3,}}")
"""The first cell of a row that may close a table: a total, or the end of a Markdown code block."""
_WORD = re.compile(r"(?!(?<=\d)[eE][-+]?\d)[^\W\d_]")
"""Any letter but that of an exponent."""
_DIGIT = re.compile(r"\d")
_SUM_TOLERANCE = 0.01
"""A file may show rounded numbers, and the sum of the exact ones."""
_MIN_SUM_RATIO = 2
"""A sum counts if it is over this many times the largest cell. Id 3 under 1 and 2 is no sum."""
_CERTAIN_SUM_RATIO = 5
"""So large a sum is no accident, so the row's other numbers may be anything, such as means."""
_MAX_CELLS_SHOWN = 4


def find_total_rows(
    table: pd.DataFrame, read_columns: Callable[[list[str]], pd.DataFrame] | None = None
) -> list[int]:
    """Return the positions of a row of totals, and of any rows such as "Mean" below it.

    If `table` is only the end of a long file, `read_columns` must give whole columns of that file.
    """
    foot = _list_cells(table.tail(FOOT_ROWS))
    for index, cells in enumerate(foot):
        names = [name for name, cell in cells.items() if _is_number_like(cell)]
        if not names or not _has_only_labels(cells, _HAS_TOTAL_WORD):
            continue
        whole = read_columns(names) if read_columns else table
        position = len(whole) - len(foot) + index
        ratios = [_measure_sum(whole[name].iloc[: position + 1]) for name in names]
        if min(ratios) > _MIN_SUM_RATIO or max(ratios) >= _CERTAIN_SUM_RATIO:
            return [
                len(table) - len(foot) + later
                for later in range(index, len(foot))
                if _has_only_labels(foot[later], _HAS_SUMMARY_WORD)
            ]
    return []


def describe_total_rows(table: pd.DataFrame) -> str:
    """Return a sentence that names the table's marked rows by their cells, or "" if it has none."""
    rows = [
        '"' + " | ".join(list(cells.values())[:_MAX_CELLS_SHOWN]) + '"'
        for cells in _list_cells(table.iloc[get_total_rows(table)])
    ]
    if len(rows) > 1:
        return f"The rows {', '.join(rows)} only sum up the rows above them."
    return f"The row {rows[0]} only sums up the rows above it." if rows else ""


def describe_skipped_totals(table: pd.DataFrame) -> list[str]:
    """Return the command's warning about the table's marked rows, if it has any."""
    advice = 'Totals get the status "skipped", unless you give --keep-totals.'
    return [f"{rows} {advice}"] if (rows := describe_total_rows(table)) else []


def describe_possible_footer(table: pd.DataFrame) -> list[Note]:
    """Warn if the last row starts as a total does, though it holds no sum and is not marked."""
    last_cells = [cell for cells in _list_cells(table.tail(1)) for cell in cells.values()]
    if get_total_mask(table)[-1] or not last_cells or not _FOOTER.fullmatch(last_cells[0]):
        return []
    text = (
        f'The last row starts with "{last_cells[0]}", and was read like the others. '
        "If it only closes the table, delete it in your file and load that again."
    )
    return [Note(text, kind="suspect row")]


def _list_cells(rows: pd.DataFrame) -> list[dict[str, str]]:
    """Return each row's cells that are not blank, as text, by the names of their columns."""
    cells = (column_to_text(pd.Series(row, dtype=object)) for row in rows.to_numpy(object))
    return [
        {
            name: text.strip()
            for name, text in zip(rows.columns, texts.to_pylist(), strict=True)
            if text.strip()
        }
        for texts in cells
    ]


def _is_number_like(cell: str) -> bool:
    return bool(_DIGIT.search(cell)) and not _WORD.search(cell)


def _has_only_labels(cells: dict[str, str], main_label: re.Pattern[str]) -> bool:
    """Return whether a row has this label, and no words besides labels such as "Sum" or "n=60"."""
    texts = [cell for cell in cells.values() if _WORD.search(cell)]
    return any(map(main_label.search, texts)) and all(
        len(text.split()) <= _MAX_LABEL_WORDS and _HAS_SUMMARY_WORD.search(text) for text in texts
    )


def _measure_sum(column: pd.Series) -> float:
    """Return the last cell as a multiple of the largest above it if it is their sum, or else 0."""
    text_of_row, distinct = pd.factorize(pd.Series(column_to_text(column), dtype=str).str.strip())
    texts = pd.Series(distinct, dtype=str)
    readings = parse_numbers(texts, "point"), parse_numbers(texts, "comma")
    return max(_compare_with_sum(r.values.to_numpy(float)[text_of_row]) for r in readings)


def _compare_with_sum(numbers: Array) -> float:
    total, above = numbers[-1], np.nan_to_num(numbers[:-1])
    if not total > 0 or not above.any():
        return 0
    exact = above.sum()
    is_sum = abs(total - exact) <= _SUM_TOLERANCE * total or total == round(exact)
    return total / np.abs(above).max() if is_sum else 0
