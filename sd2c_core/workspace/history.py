"""A seed set's runs, in order. A run keeps its number when others are deleted."""

from dataclasses import dataclass
from datetime import datetime

from sd2c_core.analysis.changes import changes_between
from sd2c_core.models.run import Run
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.runs import RunRecord


@dataclass(frozen=True)
class History:
    collection: Collection
    records: dict[str, RunRecord]
    """By id, oldest first, the deleted ones too."""

    @classmethod
    def of(cls, collection: Collection, seed_set: str) -> "History":
        records = collection.run_records().items()
        return cls(collection, {id_: one for id_, one in records if one.seed_set == seed_set})

    @property
    def ids(self) -> list[str]:
        """Of the runs that can be opened."""
        return [id_ for id_, record in self.records.items() if not record.deleted]

    @property
    def newest(self) -> str:
        return self.ids[-1] if self.ids else ""

    def run(self, id_: str) -> Run | None:
        return self.collection.run(id_) if id_ in self.ids else None

    def parent_id(self, restored_run: str) -> str:
        """Of the next run."""
        return restored_run if restored_run in self.ids else self.newest

    def parent(self, restored_run: str) -> Run | None:
        return self.run(self.parent_id(restored_run))

    def name(self, id_: str) -> str:
        return f"Run {list(self.records).index(id_) + 1}"

    def label(self, id_: str) -> str:
        return f"{self.name(id_)}, {datetime.fromisoformat(self.records[id_].created):%d %b %H:%M}"

    def labels(self) -> dict[str, str]:
        """Of the runs that can be opened, newest first."""
        return {id_: self.label(id_) for id_ in reversed(self.ids)}

    def origin(self, id_: str) -> str:
        """What the run was built on, and what had been changed."""
        record = self.records[id_]
        if record.applied:
            return "Sorted by a saved model"
        if not record.parent:
            return "First run" if id_ == next(iter(self.records)) else "Started afresh"
        if record.parent not in self.records:
            return "From a deleted run"
        parent = self.records[record.parent]
        changes = "; ".join(changes_between(parent.inputs, record.inputs)) or "no changes"
        return f"From {self.name(record.parent)}{' (deleted)' if parent.deleted else ''}: {changes}"
