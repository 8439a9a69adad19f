"""The Seeds page's tools: undo, suggest, leftovers, and the codebook in and out."""

from functools import partial

import streamlit as st

from pages.shared.cards import SEED_HELP
from pages.shared.place import Place, guarded
from pages.shared.widgets import saved
from sd2c_core.analysis.suggesting import suggest_clusters
from sd2c_core.base.settings import MAX_CLUSTERS
from sd2c_core.reading.codebook import codebook_table, seeds_in
from sd2c_core.reporting.exports import file_content
from sd2c_core.seeds.syntax import format_seeds, parse_words


def toolbar(place: Place) -> None:
    seed_set = place.seed_set
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, steps in (("Undo", -1), ("Redo", 1)):
            st.button(
                label,
                icon=f":material/{label.lower()}:",
                disabled=seed_set.stepped(steps) == seed_set,
                on_click=guarded(place.change),
                args=(lambda current, steps=steps: current.stepped(steps),),
            )
        _suggest(place)
        with st.popover("Leftovers", icon=":material/filter_alt:"):
            _leftovers(place)
        with st.popover("Codebook", icon=":material/table:"):
            _import(place)
            codebook_downloads(place)
        st.space("stretch")
        if st.button(
            "Train", type="primary", icon=":material/play_arrow:", disabled=not place.seeds.clusters
        ):
            place.train()
            st.switch_page("pages/train.py")


def new_cluster_form(place: Place) -> None:
    def add() -> None:
        name, words = (
            st.session_state["new-name"].strip(),
            parse_words(st.session_state["new-words"]),
        )
        place.edit(lambda seeds: seeds.added(name or "".join(words[:1]).capitalize(), words))

    with (
        st.form("new-cluster", clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        st.text_input("New cluster", key="new-name", placeholder="Delivery", width=240)
        st.text_input(
            "Its seed words",
            key="new-words",
            help=SEED_HELP,
            placeholder="late, courier, tracking number. Or leave this empty, for suggestions",
        )
        st.form_submit_button("Add cluster", on_click=guarded(add))


def codebook_downloads(place: Place) -> None:
    seeds = place.seeds
    layout = st.radio(
        "Export with one cluster a",
        ["rows", "columns"],
        horizontal=True,
        format_func=lambda word: word[:-1],
    )
    with st.container(horizontal=True):
        st.download_button(
            "Seeds file",
            format_seeds(seeds),
            "seeds.txt",
            on_click="ignore",
            disabled=not seeds.clusters,
        )
        for label, name in (("CSV", "codebook.csv"), ("Excel", "codebook.xlsx")):
            content = partial(file_content, codebook_table(seeds, layout), name, title="Codebook")
            st.download_button(label, content, name, on_click="ignore", disabled=not seeds.clusters)


def _suggest(place: Place) -> None:
    def suggest() -> None:
        with st.spinner("Looking for clusters…"):
            suggested = suggest_clusters(
                place.collection.features(), st.session_state.get("how-many")
            )
        place.edit(lambda seeds: seeds.replaced_by(suggested))

    if not place.seeds.clusters:
        st.button("Suggest clusters", icon=":material/lightbulb:", on_click=guarded(suggest))
        return
    with st.popover("Suggest clusters", icon=":material/lightbulb:"):
        st.number_input(
            "How many", 1, MAX_CLUSTERS, None, key="how-many", placeholder="Let SD2C propose"
        )
        st.button("Replace my clusters", on_click=guarded(suggest), help="Undo brings them back.")


def _leftovers(place: Place) -> None:
    other = place.settings.other
    ways = {
        "auto": "Gather them in as many unseeded clusters as they need",
        "number": "Gather them in a fixed number",
        "none": "Sort everything into my clusters, even on no evidence",
    }
    saved(
        st.radio,
        "Documents that fit none of my clusters",
        {"auto": "auto", 0: "none"}.get(other, "number"),
        lambda way: place.set(other={"auto": "auto", "none": 0, "number": 5}[way]),
        options=ways,
        scope=place.seed_set.id,
    )
    if other not in ("auto", 0):
        saved(
            st.number_input,
            "Unseeded clusters",
            other,
            lambda number: place.set(other=number),
            min_value=1,
            max_value=MAX_CLUSTERS,
        )


def _import(place: Place) -> None:
    key = f"codebook-{st.session_state.get('codebooks', 0)}"

    def load() -> None:
        if (file := st.session_state[key]) is not None:
            st.session_state["codebooks"] = st.session_state.get("codebooks", 0) + 1
            place.edit(lambda seeds: seeds.replaced_by(seeds_in(file.getvalue(), file.name)))

    st.file_uploader(
        "Replace the clusters with a seeds file, CSV or Excel codebook",
        key=key,
        on_change=guarded(load),
    )
