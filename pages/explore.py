"""The map beside the clusters, and under them the documents, shares, mentions and seeds."""

import streamlit as st

from pages.panels.explore.below import panel_below
from pages.panels.explore.map import map_panel
from pages.shared.advice import offer_to_sort_everything
from pages.shared.frame import page
from pages.shared.run_bar import run_bar
from pages.shared.text import warnings

with page("Explore") as place:
    if not run_bar(place, "Explore") and place.work.is_training:
        st.caption("The map appears here as soon as training is done.")
        st.stop()
    notes = place.result.run.notes
    with st.expander(f"{len(notes)} warnings about this run") if notes[2:] else st.container():
        warnings(notes)
    with st.container(gap=None):
        offer_to_sort_everything(place.study, place.result.tally)
    panel_below(place, map_panel(place))
