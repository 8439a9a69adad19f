"""Encoders turn texts into vectors. Any object with `encode` will do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pyarrow as pa

from sd2c_core.base.arrays import Array, Sparse, count_pairs, divide_rows, unit
from sd2c_core.base.settings import TextSettings
from sd2c_core.features.vocabulary import Vocabulary
from sd2c_core.text.paper import paper_terms, paper_words
from sd2c_core.text.tokens import tokenize


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Array:
        """One row per text; zeros for a text in which it knows no word."""


@dataclass(frozen=True)
class LsaEncoder:
    vocabulary: Vocabulary
    directions: Array
    settings: TextSettings

    def encode(self, texts: Sequence[str]) -> Array:
        tokens = tokenize(pa.array(texts, pa.large_string()), self.settings)
        weights, _ = self.vocabulary.weigh(tokens.counts(self.vocabulary.terms))
        return unit(weights @ self.directions)


@dataclass(frozen=True)
class WordVectors:
    """The paper's encoder: a text is the mean of its words' vectors."""

    words: list[str]
    vectors: Array
    stemmed: bool
    """Vectors trained here are for the paper's stems; a user's are for plain words."""

    @cached_property
    def _row(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def counts(self, texts: Sequence[str]) -> Sparse:
        split = paper_terms(texts) if self.stemmed else map(paper_words, texts)
        rows = [[self._row[word] for word in words if word in self._row] for words in split]
        text = np.repeat(np.arange(len(rows)), [len(known) for known in rows])
        word = np.fromiter((row for known in rows for row in known), np.int32)
        return count_pairs(text, word, (len(texts), len(self.words)))

    def encode(self, texts: Sequence[str]) -> Array:
        counts = self.counts(texts)
        return divide_rows(counts, counts.sum(axis=1)) @ self.vectors
