"""Reading documents, seeing why they are where they are, and moving them."""

import numpy as np
import streamlit as st

from pages.shared.place import Place, guarded
from pages.shared.text import Html, block, dot, quiet, show, span, tag
from sd2c_core.analysis.examples import most_alike, snippet
from sd2c_core.analysis.reasons import reasons
from sd2c_core.base.arrays import Array
from sd2c_core.models.run import Run
from sd2c_core.reading.corpus import as_text
from sd2c_core.reporting.colours import colours_of
from sd2c_core.seeds.clusters import NO_CLUSTER
from sd2c_core.sorting.deciding import BASES

PAGE = 8
_LONGEST_MARKED = 200_000


def document_list(place: Place, documents: Array, key: str) -> None:
    run, texts = place.run, place.run_features.documents.texts
    pages = -(-len(documents) // PAGE)
    listed = st.container(gap="xsmall")
    number = (
        st.number_input(f"Page, of {pages:,}", 1, pages, key=f"page-{key}-{pages}", width=150)
        if pages > 1
        else 1
    )
    for document in documents[(number - 1) * PAGE : number * PAGE].tolist():
        with listed.container(horizontal=True, vertical_alignment="center", border=True):
            show(_heading(place, run, document), tag("div", snippet(texts[document].as_py(), 300)))
            if st.button("Open", key=f"open-{key}-{document}"):
                _reader(place, document)


def move_control(place: Place, documents: Array, key: str, label: str) -> bool:
    """True once moved."""
    targets = {name: name for name in place.seeds.names} | {NO_CLUSTER: "None of my clusters"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = st.selectbox(
            label,
            list(targets),
            None,
            format_func=targets.__getitem__,
            key=f"target-{key}",
            placeholder="Choose a cluster",
            width=280,
        )
        ids = place.run.document_ids[documents]
        return st.button(
            "Move",
            key=f"move-{key}",
            disabled=target is None,
            on_click=guarded(place.edit),
            args=(lambda seeds: seeds.corrected(ids, target),),
        )


def full_text(place: Place, document: int) -> None:
    why = reasons(place.run, place.run_features, document)
    marked = sum(len(text) for text, _ in why.pieces) <= _LONGEST_MARKED
    show(
        _heading(place, place.run, document),
        block(
            "text", *(span(kind, text) if kind and marked else text for text, kind in why.pieces)
        ),
    )
    quiet(
        span("seed", "Seed words"),
        " and ",
        span("deciding", "other words"),
        " that favour its cluster over the runner-up.",
    )


def _heading(place: Place, run: Run, document: int) -> Html:
    assignment = run.assignment
    cluster, runner_up = assignment.cluster[document], assignment.runner_up[document]
    facts = [BASES[assignment.basis[document]]]
    if cluster >= len(run.seeds) > runner_up >= 0 and assignment.margin[document] == 0:
        facts.append(f"nearest to {run.names[runner_up]}, but not admitted there")
    elif runner_up >= 0:
        facts.append(f"runner-up {run.names[runner_up]}, margin {assignment.margin[document]:.1f}")
    if also := [
        name
        for at, name in enumerate(run.seeds.names)
        if assignment.mentions[document, at] and at != cluster
    ]:
        facts.append(f"also mentions {', '.join(also)}")
    if (copies := int((run.of_row == document).sum())) > 1:
        facts.append(f"in {copies:,} rows")
    id_ = int(run.document_ids[document])
    wanted = place.seeds.corrections.get(id_)
    pending = wanted is not None and wanted != run.seeds.corrections.get(id_)
    note = span("flag", f" Goes to {wanted or 'no cluster'} in the next run.") if pending else ""
    return tag(
        "div",
        tag("b", dot(colours_of(run)[cluster]), run.names[cluster]),
        span("quiet", *(f" · {fact}" for fact in facts if fact)),
        note,
    )


@st.dialog("Document", width="large")
def _reader(place: Place, document: int) -> None:
    run, features, table = place.run, place.run_features, place.collection.table
    full_text(place, document)
    row = int(np.argmax(run.of_row == document))
    cells = {
        name: as_text(table[name].iloc[[row]])[0].as_py()
        for name in table.columns[:20]
        if name not in run.view.text_columns
    }
    quiet(
        f"Row {row + 1:,}",
        *(f" · {name}: {snippet(value, 60)}" for name, value in cells.items() if value),
    )
    if move_control(place, np.array([document]), f"one-{document}", "It belongs in"):
        st.rerun()
    alike = (
        block(
            "quote",
            tag("b", f"{run.names[run.assignment.cluster[other]]}: "),
            snippet(features.documents.texts[other].as_py(), 220),
        )
        for other in most_alike(run, features, document).tolist()
    )
    show(tag("b", "Nearest neighbours"), *alike)
