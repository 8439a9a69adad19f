"""List the clusters beside the Explore page's map. A click on one highlights its documents."""

from functools import partial

import streamlit as st

from pages.panels.explore.focus import Focus, pick_cluster
from pages.shared.links import build_link, highlight_picked_link
from pages.shared.suggestions import render_suggestion_buttons
from pages.shared.text import build_div, render_hint, render_html
from pages.shared.widgets import build_cluster_list, make_cluster_token


def render_clusters_panel(focus: Focus) -> None:
    """Render the clusters with links to the next steps, or else the ways to make a first one."""
    view = focus.view
    if not view.clustering.seeds.clusters and focus.context.awaits_first_run:
        render_hint("The clusters appear here when training is done.")
        return
    if not view.clustering.seeds.clusters:
        st.markdown("**No clusters yet**")
        render_hint(
            "Search, or draw a loop on the map, and make what you find a cluster. Or let SD2C "
            "suggest some."
        )
        render_suggestion_buttons(focus.context, type="primary")
        st.page_link("pages/seeds.py", label="Type your own", icon=":material/edit_note:")
        return
    links = []
    entries = build_cluster_list(view, is_brief=True)
    for count, entry in zip(view.tally.ranked_counts, entries, strict=True):
        token = make_cluster_token(view.clustering, count.position)
        links.append(build_link("pick", token, partial(_toggle_cluster, focus, token), entry))
    render_html(build_div("standing", _describe_counts(focus)), *links)
    highlight_picked_link(focus.picked_token)
    with st.container(gap=None):
        render_suggestion_buttons(focus.context, type="tertiary")
        st.page_link(
            "pages/check.py", label="Teach, and check the counts", icon=":material/school:"
        )
        st.page_link(
            "pages/share.py", label="Findings, and who says what", icon=":material/insights:"
        )


def _describe_counts(focus: Focus) -> str:
    """Say, once for the whole list, how far its counts can be relied on."""
    if focus.is_preview:
        return "Provisional counts, unchecked"
    is_checked = [bool(count.estimate) for count in focus.view.tally.counts if count.is_seeded]
    if all(is_checked):
        return "Counts as found, and as checked"
    return (
        "Counts are unchecked, except where marked" if any(is_checked) else "Counts are unchecked"
    )


def _toggle_cluster(focus: Focus, token: str) -> None:
    """Pick the cluster with this token, or let go of it if it is already picked."""
    pick_cluster(focus.context, "" if focus.picked_token == token else token)
