"""What can be taken out of the app."""

from functools import partial

import streamlit as st

from pages.shared.downloads import table_download
from pages.shared.seed_words import codebook_downloads
from pages.shared.text import literal, warnings
from sd2c_core.workspace.projects import export_project
from sd2c_core.workspace.result import Result
from sd2c_core.workspace.shown import file_stem

_FORMATS = {"Excel": ".xlsx", "CSV": ".csv", "Parquet": ".parquet"}
_download = partial(st.download_button, icon=":material/download:", on_click="ignore")


def the_table(result: Result) -> None:
    tally = result.tally
    st.subheader("The table")
    rows = f"Only the rows where {tally.row_filter}" if tally.row_filter else "All your rows"
    ours = "main cluster and its mentions" if tally.mentions else "main cluster"
    st.write(
        literal(
            f"{rows}, in order, with your columns and each row's {ours}. "
            f"Excel adds a summary by {tally.way}, and the codebook."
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


def the_report(result: Result) -> None:
    st.subheader("The report")
    st.write(
        "One file that opens offline and prints: "
        "the map, the clusters, shares, your check and the method."
    )
    dated, grouping = result.grouping_columns
    columns = st.multiselect("With shares by", [*dated, *grouping], [*dated[:1], *grouping[:1]])
    without_text = st.checkbox("Leave out all document text")
    with st.container(horizontal=True, vertical_alignment="center"):
        report = partial(result.report, columns, not without_text)
        _download("Report", report, result.file_name("-report.html"), "text/html", type="primary")
        st.page_link("pages/present.py", label="Present on a projector", icon=":material/cast:")


def handing_over(result: Result) -> None:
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


def the_seeds(result: Result) -> None:
    st.subheader("The seeds")
    st.write(f"Those of {result.name}.")
    codebook_downloads(result.run.seeds)
