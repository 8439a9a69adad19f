"""Word the results of the analyses as findings: plain sentences, each with a chart that backs it.

A finding is a Slide whose title is the sentence. Its `key` names it in the user's stored choices
and comments, so keys must not change. *Seeded* clusters are the user's, each known by its
`position`. A count is *checked* if an audit (a random sample, labelled blind) backs it. *Tone* is
the sentiment with which a document *mentions* (speaks about) a cluster.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sd2c_core.base.errors import SD2CError
from sd2c_core.counting import PLACEHOLDER_GROUPS, SMALL_BASE, Tally
from sd2c_core.findings.change_sentences import describe_changes
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.drivers import CAUSATION_CAVEAT
from sd2c_core.findings.evidence import ReportEvidence
from sd2c_core.findings.phrases import (
    N_CHOSEN_BY_DEFAULT,
    N_OFFERED,
    join_phrases,
    quote_cluster_name,
)
from sd2c_core.findings.slide_charts import (
    build_audit_chart,
    build_drivers_chart,
    build_groups_chart,
    build_sizes_chart,
    build_tone_chart,
    format_percent,
    shorten_name,
)
from sd2c_core.findings.slides import Slide

MAX_BARS = 12
"""The most clusters that one chart shows."""
MARKS_LEGEND = (
    "▲ and ▼ mark a real difference from the rest, allowing for the number of comparisons. "
    f"Bases under {SMALL_BASE} are not tested. Shares are unchecked."
)
_N_LARGEST_NAMED = 3
_MAX_AUDIT_CLUSTERS = 8
_NEGATIVE_GAP_WEIGHT = 0.5
"""A group that says something more often is easier to act on than one that says it less."""
_SIGNIFICANCE_BONUS = 1e6
"""It ranks every significant effect above every other, whatever their sizes."""


@dataclass(frozen=True)
class _Difference:
    """A _Difference is a significant gap between one group and the rest, for one cluster."""

    crosstab: Crosstab
    group: int
    position: int
    strength: float


def build_findings(evidence: ReportEvidence) -> list[Slide]:
    """Return every finding on offer, in reading order, with the user's choices and comments.

    Unless the user chose otherwise, the first few of each kind are marked as chosen, and so is any
    that has a comment.
    """
    warning = evidence.run.reliability_warning
    findings = [Slide(warning, key="doubt")] if warning else []
    if evidence.outdated_warning:
        findings.append(Slide(evidence.outdated_warning, key="outdated"))
    if weighting_warning := evidence.tally.design.warning:
        title, _, cause = weighting_warning.partition(". ")
        findings.append(Slide(f"{title}.", detail=cause, key="weights"))
    findings += [
        _describe_largest_clusters(evidence.tally),
        *_describe_differences(evidence),
        *describe_changes(evidence),
        *_describe_tone(evidence),
        *_describe_rating(evidence),
        *_describe_readers(evidence.tally),
        _describe_audit(evidence.tally),
    ]

    def apply_user_choices(finding: Slide) -> Slide:
        comment = evidence.options.comments.get(finding.key, "")
        is_chosen = evidence.options.chosen.get(finding.key, finding.is_chosen or bool(comment))
        return replace(finding, is_chosen=is_chosen, comment=comment)

    return _add_untold_notes([apply_user_choices(finding) for finding in findings], evidence)


def _add_untold_notes(findings: list[Slide], evidence: ReportEvidence) -> list[Slide]:
    """Give the finding on the largest clusters the notes on columns that no chosen finding has.

    Those are about the weights, or about a column that gave nothing to compare.
    """
    told = " ".join(finding.detail for finding in findings if finding.is_chosen)
    untold = [note for note in evidence.column_notes if note not in told]
    return [
        replace(finding, detail=" ".join([finding.detail, *untold]).strip())
        if finding.key == "largest"
        else finding
        for finding in findings
    ]


def _describe_largest_clusters(tally: Tally) -> Slide:
    """Name the largest of the seeded clusters that have no parent."""
    top_level = [count for count in tally.ranked_counts if count.is_seeded and not count.parent]
    top_level.sort(key=lambda count: -count.share)
    phrases = [
        f"{quote_cluster_name(tally, count.position)} ({format_percent(count.share)})"
        for count in top_level[:_N_LARGEST_NAMED]
        if count.n_rows
    ]
    if not phrases:
        return Slide("No document is in any of the clusters.", key="largest")
    subject = "clusters are" if len(phrases) > 1 else "cluster is"
    rest = f"{format_percent(tally.other_share)} fit none of the clusters"
    if tally.has_non_answers_in_base:
        rest += f", and another {format_percent(tally.non_answer_share)} gave no answer"
    return Slide(
        title=f"The largest {subject} {join_phrases(phrases)}.",
        detail=f"Of {tally.description}. {rest}.",
        chart=build_sizes_chart(tally, top_level[:MAX_BARS]),
        key="largest",
    )


def _describe_differences(evidence: ReportEvidence) -> Iterator[Slide]:
    """Yield the differences between groups, strongest first, choosing no cluster twice.

    Those by a column of the clusters' own names come last. They are the strongest of all, but say
    only that the clusters agree with someone's coding.
    """
    differences = [
        difference for crosstab in evidence.crosstabs for difference in _find_differences(crosstab)
    ]
    differences.sort(
        key=lambda difference: (_has_cluster_groups(difference.crosstab), -difference.strength)
    )
    chosen_positions: set[int] = set()
    for difference in differences[:N_OFFERED]:
        has_room = len(chosen_positions) < N_CHOSEN_BY_DEFAULT
        is_chosen = has_room and difference.position not in chosen_positions
        if is_chosen:
            chosen_positions.add(difference.position)
        finding = _describe_difference(difference)
        detail = " ".join([finding.detail, *evidence.list_column_notes(difference.crosstab.column)])
        yield replace(finding, detail=detail, is_chosen=is_chosen)
    if not differences:
        yield from _describe_lack_of_differences(evidence)


def _describe_lack_of_differences(evidence: ReportEvidence) -> Iterator[Slide]:
    """Say by which columns nothing stands out, and by which nothing could be tested."""
    tested = [crosstab for crosstab in evidence.crosstabs if crosstab.tests_a_named_group]
    untested = [crosstab for crosstab in evidence.crosstabs if not crosstab.tests_a_named_group]

    def name_columns(crosstabs: list[Crosstab]) -> str:
        columns = [shorten_name(crosstab.column) for crosstab in crosstabs]
        return join_phrases(columns, conjunction="or")

    titles, details = [], []
    if tested:
        # A marked placeholder, such as "(blank)", is no finding, but it does stand out.
        has_mark = any(crosstab.marks.any() for crosstab in tested)
        subject = "No named group" if has_mark else "Nothing"
        titles.append(f"{subject} stands out by {name_columns(tested)}.")
        if not has_mark:
            details.append(f"No gap is larger than chance allows among {evidence.tally.scope}.")
    if untested:
        titles.append(f"The groups are too small to compare by {name_columns(untested)}.")
    if not all(crosstab.is_tested.all() for crosstab in evidence.crosstabs):
        details.append(f"A group is tested only if it and the rest have a base of {SMALL_BASE}.")
    for crosstab in evidence.crosstabs:
        details += filter(None, [crosstab.reading_warning])
        details += evidence.list_column_notes(crosstab.column)
    if titles:
        yield Slide(" ".join(titles), detail=" ".join(details), key="no differences")


def _has_cluster_groups(crosstab: Crosstab) -> bool:
    """Return whether most of the crosstab's groups have the name of a cluster."""
    cluster_names = {name.casefold() for name in crosstab.tally.clustering.seeds.names}
    n_named = sum(group.casefold() in cluster_names for group in crosstab.groups)
    return n_named > len(crosstab.groups) / 2


