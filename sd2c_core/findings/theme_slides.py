"""Build one slide for a cluster: its share, its tone, who raises it, its points and its quotes.

A *point* is a group of similar passages. A slide's *focus* is the tone, negative or positive, whose
points and quotes it shows. A cluster is known by its `position`.
"""

from dataclasses import replace

import numpy as np

from sd2c_core.base.errors import include_if, pluralise
from sd2c_core.counting import PLACEHOLDER_GROUPS
from sd2c_core.findings.best_figures import format_whole_percent
from sd2c_core.findings.change_sentences import PARTICIPLE_OF_VERDICT
from sd2c_core.findings.changes import ROSE
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.evidence import ReportEvidence
from sd2c_core.findings.group_mix import EARLIER
from sd2c_core.findings.phrases import quote_cluster_name, shorten_name
from sd2c_core.findings.quotes import Quote
from sd2c_core.findings.report_options import TextPolicy
from sd2c_core.findings.slide_charts import build_groups_chart
from sd2c_core.findings.slides import KeyFigure, Line, Lines, Panel, Quotes, Slide
from sd2c_core.findings.tone import NEGATIVE, POSITIVE
from sd2c_core.reading import read_column

_HEADING_BY_FOCUS = {
    NEGATIVE: "The commonest complaints",
    POSITIVE: "The commonest praise",
    None: "The commonest points",
}
_N_LEADING_COMPLAINTS = 2
_MIN_POINTS = 2
"""A single point would not be "the commonest", and would leave its half of the slide empty."""
_MIN_TITLE_POINT_ROWS, _CLEAR_LEAD = 8, 1.5
"""A title names the commonest point only if it has so many rows, and so many times the next's."""
_MAX_STATED_RATIO = 10
"""A larger ratio rests on very few documents among the rest, so its value would mislead."""


def choose_focuses(evidence: ReportEvidence, subjects: tuple[int, ...]) -> dict[int, int | None]:
    """Return each seeded cluster's focus by its position, with the main themes first.

    With tone, those are the main complaints and then the main praise, by their numbers of mentions,
    so that a small and angry theme is not dropped. Without it, they are the `subjects` of the
    leading finding, and then the largest.
    """
    figures = evidence.figures
    focuses: dict[int, int | None] = {}
    if figures.has_tone:
        complaints, praised = (
            [size.count.position for size in figures.rank_by_tone(tone)]
            for tone in (NEGATIVE, POSITIVE)
        )
        focuses = dict.fromkeys(complaints[:_N_LEADING_COMPLAINTS], NEGATIVE)
        # A title that says "is praised" would mislead where more complain.
        mix = figures.tone_mix
        liked = [p for p in praised if p not in focuses and mix[POSITIVE][p] > mix[NEGATIVE][p]]
        focuses |= dict.fromkeys(liked[:1], POSITIVE)
        for position in complaints[_N_LEADING_COMPLAINTS:][:1]:
            focuses.setdefault(position, NEGATIVE)
    focuses = focuses or dict.fromkeys(subjects)
    by_size = sorted(figures.sizes, key=lambda size: -size.value)
    for size in [*figures.ranked_sizes, *by_size]:
        focuses.setdefault(size.count.position, None)
    return focuses


def outline_theme_slide(evidence: ReportEvidence, position: int, focus: int | None) -> Slide:
    """Return a cluster's slide with only its title, which costs little to make."""
    size, words = evidence.figures.sizes[position], evidence.words
    name = quote_cluster_name(evidence.tally, position)
    if focus is None:
        unit = evidence.unit_word if size.is_share else words.documents
        title = f"{name} comes up in {size.format(unit)}"
        verdict, _ = _find_lasting_change(evidence, position)
        title += f", and has {PARTICIPLE_OF_VERDICT[verdict]}." if verdict else "."
    else:
        rows = evidence.figures.measure_tone(position, focus)
        verb = "draws complaints" if focus == NEGATIVE else "is praised"
        noun = words.document if rows.format_value() == "1" else words.documents
        title = f"{name} {verb} in {rows.format(noun)}."
    return Slide(title, key=f"theme {evidence.run.seeds.clusters[position].key}")


def fill_theme_slide(
    slide: Slide,
    evidence: ReportEvidence,
    position: int,
    focus: int | None,
    quotes: list[Quote],
    policy: TextPolicy,
) -> Slide:
    """Add the key figures, the points and the quotes to a cluster's outlined slide."""
    words, panels, details = evidence.words, [], []
    if slide.key in evidence.options.titles:
        # The user's title may name neither the cluster nor its size.
        details.append(outline_theme_slide(evidence, position, focus=None).title)
    points = evidence.find_points(position, focus)
    # A model's sentence may repeat what the texts say, so it is held to the same policy.
    shows_text = policy in ("all", "quotes")
    lines = [
        Line(
            text=(shows_text and (point.sentence or point.passage)) or point.words,
            note=pluralise(point.n_rows, words.document),
            documents=tuple(map(int, point.documents)),
        )
        for point in points
    ]
    if len(lines) >= _MIN_POINTS:
        panels.append(Panel(Lines(lines), _HEADING_BY_FOCUS[focus]))
        n_needed = max(_MIN_TITLE_POINT_ROWS, _CLEAR_LEAD * points[1].n_rows)
        if points[0].is_statement and points[0].n_rows >= n_needed:
            slide = replace(slide, title=f"{slide.title} The commonest point: “{points[0].words}”.")
        details.append(f"A point counts the {words.documents} that put it in much the same words.")
        is_written = [shows_text and bool(point.sentence) for point in points]
        details += include_if(
            any(is_written),
            f"{'The' if all(is_written) else 'Some'} points are worded by a language model "
            f"({evidence.options.points_writer}); their counts and the quotes are not.",
        )
    if quotes:
        panels.append(Panel(Quotes(quotes), "In their own words"))
    elif not evidence.figures.sizes[position].is_checked and (
        crosstabs := _keep_writers_groups(evidence, evidence.shown_crosstabs)
    ):
        crosstab = max(crosstabs, key=lambda table: table.marks[:, position].max())
        if crosstab.tests_a_named_group:
            heading = f"Who raises it, by {shorten_name(crosstab.column)}"
            panels.append(Panel(build_groups_chart(crosstab, position), heading))
    return replace(
        slide,
        figures=_list_key_figures(evidence, position, focus),
        panels=panels,
        detail=" ".join(details),
    )


