"""Reduce texts to the pairs of content words that they hold, to count like statements.

"The room was small" and "such tiny rooms" hold one pair, and "the room was not small" another. A
*term* is a stemmed word, and a *concept* is a term with its near synonyms, known by the index of
its commonest term in the vocabulary. A *content word* is any but a filler such as "the" or "very".
A *pair* is two concepts that stand close together in one clause, in either order, with whether they
are negated. It is encoded as one integer.

Sentence vectors are not used, because long passages that make the same point are far apart by them,
and so would not be counted.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array
from sd2c_core.features import Features, load_word_table
from sd2c_core.text import Lexicon, Tokens, get_filler_words, get_negations

NO_CONCEPT = -1
"""The concept of a number, of a hedge, and of a word that is too rare for the vocabulary."""

_MAX_DISTANCE = 2
"""The words of a pair have at most one other content word between them."""
_NEGATION_REACH = 3
"""A negation applies to a pair that starts within this many words after it."""
_N_TERMS_WITH_SYNONYMS = 3000
_MIN_SYNONYM_COSINE = 0.62
"""Opposites reach 0.61 in the built-in word vectors, as "quiet" and "noise" do."""
_MIN_CONCEPT_COSINE = 0.5
"""A synonym of a synonym must still be this near to the concept's commonest term."""
_TELLING_FILLERS = frozenset({"more"})
"""These say nothing of a topic, but make a point, as in "more staff"."""
_HEDGES = frozenset({"little", "bit"})
"""These only soften the word after them, as in "a little worn"."""
_TURNING_WORDS = ("but", "however", "although", "though")


@dataclass(frozen=True)
class ContentWords:
    """ContentWords list the content words of some texts, in order. Each array has one per word."""

    texts: Array
    """The index of the word's text."""
    tokens: Array
    """The index of its token."""
    concepts: Array
    clauses: Array
    """A number that only the words of one clause share."""
    last_negations: Array
    """The index of the token of the clause's latest negation up to this word, or a negative one."""


@dataclass(frozen=True)
class PairHits:
    """PairHits list the places where pairs occur. Each array has one value for each place."""

    pairs: Array
    texts: Array
    first_tokens: Array
    last_tokens: Array

    def select(self, mask: Array) -> "PairHits":
        """Return the hits that a mask selects."""
        return PairHits(
            self.pairs[mask], self.texts[mask], self.first_tokens[mask], self.last_tokens[mask]
        )


