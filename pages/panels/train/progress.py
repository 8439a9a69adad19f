"""Render the Train button, the progress of the training that it starts, and the outcome."""

from functools import partial

import streamlit as st

from pages.shared.advice import offer_to_assign_everything
from pages.shared.context import PageContext
from pages.shared.inputs import render_button
from pages.shared.jobs import follow_training
from pages.shared.run_bar import offer_first_look, offer_to_learn_labels
from pages.shared.text import escape_markdown, render_hint, render_warnings
from pages.shared.widgets import render_changes_warning, render_chart
from sd2c_core.base import pluralise
from sd2c_core.network import foresee_notes, has_paper_network
from sd2c_core.reporting import build_loss_figure
from sd2c_core.workspace import RunView, Study


def render_train_button(context: PageContext) -> None:
    """Render the Train button, below the warnings that can be given before training."""
    study = context.study
    has_network = study.settings.is_guided or has_paper_network(study.settings)
    chosen_device = study.settings.device if has_network else "cpu"
    # The worker reports its device once it has started. Until then that is empty.
    trainer = context.queue.read_trainer_info()
    device = trainer.device if chosen_device == "auto" else chosen_device.upper()
    on_device = f", on the {device}" if device else ""
    with st.container(gap=None):
        render_warnings(_list_advance_warnings(study))
        if trainer.advice and chosen_device != "cpu":
            st.info(escape_markdown(trainer.advice))
        offer_to_learn_labels(context, with_button=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        render_button(
            "Train",
            context.jobs.submit_training,
            type="primary",
            icon=":material/play_arrow:",
            disabled=context.jobs.is_training,
        )
        render_hint(
            f"{pluralise(len(study.seeds), 'cluster')}{on_device}. "
            "You can leave this page or close the tab; training goes on."
        )


def render_training_outcome(context: PageContext) -> None:
    """Render the training's progress and then its run's warnings and losses, while it is newest."""
    study = context.study
    job_result = follow_training(context, is_train_page=True)
    offer_first_look(context)
    if not job_result or job_result["run"] != study.history.newest_id:
        return
    run_view = RunView.from_study(study, job_result["run"])
    run = run_view.run
    message = f"{run_view.name} is ready: {run_view.tally.scope} sorted on the {run.device}."
    st.success(escape_markdown(message))
    if changes := study.list_changes_since(run):
        render_changes_warning("It is out of date. Not yet in it:", changes)
    render_button(
        "Explore the map",
        partial(context.pick_run, run.id),
        next_page="pages/explore.py",
        type="primary",
        icon=":material/scatter_plot:",
    )
    offer_to_assign_everything(study, run_view.tally)
    already_shown = _list_advance_warnings(study)
    render_warnings([note for note in run.notes if note not in already_shown])
    if run.losses:
        render_chart(build_loss_figure(run.losses), key="losses")


def _list_advance_warnings(study: Study) -> list[str]:
    """Return the warnings that a run with the current seeds and settings is sure to give."""
    return foresee_notes(study.seeds, study.settings, study.load_features())
