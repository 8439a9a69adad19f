"""What a map shows: its dots by colour, and the names that are written on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.spatial.distance import cdist

from sd2c_core.analysis.examples import snippet
from sd2c_core.analysis.maps import inside_polygon
from sd2c_core.analysis.own_map import Region
from sd2c_core.analysis.tally import Tally
from sd2c_core.base.arrays import Array
from sd2c_core.models.run import Run
from sd2c_core.reporting.colours import INK, MUTED, PALETTE, colours_of
from sd2c_core.sorting.labelling import Labelling

MOST_DRAWN = 25_000
_DIMMED, _UNSORTED = "#E4E7EB", "#4D94C4"
_HOVER_LENGTH = 140


@dataclass(frozen=True)
class Colouring:
    group: Array
    names: list[str]
    colours: list[str]
    has_legend: bool = False

    @classmethod
    def by_cluster(cls, result: Labelling, top_words: list[list[str]]) -> "Colouring":
        """An unseeded cluster is known by its top words."""
        names = [
            f"{name} ({', '.join(words[:2])})" if at >= len(result.seeds) and words else name
            for at, (name, words) in enumerate(zip(result.names, top_words, strict=True))
        ]
        if not result.seeds.clusters:
            return cls(result.assignment.cluster, result.names, [_UNSORTED])
        return cls(result.assignment.cluster, names, colours_of(result))

    @classmethod
    def by_rows(cls, tally: Tally, groups: pd.Series) -> "Colouring":
        """A text that stands in several counted rows takes the colour of the first."""
        run = tally.result
        codes, names = pd.factorize(groups, sort=True)
        rows = np.flatnonzero(tally.counted_rows)[::-1]
        group = np.zeros(len(run.assignment), int)
        group[run.of_row[rows]] = codes[rows]
        return cls(
            group,
            [str(name) for name in names],
            [PALETTE[at % len(PALETTE)] for at in range(len(names))],
            has_legend=True,
        )


@dataclass(frozen=True)
class Label:
    spot: Array
    text: str
    colour: str = MUTED[0]
    is_bold: bool = False


@dataclass(frozen=True)
class Layer:
    documents: Array
    colour: str
    size: float
    name: str | None
    """None for the dimmed, which say nothing."""


@dataclass(frozen=True)
class Drawing:
    places: Array
    """(documents, 2 or 3)"""
    colouring: Colouring
    labels: list[Label]
    lit: Array | None = None
    """The other documents are dimmed."""

    @classmethod
    def of_run(cls, run: Run, lit: Array | None = None) -> "Drawing":
        assert run.coordinates is not None
        groups = Colouring.by_cluster(run, run.top_words)
        return cls(run.coordinates, groups, cluster_labels(run, groups, run.coordinates), lit)

    @property
    def layers(self) -> list[Layer]:
        """The lowest first: the dimmed, then the unseeded. Among the dimmed, grey is ink."""
        groups = self.colouring
        lit = np.ones(len(self.places), bool) if self.lit is None else self.lit
        drawn, dimmed = np.flatnonzero(lit)[:MOST_DRAWN], np.flatnonzero(~lit)[:MOST_DRAWN]
        layers, order = [Layer(dimmed, _DIMMED, _size(dimmed), None)], range(len(groups.names))
        for at in order if groups.has_legend else reversed(order):
            colour = INK if len(dimmed) and groups.colours[at] in MUTED else groups.colours[at]
            own = drawn[groups.group[drawn] == at]
            layers.append(Layer(own, colour, _size(drawn), groups.names[at]))
        return [layer for layer in layers if len(layer.documents)]

    def for_canvas(self, texts: pa.Array | None) -> dict[str, Any]:
        """As JSON, with places from 0 to 1."""
        low, span = self.places.min(axis=0), span_of(self.places)

        def at(places: Array) -> dict[str, Any]:
            scaled = ((places - low) / span).astype(float).round(4)
            return dict(zip("xy", scaled.T.tolist(), strict=True))

        def group(layer: Layer) -> dict[str, Any]:
            said = layer.documents[: 0 if layer.name is None or texts is None else None]
            return {
                **at(self.places[layer.documents]),
                **{name: getattr(layer, name) for name in ("name", "colour", "size")},
                "documents": said.tolist(),
                "texts": [] if texts is None else _openings(texts.take(said)),
            }

        return {
            "map": str(hash(self.places[:100].tobytes())),
            "groups": list(map(group, self.layers)),
            "has_legend": self.colouring.has_legend,
            "labels": [
                {
                    **at(one.spot),
                    "text": snippet(one.text, 30),
                    "colour": one.colour,
                    "bold": one.is_bold,
                }
                for one in self.labels
            ],
        }


def inside_loop(places: Array, loop: list[list[float]]) -> Array:
    """For a loop that was drawn on the canvas."""
    corners = np.array(loop) * span_of(places) + places.min(axis=0)
    return inside_polygon(places, *corners.T.tolist())


def span_of(places: Array) -> Array:
    return np.maximum(np.ptp(places, axis=0), 1e-6)


def cluster_labels(result: Labelling, groups: Colouring, places: Array) -> list[Label]:
    """Each name just above its cluster's densest part."""
    span, labels = span_of(places), []
    for number, (name, colour) in enumerate(zip(groups.names[:-1], groups.colours, strict=False)):
        if len(own := places[result.assignment.cluster == number][:300] / span):
            crowding = (cdist(own, own) < 0.06).sum(axis=1)
            island = own[np.linalg.norm(own - own[crowding.argmax()], axis=1) < 0.08]
            spot = np.median(island, axis=0)
            spot[1] = np.quantile(island[:, 1], 0.95) + 0.02
            labels.append(Label(spot * span, name, colour, number < len(result.seeds)))
    return labels


def region_labels(regions: list[Region]) -> list[Label]:
    return [Label(region.middle, ", ".join(region.words)) for region in regions]


def _size(among: Array) -> float:
    return float(np.clip(11 - 1.75 * np.log10(max(len(among), 1)), 3, 9))


def _openings(texts: pa.Array) -> list[str]:
    cut = pc.utf8_slice_codeunits(texts, 0, _HOVER_LENGTH + 1)
    is_cut = pc.greater(pc.utf8_length(cut), _HOVER_LENGTH).to_pylist()
    return [text + "…" * longer for text, longer in zip(cut.to_pylist(), is_cut, strict=True)]
