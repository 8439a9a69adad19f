"""What lies under the map: documents, shares, mentions and seeds."""

from functools import partial

import streamlit as st

from pages.panels.explore.grid import mentions_grid
from pages.panels.explore.map import Focus
from pages.shared.documents import document_list, move_control
from pages.shared.inputs import button, error_near, kept
from pages.shared.place import Place
from pages.shared.seed_words import words_field
from pages.shared.shares import shares_panel
from pages.shared.text import literal, show, span, tag
from sd2c_core.analysis.suggesting import distinctive_words
from sd2c_core.base.errors import counted
from sd2c_core.workspace.result import ORDERS


def panel_below(place: Place, focus: Focus) -> None:
    panels = {
        "Documents": partial(_documents, place, focus),
        "Shares": partial(shares_panel, place.result),
        "Edit mentions": partial(mentions_grid, place, focus.documents),
        "Edit seeds": partial(_seeds, place),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.segmented_control(
            "Below the map",
            list(panels),
            default="Documents",
            required=True,
            key="panel",
            label_visibility="collapsed",
        )
        label = "Teach a cluster, and check its count"
        st.page_link("pages/check.py", label=label, icon=":material/school:")
    panels[chosen]()


def _documents(place: Place, focus: Focus) -> None:
    result, documents = place.result, focus.documents
    rows = int(result.tally.copies[documents].sum())
    alike = f" ({counted(len(documents), 'different text')})" if len(documents) != rows else ""
    show(tag("b", f"{counted(rows, 'document')} {focus.how}"), span("quiet", alike))
    if focus.how and len(documents):
        _act_on(place, focus)
    order = st.radio("Show", ORDERS, horizontal=True, label_visibility="collapsed")
    document_list(place, result.in_order(documents, order, focus.clusters), focus.clusters)


def _act_on(place: Place, focus: Focus) -> None:
    features, held = place.result.features, place.tab.kept

    def make() -> str:
        place.study.add_cluster_from(features, focus.documents, held["cluster name"])
        held["cluster name"] = ""
        return f'Added the cluster "{place.study.seeds.names[-1]}".'

    words = ", ".join(distinctive_words(features, focus.documents))
    show(span("quiet", "Distinctive words: "), words)
    naming, moving = st.columns(2)
    with naming:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            label, hint = "Name for a new cluster", "From its words"
            kept(st.text_input, label, "cluster name", "", placeholder=hint, width=280)
            button("Make it a cluster", make, near="make")
        error_near("make")
    with moving:
        move_control(place, focus.documents, "Or move them all to")


def _seeds(place: Place) -> None:
    columns = st.columns(2)
    for at, cluster in enumerate(place.study.seeds.clusters):
        with columns[at % 2]:
            words_field(place.study, cluster, literal(cluster.name))
    st.page_link(
        "pages/seeds.py",
        label="Preview, suggestions and more on the Seeds page",
        icon=":material/edit_note:",
    )
