"""Seeds meet a collection: the steps that the live preview and guided training share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sd2c_core.base.arrays import Array, Sparse, one_hot, unit
from sd2c_core.base.settings import Settings
from sd2c_core.features.features import Features
from sd2c_core.seeds.clusters import NO_CLUSTER, Seeds
from sd2c_core.seeds.matching import Matches, SeedWeights, match_seeds, pattern_of
from sd2c_core.sorting.deciding import by_cluster
from sd2c_core.sorting.spreading import Hints, Spread, spread
from sd2c_core.sorting.support import Support, learn_support
from sd2c_core.sorting.unseeded import still_unclaimed

FREE, OUTSIDE = -1, -2
"""In place of a cluster's number: a document that the user has not placed, or placed in none."""
EDITED = 10**6
SECOND_VIEW_START = 0.1
CONTEXT_START = 0.4
"""The shares of another encoder and of word contexts in where the clusters start."""
STAYING_BONUS = 4.0


@dataclass(frozen=True)
class Inheritance:
    """What a run takes over from its parent. Arrays have one row per document."""

    unseeded_start: Array | None = None
    locked_in: Array | None = None
    """The locked cluster that a document must stay in, or FREE."""
    closed: tuple[int, ...] = ()
    """Locked clusters: no other document may join."""
    known: Array | None = None
    """The documents that the parent had; a lock says nothing about others."""
    had_seed: Array | None = None
    """Documents by this run's clusters."""
    settled_in: Array | None = None
    """The unedited cluster that a document was in, or EDITED. Unseeded cluster n is -n."""
    unedited: tuple[int, ...] = ()


@dataclass(frozen=True)
class SecondView:
    """Centred unit vectors from another encoder: of the sample, and of each cluster's seeds."""

    documents: Array
    seeds: Array
    pretrained: bool


def corrections_of(seeds: Seeds, ids: Array) -> Array:
    """Each document's corrected cluster, OUTSIDE or FREE."""
    number = {NO_CLUSTER: OUTSIDE, **{name: at for at, name in enumerate(seeds.names)}}
    placed = np.full(len(ids), FREE)
    wanted = np.fromiter(seeds.corrections, np.uint64)
    at = np.minimum(np.searchsorted(ids, wanted), len(ids) - 1)
    targets = np.array([number[name] for name in seeds.corrections.values()], int)
    placed[at[ids[at] == wanted]] = targets[ids[at] == wanted]
    return placed


