"""The clusters' shares by a column, or over time."""

from functools import partial

import pandas as pd
import streamlit as st

from pages.shared.inputs import kept, saved
from pages.shared.text import quiet
from pages.shared.widgets import chart, table
from sd2c_core.analysis import groups
from sd2c_core.base.errors import counted
from sd2c_core.reporting.exports import file_content
from sd2c_core.reporting.figures import sizes_figure
from sd2c_core.reporting.shares_figure import shares_figure
from sd2c_core.workspace.shown import Shown

_DATE_ORDERS = {"open": "I do not know", "day": "1 February", "month": "2 January"}


def shares_panel(shown: Shown) -> None:
    tally, (dated, grouping) = shown.tally, shown.grouping_columns
    columns = {name: name for name in [*dated, *grouping, *shown.other_columns]}
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        column = kept(
            st.selectbox,
            "Shares by",
            ("shares by", shown.study.collection.id),
            next(iter([*dated, *grouping]), None),
            options=columns,
            placeholder="Choose a column",
            width=280,
        )
    if column is None:
        chart(sizes_figure(tally), "sizes")
        return
    if column in dated:
        of_row = _periods(shown, column, controls)
    else:
        of_row = groups.segments(shown.table[column])
    found = tally.shares_by(of_row)
    if found.empty:
        return
    counting = "that mention each cluster" if tally.mentions else "with each main cluster"
    quiet(
        f"Of the {tally.scope}: the share in each group {counting}. These shares are "
        "unchecked. The ranges show only what a group's size leaves to chance, not how right "
        "the counts are. "
        "Empty rows and non-answers are not counted."
    )
    chart(shares_figure(shown.labelling, found, column in dated), "shares")
    if not (numbers := st.expander("The numbers", key="numbers", on_change="rerun")).open:
        return
    with numbers:
        table(
            found.assign(group=found["group"].astype(str)),
            percent=("share", "sampling low", "sampling high"),
        )
        content = partial(file_content, found, "shares.csv")
        st.download_button(
            "Download them", content, shown.file_name("-shares.csv"), on_click="ignore"
        )


def _periods(shown: Shown, column: str, controls: st.delta_generator.DeltaGenerator) -> pd.Series:
    collection = shown.study.collection
    natural, day_first = shown.periods(column), collection.about.day_first.get(column)
    with controls:
        name = "period", collection.id, column, day_first
        options = {period: period for period in groups.PERIODS}
        period = kept(st.selectbox, "Per", name, natural.period, options=options, width=160)
        if natural.ambiguous:
            saved(
                st.selectbox,
                "01/02/2024 means",
                {None: "open", True: "day", False: "month"}[day_first],
                lambda order: collection.set_day_first(
                    column, None if order == "open" else order == "day"
                ),
                options=_DATE_ORDERS,
                scope=(collection.id, column),
                width=200,
            )
    starts = (natural if period == natural.period else shown.periods(column, period)).starts
    if left_out := shown.tally.without_group(starts):
        unsettled = natural.ambiguous and day_first is None
        why = "could be day-first or month-first; say which" if unsettled else "could not be read"
        st.warning(f"Left out: {counted(left_out, 'document')} whose date is missing or {why}.")
    return starts
