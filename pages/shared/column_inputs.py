"""Render the corrections to a column's reading that both Collection and Share offer."""

from functools import partial

import streamlit as st

from pages.shared.inputs import render_merging_input, render_saved_input
from sd2c_core.counting import count_values
from sd2c_core.reading import Column
from sd2c_core.workspace import Collection

_MAX_OFFERED_VALUES = 120
_DATE_ORDER_LABELS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


def render_missing_values(collection: Collection, column: Column) -> None:
    """Render the choice of the values that stand for no answer, such as "don't know"."""
    missing = list(column.missing_counts)
    answers = [value for value in count_values(column, _MAX_OFFERED_VALUES) if value]
    render_merging_input(
        st.multiselect,
        "Missing values",
        value=missing,
        save=partial(collection.edit_missing_values, column.name),
        options={value: value for value in [*missing, *column.sort_values(answers)]},
        placeholder="None",
        accept_new_options=len(column.value_counts) > _MAX_OFFERED_VALUES,
        scope=(collection.id, column.name),
    )


def render_date_order(collection: Collection, column: Column) -> None:
    """Render the choice of what comes first in a date such as 01/02/24."""
    open_label = "Not known" if column.dates.n_ambiguous else "As the column shows"
    render_saved_input(
        st.selectbox,
        "Order of the dates",
        value=column.options.date_order or "",
        save=lambda order: collection.correct_column(column.name, date_order=order or None),
        options={"": open_label, **_DATE_ORDER_LABELS},
        scope=(collection.id, column.name),
        width=200,
    )
