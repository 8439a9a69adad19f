"""Add the user's labels to a study's record, each action as one step of Undo.

A label is a yes or no to "does this document mention that cluster?". *Training labels* (on screen,
answers and moves) change the results. *Audit labels* (on screen, the check) are of a random sample
of rows, and only measure them. A study is one collection of texts with one of its seed sets.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from sd2c_core.assignment import Clustering, find_ids, flatten_assignment
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import RemovedError, SD2CError, pluralise, quote_names
from sd2c_core.counting import (
    Audit,
    ContradictionError,
    ContradictionPolicy,
    LabelImport,
    get_label_values,
    import_answers,
    import_sample,
    import_ticks,
)
from sd2c_core.inspection import ListedLabel, shorten_text
from sd2c_core.labels import (
    ExternalSample,
    LabelAction,
    LabelRecord,
    LabelsByCluster,
    correct_sample,
    encode_labels,
    find_open_spot_checks,
    make_move,
    make_sample,
)
from sd2c_core.models import Run
from sd2c_core.reading import ImportedLabels
from sd2c_core.seeds import NO_CLUSTER, Cluster, Seeds
from sd2c_core.workspace.study import LockPolicy, Study, WouldUnlockError

_SNIPPET_LENGTH = 50


@dataclass(frozen=True)
class LabelActions:
    """LabelActions change the labels of one study."""

    study: Study

    # Training labels

    def add_training_labels(self, labels: LabelsByCluster) -> None:
        """Store the user's answers. None takes a label away."""
        description = self._describe_answers(labels)
        self.push(LabelAction("answers", description).fill(encode_labels(labels)))

    def move_documents(
        self,
        clustering: Clustering,
        documents: Array,
        to_key: int,
        on_locked: LockPolicy = "ask",
        keep_mentions: bool = False,
    ) -> None:
        """Make a cluster, or NO_CLUSTER, the main one of these documents of `clustering`.

        Each also stops mentioning the cluster that it leaves, unless `keep_mentions` is set. A
        move that would change a locked cluster raises `WouldUnlockError` unless the user agreed.
        """
        ids = clustering.document_ids[documents].tolist()
        keys = [cluster.key for cluster in clustering.seeds.clusters]
        origin_keys = [
            keys[position] if position < len(keys) and not keep_mentions else None
            for position in clustering.assignment.cluster[documents].tolist()
        ]
        n_rows = int(np.isin(clustering.document_of_row, documents).sum())
        with self.study.collection.hold_lock():
            seeds = self.study.seeds
            target = "no cluster" if to_key == NO_CLUSTER else f'"{seeds.get_cluster(to_key).name}"'
            if to_key != NO_CLUSTER and seeds.position_by_key[to_key] in seeds.rollup_parents:
                raise SD2CError(f"{target} only adds up the clusters under it. Choose one of them.")
            if on_locked == "ask":
                _require_no_lock_is_crossed(seeds, clustering, documents, to_key)
            description = f"Moved {pluralise(n_rows, 'document')} to {target}"
            origins = dict(zip(ids, origin_keys, strict=True))
            self.push(make_move(seeds, origins, to_key, description))

    def import_training_labels(
        self, imported: ImportedLabels, on_contradiction: ContradictionPolicy
    ) -> list[str]:
        """Store answers that were read from a table, and return messages for the user."""
        with self.study.collection.hold_lock():
            record = self._record
            # An audit would flatter a model that had been trained on the same rows.
            for _, sample in record.iter_actions("sample"):
                if sample.source and _is_mostly_among(
                    sample.documents, imported.document_ids.tolist()
                ):
                    raise SD2CError("Those rows serve as the check, so they must teach nothing.")
            prepared = import_answers(
                imported,
                earlier=lambda cluster: get_label_values(record.get_training_labels(cluster)),
                policy=on_contradiction,
            )
            return self._push_import(prepared)

    def choose_words(self, key: int, accepted: Iterable[str], refused: Iterable[str]) -> None:
        """Add the accepted suggestions to a cluster's seed words, and remember the refused ones."""
        with self.study.as_one_step():
            self.study.edit_words(key, before=(), after=tuple(accepted))
            self.study.refuse_words(key, tuple(refused))

    # Audit labels

    def add_audit_labels(self, labels: LabelsByCluster) -> None:
        """Store labels for rows of the sample that SD2C drew."""
        ids = list(dict.fromkeys(id_ for by_id in labels.values() for id_ in by_id))
        subject = self.quote_document(ids[0]) if len(ids) == 1 else pluralise(len(ids), "text")
        action = LabelAction("ticks", f"Ticked {subject} for the check")
        self.push(action.fill(encode_labels(labels, for_audit=True)))

    def import_audit_labels(
        self, run: Run, imported: ImportedLabels, on_contradiction: ContradictionPolicy
    ) -> list[str]:
        """Store imported labels of the sample that SD2C drew, and return messages for the user."""
        with self.study.collection.hold_lock():
            audit = Audit.from_run(run, self._record)
            return self._push_import(import_ticks(imported, audit, on_contradiction))

    def import_external_sample(
        self, run: Run, imported: ImportedLabels, on_contradiction: ContradictionPolicy
    ) -> list[str]:
        """Store a sample that was drawn elsewhere from the run's rows, and return messages.

        Those rows have only one such sample, so an earlier one is a contradiction if it differs.
        """
        with self.study.collection.hold_lock():
            record = self._record
            audit = Audit.from_run(run, record)
            prepared = import_sample(imported, audit)
            sample = prepared.action
            if all(
                _is_mostly_among(sample.documents, record.get_training_labels(cluster))
                for cluster in imported.marks
            ):
                raise SD2CError("Those rows have served as answers, so they can check nothing.")
            earlier = [(a.documents, a.marks) for a in audit.external.actions.values()]
            if earlier and earlier != [(sample.documents, sample.marks)]:
                if on_contradiction == "keep":
                    return ["The earlier sample stays."]
                if on_contradiction == "ask":
                    n_rows = pluralise(len(audit.external.document_ids), "row")
                    raise ContradictionError(
                        f"The check already has a sample of {n_rows} from elsewhere."
                    )
            return self._push_import(prepared)

    def confirm_spot_check(
        self, run: Run, document_id: int, labels: Mapping[Cluster, bool]
    ) -> None:
        """Add a document of a format 1 spot check to the audit, now labelled for every cluster."""
        with self.study.collection.hold_lock():
            if document_id in find_open_spot_checks(self._record):
                action = make_sample(
                    np.array([document_id], np.uint64),
                    {cluster: np.array([label]) for cluster, label in labels.items()},
                    Audit.from_run(run, self._record).population,
                    f"Ticked {self.quote_document(document_id)} for the check",
                )
                self.push(action)

    def convert_audit_to_training(self) -> None:
        """Turn all audit labels into answers, and start the audit anew with another random draw.

        Where a training label exists already, it wins. A text that the sample labels both ways
        teaches nothing.
        """
        with self.study.collection.hold_lock():
            record = self._record
            if not record.has_audit_labels:
                raise SD2CError("The check has no ticks yet.")
            labels = {
                cluster: _collect_new_answers(record, cluster)
                for cluster in self.study.seeds.clusters
            }
            action = LabelAction(
                "answers",
                "Used the check's sample to teach",
                draw=record.draw + 1,
                withdraws=tuple(id_ for id_, _ in record.iter_actions("ticks", "sample")),
            )
            self.push(action.fill(encode_labels(labels)))

    # Any label

    def push(self, action: LabelAction) -> None:
        """Store an action as one step of Undo, unless it is empty. A model's labels come later."""
        if action.marks or action.withdraws or action.kind in ("trial", "reading"):
            self.study.collection.update_seed_set(
                self.study.id, lambda seed_set: seed_set.push_action(action)
            )

    def withdraw(self, action_id: int) -> None:
        """Take all the labels of an earlier import out of force. Later actions stay."""
        with self.study.collection.hold_lock():
            action = dict(self._record.iter_actions("answers", "ticks", "sample")).get(action_id)
            if action is None or not action.source:
                raise RemovedError("That import has been withdrawn or undone already.")
            description = f"Withdrew the labels from {action.source}"
            self.push(LabelAction("withdrawal", description, withdraws=(action_id,)))

    def correct_label(self, label: ListedLabel, value: bool | None) -> None:
        """Change one label from the list of labels to yes or no, or remove it with None."""
        with self.study.collection.hold_lock():
            cluster = self.study.seeds.get_cluster(label.cluster_key)
            labels = {cluster: {label.document_id: value}}
            if label.purpose == "training":
                self.add_training_labels(labels)
            elif label.sample_row is None:
                self.add_audit_labels(labels)
            elif label.action_id in dict(self._record.iter_actions("sample")):
                action = correct_sample(
                    self._record, label.action_id, label.sample_row, cluster, value
                )
                description = f"Corrected {self.quote_document(label.document_id)} in the check"
                self.push(replace(action, description=description))
            else:
                raise RemovedError("That sample has changed, perhaps in another tab.")

    @property
    def _record(self) -> LabelRecord:
        return self.study.seed_set.labels

    def _push_import(self, prepared: LabelImport) -> list[str]:
        self.push(prepared.action)
        return [prepared.summary, *prepared.notes]

    def _describe_answers(self, labels: LabelsByCluster) -> str:
        cells = [
            (cluster, document_id, value)
            for cluster, by_id in labels.items()
            for document_id, value in by_id.items()
        ]
        if len(cells) != 1:
            names = [cluster.name for cluster, by_id in labels.items() if by_id]
            return f"{pluralise(len(cells), 'answer')} about {quote_names(names, limit=3)}"
        cluster, document_id, value = cells[0]
        answer = {True: "Yes to", False: "No to", None: "Removed the answer about"}[value]
        return f'{answer} "{cluster.name}" for {self.quote_document(document_id)}'

    def quote_document(self, document_id: int) -> str:
        """Return the start of a document's text, in quotes, for the description of an action."""
        documents = self.study.load_features().documents
        is_present, index = find_ids(np.array([document_id], np.uint64), documents.ids)
        if not is_present[0]:
            return "a text"
        return f'"{shorten_text(documents.texts[index[0]].as_py(), _SNIPPET_LENGTH)}"'


