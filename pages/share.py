"""The table, the report, the model, the seeds and the project; and next month's file."""

import streamlit as st

from pages.panels.share import downloads
from pages.panels.share.applying import next_months_file
from pages.shared.frame import page
from pages.shared.maps import follow_map
from pages.shared.run_bar import run_bar
from sd2c_core.models.run import MapOptions

PARTS = (downloads.the_table, downloads.the_report), (downloads.handing_over, downloads.the_seeds)

with page("Share") as place:
    if run_bar(place, "Share"):
        follow_map(place, MapOptions())
        for pair in PARTS:
            for column, part in zip(st.columns(2, border=True), pair, strict=True):
                with column:
                    part(place.result)
    else:
        st.info("This seed set has no result yet. Train it, or apply a saved model below.")
        st.page_link("pages/train.py", label="Train", icon=":material/arrow_forward:")
    with st.container(border=True):
        next_months_file(place)
