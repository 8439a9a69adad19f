"""Keep what only the presenter should read behind a button, off the projector."""

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.maps import follow_trained_map
from pages.shared.text import render_hint, render_warnings
from sd2c_core.findings import Deck
from sd2c_core.models import MapOptions


def render_presenter_notes(context: PageContext, deck: Deck) -> None:
    """Render a closed popover with the run's name and any warnings, which its icon hints at."""
    run_view = context.run_view
    warnings = [
        f"The figures have changed since you wrote the title “{slide.title}”."
        for slide in deck.slides + deck.appendix
        if slide.key in deck.stale_titles
    ]
    if context.study.list_changes_since(run_view.run):
        warnings.append("Edits have been made since this result was trained.")
    warnings += filter(None, [run_view.warning])
    icon = ":material/warning:" if warnings else ":material/info:"
    with st.popover("For the presenter", icon=icon, type="tertiary"):
        render_warnings(warnings)
        render_hint(f"This is {run_view.name}. Move with the arrows, Space, PageDown and PageUp.")
        follow_trained_map(context, MapOptions())
