"""Show the bar at the top of a results page: which run it is, what is counted, and if it is stale.

A run is one stored training. It is stale once the seeds or settings have been edited since. The
bar's filter limits every count to some of the table's rows.
"""

import math
from functools import partial

import numpy as np
import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_saved_input
from pages.shared.jobs import find_awaited_wave, follow_training
from pages.shared.links import build_link
from pages.shared.model_warnings import follow_reading, offer_to_withdraw
from pages.shared.text import (
    Html,
    build_div,
    build_tag,
    escape_markdown,
    render_hint,
    render_html,
    render_warnings,
)
from pages.shared.widgets import render_changes_warning, render_count_switch
from sd2c_core.counting import count_values
from sd2c_core.reading import read_column
from sd2c_core.workspace import ReportActions, ResultView, RunView

_MAX_COMPLETE_OPTIONS = 999
"""A longer list of a column's values may have been cut short, so the user can type any value."""


def render_run_bar(context: PageContext, title: str, with_count_controls: bool = True) -> bool:
    """Render the page's title with the choice of run, and return whether there is a run.

    `with_count_controls` adds the filter, the switch between main clusters and mentions, and a
    line that says what is counted.
    """
    if context.collection_or_none is None or not context.run_id:
        st.title(title)
        follow_training(context)
        offer_first_look(context)
        return False
    run_view = context.run_view
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title)
        render_run_selector(context)
        if with_count_controls:
            render_filter_popover(context, run_view)
            render_count_switch(context.study)
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center", key="scope"):
            if with_count_controls:
                _render_scope(context, run_view)
            else:
                render_html(build_tag("b", context.study.history.format_title(run_view.run.id)))
                # In this row, the offer does not push a question down when it is first answered.
                offer_to_learn_labels(context)
        follow_training(context)
        render_stale_run_warning(context, with_labels_offer=with_count_controls)
        follow_reading(context)
        render_view_warning(run_view)
        offer_to_withdraw(context, run_view)
    return True


def offer_first_look(context: PageContext) -> None:
    """During the first training, link to its preview on Explore, if the method has one."""
    if context.awaits_first_run and context.study.settings.is_guided:
        label = "Meanwhile, explore a provisional map and its clusters"
        st.page_link("pages/explore.py", label=label, icon=":material/scatter_plot:")


def render_run_selector(context: PageContext) -> None:
    """Render the menu that chooses which run the pages show."""
    render_saved_input(
        st.selectbox,
        "Run",
        value=context.run_id,
        save=context.pick_run,
        options=context.study.history.list_titles(),
        label_visibility="collapsed",
        width=190,
    )


def offer_checked_counts(run_view: RunView) -> None:
    """Offer to count mentions, if an audit has estimated those and main clusters are shown."""
    if run_view.estimates and not run_view.tally.by_mentions:
        count_mentions = partial(run_view.study.set_counts_mentions, True)
        render_button("Show mentions, with their checked counts", count_mentions, type="tertiary")


def build_scope_line(view: ResultView) -> str:
    """Return the line that names the result and says which rows it counts, and how."""
    scope = view.tally.description if view.clustering.seeds.clusters else view.tally.scope
    if view.is_sample:
        scope = f"a sample of {scope}"
    return build_div("scope", build_tag("b", view.name), f": {scope}", _build_base_switch(view))


def render_filter_popover(context: PageContext, view: ResultView) -> None:
    """Render the popover that filters rows by their columns and, for a run, by their margin."""
    with st.popover("Filter", icon=":material/filter_list:"):
        _render_column_filter(context, view)
        if isinstance(view, RunView):
            _render_margin_filter(context, view)


def render_stale_run_warning(context: PageContext, with_labels_offer: bool = True) -> None:
    """Warn if the chosen run is not the newest or lacks some edits, with a button to mend that.

    Otherwise, `with_labels_offer` offers to train again if there are new labels to learn from.
    """
    run_view, history = context.run_view, context.study.history
    changes = context.study.list_changes_since(run_view.run)
    with st.container(horizontal=True, vertical_alignment="center"):
        if run_view.run.id != history.newest_id:
            newest_name = history.get_name(history.newest_id)
            st.warning(f"This is an older run. The newest is {newest_name}.")
            render_button("Show the newest", partial(context.pick_run, history.newest_id))
        elif changes and not context.jobs.is_training and not find_awaited_wave(context):
            render_changes_warning(f"{run_view.name} is out of date. Not yet in it:", changes)
            render_button("Train again", context.jobs.submit_training, type="primary")
        elif with_labels_offer:
            offer_to_learn_labels(context)


