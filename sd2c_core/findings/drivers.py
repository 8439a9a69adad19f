"""Estimate how each cluster is associated with a rating column, such as a satisfaction score.

This is a key-driver analysis: the rating is regressed on whether each document *mentions* each
cluster (a document can mention several). The mentions come from a Tally, which counts the rows of
one result by cluster. Its *units* are rows, or people if the survey has a respondent column.
*Seeded* clusters are those that the user defined.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError, pluralise, quote_names
from sd2c_core.counting import SMALL_BASE, CountingUnits, Tally, fit_effects
from sd2c_core.findings.crosstabs import SIGNIFICANCE_LEVEL, adjust_p_values
from sd2c_core.findings.rating import Rating

CAUSATION_CAVEAT = "This is an association, not a cause."
_MIN_RATED_MENTIONS = 10


@dataclass(frozen=True)
class Drivers:
    """Drivers hold each cluster's association with the rating, with the others held equal."""

    scale: str
    """The rating's column, range and best value, in words."""
    n_ratings: int
    """The number of units that the regression used."""
    table: pd.DataFrame
    """A row for each regressor, indexed by the cluster's position, with the worst effect first.

    `effect` is the coefficient, in points towards the best rating; `low` and `high` bound its 95%
    interval; `clear` says that it is significant after Bonferroni's correction.
    """
    notes: list[str]
    """A warning that names any clusters which were left out of the regression."""

    @classmethod
    def from_tally(cls, tally: Tally, table: pd.DataFrame, rating: Rating) -> "Drivers":
        """Relate the mentions to the ratings in `table`.

        Raise SD2CError if the rating cannot be read or too few units have one.
        """
        points, scale = rating.read_points(table)
        return cls.from_points(tally, points, scale)

    @classmethod
    def from_points(cls, tally: Tally, points: Array, scale: str) -> "Drivers":
        """Fit weighted least squares, with design-based errors, to each row's rating or NaN."""
        units = _collect_rated_units(tally, points)
        ratings, mentions = units.values, units.marks
        assert ratings is not None
        if len(ratings) < SMALL_BASE:
            raise SD2CError(f"With only {pluralise(len(ratings), 'rating')}, nothing can be said.")

        # A parent cluster overlaps its children, so only clusters without children are regressors.
        seeds = tally.clustering.seeds
        leaves = [position for position in range(len(seeds)) if position not in seeds.children]
        n_mentions = mentions.sum(axis=0)
        frequent = [position for position in leaves if n_mentions[position] >= _MIN_RATED_MENTIONS]
        regressors = _drop_collinear_clusters(mentions, frequent)

        if not regressors:
            raise SD2CError(
                f"No cluster has {_MIN_RATED_MENTIONS} mentions with a rating, and other ratings "
                "to compare them with, so nothing could be tested."
            )

        estimates = fit_effects(replace(units, marks=mentions[:, regressors]), ratings)
        p_values = adjust_p_values(estimates.p_values, is_tested=np.ones(len(regressors), bool))
        low, high = estimates.intervals
        effects = pd.DataFrame(
            {
                "cluster": [seeds.names[position] for position in regressors],
                "effect": estimates.values,
                "low": low,
                "high": high,
                "rated mentions": n_mentions[regressors],
                "clear": p_values < SIGNIFICANCE_LEVEL,
            },
            index=regressors,
        )

        notes = []
        if left_out := [seeds.names[position] for position in leaves if position not in regressors]:
            notes.append(
                "Left out, with too few rated mentions, or none that tell it from the others: "
                f"{quote_names(left_out, limit=6)}."
            )
        return cls(
            scale=scale, n_ratings=len(ratings), table=effects.sort_values("effect"), notes=notes
        )

    def to_frame(self) -> pd.DataFrame:
        """Return the table for export, rounded, with a column that says how to read it."""
        about = f"Points towards the best on {self.scale}; unchecked mentions. {CAUSATION_CAVEAT}"
        return self.table.round(3).assign(about=about).reset_index(drop=True)


def _collect_rated_units(tally: Tally, points: Array) -> CountingUnits:
    """Return the units that have a rating, with their mentions and their mean rating.

    `points` holds each row's rating, or NaN.
    """
    # Main clusters exclude each other, so none could be held equal; mentions are always used.
    # A non-answer does not show that a theme was absent, so it is left out whatever the base.
    mention_tally = replace(tally.exclude_non_answers(), by_mentions=True)
    # The rated rows form one group, numbered 0, and -1 leaves a row out.
    return mention_tally.build_units(np.where(np.isnan(points), -1, 0), values=points)


def _drop_collinear_clusters(mentions: Array, positions: list[int]) -> list[int]:
    """Return the positions, without any cluster that the earlier ones and a constant determine."""
    design = np.c_[np.ones(len(mentions)), mentions[:, positions]]
    gram = design.T @ design
    independent = [0]  # Column 0 of the design is the constant.
    for column in range(1, len(gram)):
        trial = [*independent, column]
        if np.linalg.matrix_rank(gram[np.ix_(trial, trial)]) > len(independent):
            independent.append(column)
    return [positions[column - 1] for column in independent[1:]]
