"""The collection's own map. No seed has a say in it, so it cannot flatter a cluster."""

from dataclasses import dataclass

import numpy as np

from sd2c_core.analysis.words import wording_of
from sd2c_core.base.arrays import Array, Sparse, kmeans, one_hot, unit
from sd2c_core.features.features import Features
from sd2c_core.features.term_vectors import specificity, term_vectors
from sd2c_core.features.word_table import MOST_TERMS

_DIMENSIONS = 50
_BLOCK = 50_000
_MOST_REGIONS = 14
_DOCUMENTS_A_REGION = 20


@dataclass(frozen=True)
class Region:
    middle: Array
    words: list[str]


def own_points(features: Features) -> Array:
    """(documents, dimensions) By the words that documents share, and by what those mean."""
    vectors, tokens = term_vectors(features), features.documents.tokens
    vocabulary = features.vocabulary

    def described(weights: Sparse) -> Array:
        by_wording = weights @ features.directions / np.sqrt(features.strengths)
        return np.c_[unit(by_wording), unit(weights[:, : len(vectors)] @ vectors)]

    sample = described(features.weights)
    mean = sample.mean(axis=0)
    axes = np.linalg.eigh((sample - mean).T @ (sample - mean))[1][:, ::-1][:, :_DIMENSIONS]
    rest = (
        described(vocabulary.weigh(tokens.between(at, at + _BLOCK).counts(vocabulary.terms))[0])
        for at in range(len(features), len(tokens), _BLOCK)
    )
    blocks = [(sample - mean) @ axes, *((block - mean) @ axes for block in rest)]
    return unit(np.concatenate(blocks)).astype(np.float32)


def regions(features: Features, coordinates: Array) -> list[Region]:
    """The largest first."""
    number = int(np.clip(len(features) // _DOCUMENTS_A_REGION, 1, _MOST_REGIONS))
    region, middles = kmeans(coordinates[: len(features)], number, rounds=25, spherical=False)
    members = one_hot(region, len(middles))
    wording, of_terms = wording_of(features), np.ones(len(features.vocabulary))
    of_terms[:MOST_TERMS] = specificity(features)
    specific = np.r_[of_terms, of_terms[wording.phrase_terms].max(axis=1)]
    words = [wording.words(row, 2) for row in wording.distinctive(members) * specific]
    return [Region(middles[at], words[at]) for at in np.argsort(-members.sum(axis=0)) if words[at]]
