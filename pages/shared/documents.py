"""Reading documents, seeing why they are where they are, and moving them."""

from functools import partial

import numpy as np
import streamlit as st

from pages.shared.answers import answer
from pages.shared.inputs import button, edited, kept
from pages.shared.place import Place
from pages.shared.tab import Click
from pages.shared.text import Html, block, dot, literal, marked, quiet, show, span, tag
from sd2c_core.analysis.examples import most_alike, snippet
from sd2c_core.analysis.reasons import reasons
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import counted
from sd2c_core.reporting.colours import colours_of
from sd2c_core.seeds.clusters import NO_CLUSTER
from sd2c_core.sorting.labelling import BASES, UNANSWERED
from sd2c_core.workspace.result import Result

PAGE = 8
_LONGEST_MARKED = 200_000


def document_list(place: Place, documents: Array, clusters: list[int]) -> None:
    result, pages = place.result, -(-len(documents) // PAGE)
    listed, number = st.container(gap="xsmall"), 1
    if pages > 1:
        number = st.number_input(f"Page, of {pages:,}", 1, pages, key=f"page-{pages}", width=150)
    on_page = documents[(number - 1) * PAGE : number * PAGE].tolist()
    wanted = [(document, result.cluster_in_view(document, clusters)) for document in on_page]
    for (document, about), excerpt in zip(wanted, result.excerpts(wanted, 300), strict=True):
        with listed.container(horizontal=True, vertical_alignment="center", border=True):
            show(_heading(result, document, about), tag("div", marked(excerpt)))
            edited(
                st.multiselect,
                "Mentions",
                np.flatnonzero(result.run.assignment.mentions[document]).tolist(),
                partial(_tick, place, document),
                options=dict(enumerate(result.run.seeds.names)),
                scope=(result.run.id, document),
                placeholder="Mentions none",
                label_visibility="collapsed",
                width=270,
            )
            if st.button("Open", key=f"open-{document}"):
                _reader(place, document, about)


def correct(result: Result, documents: Array, key: int) -> str:
    result.study.correct(result.run.document_ids[documents], key)
    rows = int(np.isin(result.run.of_row, documents).sum())
    beyond = rows > result.tally.copies[documents].sum()
    return f"In the next run, {counted(rows, 'document')} will be in {_targets(result)[key]}." + (
        " That includes rows outside the filter that have the same text." if beyond else ""
    )


def move_control(place: Place, documents: Array, label: str) -> None:
    result, held = place.result, place.tab.kept
    name = "move to", place.study.id, hash(documents.tobytes())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options, hint = _targets(result), "Choose a cluster"
        target = kept(st.selectbox, label, name, None, options=options, placeholder=hint, width=280)
        button(
            "Move",
            lambda: correct(result, documents, held[name]),
            key=f"move-{name[-1]}",
            disabled=target is None,
        )


def full_text(result: Result, document: int, about: int) -> None:
    """`about` is the position of the cluster whose passage is marked."""
    short = len(result.text(document)) <= _LONGEST_MARKED
    before, passage, after = (
        [span(kind, text) if kind and short else text for text, kind in stretch if text]
        for stretch in reasons(result.run, result.features, document, about).stretches
    )
    underlined = [span("passage", *passage)] if passage else []
    show(_heading(result, document, about), block("text", *before, *underlined, *after))
    quiet(
        span("seed", "Seed words"),
        " and ",
        span("deciding", "other words"),
        " that favour its cluster over the runner-up. ",
        span("passage", f"The passage nearest to {result.run.names[about]}.") if passage else "",
    )


def _mentions(result: Result, document: int) -> None:
    run, assignment = result.run, result.run.assignment
    positions, lines = np.flatnonzero(assignment.mentions[document]).tolist(), []
    found = result.excerpts([(document, at) for at in positions], 220)
    for at, excerpt in zip(positions, found, strict=True):
        if excerpt.passage:
            name = tag("b", dot(colours_of(run)[at]), f"{run.names[at]}: ")
            lines.append(block("quote", name, excerpt.passage))
    if lines:
        show(tag("b", "What it mentions, and where"), *lines)


def row_details(result: Result, document: int, most: int = 5) -> None:
    for row, cells in result.row_details(document, most).items():
        quiet(f"Row {row:,}", *(f" · {name}: {snippet(cell, 90)}" for name, cell in cells.items()))


def _targets(result: Result) -> dict[int, str]:
    clusters = result.study.seeds.clusters
    return {cluster.key: cluster.name for cluster in clusters} | {NO_CLUSTER: "None of my clusters"}


def _tick(place: Place, document: int, before: list[int], after: list[int]) -> None:
    answer(place, {(document, at): at in after for at in set(before) ^ set(after)})


def _as_mention(result: Result, document: int, at: int) -> Html:
    run, assignment = result.run, result.run.assignment
    why = "seed word" if assignment.has_seed[document, at] else "inferred"
    if assignment.answers is not None and assignment.answers[document, at] != UNANSWERED:
        why = "your answer"
    why += "" if assignment.mentions[document, at] else ", ruled out"
    main = run.names[assignment.cluster[document]]
    name = tag("b", dot(colours_of(run)[at]), run.names[at])
    return tag("div", name, span("quiet", f" · {why} · main cluster: {main}"))


def _heading(result: Result, document: int, about: int) -> Html:
    run, assignment = result.run, result.run.assignment
    cluster, runner_up = assignment.cluster[document], assignment.runner_up[document]
    facts = [BASES[assignment.basis[document]]]
    if about != cluster:
        return _as_mention(result, document, about)
    if cluster >= len(run.seeds) > runner_up >= 0 and assignment.margin[document] == 0:
        facts.append(f"nearest to {run.names[runner_up]}, but not admitted there")
    elif runner_up >= 0:
        facts.append(f"runner-up {run.names[runner_up]}, margin {assignment.margin[document]:.1f}")
    if also := [
        run.names[at] for at in np.flatnonzero(assignment.mentions[document]) if at != cluster
    ]:
        facts.append(f"also mentions {', '.join(also)}")
    if (copies := result.tally.copies[document]) > 1:
        facts.append(f"in {copies:,} rows")
    id_, note = int(run.document_ids[document]), ""
    wanted = result.study.seeds.corrections_in_force.get(id_)
    if wanted is not None and wanted != run.seeds.corrections_in_force.get(id_):
        note = f" Goes to {_targets(result)[wanted]} in the next run."
    return tag(
        "div",
        tag("b", dot(colours_of(run)[cluster]), run.names[cluster]),
        span("quiet", *(f" · {fact}" for fact in facts if fact)),
        span("flag", note),
    )


@st.dialog("Document", width="large")
def _reader(place: Place, document: int, about: int) -> None:
    result, run = place.result, place.result.run
    full_text(result, document, about)
    _mentions(result, document)
    row_details(result, document)
    before = np.flatnonzero(run.assignment.mentions[document]).tolist()
    with st.container(horizontal=True, vertical_alignment="center"):
        after = [
            at
            for at, name in enumerate(run.seeds.names)
            if st.checkbox(literal(name), at in before, key=f"mentions-{document}-{at}-{before}")
        ]
        if st.button("Save its mentions", disabled=after == before):
            place.tab.clicks.append(Click(partial(_tick, place, document, before, after)))
            st.rerun()
    targets = _targets(result)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = st.selectbox(
            "It belongs in",
            list(targets),
            None,
            targets.__getitem__,
            key=f"belongs-{document}",
            placeholder="Choose a cluster",
            width=280,
        )
        if st.button("Move", key=f"move-one-{document}", disabled=key is None) and key is not None:
            place.tab.clicks.append(Click(partial(correct, result, np.array([document]), key)))
            st.rerun()
    alike = (
        block(
            "quote",
            tag("b", f"{run.names[run.assignment.cluster[other]]}: "),
            snippet(result.text(other), 220),
        )
        for other in most_alike(run, result.features, document).tolist()
    )
    show(tag("b", "Nearest neighbours"), *alike)
