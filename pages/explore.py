"""The map, the clusters and the documents on one screen, with or without seeds."""

import streamlit as st

from pages.panels.explore.clusters import clusters_panel
from pages.panels.explore.focus import Focus
from pages.panels.explore.grid import mentions_grid
from pages.panels.explore.header import header
from pages.panels.explore.map import map_panel
from pages.panels.explore.reading import reading_panel
from pages.shared.frame import page
from pages.shared.jobs import follow_training
from pages.shared.previewing import last_preview

with page("Explore", style="loop.css") as place:
    if place.collection_or_none is None:
        st.title("Explore")
    if not place.run_id and place.work.is_training and not last_preview(place):
        st.title("Explore")
        follow_training(place)
        st.caption("The map appears here as soon as training is done.")
        st.stop()
    with st.container(key="busy"):
        place.read_documents()
        focus = Focus.of(place)
    panel = header(focus)
    # Under another panel the map is only hidden, and so keeps its zoom.
    with st.container(key="loop"):
        left, middle, right = st.columns([2, 1.05, 1.5])
        with left:
            map_panel(focus)
        with middle:
            clusters_panel(focus)
        with right:
            reading_panel(focus)
    if panel != "Map":
        with st.container(key="in-its-place"):
            mentions_grid(focus)
