"""A training with its texts and its answers, as the Python class holds it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sd2c_core import pipeline
from sd2c_core.analysis.coded import answers_from
from sd2c_core.analysis.offers import offered_words
from sd2c_core.analysis.questions import questions
from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import ArrayCache
from sd2c_core.features.features import Features
from sd2c_core.mentions.teaching import Teacher
from sd2c_core.models.model import Model
from sd2c_core.models.run import Run
from sd2c_core.models.taught import material_of, taught, teacher_of
from sd2c_core.reading.corpus import Corpus, column_named
from sd2c_core.seeds.answers import Answers
from sd2c_core.sorting.labelling import Labelling, find_ids
from sd2c_core.text.documents import document_ids, read_documents, trimmed


@dataclass
class Fitted:
    corpus: Corpus
    features: Features
    sorted: Run
    cache: ArrayCache
    answers: Answers = Answers()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_teacher"}

    @cached_property
    def run(self) -> Run:
        """With its mentions, which are found only when they are needed."""
        return taught(self._untaught, self._teacher, self.answers)

    @property
    def model_so_far(self) -> Model:
        return self.run.model if self.answers else self.sorted.model

    def teach(self, table: pd.DataFrame) -> list[str]:
        known = self.sorted.seeds, self.features.documents, self.answers
        self.answers, notes = answers_from(table, *known)
        vars(self).pop("run", None)
        return notes

    def words(self, most: int) -> dict[str, list[str]]:
        run, encoder = self.run, self.run.model.reading_encoder
        return {
            cluster.name: offered_words(self.features, run, encoder, at, cluster, most)
            for at, cluster in enumerate(run.seeds.clusters)
        }

    def questions(self, most: int, among: Corpus | None) -> pd.DataFrame:
        run, given = self.run, (among or self.corpus).table["text"].to_numpy()
        of_row = run.of_row if among is None else self._documents_of(among)[1]
        row = np.full(len(run.assignment), -1)
        row[of_row[of_row >= 0][::-1]] = np.flatnonzero(of_row >= 0)[::-1]
        asked = [
            (given[row[document]], name)
            for at, name in enumerate(run.seeds.names)
            for document in questions(run, at, most, row >= 0)
        ]
        return pd.DataFrame(asked, columns=["text", "cluster"])

    def known(self, corpus: Corpus) -> Labelling | None:
        """Training texts need not be read again. None if there are others."""
        are_known, of_row = self._documents_of(corpus)
        return replace(self.run, of_row=of_row) if are_known else None

    @cached_property
    def _untaught(self) -> Run:
        return pipeline.add_mentions(self.sorted, self.features, cache=self.cache)

    @cached_property
    def _teacher(self) -> Teacher:
        return teacher_of(self._untaught, lambda: self.features, self.cache)

    @cached_property
    def _rows_by_id(self) -> tuple[Array, Array]:
        return np.unique(document_ids(trimmed(self.corpus.texts)), return_index=True)

    def _documents_of(self, corpus: Corpus) -> tuple[bool, Array]:
        """Whether all are training texts, and each one's document; negative where it has none."""
        ids, rows = self._rows_by_id
        found, at = find_ids(document_ids(trimmed(corpus.texts)), ids)
        return bool(found.all()), np.where(found, self.sorted.of_row[rows[at]], -1)


def taught_without_texts(model: Model, table: pd.DataFrame) -> tuple[Model, list[str]]:
    """A loaded model learns from the answered texts alone, on top of what it was taught before."""
    texts = Corpus.of_texts(table[column_named(table, "text")]).texts
    documents, head = read_documents(texts, model.settings.text), model.required_head()
    earlier = model.teaching.as_answers(model.seeds) if model.teaching else Answers()
    notes = answers_from(table, model.seeds, documents, earlier)[1]
    answers = answers_from(table, model.seeds, documents, Answers())[0]
    if not answers:
        return model, notes
    untaught = replace(model, teaching=None).label(documents)[0]
    result = Labelling(model.seeds, model.names, untaught, documents.of_row, documents.ids)
    material = material_of(model, documents, ArrayCache(), len(documents))
    teacher = Teacher(result, model.settings, head, lambda: material, model.teaching, False)
    return replace(model, teaching=teacher.teach(answers)[1]), notes
