"""Find a cluster's commonest points: groups of passages that say much the same thing."""

from dataclasses import dataclass, field

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.counting import Tally
from sd2c_core.features import Features, LsaEncoder
from sd2c_core.findings.tone import MentionPassages
from sd2c_core.text import TextBatch


@dataclass(frozen=True)
class Point:
    """A Point is one thing that several documents say about a cluster."""

    key: str
    passage: str
    """A short, typical passage, redacted; blank if none may be quoted."""
    words: str
    """A label of two to four words, redacted, for where no text may be shown."""
    sentence: str
    """A language model's sentence on it, redacted; blank if there is none."""
    n_rows: int
    """How many rows make the point. Show it as `count_text`, since it may be an estimate."""
    documents: tuple[int, ...]
    """The indices of the documents that were found to make it, the most typical first."""
    is_estimate: bool = False
    """Whether the cluster is so large that `n_rows` was scaled up from a sample."""

    @property
    def count_text(self) -> str:
        """Return the number of rows as it may be shown: "212", or "about 2,100"."""
        return f"about {self.n_rows:,}" if self.is_estimate else f"{self.n_rows:,}"


@dataclass(frozen=True)
class PointFinder:
    """A PointFinder groups the passages of the rows that a Tally counts."""

    tally: Tally
    features: Features
    tones: Array | None
    _found: dict[tuple[int, int | None], list[Point]] = field(default_factory=dict)

    def find(self, position: int, tone: int | None) -> list[Point]:
        """Return up to four points, commonest first, of all mentions or of those with one tone."""
        features = self.features
        marks = np.zeros(self.tally.clustering.assignment.mentions.shape, bool)
        marks[self.tally.list_documents(position)[:1000], position] = True
        if tone is not None:
            marks &= self.tones == tone
        if not marks.any():
            return []
        passages = MentionPassages.from_clustering(features.documents, self.tally.clustering, marks)
        texts = [passages.texts[index] for index in passages.passage_of_mention]
        settings = features.documents.settings
        encoder = LsaEncoder(features.vocabulary, features.components, settings)
        vectors = encoder.encode_batch(TextBatch.from_texts(texts, settings))
        is_near, points = vectors @ vectors.T > 0.7, []
        while len(points) < 4 and is_near.sum(axis=1).max() >= 3:
            centre = int(is_near.sum(axis=1).argmax())
            members = is_near[centre].copy()
            is_near[members] = is_near[:, members] = False
            documents = passages.documents[members]
            n_rows = int(self.tally.copies[documents].sum())
            words = " ".join(texts[centre].split()[:3])
            key = str(passages.ids[passages.passage_of_mention[centre]])
            points.append(Point(key, texts[centre], words, "", n_rows, tuple(documents.tolist())))
        return points
