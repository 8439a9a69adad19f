"""Offer the ways to open a collection: an upload, a local path, pasted text, a project or the demo.

A collection is a table of texts, which is copied into the workspace when it is opened. A project
is a collection that was exported with its seeds and runs.
"""

import os
from pathlib import Path

import streamlit as st

from pages.panels.collection.read_options import render_retry_options
from pages.shared.context import PageContext, is_local_server
from pages.shared.inputs import render_button, render_error_slot, render_tab_input, render_upload
from pages.shared.text import escape_markdown
from sd2c_core.base import SD2CError
from sd2c_core.reading import (
    EXCEL_SUFFIXES,
    Corpus,
    ReadOptions,
    ReadResult,
    Workbook,
    identify_sd2c_folder,
    lines_to_table,
    read_file_bytes,
    read_path,
)
from sd2c_core.workspace import Collection, import_project, import_project_folder, open_demo

_SERIAL_KEY = "opened"


def render_collection_sources(context: PageContext) -> None:
    """Render a tab for each source of the user's own texts, beside the button for the demo."""
    left, right = st.columns([2, 1], gap="medium")
    with right.container(border=True):
        _render_demo(context)
    with left.container(border=True):
        st.subheader("Use your own texts")
        sources = {
            "Upload": _render_file_upload,
            "Local path": _render_local_path,
            "Paste": _render_paste_form,
            "SD2C project": _render_project_upload,
        }
        for tab, render_source in zip(st.tabs(list(sources)), sources.values(), strict=True):
            with tab:
                try:
                    render_source(context)
                except SD2CError as error:
                    st.error(escape_markdown(error))


def _render_demo(context: PageContext) -> None:
    def switch_to_demo() -> None:
        study = open_demo(context.queue)
        context.switch_to(collection=study.collection.id, seed_set=study.id)

    st.subheader("Try it first")
    st.write("6,688 paragraphs from State of the Union addresses since 1946, with seeds ready.")
    render_button(
        "Open the demo",
        switch_to_demo,
        next_page="pages/explore.py",
        type="primary",
        icon=":material/play_arrow:",
    )
    st.caption("Texts: The American Presidency Project, UC Santa Barbara.")


def _render_file_upload(context: PageContext) -> None:
    label = "CSV, Excel, SPSS, Stata, JSON, Parquet, text, Word, PDF, HTML, or a zip of documents"
    file = st.file_uploader(label, key=f"upload-{_get_form_serial(context)}")
    if file is not None:
        _open_file(context, file.getvalue(), file.name)


def _render_local_path(context: PageContext) -> None:
    """Render the field for a path on this machine, unless other machines can reach the app."""
    if not is_local_server():
        st.info("Local paths are off, because this app can be reached from other machines.")
        return
    path_text = st.text_input(
        "A file or a folder on this machine",
        key=f"path-{_get_form_serial(context)}",
        placeholder="Type the path and press Enter",
    ).strip()
    if path_text:
        # A copied path often comes in quotes. Unlike pathlib, os.path raises for no odd path.
        path = Path(os.path.expanduser(path_text.strip("\"'")))
        if os.path.isdir(path):
            _open_folder(context, path)
            st.rerun()
        _open_file(context, read_file_bytes(path), path.name)


def _render_paste_form(context: PageContext) -> None:
    def open_pasted_text() -> None:
        text = context.tab.values["pasted"]
        if not text.strip():
            raise SD2CError("Paste some text first.")
        _open_table(context, "Pasted text", ReadResult(lines_to_table(text)))
        context.tab.values["pasted"] = ""

    with st.form("paste", border=False):
        render_tab_input(
            st.text_area, "One document a line", tab_key="pasted", default="", height=140
        )
        render_button(
            "Use these texts", open_pasted_text, error_slot="paste", widget=st.form_submit_button
        )
        render_error_slot("paste")


def _render_project_upload(context: PageContext) -> None:
    def open_project(content: bytes, file_name: str) -> str:
        collection = import_project(
            context.workspace, content, file_name, allow_any_encoder=is_local_server()
        )
        context.switch_to(collection=collection.id)
        return _describe_opened_project(collection)

    render_upload("A project exported from the Share page", name="project", action=open_project)


def _open_file(context: PageContext, content: bytes, file_name: str) -> None:
    """Add a file as a collection and switch to it.

    A workbook with several sheets waits until one is chosen. If reading fails, the user can choose
    an encoding or a header row, which the next rerun tries.
    """
    sheet, title = None, Path(file_name).stem
    is_excel = Path(file_name).suffix.lower() in EXCEL_SUFFIXES
    if is_excel and len(sheets := Workbook(content, file_name).sheets) > 1:
        sheet = st.selectbox("Which sheet?", sheets, index=None, key=f"sheet-{file_name}")
        if sheet is None:
            return
        title = f"{title}, {sheet}"
    scope = "opening", file_name, _get_form_serial(context)
    options = ReadOptions(
        sheet=sheet,
        encoding=context.tab.values.get((scope, "encoding")),
        header_row=context.tab.values.get((scope, "header_row")),
    )
    try:
        with st.spinner("Reading the file…"):
            collection = context.workspace.add_file(title, file_name, content, options)
    except SD2CError as error:
        st.error(escape_markdown(error))
        render_retry_options(file_name, scope)
        return
    _switch_to_new_collection(context, collection.id)
    st.rerun()


def _open_folder(context: PageContext, folder: Path) -> None:
    """Add an unzipped project, or else a folder of documents, as a collection and switch to it."""
    if identify_sd2c_folder(folder) == "project":
        collection = import_project_folder(context.workspace, folder)
        _switch_to_new_collection(context, collection.id)
        context.tab.toasts.append(_describe_opened_project(collection))
    else:
        _open_table(context, folder.resolve().name, read_path(folder))


def _describe_opened_project(collection: Collection) -> str:
    """Say that a project was opened, since its page may look just like the one before."""
    return f'Opened the project "{collection.name}" as a new collection.'


def _open_table(context: PageContext, name: str, read_result: ReadResult) -> None:
    """Add a table that has already been read as a collection, and switch to it."""
    corpus = Corpus.from_table(read_result.table, notes=read_result.notes)
    collection = context.workspace.add_collection(name, corpus)
    _switch_to_new_collection(context, collection.id)


def _get_form_serial(context: PageContext) -> int:
    """Return the number in the keys of the upload and path fields. A new number empties them."""
    return context.tab.values.get(_SERIAL_KEY, 0)


def _switch_to_new_collection(context: PageContext, collection_id: str) -> None:
    """Switch to the collection and empty the fields, so that a rerun does not add it again."""
    context.switch_to(collection=collection_id)
    context.tab.values[_SERIAL_KEY] = next(context.tab.serials) + 1
