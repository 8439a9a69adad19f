"""Where the user is: the workspace, collection, seed set and run. The truth stays on disk."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import streamlit as st

from sd2c_core.base.errors import SD2CError
from sd2c_core.base.settings import Settings
from sd2c_core.cli.serving import is_loopback
from sd2c_core.features.features import Features
from sd2c_core.features.sentences import ENGLISH_MODEL, MULTILINGUAL_MODEL
from sd2c_core.models.run import Run
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.workspace.jobs import requests
from sd2c_core.workspace.jobs.queue import Job, Queue
from sd2c_core.workspace.seed_sets import SeedSet
from sd2c_core.workspace.workspace import Collection, Workspace

NAMED_ENCODERS = ("auto", "lsa", "word2vec", "fasttext", ENGLISH_MODEL, MULTILINGUAL_MODEL)


def serves_this_machine_only() -> bool:
    hosts = [st.get_option("server.address"), *st.get_option("server.allowedHosts")]
    return all(map(is_loopback, hosts))


def check_encoder(settings: Settings) -> None:
    if settings.encoder not in NAMED_ENCODERS and not serves_this_machine_only():
        raise SD2CError(
            "This app is open to other machines, so it loads no "
            "encoder from a path or by a free name."
        )


def guarded(action: Callable[..., object]) -> Callable[..., None]:
    """For widget callbacks, which run before the page: their errors are shown at its top."""

    def run(*arguments: Any, **named: Any) -> None:
        try:
            action(*arguments, **named)
        except SD2CError as error:
            st.session_state["error"] = str(error)

    return run


def stop_at(message: str, target: str, label: str) -> NoReturn:
    st.info(message)
    st.page_link(target, label=label, icon=":material/arrow_forward:")
    st.stop()


@dataclass
class Place:
    workspace: Workspace

    @property
    def queue(self) -> Queue:
        return Queue(self.workspace)

    def chosen(self, what: str) -> str:
        """Each tab has its own place, and a new one starts where the last left off."""
        if f"place-{what}" not in st.session_state:
            st.session_state[f"place-{what}"] = self.workspace.last_used().get(what, "")
        return st.session_state[f"place-{what}"]

    def go(self, **where: str) -> None:
        st.session_state.update({f"place-{what}": id_ for what, id_ in where.items()})
        self.workspace.remember(**where)

    @cached_property
    def collection_or_none(self) -> Collection | None:
        collections, wanted = self.workspace.collections(), self.chosen("collection")
        return next(
            (c for c in collections if c.id == wanted), collections[-1] if collections else None
        )

    @property
    def collection(self) -> Collection:
        return self.collection_or_none or stop_at(
            "Open a collection first.", "app.py", "Open a collection"
        )

    @cached_property
    def seed_set(self) -> SeedSet:
        seed_sets = self.collection.seed_sets()
        return next((one for one in seed_sets if one.id == self.chosen("seed_set")), seed_sets[0])

    @property
    def seeds(self) -> Seeds:
        return self.seed_set.seeds

    @property
    def settings(self) -> Settings:
        return self.collection.settings_for(self.seed_set)

    @cached_property
    def features(self) -> Features:
        with st.spinner("Reading the documents…"):
            return self.collection.features()

    @cached_property
    def run_or_none(self) -> Run | None:
        """The newest, unless the user picked another since that was made."""
        ids = [summary.id for summary in self.collection.runs(self.seed_set.id)]
        picked, newest_then = st.session_state.get("picked-run", ("", ""))
        return (
            self.collection.run(picked if picked in ids and newest_then == ids[-1] else ids[-1])
            if ids
            else None
        )

    @property
    def run(self) -> Run:
        return self.run_or_none or stop_at("There is no result yet.", "pages/train.py", "Train")

    @cached_property
    def run_features(self) -> Features:
        with st.spinner("Reading the documents…"):
            return self.collection.features_of(self.run)

    def pick_run(self, id_: str) -> None:
        st.session_state["picked-run"] = id_, self.collection.runs(self.seed_set.id)[-1].id

    @property
    def training(self) -> Job | None:
        return self.queue.latest(
            kind="train", seed_set=self.seed_set.id, collection=self.collection.id
        )

    def train(self) -> None:
        check_encoder(self.settings)
        requests.training(self.queue, self.collection, self.collection.seed_set(self.seed_set.id))

    def change(self, change: Callable[[SeedSet], SeedSet]) -> None:
        self.collection.change_seed_set(self.seed_set.id, change)

    def edit(self, edit: Callable[[Seeds], Seeds]) -> None:
        self.change(lambda seed_set: seed_set.edited(edit(seed_set.seeds)))

    def set(self, **changes: Any) -> None:
        self.change(lambda seed_set: replace(seed_set, settings=seed_set.settings.changed(changes)))
