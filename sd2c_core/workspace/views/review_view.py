"""List the texts that a reviewer should see next, and count how far the coding has come.

A text is *reviewed* once the user has accepted it with all its clusters. It is *coded* if it counts
in one of the user's clusters, or the user has said that it fits none. That answer lapses when there
is a new cluster. Positions here are among the user's present clusters, which the run may yet lack.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from sd2c_core.assignment import NO, UNLABELLED, YES, tabulate_labels
from sd2c_core.base.arrays import Array
from sd2c_core.counting import Tally, compute_audit_proba, mark_model_decisions, require_proba
from sd2c_core.labels import OWN_READER, LabelRecord, TrainingLabels
from sd2c_core.seeds import Seeds
from sd2c_core.suggestions import group_similar, score_doubt
from sd2c_core.workspace.views.run_view import RunView

QueueKind = Literal["uncoded", "teach", "frequent", "model", "ruled out", "chosen"]

N_GUESSES = 3
_N_GROUPED = 2000
"""Similar texts are looked for among this many at the head of a queue."""
_RANKED_BLOCK = 20
"""Where the order itself matters, only this many at a time are brought together."""


@dataclass(frozen=True)
class Queue:
    """A Queue says which texts are to be reviewed."""

    kind: QueueKind
    cluster_key: int | None = None
    """For "teach" and "ruled out": the one cluster that they are about, or None for all."""
    document_ids: Array | None = None
    """For "chosen": the texts from a search, a cluster or a loop."""


@dataclass(frozen=True)
class ReviewItem:
    """A ReviewItem is one different text, as the reviewer sees it. Clusters are given by key."""

    id: int
    text: str
    n_rows: int
    n_all_rows: int
    """The rows that hold it, outside the filter too. A decision codes them all."""
    givers: dict[int, str]
    """All the clusters that it mentions, the main one first, each with who or what gave it."""
    candidates: list[int]
    """All other clusters, the likeliest first and locked ones last. N_GUESSES are shown."""
    is_reviewed: bool


@dataclass(frozen=True)
class ReviewProgress:
    """ReviewProgress counts rows. The coded and the left ones add up to all."""

    n_coded: int
    n_left: int
    n_reviewed: int
    n_in_no_cluster: int
    """The coded rows of which the user said that they fit no cluster."""


@dataclass(frozen=True)
class ReviewView:
    """A ReviewView gives the Review page its queues, over the rows that pass the user's filter."""

    run_view: RunView
    seeds: Seeds
    """The user's present clusters."""
    record: LabelRecord

    @classmethod
    def from_run_view(cls, run_view: RunView) -> "ReviewView":
        """Review a run under its study's present clusters and labels."""
        seed_set = run_view.study.seed_set
        return cls(run_view, seed_set.current_step.seeds, seed_set.labels)

    @property
    def tally(self) -> Tally:
        """Return the run's counts."""
        return self.run_view.tally

    @property
    def progress(self) -> ReviewProgress:
        """Return how many rows are coded, reviewed and left."""
        is_coded = self._members.any(axis=1) | self._fits_none
        marks = np.column_stack([is_coded, ~is_coded, self._is_reviewed, self._fits_none])
        return ReviewProgress(*self.tally.count_rows(marks).tolist())

    def count_non_answers(self) -> int:
        """Count the rows that are set apart as non-answers, outside the filter too."""
        return self._mention_tally.n_non_answers

    def count_clusters(self) -> list[int]:
        """Return each present cluster's rows. One that the run lacks has only the user's own."""
        own = self.tally.count_rows(self._members).tolist()
        run_seeds = self.tally.clustering.seeds
        size_by_keys = dict(
            zip((c.keys for c in run_seeds.clusters), self.tally.sizes, strict=False)
        )
        clusters = zip(self.seeds.clusters, own, strict=True)
        return [int(size_by_keys.get(cluster.keys, size)) for cluster, size in clusters]

    def name_lock(self, position: int) -> str:
        """Return the name of the locked cluster that this one is or is a part of, or else ""."""
        family = (self.seeds.clusters[p] for p in (position, *self.seeds.ancestors[position]))
        return next((cluster.name for cluster in family if cluster.locked), "")

    def rank(self, queue: Queue) -> Array:
        """Return all of a queue's documents, the most pressing first."""
        copies, is_open = self.tally.copies, ~self._is_reviewed
        positions = list(self.seeds.labellable_names)
        if queue.cluster_key in self.seeds.position_by_key:
            positions = [self.seeds.position_by_key[queue.cluster_key]]
        priority = copies
        match queue.kind:
            case "uncoded":
                is_open = is_open & ~self._members.any(axis=1)
            case "teach":
                priority = score_doubt(self._proba[:, positions], copies)
            case "model":
                priority = self._estimate_model_errors()
                is_open = is_open & (priority > 0)
            case "ruled out":
                is_open = is_open & self._map(self._mention_tally.ruled_out_mask)[:, positions].any(
                    axis=1
                )
            case "chosen":
                # The user asked for these, so the reviewed ones are listed too, at the end.
                priority = np.where(is_open, copies, 0)
                assert queue.document_ids is not None
                is_open = np.isin(self.run_view.run.document_ids, queue.document_ids)
        documents = np.flatnonzero(is_open & (copies > 0))
        return documents[np.argsort(-priority[documents], kind="stable")]

    def list_items(self, queue: Queue, ranked: Array, limit: int) -> list[ReviewItem]:
        """Return the first of a queue's `ranked` documents, with similar ones together."""
        features = self.run_view.features
        if queue.kind in ("uncoded", "chosen"):
            is_reviewed = self._is_reviewed[ranked]
            blocks = [ranked[~is_reviewed][: max(limit, _N_GROUPED)], ranked[is_reviewed][:limit]]
        else:
            blocks = np.split(ranked[:limit], range(_RANKED_BLOCK, limit, _RANKED_BLOCK))
        documents = np.concatenate([group_similar(features, block, limit) for block in blocks])
        return [self._make_item(document) for document in documents[:limit].tolist()]

    def _make_item(self, document: int) -> ReviewItem:
        # Accepting says no to all that is not shown, so mentions are shown however the user counts.
        seeds, members = self.seeds, self._mentions[document]
        likeliest_first = [
            position
            for position in np.argsort(-self._proba[document], kind="stable").tolist()
            if position in seeds.labellable_names
        ]
        # A subcluster stands for its parent too.
        given = [
            p
            for p in likeliest_first
            if members[p] and not members[seeds.children.get(p, [])].any()
        ]
        given.sort(key=lambda position: not self._is_main[document, position])
        others = [position for position in likeliest_first if not members[position]]
        others.sort(key=lambda position: bool(self.name_lock(position)))
        return ReviewItem(
            id=int(self.run_view.run.document_ids[document]),
            text=self.run_view.get_text(document),
            n_rows=int(self.tally.copies[document]),
            n_all_rows=int(self._mention_tally.copies[document]),
            givers={seeds.clusters[p].key: self._name_giver(document, p) for p in given},
            candidates=[seeds.clusters[p].key for p in others],
            is_reviewed=bool(self._is_reviewed[document]),
        )

    def _name_giver(self, document: int, position: int) -> str:
        run = self.run_view.run
        label = self._training_labels.by_position[position].get(int(run.document_ids[document]))
        if label is not None:
            return self.record.actions[label.action_id].source or "you"
        if run.model_labels is not None and self._by_model[document, position]:
            return run.model_labels.readers[run.model_labels.reader[document]]
        return "seed word" if self._has_seed[document, position] else OWN_READER

    def _estimate_model_errors(self) -> Array:
        """Return each document's expected number of wrong labels from a language model."""
        run = self.run_view.run
        proba = compute_audit_proba(run)
        is_wrong = np.where(run.assignment.mentions, 1 - proba, proba)
        is_decided = mark_model_decisions(run, run.settings)
        return (is_wrong * is_decided)[:, list(run.seeds.labellable_names)].sum(axis=1)

    def _map(self, columns: Array) -> Array:
        """Turn (documents, the run's clusters) values into ones for the present clusters."""
        mapped = np.zeros((len(columns), len(self.seeds)), columns.dtype)
        for cluster, column in zip(self.run_view.run.seeds.clusters, columns.T, strict=False):
            if (position := self.seeds.position_by_key.get(cluster.key)) is not None:
                mapped[:, position] = np.maximum(mapped[:, position], column)
        return mapped

    @cached_property
    def _training_labels(self) -> TrainingLabels:
        return TrainingLabels.from_record(self.record, self.seeds)

    @cached_property
    def _labels(self) -> Array:
        return tabulate_labels(self._training_labels, self.run_view.run.document_ids)

    @cached_property
    def _members(self) -> Array:
        """Return the (documents, clusters) mask of where each counts, or the user has put it."""
        return np.where(
            self._labels == UNLABELLED, self._map(self.tally.members), self._labels == YES
        )

    @cached_property
    def _mention_tally(self) -> Tally:
        return Tally.from_clustering(self.run_view.run, by_mentions=True)

    @cached_property
    def _mentions(self) -> Array:
        is_mentioned = self._map(self._mention_tally.members) & (self._labels != NO)
        return is_mentioned | self._members

    @cached_property
    def _fits_none(self) -> Array:
        return (self._labels[:, list(self.seeds.labellable_names)] == NO).all(axis=1)

    @cached_property
    def _is_reviewed(self) -> Array:
        reviews = (action for _, action in self.record.iter_actions("answers") if action.review)
        ids = np.array([id_ for action in reviews for id_ in action.documents], np.uint64)
        was_accepted = np.isin(self.run_view.run.document_ids, ids)
        is_whole = (self._labels[:, list(self.seeds.labellable_names)] != UNLABELLED).all(axis=1)
        return is_whole | (was_accepted & (self._labels == YES).any(axis=1))

    @cached_property
    def _proba(self) -> Array:
        return self._map(require_proba(self.run_view.run))

    @cached_property
    def _has_seed(self) -> Array:
        return self._map(self.run_view.run.assignment.has_seed)

    @cached_property
    def _is_main(self) -> Array:
        run = self.run_view.run
        return self._map(run.assignment.cluster[:, None] == np.arange(len(run.seeds)))

    @cached_property
    def _by_model(self) -> Array:
        return self._map(mark_model_decisions(self.run_view.run, self.run_view.run.settings))
