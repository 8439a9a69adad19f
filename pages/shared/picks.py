"""Lists to pick from. As one piece of markup they draw far sooner than a widget for each row."""

from collections.abc import Hashable

import streamlit as st

from pages.shared.tab import this_tab
from pages.shared.text import Html, tag

_LISTEN = """
export default ({ setTriggerValue }) => {
  document.onclick = event => {
    const row = event.target.closest("[data-pick]");
    if (row) setTriggerValue("picked", row.dataset.pick);
  };
};
"""


def pickable(token: str, *content: object) -> Html:
    """The token is ours, never the user's text."""
    return tag("button", *content, class_="sd-pick", type="button", **{"data-pick": token})


def take_pick(name: Hashable, toggles: bool = False) -> None:
    """Keeps the token of the row that was clicked as `name`. Call it before anything reads that."""
    held, listener = this_tab().kept, st.components.v2.component("sd2c_picks", js=_LISTEN)
    if token := listener(key="picks", on_picked_change=lambda: None).picked:
        held[name] = "" if toggles and held.get(name) == token else token


def mark_picked(token: str) -> None:
    """By a style, so that the list is not drawn again and the keyboard's focus stays."""
    rule = f'.sd-pick[data-pick="{token}"] {{ background: #e1f0fa; border-color: #0072b2; }}'
    st.html(f"<style>{rule}</style>")
