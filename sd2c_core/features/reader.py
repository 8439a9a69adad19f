"""An encoder at work on documents and their passages."""

import time
from dataclasses import dataclass

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import ArrayCache, key_of
from sd2c_core.base.progress import Listener, Progress, unheard
from sd2c_core.features.encoders import Encoder
from sd2c_core.text.documents import Part
from sd2c_core.text.passages import Passages, split_passages

_BLOCK = 1024


@dataclass(frozen=True)
class Vectors:
    """Of some documents, and of their passages."""

    passages: Passages
    of_passages: Array
    """(passages, dimensions)"""
    of_documents: Array
    """(documents, dimensions)"""


@dataclass(frozen=True)
class Reader:
    encoder: Encoder
    cache: ArrayCache = ArrayCache()
    listener: Listener = unheard

    def documents(self, part: Part) -> Array:
        return self._read(part, "documents")

    def with_passages(self, part: Part, of_documents: Array) -> Vectors:
        """A document of one passage is not encoded again."""
        passages = split_passages(part.texts, part.tokens.lexicon.settings)
        of_passages = of_documents[passages.document]
        several = np.flatnonzero((np.diff(passages.starts) > 1)[passages.document])
        if len(several):
            of_passages[several] = self._read(passages.part.take(several), "passages")
        return Vectors(passages, of_passages, of_documents)

    def _read(self, part: Part, what: str) -> Array:
        """A slow encoder works in blocks that are kept, so that it reports its pace and resumes."""
        if self.encoder.knows != "sentences":
            return self.encoder.read(part)
        about, blocks, seconds, fresh = self.encoder.stored()[0], [], 0.0, 0
        for first in range(0, len(part), _BLOCK):
            texts = part[first : first + _BLOCK].own_words()
            key = key_of("sentences", about, texts)
            if (kept := self.cache.load(key)) is None:
                left = seconds / fresh * (len(part) - first) if fresh else None
                self.listener(Progress(f"Reading {what}", first, len(part), seconds_left=left))
                started = time.monotonic()
                kept = {"vectors": self.encoder.encode(texts)}
                seconds, fresh = seconds + time.monotonic() - started, fresh + len(texts)
                self.cache.save(key, kept)
            blocks.append(kept["vectors"])
        return np.concatenate(blocks)
