"""Charts of counts, shares, flows and losses. Plotly reads text as HTML, so names are escaped."""

import html
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from sd2c_core.describing.comparing import Movement
from sd2c_core.reporting.colours import INK, MUTED, PALETTE, colours_of, translucent
from sd2c_core.run import Labelling

_SHARE_HOVER = (
    "%{customdata[0]}<br>%{customdata[1]:,} of %{customdata[2]:,}: "
    "%{customdata[3]:.1%} (%{customdata[4]:.1%} to %{customdata[5]:.1%})<extra></extra>"
)


def plain(text: object) -> str:
    return html.escape(str(text), quote=False).replace("%{", "%\u2060{").replace("$", "&#36;")


def styled(figure: go.Figure, height: int, **layout: Any) -> go.Figure:
    base = {
        "template": "plotly_white",
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
    }
    figure.update_layout(
        base, font={"family": "Source Sans, system-ui, sans-serif", "color": INK, "size": 13}
    )
    figure.update_layout(paper_bgcolor="white", plot_bgcolor="white")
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


def sizes_figure(result: Labelling, counts: pd.DataFrame) -> go.Figure:
    colours = np.array(colours_of(result))[counts.index]
    names, with_seed = (
        counts["cluster"].map(plain),
        counts["with a seed word"].fillna(0).astype(int),
    )
    totals = [
        f" {n:,} ({share:.1%})"
        for n, share in zip(counts["documents"], counts["share"], strict=True)
    ]
    bars = [
        go.Bar(name="with a seed word", x=with_seed, y=names, marker_color=colours),
        go.Bar(
            name="inferred",
            x=counts["documents"] - with_seed,
            y=names,
            text=totals,
            textposition="outside",
            cliponaxis=False,
            marker_color=[translucent(colour, 0.45) for colour in colours],
        ),
    ]
    figure = go.Figure(bars).update_traces(orientation="h")
    x_axis = {
        "title": "Documents (solid: with a seed word; pale: inferred)",
        "range": [0, 1.2 * max(counts["documents"].max(), 1)],
    }
    return styled(
        figure,
        90 + 28 * len(counts),
        barmode="stack",
        showlegend=False,
        xaxis=x_axis,
        yaxis={"autorange": "reversed", "type": "category"},
    )


def shares_figure(result: Labelling, shares: pd.DataFrame, over_time: bool) -> go.Figure:
    """A small chart for each cluster, on one scale: twenty lines in one chart cannot be read."""
    from plotly.subplots import make_subplots

    names = list(shares["cluster"].unique())
    groups = shares["group"].nunique()
    across = max(1, min(len(names), 4))
    down = max(1, -(-len(names) // across))
    row_height = 190 if over_time else 70 + 22 * groups
    figure = make_subplots(
        down,
        across,
        subplot_titles=[plain(name) for name in names],
        shared_yaxes=not over_time,
        vertical_spacing=min(62 / (row_height * down), 0.9 / down),
        horizontal_spacing=0.045,
    )
    colours = dict(zip(result.names, colours_of(result), strict=True))
    for at, (name, own) in enumerate(shares.groupby("cluster", sort=False)):
        labels = own["group"].dt.strftime("%Y-%m-%d") if over_time else own["group"].map(plain)
        hover = {
            "customdata": own.assign(group=labels)[
                ["group", "documents", "of", "share", "low", "high"]
            ]
            .to_numpy()
            .tolist(),
            "hovertemplate": _SHARE_HOVER,
        }
        colour = colours[str(name)]
        if over_time:
            band = go.Scatter(
                x=[*labels, *labels[::-1]],
                y=[*own["high"], *own["low"][::-1]],
                fill="toself",
                mode="lines",
                fillcolor=translucent(colour, 0.2),
                line_width=0,
                hoverinfo="skip",
            )
            traces = [
                band,
                go.Scatter(
                    x=labels,
                    y=own["share"],
                    mode="lines+markers",
                    line_color=colour,
                    marker_size=4,
                    **hover,
                ),
            ]
        else:
            error = {
                "array": own["high"] - own["share"],
                "arrayminus": own["share"] - own["low"],
                "thickness": 1,
                "width": 2,
                "color": INK,
            }
            traces = [
                go.Bar(
                    x=own["share"],
                    y=labels,
                    orientation="h",
                    marker_color=colour,
                    error_x=error,
                    **hover,
                )
            ]
        figure.add_traces(traces, rows=at // across + 1, cols=at % across + 1)
    scale = {"tickformat": ".0%", "range": [0, 1.05 * max(shares["high"].max(), 0.01)]}
    if over_time:
        figure.update_yaxes(scale)
    else:
        short = {
            group: group if len(group) <= 32 else group[:31] + "…"
            for group in shares["group"].unique()
        }
        figure.update_xaxes(scale).update_yaxes(
            autorange="reversed",
            type="category",
            tickvals=[plain(g) for g in short],
            ticktext=[plain(g) for g in short.values()],
        )
    return styled(figure.update_annotations(font_size=13), 30 + row_height * down, showlegend=False)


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
    flows = movement.flows().query("moved")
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


def side_by_side_figure(table: pd.DataFrame, before: str, now: str) -> go.Figure:
    bars = [
        go.Bar(
            name=plain(name),
            x=table[f"share {side}"],
            y=table["cluster"].map(plain),
            orientation="h",
            marker_color=colour,
            texttemplate="%{x:.1%}",
            textposition="outside",
            cliponaxis=False,
        )
        for name, side, colour in ((before, "before", MUTED[0]), (now, "now", PALETTE[0]))
    ]
    return styled(
        go.Figure(bars),
        110 + 42 * len(table),
        xaxis_tickformat=".0%",
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        yaxis={"autorange": "reversed", "type": "category"},
    )
