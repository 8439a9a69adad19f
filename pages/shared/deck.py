"""Give the Share and Present pages a run's deck, and draw its slides, charts and tables.

A `Deck` holds the findings of one run as slides, in a form that does not depend on the medium.
"""

from dataclasses import replace

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.text import Html, build_div, build_span, render_html
from sd2c_core.findings import Chart, Deck, Quote, Slide, SlideTable
from sd2c_core.reporting import render_chart_html, render_slide_html, render_table_html


def get_deck(context: PageContext) -> Deck:
    """Return the deck of the chosen run, which is worked out again only after a change."""
    run_view = context.run_view
    seed_set, tab = context.study.seed_set, context.tab
    options = seed_set.story
    tone_job = context.jobs.find_tone_job()
    depends_on = (
        run_view.run.id,
        run_view.run.map_kind,
        run_view.tally.row_filter,
        run_view.tally.by_mentions,
        replace(seed_set, story=options.reset_arrangement()),
        context.collection.metadata,
        tone_job and (tone_job.id, tone_job.read_status().state),
        context.collection.measure_replies(),
    )

    def build_deck() -> Deck:
        # The analyses take seconds, and an edit of a title or of the order leaves them as they are.
        last_depends_on, evidence = tab.values.get("evidence", (None, None))
        if last_depends_on != depends_on:
            evidence = run_view.evidence
        evidence = evidence.apply_options(options)
        tab.values["evidence"] = depends_on, evidence
        return Deck(evidence)

    return tab.get_or_compute("deck", (depends_on, options), build_deck)


def render_slide_preview(deck: Deck, slide: Slide) -> None:
    """Render a slide as the report and Present show it, in a thin frame."""
    render_html(build_div("slide-frame", Html(render_slide_html(deck, slide))))


def render_deck_chart(deck: Deck, chart: Chart, key: str) -> None:
    """Render a chart of bars as the deck's slides draw it."""
    with st.container(key=key):
        render_html(Html(render_chart_html(deck, chart)))


def build_slide_table(table: SlideTable) -> Html:
    """Return a slide's table as markup, whose cells `render_table_html` has already escaped."""
    return Html(render_table_html(table))


def build_quote(quote: Quote) -> Html:
    """Return a quote from a document, followed by its source."""
    return build_div("quoted", f"“{quote.text}” ", build_span("quiet", quote.source))
