"""Render the way to a language model for a user who has only a chat window: copy, and paste."""

from functools import partial

import streamlit as st

from pages.panels.train.model_trial import get_reading_view, render_trial, require_current_run
from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_error_slot, render_tab_input
from pages.shared.text import escape_markdown, render_hint
from sd2c_core.base import SD2CError, pluralise
from sd2c_core.llm import WHAT_IS_SENT, PastedBatch
from sd2c_core.workspace import ModelActions, ReadingView

_BATCH_SIZES = {size: f"Up to {size} texts" for size in (20, 50, 100, 200)}
_ERROR_SLOT = "pasted reply"


def render_pasting(context: PageContext, actions: ModelActions, last_name: str) -> None:
    """Render the next batch's prompt and a field for its reply, or the trial once it is whole."""
    study_id = context.study.id
    with st.container(horizontal=True):
        name = render_tab_input(
            st.text_input,
            "Which model will you paste into?",
            ("pasted model", study_id),
            default=last_name,
            placeholder="Its name, as your report should give it",
            width=360,
        ).strip()
        size = render_tab_input(
            st.selectbox, "A batch has", "batch size", 100, options=_BATCH_SIZES, width=200
        )
    if not name or not require_current_run(context, actions):
        return
    view = get_reading_view(context, actions, name)
    if messages := context.tab.values.get(("paste messages", study_id, view.n_sent)):
        st.success(messages)
    if view.plan.has_had_trial:
        render_trial(context, view)
    if view.plan.has_had_trial and not view.plan.is_accepted:
        _render_verdict_buttons(actions, view)
    elif batch := _get_batch(context, view, size):
        _render_batch(context, actions, batch)


def _render_verdict_buttons(actions: ModelActions, view: ReadingView) -> None:
    model, is_objected = view.plan.model, bool(view.trial.objection)
    with st.container(horizontal=True, vertical_alignment="center"):
        render_button(
            "Use it all the same" if is_objected else "Use its labels, and go on",
            partial(actions.accept, model),
            type="secondary" if is_objected else "primary",
        )
        render_button("Discard the trial", partial(actions.withdraw, model), type="tertiary")
        n_left = view.count_to_send(None)
        render_hint(f"Left to read: {pluralise(n_left, 'text')}. You can stop after any batch.")


def _get_batch(context: PageContext, view: ReadingView, size: int) -> PastedBatch | None:
    """Return the batch that the user may have copied, which their own labels do not change."""
    plan, about_texts = view.plan, context.collection.metadata.context
    readings = plan.record.list_readings(plan.model)
    depends_on = (plan.learner.base.seeds, plan.model, plan.choice, readings, about_texts, size)
    tab_key = "pasted batch", context.study.id, context.study.history.newest_id
    made_for, batch = context.tab.values.get(tab_key, (None, None))
    if made_for != depends_on:
        batch = PastedBatch.from_plan(plan, size, about_texts)
        context.tab.values[tab_key] = depends_on, batch
    return batch


def _render_batch(context: PageContext, actions: ModelActions, batch: PastedBatch) -> None:
    tab_values, study_id = context.tab.values, context.study.id
    reply_key = "pasted reply", study_id

    def take_reply() -> None:
        if not tab_values[reply_key].strip():
            raise SD2CError("Paste the model's reply first.")
        messages = actions.take_reply(batch, tab_values[reply_key])
        tab_values[reply_key] = ""
        n_sent = ReadingView(actions.make_plan(batch.plan.model)).n_sent
        tab_values["paste messages", study_id, n_sent] = escape_markdown(" ".join(messages))

    purpose = "the most doubtful first" if batch.plan.is_accepted else "as a trial"
    n_texts = pluralise(len(batch.documents), "text")
    st.markdown(f"**1. Copy this into a new chat.** It has {n_texts}, {purpose}.")
    render_hint(
        f"SD2C itself sends nothing, but what you paste goes to that chat's host. {WHAT_IS_SENT}"
    )
    st.code(batch.prompt, language=None, wrap_lines=True, height=220)
    render_tab_input(st.text_area, "**2. Paste its whole reply here.**", reply_key, "", height=120)
    render_button("Take the reply", take_reply, error_slot=_ERROR_SLOT, type="primary")
    render_error_slot(_ERROR_SLOT)