def _require_no_lock_is_crossed(
    seeds: Seeds, clustering: Clustering, documents: Array, to_key: int
) -> None:
    """Raise `WouldUnlockError` if the move takes documents out of, or into, a locked cluster."""
    shown = clustering.seeds.flat
    positions = np.unique(
        flatten_assignment(clustering.assignment, clustering.seeds).cluster[documents]
    )
    origin_keys = [shown.clusters[p].key if p < len(shown) else NO_CLUSTER for p in positions]
    for cluster in seeds.flat.locked_clusters:
        is_inside = [key in cluster.keys for key in origin_keys]
        if to_key in cluster.keys and not all(is_inside):
            raise WouldUnlockError(f'"{cluster.name}" is locked, and this adds documents to it.')
        if to_key not in cluster.keys and any(is_inside):
            raise WouldUnlockError(f'"{cluster.name}" is locked, and this takes documents from it.')


def _collect_new_answers(record: LabelRecord, cluster: Cluster) -> dict[int, bool]:
    """Return a cluster's audit labels on the documents that have no training label for it."""
    values = {document: {label.value} for document, label in record.get_ticks(cluster).items()}
    sample = ExternalSample(dict(record.iter_actions("sample")))
    is_labelled, is_yes = sample.get_labels(cluster)
    ids = sample.document_ids[is_labelled].tolist()
    for document, value in zip(ids, is_yes[is_labelled].tolist(), strict=True):
        values.setdefault(document, set()).add(value)
    answered = record.get_training_labels(cluster)
    return {
        document: given.pop()
        for document, given in values.items()
        if len(given) == 1 and document not in answered
    }


def _is_mostly_among(ids: tuple[int, ...], others: Iterable[int]) -> bool:
    """Return whether more than half of the distinct `ids` are among `others`."""
    distinct_ids = set(ids)
    return 2 * len(distinct_ids.intersection(others)) > len(distinct_ids)
