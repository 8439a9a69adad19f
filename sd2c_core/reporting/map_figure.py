"""The map, in WebGL, with the clusters' names written on it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pyarrow as pa

from sd2c_core.analysis.examples import snippet
from sd2c_core.analysis.tally import Tally
from sd2c_core.base.arrays import Array
from sd2c_core.models.run import Run
from sd2c_core.reporting.colours import INK, PALETTE, colours_of
from sd2c_core.reporting.figures import plain, styled

MOST_DRAWN = 25_000
_DIMMED = "#E4E7EB"


def display_names(run: Run) -> list[str]:
    """An unseeded cluster is known by its top words."""
    return [
        f"{name} ({', '.join(words[:2])})" if at >= len(run.seeds) and words else name
        for at, (name, words) in enumerate(zip(run.names, run.top_words, strict=True))
    ]


@dataclass(frozen=True)
class Colouring:
    group: Array
    names: list[str]
    colours: list[str]

    @classmethod
    def by_cluster(cls, run: Run) -> "Colouring":
        return cls(run.assignment.cluster, display_names(run), colours_of(run))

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
        )


def map_figure(
    run: Run,
    texts: pa.Array | None,
    coordinates: Array | None = None,
    colouring: Colouring | None = None,
    lit: Array | None = None,
    height: int = 620,
) -> go.Figure:
    """Documents outside `lit` are grey. `texts` are for hovering."""
    places = run.coordinates if coordinates is None else coordinates
    assert places is not None
    groups, solid = colouring or Colouring.by_cluster(run), places.shape[1] == 3
    lit = np.ones(len(places), bool) if lit is None else lit
    drawn = np.flatnonzero(lit)[:MOST_DRAWN]
    size = float(np.clip(11 - 1.75 * np.log10(max(len(drawn), 1)), 3, 9)) * (0.6 if solid else 1)
    scatter = go.Scatter3d if solid else go.Scattergl

    def dots(rows: Array, colour: str, **more: object) -> object:
        axes = dict(zip("xyz", places[rows].T, strict=False))
        return scatter(
            **axes, mode="markers", marker={"color": colour, "size": size, "opacity": 0.75}, **more
        )

    traces = []
    if len(dimmed := np.flatnonzero(~lit)[:MOST_DRAWN]):
        traces.append(dots(dimmed, _DIMMED, hoverinfo="skip", showlegend=False))
    order = range(len(groups.names))
    for number in order if colouring else reversed(order):  # unseeded clusters lie underneath
        if len(rows := drawn[groups.group[drawn] == number]):
            hover = (
                [_hover(text) for text in texts.take(rows).to_pylist()]
                if texts is not None
                else None
            )
            said = "" if hover is None else "<br>%{text}"
            traces.append(
                dots(
                    rows,
                    groups.colours[number],
                    name=plain(groups.names[number]),
                    text=hover,
                    customdata=rows.astype(np.int32),
                    hovertemplate=f"<b>%{{fullData.name}}</b>{said}<extra></extra>",
                )
            )

    hidden, labels = {"visible": False}, _labels(run, places)
    figure = styled(
        go.Figure(traces),
        height,
        showlegend=colouring is not None,
        legend_itemsizing="constant",
        hoverlabel={"bgcolor": "white", "align": "left", "font_color": INK},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )
    if solid:
        return figure.update_layout(
            scene={"xaxis": hidden, "yaxis": hidden, "zaxis": hidden, "annotations": labels}
        )
    return figure.update_layout(xaxis=hidden, yaxis=hidden, annotations=labels)


def _hover(text: str) -> str:
    short = snippet(text, 120)
    if len(short) <= 64:
        return plain(short)
    cut = max(short.rfind(" ", 30, 64), 0) or 60
    return f"{plain(short[:cut])}<br>{plain(short[cut:].lstrip())}"


def _labels(run: Run, places: Array) -> list[dict[str, object]]:
    """Each name just above its cluster's densest part, or higher if an earlier name is there."""
    span = np.maximum(np.ptp(places, axis=0), 1e-6)
    labels, taken = [], list[tuple[Array, int]]()
    for number, (name, colour) in enumerate(zip(display_names(run), colours_of(run), strict=True)):
        own = places[run.assignment.cluster == number][:400] / span
        if not len(own) or (number == len(run.names) - 1):
            continue
        crowding = (np.linalg.norm(own[:, None] - own, axis=2) < 0.06).sum(axis=1)
        spot, name = own[crowding.argmax()], snippet(name, 34)
        island = own[np.linalg.norm(own - spot, axis=1) < 0.08]
        spot = np.median(island, axis=0)
        spot[1] = np.quantile(island[:, 1], 0.95) + 0.02
        while any(
            abs(spot[1] - o[1]) < 0.04 and abs(spot[0] - o[0]) < 0.0048 * (len(name) + n + 4)
            for o, n in taken
        ):
            spot[1] += 0.01
        taken.append((spot, len(name)))
        seeded = number < len(run.seeds)
        labels.append(
            {
                **dict(zip("xyz", (spot * span).tolist(), strict=False)),
                "showarrow": False,
                "text": f"<b>{plain(name)}</b>" if seeded else plain(name),
                "bgcolor": "rgba(255,255,255,0.88)",
                "bordercolor": colour,
                "borderpad": 2,
                "font": {"size": 13 if seeded else 11, "color": INK if seeded else "#616E7C"},
            }
        )
    return labels
