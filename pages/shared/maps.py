"""Having a map drawn, and what stands in meanwhile."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.shared.inputs import button
from pages.shared.jobs import follow, is_active
from pages.shared.place import Place
from pages.shared.text import quiet
from sd2c_core.models.run import Inputs, MapOptions
from sd2c_core.workspace.jobs.queue import DONE, Job
from sd2c_core.workspace.jobs.requests import OwnMapDrawing
from sd2c_core.workspace.jobs.warming import umap_is_compiled
from sd2c_core.workspace.own_maps import OwnMap, own_map


def follow_map(place: Place, options: MapOptions) -> None:
    """The trained one."""
    result, work = place.result, place.work
    job = work.map_drawing(result.run, options)
    with st.container(gap=None):
        if result.coordinates(options) is None:
            draw = partial(work.draw_map, result.run, options)
            _follow(place, job, draw, is_rough=options == MapOptions())


def followed_own_map(place: Place, inputs: Inputs, options: MapOptions) -> OwnMap:
    wanted = OwnMapDrawing(place.collection.id, inputs.view, inputs.settings.text, options)
    job = place.work.own_map_drawing(wanted)
    state, found = job and job.status().state, own_map(place.collection, wanted)
    with st.container(gap=None):
        if found.is_rough:  # after a finished job, that means that the cache was emptied
            draw = partial(place.queue.submit, wanted)
            _follow(place, None if state == DONE else job, draw, is_rough=True)
    return found


def _follow(
    place: Place, job: Job[Any] | None, draw: Callable[[], Job[Any]], is_rough: bool
) -> None:
    job = job or draw()
    if job.status().state == DONE:
        st.rerun()
    if is_active(job) and is_rough:
        wait = "" if umap_is_compiled() else " in about a minute; that wait happens only once"
        quiet(f"The map is still a rough one (PCA). The UMAP takes its place{wait}.")
    follow(place.queue, job, "Drawing the map")
    if not is_active(job):
        button("Draw it again", draw, key=f"draw-{job.id}")
