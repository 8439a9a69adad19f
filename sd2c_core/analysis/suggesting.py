"""Seed words proposed from the collection alone, never from labels."""

import numpy as np

from sd2c_core.analysis.words import Wording, wording_of
from sd2c_core.base.arrays import Array, kmeans, one_hot, softmax, unit
from sd2c_core.base.errors import SD2CError
from sd2c_core.features.features import Features
from sd2c_core.seeds.clusters import Cluster, Seeds
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.sorting.labelling import Labelling
from sd2c_core.sorting.mixture import Mixture, Supervision
from sd2c_core.sorting.support import word_likeness
from sd2c_core.sorting.tuning import TUNING

SEEDS_PER_CLUSTER = 5
RESTARTS = 5
_PROPOSED_SIZES = (2, 3, 4, 6, 8, 10, 12, 15, 20)


def suggest_clusters(features: Features, number: int | None = None) -> Seeds:
    """Named clusters with seeds. Without a number, the one that best separates the collection."""
    if number is not None and number > len(features):
        raise SD2CError(
            f"There are only {len(features):,} different documents, too few for {number} clusters."
        )
    number = number or propose_number(features)
    group = max(
        (_groups(features, number, seed) for seed in range(RESTARTS)),
        key=lambda g: _modularity(features, g),
    )
    return _named(wording_of(features), one_hot(group, group.max() + 1))


def propose_number(features: Features) -> int:
    """The fewest groups that keep neighbours together almost as well as any number does."""
    sizes = [size for size in _PROPOSED_SIZES if size <= max(2, len(features) // 10)]
    view = _smoothed(features)
    quality = np.array([_modularity(features, kmeans(view, size)[0]) for size in sizes])
    return sizes[int(np.argmax(quality >= quality.max() - 0.05 * abs(quality.max())))]


def split_cluster(features: Features, members: Array, parts: int) -> Seeds:
    rows = members[members < len(features)]
    if len(rows) < 2 * parts:
        raise SD2CError(f"The cluster has too few documents to split into {parts}.")
    group = np.full(len(features), -1)
    group[rows] = kmeans(unit(features.lsa[rows] - features.lsa[rows].mean(axis=0)), parts)[0]
    return _named(wording_of(features), one_hot(group, parts), against=group >= 0)


def distinctive_words(features: Features, documents: Array, most: int = 10) -> list[str]:
    """Of any set of documents: a lasso, or an unseeded cluster."""
    members = np.zeros((len(features), 1), np.float32)
    members[documents[documents < len(features)]] = 1
    wording = wording_of(features)
    return wording.words(wording.distinctive(members)[0], most)


def cluster_from(features: Features, documents: Array, seeds: Seeds, name: str = "") -> Seeds:
    taken = {word.lower() for cluster in seeds.clusters for word in cluster.wanted}
    words = [word for word in distinctive_words(features, documents) if word.lower() not in taken]
    if not words:
        raise SD2CError(
            "These documents share no word that sets them apart. Select more, or others."
        )
    name = name.strip() or seeds.unused_name(name_from(words))
    return seeds.added(name, words[:SEEDS_PER_CLUSTER])


def words_to_add(
    features: Features, seeds: Seeds, result: Labelling | None, most: int = 6
) -> dict[str, list[str]]:
    """By cluster: from its seeds or, while it has none that occur, from its name and note."""
    tokens, terms, wording = features.tokens, features.vocabulary.terms, wording_of(features)
    matches = match_seeds(tokens, seeds)
    bearing, taken = matches.per_cluster > 0, matches.columns(tokens, terms)
    anchors = taken.copy()
    if (bare := ~bearing.any(axis=0)).any():
        described = (
            Cluster(c.name, _telling(wording, f"{c.name} {c.note}")) for c in seeds.clusters
        )
        by_name = match_seeds(tokens, Seeds(tuple(described)))
        bearing[:, bare] = by_name.per_cluster[:, bare] > 0
        anchors[:, bare] = by_name.columns(tokens, terms)[:, bare]
    members = bearing.astype(np.float32)
    if result is not None:
        members = (members + one_hot(result.assignment.cluster, len(seeds))) / 2
    scores = wording.distinctive(members)
    likeness = word_likeness(features, anchors).T
    scores[:, : likeness.shape[1]] *= 1 + 8 * likeness**4
    used = taken.sum(axis=1) > 0
    scores[:, np.r_[used, used[wording.phrase_terms].any(axis=1)]] = 0
    banned = {word.lower() for cluster in seeds.clusters for word in cluster.excluded}
    found = (
        [word for word in wording.words(row, most) if word.lower() not in banned] for row in scores
    )
    return dict(zip(seeds.names, found, strict=True))


def name_from(words: list[str]) -> str:
    name = " & ".join(words[:2])
    return name[0].upper() + name[1:]


def _telling(wording: Wording, text: str) -> tuple[str, ...]:
    words = "".join(letter if letter.isalnum() else " " for letter in text).split()
    return tuple(word for word in words if word.lower() not in wording.filler)


def _smoothed(features: Features) -> Array:
    """Averaging over neighbours takes out each document's quirks, which mislead k-means."""
    view = unit(features.neighbours @ (features.neighbours @ features.lsa))
    return unit(view - view.mean(axis=0))


def _groups(features: Features, number: int, seed: int) -> Array:
    """k-means for a start, then the rounds that seeds would get."""
    view = _smoothed(features)
    centres = kmeans(view, number, seed, rounds=15)[1]
    start, unsupervised = softmax(10 * view @ centres.T), Supervision.none(len(view), len(centres))
    mixture = Mixture(features, unsupervised, start, np.arange(len(centres)), None, TUNING.em)
    mixture.run(12)
    return mixture.cluster


def _modularity(features: Features, group: Array) -> float:
    members = one_hot(group, group.max() + 1)
    inside = (members * (features.neighbours @ members)).sum() / len(group)
    return float(inside - (members.mean(axis=0) ** 2).sum())


def _named(wording: Wording, members: Array, against: Array | None = None) -> Seeds:
    scores = wording.distinctive(members, against)
    scores *= scores >= scores.max(axis=0)  # each word goes to one cluster only
    seeds = Seeds()
    for group in np.argsort(-members.sum(axis=0), kind="stable"):
        if words := wording.words(scores[group], SEEDS_PER_CLUSTER):
            seeds = seeds.added(seeds.unused_name(name_from(words)), words)
    if not seeds.clusters:
        raise SD2CError(
            "The documents share too few words to suggest clusters from. Type your own seeds."
        )
    return seeds