def _find_differences(crosstab: Crosstab) -> Iterator[_Difference]:
    """Yield, for each cluster that has one, the group that differs most strongly from the rest.

    Strength is the gap times the square root of the group's size. A placeholder group, such as
    "(blank)", is never the subject of a finding.
    """
    is_real_group = ~np.isin(crosstab.groups, PLACEHOLDER_GROUPS)[:, None]
    is_significant = crosstab.marks != 0
    gaps = crosstab.gaps
    root_sizes = np.sqrt(crosstab.cells.effective_bases)[:, None]
    strengths = np.abs(gaps) * root_sizes * is_real_group * is_significant
    strengths *= np.where(gaps > 0, 1, _NEGATIVE_GAP_WEIGHT)
    for position, strength_by_group in enumerate(strengths.T):
        if strength_by_group.any():
            group = int(strength_by_group.argmax())
            yield _Difference(crosstab, group, position, strength=strength_by_group[group])


def _describe_difference(difference: _Difference) -> Slide:
    crosstab, position = difference.crosstab, difference.position
    tally = crosstab.tally
    group_name = crosstab.groups[difference.group]
    share = crosstab.cells.shares[difference.group, position]
    rest_share = crosstab.rest_cells.shares[difference.group, position]
    direction = "more" if share > rest_share else "less"
    title = (
        f"{quote_cluster_name(tally, position)} comes up {direction} where "
        f"{shorten_name(crosstab.column)} is “{shorten_name(group_name)}”: "
        f"{format_percent(share)}, against {format_percent(rest_share)} elsewhere."
    )
    unit = tally.base_name
    detail = f"Shares of each group's {unit}; a grey bar has no mark. {MARKS_LEGEND}"
    if crosstab.reading_warning:
        # The summary shows titles alone, so the caveat must be in this one.
        title += " The groups were not read alike."
        detail = f"{crosstab.reading_warning} {detail}"
    cluster_key = tally.clustering.seeds.clusters[position].key
    return Slide(
        title=title,
        detail=detail,
        chart=build_groups_chart(crosstab, position),
        key=f"difference {cluster_key} {crosstab.column} {group_name}",
    )


