"""Documents with their clusters as the user browses them: of a run, a preview, or no seeds yet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sd2c_core.analysis.coherence import unrelated_seeds
from sd2c_core.analysis.examples import by_typicality, most_alike, search
from sd2c_core.analysis.excerpts import Excerpt, around_words, excerpts
from sd2c_core.analysis.survey import Survey
from sd2c_core.analysis.tally import RowFilter, Tally
from sd2c_core.analysis.words import top_words
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError
from sd2c_core.features.features import Features
from sd2c_core.models.run import Inputs
from sd2c_core.reading.corpus import as_text
from sd2c_core.seeds.clusters import Cluster
from sd2c_core.sorting.labelling import INFERRED, SEED_WORD, Labelling
from sd2c_core.workspace.study import Study

ORDERS = ("A random sample", "Most typical", "Most borderline", "With a seed word", "Inferred")
_COLUMNS_SHOWN = 20


@dataclass(frozen=True)
class Shown:
    study: Study
    tally: Tally
    inputs: Inputs
    name: str
    unweighted: str = field(default="", kw_only=True)
    """Why the shares are not what the user asked for."""

    @staticmethod
    def unsorted(study: Study) -> "Shown":
        inputs = study.inputs
        documents = study.collection.features(inputs.view, inputs.settings.text).documents
        return Shown(study, Tally.of(Labelling.unsorted(documents)), inputs, "Not sorted yet")

    def filtered(self, row_filter: RowFilter) -> Self:
        """And with the collection's weights and respondents."""
        survey = self.study.collection.about.survey
        if not row_filter and survey == Survey():
            return self
        try:
            tally, why = self.tally.surveyed(survey, self.table), ""
        except SD2CError as error:  # the rows changed; the page that mends it must still open
            tally, why = self.tally, f"These shares are unweighted, and of documents. {error}"
        where = {name: values for name, values in row_filter.where.items() if name in self.table}
        tally = tally.filtered(replace(row_filter, where=where), self.table)
        return replace(self, tally=tally, unweighted=why)

    @property
    def doubt(self) -> str:
        return f"{self.labelling.doubt} {self.unweighted}".strip()

    @property
    def run_id(self) -> str:
        """Blank unless it is a run."""
        return ""

    @property
    def labelling(self) -> Labelling:
        return self.tally.result

    @cached_property
    def features(self) -> Features:
        return self.study.collection.features(self.inputs.view, self.inputs.settings.text)

    @property
    def is_a_sample(self) -> bool:
        return len(self.labelling.assignment) < len(self.features.documents)

    @cached_property
    def top_words(self) -> list[list[str]]:
        return self._counted_top_words()

    @cached_property
    def unrelated(self) -> list[bool]:
        """For each of the user's clusters, whether its seeds have nothing in common."""
        return unrelated_seeds(self.features, self.labelling.seeds)

    def most_alike(self, document: int) -> Array:
        return most_alike(self.features, self.features.lsa, document)

    @property
    def table(self) -> pd.DataFrame:
        return self.study.collection.table_of(self.inputs.view)

    @property
    def other_columns(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.inputs.view.text_columns]

    def found(self, query: str = "", clusters: list[int] | None = None) -> Array:
        """(documents,) The counted ones that match a search and are in any of the clusters."""
        found = self.tally.copies > 0
        if query.strip():
            found &= search(self.features.documents, query)[: len(found)]
        if clusters:
            found &= self.tally.members[:, clusters].any(axis=1)
        return found

    def in_order(self, documents: Array, order: str, clusters: list[int]) -> Array:
        """`order` is one of ORDERS. The basis is that of `clusters`, or else of any counted one."""
        assignment = self.labelling.assignment
        if order == "Most typical":
            return by_typicality(self.features, self.labelling, documents)
        if order == "Most borderline":
            return documents[np.argsort(assignment.margin[documents], kind="stable")]
        if order == "A random sample":
            return documents
        marks = self.tally.by_basis[SEED_WORD if order == "With a seed word" else INFERRED]
        columns = [at for at in range(len(self.labelling.seeds)) if at in clusters or not clusters]
        return documents[marks[documents][:, columns].any(axis=1)]

    def text(self, document: int) -> str:
        return self.features.documents.texts[document].as_py()

    def cluster_in_view(self, document: int, chosen: Sequence[int] = ()) -> int:
        """Whose passage is shown: a chosen one that it has to do with, or else its main one."""
        own = np.r_[
            self.labelling.assignment.has_seed[document], np.zeros(len(self.labelling.names), bool)
        ]
        counting = (at for at in chosen if self.tally.members[document, at] or own[at])
        return next(counting, int(self.labelling.assignment.cluster[document]))

    def excerpts(
        self, wanted: Sequence[tuple[int, int]], length: int, searched: tuple[str, ...] = ()
    ) -> list[Excerpt]:
        """For each document and cluster position. What was searched for comes before a passage."""
        documents, search = self.features.documents, Cluster("search", searched)
        if searched:
            return [around_words(documents, document, search, length) for document, _ in wanted]
        return excerpts(documents, self.labelling, wanted, length)

    def row_details(self, document: int, most: int = 5) -> dict[int, dict[str, str]]:
        """The other cells of the counted rows that hold the text, by the row's number from 1."""
        rows = self.tally.rows_of(document)[:most]
        cells = {
            name: as_text(self.table[name].iloc[rows]).to_pylist()
            for name in self.other_columns[:_COLUMNS_SHOWN]
        }
        return {
            row + 1: {name: values[at] for name, values in cells.items() if values[at]}
            for at, row in enumerate(rows.tolist())
        }

    def file_name(self, ending: str) -> str:
        filtered = " filtered" if self.tally.row_filter else ""
        return file_stem(f"{self.study.collection.name} {self.name.lower()}{filtered}") + ending

    def _counted_top_words(self) -> list[list[str]]:
        """Of each main cluster's counted rows."""
        by_main = replace(self.tally, mentions=False)
        return top_words(self.features, by_main.members & (by_main.copies > 0)[:, None])


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-") or "sd2c"
