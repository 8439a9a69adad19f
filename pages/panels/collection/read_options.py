"""Show which sheet, encoding and header row a file was read with, and let the user change each.

These are guessed when a file is opened. The collection keeps a copy of its file, so that it can be
read again with other options.
"""

from collections.abc import Hashable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import render_saved_input, render_tab_input
from pages.shared.text import render_hint
from sd2c_core.reading import ENCODINGS, GRID_SUFFIXES, TEXTUAL_SUFFIXES, ReadOptions, Workbook

_ENCODING_LABELS = {name: f"{description} ({name})" for name, description in ENCODINGS.items()}
_HEADER_ROW_LABELS = {0: "None", **{row: f"Row {row}" for row in range(1, 101)}}
_GUESS_LABEL = "Guess it"


def render_read_options(context: PageContext) -> None:
    """Render a menu for each option that the file was read with. A change reads it again."""
    collection, metadata = context.collection, context.collection.metadata
    options_used = metadata.taken
    if not metadata.file or not str(options_used):  # There was no file, or nothing to guess.
        return
    if not collection.has_source:
        render_hint(f'Read from "{metadata.file}": {options_used}.')
        return

    def reread_file(option: str, value: Any) -> str:
        workspace, seed_set = context.workspace, context.study.seed_set
        reread = workspace.reread_collection(collection, ReadOptions(**{option: value}), seed_set)
        context.switch_to(collection=reread.id)
        return workspace.describe_rereading(collection, seed_set)

    sheets = _list_sheets(collection.source_path, metadata.file) if options_used.sheet else []
    menus = {
        "sheet": ("Sheet", {sheet: sheet for sheet in sheets}),
        "encoding": ("Encoding", _ENCODING_LABELS),
        "header_row": ("Header", _HEADER_ROW_LABELS),
    }
    with st.container(horizontal=True):
        for option, (label, choices) in menus.items():
            if (value := getattr(options_used, option)) is not None:
                render_saved_input(
                    st.selectbox,
                    label,
                    value=value,
                    save=partial(reread_file, option),
                    options=choices,
                    scope=collection.id,
                    width=260,
                )


def render_retry_options(file_name: str, scope: Hashable) -> None:
    """Offer another encoding or header row for a file that failed, since a guess may be the cause.

    The tab keeps the choices as `(scope, "encoding")` and `(scope, "header_row")`.
    """

    def render_menu(label: str, option: str, choices: dict[Any, str]) -> None:
        render_tab_input(
            st.selectbox,
            label,
            tab_key=(scope, option),
            default=None,
            options={None: _GUESS_LABEL} | choices,
            placeholder=_GUESS_LABEL,
        )

    suffix = Path(file_name).suffix.lower()
    with st.container(horizontal=True):
        if suffix in TEXTUAL_SUFFIXES:
            render_menu("Try the encoding", option="encoding", choices=_ENCODING_LABELS)
        if suffix in GRID_SUFFIXES:
            render_menu("Try the header", option="header_row", choices=_HEADER_ROW_LABELS)


@st.cache_data(max_entries=4, show_spinner=False)
def _list_sheets(path: Path, file_name: str) -> list[str]:
    return Workbook(path.read_bytes(), file_name).sheets
