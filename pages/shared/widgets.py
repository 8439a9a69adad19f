"""Charts, tables and counts, as several pages show them."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.shared.inputs import kept, saved
from pages.shared.tab import this_tab
from pages.shared.text import Html, block, dot, span, tag
from sd2c_core.analysis.coherence import NOTHING_IN_COMMON
from sd2c_core.analysis.tally import Count
from sd2c_core.reporting.colours import colours_of, translucent
from sd2c_core.reporting.figures import chart_config
from sd2c_core.reporting.table import words_of
from sd2c_core.sorting.labelling import Labelling
from sd2c_core.workspace.shown import Shown
from sd2c_core.workspace.study import Study


def count_switch(study: Study, **more: Any) -> None:
    saved(
        st.radio,
        "Count",
        study.counts_mentions,
        study.count_mentions,
        scope=study.id,
        horizontal=True,
        width="content",
        options={False: "Main cluster", True: "Mentions"},
        help="A document has one main cluster, but can mention any number of them. "
        "This applies to every page, export and report.",
        **more,
    )


def chart(figure: go.Figure, key: str, **more: Any) -> Any:
    config = chart_config(this_tab().kept.get("image", "png"))
    return st.plotly_chart(figure, key=key, theme=None, config=config, **more)


def image_format() -> None:
    formats = {"png": "PNG", "svg": "SVG"}
    label = "A chart's camera button saves it as"
    kept(st.radio, label, "image", "png", options=formats, horizontal=True)


def table(frame: pd.DataFrame, percent: tuple[str, ...] = ()) -> None:
    shown = frame.assign(**{name: 100 * frame[name] for name in percent})
    formats = {name: st.column_config.NumberColumn(format="%.1f%%") for name in percent}
    st.dataframe(shown, hide_index=True, column_config=formats, placeholder="")


def side_by_side_table(frame: pd.DataFrame) -> None:
    """For `comparing.side_by_side`, whole or in part."""
    shares = tuple(name for name in frame.columns if name.startswith("share"))
    if "change" in frame:
        points = [
            f"{100 * change:+.1f} points" if pd.notna(change) else "" for change in frame["change"]
        ]
        frame = frame.assign(change=points)
    table(frame, percent=shares)


def token_of(labelling: Labelling, position: int) -> str:
    """What a cluster is picked by. It lasts through edits."""
    seeds = labelling.seeds
    if position < len(seeds):
        return str(seeds.clusters[position].key)
    return "other-" + "".join(filter(str.isdigit, labelling.names[position]))


def size_line(count: Count, colour: str, largest: int, in_brief: bool = False) -> Html:
    """A cluster's count, with a bar that is pale for the inferred."""
    parts = ((count.documents - count.inferred, colour), (count.inferred, translucent(colour, 0.4)))
    bar = (
        tag("span", style=f"width:{100 * size / max(largest, 1):.1f}%;background:{fill}")
        for size, fill in parts
    )
    size = tag("span", tag("b", f"{count.documents:,}"), span("quiet", f" {count.share:.1%}"))
    check = span("checked" if count.checked else "quiet", count.check.capitalize())
    facts = block("facts", "" if in_brief else span("quiet", f"{count.by_basis}. "), check)
    row = block("row", tag("b", dot(colour), count.name), size)
    return tag("div", row, block("bar", *bar), facts if count.seeded else "")


def cluster_list(shown: Shown, words: int = 6, in_brief: bool = False) -> list[Html]:
    """In the order of `Tally.ranked`."""
    tally, colours, listed = shown.tally, colours_of(shown.labelling), []
    for count in tally.ranked:
        remark = "Mostly inferred: read a sample." if count.mostly_inferred else ""
        if not count.documents and not tally.row_filter:
            by_seeds = shown.inputs.settings.is_guided
            remark = "No documents: try other seed words." if by_seeds else "No documents."
        elif count.seeded and shown.unrelated[count.position]:
            remark = NOTHING_IN_COMMON
        said = ", ".join(words_of(count, tally, shown.top_words)[:words])
        if tally.mentions and not count.seeded:
            said = "Mentions none of your clusters"
        line = size_line(count, colours[count.position], tally.sizes.max(), in_brief)
        kind = "cluster child" if count.parent else "cluster"
        listed.append(block(kind, line, block("words", said), block("flag", remark)))
    return listed
