"""Put a run's findings, quotes and tables in the order of a presentation, cut to fit slides.

The app's pages, the HTML report and the PowerPoint file all draw one Deck, so they say the same. A
*finding* is a Slide whose title is one tested sentence, which the user can include or leave out.
*Seeded* clusters are those that the user defined, by *seeds* (keywords). A *run* is one trained
clustering. A *pinned* quote is one that the user chose.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from sd2c_core.base.errors import include_if, pluralise, quote_names
from sd2c_core.counting import ClusterCount
from sd2c_core.findings.evidence import ReportEvidence
from sd2c_core.findings.quotes import QUOTES_PER_CLUSTER
from sd2c_core.findings.sentences import MARKS_LEGEND, MAX_BARS, build_findings
from sd2c_core.findings.slide_charts import (
    build_heat_table,
    build_sizes_chart,
    format_percent,
    shorten_name,
)
from sd2c_core.findings.slides import Slide
from sd2c_core.inspection import search_documents, shorten_text
from sd2c_core.mentions import list_fixed_clusters
from sd2c_core.seeds import parse_words

TextPolicy = Literal["all", "quotes", "pinned", "none"]
"""How much of the documents' text a file may hold: all of it (so that a report can be searched),
only the quotes, only the pinned quotes, or none."""

_Item = TypeVar("_Item")

_LINES_PER_SLIDE = 6
_SHORT_LINES_PER_SLIDE = 8
_MAX_SHORT_LINE_LENGTH = 160
_MAX_NOTE_LENGTH = 220
_MAX_QUERY_LENGTH = 60
_CLUSTERS_PER_TABLE = 12
_GROUPS_PER_TABLE = 6
_N_QUOTED_CLUSTERS = 6
_QUESTION_WORDING = re.compile(r"(?i)^\s*(?:what|how) about\s+|[?\s]+$")
"""The words around X in "What about X?"."""


@dataclass(frozen=True)
class Deck:
    """A Deck arranges what is known about one run as slides, without drawing them."""

    evidence: ReportEvidence
    """The run, its counts, the tables made from them, and the user's choices about the report."""
    text_policy: TextPolicy = "quotes"

    @cached_property
    def all_findings(self) -> list[Slide]:
        """Return every finding that the user is offered, whether or not it is included."""
        return build_findings(self.evidence)

    @property
    def chosen_findings(self) -> list[Slide]:
        """Return the findings that are included, by default or by the user's choice."""
        return [finding for finding in self.all_findings if finding.is_chosen]

    @property
    def scope(self) -> str:
        """Return a caption that names the run and says which rows were counted, and how."""
        run_name, description = self.evidence.run_name, self.evidence.tally.description
        return f"{run_name}: {description}" if run_name else description

    @cached_property
    def slides(self) -> list[Slide]:
        """Return the presentation without its appendix: summary, findings, quotes and tables."""
        titles = [finding.title for finding in self.chosen_findings]
        are_short = all(len(title) <= _MAX_SHORT_LINE_LENGTH for title in titles)
        max_lines = _SHORT_LINES_PER_SLIDE if are_short else _LINES_PER_SLIDE
        return [
            *_build_list_slides("What we found", titles, max_lines),
            *(finding for finding in self.chosen_findings if finding.chart or finding.comment),
            *self.quote_slides,
            *self._build_size_slides(),
            *self._build_crosstab_slides(),
        ]

    @cached_property
    def quote_slides(self) -> list[Slide]:
        """Return slides of quotes for the largest clusters, and for any with a pinned quote."""
        if self.text_policy == "none":
            return []
        only_pinned = self.text_policy == "pinned"
        slides = []
        for rank, count in enumerate(self._seeded_counts):
            cluster = self.evidence.run.seeds.clusters[count.position]
            has_pins = "pinned" in self.evidence.options.quotes.get(cluster.key, {}).values()
            if not has_pins and (only_pinned or rank >= _N_QUOTED_CLUSTERS):
                continue
            quotes = self.evidence.quote_picker.pick_for_cluster(count.position)
            if only_pinned:
                quotes = [quote for quote in quotes if quote.is_pinned]
            title = f"In their own words: {shorten_name(count.name)}"
            for batch in _split_evenly(quotes, QUOTES_PER_CLUSTER):
                slides.append(Slide(title, quotes=batch))
        return slides

    def build_search_slide(self, query: str) -> Slide:
        """Answer an audience's "What about X?" with a count of the words X, and a few quotes.

        If X is also a cluster's name or seed word, that cluster's count is given beside it.
        """
        tally = self.evidence.tally
        query = _QUESTION_WORDING.sub("", query) or query
        is_counted = tally.copies > 0
        is_match = search_documents(self.evidence.features.documents, query) & is_counted
        n_rows = int(tally.count_rows(is_match[:, None])[0])
        share = tally.compute_shares(is_match[:, None])[0]
        share_base = " of the people" if tally.design.survey.respondent else ""
        title = (
            f"“{shorten_text(query, _MAX_QUERY_LENGTH)}” is in {pluralise(n_rows, 'document')} "
            f"({share:.1%}{share_base})."
        )
        detail = "A count of these words, in any form, and not of the theme."
        for count in self._seeded_counts:
            seed_words = tally.clustering.seeds.clusters[count.position].seed_words
            if query.casefold() in map(str.casefold, (count.name, *seed_words)):
                detail += (
                    f" The cluster “{shorten_name(count.name)}” has {count.n_rows:,} "
                    f"({format_percent(count.share)})."
                )
        quotes = self.evidence.quote_picker.pick_for_search(is_match, parse_words(query))
        return Slide(title, detail, quotes=quotes)

    @property
    def appendix(self) -> list[Slide]:
        """Return the closing slides: the method, and then the notes from the run's training."""
        notes = [shorten_text(note, _MAX_NOTE_LENGTH) for note in self.evidence.run.notes]
        return [
            *_build_list_slides("Appendix: method", self.method_lines, _LINES_PER_SLIDE),
            *_build_list_slides("Appendix: remarks", notes, _LINES_PER_SLIDE),
        ]

    @property
    def method_lines(self) -> list[str]:
        """Return sentences that explain the counting and the tests that this deck uses."""
        evidence = self.evidence
        survey = evidence.tally.design.survey
        lines = [
            "SD2C sorted the documents. Each cluster starts from a few seed words, and takes in "
            "documents that use similar language."
        ]
        if evidence.tally.readership.n_read:
            lines = self._describe_model_method()
        if evidence.tally.by_mentions:
            lines.append("A document counts in every cluster that it mentions.")
        else:
            lines.append("Each document counts once, in its main cluster.")
        if evidence.tally.base_note:
            lines.append(
                f'A non-answer, such as "n/a", is in no cluster, and {evidence.tally.base_note}.'
            )
        if survey.weight:
            lines.append(f"Shares are weighted by {survey.weight}, and tests allow for that.")
        lines += filter(None, [evidence.tally.design.warning])
        if survey.respondent:
            lines.append(
                f"Shares are of people, told apart by {survey.respondent}. One who is in several "
                "groups counts in each, so the share of all can exceed every group's."
            )
        if evidence.crosstabs:
            test = "a design-based t-test" if survey.columns else "Fisher's exact test"
            lines.append(
                f"Each group is compared with the rest by {test}, with Bonferroni's correction "
                "within a table."
            )
        if evidence.timelines:
            lines.append(
                "Changes are tested for a linear trend, within the groups of any mix that is held "
                "constant."
            )
            lines += filter(None, (timeline.reading_warning for timeline in evidence.timelines))
        if evidence.options.rating:
            lines.append(
                "The rating is regressed on all the clusters' mentions, with robust intervals."
            )
        lines.append(
            "Tests and intervals allow for chance in sampling, and not for mistakes in sorting."
        )
        return lines

    def _describe_model_method(self) -> list[str]:
        """Say who sorted the documents, where a language model's labels are in force."""
        run, readership = self.evidence.run, self.evidence.tally.readership
        lines = [
            " ".join(readership.list_sentences()),
            "The language model was given each cluster's name, description and seed words. Its "
            "answer stands, unless a person's label or an excluded word overrules it.",
        ]
        if readership.n_unread:
            lines.append(
                "SD2C starts each cluster from a few seed words, takes in documents that use "
                "similar language, and learns from the language model's answers."
            )
        if fixed := list_fixed_clusters(run.seeds, run.settings):
            names = quote_names((run.seeds.names[position] for position in fixed), limit=6)
            lines.append(
                "A locked cluster stays as it was when it was locked, and one that takes only its "
                f"seed words ignores the language model: {names}."
            )
        return lines + include_if(self.evidence.outdated_warning, self.evidence.outdated_warning)

    @property
    def _seeded_counts(self) -> list[ClusterCount]:
        """Return the seeded clusters' counts, largest first, each parent before its children."""
        return [count for count in self.evidence.tally.ranked_counts if count.is_seeded]

    def _build_size_slides(self) -> Iterator[Slide]:
        """Yield charts of every cluster's size, if the finding on the largest leaves some out."""
        tally = self.evidence.tally
        if len(self._seeded_counts) > MAX_BARS or tally.clustering.seeds.children:
            for counts in _split_evenly(self._seeded_counts, MAX_BARS):
                yield Slide(
                    "All the clusters",
                    detail=f"Of {tally.description}.",
                    chart=build_sizes_chart(tally, counts),
                )

    def _build_crosstab_slides(self) -> Iterator[Slide]:
        """Yield each table of clusters by groups, in as many tiles as it takes to fit slides."""
        for crosstab in self.evidence.crosstabs:
            title = f"Who says what: by {shorten_name(crosstab.column)}"
            detail = f"{crosstab.reading_warning} {MARKS_LEGEND} {crosstab.overlap_note}".strip()
            for groups in _split_evenly(range(len(crosstab.groups)), _GROUPS_PER_TABLE):
                for counts in _split_evenly(self._seeded_counts, _CLUSTERS_PER_TABLE):
                    yield Slide(title, detail, table=build_heat_table(crosstab, counts, groups))


def _build_list_slides(title: str, lines: list[str], max_lines: int) -> list[Slide]:
    """Spread the lines over as few slides as hold them, all with the same title."""
    return [Slide(title, lines=batch) for batch in _split_evenly(lines, max_lines)]


def _split_evenly(items: Sequence[_Item], max_size: int) -> list[list[_Item]]:
    """Split the items into the fewest batches of at most `max_size`, of about equal size."""
    if not items:
        return []
    n_batches = math.ceil(len(items) / max_size)
    size = math.ceil(len(items) / n_batches)
    return [list(items[start : start + size]) for start in range(0, len(items), size)]
