"""Tokenise documents, and keep every word in order, so that any phrase or code can become a seed.

A *seed* is a keyword that the user gives a cluster. A *token* is one occurrence of a word, a symbol
or a PAUSE (punctuation that ends a clause). Its *form* is how it was written ("Refunds"), and its
*term* is the stem that is counted ("refund"). The tokens of all documents lie end to end in one
array of form ids.

A form may have a *mark*: a control character that the word splitter puts in front of it, so that
"Wi-Fi" gives "Wi" and HYPHEN + "Fi". `MARKS` lists the character codes 1 to 6 in order. HYPHEN,
APOSTROPHE, DOT and CAMEL_CASE (1 to 4) join a word to the one before, HANDLE (5) stands for the "@"
of "@name", and SYMBOL (6) flags a token that is no word, such as an emoji.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array, Sparse, count_cores, count_pairs, get_thread_pool
from sd2c_core.base.settings import TextSettings
from sd2c_core.text.cleaner import clean_lines
from sd2c_core.text.languages import words_to_terms
from sd2c_core.text.rules import DOT, HANDLE, MARKS, SYMBOL
from sd2c_core.text.spellings import list_other_spellings
from sd2c_core.text.word_splitter import END_OF_RUN, PAUSE, split_runs_quickly

MAX_COMPOUND_WORDS = 6
_MIN_TEXTS_PER_THREAD = 2000


@dataclass(frozen=True)
class Lexicon:
    """A Lexicon lists the distinct forms of some texts, and the term that each form belongs to."""

    forms: pa.Array
    """The forms, without their marks. A word is listed once for each mark that it occurs with."""
    terms: pa.Array
    term_of_form: Array
    """(forms,) The index in `terms` of each form's term."""
    marks: Array
    """(forms,) The character code of each form's mark, from 1 to 6, or 0 for none."""
    settings: TextSettings

    @classmethod
    def from_words(cls, words: pa.Array, settings: TextSettings) -> "Lexicon":
        """Build a lexicon from distinct words, each of which may start with a mark."""
        first_characters = pc.utf8_slice_codeunits(words, 0, 1)
        index_in_marks = pc.index_in(first_characters, pa.array(MARKS, words.type))
        marks = (index_in_marks.fill_null(-1).to_numpy() + 1).astype(np.uint8)
        forms = pc.utf8_ltrim(words, "".join(MARKS))
        # A symbol gets the term of a pause, so that nothing is learned from it.
        words_to_stem = pc.if_else(marks == ord(SYMBOL), PAUSE, forms).to_pylist()
        terms = pa.array(words_to_terms(words_to_stem, settings), pa.large_string())
        encoded_terms = terms.dictionary_encode()
        return cls(
            forms=forms,
            terms=encoded_terms.dictionary,
            term_of_form=encoded_terms.indices.to_numpy(),
            marks=marks,
            settings=settings,
        )

    def find_term_ids(self, terms: list[str] | pa.Array) -> Array:
        """Return the index of each given term in `self.terms`, or -1 if it does not occur."""
        term_ids = pc.index_in(pa.array(terms, pa.large_string()), value_set=self.terms)
        return term_ids.fill_null(-1).to_numpy()

    @cached_property
    def lower_forms(self) -> pa.Array:
        """Return the forms in lower case, in the same order."""
        return pc.utf8_lower(self.forms)

    @cached_property
    def is_word(self) -> Array:
        """Return a mask of the forms that are neither a pause nor a symbol."""
        is_pause = pc.equal(self.forms, PAUSE).to_numpy(zero_copy_only=False)
        return ~is_pause & (self.marks != ord(SYMBOL))

    @cached_property
    def is_joined(self) -> Array:
        """Return a mask of the forms that are joined to the word before, like "Fi" in "Wi-Fi"."""
        # The marks that join have lower codes than HANDLE.
        return (self.marks > 0) & (self.marks < ord(HANDLE))

    @cached_property
    def other_spellings(self) -> tuple[Array, "Lexicon"]:
        """Return the other spellings by which seeds match these forms, such as "cafe" for "café".

        The second element lists the spellings, and the first has the id here of each one's form.
        """
        form_ids, spellings = list_other_spellings(self.forms, self.settings)
        return form_ids, Lexicon.from_words(spellings, self.settings)


