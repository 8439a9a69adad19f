"""Hold what the `SD2C` estimator knows after `fit`: its texts, its trained run, and any labels.

A *run* is one training from the *seeds*, the user's keywords for each cluster. `fit` only gives
each document (a distinct text) its main cluster. Two later stages are computed when they are first
needed. One finds the *mentions*: all the clusters that a document speaks about. In the other, an
active learner corrects those by the yes/no *labels* from `SD2C.teach` and `SD2C.ask`. Neither
trains the network again.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sd2c_core import pipeline
from sd2c_core.assignment import Clustering, find_ids
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.base.arrays import Array
from sd2c_core.base.rows import find_first_rows
from sd2c_core.counting import find_losing_models, get_label_values, import_answers
from sd2c_core.features import Features
from sd2c_core.labels import LabelRecord
from sd2c_core.llm import Labeller, Reader, ReadingPlan, ask_model, name_labeller
from sd2c_core.mentions import ActiveLearner
from sd2c_core.models import Model, Run, apply_learner, build_learner_features, make_learner
from sd2c_core.reading import Corpus, find_column, index_clusters_by_name, read_training_labels
from sd2c_core.seeds import Cluster
from sd2c_core.suggestions import select_questions, suggest_words_by_meaning
from sd2c_core.text import compute_document_ids, read_documents, trim_texts


@dataclass
class FittedState:
    """A FittedState is a trained run together with the texts that it was trained on."""

    corpus: Corpus
    """The training texts, one row each, as the user gave them."""
    task: pipeline.ClusteringTask
    flat_run: Run
    """The result of training: main clusters, without mentions, labels, parents or subclusters."""
    labels: LabelRecord = LabelRecord()
    """All the training labels that have been added since `fit`."""

    def __getstate__(self) -> dict[str, Any]:
        # The learner holds functions that cannot be pickled, and is built again when needed.
        return {name: value for name, value in vars(self).items() if name != "_learner"}

    @property
    def features(self) -> Features:
        """Return the training texts' features."""
        return self.task.features

    @cached_property
    def assigned_run(self) -> Run:
        """Return the run with the user's parents and subclusters, but without mentions."""
        return pipeline.add_hierarchy(self.flat_run, self.task)

    @cached_property
    def run(self) -> Run:
        """Return the complete run, with its mentions, as corrected by the labels."""
        return apply_learner(self._run_with_mentions, self._learner, self.labels)

    @property
    def assignment_model(self) -> Model:
        """Return a model that gives the current main clusters, without needless work.

        Only labels can change a main cluster, so without any, the mentions are not looked for.
        """
        return self.run.model if self.labels.has_training_labels else self.assigned_run.model

    def add_labels(self, table: pd.DataFrame) -> list[str]:
        """Add the labels in a table of `text`, `cluster` and `answer`, and return any warnings."""
        by_name = index_clusters_by_name(self.assigned_run.seeds)
        prepared = import_answers(
            read_training_labels(table, by_name, self.features.documents),
            earlier=lambda cluster: get_label_values(self.labels.get_training_labels(cluster)),
        )
        self._set_labels(self.labels.append(prepared.action))
        return prepared.notes + self._describe_losing_models()

    def ask(self, llm: Labeller, budget: int | None, force: bool) -> list[str]:
        """Add a language model's labels, also if it breaks off, and return any warnings."""
        first_rows = find_first_rows(
            self.assigned_run.document_of_row, len(self.flat_run.assignment)
        )
        plan = ReadingPlan(
            learner=self._learner,
            record=self.labels,
            texts=self.corpus.texts.take(first_rows),  # They go exactly as they were given.
            model=name_labeller(llm),
            takes_several=not self.task.settings.must_assign_all,
        )
        reader = Reader(llm, plan)
        try:
            notes = ask_model(reader, budget, None if force else "To insist, pass force=True.")
        finally:
            self._set_labels(reader.plan.record)
        return notes + self._describe_losing_models()

    def suggest_words(self, limit: int) -> dict[str, list[str]]:
        """Suggest more seed words for each cluster, by its name."""
        run = self.run
        return {
            cluster.name: suggest_words_by_meaning(self.features, run, position, cluster, limit)
            for position, cluster in enumerate(run.seeds.clusters)
        }

    def tabulate_questions(self, limit: int, among: Corpus | None) -> pd.DataFrame:
        """Return the `text` and `cluster` pairs that are most worth labelling, `limit` a cluster.

        The texts are those of `among` that were trained on, or else any training texts. They come
        back exactly as they were given.
        """
        run = self.run
        texts = (among or self.corpus).table["text"].to_numpy()
        document_of_row = run.document_of_row if among is None else self._find_documents(among)[1]
        row_of_document = find_first_rows(document_of_row, len(run.assignment))
        questions = [
            (texts[row_of_document[document]], name)
            for position, name in enumerate(run.seeds.names)
            for document in select_questions(run, position, limit, among=row_of_document >= 0)
        ]
        return pd.DataFrame(questions, columns=["text", "cluster"])

    def look_up_clustering(self, corpus: Corpus) -> Clustering | None:
        """Return the run's results for these texts, or None unless all are training texts.

        This spares the training texts from being encoded again.
        """
        is_training_text, document_of_row = self._find_documents(corpus)
        return (
            replace(self.run, document_of_row=document_of_row) if is_training_text.all() else None
        )

    def _describe_losing_models(self) -> list[str]:
        contests = find_losing_models(self.run, self.labels)
        return [f"{contest.describe()} To withdraw it, call fit again." for contest in contests]

    def _set_labels(self, labels: LabelRecord) -> None:
        self.labels = labels
        # This drops the cached `run`, so that it is computed again with the new labels.
        vars(self).pop("run", None)

    @cached_property
    def _run_with_mentions(self) -> Run:
        return pipeline.add_hierarchy(pipeline.find_mentions(self.flat_run, self.task), self.task)

    @cached_property
    def _learner(self) -> ActiveLearner:
        return make_learner(self._run_with_mentions, lambda: self.features, self.task.cache)

    @cached_property
    def _training_index(self) -> tuple[Array, Array]:
        """Return the ids of the distinct training texts, and the first row that holds each."""
        return np.unique(compute_document_ids(trim_texts(self.corpus.texts)), return_index=True)

    def _find_documents(self, corpus: Corpus) -> tuple[Array, Array]:
        """Return whether each text was a training text, and its document's index in the run.

        The index is negative for a new text, and for an empty one.
        """
        training_ids, training_rows = self._training_index
        ids = compute_document_ids(trim_texts(corpus.texts))
        is_training_text, index = find_ids(ids, training_ids)
        documents = self.assigned_run.document_of_row[training_rows[index]]
        return is_training_text, np.where(is_training_text, documents, -1)


