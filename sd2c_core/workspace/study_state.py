"""Read the current state of a study: its seeds, settings, runs and preview.

A study is one collection of texts with one of its seed sets (the user's clusters, seed words,
settings and labels). A run is one finished training. This class only reads; its subclass `Study`
adds the edits.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

from sd2c_core.base.errors import SD2CError, quote_names
from sd2c_core.base.lazy import LazyMapping
from sd2c_core.base.settings import Settings
from sd2c_core.counting import list_input_changes
from sd2c_core.features import Features
from sd2c_core.inspection import Preview, build_seed_reports, make_preview, preview_seeds_only
from sd2c_core.labels import LabelRecord, TrainingLabels
from sd2c_core.mentions import ActiveLearner
from sd2c_core.models import Run, RunInputs, apply_learner, make_learner
from sd2c_core.pipeline import ClusteringTask, can_carry_over, carry_proba_over
from sd2c_core.seeds import Seeds, add_seed_symbols
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.history import RunHistory
from sd2c_core.workspace.storage.seed_sets import SeedSet


@dataclass(frozen=True)
class StudyState:
    """A StudyState reads what is stored at every access, so it also sees other tabs' edits."""

    collection: Collection
    id: str
    """The id of the seed set."""

    @property
    def seed_set(self) -> SeedSet:
        """Return the seed set's whole stored record."""
        return self.collection.load_seed_set(self.id)

    @property
    def labels(self) -> LabelRecord:
        """Return all labels. Unlike `seed_set.labels`, it has language models' logged replies."""
        return self.collection.load_labels(self.id)

    @property
    def seeds(self) -> Seeds:
        """Return the user's current clusters, with their seed words."""
        return self.seed_set.current_step.seeds

    @property
    def settings(self) -> Settings:
        """Return the seed set's training settings, joined with the collection's text settings.

        Symbols that the user gave as seeds, such as emoji, are added to the text settings, so that
        a text which has nothing else is still read.
        """
        step = self.seed_set.current_step
        settings = replace(step.settings, text=self.collection.text_settings)
        return add_seed_symbols(step.seeds, settings)

    @property
    def inputs(self) -> RunInputs:
        """Return the rows, seeds and settings that a training would use now."""
        return RunInputs(self.collection.view, self.seeds, self.settings)

    @property
    def counts_mentions(self) -> bool:
        """Return whether a document counts in every cluster it mentions, not only its main one.

        Unless the user has chosen, it does so where documents tend to have several themes.
        """
        choice = self.seed_set.counts_mentions
        return self.collection.kind == "themes" if choice is None else choice

    @property
    def earlier_encoder(self) -> str:
        """Return the encoder that was chosen before the current one, or "auto" if none was."""
        seed_set = self.seed_set
        for step in reversed(seed_set.history[: seed_set.position + 1]):
            if step.settings.encoder != self.settings.encoder:
                return step.settings.encoder
        return "auto"

    def load_features(self) -> Features:
        """Return the collection's features under the current settings."""
        return self.collection.load_features(text_settings=self.settings.text)

    # Runs

    @property
    def history(self) -> RunHistory:
        """Return the list of this seed set's runs."""
        return RunHistory.from_collection(self.collection, self.id)

    @property
    def previous_run(self) -> Run | None:
        """Return the run that the next training builds on, which is also what locks refer to."""
        return self.load_previous_run(self.seeds, self.seed_set.current_step.restored_run)

    @property
    def previous_run_id(self) -> str:
        """Return the id of `previous_run` without loading it, or "" if there is none."""
        return self.history.find_previous_id(self.seed_set.current_step.restored_run)

    def load_previous_run(self, seeds: Seeds, restored_run: str) -> Run | None:
        """Return the run that a training with these seeds builds on: the restored or the newest.

        A locked cluster keeps the documents that the user saw in it, and they saw it with their
        training labels applied. So the labels are applied if any cluster is locked.
        """
        history = self.history
        if seeds.locked_clusters and history.find_lost_previous_id(restored_run):
            # An older run would lock other documents than those that the user saw.
            names = quote_names(cluster.name for cluster in seeds.locked_clusters)
            raise SD2CError(
                f"The run that holds the locked documents of {names} cannot be read. "
                "Put its file back, or unlock that."
            )
        previous = history.load_previous_run(restored_run)
        if previous is None or not seeds.locked_clusters:
            return previous
        labelled = self.load_run(previous.id)
        if labelled.model.teaching is None or previous.assignment.proba is None:
            return labelled
        # The labels have replaced these documents' probabilities, which the next run needs too.
        ids = labelled.model.teaching.ids
        return replace(labelled, held_out=carry_proba_over(previous, previous, ids))

    def load_run(self, run_id: str, labels: LabelRecord | None = None) -> Run:
        """Return a run as the user sees it: with all labels so far, and today's numbers.

        A caller that has read the labels already passes them, since another tab may add more.
        """
        labels = self.labels if labels is None else labels
        saved_run = self.collection.load_run(run_id).adopt_numbers(self.seeds)
        return apply_learner(saved_run, self.get_learner(run_id), labels)

    def get_learner(self, run_id: str) -> ActiveLearner:
        """Return the active learner that adjusts a saved run to the user's training labels."""
        return _make_cached_learner(self.collection, run_id)

    def list_changes_since(self, run: Run) -> list[str]:
        """Describe how the inputs have changed since a run. It is up to date if there are none."""
        run_settings = run.settings
        if run.applied:
            # A model from another collection brings its own text settings, which is no change.
            run_settings = replace(run_settings, text=self.settings.text)
        return list_input_changes(RunInputs(run.view, run.seeds, run_settings), self.inputs)

    def has_unlearned_labels(self, run: Run) -> bool:
        """Return whether labels have changed since a run, so that training again would learn more.

        The labels themselves count in the run already. Only the guided method learns from them.
        """
        labels = TrainingLabels.from_record(self.seed_set.labels, run.seeds)
        return run.settings.is_guided and labels.compute_digests() != run.label_digests

    def can_lock(self, key: int) -> bool:
        """Return whether the cluster with this key can be locked to its current documents.

        The previous run must have the cluster, with all that has been merged into it. It must be
        a flat cluster in both: one that documents are assigned to directly, unlike a subcluster
        or a parent that only adds up its children.
        """
        if self.history.find_lost_previous_id(self.seed_set.current_step.restored_run):
            return False
        seeds, previous = self.seeds, self.previous_run
        absorbed_keys = seeds.get_cluster(key).absorbed
        if previous is None or seeds.position_by_key[key] not in seeds.flat_positions:
            return False
        trained = (previous.seeds.clusters[position] for position in previous.seeds.flat_positions)
        return any(cluster.key == key and cluster.absorbed == absorbed_keys for cluster in trained)

    # Previews

    def make_preview(self, inputs: RunInputs | None = None) -> Preview:
        """Estimate, without training, the result of `inputs`, or else of the current inputs."""
        inputs = inputs or self.inputs
        features = self.collection.load_features(inputs.view, inputs.settings.text)
        previous = self.previous_run
        task = ClusteringTask(
            features,
            inputs.seeds,
            inputs.settings,
            previous=previous,
            cache=self.collection.cache,
            labels=self.labels,
        )
        if previous and can_carry_over(previous, task):
            run, run_name = self.load_run(previous.id), self.history.get_name(previous.id)
            preview = make_preview(task, self.counts_mentions, current_run=run, run_name=run_name)
        else:
            preview = make_preview(task, self.counts_mentions)
        return self._drop_refused_words(preview, inputs.seeds)

    def preview_seed_matches(self, inputs: RunInputs) -> Preview:
        """Make a quicker preview that only finds the seed words, and assigns no other document."""
        features = self.collection.load_features(inputs.view, inputs.settings.text)
        preview = preview_seeds_only(features, inputs.seeds, by_mentions=self.counts_mentions)
        return self._drop_refused_words(preview, inputs.seeds)

    def count_seed_words(self, inputs: RunInputs) -> Preview:
        """Make the quickest preview, which only reports on each seed and suggests no words."""
        features = self.collection.load_features(inputs.view, inputs.settings.text)
        reports = build_seed_reports(features, inputs.seeds, None, self.counts_mentions)
        return Preview(reports, suggestions={name: [] for name in reports})

    def _drop_refused_words(self, preview: Preview, seeds: Seeds) -> Preview:
        """Remove from a preview's suggested seed words those that the user has turned down."""
        seed_set = self.seed_set

        def filter_suggestions() -> dict[str, list[str]]:
            suggestions = {}
            for cluster in seeds.clusters:
                refused = seed_set.list_refused_words(cluster)
                words = preview.suggestions[cluster.name]
                suggestions[cluster.name] = [word for word in words if word not in refused]
            return suggestions

        return replace(preview, suggestions=LazyMapping(filter_suggestions))


@lru_cache(maxsize=3)
def _make_cached_learner(collection: Collection, run_id: str) -> ActiveLearner:
    run = collection.load_run(run_id)
    return make_learner(run, lambda: collection.load_run_features(run), collection.cache)
