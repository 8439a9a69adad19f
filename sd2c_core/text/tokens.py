"""Every word of every document, in order, so that any phrase or code can become a seed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array, Sparse, cores, count_pairs, threads
from sd2c_core.base.settings import TextSettings
from sd2c_core.text.cleaning import Lines, clean_lines
from sd2c_core.text.languages import terms_of
from sd2c_core.text.rules import DOT, HANDLE, MARKS, SYMBOL
from sd2c_core.text.spellings import other_spellings
from sd2c_core.text.splitting import END_OF_RUN, PAUSE, split_by_need

MOST_JOINED = 6
_SMALLEST_BLOCK = 2000
_NO_CLEANING: dict[str, Any] = dict.fromkeys(
    ("clean_html", "clean_urls", "clean_replies", "clean_signatures"), False
)


@dataclass(frozen=True)
class Lexicon:
    """A form is a word as written ("Refunds"); a term is its stem ("refund")."""

    forms: pa.Array
    terms: pa.Array
    term_of_form: Array
    """(forms,)"""
    marks: Array
    """(forms,) The code of each form's mark, or 0. A word is here once for each mark."""
    settings: TextSettings

    @classmethod
    def of(cls, words: pa.Array, settings: TextSettings) -> "Lexicon":
        """Of distinct words, with their marks."""
        known = pa.array(MARKS, words.type)
        marks = pc.index_in(pc.utf8_slice_codeunits(words, 0, 1), known).fill_null(-1).to_numpy()
        marks, forms = (marks + 1).astype(np.uint8), pc.utf8_ltrim(words, "".join(MARKS))
        # Nothing is learned from a symbol.
        stemmed = pc.if_else(marks == ord(SYMBOL), PAUSE, forms).to_pylist()
        terms = pa.array(terms_of(stemmed, settings), pa.large_string()).dictionary_encode()
        return cls(forms, terms.dictionary, terms.indices.to_numpy(), marks, settings)

    def term_ids(self, terms: list[str] | pa.Array) -> Array:
        """-1 for a term that does not occur."""
        found = pc.index_in(pa.array(terms, pa.large_string()), value_set=self.terms)
        return found.fill_null(-1).to_numpy()

    @cached_property
    def lower_forms(self) -> pa.Array:
        return pc.utf8_lower(self.forms)

    @cached_property
    def is_word(self) -> Array:
        is_pause = pc.equal(self.forms, PAUSE).to_numpy(zero_copy_only=False)
        return ~is_pause & (self.marks != ord(SYMBOL))

    @cached_property
    def is_joined(self) -> Array:
        """To the word before."""
        return (self.marks > 0) & (self.marks < ord(HANDLE))

    @cached_property
    def respelled(self) -> tuple[Array, "Lexicon"]:
        """The other spellings that seeds match, each with its form here."""
        forms, words = other_spellings(self.forms, self.settings)
        return forms, Lexicon.of(words, self.settings)


@dataclass(frozen=True)
class Tokens:
    lexicon: Lexicon
    form: Array
    """(tokens,) Each token's place in the lexicon."""
    quoted: Array
    """(tokens,) True within a quoted reply."""
    starts: Array
    """(documents + 1,) Document i's tokens are starts[i]:starts[i + 1]."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def document(self) -> Array:
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    @cached_property
    def searched(self) -> dict[Any, Any]:
        """What has been looked for, so that an edit searches only for its new seed."""
        return {}

    @cached_property
    def compounds(self) -> list["Compounds"]:
        """Of two words, of three, and so on."""
        joined = np.flatnonzero(self.lexicon.is_joined[self.form] & ~self.quoted)
        first = joined[joined > self.starts[self.document[joined]]] - 1
        found: list[Compounds] = []
        while len(first) and (size := len(found) + 2) <= MOST_JOINED:
            found.append(Compounds.of(self, first, size))
            first = first[np.isin(first + size, joined, kind="sort")]
        return found

    @cached_property
    def lengths(self) -> Array:
        """How many words of the writer's own each document has."""
        own = self.lexicon.is_word[self.form] & ~self.quoted
        return np.bincount(self.document[own], minlength=len(self))

    def take(self, documents: Array) -> "Tokens":
        sizes = np.diff(self.starts)[documents]
        at = ranges(self.starts[documents], sizes)
        starts = np.r_[0, np.cumsum(sizes)]
        return Tokens(self.lexicon, self.form[at], self.quoted[at], starts)

    def between(self, first: int, end: int) -> "Tokens":
        if first == 0 and end >= len(self):
            return self
        starts = self.starts[first : end + 1]
        span = slice(starts[0], starts[-1])
        return replace(
            self, form=self.form[span], quoted=self.quoted[span], starts=starts - starts[0]
        )

    def columns_of_forms(self, vocabulary: pa.Array) -> Array:
        """Each form's place in the vocabulary, or -1."""
        found = pc.index_in(self.lexicon.terms, value_set=vocabulary).fill_null(-1).to_numpy()
        return found[self.lexicon.term_of_form]

    def counts(self, vocabulary: pa.Array, with_quoted: bool = True) -> Sparse:
        column = self.columns_of_forms(vocabulary)[self.form]
        known = column >= 0 if with_quoted else (column >= 0) & ~self.quoted
        return count_pairs(self.document[known], column[known], (len(self), len(vocabulary)))


