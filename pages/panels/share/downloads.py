"""Offer all that can be taken from a run: the report, slides, table, project, model and seeds.

Each file is made only when its button is clicked.
"""

from functools import partial

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.downloads import render_download_button, render_table_download
from pages.shared.inputs import render_saved_input
from pages.shared.seed_words import render_codebook_downloads
from pages.shared.text import escape_markdown, render_warnings
from pages.shared.widgets import render_image_format_choice
from sd2c_core.base import UnreadableFileError, pluralise
from sd2c_core.findings import Deck
from sd2c_core.workspace import Collection, ReportActions, RunView, export_project, make_file_stem

_TABLE_SUFFIXES = {"Excel": ".xlsx", "SPSS": ".sav", "CSV": ".csv", "Parquet": ".parquet"}
_TEXT_POLICY_LABELS = {
    "quotes": "The quotes",
    "pinned": "Only the pinned quotes",
    "none": "None at all",
    "all": "The quotes, and in the report every document, masked, to search",
}
_SURVEY_FIELD_LABELS = {
    "weight": "Weight column",
    "respondent": "Respondent column, if a person has several rows",
}


def render_report_downloads(context: PageContext, deck: Deck) -> None:
    """Render the downloads of the report and the slides, with the options that shape them."""
    run_view = context.run_view
    with st.container(horizontal=True, vertical_alignment="center"):
        render_download_button(
            "Report",
            data=run_view.export_report,
            file_name=run_view.make_file_name("-report.html"),
            mime="text/html",
            type="primary",
        )
        render_download_button(
            "Slides",
            data=run_view.export_slides,
            file_name=run_view.make_file_name("-slides.pptx"),
            type="primary",
        )
        st.page_link("pages/present.py", label="Present on a projector", icon=":material/cast:")
        st.space("stretch")
        with st.popover("What the files hold"):
            render_saved_input(
                st.radio,
                "Of the documents' text",
                value=deck.policy,
                save=lambda policy: ReportActions(context.study).update_options(text_policy=policy),
                options=_TEXT_POLICY_LABELS,
                scope=context.study.id,
            )
            render_image_format_choice()
        with st.popover("Weights"):
            _render_survey_options(context)
    if run_view.run.view.keeps_totals and (totals := context.collection.describe_totals()):
        st.warning(escape_markdown(f"{totals} You chose to count totals as documents."))
    if deck.stale_titles:
        titles = pluralise(len(deck.stale_titles), "title")
        st.warning(f"The figures have changed under {titles} that you wrote, flagged in Findings.")


def render_data_downloads(run_view: RunView) -> None:
    """Render three cards, for the table, for the project and the model, and for the seeds."""
    st.header("The data")
    left, middle, right = st.columns(3, border=True)
    with left:
        _render_table_card(run_view)
    with middle:
        _render_handover_card(run_view)
    with right:
        st.subheader("The seeds")
        st.write(f"Those of {run_view.name}.")
        render_codebook_downloads(run_view.run.seeds)


def render_project_card(collection: Collection) -> None:
    """Render the download of the project alone, for a seed set that has no run."""
    st.subheader("Handing over")
    st.write("The project holds all the documents, and the seeds as they are now.")
    _render_project_download(collection)


def _render_survey_options(context: PageContext) -> None:
    """Render the choice of the columns that hold each row's weight and its respondent."""
    survey = context.collection.metadata.survey
    options = {"": "None"} | {name: name for name in context.run_view.other_columns}

    def save_column(field: str, column: str) -> None:
        ReportActions(context.study).set_survey(**{field: column})

    for field, label in _SURVEY_FIELD_LABELS.items():
        render_saved_input(
            st.selectbox,
            label,
            value=getattr(survey, field),
            save=partial(save_column, field),
            options=options,
            scope=context.collection.id,
        )
    st.caption("They apply to every share. Counts stay numbers of documents.")


def _render_table_card(run_view: RunView) -> None:
    """Render the downloads of the user's rows with their clusters, and the optional columns."""
    tally = run_view.tally
    st.subheader("The table")
    rows = f"Only the rows where {tally.row_filter}" if tally.row_filter else "All your rows"
    added_columns = "main cluster and its mentions" if tally.by_mentions else "main cluster"
    description = (
        f"{rows}, in order, with your columns and each row's {added_columns}. "
        f"Excel adds a summary by {tally.counting_mode}, the findings' tables and the codebook. "
        f"SPSS has labelled codes, and for each cluster a 0/1 variable by {tally.counting_mode}."
    )
    st.write(escape_markdown(description))
    with_numbers = st.checkbox(
        "Add the clusters' numbers",
        help="Set a cluster's number in its Options, on the Seeds page. SPSS always has them.",
    )
    with_proba = st.checkbox(
        "Add each cluster's chance of being mentioned",
        help="From 0 to 1. Each cluster has its own cut-off for a mention, of 0.5 or less.",
        disabled=run_view.run.assignment.proba is None,
    )
    with_embeddings = st.checkbox("Add the embeddings and the map coordinates")
    with st.container(horizontal=True):
        for label, suffix in _TABLE_SUFFIXES.items():
            render_table_download(
                run_view,
                label,
                suffix,
                with_embeddings=with_embeddings,
                with_proba=with_proba,
                with_numbers=with_numbers,
                type="primary" if label == "Excel" else "secondary",
            )
    st.caption(
        "In CSV, text that starts with =, +, - or @ gets an apostrophe before it, so that no "
        "spreadsheet runs it as a formula. Excel's cells get none, nor do the other formats'."
    )
    render_warnings(run_view.list_export_notes())


def _render_handover_card(run_view: RunView) -> None:
    """Render the downloads of the whole project, and of this run's model alone."""
    collection = run_view.study.collection
    st.subheader("Handing over")
    st.write(
        "The project holds all the documents, seeds and runs. "
        f"The model is that of {run_view.name}; it holds no documents, only words and numbers."
    )
    collection_stem = make_file_stem(collection.name)
    run_stem = make_file_stem(run_view.name.lower())
    with st.container(horizontal=True):
        _render_project_download(collection)
        render_download_button(
            "Model", data=run_view.export_model, file_name=f"{collection_stem}-{run_stem}-model.zip"
        )


def _render_project_download(collection: Collection) -> None:
    try:
        collection.check_files()
    except UnreadableFileError:
        st.warning("The project has a file that cannot be read. The Collection page names it.")
        return
    render_download_button(
        "Project",
        data=partial(export_project, collection),
        file_name=f"{make_file_stem(collection.name)}-project.zip",
    )
