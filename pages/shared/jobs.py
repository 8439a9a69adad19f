"""A background job on the page: live while it runs, and its reason if it failed."""

from typing import Any

import streamlit as st

from pages.shared.text import literal
from pages.shared.widgets import chart
from sd2c_core.base.progress import duration
from sd2c_core.reporting.figures import loss_figure
from sd2c_core.workspace.jobs.queue import CANCELLED, DONE, FAILED, RUNNING, WAITING, Job, Queue


def is_active(job: Job | None) -> bool:
    return job is not None and job.status()["state"] in (WAITING, RUNNING)


def follow(
    queue: Queue, job: Job | None, what: str, with_losses: bool = False
) -> dict[str, Any] | None:
    """The job's result, once it has one."""
    status = job.status() if job else {"state": None}
    with st.container():
        if job and status["state"] in (WAITING, RUNNING):
            _live(queue, job, with_losses)
        elif status["state"] == FAILED:
            st.error(literal(f"{what} failed. {status['reason']}"))
        elif status["state"] == CANCELLED:
            st.info(f"{what} was cancelled.")
    return status["result"] if status["state"] == DONE else None


@st.fragment(run_every=0.7)
def _live(queue: Queue, job: Job, with_losses: bool) -> None:
    status = job.status()
    if status["state"] not in (WAITING, RUNNING):
        st.rerun()
    if status["state"] == WAITING:
        queue.wake(job)
    done, total, left = status.get("done", 0), status.get("total", 0), status.get("seconds_left")
    said = status.get("stage", "Waiting for the worker") + f": {done:,} of {total:,}" * bool(total)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        finishing = status.get("losses") and not total
        st.progress(
            0.9 * done / total if total else 0.95 if finishing else 0.0,
            literal(said + (f", about {duration(left)} left" if left else "")),
        )
        st.button("Cancel", key=f"cancel-{job.folder.name}", on_click=job.cancel)
    if with_losses and status.get("losses"):
        chart(loss_figure(status["losses"]), "live-losses")
