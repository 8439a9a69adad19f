"""The findings: plain sentences, each with the figure and the chart that back it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sd2c_core.analysis.groups import NO_GROUP
from sd2c_core.analysis.survey import SMALL_BASE
from sd2c_core.analysis.tally import Tally
from sd2c_core.base.errors import only
from sd2c_core.findings import exhibits
from sd2c_core.findings.crosstabs import FALSE_ALARMS, Crosstab
from sd2c_core.findings.drivers import NO_CAUSE, Drivers
from sd2c_core.findings.evidence import Evidence
from sd2c_core.findings.exhibits import percent, short
from sd2c_core.findings.slides import Slide
from sd2c_core.findings.timelines import Timeline

MOST_BARS = 12
MARKS_MEAN = (
    "▲ and ▼ mark a real difference from the rest, allowing for the number of comparisons. "
    f"Bases under {SMALL_BASE} are not tested. Shares are unchecked."
)
_LEADING, _OFFERED = 3, 10
_NEARLY_ALL = 0.9


def findings(evidence: Evidence) -> list[Slide]:
    """All that can be said. Unless the user chose otherwise, the first few of a kind are chosen."""
    found = [
        *(Slide(doubt, key="doubt") for doubt in only(evidence.run.doubt, evidence.run.doubt)),
        *_largest(evidence.tally),
        *_differences(evidence),
        *_changes(evidence),
        *_tone(evidence),
        *_rating(evidence),
        _how_far_checked(evidence.tally),
    ]
    chosen, comments = evidence.story.chosen, evidence.story.comments
    return [
        replace(
            one,
            is_chosen=chosen.get(one.key, one.is_chosen or bool(comments.get(one.key))),
            comment=comments.get(one.key, ""),
        )
        for one in found
    ]


def _named(tally: Tally, at: int) -> str:
    return f"“{short(tally.result.names[at])}”"


def _listed(parts: list[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _largest(tally: Tally) -> Iterator[Slide]:
    tops = [count for count in tally.ranked if count.seeded and not count.parent]
    tops.sort(key=lambda count: -count.share)
    named = [f"{_named(tally, c.position)} ({percent(c.share)})" for c in tops[:3] if c.documents]
    if not named:
        yield Slide("No document is in any of the clusters.", key="largest")
        return
    title = f"The largest {'clusters are' if named[1:] else 'cluster is'} {_listed(named)}."
    detail = f"Of {tally.description}. {percent(tally.share_in_none)} fit none of the clusters."
    yield Slide(title, detail, exhibits.sizes_chart(tally, tops[:MOST_BARS]), key="largest")


def _differences(evidence: Evidence) -> Iterator[Slide]:
    """The widest gap first, and among the chosen a cluster only once."""
    tally, found = evidence.tally, []
    for table in evidence.crosstabs:
        named = ~np.isin(table.groups, NO_GROUP)[:, None]
        gaps = (table.cells.shares - table.rest.shares)[:, : table.marks.shape[1]]
        strength = (
            np.abs(gaps) * np.sqrt(table.cells.effective)[:, None] * named * (table.marks != 0)
        )
        strength *= np.where(gaps > 0, 1, 0.5)  # "more" is easier to act on than "less"
        found += [
            (own.max(), table, int(own.argmax()), at)
            for at, own in enumerate(strength.T)
            if own.any()
        ]
    told: set[int] = set()
    for _, table, group, at in sorted(found, key=lambda one: -one[0])[:_OFFERED]:
        leads = len(told) < _LEADING and at not in told
        told |= {at} if leads else set()
        yield replace(_difference(table, group, at), is_chosen=leads)
    if evidence.crosstabs and not found:
        columns = _listed([short(table.column) for table in evidence.crosstabs], "or")
        detail = f"No gap is larger than chance allows among {tally.scope}."
        yield Slide(f"Nothing stands out by {columns}.", detail, key="no differences")


def _difference(table: Crosstab, group: int, at: int) -> Slide:
    tally, own, rest = table.tally, table.cells.shares[group, at], table.rest.shares[group, at]
    title = (
        f"{_named(tally, at)} comes up {'more' if own > rest else 'less'} where "
        f"{short(table.column)} "
        f"is “{short(table.groups[group])}”: {percent(own)}, against {percent(rest)} elsewhere."
    )
    detail = f"Shares of each group's {tally.design.unit}; a grey bar has no mark. {MARKS_MEAN}"
    key = f"difference {tally.result.seeds.clusters[at].key} {table.column} {table.groups[group]}"
    return Slide(title, detail, exhibits.groups_chart(table, at), key=key)


def _changes(evidence: Evidence) -> Iterator[Slide]:
    for line in evidence.timelines:
        real = np.flatnonzero(line.p_values < FALSE_ALARMS)
        seeming = np.setdiff1d(np.flatnonzero(line.raw_p < FALSE_ALARMS), real)
        remarks = evidence.remarks_on(line)
        span = f"from {short(line.stretch(0))} to {short(line.stretch(1))}"
        if (line.side == 0).sum() > 1:
            span = f"between {line.stretch(0)} and {line.stretch(1)}".replace(" to ", "–")
        if (dated := (line.codes >= 0)[line.tally.counted_rows].mean()) < _NEARLY_ALL:
            span += f" (in the {dated:.0%} with a clear {short(line.column)})"
        if not line.can_compare or np.isnan(line.at_constant_mix).all():
            why = (
                f"no {short(line.mix.column)} in common"
                if line.mix and line.can_compare
                else "too few documents"
            )
            title = f"No change can be measured {span}: they have {why}."
            yield Slide(title, " ".join(remarks).strip(), key=f"no changes {line.column}")
            continue
        if not len(real):
            at_mix = f" at a constant mix of {short(line.mix.column)}" if line.mix else ""
            title = f"No cluster clearly rose or fell {span}{at_mix}."
            yield Slide(title, " ".join(remarks).strip(), key=f"no changes {line.column}")
        for clusters, ends, leading in (
            (real, line.at_constant_mix, _LEADING),
            (seeming, line.stretches.shares, 1),
        ):
            by_size = sorted(clusters.tolist(), key=lambda at: -abs(ends[1, at] - ends[0, at]))
            for number, at in enumerate(by_size[:_OFFERED]):
                yield replace(_change(line, at, span, remarks), is_chosen=number < leading)


def _change(line: Timeline, at: int, span: str, remarks: list[str]) -> Slide:
    name, is_real = _named(line.tally, at), line.p_values[at] < FALSE_ALARMS
    raw, constant = (
        f"from {percent(ends[0, at])} to {percent(ends[1, at])}"
        for ends in (line.stretches.shares, line.at_constant_mix)
    )
    at_mix = f"at a constant mix of {short(line.mix.column)}" if line.mix else ""
    if is_real:
        rose = line.at_constant_mix[1, at] > line.at_constant_mix[0, at]
        title = f"{name} {'rose' if rose else 'fell'} {constant} {span}{at_mix and ', '}{at_mix}."
        said = f"As counted, it went {raw}." if line.mix else ""
    else:
        title = f"{name} went {raw} {span}, but {at_mix} there is no clear change."
        said = f"At that mix it went {constant}."
    small = only(line.cells.is_small.any(), f"Points with a base under {SMALL_BASE} are not drawn.")
    has_gaps = line.mix and np.isnan(line.steps_at_constant_mix[~line.cells.is_small, at]).any()
    small += only(
        has_gaps, "The constant mix is drawn only where its groups have enough documents."
    )
    detail = " ".join(filter(None, [said, *remarks, *small, "Shares are unchecked."]))
    key = f"change {line.tally.result.seeds.clusters[at].key} {line.column}"
    return Slide(title, detail, exhibits.time_chart(line, at), key=key)


def _tone(evidence: Evidence) -> Iterator[Slide]:
    if (table := evidence.tone_table) is None:
        return
    read = table[["positive", "negative", "unclear"]].sum(axis=1)
    table = table.loc[read[read >= SMALL_BASE].nlargest(MOST_BARS).index]
    if len(table := table.sort_values("share negative", ascending=False)):
        worst = f"{_named(evidence.tally, table.index[0])} ({table['share negative'].max():.0%})"
        title = f"Among the largest clusters, the tone is most often negative for {worst}."
        detail = "A model judged each mention's passage. These totals are unchecked."
        if unread := int(table["not read"].sum()):
            detail += f" {unread:,} newer mentions have not been read."
        yield Slide(title, detail, exhibits.tone_chart(table), key="tone")


def _rating(evidence: Evidence) -> Iterator[Slide]:
    if not isinstance(drivers := evidence.drivers, Drivers):
        if drivers:
            yield Slide("Nothing can be said of the rating.", str(drivers), key="rating")
        return
    table, clear = drivers.table, drivers.table[drivers.table["clear"]]
    is_told = evidence.story.rating and evidence.story.rating.best
    down, up = ("worse", "better") if is_told else ("lower", "higher")
    ends = {down: clear[clear["effect"] < 0][:1], up: clear[clear["effect"] > 0][-1:]}
    said = [
        f"{_named(evidence.tally, row.Index)} goes with a rating {abs(row.effect):.2f} points {way}"
        for way, rows in ends.items()
        for row in rows.itertuples()
    ]
    title = (
        f"{_listed(said)}, other clusters held equal."
        if said
        else "No cluster clearly goes with the rating."
    )
    detail = (
        f"{NO_CAUSE} There are {drivers.rated:,} ratings in {drivers.scale}. Brackets hold "
        "95% intervals, but among so many clusters, grey bars could be chance. "
        "Mentions are unchecked."
    )
    strongest = (table["effect"].abs() + 1e6 * table["clear"]).nlargest(MOST_BARS).index
    chart = exhibits.drivers_chart(table[table.index.isin(strongest)]) if len(table) else None
    yield Slide(title, detail, chart, key="rating")


def _how_far_checked(tally: Tally) -> Slide:
    counts = [count for count in tally.ranked if count.seeded]
    if not (checked := [count for count in counts if count.checked]):
        title = "These counts are unchecked: no blind sample speaks for them."
        detail = "An unchecked count of this kind is often off by a third, in either direction."
        return Slide(title, detail, key="checked")
    rows = min(count.checked.rows for count in checked if count.checked)
    off = [
        c
        for c in checked
        if c.checked and not c.checked.count.low <= c.documents <= c.checked.count.high
    ]
    title = (
        f"{len(checked)} of {len(counts)} counts were checked on a blind sample of {rows:,} rows; "
        f"{len(off) or 'none'} of them {'is' if len(off) < 2 else 'are'} clearly off."
    )
    detail = "A checked count estimates what a reader of every row would find (95% interval)."
    return Slide(
        title,
        detail,
        exhibits.checked_chart([*off, *(c for c in checked if c not in off)][:8]),
        key="checked",
    )
