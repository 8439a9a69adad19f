"""How right is this?"""

import streamlit as st

from pages.panels.check import ways
from pages.shared.frame import page
from pages.shared.run_bar import run_bar

WAYS = {
    "Spot check": ways.blind_spot_check,
    "Stability": ways.stability,
    "Against labels": ways.against_labels,
}

with page("Check") as place:
    run_bar(place, "How right is this?", counts=False)
    way = st.segmented_control(
        "Way to check",
        list(WAYS),
        default="Spot check",
        required=True,
        key="way",
        label_visibility="collapsed",
    )
    st.caption("These checks are of main clusters, over all rows.")
    WAYS[way](place)
