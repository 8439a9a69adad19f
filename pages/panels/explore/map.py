"""The map, trained or the collection's own, and selecting on it."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pages.panels.explore.focus import Focus, select
from pages.shared.dots import dots
from pages.shared.inputs import kept, saved
from pages.shared.maps import follow_map, followed_own_map
from pages.shared.text import quiet
from pages.shared.widgets import chart
from sd2c_core.analysis.groups import segments
from sd2c_core.analysis.own_map import Region
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import only
from sd2c_core.models.run import MapOptions
from sd2c_core.reporting.drawing import (
    MOST_DRAWN,
    Colouring,
    Drawing,
    cluster_labels,
    inside_loop,
    region_labels,
)
from sd2c_core.reporting.map_figure import map_figure

_MAPS = {"trained": "Trained map", "own": "The collection's own"}


def map_panel(focus: Focus) -> None:
    place, shown = focus.place, focus.shown
    with st.container(horizontal=True, vertical_alignment="center"):
        is_trained = _is_trained_map(focus)
        with st.popover("Map options", icon=":material/tune:", type="tertiary"):
            column = st.selectbox("Colour by", shown.other_columns, None, placeholder="Cluster")
            options = _map_options(focus)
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
    texts, drawing = (
        shown.features.documents.texts,
        partial(_drawing, focus, places, regions, column),
    )
    if places.shape[1] == 3:
        chart(map_figure(drawing(), texts), "map", height="stretch")
    else:
        marks = places, focus.lit, shown.labelling.assignment.cluster
        source = [hash(array.tobytes()) for array in marks], shown.inputs, column
        dots(
            source, lambda: drawing().for_canvas(texts), "stretch", partial(_select, focus, places)
        )
    has_colours = shown.labelling.seeds.clusters and not column
    caption = [
        f"A dot is a document{', in the colour of its main cluster' if has_colours else ''}."
    ]
    in_no_cluster = shown.labelling.assignment.cluster >= len(shown.labelling.seeds)
    is_inked = has_colours and not focus.lit.all() and in_no_cluster[focus.lit].any()
    caption += only(is_inked, "Black ones have no main cluster among yours.")
    caption.append("Training pulls each cluster together." if is_trained else "No seed shaped it.")
    caption += only(places.shape[1] == 2, "Draw a loop to select; scroll to zoom.")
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


def _drawing(
    focus: Focus, places: Array, regions: list[Region] | None, column: str | None
) -> Drawing:
    shown = focus.shown
    groups = Colouring.by_cluster(shown.labelling, shown.top_words)
    if regions is None:
        labels = cluster_labels(shown.labelling, groups, places)
    else:
        labels = region_labels(regions)
    if column:
        groups = Colouring.by_rows(shown.tally, segments(shown.table[column]))
    return Drawing(places, groups, labels, focus.lit)


def _select(focus: Focus, places: Array, chosen: dict[str, Any]) -> None:
    inside = inside_loop(places, chosen["loop"]) if "loop" in chosen else [chosen["document"]]
    select(focus.place, focus.shown.labelling.document_ids[inside], "Selection")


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
