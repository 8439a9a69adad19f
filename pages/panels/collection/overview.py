"""Show the open collection: its name, text columns and language, what was read, and a small map.

A collection is the user's table. Its documents are the distinct texts that are left once empty
rows, non-answers (such as "n/a") and rows that the user left out have been set apart.
"""

from typing import Any

import pandas as pd
import streamlit as st

from pages.panels.collection.columns import warn_of_open_columns
from pages.panels.collection.preparation import render_preparation_tabs
from pages.panels.collection.read_options import render_read_options
from pages.shared.advice import offer_multilingual_model
from pages.shared.canvas_map import render_canvas_map
from pages.shared.context import PageContext
from pages.shared.inputs import render_saved_input
from pages.shared.maps import follow_collection_map
from pages.shared.suggestions import KIND_OPTIONS, format_kind_label
from pages.shared.text import escape_markdown, render_hint
from sd2c_core.base import SD2CError
from sd2c_core.models import MapOptions
from sd2c_core.reading import column_to_text
from sd2c_core.reporting import MapColouring, MapScene, place_region_labels
from sd2c_core.text import LANGUAGES, NO_WORDS, NON_ANSWER, SKIPPED
from sd2c_core.workspace import Collection, ResultView

_ROWS_SHOWN = 200
_TABLE_AND_MAP_HEIGHT = 400


def render_collection_overview(context: PageContext) -> None:
    """Render the open collection. Its fields stay usable even if its texts cannot be read."""
    collection = context.collection
    name_area, columns_area, language_area = st.columns([2, 2, 1.4])
    with name_area:
        render_saved_input(
            st.text_input,
            "Name",
            value=collection.name,
            save=collection.rename,
            scope=collection.id,
        )
    with columns_area:
        render_saved_input(
            st.multiselect,
            "Text column",
            value=list(collection.view.text_columns),
            save=collection.set_text_columns,
            options={name: name for name in collection.table.columns},
            scope=collection.id,
            help="Choose several to join them.",
        )
    language_name = ""  # It stays empty if the texts cannot be read.
    try:
        context.read_documents()
        language_name = LANGUAGES[context.study.load_features().documents.settings.language]
        _render_row_counts(context)
        _render_kind_choice(context)
    except SD2CError as error:
        st.error(escape_markdown(error))
    with language_area:
        _render_language_choice(collection, language_name)

    render_read_options(context)
    warn_of_open_columns(collection)
    _render_totals_choice(collection)
    for note in collection.metadata.current_notes:
        if note.kind in ("guessed encoding", "suspect row"):
            st.warning(escape_markdown(note))
        else:
            render_hint(note)
    if language_name:
        left, right = st.columns(2)
        with left:
            _render_first_rows(collection)
        with right:
            _render_small_map(context)
    else:
        with st.container():
            _render_first_rows(collection)
    render_preparation_tabs(context)


def _render_row_counts(context: PageContext) -> None:
    """Render how many rows will be clustered and how many will not, and the ways to go on."""
    features = context.study.load_features()
    if features.second_language_warning:
        offer_multilingual_model(context)
    # A row holds its document's index here, or a negative code that says why it has none.
    document_of_row = features.documents.document_of_row
    counts = {
        "Rows": len(document_of_row),
        "To be sorted": (document_of_row >= 0).sum(),
        "Different texts": len(features.documents),
        "Empty": (document_of_row == NO_WORDS).sum(),
        "Non-answers": (document_of_row == NON_ANSWER).sum(),
        "Left out": (document_of_row == SKIPPED).sum(),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, count in counts.items():
            st.metric(label, f"{count:,}")
        if st.button("Explore the map", type="primary", icon=":material/scatter_plot:"):
            st.switch_page("pages/explore.py")
        if st.button("Next: seeds", icon=":material/arrow_forward:"):
            st.switch_page("pages/seeds.py")


def _render_kind_choice(context: PageContext) -> None:
    """Render the choice of whether a document has one topic or can hold several themes."""
    render_saved_input(
        st.radio,
        format_kind_label(context),
        value=context.collection.kind,
        save=context.study.set_kind,
        options=KIND_OPTIONS,
        scope=context.collection.id,
        horizontal=True,
        help="It decides how clusters are suggested, and whether results open on mentions.",
    )


def _render_language_choice(collection: Collection, language_name: str) -> None:
    """Render the menu of languages, which names the detected language while none is chosen."""
    chosen_code = collection.text_settings.language
    if chosen_code == "auto":
        auto_label = f"Detected: {language_name}" if language_name else "Detected"
    else:
        auto_label = "Detect it"
    render_saved_input(
        st.selectbox,
        "Language",
        value=chosen_code,
        save=lambda code: collection.update_text_settings(language=code),
        options={"auto": auto_label, **LANGUAGES},
        scope=collection.id,
    )


def _render_totals_choice(collection: Collection) -> None:
    """Name any rows that only add up the others, and let the user put them back."""
    if not (description := collection.describe_totals()):
        return
    if collection.view.keeps_totals:
        st.warning(escape_markdown(f"{description} You chose to count totals as documents."))
    else:
        fate = "Totals are left out of every count, and have the status “skipped” in a download."
        st.info(escape_markdown(f"{description} {fate}"))
    render_saved_input(
        st.checkbox,
        "Count totals as documents",
        value=collection.view.keeps_totals,
        save=collection.keep_totals,
        scope=collection.id,
    )


def _render_first_rows(collection: Collection) -> None:
    """Render the top of the table, with every cell as text."""
    table = collection.table
    head = table.head(_ROWS_SHOWN)
    cells = {name: column_to_text(head[name]).to_pylist() for name in head.columns}
    st.dataframe(pd.DataFrame(cells), hide_index=True, height=_TABLE_AND_MAP_HEIGHT)
    if len(head) < len(table):
        st.caption(f"This table shows only the first {len(head):,} of your {len(table):,} rows.")


def _render_small_map(context: PageContext) -> None:
    """Render the map of the documents that no seed has shaped, with its regions labelled."""
    collection_map = follow_collection_map(context, context.study.inputs, MapOptions())
    view = ResultView.from_unassigned(context.study)

    def build_data() -> dict[str, Any]:
        no_top_words: list[list[str]] = [[]]  # All documents are in one nameless cluster.
        colouring = MapColouring.from_clusters(view.clustering, no_top_words)
        labels = place_region_labels(collection_map.regions)
        scene = MapScene(collection_map.coordinates, colouring, labels)
        return scene.to_canvas_data(view.features.documents.texts)

    render_canvas_map(
        build_data,
        depends_on=hash(collection_map.coordinates.tobytes()),
        height=_TABLE_AND_MAP_HEIGHT,
    )
