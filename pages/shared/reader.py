"""One whole document in a dialog, with the reasons for its cluster, ready to be corrected."""

from functools import partial

import numpy as np
import streamlit as st

from pages.shared.answers import answer
from pages.shared.headings import heading, targets
from pages.shared.place import Place
from pages.shared.text import block, dot, literal, quiet, show, span, tag
from sd2c_core.analysis.examples import snippet
from sd2c_core.analysis.reasons import reasons
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import counted
from sd2c_core.reporting.colours import colours_of
from sd2c_core.workspace.shown import Shown

_LONGEST_MARKED = 200_000


def reader(place: Place, shown: Shown, document: int, about: int) -> None:
    labelling = shown.labelling
    _full_text(shown, document, about)
    _mentions(shown, document)
    row_details(shown, document)
    if labelling.seeds.clusters:
        _ticks(place, shown, document)
        _move(place, shown, document)
    names = np.array([f"{name}: " if labelling.seeds.clusters else "" for name in labelling.names])
    alike = (
        block(
            "quote", tag("b", names[labelling.assignment.cluster[at]]), snippet(shown.text(at), 220)
        )
        for at in shown.most_alike(document).tolist()
    )
    show(tag("b", "Nearest neighbours"), *alike)


def _ticks(place: Place, shown: Shown, document: int) -> None:
    before = shown.labelling.mentioned_by(document)
    with st.container(horizontal=True, vertical_alignment="center"):
        after = [
            at
            for at, name in shown.labelling.seeds.asked.items()
            if st.checkbox(literal(name), at in before, key=f"mentions-{document}-{at}-{before}")
        ]
        if st.button("Save its mentions", disabled=after == before):
            said = {(document, at): at in after for at in set(before) ^ set(after)}
            place.tab.close_dialog(then=partial(answer, place, shown, said))


def _move(place: Place, shown: Shown, document: int) -> None:
    names = targets(shown)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = st.selectbox(
            "It belongs in",
            list(names),
            None,
            names.__getitem__,
            key=f"belongs-{document}",
            placeholder="Choose a cluster",
            width=280,
        )
        if st.button("Move", key=f"move-one-{document}", disabled=key is None) and key is not None:
            place.tab.close_dialog(then=partial(correct, shown, np.array([document]), key))


def correct(shown: Shown, documents: Array, key: int) -> str:
    shown.study.correct(shown.labelling.document_ids[documents], key)
    rows = int(np.isin(shown.labelling.of_row, documents).sum())
    beyond = rows > shown.tally.copies[documents].sum()
    return f"In the next run, {counted(rows, 'document')} will be in {targets(shown)[key]}." + (
        " That includes rows outside the filter that have the same text." if beyond else ""
    )


def row_details(shown: Shown, document: int, most: int = 5) -> None:
    for row, cells in shown.row_details(document, most).items():
        quiet(f"Row {row:,}", *(f" · {name}: {snippet(cell, 90)}" for name, cell in cells.items()))


def _full_text(shown: Shown, document: int, about: int) -> None:
    """`about` is the position of the cluster whose passage is marked."""
    short = len(shown.text(document)) <= _LONGEST_MARKED
    stretches = reasons(shown.labelling, shown.features, document, about).stretches
    before, passage, after = (
        [span(kind, text) if kind and short else text for text, kind in stretch if text]
        for stretch in stretches
    )
    underlined = [span("passage", *passage)] if passage else []
    show(heading(shown, document, about, in_full=True), block("text", *before, *underlined, *after))
    if any(kind == "aside" for stretch in stretches for _, kind in stretch):
        quiet(span("aside", "Grey text"), " was set aside by cleaning, and matches no seed.")
    if not shown.labelling.seeds.clusters:
        return
    quiet(
        span("seed", "Seed words"),
        " and ",
        span("deciding", "other words"),
        " that favour its cluster over the runner-up. ",
        span("passage", f"The passage nearest to {shown.labelling.names[about]}.")
        if passage
        else "",
    )


def _mentions(shown: Shown, document: int) -> None:
    labelling, assignment = shown.labelling, shown.labelling.assignment
    positions, lines = np.flatnonzero(assignment.mentions[document]).tolist(), []
    found = shown.excerpts([(document, at) for at in positions], 220)
    for at, excerpt in zip(positions, found, strict=True):
        if excerpt.passage:
            name = tag("b", dot(colours_of(labelling)[at]), f"{labelling.names[at]}: ")
            lines.append(block("quote", name, excerpt.passage))
    if lines:
        show(tag("b", "What it mentions, and where"), *lines)
