"""The map, in WebGL, with the clusters' names written on it."""

from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pyarrow as pa
from scipy.spatial.distance import cdist

from sd2c_core.analysis.examples import snippet
from sd2c_core.analysis.own_map import Region
from sd2c_core.analysis.tally import Tally
from sd2c_core.base.arrays import Array
from sd2c_core.models.run import Run
from sd2c_core.reporting.colours import INK, MUTED, PALETTE, colours_of
from sd2c_core.reporting.figures import LOOK, plain
from sd2c_core.sorting.labelling import Labelling

MOST_DRAWN = 25_000
_DIMMED, _UNSORTED = "#E4E7EB", "#4D94C4"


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


def run_figure(
    run: Run, texts: pa.Array | None, lit: Array | None = None, height: int = 620
) -> go.Figure:
    assert run.coordinates is not None
    groups = Colouring.by_cluster(run, run.top_words)
    labels = cluster_labels(run, groups, run.coordinates)
    return map_figure(run.coordinates, groups, labels, texts, lit).update_layout(height=height)


def map_figure(
    places: Array,
    groups: Colouring,
    labels: list[Label],
    texts: pa.Array | None,
    lit: Array | None = None,
    pixels: int = 900,
) -> go.Figure:
    """Documents outside `lit` are pale. `texts` are for hovering; `pixels` is about its width."""
    solid = places.shape[1] == 3
    lit = np.ones(len(places), bool) if lit is None else lit
    drawn, dimmed = np.flatnonzero(lit)[:MOST_DRAWN], np.flatnonzero(~lit)[:MOST_DRAWN]

    def dots(rows: Array, colour: str, among: Array, **more: object) -> dict[str, object]:
        size = np.clip(11 - 1.75 * np.log10(max(len(among), 1)), 3, 9) * (0.6 if solid else 1)
        return {
            "type": "scatter3d" if solid else "scattergl",
            **dict(zip("xyz", places[rows].T, strict=False)),
            "mode": "markers",
            "marker": {"color": colour, "size": float(size), "opacity": 0.75},
            **more,
        }

    traces = []
    if len(dimmed):
        traces.append(dots(dimmed, _DIMMED, dimmed, hoverinfo="skip", showlegend=False))
    order = range(len(groups.names))
    for number in order if groups.has_legend else reversed(order):  # the unseeded lie underneath
        if len(rows := drawn[groups.group[drawn] == number]):
            colour = groups.colours[number]
            hover = None if texts is None else list(map(_hover, texts.take(rows).to_pylist()))
            said = "" if hover is None else "<br>%{text}"
            traces.append(
                dots(
                    rows,
                    INK if len(dimmed) and colour in MUTED else colour,
                    drawn,
                    name=plain(groups.names[number]),
                    text=hover,
                    customdata=rows.astype(np.int32),
                    hovertemplate=f"<b>%{{fullData.name}}</b>{said}<extra></extra>",
                )
            )

    hidden, notes = {"visible": False}, _annotations(labels, places, pixels)
    flat = {"xaxis": hidden, "yaxis": hidden, "annotations": notes}
    layout = {
        **LOOK,
        "template": "none",
        "showlegend": groups.has_legend,
        "legend": {"itemsizing": "constant"},
        "hoverlabel": {"bgcolor": "white", "align": "left", "font": {"color": INK}},
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        **({"scene": {**flat, "zaxis": hidden}} if solid else flat),
    }
    return go.Figure(traces, layout)


def cluster_labels(result: Labelling, groups: Colouring, places: Array) -> list[Label]:
    """Each name just above its cluster's densest part."""
    span, labels = _span(places), []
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


def _hover(text: str) -> str:
    short = snippet(text, 120)
    if len(short) <= 64:
        return plain(short)
    cut = max(short.rfind(" ", 30, 64), 0) or 60
    return f"{plain(short[:cut])}<br>{plain(short[cut:].lstrip())}"


def _span(places: Array) -> Array:
    return np.maximum(np.ptp(places, axis=0), 1e-6)


def _annotations(labels: list[Label], places: Array, pixels: int) -> list[dict[str, object]]:
    """A label moves up or down to the nearest place that no earlier one has taken."""
    span, size = _span(places), 13 if pixels / max(len(labels), 1) > 36 else 11
    notes, taken = [], list[tuple[Array, float]]()
    for label in labels:
        text = snippet(label.text, 34 if size == 13 else 24)
        half_width = (0.27 * size * len(text) + 6) / pixels
        for step in count():
            spot = label.spot / span
            spot[1] += 0.005 * step * (-1) ** step
            if not any(
                abs(spot[1] - at[1]) < 0.003 * size and abs(spot[0] - at[0]) < half_width + half
                for at, half in taken
            ):
                break
        taken.append((spot, half_width))
        notes.append(
            {
                **dict(zip("xyz", (spot * span).tolist(), strict=False)),
                "showarrow": False,
                "text": f"<b>{plain(text)}</b>" if label.is_bold else plain(text),
                "bgcolor": "rgba(255,255,255,0.85)",
                "bordercolor": label.colour,
                "borderpad": 1,
                "font": {"size": size if label.is_bold else 12 if size == 13 else 11, "color": INK},
            }
        )
    return notes
