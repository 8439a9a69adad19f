"""Show one whole document in a dialog, with the reasons for its cluster and ways to correct it.

A document is a distinct text, which several rows of the table may hold. It has one main cluster
and can mention several. Here `document` is its index in the result, and `position` a cluster's.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
import streamlit as st

from pages.shared.context import PageContext
from pages.shared.document_heading import build_document_heading, list_move_targets
from pages.shared.text import (
    Html,
    build_div,
    build_dot,
    build_span,
    build_tag,
    escape_markdown,
    render_hint,
    render_html,
)
from pages.shared.training_labels import MentionLabels, move_documents, save_training_labels
from sd2c_core.inspection import explain_assignment, shorten_text
from sd2c_core.reporting import pick_cluster_colours
from sd2c_core.workspace import ReportActions, ResultView

_MAX_ROWS = 5
# These lengths are in characters.
_MAX_HIGHLIGHTED_LENGTH = 200_000
_QUOTE_LENGTH = 220
_CELL_LENGTH = 90


def render_document_dialog(
    context: PageContext, view: ResultView, document: int, position: int
) -> None:
    """Render the dialog's content, underlining the passage nearest to the cluster at `position`."""
    _render_full_text(view, document, position)
    _render_mention_passages(view, document)
    render_html(*build_row_details(view.get_row_details(document, _MAX_ROWS)))
    if view.clustering.seeds.clusters:
        _render_corrections(context, view, document)
        _render_pinning(context, view, document, position)
    _render_neighbours(view, document)


def build_row_details(cells_by_row: Mapping[int, Mapping[str, str]]) -> list[Html]:
    """Return a line for each row of the table, given by its number, with its cells by column."""
    return [
        build_div(
            "quiet",
            f"Row {row_number:,}",
            *(f" · {name}: {shorten_text(cell, _CELL_LENGTH)}" for name, cell in cells.items()),
        )
        for row_number, cells in cells_by_row.items()
    ]


def _render_full_text(view: ResultView, document: int, position: int) -> None:
    """Render the whole text with its seed words and deciding words highlighted, and a legend."""
    can_highlight = len(view.get_text(document)) <= _MAX_HIGHLIGHTED_LENGTH
    main_position = int(view.clustering.assignment.cluster[document])
    is_by_model = any(
        view.model_verdicts.is_decided(document, p) for p in (position, main_position)
    )
    # The three sections lie before, in and after the passage. Each is a list of (text, kind),
    # where the kind is empty or names a style: "seed", "deciding" or "aside".
    sections = explain_assignment(
        view.clustering, view.features, document, position, is_by_language_model=is_by_model
    ).sections
    before, passage, after = (
        [
            build_span(kind, text) if kind and can_highlight else text
            for text, kind in section
            if text
        ]
        for section in sections
    )
    underlined = build_span("passage", *passage) if passage else ""
    render_html(
        build_document_heading(view, document, position, with_runner_up=True),
        build_div("text", *before, underlined, *after),
    )
    if any(kind == "aside" for section in sections for _, kind in section):
        render_hint(
            build_span("aside", "Grey text"), " was set aside by cleaning, and matches no seed."
        )
    if not view.clustering.seeds.clusters:
        return
    legend = [
        build_span("seed", "Seed words"),
        " and ",
        build_span("deciding", "other words"),
        " that favour its cluster over the runner-up. ",
    ]
    if is_by_model:
        legend = [
            "The language model gives no reasons. ",
            build_span("seed", "Seed words"),
            " and passages are marked by SD2C, and need not be what it went by. ",
        ]
    if passage:
        cluster_name = view.clustering.names[position]
        legend.append(build_span("passage", f"The passage nearest to {cluster_name}."))
    render_hint(*legend)


