"""What is shown, and which of its documents the user is looking at."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import streamlit as st

from pages.shared.inputs import button
from pages.shared.place import Place
from pages.shared.previewing import Previewed, current_preview
from pages.shared.text import literal
from pages.shared.widgets import token_of
from sd2c_core.analysis.examples import snippet
from sd2c_core.base.arrays import Array
from sd2c_core.seeds.clusters import Cluster
from sd2c_core.workspace.shown import Shown


@dataclass(frozen=True)
class Selection:
    """By id, so that it holds on every map and in every run."""

    ids: Array
    label: str


@dataclass(frozen=True)
class Focus:
    place: Place
    shown: Shown
    previewed: Previewed | None
    """While there are edits that no run has."""

    @staticmethod
    def of(place: Place) -> "Focus":
        study, run_id, previewed = place.study, place.run_id, None
        is_edited = not run_id or (
            run_id == study.history.newest and study.changes_since(place.result.run)
        )
        if is_edited and study.seeds.clusters:
            previewed = current_preview(place)
        wants_the_run = place.tab.kept.get("hidden preview") == (run_id, study.inputs)
        if previewed and previewed.shown and not wants_the_run:
            shown = previewed.shown.filtered(place.column_filter)
        else:
            shown = place.result if run_id else Shown.unsorted(study).filtered(place.column_filter)
        return Focus(place, shown, previewed)

    @property
    def is_preview(self) -> bool:
        return bool(self.shown.labelling.seeds.clusters) and not self.shown.run_id

    @property
    def query(self) -> str:
        return self.place.tab.kept.get(name_of(self.place, "search"), "").strip()

    @property
    def selection(self) -> Selection | None:
        return self.place.tab.kept.get(name_of(self.place, "selection"))

    @property
    def token(self) -> str:
        return self.place.tab.kept.get(name_of(self.place, "picked"), "")

    @cached_property
    def clusters(self) -> list[int]:
        """The picked one's position, if there is one."""
        labelling, counts = self.shown.labelling, self.shown.tally.counts
        return [one.position for one in counts if token_of(labelling, one.position) == self.token]

    @property
    def cluster(self) -> Cluster | None:
        """The picked one, as it is now."""
        own = self.place.study.seeds.clusters
        return next((cluster for cluster in own if str(cluster.key) == self.token), None)

    @cached_property
    def lit(self) -> Array:
        """(documents,)"""
        found = self.shown.found(self.query, self.clusters)
        if self.selection is None:
            return found
        return found & np.isin(self.shown.labelling.document_ids, self.selection.ids)

    @cached_property
    def documents(self) -> Array:
        return np.flatnonzero(self.lit)


def name_of(place: Place, what: str) -> tuple[str, str]:
    return what, place.study.id


def select(place: Place, ids: Array, label: str) -> None:
    place.tab.kept[name_of(place, "selection")] = Selection(ids, label)


def clear(place: Place, *parts: str) -> None:
    for part in parts:
        place.tab.kept.pop(name_of(place, part), None)


def chips(focus: Focus) -> None:
    """All that narrows the documents; a click takes one away."""
    place, names = focus.place, focus.shown.labelling.names
    active = {
        "search": focus.query and f"Search: {focus.query}",
        "selection": focus.selection and focus.selection.label,
        "picked": "".join(f"Cluster: {names[at]}" for at in focus.clusters),
    }
    with st.container(horizontal=True, gap="xsmall", width="content", key="chips"):
        chip = partial(button, icon=":material/close:")
        if row_filter := focus.shown.tally.row_filter:
            label = literal(snippet(f"Filter: {row_filter}", 40))
            chip(label, place.clear_filter, key="clear-filter")
        for part, text in active.items():
            if text:
                chip(literal(snippet(text, 32)), partial(clear, place, part), key=f"clear-{part}")
