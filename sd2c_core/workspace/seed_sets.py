"""One way to sort a collection: its seeds and settings with their history, and its answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sd2c_core.base.settings import Settings
from sd2c_core.findings.story import Story
from sd2c_core.seeds.answers import Answers
from sd2c_core.seeds.check import Check
from sd2c_core.seeds.clusters import Cluster, Seeds

UNDO_STEPS = 50


@dataclass(frozen=True)
class Step:
    """All that Undo takes back."""

    seeds: Seeds = Seeds()
    settings: Settings = Settings()
    """Their text settings are unused: those belong to the collection."""
    restored_run: str = ""
    """The next run's parent, where that is not the newest run."""


@dataclass(frozen=True)
class SeedSet:
    name: str
    history: tuple[Step, ...] = (Step(),)
    position: int = 0
    answers: Mapping[int, int] = field(default_factory=dict)
    """Format 1's spot check: from a document's id to the key of the one cluster that was chosen."""
    counts_mentions: bool | None = None
    """None follows the kind of the collection."""
    taught: Answers = Answers()
    check: Check = Check()
    refused: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """Offered words, by the cluster's key."""
    story: Story = Story()

    def refused_by(self, cluster: Cluster) -> list[str]:
        return [word for key in cluster.keys for word in self.refused.get(key, ())]

    @property
    def step(self) -> Step:
        """A key that an undone step gave out stays used: a run may know it."""
        step = self.history[self.position]
        used = max(other.seeds.keys_used for other in self.history)
        return replace(step, seeds=replace(step.seeds, keys_used=used))

    def after(self, step: Step) -> "SeedSet":
        if step == self.step:
            return self
        used = max(step.seeds.keys_used, self.step.seeds.keys_used)
        step = replace(step, seeds=replace(step.seeds, keys_used=used))
        history = (*self.history[: self.position + 1], step)[-UNDO_STEPS:]
        return replace(self, history=history, position=len(history) - 1)

    def stepped(self, steps: int) -> "SeedSet":
        return replace(self, position=min(max(self.position + steps, 0), len(self.history) - 1))

    def trained_from(self, restored_run: str) -> "SeedSet":
        """Once a run has been made from the restored one, the newest is the parent again."""
        history = tuple(
            replace(step, restored_run="") if step.restored_run == restored_run else step
            for step in self.history
        )
        return replace(self, history=history)
