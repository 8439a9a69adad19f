"""The tone of each mention, judged on its passage."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import ArrayCache, key_of
from sd2c_core.base.progress import Listener, Progress
from sd2c_core.features.sentiment import TONE_MODEL, leanings
from sd2c_core.sorting.labelling import Labelling, find_ids
from sd2c_core.text.documents import Documents, document_ids
from sd2c_core.text.languages import LANGUAGES
from sd2c_core.text.passages import split_passages

TONES = ("", "positive", "negative", "unclear")
NO_TONE, POSITIVE, NEGATIVE, UNCLEAR = range(4)
_CLEAR_FROM = 2.2
"""Log-odds: the model must be nine-tenths sure."""
_BLOCK = 256
_KEY = key_of("tones", TONE_MODEL)


def why_no_tone(language: str) -> str:
    if language == "en":
        return ""
    return (
        f"The tone model knows only English, so these texts in {LANGUAGES[language]} get no tone."
    )


def has_tones(cache: ArrayCache) -> bool:
    return cache.has(_KEY)


@dataclass(frozen=True)
class Passages:
    """The one that each of some mentions is judged on."""

    documents: Array
    clusters: Array
    of_mention: Array
    texts: list[str]
    ids: Array
    """Of the different texts, ascending."""

    @classmethod
    def of(cls, documents: Documents, result: Labelling, marks: Array | None = None) -> "Passages":
        """Of the mentions, or else of `marks`."""
        assignment = result.assignment
        document, cluster = (assignment.mentions if marks is None else marks).nonzero()
        read, place = np.unique(document, return_inverse=True)
        split = split_passages(documents.texts.take(read), documents.settings)
        number = 0 if assignment.passage is None else assignment.passage[document, cluster]
        texts = split.part.texts.take(split.starts[place] + number)
        ids, first, of_mention = np.unique(
            document_ids(texts), return_index=True, return_inverse=True
        )
        return cls(document, cluster, of_mention, texts.take(first).to_pylist(), ids)

    def known(self, cache: ArrayCache) -> Array:
        """(mentions,) Their leanings; NaN for a passage that has not been read."""
        return self._of_texts(cache.load(_KEY))[self.of_mention]

    def read(self, cache: ArrayCache, device: str, listener: Listener) -> Array:
        """The same, once the model has read what is new. It resumes if it is stopped."""
        kept = cache.load(_KEY) or {"ids": self.ids[:0], "leanings": np.zeros(0, np.float32)}
        new, started = np.flatnonzero(np.isnan(self._of_texts(kept))), time.monotonic()
        new = new[np.argsort([len(self.texts[at]) for at in new], stable=True)]
        for first in range(0, len(new), _BLOCK):
            left = (time.monotonic() - started) / first * (len(new) - first) if first else None
            listener(Progress("Reading the tone of passages", first, len(new), seconds_left=left))
            block = new[first : first + _BLOCK]
            found = leanings([self.texts[at] for at in block], device, listener)
            ids, order = np.unique(np.r_[kept["ids"], self.ids[block]], return_index=True)
            kept = {"ids": ids, "leanings": np.r_[kept["leanings"], found][order]}
            cache.save(_KEY, kept)
        return self._of_texts(kept)[self.of_mention]

    def tones(
        self, result: Labelling, leaning: Array, said: Mapping[int, Mapping[int, str]] | None = None
    ) -> Array:
        """(documents, the user's clusters) A place in TONES. `said` are the user's corrections."""
        mentions = result.assignment.mentions
        kinds = [leaning >= _CLEAR_FROM, leaning <= -_CLEAR_FROM, ~np.isnan(leaning)]
        tones = np.zeros(mentions.shape, np.int8)
        tones[self.documents, self.clusters] = np.select(kinds, [POSITIVE, NEGATIVE, UNCLEAR])
        for key, own in (said or {}).items():
            if key in result.seeds.position_of:
                found, at = find_ids(np.fromiter(own, np.uint64), result.document_ids)
                corrected = np.array([TONES.index(tone) for tone in own.values()], np.int8)
                tones[at[found], result.seeds.position_of[key]] = corrected[found]
        return tones * mentions

    def _of_texts(self, kept: Mapping[str, Array] | None) -> Array:
        if kept is None or not len(kept["ids"]):
            return np.full(len(self.ids), np.nan)
        found, at = find_ids(self.ids, kept["ids"])
        return np.where(found, kept["leanings"][at], np.nan)


def read_tones(
    documents: Documents, result: Labelling, cache: ArrayCache, device: str, listener: Listener
) -> Array:
    """All blank in a language that the model does not know."""
    if why_no_tone(documents.settings.language):
        return np.zeros(result.assignment.mentions.shape, np.int8)
    passages = Passages.of(documents, result)
    return passages.tones(result, passages.read(cache, device, listener))


def tone_columns(result: Labelling, tones: Array) -> dict[str, pd.Series]:
    of_rows = np.array(TONES, object)[result.by_row(tones, NO_TONE)]
    return {
        f"tone: {name}": pd.Series(of_rows[:, at], dtype=str)
        for at, name in enumerate(result.seeds.names)
    }
