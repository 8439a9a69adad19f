"""Build the slides that speak of all clusters at once: the cover, the lead, the sizes and the map.

They use the audience's words, and no term of the method. The *lead* names the main complaints and
the main praise. A count is *checked* if an audit (a random sample, labelled blind) backs it.
"""

from datetime import date

import numpy as np

from sd2c_core.base.errors import include_if, pluralise
from sd2c_core.counting import Tally
from sd2c_core.findings.best_figures import Size, format_whole_percent
from sd2c_core.findings.evidence import ReportEvidence
from sd2c_core.findings.phrases import MAX_BARS, join_first_phrases, quote_cluster_name
from sd2c_core.findings.slide_charts import build_sizes_chart, build_tone_counts_chart
from sd2c_core.findings.slides import COVER_KEY, DocumentMap, KeyFigure, Panel, Slide
from sd2c_core.findings.tone import NEGATIVE, POSITIVE
from sd2c_core.maps import MAX_DOTS

LEAD_KEY, SIZES_KEY, MAP_KEY = "lead", "largest", "map"
_N_LEAD_BARS = 6
_MIN_MAIN_RATIO = 0.6
"""A further cluster is called a main one if it has this much of the first one's count, or if
their intervals overlap."""


def describe_scope(evidence: ReportEvidence) -> str:
    """Say in one line what was counted, of what the shares are, and which model read it."""
    tally, words = evidence.tally, evidence.words
    survey, readers = tally.design.survey, tally.readership.summary
    counted = pluralise(tally.total, words.document)
    if survey.respondent:
        counted += f" from {tally.overall_totals.bases[0]:,} people"
    # A check counts plain rows, and the sizes and tones that rest on it are not weighted.
    weighted = (
        "shares" if evidence.figures.has_shares else "only comparisons of groups or periods are"
    )
    clauses = [
        f"{counted} where {tally.row_filter}" if tally.row_filter else counted,
        f"{weighted} weighted by {survey.weight}" if survey.weight else "",
        tally.design.caveat.replace("of documents", f"of {words.documents}"),
        "" if tally.by_mentions else f"each counted under its main {words.cluster}",
        _describe_non_answers(tally),
        readers and readers.removesuffix("documents") + words.documents,
    ]
    return "; ".join(filter(None, clauses))


def _describe_non_answers(tally: Tally) -> str:
    """Say what the tally's `base_note` does, without the word "base"."""
    if not tally.n_non_answers:
        return ""
    non_answers = pluralise(tally.n_non_answers, "non-answer")
    if not tally.has_non_answers_in_base:
        return f"shares leave out {non_answers}"
    return f"shares are of {tally.overall_totals.bases[0]:,} in all, with {non_answers}"


def describe_trust(evidence: ReportEvidence) -> str:
    """Say how far the counts can be trusted. It stands once, on the first slide after the cover."""
    sizes, words = evidence.figures.sizes, evidence.words
    n_checked = sum(size.is_checked for size in sizes)
    if not n_checked:
        trust = "These counts are automatic, and unchecked."
    elif n_checked < len(sizes):
        trust = (
            f"A sample was read to check {n_checked} of the {len(sizes)} {words.clusters}; "
            "the other counts are unchecked."
        )
    else:
        trust = f"The {words.clusters}' counts are checked against a sample that was read."
    if evidence.run.reliability_warning or evidence.outdated_warning:
        reference = ", as the appendix explains" if evidence.options.has_appendix else ""
        trust += f" They may be unreliable{reference}."
    return trust


def build_cover(evidence: ReportEvidence) -> Slide:
    """Return the opening slide, with the report's title, its scope and today's date."""
    today = date.today()
    detail = f"{describe_scope(evidence)}\n{today.day} {today:%B %Y}"
    return Slide(evidence.title, detail, key=COVER_KEY, place="main")


