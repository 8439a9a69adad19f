"""Join a collection's waves into one table, and extend a trained run to a new wave.

A wave is a later file of the same collection, such as next month's survey. Each wave is stored
apart, so that earlier runs (finished trainings) keep exactly the rows that they were trained on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from sd2c_core.assignment import NOT_STARTED, Assignment, find_ids
from sd2c_core.base.errors import SD2CError, include_if, pluralise, quote_names
from sd2c_core.models import Run
from sd2c_core.reading import (
    column_to_text,
    get_total_mask,
    make_unused_column_name,
    mark_total_rows,
    take_rows,
)
from sd2c_core.text import Documents
from sd2c_core.workspace.storage.folders import validate_id

FIRST_WAVE_ID = ""


def get_wave_path(folder: Path, wave_id: str) -> Path:
    """Return the path of a wave's file in a collection's folder."""
    if wave_id == FIRST_WAVE_ID:
        return folder / "table.parquet"
    return folder / "waves" / f"{validate_id(wave_id)}.parquet"


def name_wave_column(first_table: pd.DataFrame) -> str:
    """Return a name for the column that gives each row's wave, which the first table lacks."""
    return make_unused_column_name(first_table, "wave")


def concatenate_waves(tables: Sequence[pd.DataFrame], names: Sequence[str]) -> pd.DataFrame:
    """Stack the waves' tables, and add a column with the name of each row's wave.

    A column that some files lack, or that they type differently, becomes text, as it does for
    filters and groups.
    """
    wave_column = name_wave_column(tables[0])
    copies = [table.copy() for table in tables]
    all_columns = dict.fromkeys(column for table in tables for column in table)
    for column in all_columns:
        dtypes = {str(table[column].dtype) if column in table else "" for table in tables}
        if len(dtypes) == 1:
            continue
        for copy in copies:
            cells = column_to_text(copy[column]).to_pylist() if column in copy else [""] * len(copy)
            copy[column] = pd.Series(cells, index=copy.index, dtype=str)
    named = (copy.assign(**{wave_column: name}) for copy, name in zip(copies, names, strict=True))
    joined = pd.concat(named, ignore_index=True)
    joined.attrs = tables[0].attrs  # An SPSS export then has the first file's names and codes.
    is_total = np.concatenate([get_total_mask(table) for table in tables])
    return mark_total_rows(joined, np.flatnonzero(is_total))


def align_columns(
    new: pd.DataFrame, earlier: pd.DataFrame, required: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Rename a new wave's columns that differ from the earlier ones only in case or outer spaces.

    Return the renamed table, and notes for the user on the earlier columns that it lacks. Raise if
    it lacks a `required` one.
    """
    earlier_spellings = {name.strip().casefold(): name for name in earlier.columns}
    new_names = [
        name if name in earlier else earlier_spellings.get(name.strip().casefold(), name)
        for name in new
    ]
    are_distinct = len(set(new_names)) == len(new_names)
    if are_distinct:
        new = new.set_axis(new_names, axis="columns")
    if missing_required := [name for name in required if name not in new]:
        raise SD2CError(
            f"The new file lacks {quote_names(missing_required)}, which this collection is read "
            f"by. Its columns are {quote_names(new.columns, limit=30)}."
        )
    missing = [name for name in earlier if name not in new]
    note = f"The new wave has no {quote_names(missing)}, so its rows are blank there."
    return new, include_if(missing, note)


def drop_repeated_waves(
    new: pd.DataFrame, earlier_by_name: Mapping[str, pd.DataFrame]
) -> tuple[pd.DataFrame, list[str]]:
    """Return a new wave without the rows of any earlier wave that it holds whole, and notes.

    Survey tools export all the answers so far, and a file can be picked twice. Single rows that
    recur stay, since two people can give the same answer, with a note if they are most rows.
    Raise if no row is left.
    """
    notes = []
    for name, earlier in earlier_by_name.items():
        earlier = earlier[~get_total_mask(earlier)]  # A later export has other totals.
        columns = [column for column in earlier if column in new]
        earlier_rows, new_rows = _identify_rows(earlier[columns]), _identify_rows(new[columns])
        n_repeated = int(new_rows.isin(earlier_rows).sum())
        if n_repeated < len(earlier):
            if 2 * n_repeated > len(new):
                notes.append(
                    f'{n_repeated:,} of its rows equal rows of "{name}" in every column. If they '
                    "are the same answers, they now count twice: remove the wave."
                )
            continue
        if len(earlier) == (~get_total_mask(new)).sum():
            raise SD2CError(
                f'This file has no rows but those of "{name}", which are counted already. '
                "Nothing was added."
            )
        new = take_rows(new, np.flatnonzero(~new_rows.isin(earlier_rows)))
        notes.append(
            f'The file repeats all of "{name}" ({pluralise(len(earlier), "row")}), which is not '
            "counted again."
        )
    return new, notes


def _identify_rows(table: pd.DataFrame) -> pd.MultiIndex:
    """Return for each row a hash of its cells as text, and how many equal rows came before it."""
    texts = pd.DataFrame(
        {name: pd.Series(column_to_text(table[name]), dtype=str) for name in table}
    )
    hashes = pd.util.hash_pandas_object(texts, index=False)
    return pd.MultiIndex.from_arrays([hashes, hashes.groupby(hashes).cumcount()])


def extend_run(run: Run, documents: Documents) -> Run:
    """Return a run over `documents`, in which the model of `run` has assigned the new ones.

    Nothing is trained. A document that `run` already had keeps its assignment, so the user's
    locks still hold.
    """
    # What was learned from training labels is left out, because it is applied when a run is loaded.
    predicted, embeddings = replace(run.model, teaching=None).predict(documents)
    is_known, index_in_run = find_ids(documents.ids, run.document_ids)
    arrays = {name: array.copy() for name, array in predicted.arrays.items()}
    for name, array in arrays.items():
        array[is_known] = run.assignment.arrays[name][index_in_run[is_known]]
    return replace(
        run,
        assignment=Assignment(**arrays),
        document_of_row=documents.document_of_row,
        document_ids=documents.ids,
        embeddings=embeddings,
        # A new document had no part in starting any unseeded cluster.
        unseeded_start=np.where(is_known, run.unseeded_start[index_in_run], NOT_STARTED),
        losses=[],
        previous_id=run.id,
    )
