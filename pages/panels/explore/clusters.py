"""The clusters beside the map."""

from functools import partial

import streamlit as st

from pages.panels.explore.focus import Focus, name_of
from pages.shared.links import link, mark_picked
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
    rows = zip(tokens, cluster_list(shown, in_brief=True), strict=True)
    show(*(link("pick", token, partial(_pick, focus, token), row) for token, row in rows))
    mark_picked(focus.token)
    with st.container(gap=None):
        suggestion_buttons(focus.place, type="tertiary")
        st.page_link(
            "pages/check.py", label="Teach, and check the counts", icon=":material/school:"
        )
        st.page_link(
            "pages/share.py", label="Findings, and who says what", icon=":material/insights:"
        )


def _pick(focus: Focus, token: str) -> None:
    focus.place.tab.kept[name_of(focus.place, "picked")] = "" if focus.token == token else token
