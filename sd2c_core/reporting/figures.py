"""Charts of counts, shares, flows and losses. Plotly reads text as HTML, so names are escaped."""

import html
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sd2c_core.analysis.comparing import Movement
from sd2c_core.reporting.colours import INK, PALETTE, colours_of, translucent
from sd2c_core.sorting.labelling import Labelling

LOOK = {
    "font": {"family": "Source Sans, system-ui, sans-serif", "color": INK, "size": 13},
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
}


def plain(text: object) -> str:
    return html.escape(str(text), quote=False).replace("%{", "%\u2060{").replace("$", "&#36;")


def styled(figure: go.Figure, height: int, **layout: Any) -> go.Figure:
    margin = {"l": 8, "r": 8, "t": 28, "b": 8}
    figure.update_layout(LOOK, template="plotly_white", height=height, margin=margin)
    return (
        figure.update_xaxes(automargin=True).update_yaxes(automargin=True).update_layout(**layout)
    )


def chart_config(image: str = "png") -> dict[str, Any]:
    """The camera button makes the image in the browser; nothing may offer to send a chart away."""
    return {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["sendChartToCloud", "autoScale2d"],
        "toImageButtonOptions": {"format": image, "filename": "sd2c-chart", "scale": 2},
    }


def loss_figure(losses: list[dict[str, float]]) -> go.Figure:
    table = pd.DataFrame(losses, index=range(1, len(losses) + 1))
    lines = [
        go.Scatter(x=table.index, y=table[name], name=name, mode="lines", line_color=colour)
        for name, colour in zip(table.columns, PALETTE, strict=False)
    ]
    return styled(
        go.Figure(lines),
        300,
        xaxis_title="Training round",
        yaxis={"title": "Loss", "type": "log", "dtick": "D2"},
    )


def flow_figure(earlier: Labelling, later: Labelling, movement: Movement) -> go.Figure:
    flows = movement.flows()
    colours = colours_of(earlier) + colours_of(later)
    nodes = {
        "label": [plain(name) for name in earlier.names + later.names],
        "color": colours,
        "pad": 12,
        "line_width": 0,
    }
    links = {
        "source": flows["before"],
        "target": flows["after"] + len(earlier.names),
        "value": flows["documents"],
        "color": [translucent(colours[at], 0.4) for at in flows["before"]],
    }
    sankey = go.Sankey(
        node=nodes, link=links, valueformat=",", textfont={"color": INK, "shadow": "none"}
    )
    return styled(
        go.Figure(sankey), 160 + 22 * max(flows["before"].nunique(), flows["after"].nunique())
    )


def grid_figure(table: pd.DataFrame, rows: str, columns: str) -> go.Figure:
    """Counts, shaded by their share of the row."""
    counts = table.to_numpy()
    heat = go.Heatmap(
        z=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        x=[plain(c) for c in table.columns],
        y=[plain(r) for r in table.index],
        text=counts,
        texttemplate="%{text:,}",
        showscale=False,
        colorscale=["white", PALETTE[0]],
        hovertemplate="%{y} → %{x}: %{text:,}<extra></extra>",
    )
    return styled(
        go.Figure(heat),
        170 + 26 * len(table),
        xaxis={"title": plain(columns), "type": "category"},
        yaxis={"title": plain(rows), "autorange": "reversed", "type": "category"},
    )
