"""Define the stored record of a seed set, with the one history that Undo and Redo walk through.

A seed set is one way to cluster a collection, such as by topic or by sentiment: the user's clusters
with their seed words, the training settings, and the labels given so far. Edits to the first two
are kept as snapshots, and labels as a list of actions; each snapshot knows its place in that list.
The records are immutable, so each method returns a changed copy. Their fields are stored keys.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from sd2c_core.base.settings import Settings
from sd2c_core.findings import ReportOptions
from sd2c_core.labels import LabelAction, LabelRecord
from sd2c_core.seeds import Cluster, Seeds, join_histories

MAX_UNDO_STEPS = 50
"""This limits the snapshots. The label actions since the oldest snapshot can all be undone."""


@dataclass(frozen=True)
class UndoStep:
    """An UndoStep is a snapshot of everything but the labels that Undo can take back."""

    seeds: Seeds = Seeds()
    settings: Settings = Settings()
    """The training settings. Their `text` part is unused, since the collection has its own."""
    restored_run: str = ""
    """The id of an older run that the next training starts from. Blank means the newest run."""
    refused: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """By a cluster's key: the suggested seed words that the user turned down."""
    actions: tuple[int, int] = field(default=(0, 0), compare=False)
    """The number of label actions before and after this edit, which may have given labels too."""


@dataclass(frozen=True)
class SeedSet:
    """A SeedSet holds the history of the user's edits and labels, and the choices outside it."""

    name: str
    history: tuple[UndoStep, ...] = (UndoStep(),)
    """The snapshots, oldest first."""
    position: int = 0
    """The index of the current snapshot. Those after it have been undone."""
    actions: tuple[LabelAction, ...] = ()
    """The label actions, oldest first."""
    n_actions: int = 0
    """How many of those are in force. The others have been undone."""
    counts_mentions: bool | None = None
    """Whether a document counts in every cluster that it mentions, or only in its main one.

    None follows the kind of the collection.
    """
    story: ReportOptions = ReportOptions()
    """The user's choices for the report and the slides."""

    @cached_property
    def labels(self) -> LabelRecord:
        """Return the record of labels, without the actions that were undone."""
        return LabelRecord(self.actions[: self.n_actions])

    @cached_property
    def current_step(self) -> UndoStep:
        """Return the snapshot that is in force.

        New clusters get their keys (permanent ids) from the counter `keys_used`. Undo must not
        turn that back, because a run may know a cluster that an undone step added. For the same
        reason it forgets no number that a cluster has had.
        """
        step = self.history[self.position]
        keys_used = max(other.seeds.keys_used for other in self.history)
        numbers = join_histories(other.seeds.number_history for other in (*self.history, step))
        return replace(step, seeds=replace(step.seeds, keys_used=keys_used, number_history=numbers))

    def inherit_masks(self, others: list["SeedSet"]) -> "SeedSet":
        """Return the seed set with the names that others of the same texts mask in a briefing."""
        names = (name for seed_set in (self, *others) for name in seed_set.story.blanked)
        return replace(self, story=replace(self.story, blanked=tuple(dict.fromkeys(names))))

    def list_refused_words(self, cluster: Cluster) -> list[str]:
        """List the words turned down for a cluster, or for any that was merged into it."""
        refused = self.history[self.position].refused
        return [word for key in cluster.keys for word in refused.get(key, ())]

    def push_step(self, step: UndoStep, actions: tuple[LabelAction, ...] = ()) -> "SeedSet":
        """Add a snapshot and any label actions as one step of Undo, unless they change nothing."""
        current = self.current_step
        # Seeds are equal whatever their numbers, so those are compared apart.
        if step == current and step.seeds.numbers == current.seeds.numbers and not actions:
            return self
        keys_used = max(step.seeds.keys_used, current.seeds.keys_used)
        n_actions = self.n_actions + len(actions)
        step = replace(
            step,
            seeds=replace(step.seeds, keys_used=keys_used),
            actions=(self.n_actions, n_actions),
        )
        history = (*self.history[: self.position + 1], step)[-MAX_UNDO_STEPS:]
        return replace(
            self,
            history=history,
            position=len(history) - 1,
            actions=self.labels.actions + actions,
            n_actions=n_actions,
        )

    def push_action(self, action: LabelAction) -> "SeedSet":
        """Add a label action as one step of Undo, and drop whatever had been undone."""
        return replace(
            self,
            history=(*self.history[: self.position], self.current_step),
            actions=(*self.labels.actions, action),
            n_actions=self.n_actions + 1,
        )

    def join_steps_since(self, earlier: "SeedSet") -> "SeedSet":
        """Make one step of Undo out of all the edits and labels since an earlier state."""
        joined = earlier.push_step(self.current_step, self.labels.actions[earlier.n_actions :])
        return replace(joined, counts_mentions=self.counts_mentions, story=self.story)

    def step_back(self) -> "SeedSet":
        """Undo the last label action or edit, whichever is newer, if there is one."""
        before, after = self.history[self.position].actions
        if self.n_actions > after:
            return replace(self, n_actions=self.n_actions - 1)
        if self.position == 0:
            return self
        return replace(self, position=self.position - 1, n_actions=before)

    def step_forward(self) -> "SeedSet":
        """Redo the label action or edit that was undone last, if there is one."""
        if self.position + 1 < len(self.history):
            before, after = self.history[self.position + 1].actions
            if before == self.n_actions:
                return replace(self, position=self.position + 1, n_actions=after)
        return replace(self, n_actions=min(self.n_actions + 1, len(self.actions)))

    def clear_restored_run(self, restored_run: str) -> "SeedSet":
        """Forget in every snapshot that this run was restored.

        Once a run has been trained from the restored one, the next builds on the newest again.
        """
        history = tuple(
            replace(step, restored_run="") if step.restored_run == restored_run else step
            for step in self.history
        )
        return replace(self, history=history)
