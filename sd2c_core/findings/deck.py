"""The findings in the order in which they are shown, cut to the size of a slide."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from sd2c_core.analysis.examples import search, snippet
from sd2c_core.analysis.tally import Count
from sd2c_core.base.errors import counted, only
from sd2c_core.findings import exhibits
from sd2c_core.findings.evidence import Evidence
from sd2c_core.findings.quotes import QUOTES
from sd2c_core.findings.sentences import MARKS_MEAN, MOST_BARS, findings
from sd2c_core.findings.slides import Slide
from sd2c_core.seeds.syntax import parse_words

Texts = Literal["all", "quotes", "pinned", "none"]
"""How much of the documents' text a file holds. With "all", a report can be searched."""
Item = TypeVar("Item")
_LINES, _SHORT_LINES = 6, 8
_GRID_ROWS, _GRID_COLUMNS = 12, 6
_QUOTED_CLUSTERS = 6


@dataclass(frozen=True)
class Deck:
    evidence: Evidence
    texts: Texts = "quotes"

    @cached_property
    def offered(self) -> list[Slide]:
        return findings(self.evidence)

    @property
    def findings(self) -> list[Slide]:
        return [one for one in self.offered if one.is_chosen]

    @property
    def scope(self) -> str:
        source = self.evidence.source
        return f"{source}{source and ': '}{self.evidence.tally.description}"

    @cached_property
    def slides(self) -> list[Slide]:
        """Without the appendix."""
        said = [one.title for one in self.findings]
        most = _SHORT_LINES if max(map(len, said), default=0) <= 160 else _LINES
        summary = [Slide("What we found", lines=list(part)) for part in _parts(said, most)]
        shown = [one for one in self.findings if one.chart or one.comment]
        return [*summary, *shown, *self.quotes, *self._sizes(), *self._grids()]

    @cached_property
    def quotes(self) -> list[Slide]:
        """For the largest clusters, and for any other with a pinned quote."""
        story, seeds, slides = self.evidence.story, self.evidence.run.seeds, []
        for number, count in enumerate(self._counts if self.texts != "none" else []):
            has_pins = "pinned" in story.quotes.get(seeds.clusters[count.position].key, {}).values()
            if has_pins or (number < _QUOTED_CLUSTERS and self.texts != "pinned"):
                found = self.evidence.quoting.of_cluster(count.position)
                found = [quote for quote in found if quote.is_pinned or self.texts != "pinned"]
                title = f"In their own words: {exhibits.short(count.name)}"
                slides += [Slide(title, quotes=list(part)) for part in _parts(found, QUOTES)]
        return slides

    def answer_to(self, query: str) -> Slide:
        """ "What about X?" The count is of the words themselves."""
        tally, documents = self.evidence.tally, self.evidence.features.documents
        query = re.sub(r"(?i)^\s*(?:what|how) about\s+|[?\s]+$", "", query) or query
        found = search(documents, query) & (tally.copies > 0)
        rows, share = tally.rows_in(found[:, None])[0], tally.share_of(found[:, None])[0]
        of_whom = " of the people" if tally.design.survey.respondent else ""
        title = (
            f"“{snippet(query, 60)}” is in {counted(int(rows), 'document')} ({share:.1%}{of_whom})."
        )
        detail = "A count of these words, in any form, and not of the theme."
        for count in self._counts:
            words = tally.result.seeds.clusters[count.position].wanted
            if query.casefold() in map(str.casefold, (count.name, *words)):
                own = exhibits.percent(count.share)
                detail += (
                    f" The cluster “{exhibits.short(count.name)}” has {count.documents:,} ({own})."
                )
        return Slide(title, detail, quotes=self.evidence.quoting.holding(found, parse_words(query)))

    @property
    def appendix(self) -> list[Slide]:
        notes = [snippet(note, 220) for note in self.evidence.run.notes]
        warnings = (Slide("Appendix: remarks", lines=list(p)) for p in _parts(notes, _LINES))
        return [
            *(Slide("Appendix: method", lines=list(p)) for p in _parts(self.method, _LINES)),
            *warnings,
        ]

    @property
    def method(self) -> list[str]:
        evidence, survey = self.evidence, self.evidence.tally.design.survey
        way = "A document counts in every cluster that it mentions."
        return [
            "SD2C sorted the documents. Each cluster starts from a few seed words, and takes in "
            "documents that use similar language.",
            way if evidence.tally.mentions else "Each document counts once, in its main cluster.",
            *only(
                survey.weight,
                f"Shares are weighted by {survey.weight}, and tests use the effective base.",
            ),
            *only(
                survey.respondent,
                f"Shares are of people, told apart by {survey.respondent}. One who is in several "
                "groups counts in each, so the share of all can exceed every group's.",
            ),
            *only(
                evidence.crosstabs,
                "Each group is compared with the rest by Fisher's exact test, with Bonferroni's "
                "correction within a table.",
            ),
            *only(
                evidence.timelines,
                "Changes are tested for a trend (Cochran and Armitage), within the groups of any "
                "mix that is held constant.",
            ),
            *only(
                evidence.story.rating,
                "The rating is regressed on all the clusters' mentions, with robust intervals.",
            ),
            "Tests and intervals allow for chance in sampling, and not for mistakes in sorting.",
        ]

    @property
    def _counts(self) -> list[Count]:
        return [count for count in self.evidence.tally.ranked if count.seeded]

    def _sizes(self) -> Iterator[Slide]:
        tally = self.evidence.tally
        if len(self._counts) > MOST_BARS or tally.result.seeds.children:
            for part in _parts(self._counts, MOST_BARS):
                yield Slide(
                    "All the clusters",
                    f"Of {tally.description}.",
                    exhibits.sizes_chart(tally, list(part)),
                )

    def _grids(self) -> Iterator[Slide]:
        for table in self.evidence.crosstabs:
            for groups in _parts(range(len(table.groups)), _GRID_COLUMNS):
                for counts in _parts(self._counts, _GRID_ROWS):
                    grid = exhibits.heat_grid(table, list(counts), groups)
                    title = f"Who says what: by {exhibits.short(table.column)}"
                    yield Slide(title, f"{MARKS_MEAN} {table.overlap}".strip(), grid=grid)


def _parts(items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """Of about equal size."""
    size = -(-len(items) // max(-(-len(items) // most), 1)) or 1
    return [items[first : first + size] for first in range(0, len(items), size)]
