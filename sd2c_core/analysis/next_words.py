"""Words that a cluster might add, found quickly enough for every edit."""

import numpy as np

from sd2c_core.analysis.variants import variants
from sd2c_core.analysis.words import Wording, wording_of
from sd2c_core.features.features import Features
from sd2c_core.seeds.clusters import Cluster, Seeds
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.sorting.families import in_main_cluster
from sd2c_core.sorting.labelling import Labelling
from sd2c_core.sorting.support import word_likeness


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
        members = (members + in_main_cluster(result.assignment, seeds, len(seeds))) / 2
    scores = wording.distinctive(members)
    likeness = word_likeness(features, anchors).T
    scores[:, : likeness.shape[1]] *= 1 + 8 * likeness**4
    used = taken.sum(axis=1) > 0
    scores[:, np.r_[used, used[wording.phrase_terms].any(axis=1)]] = 0
    banned = {word.lower() for cluster in seeds.clusters for word in cluster.excluded}
    found = (
        [word for word in wording.words(row, most) if word.lower() not in banned] for row in scores
    )
    offered = {
        cluster.name: list(dict.fromkeys([*variants(features, cluster), *words]))[:most]
        for cluster, words in zip(seeds.clusters, found, strict=True)
    }
    return offered | {seeds.names[at]: [] for at in seeds.headings}


def _telling(wording: Wording, text: str) -> tuple[str, ...]:
    words = "".join(letter if letter.isalnum() else " " for letter in text).split()
    return tuple(word for word in words if word.lower() not in wording.filler)
