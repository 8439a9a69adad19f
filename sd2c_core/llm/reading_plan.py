"""Decide which texts a language model is asked about, and turn its replies into labels.

A *reading* is one model's labelling of a run's documents. The run itself stays as SD2C trained it,
so that its answer remains a second opinion, and the model's labels can be withdrawn exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from sd2c_core.base.arrays import Array, find_ids
from sd2c_core.counting import Tally
from sd2c_core.labels import (
    BLANK_MARK,
    MAIN_MARK,
    NO_MARK,
    UNREAD_MARK,
    YES_MARK,
    LabelAction,
    LabelRecord,
    ModelLabels,
    TrainingLabels,
)
from sd2c_core.llm.codebook import Choice, Codebook, Example, select_examples
from sd2c_core.llm.trial import TRIAL_TEXTS, Trial
from sd2c_core.mentions import ActiveLearner
from sd2c_core.seeds import Seeds, hash_definitions
from sd2c_core.suggestions import score_doubt

ReadingKind = Literal["trial", "reading"]
_MIN_TRIAL_SHARE = 0.75


@dataclass(frozen=True)
class ReadingPlan:
    """A ReadingPlan knows what one model has labelled in one run, and what it should read next."""

    learner: ActiveLearner
    """The run's learner, whose `base` is SD2C's own answer."""
    record: LabelRecord
    texts: pa.Array
    """(documents,)"""
    model: str
    """The name under which its labels are kept."""
    takes_several: bool
    """Whether a text can take several clusters, or only one."""

    @property
    def seeds(self) -> Seeds:
        """Return the run's clusters."""
        return self.learner.base.seeds

    @property
    def choice(self) -> Choice:
        """Return how many clusters the prompt allows a text."""
        if self.takes_several:
            return "several"
        return "exactly one" if self.learner.rules.settings.must_assign_all else "at most one"

    @cached_property
    def labels(self) -> ModelLabels:
        """Return this model's labels for the run's documents, those of its trial too."""
        return self.align(self.record.list_readings(self.model))

    @cached_property
    def is_unanswered(self) -> Array:
        """Return the (documents, clusters) mask of the labels that are missing or outdated."""
        return self.labels.mark_unanswered(self.seeds)

    @cached_property
    def was_sent(self) -> Array:
        """Return the (documents,) mask of those that the model has been asked about."""
        return self.labels.is_read | self.labels.has_failed

    @cached_property
    def unfinished_documents(self) -> Array:
        """Return the documents that were sent, but failed or have an outdated label."""
        return np.flatnonzero(self.was_sent & self.is_unanswered.any(axis=1))

    @property
    def is_accepted(self) -> bool:
        """Return whether the model is past its trial, so that its labels are in force."""
        return self.model in self.record.readers

    @property
    def has_had_trial(self) -> bool:
        """Return whether enough texts were sent to judge it. A chat window may drop a few."""
        n_needed = _MIN_TRIAL_SHARE * min(TRIAL_TEXTS, len(self.texts))
        return self.is_accepted or bool(self.was_sent.sum() >= n_needed)

    def add(self, action: LabelAction) -> "ReadingPlan":
        """Return the plan as it is after one more action."""
        return replace(self, record=self.record.append(action))

    def align(self, actions: Sequence[LabelAction]) -> ModelLabels:
        """Return the labels of some actions, for the run's documents."""
        return ModelLabels.from_actions(actions, self.seeds).select(self.learner.base.document_ids)

    def judge(self, actions: Sequence[LabelAction]) -> Trial:
        """Return the trial that these actions make up."""
        return Trial.from_labels(self.align(actions), self.learner.base)

    def pick_trial(self, limit: int = TRIAL_TEXTS) -> Array:
        """Pick unread documents at random, of which at least half mention a cluster if they can.

        Documents are held in the order of a hash, so the last are a random few. The first would
        also open every random list of documents that the user reads.
        """
        unread = np.flatnonzero(~self.was_sent)[::-1]
        with_mention = unread[self.learner.base.assignment.mentions[unread].any(axis=1)]
        chosen = with_mention[: limit // 2]
        others = unread[:limit][~np.isin(unread[:limit], chosen)]
        return np.sort(np.r_[chosen, others[: limit - len(chosen)]])

    def pick_next(self, limit: int) -> Array:
        """Pick what follows the trial: all unfinished documents, or else the most doubtful."""
        unfinished = self.unfinished_documents
        return unfinished if len(unfinished) else self.pick_doubtful(limit)

    def pick_doubtful(self, limit: int, among: Array | None = None) -> Array:
        """Pick the unread documents whose labels would most reduce the doubt in the counts."""
        unread = np.flatnonzero(~self.was_sent) if among is None else among
        if not limit or not len(unread):
            return unread[:0]
        # The trial's labels count here, even if the user has yet to accept them.
        record = (
            self.record if self.is_accepted else self.record.append(self.start_action("reading"))
        )
        assignment, _ = self.learner.learn(record)
        assert assignment.proba is not None
        proba = assignment.proba[:, list(self.seeds.labellable_names)]
        copies = Tally.from_clustering(self.learner.base).copies
        doubt = score_doubt(proba, copies)
        return unread[np.argsort(-doubt[unread], kind="stable")[:limit]]

    def get_texts(self, documents: Array) -> list[str]:
        """Return the texts of the documents at these indices."""
        return self.texts.take(documents).to_pylist()

    def make_codebook(self, positions: Sequence[int]) -> Codebook:
        """Return the codebook that asks about the clusters at these positions."""
        return Codebook.from_seeds(self.seeds, positions, self.choice, self._examples)

    def start_action(self, kind: ReadingKind) -> LabelAction:
        """Return this model's action, as yet without a label."""
        description = f"The trial of {self.model}" if kind == "trial" else f"Read by {self.model}"
        return LabelAction(kind, description, source=self.model, definitions=self._definitions)

    def encode_replies(
        self, documents: Array, codebook: Codebook, replies: Sequence[Sequence[str] | None]
    ) -> LabelAction:
        """Return a reading with each document's names as its yeses, or None as "not read"."""
        seeds = self.seeds
        position_by_name = {name: p for p, name in enumerate(seeds.names) if name in codebook}
        marks = np.full((len(documents), len(seeds)), BLANK_MARK)
        asked = list(position_by_name.values())
        for row, names in enumerate(replies):
            marks[row, asked] = UNREAD_MARK if names is None else NO_MARK
            for position in map(position_by_name.__getitem__, names or ()):
                marks[row, [p for p in seeds.ancestors[position] if p in asked]] = YES_MARK
                is_only_one = not self.takes_several and len(names or ()) == 1
                marks[row, position] = MAIN_MARK if is_only_one else YES_MARK
        return self.encode_marks(documents, marks)

    def encode_marks(self, documents: Array, marks: Array) -> LabelAction:
        """Return a reading with these (documents, clusters) marks."""
        seeds = self.seeds
        return replace(
            self.start_action("reading"),
            documents=tuple(self.learner.base.document_ids[documents].tolist()),
            marks={seeds.clusters[p].key: "".join(marks[:, p]) for p in seeds.labellable_names},
        )

    @cached_property
    def _definitions(self) -> dict[int, str]:
        return hash_definitions(self.seeds)

    @cached_property
    def _examples(self) -> list[Example]:
        def get_text(document_id: int) -> str:
            ids = self.learner.base.document_ids
            is_present, index = find_ids(np.array([document_id], np.uint64), ids)
            return self.get_texts(index)[0] if is_present[0] else ""

        return select_examples(TrainingLabels.from_record(self.record, self.seeds), get_text)


def group_by_question(documents: Array, is_unanswered: Array) -> list[tuple[list[int], Array]]:
    """Group documents by the clusters that they lack, given as a (documents, clusters) mask.

    Return the clusters' positions and the documents of each group, which keep their order.
    """
    patterns, group = np.unique(is_unanswered, axis=0, return_inverse=True)
    return [
        (np.flatnonzero(pattern).tolist(), documents[group.ravel() == index])
        for index, pattern in enumerate(patterns)
        if pattern.any()
    ]
