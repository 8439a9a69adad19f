"""Carry the user's choices over to a new reading of a collection's file.

Another encoding or header row gives the same columns other names, so there a choice follows its
column's position. Another sheet is another table, in which a choice holds only if the column's name
is there too. What was chosen for a sheet is remembered, and returns with that sheet.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from sd2c_core.base.errors import include_if, quote_names
from sd2c_core.base.notes import Note
from sd2c_core.reading import (
    ColumnOptions,
    ReadOptions,
    attach_column_options,
    read_column,
    resolve_row_choice,
)
from sd2c_core.workspace.storage.metadata import CollectionMetadata, SheetChoices


def merge_read_options(old: CollectionMetadata, changes: ReadOptions) -> ReadOptions:
    """Return the options that `changes` sets, and otherwise those that the user chose before."""
    chosen = old.chosen_options
    header_row = chosen.header_row
    if changes.sheet and changes.sheet != old.taken.sheet:
        earlier = old.other_sheets.get(changes.sheet)
        header_row = earlier.header_row if earlier else None
    return ReadOptions(
        sheet=changes.sheet or chosen.sheet,
        encoding=changes.encoding or chosen.encoding,
        header_row=header_row if changes.header_row is None else changes.header_row,
    )


def rename_for_sheet(old: CollectionMetadata, sheet: str | None) -> str:
    """Return the collection's name, with the new sheet's name if it ends in the old one's."""
    if not old.taken.sheet or sheet in (None, old.taken.sheet):
        return old.name
    ending = re.search(rf", {re.escape(old.taken.sheet)}(?: \d+)?$", old.name)
    return f"{old.name[: ending.start()]}, {sheet}" if ending else old.name


def describe_left_behind(
    old: CollectionMetadata, other_seed_sets: list[str], has_runs: bool, has_audit: bool
) -> str:
    """Say what a new reading lacks, and that the earlier collection, `old`, still has it."""
    waves = [old.waves[wave_id] for wave_id in old.view.waves]
    lacking = [
        f"the {noun}{'s' if names[1:] else ''} {quote_names(names, limit=3)}"
        for noun, names in (("wave", waves), ("seed set", other_seed_sets))
        if names
    ]
    lacking += include_if(has_runs, "the runs") + include_if(has_audit, "the audit")
    if not lacking:
        return f'The earlier reading stays as "{old.name}".'
    return (
        f"The new reading lacks {'; '.join(lacking)}. "
        f'You still have all that in the earlier collection, "{old.name}".'
    )


def match_columns(
    old: CollectionMetadata, old_columns: list[str], new: CollectionMetadata, table: pd.DataFrame
) -> dict[str, str]:
    """Return the name in `table`, whose metadata is `new`, of each column that is still there."""
    names = {name: name for name in table.columns}
    if old.taken.sheet == new.taken.sheet and len(old_columns) == len(table.columns):
        return dict(zip(old_columns, table.columns, strict=True)) | names
    return names


def carry_choices(
    old: CollectionMetadata, new: CollectionMetadata, table: pd.DataFrame, names: dict[str, str]
) -> CollectionMetadata:
    """Return `new`, the metadata of `table`, with every earlier choice that still applies."""
    is_text_chosen = old.is_text_chosen or old.requested is None  # Earlier releases did not say.
    choices = SheetChoices(
        old.chosen_options.header_row, old.view, is_text_chosen, old.survey, old.column_options
    )
    other_sheets = dict(old.other_sheets)
    if old.taken.sheet != new.taken.sheet:
        other_sheets[old.taken.sheet or ""] = choices
        choices = other_sheets.pop(new.taken.sheet or "", choices)
    new = replace(
        new,
        text=old.text,
        kind=old.kind,
        context=old.context,
        template_name=old.template_name,
        other_sheets=other_sheets,
    )
    return _apply_choices(new, table, choices, names, _make_recoder(old.taken, new.taken))


def _apply_choices(
    new: CollectionMetadata,
    table: pd.DataFrame,
    choices: SheetChoices,
    names: dict[str, str],
    recode: Callable[[tuple[str, ...]], tuple[str, ...]],
) -> CollectionMetadata:
    """Apply the choices, and name those that no longer apply. `names` leads to the new columns."""
    lost = []
    columns: dict[str, ColumnOptions] = {
        names[name]: replace(
            options,
            missing=recode(options.missing),
            not_missing=recode(options.not_missing),
            levels=recode(options.levels),
        )
        for name, options in choices.columns.items()
        if name in names
    }
    attach_column_options(table, columns)

    view = replace(new.view, keeps_totals=choices.view.keeps_totals)
    text_columns = choices.view.text_columns
    # A column that was only guessed is guessed anew, unless it is still there under its name.
    keeps_text = set(text_columns) <= set(names if choices.is_text_chosen else table.columns)
    if keeps_text:
        view = replace(view, text_columns=tuple(names[name] for name in text_columns))
    elif choices.is_text_chosen:
        lost.append(f"the text column {quote_names(text_columns)}")

    where = {}
    for name, values in choices.view.where.items():
        if name in names and read_column(table, names[name]).mark_texts(recode(values)).any():
            where[names[name]] = recode(values)
        else:
            lost.append(f'the rows chosen by "{name}"')

    survey = choices.survey
    lost += [f'the weights in "{name}"' for name in {survey.weight} - {"", *names}]
    lost += [f'the respondents in "{name}"' for name in {survey.respondent} - {"", *names}]
    note = Note(f"When the file was read again, these no longer applied: {'; '.join(lost)}.")
    return replace(
        new,
        view=resolve_row_choice(table, replace(view, where=where)),
        is_text_chosen=keeps_text and choices.is_text_chosen,
        survey=replace(
            survey, weight=names.get(survey.weight, ""), respondent=names.get(survey.respondent, "")
        ),
        columns=columns,
        notes=(*new.notes, note) if lost else new.notes,
    )


def _make_recoder(
    old: ReadOptions, new: ReadOptions
) -> Callable[[tuple[str, ...]], tuple[str, ...]]:
    """Return a function that spells values as the new encoding reads their bytes, if it can."""

    def recode(value: str) -> str:
        if old.encoding and new.encoding:
            with suppress(UnicodeError):
                return value.encode(old.encoding).decode(new.encoding)
        return value

    return lambda values: tuple(map(recode, values))
