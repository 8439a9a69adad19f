"""Encoders turn texts into vectors. Callers never ask which one they hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, Protocol

import numpy as np

from sd2c_core.base.arrays import Array, RowBlocks, Sparse, count_pairs, divide_rows, unit
from sd2c_core.base.settings import TextSettings
from sd2c_core.features.vocabulary import Vocabulary
from sd2c_core.text.documents import Part
from sd2c_core.text.paper import WordKind, paper_terms, paper_words

Knowledge = Literal["collection", "words", "sentences"]


class Encoder(Protocol):
    knows: ClassVar[Knowledge]
    """What it was trained on: this collection alone, or elsewhere on words or on sentences.

    One that knows sentences reads a cluster's note, needs no seed to occur, and is slow.
    """

    def encode(self, texts: Sequence[str]) -> Array:
        """(texts, dimensions); zeros for a text in which it knows no word."""

    def read(self, part: Part) -> Array:
        """The same for documents or passages, from whichever form of them it needs."""

    def own_words(self, texts: Sequence[str]) -> tuple[Sparse, Array] | None:
        """If it averages word vectors: counts (texts, words), vectors (words, dimensions)."""

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """What a saved model keeps: JSON that names its `kind`, and arrays."""


@dataclass(frozen=True)
class LsaEncoder:
    vocabulary: Vocabulary
    directions: Array
    """(terms, dimensions)"""
    settings: TextSettings
    knows: ClassVar[Knowledge] = "collection"

    def encode(self, texts: Sequence[str]) -> Array:
        return self.read(Part.of_texts(texts, self.settings))

    def read(self, part: Part) -> Array:
        weights, _ = self.vocabulary.weigh(part.tokens.counts(self.vocabulary.terms))
        return unit(RowBlocks(weights) @ self.directions)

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
    knows: ClassVar[Knowledge] = "collection"

    @cached_property
    def _row(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def encode(self, texts: Sequence[str]) -> Array:
        counts, vectors = self.own_words(texts)
        return divide_rows(counts, counts.sum(axis=1)) @ vectors

    def read(self, part: Part) -> Array:
        return self.encode(part.texts.to_pylist())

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
