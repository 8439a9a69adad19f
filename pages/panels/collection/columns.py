"""Show how each column of the table is read, and let the user correct that.

Filters, groups, weights and ratings all use this one reading. No cell of the table is changed.
"""

from functools import partial

import pandas as pd
import streamlit as st

from pages.shared.column_inputs import render_date_order, render_missing_values
from pages.shared.context import PageContext
from pages.shared.inputs import render_saved_input, render_tab_input
from pages.shared.text import render_hint, render_warnings
from pages.shared.widgets import render_table
from sd2c_core.base import quote_names
from sd2c_core.counting import count_values
from sd2c_core.reading import KIND_NAMES, MAX_GROUPS, Column, describe_column, read_column
from sd2c_core.workspace import Collection

_MAX_NAMED_COLUMNS = 5
_DECIMAL_LABELS = {"": "As the column shows", "point": "Point: 1,200.5", "comma": "Comma: 1.200,5"}


def warn_of_open_columns(collection: Collection) -> None:
    """Point to the Columns tab, which is far down the page, if a column needs an answer there."""
    if names := [name for name, column in _read_columns(collection).items() if column.question]:
        warning = (
            f"{quote_names(names, _MAX_NAMED_COLUMNS)} can be read in more than one way. Choose "
            "how under Columns, at the foot of this page."
        )
        render_warnings([warning])


def render_columns(context: PageContext) -> None:
    """Render a table of the columns' readings, and the inputs that correct one of them."""
    collection = context.collection
    columns = _read_columns(collection)
    if not columns:
        st.caption("This collection has no column besides its text.")
        return
    st.caption(
        "Filters, groups, weights and ratings read the columns like this. "
        "A missing value counts as a blank. Your downloads keep every cell as it is."
    )
    render_table(pd.DataFrame(map(describe_column, columns.values())))
    open_names = [name for name, column in columns.items() if column.question]
    name = render_tab_input(
        st.selectbox,
        "Correct a column",
        tab_key=("corrected column", collection.id),
        default=(*open_names, *columns)[0],
        options={name: name for name in columns},
        width=420,
    )
    _render_corrections(collection, columns[name])


def _read_columns(collection: Collection) -> dict[str, Column]:
    table, text_columns = collection.table, collection.view.text_columns
    return {name: read_column(table, name) for name in table if name not in text_columns}


def _render_corrections(collection: Collection, column: Column) -> None:
    """Render the inputs that suit the column's kind, and the notes on its reading."""
    correct, scope = partial(collection.correct_column, column.name), (collection.id, column.name)
    found_label = "Detect it" if column.options.kind else f"Detected: {KIND_NAMES[column.kind]}"
    with st.container(horizontal=True):
        render_saved_input(
            st.selectbox,
            "Kind",
            value=column.options.kind or "",
            save=lambda kind: correct(kind=kind or None, levels=()),
            options={"": found_label, **KIND_NAMES},
            scope=scope,
            width=240,
        )
        if column.kind == "date":
            render_date_order(collection, column)
        elif column.kind == "number" or column.decimal_question or column.options.decimal:
            render_saved_input(
                st.selectbox,
                "Decimal mark",
                value=column.options.decimal or "",
                save=lambda mark: correct(decimal=mark or None),
                options=_DECIMAL_LABELS,
                scope=scope,
                width=220,
            )
        render_missing_values(collection, column)
    if column.kind == "scale":
        values = [value for value in count_values(column, MAX_GROUPS) if value]
        render_saved_input(
            st.multiselect,
            "Your own order of the levels, lowest first",
            value=list(column.options.levels),
            save=lambda levels: correct(levels=tuple(levels)),
            options={value: value for value in [*values, *column.options.levels]},
            placeholder="Pick them one by one",
            accept_new_options=True,
            scope=scope,
        )
        render_hint("They count as 1, 2, 3 and so on. Type in a level that nobody chose.")
    render_warnings(filter(None, [*column.notes, column.question]))