def teach_loaded_model(model: Model, table: pd.DataFrame) -> tuple[Model, list[str]]:
    """Return a model that has also learned from the table's labels, and any warnings.

    A model that was loaded from disk lacks its training texts. So it learns from the table's texts
    alone, on top of what it learned from earlier labels (its `teaching`).
    """
    texts = Corpus.from_texts(table[find_column(table, "text")]).texts
    documents = read_documents(texts, model.settings.text)
    head = model.require_head()

    # The earlier labels serve only to warn of those that are replaced: their texts are gone, so
    # the learner gets the new labels alone.
    def get_earlier_labels(cluster: Cluster) -> dict[int, bool]:
        position = model.seeds.position_by_key[cluster.key]
        return model.teaching.get_labels(position) if model.teaching else {}

    imported = read_training_labels(table, index_clusters_by_name(model.seeds), documents)
    prepared = import_answers(imported, get_earlier_labels)
    labels, notes = LabelRecord((prepared.action,)), prepared.notes
    if not labels.has_training_labels:
        return model, notes

    base_assignment, _ = replace(model, teaching=None).predict(documents)
    base_clustering = Clustering(
        seeds=model.seeds,
        names=model.names,
        assignment=base_assignment,
        document_of_row=documents.document_of_row,
        document_ids=documents.ids,
    )
    learner_features = build_learner_features(model, documents, ArrayCache(), len(documents))
    learner = ActiveLearner(
        base_clustering,
        model.settings,
        head,
        lambda: learner_features,
        earlier=model.teaching,
        sees_collection=False,
    )
    _, teaching = learner.learn(labels)
    return replace(model, teaching=teaching), notes
