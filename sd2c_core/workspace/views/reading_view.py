"""Show how far a language model has read a run, and how it did in its trial.

A *disagreement* is a document and a cluster on which the model and SD2C alone give different
answers. The user settles one by answering it, which is a training label like any other.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sd2c_core.assignment import UNLABELLED, YES, tabulate_labels
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import pluralise, quote_names
from sd2c_core.base.rows import find_first_rows
from sd2c_core.counting import Contest, Tally, collect_training_labels
from sd2c_core.labels import ModelLabels, TrainingLabels
from sd2c_core.llm import ReadingPlan, Trial
from sd2c_core.mentions import list_fixed_clusters
from sd2c_core.seeds import Cluster


@dataclass(frozen=True)
class Disagreement:
    """A Disagreement is one question that would tell the model and SD2C apart."""

    document_id: int
    text: str
    cluster: Cluster


@dataclass(frozen=True)
class ReadingView:
    """A ReadingView describes one model's work on one run."""

    plan: ReadingPlan

    @property
    def n_texts(self) -> int:
        """Return the number of different texts in the run."""
        return len(self.plan.texts)

    @property
    def n_sent(self) -> int:
        """Return the number of texts that the model has been asked about."""
        return int(self.plan.was_sent.sum())

    def describe_progress(self) -> str:
        """Say how many texts the model has read, and what happens to the others."""
        plan = self.plan
        is_read, copies = plan.labels.is_read, Tally.from_clustering(plan.learner.base).copies
        if is_read.all():
            return f"{plan.model} has read all {pluralise(self.n_texts, 'different text')}."
        percent = min(round(100 * copies[is_read].sum() / copies.sum()), 99)
        return (
            f"{plan.model} has read {is_read.sum():,} of {self.n_texts:,} different texts, which "
            f"are {percent}% of the rows. SD2C learns the others from its replies."
        )

    def describe_outdated(self) -> str:
        """Say which clusters the model has not been asked about as they are now, if any."""
        seeds = self.plan.seeds
        names = [seeds.names[position] for position in self.plan.labels.list_outdated(seeds)]
        if not names:
            return ""
        return (
            f"Out of date: {quote_names(names)}. An edited cluster keeps the model's earlier "
            "labels, and a new one has SD2C's own, until you ask again. The other clusters are "
            "not asked about."
        )

    def describe_fixed(self) -> str:
        """Say which clusters the model's labels do not change, if any."""
        seeds = self.plan.seeds
        fixed = list_fixed_clusters(seeds, self.plan.learner.rules.settings)
        names = quote_names(seeds.names[position] for position in fixed)
        return names and f"A lock, or keeping to your words only, outranks the model in {names}."

    def tabulate_failures(self) -> pd.DataFrame:
        """List the texts that got no usable reply, each with the first row that holds it."""
        documents = np.flatnonzero(self.plan.labels.has_failed)
        rows = find_first_rows(self.plan.learner.base.document_of_row, self.n_texts)[documents] + 1
        return pd.DataFrame({"Row": rows, "Text": self.plan.get_texts(documents)})

    def count_to_send(self, budget: int | None) -> int:
        """Count the texts that a reading up to this budget would ask about."""
        n_new = min(budget or self.n_texts, self.n_texts) - self.n_sent
        return len(self.plan.unfinished_documents) + max(n_new, 0)

    # The trial

    @cached_property
    def trial(self) -> Trial:
        """Return the model's trial."""
        return Trial.from_labels(self._trial_labels, self.plan.learner.base)

    def tabulate_trial(self) -> pd.DataFrame:
        """Return the trial's texts with the model's clusters, SD2C's, and any of the user's."""
        trial, names = self.trial, np.array(self.plan.seeds.names, object)
        by_user = self._user_labels[trial.documents]
        is_shown = np.isin(np.arange(len(names)), list(self.plan.seeds.labellable_names))
        return pd.DataFrame(
            {
                "Text": self.plan.get_texts(trial.documents),
                "The model": [", ".join(names[row]) or "none" for row in trial.by_model],
                "SD2C alone": [", ".join(names[row]) or "none" for row in trial.by_us],
                "You": [
                    ", ".join(np.where(row == YES, names, "not " + names)[is_given])
                    for row, is_given in zip(
                        by_user, (by_user != UNLABELLED) & is_shown, strict=True
                    )
                ],
            }
        )

    def list_disagreements(self) -> list[Disagreement]:
        """List the trial's disagreements that the user has not settled."""
        trial, base = self.trial, self.plan.learner.base
        is_open = (trial.by_model != trial.by_us) & (
            self._user_labels[trial.documents] == UNLABELLED
        )
        texts = self.plan.get_texts(trial.documents)
        ids = base.document_ids[trial.documents].tolist()
        return [
            Disagreement(ids[row], texts[row], base.seeds.clusters[position])
            for row, position in np.argwhere(is_open)
        ]

    @property
    def contest(self) -> Contest:
        """Return whom the user's labels side with, on the trial's texts.

        Those are random. Review picks the texts that SD2C finds hard, which flatters any model.
        """
        plan = self.plan
        by_user = collect_training_labels(plan.learner.base, plan.record)
        by_us = plan.learner.base.assignment.mentions
        return Contest.from_labels(plan.model, self._trial_labels.values, by_us, by_user)

    @cached_property
    def _trial_labels(self) -> ModelLabels:
        actions = self.plan.record.list_readings(self.plan.model)
        return self.plan.align([action for action in actions if action.kind == "trial"])

    @cached_property
    def _user_labels(self) -> Array:
        seeds, ids = self.plan.seeds, self.plan.learner.base.document_ids
        return tabulate_labels(TrainingLabels.from_record(self.plan.record, seeds), ids)
