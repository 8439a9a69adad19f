"""A background job on the page: live while it runs, and its reason if it failed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.shared.inputs import button
from pages.shared.place import Place
from pages.shared.text import literal
from pages.shared.widgets import chart
from sd2c_core.base.errors import counted
from sd2c_core.base.progress import duration
from sd2c_core.reporting.figures import loss_figure
from sd2c_core.workspace.jobs.queue import CANCELLED, DONE, FAILED, WAITING, Job, Queue


def is_active(job: Job[Any] | None) -> bool:
    return job is not None and job.status().is_active


def follow(
    queue: Queue,
    job: Job[Any] | None,
    what: str,
    cancel: Callable[[], None] | None = None,
    with_losses: bool = False,
) -> dict[str, Any] | None:
    """The job's result, once it has one."""
    with st.container():
        if job is None:
            return None
        status = job.status()
        if status.is_active:
            _live(queue, job, cancel or job.cancel, with_losses)
        elif status.state == FAILED:
            st.error(literal(f"{what} failed. {status.reason}"))
        elif status.state == CANCELLED:
            st.info(f"{what} was cancelled. What you had before is kept.")
    return status.result if status.state == DONE else None


def follow_training(place: Place, with_losses: bool = False) -> dict[str, Any] | None:
    jobs = place.work.trainings()
    job, waiting = next(iter(jobs), None), jobs[1:]
    with st.container(gap=None):
        result = follow(place.queue, job, "Training", place.work.cancel_training, with_losses)
        if waiting:
            st.caption(
                f"Waiting behind it, with your later edits: {counted(len(waiting), 'training')}. "
                "Cancel stops them all."
            )
    return result


def follow_encoding(place: Place) -> bool:
    """True once the chosen sentence encoder has read the documents."""
    job, use = place.work.encoding(), place.work.use_encoder
    with st.container(gap="xsmall"):
        done = follow(place.queue, job, "Preparing the language model") is not None
        if job and not done and not is_active(job):
            with st.container(horizontal=True):
                button("Try again", partial(use, job.request.settings.encoder))
                button("Go back to what I had", partial(use, place.study.earlier_encoder))
    return done


@st.fragment(run_every=0.7)
def _live(queue: Queue, job: Job[Any], cancel: Callable[[], None], with_losses: bool) -> None:
    status = job.status()
    if not status.is_active:
        st.rerun()
    if status.state == WAITING:
        queue.wake(job)
    said, share = status.stage or "Waiting for the worker", 0.95 if status.losses else 0.0
    if status.total:
        said, share = (
            f"{said}: {status.done:,} of {status.total:,}",
            0.9 * status.done / status.total,
        )
    if status.seconds_left:
        said += f", about {duration(status.seconds_left)} left"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(share, literal(said))
        st.button("Cancel", key=f"cancel-{job.id}", on_click=cancel)
    if with_losses and status.losses:
        chart(loss_figure(status.losses), "live-losses")
