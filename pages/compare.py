"""The history of runs, what moved between two of them, and two seed sets against each other."""

import streamlit as st

from pages.panels.compare.history import history_panel
from pages.panels.compare.pairs import two_runs, two_seed_sets
from pages.shared.frame import page
from pages.shared.run_bar import run_bar

with page("Compare") as place:
    run_bar(place, "Compare")
    two_runs(place)
    st.header("History")
    history_panel(place)
    st.header("Seed sets")
    two_seed_sets(place)
