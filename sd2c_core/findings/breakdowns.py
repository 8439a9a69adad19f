"""Break a run's counts down by the columns of the user's table: groups, time and a rating.

All of them count with one Tally, which holds a run's counts by cluster over the rows that pass the
user's filter. Each is computed when it is first asked for. A *run* is one trained clustering, and a
*wave* is one round of a repeated survey. A *mix* is the make-up of the rows by some column, such as
region; it can be held constant, so that a shift in who answered is not mistaken for a change.
"""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.base.errors import SD2CError, include_if, pluralise
from sd2c_core.counting import (
    MAX_SEGMENTS,
    Periods,
    Tally,
    find_grouping_columns,
    group_by_period,
    group_into_segments,
    group_into_waves,
    list_grouping_notes,
    mark_choices,
)
from sd2c_core.features import Features
from sd2c_core.findings.audience import AudienceWords
from sd2c_core.findings.crosstabs import SIGNIFICANCE_LEVEL, Crosstab
from sd2c_core.findings.drivers import Drivers
from sd2c_core.findings.group_mix import GroupMix
from sd2c_core.findings.report_options import ReportOptions
from sd2c_core.findings.timelines import Timeline
from sd2c_core.models import Run
from sd2c_core.reading import find_column, read_column

_MAX_DEFAULT_GROUP_COLUMNS = 3
_MAX_SHIFTED_MIXES = 3
_WEIGHT_COLUMN_NAME = re.compile(r"(?i)weight|^wg?t$")
_QUESTION_COLUMN_NAME = re.compile(r"(?i)(?:survey[ _])?(?:question|prompt)(?:[ _]?(?:text|id))?")


