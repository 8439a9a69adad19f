"""What lies under the map: documents, shares, the review queue and the seeds."""

import numpy as np
import pandas as pd
import streamlit as st

from pages.shared.cards import words_field
from pages.shared.documents import document_list, full_text, move_control
from pages.shared.map_panel import Focus
from pages.shared.place import Place, guarded
from pages.shared.text import literal, quiet, show, span, tag
from pages.shared.widgets import chart, keep, kept, saved, table
from sd2c_core.analysis import groups as shares
from sd2c_core.analysis.examples import by_typicality, review_queue
from sd2c_core.analysis.suggesting import cluster_from, distinctive_words
from sd2c_core.base.errors import counted
from sd2c_core.reading.dates import read_dates
from sd2c_core.reporting.exports import file_content
from sd2c_core.reporting.figures import sizes_figure
from sd2c_core.reporting.shares_figure import shares_figure
from sd2c_core.seeds.clusters import NO_CLUSTER
from sd2c_core.sorting.deciding import INFERRED, SEED_WORD

_QUEUE = 20


def documents_panel(place: Place, focus: Focus) -> None:
    run, features, documents = place.run, place.run_features, focus.documents
    said = tag("b", f"{counted(int(run.copies[documents].sum()), 'document')} {focus.how}")
    if not focus.how or not len(documents):
        show(said)
    else:
        show(
            said,
            tag(
                "div",
                span("quiet", "Distinctive words: "),
                ", ".join(distinctive_words(features, documents)),
            ),
        )
        naming, moving = st.columns(2)
        with naming.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name for a new cluster", placeholder="From its words", width=280)
            st.button(
                "Make it a cluster",
                on_click=guarded(place.edit),
                args=(lambda seeds: cluster_from(features, documents, seeds, name),),
            )
        with moving:
            move_control(place, documents, "many", "Or move them all to")

    basis = run.assignment.basis[documents]
    orders = {
        "A random sample": lambda: documents,
        "Most typical": lambda: by_typicality(features, run, documents),
        "Most borderline": lambda: documents[
            np.argsort(run.assignment.margin[documents], kind="stable")
        ],
        "With a seed word": lambda: documents[basis == SEED_WORD],
        "Inferred": lambda: documents[basis == INFERRED],
    }
    order = st.radio("Show", list(orders), horizontal=True, label_visibility="collapsed")
    document_list(place, orders[order](), "listed")


def shares_panel(place: Place, focus: Focus) -> None:
    run, rows = place.run, place.collection.table
    dated, grouping = grouping_columns(place)
    columns = list(
        dict.fromkeys(
            [*dated, *grouping, *(c for c in rows.columns if c not in run.view.text_columns)]
        )
    )
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    column = controls.selectbox(
        "Shares by",
        columns,
        0 if dated or grouping else None,
        placeholder="Choose a column",
        width=280,
    )
    if column is None:
        chart(sizes_figure(run, shares.cluster_counts(run, focus.mentions)), "sizes")
        return
    groups = _periods(place, column, controls) if column in dated else shares.segments(rows[column])
    found = shares.shares_by(run, groups, focus.mentions)
    if found.empty:
        return
    counting = "that mention each cluster" if focus.mentions else "in each cluster"
    quiet(
        f"The share of all the collection's documents {counting}, with its 95% interval. "
        "Empty rows and non-answers are not counted."
    )
    chart(shares_figure(run, found, column in dated), "shares")
    with st.expander("The numbers"):
        table(found.assign(group=found["group"].astype(str)), percent=("share", "low", "high"))
        st.download_button(
            "Download them",
            lambda: file_content(found, "shares.csv"),
            "shares.csv",
            on_click="ignore",
        )


def grouping_columns(place: Place) -> tuple[list[str], list[str]]:
    key = f"grouping-{place.collection.id}-{place.run.view.text_columns}"
    if key not in st.session_state:
        st.session_state[key] = shares.grouping_columns(
            place.collection.table, place.run.view.text_columns
        )
    return st.session_state[key]


def review_panel(place: Place, focus: Focus) -> None:
    run = place.run
    quiet(
        "Close calls that stand for many other documents. "
        "Each answer stays, and teaches the next run."
    )
    key = f"queue-{run.id}"
    open_ = [
        d
        for d in st.session_state.get(key, [])
        if int(run.document_ids[d]) not in place.seeds.corrections
    ]
    st.session_state[key] = open_ = (
        open_ or review_queue(place.run_features, run, place.seeds, _QUEUE).tolist()
    )
    if not open_:
        st.success("Every document has been checked.")
        return
    document = open_[0]
    with st.container(border=True):
        full_text(place, document)
    likely = [
        run.names[n]
        for n in (run.assignment.cluster[document], run.assignment.runner_up[document])
        if n >= 0
    ]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in [*(name for name in likely if name in place.seeds.names), NO_CLUSTER]:
            st.button(
                literal(name or "None of my clusters"),
                key=f"review-{name}",
                on_click=guarded(place.edit),
                args=(
                    lambda seeds, name=name: seeds.corrected([run.document_ids[document]], name),
                ),
            )
        st.button("Skip", type="tertiary", on_click=lambda: open_.append(open_.pop(0)))
        move_control(place, np.array([document]), f"review-{document}", "Another cluster")


def seeds_panel(place: Place, focus: Focus) -> None:
    columns = st.columns(2)
    for at, cluster in enumerate(place.seeds.clusters):
        with columns[at % 2]:
            words_field(place, cluster, literal(cluster.name))
    st.page_link(
        "pages/seeds.py",
        label="Preview, suggestions and more on the Seeds page",
        icon=":material/edit_note:",
    )


def _periods(place: Place, column: str, controls: st.delta_generator.DeltaGenerator) -> pd.Series:
    dates = read_dates(place.collection.table[column], kept("day-first", None))
    with controls:
        period = st.selectbox(
            "Per",
            shares.PERIODS,
            shares.PERIODS.index(shares.natural_period(dates.values)),
            width=160,
            key=f"per-{column}",
        )
        if dates.ambiguous:
            orders = {None: "I do not know", True: "1 February", False: "2 January"}
            saved(
                st.selectbox,
                "01/02/2024 means",
                kept("day-first", None),
                keep("day-first"),
                options=orders,
                width=200,
            )
    if dates.ambiguous and kept("day-first", None) is None:
        st.warning(
            f"The dates of {counted(dates.ambiguous, 'row')} could be day-first or "
            "month-first. They are left out until you say which."
        )
    if dates.unread:
        st.warning(f"Left out: {counted(dates.unread, 'row')} whose date could not be read.")
    return shares.periods(dates.values, period)
