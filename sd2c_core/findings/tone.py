"""Label each mention of a cluster as positive, negative, or neutral or unclear.

A *mention* is a pair of a document and a cluster that the document speaks about. Its tone is judged
on one *passage* (a sentence or clause): the one that speaks most for that cluster. So a text can
praise the staff and complain about the wait. The built-in model is slow, so its verdict on each
distinct passage is cached.

A language model can judge in its place (`sd2c_core.llm.tone`). One result never has tones of both.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from sd2c_core.assignment import Clustering, find_ids
from sd2c_core.base.array_cache import ArrayCache, make_cache_key
from sd2c_core.base.arrays import Array
from sd2c_core.base.progress import Progress, ProgressCallback
from sd2c_core.features import TONE_MODEL, load_tone_weights, predict_tones
from sd2c_core.llm import COMPLAINT, NO_VERDICT, PRAISE
from sd2c_core.text import LANGUAGES, Documents, compute_document_ids, split_passages

TONES = ("", "positive", "negative", "unclear")
"""The word for each tone code."""
NO_TONE, POSITIVE, NEGATIVE, UNCLEAR = range(4)
OPPOSITE_TONE = {POSITIVE: NEGATIVE, NEGATIVE: POSITIVE}

_CODE_OF_CLASS = np.array([POSITIVE, NEGATIVE, UNCLEAR], np.int8)
"""The tone code of each of the built-in model's classes."""
_BATCH_SIZE = 256
_IDS, _CODES = "ids", "codes"
"""The names of the cache entry's two arrays: the ids of passages, and their tone codes."""


@dataclass(frozen=True)
class ToneSource:
    """A ToneSource says whose tones are shown. The names of its fields are stored keys."""

    is_language_model: bool = False
    """False for the built-in sentiment model."""
    model: str = ""
    """The name of the language model that was last used, which is kept for going back to it."""
    asker: str = ""
    """The hash under which that model's replies are logged."""
    tone_names: ClassVar[dict[str, str]] = {
        "positive": "positive",
        "negative": "negative",
        "unclear": "neutral or unclear",
    }
    """What to call each tone on screen. An export keeps to the words in `TONES`."""

    @property
    def name(self) -> str:
        """Return the name of whichever model judges, for a table."""
        return self.model if self.is_language_model else TONE_MODEL

    def describe(self) -> str:
        """Say in a sentence which model judged the tones, and on what."""
        if self.is_language_model:
            return f"The language model {self.model} judged each mention in its whole text."
        return "SD2C's built-in tone model judged each mention's passage."


def explain_missing_tone(language: str) -> str:
    """Return a sentence on why texts in this language get no tone, or "" if they get one."""
    if language == "en":
        return ""
    return (
        f"The tone model knows only English, so these texts in {LANGUAGES[language]} get no tone."
    )


def has_tones(cache: ArrayCache) -> bool:
    """Return whether the cache holds the tone of any passage."""
    return cache.has_key(_make_tones_key())


def _make_tones_key() -> str:
    """Return the key of the cached tones, under which those of other weights are never found."""
    return make_cache_key("tones", TONE_MODEL, load_tone_weights())


