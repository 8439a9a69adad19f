"""The search, the choice of run, and how what is shown stands to the seeds."""

from functools import partial

import streamlit as st

from pages.panels.explore.focus import Focus, chips, name_of, select
from pages.shared.advice import offer_to_sort_everything
from pages.shared.downloads import table_download
from pages.shared.inputs import button, kept
from pages.shared.jobs import follow_training
from pages.shared.run_bar import (
    checked_counts_button,
    filter_popover,
    out_of_date,
    run_choice,
    scope_line,
)
from pages.shared.steps import undo_button
from pages.shared.text import block, literal, show, span, tag, warnings
from pages.shared.widgets import count_switch
from sd2c_core.analysis.advice import much_in_other
from sd2c_core.base.errors import counted, only
from sd2c_core.workspace.result import Result

PANELS = ("Map", "Edit mentions")


def header(focus: Focus) -> str:
    """Gives the panel that is open."""
    place, shown = focus.place, focus.shown
    is_sorted = bool(shown.labelling.seeds.clusters)
    with st.container(horizontal=True, vertical_alignment="center", key="top"):
        st.title("Explore", width="content")
        look = {"icon": ":material/search:", "label_visibility": "collapsed"}
        hint = "Search: a word, a phrase or wild*"
        kept(st.text_input, "Search", name_of(place, "search"), "", placeholder=hint, **look)
        filter_popover(place, shown)
        panel = PANELS[0]
        if is_sorted:
            count_switch(place.study, label_visibility="collapsed")
            panel = st.segmented_control(
                "Panel",
                PANELS,
                default=panel,
                required=True,
                key="panel",
                label_visibility="collapsed",
            )
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", key="scope"):
            show(scope_line(shown))
            chips(focus)
            if isinstance(shown, Result):
                _about_the_run(focus, shown)
        _standing(focus)
    return panel


def _about_the_run(focus: Focus, result: Result) -> None:
    checked_counts_button(result)
    notes = result.run.notes
    if remarks := len(notes) + bool(much_in_other(result.tally, result.study.settings)):
        with st.popover(counted(remarks, "remark"), icon=":material/warning:", type="tertiary"):
            warnings(notes)
            offer_to_sort_everything(result.study, result.tally)
    table_download(result, "Download the table", ".csv", type="tertiary")
    run_choice(focus.place)


def _standing(focus: Focus) -> None:
    place, previewed = focus.place, focus.previewed
    with st.container(gap=None):
        warnings(only(focus.shown.doubt, focus.shown.doubt))
        if previewed and previewed.preview.problem:
            st.warning(literal(previewed.preview.problem))
        if focus.is_preview:
            _of_the_preview(focus)
        elif place.run_id:
            out_of_date(place)
            if previewed and previewed.shown:
                back = partial(place.tab.kept.pop, "hidden preview", None)
                button("Preview the edits", back, type="tertiary")
        elif previewed:
            button("Train", place.work.train, type="primary", disabled=place.work.is_training)
    follow_training(place)


def _of_the_preview(focus: Focus) -> None:
    place, moved = focus.place, focus.previewed and focus.previewed.change
    with st.container(horizontal=True, vertical_alignment="center", key="previewing"):
        said = "A quick preview; training gives the final counts."
        if place.run_id:
            said = f"{place.result.name} is out of date. {said}"
        show(block("moved", tag("b", f"{moved}. " if moved else ""), span("quiet", said)))
        if moved and moved.rows:
            button("Show them", partial(select, place, moved.ids, "Moved"), type="tertiary")
        undo_button(place.study, type="tertiary")
        if place.run_id:
            hidden = {"hidden preview": (place.run_id, place.study.inputs)}
            label = f"Show {place.result.name}"
            button(label, partial(place.tab.kept.update, hidden), type="tertiary")
        label = "Train again" if place.run_id else "Train"
        button(label, place.work.train, type="primary", disabled=place.work.is_training)