def _render_mention_passages(view: ResultView, document: int) -> None:
    """Render the passage behind each of the document's mentions."""
    clustering = view.clustering
    positions = np.flatnonzero(clustering.assignment.mentions[document]).tolist()
    excerpts = view.make_excerpts([(document, position) for position in positions], _QUOTE_LENGTH)
    lines = []
    for position, excerpt in zip(positions, excerpts, strict=True):
        if excerpt.passage:
            colour = pick_cluster_colours(clustering)[position]
            name = build_tag("b", build_dot(colour), f"{clustering.names[position]}: ")
            lines.append(build_div("quote", name, excerpt.passage))
    if lines:
        render_html(build_tag("b", "What it mentions, and where"), *lines)


def _render_corrections(context: PageContext, view: ResultView, document: int) -> None:
    """Render the document's mentions and the menu that moves it. Either button saves both."""
    mentions_row = st.container(horizontal=True, vertical_alignment="center")
    with mentions_row:
        labels = _render_mention_checkboxes(view, document)
    targets = list_move_targets(view)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target_key = st.selectbox(
            "It belongs in",
            list(targets),
            index=None,
            format_func=targets.__getitem__,
            key=f"belongs-{document}",
            placeholder="Choose a cluster",
            width=280,
        )
        is_clicked = st.button("Move", key=f"move-one-{document}", disabled=target_key is None)
    save_label = "Save its mentions" if target_key is None else "Save its mentions and move it"
    is_clicked |= mentions_row.button(save_label, key=f"save-{document}", disabled=not labels)
    if not is_clicked:
        return
    if target_key is None:
        context.tab.close_dialog(partial(save_training_labels, context, view, labels))
    else:
        documents = np.array([document])
        context.tab.close_dialog(
            partial(move_documents, context, view, documents, target_key, labels)
        )


def _render_mention_checkboxes(view: ResultView, document: int) -> MentionLabels:
    """Render a checkbox for each cluster, and return as labels those that the user has changed."""
    mentioned = view.clustering.list_mentions(document)
    labels = {}
    for position, name in view.clustering.seeds.labellable_names.items():
        key = f"mentions-{document}-{position}-{mentioned}"
        is_ticked = st.checkbox(escape_markdown(name), value=position in mentioned, key=key)
        if is_ticked != (position in mentioned):
            labels[document, position] = is_ticked
    return labels


def _render_pinning(context: PageContext, view: ResultView, document: int, position: int) -> None:
    """Render a menu and a button that pin the document as a cluster's quote, or unpin it."""
    clusters = view.clustering.seeds.clusters
    document_id = int(view.clustering.document_ids[document])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cluster = st.selectbox(
            "In the briefing, quote it under",
            clusters,
            index=position if position < len(clusters) else None,
            format_func=lambda cluster: cluster.name,
            key=f"quote-under-{document}",
            placeholder="Choose a cluster",
            width=280,
        )
        choice_by_id = context.study.seed_set.story.quotes.get(cluster.key, {}) if cluster else {}
        is_pinned = choice_by_id.get(document_id) == "pinned"
        label = "Unpin the quote" if is_pinned else "Pin as a quote"
        is_clicked = st.button(label, key=f"pin-{document}", disabled=cluster is None)
    if not (is_clicked and cluster):
        return

    def save_choice() -> str:
        actions = ReportActions(context.study)
        actions.choose_quote(cluster.key, document_id, None if is_pinned else "pinned")
        return "Unpinned." if is_pinned else f"Pinned under {cluster.name}. See Quotes, on Share."

    context.tab.close_dialog(save_choice)


def _render_neighbours(view: ResultView, document: int) -> None:
    """Render the most similar documents, each after the name of its main cluster."""
    clustering = view.clustering
    prefixes = [f"{name}: " if clustering.seeds.clusters else "" for name in clustering.names]
    quotes = (
        build_div(
            "quote",
            build_tag("b", prefixes[clustering.assignment.cluster[neighbour]]),
            shorten_text(view.get_text(neighbour), _QUOTE_LENGTH),
        )
        for neighbour in view.find_similar_documents(document).tolist()
    )
    render_html(build_tag("b", "Nearest neighbours"), *quotes)
