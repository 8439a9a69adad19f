"""Render the tabs at the foot of the Collection page, which choose the rows and words to use.

Nothing here changes the user's table. Rows that are left out, non-answers (such as "n/a") and text
that cleaning sets aside (such as signatures) are only ignored when the documents are clustered.
"""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import streamlit as st

from pages.panels.collection.columns import render_columns
from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_merging_input, render_saved_input
from pages.shared.text import build_div, build_span, escape_markdown, render_hint, render_html
from sd2c_core.base import SD2CError
from sd2c_core.counting import count_values
from sd2c_core.inspection import CleaningReport, measure_cleaning, shorten_text
from sd2c_core.reading import Corpus, read_column
from sd2c_core.seeds import format_words, parse_words
from sd2c_core.text import CLEANING_LABELS, find_repeated_answers
from sd2c_core.workspace import Collection, ReportActions

_MAX_NON_ANSWERS_SHOWN = 12
_MAX_NON_ANSWER_LENGTH = 40


def render_preparation_tabs(context: PageContext) -> None:
    """Render the tabs for columns, rows, non-answers, cleaning, long documents and removal."""
    panels = {
        "Columns": render_columns,
        "Rows": _render_row_choice,
        "Non-answers": _render_non_answers,
        "Cleaning": _render_cleaning,
        "Long documents": _render_paragraph_split,
        "Remove": _render_removal,
    }
    for tab, render_panel in zip(st.tabs(list(panels)), panels.values(), strict=True):
        with tab:
            render_panel(context)


def _render_row_choice(context: PageContext) -> None:
    """Render the choice of which rows are clustered, by their values in other columns."""
    collection = context.collection
    view = collection.view
    st.caption(
        "Sort only some rows, such as the answers to one question. The others stay in the export."
    )
    other_columns = [name for name in collection.table.columns if name not in view.text_columns]
    # The collection stores a column only once it has values, so until then the tab remembers it.
    tab_key = "row columns", collection.id
    chosen_columns = list(dict.fromkeys([*context.tab.values.get(tab_key, []), *view.where]))

    def choose_columns(before: list[str], after: list[str]) -> None:
        context.tab.values[tab_key] = after
        for dropped_column in set(before) - set(after):
            collection.choose_rows(dropped_column, [])

    render_merging_input(
        st.multiselect,
        "Choose rows by",
        value=chosen_columns,
        save=choose_columns,
        options={column: column for column in [*other_columns, *chosen_columns]},
        scope=tab_key,
    )
    for column in chosen_columns:
        chosen_values = list(view.where.get(column, ()))
        options = {
            value: f"{value or '(blank)'} ({n_rows:,})"
            for value, n_rows in count_values(read_column(collection.table, column)).items()
        }
        options |= {value: value for value in chosen_values if value not in options}
        render_saved_input(
            st.multiselect,
            escape_markdown(f"Keep rows where {column} is"),
            value=chosen_values,
            save=partial(collection.choose_rows, column),
            options=options,
            scope=collection.id,
        )


def _render_non_answers(context: PageContext) -> None:
    """Render which rows get no cluster, the ways to change that, and the list of non-answers."""
    collection = context.collection
    corpus = collection.load_corpus()
    render_saved_input(
        st.checkbox,
        "Sort the non-answers too, so that every row that is not blank can be given a code",
        value=collection.text_settings.sort_non_answers,
        save=lambda is_ticked: collection.update_text_settings(sort_non_answers=is_ticked),
        scope=collection.id,
    )
    if collection.text_settings.sort_non_answers:
        st.caption("They are documents like any other. Those that fit no cluster are in Other.")
        return
    _render_set_apart(context, corpus)
    label = "An answer that is only one of these is counted apart, unless it holds a seed"
    _render_word_list(st.text_area, label, collection, setting="non_answers", height=80)
    chosen_texts = corpus.texts.filter(corpus.row_mask)
    if repeated := find_repeated_answers(chosen_texts, collection.text_settings):
        st.caption("The most repeated answers. Click one to add it to the list.")
        with st.container(horizontal=True):
            for answer, n_rows in repeated.items():
                # An edit from an empty list to this one answer adds it, and removes nothing.
                add_answer = partial(collection.edit_word_list, "non_answers", (), (answer,))
                label = escape_markdown(f"{answer} ({n_rows:,})")
                render_button(label, add_answer, key=f"repeated-{answer}")


