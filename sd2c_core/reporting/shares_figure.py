"""Shares by segment or over time, with what sampling alone allows."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from sd2c_core.analysis.examples import snippet
from sd2c_core.reporting.colours import INK, colours_of, translucent
from sd2c_core.reporting.figures import LOOK, plain
from sd2c_core.sorting.labelling import Labelling

_ACROSS = 4
_GAP_PIXELS = 62
_MOST_MARKED = 24
_AXIS = {"gridcolor": "#EBF0F8", "zeroline": False, "fixedrange": True}
_TITLE = {
    "xref": "paper",
    "yref": "paper",
    "xanchor": "center",
    "yanchor": "bottom",
    "showarrow": False,
}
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
    scale = {"tickformat": ".0%", "range": [0, 1.05 * max(shares["sampling high"].max(), 0.01)]}
    listed = {"autorange": "reversed", "type": "category", "automargin": True}
    if not over_time:
        listed["tickvals"] = [plain(group) for group in groups]
        listed["ticktext"] = [plain(snippet(group, 32)) for group in groups]
    colours = dict(zip(result.names, colours_of(result), strict=True))
    traces, titles, layout = [], [], dict[str, Any]()
    for at, (name, own) in enumerate(shares.groupby("cluster", sort=False)):
        row, column, number = *divmod(at, across), str(at + 1) if at else ""
        xs = [column / across, (column + 0.84) / across]
        ys = [
            1 - (row + 1) / down + _GAP_PIXELS / height / 2,
            1 - row / down - _GAP_PIXELS / height / 2,
        ]
        x_axis, y_axis = ({"nticks": 5}, scale) if over_time else (scale, listed)
        y_axis = {**y_axis, "showticklabels": over_time or not column}
        layout |= {
            f"xaxis{number}": {**_AXIS, **x_axis, "domain": xs, "anchor": f"y{number}"},
            f"yaxis{number}": {**_AXIS, **y_axis, "domain": ys, "anchor": f"x{number}"},
        }
        title = {"text": plain(snippet(str(name), 36)), "x": sum(xs) / 2, "y": ys[1]}
        titles.append(_TITLE | title)
        on_axes = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        traces += [
            one | on_axes for one in (_line if over_time else _bars)(own, colours[str(name)])
        ]
    layout |= {"annotations": titles, "height": height, "margin": {"l": 40, "r": 0, "t": 0, "b": 0}}
    return go.Figure(traces, LOOK | layout | {"template": "none", "showlegend": False})


def _line(own: pd.DataFrame, colour: str) -> list[dict[str, Any]]:
    days = own["group"].dt.strftime("%Y-%m-%d")
    band = {
        "x": [*days, *days[::-1]],
        "y": [*own["sampling high"], *own["sampling low"][::-1]],
        "mode": "none",
        "fill": "toself",
        "fillcolor": translucent(colour, 0.2),
        "hoverinfo": "skip",
    }
    mode = "lines+markers" if len(days) <= _MOST_MARKED else "lines"
    look = {"mode": mode, "line": {"color": colour}, "marker": {"size": 4}}
    return [band, {"x": list(days), "y": list(own["share"]), **look, **_hover(own, days)}]


def _bars(own: pd.DataFrame, colour: str) -> list[dict[str, Any]]:
    labels = own["group"].map(plain)
    interval = {
        "array": list(own["sampling high"] - own["share"]),
        "arrayminus": list(own["share"] - own["sampling low"]),
    }
    error = {**interval, "thickness": 1, "width": 2, "color": INK}
    look = {"type": "bar", "orientation": "h", "marker": {"color": colour}, "error_x": error}
    return [{"x": list(own["share"]), "y": list(labels), **look, **_hover(own, labels)}]


def _hover(own: pd.DataFrame, labels: pd.Series) -> dict[str, Any]:
    shown = own.assign(group=labels)[
        ["group", "documents", "of", "share", "sampling low", "sampling high"]
    ]
    return {"customdata": shown.to_numpy().tolist(), "hovertemplate": _HOVER}
