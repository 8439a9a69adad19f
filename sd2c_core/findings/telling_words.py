"""Find single words that tell what some passages are about, where too few share a pair of words.

A few dozen complaints about a hotel's rooms seldom repeat a phrase, but many name the bed or the
noise. A *concept* is a stemmed word with its near synonyms (`word_pairs.py`).
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.findings.word_pairs import NO_CONCEPT, PairReader
from sd2c_core.text import Tokens

_MIN_LIFT = 2
"""A telling word is this many times as frequent in the passages as in the whole collection."""
_MAX_SHARE_OF_PASSAGES = 0.5
"""A word that most of the passages hold only names their subject."""


def count_concepts(reader: PairReader, tokens: Tokens) -> Array:
    """Count how often each concept occurs in the tokens."""
    n_uses = np.bincount(tokens.form_ids, minlength=len(reader.concept_of_form))
    is_counted = reader.is_content & ~reader.is_negation & (reader.concept_of_form != NO_CONCEPT)
    return np.bincount(reader.concept_of_form[is_counted], n_uses[is_counted], reader.n_terms)


def rank_telling_words(
    reader: PairReader, tokens: Tokens, overall_counts: Array
) -> Iterator[tuple[int, str, Array]]:
    """Yield each telling concept, its commonest spelling and the passages that hold it, best first.

    `overall_counts` is `count_concepts` of the whole collection.
    """
    counts = count_concepts(reader, tokens)
    lifts = counts / max(counts.sum(), 1) / (np.maximum(overall_counts, 1) / overall_counts.sum())
    scores = np.where(lifts >= _MIN_LIFT, counts * np.log(np.maximum(lifts, 1)), 0)
    words = reader.list_content_words(tokens)
    for concept in np.argsort(-scores, stable=True)[: np.count_nonzero(scores)]:
        is_use = words.concepts == concept
        passages = np.unique(words.texts[is_use])
        if len(passages) <= _MAX_SHARE_OF_PASSAGES * len(tokens.lengths):
            forms = tokens.lexicon.lower_forms.take(tokens.form_ids[words.tokens[is_use]])
            spelling, _ = Counter(forms.to_pylist()).most_common(1)[0]
            yield int(concept), spelling, passages
