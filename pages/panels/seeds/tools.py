"""The Seeds page's tools: leftovers, the codebook, and a new cluster."""

from functools import partial

import streamlit as st

from pages.panels.seeds.rows import picked_name
from pages.shared.inputs import button, error_near, kept, saved, upload
from pages.shared.place import Place
from pages.shared.seed_words import codebook_downloads
from pages.shared.steps import redo_button, undo_button
from pages.shared.suggestions import replace_clusters, suggestion_buttons
from sd2c_core.base.settings import MAX_CLUSTERS
from sd2c_core.reading.codebook import seeds_in
from sd2c_core.seeds.syntax import parse_words
from sd2c_core.workspace.study import Study

_SEED_HINT = "Its seed words, if you have any: late, tracking number, deliver*, -pizza (excludes)"


def toolbar(place: Place) -> None:
    study = place.study

    def replace(content: bytes, name: str) -> str | None:
        new = seeds_in(content, name)
        # A new key closes the popover, so that it covers neither a question nor the clusters.
        place.tab.kept["codebooks"] = next(place.tab.numbers) + 1
        return replace_clusters(place, new)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="top"):
        st.title("Seeds")
        undo_button(study)
        redo_button(study)
        suggestion_buttons(place)
        with st.popover("Leftovers"):
            _leftovers(study)
        with st.popover("Codebook", key=f"book-{place.tab.kept.get('codebooks', 0)}"):
            upload(
                "Replace the clusters with a seeds file, CSV or Excel codebook", "codebook", replace
            )
            codebook_downloads(study.seeds)
        button(
            "Train",
            place.work.train,
            then="pages/train.py",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not study.seeds.clusters,
        )


def new_cluster_form(place: Place) -> None:
    study, held = place.study, place.tab.kept

    def add() -> None:
        study.add_cluster(held["new name"], parse_words(held["new words"]))
        held["new name"] = held["new words"] = ""
        held[picked_name(place)] = str(study.seeds.clusters[-1].key)

    with st.form("new-cluster", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            field = partial(kept, st.text_input, label_visibility="collapsed")
            field("New cluster", "new name", "", placeholder="A new cluster's name", width=220)
            field("Its seed words", "new words", "", placeholder=_SEED_HINT)
            button("Add cluster", add, near="new-cluster", widget=st.form_submit_button)
        error_near("new-cluster")


def _leftovers(study: Study) -> None:
    settings = study.settings
    ways = {
        "auto": "Gather them in as many unseeded clusters as they need",
        "number": "Gather them in a fixed number",
        "none": "Sort everything into my clusters, even on no evidence",
    }
    if not settings.is_guided:
        del ways["auto"]
    way = "none" if settings.sorts_everything else "auto" if settings.other == "auto" else "number"
    saved(
        st.radio,
        "Documents that fit none of my clusters",
        way,
        lambda way: study.set(other={"auto": "auto", "none": 0, "number": 5}[way]),
        options=ways,
        scope=study.id,
    )
    if way == "number":
        saved(
            st.number_input,
            "Unseeded clusters",
            settings.other,
            lambda number: study.set(other=number),
            scope=study.id,
            min_value=1,
            max_value=MAX_CLUSTERS,
        )
