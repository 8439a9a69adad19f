"""Describe the chart or table that goes with each kind of finding, as plain data.

Nothing is drawn here: `reporting` turns these records into Plotly figures and PowerPoint charts. A
cluster is given by its `position` in the result. A *base* is the
number of rows, or people, that a share is a share of. A small base makes a
share unreliable, so it is hidden or greyed. *Seeded* clusters are those that the user defined.
*Tone* is sentiment, and the *audit* is a random sample of rows that the user labelled.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import include_if
from sd2c_core.counting import ClusterCount
from sd2c_core.findings.audience import AudienceWords
from sd2c_core.findings.best_figures import Size
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.group_mix import EARLIER, LATER
from sd2c_core.findings.phrases import format_percent, shorten_name
from sd2c_core.findings.slides import Chart, ChartSeries, ColourRole, SlideCell, SlideTable
from sd2c_core.findings.timelines import Timeline
from sd2c_core.findings.tone import TONES

_ARROW_OF_MARK = {1: " ▲", -1: " ▼", 0: ""}
"""A crosstab marks a group as significantly above the other groups (1), below (-1) or neither."""
_COLOUR_OF_TONE: dict[str, ColourRole] = {
    "negative": "negative",
    "unclear": "pale",
    "positive": "positive",
}
_COLOUR_OF_SIDE: dict[int, ColourRole] = {EARLIER: "pale", LATER: "accent"}


def build_sizes_chart(sizes: list[Size]) -> Chart:
    """Chart the clusters' best figures, with the intervals of those that are checked."""
    has_check = any(size.is_checked for size in sizes)
    series = ChartSeries(
        name="Share" if sizes[0].is_share else "Number",
        values=[size.value for size in sizes],
        colours=["pale" if has_check and not size.is_checked else "accent" for size in sizes],
        texts=[size.format() for size in sizes],
        intervals=_list_intervals(sizes),
    )
    return Chart("bars", [size.count.name for size in sizes], [series], sizes[0].is_share)


def build_tone_counts_chart(sizes: list[Size], tone: int, axis_max: float) -> Chart:
    """Chart the clusters' numbers of rows with a tone, NEGATIVE or POSITIVE."""
    series = ChartSeries(
        name=TONES[tone].capitalize(),
        values=[round(size.value) for size in sizes],
        colours=[_COLOUR_OF_TONE[TONES[tone]]] * len(sizes),
        # Half a slide has room to draw the intervals, but not to write them too.
        texts=[size.format_value() for size in sizes],
        intervals=_list_intervals(sizes),
    )
    labels = [size.count.name for size in sizes]
    return Chart("bars", labels, [series], is_share=False, axis_max=axis_max)


def _list_intervals(sizes: list[Size]) -> list[tuple[float, float] | None]:
    intervals = [(size.low, size.high) if size.is_estimated else None for size in sizes]
    return intervals if any(intervals) else []


def build_groups_chart(crosstab: Crosstab, position: int) -> Chart:
    """Chart one cluster's share in each group, in colour where the group differs from the rest."""
    cells = crosstab.cells
    shares = cells.shares[:, position].tolist()
    marks = crosstab.marks[:, position].tolist()
    values: list[float | None] = []
    texts = []
    for share, base, is_small, mark in zip(shares, cells.bases, cells.is_small, marks, strict=True):
        if is_small:
            # A small base gets no bar, so that it cannot stretch the axis.
            values.append(0.0)
            texts.append(f"too few to tell ({base:,})")
        else:
            values.append(share)
            texts.append(f"{format_percent(share)} of {base:,}{_ARROW_OF_MARK[mark]}")
    series = ChartSeries(
        name=crosstab.tally.clustering.names[position],
        values=values,
        colours=["accent" if mark else "pale" for mark in marks],
        texts=texts,
    )
    return Chart("bars", crosstab.groups, [series])


def build_timeline_chart(timeline: Timeline, position: int) -> Chart:
    """Chart one cluster's share at each step (a period or a survey wave) of a timeline.

    If the timeline holds some column's mix of groups constant, a second line shows that share.
    Steps with a small base are gaps, and are cut off at either end.
    """
    is_small = timeline.step_cells.is_small
    large_steps = np.flatnonzero(~is_small)
    shown = slice(large_steps[0], large_steps[-1] + 1) if len(large_steps) else slice(None)

    def build_line(name: str, shares: Array, colour: ColourRole) -> ChartSeries:
        values = [
            None if is_gap else float(share)
            for share, is_gap in zip(shares, is_small | np.isnan(shares), strict=True)
        ][shown]
        return ChartSeries(name=name, values=values, colours=[colour] * len(values))

    raw_shares = timeline.step_cells.shares[:, position]
    lines = [build_line("As counted", raw_shares, colour="pale" if timeline.mix else "accent")]
    if timeline.mix:
        name = f"At a constant mix of {shorten_name(timeline.mix.column)}"
        adjusted_shares = timeline.mix.step_shares[:, position]
        lines.append(build_line(name, adjusted_shares, colour="accent"))
    return Chart("lines", timeline.steps[shown], lines)


