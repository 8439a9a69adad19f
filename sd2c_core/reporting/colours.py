"""Pick the colours of clusters and charts, as "#RRGGBB".

A *seeded* cluster, one that the user defined, takes its colour from its key, a number that never
changes. So it keeps that colour on every page and in every run. The other clusters are grey.
"""

from itertools import cycle

from sd2c_core.assignment import Clustering
from sd2c_core.seeds import PALETTE_SIZE, Seeds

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
"""The greys of the unseeded clusters."""
INK = "#1F2933"
"""The colour of text."""
WHITE, BLACK = "#FFFFFF", "#000000"
ROLE_COLOURS = {
    "pale": "#B4B9C1",
    "accent": "#0072B2",
    "positive": "#00876C",
    "negative": "#D55E00",
}
"""The colours of bars and lines that stand for something other than a cluster."""
_CHILD_SHADES = (0.3, -0.35, 0.55, -0.6, 0.12, 0.7, -0.18, 0.43)
"""How much lighter (+) or darker (-) than its parent the first child is, the second, and so on."""
_HOTTEST = "#6BB6E3"
"""The strongest background of a table's cell. It is pale enough for dark text."""


def pick_seeded_colours(seeds: Seeds) -> list[str]:
    """Return the colour of each seeded cluster, in order. A child is a shade of its parent."""
    colours = [PALETTE[cluster.key % PALETTE_SIZE] for cluster in seeds.clusters]
    for parent, children in reversed(seeds.children.items()):  # This is from the top down.
        for child, shade in zip(children, cycle(_CHILD_SHADES)):
            colours[child] = shade_colour(colours[parent], shade)
    return colours


def pick_cluster_colours(clustering: Clustering) -> list[str]:
    """Return the colour of every cluster of a result: the seeded ones, and then the unseeded."""
    n_unseeded = len(clustering.names) - len(clustering.seeds)
    greys = [MUTED[index % len(MUTED)] for index in range(n_unseeded)]
    return [*pick_seeded_colours(clustering.seeds), *greys]


def pick_heat_colour(heat: float) -> str:
    """Return the background of a table's cell, from white at heat 0 to light blue at heat 1."""
    return shade_colour(_HOTTEST, max(1 - heat, 1e-9))


def shade_colour(colour: str, shade: float) -> str:
    """Mix a colour with white (a shade up to 1) or with black (a shade down to -1)."""
    return mix_colours(colour, WHITE if shade > 0 else BLACK, abs(shade))


def mix_colours(colour: str, other: str, share: float) -> str:
    """Return the colour with a share, from 0 to 1, of the other mixed in."""
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    mixed = bytes(round(own + share * (added - own)) for own, added in channels)
    return "#" + mixed.hex().upper()


def measure_contrast(colour: str, other: str) -> float:
    """Return the contrast ratio of two colours as WCAG defines it, from 1 to 21."""
    darker, lighter = sorted(map(_measure_luminance, (colour, other)))
    return (lighter + 0.05) / (darker + 0.05)


def make_legible(colour: str, background: str, min_contrast: float) -> str:
    """Return the colour, mixed with as little black or white as gives it this contrast."""
    extreme = max((BLACK, WHITE), key=lambda extreme: measure_contrast(extreme, background))
    mixes = (mix_colours(colour, extreme, step / 20) for step in range(20))
    return next(
        (mix for mix in mixes if measure_contrast(mix, background) >= min_contrast), extreme
    )


def make_translucent(colour: str, opacity: float) -> str:
    """Return the colour as a CSS rgba() value, with an opacity from 0 to 1."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def _measure_luminance(colour: str) -> float:
    red, green, blue = (
        level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4
        for level in (channel / 255 for channel in bytes.fromhex(colour[1:]))
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
