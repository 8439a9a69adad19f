"""Render the top of the Explore page: the search, the filters, and what kind of result is shown.

That result is either a trained run or a quick preview of edits that have not been trained yet. The
header says which, lets the user switch between the two, and offers to train. The preview is also
what the user looks at during the first training.
"""

from functools import partial

import streamlit as st

from pages.panels.explore.focus import (
    HIDDEN_PREVIEW_KEY,
    Focus,
    make_focus_key,
    render_focus_chips,
    show_only,
)
from pages.shared.advice import offer_to_assign_everything
from pages.shared.context import PageContext
from pages.shared.downloads import render_table_download
from pages.shared.inputs import render_button, render_tab_input
from pages.shared.jobs import find_awaited_wave, follow_training, is_job_active
from pages.shared.model_warnings import follow_reading, offer_to_withdraw
from pages.shared.preview import measure_change
from pages.shared.review_queue import ChosenTexts, send_to_review
from pages.shared.run_bar import (
    build_scope_line,
    offer_checked_counts,
    render_filter_popover,
    render_run_selector,
    render_stale_run_warning,
    render_view_warning,
)
from pages.shared.text import (
    build_div,
    build_span,
    build_tag,
    escape_markdown,
    render_html,
    render_warnings,
)
from pages.shared.widgets import render_count_switch
from sd2c_core.base import pluralise
from sd2c_core.inspection import describe_large_other
from sd2c_core.workspace import RunView


def render_header(focus: Focus) -> None:
    """Render the header."""
    context, view = focus.context, focus.view
    with st.container(horizontal=True, vertical_alignment="center", key="top"):
        st.title("Explore", width="content")
        render_tab_input(
            st.text_input,
            "Search",
            tab_key=make_focus_key(context, "search"),
            default="",
            placeholder="Search: a word, a phrase or wild*",
            icon=":material/search:",
            label_visibility="collapsed",
        )
        render_filter_popover(context, view)
        if view.clustering.seeds.clusters:
            render_count_switch(context.study, label_visibility="collapsed")
        if context.run_id:
            render_button(
                "Review them",
                partial(_send_to_review, focus),
                next_page="pages/review.py",
                icon=":material/keyboard:",
                help="Code the documents that are highlighted here, one by one or all at once.",
                disabled=not len(focus.documents),
            )
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", key="scope"):
            render_html(build_scope_line(view))
            render_focus_chips(focus)
            if isinstance(view, RunView):
                _render_run_controls(context, view)
        with st.container(gap=None):
            _render_result_status(focus)
        follow_training(context)


def _send_to_review(focus: Focus) -> None:
    clustering = focus.view.clustering
    parts = [focus.query, *(clustering.names[position] for position in focus.picked_positions)]
    parts.append(focus.selection.label if focus.selection else "")
    title = f"From Explore: {', '.join(filter(None, parts)) or 'all'}"
    send_to_review(focus.context, ChosenTexts(clustering.document_ids[focus.documents], title))


def _render_run_controls(context: PageContext, run_view: RunView) -> None:
    """Render what only a trained run has: its warnings, its download and the choice of run."""
    offer_checked_counts(run_view)
    notes = run_view.run.notes
    has_large_other = bool(describe_large_other(run_view.tally, run_view.study.settings))
    if n_remarks := len(notes) + has_large_other:
        with st.popover(pluralise(n_remarks, "remark"), icon=":material/warning:", type="tertiary"):
            render_warnings(notes)
            offer_to_assign_everything(run_view.study, run_view.tally)
    render_table_download(run_view, "Download the table", suffix=".csv", type="tertiary")
    render_run_selector(context)


def _render_result_status(focus: Focus) -> None:
    """Render the result's warnings, and how it stands to the current seeds."""
    context, live_preview = focus.context, focus.live_preview
    follow_reading(context)
    render_view_warning(focus.view)
    if isinstance(focus.view, RunView):
        offer_to_withdraw(context, focus.view)
    if live_preview and live_preview.preview.problem:
        st.warning(escape_markdown(live_preview.preview.problem))
    if focus.is_preview:
        _render_preview_banner(focus)
    elif context.run_id:
        render_stale_run_warning(context)
        if live_preview and live_preview.view:
            show_preview = partial(context.tab.values.pop, HIDDEN_PREVIEW_KEY, None)
            render_button("Preview the edits", show_preview, type="tertiary")
    elif live_preview and not context.awaits_first_run:  # No preview can be shown for the seeds.
        _render_train_button(context)


def _render_preview_banner(focus: Focus) -> None:
    """Render the banner above a preview, which says what the edits have moved."""
    context, live_preview = focus.context, focus.live_preview
    moved = measure_change(context, live_preview, focus.view) if live_preview else None
    is_in_training = _are_inputs_in_training(context)
    with st.container(horizontal=True, vertical_alignment="center", key="previewing"):
        note = "A quick preview; training gives the final counts."
        if context.run_id:
            note = f"{context.run_view.name} is out of date. {note}"
        elif is_in_training:
            note = "Look around meanwhile: the final counts appear here when training is done."
        elif context.awaits_first_run:
            note = "The training below lacks your latest edits. Train again for their final counts."
        summary = build_tag("b", f"{moved}. " if moved else "These counts are provisional. ")
        render_html(build_div("moved", summary, build_span("quiet", note)))
        if moved and moved.change.n_rows:
            show_moved = partial(show_only, context, moved.change.ids, label="Moved")
            render_button("Show them", show_moved, type="tertiary")
        if context.run_id:
            # The preview is hidden only for these inputs, so the next edit brings it back.
            hidden = {HIDDEN_PREVIEW_KEY: (context.run_id, context.study.inputs)}
            hide_preview = partial(context.tab.values.update, hidden)
            render_button(f"Show {context.run_view.name}", hide_preview, type="tertiary")
        if context.run_id or not is_in_training:
            _render_train_button(context)


def _are_inputs_in_training(context: PageContext) -> bool:
    """Return whether the last training that waits or runs has the present seeds and settings."""
    jobs = context.jobs.find_training_jobs()[-1:]
    return any(is_job_active(job) and job.request.inputs == context.study.inputs for job in jobs)


def _render_train_button(context: PageContext) -> None:
    render_button(
        "Train again" if context.run_id or context.awaits_first_run else "Train",
        context.jobs.submit_training,
        type="primary",
        disabled=_are_inputs_in_training(context) or find_awaited_wave(context) is not None,
    )
