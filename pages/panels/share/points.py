"""Open the documents behind a point, and have a language model write the points as sentences.

A *point* is a line of a theme's slide: a group of similar passages, with its count.
"""

from functools import partial

import numpy as np
import streamlit as st

from pages.shared.context import PageContext
from pages.shared.deck import get_deck
from pages.shared.document_list import DocumentListing, render_document_list
from pages.shared.inputs import render_button, render_error_slot
from pages.shared.jobs import follow_job, is_job_active
from pages.shared.model_connection import (
    find_chat_model,
    has_agreed,
    render_connection,
    render_consent,
)
from pages.shared.text import escape_markdown, render_hint, render_warnings
from sd2c_core.base import pluralise
from sd2c_core.findings import Deck, Line, Point
from sd2c_core.llm import ChatModel
from sd2c_core.workspace import PointActions

_PURPOSE = _ERROR_SLOT = "points"


def render_points_writer(context: PageContext, deck: Deck) -> None:
    """Offer to have a language model write each point of the deck as a sentence."""
    actions, options = PointActions(context.queue, context.study), deck.evidence.options
    points = deck.evidence.point_finder.list_points_on([*deck.slides, *deck.appendix])
    job, llm = actions.find_job(), find_chat_model(context)
    with st.container():
        if points or options.written_points:
            with st.expander("Have a language model word the points"):
                render_connection(context)
                if deck.policy not in ("all", "quotes"):
                    render_hint("A model's sentences are shown only where quotes are.")
                elif llm and not is_job_active(job):
                    _render_request(context, deck, llm, points)
                if options.written_points and not is_job_active(job):
                    render_button("Remove the model's sentences", actions.remove_all_sentences)
                if result := follow_job(context.queue, job, title="Wording the points"):
                    render_warnings(result["warnings"])


def render_point_documents(context: PageContext, line: Line) -> None:
    """Render a point as a box that opens on the documents behind it."""
    point = get_deck(context).evidence.point_finder.get_point(line)
    if point is None:
        return
    box = st.expander(
        escape_markdown(f"{line.text} ({line.note})"), key=f"point-{point.key}", on_change="rerun"
    )
    if not box.open:
        return
    with box:
        if line.text == point.sentence:
            remove = partial(PointActions(context.queue, context.study).remove_sentence, point)
            render_button("Remove the model's sentence", remove, key=f"unword-{point.key}")
        listing = DocumentListing(
            np.array(point.documents), [point.position], name=f"point-{point.key}", page_size=5
        )
        render_document_list(context, context.run_view, listing)


def _render_request(context: PageContext, deck: Deck, llm: ChatModel, points: list[Point]) -> None:
    """Show what this model would be sent about the points that it has not worded, and ask."""
    writer = deck.evidence.options.points_writer
    open_points = [
        point
        for point in points
        if point.question.passages and not (point.sentence and writer == llm.name)
    ]
    if not open_points:
        render_hint(f"{llm.name} has no point left to word.")
        return
    replacement = (
        f" Its sentences replace those of {writer}." if writer not in ("", llm.name) else ""
    )
    render_hint(
        f"{llm.name} has {pluralise(len(open_points), 'point')} to word. For each, it is sent the "
        "theme's name and a few of the point's passages. A sentence that holds "
        f"a number or a quotation is refused. Read them before you share them.{replacement}"
    )

    def start() -> None:
        current = find_chat_model(context)  # A key may have been typed with this click.
        if current and has_agreed(context, current, _PURPOSE):
            PointActions(context.queue, context.study).start_writing(current, open_points)

    write_prompt = partial(open_points[0].question.write_prompt, llm.context)
    if render_consent(context, llm, _PURPOSE, write_prompt):
        label = escape_markdown(f"Word the points with {llm.name}")
        render_button(label, start, error_slot=_ERROR_SLOT, type="primary")
        render_error_slot(_ERROR_SLOT)
