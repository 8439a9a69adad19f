"""The Seeds page's tools: undo, suggest, leftovers, the codebook, and a new cluster."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.shared.inputs import button, error_near, kept, saved, upload
from pages.shared.place import Place
from pages.shared.seed_words import codebook_downloads
from pages.shared.tab import Click, Question
from pages.shared.text import literal
from sd2c_core.analysis.examples import snippet
from sd2c_core.base.errors import counted
from sd2c_core.base.settings import MAX_CLUSTERS
from sd2c_core.reading.codebook import seeds_in
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.syntax import parse_words
from sd2c_core.workspace.study import OfLocked, Study, WouldUnlock

SEED_HELP = (
    "Separate them with commas. "
    "Two words make a phrase, deliver* is a wildcard, and -pizza excludes."
)


def toolbar(place: Place) -> None:
    study = place.study
    with st.container(horizontal=True, vertical_alignment="center"):
        _step_button("Undo", "Undone", study.undo, study.next_step(-1))
        _step_button("Redo", "Redone", study.redo, study.next_step(1))
        _suggest(place)
        with st.popover("Leftovers", icon=":material/filter_alt:"):
            _leftovers(study)
        with st.popover("Codebook", icon=":material/table:", key=_closing(place, "book")):
            upload(
                "Replace the clusters with a seeds file, CSV or Excel codebook",
                "codebook",
                lambda content, name: _replace(place, seeds_in(content, name)),
            )
            codebook_downloads(study.seeds)
        st.space("stretch")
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

    with st.form("new-cluster"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            kept(st.text_input, "New cluster", "new name", "", placeholder="Delivery", width=240)
            kept(
                st.text_input,
                "Its seed words",
                "new words",
                "",
                help=SEED_HELP,
                placeholder="late, courier, tracking number. Or leave this empty, for suggestions",
            )
            button("Add cluster", add, near="new-cluster", widget=st.form_submit_button)
        error_near("new-cluster")


def _step_button(
    label: str, done: str, step: Callable[[], list[str]], changes: list[str] | None
) -> None:
    def take() -> str | None:
        return f"{done}: {snippet('; '.join(taken), 160)}" if (taken := step()) else None

    button(
        label,
        take,
        icon=f":material/{label.lower()}:",
        key=f"repeatable-{label}",
        disabled=changes is None,
        help=literal(snippet("; ".join(changes or ["Nothing"]), 160)),
    )


def _closing(place: Place, name: str) -> str:
    """A popover's key. A new one closes it, so that it covers neither a question nor the cards."""
    return f"{name}-{place.tab.kept.get('replacements', 0)}"


def _replace(place: Place, new: Seeds, of_locked: OfLocked = "ask") -> str | None:
    place.tab.kept["replacements"] = next(place.tab.numbers) + 1
    try:
        place.study.replace_clusters(new, of_locked)
    except WouldUnlock as locks:
        answers = {
            "Keep what is locked": Click(partial(_replace, place, new, "keep")),
            "Replace it too": Click(partial(_replace, place, new, "replace")),
        }
        place.tab.question = Question(f"{locks} Should the new clusters replace that too?", answers)
        return None
    return f"You now have {counted(len(place.study.seeds), 'cluster')}. Undo takes this back."


def _suggest(place: Place) -> None:
    study = place.study

    def suggest() -> str | None:
        return _replace(place, study.suggested_clusters(place.tab.kept.get("how many")))

    if not study.seeds.clusters:
        button("Suggest clusters", suggest, icon=":material/lightbulb:")
        return
    with st.popover("Suggest clusters", icon=":material/lightbulb:", key=_closing(place, "ideas")):
        limits = {"min_value": 1, "max_value": MAX_CLUSTERS}
        kept(
            st.number_input, "How many", "how many", None, placeholder="Let SD2C propose", **limits
        )
        button("Replace my clusters", suggest, near="suggest", help="Undo brings them back.")
        error_near("suggest")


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