@dataclass(frozen=True)
class Tokens:
    """Tokens hold the tokens of several documents, end to end. `len` counts the documents."""

    lexicon: Lexicon
    form_ids: Array
    """(tokens,) The index of each token's form in the lexicon."""
    is_quoted: Array
    """(tokens,) True within a quoted reply: an earlier message that an email repeats."""
    starts: Array
    """(documents + 1,) Document i has the tokens starts[i]:starts[i + 1]."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def document_of_token(self) -> Array:
        """Return the index of the document that each token is from."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    @cached_property
    def search_cache(self) -> dict[Any, Any]:
        """Return where the search for seeds keeps its hits, so that it seeks only new seeds."""
        return {}

    @cached_property
    def compounds(self) -> list["Compounds"]:
        """Return the compounds of two words, then those of three, and so on.

        They overlap: "mother-in-law" has two of two words, and one of three.
        """
        # One more element lets a compound look past the last token.
        is_joined = np.r_[self.lexicon.is_joined[self.form_ids] & ~self.is_quoted, False]
        joined_tokens = np.flatnonzero(is_joined)
        document_starts = self.starts[self.document_of_token[joined_tokens]]
        first_tokens = joined_tokens[joined_tokens > document_starts] - 1
        compounds = []
        for size in range(2, MAX_COMPOUND_WORDS + 1):
            if not len(first_tokens):
                break
            compounds.append(Compounds.from_tokens(self, first_tokens, size))
            first_tokens = first_tokens[is_joined[first_tokens + size]]
        return compounds

    @cached_property
    def lengths(self) -> Array:
        """Return the number of words in each document, outside its quoted replies."""
        is_counted = self.lexicon.is_word[self.form_ids] & ~self.is_quoted
        return np.diff(np.searchsorted(np.flatnonzero(is_counted), self.starts))

    def take(self, documents: Array) -> "Tokens":
        """Return the tokens of the documents at these indices, with the same lexicon."""
        sizes = np.diff(self.starts)[documents]
        token_indices = concatenate_ranges(self.starts[documents], sizes)
        return Tokens(
            lexicon=self.lexicon,
            form_ids=self.form_ids[token_indices],
            is_quoted=self.is_quoted[token_indices],
            starts=np.r_[0, np.cumsum(sizes)],
        )

    def slice_documents(self, first: int, end: int) -> "Tokens":
        """Return the tokens of the documents first:end, without copying them."""
        if first == 0 and end >= len(self):
            return self
        starts = self.starts[first : end + 1]
        span = slice(starts[0], starts[-1])
        return Tokens(
            lexicon=self.lexicon,
            form_ids=self.form_ids[span],
            is_quoted=self.is_quoted[span],
            starts=starts - starts[0],
        )

    def map_forms_to_columns(self, vocabulary: pa.Array) -> Array:
        """Return the index of each form's term in an array of terms, or -1 if it is not there."""
        column_of_term = pc.index_in(self.lexicon.terms, value_set=vocabulary)
        return column_of_term.fill_null(-1).to_numpy()[self.lexicon.term_of_form]

    def count_terms(self, vocabulary: pa.Array, with_quoted: bool = True) -> Sparse:
        """Return the (documents, terms) counts of an array of terms."""
        column_of_token = self.map_forms_to_columns(vocabulary)[self.form_ids]
        is_counted = column_of_token >= 0
        if not with_quoted:
            is_counted &= ~self.is_quoted
        return count_pairs(
            rows=self.document_of_token[is_counted],
            columns=column_of_token[is_counted],
            shape=(len(self), len(vocabulary)),
        )


@dataclass(frozen=True)
class Compounds:
    """Compounds are the places where `size` words are joined, each read as one word.

    They let the seed "wifi" match the two tokens of "Wi-Fi".
    """

    first_tokens: Array
    """(compounds,) The index of each compound's first token."""
    size: int
    form_ids: Array
    """(compounds,) The index in `lexicon` of the one word that each makes."""
    lexicon: Lexicon

    @classmethod
    def from_tokens(cls, tokens: Tokens, first_tokens: Array, size: int) -> "Compounds":
        """Join the `size` tokens from each of `first_tokens` on into one word."""
        lexicon = tokens.lexicon
        member_form_ids = [tokens.form_ids[first_tokens + offset] for offset in range(size)]
        members = [lexicon.forms.take(form_ids) for form_ids in member_form_ids]
        words = pc.binary_join_element_wise(*members, pa.scalar("", lexicon.forms.type))
        # Dots show an abbreviation, so "u.s." is read as "US".
        is_dotted = lexicon.marks[member_form_ids[1]] == ord(DOT)
        encoded = pc.if_else(is_dotted, pc.utf8_upper(words), words).dictionary_encode()
        return cls(
            first_tokens=first_tokens,
            size=size,
            form_ids=encoded.indices.to_numpy(),
            lexicon=Lexicon.from_words(encoded.dictionary, lexicon.settings),
        )


