"""Let the user title the report, choose which findings it tells, and comment on each.

A finding is a `Slide`: one sentence about a run, usually with a chart. A `Deck` holds them all.
"""

from functools import partial

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.deck import render_deck_chart
from pages.shared.inputs import render_saved_input
from pages.shared.text import build_div, build_tag, render_hint, render_html, render_warnings
from sd2c_core.findings import Deck, Slide
from sd2c_core.workspace import ReportActions


def render_findings(context: PageContext, deck: Deck) -> None:
    """Render the title, a summary, a card for each chosen finding, and the others folded away."""
    study = context.study
    render_saved_input(
        st.text_input,
        "Title",
        value=deck.evidence.title,
        save=lambda title: ReportActions(study).update_options(title=title.strip()),
        scope=study.id,
        max_chars=160,
    )
    summary_items = (build_tag("li", finding.title) for finding in deck.chosen_findings)
    render_html(build_tag("ul", *summary_items, class_="sd-summary"))
    evidence = deck.evidence
    render_warnings([*evidence.column_notes, *evidence.column_questions])
    if not evidence.date_columns and not evidence.wave_column:
        render_hint(
            "There is no timeline, because no column is read as dates. "
            "You can correct a column's kind on the Collection page."
        )
    for finding in deck.chosen_findings:
        _render_finding_card(context, deck, finding)
    if unchosen := [finding for finding in deck.all_findings if not finding.is_chosen]:
        with st.expander(f"More that you could tell ({len(unchosen)})", key="more"):
            for finding in unchosen:
                with st.container(horizontal=True, vertical_alignment="center"):
                    render_html(finding.title)
                    _render_include_checkbox(context, finding)


def _render_finding_card(context: PageContext, deck: Deck, finding: Slide) -> None:
    """Render a finding with its chart, its detail and a field for the user's comment."""
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True):
            render_html(build_div("finding", finding.title))
            _render_include_checkbox(context, finding)
        if finding.chart:
            render_deck_chart(deck, finding.chart, key=finding.key)
        render_hint(finding.detail)
        render_saved_input(
            st.text_input,
            "Your comment",
            value=finding.comment,
            save=partial(ReportActions(context.study).set_comment, finding.key),
            scope=(context.study.id, finding.key),
            placeholder="Your comment, for the report and the slides",
            label_visibility="collapsed",
        )


def _render_include_checkbox(context: PageContext, finding: Slide) -> None:
    render_saved_input(
        st.checkbox,
        "Include",
        value=finding.is_chosen,
        save=partial(ReportActions(context.study).choose_finding, finding.key),
        scope=(context.study.id, finding.key),
        width=90,
    )
