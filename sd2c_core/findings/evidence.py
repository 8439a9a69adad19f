"""Every table behind the findings, each made from one tally when it is first asked for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.analysis import groups
from sd2c_core.analysis.tally import Tally
from sd2c_core.analysis.tone import NEGATIVE, NO_TONE, POSITIVE, TONES, UNCLEAR
from sd2c_core.base.arrays import Array, shares
from sd2c_core.base.errors import SD2CError, counted, only
from sd2c_core.features.features import Features
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.drivers import Drivers
from sd2c_core.findings.quotes import SMALLEST_GROUP, Quoting
from sd2c_core.findings.story import Story
from sd2c_core.findings.timelines import Timeline
from sd2c_core.models.run import Run

_COLUMNS_BY_DEFAULT = 3
_WEIGHT = re.compile(r"(?i)weight|^wg?t$")


@dataclass(frozen=True)
class Evidence:
    run: Run
    tally: Tally
    features: Features
    table: pd.DataFrame
    story: Story = Story()
    name: str = ""
    """The collection's."""
    source: str = ""
    """The run's name."""
    day_first: Mapping[str, bool] = field(default_factory=dict)
    added_waves: str = ""
    """The column that names the waves which were added as files."""
    tones: Array | None = None

    @property
    def title(self) -> str:
        return self.story.title or f"What the documents say: {self.name}"

    @cached_property
    def usable_columns(self) -> tuple[list[str], list[str]]:
        """Those that hold dates, and those that hold a few repeated values."""
        return groups.grouping_columns(self.table, self.run.view.text_columns)

    @cached_property
    def columns(self) -> list[str]:
        if self.story.columns is not None:
            return [name for name in dict.fromkeys(self.story.columns) if name in self.table]
        (dated, grouping), rating = self.usable_columns, self.story.rating
        spoken_for = [
            *vars(self.tally.design.survey).values(),
            rating and rating.column,
            self.waves,
        ]
        few = (
            name
            for name in grouping
            if name not in spoken_for
            and not _WEIGHT.search(name)
            and groups.segments(self.table[name]).nunique() < groups.MAX_SEGMENTS
        )
        return [*dated[:1], *list(few)[:_COLUMNS_BY_DEFAULT]]

    @property
    def waves(self) -> str:
        return self.story.waves if self.story.waves in self.table else self.added_waves

    @property
    def group_columns(self) -> list[str]:
        return [name for name in self.columns if name not in (*self.usable_columns[0], self.waves)]

    def crosstab(self, column: str) -> Crosstab:
        return Crosstab.of(self.tally, column, groups.segments(self.table[column]))

    @cached_property
    def crosstabs(self) -> list[Crosstab]:
        return [
            table for name in self.group_columns if len((table := self.crosstab(name)).groups) > 1
        ]

    def periods(self, column: str) -> groups.Periods:
        period = self.story.periods.get(column)
        return groups.by_period(self.table[column], self.day_first.get(column), period)

    def timeline(self, column: str) -> Timeline:
        if column == self.waves:
            steps = groups.in_order_of_time(self.table[column], column == self.added_waves)
        else:
            steps = self.periods(column).names
        line = Timeline.of(self.tally, column, steps, column == self.waves)
        if (
            len(
                pair := [
                    at
                    for at, step in enumerate(line.steps)
                    if step in self.story.compared.get(column, ())
                ]
            )
            == 2
        ):
            side = np.full(len(line.steps), -1)
            side[pair] = 0, 1
            line = replace(line, side=side)
        asked = self.story.mix
        names = self.group_columns if asked is None else only(asked in self.table, asked)
        mixes = [line.mix_of(name, groups.segments(self.table[name])) for name in names]
        mixes = [mix for mix in mixes if asked or mix.shift]
        if not asked and column != self.waves:
            line = replace(line, apart=tuple(mix.column for mix in mixes if not mix.constant.any()))
            mixes = [mix for mix in mixes if mix.column not in line.apart]
        return replace(line, mix=max(mixes, key=lambda mix: mix.shift, default=None))

    @cached_property
    def timelines(self) -> list[Timeline]:
        dated = [name for name in self.columns if name in self.usable_columns[0]]
        names = dict.fromkeys([*only(self.waves, self.waves), *dated])
        return [line for name in names if len((line := self.timeline(name)).steps) > 1]

    def remarks_on(self, line: Timeline) -> list[str]:
        rows = int((self.tally.counted_rows & (line.codes < 0)).sum())
        why = "missing or unreadable, or could be day-first or month-first"
        why = "missing" if line.column == self.waves else why
        return [
            *filter(None, [line.mix.warning if line.mix else ""]),
            *(f"The periods share no {name}, which may explain a change." for name in line.apart),
            *only(rows, f"Left out: {counted(rows, 'document')} whose {line.column} is {why}."),
        ]

    @cached_property
    def drivers(self) -> Drivers | SD2CError | None:
        """The error says why there are none, as under a narrow filter."""
        if self.story.rating is None:
            return None
        try:
            return Drivers.of(self.tally, self.table, self.story.rating)
        except SD2CError as error:
            return error

    @cached_property
    def tone_table(self) -> pd.DataFrame | None:
        """By the cluster's position: its mentions of each tone, and their shares."""
        if self.tones is None or not self.tones.any():
            return None
        kinds, tally = (POSITIVE, NEGATIVE, UNCLEAR), self.tally
        parts = shares(np.column_stack([tally.share_of(self.tones == kind) for kind in kinds]))
        unread = self.run.assignment.mentions & (self.tones == NO_TONE)
        return pd.DataFrame(
            {
                "cluster": self.run.seeds.names,
                **{TONES[kind]: tally.rows_in(self.tones == kind) for kind in kinds},
                "not read": tally.rows_in(unread),
                **{f"share {TONES[kind]}": parts[:, at] for at, kind in enumerate(kinds)},
                "checked": "unchecked",
            }
        )

    @cached_property
    def quoting(self) -> Quoting:
        sources = np.full(len(self.table), "", object)
        for column in self.group_columns[:1]:
            names, codes = self.tally.groups_in(groups.segments(self.table[column]))
            sizes = self.tally.cells(codes, len(names)).bases
            said = [
                f"{column}: {name}"
                if size >= SMALLEST_GROUP and name not in groups.NO_GROUP
                else ""
                for name, size in zip(names, sizes, strict=True)
            ]
            sources = np.array([*said, ""], object)[codes]
        return Quoting(self.tally, self.features, self.story, sources)

    def sheets(self) -> dict[str, pd.DataFrame]:
        """For Excel, and for the terminal."""
        tables = {
            "Who says what": [table.frame() for table in self.crosstabs],
            "What is changing": [line.frame() for line in self.timelines],
            "Rating": [self.drivers.frame()] if isinstance(self.drivers, Drivers) else [],
            "Tone": [] if self.tone_table is None else [self.tone_table],
        }
        return {name: pd.concat(own, ignore_index=True) for name, own in tables.items() if own}
