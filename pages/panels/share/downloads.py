"""What can be taken out of the app."""

from functools import partial

import streamlit as st

from pages.shared.downloads import table_download
from pages.shared.inputs import kept, saved
from pages.shared.place import Place
from pages.shared.seed_words import codebook_downloads
from pages.shared.text import literal, warnings
from pages.shared.widgets import image_format
from sd2c_core.workspace.projects import export_project
from sd2c_core.workspace.result import Result
from sd2c_core.workspace.shown import file_stem
from sd2c_core.workspace.telling import Telling

_FORMATS = {"Excel": ".xlsx", "CSV": ".csv", "Parquet": ".parquet"}
_TEXTS = {
    "quotes": "The quotes",
    "pinned": "Only the pinned quotes",
    "none": "None at all",
    "all": "The quotes, and in the report every document, unmasked, to search",
}
_download = partial(st.download_button, icon=":material/download:", on_click="ignore")


def ways_to_show(place: Place) -> None:
    result = place.result
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons = st.container(horizontal=True, width="content")
        st.page_link("pages/present.py", label="Present on a projector", icon=":material/cast:")
        st.space("stretch")
        with st.popover("What the files hold"):
            texts = kept(st.radio, "Of the documents' text", "texts", "quotes", options=_TEXTS)
            image_format()
        with st.popover("Weights"):
            _survey(place)
    with buttons:
        name = result.file_name("-report.html")
        _download("Report", partial(result.report, texts), name, "text/html", type="primary")
        _download(
            "Slides",
            partial(result.slides, texts),
            result.file_name("-slides.pptx"),
            type="primary",
        )


def data_and_handover(result: Result) -> None:
    st.header("The data")
    for column, part in zip(
        st.columns(3, border=True), (_the_table, _handing_over, _the_seeds), strict=True
    ):
        with column:
            part(result)


def _survey(place: Place) -> None:
    survey, telling = place.collection.about.survey, Telling(place.study)
    options = {"": "None"} | {name: name for name in place.result.other_columns}
    labels = {
        "weight": "Weight column",
        "respondent": "Respondent column, if a person has several rows",
    }

    def save(field: str, name: str) -> None:
        telling.set_survey(**{field: name})

    for field, label in labels.items():
        saved(
            st.selectbox,
            label,
            getattr(survey, field),
            partial(save, field),
            options=options,
            scope=place.collection.id,
        )
    st.caption("They apply to every share. Counts stay numbers of documents.")


def _the_table(result: Result) -> None:
    tally = result.tally
    st.subheader("The table")
    rows = f"Only the rows where {tally.row_filter}" if tally.row_filter else "All your rows"
    ours = "main cluster and its mentions" if tally.mentions else "main cluster"
    st.write(
        literal(
            f"{rows}, in order, with your columns and each row's {ours}. "
            f"Excel adds a summary by {tally.way}, the findings' tables and the codebook."
        )
    )
    chances = st.checkbox(
        "Add each cluster's chance of being mentioned",
        help="From 0 to 1. Each cluster has its own cut-off for a mention, of 0.5 or less.",
        disabled=result.run.assignment.chances is None,
    )
    numbers = st.checkbox("Add the embeddings and the map coordinates")
    with st.container(horizontal=True):
        for label, suffix in _FORMATS.items():
            kind = "primary" if label == "Excel" else "secondary"
            table_download(result, label, suffix, numbers, chances, type=kind)
    warnings(result.excel_notes())


def _handing_over(result: Result) -> None:
    collection = result.study.collection
    st.subheader("Handing over")
    st.write(
        "The project holds all the documents, seeds and runs. "
        f"The model is that of {result.name}; it holds no documents, only words and numbers."
    )
    with st.container(horizontal=True):
        stem = file_stem(collection.name)
        _download("Project", partial(export_project, collection), f"{stem}-project.zip")
        _download("Model", result.model_file, f"{stem}-{file_stem(result.name.lower())}-model.zip")


def _the_seeds(result: Result) -> None:
    st.subheader("The seeds")
    st.write(f"Those of {result.name}.")
    codebook_downloads(result.run.seeds)