def build_sides_chart(timeline: Timeline, positions: list[int], axis_max: float) -> Chart:
    """Chart some clusters' earlier and later shares as pairs of bars."""
    series = []
    for side, colour in _COLOUR_OF_SIDE.items():
        shares = timeline.side_shares_at_constant_mix[side, positions].tolist()
        name, texts = shorten_name(timeline.describe_side(side)), list(map(format_percent, shares))
        series.append(ChartSeries(name, shares, [colour] * len(shares), texts))
    names = timeline.tally.clustering.names
    return Chart("bars", [names[position] for position in positions], series, axis_max=axis_max)


def build_drivers_chart(effects: pd.DataFrame) -> Chart:
    """Chart each cluster's regression effect on the rating, in colour where it is significant.

    `effects` has the columns cluster, effect, low, high and clear (significant).
    """
    rows = list(effects.itertuples())
    series = ChartSeries(
        name="Points towards the best",
        values=[row.effect for row in rows],
        colours=[_pick_effect_colour(row.effect, is_significant=row.clear) for row in rows],
        texts=[f"{row.effect:+z.2f} ({row.low:+z.2f} to {row.high:+z.2f})" for row in rows],
        intervals=[(row.low, row.high) for row in rows],
    )
    return Chart("bars", [row.cluster for row in rows], [series], is_share=False)


def build_tone_chart(tone_table: pd.DataFrame, names: dict[str, str]) -> Chart:
    """Chart each cluster's mentions as one bar, split into negative, unclear and positive.

    `tone_table` has a row for each cluster, and for each tone a count and a "share TONE" column.
    `names` says what the legend calls each tone.
    """
    series = []
    for tone, colour in _COLOUR_OF_TONE.items():
        shares = tone_table[f"share {tone}"].tolist()
        texts = [f"{share:.0%}" for share in shares]
        series.append(
            ChartSeries(
                name=names[tone].capitalize(),
                values=shares,
                colours=[colour] * len(shares),
                texts=texts,
            )
        )
    totals = tone_table[list(_COLOUR_OF_TONE)].sum(axis=1)
    labels = [
        f"{name} ({total:,})" for name, total in zip(tone_table["cluster"], totals, strict=True)
    ]
    return Chart("stacks", labels, series, axis_max=1)


def build_counts_table(counts: list[ClusterCount], words: AudienceWords) -> SlideTable:
    """Lay out the clusters' counts and shares as found and, if any is checked, as checked."""
    has_check = any(count.estimate for count in counts)
    header = [
        words.cluster.capitalize(),
        "Found",
        "Share as found",
        *include_if(has_check, "Checked"),
    ]
    rows = []
    for count in counts:
        checked = count.estimate.count.format_count() if count.estimate else "not checked"
        texts = [
            _name_with_parent(count),
            f"{count.n_rows:,}",
            format_percent(count.share),
            checked,
        ]
        rows.append([SlideCell(text) for text in texts[: len(header)]])
    return SlideTable(header, rows)


def build_heat_table(
    crosstab: Crosstab, counts: list[ClusterCount], groups: Sequence[int], unit: str = ""
) -> SlideTable:
    """Lay out a crosstab with a row for each of `counts` and a column for each index in `groups`.

    The first row holds the bases. Cells are shaded against the largest reliable share of the whole
    crosstab, so that a table that is split over several slides keeps one scale.
    """
    cells, tally, marks = crosstab.cells, crosstab.tally, crosstab.marks
    n_seeded = marks.shape[1]
    largest_share = cells.shares[~cells.is_small, :n_seeded].max(initial=1e-9)

    def build_share_cell(group: int, position: int) -> SlideCell:
        share, mark = cells.shares[group, position], marks[group, position]
        is_small = bool(cells.is_small[group])
        return SlideCell(
            text=format_percent(share) + _ARROW_OF_MARK[mark],
            heat=0 if is_small else share / largest_share,
            is_grey=is_small,
            is_marked=bool(mark),
        )

    base_row = [
        SlideCell(
            f"Base: {unit if unit and not tally.has_non_answers_in_base else tally.base_name}"
        ),
        SlideCell(f"{tally.overall_totals.bases[0]:,}"),
    ]
    for group in groups:
        base_row.append(SlideCell(f"{cells.bases[group]:,}", is_grey=bool(cells.is_small[group])))
    cluster_rows = [
        [
            SlideCell(_name_with_parent(count)),
            SlideCell(format_percent(count.share)),
            *(build_share_cell(group, count.position) for group in groups),
        ]
        for count in counts
    ]
    group_names = [crosstab.groups[group] for group in groups]
    return SlideTable(
        ["", "All", *group_names], [base_row, *cluster_rows], n_fixed_rows=1, n_fixed_columns=2
    )


def _name_with_parent(count: ClusterCount) -> str:
    """Name a child with its parent, which may stand on another slide of a long table."""
    return f"{count.parent}: {count.name}" if count.parent else count.name


def _pick_effect_colour(effect: float, is_significant: bool) -> ColourRole:
    if not is_significant:
        return "pale"
    return "positive" if effect > 0 else "negative"
