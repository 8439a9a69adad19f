"""The ways to open a collection."""

from pathlib import Path

import streamlit as st

from pages.panels.collection.guesses import choices_after_failure
from pages.shared.inputs import button, error_near, kept, upload
from pages.shared.place import Place, serves_this_machine_only
from pages.shared.text import literal
from sd2c_core.base.errors import SD2CError
from sd2c_core.reading import files
from sd2c_core.reading.choices import Choices, Read
from sd2c_core.reading.corpus import Corpus
from sd2c_core.reading.spreadsheets import EXCEL_SUFFIXES, Workbook
from sd2c_core.workspace.projects import import_project
from sd2c_core.workspace.work import open_demo


def open_a_collection(place: Place) -> None:
    def demo_study() -> None:
        study = open_demo(place.queue)
        place.go(collection=study.collection.id, seed_set=study.id)

    own, demo = st.columns([2, 1], gap="medium")
    with demo.container(border=True):
        st.subheader("Try it first")
        st.write("6,688 paragraphs from State of the Union addresses since 1946, with seeds ready.")
        button(
            "Open the demo",
            demo_study,
            then="pages/explore.py",
            type="primary",
            icon=":material/play_arrow:",
        )
        st.caption("Texts: The American Presidency Project, UC Santa Barbara.")
    with own.container(border=True):
        st.subheader("Use your own texts")
        ways = {
            "Upload": _upload,
            "Local path": _local_path,
            "Paste": _paste,
            "SD2C project": _project,
        }
        for tab, way in zip(st.tabs(list(ways)), ways.values(), strict=True):
            with tab:
                try:
                    way(place)
                except SD2CError as error:
                    st.error(literal(error))


def _upload(place: Place) -> None:
    label = "CSV, Excel, SPSS, Stata, JSON, Parquet, text, Word, PDF, HTML, or a zip of documents"
    if (
        file := st.file_uploader(label, key=f"upload-{place.tab.kept.get('opened', 0)}")
    ) is not None:
        _open_content(place, file.getvalue(), file.name)


def _local_path(place: Place) -> None:
    if not serves_this_machine_only():
        st.info("Local paths are off, because this app can be reached from other machines.")
        return
    key = f"path-{place.tab.kept.get('opened', 0)}"
    typed = st.text_input(
        "A file or a folder on this machine", key=key, placeholder="Type the path and press Enter"
    )
    if typed.strip():
        path = Path(typed.strip().strip("\"'")).expanduser()
        if path.is_dir():
            _add(place, path.resolve().name, files.read_path(path))
            st.rerun()
        _open_content(place, files.read_bytes(path), path.name)


def _paste(place: Place) -> None:
    def use() -> None:
        if not (text := place.tab.kept["pasted"]).strip():
            raise SD2CError("Paste some text first.")
        _add(place, "Pasted text", Read(files.table_of_lines(text)))
        place.tab.kept["pasted"] = ""

    with st.form("paste", border=False):
        kept(st.text_area, "One document a line", "pasted", "", height=140)
        button("Use these texts", use, near="paste", widget=st.form_submit_button)
        error_near("paste")


def _project(place: Place) -> None:
    def open_project(content: bytes, name: str) -> None:
        imported = import_project(place.workspace, content, name, serves_this_machine_only())
        place.go(collection=imported.id)

    upload("A project exported from the Share page", "project", open_project)


def _open_content(place: Place, content: bytes, name: str) -> None:
    sheet, title = None, Path(name).stem
    is_excel = Path(name).suffix.lower() in EXCEL_SUFFIXES
    if is_excel and len(sheets := Workbook(content, name).sheets) > 1:
        if (sheet := st.selectbox("Which sheet?", sheets, index=None, key=f"sheet-{name}")) is None:
            return
        title = f"{title}, {sheet}"
    scope = "opening", name, place.tab.kept.get("opened", 0)
    encoding, header_row = (place.tab.kept.get((scope, one)) for one in ("encoding", "header_row"))
    try:
        with st.spinner("Reading the file…"):
            added = place.workspace.add_file(
                title, name, content, Choices(sheet, encoding, header_row)
            )
    except SD2CError as error:
        st.error(literal(error))
        choices_after_failure(name, scope)
        return
    _go(place, added.id)
    st.rerun()


def _add(place: Place, name: str, read: Read) -> None:
    _go(place, place.workspace.add_collection(name, Corpus.of(read.table, notes=read.notes)).id)


def _go(place: Place, collection: str) -> None:
    place.go(collection=collection)
    place.tab.kept["opened"] = next(place.tab.numbers) + 1  # empties the fields
