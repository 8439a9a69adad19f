"""Group the inputs that every stage of clustering needs.

*Seeds* are the user's clusters with their keywords, and a *run* is one training. A *correction*
places a document by hand, and a *lock* keeps a cluster's documents. A document *mentions* each
cluster that it speaks about. *Guided* is the default method.
"""

from dataclasses import dataclass
from functools import cached_property

from sd2c_core.assignment import (
    Assignment,
    Constraints,
    LabelArrays,
    Locks,
    SeedFeatures,
    SubclusterClassifier,
    WarmStart,
    build_seed_features,
    fit_subcluster_classifier,
    flatten_clustering,
    make_warm_start,
)
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.progress import ProgressCallback, ignore_progress
from sd2c_core.base.settings import Settings
from sd2c_core.features import (
    EncodedCollection,
    Features,
    encode_collection,
    encode_for_mentions,
    resolve_encoder_name,
)
from sd2c_core.labels import LabelRecord, TrainingLabels
from sd2c_core.models import Run
from sd2c_core.seeds import Seeds, compile_seed, find_hits


@dataclass(frozen=True)
class ClusteringTask:
    """A ClusteringTask asks for one prepared collection to be clustered with some seeds."""

    features: Features
    seeds: Seeds
    """All the user's clusters. Fitting sees `seeds.flat`, which leaves out the hierarchy."""
    settings: Settings
    previous: Run | None = None
    """The run before the user's edit, which locks refer to and the new run stays close to."""
    cache: ArrayCache = ArrayCache()
    """It keeps slow results, such as an encoder's vectors. The default keeps nothing."""
    on_progress: ProgressCallback = ignore_progress
    labels: LabelRecord = LabelRecord()
    """Fitting learns from them, but a run does not hold them: they are laid over it later."""

    @cached_property
    def locks(self) -> Locks | None:
        """Return what the locked clusters had in the previous run, if any did."""
        if self.previous is None:
            return None
        return Locks.from_previous(self.seeds.flat, flatten_clustering(self.previous))

    @cached_property
    def constraints(self) -> Constraints:
        """Return the locks as masks, for every document and flat cluster."""
        return Constraints.from_locks(self.locks, self.features.documents.ids, len(self.seeds.flat))

    @cached_property
    def training_labels(self) -> TrainingLabels:
        """Return the answers and moves that hold for these clusters."""
        return TrainingLabels.from_record(self.labels, self.seeds)

    @cached_property
    def sample_labels(self) -> LabelArrays:
        """Return those labels as arrays, for the sample and all the user's clusters."""
        ids = self.features.documents.ids[: len(self.features)]
        return LabelArrays.from_labels(self.training_labels).select(ids)

    @cached_property
    def warm_start(self) -> WarmStart | None:
        """Return where the previous run left each document, if that run can still be a guide."""
        if self.previous is None:
            return None
        ids, tokens = self.features.documents.ids, self.features.tokens
        reads_sentences = self.previous.model.reads_sentences

        def is_in_use(seed: str) -> bool:
            # A sentence encoder can use a seed that occurs nowhere.
            if reads_sentences:
                return True
            return len(find_hits(tokens, [compile_seed(seed, tokens.lexicon.settings)])[0]) > 0

        return make_warm_start(
            self.previous.to_previous(),
            self.seeds.flat,
            self.settings,
            ids,
            self.training_labels.compute_digests(),
            is_in_use,
        )

    def build_seed_features(self, encoded: EncodedCollection | None) -> SeedFeatures:
        """Locate the flat clusters' seeds in the sample that is learned from."""
        labels = self.sample_labels.flatten(self.seeds)
        return build_seed_features(
            self.features, self.seeds.flat, self.constraints, labels, encoded
        )

    def fit_subclusters(self, flat: Assignment) -> SubclusterClassifier:
        """Fit the classifier that shares each parent's documents among its subclusters."""
        return fit_subcluster_classifier(
            self.features,
            self.seeds,
            flat,
            labels=self.sample_labels.values,
            pretrained=self.settings.encoder != "lsa",
        )

    def encode_for_network(self) -> EncodedCollection | None:
        """Return the network's input vectors, or None where the guided method's own LSA is all.

        STM has no network, and gets none either.
        """
        if self.settings.method == "stm":
            return None
        if self.settings.is_guided and resolve_encoder_name(self.settings, self.features) == "lsa":
            return None
        return encode_collection(self.features, self.settings, self.cache, self.on_progress)

    def encode_for_mentions(self) -> EncodedCollection:
        """Return the document vectors in which mentions are found."""
        return encode_for_mentions(self.features, self.settings, self.cache, self.on_progress)

    def require_clusters(self) -> None:
        """Raise SD2CError if the user has not named any cluster."""
        if not self.seeds.clusters:
            raise SD2CError("There are no clusters yet. Add one, with a few seed words.")
