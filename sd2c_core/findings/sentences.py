"""Word the results of the analyses as findings: plain sentences, each with a chart that backs it.

A finding is a Slide whose title is the sentence. Its `key` names it in the user's stored choices
and comments, so keys must not change. *Seeded* clusters are the user's, each known by its
`position`. A count is *checked* if an audit (a random sample, labelled blind) backs it. *Tone* is
the sentiment with which a document *mentions* (speaks about) a cluster.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sd2c_core.base.errors import SD2CError
from sd2c_core.counting import PLACEHOLDER_GROUPS, SMALL_BASE, Tally
from sd2c_core.findings.change_sentences import (
    describe_changes,
    list_check_caveats,
    mark_as_unchecked,
)
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.drivers import CAUSATION_CAVEAT
from sd2c_core.findings.evidence import ReportEvidence
from sd2c_core.findings.phrases import (
    MARKS_LEGEND,
    MAX_BARS,
    N_CHOSEN_BY_DEFAULT,
    N_OFFERED,
    format_percent,
    join_phrases,
    quote_cluster_name,
    shorten_name,
)
from sd2c_core.findings.report_options import Place
from sd2c_core.findings.slide_charts import (
    build_drivers_chart,
    build_groups_chart,
    build_tone_chart,
)
from sd2c_core.findings.slides import Panel, Slide
from sd2c_core.findings.tone import NO_TONE, TONES

_NEGATIVE_GAP_WEIGHT = 0.5
"""A group that says something more often is easier to act on than one that says it less."""
_MIN_LEADING_RATIO = 1.5
"""A smaller difference between groups may be clear, but is too slight to open a briefing."""
_SIGNIFICANCE_BONUS = 1e6
"""It ranks every significant effect above every other, whatever their sizes."""


@dataclass(frozen=True)
class _Difference:
    """A _Difference is a significant gap between one group and the rest, for one cluster."""

    crosstab: Crosstab
    group: int
    """The group with the strongest evidence, which ranks the finding and is part of its key."""
    named_group: int
    """The group that the title names: the one whose bar goes furthest in the same direction."""
    position: int
    strength: float
    is_obvious: bool
    """Whether it only follows someone's coding, the question asked, or the group's own name, as
    "Transport" in "Patient transport" does."""


def build_findings(evidence: ReportEvidence) -> list[Slide]:
    """Return the findings beyond the clusters' sizes, with the most telling kinds first.

    The first clear one of each kind has the place "main", and the next few "appendix".
    """
    warnings = {"doubt": evidence.run.reliability_warning, "outdated": evidence.outdated_warning}
    findings = [Slide(warning, key=key) for key, warning in warnings.items() if warning]
    if weighting_warning := evidence.tally.design.warning:
        title, _, cause = weighting_warning.partition(". ")
        findings.append(Slide(f"{title}.", detail=cause, key="weights"))
    return [
        *findings,
        *_describe_rating(evidence),
        *describe_changes(evidence),
        *_describe_differences(evidence),
        *_describe_tone(evidence),
        *_describe_readers(evidence.tally),
        _describe_audit(evidence.tally),
    ]


def _describe_differences(evidence: ReportEvidence) -> Iterator[Slide]:
    """Yield the differences between groups, strongest first, choosing no cluster twice.

    The obvious ones come last, although they are often the strongest of all.
    """
    differences = [
        difference
        for crosstab in evidence.shown_crosstabs
        for difference in _find_differences(evidence, crosstab)
    ]
    differences.sort(key=lambda difference: (difference.is_obvious, -difference.strength))
    chosen_positions: set[int] = set()
    told: set[int] = set()
    all_ancestors = evidence.run.seeds.ancestors
    for difference in differences[:N_OFFERED]:
        place: Place = "out"
        if len(chosen_positions) < N_CHOSEN_BY_DEFAULT and difference.position not in told:
            is_telling = not chosen_positions and not difference.is_obvious
            place = "main" if is_telling else "appendix"
            chosen_positions.add(difference.position)
            # A parent and its child would say nearly the same.
            told |= {
                position
                for position, ancestors in enumerate(all_ancestors)
                if difference.position in (position, *ancestors)
                or position in all_ancestors[difference.position]
            }
        yield replace(_describe_difference(evidence, difference), place=place)
    if not differences:
        yield from _describe_lack_of_differences(evidence)


def _describe_lack_of_differences(evidence: ReportEvidence) -> Iterator[Slide]:
    """Say by which columns nothing stands out, and by which nothing could be tested."""
    crosstabs = evidence.shown_crosstabs
    tested = [crosstab for crosstab in crosstabs if crosstab.tests_a_named_group]
    untested = [crosstab for crosstab in crosstabs if not crosstab.tests_a_named_group]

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
    if not all(crosstab.is_tested.all() for crosstab in evidence.shown_crosstabs):
        details.append(f"A group is tested only if it and the rest have a base of {SMALL_BASE}.")
    for crosstab in evidence.shown_crosstabs:
        details += filter(None, [crosstab.reading_warning])
        details += evidence.list_column_notes(crosstab.column)
    if titles:
        yield Slide(" ".join(titles), detail=" ".join(details), key="no differences")


def _find_differences(evidence: ReportEvidence, crosstab: Crosstab) -> Iterator[_Difference]:
    """Yield, for each cluster that has one, the group that differs most strongly from the rest.

    Strength is Cohen's h times the square root of the group's size, so that a doubled share beats a
    like gap in a large cluster. A placeholder, such as "(blank)", is never a finding's subject.
    """
    is_real_group = ~np.isin(crosstab.groups, PLACEHOLDER_GROUPS)[:, None]
    is_significant = crosstab.marks != 0
    angles = np.arcsin(np.sqrt(np.clip([crosstab.cells.shares, crosstab.rest_cells.shares], 0, 1)))
    gaps = 2 * (angles[0] - angles[1])[:, : is_significant.shape[1]]
    is_obvious_column = crosstab.has_cluster_groups or evidence.holds_questions(crosstab.column)
    root_sizes = np.sqrt(crosstab.cells.effective_bases)[:, None]
    strengths = np.abs(gaps) * root_sizes * is_real_group * is_significant
    strengths *= np.where(gaps > 0, 1, _NEGATIVE_GAP_WEIGHT)
    for position, strength_by_group in enumerate(strengths.T):
        if strength_by_group.any():
            group = int(strength_by_group.argmax())
            named = crosstab.find_extreme_group(position, like=group)
            name = re.escape(evidence.run.seeds.names[position])
            is_namesake = bool(re.search(rf"(?i)\b{name}\b", crosstab.groups[named]))
            strength, is_obvious = strength_by_group[group], is_obvious_column or is_namesake
            yield _Difference(crosstab, group, named, position, strength, is_obvious)


def _describe_difference(evidence: ReportEvidence, difference: _Difference) -> Slide:
    crosstab, position = difference.crosstab, difference.position
    tally = crosstab.tally
    group_name = crosstab.groups[difference.named_group]
    share = crosstab.cells.shares[difference.named_group, position]
    rest_share = crosstab.rest_cells.shares[difference.named_group, position]
    direction = "more" if share > rest_share else "less"
    title = (
        f"{quote_cluster_name(tally, position)} comes up {direction} where "
        f"{shorten_name(crosstab.column)} is “{shorten_name(group_name)}”: "
        f"{format_percent(share)}, against {format_percent(rest_share)} elsewhere"
        f"{mark_as_unchecked(evidence, position)}."
    )
    details = [MARKS_LEGEND, *evidence.list_column_notes(crosstab.column)]
    details += list_check_caveats(evidence, position)
    if crosstab.reading_warning:
        title += " The groups were not read alike."
        details.insert(0, crosstab.reading_warning)
    heading = f"{quote_cluster_name(tally, position)}: share of each group's {evidence.unit_word}"
    is_concentrated = share >= _MIN_LEADING_RATIO * rest_share and not crosstab.reading_warning
    cluster_key = tally.clustering.seeds.clusters[position].key
    return Slide(
        title=title,
        detail=" ".join(details),
        panels=[Panel(build_groups_chart(crosstab, position), heading)],
        key=f"difference {cluster_key} {crosstab.column} {crosstab.groups[difference.group]}",
        subjects=(position,) if is_concentrated else (),
    )


def _describe_tone(evidence: ReportEvidence) -> Iterator[Slide]:
    """Yield a chart of the large clusters' tones, once tone has been read."""
    figures = evidence.figures
    if not figures.has_tone:
        return
    # `tone_table` is always by mentions, and would contradict slides that count by main cluster.
    table = pd.DataFrame({"cluster": evidence.run.seeds.names})
    for tone, shares in figures.tone_mix.items():
        table[TONES[tone]], table[f"share {TONES[tone]}"] = figures.count_tone(tone), shares
    n_with_tone = table[["positive", "negative", "unclear"]].sum(axis=1)
    largest = n_with_tone[n_with_tone >= SMALL_BASE].nlargest(MAX_BARS).index
    table = table.loc[largest].sort_values("share negative", ascending=False)
    if not len(table):
        return
    title = f"The tone of the largest {evidence.words.clusters}, from the most negative down."
    source = evidence.options.tone_source
    detail = f"{source.describe()} These totals are unchecked."
    if n_unread := int(figures.count_tone(NO_TONE)[largest].sum()):
        detail += f" They leave out the mentions that it has not read ({n_unread:,})."
    yield Slide(title, detail, [Panel(build_tone_chart(table, source.tone_names))], key="tone")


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
    # The largest effect is often a small cluster's luck, so the nearer end of the interval decides.
    extremes = {
        down: significant[significant["effect"] < 0].nsmallest(1, "high"),
        up: significant[significant["effect"] > 0].nlargest(1, "low"),
    }
    phrases = [
        f"{quote_cluster_name(evidence.tally, row.Index)} goes with a rating "
        f"{abs(row.effect):.2f} points {direction}"
        for direction, rows in extremes.items()
        for row in rows.itertuples()
    ]
    words = evidence.words
    if phrases:
        title = f"{'; '.join(phrases)}."
    else:
        title = f"No {words.cluster} clearly goes with the rating."
    detail = (
        f"{CAUSATION_CAVEAT} It allows for the other {words.clusters} raised. "
        f"There are {drivers.n_ratings:,} ratings in {drivers.scale}. "
        "A thin line shows the likely range (95%). Grey bars could be chance."
    )
    if rating := evidence.options.rating:
        detail = " ".join([detail, *drivers.notes, *evidence.list_column_notes(rating.column)])
    priority = effects["effect"].abs() + _SIGNIFICANCE_BONUS * effects["clear"]
    charted = effects[effects.index.isin(priority.nlargest(MAX_BARS).index)]
    panel = Panel(build_drivers_chart(charted), "Points towards the best rating, when it is raised")
    place: Place = "main" if phrases else "appendix"
    subjects = tuple(extremes[down].index.tolist())
    yield Slide(title, detail, [panel], key="rating", place=place, subjects=subjects)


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
    verb = "was" if len(outside) < 2 else "were"
    title = (
        f"{len(audited)} of {len(seeded)} counts were checked on a blind sample of "
        f"{min(sample_sizes):,} rows; "
        f"as found, {len(outside) or 'none'} of them {verb} clearly off."
    )
    off = join_phrases([quote_cluster_name(tally, count.position) for count in outside])
    return Slide(title, off and f"The found count is clearly off for {off}.", key="checked")
