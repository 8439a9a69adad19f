"""Name the clusters and edit their seed words, with a preview after each edit."""

import streamlit as st

from pages.panels.seeds.cards import cluster_cards, unseeded_cards
from pages.panels.seeds.previewing import current_preview
from pages.panels.seeds.tools import new_cluster_form, toolbar
from pages.shared.frame import page

with page("Seeds") as place:
    st.title("Seeds")
    toolbar(place)
    new_cluster_form(place)
    if not place.study.seeds.clusters:
        st.info(
            "Add a cluster with two or three words that its documents "
            "use, or start from **Suggest clusters**."
        )
        st.stop()
    inputs, preview = current_preview(place)
    cluster_cards(place, inputs, preview)
    unseeded_cards(place, inputs, preview)
