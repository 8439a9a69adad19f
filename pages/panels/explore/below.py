"""What lies under the map: documents, shares, the review queue and the seeds."""

from functools import partial

import numpy as np
import streamlit as st

from pages.panels.explore.documents import correct, document_list, full_text, move_control
from pages.panels.explore.map import Focus
from pages.shared.inputs import button, error_near, kept
from pages.shared.place import Place
from pages.shared.seed_words import words_field
from pages.shared.shares import shares_panel
from pages.shared.text import literal, quiet, show, span, tag
from sd2c_core.analysis.examples import review_queue
from sd2c_core.analysis.suggesting import distinctive_words
from sd2c_core.base.errors import counted
from sd2c_core.seeds.clusters import NO_CLUSTER
from sd2c_core.workspace.result import ORDERS

_QUEUE = 20


def panel_below(place: Place, focus: Focus) -> None:
    panels = {
        "Documents": partial(_documents, place, focus),
        "Shares": partial(shares_panel, place.result),
        "Review queue": partial(_review, place),
        "Edit seeds": partial(_seeds, place),
    }
    chosen = st.segmented_control(
        "Below the map",
        list(panels),
        default="Documents",
        required=True,
        key="panel",
        label_visibility="collapsed",
    )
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


def _review(place: Place) -> None:
    result, seeds = place.result, place.study.seeds
    run, name = result.run, ("queue", result.run.id, str(result.tally.row_filter))
    quiet("Close calls that stand for many others. Each answer stays, and teaches the next run.")
    done = seeds.corrections_in_force
    open_ = [one for one in place.tab.kept.get(name, []) if int(run.document_ids[one]) not in done]
    open_ = open_ or review_queue(result.features, result.tally, seeds, _QUEUE).tolist()
    place.tab.kept[name] = open_
    if not open_:
        st.success("Every document has been checked.")
        return
    document = open_[0]
    with st.container(border=True):
        full_text(result, document, result.cluster_in_view(document))
    best = run.assignment.cluster[document], run.assignment.runner_up[document]
    keys = [run.seeds.clusters[at].key for at in best if 0 <= at < len(run.seeds)]
    likely = [seeds.clusters[seeds.position_of[key]] for key in keys if key in seeds.position_of]
    choices = {cluster.key: cluster.name for cluster in likely} | {
        NO_CLUSTER: "None of my clusters"
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for key, label in choices.items():
            answer = partial(correct, result, np.array([document]), key)
            button(literal(label), answer, key=f"review-{document}-{key}")
        button("Skip", lambda: open_.append(open_.pop(0)), type="tertiary", key=f"skip-{document}")
        move_control(place, np.array([document]), "Another cluster")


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