@dataclass(frozen=True)
class _Runs:
    """_Runs hold the lines of some texts, split into runs: stretches without a space."""

    runs: pa.DictionaryArray
    runs_per_line: Array
    text_of_line: Array
    is_line_quoted: Array


def tokenize(texts: pa.Array, settings: TextSettings, clean: bool = True) -> Tokens:
    """Clean the texts, unless `clean` is false, and split them into tokens.

    For speed, Arrow splits them at spaces into runs. Python then sees each distinct run only once,
    and stems each distinct form only once.
    """
    lines = _split_at_spaces(texts, settings if clean else _turn_off_cleaning(settings))
    words, new_index_of_run = split_runs_quickly(lines.runs.dictionary, settings)

    # `words` has the words of each distinct run, then END_OF_RUN. That is encoded first, as 0.
    encoded = pa.array([END_OF_RUN, *words], pa.large_string()).dictionary_encode()
    codes = encoded.indices.to_numpy()[1:]
    run_ends = np.flatnonzero(codes == 0)
    # Without END_OF_RUN, the ids are one less.
    forms_of_run = pa.LargeListArray.from_arrays(
        offsets=np.r_[0, run_ends - np.arange(len(run_ends))], values=codes[codes > 0] - 1
    )

    # Each occurrence of a run gets a copy of its forms. Another core does that during the stemming.
    run_ids = pa.array(new_index_of_run, pa.int32()).take(lines.runs.indices)
    copying = get_thread_pool().submit(forms_of_run.take, run_ids)
    lexicon = Lexicon.from_words(encoded.dictionary[1:], settings)
    forms_of_occurrence = copying.result()

    first_run_of_line = np.r_[0, np.cumsum(lines.runs_per_line)]
    first_token_of_line = forms_of_occurrence.offsets.to_numpy()[first_run_of_line]
    first_line_of_text = np.searchsorted(lines.text_of_line, np.arange(len(texts) + 1))
    return Tokens(
        lexicon=lexicon,
        form_ids=forms_of_occurrence.flatten().to_numpy(),
        is_quoted=np.repeat(lines.is_line_quoted, np.diff(first_token_of_line)),
        starts=first_token_of_line[first_line_of_text],
    )


def _turn_off_cleaning(settings: TextSettings) -> TextSettings:
    return replace(
        settings, clean_html=False, clean_urls=False, clean_replies=False, clean_signatures=False
    )


def _split_at_spaces(texts: pa.Array, settings: TextSettings) -> _Runs:
    """Clean the texts and split their lines into runs, with a block of texts on each core."""
    n_cores = count_cores()
    block_size = max(_MIN_TEXTS_PER_THREAD, (len(texts) + n_cores - 1) // n_cores)

    def split_block(first: int) -> _Runs:
        cleaned = clean_lines(texts[first : first + block_size], settings)
        runs_of_line = pc.utf8_split_whitespace(cleaned.lines)
        return _Runs(
            runs=runs_of_line.flatten().dictionary_encode(),
            runs_per_line=np.diff(runs_of_line.offsets.to_numpy()),
            text_of_line=cleaned.text_of_line + first,
            is_line_quoted=cleaned.is_quoted,
        )

    # There is a block even of no texts, so that the arrays below have their types.
    blocks = list(get_thread_pool().map(split_block, range(0, max(len(texts), 1), block_size)))
    runs = pa.chunked_array([block.runs for block in blocks])
    return _Runs(
        runs=runs.unify_dictionaries().combine_chunks(),
        runs_per_line=np.concatenate([block.runs_per_line for block in blocks]),
        text_of_line=np.concatenate([block.text_of_line for block in blocks]),
        is_line_quoted=np.concatenate([block.is_line_quoted for block in blocks]),
    )


def concatenate_ranges(firsts: Array, sizes: Array) -> Array:
    """Return the ranges firsts[i]:firsts[i] + sizes[i], end to end, without a Python loop."""
    # The result can be as long as all the tokens, so it is given 32 bits where they are enough.
    dtype = np.int32 if max(sizes.sum(), firsts.max(initial=0)) < 2**30 else np.int64
    output_starts = np.cumsum(sizes) - sizes
    shifts = (firsts - output_starts).astype(dtype)
    return np.repeat(shifts, sizes) + np.arange(sizes.sum(), dtype=dtype)
