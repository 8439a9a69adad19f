"""Show the Explore page's map of the documents, on which the user can select some.

There are two maps. The trained map lays out a run's embeddings, and labels its clusters. The
collection map lays out the texts without any seeds, and labels its regions by their words. It
also stands in for the trained map during the first training, and then labels the clusters too.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pages.panels.explore.focus import Focus, select_documents
from pages.shared.canvas_map import render_canvas_map
from pages.shared.context import PageContext
from pages.shared.inputs import render_saved_input, render_tab_input
from pages.shared.maps import follow_collection_map, follow_trained_map
from pages.shared.text import render_hint
from pages.shared.widgets import render_chart
from sd2c_core.base import Array
from sd2c_core.counting import group_into_segments
from sd2c_core.maps import MAX_DOTS, MapRegion
from sd2c_core.models import MapOptions
from sd2c_core.reading import read_column
from sd2c_core.reporting import (
    MapColouring,
    MapScene,
    build_map_figure,
    place_cluster_labels,
    place_region_labels,
    select_inside_lasso,
)

_MAP_LABELS = {"trained": "Trained map", "own": "The collection's own"}


def render_map_panel(focus: Focus) -> None:
    """Render the map with its options and caption: on a canvas, or with Plotly if it is in 3-d."""
    context, view = focus.context, focus.view
    with st.container(horizontal=True, vertical_alignment="center"):
        is_trained = _render_map_choice(focus)
        with st.popover("Map options", icon=":material/tune:", type="tertiary"):
            colour_column = st.selectbox(
                "Colour by", view.other_columns, index=None, placeholder="Cluster"
            )
            options = _render_map_options(context)
    if is_trained:
        coordinates, regions = _load_trained_coordinates(context, options), None
    else:
        is_stand_in = focus.is_preview and context.awaits_first_run
        collection_map = follow_collection_map(context, view.inputs, options, is_stand_in)
        coordinates = collection_map.coordinates
        regions = None if is_stand_in else collection_map.regions
    # The preview of a large collection covers only a sample, which is its first documents.
    coordinates = coordinates[: len(focus.highlighted)]
    texts = view.features.documents.texts
    build_scene = partial(_build_scene, focus, coordinates, regions, colour_column)
    if coordinates.shape[1] == 3:
        render_chart(build_map_figure(build_scene(), texts), key="map", height="stretch")
    else:
        arrays = coordinates, focus.highlighted, view.clustering.assignment.cluster
        hashes = [hash(array.tobytes()) for array in arrays]
        subject = str(hash(view.features.documents.ids.tobytes()))
        render_canvas_map(
            lambda: build_scene().to_canvas_data(texts) | {"subject": subject},
            depends_on=(hashes, view.inputs, colour_column, regions is None),
            height="stretch",
            on_select=partial(_select_on_map, focus, coordinates),
        )
    render_hint(_format_caption(focus, coordinates, colour_column, is_trained=is_trained))


def get_map_options(context: PageContext) -> MapOptions:
    """Return UMAP's options, which the tab keeps for each collection."""
    return context.tab.values.get(_make_options_key(context), MapOptions())


def _make_options_key(context: PageContext) -> tuple[str, str]:
    return "map", context.collection.id


def _render_map_choice(focus: Focus) -> bool:
    """Render the choice between the two maps, and return whether the trained map is chosen.

    There is no choice unless a run has exactly the documents that are shown.
    """
    context, document_ids = focus.context, focus.view.features.documents.ids
    if not context.run_id or not np.array_equal(context.run_view.run.document_ids, document_ids):
        st.markdown("**The collection's own map**", width="content")
        return False
    choice = render_tab_input(
        st.radio,
        "Which map",
        tab_key=("which map", context.study.id),
        default="trained",
        options=_MAP_LABELS,
        horizontal=True,
        label_visibility="collapsed",
        width="content",
    )
    return choice == "trained"


def _render_map_options(context: PageContext) -> MapOptions:
    """Render UMAP's options, and return them."""
    tab_values, tab_key = context.tab.values, _make_options_key(context)
    options = get_map_options(context)

    def set_option(name: str, value: Any) -> None:
        tab_values[tab_key] = replace(tab_values.get(tab_key, options), **{name: value})

    def render_slider(label: str, name: str, steps: list[float]) -> None:
        render_saved_input(
            partial(st.select_slider, options=steps),
            label,
            value=getattr(options, name),
            save=partial(set_option, name),
        )

    render_saved_input(
        st.toggle,
        "3-d",
        value=options.dimensions == 3,
        save=lambda is_3d: set_option("dimensions", 3 if is_3d else 2),
    )
    render_slider(
        "Neighbours (more shows the broad shape)", name="neighbours", steps=[5, 10, 15, 30, 50, 100]
    )
    render_slider(
        "Minimum distance (more spreads the dots)",
        name="min_distance",
        steps=[0.0, 0.1, 0.25, 0.5, 0.9],
    )
    return options


def _load_trained_coordinates(context: PageContext, options: MapOptions) -> Array:
    """Return the run's map for these options, or its default map until a job has drawn that."""
    follow_trained_map(context, options)
    coordinates = context.run_view.load_coordinates(options)
    if coordinates is None:
        coordinates = context.run_view.run.coordinates
    assert coordinates is not None
    return coordinates


def _build_scene(
    focus: Focus, coordinates: Array, regions: list[MapRegion] | None, colour_column: str | None
) -> MapScene:
    """Return the dots' colours and the labels, which name the regions if given, else clusters."""
    view = focus.view
    colouring = MapColouring.from_clusters(view.clustering, view.top_words)
    if regions is None:
        labels = place_cluster_labels(view.clustering, colouring, coordinates)
    else:
        labels = place_region_labels(regions)
    if colour_column:
        segments = group_into_segments(read_column(view.table, colour_column))
        colouring = MapColouring.from_row_groups(view.tally, segments)
    return MapScene(coordinates, colouring, labels, highlighted=focus.highlighted)


def _select_on_map(focus: Focus, coordinates: Array, selection: dict[str, Any]) -> None:
    """Select the documents inside the loop that was drawn, or the one that was clicked."""
    document_ids = focus.view.clustering.document_ids
    if "loop" in selection:
        selected_ids = document_ids[select_inside_lasso(coordinates, selection["loop"])]
    else:
        selected_ids = document_ids[[selection["document"]]]
    select_documents(focus.context, selected_ids, label="Selection")


def _format_caption(
    focus: Focus, coordinates: Array, colour_column: str | None, is_trained: bool
) -> str:
    """Return the sentences below the map that say how to read it and use it."""
    clustering = focus.view.clustering
    if clustering.seeds.clusters and not colour_column:
        sentences = ["A dot is a document, in the colour of its main cluster."]
        is_unseeded = clustering.assignment.cluster >= len(clustering.seeds)
        if not focus.highlighted.all() and is_unseeded[focus.highlighted].any():
            sentences.append("Black ones have no main cluster among yours.")
    else:
        sentences = ["A dot is a document."]
    if is_trained:
        sentences.append("Training pulls each cluster together.")
    else:
        sentences.append("No seed shaped this map.")
    if coordinates.shape[1] == 2:
        sentences.append("Draw a loop to select; scroll to zoom.")
    if len(coordinates) > MAX_DOTS:
        sentences.append(f"A random {MAX_DOTS:,} are drawn.")
    return " ".join(sentences)
