"""Let the user shape the briefing: its words, which slides it has, their order and their titles.

A `Deck` holds a run's findings as slides. The list of them stands beside the one that is open.
"""

from functools import partial

import streamlit as st

from pages.panels.share.points import render_points_writer
from pages.panels.share.slide_editor import make_slide_token, render_slide_editor
from pages.panels.share.template import render_template_choice
from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_saved_input
from pages.shared.links import build_link, highlight_picked_link
from pages.shared.text import Html, build_div, build_span, render_hint, render_html, render_warnings
from sd2c_core.findings import (
    CLUSTER_WORDS,
    DOCUMENT_WORDS,
    MAX_MAIN_SLIDES,
    Deck,
    Slide,
    explain_missing_tone,
)
from sd2c_core.workspace import BriefingActions, ReportActions


def render_findings(context: PageContext, deck: Deck) -> None:
    """Render the list of the briefing's slides and its options, beside the open slide's editor."""
    _render_advice(deck)
    slides = {slide.key: slide for slide in [deck.slides[0], *deck.all_findings]}
    tab_values, open_key = context.tab.values, ("open slide", context.study.id)
    first_key = next((slide.key for slide in deck.slides[1:]), deck.slides[0].key)
    slide = slides.get(tab_values.get(open_key, ""), slides[first_key])
    # The open slide stays open when it is moved.
    tab_values[open_key] = slide.key

    def open_slide(key: str) -> None:
        tab_values[open_key] = key

    def build_entry(entry: Slide, number: int | None = None) -> Html:
        token = make_slide_token(entry.key)
        flag = build_span("flag", " Check this title.") if entry.key in deck.stale_titles else ""
        prefix = build_span("quiet", f"{number}. ") if number else ""
        return build_link("pick", token, partial(open_slide, entry.key), prefix, entry.title, flag)

    left, right = st.columns([1, 2], gap="medium")
    with left:
        main = [(n, entry) for n, entry in enumerate(deck.slides, start=1) if entry.key]
        render_html(build_div("slides", *(build_entry(entry, number) for number, entry in main)))
        if len(deck.slides) > MAX_MAIN_SLIDES:
            render_hint(f"That is {len(deck.slides)} slides. Some could go to the appendix.")
        render_button(
            "Add a slide of your own",
            lambda: open_slide(BriefingActions(context.study).add_own_slide()),
            icon=":material/add:",
            type="tertiary",
        )
        for place, label in (("appendix", "In the appendix"), ("out", "Left out")):
            if entries := [entry for entry in deck.all_findings if entry.place == place]:
                has_flag = any(entry.key in deck.stale_titles for entry in entries)
                icon = ":material/warning:" if has_flag else None
                with st.expander(label, key=f"slides-{place}", icon=icon):
                    render_html(build_div("slides", *map(build_entry, entries)))
        _render_options(context, deck)
        highlight_picked_link(make_slide_token(slide.key))
    with right:
        render_slide_editor(context, deck, slide)
    render_warnings([*deck.evidence.column_notes, *deck.evidence.column_questions])
    render_points_writer(context, deck)


def _render_options(context: PageContext, deck: Deck) -> None:
    """Render the choices of words, appendix, tone and template."""
    evidence, actions = deck.evidence, ReportActions(context.study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for label, field, word, choices in (
            ("Call the clusters", "cluster_word", evidence.words.cluster, CLUSTER_WORDS),
            ("Call the documents", "document_word", evidence.words.document, DOCUMENT_WORDS),
        ):
            render_saved_input(
                st.selectbox,
                label,
                value=word,
                save=partial(lambda field, word: actions.update_options(**{field: word}), field),
                options={choice: f"{choice}s" for choice in choices},
                scope=context.study.id,
                width=140,
            )
        render_saved_input(
            st.checkbox,
            "With the appendix",
            value=evidence.options.has_appendix,
            save=lambda has_appendix: actions.update_options(has_appendix=has_appendix),
            scope=context.study.id,
            width=170,
        )
        if evidence.tones is not None:
            render_saved_input(
                st.checkbox,
                "With complaints and praise",
                value=evidence.options.uses_tone,
                save=lambda uses_tone: actions.update_options(uses_tone=uses_tone),
                scope=context.study.id,
                help="Untick it if the texts are not feedback.",
            )
        with st.popover("PowerPoint template"):
            render_template_choice(context)


def _render_advice(deck: Deck) -> None:
    """Say what the briefing lacks, and how to add it."""
    evidence = deck.evidence
    hints = [f"These counts give no slide for your words “{text}”." for text in deck.lost_texts]
    if evidence.quote_picker.list_missing_pins(deck.quotes_by_position):
        hints.append("A pinned quote is not shown. See Quotes.")
    if evidence.column_notes or evidence.column_questions:
        hints.append("Read the notes on your columns, below the slides.")
    if evidence.options.uses_tone and not evidence.figures.has_tone:
        if evidence.tones is not None and evidence.tones.any():
            hints.append("Some mentions have no tone yet, so no slide speaks of it. See Tone.")
        elif explain_missing_tone(evidence.features.documents.settings.language):
            hints.append("To lead with complaints and praise, have a language model read the Tone.")
        else:
            hints.append("To lead with the main complaints and the main praise, read the Tone.")
    if not evidence.date_columns and not evidence.wave_column:
        hints.append(
            "There is no timeline, because no column is read as dates. "
            "You can correct a column's kind on the Collection page."
        )
    hints += [
        f"The groups of {crosstab.column} have masked names. You can show them under Quotes."
        for crosstab in evidence.crosstabs
        if evidence.has_masked_groups(crosstab)
    ]
    if hints:
        render_hint(" ".join(hints))
