"""What was read from the open collection, and the choices about how to read it."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.shared.place import Place, guarded
from pages.shared.text import block, literal, quiet, show, tag
from pages.shared.widgets import saved
from sd2c_core.analysis.examples import snippet
from sd2c_core.analysis.groups import values_of
from sd2c_core.base.errors import SD2CError
from sd2c_core.reading.corpus import as_text
from sd2c_core.seeds.syntax import format_words, parse_words
from sd2c_core.text.cleaning import cleaned_texts
from sd2c_core.text.documents import NO_WORDS, NON_ANSWER, SKIPPED
from sd2c_core.text.languages import LANGUAGES
from sd2c_core.text.non_answers import repeated_answers
from sd2c_core.workspace.workspace import Collection, remove_folder

_CLEANING = {
    "clean_html": "HTML",
    "clean_urls": "Links",
    "clean_replies": "Quoted replies",
    "clean_signatures": "Signatures",
}


def how_to_read(place: Place) -> None:
    collection = place.collection
    columns = {name: name for name in collection.table.columns}

    def use(chosen: list[str]) -> None:
        if chosen:
            collection.update(view=replace(collection.view, text_columns=tuple(chosen)))

    name, text, language = st.columns([2, 2, 1.4])
    with name:
        saved(
            st.text_input,
            "Name",
            collection.name,
            lambda new: collection.update(name=new.strip() or collection.name),
            scope=collection.id,
        )
    with text:
        saved(
            st.multiselect,
            "Text column",
            list(collection.view.text_columns),
            use,
            options=columns,
            scope=collection.id,
            help="Choose several to join them.",
        )
    detected = ""
    try:
        detected = f": {LANGUAGES[place.features.documents.settings.language]}"
        _what_was_read(place)
    except SD2CError as error:
        st.error(literal(error))
    with language:
        asked = collection.text_settings.language
        options = {"auto": "Detected" + detected if asked == "auto" else "Detect it", **LANGUAGES}
        saved(
            st.selectbox,
            "Language",
            asked,
            lambda code: _set(collection, language=code),
            options=options,
            scope=(collection.id, detected),
        )

    for note in collection.about["notes"]:
        quiet(note)
    head = collection.table.head(200)
    st.dataframe(
        pd.DataFrame({name: as_text(head[name]).to_pylist() for name in columns}),
        hide_index=True,
        height=280,
    )
    parts = {
        "Rows": _rows,
        "Non-answers": _non_answers,
        "Cleaning": _cleaning,
        "Long documents": _paragraphs,
        "Remove": _remove,
    }
    for tab, part in zip(st.tabs(list(parts)), parts.values(), strict=True):
        with tab:
            part(place)


def _set(collection: Collection, **changes: Any) -> None:
    collection.update(text=replace(collection.text_settings, **changes))


def _switch(collection: Collection, name: str, on: bool) -> None:
    _set(collection, **{name: on})


def _what_was_read(place: Place) -> None:
    documents = place.features.documents
    of_row = documents.of_row
    figures = {
        "Rows": len(of_row),
        "To be sorted": (of_row >= 0).sum(),
        "Different texts": len(documents),
        "Empty": (of_row == NO_WORDS).sum(),
        "Non-answers": (of_row == NON_ANSWER).sum(),
        "Left out": (of_row == SKIPPED).sum(),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, number in figures.items():
            st.metric(label, f"{number:,}")
        if st.button("Next: seeds", type="primary", icon=":material/arrow_forward:"):
            st.switch_page("pages/seeds.py")


def _rows(place: Place) -> None:
    collection = place.collection
    view = collection.view
    st.caption(
        "Sort only some rows, such as the answers to one question. The others stay in the export."
    )
    others = [name for name in collection.table.columns if name not in view.text_columns]

    def choose(column: str, values: list[str]) -> None:
        where = {**collection.view.where, column: tuple(values)}
        collection.update(
            view=replace(view, where={name: kept for name, kept in where.items() if kept})
        )

    columns = st.multiselect(
        "Choose rows by",
        others,
        [c for c in view.where if c in others],
        key=f"where-{collection.id}",
    )
    if dropped := [column for column in view.where if column not in columns]:
        choose(dropped[0], [])
        st.rerun()
    for column in columns:
        options = {
            value: f"{value or '(blank)'} ({rows:,})"
            for value, rows in values_of(collection.table[column]).items()
        }
        saved(
            st.multiselect,
            literal(f"Keep rows where {column} is"),
            list(view.where.get(column, ())),
            partial(choose, column),
            options=options,
            scope=collection.id,
        )


def _non_answers(place: Place) -> None:
    collection = place.collection
    listed = collection.text_settings.non_answers
    saved(
        st.text_area,
        "An answer that is only one of these is counted apart, and not sorted",
        format_words(listed),
        lambda typed: _set(collection, non_answers=parse_words(typed)),
        scope=collection.id,
        height=80,
    )
    corpus = collection.corpus()
    if repeated := repeated_answers(corpus.texts.filter(corpus.chosen), listed):
        st.caption("The most repeated answers. Click one to add it to the list.")
        with st.container(horizontal=True):
            for answer, times in repeated.items():
                st.button(
                    literal(f"{answer} ({times:,})"),
                    key=f"repeated-{answer}",
                    on_click=guarded(_set),
                    args=(collection,),
                    kwargs={"non_answers": (*listed, answer)},
                )


def _cleaning(place: Place) -> None:
    collection, settings = place.collection, place.collection.text_settings
    st.caption(
        "What is set aside never matches a seed or becomes a top word. "
        "You always read and export the original."
    )
    with st.container(horizontal=True):
        for name, label in _CLEANING.items():
            saved(
                st.checkbox,
                label,
                getattr(settings, name),
                partial(_switch, collection, name),
                scope=collection.id,
            )
    saved(
        st.text_input,
        "Your own stop words",
        format_words(settings.stop_words),
        lambda typed: _set(collection, stop_words=parse_words(typed)),
        scope=collection.id,
        placeholder="Words to ignore, such as your company's name",
    )
    texts = collection.corpus().texts[:500].to_pylist()
    changed = [
        pair
        for pair in zip(texts, cleaned_texts(texts, settings), strict=True)
        if pair[0].split() != pair[1].split()
    ]
    st.caption(f"Cleaning changes {len(changed):,} of the first {len(texts):,} rows.")
    for pair in changed[:3]:
        for column, title, text in zip(st.columns(2), ("Before", "After"), pair, strict=True):
            with column:
                show(tag("b", title), block("quote", snippet(text, 700)))


def _paragraphs(place: Place) -> None:
    collection = place.collection
    st.caption(
        "Long documents are used whole. "
        "Splitting makes a second collection, with one row a paragraph and its source row."
    )
    if st.button("Split into paragraphs"):
        split = place.workspace.add_collection(
            f"{collection.name}, paragraphs", collection.corpus().in_paragraphs(), place.seeds
        )
        split.update(text=collection.text_settings)
        place.go(collection=split.id)
        st.rerun()


def _remove(place: Place) -> None:
    sure = st.checkbox(
        "Remove this collection from the workspace, with its seeds and runs",
        key=f"sure-{place.collection.id}",
    )
    st.button(
        "Remove for good",
        disabled=not sure,
        on_click=guarded(remove_folder),
        args=(place.collection.folder,),
    )
