"""Show which clusters go with a better or a worse rating, such as a score for satisfaction.

These "drivers" come from a regression of the rating column on the mentions. A `Deck` holds a run's
findings, and its `evidence` computes them.
"""

from dataclasses import replace

import streamlit as st

from pages.shared.column_inputs import render_missing_values
from pages.shared.context import PageContext
from pages.shared.deck import render_deck_chart
from pages.shared.inputs import render_saved_input
from pages.shared.text import escape_markdown, render_hint, render_warnings
from sd2c_core.base import SD2CError
from sd2c_core.counting import count_values
from sd2c_core.findings import CAUSATION_CAVEAT, Deck, Rating, ReportEvidence, build_drivers_chart
from sd2c_core.workspace import ReportActions

_MAX_RATING_VALUES = 120


def render_rating(context: PageContext, deck: Deck) -> None:
    """Render the choice of a rating, and the chart of its drivers or the reason for none."""
    evidence = deck.evidence
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _render_rating_options(context, evidence)
    rating, drivers = evidence.options.rating, evidence.drivers
    if drivers is None:
        st.info("Choose the rating, to see which clusters go with a better or a worse one.")
    elif isinstance(drivers, SD2CError):
        st.error(escape_markdown(drivers))
    else:
        if rating and not rating.best:
            st.warning("The highest value is taken as the best. Say if that is so.")
        render_deck_chart(deck, build_drivers_chart(drivers.table), key="drivers")
        render_hint(
            f"Points towards the best on {drivers.scale}, when a cluster is mentioned and the "
            "others are held equal, with 95% intervals. Grey bars could be chance. "
            f"{CAUSATION_CAVEAT}"
        )
        column_notes = evidence.list_column_notes(rating.column) if rating else []
        render_warnings(dict.fromkeys([*column_notes, *drivers.notes]))


def _render_rating_options(context: PageContext, evidence: ReportEvidence) -> None:
    """Render the choice of the rating's column, its best value, and its missing values."""
    rating, actions = evidence.options.rating, ReportActions(context.study)
    render_saved_input(
        st.selectbox,
        "Rating column",
        value=rating.column if rating else "",
        save=lambda column: actions.update_options(rating=Rating(column) if column else None),
        options={"": "None"} | {name: name for name in context.run_view.other_columns},
        scope=context.study.id,
        width=220,
    )
    if not rating or rating.column not in evidence.table:
        return
    column = rating.read_column(evidence.table)
    used = [value for value in count_values(column, limit=_MAX_RATING_VALUES) if value]
    values = [*column.levels, *column.sort_values(used), *filter(None, [rating.best])]
    render_saved_input(
        st.selectbox,
        "The best is",
        value=rating.best or None,
        save=lambda best: actions.update_options(rating=replace(rating, best=best or "")),
        options={value: value for value in values},
        placeholder="Choose a value",
        scope=context.study.id,
        width=200,
    )
    render_missing_values(context.collection, replace(rating, skip=()).read_column(evidence.table))
    if rating.skip:  # An earlier release stored these with the rating, and not with the column.
        render_saved_input(
            st.multiselect,
            "Also skipped in this rating",
            value=list(rating.skip),
            save=lambda skip: actions.update_options(rating=replace(rating, skip=tuple(skip))),
            options={value: value for value in rating.skip},
            scope=context.study.id,
        )
