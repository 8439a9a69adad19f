"""The open row: its seeds, what they gather, and samples."""

import streamlit as st

from pages.panels.seeds.rows import picked_name
from pages.shared.documents import document_list
from pages.shared.editor import cluster_editor
from pages.shared.inputs import button
from pages.shared.place import Place
from pages.shared.previewing import Previewed
from pages.shared.text import block, quiet, show, span
from pages.shared.widgets import size_line
from sd2c_core.analysis.previewing import Gathered
from sd2c_core.reporting.colours import colours_of
from sd2c_core.seeds.check import Check
from sd2c_core.workspace.proposing import Proposing
from sd2c_core.workspace.shown import Shown

_SAMPLES = 2


def details(place: Place, previewed: Previewed, at: int) -> None:
    seeds, preview, shown = previewed.inputs.seeds, previewed.preview, previewed.shown
    cluster = seeds.clusters[at] if at < len(seeds) else None
    with st.container(border=True, key=f"card-{cluster.key if cluster else 'other'}", gap="xsmall"):
        if cluster:
            cluster_editor(place, previewed.inputs, preview, cluster, shown)
        if shown:
            _gathered(shown, next(one for one in preview.gathered if one.count.position == at))
            if cluster and place.study.seed_set.check != Check():
                quiet("This is a preview. The checked count is of the last run, on the Check page.")
            if not cluster:
                _make_a_cluster(place, shown, at)
    if shown:
        members = shown.tally.documents_in(at)
        # Drawn at random, not the best: they must show the mistakes too.
        for order in ("With a seed word", "Inferred") if cluster else ("A random sample",):
            if len(documents := shown.in_order(members, order, [at])):
                quiet(order)
                document_list(place, shown, documents, [at], name=order, on_a_page=_SAMPLES)


def _gathered(shown: Shown, gathered: Gathered) -> None:
    count, tally = gathered.count, shown.tally
    way = "As main cluster" if tally.mentions else "Mentions"
    words = block("words", span("quiet", "Top words: "), ", ".join(gathered.top_words))
    show(
        size_line(count, colours_of(tally.result)[count.position], tally.sizes.max()),
        block("quiet", f"{way}: {gathered.other_way:,}") if count.seeded else "",
        words if gathered.top_words else "",
    )


def _make_a_cluster(place: Place, shown: Shown, at: int) -> None:
    def make() -> None:
        Proposing(place.study).add_from(shown.features, shown.tally.documents_in(at))
        place.tab.kept[picked_name(place)] = str(place.study.seeds.clusters[-1].key)

    if shown.tally.mentions:
        quiet('"What am I missing?" finds the themes among these.')
    else:
        key = f"promote-{hash(tuple(shown.top_words[at]))}"
        button("Make it a cluster", make, key=key, disabled=not shown.top_words[at])
