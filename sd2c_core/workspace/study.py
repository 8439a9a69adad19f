"""Edit a study: its clusters, seed words and settings, with Undo and Redo.

A study is one collection of texts with one of its seed sets. Each edit names a change ("add this
word to that cluster") and is applied to what is stored, under a file lock. It never writes back
what a page last drew, so no edit overwrites one from another browser tab.

A cluster's `key` is its permanent id. A locked cluster keeps the documents that it has in the
previous run (the one that the next training builds on), so edits that could not affect it raise.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from sd2c_core.assignment import find_ids
from sd2c_core.base.errors import RemovedError, SD2CError, include_if, pluralise, quote_names
from sd2c_core.base.settings import Settings, parse_setting
from sd2c_core.counting import list_seed_changes, list_setting_changes
from sd2c_core.seeds import Cluster, Seeds, find_excluded_seeds
from sd2c_core.suggestions import CollectionKind
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.storage.list_edits import merge_list_edit
from sd2c_core.workspace.storage.runs import delete_run
from sd2c_core.workspace.storage.seed_sets import SeedSet, UndoStep
from sd2c_core.workspace.study_state import StudyState

LockPolicy = Literal["ask", "keep", "replace"]
"""What to do about locked clusters. "ask" raises `WouldUnlockError`, so that a page can ask."""


class WouldUnlockError(SD2CError):
    """The action would undo a lock, and the user has not been asked."""


@dataclass(frozen=True)
class Study(StudyState):
    """A Study makes every edit to a seed set. It inherits the ways of reading one."""

    # Clusters

    def edit_seeds(self, edit: Callable[[Seeds], Seeds]) -> None:
        """Replace the stored seeds by what `edit` makes of them, as one step of Undo."""
        self._push_step(lambda step: replace(step, seeds=edit(step.seeds)))

    def add_cluster(self, name: str, words: tuple[str, ...]) -> None:
        """Add a cluster. Without a name, it is named after its first seed word."""
        first_word = words[0] if words else ""
        name = name.strip() or first_word.capitalize()
        if not name:
            raise SD2CError("Give the cluster a name, or a seed word.")
        self.edit_seeds(lambda seeds: seeds.add_cluster(name, words))

    def rename_cluster(self, key: int, name: str) -> None:
        """Give a cluster a name that no other has."""
        self.edit_seeds(lambda seeds: seeds.edit_cluster(key, name=name))

    def set_note(self, key: int, note: str) -> None:
        """Set the user's description of a cluster."""
        self.edit_seeds(lambda seeds: seeds.edit_cluster(key, note=note))

    def set_number(self, key: int, typed_number: str) -> None:
        """Give a cluster a number that no other has. No run goes out of date by that."""
        self.edit_seeds(lambda seeds: seeds.set_number(key, typed_number))

    def edit_words(self, key: int, before: tuple[str, ...], after: tuple[str, ...]) -> None:
        """Add the seed words that only `after` has, and drop those that only `before` has."""
        self._change_words(key, lambda words: merge_list_edit(words, before, after))

    def add_word(self, key: int, word: str) -> None:
        """Append a seed word to a cluster."""
        self._change_words(key, lambda words: (*words, word))

    def replace_word(self, key: int, old: str, new: str) -> None:
        """Put the seed word `new` in the place of `old`, or at the end if `old` is gone."""

        def substitute(words: tuple[str, ...]) -> tuple[str, ...]:
            replaced = [new if word == old else word for word in words]
            # A cluster keeps only the first of repeated words, so this adds no duplicate.
            return (*replaced, new)

        self._change_words(key, substitute)

    def set_strictness(self, key: int, strictness: float) -> None:
        """Set how much a cluster takes in: from 0, anything related, to 1, only its seed words."""
        validated = parse_setting("strictness", strictness)

        def edit(seeds: Seeds) -> Seeds:
            require_unlocked(seeds, key)
            return seeds.edit_cluster(key, strictness=validated)

        self.edit_seeds(edit)

    def set_lock(self, key: int, locked: bool) -> None:
        """Lock a cluster to the documents that it has in the previous run, or unlock it."""

        def edit(seeds: Seeds) -> Seeds:
            if locked and not self.can_lock(key):
                name = seeds.get_cluster(key).name
                raise SD2CError(f'Train first: the last run does not have "{name}" as it is now.')
            readers = tuple(self.seed_set.labels.readers) if locked else ()
            return seeds.edit_cluster(key, locked=locked, locked_with=readers)

        self.edit_seeds(edit)

    def unlock_all(self) -> None:
        """Unlock every cluster, as one step of Undo."""
        with self.as_one_step():
            for cluster in self.seeds.locked_clusters:
                self.set_lock(cluster.key, locked=False)

    def remove_cluster(self, key: int) -> None:
        """Remove a cluster, unless it is locked."""

        def edit(seeds: Seeds) -> Seeds:
            require_unlocked(seeds, key)
            return seeds.remove_cluster(key)

        self.edit_seeds(edit)

    def merge_clusters(self, key: int, into: int) -> None:
        """Merge the cluster `key` into `into`, unless one excludes a seed word of the other."""
        text_settings = self.load_features().documents.settings

        def edit(seeds: Seeds) -> Seeds:
            source, target = require_unlocked(seeds, key), require_unlocked(seeds, into)
            if key == into:
                raise SD2CError("Choose another cluster to merge into.")
            for cluster, other in ((source, target), (target, source)):
                if excluded := find_excluded_seeds(cluster, other, text_settings):
                    raise SD2CError(
                        f'"{other.name}" excludes {quote_names(excluded)}, a seed of '
                        f'"{cluster.name}", so those documents could not join. '
                        "Remove the exclusion first."
                    )
            # A no to one of the two must not hide a document that belongs to the other.
            reopened = self._find_reopened(source, target) + self._find_reopened(target, source)
            return seeds.merge_clusters(key, into, reopened)

        self.edit_seeds(edit)

    def set_parent(self, key: int, parent: str) -> None:
        """Put a cluster under the parent with this name, or under none if the name is blank.

        A new name makes a roll-up parent, which has no seeds and only adds up its children.
        """

        def edit(seeds: Seeds) -> Seeds:
            child = require_unlocked(seeds, key)
            existing = {cluster.name: cluster for cluster in seeds.flat.clusters}.get(parent)
            if existing is None or seeds.position_by_key[existing.key] in seeds.children:
                return seeds.edit_cluster(key, parent=parent)
            # The named cluster has seeds and no children, and an only child would get all of its
            # documents. So the two become siblings under a new roll-up parent.
            joint_name = seeds.make_unused_name(f"{existing.name} & {child.name}")
            seeds = seeds.edit_cluster(existing.key, parent=joint_name)
            return seeds.edit_cluster(key, parent=joint_name)

        self.edit_seeds(edit)

    def add_clusters(self, new: Seeds) -> None:
        """Add clusters, as `join_clusters` does."""
        self.edit_seeds(lambda seeds: join_clusters(seeds, new))

    def replace_clusters(self, new: Seeds, on_locked: LockPolicy = "ask") -> None:
        """Replace all clusters by `new` ones. With `on_locked="keep"`, the locked ones stay."""

        def edit(seeds: Seeds) -> Seeds:
            _require_consent_to_unlock(seeds, on_locked)
            return seeds.replace_clusters(new, keep_locked=on_locked == "keep")

        self.edit_seeds(edit)

    def refuse_words(self, key: int, words: tuple[str, ...]) -> None:
        """Remember that the user turned these suggested seed words down for a cluster."""

        def refuse(step: UndoStep) -> UndoStep:
            refused = tuple(dict.fromkeys([*step.refused.get(key, ()), *words]))
            return replace(step, refused={**step.refused, key: refused}) if words else step

        self._push_step(refuse)

    # Settings

    def update_settings(self, **changes: Any) -> None:
        """Validate and store changes to the training settings, as one step of Undo."""
        self._push_step(lambda step: replace(step, settings=step.settings.apply_changes(changes)))

    def reset_training_settings(self) -> None:
        """Go back to the default settings.

        The number of unseeded clusters (`other`) and the strictness belong to the seeds, and stay.
        """

        def reset(step: UndoStep) -> UndoStep:
            settings = Settings(other=step.settings.other, strictness=step.settings.strictness)
            return replace(step, settings=settings)

        self._push_step(reset)

    def set_counts_mentions(self, mentions: bool) -> None:
        """Count a document in every cluster that it mentions (True), or only in its main one."""
        self._update_seed_set(lambda seed_set: replace(seed_set, counts_mentions=mentions))

    def set_kind(self, kind: CollectionKind) -> None:
        """Store whether documents have one topic or several themes, and count them to match."""
        with self.collection.hold_lock():
            self.collection.update_metadata(lambda metadata: replace(metadata, kind=kind))
            self.set_counts_mentions(mentions=kind == "themes")

    # Undo and Redo

    def undo(self) -> list[str]:
        """Take back the user's last edit or labels, and describe what that action had done."""
        return self._move_in_history(direction=-1)

    def redo(self) -> list[str]:
        """Do the last undone action again, and describe what it does."""
        return self._move_in_history(direction=1)

    def describe_step(self, direction: int) -> list[str] | None:
        """Describe the action that Undo (-1) would take back or Redo (1) do, or None if none."""
        current = self.seed_set
        if direction < 0:
            return _describe_action(earlier=current.step_back(), later=current)
        return _describe_action(earlier=current, later=current.step_forward())

    @contextmanager
    def as_one_step(self) -> Iterator[None]:
        """Join the block's edits and labels into one step of Undo, or keep none if it fails."""
        with self.collection.hold_lock():
            before = self.seed_set
            try:
                yield
            except BaseException:
                self._update_seed_set(lambda _: before)
                raise
            self._update_seed_set(lambda after: after.join_steps_since(before))

    # Runs

    def restore_run(self, run_id: str, on_locked: LockPolicy = "ask") -> None:
        """Bring back a run's clusters and settings, and make the next training build on it.

        The current labels and numbers stay. The current locks cannot, since they refer to the
        previous run, so any `on_locked` but "ask" gives them up.
        """

        def restore(step: UndoStep) -> UndoStep:
            run = self.history.load_run(run_id)
            if run is None:
                raise RemovedError("That run has been deleted.")
            has_same_locks = run.seeds.locked_clusters == step.seeds.locked_clusters
            if not has_same_locks or run_id != self.history.find_previous_id(step.restored_run):
                _require_consent_to_unlock(step.seeds, on_locked)
            seeds = replace(step.seeds, clusters=run.seeds.adopt_numbers(step.seeds).clusters)
            return replace(step, seeds=seeds, settings=run.settings, restored_run=run_id)

        self._push_step(restore)

    def delete_run(self, run_id: str) -> None:
        """Delete a run for good, unless a lock refers to it. A deleted run is no error."""
        with self.collection.hold_lock():
            step, history = self.seed_set.current_step, self.history
            locked_clusters = step.seeds.locked_clusters
            if locked_clusters and run_id == history.find_previous_id(step.restored_run):
                names = quote_names(cluster.name for cluster in locked_clusters)
                raise SD2CError(
                    f"{history.get_name(run_id)} holds the locked documents of {names}. "
                    "Unlock that first, or train again."
                )
            if history.has_run(run_id):
                delete_run(self.collection.get_run_folder(run_id))

    def _find_reopened(self, cluster: Cluster, other: Cluster) -> list[int]:
        """Return the ids of documents labelled no for `cluster` that may belong to `other`.

        They are those that mention `other` in the newest run, or all if that run lacks `other`.
        """
        labels = self.seed_set.labels.get_training_labels(cluster)
        negative_ids = [document_id for document_id, label in labels.items() if not label.value]
        if not negative_ids or not (newest_id := self.history.newest_id):
            return []
        run = self.load_run(newest_id)
        other_position = run.seeds.position_by_key.get(other.key)
        if other_position is None:
            return negative_ids
        is_in_run, documents = find_ids(np.array(negative_ids, np.uint64), run.document_ids)
        mentions_other = is_in_run & run.assignment.mentions[documents, other_position]
        return run.document_ids[documents[mentions_other]].tolist()

    def _change_words(self, key: int, change: Callable[[tuple[str, ...]], tuple[str, ...]]) -> None:
        """Replace an unlocked cluster's stored seed words by what `change` makes of them."""

        def edit(seeds: Seeds) -> Seeds:
            cluster = require_unlocked(seeds, key)
            return seeds.edit_cluster(key, words=change(cluster.words))

        self.edit_seeds(edit)

    def _move_in_history(self, direction: int) -> list[str]:
        with self.collection.hold_lock():
            changes = self.describe_step(direction) or []
            self._update_seed_set(SeedSet.step_back if direction < 0 else SeedSet.step_forward)
        return changes

    def _push_step(self, change: Callable[[UndoStep], UndoStep]) -> None:
        """Store a change to the seeds or settings as a new step, which Undo can take back."""
        self._update_seed_set(lambda seed_set: seed_set.push_step(change(seed_set.current_step)))

    def _update_seed_set(self, change: Callable[[SeedSet], SeedSet]) -> None:
        self.collection.update_seed_set(self.id, change)


