"""Render the Train page's panel for a language model: what it has read, and how to ask it.

The model is reached through a server, or by copy and paste. Either way SD2C must have sorted the
texts first, since its own answer chooses the texts and judges the model's trial.
"""

from functools import partial

import streamlit as st

from pages.panels.train.model_pasting import render_pasting
from pages.panels.train.model_server import render_server_reading
from pages.panels.train.model_trial import get_reading_view
from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_saved_input, render_tab_input
from pages.shared.jobs import follow_job
from pages.shared.text import build_tag, escape_markdown, render_hint, render_html, render_warnings
from pages.shared.widgets import build_size_line
from sd2c_core.base import pluralise
from sd2c_core.reporting import pick_cluster_colours
from sd2c_core.workspace import ModelActions, RunView

_WAYS = {"server": "Connect to a server", "paste": "Copy and paste, with a chat window"}
_CHOICES = {True: "Several clusters", False: "One cluster"}


def render_model_panel(context: PageContext) -> None:
    """Render the way to start or go on with a reading. During one, its counts need the room."""
    actions = ModelActions(context.queue, context.study)
    if actions.is_reading:
        st.empty()  # This keeps the panel's place, so that nothing below it is rebuilt.
        return
    with st.container(border=True):
        _render_questions(context, actions)
        pasted = [a for _, a in context.study.labels.iter_actions("trial") if not a.log]
        way = render_tab_input(
            st.radio,
            "How to reach the model",
            ("model way", context.study.id),
            default="paste" if pasted else "server",
            options=_WAYS,
            horizontal=True,
        )
        if way == "server":
            render_server_reading(context, actions)
        else:
            render_pasting(context, actions, last_name=pasted[-1].source if pasted else "")


def render_model_status(context: PageContext) -> None:
    """Render a reading's progress, and what each model has read, with the counts that follow."""
    study, actions = context.study, ModelActions(context.queue, context.study)
    job = actions.find_job()
    with st.container():
        is_relevant = job and (actions.is_reading or study.labels.list_readings(job.request.model))
        if job and is_relevant and job.is_stopping and not actions.is_reading:
            st.info("You stopped the reading. Its replies are kept, and it can go on from there.")
        else:
            follow_job(context.queue, job if is_relevant else None, "The reading", is_live=True)
        models = study.labels.readers
        if not models:
            return
        with st.container(border=True):
            for model in models:
                _render_reading(context, actions, model)
            if study.history.newest_id:
                run_view = RunView.from_study(study, study.history.newest_id)
                render_warnings(filter(None, [run_view.run.reliability_warning]))
                _render_counts(run_view)


def _render_questions(context: PageContext, actions: ModelActions) -> None:
    """Render what the prompt says of the texts as a whole."""
    study = context.study
    with st.container(horizontal=True):
        render_saved_input(
            st.text_input,
            "What are the texts?",
            value=context.collection.metadata.context,
            save=actions.set_context,
            scope=context.collection.id,
            placeholder='Such as: Answers to "What could we do better?"',
            help="The model is told this, and each cluster's note from Options on the Seeds page.",
            width=560,
        )
        render_saved_input(
            st.radio,
            "A text can take",
            value=study.counts_mentions,
            save=study.set_counts_mentions,
            options=_CHOICES,
            scope=study.id,
            horizontal=True,
            width=300,
        )


def _render_reading(context: PageContext, actions: ModelActions, model: str) -> None:
    view = get_reading_view(context, actions, model) if actions.has_current_run else None
    with st.container(horizontal=True, vertical_alignment="center"):
        summary = view.describe_progress() if view else f"The labels of {model} are in force."
        render_html(build_tag("b", summary))
        render_button(
            "Withdraw its labels",
            partial(actions.withdraw, model),
            key=f"withdraw-{model}",
            type="tertiary",
            help="The counts go back to what they were without it, except in a cluster that "
            "you locked since. Undo brings the labels back.",
        )
    if view is None:
        return
    if not actions.is_reading:
        render_warnings(filter(None, [view.describe_outdated()]))
    if fixed := view.describe_fixed():
        render_hint(fixed)
    if len(failures := view.tabulate_failures()):
        title = f"{pluralise(len(failures), 'text')} could not be read. SD2C's own answer stands."
        with st.expander(escape_markdown(title)):
            if reason := actions.sum_cost(model).failure:
                render_hint(f"The commonest reason: {reason}")
            st.dataframe(failures, hide_index=True)


def _render_counts(run_view: RunView) -> None:
    tally, colours = run_view.tally, pick_cluster_colours(run_view.run)
    render_hint(f"{run_view.name}: {tally.description}; unchecked, except where marked")
    counts = [count for count in tally.counts if count.is_seeded]
    for column, start in zip(st.columns(3), range(3), strict=True):
        with column:
            largest = tally.sizes.max()
            lines = [
                build_size_line(c, colours[c.position], largest, True) for c in counts[start::3]
            ]
            render_html(*lines)
