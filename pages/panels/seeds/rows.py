"""One row a cluster, and how the preview stands."""

from functools import partial

import streamlit as st

from pages.shared.advice import offer_the_multilingual_model, offer_to_sort_everything
from pages.shared.editor import problems_of
from pages.shared.inputs import button
from pages.shared.links import link, mark_picked
from pages.shared.place import Place
from pages.shared.previewing import Previewed
from pages.shared.text import Html, block, dot, literal, show, span, tag
from pages.shared.widgets import count_switch, token_of
from sd2c_core.analysis.tally import Count
from sd2c_core.network.published import what_it_does
from sd2c_core.reporting.colours import MUTED, cluster_colours
from sd2c_core.seeds.syntax import format_words


def picked_name(place: Place) -> tuple[str, str]:
    return "open row", place.study.id


def status_line(place: Place, previewed: Previewed) -> None:
    study, settings, preview = place.study, previewed.inputs.settings, previewed.preview
    with st.container(key="preview-status", horizontal=True, vertical_alignment="center"):
        if not settings.is_guided:
            st.info(literal(what_it_does(settings)))
            button("Use the guided method", partial(study.set, method="guided"))
        elif preview.problem:
            st.warning(literal(preview.problem))
        else:
            moved = f"{previewed.change}. " if previewed.change else ""
            show(block("moved", tag("b", moved), span("quiet", preview.summary)))
            count_switch(study, label_visibility="collapsed")


def cluster_rows(place: Place, previewed: Previewed) -> int:
    """Gives the position of the one that is open."""
    seeds, preview, shown = previewed.inputs.seeds, previewed.preview, previewed.shown
    rows, positions = [], {}
    for at, (cluster, colour) in enumerate(
        zip(seeds.clusters, cluster_colours(seeds), strict=True)
    ):
        name = tag("b", "↳ " if cluster.parent else "", dot(colour), cluster.name)
        words = format_words(cluster.words) or (
            "adds up those below" if at in seeds.headings else ""
        )
        problems = problems_of(previewed.preview, cluster, shown)
        marks = ("🔒" if cluster.locked else "") + ("⚠" if problems else "")
        count = preview.gathered[at].count if shown else None
        positions[str(cluster.key)] = at
        rows.append(_row(name, words, span("flag", marks, title=" ".join(problems)), count))
    for other in preview.gathered[len(seeds) :] if shown else ():
        assert shown is not None
        positions[token_of(shown.labelling, other.count.position)] = other.count.position
        name = tag("span", dot(MUTED[0]), other.count.name)
        rows.append(_row(name, ", ".join(other.top_words), span("flag"), other.count))
    pick = partial(place.tab.kept.__setitem__, picked_name(place))
    show(
        *(
            link("pick", one, partial(pick, one), row)
            for one, row in zip(positions, rows, strict=True)
        )
    )
    if (token := place.tab.kept.get(picked_name(place))) not in positions:
        token = next(iter(positions))
    mark_picked(token)
    if preview.tally:
        offer_to_sort_everything(place.study, preview.tally)
    offer_the_multilingual_model(place)
    return positions[token]


def _row(name: Html, words: str, marks: Html, count: Count | None) -> Html:
    size = (f"{count.documents:,}", f"{count.share:.1%}") if count else ("", "")
    return block(
        "line", name, span("quiet", words), marks, tag("b", size[0]), span("quiet", size[1])
    )
