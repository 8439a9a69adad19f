"""Render a language model's trial: the verdict, its labels beside ours, and who was right."""

from functools import partial

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import render_button
from pages.shared.text import build_div, build_tag, escape_markdown, render_hint, render_html
from sd2c_core.base import pluralise
from sd2c_core.workspace import LabelActions, ModelActions, ReadingView


def require_current_run(context: PageContext, actions: ModelActions) -> bool:
    """Return whether the model can be asked now, and otherwise offer the training that it needs."""
    if actions.has_current_run:
        return True
    with st.container(horizontal=True, vertical_alignment="center"):
        render_button(
            "Train first",
            context.jobs.submit_training,
            type="primary",
            disabled=context.jobs.is_training,
        )
        render_hint(
            "SD2C sorts the texts into your present clusters first. That is how it chooses what "
            "to ask, and tests the model."
        )
    return False


def get_reading_view(context: PageContext, actions: ModelActions, model: str) -> ReadingView:
    """Return the view of a model's work, which the page's parts share until a label changes."""
    study = context.study
    return context.tab.get_or_compute(
        "reading view",
        depends_on=(study.history.newest_id, model, study.counts_mentions, study.labels),
        compute=lambda: ReadingView(actions.make_plan(model)),
    )


def render_trial(context: PageContext, view: ReadingView, cause: str = "") -> None:
    """Render the trial, folded away once the model is in use. `cause` is why texts failed."""
    trial, model = view.trial, view.plan.model
    is_accepted = view.plan.is_accepted
    with st.expander("Its trial") if is_accepted else st.container():
        if trial.objection:
            outcome = "You chose to use it." if is_accepted else "Nothing of it is applied."
            cause = cause if trial.n_failed else ""
            st.error(
                escape_markdown(f"{model} failed its trial. {trial.objection} {cause} {outcome}")
            )
        else:
            st.success(
                escape_markdown(
                    f"{model} passed its trial: on {pluralise(len(trial.documents), 'text')} it "
                    f"agrees with SD2C well above chance (kappa {trial.kappa:.2f}). That does not "
                    "yet show that it is better."
                )
            )
        if len(trial.documents):
            st.dataframe(view.tabulate_trial(), hide_index=True, height=260)
            _render_disagreement(context, view)


def _render_disagreement(context: PageContext, view: ReadingView) -> None:
    """Ask about the next disagreement, without saying who gave which answer."""
    skipped = context.tab.values.setdefault(("skipped disagreements", context.study.id), set())
    remaining = [
        item
        for item in view.list_disagreements()
        if (item.document_id, item.cluster.key) not in skipped
    ]
    contest = view.contest
    with st.container(gap="xsmall"):
        if remaining:
            item = remaining[0]
            cell = item.document_id, item.cluster.key
            left = pluralise(len(remaining), "disagreement")
            render_html(build_tag("b", "Who is right?"), f" Settle as many as you like: {left}.")
            with st.container(height=140) if len(item.text) > 600 else st.container():
                render_html(build_div("quote", item.text))
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    escape_markdown(f'Does it belong to "{item.cluster.name}"?'), width="content"
                )
                add_labels = LabelActions(context.study).add_training_labels
                for label, value in (("Yes", True), ("No", False)):
                    answer = partial(add_labels, {item.cluster: {item.document_id: value}})
                    render_button(label, answer, key=f"settle-{cell}-{value}")
                render_button(
                    "Skip", partial(skipped.add, cell), key=f"skip-{cell}", type="tertiary"
                )
        if contest.is_model_worse:
            st.warning(escape_markdown(contest.describe()))
        elif contest.n_for_model or contest.n_for_us:
            render_html(contest.describe())
