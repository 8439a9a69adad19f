"""Encoders turn texts into vectors. Callers never ask which one they hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol

import numpy as np
import pyarrow as pa

from sd2c_core.base.arrays import Array, Sparse, count_pairs, divide_rows, unit
from sd2c_core.base.settings import TextSettings
from sd2c_core.features.vocabulary import Vocabulary
from sd2c_core.text.documents import Documents
from sd2c_core.text.paper import WordKind, paper_terms, paper_words
from sd2c_core.text.tokens import tokenize


class Encoder(Protocol):
    pretrained: ClassVar[bool]
    """It reads prose and knows words that the collection lacks; and it is slow enough to cache."""

    def encode(self, texts: Sequence[str]) -> Array:
        """(texts, dimensions); zeros for a text in which it knows no word."""

    def own_words(self, texts: Sequence[str]) -> tuple[Sparse, Array] | None:
        """If it averages word vectors: counts (texts, words), vectors (words, dimensions)."""

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """What a saved model keeps: JSON that names its `kind`, and arrays."""


def texts_for(encoder: Encoder, documents: Documents, first: int, end: int) -> list[str]:
    """Pretrained encoders get cleaned text; the others prepare it in their own way."""
    if encoder.pretrained:
        return documents.own_words(first, end)
    return documents.texts[first:end].to_pylist()


@dataclass(frozen=True)
class LsaEncoder:
    vocabulary: Vocabulary
    directions: Array
    """(terms, dimensions)"""
    settings: TextSettings
    pretrained: ClassVar[bool] = False

    def encode(self, texts: Sequence[str]) -> Array:
        tokens = tokenize(pa.array(texts, pa.large_string()), self.settings)
        weights, _ = self.vocabulary.weigh(tokens.counts(self.vocabulary.terms))
        return unit(weights @ self.directions)

    def own_words(self, texts: Sequence[str]) -> None:
        return None

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {"kind": "lsa"}, {"directions": self.directions}


@dataclass(frozen=True)
class WordVectors:
    """The paper's encoder: a text is the mean of its words' vectors."""

    words: list[str]
    vectors: Array
    """(words, dimensions)"""
    stemmed: bool
    """Vectors trained here are for the paper's stems; a user's are for plain words."""
    word_kind: WordKind
    pretrained: ClassVar[bool] = False

    @cached_property
    def _row(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def encode(self, texts: Sequence[str]) -> Array:
        counts, vectors = self.own_words(texts)
        return divide_rows(counts, counts.sum(axis=1)) @ vectors

    def own_words(self, texts: Sequence[str]) -> tuple[Sparse, Array]:
        if self.stemmed:
            split = paper_terms(texts, kind=self.word_kind)
        else:
            split = [paper_words(text, self.word_kind) for text in texts]
        rows = [[self._row[word] for word in words if word in self._row] for words in split]
        text = np.repeat(np.arange(len(rows)), [len(known) for known in rows])
        word = np.fromiter((row for known in rows for row in known), np.int32)
        return count_pairs(text, word, (len(texts), len(self.words))), self.vectors

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        about = {"words": self.words, "stemmed": self.stemmed, "word_kind": self.word_kind}
        return {"kind": "words", **about}, {"vectors": self.vectors}
