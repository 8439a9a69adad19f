"""Draw the document map with Plotly, for the app's three-dimensional view.

A MapScene (`map_scene.py`) says what to draw: each document's coordinates, layers of dots that
share a colour, and the labels. The app draws its flat map on a canvas instead.
"""

from itertools import count

import plotly.graph_objects as go
import pyarrow as pa

from sd2c_core.base.arrays import Array
from sd2c_core.inspection import shorten_text
from sd2c_core.reporting.colours import INK
from sd2c_core.reporting.figures import escape_for_plotly, style_figure
from sd2c_core.reporting.map_scene import MapLabel, MapLayer, MapScene, measure_extent

_HEIGHT = 620
_DOT_SCALE_3D = 0.6
_MAX_HOVER_LENGTH = 120
_MAX_LABEL_LENGTH = 34

# A long hover text is broken at the last space in this range, or else at the fallback.
_MIN_HOVER_LINE, _MAX_HOVER_LINE, _FALLBACK_HOVER_LINE = 30, 64, 60

# These estimate a label's box, and move it, in shares of the map's extent.
_HALF_CHARACTER_WIDTH = 0.0048
_LABEL_HEIGHT = 0.04
_LABEL_NUDGE = 0.005


def build_map_figure(scene: MapScene, texts: pa.Array | None) -> go.Figure:
    """Draw a scene in two or three dimensions; `texts`, if given, are shown on hovering."""
    figure = style_figure(
        go.Figure([_build_trace(layer, scene.coordinates, texts) for layer in scene.layers]),
        height=_HEIGHT,
        showlegend=scene.colouring.has_legend,
        legend_itemsizing="constant",
        hoverlabel={"bgcolor": "white", "align": "left", "font_color": INK},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )
    hidden = {"visible": False}
    annotations = _build_annotations(scene.labels, measure_extent(scene.coordinates))
    layout = {"xaxis": hidden, "yaxis": hidden, "annotations": annotations}
    is_3d = scene.coordinates.shape[1] == 3
    return figure.update_layout({"scene": {**layout, "zaxis": hidden}} if is_3d else layout)


def _build_trace(layer: MapLayer, coordinates: Array, texts: pa.Array | None) -> object:
    is_3d = coordinates.shape[1] == 3
    trace_class = go.Scatter3d if is_3d else go.Scattergl
    values_by_axis = dict(zip("xyz", coordinates[layer.documents].T, strict=False))
    dot_size = layer.dot_size * _DOT_SCALE_3D if is_3d else layer.dot_size
    trace = trace_class(
        **values_by_axis,
        mode="markers",
        marker={"color": layer.colour, "size": dot_size, "opacity": 0.75},
    )
    if layer.name is None:  # This is the layer of dimmed dots.
        return trace.update(hoverinfo="skip", showlegend=False)
    hover_texts, text_placeholder = None, ""
    if texts is not None:
        hover_texts = [_format_hover(text) for text in texts.take(layer.documents).to_pylist()]
        text_placeholder = "<br>%{text}"
    return trace.update(
        name=escape_for_plotly(layer.name),
        text=hover_texts,
        hovertemplate=f"<b>%{{fullData.name}}</b>{text_placeholder}<extra></extra>",
    )


def _format_hover(text: str) -> str:
    """Return the opening of a text, escaped, on at most two lines."""
    opening = shorten_text(text, _MAX_HOVER_LENGTH)
    if len(opening) <= _MAX_HOVER_LINE:
        return escape_for_plotly(opening)
    line_end = opening.rfind(" ", _MIN_HOVER_LINE, _MAX_HOVER_LINE)
    if line_end < 0:
        line_end = _FALLBACK_HOVER_LINE
    first_line, second_line = opening[:line_end], opening[line_end:].lstrip()
    return f"{escape_for_plotly(first_line)}<br>{escape_for_plotly(second_line)}"


def _build_annotations(labels: list[MapLabel], extent: Array) -> list[dict[str, object]]:
    """Return the labels as Plotly annotations, each moved clear of the ones before it."""
    annotations = []
    placed: list[tuple[Array, float]] = []
    for label in labels:
        text = shorten_text(label.text, _MAX_LABEL_LENGTH)
        half_width = _HALF_CHARACTER_WIDTH * (len(text) + 2)
        point = _find_free_point(label.point / extent, half_width, placed)
        placed.append((point, half_width))
        escaped = escape_for_plotly(text)
        annotations.append(
            {
                **dict(zip("xyz", (point * extent).tolist(), strict=False)),
                "showarrow": False,
                "text": f"<b>{escaped}</b>" if label.is_bold else escaped,
                "bgcolor": "rgba(255,255,255,0.88)",
                "bordercolor": label.colour,
                "borderpad": 2,
                "font": {"size": 13 if label.is_bold else 11, "color": INK},
            }
        )
    return annotations


def _find_free_point(start: Array, half_width: float, placed: list[tuple[Array, float]]) -> Array:
    """Move a label down and up by turns, ever further, until it overlaps no placed label.

    `placed` holds the centre and the half width of each of those.
    """
    for attempt in count():
        point = start.copy()
        point[1] += _LABEL_NUDGE * attempt * (-1) ** attempt
        overlaps = (
            abs(point[1] - centre[1]) < _LABEL_HEIGHT
            and abs(point[0] - centre[0]) < half_width + other_half_width
            for centre, other_half_width in placed
        )
        if not any(overlaps):
            break
    return point
