"""Read the user's clusters and seed words from a file, and write them as a codebook.

A seed is a word or phrase that a cluster's documents use. A *codebook* is a CSV file or spreadsheet
with one row, or one column, for each cluster: its name, and perhaps its seeds, a note, a parent, a
strictness and a number. People lay these out in many ways, which `codebook_cells` works out.
"""

import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sd2c_core.base.errors import SD2CError, include_if, quote_names
from sd2c_core.reading.codebook_cells import parse_cells
from sd2c_core.reading.codebook_clusters import arrange_hierarchy, build_seeds
from sd2c_core.reading.codebook_export import parse_exported_cells, parse_exported_text
from sd2c_core.reading.codebook_rows import Cells, Codebook, CodebookRow, clean_cell
from sd2c_core.reading.delimited import DELIMITED_SUFFIXES
from sd2c_core.reading.encodings import decode_text
from sd2c_core.reading.files import GRID_SUFFIXES, read_file_bytes, read_grid
from sd2c_core.reading.headers import find_first_table_row
from sd2c_core.reading.json_records import parse_json
from sd2c_core.reading.sd2c_zips import refuse_sd2c_zip
from sd2c_core.seeds import (
    CODE_FENCE,
    Seeds,
    format_words,
    is_cluster_number,
    parse_seeds,
    take_seeds_from_names,
)


def read_seeds(path: Path, report_notes: Callable[[list[str]], None]) -> Seeds:
    """Read the clusters from a file on disk. If it has only names, those become the seeds."""
    codebook = read_codebook(read_file_bytes(path), path.name)
    report_notes(codebook.notes)
    if codebook.has_seed_words:
        return codebook.seeds
    seeds = take_seeds_from_names(codebook.seeds)
    if not any(cluster.seed_words for cluster in seeds.clusters):
        raise SD2CError(f'"{path.name}" has no seed words. Add a column "seed words".')
    report_notes(
        [
            f'"{path.name}" has no seed words, so they are taken from the clusters\' names. A name '
            'alone misses many texts: add a column "seed words" before you trust the counts.'
        ]
    )
    return seeds


def read_seeds_content(content: bytes, file_name: str) -> Seeds:
    """Return the clusters that `read_codebook` finds, without its notes."""
    return read_codebook(content, file_name).seeds


def read_codebook(content: bytes, file_name: str) -> Codebook:
    """Read a JSON dict of seeds, a codebook, or else lines of `name: word, word`, by extension."""
    refuse_sd2c_zip(content, file_name)
    suffix = Path(file_name).suffix.lower()
    if suffix == ".json":
        text = decode_text(content, file_name)
        clusters = parse_json(text, file_name, failure=f'"{file_name}" is not JSON')
        return Codebook(Seeds.from_dict(clusters), [])
    if suffix not in GRID_SUFFIXES:
        return Codebook(parse_seeds(decode_text(content, file_name), file_name), [])

    rows: list[CodebookRow] = []
    notes: list[str] = []
    if suffix in DELIMITED_SUFFIXES:
        rows = parse_exported_text(decode_text(content, file_name))
    if not rows:
        grid = read_grid(content, file_name, preferred_sheet="Codebook")
        cells = [[clean_cell(cell) for cell in row] for row in grid]
        rows = parse_exported_cells(cells)
        if not rows:
            rows, notes = _parse_any_layout(cells, file_name)
    return Codebook(build_seeds(rows, f'"{file_name}"'), notes)


def make_codebook_table(seeds: Seeds, layout: str = "rows") -> pd.DataFrame:
    """Return the clusters as a codebook, with one in each of its "rows" or "columns"."""
    rows = [
        (cluster.name, format_words(cluster.words), cluster.note, cluster.strictness)
        for cluster in seeds.clusters
    ]
    table = pd.DataFrame(
        rows, columns=["cluster", "seed words", "note", "strictness"], dtype=object
    )
    if seeds.children:
        table.insert(1, "parent", [cluster.parent for cluster in seeds.clusters])
    table["number"] = pd.Series(seeds.numbers, dtype=object)
    if layout == "rows":
        return table
    columns = table.set_index("cluster").T
    return columns.reset_index(names="cluster", allow_duplicates=True)


def _parse_any_layout(cells: Cells, file_name: str) -> tuple[list[CodebookRow], list[str]]:
    cells = [
        [unicodedata.normalize("NFC", cell) for cell in row]
        for row in cells
        if not (row and CODE_FENCE.fullmatch(row[0]))
    ]
    titles: list[str] = []
    for _ in range(find_first_table_row(cells)):
        if sum(map(bool, cells[0])) <= 1:
            titles += filter(None, cells.pop(0))
    if not any(map(any, cells)):
        raise SD2CError(f'There is no cluster in "{file_name}".')
    table = parse_cells(cells)
    notes = [
        *include_if(titles, f"Passed over {quote_names(titles)}, as a title."),
        *table.notes,
        *arrange_hierarchy(table.rows),
    ]
    if _are_cluster_numbers(table.rows):
        return table.rows, notes
    notes.append("Its numbers are not all different and above 0, so SD2C numbers the clusters.")
    return [replace(row, number="") for row in table.rows], notes


def _are_cluster_numbers(rows: list[CodebookRow]) -> bool:
    """Return whether each number can be a cluster's. They may also just count the rows."""
    pairs = {(row.name.casefold(), row.number) for row in rows if row.number}
    names, numbers = {name for name, _ in pairs}, {number for _, number in pairs}
    is_one_to_one = "" not in names and len(names) == len(numbers) == len(pairs)
    return is_one_to_one and all(map(is_cluster_number, numbers))
