"""Suggested clusters, of which the user ticks those to keep."""

from functools import partial
from typing import Any

import streamlit as st

from pages.shared.inputs import button
from pages.shared.place import Place
from pages.shared.tab import Click, Question
from pages.shared.text import block, literal, marked, quiet, show, span
from sd2c_core.analysis.suggesting import Suggestion
from sd2c_core.base.errors import SD2CError, counted
from sd2c_core.base.settings import MAX_CLUSTERS
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.workspace.proposing import Proposing
from sd2c_core.workspace.study import OfLocked, WouldUnlock

KINDS = {"themes": "can hold several themes", "topics": "has one topic"}


def kind_label(place: Place) -> str:
    return "A document here" + ("" if place.collection.about.kind else " (our guess)")


def suggestion_buttons(place: Place, **look: Any) -> None:
    asks = [("Suggest clusters", "lightbulb", False), ("What am I missing?", "person_search", True)]
    for title, icon, missing in asks if place.study.seeds.clusters else asks[:1]:
        opens = partial(place.tab.open_dialog, title, partial(_dialog, place, missing))
        button(title, opens, icon=f":material/{icon}:", **look)


def replace_clusters(place: Place, new: Seeds, of_locked: OfLocked = "ask") -> str | None:
    try:
        place.study.replace_clusters(new, of_locked)
    except WouldUnlock as locks:
        answers = {
            "Keep what is locked": Click(partial(replace_clusters, place, new, "keep")),
            "Replace it too": Click(partial(replace_clusters, place, new, "replace")),
        }
        place.tab.question = Question(f"{locks} Should the new clusters replace that too?", answers)
        return None
    return f"You now have {counted(len(place.study.seeds), 'cluster')}. Undo takes this back."


def _dialog(place: Place, missing: bool) -> None:
    study, kinds = place.study, list(KINDS)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        now = kinds.index(place.collection.kind)
        kind = st.radio(kind_label(place), kinds, now, KINDS.__getitem__, horizontal=True)
        if kind != kinds[now]:
            study.set_kind("themes" if kind == "themes" else "topics")
            st.rerun()
        hint = "Let SD2C propose"
        number = st.number_input("How many", 1, MAX_CLUSTERS, None, placeholder=hint, width=220)
    source = study.id, study.inputs, kind, number, missing
    if place.tab.kept.get("suggestions", (None,))[0] != source:
        try:
            with st.spinner("Looking for clusters…"):
                found = Proposing(study).suggestions(number, missing)
        except SD2CError as error:
            st.warning(literal(error))
            return
        place.tab.kept["suggestions"] = source, found, next(place.tab.numbers)
    _, found, serial = place.tab.kept["suggestions"]
    if number and len(found) < number:
        quiet(f"Only {counted(len(found), 'cluster')} had words of their own.")
    _choose_among(place, found, serial, can_replace=not missing and bool(study.seeds.clusters))


def _choose_among(place: Place, found: list[Suggestion], serial: int, can_replace: bool) -> None:
    with st.form(f"suggestions-{serial}", border=False):
        with st.container(horizontal=True, vertical_alignment="center"):
            adds = st.form_submit_button("Add the ticked", type="primary")
            replaces = can_replace and st.form_submit_button("Replace mine with the ticked")
            takes_all = st.form_submit_button("Add them all")
            quiet("Tick those to keep. You can rename them and edit their words afterwards.")
        complaint, ticked = st.container(gap=None), []
        for at, one in enumerate(found):
            if at % 2 == 0:
                columns = st.columns(2, gap="medium")
            with columns[at % 2].container(gap=None, key=f"suggestion-{at}"):
                if st.checkbox(f"**{literal(one.cluster.name)}**", key=f"keep-{serial}-{at}"):
                    ticked.append(one.cluster)
                size = span("quiet", f" · in {counted(one.holding, 'document')}")
                samples = (block("quote", marked(sample)) for sample in one.samples)
                show(block("words", ", ".join(one.cluster.words), size), *samples)
    kept = [one.cluster for one in found] if takes_all else ticked

    def add() -> str:
        Proposing(place.study).add(kept)
        return f"Added {counted(len(kept), 'cluster')}."

    if (adds or replaces) and not kept:
        complaint.warning("Tick at least one.")
    elif adds or replaces or takes_all:
        action = partial(replace_clusters, place, Seeds(tuple(kept))) if replaces else add
        place.tab.close_dialog(then=action)