def _list_key_figures(
    evidence: ReportEvidence, position: int, focus: int | None
) -> list[KeyFigure]:
    """Return the cluster's size, its tone and who raises it, as far as they are known."""
    figures, words = evidence.figures, evidence.words
    size = figures.sizes[position]
    if focus is None and size.is_share:
        size = size.to_rows()  # The title has the share.
    unit = evidence.unit_word if size.is_share else words.documents
    caption, interval = f"{size.describe_unit(unit)} raise it", size.format_interval()
    key_figures = [
        KeyFigure(size.format_value(), f"{caption} ({interval})" if interval else caption)
    ]
    if figures.has_tone and size.count.n_rows:
        negative, positive = (figures.tone_mix[tone][position] for tone in (NEGATIVE, POSITIVE))
        if focus == NEGATIVE or (focus is None and negative > positive):
            caption = f"of those complain; {format_whole_percent(positive)} praise"
            key_figures.append(KeyFigure(format_whole_percent(negative), caption, "negative"))
        else:
            caption = f"of those praise; {format_whole_percent(negative)} complain"
            key_figures.append(KeyFigure(format_whole_percent(positive), caption, "positive"))
    key_figures += _describe_who_raises(evidence, position, focus)
    verdict, since = _find_lasting_change(evidence, position)
    if verdict:
        key_figures.append(KeyFigure("Up" if verdict == ROSE else "Down", f"since {since}"))
    # That no group stands out is the first thing to go.
    return sorted(key_figures, key=lambda figure: figure.colour == "pale")[:3]


def _find_lasting_change(evidence: ReportEvidence, position: int) -> tuple[str, str]:
    """Return ROSE or FELL and the earlier side's name, from the first timeline that has either."""
    for timeline in evidence.timelines:
        for verdict in PARTICIPLE_OF_VERDICT:
            if position in evidence.list_lasting_changes(timeline, verdict):
                return verdict, shorten_name(timeline.describe_side(EARLIER))
    return "", ""


def _keep_writers_groups(evidence: ReportEvidence, crosstabs: list[Crosstab]) -> list[Crosstab]:
    """Leave out ratings, codings and questions, which say what was said and not who said it."""
    return [
        crosstab
        for crosstab in crosstabs
        if not crosstab.has_cluster_groups
        and not evidence.holds_questions(crosstab.column)
        and read_column(evidence.table, crosstab.column).kind != "scale"
    ]


def _describe_who_raises(
    evidence: ReportEvidence, position: int, focus: int | None
) -> list[KeyFigure]:
    """Name the group that raises the cluster most, in the focus's tone, by the clearest column.

    It is given as a ratio, since shares as found would not fit beside a checked one.
    """
    crosstabs = evidence.crosstabs_by_tone[focus] if focus else evidence.shown_crosstabs
    crosstabs = _keep_writers_groups(evidence, crosstabs)
    candidates = [
        (crosstab.p_values[group, position], crosstab, group)
        for crosstab in crosstabs
        if not crosstab.reading_warning
        for group in map(int, np.flatnonzero(crosstab.marks[:, position] > 0))
        if crosstab.groups[group] not in PLACEHOLDER_GROUPS
    ]
    if not candidates:
        tested = [crosstab for crosstab in crosstabs if crosstab.tests_a_named_group]
        if not tested or any(crosstab.marks[:, position].any() for crosstab in tested):
            return []
        columns = " or ".join(shorten_name(crosstab.column) for crosstab in tested)
        # A group may still stand out in how often it raises the cluster at all.
        scope = {NEGATIVE: " in complaints", POSITIVE: " in praise", None: ""}[focus]
        return [KeyFigure("No group", f"stands out{scope}, by {columns}", "pale")]
    _, crosstab, group = min(candidates, key=lambda candidate: candidate[0])
    group = crosstab.find_extreme_group(position, like=group)
    subject = {NEGATIVE: " a complaint", POSITIVE: " praised", None: ""}[focus]
    column, name = shorten_name(crosstab.column), shorten_name(crosstab.groups[group])
    where = f"often{subject} where {column} is “{name}”"
    share, rest_share = (c.shares[group, position] for c in (crosstab.cells, crosstab.rest_cells))
    if share > _MAX_STATED_RATIO * rest_share:
        return [KeyFigure("Far more", where)]
    return [KeyFigure(f"{share / rest_share:.1f}×", f"as {where}")]
