"""Compute the features of a collection that do not depend on the seeds: tf-idf, LSA and neighbours.

They are computed once, so that editing a seed (a cluster's keyword) is cheap. A *document* is a
distinct text, and a *term* a stemmed word. The features are learned from the *sample*: the first
`sample_size` documents, which are in a random order. In most collections the sample is every
document.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow.compute as pc

from sd2c_core.base.arrays import (
    Array,
    RowBlocks,
    Sparse,
    compute_row_norms,
    divide_rows,
    normalise_rows,
    randomised_svd,
    replace_values,
)
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.settings import TextSettings
from sd2c_core.features.context_vectors import learn_context_vectors
from sd2c_core.features.neighbours import build_neighbour_graph
from sd2c_core.features.vocabulary import Vocabulary, learn_vocabulary
from sd2c_core.text import (
    LANGUAGE_SAMPLE_SIZE,
    LANGUAGES,
    NON_ANSWER,
    SKIPPED,
    Documents,
    Tokens,
    compute_document_ids,
    detect_second_language,
)

LSA_SIZE = 100
_MAX_SHORT_ANSWER_WORDS = 40
_MIN_WORDS_FOR_CONTEXTS = 20_000
_LOWER_CASE_WEIGHT = 6
_DAMPED_IDF_POWER = 0.75

Value = TypeVar("Value")


@dataclass(frozen=True)
class Features:
    """Features hold a collection's documents, and the matrices that are learned from its sample.

    `len` gives the size of the sample. All that can be derived is computed on first use.
    """

    documents: Documents
    """Every document, including those beyond the sample."""
    vocabulary: Vocabulary
    counts: Sparse
    """(sample, terms) How often each term of the vocabulary occurs in each document."""
    components: Array
    """(terms, LSA_SIZE) The SVD components of the tf-idf, which are the basis of LSA."""
    singular_values: Array
    """(LSA_SIZE,) The singular value of each component."""
    neighbours: Sparse
    """(sample, sample) The nearest-neighbour graph, with rows that sum to 1."""
    _memos: dict[str, tuple[object, Any]] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return self.counts.shape[0]

    def memoise(self, kind: str, source: object, compute: Callable[[], Value]) -> Value:
        """Return `compute()`, or the last value of this `kind` if its `source` was equal.

        Other modules keep what they derive from the collection here, one value of each kind.
        `source` stands for all else that the value depends on.
        """
        memo = self._memos.get(kind)
        if memo is None or memo[0] != source:
            memo = self._memos[kind] = source, compute()
        _, value = memo
        return value

    def is_memoised(self, kind: str, source: object) -> bool:
        """Return whether `memoise` has a value for this kind and source."""
        memo = self._memos.get(kind)
        return memo is not None and memo[0] == source

    def attach_settings(self, settings: TextSettings) -> "Features":
        """Return these features under other settings that read the same texts in the same way.

        A model takes its text settings from its features. All that has been derived is shared.
        """
        settings = replace(settings, language=self.documents.settings.language)
        # Unlike `replace`, a shallow copy keeps the cached properties.
        features = copy(self)
        object.__setattr__(features, "documents", replace(self.documents, settings=settings))
        return features

    @cached_property
    def tokens(self) -> Tokens:
        """Return the tokens of the sample."""
        return self.documents.tokens.slice_documents(0, len(self))

    @cached_property
    def text_hashes(self) -> Array:
        """Return a hash of each text of the sample, the same however its accents were typed."""
        return compute_document_ids(self.documents.texts[: len(self)])

    @property
    def sample_document_of_row(self) -> Array:
        """Return the document of each row of the user's table, or SKIPPED beyond the sample.

        A row that has no document at all keeps its own negative code. Non-answers are thinned out
        as the documents' rows are, so that a base which includes them is in proportion.
        """
        document_of_row = self.documents.document_of_row
        sampled = np.where(document_of_row < len(self), document_of_row, SKIPPED)
        sampled_share = (sampled >= 0).sum() / (document_of_row >= 0).sum()
        non_answer_rows = np.flatnonzero(document_of_row == NON_ANSWER)
        n_skipped = round((1 - sampled_share) * len(non_answer_rows))
        sampled[np.random.default_rng(0).permutation(non_answer_rows)[:n_skipped]] = SKIPPED
        return sampled

    @cached_property
    def tfidf_and_norms(self) -> tuple[Sparse, Array]:
        """Return `tfidf`, and the length that each of its rows had before it was scaled."""
        return self.vocabulary.compute_tfidf(self.counts)

    @property
    def tfidf(self) -> Sparse:
        """Return the (sample, terms) sublinear tf-idf, with rows of length 1."""
        return self.tfidf_and_norms[0]

    @cached_property
    def document_frequency(self) -> Array:
        """Return how many documents of the sample hold each term."""
        return np.bincount(self.counts.indices, minlength=len(self.vocabulary))

    @cached_property
    def spellings(self) -> list[str]:
        """Return the word to show for each term, which is the way that it was most often written.

        Lower case counts sixfold, so that only names keep their capitals.
        """
        forms = self.tokens.lexicon.forms
        term_of_form = self.tokens.map_forms_to_columns(self.vocabulary.terms)
        occurrences = np.bincount(self.tokens.form_ids, minlength=len(forms))
        is_lower = pc.equal(forms, pc.utf8_lower(forms)).to_numpy(zero_copy_only=False)
        scores = np.where(is_lower, _LOWER_CASE_WEIGHT * occurrences, occurrences)
        candidates = np.flatnonzero(term_of_form >= 0)
        worst_first = candidates[np.argsort(scores[candidates], kind="stable")]
        # Where several forms are assigned to one term, the last and so the best of them stays.
        best_form = np.zeros(len(self.vocabulary), int)
        best_form[term_of_form[worst_first]] = worst_first
        return forms.take(best_form).to_pylist()

    @cached_property
    def raw_lsa(self) -> Array:
        """Return the (sample, LSA_SIZE) projection of the tf-idf onto the components."""
        return RowBlocks(self.tfidf) @ self.components

    @cached_property
    def lsa(self) -> Array:
        """Return the (sample, LSA_SIZE) LSA vectors at length 1."""
        return normalise_rows(self.raw_lsa)

    @cached_property
    def whitened_lsa(self) -> Array:
        """Return `lsa` with its leading components, which hold more style than topic, damped."""
        return normalise_rows(self.raw_lsa / np.sqrt(self.singular_values))

    @cached_property
    def damped_counts(self) -> tuple[RowBlocks, RowBlocks]:
        """Return the (sample, terms) matrix that naive Bayes counts with, and its transpose.

        It holds log counts, weighted by a softened idf, in rows of length 1.
        """
        rarity = self.vocabulary.idf[self.counts.indices] ** _DAMPED_IDF_POWER
        damped = replace_values(self.counts, np.log1p(self.counts.data) * rarity)
        damped = divide_rows(damped, compute_row_norms(damped))
        return RowBlocks(damped), RowBlocks(damped.T.tocsr())

    @cached_property
    def context_vectors(self) -> Array:
        """Return a vector for each of the commonest terms, learned from the words around it."""
        return learn_context_vectors(self.tokens, self.vocabulary.terms)

    @cached_property
    def second_language_warning(self) -> str:
        """Return a warning if many texts are in another language, and otherwise "".

        It has no final full stop, so that a caller can add to its last sentence.
        """
        language = self.documents.settings.language
        texts = self.documents.get_batch(slice(LANGUAGE_SAMPLE_SIZE)).clean_texts()
        detected = detect_second_language(texts, language)
        if detected is None:
            return ""
        code, share = detected
        second = LANGUAGES[code]
        advice = (
            f"Choose {second} as their language, or" if share > 0.5 else "Add seeds in both, and"
        )
        return (
            f"The texts are read as {LANGUAGES[language]}, but about {share:.0%} are in {second}. "
            f"{advice} use the multilingual encoder"
        )

    @cached_property
    def has_short_answers(self) -> bool:
        """Return whether the median document is as short as the answer to a survey question."""
        return bool(np.median(self.tokens.lengths) <= _MAX_SHORT_ANSWER_WORDS)

    @property
    def should_use_contexts(self) -> bool:
        """Return whether `context_vectors` add anything to LSA in this collection.

        Short texts share few words, so LSA learns little from them. But contexts need enough text.
        """
        return self.has_short_answers and self.tokens.lengths.sum() > _MIN_WORDS_FOR_CONTEXTS

    def compute_context_similarity(self, terms: Array) -> Array:
        """Return the (sample, groups) cosines of documents to groups of terms, by context vectors.

        `terms` has the (terms, groups) weight of each term in each group, such as a cluster's
        seeds. Both sides are centred on the mean document. A group without vectors gets zeros.
        """
        vectors = self.context_vectors
        documents = normalise_rows(self.tfidf[:, : len(vectors)] @ vectors)
        groups = normalise_rows(terms[: len(vectors)].T @ vectors)
        mean = documents.mean(axis=0)
        centred_groups = normalise_rows(groups - mean) * groups.any(axis=1, keepdims=True)
        return normalise_rows(documents - mean) @ centred_groups.T

    def project_columns(self, weights: Sparse) -> Array:
        """Fold extra (sample, columns) tf-idf columns into LSA, as (columns, LSA_SIZE) unit rows.

        This gives phrases and rare seeds what `components` has for the terms of the vocabulary.
        """
        return normalise_rows((weights.T @ self.raw_lsa) / self.singular_values**2)


def build_features(documents: Documents) -> Features:
    """Learn the vocabulary, the LSA basis and the neighbour graph from the documents' sample."""
    if not len(documents):
        raise SD2CError(
            "No row has any words to cluster: all are empty, non-answers or left out. "
            "Check the text column and the choice of rows."
        )
    sample = documents.tokens.slice_documents(0, documents.settings.sample_size)
    vocabulary, counts = learn_vocabulary(sample, documents.settings)
    tfidf, _ = vocabulary.compute_tfidf(counts)
    # Each of the two has steps that use one core only.
    with ThreadPoolExecutor(1) as background:
        neighbours = background.submit(build_neighbour_graph, tfidf)
        components, singular_values = randomised_svd(tfidf, rank=LSA_SIZE)
    # A tiny collection has fewer components, but later stages count on the full width.
    padding = (0, LSA_SIZE - len(singular_values))
    return Features(
        documents=documents,
        vocabulary=vocabulary,
        counts=counts,
        components=np.pad(components, ((0, 0), padding)),
        singular_values=np.pad(singular_values, padding, constant_values=1),
        neighbours=neighbours.result(),
    )
