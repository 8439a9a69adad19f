"""One slide."""

from pages.shared.dots import dots
from pages.shared.maps import follow_map
from pages.shared.place import Place
from pages.shared.telling import draw, grid, quoted_text
from pages.shared.text import block, show, tag
from sd2c_core.findings.deck import Deck
from sd2c_core.findings.slides import Slide
from sd2c_core.models.run import MapOptions
from sd2c_core.reporting.drawing import Drawing


def show_slide(deck: Deck, slide: Slide) -> None:
    show(tag("h2", slide.title))
    if slide.chart:
        draw(deck, slide.chart, "slide", font=17, height="stretch")
    else:
        lines = tag("ul", *(tag("li", line) for line in slide.lines)) if slide.lines else ""
        show(
            block(
                "body",
                lines,
                grid(slide.grid) if slide.grid else "",
                *map(quoted_text, slide.quotes),
            )
        )
    show(block("comment", slide.comment), block("detail", slide.detail))


def show_map(place: Place) -> None:
    result = place.result
    show(tag("h2", "The map"))
    follow_map(place, MapOptions())
    drawing = Drawing.of_run(result.run, result.found())
    source = result.run.id, result.run.map_kind, result.tally.row_filter
    dots(source, lambda: drawing.for_canvas(None), "stretch")
    show(block("detail", "Each dot is a document. Training pulls each cluster together."))
