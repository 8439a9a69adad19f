"""Words and phrases that a cluster lacks, found by meaning and by the company that they keep."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from sd2c_core.analysis.excerpts import Excerpt, around_words
from sd2c_core.analysis.questions import chances_of
from sd2c_core.analysis.tally import Tally
from sd2c_core.analysis.variants import variants
from sd2c_core.analysis.words import wording_of
from sd2c_core.base.arrays import Array, unit, with_values
from sd2c_core.features.encoders import Encoder
from sd2c_core.features.features import Features
from sd2c_core.mentions.finding import queries
from sd2c_core.seeds.clusters import Cluster, Seeds
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.seeds.patterns import Pattern, pattern_of, refused_forms
from sd2c_core.sorting.labelling import Labelling

CANDIDATES = 700
"""Only the best by their company are encoded, since a sentence encoder is slow."""
_USUAL_SHARE = 0.4
"""Of the mean chance, taken off, or any common word would suit a common theme."""
_USUAL_WORDS = 300
_SAMPLES = 3


@dataclass(frozen=True)
class Offer:
    word: str
    adds: int
    """The rows that hold it and are not yet counted."""
    samples: list[Excerpt]


def offered_words(
    features: Features,
    result: Labelling,
    encoder: Encoder,
    at: int,
    cluster: Cluster,
    most: int,
    refused: Collection[str] = (),
) -> list[str]:
    """For the result's cluster at that position. `cluster` has its words as they are now."""
    wording, alone = wording_of(features), Seeds((cluster,))
    matches, settings = match_seeds(features.tokens, alone), features.documents.settings
    holds = with_values(wording.weights, np.ones(wording.weights.nnz)).T
    is_new = (matches.per_cluster[:, 0] == 0) & ~matches.excluded[:, 0]
    adds, chances = holds @ is_new, chances_of(result)[: len(features), at]
    beyond_usual = np.maximum(holds @ (chances - _USUAL_SHARE * chances.mean()), 0)
    company = beyond_usual / (holds.sum(axis=1) + 3) * np.log1p(adds) * (adds >= 2)
    best = np.argsort(-company, kind="stable")[: min(CANDIDATES, np.count_nonzero(company))]
    if at in result.seeds.headings:
        return []
    usual = features.remembered(
        "usual word", encoder.stored()[0], lambda: _mean(encoder, wording.shown[:_USUAL_WORDS])
    )
    vectors = unit(encoder.encode([*queries(alone), *(wording.shown[one] for one in best)]) - usual)
    scores = np.zeros(len(company))
    scores[best] = company[best] * np.maximum(vectors[1:] @ vectors[0], 0)
    gone = {pattern_of(word, settings) for word in (*refused, *cluster.excluded)}
    gone |= {pattern_of(form, settings) for seed in cluster.wanted for form in refused_forms(seed)}
    offered: dict[Pattern, str] = {}
    for word in (*variants(features, cluster), *wording.words(scores, most + len(gone))):
        offered.setdefault(pattern_of(word, settings), word)
    return [word for pattern, word in offered.items() if pattern not in gone][:most]


def described(features: Features, result: Labelling, at: int, words: list[str]) -> list[Offer]:
    documents, copies = features.documents, Tally.of(result).copies
    uncounted = ~result.assignment.mentions[:, at] & (chances_of(result)[:, at] > 0)
    matches = match_seeds(documents.tokens, Seeds.of({word: [word] for word in words}))
    offers = []
    for word, holds in zip(words, matches.per_cluster.T > 0, strict=True):
        shown = np.r_[np.flatnonzero(holds & uncounted), np.flatnonzero(holds & ~uncounted)]
        samples = [
            around_words(documents, one, Cluster(word, (word,)), 84) for one in shown[:_SAMPLES]
        ]
        offers.append(Offer(word, int(copies @ (holds & uncounted)), samples))
    return offers


def _mean(encoder: Encoder, words: list[str]) -> Array:
    return encoder.encode(words).mean(axis=0)
