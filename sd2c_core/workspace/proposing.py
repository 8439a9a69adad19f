"""The actions in which SD2C proposes the seeds: suggestions, splits, and a selection's words."""

from dataclasses import dataclass, replace

from sd2c_core.analysis import suggesting
from sd2c_core.analysis.previewing import quick_result
from sd2c_core.analysis.suggesting import Suggestion
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError
from sd2c_core.features.features import Features
from sd2c_core.seeds.clusters import Cluster, Seeds
from sd2c_core.sorting.labelling import Labelling
from sd2c_core.workspace.study import Study, unlocked


@dataclass(frozen=True)
class Proposing:
    study: Study

    def suggestions(self, number: int | None, missing: bool = False) -> list[Suggestion]:
        """`missing` keeps to what the user's clusters do not cover."""
        features, kind = self.study.features(), self.study.collection.kind
        if missing:
            found = suggesting.missing_clusters(features, self._sorted(), number, kind)
        else:
            found = suggesting.suggest_clusters(features, number, kind)
        return suggesting.described(features, found)

    def add(self, clusters: list[Cluster]) -> None:
        """In one step of Undo."""

        def added(seeds: Seeds) -> Seeds:
            for cluster in clusters:
                seeds = seeds.added(seeds.unused_name(cluster.name), cluster.words)
            return seeds

        self.study.edit(added)

    def add_from(
        self, features: Features, documents: Array, searched: tuple[str, ...] = ()
    ) -> None:
        def added(seeds: Seeds) -> Seeds:
            new = suggesting.cluster_from(features, documents, seeds, searched)
            return seeds.added(new.name, new.words)

        self.study.edit(added)

    def split(self, key: int, parts: int) -> list[str]:
        """Gives the names of the new clusters."""
        unlocked(self.study.seeds, key)
        result = self._sorted()
        at = result.seeds.position_of[key]
        if at in result.seeds.children:
            raise SD2CError("It has clusters under it already. Split one of those.")
        new = suggesting.split_cluster(self.study.features(), result, at, parts)
        self.study.edit(lambda seeds: seeds.split(unlocked(seeds, key).key, new))
        return [name for name in self.study.seeds.names if name not in result.seeds.names]

    def _sorted(self) -> Labelling:
        study, inputs = self.study, self.study.inputs
        features, guided = study.features(), replace(inputs.settings, method="guided")
        taught = study.collection.cache, study.seed_set.taught
        return quick_result(features, inputs.seeds, guided, study.parent, *taught)[0]
