"""Small widgets that several pages use."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.shared.place import guarded
from pages.shared.text import Html, block, dot, span, tag
from sd2c_core.reporting.colours import translucent
from sd2c_core.reporting.figures import chart_config
from sd2c_core.workspace.runs import RunSummary


def saved(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    save: Callable[[Any], object],
    *,
    scope: object = "",
    options: Mapping[Any, str] | None = None,
    **more: Any,
) -> None:
    """Shows a stored value and stores the user's. The key follows the value, so undo shows too."""
    key = f"saved-{hash((label, str(scope), str(value)))}"
    if options is None:
        more["value"] = value
    elif isinstance(value, list):
        more |= {"options": list(options), "default": value, "format_func": options.get}
    else:
        more |= {
            "options": list(options),
            "index": list(options).index(value),
            "format_func": options.get,
        }
    widget(label, key=key, on_change=guarded(lambda: save(st.session_state[key])), **more)


def kept(name: str, default: Any) -> Any:
    """A way of looking that lasts across pages; a widget's own state does not."""
    return st.session_state.setdefault(f"kept-{name}", default)


def keep(name: str) -> Callable[[Any], None]:
    return lambda value: st.session_state.update({f"kept-{name}": value})


def counting_mentions() -> bool:
    saved(
        st.radio,
        "Count",
        kept("mentions", False),
        keep("mentions"),
        horizontal=True,
        width="content",
        options={False: "Main cluster", True: "Mentions"},
        help="A document has one main cluster, but can mention any number of them.",
    )
    return kept("mentions", False)


def chart(figure: go.Figure, key: str, **more: Any) -> Any:
    return st.plotly_chart(
        figure, key=key, theme=None, config=chart_config(kept("image", "png")), **more
    )


def image_format() -> None:
    saved(
        st.radio,
        "A chart's camera button saves it as",
        kept("image", "png"),
        keep("image"),
        options={"png": "PNG", "svg": "SVG"},
        horizontal=True,
    )


def table(frame: pd.DataFrame, percent: tuple[str, ...] = ()) -> None:
    shown = frame.assign(**{name: 100 * frame[name] for name in percent})
    formats = {name: st.column_config.NumberColumn(format="%.1f%%") for name in percent}
    st.dataframe(shown, hide_index=True, column_config=formats, placeholder="")


def run_labels(runs: list[RunSummary]) -> dict[str, str]:
    """Newest first."""
    labels = {
        run.id: f"Run {number}, {datetime.fromisoformat(run.created):%d %b %H:%M}"
        for number, run in enumerate(runs, 1)
    }
    return dict(reversed(labels.items()))


def size_line(name: str, colour: str, row: Mapping[Any, Any], largest: int) -> Html:
    """A cluster's count, with a bar that is solid for seed words and pale for the inferred."""
    seeded = not pd.isna(row["with a seed word"])
    solid = row["with a seed word"] if seeded else row["documents"]
    parts = ((solid, colour), (row["documents"] - solid, translucent(colour, 0.4)))
    bar = (
        tag("span", style=f"width:{100 * size / max(largest, 1):.1f}%;background:{fill}")
        for size, fill in parts
    )
    count = tag("span", tag("b", f"{row['documents']:,}"), span("quiet", f" {row['share']:.1%}"))
    split = (
        block("quiet", f"{solid:,} with a seed word, {row['inferred']:,} inferred")
        if seeded
        else ""
    )
    return tag("div", block("row", tag("b", dot(colour), name), count), block("bar", *bar), split)