@dataclass(frozen=True)
class Breakdowns:
    """Breakdowns compare one run's clusters between groups, over time and with a rating."""

    run: Run
    tally: Tally
    features: Features
    """The run's prepared documents."""
    table: pd.DataFrame
    """The user's rows, with all their columns."""
    options: ReportOptions = ReportOptions()
    added_wave_column: str = field(default="", kw_only=True)
    """The column that names each row's wave, if later waves were added as files."""

    @property
    def words(self) -> AudienceWords:
        """Return the audience's words for a cluster and for a document."""
        default = "comment" if self.tally.by_mentions else "document"
        return AudienceWords(self.options.cluster_word, self.options.document_word or default)

    @cached_property
    def usable_columns(self) -> tuple[list[str], list[str]]:
        """Return the columns that hold dates, and those that hold a few repeated values."""
        return find_grouping_columns(self.table, self.run.view.text_columns)

    @property
    def date_columns(self) -> list[str]:
        """Return every column of the table that holds dates."""
        return self.usable_columns[0]

    @cached_property
    def breakdown_columns(self) -> list[str]:
        """Return the columns that the report breaks the clusters down by.

        Unless the user chose them, they are the first date column and the first few columns that
        have few groups and no other role.
        """
        if self.options.columns is not None:
            return [name for name in dict.fromkeys(self.options.columns) if name in self.table]
        date_columns, categorical_columns = self.usable_columns
        survey = self.tally.design.survey
        reserved_columns = [survey.weight, survey.respondent, self.wave_column]
        if self.options.rating:
            reserved_columns.append(self.options.rating.column)
        suitable_columns = [
            name
            for name in categorical_columns
            if name not in reserved_columns
            and not _WEIGHT_COLUMN_NAME.search(name)
            and self._group_rows(name).nunique() < MAX_SEGMENTS
        ]
        return [*date_columns[:1], *suitable_columns[:_MAX_DEFAULT_GROUP_COLUMNS]]

    @property
    def wave_column(self) -> str:
        """Return the column that names the waves, the user's choice first; "" if there is none."""
        return self.options.waves if self.options.waves in self.table else self.added_wave_column

    @property
    def group_columns(self) -> list[str]:
        """Return the breakdown columns that hold neither dates nor waves."""
        return [
            name
            for name in self.breakdown_columns
            if name not in self.date_columns and name != self.wave_column
        ]

    def holds_questions(self, column: str) -> bool:
        """Return whether a column says which question a row answers, and not who answered it."""
        groups = [str(group) for group in self._group_rows(column).cat.categories]
        n_asked = sum(group.endswith(("?", "？")) for group in groups)
        return 2 * n_asked > len(groups) or bool(_QUESTION_COLUMN_NAME.fullmatch(column))

    def list_column_notes(self, column: str) -> list[str]:
        """Return a sentence for each decision about a column that can change a number.

        Those are left-out codes and dates, an assumed decimal mark, pooling, and why the column
        gives nothing to compare.
        """
        name, rating = find_column(self.table, column), self.options.rating
        reading = read_column(self.table, name)
        is_rating = rating is not None and name == self._rating_column
        notes = rating.list_notes(self.table) if rating and is_rating else list(reading.notes)
        has_other_role = is_rating or name == self.tally.design.survey.weight
        if name == self.wave_column or (has_other_role and name not in self.breakdown_columns):
            return notes
        if reading.kind == "date":
            return notes + self._explain_missing_timeline(name)
        groups, _ = self.tally.encode_groups(self._group_rows(name))
        if len(groups) == 1 and reading.kind != "choices":
            notes.append(
                f'Every counted row has "{groups[0]}" in "{name}", so there is nothing to compare.'
            )
        return notes + list_grouping_notes(reading)

    @cached_property
    def column_notes(self) -> list[str]:
        """Return the notes on every column that the findings use."""
        survey = self.tally.design.survey
        columns = [survey.weight, self._rating_column, self.wave_column, *self.breakdown_columns]
        notes = [note for name in columns if name for note in self.list_column_notes(name)]
        return list(dict.fromkeys(notes))

    @property
    def column_questions(self) -> list[str]:
        """Return what the user has yet to say about the columns that are compared."""
        questions = (read_column(self.table, name).question for name in self.breakdown_columns)
        return list(filter(None, questions))

    @property
    def _rating_column(self) -> str:
        """Return the table's name for the rating's column; "" if it has none."""
        try:
            return (
                find_column(self.table, self.options.rating.column) if self.options.rating else ""
            )
        except SD2CError:
            return ""  # The column was in a wave that has been removed, as `drivers` says.

    def _explain_missing_timeline(self, column: str) -> list[str]:
        """Say why a date column gives no timeline, if it gives none."""
        periods = self.find_periods(column)
        names, _ = self.tally.encode_groups(periods.names)
        if len(names) > 1:
            return []
        if names:
            reason = f"all its dates are in one {periods.period}"
        elif read_column(self.table, column).date_question:
            reason = "the order of its day, month and year is not known"
        else:
            reason = "no counted row has a date in it"
        return [f'There is no timeline of "{column}", because {reason}.']

    def build_crosstab(self, column: str) -> Crosstab:
        """Compare the clusters' shares between the groups of any column of the table."""
        reading = read_column(self.table, column)
        groups = mark_choices(reading) if reading.kind == "choices" else self._group_rows(column)
        crosstab = Crosstab.from_tally(self.tally, column, groups)
        if crosstab.reading_warning and column in (self.wave_column, self.added_wave_column):
            # A mark on a wave would claim a change.
            return replace(
                crosstab,
                p_values=np.ones_like(crosstab.p_values),
                reading_warning=f"{crosstab.reading_warning} So none is marked.",
            )
        return crosstab

    @cached_property
    def crosstabs(self) -> list[Crosstab]:
        """Return a crosstab for each group column that has at least two groups."""
        crosstabs = map(self.build_crosstab, self.group_columns)
        return [crosstab for crosstab in crosstabs if len(crosstab.groups) > 1]

    def find_periods(self, column: str) -> Periods:
        """Group a date column into periods, of the user's chosen length or else a fitting one."""
        period = self.options.periods.get(column)
        return group_by_period(read_column(self.table, column), period)

    def build_timeline(self, column: str) -> Timeline:
        """Follow the clusters' shares over the periods of a date column, or over the waves."""
        are_waves = column == self.wave_column
        if are_waves:
            step_of_row = group_into_waves(
                read_column(self.table, column), keep_file_order=column == self.added_wave_column
            )
            timeline = Timeline.from_tally(self.tally, column, step_of_row, are_waves=True)
        else:
            periods = self.find_periods(column)
            timeline = Timeline.from_tally(self.tally, column, periods.names, are_waves=False)
            timeline = replace(timeline, period=periods.period)
        timeline = timeline.compare_steps(self.options.compared.get(column, ()))
        return self._attach_mix(timeline)

    @cached_property
    def timelines(self) -> list[Timeline]:
        """Return the timelines of the waves and the breakdown's dates that have several steps."""
        columns = [self.wave_column] if self.wave_column else []
        columns += [name for name in self.breakdown_columns if name in self.date_columns]
        timelines = map(self.build_timeline, dict.fromkeys(columns))
        return [timeline for timeline in timelines if len(timeline.steps) > 1]

    def list_confounders(self, timeline: Timeline) -> list[str]:
        """Return the columns whose shifted mix could explain a change.

        One that only follows the dates, such as who was in office, is not among them.
        """
        return [
            mix.column
            for mix in timeline.shifted_mixes
            if mix.constant_shares.any() or timeline.column == self.wave_column
        ]

    def list_lasting_changes(self, timeline: Timeline, verdict: str) -> list[int]:
        """Return the clusters that ROSE, or FELL, where that needs no caveat in a title."""
        if self.list_confounders(timeline):
            return []
        positions = np.flatnonzero(timeline.verdicts == verdict).tolist()
        return [position for position in positions if not timeline.has_turned_back[position]]

    def list_timeline_warnings(self, timeline: Timeline) -> list[str]:
        """Return a timeline's caveats: uneven reading, a shifted mix, confounding, undated rows."""
        warnings = include_if(timeline.reading_warning, timeline.reading_warning)
        warnings += timeline.list_mix_warnings()
        if self.options.mix and not timeline.mix:
            reason = "it is the time" if self.options.mix in self.table else "the table lacks it"
            warnings.append(f"The mix of {self.options.mix} is not held constant: {reason}.")
        if n_undated := int((self.tally.base_rows & (timeline.step_of_row < 0)).sum()):
            if timeline.column == self.wave_column:
                reason = "missing"
            else:
                reason = "missing, or is no usable date"
            noun = "row" if self.tally.has_non_answers_in_base else self.words.document
            rows = pluralise(n_undated, noun)
            warnings.append(f"Left out: {rows} whose {timeline.column} is {reason}.")
        return warnings

    @cached_property
    def drivers(self) -> Drivers | SD2CError | None:
        """Return the clusters' associations with the rating, or None if no rating was chosen.

        If they cannot be estimated, as under a narrow filter, the error that says why is returned
        and not raised, so that the rest of the report can still be made.
        """
        if self.options.rating is None:
            return None
        try:
            return Drivers.from_tally(self.tally, self.table, self.options.rating)
        except SD2CError as error:
            return error

    def _group_rows(self, column: str) -> pd.Series:
        """Return each row's group: numbers become ranges, and rare values are pooled."""
        return group_into_segments(read_column(self.table, column))

    def _attach_mix(self, timeline: Timeline) -> Timeline:
        """Return the timeline with the mix that the user holds constant, and any that shifted."""

        def measure_mix(name: str) -> GroupMix:
            return timeline.measure_mix(name, self._group_rows(name))

        held_column = self.options.mix or ""
        is_held = held_column in self.table and held_column != timeline.column
        names = [name for name in self._mix_columns if name not in (held_column, timeline.column)]
        shifted = [
            mix
            for mix in map(measure_mix, names)
            # With no group in common, a column that nobody chose is the time again, as a month is.
            if (mix.column in self.group_columns or mix.constant_shares.any())
            and mix.shift_p_value * len(names) < SIGNIFICANCE_LEVEL
        ]
        shifted.sort(key=lambda mix: -mix.shift)
        return replace(
            timeline,
            mix=measure_mix(held_column) if is_held else None,
            shifted_mixes=tuple(shifted[:_MAX_SHIFTED_MIXES]),
        )

    @cached_property
    def _mix_columns(self) -> list[str]:
        """Return the columns that are watched for a shift: all groups, and any in the findings."""
        survey = self.tally.design.survey
        groups = [
            name
            for name in self.usable_columns[1]
            if read_column(self.table, name).kind == "group"
            and name not in (*survey.columns, self.wave_column, self.added_wave_column)
        ]
        return list(dict.fromkeys([*self.group_columns, *groups]))
