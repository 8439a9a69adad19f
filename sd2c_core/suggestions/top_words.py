"""Find the words and two-word phrases that set a group of documents apart from the rest.

The model's vocabulary holds *terms*, which are stems such as "deliv". For people to read, this
module builds a wider tf-idf matrix that also has common phrases, gives no weight to filler words,
and spells every column as the texts do. It covers the *sample*: the collection's first
`len(features)` documents, which are the ones that are learned from.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from sd2c_core.base.arrays import Array, Sparse, compute_row_norms, count_pairs, divide_rows
from sd2c_core.features import Features, apply_tfidf, compute_idf
from sd2c_core.text import get_filler_words, get_negations, is_spaceless, words_to_terms

_MAX_PHRASES = 5000
_MIN_PHRASE_COUNT = 3
_MAX_PAIRS_COUNTED = 1_500_000
"""The phrases are chosen from this many pairs of neighbouring words, to bound the time."""
_MIN_PHRASE_SCORE_SHARE = 0.5
"""A phrase is shown in place of one of its words if it has more than this share of its score."""
_CANDIDATES_PER_WORD = 8
_MIN_ROW_NORM = 10
"""This floor keeps one-word answers from deciding what a cluster is about."""
_MARKUP_WORDS = frozenset(
    "quot apos nbsp lt gt lsquo rsquo ldquo rdquo ndash mdash hellip href br http https www".split()
)


@dataclass(frozen=True)
class DisplayVocabulary:
    """A DisplayVocabulary has a column for each term of the vocabulary, then for each phrase."""

    spellings: list[str]
    """Each column as it is written in the texts."""
    tfidf: Sparse
    """(sample, columns) It is zero in the columns of uninformative terms."""
    phrase_terms: Array
    """(phrases, 2) The columns of each phrase's two terms."""
    filler_words: frozenset[str]
    """The language's words that say nothing about a subject, in lower case."""
    is_informative: Array
    """(terms,) False for filler words, numbers, single letters and what is left of markup."""

    def score_distinctiveness(self, members: Array) -> Array:
        """Score how much more each group uses each column than the other documents do.

        `members` is (sample, groups), from 0 to 1. The (groups, columns) scores are the excess of
        the group's mean tf-idf over the others', scaled down where the others use the word too.
        """
        sizes = members.sum(axis=0)[:, None]
        sum_inside = (self.tfidf.T @ members).T
        mean_inside = sum_inside / np.maximum(sizes, 1)
        mean_outside = (self._column_sums - sum_inside) / np.maximum(len(members) - sizes, 1)
        excess = np.maximum(mean_inside - mean_outside, 0)
        return excess * mean_inside / np.maximum(mean_inside + mean_outside, 1e-9)

    def select_words(self, scores: Array, limit: int) -> list[str]:
        """Return the best words and phrases among those with a positive (columns,) score.

        A phrase takes the place of a word that mostly occurs within it, and nothing is chosen
        whose terms are all in earlier choices.
        """
        n_terms = len(self.spellings) - len(self.phrase_terms)
        candidates = np.flatnonzero(scores > 0)
        best_first = np.argsort(-scores[candidates], kind="stable")
        candidates = candidates[best_first[: _CANDIDATES_PER_WORD * limit]].tolist()
        terms_by_phrase = {
            column: self.phrase_terms[column - n_terms].tolist()
            for column in candidates
            if column >= n_terms
        }

        def prefer_phrase(column: int) -> int:
            for phrase, terms in terms_by_phrase.items():
                if column in terms and scores[phrase] > _MIN_PHRASE_SCORE_SHARE * scores[column]:
                    return phrase
            return column

        chosen: list[int] = []
        covered_terms: set[int] = set()
        for column in map(prefer_phrase, candidates):
            terms = set(terms_by_phrase.get(column, [column]))
            if not terms <= covered_terms:
                chosen.append(column)
                covered_terms |= terms
            if len(chosen) == limit:
                break
        return [self.spellings[column] for column in chosen]

    @cached_property
    def _column_sums(self) -> Array:
        return self.tfidf.sum(axis=0)


@dataclass(frozen=True)
class _Phrases:
    """_Phrases hold the sample's commonest pairs of neighbouring terms."""

    terms: Array
    """(phrases, 2) The columns of each phrase's two terms."""
    counts: Sparse
    """(sample, phrases) How often each document holds each phrase."""
    first_token: Array
    """(phrases,) The index of the token at which each phrase first occurs."""


def find_top_words(features: Features, members: Array, limit: int = 10) -> list[list[str]]:
    """Return the most distinctive words of each column of a (documents, groups) mask."""
    vocabulary = get_display_vocabulary(features)
    scores = vocabulary.score_distinctiveness(members[: len(features)].astype(np.float32))
    return [vocabulary.select_words(group_scores, limit) for group_scores in scores]


def get_display_vocabulary(features: Features) -> DisplayVocabulary:
    """Return the collection's display vocabulary, which is built on first use."""
    return features.memoise("wording", None, lambda: _build_display_vocabulary(features))


