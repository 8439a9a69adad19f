"""Tell whether people's labels side with a language model or with SD2C, where the two disagree.

Where both give the same answer, a person's label says nothing about which is the better. So this is
a sign test on the disagreements alone.
"""

from dataclasses import dataclass, replace

import numpy as np

from sd2c_core.assignment import UNLABELLED, YES, Clustering, tabulate_labels
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import pluralise
from sd2c_core.counting.audit import Audit
from sd2c_core.labels import LabelRecord, ModelLabels, TrainingLabels

_MAX_P_VALUE = 0.05


@dataclass(frozen=True)
class Contest:
    """A Contest counts who was right in the disagreements that a person has settled."""

    model: str
    n_for_model: int
    n_for_us: int
    is_from_audit: bool = False

    @classmethod
    def from_labels(cls, model: str, by_model: Array, by_us: Array, by_people: Array) -> "Contest":
        """Count over (documents, clusters) arrays: two of labels, and SD2C's mentions."""
        is_settled = (by_model != UNLABELLED) & (by_people != UNLABELLED)
        is_settled &= (by_model == YES) != by_us
        n_for_model = int((is_settled & (by_model == by_people)).sum())
        return cls(model, n_for_model, n_for_us=int(is_settled.sum()) - n_for_model)

    @property
    def is_model_worse(self) -> bool:
        """Return whether SD2C was right more often than chance explains."""
        return _is_clear_lead(self.n_for_us, self.n_for_model)

    @property
    def is_model_better(self) -> bool:
        """Return whether the model was right more often than chance explains."""
        return _is_clear_lead(self.n_for_model, self.n_for_us)

    def describe(self) -> str:
        """Say how the disagreements were settled, and what that shows."""
        judge = "the check sides" if self.is_from_audit else "your labels side"
        score = (
            f"Where the two disagree, {judge} with {self.model} "
            f"{pluralise(self.n_for_model, 'time')} and with SD2C "
            f"{pluralise(self.n_for_us, 'time')}."
        )
        if self.is_model_better:
            return f"{self.model} does better than SD2C alone. {score}"
        if not self.is_model_worse:
            return f"{score} That does not yet show which is the better."
        if self.is_from_audit:
            return f"{self.model} does worse than SD2C alone. {score}"
        return (
            f"{self.model} seems to do worse than SD2C alone. {score} If you have mainly "
            "corrected its mistakes, that is no fair test; a check on a random sample is."
        )


def find_losing_models(
    clustering: Clustering, record: LabelRecord, audit: Audit | None = None
) -> list[Contest]:
    """Return the contests of the language models that people's labels show to be worse."""
    contests = hold_contests(clustering, record, audit)
    return [contest for contest in contests if contest.is_model_worse]


def hold_contests(
    clustering: Clustering, record: LabelRecord, audit: Audit | None = None
) -> list[Contest]:
    """Return the contest of each language model that decides any of a run's documents.

    The audit is a random sample, so where it is clear either way, it overrules training labels.
    """
    labels, unaided = clustering.model_labels, clustering.unaided
    if labels is None or unaided is None:
        return []
    by_user = collect_training_labels(clustering, record)
    by_audit = np.full_like(by_user, UNLABELLED)
    if audit is not None and audit.record.has_audit_labels:
        for position in clustering.seeds.labellable_names:
            documents, values = audit.list_labelled_documents(position)
            by_audit[documents, position] = values
    contests = []
    for index in np.unique(labels.reader[labels.is_read]):
        model = labels.readers[index]
        by_model = np.where((labels.reader == index)[:, None], labels.values, UNLABELLED)
        # What it said of texts that another model has read since is evidence too.
        if len(labels.readers) > 1 and (readings := record.list_readings(model)):
            own = ModelLabels.from_actions(readings, clustering.seeds)
            by_model = own.select(clustering.document_ids).values
        contest = Contest.from_labels(model, by_model, unaided.mentions, by_audit)
        if contest.is_model_better or contest.is_model_worse:
            contests.append(replace(contest, is_from_audit=True))
        else:
            contests.append(Contest.from_labels(model, by_model, unaided.mentions, by_user))
    return contests


def collect_training_labels(clustering: Clustering, record: LabelRecord) -> Array:
    """Return the user's (documents, clusters) labels, less those that the run was trained on.

    SD2C has seen the answer to those, so they would favour it.
    """
    seeds, ids = clustering.seeds, clustering.document_ids
    values = tabulate_labels(TrainingLabels.from_record(record, seeds), ids)
    if clustering.held_out is not None:
        values[np.isin(ids, clustering.held_out.ids)] = UNLABELLED
    return values


def _is_clear_lead(n_wins: int, n_losses: int) -> bool:
    from scipy.special import bdtr

    return n_wins > n_losses and bool(bdtr(n_losses, n_wins + n_losses, 0.5) < _MAX_P_VALUE)
