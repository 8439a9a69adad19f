"""Put a run's findings together as a briefing: a few slides to send, and an appendix.

The app's pages, the HTML report and the PowerPoint file all draw one Deck, so they say the same.
Every text leaves it through `ReportEvidence.redact`. A *finding* is a slide that the user can
retitle, move or leave out. A *run* is one trained clustering, and a *pinned* quote is one that the
user chose.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from sd2c_core.base.errors import pluralise
from sd2c_core.counting import SMALL_BASE
from sd2c_core.findings.appendix import (
    build_fixed_appendix,
    list_method_lines,
    split_evenly,
)
from sd2c_core.findings.arrangement import (
    apply_places,
    arrange_by_default,
    build_own_slide,
    find_leading_finding,
    hash_figures,
)
from sd2c_core.findings.evidence import ReportEvidence
from sd2c_core.findings.overview_slides import (
    build_cover,
    build_lead,
    build_map_slide,
    build_sizes_slide,
    describe_scope,
    describe_trust,
)
from sd2c_core.findings.phrases import shorten_name
from sd2c_core.findings.quotes import Quote
from sd2c_core.findings.report_options import TextPolicy
from sd2c_core.findings.sentences import build_findings
from sd2c_core.findings.slides import KeyFigure, Line, Panel, Quotes, Slide, map_texts
from sd2c_core.findings.theme_slides import choose_focuses, fill_theme_slide, outline_theme_slide
from sd2c_core.inspection import search_documents, shorten_text
from sd2c_core.seeds import parse_words

_MAX_QUERY_LENGTH = 60
_QUOTES_BESIDE_POINTS, _QUOTES_PER_SLIDE = 2, 3
_QUESTION_WORDING = re.compile(r"(?i)^\s*(?:what|how) about\s+|[?\s]+$")
"""The words around X in "What about X?"."""


@dataclass(frozen=True)
class Deck:
    """A Deck arranges what is known about one run as slides, without drawing them."""

    evidence: ReportEvidence
    """The run, its counts, the tables made from them, and the user's choices about the report."""
    text_policy: TextPolicy | None = None
    """None takes the user's stored choice."""

    @property
    def policy(self) -> TextPolicy:
        """Return how much of the documents' text the deck may hold."""
        return self.text_policy or self.evidence.options.text_policy

    @cached_property
    def slides(self) -> list[Slide]:
        """Return the briefing without its appendix, beginning with the cover."""
        slides = [finding for finding in self.all_findings if finding.place == "main"]
        # How far the counts can be trusted is said once, where the first of them stands.
        own_keys = self.evidence.options.own_slides
        first = next((i for i, slide in enumerate(slides, 1) if slide.key not in own_keys), 0)
        slides = [self._redact(build_cover(self.evidence)), *slides]
        trust = self.evidence.redact(describe_trust(self.evidence))
        slides[first] = replace(slides[first], detail=f"{trust} {slides[first].detail}".strip())
        return [part for slide in slides for part in _split_off_quotes(slide)]

    @cached_property
    def appendix(self) -> list[Slide]:
        """Return the slides after the briefing, or none if the user leaves them out."""
        if not self.evidence.options.has_appendix:
            return []
        slides, sentences = [], []
        for finding in (finding for finding in self.all_findings if finding.place == "appendix"):
            if finding.panels or finding.figures or finding.comment:
                slides += _split_off_quotes(finding)
            else:
                sentences.append(Line(finding.title, note=finding.detail))
        return [*slides, *map(self._redact, build_fixed_appendix(self.evidence, sentences))]

    @cached_property
    def footer(self) -> str:
        """Return the line under every slide, which says what was counted."""
        return self.evidence.redact(describe_scope(self.evidence))

    @property
    def method_lines(self) -> list[str]:
        """Return sentences that explain the counting and the tests that this deck uses."""
        return list(map(self.evidence.redact, list_method_lines(self.evidence)))

    @cached_property
    def all_findings(self) -> list[Slide]:
        """Return every slide that the user is offered, in order, with its place and its title."""
        titles = self.evidence.options.titles
        return [
            self._redact(
                replace(slide, title=titles[slide.key].text) if slide.key in titles else slide
            )
            for slide in self._unedited_findings
        ]

    @property
    def chosen_findings(self) -> list[Slide]:
        """Return the findings that stand in the briefing or in its appendix."""
        return [finding for finding in self.all_findings if finding.place != "out"]

    @cached_property
    def figure_hashes(self) -> dict[str, str]:
        """Return, by a slide's key, the hash of its figures, to be stored with an edited title."""
        return {slide.key: hash_figures(slide) for slide in self._unedited_findings}

    @property
    def stale_titles(self) -> dict[str, str]:
        """Return SD2C's present title, by key, for each edited one whose figures have changed."""
        titles = self.evidence.options.titles
        return {
            slide.key: self.evidence.redact(slide.title)
            for slide in self._unedited_findings
            if slide.key in titles
            and slide.place != "out"
            and titles[slide.key].figures != self.figure_hashes[slide.key]
        }

    @property
    def lost_texts(self) -> list[str]:
        """Return the user's titles and comments whose findings this run, or this filter, lacks."""
        options = self.evidence.options
        titles = [(key, title.text) for key, title in options.titles.items()]
        return [
            text
            for key, text in [*titles, *options.comments.items()]
            if text and key not in self.figure_hashes and options.places.get(key) != "out"
        ]

    @cached_property
    def quotes_by_position(self) -> dict[int, list[Quote]]:
        """Return the quotes of each cluster that has a slide. None is used twice."""
        return self.evidence.quote_picker.pick_for_clusters(self.focus_by_position)

    @cached_property
    def shown_themes(self) -> dict[str, int]:
        """Return the position of each cluster that has a slide, by that slide's key."""
        position_by_key = {slide.key: position for position, slide in self._theme_outlines.items()}
        shown = {slide.key for slide in self._outline if slide.place != "out"}
        return {key: position for key, position in position_by_key.items() if key in shown}

    @cached_property
    def focus_by_position(self) -> dict[int, int | None]:
        """Return, for each cluster that has a slide, the tone of its points, or None for all."""
        return {position: self._focuses[position] for position in self.shown_themes.values()}

    def build_search_slide(self, query: str) -> Slide:
        """Answer an audience's "What about X?" with a count of the words X, and a few quotes.

        If X is also a cluster's name or seed word, that cluster's size is given beside it.
        """
        evidence = self.evidence
        tally, words = evidence.tally, evidence.words
        query = _QUESTION_WORDING.sub("", query) or query
        is_match = search_documents(evidence.features.documents, query) & (tally.copies > 0)
        n_rows = int(tally.count_rows(is_match[:, None])[0])
        share = tally.compute_shares(is_match[:, None])[0]
        share_base = " of the people" if tally.design.survey.respondent else ""
        # A name is masked before it is cut, since half of it would not be found.
        shown_query = shorten_text(evidence.redact(query), _MAX_QUERY_LENGTH)
        title = (
            f"“{shown_query}” is in {pluralise(n_rows, words.document)} ({share:.1%}{share_base})."
        )
        detail = f"A count of these words, in any form, and not of a {words.cluster}."
        for size, cluster in zip(evidence.figures.sizes, evidence.run.seeds.clusters, strict=True):
            if query.casefold() in map(str.casefold, (cluster.name, *cluster.seed_words)):
                detail += (
                    f" The {words.cluster} “{shorten_name(cluster.name)}” has "
                    f"{size.to_rows().format(words.documents)}."
                )
        quotes = []
        if self.policy in ("all", "quotes"):
            quotes = evidence.quote_picker.pick_for_search(is_match, parse_words(query))
        if quotes:
            return self._redact(Slide(title, detail, [Panel(Quotes(quotes))]))
        figure = KeyFigure(f"{n_rows:,}", f"of {pluralise(tally.total, words.document)}")
        return self._redact(Slide(title, detail, figures=[figure]))

    @cached_property
    def _findings(self) -> list[Slide]:
        return build_findings(self.evidence)

    @cached_property
    def _focuses(self) -> dict[int, int | None]:
        leading = find_leading_finding(self._findings)
        return choose_focuses(self.evidence, subjects=leading.subjects if leading else ())

    @cached_property
    def _theme_outlines(self) -> dict[int, Slide]:
        return {
            position: outline_theme_slide(self.evidence, position, focus)
            for position, focus in self._focuses.items()
        }

    @cached_property
    def _outline(self) -> list[Slide]:
        """Return every slide in its place, but the clusters' slides with only their titles."""
        evidence, options = self.evidence, self.evidence.options
        sizes = evidence.figures.ranked_sizes
        overview = [build_lead(evidence), build_sizes_slide(evidence), build_map_slide(evidence)]
        slides = arrange_by_default(
            overview=[slide for slide in overview if slide],
            themes=list(self._theme_outlines.values()),
            n_top_themes=sum(size.count.n_rows > 0 for size in sizes),
            n_large_themes=sum(size.count.n_rows >= SMALL_BASE for size in sizes),
            findings=self._findings,
        )
        slides += [build_own_slide(key, own) for key, own in options.own_slides.items()]
        keys_with_pins = {
            slide.key
            for position, slide in self._theme_outlines.items()
            if "pinned"
            in options.quotes.get(evidence.run.seeds.clusters[position].key, {}).values()
        }
        return apply_places(slides, options, wanted_keys=keys_with_pins)

    @cached_property
    def _unedited_findings(self) -> list[Slide]:
        slides = []
        for slide in self._outline:
            if (position := self.shown_themes.get(slide.key)) is not None:
                slide = fill_theme_slide(
                    slide,
                    self.evidence,
                    position,
                    focus=self._focuses[position],
                    quotes=self._list_allowed_quotes(position),
                    policy=self.policy,
                )
            slides.append(slide)
        return slides

    def _list_allowed_quotes(self, position: int) -> list[Quote]:
        if self.policy == "none":
            return []
        quotes = self.quotes_by_position.get(position, [])
        return [quote for quote in quotes if quote.is_pinned or self.policy != "pinned"]

    def _redact(self, slide: Slide) -> Slide:
        return map_texts(slide, self.evidence.redact)


def _split_off_quotes(slide: Slide) -> list[Slide]:
    """Move the quotes that a slide has no room for, which the user pinned, to slides after it."""
    last = slide.panels[-1] if slide.panels else None
    if last is None or not isinstance(last.content, Quotes):
        return [slide]
    quotes = last.content.items
    kept = replace(last, content=Quotes(quotes[:_QUOTES_BESIDE_POINTS]))
    more = [
        Slide(slide.title, panels=[replace(last, content=Quotes(batch))], place=slide.place)
        for batch in split_evenly(quotes[_QUOTES_BESIDE_POINTS:], _QUOTES_PER_SLIDE)
    ]
    return [replace(slide, panels=[*slide.panels[:-1], kept]), *more]
