"""The map, trained or the collection's own, and selecting on it."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pages.panels.explore.focus import Focus, clear, select
from pages.shared.inputs import kept, saved
from pages.shared.maps import follow_map, followed_own_map
from pages.shared.text import quiet
from pages.shared.widgets import chart, image_format
from sd2c_core.analysis.groups import segments
from sd2c_core.analysis.maps import inside_polygon
from sd2c_core.analysis.own_map import Region
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import only
from sd2c_core.models.run import MapOptions
from sd2c_core.reporting.map_figure import (
    MOST_DRAWN,
    Colouring,
    cluster_labels,
    map_figure,
    region_labels,
)

_PIXELS = 520
_MAPS = {"trained": "Trained map", "own": "The collection's own"}


def map_panel(focus: Focus) -> None:
    place, shown = focus.place, focus.shown
    with st.container(horizontal=True, vertical_alignment="center"):
        is_trained = _is_trained_map(focus)
        with st.popover("Map options", icon=":material/tune:", type="tertiary"):
            column = st.selectbox("Colour by", shown.other_columns, None, placeholder="Cluster")
            options = _map_options(focus)
            image_format()
    regions = None
    if is_trained:
        follow_map(place, options)
        drawn = place.result.coordinates(options)
        places = place.result.run.coordinates if drawn is None else drawn
    else:
        own = followed_own_map(place, shown.inputs, options)
        places, regions = own.coordinates, own.regions
    assert places is not None
    places = places[: len(focus.lit)]
    figure, key = _figure(focus, places, regions, column)
    chart(
        figure,
        key,
        on_select=partial(_take_selection, focus, places, key),
        selection_mode=("box", "lasso"),
        height="stretch",
    )
    has_colours = shown.labelling.seeds.clusters and not column
    caption = [
        f"A dot is a document{', in the colour of its main cluster' if has_colours else ''}."
    ]
    caption.append("Training pulls each cluster together." if is_trained else "No seed shaped it.")
    caption += only(places.shape[1] == 2, "Draw a loop to select.")
    caption += only(len(places) > MOST_DRAWN, f"A random {MOST_DRAWN:,} are drawn.")
    quiet(" ".join(caption))


def _is_trained_map(focus: Focus) -> bool:
    place, ids = focus.place, focus.shown.features.documents.ids
    if not place.run_id or not np.array_equal(place.result.run.document_ids, ids):
        st.markdown("**The collection's own map**", width="content")
        return False
    look = {"horizontal": True, "label_visibility": "collapsed", "width": "content"}
    name = "which map", place.study.id
    return kept(st.radio, "Which map", name, "trained", options=_MAPS, **look) == "trained"


def _figure(
    focus: Focus, places: Array, regions: list[Region] | None, column: str | None
) -> tuple[Any, str]:
    """With its key. A changed figure is drawn from scratch, so a fresh lasso leaves it alone."""
    shown, held, labelling = focus.shown, focus.place.tab.kept, focus.shown.labelling
    marks = places, focus.found, labelling.assignment.cluster
    source = [hash(array.tobytes()) for array in marks], labelling.names, labelling.seeds, column
    selected = focus.selection.number if focus.selection else None
    last_source, shows, figure, key = held.get("figure", (None, None, None, ""))
    if (last_source, shows) != (source, selected) or not _is_on_screen(key, selected):
        by_cluster = Colouring.by_cluster(labelling, shown.top_words)
        groups = by_cluster
        if column:
            groups = Colouring.by_rows(shown.tally, segments(shown.table[column]))
        labels = region_labels(regions or [])
        if regions is None:
            labels = cluster_labels(labelling, by_cluster, places)
        texts = shown.features.documents.texts
        figure = map_figure(places, groups, labels, texts, focus.lit, _PIXELS)
        figure.layout.dragmode = "lasso" if places.shape[1] == 2 else "orbit"
        key = f"map-{next(focus.place.tab.numbers)}"
        held["figure"], held["figure is whole"] = (source, selected, figure, key), selected is None
    return figure, key


def _is_on_screen(key: str, selected: int | None) -> bool:
    """A lasso lives in the browser, and is gone when the user comes back from another page."""
    return selected is None or key in st.session_state


def _take_selection(focus: Focus, places: Array, key: str) -> None:
    place, drawn = focus.place, st.session_state[key].selection
    shapes = [(shape["x"], shape["y"]) for shape in drawn.lasso]
    shapes += [([*box["x"], *box["x"][::-1]], np.repeat(box["y"], 2)) for box in drawn.box]
    clear(place, "selection")
    number = None
    if shapes:
        inside = np.concatenate([inside_polygon(places, list(xs), list(ys)) for xs, ys in shapes])
        select(place, focus.shown.labelling.document_ids[inside], "Selection")
        number = focus.selection and focus.selection.number
    if place.tab.kept["figure is whole"]:  # then the browser has dimmed the rest by itself
        source, _, figure, key = place.tab.kept["figure"]
        place.tab.kept["figure"] = source, number, figure, key


def _map_options(focus: Focus) -> MapOptions:
    held, name = focus.place.tab.kept, ("map", focus.place.collection.id)
    options: MapOptions = held.get(name, MapOptions())

    def change(field: str, value: object) -> None:
        held[name] = MapOptions(**{**vars(held.get(name, options)), field: value})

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
