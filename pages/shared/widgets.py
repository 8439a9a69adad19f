"""Draw the charts, tables and cluster counts that several pages show.

Counts are of rows, either by each document's main cluster or by all the clusters that it mentions.
A row is "inferred" if it counts for a cluster without one of its seed words, and without a
language model having found the cluster in it.
"""

from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.shared.inputs import render_saved_input, render_tab_input
from pages.shared.tab import get_tab
from pages.shared.text import Html, build_div, build_dot, build_span, build_tag, escape_markdown
from sd2c_core.assignment import Clustering
from sd2c_core.counting import ClusterCount
from sd2c_core.inspection import UNRELATED_SEEDS_WARNING, shorten_text
from sd2c_core.reporting import (
    build_plotly_config,
    get_cluster_top_words,
    make_translucent,
    pick_cluster_colours,
)
from sd2c_core.workspace import ResultView, Study

_IMAGE_FORMAT_KEY = "image"
_INFERRED_OPACITY = 0.4
_MAX_UNSCROLLED_ROWS = 30
_MAX_WARNING_LENGTH = 280
_N_TOP_WORDS = 6


def render_count_switch(study: Study, **widget_args: Any) -> None:
    """Render the switch between counting main clusters and counting mentions."""
    render_saved_input(
        st.radio,
        "Count",
        value=study.counts_mentions,
        save=study.set_counts_mentions,
        scope=study.id,
        horizontal=True,
        width="content",
        options={False: "Main cluster", True: "Mentions"},
        help="A document has one main cluster, but can mention any number of them. "
        "This applies to every page, export and report.",
        **widget_args,
    )


def render_chart(figure: go.Figure, key: str, **chart_args: Any) -> None:
    """Render a Plotly figure, whose camera button saves it in the tab's chosen image format."""
    config = build_plotly_config(get_tab().values.get(_IMAGE_FORMAT_KEY, "png"))
    st.plotly_chart(figure, key=key, theme=None, config=config, **chart_args)


def render_image_format_choice() -> None:
    """Render the choice of the format in which charts are saved."""
    render_tab_input(
        st.radio,
        "A chart's camera button saves it as",
        tab_key=_IMAGE_FORMAT_KEY,
        default="png",
        options={"png": "PNG", "svg": "SVG"},
        horizontal=True,
    )


def render_table(frame: pd.DataFrame, percent_columns: tuple[str, ...] = ()) -> None:
    """Render a table, showing the shares (from 0 to 1) in `percent_columns` as percentages."""
    scaled = frame.assign(**{name: 100 * frame[name] for name in percent_columns})
    formats = {name: st.column_config.NumberColumn(format="%.1f%%") for name in percent_columns}
    # By default ten rows show, and nothing tells the reader that there are more.
    height: Literal["content", "auto"] = "content" if len(frame) <= _MAX_UNSCROLLED_ROWS else "auto"
    st.dataframe(scaled, height=height, hide_index=True, column_config=formats, placeholder="")


def render_changes_warning(opening: str, changes: list[str]) -> None:
    """Warn that something is out of date, and list the edits since then as far as they fit."""
    message = f"{opening} {'; '.join(changes)}"
    st.warning(escape_markdown(shorten_text(message, _MAX_WARNING_LENGTH)))


def make_cluster_token(clustering: Clustering, position: int) -> str:
    """Return the string by which a list picks a cluster. Unlike its position, it survives edits.

    That is the key of one of the user's clusters, and "other-2" for the unseeded "Other 2".
    """
    seeds = clustering.seeds
    if position < len(seeds):
        return str(seeds.clusters[position].key)
    return "other-" + "".join(filter(str.isdigit, clustering.names[position]))


def build_size_line(
    count: ClusterCount, colour: str, largest_size: int, is_brief: bool = False
) -> Html:
    """Return a cluster's name, count and share, above a bar that is pale for the inferred rows.

    The bar is full at `largest_size` rows. Below it, a seeded cluster has its audited count and how
    many of its rows hold a seed word. If `is_brief`, it has only an audited count that exists, and
    the caller says once that the others are unchecked.
    """

    def build_segment(n_rows: int, fill: str) -> Html:
        percent = 100 * n_rows / max(largest_size, 1)
        return build_tag("span", style=f"width:{percent:.1f}%;background:{fill}")

    name = build_tag("b", build_dot(colour), count.name)
    size = build_tag(
        "span", build_tag("b", f"{count.n_rows:,}"), build_span("quiet", f" {count.share:.1%}")
    )
    bar = build_div(
        "bar",
        build_segment(count.n_rows - count.n_inferred, colour),
        build_segment(count.n_inferred, make_translucent(colour, _INFERRED_OPACITY)),
    )
    basis = "" if is_brief else build_span("quiet", f"{count.basis_summary}. ")
    audit = build_span("checked" if count.estimate else "quiet", count.audit_summary.capitalize())
    facts = build_div("facts", basis, audit) if count.is_seeded else ""
    if is_brief and not count.estimate:
        facts = ""
    return build_tag("div", build_div("row", name, size), bar, facts)


def build_cluster_list(view: ResultView, is_brief: bool = False) -> list[Html]:
    """Return each cluster's size, top words and warning, in the order of `Tally.ranked_counts`."""
    tally, colours = view.tally, pick_cluster_colours(view.clustering)
    entries = []
    for count in tally.ranked_counts:
        words = ", ".join(get_cluster_top_words(count, tally, view.top_words)[:_N_TOP_WORDS])
        if tally.by_mentions and not count.is_seeded:
            words = "Mentions none of your clusters"
        entry = build_div(
            ("cluster", "cluster child", "cluster grandchild")[count.depth],
            build_size_line(count, colours[count.position], tally.sizes.max(), is_brief=is_brief),
            build_div("words", words),
            build_div("flag", _describe_cluster_problem(view, count)),
        )
        entries.append(entry)
    return entries


def _describe_cluster_problem(view: ResultView, count: ClusterCount) -> str:
    """Return the most important warning about a cluster, or "" if there is none."""
    if not count.n_rows and not view.tally.row_filter:
        is_guided = view.inputs.settings.is_guided
        return "No documents: try other seed words." if is_guided else "No documents."
    if count.is_seeded and view.has_unrelated_seeds[count.position]:
        return UNRELATED_SEEDS_WARNING
    return "Mostly inferred: read a sample." if count.is_mostly_inferred else ""
