"""The table, the report, the model, the seeds and the project; and next month's file."""

import streamlit as st

from pages.shared import sharing
from pages.shared.frame import page
from pages.shared.widgets import counting_mentions

with page("Share") as place:
    st.title("Share")
    if place.run_or_none is None:
        st.info("This seed set has no result yet. Train it, or apply a saved model below.")
        st.page_link("pages/train.py", label="Train", icon=":material/arrow_forward:")
    else:
        mentions = counting_mentions()
        for column, part in zip(
            st.columns(2, border=True), (sharing.the_table, sharing.the_report), strict=True
        ):
            with column:
                part(place, mentions)
        for column, file in zip(
            st.columns(2, border=True), (sharing.handing_over, sharing.the_seeds), strict=True
        ):
            with column:
                file(place)
    with st.container(border=True):
        sharing.next_months_file(place)
