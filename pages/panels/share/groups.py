"""Show "Who says what": each cluster's share in each group of rows, such as in each region.

A `Deck` holds a run's findings, and its `evidence` computes the tables behind them.
"""

import streamlit as st

from pages.panels.share.breakdowns import render_breakdown_download, render_include_checkbox
from pages.shared.context import PageContext
from pages.shared.deck import build_slide_table
from pages.shared.inputs import render_tab_input
from pages.shared.text import build_div, render_hint, render_html, render_warnings
from sd2c_core.findings import MARKS_LEGEND, Deck, build_heat_table
from sd2c_core.reading import read_column


def render_group_comparison(context: PageContext, deck: Deck) -> None:
    """Render the choice of a column, and the table of clusters by that column's groups."""
    evidence = deck.evidence
    date_columns, grouping_columns = evidence.usable_columns
    # The columns that the findings already use come first, then those with few values.
    candidates = [*evidence.group_columns, *grouping_columns, *context.run_view.other_columns]
    options = {name: name for name in candidates if name not in date_columns}
    if not options:
        st.info("This collection has no column to compare groups by.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = render_tab_input(
            st.selectbox,
            "By",
            tab_key=("groups by", context.collection.id),
            default=next(iter(options)),
            options=options,
            width=280,
        )
        crosstab = evidence.build_crosstab(column)
        render_breakdown_download(context, crosstab.to_frame(), name_ending="-who-says-what.csv")
        render_include_checkbox(context, evidence, column)
    seeded_counts = [count for count in evidence.tally.ranked_counts if count.is_seeded]
    all_groups = range(len(crosstab.groups))
    table = build_heat_table(crosstab, seeded_counts, all_groups)
    notes = [*evidence.list_column_notes(column), read_column(evidence.table, column).question]
    render_warnings(filter(None, [*notes, crosstab.reading_warning]))
    render_html(build_div("wide", build_slide_table(table)))
    render_hint(
        f"Each cell is the cluster's share of that group. {MARKS_LEGEND} {crosstab.overlap_note}"
    )
