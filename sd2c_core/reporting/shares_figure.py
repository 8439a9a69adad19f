"""Shares by segment or over time, with what sampling alone allows."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from sd2c_core.analysis.examples import snippet
from sd2c_core.reporting.colours import INK, colours_of, translucent
from sd2c_core.reporting.figures import plain, styled
from sd2c_core.sorting.labelling import Labelling

_ACROSS = 4
_GAP_PIXELS = 62
_HOVER = (
    "%{customdata[0]}<br>%{customdata[1]:,} of %{customdata[2]:,}: %{customdata[3]:.1%}, unchecked"
    "<br>Sampling alone allows %{customdata[4]:.1%} to %{customdata[5]:.1%}<extra></extra>"
)


def shares_figure(result: Labelling, shares: pd.DataFrame, over_time: bool) -> go.Figure:
    """A small chart for each cluster, on one scale: twenty lines in one chart cannot be read."""
    names, groups = shares["cluster"].unique(), shares["group"].unique()
    across = min(len(names), _ACROSS)
    down = -(-len(names) // across)
    height = down * (190 if over_time else 70 + 22 * len(groups))
    figure = make_subplots(
        down,
        across,
        subplot_titles=[plain(name) for name in names],
        shared_yaxes=not over_time,
        vertical_spacing=_GAP_PIXELS / height,
        horizontal_spacing=0.045,
    )
    colours = dict(zip(result.names, colours_of(result), strict=True))
    for at, (name, own) in enumerate(shares.groupby("cluster", sort=False)):
        traces = (_line if over_time else _bars)(own, colours[str(name)])
        figure.add_traces(traces, rows=at // across + 1, cols=at % across + 1)

    scale = {"tickformat": ".0%", "range": [0, 1.05 * max(shares["sampling high"].max(), 0.01)]}
    if over_time:
        figure.update_yaxes(scale)
    else:
        figure.update_xaxes(scale).update_yaxes(
            autorange="reversed",
            type="category",
            tickvals=[plain(group) for group in groups],
            ticktext=[plain(snippet(group, 32)) for group in groups],
        )
    return styled(figure.update_annotations(font_size=13), 30 + height, showlegend=False)


def _line(own: pd.DataFrame, colour: str) -> list[go.Scatter]:
    days = own["group"].dt.strftime("%Y-%m-%d")
    band = go.Scatter(
        x=[*days, *days[::-1]],
        y=[*own["sampling high"], *own["sampling low"][::-1]],
        mode="lines",
        fill="toself",
        fillcolor=translucent(colour, 0.2),
        line_width=0,
        hoverinfo="skip",
    )
    look = {"mode": "lines+markers", "line_color": colour, "marker_size": 4}
    return [band, go.Scatter(x=days, y=own["share"], **look, **_hover(own, days))]


def _bars(own: pd.DataFrame, colour: str) -> list[go.Bar]:
    labels = own["group"].map(plain)
    interval = {
        "array": own["sampling high"] - own["share"],
        "arrayminus": own["share"] - own["sampling low"],
    }
    error = {**interval, "thickness": 1, "width": 2, "color": INK}
    look = {"orientation": "h", "marker_color": colour, "error_x": error}
    return [go.Bar(x=own["share"], y=labels, **look, **_hover(own, labels))]


def _hover(own: pd.DataFrame, labels: pd.Series) -> dict[str, Any]:
    shown = own.assign(group=labels)[
        ["group", "documents", "of", "share", "sampling low", "sampling high"]
    ]
    return {"customdata": shown.to_numpy().tolist(), "hovertemplate": _HOVER}
