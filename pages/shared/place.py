"""Where the user is: the workspace, collection, seed set and run. The truth stays on disk."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import streamlit as st

from pages.shared.tab import Tab
from sd2c_core.analysis.tally import RowFilter
from sd2c_core.base.hosts import is_loopback
from sd2c_core.base.parsing import parser_of
from sd2c_core.workspace.collection import Collection
from sd2c_core.workspace.jobs.queue import Queue
from sd2c_core.workspace.result import Result
from sd2c_core.workspace.study import Study, studies_of
from sd2c_core.workspace.work import Work
from sd2c_core.workspace.workspace import Workspace


def serves_this_machine_only() -> bool:
    hosts = [st.get_option("server.address"), *st.get_option("server.allowedHosts")]
    return all(map(is_loopback, hosts))


def stop_at(message: str, target: str, label: str) -> NoReturn:
    st.info(message)
    st.page_link(target, label=label, icon=":material/arrow_forward:")
    st.stop()


@dataclass(frozen=True)
class _View:
    collection: str
    seed_set: str
    run: str
    runs_then: int
    row_filter: RowFilter


@dataclass
class Place:
    workspace: Workspace
    tab: Tab

    @property
    def queue(self) -> Queue:
        return Queue(self.workspace)

    def go(self, **where: str) -> None:
        self.tab.kept.update(where.items())
        self.workspace.remember(**where)

    @cached_property
    def collection_or_none(self) -> Collection | None:
        collections = {one.id: one for one in self.workspace.collections()}
        return (
            collections[self._chosen("collection", list(collections)[::-1])]
            if collections
            else None
        )

    @property
    def collection(self) -> Collection:
        return self.collection_or_none or stop_at(
            "Open a collection first.", "app.py", "Open a collection"
        )

    @cached_property
    def study(self) -> Study:
        studies = {one.id: one for one in studies_of(self.collection)}
        return studies[self._chosen("seed_set", list(studies))]

    @cached_property
    def work(self) -> Work:
        return Work(self.queue, self.study, serves_this_machine_only())

    def read_documents(self) -> None:
        """They are cached, but the first time takes a while."""
        with st.spinner("Reading the documents…"):
            self.study.features()

    @cached_property
    def run_id(self) -> str:
        """The newest, unless the user picked another since that was made. Empty without a run."""
        history = self.study.history
        picked, runs_then = self.tab.kept.get(("run", self.study.id), ("", 0))
        still_picked = picked in history.ids and runs_then == len(history.records)
        return picked if still_picked else history.newest

    def pick_run(self, id_: str) -> None:
        self.tab.kept["run", self.study.id] = id_, len(self.study.history.records)

    @property
    def column_filter(self) -> RowFilter:
        where = self.tab.kept.get(("where", self.collection.id), {})
        return RowFilter({column: tuple(values) for column, values in where.items() if values})

    @property
    def row_filter(self) -> RowFilter:
        """Columns filter every run of the collection; a margin means something in one run only."""
        return RowFilter(self.column_filter.where, self.tab.kept.get(("margin", self.run_id)))

    def clear_filter(self) -> None:
        self.tab.kept.pop(("where", self.collection.id), None)
        self.tab.kept.pop(("margin", self.run_id), None)

    def restore_view(self) -> None:
        """A reloaded page starts a new `Tab`, so the run and the filter are in its address."""
        with suppress(KeyError, ValueError):
            view = parser_of(_View).validate_json(st.query_params["view"])
            self.tab.kept |= {"collection": view.collection, "seed_set": view.seed_set}
            self.tab.kept["run", view.seed_set] = view.run, view.runs_then
            where = {column: list(values) for column, values in view.row_filter.where.items()}
            self.tab.kept["where", view.collection] = where
            self.tab.kept["margin", view.run] = view.row_filter.margin

    def _put_view_in_address(self) -> None:
        history = self.study.history
        if self.row_filter or self.run_id != history.newest:
            ids = self.collection.id, self.study.id, self.run_id
            view = _View(*ids, len(history.records), self.row_filter)
            if (text := parser_of(_View).dump_json(view).decode()) != st.query_params.get("view"):
                st.query_params["view"] = text
        else:
            st.query_params.pop("view", None)

    @cached_property
    def result(self) -> Result:
        if not self.run_id:
            stop_at("There is no result yet.", "pages/train.py", "Train")
        self._put_view_in_address()
        return Result.of(self.study, self.run_id, self.row_filter)

    def _chosen(self, what: str, ids: list[str]) -> str:
        """Each tab has its own place, and a new one starts where the last left off."""
        wanted = self.tab.kept.get(what) or self.workspace.last_used().get(what)
        self.tab.kept[what] = wanted if wanted in ids else ids[0]
        return self.tab.kept[what]