@dataclass(frozen=True)
class MentionPassages:
    """MentionPassages hold the passage on which the tone of each mention is judged."""

    documents: Array
    """(mentions,) The index of each mention's document."""
    clusters: Array
    """(mentions,) The index of each mention's cluster."""
    passage_of_mention: Array
    """(mentions,) The index of each mention's passage in `texts`."""
    texts: list[str]
    """The distinct passages."""
    ids: Array
    """A hash of each of `texts`, in ascending order."""

    @classmethod
    def from_clustering(
        cls, documents: Documents, clustering: Clustering, marks: Array | None = None
    ) -> "MentionPassages":
        """Find the passage of each of the clustering's mentions.

        `marks` is a (documents, seeded clusters) mask of pairs to take in place of the mentions.
        """
        assignment = clustering.assignment
        document, cluster = (assignment.mentions if marks is None else marks).nonzero()
        distinct_documents, index_among_distinct = np.unique(document, return_inverse=True)
        passages = split_passages(documents.texts.take(distinct_documents), documents.settings)
        passage_number = 0 if assignment.passage is None else assignment.passage[document, cluster]
        texts = passages.batch.texts.take(passages.starts[index_among_distinct] + passage_number)
        ids, first_mention, passage_of_mention = np.unique(
            compute_document_ids(texts), return_index=True, return_inverse=True
        )
        return cls(
            documents=document,
            clusters=cluster,
            passage_of_mention=passage_of_mention,
            texts=texts.take(first_mention).to_pylist(),
            ids=ids,
        )

    def load_codes(self, cache: ArrayCache) -> Array:
        """Return each mention's cached tone code, which is NO_TONE if it has none yet."""
        return self._look_up_passages(cache.load(_make_tones_key()))[self.passage_of_mention]

    def compute_codes(self, cache: ArrayCache, device: str, on_progress: ProgressCallback) -> Array:
        """Return each mention's tone code, running the model where needed.

        The cache is saved after every batch, so work that is stopped resumes where it was.
        """
        key = _make_tones_key()
        cached = cache.load(key) or {_IDS: self.ids[:0], _CODES: np.zeros(0, np.int8)}
        pending = np.flatnonzero(self._look_up_passages(cached) == NO_TONE)
        started = time.monotonic()
        # Passages of similar length need the least padding in a batch.
        pending = pending[np.argsort([len(self.texts[index]) for index in pending], stable=True)]
        for n_done in range(0, len(pending), _BATCH_SIZE):
            elapsed = time.monotonic() - started
            seconds_left = elapsed / n_done * (len(pending) - n_done) if n_done else None
            stage = "Reading the tone of passages"
            on_progress(Progress(stage, n_done, len(pending), seconds_left=seconds_left))
            batch = pending[n_done : n_done + _BATCH_SIZE]
            batch_texts = [self.texts[index] for index in batch]
            codes = _CODE_OF_CLASS[predict_tones(batch_texts, device, on_progress)]
            ids, order = np.unique(np.r_[cached[_IDS], self.ids[batch]], return_index=True)
            cached = {_IDS: ids, _CODES: np.r_[cached[_CODES], codes][order]}
            cache.save(key, cached)
        return self._look_up_passages(cached)[self.passage_of_mention]

    def assign_tones(
        self,
        clustering: Clustering,
        codes: Array,
        corrections: Mapping[int, Mapping[int, str]] | None = None,
    ) -> Array:
        """Turn each mention's tone code into a (documents, seeded clusters) array of them.

        The code is NO_TONE where there is no mention, or no verdict. `corrections` holds the user's
        own verdicts, which win, as {cluster's key: {document's id: one of TONES}}.
        """
        tones = np.zeros(clustering.assignment.mentions.shape, np.int8)
        tones[self.documents, self.clusters] = codes
        return _apply_corrections(tones, clustering, corrections or {})

    def _look_up_passages(self, cached: Mapping[str, Array] | None) -> Array:
        """Return the code that a cache entry holds for each of `texts`, or else NO_TONE."""
        if cached is None or not len(cached[_IDS]):
            return np.full(len(self.ids), NO_TONE)
        is_cached, index = find_ids(self.ids, cached[_IDS])
        return np.where(is_cached, cached[_CODES][index], NO_TONE)


def compute_tones(
    documents: Documents,
    clustering: Clustering,
    cache: ArrayCache,
    device: str,
    on_progress: ProgressCallback,
) -> Array:
    """Return the (documents, seeded clusters) tone codes of all the clustering's mentions.

    They are all NO_TONE in a language that the model does not know.
    """
    if explain_missing_tone(documents.settings.language):
        return np.zeros(clustering.assignment.mentions.shape, np.int8)
    passages = MentionPassages.from_clustering(documents, clustering)
    return passages.assign_tones(clustering, passages.compute_codes(cache, device, on_progress))


def convert_verdicts(
    verdicts: Array,
    clustering: Clustering,
    corrections: Mapping[int, Mapping[int, str]] | None = None,
) -> Array:
    """Turn a language model's verdicts into tone codes, with the user's `corrections` on top.

    A neutral and a mixed verdict both become UNCLEAR.
    """
    leaning = verdicts & (PRAISE | COMPLAINT)
    tones = np.select(
        [leaning == PRAISE, leaning == COMPLAINT, verdicts != NO_VERDICT],
        [POSITIVE, NEGATIVE, UNCLEAR],
        default=NO_TONE,
    )
    return _apply_corrections(tones.astype(np.int8), clustering, corrections or {})


def _apply_corrections(
    tones: Array, clustering: Clustering, corrections: Mapping[int, Mapping[int, str]]
) -> Array:
    """Write the user's tones over a model's, and return them for the mentions alone."""
    position_by_key = clustering.seeds.position_by_key
    for key, tone_by_id in corrections.items():
        if key in position_by_key:
            ids = np.fromiter(tone_by_id, np.uint64)
            codes = np.array([TONES.index(tone) for tone in tone_by_id.values()], np.int8)
            is_present, documents = find_ids(ids, clustering.document_ids)
            tones[documents[is_present], position_by_key[key]] = codes[is_present]
    return tones * clustering.assignment.mentions


def build_tone_columns(
    clustering: Clustering, tones: Array, source: ToneSource | None = None
) -> dict[str, pd.Series]:
    """Turn tone codes into an export's "tone: NAME" columns, with a word for each table row.

    Where a language model is their source, "tone_by" names it in the rows that have a tone.
    """
    words = np.array(TONES, object)[clustering.expand_to_rows(tones, NO_TONE)]
    columns = {
        f"tone: {name}": pd.Series(words[:, position], dtype=str)
        for position, name in enumerate(clustering.seeds.names)
    }
    if source and source.is_language_model:
        has_tone = (words != "").any(axis=1)
        columns["tone_by"] = pd.Series(np.where(has_tone, source.model, ""), dtype=str)
    return columns