def list_studies(collection: Collection) -> list[Study]:
    """List a study for each of a collection's seed sets that can be read, oldest first."""
    return [Study(collection, seed_set_id) for seed_set_id in collection.list_seed_set_ids()]


def require_unlocked(seeds: Seeds, key: int) -> Cluster:
    """Return the cluster with this key, and raise if it is locked or gone."""
    cluster = seeds.get_cluster(key)
    if cluster.locked:
        raise SD2CError(f'"{cluster.name}" is locked. Unlock it first.')
    return cluster


def join_clusters(seeds: Seeds, new: Seeds) -> Seeds:
    """Return the seeds with the clusters of `new` added, and raise if a locked one would change."""
    joined = seeds.add_clusters(new)
    for locked in seeds.locked_clusters:
        if replace(joined.get_cluster(locked.key), note=locked.note) != locked:
            require_unlocked(seeds, locked.key)
    return joined


def _describe_action(earlier: SeedSet, later: SeedSet) -> list[str] | None:
    """Describe what leads from one state of the history to the next, or None if they are one."""
    if (earlier.position, earlier.n_actions) == (later.position, later.n_actions):
        return None
    before, after = earlier.current_step, later.current_step
    # The steps' text settings are unused, so a difference in them is no change.
    settings_after = replace(after.settings, text=before.settings.text)
    changes = list_seed_changes(before.seeds, after.seeds)
    changes += _list_number_changes(before.seeds, after.seeds)
    changes += list_setting_changes(before.settings, settings_after)
    changes += include_if(before.restored_run != after.restored_run, "Restored a run")
    for cluster in after.seeds.clusters:
        n_refused = len(after.refused.get(cluster.key, ())) - len(
            before.refused.get(cluster.key, ())
        )
        changes += include_if(
            n_refused, f'"{cluster.name}": refused {pluralise(n_refused, "word")}'
        )
    changes += [action.description for action in later.actions[earlier.n_actions : later.n_actions]]
    return changes or ["Another order of words or clusters"]


def _list_number_changes(earlier: Seeds, later: Seeds) -> list[str]:
    """List the new numbers, which `list_seed_changes` leaves out because they outdate no run."""
    old_numbers = {cluster.key: cluster.number for cluster in earlier.clusters}
    return [
        f'"{cluster.name}": number {old_numbers[cluster.key]} → {cluster.number}'
        for cluster in later.clusters
        if old_numbers.get(cluster.key, cluster.number) != cluster.number
    ]


def _require_consent_to_unlock(seeds: Seeds, on_locked: LockPolicy) -> None:
    if seeds.locked_clusters and on_locked == "ask":
        names = quote_names(cluster.name for cluster in seeds.locked_clusters)
        raise WouldUnlockError(f"You have locked {names}.")