def _render_set_apart(context: PageContext, corpus: Corpus) -> None:
    """Render the texts that get no cluster, and the choice of whether shares include them."""
    try:
        counts = context.study.load_features().documents.count_non_answers(corpus.texts)
    except SD2CError:
        return  # The top of the page says why the texts cannot be read.
    if not counts:
        return
    commonest = [
        f"“{shorten_text(text, _MAX_NON_ANSWER_LENGTH)}” ({n_rows:,})"
        for text, n_rows in islice(counts.items(), _MAX_NON_ANSWERS_SHOWN)
    ]
    more = " and others" if len(counts) > len(commonest) else ""
    render_hint(
        f"Set apart, for being on the list below or having no word: {', '.join(commonest)}{more}. "
        "These rows get no cluster and cannot be reviewed. An export gives them the status “empty”."
    )
    render_saved_input(
        st.checkbox,
        "Include them in the base of every share",
        value=context.collection.metadata.survey.includes_non_answers,
        save=lambda include: ReportActions(context.study).set_survey(includes_non_answers=include),
        scope=context.collection.id,
    )


def _render_cleaning(context: PageContext) -> None:
    """Render a switch for each kind of cleaning with what it sets aside, and the stop words."""
    collection, settings = context.collection, context.collection.text_settings
    st.caption(
        "What is set aside never matches a seed or becomes a top word. "
        "You always read and export the original."
    )
    n_examined, reports = context.study.load_features().memoise(
        "cleanings", None, lambda: measure_cleaning(collection.load_corpus().texts, settings)
    )
    noun = "rows" if n_examined == len(collection.table) else "sampled rows"
    for column, report in zip(st.columns(len(reports)), reports, strict=True):
        with column:
            _render_cleaning_switch(collection, report, examined_rows=f"{n_examined:,} {noun}")
    _render_word_list(
        st.text_input,
        "Your own stop words",
        collection,
        setting="stop_words",
        placeholder="Words to ignore, such as your company's name",
    )


def _render_cleaning_switch(
    collection: Collection, report: CleaningReport, examined_rows: str
) -> None:
    """Render one kind of cleaning: its checkbox, how much it sets aside, and examples."""
    is_on = getattr(collection.text_settings, report.setting)
    render_saved_input(
        st.checkbox,
        CLEANING_LABELS[report.setting],
        value=is_on,
        save=lambda is_ticked: collection.update_text_settings(**{report.setting: is_ticked}),
        scope=collection.id,
    )
    if report.n_rows:
        render_hint(f"{report.share:.1%} of the text, in {report.n_rows:,} of {examined_rows}.")
    else:
        render_hint(f"None in {examined_rows}." if is_on else "Kept as text.")
    for sample in report.samples:
        struck_out = build_span("aside", sample.passage)
        render_html(build_div("quote", sample.before, struck_out, sample.after))


def _render_paragraph_split(context: PageContext) -> None:
    """Render the button that makes a new collection of paragraphs, with the same seeds."""
    collection = context.collection
    st.caption(
        "Long documents are used whole. "
        "Splitting makes a second collection, with one row a paragraph and its source row."
    )

    def split_collection() -> str:
        seeds_and_settings = context.study.seed_set.current_step
        paragraphs = context.workspace.add_paragraph_collection(collection, seeds_and_settings)
        context.switch_to(collection=paragraphs.id)
        return f'You are now in the new collection "{paragraphs.name}".'

    render_button("Split into paragraphs", split_collection, key=f"paragraphs-{collection.id}")


def _render_removal(context: PageContext) -> None:
    """Render the button that deletes the collection, which a checkbox must first enable."""
    collection = context.collection
    label = "Remove this collection from the workspace, with its seeds and runs"
    is_sure = st.checkbox(label, key=f"sure-{collection.id}")

    def remove() -> str:
        name = collection.name
        context.workspace.remove_collection(collection)
        return f'Removed the collection "{name}".'

    render_button("Remove for good", remove, disabled=not is_sure, key=f"remove-{collection.id}")


def _render_word_list(
    widget: Callable[..., Any], label: str, collection: Collection, setting: str, **widget_args: Any
) -> None:
    """Render a field for a text setting that is a list of words, with commas between them."""

    def save_words(before: str, after: str) -> None:
        collection.edit_word_list(setting, parse_words(before), parse_words(after))

    render_merging_input(
        widget,
        label,
        value=format_words(getattr(collection.text_settings, setting)),
        save=save_words,
        scope=collection.id,
        **widget_args,
    )
