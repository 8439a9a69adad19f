"""Have a worker lay out a map with UMAP when a page needs it, and show that job's progress.

The trained map shows a run's embeddings, and the collection map shows the documents without any
seeds. Until UMAP is done, a provisional sketch stands in.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import render_button
from pages.shared.jobs import follow_job, is_job_active
from pages.shared.text import render_hint
from sd2c_core.models import MapOptions, RunInputs
from sd2c_core.workspace import (
    DONE,
    CollectionMap,
    CollectionMapRequest,
    Job,
    is_umap_compiled,
    load_collection_map,
)


def follow_trained_map(context: PageContext, options: MapOptions) -> None:
    """Start or follow the job that lays out the chosen run's map, unless that map exists."""
    run_view = context.run_view
    job = context.jobs.find_run_map_job(run_view.run, options)
    with st.container(gap=None):
        if run_view.load_coordinates(options) is None:
            submit = partial(context.jobs.submit_run_map, run_view.run, options)
            # With other options, the default map stands in, and that need not be a rough one.
            _follow_map_job(context, job, submit, is_provisional=options == MapOptions())


def follow_collection_map(
    context: PageContext, inputs: RunInputs, options: MapOptions, is_stand_in: bool = False
) -> CollectionMap:
    """Return the collection map, and start or follow its job while it is only provisional.

    A map that `is_stand_in` for a trained one gets no job, which would only slow the training.
    """
    request = _make_request(context, inputs, options)
    job = context.jobs.find_collection_map_job(request)
    was_done = job is not None and job.read_status().state == DONE
    collection_map = load_collection_map(context.collection, request)
    with st.container(gap=None):
        if collection_map.is_provisional and is_stand_in:
            render_hint("The map is still a rough one. The trained map takes its place.")
        elif collection_map.is_provisional:
            # After a finished job, this means that the cache was emptied, so a new job is needed.
            submit = partial(context.queue.submit, request)
            _follow_map_job(context, None if was_done else job, submit, is_provisional=True)
    return collection_map


@contextmanager
def prepare_collection_map(context: PageContext, options: MapOptions) -> Iterator[None]:
    """Get the collection map ready in a thread during the block, which can compute a preview.

    An error is left for `follow_collection_map`, which meets it again and lets the page show it.
    """
    request = _make_request(context, context.study.inputs, options)
    with ThreadPoolExecutor(1) as background:
        background.submit(load_collection_map, context.collection, request)
        yield


def _make_request(
    context: PageContext, inputs: RunInputs, options: MapOptions
) -> CollectionMapRequest:
    return CollectionMapRequest(context.collection.id, inputs.view, inputs.settings.text, options)


def _follow_map_job(
    context: PageContext, job: Job[Any] | None, submit: Callable[[], Job[Any]], is_provisional: bool
) -> None:
    """Render a map job's progress, submitting the job first if there is none."""
    job = job or submit()
    if job.read_status().state == DONE:
        st.rerun()
    if is_job_active(job) and is_provisional:
        wait = "" if is_umap_compiled() else " in about a minute"
        render_hint(f"The map is still a rough one. A finer one takes its place{wait}.")
    follow_job(context.queue, job, title="Drawing the map")
    if not is_job_active(job):
        render_button("Draw it again", submit, key=f"draw-{job.id}")