def build_lead(evidence: ReportEvidence) -> Slide | None:
    """Name the main complaints and the main praise; return None until tone has been read."""
    figures, words = evidence.figures, evidence.words
    if not figures.has_tone:
        return None
    kinds = [
        (NEGATIVE, "Complaints", "complaints are about"),
        (POSITIVE, "Praise", "praise is for"),
    ]
    ranked = {tone: figures.rank_by_tone(tone)[:_N_LEAD_BARS] for tone, _, _ in kinds}
    charted = [*ranked[NEGATIVE], *ranked[POSITIVE]]
    longest_bar = max((size.high for size in charted), default=0)
    clauses, panels, omitted = [], [], []
    for tone, heading, opening in kinds:
        if doubtful := figures.list_doubtful(tone):
            omitted.append(f"the {heading.lower()} in {pluralise(len(doubtful), words.cluster)}")
        if not ranked[tone]:
            continue
        first = ranked[tone][0]
        main = [
            quote_cluster_name(evidence.tally, size.count.position)
            for size in ranked[tone]
            if size.value >= _MIN_MAIN_RATIO * first.value or size.high >= first.low
        ]
        # A larger count that is left out may be true after all.
        rank = "clearest" if any(size.value > first.value for size in doubtful) else "main"
        clauses.append(f"the {rank} {opening} {join_first_phrases(main)}")
        chart = build_tone_counts_chart(ranked[tone], tone, axis_max=longest_bar)
        panels.append(Panel(chart, heading=f"{heading}: number of {words.documents}"))
    if not panels:
        return None
    title = "; ".join(clauses)
    details = include_if(
        evidence.tally.by_mentions,
        f"{words.a_document.capitalize()} can praise one {words.cluster} and complain about "
        "another.",
    )
    details.append("The tone was judged automatically.")
    details += include_if(
        omitted, f"Not shown, as mistakes in tone could explain it: {' and '.join(omitted)}."
    )
    details += include_if(
        any(size.is_estimated for size in charted),
        "A thin line shows the likely range (95%) if that tone is right.",
    )
    details += include_if(figures.n_unread, f"Mentions without a tone: {figures.n_unread:,}.")
    return Slide(f"{title[0].upper()}{title[1:]}.", " ".join(details), panels, key=LEAD_KEY)


def build_sizes_slide(evidence: ReportEvidence) -> Slide:
    """Chart the largest clusters by their best figures, and name any that is clearly the first."""
    tally, words, figures = evidence.tally, evidence.words, evidence.figures
    if not figures.leaders:
        return Slide(f"No {words.document} is in any of the {words.clusters}.", key=SIZES_KEY)
    sizes = figures.ranked_sizes[:MAX_BARS]
    details = include_if(
        tally.by_mentions, f"{words.a_document.capitalize()} can raise several {words.clusters}."
    )
    n_checked = sum(size.is_checked for size in sizes)
    details += include_if(
        any(size.is_estimated for size in sizes), "A thin line shows the likely range (95%)."
    )
    details += include_if(0 < n_checked < len(sizes), "Grey bars were not checked.")
    n_hidden = len(figures.ranked_sizes) - len(sizes)
    details += include_if(
        n_hidden, f"Not shown: {pluralise(n_hidden, f'smaller {words.cluster}')}."
    )

    other = _describe_other(evidence)
    key_figures = [KeyFigure(f"{tally.total:,}", f"{words.documents} were sorted"), other]
    # Many bars need the room of the key figures.
    has_room = len(sizes) <= _N_LEAD_BARS
    details += include_if(not has_room and not n_checked, f"{other.value} {other.caption}.")
    if tally.has_non_answers_in_base:
        key_figures.append(
            KeyFigure(format_whole_percent(tally.non_answer_share), "gave no answer")
        )
    unit = evidence.unit_word if sizes[0].is_share else words.documents
    return Slide(
        title=_name_leaders(evidence, figures.leaders, unit),
        detail=" ".join(details),
        panels=[
            Panel(
                build_sizes_chart(sizes), f"{'Share' if sizes[0].is_share else 'Number'} of {unit}"
            )
        ],
        figures=key_figures if has_room else [],
        key=SIZES_KEY,
    )


def _describe_other(evidence: ReportEvidence) -> KeyFigure:
    """Give the share that fits no cluster, or say that the run did not look for any such."""
    tally, words, unit = evidence.tally, evidence.words, evidence.unit_word
    share = format_whole_percent(tally.other_share)
    if not evidence.takes_nearest:
        return KeyFigure(share, f"of {unit} fit none of the {words.clusters}")
    # An excluded word or a person's label can still keep a document out.
    if tally.count_rows(tally.coarse_members[:, -1:])[0]:
        return KeyFigure(share, f"of {unit} are in no {words.cluster}; the rest, in the nearest")
    return KeyFigure("Every", f"{words.document} was put in its nearest {words.cluster}")


def build_map_slide(evidence: ReportEvidence) -> Slide:
    """Return the slide that shows the map of the documents."""
    words = evidence.words
    detail = (
        f"Each dot is {words.a_document}, in the colour of its main {words.cluster}. The dots of "
        f"one {words.cluster} are drawn together, so the gaps between {words.clusters} mean little."
    )
    if np.count_nonzero(evidence.tally.copies) > MAX_DOTS:
        detail += f" Only a random {MAX_DOTS:,} are drawn."
    title = f"A map of the {words.documents}: those that say similar things lie close together."
    return Slide(title, detail, [Panel(DocumentMap())], key=MAP_KEY)


def _name_leaders(evidence: ReportEvidence, leaders: list[Size], unit: str) -> str:
    names = [quote_cluster_name(evidence.tally, size.count.position) for size in leaders]
    if len(leaders) == 1:
        return f"{names[0]} comes up most: in {leaders[0].format(unit)}."
    phrases = [f"{name} ({size.format_value()})" for name, size in zip(names, leaders, strict=True)]
    return f"{join_first_phrases(phrases)} come up most, and are too close to rank."