def _build_display_vocabulary(features: Features) -> DisplayVocabulary:
    tokens = features.tokens
    terms = features.vocabulary.terms
    settings = tokens.lexicon.settings
    filler_words = get_filler_words(settings)

    lower_spellings = np.array([word.lower() for word in features.spellings], object)
    is_filler = np.isin(lower_spellings, list(filler_words))
    markup_words = _find_markup_words(features.documents.texts[: len(features)])
    is_markup = np.isin(lower_spellings, list(markup_words))
    is_word = np.array(
        [any(map(str.isalpha, word)) and len(word) > 1 for word in features.spellings], bool
    )
    is_informative = is_word & ~is_filler & ~is_markup

    # A negation is filler on its own, but it matters in a phrase such as "not working".
    negation_terms = pa.array(words_to_terms(sorted(get_negations(settings)), settings), terms.type)
    is_negation = is_filler & pc.is_in(terms, negation_terms).to_numpy(zero_copy_only=False)
    phrases = _find_phrases(features, can_open=is_informative | is_negation, can_end=is_informative)

    # Words within a quoted reply are someone else's.
    has_quotes = tokens.is_quoted.any()
    term_counts = tokens.count_terms(terms, with_quoted=False) if has_quotes else features.counts
    counts = sparse.hstack([term_counts, phrases.counts], format="csr")
    document_frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    column_mask = np.r_[is_informative, np.ones(len(phrases.terms))]
    tfidf = apply_tfidf(counts, compute_idf(document_frequency, len(tokens)) * column_mask)
    tfidf.eliminate_zeros()
    return DisplayVocabulary(
        spellings=[*features.spellings, *_spell_phrases(features, phrases)],
        tfidf=divide_rows(tfidf, np.maximum(compute_row_norms(tfidf), _MIN_ROW_NORM)),
        phrase_terms=phrases.terms,
        filler_words=filler_words,
        is_informative=is_informative,
    )


def _find_phrases(features: Features, can_open: Array, can_end: Array) -> _Phrases:
    """Find the commonest phrases, given (terms,) masks of what may come first and second."""
    tokens = features.tokens
    settings = tokens.lexicon.settings
    n_terms = max(len(features.vocabulary.terms), 1)
    column_of_form = tokens.map_forms_to_columns(features.vocabulary.terms)
    column_of_token = np.where(tokens.is_quoted, -1, column_of_form[tokens.form_ids])
    left, right = column_of_token[:-1], column_of_token[1:]
    # A token without a column has -1, which picks the False that is added at the end.
    pair_starts = np.flatnonzero(
        np.r_[can_open, False][left]
        & np.r_[can_end, False][right]
        & (tokens.document_of_token[:-1] == tokens.document_of_token[1:])
        & (left != right)
    )

    # Each pair of columns is coded as one integer, so that NumPy can count the pairs.
    pair_codes = left[pair_starts].astype(np.int64) * n_terms + right[pair_starts]
    codes, first_pair, frequency = np.unique(
        pair_codes[:_MAX_PAIRS_COUNTED], return_index=True, return_counts=True
    )
    n_phrases = min((frequency >= _MIN_PHRASE_COUNT).sum(), _MAX_PHRASES)
    chosen = np.sort(np.argsort(-frequency, kind="stable")[:n_phrases])
    if settings.language != "zh" and len(chosen):
        # Except in Chinese, text without spaces is read as overlapping pairs of characters, and
        # those do not join into phrases.
        first_words = (features.spellings[term] for term in codes[chosen] // n_terms)
        chosen = chosen[[not is_spaceless(word, settings) for word in first_words]]
    phrase_codes = codes[chosen]

    phrase_of_pair = np.searchsorted(phrase_codes, pair_codes)
    is_phrase = np.r_[phrase_codes, -1][phrase_of_pair] == pair_codes
    documents = tokens.document_of_token[pair_starts[is_phrase]]
    return _Phrases(
        terms=np.c_[np.divmod(phrase_codes, n_terms)],
        counts=count_pairs(documents, phrase_of_pair[is_phrase], (len(tokens), len(phrase_codes))),
        first_token=pair_starts[first_pair[chosen]],
    )


def _spell_phrases(features: Features, phrases: _Phrases) -> list[str]:
    """Spell each phrase as it first occurs, in lower case except for names such as "NASA"."""
    tokens = features.tokens
    spellings = []
    firsts, seconds = (
        tokens.lexicon.forms.take(tokens.form_ids[phrases.first_token + offset]).to_pylist()
        for offset in (0, 1)
    )
    for terms, *forms in zip(phrases.terms.tolist(), firsts, seconds, strict=True):
        words = []
        for term, form in zip(terms, forms, strict=True):
            usual_spelling = features.spellings[term]
            words.append(usual_spelling if usual_spelling.lower() == form.lower() else form.lower())
        separator = "" if is_spaceless(words[0], tokens.lexicon.settings) else " "
        spellings.append(separator.join(words))
    return spellings


def _find_markup_words(texts: pa.Array) -> frozenset[str]:
    """Return the words that are only what is left of HTML in these texts.

    Exports often drop the & of an entity, or escape it twice. Since "amp" can also be a real word,
    it counts only if the texts hold such a broken entity.
    """
    has_broken_entity = pc.any(pc.match_substring_regex(texts, r"(?:^|[^&]|&amp;)\bamp;")).as_py()
    return _MARKUP_WORDS | {"amp"} if has_broken_entity else _MARKUP_WORDS
