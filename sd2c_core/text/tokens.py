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
from sd2c_core.text.languages import stems
from sd2c_core.text.splitting import (
    END_OF_RUN,
    NEEDS_CARE,
    PAUSE,
    split_plain_runs,
    split_runs,
)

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
    settings: TextSettings

    def term_ids(self, terms: list[str] | pa.Array) -> Array:
        """-1 for a term that does not occur."""
        found = pc.index_in(pa.array(terms, pa.large_string()), value_set=self.terms)
        return found.fill_null(-1).to_numpy()

    @cached_property
    def lower_forms(self) -> pa.Array:
        return pc.utf8_lower(self.forms)

    @cached_property
    def is_word(self) -> Array:
        return pc.not_equal(self.forms, PAUSE).to_numpy(zero_copy_only=False)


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
    def searched(self) -> dict[Any, Array]:
        """What has been looked for, so that an edit searches only for its new seed."""
        return {}

    @cached_property
    def lengths(self) -> Array:
        """How many words of the writer's own each document has."""
        own = self.lexicon.is_word[self.form] & ~self.quoted
        return np.bincount(self.document[own], minlength=len(self))

    def take(self, documents: Array) -> "Tokens":
        sizes = np.diff(self.starts)[documents]
        at = _ranges(self.starts[documents], sizes)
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


def terms_of(words: list[str], language: str) -> list[str]:
    return stems([word.lower() for word in words], language)


def tokenize(texts: pa.Array, settings: TextSettings, clean: bool = True) -> Tokens:
    """Arrow splits at spaces; Python sees each distinct run once, and stems each form once."""
    cleaning = settings if clean else replace(settings, **_NO_CLEANING)
    size = max(_SMALLEST_BLOCK, -(-len(texts) // cores()))
    firsts = range(0, max(len(texts), 1), size)
    blocks = list(
        threads().map(lambda first: _split(texts[first : first + size], cleaning), firsts)
    )
    line_document = np.concatenate(
        [lines.document + at for (lines, _), at in zip(blocks, firsts, strict=True)]
    )
    line_quoted = np.concatenate([lines.quoted for lines, _ in blocks])
    line_runs = np.concatenate([[0], *(np.diff(split.offsets.to_numpy()) for _, split in blocks)])
    runs = (
        pa.chunked_array([split.flatten() for _, split in blocks])
        .dictionary_encode()
        .combine_chunks()
    )
    careful = pc.match_substring_regex(runs.dictionary, NEEDS_CARE)
    words = split_plain_runs(runs.dictionary.filter(pc.invert(careful)).to_pylist(), settings)
    words += split_runs(runs.dictionary.filter(careful).to_pylist(), settings)
    place = np.argsort(np.argsort(careful.to_numpy(zero_copy_only=False), kind="stable"))
    coded = pa.array([END_OF_RUN, *words], pa.large_string()).dictionary_encode()
    codes = coded.indices.to_numpy()[1:]
    run_ends = np.flatnonzero(codes == 0).astype(np.int32)
    run_starts = np.r_[np.int32(0), run_ends + 1][:-1]

    run = place.astype(np.int32)[runs.indices.to_numpy()]
    sizes = (run_ends - run_starts)[run]
    form = codes[_ranges(run_starts[run], sizes)] - 1
    line_starts = np.r_[0, np.cumsum(sizes)][np.cumsum(line_runs)]
    quoted = np.repeat(line_quoted, np.diff(line_starts))
    starts = line_starts[np.searchsorted(line_document, np.arange(len(texts) + 1))]

    forms = coded.dictionary[1:]
    terms = pa.array(terms_of(forms.to_pylist(), settings.language), pa.large_string())
    stemmed = terms.dictionary_encode()
    lexicon = Lexicon(forms, stemmed.dictionary, stemmed.indices.to_numpy(), settings)
    return Tokens(lexicon, form, quoted, starts)


def _split(texts: pa.Array, settings: TextSettings) -> tuple[Lines, pa.ListArray]:
    lines = clean_lines(texts, settings)
    return lines, pc.utf8_split_whitespace(lines.text)


def _ranges(firsts: Array, sizes: Array) -> Array:
    """first, first + 1, ... for each size, end to end."""
    kind = np.int32 if max(sizes.sum(), firsts.max(initial=0)) < 2**30 else np.int64
    shifts = (firsts - (np.cumsum(sizes) - sizes)).astype(kind)
    return np.repeat(shifts, sizes) + np.arange(sizes.sum(), dtype=kind)
