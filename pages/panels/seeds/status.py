"""Say, above the Seeds page's list of clusters, how the preview stands and what the edits moved.

The preview is a quick clustering without training.
"""

from functools import partial

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import render_button
from pages.shared.preview import LivePreview, measure_change
from pages.shared.slots import Slot
from pages.shared.text import build_div, build_span, build_tag, escape_markdown, render_warnings
from pages.shared.widgets import render_count_switch
from sd2c_core.base import Settings
from sd2c_core.network import describe_published_method


class PreviewStatus:
    """A PreviewStatus is the line that sums up the preview, beside the choice of what to count."""

    def __init__(self, context: PageContext, settings: Settings) -> None:
        """Render what needs no preview, and keep the places for the rest."""
        self._context, study = context, context.study
        self._summary = None
        with st.container(key="preview-status", horizontal=True, vertical_alignment="center"):
            if settings.is_guided:
                self._summary = Slot()
                render_count_switch(study, label_visibility="collapsed")
            else:
                st.info(escape_markdown(describe_published_method(settings)))
                use_guided = partial(study.update_settings, method="guided")
                render_button("Use the guided method", use_guided)
        self._warnings = st.container(gap=None)

    def render_waiting(self) -> None:
        """Say that the preview is being updated. `loop.css` hides the old one's figures by this."""
        if self._summary:
            notice = build_span("quiet", "Updating the preview…")
            self._summary.render_html(build_div("updating", notice, role="status"))

    def render_failure(self) -> None:
        """Say that no preview is coming. The page's frame shows the cause."""
        if self._summary:
            self._summary.render_html(build_div("error", "The preview failed.", role="alert"))

    def render(self, live_preview: LivePreview) -> None:
        """Render what the edits have moved and the preview's summary, or why there is none."""
        preview, view = live_preview.preview, live_preview.view
        with self._warnings:
            render_warnings(filter(None, [preview.problem, view.outdated_warning if view else ""]))
        if self._summary:
            change = measure_change(self._context, live_preview, view) if view else None
            moved = build_tag("b", f"{change}. " if change else "")
            self._summary.render_html(
                build_div("moved", moved, build_span("quiet", preview.summary))
            )
