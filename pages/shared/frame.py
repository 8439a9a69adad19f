"""What every page has: the user's last actions applied, the steps, and errors in plain words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from pages.shared.inputs import ask_if_needed, button, kept, saved
from pages.shared.links import listen
from pages.shared.place import Place
from pages.shared.tab import Tab, this_tab
from pages.shared.text import block, literal, show
from sd2c_core.base.errors import SD2CError
from sd2c_core.workspace.jobs.warming import umap_is_compiled
from sd2c_core.workspace.study import studies_of
from sd2c_core.workspace.workspace import Workspace, default_folder

STEPS = {
    "Collection": ("app.py", "folder_open"),
    "Explore": ("pages/explore.py", "scatter_plot"),
    "Seeds": ("pages/seeds.py", "edit_note"),
    "Train": ("pages/train.py", "play_circle"),
    "Compare": ("pages/compare.py", "compare_arrows"),
    "Check": ("pages/check.py", "fact_check"),
    "Share": ("pages/share.py", "ios_share"),
}
_HERE = Path(__file__).parent


@contextmanager
def page(title: str, with_steps: bool = True, style: str = "") -> Iterator[Place]:
    icon = str(_HERE / "icon.svg")
    st.set_page_config(f"{title} · SD2C", icon, layout="wide", initial_sidebar_state=230)
    st.html(_HERE / "style.css")
    if style:
        st.html(_HERE / style)
    st.html(_HERE / "one_click.html", unsafe_allow_javascript=True)
    tab = this_tab()
    listen()
    _act(tab, title)
    with _failure_explained(title) as failed:
        place = Place(Workspace.open(default_folder()), tab)
        if not tab.kept:
            place.restore_view()
        _start_workers(place)
        if with_steps:
            with st.sidebar:
                _sidebar(place)
    if failed:
        st.stop()
    with _failure_explained(title):
        yield place
        if tab.dialog and not tab.question:
            tab.dialog()


@contextmanager
def _failure_explained(title: str) -> Iterator[list[Exception]]:
    failures: list[Exception] = []
    try:
        yield failures
    except SD2CError as problem:
        failures.append(problem)
        st.error(literal(problem))
    except Exception as problem:
        failures.append(problem)
        logging.getLogger("sd2c").exception("The page %s failed", title)
        cause = f"{type(problem).__name__}: {problem}"
        st.error(literal(f"This page failed ({cause}). Your work is saved."))


def _act(tab: Tab, title: str) -> None:
    if tab.page != title:
        tab.page, tab.errors, tab.question, tab.dialog = title, {}, None, None
    with st.container(key="notice"):  # always there, so that nothing below it is rebuilt
        with st.spinner("Working…"):
            tab.apply_inputs()
        if error := tab.errors.get(""):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.error(literal(error))
                button("Close", tab.errors.clear, type="tertiary", width=64)
    if target := tab.going_to:
        tab.going_to = ""
        st.switch_page(target)
    while tab.said:
        st.toast(literal(tab.said[0]), duration="long")
        tab.said.popleft()
    ask_if_needed()


def _start_workers(place: Place) -> None:
    """Ahead of time, so that the first run does not wait for torch or for UMAP's compiler."""
    place.queue.wake()
    if not umap_is_compiled() and not place.tab.kept.get("compiling"):
        place.tab.kept["compiling"] = True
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
    seed_sets = _told_apart({one.id: one.seed_set.name for one in studies_of(collection)})
    saved(
        st.selectbox,
        "Seed set",
        place.study.id,
        lambda id_: place.go(seed_set=id_),
        options=seed_sets,
        help="One collection can be sorted in several ways: by topic, by sentiment.",
    )

    def add() -> str:
        name = place.tab.kept.pop("new seed set", "").strip() or f"Seed set {len(seed_sets) + 1}"
        place.go(seed_set=(added := collection.add_seed_set(name)))
        return f'You are now in the new seed set "{collection.seed_set(added).name}".'

    with (
        st.popover(
            "New seed set", icon=":material/add:", type="tertiary", key=f"sets-{len(seed_sets)}"
        ),
        st.form("seed-set", border=False),
    ):
        kept(st.text_input, "Name of the seed set", "new seed set", "", placeholder="Sentiment")
        button("Create", add, widget=st.form_submit_button)


def _told_apart(names: dict[str, str]) -> dict[str, str]:
    listed = list(names.values())
    return {
        id_: f"{name} ({listed[:at].count(name) + 1})" if name in listed[:at] else name
        for at, (id_, name) in enumerate(names.items())
    }
