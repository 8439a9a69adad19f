"""Render how far the coding has come, and each cluster's count."""

from pages.shared.context import PageContext
from pages.shared.inputs import render_button
from pages.shared.run_bar import build_scope_line
from pages.shared.text import Html, build_div, build_dot, build_span, build_tag, render_html
from sd2c_core.base import pluralise
from sd2c_core.reporting import pick_seeded_colours
from sd2c_core.workspace import ReviewView


def render_progress(view: ReviewView) -> None:
    """Render what is counted, and the rows that are coded, reviewed and left."""
    progress = view.progress
    total = max(progress.n_coded + progress.n_left, 1)
    segments = (
        build_span(name, style=f"width:{100 * n_rows / total:.2f}%")
        for name, n_rows in (
            ("reviewed", progress.n_reviewed),
            ("coded", progress.n_coded - progress.n_reviewed),
        )
    )
    render_html(
        build_div("quiet", build_scope_line(view.run_view)),
        _build_line("Rows coded", progress.n_coded, "coded"),
        build_div("bar", *segments),
        _build_line("Reviewed by you", progress.n_reviewed, "reviewed"),
        _build_line("Fit no cluster", progress.n_in_no_cluster, "none"),
        _build_line("Left to code", progress.n_left, "left"),
    )


def offer_non_answers(context: PageContext, view: ReviewView) -> None:
    """Offer to code the rows that are set apart as non-answers, since no queue has them."""
    collection, n_rows = context.collection, view.count_non_answers()

    def sort_non_answers() -> None:
        collection.update_text_settings(sort_non_answers=True)
        context.jobs.submit_training()

    if n_rows and not collection.text_settings.sort_non_answers:
        render_button(
            f"Code the {pluralise(n_rows, 'non-answer')} too",
            sort_non_answers,
            type="tertiary",
            help='Rows such as "n/a" are set apart. This counts them as texts, outside any filter '
            "too, and trains again.",
        )


def render_cluster_counts(view: ReviewView) -> None:
    """Render each cluster's rows, in the user's order."""
    lines, colours = [], pick_seeded_colours(view.seeds)
    for position, size in enumerate(view.count_clusters()):
        cluster, depth = view.seeds.clusters[position], len(view.seeds.ancestors[position])
        name = build_tag(
            "span", build_dot(colours[position]), cluster.name, style=f"margin-left:{depth}em"
        )
        lines.append(build_div("row", name, build_tag("span", f"{size:,}")))
    render_html(build_div("review-counts", *lines))


def _build_line(title: str, n_rows: int, name: str) -> Html:
    return build_div("row", build_tag("span", title), build_tag("b", f"{n_rows:,}", id=f"n-{name}"))