@dataclass(frozen=True)
class Grounding:
    features: Features
    seeds: Seeds
    settings: Settings
    inheritance: Inheritance = Inheritance()
    second_view: SecondView | None = None
    hurried: bool = False
    """Fewer rounds, for the preview of a large collection."""

    @cached_property
    def matches(self) -> Matches:
        return match_seeds(self.features.tokens, self.seeds)

    @cached_property
    def typed(self) -> list[str]:
        """Each distinct seed as the user typed it."""
        language = self.features.documents.settings.language
        words = sorted(word for cluster in self.seeds.clusters for word in cluster.wanted)
        spelling = {pattern_of(word, language): word for word in words}
        return [spelling[pattern] for pattern in self.matches.patterns]

    @cached_property
    def seed_weights(self) -> SeedWeights:
        return SeedWeights.learn(self.matches)

    @cached_property
    def seed_columns(self) -> Sparse:
        return self.seed_weights.of_seeds(self.matches, self.features.weighed[1])

    @cached_property
    def hits(self) -> Array:
        return self.seed_weights.of_clusters(self.matches, self.features.weighed[1])

    @property
    def too_little(self) -> bool:
        return len(self.features) < max(20, 3 * len(self.seeds))

    @cached_property
    def corrections(self) -> Array:
        return corrections_of(self.seeds, self.features.documents.ids)

    @cached_property
    def pinned(self) -> Array:
        locked = self.inheritance.locked_in
        placed = (
            self.corrections
            if locked is None
            else np.where(self.corrections == FREE, locked, self.corrections)
        )
        return placed[: len(self.features)]

    @cached_property
    def live(self) -> Array:
        """The clusters that have something to start from, in an order that their seeds decide."""
        started = self.hits.any(axis=0) | one_hot(self.pinned, len(self.seeds)).any(axis=0)
        if self.second_view is not None:
            started |= self.second_view.seeds.any(axis=1)

        def content(at: int) -> tuple[list[int], str]:
            return np.flatnonzero(self.matches.of_cluster[:, at]).tolist(), self.seeds.names[at]

        return np.array(sorted(np.flatnonzero(started).tolist(), key=content), int)

    @cached_property
    def spread(self) -> Spread:
        features, live, size = self.features, self.live, len(self.features)
        pinned = one_hot(self.pinned, len(self.seeds))[:, live]
        towards = self.matches.of_cluster[:, live].T @ features.word_vectors(self.seed_columns)
        towards = np.where(towards.any(axis=1, keepdims=True), towards, pinned.T @ features.lsa)
        closeness = features.lsa @ unit(towards).T
        if features.contexts_help and self.second_view is None:
            terms = self.matches.columns(features.tokens, features.vocabulary.terms)[:, live]
            closeness += CONTEXT_START * (features.closeness_by_context(terms) - closeness)
        if (view := self.second_view) is not None:
            described = view.documents @ view.seeds[live].T
            weight = np.where(towards.any(axis=1), SECOND_VIEW_START, 1).astype(np.float32)
            closeness = (1 - weight) * closeness + weight * described

        ruled_out = self.matches.excluded | (self.pinned == OUTSIDE)[:, None]
        if (known := self.inheritance.known) is not None:
            ruled_out[:, list(self.inheritance.closed)] |= known[:size, None]
        hints = Hints(
            self.hits[:, live],
            self.seed_columns,
            self.matches.of_cluster[:, live],
            closeness,
            ruled_out[:, live] & (pinned == 0),
            np.where(pinned.any(axis=1), pinned.argmax(axis=1), FREE),
            np.flatnonzero(self.corrections[:size] >= 0),
            None if view is None else view.documents,
        )
        other = 0 if self.too_little else self.settings.other
        inherited = None if other == 0 else self.inheritance.unseeded_start
        start = None
        if inherited is not None and (had_seed := self.inheritance.had_seed) is not None:
            newly_seeded = (self.hits > 0) & ~had_seed[:size]
            start = still_unclaimed(inherited[:size], newly_seeded.any(axis=1) | (self.pinned >= 0))
        found = spread(features, hints, other, self.settings.random_state, start, self.hurried)
        return found if start is None and other != 0 else self._held_in_place(found)

    def _held_in_place(self, found: Spread) -> Spread:
        """An edit ripples through every cluster. Between unedited ones, only a clear gain moves."""
        settled, unedited = self.inheritance.settled_in, self.inheritance.unedited
        if settled is None:
            return found
        places = np.r_[self.live, -np.arange(1, found.owner.max() + 2)][found.owner]
        was = settled[: len(self.features), None]
        elsewhere = np.isin(was, places) & np.isin(places, unedited) & (places != was)
        return replace(found, scores=found.scores - np.float32(STAYING_BONUS) * elsewhere)

    @property
    def unseeded_numbers(self) -> list[int]:
        """As the user sees them: Other 1, Other 2. A number stays with its cluster between runs."""
        owner = self.spread.owner
        return (owner[owner >= len(self.live)] - len(self.live) + 1).tolist()

    @property
    def owner(self) -> Array:
        """Each centre's cluster: the user's in their order, then the unseeded ones."""
        owner = self.spread.owner.copy()
        unseeded = owner >= len(self.live)
        owner[~unseeded] = self.live[owner[~unseeded]]
        owner[unseeded] = len(self.seeds) + np.arange(unseeded.sum())
        return owner

    @cached_property
    def scores(self) -> Array:
        return by_cluster(
            self.spread.scores, self.owner, len(self.seeds) + len(self.unseeded_numbers)
        )

    @cached_property
    def support(self) -> Support:
        support = learn_support(self.features, self.matches, self.scores, self.too_little)
        view = self.second_view
        if view is None or not view.pretrained:
            return support
        return replace(support, meaning=view.seeds)


def strictness_of(seeds: Seeds, settings: Settings) -> Array:
    chosen = (cluster.strictness for cluster in seeds.clusters)
    return np.array([settings.strictness if own is None else own for own in chosen])
