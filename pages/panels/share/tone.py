"""Show whether each cluster's mentions are positive or negative, and let the user correct that.

The built-in sentiment model, or else a language model, judges each mention in a background job that
the user starts. A `Deck` holds a run's findings, and its `evidence` has the tones that the chosen
one of the two has given so far.
"""

import math
from functools import partial

import numpy as np
import streamlit as st

from pages.shared.context import PageContext
from pages.shared.deck import render_deck_chart
from pages.shared.document_list import EXCERPT_LENGTH, PAGE_SIZE
from pages.shared.inputs import render_button, render_saved_input, render_tab_input
from pages.shared.jobs import follow_job, is_job_active
from pages.shared.links import build_link
from pages.shared.model_connection import (
    find_chat_model,
    has_agreed,
    render_connection,
    render_consent,
)
from pages.shared.text import (
    Html,
    build_div,
    build_excerpt,
    escape_markdown,
    render_hint,
    render_html,
)
from sd2c_core.base import Array, pluralise
from sd2c_core.features import TONE_MEGABYTES, TONE_MODEL, find_downloaded_model
from sd2c_core.findings import TONES, Deck, ToneSource, build_tone_chart, explain_missing_tone
from sd2c_core.inspection import Excerpt
from sd2c_core.llm import ChatModel, hash_tone_asker
from sd2c_core.workspace import ReportActions, ToneActions, describe_job

_PURPOSE = "tone"
_SOURCES = {False: "The built-in model, on this machine", True: "A language model"}
"""The name of each source of tone, by whether it is a language model."""


def render_tone(context: PageContext, deck: Deck) -> None:
    """Render the choice of a model with its button, the chart of tones, and the mentions."""
    evidence, job = deck.evidence, context.jobs.find_tone_job()
    source = evidence.options.tone_source
    if source.is_language_model:
        # The deck is cached, while replies keep arriving, even for a moment after a cancel.
        evidence = context.run_view.evidence
    render_saved_input(
        st.radio,
        "Tone is judged by",
        value=source.is_language_model,
        save=ToneActions(context.queue, context.study).choose_source,
        options=_SOURCES,
        horizontal=True,
    )
    with st.container():
        if source.is_language_model:
            _render_language_model(context, source, is_reading=is_job_active(job))
        else:
            _render_built_in_model(context, deck, is_reading=is_job_active(job))
        if job and is_job_active(job) and not context.jobs.is_own_tone_job(job):
            render_hint(
                "A collection's tone is read by one job at a time. This is "
                f"{describe_job(context.queue, job)}, which must end or be cancelled first."
            )
    result = follow_job(
        context.queue, job, title="Reading the tone", is_live=source.is_language_model
    )
    if result and result.get("asker") == source.asker and source.is_language_model:
        for warning in result["warnings"]:
            st.warning(escape_markdown(warning))
    tone_table = evidence.tone_table  # It is None until something has been read.
    if tone_table is not None and evidence.tones is not None:
        hint = f"{source.describe()} Your corrections win. The totals are unchecked."
        if n_unread := int(tone_table["not read"].sum()):
            hint += f" They leave out the mentions that it has not read ({n_unread:,})."
        render_hint(hint)
        left, right = st.columns(2, gap="medium")
        with left:
            most_negative_first = tone_table.sort_values("share negative", ascending=False)
            chart = build_tone_chart(most_negative_first, source.tone_names)
            render_deck_chart(deck, chart, key="tone")
        with right:
            _render_mentions(context, evidence.tones, source)


def _render_built_in_model(context: PageContext, deck: Deck, is_reading: bool) -> None:
    """Render the button that has the built-in model read what it has not, if it can."""
    evidence, tone_table = deck.evidence, deck.evidence.tone_table
    if reason := explain_missing_tone(evidence.features.documents.settings.language):
        st.info(f"{reason} A language model can judge them.")
    elif tone_table is None or tone_table["not read"].any():
        label = "Read the tone"
        if tone_table is not None:
            label = f"Read {pluralise(int(tone_table['not read'].sum()), 'more mention')}"
        if not find_downloaded_model(TONE_MODEL):
            label += f" (a download of {TONE_MEGABYTES} MB, once)"
        submit = partial(context.jobs.submit_tone, evidence.run)
        render_button(label, submit, type="primary", disabled=is_reading)


