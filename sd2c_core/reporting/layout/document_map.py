"""Lay out the map of the documents: its dots as one picture, and the clusters' names as text."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from sd2c_core.base.arrays import Array
from sd2c_core.findings import ReportEvidence
from sd2c_core.reporting.colours import INK, MUTED, make_legible, pick_seeded_colours
from sd2c_core.reporting.layout.shapes import Block, Box, Paragraph, Picture, Shape, Stroke, Text
from sd2c_core.reporting.layout.style import MIN_MARK_CONTRAST, Style
from sd2c_core.reporting.layout.text_fit import choose_size
from sd2c_core.reporting.map_scene import (
    DIMMED_COLOUR,
    MapColouring,
    MapLabel,
    MapScene,
    measure_extent,
    place_cluster_labels,
)

_PIXELS_PER_POINT = 2
_OVERSAMPLING = 2
"""Pillow draws no smooth edges, so the dots are drawn this much larger and then scaled down."""
_MARGIN, _LABEL_PADDING, _SWATCH_WIDTH = 16, 4, 4
_MAX_LABEL_WIDTH = 220
_MAX_COVERED_SHARE = 0.2
"""The names together may cover this share of the map."""
_N_PLACES = 40
"""A name may stand at this many places along each side of the map."""


def build_audience_scene(evidence: ReportEvidence) -> MapScene:
    """Return the run's map for an audience, with only the user's own clusters named on it.

    The other clusters are all Other to an audience, and a key in a corner says so. What the filter
    leaves out is dimmed.
    """
    run, passes_filter = evidence.run, evidence.tally.copies > 0
    assert run.coordinates is not None
    n_seeded = len(run.seeds)
    colouring = MapColouring(
        group_of_document=np.minimum(run.assignment.cluster, n_seeded),
        names=[*map(evidence.redact, run.seeds.names), "Other"],
        colours=[*pick_seeded_colours(run.seeds), MUTED[0]],
    )
    labels = place_cluster_labels(run, colouring, run.coordinates)
    scene = MapScene(run.coordinates, colouring, labels, highlighted=passes_filter)
    corner = run.coordinates.min(axis=0)
    keys = [
        MapLabel(corner, layer.name or "Not counted here", layer.colour)
        for layer in scene.layers
        if layer.name is None or colouring.group_of_document[layer.documents[0]] == n_seeded
    ]
    return replace(scene, labels=[*keys, *labels])


def locate_points(points: Array, scene: MapScene, box: Box) -> Array:
    """Return where the (points, 2) map coordinates lie, measured from the box's top left corner."""
    shares = (points - scene.coordinates.min(axis=0)) / measure_extent(scene.coordinates)
    shares[:, 1] = 1 - shares[:, 1]
    return _MARGIN + shares * (np.array([box.width, box.height]) - 2 * _MARGIN)


def lay_out_map(scene: MapScene, box: Box, style: Style) -> list[Shape]:
    """Return the dots, and each cluster's name at the free place that is nearest to its dots."""

    def measure_covered(size: float) -> float:
        boxes = (_write_label(label, size, style)[1] for label in scene.labels)
        return sum(label_box.width * label_box.height for label_box in boxes)

    max_covered = _MAX_COVERED_SHARE * box.width * box.height
    size = choose_size(14, lambda size: measure_covered(size) <= max_covered)
    pointers: list[Shape] = []
    names: list[Shape] = []
    taken: list[Box] = []
    for label in scene.labels:
        x, y = (locate_points(label.point[None], scene, box)[0] + (box.left, box.top)).tolist()
        paragraph, label_box = _write_label(label, size, style)
        wanted = replace(label_box, left=x - label_box.width / 2, top=y - label_box.height / 2)
        place = _find_free_place(wanted, box, taken)
        taken.append(place)
        colour = _adapt_colour(label.colour, style)
        nearest = min(max(x, place.left), place.right), min(max(y, place.top), place.bottom)
        if label.is_bold and nearest != (x, y):
            pointers.append(Stroke(nearest, (x, y), colour, width=1.25))
        names += [
            Block(place.trim(right=place.width - _SWATCH_WIDTH), colour),
            Text(place.trim(left=_SWATCH_WIDTH), [paragraph], "center", "middle", fill=style.card),
        ]
    picture = Picture(box, _draw_dots(scene, box, style), "A map on which similar texts lie close")
    return [picture, *pointers, *names]


def _write_label(label: MapLabel, size: float, style: Style) -> tuple[Paragraph, Box]:
    """Return a name's text, and a box of the size that it needs."""
    if label.is_bold:
        paragraph = Paragraph(label.text, size, style.ink, is_bold=True)
    else:
        paragraph = Paragraph(label.text, min(size, 11), style.quiet)
    unwrapped = style.ruler.measure_width(label.text, paragraph.size, paragraph.is_bold)
    width = min(unwrapped + 1, _MAX_LABEL_WIDTH)
    height = style.ruler.measure_height([paragraph], width) + _LABEL_PADDING
    return paragraph, Box(0, 0, width + 2 * _LABEL_PADDING + _SWATCH_WIDTH, height)


def _find_free_place(wanted: Box, bounds: Box, taken: list[Box]) -> Box:
    """Return the place in the bounds that is nearest to the wanted one, and overlaps the fewest."""

    def list_starts(start: float, first: float, last: float) -> Array:
        return np.append(np.linspace(first, last, _N_PLACES), np.clip(start, first, last))

    lefts, tops = np.meshgrid(
        list_starts(wanted.left, bounds.left, bounds.right - wanted.width),
        list_starts(wanted.top, bounds.top, bounds.bottom - wanted.height),
    )
    cost = np.hypot(lefts - wanted.left, tops - wanted.top)
    for other in taken:
        is_level = (tops < other.bottom + 2) & (other.top - 2 < tops + wanted.height)
        is_in_line = (lefts < other.right + 2) & (other.left - 2 < lefts + wanted.width)
        cost += (is_level & is_in_line) * (bounds.width + bounds.height)
    best = cost.argmin()
    return replace(wanted, left=float(lefts.flat[best]), top=float(tops.flat[best]))


def _adapt_colour(colour: str, style: Style) -> str:
    """Return the colour that has the same effect on the page's background as it has on white."""
    greys = {DIMMED_COLOUR: style.rule, MUTED[0]: style.resolve_colour("pale"), INK: style.ink}
    return greys.get(colour) or make_legible(colour, style.background, MIN_MARK_CONTRAST)


def _draw_dots(scene: MapScene, box: Box, style: Style) -> bytes:
    """Return the dots as a PNG image with a clear background."""
    zoom = _PIXELS_PER_POINT * _OVERSAMPLING
    image = Image.new("RGBA", (round(box.width * zoom), round(box.height * zoom)))
    canvas = ImageDraw.Draw(image)
    for layer in scene.layers:
        colour = _adapt_colour(layer.colour, style)
        radius = 0.4 * layer.dot_size * zoom
        for x, y in (zoom * locate_points(scene.coordinates[layer.documents], scene, box)).tolist():
            canvas.ellipse((x - radius, y - radius, x + radius, y + radius), fill=colour)
    content = io.BytesIO()
    image.reduce(_OVERSAMPLING).save(content, "PNG")
    return content.getvalue()
