"""What every page has: the steps, the choice of collection, and errors in plain words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from pages.shared.place import Place, guarded
from pages.shared.text import block, literal, show
from pages.shared.widgets import saved
from sd2c_core.base.errors import SD2CError
from sd2c_core.workspace.jobs.warming import umap_is_compiled
from sd2c_core.workspace.workspace import Workspace, default_folder

STEPS = {
    "Collection": ("app.py", "folder_open"),
    "Seeds": ("pages/seeds.py", "edit_note"),
    "Train": ("pages/train.py", "play_circle"),
    "Explore": ("pages/explore.py", "scatter_plot"),
    "Compare": ("pages/compare.py", "compare_arrows"),
    "Check": ("pages/check.py", "fact_check"),
    "Share": ("pages/share.py", "ios_share"),
}


@contextmanager
def page(title: str, with_steps: bool = True) -> Iterator[Place]:
    icon = Path(__file__).with_name("icon.svg")
    st.set_page_config(f"{title} · SD2C", str(icon), layout="wide", initial_sidebar_state=230)
    st.html(Path(__file__).with_name("style.css"))
    with st.container():  # always there, so that a message does not rebuild the widgets below it
        if error := st.session_state.pop("error", None):
            st.error(literal(error))
    try:
        place = Place(Workspace.open(default_folder()))
    except SD2CError as problem:
        st.error(literal(problem))
        st.stop()
    try:
        if with_steps:
            _start_workers(place)
            with st.sidebar:
                _sidebar(place)
        yield place
    except SD2CError as problem:
        st.error(literal(problem))
    except Exception as problem:
        logging.getLogger("sd2c").exception("The page %s failed", title)
        st.error(
            literal(f"This page failed ({type(problem).__name__}: {problem}). Your work is saved.")
        )


def _start_workers(place: Place) -> None:
    """Ahead of time, so that the first run does not wait for torch or for UMAP's compiler."""
    place.queue.wake()
    if not umap_is_compiled() and not st.session_state.get("compiling"):
        st.session_state["compiling"] = True
        place.queue.spawn("compile")


def _sidebar(place: Place) -> None:
    show(block("brand", "SD2C"), block("quiet", "Seed-guided document clustering"))
    for title, (target, icon) in STEPS.items():
        st.page_link(target, label=title, icon=f":material/{icon}:", width="stretch")
    if (collection := place.collection_or_none) is None:
        return
    st.divider()
    names = _told_apart({one.id: one.name for one in place.workspace.collections()})
    saved(
        st.selectbox,
        "Collection",
        collection.id,
        lambda id_: place.go(collection=id_),
        options=names,
    )
    seed_sets = _told_apart({one.id: one.name for one in collection.seed_sets()})
    saved(
        st.selectbox,
        "Seed set",
        place.seed_set.id,
        lambda id_: place.go(seed_set=id_),
        options=seed_sets,
        help="One collection can be sorted in several ways: by topic, by sentiment.",
    )

    def add() -> None:
        name = st.session_state["new-seed-set"].strip() or f"Seed set {len(seed_sets) + 1}"
        place.go(seed_set=collection.add_seed_set(name).id)

    with (
        st.popover("New seed set", icon=":material/add:", type="tertiary"),
        st.form("seed-set", True, border=False),
    ):
        st.text_input("Name of the seed set", key="new-seed-set", placeholder="Sentiment")
        st.form_submit_button("Create", on_click=guarded(add))


def _told_apart(names: dict[str, str]) -> dict[str, str]:
    listed = list(names.values())
    return {
        id_: name + f" ({listed[:at].count(name) + 1})" * (name in listed[:at])
        for at, (id_, name) in enumerate(names.items())
    }