@dataclass(frozen=True)
class Compounds:
    """Words that the writer joined, as in "Wi-Fi", each as the one word that it makes."""

    first: Array
    size: int
    form: Array
    lexicon: Lexicon

    @classmethod
    def of(cls, tokens: Tokens, first: Array, size: int) -> "Compounds":
        lexicon, parts = tokens.lexicon, [tokens.form[first + at] for at in range(size)]
        words = pc.binary_join_element_wise(
            *map(lexicon.forms.take, parts), pa.scalar("", lexicon.forms.type)
        )
        is_dotted = lexicon.marks[parts[1]] == ord(DOT)
        coded = pc.if_else(is_dotted, pc.utf8_upper(words), words).dictionary_encode()
        made = Lexicon.of(coded.dictionary, lexicon.settings)
        return cls(first, size, coded.indices.to_numpy(), made)


def tokenize(texts: pa.Array, settings: TextSettings, clean: bool = True) -> Tokens:
    """Arrow splits at spaces; Python sees each distinct run once, and stems each form once."""
    cleaning = settings if clean else replace(settings, **_NO_CLEANING)
    size = max(_SMALLEST_BLOCK, -(-len(texts) // cores()))
    firsts = range(0, max(len(texts), 1), size)
    blocks = list(
        threads().map(lambda first: _split(texts[first : first + size], cleaning), firsts)
    )
    line_document = np.concatenate(
        [lines.document + at for (lines, _, _), at in zip(blocks, firsts, strict=True)]
    )
    line_quoted = np.concatenate([lines.quoted for lines, _, _ in blocks])
    line_runs = np.concatenate([[0], *(sizes for _, sizes, _ in blocks)])
    runs = pa.chunked_array([own for _, _, own in blocks]).unify_dictionaries().combine_chunks()
    words, place = split_by_need(runs.dictionary, settings)
    coded = pa.array([END_OF_RUN, *words], pa.large_string()).dictionary_encode()
    codes = coded.indices.to_numpy()[1:]
    run_ends = np.flatnonzero(codes == 0).astype(np.int32)
    run_starts = np.r_[np.int32(0), run_ends + 1][:-1]

    run = place.astype(np.int32)[runs.indices.to_numpy()]
    sizes = (run_ends - run_starts)[run]
    form = codes[ranges(run_starts[run], sizes)] - 1
    line_starts = np.r_[0, np.cumsum(sizes)][np.cumsum(line_runs)]
    quoted = np.repeat(line_quoted, np.diff(line_starts))
    starts = line_starts[np.searchsorted(line_document, np.arange(len(texts) + 1))]

    return Tokens(Lexicon.of(coded.dictionary[1:], settings), form, quoted, starts)


def _split(texts: pa.Array, settings: TextSettings) -> tuple[Lines, Array, pa.DictionaryArray]:
    """The lines, how many runs each has, and those runs."""
    lines = clean_lines(texts, settings)
    split = pc.utf8_split_whitespace(lines.text)
    return lines, np.diff(split.offsets.to_numpy()), split.flatten().dictionary_encode()


def ranges(firsts: Array, sizes: Array) -> Array:
    """first, first + 1, ... for each size, end to end."""
    kind = np.int32 if max(sizes.sum(), firsts.max(initial=0)) < 2**30 else np.int64
    shifts = (firsts - (np.cumsum(sizes) - sizes)).astype(kind)
    return np.repeat(shifts, sizes) + np.arange(sizes.sum(), dtype=kind)
