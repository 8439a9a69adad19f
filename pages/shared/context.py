"""Tell a page which collection, seed set, run and row filter its user has chosen.

A workspace is a folder of collections (tables of texts). A collection has seed sets (ways of
clustering it), and a `Study` reads and edits one seed set and its runs (stored trainings). The
browser tab remembers only which of them are chosen. Their content is always read from disk.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import streamlit as st

from pages.shared.tab import TabState
from sd2c_core.base import SD2CError, get_parser, is_loopback
from sd2c_core.counting import RowFilter
from sd2c_core.workspace import Collection, JobQueue, Jobs, RunView, Study, Workspace, list_studies

_ADDRESS_PARAMETER = "view"
_UNAVAILABLE_KEY = "unavailable choices"


def is_local_server() -> bool:
    """Return whether only this machine can reach the app, so that local paths are safe to open."""
    hosts = [st.get_option("server.address"), *st.get_option("server.allowedHosts")]
    return all(map(is_loopback, hosts))


def stop_with_link(message: str, page: str, label: str) -> NoReturn:
    """Stop drawing the page, with a message and a link to the page where the user should go."""
    st.info(message)
    st.page_link(page, label=label, icon=":material/arrow_forward:")
    st.stop()


@dataclass(frozen=True)
class _AddressState:
    """An _AddressState is what the page's URL holds, as JSON, so that a reload shows the same."""

    collection: str
    seed_set: str
    run: str
    runs_then: int
    """How many runs there were when `run` was picked."""
    row_filter: RowFilter


