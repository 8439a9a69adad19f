"""Word each timeline's verdicts as findings: a sentence for each change, with its chart.

A finding is a Slide whose `key` names it in the user's stored choices, so keys must not change.
Shares *at a constant mix* are reweighted as if some column's groups had kept their earlier
proportions. A cluster is known by its `position`.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import include_if, pluralise
from sd2c_core.counting import SMALL_BASE
from sd2c_core.findings import changes
from sd2c_core.findings.evidence import ReportEvidence
from sd2c_core.findings.group_mix import EARLIER, LATER
from sd2c_core.findings.phrases import (
    N_CHOSEN_BY_DEFAULT,
    N_OFFERED,
    format_percent,
    join_phrases,
    quote_cluster_name,
    shorten_name,
)
from sd2c_core.findings.report_options import Place
from sd2c_core.findings.slide_charts import build_sides_chart, build_timeline_chart
from sd2c_core.findings.slides import Panel, Slide
from sd2c_core.findings.timelines import Timeline

_MIN_DATED_SHARE = 0.9
"""If fewer of the rows have a date, a finding about a change says how many have."""
_N_NAMED, _N_PAIRS, _MIN_SUMMARISED = 2, 4, 3
"""The slide of several changes names so many of each kind in its title, charts so many, and needs
so many in all."""
PARTICIPLE_OF_VERDICT = {changes.ROSE: "grown", changes.FELL: "faded"}


def describe_changes(evidence: ReportEvidence) -> Iterator[Slide]:
    """Yield each timeline's changes, largest first, or a finding that says why there are none."""
    for timeline in evidence.timelines:
        warnings = evidence.list_timeline_warnings(timeline)
        warnings += evidence.list_column_notes(timeline.column)
        span, verdicts = _describe_span(timeline), timeline.verdicts
        real = np.flatnonzero(np.isin(verdicts, [changes.ROSE, changes.FELL]))
        apparent = np.flatnonzero(
            np.isin(verdicts, [changes.EXPLAINED_BY_MIX, changes.UNCLEAR_AT_MIX])
        )
        if not len(real):
            yield _describe_lack_of_changes(evidence, timeline, span, warnings)
        overview = _summarise_changes(evidence, timeline, span, warnings)
        if overview:
            yield overview
        real_places: list[Place] = ["appendix" if overview else "main"]
        real_places += ["appendix"] * (N_CHOSEN_BY_DEFAULT - 1)
        apparent_places: list[Place] = ["appendix"]
        for positions, shares, places in (
            (real, timeline.side_shares_at_constant_mix, real_places),
            (apparent, timeline.side_cells.shares, apparent_places),
        ):
            for rank, position in enumerate(_rank_changes(positions, shares)):
                finding = _describe_change(evidence, timeline, position, span, warnings)
                yield replace(finding, place=places[rank] if rank < len(places) else "out")


def list_check_caveats(evidence: ReportEvidence, position: int) -> list[str]:
    """Say, for a cluster that is checked, that its shares by group or period are not."""
    size = evidence.figures.sizes[position]
    caveat = "These shares are as counted automatically, before the check of the overall figure."
    return include_if(size.is_checked, caveat)


def mark_as_unchecked(evidence: ReportEvidence, *positions: int) -> str:
    """Return the mark for shares that would pass for checked, because a cluster's size is."""
    return " (unchecked)" if any(evidence.figures.sizes[p].is_checked for p in positions) else ""


def _summarise_changes(
    evidence: ReportEvidence, timeline: Timeline, span: str, warnings: list[str]
) -> Slide | None:
    """Show on one slide which clusters have grown and which have faded, if several have."""
    shares = timeline.side_shares_at_constant_mix
    top_level = [size.count.position for size in evidence.figures.ranked_sizes]
    moved = {
        verdict: _rank_changes(
            np.intersect1d(top_level, evidence.list_lasting_changes(timeline, verdict)).astype(int),
            shares,
        )
        for verdict in PARTICIPLE_OF_VERDICT
    }
    charted = [position for positions in moved.values() for position in positions[:_N_PAIRS]]
    if len(charted) < _MIN_SUMMARISED:
        return None
    clauses, panels = [], []
    for verdict, participle in PARTICIPLE_OF_VERDICT.items():
        if positions := moved[verdict][:_N_PAIRS]:
            names = [quote_cluster_name(timeline.tally, p) for p in positions[:_N_NAMED]]
            clauses.append(f"{join_phrases(names)} {'have' if names[1:] else 'has'} {participle}")
            chart = build_sides_chart(timeline, positions, float(shares[:, charted].max()))
            heading = f"{participle.capitalize()}: share of {evidence.unit_word}"
            panels.append(Panel(chart, heading + mark_as_unchecked(evidence, *positions)))
    scope = " ".join(filter(None, [span, _describe_mix(timeline)]))
    detail = f"These are the largest lasting changes {scope}; chance is unlikely to explain them."
    return Slide(
        title=f"{'; '.join(clauses)}.",
        detail=" ".join([detail, *warnings]),
        panels=panels,
        key=f"changes {timeline.column}",
        place="main",
        subjects=tuple(moved[changes.ROSE][:_N_NAMED]),
    )


