"""Clusters proposed from the collection alone, never from labels."""

from dataclasses import dataclass

import numpy as np

from sd2c_core.analysis.excerpts import Excerpt, around_words
from sd2c_core.analysis.themes import passages_of, word_groups
from sd2c_core.analysis.topics import Kind, propose_number, topic_groups, topic_groups_among
from sd2c_core.analysis.words import Wording, wording_of
from sd2c_core.base.arrays import Array, any_of, kmeans, one_hot, unit
from sd2c_core.base.errors import SD2CError
from sd2c_core.features.features import Features
from sd2c_core.features.term_vectors import specificity, term_vectors
from sd2c_core.seeds.clusters import Cluster, Seeds
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.seeds.patterns import pattern_of, plain
from sd2c_core.sorting.labelling import Labelling

SEEDS_PER_CLUSTER = 5
_THEMES_PROPOSED = 16
_MISSING_PROPOSED = 8
_SAMPLES = 3
_NO_ACCIDENT = 0.02
_MOSTLY, _OFTEN = 0.8, 0.25
"""How many of a proposed seed's documents must be among those searched for, or selected."""


@dataclass(frozen=True)
class Suggestion:
    cluster: Cluster
    holding: int
    """The rows that hold one of its seeds."""
    samples: list[Excerpt]


def suggest_clusters(features: Features, number: int | None = None, kind: Kind = "topics") -> Seeds:
    if number is not None and number > len(features):
        raise SD2CError(
            f"There are only {len(features):,} different documents, too few for {number} clusters."
        )
    if kind == "themes":
        return _named(word_groups(features)[: number or _THEMES_PROPOSED], name_words=1)
    members = topic_groups(features, number or propose_number(features))
    return _named(_words_of_each(wording_of(features), members))


