"""Show a background job on a page: its progress while it runs, and its reason if it failed.

Jobs run in worker processes, which write their status to disk. The progress bar fetches that by
itself (`progress_bar.js`), and has the page drawn again when the job ends. The bar of a waiting job
names the job that it waits for, and offers to cancel that one.

Never refresh a page with `run_every`. Streamlit's timer sends a click that is still waiting to be
sent, which then acts twice, and can rerun a fragment of a page that was left, which blanks the
new one.
"""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from pages.shared.context import PageContext
from pages.shared.inputs import render_button
from pages.shared.text import escape_markdown
from pages.shared.widgets import render_chart
from sd2c_core.base import pluralise
from sd2c_core.reporting import build_loss_figure
from sd2c_core.workspace import (
    CANCELLED,
    DONE,
    FAILED,
    Job,
    JobProgress,
    JobQueue,
    JobStatus,
    publish_progress,
    retry_on_cpu,
)

_BAR_SCRIPT = Path(__file__).with_name("progress_bar.js").read_text("utf-8")
_BAR_MARKUP = '<label class="sd-progress"><span></span><progress></progress></label>'
_WATCHED_TRAINING_KEY = "watched training"


def is_job_active(job: Job[Any] | None) -> bool:
    """Return whether there is a job, and it is waiting or running."""
    return job is not None and job.read_status().is_active


def find_awaited_wave(context: PageContext) -> Job[Any] | None:
    """Return the waiting or running job that sorts the waves for this seed set, if there is one."""
    job = context.jobs.find_wave_job()
    is_own = job is not None and context.study.history.has_run(job.request.run)
    return job if is_own and is_job_active(job) else None


def follow_job(
    queue: JobQueue, job: Job[Any] | None, title: str, is_live: bool = False
) -> dict[str, Any] | None:
    """Render a job's progress or failure, and return its result once it has one.

    `title` starts the messages, as in "The evaluation failed". With `is_live`, the page is drawn
    again now and then as the job gets on.
    """
    with st.container():  # It is there without a job too, so that nothing below it is rebuilt.
        if job is None:
            return None
        status = job.read_status()
        if status.is_active:
            _render_progress(queue, job, status, cancel=job.cancel, is_live=is_live)
        else:
            _render_failure(queue, job, status, title)
    return status.result if status.state == DONE else None


def follow_training(context: PageContext, is_train_page: bool = False) -> dict[str, Any] | None:
    """Render the seed set's training and those queued behind it, and return its result if done.

    The Train page adds a live chart of the losses. Only it keeps the message that a training
    failed or was cancelled, unless there is no run for the other pages to show. A job that sorts
    the waves ends in a run too, so it is shown here as well.
    """
    training_jobs, tab = context.jobs.find_training_jobs(), context.tab
    with st.container(gap=None):  # It is there without a job too, as in `follow_job`.
        if wave_job := find_awaited_wave(context):
            follow_job(context.queue, wave_job, title="Counting the waves")
            st.caption("The waves have changed. A run that counts them follows, without training.")
        if not training_jobs:
            return None
        job, n_waiting = training_jobs[0], len(training_jobs) - 1
        status = job.read_status()
        if status.is_active:
            tab.values[_WATCHED_TRAINING_KEY] = job.id
            cancel = context.jobs.cancel_training
            _render_progress(context.queue, job, status, cancel=cancel, is_live=is_train_page)
            if n_waiting:
                waiting = pluralise(n_waiting, "training")
                st.caption(
                    f"Waiting behind it, with your later edits: {waiting}. Cancel stops them all."
                )
            return None
        was_watched = tab.values.pop(_WATCHED_TRAINING_KEY, None) == job.id
        if status.state == DONE:
            return status.result
        if is_train_page or not context.run_id:
            with st.container(horizontal=True, vertical_alignment="center"):
                _render_failure(context.queue, job, status, title="Training")
                render_button("Close", job.dismiss, type="tertiary", key=f"close-{job.id}")
        elif was_watched and status.state == FAILED:
            st.toast("Training failed, and the Train page says why.", duration="long")
    return None


def follow_encoding(context: PageContext) -> bool:
    """Render the job that encodes the documents with a model, and return whether it is done.

    If it failed or was cancelled, the user can try again or go back to the earlier encoder.
    """
    job, use_encoder = context.jobs.find_encoding_job(), context.jobs.use_encoder
    with st.container(gap="xsmall"):
        is_done = follow_job(context.queue, job, title="Preparing the encoder") is not None
        if job and not is_done and not is_job_active(job):
            with st.container(horizontal=True):
                render_button("Try again", partial(use_encoder, job.request.settings.encoder))
                go_back = partial(use_encoder, context.study.earlier_encoder)
                render_button("Go back to what I had", go_back)
    return is_done


def _render_failure(queue: JobQueue, job: Job[Any], status: JobStatus, title: str) -> None:
    """Say that a job failed or was cancelled, if it was, and offer the CPU if the GPU failed."""
    if status.state == FAILED:
        st.error(escape_markdown(f"{title} failed. {status.reason}"))
        if status.may_work_on_cpu:
            retry = partial(retry_on_cpu, queue, job)
            render_button("Try again on the CPU", retry, type="primary", key=f"cpu-{job.id}")
    elif status.state == CANCELLED:
        st.info(f"{title} was cancelled. What you had before is kept.")


def _render_progress(
    queue: JobQueue, job: Job[Any], status: JobStatus, cancel: Callable[[], None], is_live: bool
) -> None:
    """Render a progress bar that updates itself, and that reruns the page when the job ends."""
    path = publish_progress(queue, job)
    # Streamlit serves the files in a component's folder. The component itself is never drawn.
    served_folder = declare_component("progress", path=path.parent)
    progress = JobProgress.from_job(queue, job)
    data = {
        "url": f"component/{served_folder.name}/{path.name}",
        "progress": asdict(progress),
        "drawn_updates": progress.n_updates if is_live else None,
    }
    bar = st.components.v2.component(
        "sd2c_progress", html=_BAR_MARKUP, js=_BAR_SCRIPT, isolate_styles=False
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bar(key=f"progress-{job.id}", data=data, on_outdated_change=lambda: None)
        if progress.waits_for:
            render_button(
                "Cancel that job",
                partial(queue.cancel_job, progress.waits_for),
                key=f"cancel-{progress.waits_for}-for-{job.id}",
                help="Stop the job that this one is waiting for. Earlier results are kept.",
            )
        label = "Cancel this one" if progress.waits_for else "Cancel"
        render_button(label, cancel, key=f"cancel-{job.id}")
    if is_live and status.losses:
        render_chart(build_loss_figure(status.losses), key="live-losses")
