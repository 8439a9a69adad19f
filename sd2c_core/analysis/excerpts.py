"""A few lines of a document, around the passage that speaks for a cluster."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sd2c_core.analysis.examples import snippet
from sd2c_core.seeds.clusters import Cluster
from sd2c_core.seeds.patterns import pattern_of
from sd2c_core.seeds.searching import find
from sd2c_core.sorting.labelling import Labelling
from sd2c_core.text.documents import Documents
from sd2c_core.text.passages import span_of, split_passages
from sd2c_core.text.places import Placed, Span


@dataclass(frozen=True)
class Excerpt:
    before: str
    passage: str = ""
    """Blank where there is none to single out."""
    after: str = ""

    def __str__(self) -> str:
        return self.before + self.passage + self.after


def passage_spans(
    documents: Documents, result: Labelling, wanted: Sequence[tuple[int, int]]
) -> list[Span | None]:
    """For each document and cluster position. None for Other, and for a text of one passage."""
    numbers, texts = result.assignment.passage, documents.texts
    if numbers is None or not wanted:
        return [None] * len(wanted)
    texts = texts.take(np.array([document for document, _ in wanted]))
    passages = split_passages(texts, documents.settings)
    spans: list[Span | None] = []
    for at, (document, position) in enumerate(wanted):
        own = passages.part.texts[passages.starts[at] : passages.starts[at + 1]].to_pylist()
        if len(own) > 1 and position < len(result.seeds):
            number = int(numbers[document, position])
            spans.append(span_of(texts[at].as_py(), own, number, documents.settings))
        else:
            spans.append(None)
    return spans


def excerpts(
    documents: Documents, result: Labelling, wanted: Sequence[tuple[int, int]], length: int
) -> list[Excerpt]:
    spans = passage_spans(documents, result, wanted)
    return [
        around(documents.texts[document].as_py(), span, length)
        for (document, _), span in zip(wanted, spans, strict=True)
    ]


def around_words(documents: Documents, document: int, cluster: Cluster, length: int) -> Excerpt:
    span = span_of_seeds(documents, document, cluster)
    return around(documents.texts[document].as_py(), span, length)


def span_of_seeds(documents: Documents, document: int, cluster: Cluster) -> Span | None:
    """Of the first that it holds."""
    placed = Placed.of(documents.texts[document].as_py(), documents.settings)
    return min(seed_spans(placed, cluster.wanted), default=None)


def seed_spans(placed: Placed, seeds: Iterable[str]) -> list[Span]:
    patterns = [pattern_of(seed, placed.tokens.lexicon.settings) for seed in seeds]
    return [
        span
        for hits in find(placed.tokens, patterns)
        for span in placed.between(hits.first, hits.end)
    ]


def around(text: str, span: Span | None, length: int) -> Excerpt:
    if span is None:
        return Excerpt(snippet(text, length))
    start, end = span
    passage = snippet(text[start:end], length)
    room = max(length - len(passage), 2)
    before = " ".join(text[max(start - 6 * length, 0) : start].split())
    after = snippet(text[end:], max(room - len(before), room // 2))
    if len(before) > (left := room - len(after)):
        before = "…" + before[len(before) - left :].partition(" ")[2]
    after = "" if passage.endswith("…") else after
    left_gap = " " if before and text[start - 1].isspace() else ""
    right_gap = " " if after and text[end].isspace() else ""
    return Excerpt(before + left_gap, passage, right_gap + after)