@dataclass(frozen=True)
class PairReader:
    """A PairReader finds the pairs in any tokens that have one lexicon."""

    concept_of_form: Array
    is_content: Array
    is_negation: Array
    ends_clause: Array
    """This and the two masks above have a value for each form of the lexicon."""
    n_terms: int

    @classmethod
    def from_tokens(cls, tokens: Tokens, features: Features) -> "PairReader":
        """Look up the role of each form in the tokens' lexicon."""
        lexicon, settings = tokens.lexicon, features.documents.settings
        concept_of_term = features.memoise("concepts", None, lambda: _merge_synonyms(features))
        terms = tokens.map_forms_to_columns(features.vocabulary.terms)
        has_digit = pc.match_substring_regex(lexicon.forms, r"\d").to_numpy(zero_copy_only=False)
        is_vague = has_digit | _mark_forms(lexicon, _HEDGES)
        negations = get_negations(settings) | {"without"}
        ends_clause = ~lexicon.is_word | _mark_forms(lexicon, _TURNING_WORDS)
        fillers = get_filler_words(settings) - negations - _TELLING_FILLERS
        return cls(
            # A form outside the vocabulary has the term -1, which picks the value added last.
            concept_of_form=np.r_[concept_of_term, NO_CONCEPT][np.where(is_vague, -1, terms)],
            is_content=~ends_clause & ~_mark_forms(lexicon, fillers),
            is_negation=_mark_forms(lexicon, negations),
            ends_clause=ends_clause,
            n_terms=len(concept_of_term),
        )

    def list_content_words(self, tokens: Tokens) -> ContentWords:
        """Return the content words outside quoted replies."""
        forms = tokens.form_ids
        clauses = np.cumsum(self.ends_clause[forms]) + tokens.document_of_token
        kept = np.flatnonzero(self.is_content[forms] & ~tokens.is_quoted)
        latest = np.maximum.accumulate(np.where(self.is_negation[forms[kept]], kept, -1))
        is_negated = (latest >= 0) & (clauses[latest] == clauses[kept])
        return ContentWords(
            texts=tokens.document_of_token[kept],
            tokens=kept,
            concepts=self.concept_of_form[forms[kept]],
            clauses=clauses[kept],
            last_negations=np.where(is_negated, latest, -1 - _NEGATION_REACH),
        )

    def find_pairs(self, tokens: Tokens) -> PairHits:
        """Return every place in the tokens where a pair occurs."""
        words = self.list_content_words(tokens)
        distances = range(1, _MAX_DISTANCE + 1)
        first = np.concatenate([np.arange(len(words.tokens) - gap) for gap in distances])
        last = np.concatenate([np.arange(gap, len(words.tokens)) for gap in distances])
        low = np.minimum(words.concepts[first], words.concepts[last]).astype(np.int64)
        high = np.maximum(words.concepts[first], words.concepts[last])
        is_pair = (low != NO_CONCEPT) & (low != high)
        is_pair &= words.clauses[first] == words.clauses[last]
        # A negation pairs only with the word that it negates, which is the next.
        is_negation = self.is_negation[tokens.form_ids[words.tokens]]
        is_pair &= ~is_negation[last] & (~is_negation[first] | (last == first + 1))
        is_negated = words.last_negations[last] >= words.tokens[first] - _NEGATION_REACH
        pairs = 2 * (low * self.n_terms + high) + is_negated
        hits = PairHits(pairs, words.texts[first], words.tokens[first], words.tokens[last])
        return hits.select(is_pair)

    def encode_word(self, concept: int) -> int:
        """Return the code of a concept paired with itself, which stands for that word alone."""
        return 2 * (concept * self.n_terms + concept)

    def decode_pair(self, pair: int) -> tuple[int, int, bool]:
        """Return a pair's two concepts, and whether it is negated."""
        low, high = divmod(pair // 2, self.n_terms)
        return low, high, bool(pair % 2)


def _mark_forms(lexicon: Lexicon, words: frozenset[str] | tuple[str, ...]) -> Array:
    wanted = pa.array(sorted(words), lexicon.forms.type)
    return pc.is_in(lexicon.lower_forms, wanted).to_numpy(zero_copy_only=False)


def _merge_synonyms(features: Features) -> Array:
    """Return the concept of each term. Only English has word vectors, and so synonyms."""
    concept_of_term = np.arange(len(features.vocabulary))
    settings = features.documents.settings
    if settings.language != "en":
        return concept_of_term
    table, fillers = load_word_table(), get_filler_words(settings)
    words = [word.lower() for word in features.spellings[:_N_TERMS_WITH_SYNONYMS]]
    encodings = table.tokenizer.encode_batch_fast(words, add_special_tokens=False)
    # A word of several pieces is near whatever shares a piece with it, as "caring" is to "car".
    is_whole = [len(encoding.ids) == 1 for encoding in encodings]
    terms = np.flatnonzero(np.array(is_whole, bool) & ~np.isin(words, list(fillers)))
    vectors = table.embed_words([words[term] for term in terms])
    cosines, leaders = vectors @ vectors.T, np.arange(len(terms))
    for index in range(1, len(terms)):
        nearest = cosines[index, :index].argmax()
        if (
            cosines[index, nearest] >= _MIN_SYNONYM_COSINE
            and cosines[index, leaders[nearest]] >= _MIN_CONCEPT_COSINE
        ):
            leaders[index] = leaders[nearest]
    concept_of_term[terms] = terms[leaders]
    return concept_of_term
