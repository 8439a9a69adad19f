"""The clusters beside the map."""

import streamlit as st

from pages.panels.explore.focus import Focus
from pages.shared.picks import mark_picked, pickable
from pages.shared.suggestions import suggestion_buttons
from pages.shared.text import quiet, show
from pages.shared.widgets import cluster_list, token_of


def clusters_panel(focus: Focus) -> None:
    shown = focus.shown
    if not shown.labelling.seeds.clusters:
        st.markdown("**No clusters yet**")
        quiet(
            "Search, or draw a loop on the map, and make what you find a cluster. Or let SD2C "
            "suggest some."
        )
        suggestion_buttons(focus.place, type="primary")
        st.page_link("pages/seeds.py", label="Type your own", icon=":material/edit_note:")
        return
    tokens = (token_of(shown.labelling, count.position) for count in shown.tally.ranked)
    show(*map(pickable, tokens, cluster_list(shown, in_brief=True)))
    mark_picked(focus.token)
    with st.container(gap=None):
        suggestion_buttons(focus.place, type="tertiary")
        st.page_link(
            "pages/check.py", label="Teach, and check the counts", icon=":material/school:"
        )
