"""Decide where each slide of a briefing stands, and apply the user's edits to the slides.

A slide's *place* is the briefing itself ("main"), its appendix, or nowhere ("out"). The default
places do not depend on the user's choices, so dropping one slide never brings in another.
"""

import hashlib
import re
from dataclasses import replace

from sd2c_core.findings.overview_slides import LEAD_KEY, MAP_KEY, SIZES_KEY
from sd2c_core.findings.report_options import OwnSlide, Place, ReportOptions
from sd2c_core.findings.slides import Chart, Line, Lines, Panel, Slide

MAX_MAIN_SLIDES = 8
"""By default, the briefing has at most this many slides, with its cover."""
_MIN_MAIN_THEMES, _MAX_MAIN_THEMES = 3, 4
_MAX_THEMES = 10
"""By default, so many clusters have a slide, in the briefing or in its appendix."""
_BULLET = re.compile(r"^[-*•]\s+")


def find_leading_finding(findings: list[Slide]) -> Slide | None:
    """Return the finding that opens a briefing without tone: the first that says what to act on."""
    return next((slide for slide in findings if slide.place == "main" and slide.subjects), None)


def arrange_by_default(
    overview: list[Slide],
    themes: list[Slide],
    n_top_themes: int,
    n_large_themes: int,
    findings: list[Slide],
) -> list[Slide]:
    """Give the slides their default places, and return them in reading order.

    `overview` has the lead, if there is one, the sizes and the map. The first `n_top_themes` of the
    themes may be in the briefing, and the first `n_large_themes` in its appendix. A finding's place
    "main" says that it is worth a place if there is room.
    """
    by_key = {slide.key: replace(slide, place="main") for slide in overview}
    if LEAD_KEY not in by_key and (leading := find_leading_finding(findings)):
        by_key[LEAD_KEY] = leading
        findings = [finding for finding in findings if finding is not leading]
    n_free = MAX_MAIN_SLIDES - 1 - len(by_key)
    worthy = [finding for finding in findings if finding.place == "main"]
    n_findings = min(len(worthy), n_free - min(n_top_themes, _MIN_MAIN_THEMES))
    n_themes = min(n_top_themes, n_free - n_findings, _MAX_MAIN_THEMES)

    def place_theme(rank: int) -> Place:
        if rank < n_themes:
            return "main"
        return "appendix" if rank < min(n_large_themes, _MAX_THEMES) else "out"

    demoted = {finding.key for finding in worthy[n_findings:]}
    # The first three slides must say what to act on, so a theme follows the first overview.
    opening = by_key.pop(LEAD_KEY if LEAD_KEY in by_key else SIZES_KEY)
    map_slide = by_key.pop(MAP_KEY)
    return [
        opening,
        *(replace(theme, place=place_theme(rank)) for rank, theme in enumerate(themes)),
        *by_key.values(),
        *(replace(f, place="appendix") if f.key in demoted else f for f in findings),
        map_slide,
    ]


def build_own_slide(key: str, own: OwnSlide) -> Slide:
    """Return a slide of the user's own text, with an item for each of its lines."""
    texts = (_BULLET.sub("", line.strip()) for line in own.text.splitlines())
    lines = [Line(text) for text in texts if text]
    return Slide(own.title, panels=[Panel(Lines(lines))] if lines else [], key=key, place="main")


def apply_places(slides: list[Slide], options: ReportOptions, wanted_keys: set[str]) -> list[Slide]:
    """Give the slides the user's places, comments and order.

    A slide that would be left out stands in the appendix if it has a comment or a `wanted` key.
    """
    placed = []
    for slide in slides:
        comment = options.comments.get(slide.key, "")
        is_wanted = slide.place != "out" or bool(comment) or slide.key in wanted_keys
        default: Place = "main" if slide.place == "main" else "appendix"
        if not options.chosen.get(slide.key, is_wanted):
            default = "out"
        placed.append(replace(slide, place=options.places.get(slide.key, default), comment=comment))
    # The ordered slides swap among their own positions, so that a new one stands where it would.
    by_key = {slide.key: slide for slide in placed}
    ordered = (by_key[key] for key in dict.fromkeys(options.order) if key in by_key)
    return [next(ordered) if slide.key in options.order else slide for slide in placed]


def hash_figures(slide: Slide) -> str:
    """Hash what a slide claims before any edit: its title, its key figures and its charts."""
    charts = [panel.content for panel in slide.panels if isinstance(panel.content, Chart)]
    shown = [
        (chart.labels, series.texts or [f"{value or 0:.1%}" for value in series.values])
        for chart in charts
        for series in chart.series
    ]
    # The numbers and the quoted names stay the same when the audience's words are changed.
    text = " ".join([slide.title, *(f"{f.value} {f.caption}" for f in slide.figures)])
    claims = re.findall(r"\d[\d.,]*|“.*?”", text)
    return hashlib.blake2b(repr((claims, shown)).encode(), digest_size=8).hexdigest()
