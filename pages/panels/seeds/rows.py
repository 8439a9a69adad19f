"""List the clusters on the Seeds page, one row each.

The preview is a quick clustering without training. A click on a row opens it. The browser tab
remembers the open row by a token, which is the cluster's key or names an unseeded cluster.
"""

from functools import partial

import streamlit as st

from pages.shared.advice import offer_multilingual_model, offer_to_assign_everything
from pages.shared.cluster_editor import list_cluster_problems
from pages.shared.context import PageContext
from pages.shared.links import build_link, highlight_picked_link
from pages.shared.preview import LivePreview, get_last_preview
from pages.shared.slots import Slot
from pages.shared.text import Html, build_div, build_dot, build_span, build_tag
from pages.shared.widgets import make_cluster_token
from sd2c_core.counting import ClusterCount
from sd2c_core.inspection import Preview
from sd2c_core.reporting import MUTED, pick_seeded_colours
from sd2c_core.seeds import Seeds, format_words
from sd2c_core.workspace import ResultView

_AWAITED_CELLS = "…", ""


class ClusterRows:
    """ClusterRows list the user's clusters and the unseeded ones, above advice on the whole."""

    def __init__(self, context: PageContext, seeds: Seeds) -> None:
        """Keep the places for the list and the advice."""
        self._context, self._seeds = context, seeds
        self._list = Slot()
        self._advice = st.container(key="previewed-figures-advice", gap="xsmall")

    def render_without_counts(self, reports: Preview) -> None:
        """Render the rows while the preview is awaited, given only the reports on the seeds."""
        rows = self._build_seeded_rows(reports, view=None, missing_cells=_AWAITED_CELLS)
        # The unseeded clusters seldom change, so their names hold the list's height.
        if last_preview := get_last_preview(self._context):
            for token, position in _find_unseeded(last_preview).items():
                assert last_preview.view
                name = last_preview.view.clustering.names[position]
                rows[token] = _build_unseeded_row(name, [], _AWAITED_CELLS)
        self._render_rows(rows)

    def render(self, live_preview: LivePreview) -> None:
        """Render the rows with the preview's counts, and the advice."""
        preview, view = live_preview.preview, live_preview.view
        rows = self._build_seeded_rows(preview, view, missing_cells=("", ""))
        unseeded = preview.clusters[len(self._seeds) :]
        for token, cluster in zip(_find_unseeded(live_preview), unseeded, strict=True):
            count = cluster.count
            rows[token] = _build_unseeded_row(count.name, cluster.top_words, _format_cells(count))
        self._render_rows(rows)
        with self._advice:
            if preview.tally:
                offer_to_assign_everything(self._context.study, preview.tally)
            offer_multilingual_model(self._context)

    def pick_open_position(self, live_preview: LivePreview | None) -> int | None:
        """Highlight the open row, and return its position. That is the first, if it is gone.

        Without a preview, return None if the open row is not one of the user's clusters.
        """
        positions = {str(cluster.key): index for index, cluster in enumerate(self._seeds.clusters)}
        first_token = next(iter(positions))
        token = self._context.tab.values.get(_make_open_row_key(self._context), first_token)
        if live_preview:
            positions |= _find_unseeded(live_preview)
            token = token if token in positions else first_token
        elif token not in positions:
            return None
        highlight_picked_link(token)
        return positions[token]

    def _build_seeded_rows(
        self, preview: Preview, view: ResultView | None, missing_cells: tuple[str, str]
    ) -> dict[str, Html]:
        """Return the rows of the user's clusters by token, with marks for locks and problems."""
        seeds, rows = self._seeds, {}
        for position, colour in enumerate(pick_seeded_colours(seeds)):
            cluster, indent = seeds.clusters[position], "↳ " * len(seeds.ancestors[position])
            words = format_words(cluster.words)
            if not words and position in seeds.rollup_parents:
                words = "adds up those below"
            problems = list_cluster_problems(preview, seeds, position, view)
            icons = ("🔒" if cluster.locked else "") + ("⚠" if problems else "")
            rows[str(cluster.key)] = _build_row(
                name=build_tag("b", indent, build_dot(colour), cluster.name),
                words=words,
                marks=build_span("flag", icons, title=" ".join(problems)),
                cells=_format_cells(preview.clusters[position].count) if view else missing_cells,
            )
        return rows

    def _render_rows(self, rows: dict[str, Html]) -> None:
        links = (
            build_link("pick", token, partial(_open_row, self._context, token), row)
            for token, row in rows.items()
        )
        self._list.render_html(*links)


def open_newest_row(context: PageContext) -> None:
    """Open the row of the cluster that has just been added."""
    _open_row(context, token=str(context.study.seeds.clusters[-1].key))


def _make_open_row_key(context: PageContext) -> tuple[str, str]:
    return "open row", context.study.id


def _open_row(context: PageContext, token: str) -> None:
    context.tab.values[_make_open_row_key(context)] = token


def _find_unseeded(live_preview: LivePreview) -> dict[str, int]:
    """Return the position of each unseeded cluster that has rows, by its token."""
    if not (view := live_preview.view):
        return {}
    positions = [count.position for count in view.tally.counts if not count.is_seeded]
    return {make_cluster_token(view.clustering, position): position for position in positions}


def _format_cells(count: ClusterCount) -> tuple[str, str]:
    return f"{count.n_rows:,}", f"{count.share:.1%}"


def _build_unseeded_row(name: str, top_words: list[str], cells: tuple[str, str]) -> Html:
    dotted_name = build_tag("span", build_dot(MUTED[0]), name)
    return _build_row(dotted_name, ", ".join(top_words), build_span("flag"), cells)


def _build_row(name: Html, words: str, marks: Html, cells: tuple[str, str]) -> Html:
    """Return a row of five cells: the name, words, marks, and `cells` with the count and share."""
    n_rows, share = cells
    return build_div(
        "line",
        name,
        build_span("quiet", words),
        marks,
        build_tag("b", n_rows),
        build_span("quiet", share),
    )
