"""The map as a Plotly figure: for the report, for a projector, and in three dimensions."""

from itertools import count

import numpy as np
import plotly.graph_objects as go
import pyarrow as pa

from sd2c_core.analysis.examples import snippet
from sd2c_core.base.arrays import Array
from sd2c_core.models.run import Run
from sd2c_core.reporting.colours import INK
from sd2c_core.reporting.drawing import Drawing, Label, Layer, span_of
from sd2c_core.reporting.figures import plain, styled


def run_figure(
    run: Run, texts: pa.Array | None, lit: Array | None = None, height: int = 620
) -> go.Figure:
    return map_figure(Drawing.of_run(run, lit), texts, height)


def map_figure(drawing: Drawing, texts: pa.Array | None, height: int = 620) -> go.Figure:
    """`texts` are for hovering."""
    solid, hidden = drawing.places.shape[1] == 3, {"visible": False}
    figure = styled(
        go.Figure([_trace(layer, drawing.places, texts) for layer in drawing.layers]),
        height,
        showlegend=drawing.colouring.has_legend,
        legend_itemsizing="constant",
        hoverlabel={"bgcolor": "white", "align": "left", "font_color": INK},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )
    notes = _annotations(drawing.labels, span_of(drawing.places))
    flat = {"xaxis": hidden, "yaxis": hidden, "annotations": notes}
    return figure.update_layout({"scene": {**flat, "zaxis": hidden}} if solid else flat)


def _trace(layer: Layer, places: Array, texts: pa.Array | None) -> object:
    rows, solid = layer.documents, places.shape[1] == 3
    dots = (go.Scatter3d if solid else go.Scattergl)(
        **dict(zip("xyz", places[rows].T, strict=False)),
        mode="markers",
        marker={"color": layer.colour, "size": layer.size * (0.6 if solid else 1), "opacity": 0.75},
    )
    if layer.name is None:
        return dots.update(hoverinfo="skip", showlegend=False)
    said = "" if texts is None else "<br>%{text}"
    return dots.update(
        name=plain(layer.name),
        text=None if texts is None else list(map(_hover, texts.take(rows).to_pylist())),
        customdata=rows.astype(np.int32),
        hovertemplate=f"<b>%{{fullData.name}}</b>{said}<extra></extra>",
    )


def _hover(text: str) -> str:
    short = snippet(text, 120)
    if len(short) <= 64:
        return plain(short)
    cut = max(short.rfind(" ", 30, 64), 0) or 60
    return f"{plain(short[:cut])}<br>{plain(short[cut:].lstrip())}"


def _annotations(labels: list[Label], span: Array) -> list[dict[str, object]]:
    """A label moves up or down to the nearest place that no earlier one has taken."""
    notes, taken = [], list[tuple[Array, float]]()
    for label in labels:
        text = snippet(label.text, 34)
        half_width = 0.0048 * (len(text) + 2)
        for step in count():
            spot = label.spot / span
            spot[1] += 0.005 * step * (-1) ** step
            if not any(
                abs(spot[1] - at[1]) < 0.04 and abs(spot[0] - at[0]) < half_width + half
                for at, half in taken
            ):
                break
        taken.append((spot, half_width))
        notes.append(
            {
                **dict(zip("xyz", (spot * span).tolist(), strict=False)),
                "showarrow": False,
                "text": f"<b>{plain(text)}</b>" if label.is_bold else plain(text),
                "bgcolor": "rgba(255,255,255,0.88)",
                "bordercolor": label.colour,
                "borderpad": 2,
                "font": {"size": 13 if label.is_bold else 11, "color": INK},
            }
        )
    return notes
