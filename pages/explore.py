"""Show the Explore page: the map, the clusters and the documents on one screen.

It works on a trained run, on a preview of seeds that are untrained or still in training, or before
there are any seeds. `Focus` decides which, and holds the search, the selection and the picked
cluster that the panels share. These outlast the arrival of a run.
"""

from contextlib import nullcontext

import streamlit as st

from pages.panels.explore.clusters import render_clusters_panel
from pages.panels.explore.documents import render_documents_panel
from pages.panels.explore.focus import Focus
from pages.panels.explore.header import render_header
from pages.panels.explore.map import get_map_options, render_map_panel
from pages.shared.frame import open_page
from pages.shared.maps import prepare_collection_map

with open_page("Explore", stylesheet="loop.css") as context:
    if context.collection_or_none is None:
        st.title("Explore")  # The next line stops the page, with a link to open a collection.
    with st.container(key="busy"):
        context.read_documents()
        options = get_map_options(context)
        with nullcontext() if context.run_id else prepare_collection_map(context, options):
            focus = Focus.from_context(context)
    render_header(focus)
    with st.container(key="loop"):
        left, middle, right = st.columns([1.95, 1.15, 1.5])
        with left:
            render_map_panel(focus)
        with middle:
            render_clusters_panel(focus)
        with right:
            render_documents_panel(focus)
