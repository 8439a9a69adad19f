"""Open the documents behind a point, and have a language model write the points as sentences."""

from pages.shared.context import PageContext
from pages.shared.text import render_hint
from sd2c_core.findings import Deck, Line


def render_points_writer(context: PageContext, deck: Deck) -> None:
    """Offer to have a language model write each point of the deck as a sentence."""
    render_hint("Each point is a group of similar passages.")


def render_point_documents(context: PageContext, line: Line) -> None:
    """Render a point's text, which opens the documents behind it."""
    render_hint(line.text)
