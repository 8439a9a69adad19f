"""The findings of the chosen run, worked out once, and their charts and tables."""

from typing import Any

from pages.shared.place import Place
from pages.shared.text import Html, block, span
from pages.shared.widgets import chart
from sd2c_core.findings.deck import Deck
from sd2c_core.findings.quotes import Quote
from sd2c_core.findings.slides import Chart, Grid
from sd2c_core.reporting.charts import chart_figure, grid_html
from sd2c_core.reporting.colours import colours_of


def current_deck(place: Place) -> Deck:
    result, job = place.result, place.work.tone_reading()
    stored = place.study.seed_set, place.collection.about, job and (job.id, job.status().state)
    source = result.run.id, result.tally.row_filter, result.tally.mentions, stored
    return place.tab.remembered("deck", source, lambda: Deck(result.evidence))


def draw(deck: Deck, drawn: Chart, key: str, font: int = 13, **more: Any) -> None:
    figure = chart_figure(drawn, colours_of(deck.evidence.run))
    chart(figure.update_layout(font_size=font), key, **more)


def grid(cells: Grid) -> Html:
    return Html(grid_html(cells))


def quoted_text(quote: Quote) -> Html:
    return block("quoted", f"“{quote.text}” ", span("quiet", quote.source))
