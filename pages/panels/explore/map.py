"""The map with its search and options, and the list of clusters beside it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from pages.shared.downloads import table_download
from pages.shared.inputs import kept, saved
from pages.shared.jobs import follow_map
from pages.shared.place import Place
from pages.shared.text import show
from pages.shared.widgets import chart, cluster_list, image_format
from sd2c_core.analysis.groups import segments
from sd2c_core.analysis.maps import inside_polygon
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import only
from sd2c_core.models.run import MapOptions
from sd2c_core.reporting.map_figure import MOST_DRAWN, Colouring, display_names, map_figure

HEIGHT = 620


@dataclass(frozen=True)
class Focus:
    """The documents that the user is looking at."""

    documents: Array
    how: str
    """Empty when that is all of them."""
    clusters: list[int]


def map_panel(place: Place) -> Focus:
    result = place.result
    run, tally = result.run, result.tally
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "A word, a phrase or wild*"
        query = st.text_input("Search", placeholder=hint, icon=":material/search:")
        shown = run.names if tally.mentions else display_names(run)
        names = {count.position: shown[count.position] for count in tally.counts}
        picked = "clusters", place.study.id, tuple(run.names)
        clusters = kept(st.multiselect, "Clusters", picked, [], options=names, placeholder="All")
        with st.popover("Map", icon=":material/tune:"):
            colouring, options = _colouring(place), _map_options(place)
            image_format()
        table_download(result, "Download the table", ".csv")
    with st.spinner("Reading the documents…"):
        texts, lit = result.features.documents.texts, result.found(query, clusters)

    left, right = st.columns([2.5, 1], gap="medium")
    with left:
        follow_map(place, options)
        drawn = result.coordinates(options)
        coordinates = run.coordinates if drawn is None else drawn
        assert coordinates is not None
        figure = map_figure(run, texts, coordinates, colouring, lit, HEIGHT)
        flat = coordinates.shape[1] == 2
        event = chart(
            figure.update_layout(dragmode="lasso" if flat else "orbit"),
            f"map-{run.id}",
            on_select="rerun",
            selection_mode=("box", "lasso"),
        )
        by_cluster = "" if colouring else ", in the colour of its main cluster"
        caption = [f"Each dot is a document{by_cluster}; similar ones lie together."]
        caption += only(flat, "Draw a loop around some to read them.")
        caption += only(
            len(lit) > MOST_DRAWN, f"A random {MOST_DRAWN:,} are drawn; counts cover all."
        )
        st.caption(" ".join(caption))
    with right.container(height=HEIGHT + 30, border=False):
        show(*cluster_list(result))

    if flat and (inside := _selected(event.selection, coordinates)) is not None:
        return Focus(np.flatnonzero(lit & inside), "selected", clusters)
    return Focus(np.flatnonzero(lit), "" if lit.all() else "found", clusters)


def _selected(selection: Any, coordinates: Array) -> Array | None:
    shapes = [(shape["x"], shape["y"]) for shape in selection.lasso]
    shapes += [([*box["x"], *box["x"][::-1]], np.repeat(box["y"], 2)) for box in selection.box]
    inside = np.zeros(len(coordinates), bool)
    for xs, ys in shapes:
        inside[inside_polygon(coordinates, list(xs), list(ys))] = True
    return inside if shapes else None


def _colouring(place: Place) -> Colouring | None:
    result = place.result
    column = st.selectbox("Colour by", result.other_columns, None, placeholder="Cluster")
    return (
        None if column is None else Colouring.by_rows(result.tally, segments(result.table[column]))
    )


def _map_options(place: Place) -> MapOptions:
    result, held = place.result, place.tab.kept
    name = "map", place.collection.id
    options: MapOptions = held.get(name, MapOptions())

    def change(field: str, value: object) -> None:
        """Asking again after a cancel starts a new job."""
        held[name] = new = MapOptions(**{**vars(held.get(name, options)), field: value})
        if result.coordinates(new) is None:
            place.work.draw_map(result.run, new)

    def slider(label: str, field: str, steps: list[float]) -> None:
        def widget(label: str, **more: Any) -> Any:
            return st.select_slider(label, steps, **more)

        saved(widget, label, getattr(options, field), lambda value: change(field, value))

    saved(
        st.toggle, "3-d", options.dimensions == 3, lambda on: change("dimensions", 3 if on else 2)
    )
    slider("Neighbours (more shows the broad shape)", "neighbours", [5, 10, 15, 30, 50, 100])
    slider("Minimum distance (more spreads the dots)", "min_distance", [0.0, 0.1, 0.25, 0.5, 0.9])
    return options
