"""Lists of documents, with their mentions ready to be ticked."""

from functools import partial

import streamlit as st

from pages.shared.answers import tick
from pages.shared.headings import heading, targets
from pages.shared.inputs import button, edited, kept
from pages.shared.place import Place
from pages.shared.reader import correct, open_reader
from pages.shared.text import block, marked, show
from sd2c_core.base.arrays import Array
from sd2c_core.workspace.shown import Shown

PAGE = 6


def document_list(
    place: Place,
    shown: Shown,
    documents: Array,
    clusters: list[int],
    searched: tuple[str, ...] = (),
    name: str = "",
    on_a_page: int = PAGE,
) -> None:
    """`name` tells apart the lists of one page."""
    pages = -(-len(documents) // on_a_page)
    listed, number = st.container(gap="xsmall"), 1
    if pages > 1:
        number = st.pagination(pages, key=f"page-{name}-{pages}-{clusters}", max_visible_pages=5)
    on_page = documents[(number - 1) * on_a_page : number * on_a_page].tolist()
    wanted = [(document, shown.cluster_in_view(document, clusters)) for document in on_page]
    for row, excerpt in enumerate(shown.excerpts(wanted, 260, searched)):
        document, about = wanted[row]
        with listed.container(gap="xxsmall", key=f"document-{name}-{row}"):
            show(heading(shown, document, about), block("excerpt", marked(excerpt)))
            with st.container(horizontal=True, vertical_alignment="center"):
                if shown.labelling.seeds.clusters:
                    _mention_ticks(place, shown, document, name)
                if st.button("Open", key=f"open-{name}-{document}", type="tertiary"):
                    open_reader(place, shown, document, about)


def _mention_ticks(place: Place, shown: Shown, document: int, name: str) -> None:
    labelling = shown.labelling
    edited(
        st.multiselect,
        "Mentions",
        labelling.mentioned_by(document),
        partial(tick, place, shown, document),
        options=labelling.seeds.asked,
        scope=(name, place.study.id, int(labelling.document_ids[document])),
        placeholder="Mentions none",
        label_visibility="collapsed",
    )


def move_control(place: Place, shown: Shown, documents: Array, label: str) -> None:
    held = place.tab.kept
    name = "move to", place.study.id, hash(documents.tobytes())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options, hint = targets(shown), "Choose a cluster"
        target = kept(st.selectbox, label, name, None, options=options, placeholder=hint, width=280)
        button(
            "Move",
            lambda: correct(shown, documents, held[name]),
            key=f"move-{name[-1]}",
            disabled=target is None,
        )
