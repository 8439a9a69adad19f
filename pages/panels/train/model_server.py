"""Render the steps with a language model on a server: connect, agree, try it, and let it read."""

from functools import partial

import streamlit as st

from pages.panels.train.model_trial import get_reading_view, render_trial, require_current_run
from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_error_slot, render_tab_input
from pages.shared.model_connection import (
    find_chat_model,
    has_agreed,
    render_connection,
    render_consent,
)
from pages.shared.text import render_hint
from sd2c_core.base import SD2CError, pluralise
from sd2c_core.llm import TRIAL_TEXTS, ChatModel, StoredReplies, write_next_prompt
from sd2c_core.workspace import ModelActions, ReadingView

_PURPOSE = "labels"
_ERROR_SLOT = "model reading"
_USUAL_BUDGET = 5000


def render_server_reading(context: PageContext, actions: ModelActions) -> None:
    """Render the connection, and whichever step is next for the chosen model."""
    render_connection(context)
    llm = find_chat_model(context)
    if llm is None or not require_current_run(context, actions):
        return
    view = get_reading_view(context, actions, llm.name)
    plan = view.plan
    if plan.has_had_trial:
        render_trial(context, view, cause=actions.sum_cost(llm.name).failure)
    if plan.is_accepted and not view.count_to_send(None):
        return
    stored = actions.load_stored_replies(llm, plan)
    write_first_prompt = partial(write_next_prompt, plan, llm.context, stored)
    if not render_consent(context, llm, _PURPOSE, write_first_prompt):
        return

    def start_trial() -> None:
        actions.start_trial(_require_agreed_model(context))

    if plan.has_had_trial:
        _render_budget(context, actions, view, stored)
        if not plan.is_accepted:
            render_button(
                "Run the trial again", start_trial, error_slot=_ERROR_SLOT, type="tertiary"
            )
    else:
        label = f"Try it on {pluralise(min(TRIAL_TEXTS, view.n_texts), 'text')}"
        render_button(label, start_trial, error_slot=_ERROR_SLOT, type="primary")
        render_hint("Nothing is applied until you have seen how it did.")
    render_error_slot(_ERROR_SLOT)


def _render_budget(
    context: PageContext, actions: ModelActions, view: ReadingView, stored: StoredReplies
) -> None:
    """Render the choice of how many texts to read, what that takes, and the buttons to start."""
    plan, n_texts = view.plan, view.n_texts
    way_key, budget_key = ((name, context.study.id, plan.model) for name in ("reads all", "budget"))
    last_budget, cost = actions.find_budget(plan.model), actions.sum_cost(plan.model)

    def get_budget() -> int | None:
        return None if context.tab.values[way_key] else context.tab.values.get(budget_key, usual)

    def read(budget: int | None) -> None:
        actions.start_reading(_require_agreed_model(context), budget)

    usual = last_budget or min(max(n_texts * 3 // 10, 2 * TRIAL_TEXTS), _USUAL_BUDGET, n_texts)
    if plan.is_accepted and (n_unfinished := len(plan.unfinished_documents)):
        with st.container(horizontal=True, vertical_alignment="center"):
            render_button(
                f"Ask again about {pluralise(n_unfinished, 'text')}",
                partial(read, view.n_sent),
                error_slot=_ERROR_SLOT,
                type="primary",
            )
            forecast = cost.forecast(n_unfinished, stored.count_free(plan, n_new=0))
            render_hint(f"Only what is out of date, or could not be read, is asked. {forecast}")
    if plan.is_accepted and view.n_sent == n_texts:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reads_all = render_tab_input(
            st.radio,
            "How much it reads",
            way_key,
            default=last_budget is None and n_texts <= _USUAL_BUDGET,
            options={True: f"All {n_texts:,} texts", False: "The most doubtful ones"},
            horizontal=True,
            width=380,
        )
        if not reads_all:
            render_tab_input(
                st.number_input,
                "Texts in all, with those read so far",
                budget_key,
                default=usual,
                min_value=1,
                step=100,
                width=260,
            )
    n_to_send = view.count_to_send(get_budget())
    n_new = n_to_send - len(plan.unfinished_documents)
    label = f"Read {pluralise(n_new, 'more text')}" if n_new else "Use its labels"
    if plan.is_accepted and not n_new:
        render_hint("It has read that many. Raise the number to go on.")
        return
    is_objected = not plan.is_accepted and bool(view.trial.objection)
    with st.container(horizontal=True, vertical_alignment="center"):
        render_button(
            f"{label} all the same" if is_objected else label,
            lambda: read(get_budget()),
            error_slot=_ERROR_SLOT,
            key="read",
            type="secondary" if is_objected else "primary",
        )
        render_hint(cost.forecast(n_to_send, stored.count_free(plan, n_new)))


def _require_agreed_model(context: PageContext) -> ChatModel:
    """Return the model that is chosen as a click is carried out, which may have changed since."""
    llm = find_chat_model(context)
    if llm is None or not has_agreed(context, llm, _PURPOSE):
        raise SD2CError("The model has changed. Agree to send texts to this one first.")
    return llm
