"""How right is this?"""

import streamlit as st

from pages.shared import checking
from pages.shared.frame import page

WAYS = {
    "Spot check": checking.blind_spot_check,
    "Stability": checking.stability,
    "Against labels": checking.against_labels,
}

with page("Check") as place:
    st.title("How right is this?")
    way = st.segmented_control(
        "Way to check",
        list(WAYS),
        default="Spot check",
        required=True,
        label_visibility="collapsed",
    )
    WAYS[way](place)
