"""Show the cluster that is open on the Seeds page: its seeds, what they find, and some samples.

All of it comes from the preview, a quick clustering without training. The open cluster may also be
an unseeded one ("Other"), which the user can turn into a cluster of their own.
"""

import streamlit as st

from pages.panels.seeds.rows import open_newest_row
from pages.shared.cluster_editor import ClusterEditor
from pages.shared.context import PageContext
from pages.shared.document_list import DocumentListing, render_document_list
from pages.shared.inputs import render_button
from pages.shared.preview import LivePreview
from pages.shared.text import build_div, build_span, render_hint, render_html
from pages.shared.widgets import build_size_line
from sd2c_core.inspection import Preview
from sd2c_core.models import RunInputs
from sd2c_core.reporting import pick_cluster_colours
from sd2c_core.workspace import ResultView, SuggestionActions

_SAMPLES_PER_PAGE = 2


class ClusterDetails:
    """ClusterDetails are the card of one cluster, and below it samples of its documents."""

    def __init__(self, context: PageContext, inputs: RunInputs, position: int) -> None:
        """Render the card with the cluster's fields, and keep places for what a preview finds."""
        self._context, self._position = context, position
        # Positions beyond the user's clusters are those of unseeded clusters.
        cluster = inputs.seeds.clusters[position] if position < len(inputs.seeds) else None
        card_key = f"card-{cluster.key if cluster else 'other'}"
        with st.container(border=True, key=card_key, gap="xsmall"):
            self._editor = ClusterEditor(context, inputs, cluster) if cluster else None
            self._figures = st.container(key="previewed-figures-card", gap="xsmall")
        self._samples = st.container(key="previewed-samples", gap="xsmall")

    def render_seed_counts(self, reports: Preview) -> None:
        """Render what each seed matches, while the preview is awaited."""
        if self._editor:
            self._editor.render_matches(reports)

    def render(self, live_preview: LivePreview) -> None:
        """Render all that the preview says about the cluster."""
        context, position, editor = self._context, self._position, self._editor
        preview, view = live_preview.preview, live_preview.view
        if editor:
            editor.render_offers(preview)
            editor.render_matches(preview, view)
        if not view:
            return
        with self._figures:
            _render_size_and_words(view, preview, position)
            if not editor:
                _render_promote_button(context, view, position)
            elif context.study.seed_set.labels.has_audit_labels:
                render_hint(
                    "This is a preview. The checked count is of the last run, on the Check page."
                )
        with self._samples:
            orders = view.basis_orders if editor else ("A random sample",)
            _render_samples(context, view, position, orders)


def _render_size_and_words(view: ResultView, preview: Preview, position: int) -> None:
    """Render the cluster's count, its count in the other way of counting, and its top words."""
    cluster_preview = next(entry for entry in preview.clusters if entry.count.position == position)
    count, tally = cluster_preview.count, view.tally
    colour = pick_cluster_colours(tally.clustering)[position]
    parts = [build_size_line(count, colour, tally.sizes.max())]
    if count.is_seeded:
        other_mode = "As main cluster" if tally.by_mentions else "Mentions"
        parts.append(build_div("quiet", f"{other_mode}: {cluster_preview.alternative_count:,}"))
    if top_words := cluster_preview.top_words:
        parts.append(build_div("words", build_span("quiet", "Top words: "), ", ".join(top_words)))
    render_html(*parts)


def _render_promote_button(context: PageContext, view: ResultView, position: int) -> None:
    """Render the button that makes a seeded cluster from an unseeded one's documents."""

    def promote_cluster() -> None:
        documents = view.tally.list_documents(position)
        SuggestionActions(context.study).add_cluster_from_documents(view.features, documents)
        open_newest_row(context)

    if view.tally.by_mentions:  # Other is then all that mentions nothing, and has no one theme.
        render_hint('"What am I missing?" finds the themes among these.')
    else:
        top_words = view.top_words[position]
        key = f"promote-{hash(tuple(top_words))}"
        render_button("Make it a cluster", promote_cluster, key=key, disabled=not top_words)


def _render_samples(
    context: PageContext, view: ResultView, position: int, orders: tuple[str, ...]
) -> None:
    """Render a short list of the cluster's documents for each of the view's named `orders`.

    They are random documents and not the best ones, because they must show the mistakes too.
    """
    members = view.tally.list_documents(position)
    for order in orders:
        documents = view.order_documents(members, order, [position])
        if len(documents):
            render_hint(order)
            listing = DocumentListing(
                documents, cluster_positions=[position], name=order, page_size=_SAMPLES_PER_PAGE
            )
            render_document_list(context, view, listing)
