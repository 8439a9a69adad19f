"""Name the stored files that were passed over, each with what to do and a path to copy.

What bears on the open study's counts is a warning at the top of every page. The Collection page
also lists all the rest.
"""

from pathlib import Path

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import render_button
from pages.shared.text import escape_markdown
from sd2c_core.base import pluralise
from sd2c_core.workspace import PassedOver, find_in_study, find_in_workspace

_MAX_LISTED = 50
_LIST_HEIGHT = 310
"""A list of over two files scrolls, or it would push the page itself out of the window."""


def render_passed_over(context: PageContext, lists_all: bool) -> set[Path]:
    """Render the warnings, and with `lists_all` the other files too. Return the paths shown."""
    study, unavailable_ids = context.study_or_none, context.unavailable_ids
    urgent = find_in_study(context.queue, study) if study else []
    others = []
    # The whole workspace is searched only where that is needed, since it takes longer.
    if lists_all or study is None or unavailable_ids:
        urgent_paths = {item.path for item in urgent}
        for item in find_in_workspace(context.queue, context.collection_or_none):
            if item.path in urgent_paths:
                continue
            if item.owner_id in unavailable_ids or (study is None and item.owner_id):
                urgent.append(item)
            elif lists_all:
                others.append(item)
    with st.container():  # It is there without a file too, so that nothing below it is rebuilt.
        for item in urgent:
            render_item(item)
        if others:
            _render_list(others)
    return {item.path for item in urgent + others[:_MAX_LISTED]}


def render_item(item: PassedOver) -> None:
    """Render a warning about one file, with its path and any button that goes on without it."""
    st.warning(escape_markdown(item.message))
    _render_path_and_way_out(item)


def _render_list(items: list[PassedOver]) -> None:
    """Render the files in a box, which starts closed unless one of them held the user's work."""
    label = f"{pluralise(len(items), 'file')} in the workspace passed over"
    is_open = any(item.holds_work for item in items)
    with (
        st.expander(label, expanded=is_open, icon=":material/warning:" if is_open else None),
        st.container(height=_LIST_HEIGHT if len(items) > 2 else "content", border=False),
    ):
        for item in items[:_MAX_LISTED]:
            st.write(escape_markdown(item.message))
            _render_path_and_way_out(item)
        if len(items) > _MAX_LISTED:
            st.caption(f"These are the first {_MAX_LISTED}.")


def _render_path_and_way_out(item: PassedOver) -> None:
    # Escaped Markdown holds invisible characters, so a path that was copied from it would not open.
    st.code(str(item.path), language=None, wrap_lines=True)
    if item.way_out:
        label, action = item.way_out
        render_button(escape_markdown(label), action, key=f"without-{item.path}")
