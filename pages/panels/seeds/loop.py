"""Draw the Seeds page's clusters in two steps: what an edit changed, and then its preview.

A seed's own count needs only a search, so it is on screen while the preview, a quick clustering
without training, is still being computed. No count of the earlier preview shows meanwhile.
"""

import streamlit as st

from pages.panels.seeds.details import ClusterDetails
from pages.panels.seeds.rows import ClusterRows
from pages.panels.seeds.status import PreviewStatus
from pages.shared.context import PageContext
from pages.shared.jobs import follow_encoding
from pages.shared.preview import PreviewRequest, await_preview, request_preview


def render_seed_loop(context: PageContext) -> None:
    """Render the preview's status, the list of clusters and the open cluster's card."""
    with st.container(key="busy"):
        context.read_documents()
    requested = request_preview(context)
    inputs = requested.inputs
    with st.container(gap=None):
        follow_encoding(context)
        status = PreviewStatus(context, inputs.settings)
    with st.container(key="loop"):
        left, right = st.columns([1.1, 1])
    with left:
        rows = ClusterRows(context, inputs.seeds)

    def open_details(position: int | None) -> ClusterDetails | None:
        with right:
            return None if position is None else ClusterDetails(context, inputs, position)

    details = None
    if isinstance(requested, PreviewRequest):
        status.render_waiting()
        reports = context.study.count_seed_words(inputs)
        rows.render_without_counts(reports)
        if details := open_details(rows.pick_open_position(live_preview=None)):
            details.render_seed_counts(reports)
        try:
            live_preview = await_preview(context, requested)
        except Exception:
            status.render_failure()
            raise
    else:
        live_preview = requested

    rows.render(live_preview)
    if details := details or open_details(rows.pick_open_position(live_preview)):
        details.render(live_preview)
    # This comes last, since it uncovers the places that held the earlier preview's figures.
    status.render(live_preview)