def missing_clusters(
    features: Features, result: Labelling, number: int | None, kind: Kind
) -> Seeds:
    """Among what the clusters of `result`, which is of the sample, do not cover."""
    number = number or _MISSING_PROPOSED
    if kind == "themes":
        groups = word_groups(features, ~_covered_passages(features, result))
    else:
        left = np.flatnonzero(result.assignment.cluster >= len(result.seeds))
        if len(left) < 2:
            raise SD2CError("Next to nothing is left over: your clusters cover the documents.")
        members = topic_groups_among(features, left, min(number, max(len(left) // 20, 1)))
        groups = _words_of_each(wording_of(features), members)
    fresh = [_not_seeds(words, result.seeds, features) for words in groups]
    return _named(list(filter(None, fresh))[:number], name_words=1 if kind == "themes" else 2)


def described(features: Features, seeds: Seeds) -> list[Suggestion]:
    documents = features.documents
    holds = match_seeds(documents.tokens, seeds).per_cluster > 0
    luck = np.random.default_rng(0)

    def drawn(own: Array) -> list[int]:
        return luck.permutation(np.flatnonzero(own))[:_SAMPLES].tolist()

    return [
        Suggestion(
            cluster,
            int(documents.copies[own].sum()),
            [around_words(documents, at, cluster, 90) for at in drawn(own)],
        )
        for cluster, own in zip(seeds.clusters, holds.T, strict=True)
    ]


def split_cluster(features: Features, result: Labelling, at: int, parts: int) -> Seeds:
    """By the passages that speak for it, leaving out every word that is a seed already."""
    assignment, seeds = result.assignment, result.seeds
    members = np.flatnonzero(assignment.mentions[:, at])
    if len(members) < 2 * parts:
        raise SD2CError(f"The cluster has too few documents to split into {parts}.")
    read, vectors, wording = passages_of(features), term_vectors(features), wording_of(features)
    rows = features.weights[members]
    if assignment.passage is not None:
        own = read.passages.starts[members] + assignment.passage[members, at]
        rows = read.weights[own] + rows / 5
    taken = match_seeds(features.tokens, seeds).columns(features.tokens, features.vocabulary.terms)
    usable = (wording.telling & ~any_of(taken))[: len(vectors)] * specificity(features)
    rows = rows[:, : len(vectors)].multiply(usable).tocsr()
    meanings = unit(rows @ vectors)
    groups = one_hot(kmeans(unit(meanings - meanings.mean(axis=0)), parts)[0], parts)

    inside = (rows.T @ groups).T
    everywhere = features.weights.sum(axis=0)[: len(vectors)] + 1e-9
    share = inside / np.maximum(inside.sum(axis=0), 1e-9)
    repeated = ((rows > 0).T @ groups).T > 1
    scores = inside * share * np.sqrt(inside / everywhere) * (share > 0.5) * repeated
    found = [
        [features.spellings[term] for term in np.argsort(-row)[:SEEDS_PER_CLUSTER] if row[term] > 0]
        for row in scores[np.argsort(-groups.sum(axis=0), kind="stable")]
    ]
    if sum(map(bool, found)) < 2:
        raise SD2CError("Its documents share too few other words to be split by. Type the parts.")
    return _named(list(filter(None, found)))


def distinctive_words(features: Features, documents: Array, most: int = 10) -> list[str]:
    """Of any set of documents: a lasso, or an unseeded cluster."""
    return wording_of(features).words(_distinctiveness(features, documents), most)


def cluster_from(
    features: Features, documents: Array, seeds: Seeds, searched: tuple[str, ...] = ()
) -> Cluster:
    """What was searched for comes first. No word may bring in a crowd of other documents."""
    words, wording = list(searched), wording_of(features)
    held = wording.weights > 0
    own = held[documents[documents < len(features)]]
    among = own.sum(axis=0)
    inside = among / np.maximum(held.sum(axis=0), 1) * (among >= _NO_ACCIDENT * own.shape[0])
    scores = _distinctiveness(features, documents)
    fitting = scores * (inside >= (_MOSTLY if searched else _OFTEN))
    settings = features.documents.settings
    found = wording.words(fitting, 15) or wording.words(scores, 0 if searched else 2)
    for word in _not_seeds(found, seeds, features):
        parts = set(pattern_of(word, settings).parts)
        adds_nothing = any(parts >= set(pattern_of(earlier, settings).parts) for earlier in words)
        if len(words) < SEEDS_PER_CLUSTER and not adds_nothing:
            words.append(word)
    if not (wanted := Cluster("", tuple(words)).wanted):
        raise SD2CError(
            "These documents share no word that sets them apart. Select more, or others."
        )
    return Cluster(seeds.unused_name(name_from(wanted[: 1 if searched else 2])), tuple(words))


def name_from(words: tuple[str, ...] | list[str]) -> str:
    name = " & ".join(map(plain, words))
    return name[:1].upper() + name[1:]


def _distinctiveness(features: Features, documents: Array) -> Array:
    members = np.zeros((len(features), 1), np.float32)
    members[documents[documents < len(features)]] = 1
    return wording_of(features).distinctive(members)[0]


def _not_seeds(words: list[str], seeds: Seeds, features: Features) -> list[str]:
    settings = features.documents.settings
    taken = {pattern_of(word, settings) for cluster in seeds.clusters for word in cluster.wanted}
    return [word for word in words if pattern_of(word, settings) not in taken]


def _covered_passages(features: Features, result: Labelling) -> Array:
    passages, assignment = passages_of(features).passages, result.assignment
    covered = any_of(match_seeds(passages.part.tokens, result.seeds).per_cluster > 0)
    if assignment.passage is not None:
        documents, clusters = assignment.mentions.nonzero()
        covered[passages.starts[documents] + assignment.passage[documents, clusters]] = True
    return covered


def _words_of_each(wording: Wording, members: Array) -> list[list[str]]:
    """The largest group first."""
    scores = wording.distinctive(members)
    scores *= scores >= scores.max(axis=0)  # each word goes to one cluster only
    by_size = np.argsort(-members.sum(axis=0), kind="stable")
    return [wording.words(scores[group], SEEDS_PER_CLUSTER) for group in by_size]


def _named(groups: list[list[str]], name_words: int = 2) -> Seeds:
    seeds = Seeds()
    for words in filter(None, groups):
        name = seeds.unused_name(name_from(words[:name_words]))
        seeds = seeds.added(name, words[:SEEDS_PER_CLUSTER])
    if not seeds.clusters:
        raise SD2CError(
            "The documents share too few words to suggest clusters from. Type your own seeds."
        )
    return seeds