def offer_to_learn_labels(context: PageContext, with_button: bool = True) -> None:
    """Say quietly what another training would add, if only labels were given since the newest run.

    Labels are the user's moves, answers and imported codes. They never make a run stale.
    """
    study = context.study
    if not context.run_id or context.run_id != study.history.newest_id or context.jobs.is_training:
        return
    run = study.load_run(context.run_id)
    if study.has_unlearned_labels(run) and not study.list_changes_since(run):
        render_hint(
            "Your moves and answers are counted already. Training again lets the map and the "
            "other documents learn from them."
        )
        if with_button:
            render_button("Train again", context.jobs.submit_training, type="tertiary")


def render_view_warning(view: ResultView) -> None:
    """Render the reason why a result's counts should not be trusted as they are, if it has one."""
    if view.warning:
        render_warnings([view.warning])


def _build_base_switch(view: ResultView) -> Html:
    """Return the button that puts the non-answers into every share's base, or takes them out."""
    if not view.tally.n_non_answers or not view.clustering.seeds.clusters:
        return Html()
    include = not view.tally.has_non_answers_in_base
    return build_link(
        "choice",
        "base-with-non-answers" if include else "base-without-non-answers",
        partial(ReportActions(view.study).set_survey, includes_non_answers=include),
        "Include the non-answers" if include else "Leave out the non-answers",
        title="This changes every share, in the exports and the report too, but no count.",
        style="margin-left:.6em;padding:0;border:0;background:none;color:#0072b2;cursor:pointer",
    )


def _render_scope(context: PageContext, run_view: RunView) -> None:
    """Render what is counted, with the buttons that change it."""
    render_html(build_scope_line(run_view))
    if run_view.tally.row_filter:
        render_button(
            "Clear the filter", context.clear_filter, type="tertiary", icon=":material/close:"
        )
    offer_checked_counts(run_view)


def _render_column_filter(context: PageContext, view: ResultView) -> None:
    """Render the choice of columns to filter by, and of the values to keep in each."""
    tab_values, tab_key = context.tab.values, ("where", context.collection.id)
    values_by_column = tab_values.setdefault(tab_key, {})

    def choose_columns(columns: list[str]) -> None:
        earlier = tab_values.get(tab_key, {})
        tab_values[tab_key] = {column: earlier.get(column, []) for column in columns}

    def choose_values(column: str, values: list[str]) -> None:
        tab_values.setdefault(tab_key, {})[column] = values

    st.caption("Counts, charts, exports and the report all follow the filter.")
    render_saved_input(
        st.multiselect,
        "By column",
        value=list(values_by_column),
        save=choose_columns,
        options={column: column for column in [*view.other_columns, *values_by_column]},
        scope=tab_key,
    )
    for column, chosen_values in values_by_column.items():
        offered_values = [*count_values(read_column(view.table, column)), *chosen_values]
        render_saved_input(
            st.multiselect,
            escape_markdown(f"{column} is"),
            value=chosen_values,
            save=partial(choose_values, column),
            options={value: value or "(blank)" for value in offered_values},
            scope=tab_key,
            accept_new_options=len(offered_values) > _MAX_COMPLETE_OPTIONS,
        )


def _render_margin_filter(context: PageContext, run_view: RunView) -> None:
    """Render a slider on the margin, by which a document's cluster beat its runner-up."""
    largest_margin = np.nan_to_num(run_view.run.assignment.margin).max()
    slider_max = float(math.ceil(largest_margin) or 1)
    full_range = 0.0, slider_max

    def choose_range(margin_range: tuple[float, float]) -> None:
        is_filtered = margin_range != full_range
        context.tab.values["margin", run_view.run.id] = margin_range if is_filtered else None

    render_saved_input(
        st.slider,
        "Margin over the runner-up (low means a close call)",
        value=run_view.tally.row_filter.margin or full_range,
        save=choose_range,
        scope=run_view.run.id,
        min_value=0.0,
        max_value=slider_max,
        step=0.1,
    )
