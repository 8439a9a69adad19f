"""Say what the document map shows: its dots, their colours, and the names written on it.

The map is a scatter plot with a dot for each *document* (a distinct text), laid out elsewhere. A
MapScene is drawn on the app's canvas, from `to_canvas_data`, with Plotly in `map_figure.py`, or on
a slide by `layout/document_map.py`.
*Seeded* clusters are the user's. The unseeded ones follow them, and the last is always Other.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.spatial.distance import cdist

from sd2c_core.assignment import Clustering
from sd2c_core.base.arrays import Array
from sd2c_core.counting import Tally
from sd2c_core.inspection import shorten_text
from sd2c_core.maps import MAX_DOTS, MapRegion, find_points_in_polygon
from sd2c_core.reporting.colours import INK, MUTED, PALETTE, pick_cluster_colours

DIMMED_COLOUR = "#E4E7EB"
_UNASSIGNED_COLOUR = "#4D94C4"
_MAX_HOVER_LENGTH = 140
_MAX_LABEL_LENGTH = 30
_N_FINGERPRINT_DOTS = 100

# These place a cluster's name. The distances are shares of the map's extent.
_N_DOTS_FOR_LABEL = 300
_DENSITY_RADIUS = 0.06
_ISLAND_RADIUS = 0.08
_LABEL_CLEARANCE = 0.02


@dataclass(frozen=True)
class MapColouring:
    """A MapColouring puts each document in a named group, and gives each group a colour."""

    group_of_document: Array
    """(documents,) An index into `names` and `colours`."""
    names: list[str]
    colours: list[str]
    has_legend: bool = False
    """Whether the groups are named in a legend. Clusters are named on the map instead."""

    @classmethod
    def from_clusters(cls, clustering: Clustering, top_words: list[list[str]]) -> "MapColouring":
        """Colour each document by its main cluster; before there are seeds, all have one colour.

        An unseeded cluster's name says little, so two of its `top_words` are added to it.
        """
        names = []
        for position, (name, words) in enumerate(zip(clustering.names, top_words, strict=True)):
            is_unseeded = position >= len(clustering.seeds)
            names.append(f"{name} ({', '.join(words[:2])})" if is_unseeded and words else name)
        if not clustering.seeds.clusters:
            return cls(clustering.assignment.cluster, clustering.names, [_UNASSIGNED_COLOUR])
        return cls(clustering.assignment.cluster, names, pick_cluster_colours(clustering))

    @classmethod
    def from_row_groups(cls, tally: Tally, group_of_row: pd.Series) -> "MapColouring":
        """Colour each document by the value that its row has in one of the user's columns.

        A text that stands in several of the tally's rows takes the colour of the first.
        """
        clustering = tally.clustering
        codes, names = pd.factorize(group_of_row, sort=True)
        # The last write to an index wins, so the rows go in reverse.
        rows = np.flatnonzero(tally.counted_rows)[::-1]
        group_of_document = np.zeros(len(clustering.assignment), int)
        group_of_document[clustering.document_of_row[rows]] = codes[rows]
        return cls(
            group_of_document,
            names=[str(name) for name in names],
            colours=[PALETTE[group % len(PALETTE)] for group in range(len(names))],
            has_legend=True,
        )


@dataclass(frozen=True)
class MapLabel:
    """A MapLabel is a text that is written at one point of the map."""

    point: Array
    """(2 or 3,) In the map's coordinates."""
    text: str
    colour: str = MUTED[0]
    """The colour of its border."""
    is_bold: bool = False


@dataclass(frozen=True)
class MapLayer:
    """A MapLayer is a set of dots that are drawn alike."""

    documents: Array
    """The indices of its documents."""
    colour: str
    dot_size: float
    name: str | None
    """The group's name; None for the dimmed dots, which show nothing on hovering."""


