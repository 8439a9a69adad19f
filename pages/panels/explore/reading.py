"""The picked cluster's seeds, and the documents that the user is looking at."""

import streamlit as st

from pages.panels.explore.focus import Focus, clear, name_of
from pages.shared.documents import document_list, move_control
from pages.shared.editor import cluster_editor
from pages.shared.inputs import button, error_near, kept
from pages.shared.text import block, quiet, show, span, tag
from sd2c_core.analysis.suggesting import distinctive_words
from sd2c_core.base.errors import counted
from sd2c_core.seeds.clusters import Cluster
from sd2c_core.seeds.syntax import parse_words
from sd2c_core.workspace.proposing import Proposing
from sd2c_core.workspace.shown import ORDERS


def reading_panel(focus: Focus) -> None:
    shown, documents = focus.shown, focus.documents
    with st.container(gap=None):
        if cluster := focus.cluster:
            _seeds(focus, cluster)
    rows = int(shown.tally.copies[documents].sum())
    how = "selected" if focus.selection else "" if focus.lit.all() else "found"
    alike = f" ({counted(len(documents), 'different text')})" if len(documents) != rows else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        show(tag("b", f"{counted(rows, 'document')} {how}"), span("quiet", alike))
        order = ORDERS[0]
        if shown.labelling.seeds.clusters:
            look = {"options": {one: one for one in ORDERS}, "label_visibility": "collapsed"}
            order = kept(st.selectbox, "Show", "order", order, width=170, **look)
    with st.container(gap="xsmall"):
        if len(documents) and (focus.selection or focus.query or (focus.clusters and not cluster)):
            _act_on(focus)
    ordered = shown.in_order(documents, order, focus.clusters)
    document_list(focus.place, shown, ordered, focus.clusters, parse_words(focus.query))


def _seeds(focus: Focus, cluster: Cluster) -> None:
    place, inputs = focus.place, focus.place.study.inputs
    if focus.previewed:
        preview = focus.previewed.preview
    else:
        preview = place.tab.remembered(
            "seeds alone", (place.study.id, inputs), lambda: place.study.seeds_alone(inputs)
        )
    with st.container(border=True, key=f"card-{cluster.key}", gap="xsmall"):
        cluster_editor(place, inputs, preview, cluster)
        for at in focus.clusters:
            quiet(focus.shown.tally.counts[at].by_basis)


def _act_on(focus: Focus) -> None:
    place, features = focus.place, focus.shown.features

    def make() -> str:
        Proposing(place.study).add_from(features, focus.documents, parse_words(focus.query))
        new = place.study.seeds.clusters[-1]
        clear(place, "search", "selection")
        place.tab.kept[name_of(place, "picked")] = str(new.key)
        return f'Added the cluster "{new.name}". You can rename it and edit its seeds.'

    words = ", ".join(distinctive_words(features, focus.documents, 8))
    show(block("words", span("quiet", "Distinctive words: "), words))
    with st.container(horizontal=True):
        button("Make it a cluster", make, near="make")
        if place.study.seeds.clusters:
            with st.popover("Move them"):
                move_control(place, focus.shown, focus.documents, "Move them all to")
    error_near("make")
