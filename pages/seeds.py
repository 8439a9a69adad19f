"""Name the clusters and edit their seed words, with a preview after each edit."""

import streamlit as st

from pages.panels.seeds.details import details
from pages.panels.seeds.rows import cluster_rows, status_line
from pages.panels.seeds.tools import new_cluster_form, toolbar
from pages.shared.frame import page
from pages.shared.jobs import follow_encoding
from pages.shared.previewing import current_preview

with page("Seeds", style="loop.css") as place:
    toolbar(place)
    new_cluster_form(place)
    if place.study.seeds.clusters:
        with st.container(key="busy"):
            place.read_documents()
            previewed = current_preview(place)
        with st.container(gap=None):
            follow_encoding(place)
            status_line(place, previewed)
        with st.container(key="loop"):
            left, right = st.columns([1.1, 1])
            with left:
                opened = cluster_rows(place, previewed)
            with right:
                details(place, previewed, opened)
    else:
        st.info(
            "Add a cluster with two or three words that its documents "
            "use, or start from **Suggest clusters**."
        )
