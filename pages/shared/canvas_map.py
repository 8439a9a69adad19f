"""Show a two-dimensional map of the documents, which `canvas_map.js` draws in the browser."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import streamlit as st

from pages.shared.tab import get_tab

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


def render_canvas_map(
    build_data: Callable[[], dict[str, Any]],
    depends_on: object,
    height: int | Literal["stretch"],
    on_select: Callable[[dict[str, Any]], None] | None = None,
) -> None:
    """Render the map, and call `build_data` for its dots and labels only if `depends_on` changed.

    With `on_select`, the user can select documents. It is given `{"loop": corners}` for a loop
    that was drawn round some dots, or `{"document": index}` for a dot that was clicked.
    """
    tab = get_tab()

    def build_versioned_data() -> dict[str, Any]:
        # The script draws the map again only when the version is new.
        return {**build_data(), "version": next(tab.serials), "selects": on_select is not None}

    def forward_selection() -> None:
        selection = st.session_state["dots"].get("chosen")
        # A loop that was drawn just before the dots moved would hold other documents now.
        if on_select and selection and selection["map"] == data["map"]:
            on_select(selection)

    data = tab.get_or_compute("dots", (depends_on, tab.page), build_versioned_data)
    component = st.components.v2.component("sd2c_dots", js=_SCRIPT, isolate_styles=False)
    component(key="dots", data=data, height=height, on_chosen_change=forward_selection)
