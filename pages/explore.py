"""The map beside the clusters, and under them the documents, shares, review queue and seeds."""

import streamlit as st

from pages.panels.explore.below import panel_below
from pages.panels.explore.map import map_panel
from pages.shared.frame import page
from pages.shared.jobs import follow_training
from pages.shared.run_bar import run_bar
from pages.shared.text import warnings

with page("Explore") as place:
    if not place.run_id:
        st.title("Explore")
        follow_training(place)
        if place.work.is_training:
            st.caption("The map appears here as soon as training is done.")
            st.stop()

    run_bar(place, "Explore")
    notes = place.result.run.notes
    with st.expander(f"{len(notes)} warnings about this run") if notes[2:] else st.container():
        warnings(notes)
    panel_below(place, map_panel(place))