def _describe_tone(evidence: ReportEvidence) -> Iterator[Slide]:
    """Yield a finding on which large cluster is most often negative, if tone has been read."""
    if (table := evidence.tone_table) is None:
        return
    n_with_tone = table[["positive", "negative", "unclear"]].sum(axis=1)
    largest = n_with_tone[n_with_tone >= SMALL_BASE].nlargest(MAX_BARS).index
    table = table.loc[largest].sort_values("share negative", ascending=False)
    if not len(table):
        return
    name = quote_cluster_name(evidence.tally, position=table.index[0])
    title = (
        "Among the largest clusters, the tone is most often negative for "
        f"{name} ({table['share negative'].max():.0%})."
    )
    source = evidence.options.tone_source
    detail = f"{source.describe()} These totals are unchecked."
    if n_unread := int(table["not read"].sum()):
        detail += f" They leave out the mentions that it has not read ({n_unread:,})."
    yield Slide(title, detail, build_tone_chart(table, source.tone_names), key="tone")


def _describe_rating(evidence: ReportEvidence) -> Iterator[Slide]:
    """Yield a finding on the clusters that go with low and high ratings, if a rating is set."""
    drivers = evidence.drivers
    if drivers is None:
        return
    if isinstance(drivers, SD2CError):
        yield Slide("Nothing can be said of the rating.", str(drivers), key="rating")
        return
    effects = drivers.table  # It is indexed by position, and sorted from the worst effect up.
    significant = effects[effects["clear"]]
    # A rating is called worse or better only once the user has said which end is the best.
    is_best_known = evidence.options.rating and evidence.options.rating.best
    down, up = ("worse", "better") if is_best_known else ("lower", "higher")
    extremes = {
        down: significant[significant["effect"] < 0].head(1),
        up: significant[significant["effect"] > 0].tail(1),
    }
    phrases = [
        f"{quote_cluster_name(evidence.tally, row.Index)} goes with a rating "
        f"{abs(row.effect):.2f} points {direction}"
        for direction, rows in extremes.items()
        for row in rows.itertuples()
    ]
    if phrases:
        title = f"{join_phrases(phrases)}, other clusters held equal."
    else:
        title = "No cluster clearly goes with the rating."
    detail = (
        f"{CAUSATION_CAVEAT} There are {drivers.n_ratings:,} ratings in {drivers.scale}. "
        "Brackets hold 95% intervals, but among so many clusters, grey bars could be chance. "
        "Mentions are unchecked."
    )
    if rating := evidence.options.rating:
        detail = " ".join([detail, *drivers.notes, *evidence.list_column_notes(rating.column)])
    priority = effects["effect"].abs() + _SIGNIFICANCE_BONUS * effects["clear"]
    charted = effects[effects.index.isin(priority.nlargest(MAX_BARS).index)]
    yield Slide(title, detail, build_drivers_chart(charted), key="rating")


def _describe_readers(tally: Tally) -> Iterator[Slide]:
    """Yield a finding that says how much each language model read, if any did."""
    if sentences := tally.readership.list_sentences():
        yield Slide(" ".join(sentences), key="readers")


def _describe_audit(tally: Tally) -> Slide:
    """Say how many counts an audit backs, and how many lie outside the audit's interval."""
    seeded = [count for count in tally.ranked_counts if count.is_seeded]
    outside, inside, sample_sizes = [], [], []
    for count in seeded:
        if count.estimate:
            sample_sizes.append(count.estimate.n_sampled_rows)
            interval = count.estimate.count
            if interval.low <= count.n_rows <= interval.high:
                inside.append(count)
            else:
                outside.append(count)
    audited = [*outside, *inside]
    if not audited:
        title = "These counts are unchecked: no blind sample speaks for them."
        detail = "An unchecked count of this kind is often off by a third, in either direction."
        if any(tally.readership.n_read.values()):
            detail = "A language model makes mistakes too, and only a check can say how many."
        return Slide(title, detail, key="checked")
    verb = "is" if len(outside) < 2 else "are"
    title = (
        f"{len(audited)} of {len(seeded)} counts were checked on a blind sample of "
        f"{min(sample_sizes):,} rows; {len(outside) or 'none'} of them {verb} clearly off."
    )
    detail = "A checked count estimates what a reader of every row would find (95% interval)."
    return Slide(title, detail, build_audit_chart(audited[:_MAX_AUDIT_CLUSTERS]), key="checked")
