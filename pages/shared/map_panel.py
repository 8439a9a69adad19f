"""The map with its search, filters and options, and the list of clusters beside it."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from pages.shared.jobs import follow
from pages.shared.place import Place
from pages.shared.text import Html, block, literal, show
from pages.shared.widgets import chart, counting_mentions, image_format, size_line
from sd2c_core.analysis import groups as shares
from sd2c_core.analysis.examples import search
from sd2c_core.analysis.maps import PROVISIONAL, inside_polygon
from sd2c_core.base.arrays import Array
from sd2c_core.models.run import MapOptions, Run
from sd2c_core.reporting.colours import colours_of
from sd2c_core.reporting.map_figure import MOST_DRAWN, Colouring, display_names, map_figure
from sd2c_core.workspace.jobs import requests
from sd2c_core.workspace.jobs.warming import umap_is_compiled
from sd2c_core.workspace.runs import load_map

HEIGHT = 620


@dataclass(frozen=True)
class Focus:
    """The documents that the user is looking at."""

    documents: Array
    how: str
    """Empty when that is all of them."""
    mentions: bool


def map_panel(place: Place) -> Focus:
    run = place.run
    with st.container(horizontal=True, vertical_alignment="bottom"):
        query = st.text_input(
            "Search", placeholder="A word, a phrase or wild*", icon=":material/search:"
        ).strip()
        names = display_names(run)
        clusters = st.multiselect(
            "Clusters",
            range(len(names)),
            format_func=names.__getitem__,
            placeholder="All",
            key=f"only-{hash(tuple(run.names))}",
        )
        with st.popover("Filter", icon=":material/filter_list:"):
            lit = _filters(place)
        with st.popover("Map", icon=":material/tune:"):
            colouring, options = _map_options(place)
        mentions = counting_mentions()
    if query:
        lit &= search(place.run_features.documents, query)
    if clusters:
        seeded = [number for number in clusters if number < len(run.seeds)] * mentions
        lit &= np.isin(run.assignment.cluster, clusters) | run.assignment.mentions[:, seeded].any(
            axis=1
        )

    left, right = st.columns([2.5, 1], gap="medium")
    with left:
        coordinates = _coordinates(place, options)
        figure = map_figure(
            run, place.run_features.documents.texts, coordinates, colouring, lit, HEIGHT
        )
        flat = coordinates.shape[1] == 2
        event = chart(
            figure.update_layout(dragmode="lasso" if flat else "orbit"),
            f"map-{run.id}",
            on_select="rerun",
            selection_mode=("box", "lasso"),
        )
        drawn = f" A random {MOST_DRAWN:,} are drawn; counts, search and selections cover all." * (
            len(lit) > MOST_DRAWN
        )
        st.caption(
            "Each dot is a document; similar ones lie together."
            + " Draw a loop around some to read them." * flat
            + drawn
        )
    with right.container(height=HEIGHT + 30, border=False):
        show(*cluster_list(run, mentions))

    shapes = [(shape["x"], shape["y"]) for shape in event.selection.lasso]
    shapes += [
        ([*box["x"], *box["x"][::-1]], [y for y in box["y"] for _ in "ab"])
        for box in event.selection.box
    ]
    if shapes and flat:
        inside = np.zeros(len(lit), bool)
        for xs, ys in shapes:
            inside[inside_polygon(coordinates, list(xs), list(ys))] = True
        return Focus(np.flatnonzero(lit & inside), "selected", mentions)
    return Focus(np.flatnonzero(lit), "" if lit.all() else "found", mentions)


def cluster_list(run: Run, mentions: bool, words: int = 6) -> list[Html]:
    counts, colours = shares.cluster_counts(run, mentions), colours_of(run)
    counts = counts.assign(ours=counts.index >= len(run.seeds)).sort_values(
        ["ours", "documents"], ascending=[True, False]
    )
    listed = []
    for number, row in zip(counts.index, counts.to_dict("records"), strict=True):
        remark = "Mostly inferred: read a sample." * shares.is_mostly_inferred(row)
        remark += "No documents: try other seed words." * (not row["documents"])
        line = size_line(row["cluster"], colours[number], row, counts["documents"].max())
        listed.append(
            block(
                "cluster",
                line,
                block("words", ", ".join(run.top_words[number][:words])),
                block("flag", remark),
            )
        )
    return listed


def _filters(place: Place) -> Array:
    run, table = place.run, place.collection.table
    lit = np.ones(len(run.assignment), bool)
    widest = float(np.ceil(np.nan_to_num(run.assignment.margin).max())) or 1.0
    low, high = st.slider(
        "Margin over the runner-up (low means a close call)",
        0.0,
        widest,
        (0.0, widest),
        0.1,
        key=f"margin-{run.id}",
    )
    if (low, high) != (0.0, widest):
        lit &= (run.assignment.margin >= low) & (run.assignment.margin <= high)
    for column in st.multiselect(
        "By column", [name for name in table.columns if name not in run.view.text_columns]
    ):
        if values := st.multiselect(
            literal(column), list(shares.values_of(table[column])), key=f"filter-{column}"
        ):
            rows = place.collection.corpus().holds(column, values) & (run.of_row >= 0)
            lit &= np.bincount(run.of_row[rows], minlength=len(lit)) > 0
    return lit


def _map_options(place: Place) -> tuple[Colouring | None, MapOptions]:
    run, table, usual = place.run, place.collection.table, MapOptions()
    column = st.selectbox(
        "Colour by",
        [name for name in table.columns if name not in run.view.text_columns],
        None,
        placeholder="Cluster",
    )
    options = MapOptions(
        3 if st.toggle("3-d") else 2,
        st.select_slider(
            "Neighbours (more shows the broad shape)", [5, 10, 15, 30, 50, 100], usual.neighbours
        ),
        st.select_slider(
            "Minimum distance (more spreads the dots)",
            [0.0, 0.1, 0.25, 0.5, 0.9],
            usual.min_distance,
        ),
    )
    image_format()
    return (
        None if column is None else Colouring.by_rows(run, shares.segments(table[column]))
    ), options


def _coordinates(place: Place, options: MapOptions) -> Array:
    run = place.run
    assert run.coordinates is not None
    if options == MapOptions() and run.map_kind != PROVISIONAL:
        st.container()
        return run.coordinates
    if (drawn := load_map(place.collection.run_folder(run.id), options)) is not None:
        st.container()
        return drawn
    if umap_is_compiled():
        follow(
            place.queue,
            requests.another_map(place.queue, place.collection, run, options),
            "Drawing the map",
        )
    else:
        _wait_for_umap()
    return run.coordinates


@st.fragment(run_every=3)
def _wait_for_umap() -> None:
    if umap_is_compiled():
        st.rerun()
    st.info(
        "This is a rough (PCA) map. The UMAP takes its place in about a minute; "
        "that wait happens only once."
    )