@dataclass(frozen=True)
class MapScene:
    """A MapScene holds all that is needed to draw one map, apart from the documents' texts."""

    coordinates: Array
    """(documents, 2 or 3)"""
    colouring: MapColouring
    labels: list[MapLabel]
    highlighted: Array | None = None
    """(documents,) A mask; the other documents are dimmed. None dims nothing."""

    @property
    def layers(self) -> list[MapLayer]:
        """Return the layers that have dots, from the bottom up: the dimmed, then each group."""
        colouring = self.colouring
        is_highlighted = self.highlighted
        if is_highlighted is None:
            is_highlighted = np.ones(len(self.coordinates), bool)
        highlighted = np.flatnonzero(is_highlighted)[:MAX_DOTS]
        dimmed = np.flatnonzero(~is_highlighted)[:MAX_DOTS]
        layers = [MapLayer(dimmed, DIMMED_COLOUR, _choose_dot_size(len(dimmed)), name=None)]

        # Clusters go in reverse, so that the seeded ones lie on top of the unseeded.
        groups = range(len(colouring.names))
        dot_size = _choose_dot_size(len(highlighted))
        for group in groups if colouring.has_legend else reversed(groups):
            colour = colouring.colours[group]
            if len(dimmed) and colour in MUTED:
                colour = INK  # Grey dots would be lost among the dimmed ones.
            members = highlighted[colouring.group_of_document[highlighted] == group]
            layers.append(MapLayer(members, colour, dot_size, name=colouring.names[group]))
        return [layer for layer in layers if len(layer.documents)]

    def to_canvas_data(self, texts: pa.Array) -> dict[str, Any]:
        """Return the scene as JSON data for the app's canvas, with coordinates from 0 to 1.

        `texts` has every document's text, for hovering.
        """
        origin, extent = self.coordinates.min(axis=0), measure_extent(self.coordinates)

        def scale_points(points: Array) -> dict[str, Any]:
            scaled = ((points - origin) / extent).astype(float).round(4)
            return dict(zip("xy", scaled.T.tolist(), strict=True))

        def encode_layer(layer: MapLayer) -> dict[str, Any]:
            data = scale_points(self.coordinates[layer.documents])
            data |= {"name": layer.name, "colour": layer.colour, "size": layer.dot_size}
            if layer.name is None:
                return data | {"documents": [], "texts": []}
            hover_texts = _cut_hover_texts(texts.take(layer.documents))
            return data | {"documents": layer.documents.tolist(), "texts": hover_texts}

        def encode_label(label: MapLabel) -> dict[str, Any]:
            return scale_points(label.point) | {
                "text": shorten_text(label.text, _MAX_LABEL_LENGTH),
                "colour": label.colour,
                "bold": label.is_bold,
            }

        return {
            # By this fingerprint the canvas tells a new layout from a new colouring of the same.
            "map": str(hash(self.coordinates[:_N_FINGERPRINT_DOTS].tobytes())),
            "groups": [encode_layer(layer) for layer in self.layers],
            "has_legend": self.colouring.has_legend,
            "labels": [encode_label(label) for label in self.labels],
        }


def select_inside_lasso(coordinates: Array, lasso: list[list[float]]) -> Array:
    """Return the indices of the documents inside a lasso, given as the canvas's [x, y] points."""
    corners = np.array(lasso) * measure_extent(coordinates) + coordinates.min(axis=0)
    xs, ys = corners.T.tolist()
    return find_points_in_polygon(coordinates, xs, ys)


def measure_extent(coordinates: Array) -> Array:
    """Return the map's size along each axis. It is never 0, so it is safe to divide by."""
    return np.maximum(np.ptp(coordinates, axis=0), 1e-6)


def place_cluster_labels(
    clustering: Clustering, colouring: MapColouring, coordinates: Array
) -> list[MapLabel]:
    """Put each cluster's name just above the densest island of its dots; Other gets no label."""
    extent = measure_extent(coordinates)
    labels = []
    for position, name in enumerate(colouring.names[:-1]):
        dots = coordinates[clustering.assignment.cluster == position][:_N_DOTS_FOR_LABEL] / extent
        if not len(dots):
            continue
        n_neighbours = (cdist(dots, dots) < _DENSITY_RADIUS).sum(axis=1)
        densest = dots[n_neighbours.argmax()]
        island = dots[np.linalg.norm(dots - densest, axis=1) < _ISLAND_RADIUS]
        point = np.median(island, axis=0)
        point[1] = np.quantile(island[:, 1], 0.95) + _LABEL_CLEARANCE
        is_seeded = position < len(clustering.seeds)
        labels.append(
            MapLabel(point * extent, name, colouring.colours[position], is_bold=is_seeded)
        )
    return labels


def place_region_labels(regions: list[MapRegion]) -> list[MapLabel]:
    """Label each region of a map that has no clusters yet with its typical words, at its centre."""
    return [MapLabel(region.centre, ", ".join(region.words)) for region in regions]


def _choose_dot_size(n_dots: int) -> float:
    """Return a size from 3 to 9 pixels, which shrinks as the map gets more crowded."""
    return float(np.clip(11 - 1.75 * np.log10(max(n_dots, 1)), 3, 9))


def _cut_hover_texts(texts: pa.Array) -> list[str]:
    """Return the opening of each text, with an ellipsis after a long one."""
    openings = pc.utf8_slice_codeunits(texts, 0, _MAX_HOVER_LENGTH + 1)
    are_long = pc.greater(pc.utf8_length(openings), _MAX_HOVER_LENGTH).to_pylist()
    return [
        opening + "…" if is_long else opening
        for opening, is_long in zip(openings.to_pylist(), are_long, strict=True)
    ]
