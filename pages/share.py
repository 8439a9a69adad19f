"""Show the Share page: a run's findings, the tables behind them, and every download."""

import streamlit as st

from pages.panels.share.downloads import (
    render_data_downloads,
    render_project_card,
    render_report_downloads,
)
from pages.panels.share.findings import render_findings
from pages.panels.share.groups import render_group_comparison
from pages.panels.share.quotes import render_quotes
from pages.panels.share.rating import render_rating
from pages.panels.share.saved_model import render_apply_model
from pages.panels.share.timeline import render_timeline
from pages.panels.share.tone import render_tone
from pages.shared.deck import get_deck
from pages.shared.frame import open_page
from pages.shared.maps import follow_trained_map
from pages.shared.run_bar import render_run_bar
from sd2c_core.models import MapOptions

MAIN_PANEL = "Findings"
PANELS = {
    MAIN_PANEL: render_findings,
    "Who says what": render_group_comparison,
    "What is changing": render_timeline,
    "Tone": render_tone,
    "Rating": render_rating,
    "Quotes": render_quotes,
}

with open_page("Share") as context:
    panel = MAIN_PANEL
    has_run = render_run_bar(context, "Findings")
    if has_run:
        follow_trained_map(context, MapOptions())  # The report holds the map.
        # The first time, all the texts are read for names, which takes a while if they are many.
        with st.container(), st.spinner("Preparing the briefing…"):
            deck = get_deck(context)
            render_report_downloads(context, deck)
        panel = st.segmented_control(
            "Part",
            list(PANELS),
            default=context.tab.values.get("part", MAIN_PANEL),
            required=True,
            key="part",
            label_visibility="collapsed",
        )
        # Streamlit forgets a widget's value when the user leaves the page, so the tab keeps it.
        context.tab.values["part"] = panel
        with st.container():
            PANELS[panel](context, deck)
    else:
        st.info("This seed set has no result yet. Train it, or apply a saved model below.")
        st.page_link("pages/train.py", label="Train", icon=":material/arrow_forward:")
    if panel == MAIN_PANEL:
        if context.run_id:
            render_data_downloads(context.run_view)
        else:
            with st.container(border=True):
                render_project_card(context.collection)
        with st.container(border=True):
            render_apply_model(context)
