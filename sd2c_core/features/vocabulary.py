"""Choose the terms that a collection's features are made of, and weigh their counts by tf-idf.

A *term* is a stemmed word. The weighting is that of scikit-learn's `TfidfTransformer` with
`sublinear_tf=True`.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array, Sparse, compute_row_norms, divide_rows, replace_values
from sd2c_core.base.settings import TextSettings
from sd2c_core.text import PAUSE, Tokens, get_stop_words, split_mark, split_text, words_to_terms

MAX_TERMS = 60_000
_MIN_DOCUMENT_FREQUENCY = 2


def compute_idf(document_frequency: Array, n_documents: int) -> Array:
    """Return the smoothed inverse document frequency of each term."""
    return (np.log((1 + n_documents) / (1 + document_frequency)) + 1).astype(np.float32)


def apply_tfidf(counts: Sparse, idf: Array) -> Sparse:
    """Replace each of the (documents, terms) counts by (1 + log count) * idf, with no scaling."""
    return replace_values(counts, (1 + np.log(counts.data)) * idf[counts.indices])


@dataclass(frozen=True)
class Vocabulary:
    """A Vocabulary lists the terms that are the columns of every count and tf-idf matrix."""

    terms: pa.Array
    """The terms, with those that are in the most documents first."""
    idf: Array
    """(terms,) The inverse document frequencies. Saved models store them under this name."""

    def __len__(self) -> int:
        return len(self.terms)

    def has_same_columns(self, other: "Vocabulary") -> bool:
        """Return whether both vocabularies turn a text into the same tf-idf."""
        has_same_terms = self.terms.to_pylist() == other.terms.to_pylist()
        return has_same_terms and np.array_equal(self.idf, other.idf)

    def compute_tfidf(self, counts: Sparse) -> tuple[Sparse, Array]:
        """Return the tf-idf of the counts in rows of length 1, and the length that each row had."""
        tfidf = apply_tfidf(counts, self.idf)
        norms = compute_row_norms(tfidf)
        return divide_rows(tfidf, norms), norms


def learn_vocabulary(tokens: Tokens, settings: TextSettings) -> tuple[Vocabulary, Sparse]:
    """Choose the commonest terms that are in two or more documents and are not stop words.

    Return their vocabulary, and their (documents, terms) counts.
    """
    all_terms = tokens.lexicon.terms
    counts = tokens.count_terms(all_terms)
    document_frequency = np.bincount(counts.indices, minlength=len(all_terms))
    stop_terms = pa.array(_list_stop_terms(settings), all_terms.type)
    document_frequency[pc.is_in(all_terms, stop_terms).to_numpy(zero_copy_only=False)] = 0

    n_terms = min((document_frequency >= _MIN_DOCUMENT_FREQUENCY).sum(), MAX_TERMS)
    chosen = np.argsort(-document_frequency, kind="stable")[:n_terms]
    idf = compute_idf(document_frequency[chosen], n_documents=len(tokens))
    return Vocabulary(all_terms.take(chosen), idf), counts.tocsc()[:, chosen].tocsr()


def _list_stop_terms(settings: TextSettings) -> list[str]:
    """Return the terms of punctuation, of the language's stop words, and of the user's."""
    # The splitter may put a control character, a "mark", in front of a word.
    marked_words = split_text(" ".join(settings.stop_words), settings)
    user_stop_words = [word for _, word in map(split_mark, marked_words)]
    return words_to_terms([PAUSE, *get_stop_words(settings), *user_stop_words], settings)