def _describe_lack_of_changes(
    evidence: ReportEvidence, timeline: Timeline, span: str, warnings: list[str]
) -> Slide:
    """Say that no cluster clearly changed, or why none could be tested."""
    is_too_rare = timeline.verdicts == changes.TOO_RARE
    words = evidence.words
    least = pluralise(changes.MIN_TESTED_COUNT, words.document)
    if timeline.uneven_reading:
        title = f"No change can be measured {span}: the language model did not read them alike."
    elif timeline.obstacle:
        title = f"No change can be measured {span}: they have {timeline.obstacle}."
    elif is_too_rare.all():
        title = f"No change can be measured {span}: no {words.cluster} has {least}."
    else:
        mix_clause = f" {_describe_mix(timeline)}" if timeline.mix else ""
        title = f"No {words.cluster} clearly rose or fell {span}{mix_clause}."
        warnings = [*warnings, "Any change was too small to tell from chance."]
        if is_too_rare.any():
            clusters = pluralise(int(is_too_rare.sum()), words.cluster)
            warnings = [f"That leaves out {clusters} with under {least}.", *warnings]
    return Slide(title, " ".join(warnings), key=f"no changes {timeline.column}")


def _describe_change(
    evidence: ReportEvidence, timeline: Timeline, position: int, span: str, warnings: list[str]
) -> Slide:
    """Say that one cluster rose or fell, or what is left of its change at a constant mix."""
    name, verdict = quote_cluster_name(timeline.tally, position), timeline.verdicts[position]
    raw_move = _describe_move(timeline.side_cells.shares[:, position])
    standardised_move = _describe_move(timeline.side_shares_at_constant_mix[:, position])
    mix = _describe_mix(timeline)
    if verdict == changes.EXPLAINED_BY_MIX:
        title = f"{name} went {raw_move} {span}, but {mix} there is no clear change"
        details = [f"At that mix it went {standardised_move}."]
    elif verdict == changes.UNCLEAR_AT_MIX:
        title = f"{name} went {raw_move} {span}; {mix} there is too little evidence to tell"
        details = [f"At that mix it went {standardised_move}."]
    elif timeline.mix:
        title = f"{name} {verdict} {standardised_move} {span}, {mix}"
        details = [f"As counted, it went {raw_move}."]
    else:
        title, details = f"{name} {verdict} {raw_move} {span}", []
    title += f"{mark_as_unchecked(evidence, position)}."
    if verdict in PARTICIPLE_OF_VERDICT and timeline.has_turned_back[position]:
        latest = format_percent(timeline.latest_shares[position])
        title += f" It is back at {latest} ({shorten_name(timeline.steps[timeline.latest_step])})."
    if shifted := list(map(shorten_name, evidence.list_confounders(timeline))):
        # Many read only the title, so the caveat must be in it.
        title += f" The mix of {join_phrases(shifted)} shifted too."

    details += warnings
    is_small = timeline.step_cells.is_small
    if is_small.any():
        details.append(f"Periods of under {SMALL_BASE} {evidence.unit_word} are not drawn.")
    if timeline.mix and np.isnan(timeline.mix.step_shares[~is_small, position]).any():
        details.append("The constant mix is drawn only where its groups are large enough.")
    details += list_check_caveats(evidence, position)
    is_growing = position in evidence.list_lasting_changes(timeline, changes.ROSE)
    cluster_key = timeline.tally.clustering.seeds.clusters[position].key
    return Slide(
        title=title,
        detail=" ".join(details),
        panels=[
            Panel(
                build_timeline_chart(timeline, position), f"{name}: share of {evidence.unit_word}"
            )
        ],
        key=f"change {cluster_key} {timeline.column}",
        subjects=(position,) if is_growing else (),
    )


def _describe_span(timeline: Timeline) -> str:
    """Name the two stretches of time that are compared, as in "from W1 to W2"."""
    earlier, later = timeline.describe_side(EARLIER), timeline.describe_side(LATER)
    if (timeline.side_of_step == EARLIER).sum() > 1:
        span = f"between {earlier} and {later}".replace(" to ", "–")
    else:
        span = f"from {shorten_name(earlier)} to {shorten_name(later)}"
    dated_share = (timeline.step_of_row >= 0)[timeline.tally.base_rows].mean()
    if dated_share < _MIN_DATED_SHARE:
        span += f" (in the {dated_share:.0%} with a clear {shorten_name(timeline.column)})"
    return span


def _describe_mix(timeline: Timeline) -> str:
    return f"at a constant mix of {shorten_name(timeline.mix.column)}" if timeline.mix else ""


def _describe_move(shares: Array) -> str:
    return f"from {format_percent(shares[EARLIER])} to {format_percent(shares[LATER])}"


def _rank_changes(positions: Array, side_shares: Array) -> list[int]:
    """Rank the clusters by the gap between their earlier and later shares, and keep the top."""
    distances = np.abs(side_shares[LATER] - side_shares[EARLIER])
    return sorted(positions.tolist(), key=lambda position: -distances[position])[:N_OFFERED]
