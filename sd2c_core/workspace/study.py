"""One collection and one of its seed sets, and every action on them.

An action names a change ("add this word to that cluster") and is applied to what is stored, under
a lock. It never writes back what a page last drew, so no edit overwrites another.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from sd2c_core.analysis.changes import changes_between, seed_changes, setting_changes
from sd2c_core.analysis.previewing import Preview, make_preview, seeds_alone
from sd2c_core.analysis.topics import Kind
from sd2c_core.base.errors import Gone, SD2CError, only, quoted
from sd2c_core.base.settings import Settings, parse_setting
from sd2c_core.features.features import Features
from sd2c_core.mentions.teaching import Teacher
from sd2c_core.models.run import Inputs, Run
from sd2c_core.models.taught import taught, teacher_of
from sd2c_core.seeds.answers import changes_to
from sd2c_core.seeds.clusters import NO_CLUSTER, Cluster, Seeds
from sd2c_core.seeds.diagnosing import excluded_seeds
from sd2c_core.seeds.patterns import reading_for
from sd2c_core.sorting.labelling import find_ids
from sd2c_core.workspace.collection import Collection, edited_list
from sd2c_core.workspace.history import History
from sd2c_core.workspace.runs import delete_run
from sd2c_core.workspace.seed_sets import SeedSet, Step

OfLocked = Literal["ask", "keep", "replace"]


class WouldUnlock(SD2CError):
    """The action would undo a lock, and the user has not been asked."""


@dataclass(frozen=True)
class Study:
    collection: Collection
    id: str
    """The seed set's."""

    @property
    def seed_set(self) -> SeedSet:
        return self.collection.seed_set(self.id)

    @property
    def seeds(self) -> Seeds:
        return self.seed_set.step.seeds

    @property
    def settings(self) -> Settings:
        step = self.seed_set.step
        return reading_for(step.seeds, replace(step.settings, text=self.collection.text_settings))

    def features(self) -> Features:
        return self.collection.features(text=self.settings.text)

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.collection.view, self.seeds, self.settings)

    @property
    def history(self) -> History:
        return History.of(self.collection, self.id)

    @property
    def parent(self) -> Run | None:
        """The run that the next one builds on, and that locks refer to."""
        return self.parent_for(self.seeds, self.seed_set.step.restored_run)

    @property
    def parent_id(self) -> str:
        return self._parent_id(self.seed_set.step)

    def parent_for(self, seeds: Seeds, restored_run: str) -> Run | None:
        """A lock keeps what the user saw, and that includes what they taught."""
        parent = self.history.parent(restored_run)
        return self.run(parent.id) if parent and seeds.locked else parent

    def run(self, id_: str) -> Run:
        """With all the answers so far."""
        return taught(self.collection.run(id_), self.teacher(id_), self.seed_set.taught)

    def teacher(self, run_id: str) -> Teacher:
        return _teacher(self.collection, run_id)

    @property
    def counts_mentions(self) -> bool:
        chosen = self.seed_set.counts_mentions
        return self.collection.kind == "themes" if chosen is None else chosen

    def preview(self, inputs: Inputs | None = None) -> Preview:
        inputs = inputs or self.inputs
        features = self.collection.features(inputs.view, inputs.settings.text)
        made_from = inputs.seeds, inputs.settings, self.parent
        shown = self.counts_mentions, self.collection.cache, self.seed_set.taught
        return self._without_refused(make_preview(features, *made_from, *shown), inputs.seeds)

    def seeds_alone(self, inputs: Inputs) -> Preview:
        features = self.collection.features(inputs.view, inputs.settings.text)
        preview = seeds_alone(features, inputs.seeds, self.counts_mentions)
        return self._without_refused(preview, inputs.seeds)

    def changes_since(self, run: Run) -> list[str]:
        """Why the run is out of date, if it is. An applied model reads text in its own way."""
        then = replace(run.settings, text=self.settings.text) if run.applied else run.settings
        return changes_between(Inputs(run.view, run.seeds, then), self.inputs)

    # Clusters

    def add_cluster(self, name: str, words: tuple[str, ...]) -> None:
        name = name.strip() or "".join(words[:1]).capitalize()
        if not name:
            raise SD2CError("Give the cluster a name, or a seed word.")
        self.edit(lambda seeds: seeds.added(name, words))

    def rename(self, key: int, name: str) -> None:
        self.edit(lambda seeds: seeds.edited(key, name=name))

    def set_note(self, key: int, note: str) -> None:
        self.edit(lambda seeds: seeds.edited(key, note=note))

    def edit_words(self, key: int, before: tuple[str, ...], after: tuple[str, ...]) -> None:
        """Adds what only `after` has and drops what only `before` has. Other words stay."""

        def edited(seeds: Seeds) -> Seeds:
            return seeds.edited(key, words=edited_list(unlocked(seeds, key).words, before, after))

        self.edit(edited)

    def add_word(self, key: int, word: str) -> None:
        self.edit(lambda seeds: seeds.edited(key, words=(*unlocked(seeds, key).words, word)))

    def replace_word(self, key: int, old: str, new: str) -> None:
        def edited(seeds: Seeds) -> Seeds:
            words = (new if word == old else word for word in unlocked(seeds, key).words)
            return seeds.edited(key, words=(*words, new))

        self.edit(edited)

    def set_strictness(self, key: int, strictness: float) -> None:
        value = parse_setting("strictness", strictness)
        self.edit(lambda seeds: seeds.edited(unlocked(seeds, key).key, strictness=value))

    def set_lock(self, key: int, locked: bool) -> None:
        def edited(seeds: Seeds) -> Seeds:
            if locked and not self.can_lock(key):
                name = seeds.with_key(key).name
                raise SD2CError(f'Train first: the last run does not have "{name}" as it is now.')
            return seeds.edited(key, locked=locked)

        self.edit(edited)

    def can_lock(self, key: int) -> bool:
        """The last run must have the cluster, and all that has been merged into it."""
        seeds, parent = self.seeds, self.parent
        wanted = key, seeds.with_key(key).absorbed
        if parent is None or seeds.position_of[key] not in seeds.found_positions:
            return False
        trained = (parent.seeds.clusters[at] for at in parent.seeds.found_positions)
        return any((cluster.key, cluster.absorbed) == wanted for cluster in trained)

    def remove(self, key: int) -> None:
        self.edit(lambda seeds: seeds.removed(unlocked(seeds, key).key))

    def merge(self, key: int, into: int) -> None:
        text = self.features().documents.settings

        def merged(seeds: Seeds) -> Seeds:
            pair = unlocked(seeds, key), unlocked(seeds, into)
            if key == into:
                raise SD2CError("Choose another cluster to merge into.")
            for one, other in (pair, pair[::-1]):
                if clashing := excluded_seeds(one, other, text):
                    raise SD2CError(
                        f'"{other.name}" excludes {quoted(clashing)}, a seed of "{one.name}", so '
                        "those documents could not join. Remove the exclusion first."
                    )
            reopened = self._found_in_the_other(*pair) + self._found_in_the_other(*pair[::-1])
            return seeds.merged(key, into, reopened)

        self.edit(merged)

    def set_parent(self, key: int, parent: str) -> None:
        """By its name; a new name makes a parent that only adds up. Blank takes it out."""

        def grouped(seeds: Seeds) -> Seeds:
            own, lone = unlocked(seeds, key), {c.name: c for c in seeds.found.clusters}.get(parent)
            if lone is None or seeds.position_of[lone.key] in seeds.children:
                return seeds.edited(key, parent=parent)
            # As its only part, it would get all of that cluster's documents.
            both = seeds.unused_name(f"{lone.name} & {own.name}")
            return seeds.edited(lone.key, parent=both).edited(key, parent=both)

        self.edit(grouped)

    def replace_clusters(self, new: Seeds, of_locked: OfLocked = "ask") -> None:
        def replaced(seeds: Seeds) -> Seeds:
            _ask_about_locks(seeds, of_locked)
            return seeds.replaced_by(new, keep_locked=of_locked == "keep")

        self.edit(replaced)

    def correct(self, document_ids: Iterable[int], to: int) -> None:
        """`to` is a cluster's key, or NO_CLUSTER. An answer that says otherwise gives way."""
        ids = set(map(int, document_ids))

        def agreeing(now: SeedSet) -> SeedSet:
            right = to != NO_CLUSTER
            said = {
                one: dict.fromkeys(ids & now.taught.about(one).keys(), right)
                for one in now.step.seeds.clusters
                if to in (one.key, NO_CLUSTER)
            }
            return replace(now, taught=now.taught.changed(changes_to(said)))

        with self.collection.locked():
            self.edit(lambda seeds: seeds.corrected(sorted(ids), to))
            self._store(agreeing)

    # Settings, and the history of edits

    def set(self, **changes: Any) -> None:
        self._change(lambda step: replace(step, settings=step.settings.changed(changes)))

    def reset_training_settings(self) -> None:
        """Leftovers and strictness belong to the seeds, and stay."""

        def reset(step: Step) -> Step:
            kept = Settings(other=step.settings.other, strictness=step.settings.strictness)
            return replace(step, settings=kept)

        self._change(reset)

    @property
    def earlier_encoder(self) -> str:
        stored = self.seed_set
        used = (step.settings.encoder for step in stored.history[stored.position :: -1])
        return next((name for name in used if name != self.settings.encoder), "auto")

    def count_mentions(self, mentions: bool) -> None:
        self._store(lambda seed_set: replace(seed_set, counts_mentions=mentions))

    def set_kind(self, kind: Kind) -> None:
        with self.collection.locked():
            self.collection.change(lambda about: replace(about, kind=kind))
            self.count_mentions(kind == "themes")

    def undo(self) -> list[str]:
        """Gives the changes that it took back."""
        return self._step(-1)

    def redo(self) -> list[str]:
        return self._step(1)

    def next_step(self, direction: int) -> list[str] | None:
        """The changes that an undo (-1) would take back or a redo (1) make; None at the end."""
        now = self.seed_set
        if (then := now.stepped(direction)).position == now.position:
            return None
        earlier, later = (then.step, now.step) if direction < 0 else (now.step, then.step)
        settings = replace(later.settings, text=earlier.settings.text)
        changes = seed_changes(earlier.seeds, later.seeds)
        changes += setting_changes(earlier.settings, settings)
        changes += only(earlier.restored_run != later.restored_run, "Restored a run")
        return changes or ["Another order of words or clusters"]

    # Runs

    def restore(self, run_id: str, of_locked: OfLocked = "ask") -> None:
        """The run's clusters and settings come back, and the next run builds on it.

        Corrections stay. Locks cannot, since they refer to the last run.
        """

        def restored(step: Step) -> Step:
            if (run := self.history.run(run_id)) is None:
                raise Gone("That run has been deleted.")
            if run.seeds.locked != step.seeds.locked or run_id != self._parent_id(step):
                _ask_about_locks(step.seeds, of_locked)
            return Step(replace(step.seeds, clusters=run.seeds.clusters), run.settings, run_id)

        self._change(restored)

    def delete_run(self, run_id: str) -> None:
        with self.collection.locked():
            step, history = self.seed_set.step, self.history
            if step.seeds.locked and run_id == self._parent_id(step):
                names = quoted(cluster.name for cluster in step.seeds.locked)
                raise SD2CError(
                    f"{history.name(run_id)} holds the locked documents of {names}. "
                    "Unlock that first, or train again."
                )
            if run_id in history.ids:
                delete_run(self.collection.run_folder(run_id))

    def _without_refused(self, preview: Preview, seeds: Seeds) -> Preview:
        stored = self.seed_set
        offered = {
            one.name: [w for w in preview.suggestions[one.name] if w not in stored.refused_by(one)]
            for one in seeds.clusters
        }
        return replace(preview, suggestions=offered)

    def _found_in_the_other(self, one: Cluster, other: Cluster) -> list[int]:
        """The documents with a no for `one` that the last run has under `other`."""
        refused = [id_ for id_, said in self.seed_set.taught.about(one).items() if not said]
        if not refused or not (newest := self.history.newest):
            return []
        run = self.run(newest)
        if (at := run.seeds.position_of.get(other.key)) is None:
            return refused
        found, documents = find_ids(np.array(refused, np.uint64), run.document_ids)
        return run.document_ids[documents[found & run.assignment.mentions[documents, at]]].tolist()

    def _parent_id(self, step: Step) -> str:
        return self.history.parent_id(step.restored_run)

    def _step(self, direction: int) -> list[str]:
        with self.collection.locked():
            changes = self.next_step(direction) or []
            self._store(lambda seed_set: seed_set.stepped(direction))
        return changes

    def edit(self, edit: Callable[[Seeds], Seeds]) -> None:
        self._change(lambda step: replace(step, seeds=edit(step.seeds)))

    def _change(self, change: Callable[[Step], Step]) -> None:
        self._store(lambda seed_set: seed_set.after(change(seed_set.step)))

    def _store(self, change: Callable[[SeedSet], SeedSet]) -> None:
        self.collection.change_seed_set(self.id, change)


@lru_cache(maxsize=3)
def _teacher(collection: Collection, run_id: str) -> Teacher:
    run = collection.run(run_id)
    return teacher_of(run, lambda: collection.features_of(run), collection.cache)


def studies_of(collection: Collection) -> list[Study]:
    return [Study(collection, id_) for id_ in collection.seed_set_ids()]


def unlocked(seeds: Seeds, key: int) -> Cluster:
    cluster = seeds.with_key(key)
    if cluster.locked:
        raise SD2CError(f'"{cluster.name}" is locked. Unlock it first.')
    return cluster


def _ask_about_locks(seeds: Seeds, of_locked: OfLocked) -> None:
    if seeds.locked and of_locked == "ask":
        names = quoted(cluster.name for cluster in seeds.locked)
        raise WouldUnlock(f"You have locked {names}.")
