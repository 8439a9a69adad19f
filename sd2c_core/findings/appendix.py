"""Build the fixed slides of a briefing's appendix: all counts, the tables of groups and the method.

Here, and nowhere before, stand the run's name, the counts as found, the warnings about seeds and
the method's terms. A count is *checked* if an audit (a random sample, labelled blind) backs it.
"""

import math
from collections.abc import Iterator, Sequence
from typing import TypeVar

from sd2c_core.base.errors import include_if, quote_names
from sd2c_core.counting import ClusterCount
from sd2c_core.findings.evidence import ReportEvidence
from sd2c_core.findings.phrases import MARKS_LEGEND, shorten_name
from sd2c_core.findings.slide_charts import build_counts_table, build_heat_table
from sd2c_core.findings.slides import Line, Lines, Panel, Slide
from sd2c_core.mentions import list_fixed_clusters

_Item = TypeVar("_Item")

_CHARACTERS_PER_LIST = 1000
_LINES_PER_LIST = 8
_CLUSTERS_PER_TABLE = 12
_GROUPS_PER_TABLE = 8


def build_fixed_appendix(evidence: ReportEvidence, sentences: list[Line]) -> list[Slide]:
    """Return the tables of counts and of groups, and then the notes.

    Those are `sentences`, which are findings without a chart, the method, and the run's remarks.
    """
    told = " ".join(line.note for line in sentences)
    remarks = [note for note in [*evidence.column_notes, *evidence.run.notes] if note not in told]
    lines = [*sentences, *map(Line, dict.fromkeys([*list_method_lines(evidence), *remarks]))]
    return [
        *_build_count_slides(evidence),
        *_build_crosstab_slides(evidence),
        *_build_list_slides("Notes and method", lines),
    ]


def _build_list_slides(title: str, lines: list[Line]) -> list[Slide]:
    """Spread the lines over as few slides as hold them, all with the same title."""
    n_characters = sum(len(line.text) + len(line.note) for line in lines)
    n_slides = max(math.ceil(n_characters / _CHARACTERS_PER_LIST), 1)
    batches = split_evenly(lines, min(math.ceil(len(lines) / n_slides), _LINES_PER_LIST))
    return [Slide(title, panels=[Panel(Lines(batch))]) for batch in batches]


def split_evenly(items: Sequence[_Item], max_size: int) -> list[list[_Item]]:
    """Split the items into the fewest batches of at most `max_size`, of about equal size."""
    if not items:
        return []
    size = math.ceil(len(items) / math.ceil(len(items) / max_size))
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def list_method_lines(evidence: ReportEvidence) -> list[str]:
    """Return sentences that explain the counting and the tests that a briefing uses."""
    tally, words = evidence.tally, evidence.words
    survey = tally.design.survey
    lines = [f"{evidence.run_name}: {tally.description}."] if evidence.run_name else []
    if tally.readership.n_read:
        lines += _describe_model_method(evidence)
    else:
        lines.append(
            f"SD2C sorted the {words.documents}. Each {words.cluster} starts from a few seed "
            f"words, and takes in {words.documents} that use similar language."
        )
    lines += include_if(
        evidence.takes_nearest,
        f"{words.a_document.capitalize()} that fits no {words.cluster} was put in the nearest.",
    )
    if tally.by_mentions:
        lines.append(
            f"{words.a_document.capitalize()} counts in every {words.cluster} that it mentions."
        )
    else:
        lines.append(f"Each {words.document} counts once, in its main {words.cluster}.")
    if tally.base_note:
        lines.append(
            f'A non-answer, such as "n/a", is in no {words.cluster}, and {tally.base_note}.'
        )
    if survey.weight:
        lines.append(f"Shares are weighted by {survey.weight}, and tests allow for that.")
    if survey.respondent:
        lines.append(
            f"Shares are of people, told apart by {survey.respondent}. One who is in several "
            "groups counts in each, so the share of all can exceed every group's."
        )
    if not evidence.figures.has_shares:
        lines.append("A check gives plain counts, so the briefing has those in place of shares.")
    if evidence.figures.has_tone:
        lines.append(
            f"{evidence.options.tone_source.describe()} Where a count is checked, its complaints "
            "and praise are scaled with it. Their ranges do not allow for mistakes in tone."
        )
    if evidence.shown_crosstabs:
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
        lines.append("The rating is regressed on all the mentions, with design-based intervals.")
    lines.append("Tests allow for chance in sampling, and not for mistakes in sorting.")
    return lines


def _describe_model_method(evidence: ReportEvidence) -> list[str]:
    """Say who sorted the documents, where a language model's labels are in force."""
    run, readership = evidence.run, evidence.tally.readership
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
    return lines + include_if(evidence.outdated_warning, evidence.outdated_warning)


def _split_counts(evidence: ReportEvidence) -> list[list[ClusterCount]]:
    """Return the seeded counts in batches that fit a table, each parent before its children."""
    counts = [count for count in evidence.tally.ranked_counts if count.is_seeded]
    return split_evenly(counts, _CLUSTERS_PER_TABLE)


def _build_count_slides(evidence: ReportEvidence) -> Iterator[Slide]:
    """Yield tables of every cluster's count as found and, where there is one, as checked."""
    detail = f"Of {evidence.tally.description}."
    if any(size.is_checked for size in evidence.figures.sizes):
        detail += " A checked count estimates what a reader of every row would find (95% interval)."
    for counts in _split_counts(evidence):
        table = build_counts_table(counts, evidence.words)
        yield Slide(f"All the {evidence.words.clusters}", detail, [Panel(table)])


def _build_crosstab_slides(evidence: ReportEvidence) -> Iterator[Slide]:
    """Yield each table of clusters by groups, in as many tiles as it takes to fit slides."""
    for crosstab in evidence.shown_crosstabs:
        title = f"Who says what: by {shorten_name(crosstab.column)}"
        notes = [crosstab.reading_warning, MARKS_LEGEND, "Shares are unchecked."]
        detail = " ".join(filter(None, [*notes, crosstab.overlap_note]))
        for groups in split_evenly(range(len(crosstab.groups)), _GROUPS_PER_TABLE):
            for counts in _split_counts(evidence):
                yield Slide(
                    title,
                    detail,
                    [Panel(build_heat_table(crosstab, counts, groups, evidence.unit_word))],
                )