def _render_language_model(context: PageContext, source: ToneSource, is_reading: bool) -> None:
    """Render the connection to a language model, and what the connected one can do next."""
    llm = find_chat_model(context)
    # If `expanded` changed, the box would close while the user is in it.
    is_open = context.tab.values.setdefault("tone began unconnected", not (llm or source.model))
    with st.expander("Which model", expanded=is_open):
        render_connection(context)
    if llm and not is_reading:
        _render_model_button(context, llm, source)


def _render_model_button(context: PageContext, llm: ChatModel, source: ToneSource) -> None:
    """Offer to send the mentions that this model has not judged, or to show those that it has."""
    actions, questions = ToneActions(context.queue, context.study), context.run_view.tone_questions
    asker = hash_tone_asker(llm)
    verdicts = context.run_view.load_verdicts(asker)
    is_open = questions.mark_open(verdicts)
    if asker != source.asker and verdicts.any():
        label = escape_markdown(f"Show the tones that {llm.name} has given already")
        render_button(label, partial(actions.use_model, llm))
    if not is_open.any():
        return
    replacement = ""
    if source.model and asker != source.asker:
        replacement = (
            f" Its tones replace those of {source.model}, which came from another model or server, "
            "or with another description of the texts."
        )
    render_hint(
        f"{llm.name} has {pluralise(int(is_open.sum()), 'mention')} to judge, in "
        f"{pluralise(int(is_open.any(axis=1).sum()), 'different text')}. Each text is sent whole, "
        f"once for each cluster that it mentions.{replacement}"
    )

    def start() -> None:
        current = find_chat_model(context)  # A key may have been typed with this click.
        if current and has_agreed(context, current, _PURPOSE):
            actions.start_reading(current, questions)

    write_prompt = partial(questions.write_first_prompt, verdicts, llm.context)
    if render_consent(context, llm, _PURPOSE, write_prompt):
        render_button(escape_markdown(f"Read the tone with {llm.name}"), start, type="primary")


def _render_mentions(context: PageContext, tones: Array, source: ToneSource) -> None:
    """List one cluster's mentions in one tone. `tones` holds (documents, clusters) tone codes."""
    run_view, run = context.run_view, context.run_view.run
    tone_names = {TONES.index(tone): name for tone, name in source.tone_names.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        position = render_tab_input(
            st.selectbox,
            "Mentions of",
            tab_key=("tone of", run.id),
            default=0,
            options=dict(enumerate(run.seeds.names)),
        )
        chosen_tone = render_tab_input(
            st.selectbox,
            "That are",
            tab_key="tone",
            default=TONES.index("negative"),
            options=tone_names,
            width=190,
        )
    passes_filter = run_view.tally.copies > 0
    documents = np.flatnonzero((tones[:, position] == chosen_tone) & passes_filter)
    list_area = st.container()
    n_pages = max(math.ceil(len(documents) / PAGE_SIZE), 1)
    pager_key = f"tones-{position}-{chosen_tone}-{n_pages}"
    page_number = st.pagination(n_pages, key=pager_key, max_visible_pages=5)
    start = (page_number - 1) * PAGE_SIZE
    page_documents = documents[start : start + PAGE_SIZE].tolist()
    cluster_key, actions = run.seeds.clusters[position].key, ReportActions(context.study)

    def build_entry(document: int, excerpt: Excerpt) -> Html:
        document_id = int(run.document_ids[document])
        links = (
            build_link(
                "ticked" if tone == chosen_tone else "choice",
                f"{document_id}-{cluster_key}-{TONES[tone]}",
                partial(actions.correct_tone, cluster_key, document_id, TONES[tone]),
                tone_name,
            )
            for tone, tone_name in tone_names.items()
        )
        return build_div(
            "document", build_div("excerpt", build_excerpt(excerpt)), build_div("ticks", *links)
        )

    with list_area:
        pairs = [(document, position) for document in page_documents]
        excerpts = run_view.make_excerpts(pairs, EXCERPT_LENGTH)
        render_html(*map(build_entry, page_documents, excerpts))
