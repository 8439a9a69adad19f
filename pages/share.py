"""The findings, with the tables behind them; and all that can be taken away."""

import streamlit as st

from pages.panels.share import downloads
from pages.panels.share.applying import apply_a_model
from pages.panels.share.comparing import what_is_changing, who_says_what
from pages.panels.share.judging import the_rating, the_tone
from pages.panels.share.leading import the_findings
from pages.panels.share.quoting import the_quotes
from pages.shared.frame import page
from pages.shared.maps import follow_map
from pages.shared.run_bar import run_bar
from pages.shared.telling import current_deck
from sd2c_core.models.run import MapOptions

PARTS = {
    "Findings": the_findings,
    "Who says what": who_says_what,
    "What is changing": what_is_changing,
    "Tone": the_tone,
    "Rating": the_rating,
    "Quotes": the_quotes,
}

with page("Share") as place:
    part = next(iter(PARTS))
    if run_bar(place, "Findings"):
        follow_map(place, MapOptions())
        downloads.ways_to_show(place)
        part = st.segmented_control(
            "Part",
            list(PARTS),
            default=place.tab.kept.get("part", part),
            required=True,
            key="part",
            label_visibility="collapsed",
        )
        place.tab.kept["part"] = part
        with st.container():
            PARTS[part](place, current_deck(place))
    else:
        st.info("This seed set has no result yet. Train it, or apply a saved model below.")
        st.page_link("pages/train.py", label="Train", icon=":material/arrow_forward:")
    if part == next(iter(PARTS)):
        if place.run_id:
            downloads.data_and_handover(place.result)
        with st.container(border=True):
            apply_a_model(place)
