"""What can be taken out of the app, and a saved model brought back in."""

import re
from functools import partial
from typing import Any

import streamlit as st

from pages.shared.explore_panels import grouping_columns
from pages.shared.jobs import follow, is_active
from pages.shared.place import Place, check_encoder, guarded
from pages.shared.seed_tools import codebook_downloads
from pages.shared.text import quiet, warnings
from pages.shared.widgets import chart, kept, table
from sd2c_core.analysis.comparing import shares_side_by_side
from sd2c_core.reporting.excel import EXCEL_ROWS, excel_notes
from sd2c_core.reporting.exports import file_content, summary_sheets
from sd2c_core.reporting.figures import side_by_side_figure
from sd2c_core.reporting.report import ReportOptions, html_report
from sd2c_core.reporting.table import beside, our_columns
from sd2c_core.workspace.jobs import requests
from sd2c_core.workspace.projects import export_project, pack_model, unpack_model
from sd2c_core.workspace.runs import load_stability

_FORMATS = {"Excel": ".xlsx", "CSV": ".csv", "Parquet": ".parquet"}


def file_name(place: Place, ending: str) -> str:
    return (re.sub(r"\W+", "-", place.collection.name).strip("-") or "sd2c") + ending


def table_download(
    place: Place, label: str, suffix: str, mentions: bool, numbers: bool = False, **more: Any
) -> None:
    run, rows = place.run, place.collection.table

    def content() -> bytes:
        ours = our_columns(run, mentions, *(run.embeddings, run.coordinates) if numbers else ())
        return file_content(
            beside(rows, ours), f"table{suffix}", summary_sheets(run, mentions, run.top_words)
        )

    st.download_button(
        label,
        content,
        file_name(place, f"-clusters{suffix}"),
        icon=":material/download:",
        on_click="ignore",
        disabled=suffix == ".xlsx" and len(rows) >= EXCEL_ROWS,
        **more,
    )


def the_table(place: Place, mentions: bool) -> None:
    st.subheader("The table")
    st.write(
        "Your own rows and columns, in order, with each row's cluster. "
        "Excel adds a summary and the codebook."
    )
    numbers = st.checkbox("Add the embeddings and the map coordinates")
    with st.container(horizontal=True):
        for label, suffix in _FORMATS.items():
            table_download(
                place,
                label,
                suffix,
                mentions,
                numbers,
                type="primary" if label == "Excel" else "secondary",
            )
    warnings(excel_notes(place.run_features.documents.texts, len(place.collection.table)))


def the_report(place: Place, mentions: bool) -> None:
    st.subheader("The report")
    st.write(
        "One file that opens offline and prints: "
        "the map, the clusters, shares, your spot check and the method."
    )
    dated, grouping = grouping_columns(place)
    columns = st.multiselect("With shares by", [*dated, *grouping], [*dated[:1], *grouping[:1]])
    without_text = st.checkbox("Leave out all document text")
    options = ReportOptions(
        place.collection.name, mentions, not without_text, tuple(columns), kept("day-first", None)
    )
    stability = load_stability(place.collection.run_folder(place.run.id))
    report = partial(
        html_report,
        place.run,
        place.run_features,
        place.collection.table,
        options,
        place.seed_set.answers,
        stability,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Report",
            report,
            file_name(place, "-report.html"),
            "text/html",
            icon=":material/download:",
            type="primary",
            on_click="ignore",
        )
        st.page_link("pages/present.py", label="Present on a projector", icon=":material/cast:")


def handing_over(place: Place) -> None:
    st.subheader("Handing over")
    st.write(
        "The project holds the documents, seeds and runs. "
        "The model holds no documents, only words and numbers."
    )
    with st.container(horizontal=True):
        for label, content in (
            ("Project", partial(export_project, place.collection)),
            ("Model", partial(pack_model, place.run.model)),
        ):
            st.download_button(
                label,
                content,
                file_name(place, f"-{label.lower()}.zip"),
                icon=":material/download:",
                on_click="ignore",
            )


def the_seeds(place: Place) -> None:
    st.subheader("The seeds")
    codebook_downloads(place)


def next_months_file(place: Place) -> None:
    st.subheader("Next month's file")
    st.write(
        "Sort this collection with a model that was trained on another, so that the two can "
        "be compared. Open the new file as a collection first."
    )
    collection, sources = place.collection, {}
    for other in place.workspace.collections():
        for seed_set in other.seed_sets() if other.id != collection.id else ():
            if runs := other.runs(seed_set.id):
                sources[other.id, runs[-1].id] = f"{other.name}: {seed_set.name}"
    left, right = st.columns(2)
    source = left.selectbox(
        "The model of",
        list(sources),
        None,
        format_func=sources.__getitem__,
        placeholder="Another collection",
    )
    file = right.file_uploader("Or a model file") if source is None else None
    job = place.queue.latest(kind="apply", collection=collection.id)
    if st.button("Apply the model", disabled=is_active(job) or not (source or file)):
        if source:
            model, name = (
                place.workspace.collection(source[0]).run(source[1]).model,
                sources[source],
            )
        elif file:
            model, name = unpack_model(file.getvalue(), file.name), file.name
        check_encoder(model.settings)
        job = requests.application(place.queue, collection, pack_model(model), name, source)
    if (
        job
        and (result := follow(place.queue, job, "Applying the model"))
        and collection.run_folder(result["run"]).exists()
    ):
        _side_by_side(place, result["run"], job.request["source"], job.request["name"])


def _side_by_side(place: Place, run_id: str, source: list[str] | None, name: str) -> None:
    now = place.collection.run(run_id)
    earlier = place.workspace.collection(source[0]) if source else None
    known = source and earlier and earlier.run_folder(source[1]).exists()
    shares = shares_side_by_side(
        earlier.run(source[1]) if known and earlier and source else now, now
    )
    left_over = shares.iloc[-1]
    change = f"{100 * left_over['change']:+.1f} points" if known else None
    st.metric("Fits no cluster", f"{left_over['share now']:.1%}", change, delta_color="inverse")
    if now.settings.sorts_everything:
        quiet("This model sorts everything, so it cannot show a new theme.")
    if known:
        chart(side_by_side_figure(shares, name, place.collection.name), "side-by-side")
    else:
        shares = shares[["cluster", "documents now", "share now"]]
    table(
        shares, percent=tuple(column for column in shares if column.startswith(("share", "change")))
    )
    if st.button(
        "Explore this result", on_click=guarded(place.go), kwargs={"seed_set": now.seed_set}
    ):
        st.switch_page("pages/explore.py")