@dataclass
class PageContext:
    """A PageContext gives a page its user's choices. A new one is made for every rerun."""

    workspace: Workspace
    tab: TabState

    @property
    def queue(self) -> JobQueue:
        """Return the queue of the workspace's background jobs."""
        return JobQueue(self.workspace)

    def switch_to(self, **ids: str) -> None:
        """Choose another `collection` or `seed_set`, or both, for this tab and for new ones."""
        # The last collection's seed set must not be remembered, or a reload could return to it.
        ids = {"seed_set": "", **ids}
        self.tab.values.update(ids.items())
        self.tab.values.pop(_UNAVAILABLE_KEY, None)
        self.workspace.save_last_used(**ids)

    @cached_property
    def collection_or_none(self) -> Collection | None:
        """Return the chosen collection, by default the newest, or None if there is none."""
        collections = {
            collection.id: collection for collection in self.workspace.list_collections()
        }
        if not collections:
            return None
        newest_first = list(reversed(collections))
        return collections[self._resolve_choice("collection", newest_first)]

    @property
    def collection(self) -> Collection:
        """Return the chosen collection, or stop the page if there is none."""
        return self.collection_or_none or stop_with_link(
            "Open a collection first.", page="app.py", label="Open a collection"
        )

    @cached_property
    def study_or_none(self) -> Study | None:
        """Return the study of the chosen seed set, by default the first that can be read."""
        if self.collection_or_none is None:
            return None
        studies = {study.id: study for study in list_studies(self.collection)}
        return studies[self._resolve_choice("seed_set", list(studies))] if studies else None

    @property
    def study(self) -> Study:
        """Return the study of the chosen seed set, or stop the page if there is none."""
        if self.study_or_none is None:
            raise SD2CError(
                f'No seed set of "{self.collection.name}" can be read. Put one back, or start a '
                "new seed set in the sidebar."
            )
        return self.study_or_none

    @property
    def unavailable_ids(self) -> set[str]:
        """Return the ids that the user had chosen, in whose place others had to be opened."""
        return self.tab.values.get(_UNAVAILABLE_KEY, set())

    @cached_property
    def jobs(self) -> Jobs:
        """Return the object that starts and finds the study's background jobs."""
        return Jobs(self.queue, self.study, allow_any_encoder=is_local_server())

    def read_documents(self) -> None:
        """Load the documents' features under a spinner. They are cached after the first time."""
        with st.spinner("Reading the documents…"):
            self.study.load_features()

    @cached_property
    def awaits_first_run(self) -> bool:
        """Return whether the seed set has no run yet, but a training is waiting or running."""
        return not self.run_id and self.jobs.is_training

    @cached_property
    def run_id(self) -> str:
        """Return the id of the run to show, or "" if the seed set has no run.

        That is the newest run, unless the user has picked another since the newest was made.
        """
        history = self.study.history
        picked_id, n_runs_when_picked = self.tab.values.get(("run", self.study.id), ("", 0))
        is_still_picked = history.has_run(picked_id) and n_runs_when_picked == len(history.records)
        return picked_id if is_still_picked else history.newest_id

    def pick_run(self, run_id: str) -> None:
        """Show this run until a new one is trained."""
        self.tab.values["run", self.study.id] = run_id, len(self.study.history.records)

    @cached_property
    def run_view(self) -> RunView:
        """Return the run to show, counted under the row filter, or stop the page without one."""
        if not self.run_id:
            stop_with_link("There is no result yet.", page="pages/train.py", label="Train")
        self._save_to_address()
        return RunView.from_study(self.study, self.run_id, self.row_filter)

    @property
    def column_filter(self) -> RowFilter:
        """Return the filter on columns' values, which holds for every run of the collection."""
        values_by_column = self.tab.values.get(("where", self.collection.id), {})
        return RowFilter(
            {column: tuple(values) for column, values in values_by_column.items() if values}
        )

    @property
    def row_filter(self) -> RowFilter:
        """Return the column filter together with the filter on the margin over the runner-up.

        A margin means something in one run only, so each run has a margin filter of its own.
        """
        margin_range = self.tab.values.get(("margin", self.run_id))
        return RowFilter(self.column_filter.where, margin_range)

    def clear_filter(self) -> None:
        """Remove the filters on columns and on the margin."""
        self.tab.values.pop(("where", self.collection.id), None)
        self.tab.values.pop(("margin", self.run_id), None)

    def restore_from_address(self) -> None:
        """Take the run and the filter from the URL, since a reload starts a new `TabState`."""
        with suppress(KeyError, ValueError):
            state = get_parser(_AddressState).validate_json(st.query_params[_ADDRESS_PARAMETER])
            self.tab.values |= {"collection": state.collection, "seed_set": state.seed_set}
            self.tab.values["run", state.seed_set] = state.run, state.runs_then
            self.tab.values["where", state.collection] = {
                column: list(values) for column, values in state.row_filter.where.items()
            }
            self.tab.values["margin", state.run] = state.row_filter.margin

    def _save_to_address(self) -> None:
        """Put the run and the filter in the URL, unless this is the newest run with no filter."""
        history = self.study.history
        if not self.row_filter and self.run_id == history.newest_id:
            st.query_params.pop(_ADDRESS_PARAMETER, None)
            return
        state = _AddressState(
            collection=self.collection.id,
            seed_set=self.study.id,
            run=self.run_id,
            runs_then=len(history.records),
            row_filter=self.row_filter,
        )
        text = get_parser(_AddressState).dump_json(state).decode()
        if text != st.query_params.get(_ADDRESS_PARAMETER):
            st.query_params[_ADDRESS_PARAMETER] = text

    def _resolve_choice(self, kind: str, ids: list[str]) -> str:
        """Return the id of the chosen "collection" or "seed_set", or else the first of `ids`.

        Each tab has its own choice, and a new tab starts where the last one left off.
        """
        chosen_id = self.tab.values.get(kind) or self.workspace.read_last_used().get(kind)
        if chosen_id and chosen_id not in ids:
            self.tab.values[_UNAVAILABLE_KEY] = self.unavailable_ids | {chosen_id}
        self.tab.values[kind] = chosen_id if chosen_id in ids else ids[0]
        return self.tab.values[kind]
