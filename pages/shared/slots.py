"""Keep a place on the page for markup that is drawn, or drawn again, later in the same rerun."""

import streamlit as st

from pages.shared.text import build_tag


class Slot:
    """A Slot holds one element, and each drawing replaces the last.

    Unlike `st.empty`, it shows what the previous rerun left there until it is first drawn in, so
    the page does not blink.
    """

    def __init__(self) -> None:
        self._place = st.container(gap=None)

    def render_html(self, *content: object) -> None:
        """Render markup and plain text together, as the slot's element."""
        self._place = self._place.html(build_tag("div", *content))
