"""The charts and tables of the findings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sd2c_core.analysis.examples import snippet
from sd2c_core.analysis.tally import Count, Tally
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.slides import Cell, Chart, Grid, Role, Series
from sd2c_core.findings.timelines import Timeline

_SIGNS = {1: " ▲", -1: " ▼", 0: ""}


def short(name: str) -> str:
    return snippet(name, 44)


def percent(share: float) -> str:
    return f"{share:.1%}"


def sizes_chart(tally: Tally, counts: list[Count]) -> Chart:
    texts = [f"{percent(c.share)} ({c.documents:,}; {c.check})" for c in counts]
    series = Series("Share", [c.share for c in counts], [c.position for c in counts], texts)
    most = max(count.share for count in tally.counts if count.seeded)
    return Chart("bars", [short(count.label) for count in counts], [series], most=most)


def groups_chart(table: Crosstab, at: int) -> Chart:
    """A small base gets no bar, so that it cannot stretch the axis."""
    cells, marks = table.cells, table.marks[:, at].tolist()
    found = list(zip(cells.shares[:, at].tolist(), cells.bases, cells.is_small, marks, strict=True))
    series = Series(
        table.tally.result.names[at],
        [0.0 if is_small else share for share, _, is_small, _ in found],
        [at if mark else "pale" for mark in marks],
        [
            f"too few to tell ({base:,})"
            if is_small
            else f"{percent(share)} of {base:,}{_SIGNS[mark]}"
            for share, base, is_small, mark in found
        ],
    )
    return Chart("bars", list(map(short, table.groups)), [series])


def time_chart(line: Timeline, at: int) -> Chart:
    sound = np.flatnonzero(~line.cells.is_small)
    drawn = slice(sound[0], sound[-1] + 1) if len(sound) else slice(None)

    def series(name: str, shares: np.ndarray, look: Role | int) -> Series:
        hidden = line.cells.is_small | np.isnan(shares)
        values = [
            None if hide else float(share) for share, hide in zip(shares, hidden, strict=True)
        ]
        return Series(name, values[drawn], [look] * len(values[drawn]))

    found = [series("As counted", line.cells.shares[:, at], "pale" if line.mix else at)]
    if line.mix:
        name = f"At a constant mix of {short(line.mix.column)}"
        found.append(series(name, line.steps_at_constant_mix[:, at], at))
    return Chart("lines", list(map(short, line.steps[drawn])), found)


def drivers_chart(table: pd.DataFrame) -> Chart:
    rows = list(table.itertuples())
    series = Series(
        "Points towards the best",
        [row.effect for row in rows],
        ["pale" if not row.clear else "positive" if row.effect > 0 else "negative" for row in rows],
        [f"{row.effect:+.2f} ({row.low:+.2f} to {row.high:+.2f})" for row in rows],
        [(row.low, row.high) for row in rows],
    )
    return Chart("bars", [short(row.cluster) for row in rows], [series], is_share=False)


def tone_chart(table: pd.DataFrame) -> Chart:
    looks: dict[str, Role] = {"negative": "negative", "unclear": "pale", "positive": "positive"}
    series = [
        Series(
            tone.capitalize(),
            shares := table[f"share {tone}"].tolist(),
            [look] * len(table),
            [f"{share:.0%}" if share >= 0.07 else "" for share in shares],
        )
        for tone, look in looks.items()
    ]
    read = table[list(looks)].sum(axis=1)
    labels = [
        f"{short(name)} ({size:,})" for name, size in zip(table["cluster"], read, strict=True)
    ]
    return Chart("stacks", labels, series, most=1)


def checked_chart(counts: list[Count]) -> Chart:
    checked = [count.checked.count for count in counts if count.checked]
    found = [float(count.documents) for count in counts]
    middles = [float(one.middle) for one in checked]
    series = [
        Series("Found", [*found], ["pale"] * len(found), [f"{size:,.0f}" for size in found]),
        Series("Checked", [*middles], ["accent"] * len(found), [one.as_count() for one in checked]),
    ]
    return Chart("bars", [short(count.label) for count in counts], series, is_share=False)


def heat_grid(table: Crosstab, counts: list[Count], groups: Sequence[int]) -> Grid:
    cells, tally, marks = table.cells, table.tally, table.marks
    hottest = cells.shares[~cells.is_small, : marks.shape[1]].max(initial=1e-9)

    def cell(group: int, at: int) -> Cell:
        share, is_small = cells.shares[group, at], bool(cells.is_small[group])
        text = percent(share) + _SIGNS[marks[group, at]]
        return Cell(text, 0 if is_small else share / hottest, is_small, bool(marks[group, at]))

    bases = (Cell(f"{cells.bases[g]:,}", is_grey=bool(cells.is_small[g])) for g in groups)
    rows = [[Cell(f"Base: {tally.design.unit}"), Cell(f"{tally.whole.bases[0]:,}"), *bases]]
    rows += [
        [Cell(short(c.label)), Cell(percent(c.share)), *(cell(g, c.position) for g in groups)]
        for c in counts
    ]
    return Grid(["", "All", *(snippet(table.groups[group], 30) for group in groups)], rows)
