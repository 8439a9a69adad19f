"""A cluster keeps its colour on every page and in every run."""

from sd2c_core.seeds.clusters import COLOURS, Cluster
from sd2c_core.sorting.labelling import Labelling

# Okabe and Ito's colours, then Paul Tol's: both are made for colour-blind readers. No palette
# keeps twenty apart, so names are always written beside colours.
PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#332288",
    "#999933",
    "#882255",
    "#44AA99",
    "#AA4499",
    "#117733",
    "#EE6677",
    "#664411",
    "#DDCC33",
    "#004488",
    "#6699CC",
    "#994455",
    "#EE99AA",
    "#222255",
)
MUTED = ("#B4B9C1", "#C9C4BA", "#A5ADB3", "#CFD3D8")
INK = "#1F2933"


def colour_of(cluster: Cluster) -> str:
    return PALETTE[cluster.key % COLOURS]


def colours_of(result: Labelling) -> list[str]:
    unseeded = range(len(result.names) - len(result.seeds))
    return [*map(colour_of, result.seeds.clusters), *(MUTED[at % len(MUTED)] for at in unseeded)]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
