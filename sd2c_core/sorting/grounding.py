"""Where the seeds stand in the sample, and what is learned from that for deciding."""

from dataclasses import dataclass, replace

import numpy as np

from sd2c_core.base.arrays import Array, Sparse, any_of, unit
from sd2c_core.base.settings import Settings
from sd2c_core.features.choosing import Encoded
from sd2c_core.features.encoders import Knowledge
from sd2c_core.features.features import Features
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.matching import Matches, SeedWeights, in_seed_order, match_seeds
from sd2c_core.seeds.patterns import plain
from sd2c_core.sorting.constraints import Constraints, WarmStart
from sd2c_core.sorting.deciding import DECISIVE_BONUS, Decider
from sd2c_core.sorting.rules import Rules
from sd2c_core.sorting.support import Observed, learn_support, meaning
from sd2c_core.sorting.tuning import TUNING, SmallTuning, Tuning


@dataclass(frozen=True)
class SecondView:
    """Another encoder's vectors, centred and at length 1."""

    mean: Array
    """(dimensions,) What was taken off."""
    raw: Array
    documents: Array
    """(sample, dimensions) Before and after."""
    seeds: Array
    """(clusters, dimensions) Zeros where the encoder knows none of the seeds."""
    knows: Knowledge


@dataclass(frozen=True)
class Grounding:
    features: Features
    seeds: Seeds
    constraints: Constraints
    second_view: SecondView | None
    matches: Matches
    seed_weights: SeedWeights
    seed_columns: Sparse
    """(sample, seeds) Each seed's tf-idf weight."""
    hits: Array
    """(sample, clusters) The weight of each cluster's seeds."""
    live: Array
    """The positions of the clusters that have something to start from. Learning sees only these,
    in an order that their seeds decide, so that the order of the user's list changes nothing."""
    too_little: bool
    scarcity: float
    """From 0 to 1: how far a small collection leans on pretrained vectors."""

    @property
    def observed(self) -> Observed:
        features = self.features
        ids = features.documents.ids[: len(features)]
        view = self.second_view
        vectors = meaning(view.documents, view.raw) if view else None
        return Observed(ids, features.tokens.lengths, *features.weighed, self.matches, vectors)


def ground(
    features: Features,
    seeds: Seeds,
    constraints: Constraints,
    encoded: Encoded | None = None,
    tuning: Tuning = TUNING,
) -> Grounding:
    constraints, norms = constraints[: len(features)], features.weighed[1]
    matches = match_seeds(features.tokens, seeds)
    weights = SeedWeights.learn(matches, tuning.spread.long_list)
    hits = weights.of_clusters(matches, norms)
    started = any_of(hits, 0) | any_of(constraints.placed, 0)
    view = None
    if encoded is not None:
        view = _second_view(encoded, len(features), seeds)
        if view.knows != "words":
            started |= view.seeds.any(axis=1)
    pretrained = view is not None and view.knows != "collection"
    return Grounding(
        features,
        seeds,
        constraints,
        view,
        matches,
        weights,
        weights.of_seeds(matches, norms),
        hits,
        in_seed_order(started, matches.of_cluster, seeds),
        len(features) < max(tuning.fewest_documents, tuning.fewest_per_cluster * len(seeds)),
        1 / (1 + (len(features) / tuning.small.size) ** 2) if pretrained else 0.0,
    )


def learn_decider(
    grounding: Grounding,
    scores: Array,
    settings: Settings,
    tuning: Tuning = TUNING,
    warm: WarmStart | None = None,
) -> Decider:
    """`scores` is spreading's: (sample, clusters)."""
    rules, view, too_little = tuning.rules, grounding.second_view, grounding.too_little
    support = learn_support(
        grounding.features,
        grounding.matches,
        scores.argmax(axis=1),
        too_little,
        rules,
        tuning.support,
    )
    if warm is not None:  # the gate is steep, so another cluster's edit could swing it
        least_chance = np.where(warm.unedited, warm.least_chance, support.least_chance)
        support = replace(support, least_chance=least_chance)
    if view is not None and view.knows != "collection":
        support = replace(support, meaning=_meaning(grounding, view, rules, tuning.small))
    bonus = DECISIVE_BONUS if too_little and settings.is_guided else 0.0
    return Decider(grounding.seed_weights, support, rules, bonus, gated=settings.is_guided)


def _second_view(encoded: Encoded, sample: int, seeds: Seeds) -> SecondView:
    encoder, vectors = encoded.encoder, encoded.vectors[:sample]
    described = []
    for cluster in seeds.clusters:
        words = list(map(plain, cluster.wanted))
        described.append(
            ", ".join([*words, cluster.note if encoder.knows == "sentences" else ""]).strip(", ")
        )
    of_seeds = encoder.encode(described)
    known = of_seeds.any(axis=1) & np.array([bool(text) for text in described])
    mean = vectors.mean(axis=0)
    return SecondView(
        mean, vectors, unit(vectors - mean), unit(of_seeds - mean) * known[:, None], encoder.knows
    )


def _meaning(grounding: Grounding, view: SecondView, rules: Rules, tuning: SmallTuning) -> Array:
    """(clusters, dimensions) Scaled so that a product of `least_meaning` admits a document."""
    has_seed = grounding.hits > 0
    bearing = has_seed.sum(axis=0)[:, None]
    middle = (view.seeds + unit(has_seed.T @ view.documents)) / 2
    least = tuning.cosine_per_hit / np.maximum(bearing, 1)
    least += tuning.cosine_when_large * (1 - grounding.scarcity) ** 2
    absent = view.seeds if view.knows == "sentences" else 0
    return np.where(bearing > 0, middle * rules.least_meaning / least, absent).astype(np.float32)
