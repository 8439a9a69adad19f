"""Let a page browse documents with their clusters: search, order, excerpts and top words.

The clustering may be a trained run, a quick preview, or a placeholder while there are no seeds (the
user's keywords for the clusters). A *study* is the open collection with its list of clusters. A
document is a distinct text, which several rows of the user's table may hold. Here a document is
given by its index, and a cluster by its position: the user's clusters come first, then the unseeded
ones, which training found.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from sd2c_core.assignment import INFERRED, SEED_WORD, Clustering
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import pluralise
from sd2c_core.counting import BY_LANGUAGE_MODEL, RowFilter, Survey, Tally, describe_outdated_labels
from sd2c_core.features import Features
from sd2c_core.inspection import (
    Excerpt,
    ModelVerdicts,
    excerpt_first_seed,
    excerpt_passages,
    find_similar_documents,
    flag_unrelated_seeds,
    search_documents,
    sort_by_typicality,
)
from sd2c_core.models import RunInputs
from sd2c_core.reading import column_to_text
from sd2c_core.seeds import Cluster
from sd2c_core.suggestions import find_top_words
from sd2c_core.workspace.study import Study

_RANDOM = "A random sample"
_MOST_TYPICAL = "Most typical"
_MOST_BORDERLINE = "Most borderline"
_WITH_SEED_WORD = "With a seed word"
_WITHOUT_SEED_WORD = "Inferred"
_BY_LANGUAGE_MODEL = "More found by the language model"
_BASIS_OF_ORDER = {
    _WITH_SEED_WORD: SEED_WORD,
    _BY_LANGUAGE_MODEL: BY_LANGUAGE_MODEL,
    _WITHOUT_SEED_WORD: INFERRED,
}
_MAX_DETAIL_COLUMNS = 20


@dataclass(frozen=True)
class ResultView:
    """A ResultView joins a clustering and its counts to the texts and the table behind them."""

    study: Study
    tally: Tally
    """The clustering with its counts, over the rows that pass the user's filter."""
    inputs: RunInputs
    """The rows, seeds and settings that the clustering was made from."""
    name: str
    """What the user calls this result, such as "Run 3"."""

    @staticmethod
    def from_unassigned(study: Study) -> "ResultView":
        """Return a view of a study's documents before any of them is assigned to a cluster."""
        inputs = study.inputs
        documents = study.collection.load_features(inputs.view, inputs.settings.text).documents
        tally = Tally.from_clustering(Clustering.from_unassigned(documents))
        return ResultView(study, tally, inputs, name="Not sorted yet")

    def apply_filter(self, row_filter: RowFilter) -> Self:
        """Count only the rows that pass a filter, with the collection's survey weights if any."""
        survey = self.study.collection.metadata.survey
        if not row_filter and survey == Survey():
            return self
        tally = self.tally.apply_survey(survey, self.table)
        # A filter can name a column that this result's table lacks, such as one of a later file.
        where = {name: values for name, values in row_filter.where.items() if name in self.table}
        tally = tally.apply_filter(replace(row_filter, where=where), self.table)
        return replace(self, tally=tally)

    @property
    def warning(self) -> str:
        """Return why the counts or the shares may mislead, or "" if there is no reason."""
        warnings = (
            self.clustering.reliability_warning,
            self.outdated_warning,
            self.tally.design.warning,
        )
        return " ".join(filter(None, warnings))

    @cached_property
    def outdated_warning(self) -> str:
        """Return which clusters a language model's labels are out of date for, or ""."""
        clustering, settings = self.clustering, self.inputs.settings
        outdated = describe_outdated_labels(clustering.model_labels, clustering.seeds, settings)
        return outdated and f"{outdated} They can be read again on the Train page."

    @cached_property
    def model_verdicts(self) -> ModelVerdicts:
        """Return what tells where a language model decided about a document."""
        return ModelVerdicts(self.clustering, self.inputs.settings)

    @property
    def basis_orders(self) -> tuple[str, ...]:
        """Return the ways to list only the documents that are in a cluster for one reason."""
        has_model = self.clustering.model_labels is not None
        return tuple(order for order in _BASIS_OF_ORDER if has_model or order != _BY_LANGUAGE_MODEL)

    @property
    def document_orders(self) -> tuple[str, ...]:
        """Return the ways to list this result's documents, as a page's menu names them."""
        return (_RANDOM, _MOST_TYPICAL, _MOST_BORDERLINE, *self.basis_orders)

    @property
    def run_id(self) -> str:
        """Return "", since only the subclass `RunView` shows a saved run."""
        return ""

    @property
    def clustering(self) -> Clustering:
        """Return the clustering that is shown."""
        return self.tally.clustering

    @cached_property
    def features(self) -> Features:
        """Return the documents and the matrices that the clustering was made from."""
        return self.study.collection.load_features(self.inputs.view, self.inputs.settings.text)

    @property
    def is_sample(self) -> bool:
        """Return whether only the first documents were assigned, as in a large preview."""
        return len(self.clustering.assignment) < len(self.features.documents)

    @cached_property
    def top_words(self) -> list[list[str]]:
        """Return the most distinctive words of each cluster."""
        return self._compute_top_words()

    @cached_property
    def has_unrelated_seeds(self) -> list[bool]:
        """Return for each of the user's clusters whether its seed words have nothing in common."""
        return flag_unrelated_seeds(self.features, self.clustering.seeds)

    @property
    def table(self) -> pd.DataFrame:
        """Return the user's table, with all its rows whatever the filter."""
        return self.study.collection.load_table(self.inputs.view)

    @property
    def other_columns(self) -> list[str]:
        """Return the names of the table's columns that do not hold the analysed text."""
        return [name for name in self.table.columns if name not in self.inputs.view.text_columns]

    def get_text(self, document: int) -> str:
        """Return the full text of a document."""
        return self.features.documents.texts[document].as_py()

    def find_similar_documents(self, document: int) -> Array:
        """Return the indices of the few documents most like this one, by LSA and by wording."""
        return find_similar_documents(self.features, self.features.lsa, document)

    def match_documents(self, query: str = "", clusters: list[int] | None = None) -> Array:
        """Return a (documents,) mask of those that pass the filter, a search and a cluster choice.

        A document must be in at least one of `clusters`. A blank query or no clusters match all.
        """
        # `copies` is each document's number of rows that pass the filter.
        matches = self.tally.copies > 0
        if query.strip():
            # The search covers every document, but a preview may have only the first ones.
            matches &= search_documents(self.features.documents, query)[: len(matches)]
        if clusters:
            matches &= self.tally.members[:, clusters].any(axis=1)
        return matches

    def describe_newcomers(self, position: int, chosen_ids: Array) -> str:
        """Say how many rows of a cluster the user chose for it, and how many others joined."""
        is_member = self.tally.members[:, position]
        is_chosen = np.isin(self.clustering.document_ids, chosen_ids)
        marks = np.c_[is_member & is_chosen, is_member & ~is_chosen]
        n_chosen, n_others = self.tally.count_rows(marks).tolist()
        others = pluralise(n_others, "other") if n_others else "no others"
        chosen = pluralise(n_chosen, "document")
        return f"It holds {chosen} that you chose, and {others} came along."

    def order_documents(self, documents: Array, order: str, clusters: list[int]) -> Array:
        """Arrange document indices in one of the `document_orders`.

        The `basis_orders` filter instead. They keep the documents that are in one of `clusters`
        (or, if that is empty, in any of the user's) for one reason, such as a seed word.
        """
        if order == _RANDOM:
            # Documents are stored in the order of a hash, so they are shuffled already.
            return documents
        if order == _MOST_TYPICAL:
            return sort_by_typicality(self.features, self.clustering, documents)
        if order == _MOST_BORDERLINE:
            margins = self.clustering.assignment.margin[documents]
            return documents[np.argsort(margins, kind="stable")]
        is_member = self.tally.members_by_basis[_BASIS_OF_ORDER[order]]
        positions = [
            position
            for position in range(len(self.clustering.seeds))
            if position in clusters or not clusters
        ]
        return documents[is_member[documents][:, positions].any(axis=1)]

    def pick_excerpt_cluster(self, document: int, chosen: Sequence[int] = ()) -> int:
        """Return the position of the cluster for which a document's excerpt should be picked.

        That is the first `chosen` cluster that the document is in or holds a seed word of, and
        otherwise the document's main cluster.
        """
        assignment = self.clustering.assignment
        # Only the user's clusters have seed words, so the mask is padded for the unseeded ones.
        padding = np.zeros(len(self.clustering.names), bool)
        has_seed = np.r_[assignment.has_seed[document], padding]
        for position in chosen:
            if self.tally.members[document, position] or has_seed[position]:
                return position
        return int(assignment.cluster[document])

    def make_excerpts(
        self, pairs: Sequence[tuple[int, int]], length: int, search_words: tuple[str, ...] = ()
    ) -> list[Excerpt]:
        """Return an excerpt of about `length` characters for each (document, cluster) pair.

        It shows the passage that speaks for the cluster or, after a search, the first word found.
        """
        documents = self.features.documents
        if search_words:
            # Search words are matched as seed words are, so they are wrapped in a cluster.
            search = Cluster("search", search_words)
            return [
                excerpt_first_seed(documents, document, search, length) for document, _ in pairs
            ]
        return excerpt_passages(documents, self.clustering, pairs, length)

    def get_row_details(self, document: int, max_rows: int = 5) -> dict[int, dict[str, str]]:
        """Return the other cells of the rows that hold a document's text and pass the filter.

        They are by the row's number, counted from 1, and then by column. Blank cells are left out.
        """
        rows = self.tally.list_rows(document)[:max_rows]
        cells_by_column = {
            name: column_to_text(self.table[name].iloc[rows]).to_pylist()
            for name in self.other_columns[:_MAX_DETAIL_COLUMNS]
        }
        return {
            row + 1: {name: cells[index] for name, cells in cells_by_column.items() if cells[index]}
            for index, row in enumerate(rows.tolist())
        }

    def make_file_name(self, ending: str) -> str:
        """Return a name for a download, such as "Tickets-run-3-filtered.csv" for ".csv"."""
        filter_mark = " filtered" if self.tally.row_filter else ""
        title = f"{self.study.collection.name} {self.name.lower()}{filter_mark}"
        return make_file_stem(title) + ending

    def _compute_top_words(self) -> list[list[str]]:
        """Find each cluster's top words in the filtered documents whose main cluster it is."""
        by_main_cluster = replace(self.tally, by_mentions=False)
        passes_filter = by_main_cluster.copies > 0
        return find_top_words(self.features, by_main_cluster.members & passes_filter[:, None])


def make_file_stem(name: str) -> str:
    """Turn a title into a safe file name without an ending, with hyphens between its words."""
    return re.sub(r"\W+", "-", name).strip("-") or "sd2c"
