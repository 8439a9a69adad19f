"""One way to sort a collection: its seeds with their undo history, settings and spot check."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sd2c_core.base.settings import Settings
from sd2c_core.seeds.clusters import Seeds

UNDO_STEPS = 50


@dataclass(frozen=True)
class SeedSet:
    id: str
    name: str
    history: tuple[Seeds, ...] = (Seeds(),)
    position: int = 0
    settings: Settings = field(default_factory=Settings)
    answers: Mapping[int, int] = field(default_factory=dict)
    """The spot check: from a document's id to the key of the cluster that the user chose."""
    restored_run: str = ""
    """The next run's parent, where that is not the newest run."""

    @property
    def seeds(self) -> Seeds:
        return self.history[self.position]

    def edited(self, seeds: Seeds) -> "SeedSet":
        if seeds == self.seeds:
            return self
        history = (*self.history[: self.position + 1], seeds)[-UNDO_STEPS:]
        return replace(self, history=history, position=len(history) - 1)

    def stepped(self, steps: int) -> "SeedSet":
        return replace(self, position=min(max(self.position + steps, 0), len(self.history) - 1))

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "history": [seeds.to_json() for seeds in self.history],
            "position": self.position,
            "settings": self.settings.non_defaults(),
            "answers": {f"{id_:016x}": key for id_, key in self.answers.items()},
            "restored_run": self.restored_run,
        }

    @classmethod
    def from_json(cls, id_: str, stored: Mapping[str, Any]) -> "SeedSet":
        history = tuple(map(Seeds.from_json, stored["history"]))
        answers = {int(document, 16): key for document, key in stored["answers"].items()}
        settings = Settings().changed(stored["settings"])
        return cls(
            id_,
            stored["name"],
            history,
            stored["position"],
            settings,
            answers,
            stored["restored_run"],
        )
