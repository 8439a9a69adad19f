"""List the runs (finished trainings) of one seed set, and name and describe them for the user.

A *seed set* is one saved list of clusters with their keywords. A new run *builds on* a previous
one: it warm-starts from that result. Runs are numbered in the order of their making. A deleted run
leaves its record behind, so the others keep their numbers. A run with a damaged file is *lost*:
it is never shown or built on, and it keeps its number too.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from sd2c_core.base.unreadable import find_read_error
from sd2c_core.counting import list_input_changes
from sd2c_core.models import Run
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.storage.runs import RunRecord


@dataclass(frozen=True)
class RunHistory:
    """A RunHistory is a snapshot of the runs of one seed set."""

    collection: Collection
    seed_set: str
    """The id of the seed set."""
    all_records: dict[str, RunRecord]
    """The records that can be read of all the collection's runs, by their ids, oldest first."""

    @classmethod
    def from_collection(cls, collection: Collection, seed_set: str) -> "RunHistory":
        """Read the history of the seed set whose id is `seed_set`."""
        return cls(collection, seed_set, collection.load_run_records())

    @cached_property
    def records(self) -> dict[str, RunRecord]:
        """Return this seed set's records by their ids, oldest first, with the deleted runs' too."""
        records = self.all_records.items()
        return {run_id: record for run_id, record in records if record.seed_set == self.seed_set}

    def has_run(self, run_id: str) -> bool:
        """Return whether a run is in this history, and is neither deleted nor lost."""
        record = self.records.get(run_id)
        if record is None or record.deleted:
            return False
        return not find_read_error(self.collection.check_run, run_id)

    @property
    def ids(self) -> list[str]:
        """Return the ids of the runs that are neither deleted nor lost, oldest first."""
        return list(filter(self.has_run, self.records))

    @property
    def newest_id(self) -> str:
        """Return the id of the newest of those runs, or "" if there is none."""
        return next(filter(self.has_run, reversed(self.records)), "")

    def load_run(self, run_id: str) -> Run | None:
        """Return a run as it was saved, or None if it is deleted, lost or not in this history."""
        return self.collection.load_run(run_id) if self.has_run(run_id) else None

    def find_previous_id(self, restored_run: str) -> str:
        """Return the id of the run that the next training will build on.

        That is `restored_run`, an older run that the user went back to, if there is one and it
        still exists. Otherwise it is the newest.
        """
        return restored_run if self.has_run(restored_run) else self.newest_id

    def find_lost_previous_id(self, restored_run: str) -> str:
        """Return the id of a lost run that the next training may have been meant to build on.

        It is "" if there is none.
        """
        candidates = [run_id for run_id, record in self.records.items() if not record.deleted]
        candidates += self._unrecorded_runs
        meant_id = restored_run if restored_run in candidates else max(candidates, default="")
        return "" if self.has_run(meant_id) else meant_id

    def load_previous_run(self, restored_run: str) -> Run | None:
        """Return the run that the next training will build on, or None if there is no run."""
        return self.load_run(self.find_previous_id(restored_run))

    def is_own(self, run_id: str) -> bool:
        """Return whether a run, which may be deleted or lost, is known to be this seed set's."""
        return run_id in self._numbered_ids

    def get_name(self, run_id: str) -> str:
        """Return a run's name, such as "Run 3", or "A run" if it may be another seed set's."""
        return f"Run {self._numbered_ids.index(run_id) + 1}" if self.is_own(run_id) else "A run"

    def format_title(self, run_id: str) -> str:
        """Return a run's name and time, such as "Run 3, 05 Mar 14:20"."""
        name = self.get_name(run_id)
        created = datetime.fromisoformat(self.records[run_id].created)
        return f"{name}, {created:%d %b %H:%M}"

    def list_titles(self) -> dict[str, str]:
        """Return the title of each run that can be shown, by its id, newest first."""
        return {run_id: self.format_title(run_id) for run_id in reversed(self.ids)}

    def describe_origin(self, run_id: str) -> str:
        """Say which run this one built on, and what the user had changed in between."""
        record = self.records[run_id]
        if record.applied:
            return "Sorted by a saved model"
        previous_id = record.parent
        if not previous_id:
            is_first = run_id == self._numbered_ids[0]
            return "First run" if is_first else "Started afresh"
        if previous_id not in self.records:
            is_lost = self.is_own(previous_id)
            return f"From {self.get_name(previous_id)} (lost)" if is_lost else "From a deleted run"
        previous = self.records[previous_id]
        changes = "; ".join(list_input_changes(previous.inputs, record.inputs)) or "no changes"
        deleted_mark = " (deleted)" if previous.deleted else ""
        return f"From {self.get_name(previous_id)}{deleted_mark}: {changes}"

    @cached_property
    def _numbered_ids(self) -> list[str]:
        own_unrecorded = (run_id for run_id, is_own in self._unrecorded_runs.items() if is_own)
        return sorted([*self.records, *own_unrecorded])

    @cached_property
    def _unrecorded_runs(self) -> dict[str, bool]:
        """Return the runs without a readable record that may be this seed set's, and which must be.

        Only the record names a run's seed set. But that is also the seed set of any run that built
        on it, and in any case one that is older than the run.
        """
        owner_of_parent = {record.parent: record.seed_set for record in self.all_records.values()}
        is_own_by_id = {}
        for run_id in set(self.collection.list_run_ids()) - self.all_records.keys():
            if not find_read_error(self.collection.check_run, run_id):
                continue  # It has been saved since the records were read.
            older = [id_ for id_ in self.collection.list_seed_set_ids() if id_ < run_id]
            owners = [owner_of_parent[run_id]] if run_id in owner_of_parent else older
            if self.seed_set in owners:
                is_own_by_id[run_id] = len(owners) == 1
        return is_own_by_id
