"""Lists of documents, with their mentions ready to be ticked."""

from functools import partial

import streamlit as st

from pages.shared.answers import answer
from pages.shared.headings import heading, targets
from pages.shared.inputs import button, kept
from pages.shared.links import link, menu
from pages.shared.place import Place
from pages.shared.reader import correct, reader
from pages.shared.text import Html, block, marked, show
from sd2c_core.analysis.excerpts import Excerpt
from sd2c_core.base.arrays import Array
from sd2c_core.workspace.shown import Shown

PAGE = 8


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
    listed, number = st.container(), 1
    if pages > 1:
        number = st.pagination(pages, key=f"page-{name}-{pages}-{clusters}", max_visible_pages=5)
    on_page = documents[(number - 1) * on_a_page : number * on_a_page].tolist()
    wanted = [(document, shown.cluster_in_view(document, clusters)) for document in on_page]
    with listed:
        found = zip(wanted, shown.excerpts(wanted, 260, searched), strict=True)
        show(*(_document(place, shown, *one, excerpt) for one, excerpt in found))


def _document(place: Place, shown: Shown, document: int, about: int, excerpt: Excerpt) -> Html:
    labelling, id_ = shown.labelling, shown.labelling.document_ids[document]
    mentioned, ticked, others = labelling.mentioned_by(document), [], {}
    for at, name in labelling.seeds.asked.items():
        token = f"{id_}-{labelling.seeds.clusters[at].key}-{at in mentioned}"
        say = partial(answer, place, shown, {(document, at): at not in mentioned})
        if at in mentioned:
            ticked.append(
                link("ticked", token, say, f"✓ {name}", title="Mentioned. Click to untick.")
            )
        else:
            others[token] = name, say
    opens = partial(
        place.tab.open_dialog, "Document", partial(reader, place, shown, document, about)
    )
    ticks = block(
        "ticks",
        *ticked,
        menu("+ mention", "Add a mention", others) if others else "",
        link("open", f"open-{id_}", opens, "Open"),
    )
    return block(
        "document", heading(shown, document, about), block("excerpt", marked(excerpt)), ticks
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
