"""Gather all that a briefing draws on: a run's breakdowns, best figures, tone, points and quotes.

Each is computed when it is first asked for, and `deck.py` then arranges them as slides. A *run* is
one trained clustering, *tone* is the sentiment with which a document speaks about a cluster, and a
*point* is a group of passages that say much the same.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array, to_row_shares
from sd2c_core.counting import (
    PLACEHOLDER_GROUPS,
    describe_outdated_labels,
)
from sd2c_core.findings.best_figures import BestFigures
from sd2c_core.findings.breakdowns import Breakdowns
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.drivers import Drivers
from sd2c_core.findings.points import Point, PointFinder
from sd2c_core.findings.privacy import Redactor
from sd2c_core.findings.quotes import MIN_QUOTED_GROUP_SIZE, QuotePicker
from sd2c_core.findings.report_options import ReportOptions
from sd2c_core.findings.tone import NEGATIVE, NO_TONE, POSITIVE, TONES, UNCLEAR


@dataclass(frozen=True)
class ReportEvidence(Breakdowns):
    """ReportEvidence adds to a run's breakdowns what its documents say, safely masked."""

    collection_name: str = ""
    run_name: str = ""
    tones: Array | None = None
    """(documents, seeded clusters) The tone code of each mention; None if tone was not read."""

    def apply_options(self, options: ReportOptions) -> "ReportEvidence":
        """Return the evidence under other options, keeping its analyses if they still hold."""
        evidence = replace(self, options=options)
        if options.reset_arrangement() == self.options.reset_arrangement():
            # Cached properties are kept beside the fields, in the instance's dictionary.
            vars(evidence).update(vars(self), options=options)
        return evidence

    @property
    def title(self) -> str:
        """Return the user's title for the report, or a default that names the collection."""
        return self.options.title or f"What the {self.words.documents} say: {self.collection_name}"

    @property
    def unit_word(self) -> str:
        """Return the audience's plural for what shares are of."""
        return "people" if self.tally.design.survey.respondent else self.words.documents

    @property
    def takes_nearest(self) -> bool:
        """Return whether each document went to its nearest cluster, however poorly it fits."""
        return self.run.settings.must_assign_all and not self.tally.readership.n_read

    @cached_property
    def figures(self) -> BestFigures:
        """Return the best figure for each cluster's size and tone."""
        return BestFigures(self.tally, self.tones if self.options.uses_tone else None)

    @cached_property
    def outdated_warning(self) -> str:
        """Return which clusters a language model's labels are out of date for, or ""."""
        return describe_outdated_labels(self.run.model_labels, self.run.seeds, self.run.settings)

    @cached_property
    def shown_crosstabs(self) -> list[Crosstab]:
        """Return the crosstabs for a briefing.

        Groups whose names are masked cannot be told apart, so those are shown only on request.
        """
        if self.options.columns is not None:
            return self.crosstabs
        return [crosstab for crosstab in self.crosstabs if not self.has_masked_groups(crosstab)]

    @cached_property
    def crosstabs_by_tone(self) -> dict[int, list[Crosstab]]:
        """Return the `shown_crosstabs` of only the negative, and of only the positive, mentions."""
        assert self.tones is not None
        clustering, columns = self.tally.clustering, [c.column for c in self.shown_crosstabs]
        crosstabs = {}
        for tone in (NEGATIVE, POSITIVE):
            mentions = self.tally.members[:, : len(clustering.seeds)] & (self.tones == tone)
            of_tone = replace(
                clustering, assignment=replace(clustering.assignment, mentions=mentions)
            )
            evidence = replace(
                self, tally=replace(self.tally, clustering=of_tone, by_mentions=True)
            )
            crosstabs[tone] = list(map(evidence.build_crosstab, columns))
        return crosstabs

    def has_masked_groups(self, crosstab: Crosstab) -> bool:
        """Return whether some group's name holds a masked detail, such as a person's name."""
        return any(self.redact(group) != group for group in crosstab.groups)

    @cached_property
    def tone_table(self) -> pd.DataFrame | None:
        """Return each seeded cluster's mentions by tone, or None if no tone has been read.

        The index is the cluster's position. The shares are of the mentions that have a tone.
        """
        if self.tones is None or not self.tones.any():
            return None
        tally = self.tally
        masks = {TONES[code]: self.tones == code for code in (POSITIVE, NEGATIVE, UNCLEAR)}
        shares = to_row_shares(
            np.column_stack([tally.compute_shares(mask) for mask in masks.values()])
        )
        is_unread = self.run.assignment.mentions & (self.tones == NO_TONE)
        return pd.DataFrame(
            {
                "cluster": self.run.seeds.names,
                **{tone: tally.count_rows(mask) for tone, mask in masks.items()},
                "not read": tally.count_rows(is_unread),
                **{f"share {tone}": shares[:, index] for index, tone in enumerate(masks)},
                "checked": "unchecked",
                "judged by": self.options.tone_source.name,
            }
        )

    @cached_property
    def redactor(self) -> Redactor:
        """Return what knows the personal details in this collection, and the user's corrections."""
        return Redactor(self.features, self.run.seeds, self.options)

    def redact(self, text: str) -> str:
        """Mask names, phone numbers and e-mail addresses. All that an audience sees passes here."""
        return self.redactor.redact(text)

    @cached_property
    def quote_picker(self) -> QuotePicker:
        """Return the picker of quotes, which credits each to its writer's group where it may."""
        return QuotePicker(
            tally=self.tally,
            features=self.features,
            options=self.options,
            source_of_row=self._describe_writers(),
            redact=self.redact,
            tones=self.tones,
        )

    @cached_property
    def point_finder(self) -> PointFinder:
        """Return the finder of points, which remembers those that it has been asked for."""
        return PointFinder(
            tally=self.tally,
            features=self.features,
            tones=self.tones,
            redactor=self.redactor,
            quote_picker=self.quote_picker,
            written_points=self.options.written_points,
        )

    def find_points(self, position: int, tone: int | None = None) -> list[Point]:
        """Return a cluster's commonest points, of all its mentions or of those with one tone."""
        return self.point_finder.find(position, tone)

    def build_sheets(self) -> dict[str, pd.DataFrame]:
        """Return the analyses that have results as tables by title, for Excel and the terminal."""
        frames_by_title = {
            "Who says what": [crosstab.to_frame() for crosstab in self.crosstabs],
            "What is changing": [timeline.to_frame() for timeline in self.timelines],
            "Rating": [self.drivers.to_frame()] if isinstance(self.drivers, Drivers) else [],
            "Tone": [] if self.tone_table is None else [self.tone_table],
        }
        return {
            title: pd.concat(frames, ignore_index=True).fillna({"warning": ""})
            for title, frames in frames_by_title.items()
            if frames
        }

    def _describe_writers(self) -> Array:
        """Return each row's attribution by the first column about writers, as in "ward: North".

        It is blank for a group so small that it could identify the writer, and for a placeholder
        such as "(blank)".
        """
        column = next((name for name in self.group_columns if not self.holds_questions(name)), None)
        if column is None:
            return np.full(len(self.table), "", object)
        # Only those who wrote something could have written a quote.
        tally = self.tally.exclude_non_answers()
        names, codes = tally.encode_groups(self._group_rows(column))
        sizes = tally.sum_by_group(codes, len(names)).bases
        attributions = []
        for name, size in zip(names, sizes, strict=True):
            may_be_named = size >= MIN_QUOTED_GROUP_SIZE and name not in PLACEHOLDER_GROUPS
            attributions.append(f"{column}: {name}" if may_be_named else "")
        # A row in no group has the code -1, which picks the blank at the end.
        return np.array([*attributions, ""], object)[codes]
