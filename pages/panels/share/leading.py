"""The findings, to be titled, chosen and commented on."""

from functools import partial

import streamlit as st

from pages.shared.inputs import saved
from pages.shared.place import Place
from pages.shared.telling import draw
from pages.shared.text import block, quiet, show, tag
from sd2c_core.findings.deck import Deck
from sd2c_core.findings.slides import Slide
from sd2c_core.workspace.telling import Telling


def the_findings(place: Place, deck: Deck) -> None:
    study = place.study

    def retitle(title: str) -> None:
        Telling(study).set(title=title.strip())

    saved(st.text_input, "Title", deck.evidence.title, retitle, scope=study.id, max_chars=160)
    show(tag("ul", *(tag("li", one.title) for one in deck.findings), class_="sd-summary"))
    for finding in deck.findings:
        _finding(place, deck, finding)
    if others := [one for one in deck.offered if not one.is_chosen]:
        with st.expander(f"More that you could tell ({len(others)})", key="more"):
            for finding in others:
                with st.container(horizontal=True, vertical_alignment="center"):
                    show(finding.title)
                    _choice(place, finding)


def _finding(place: Place, deck: Deck, finding: Slide) -> None:
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True):
            show(block("finding", finding.title))
            _choice(place, finding)
        if finding.chart:
            draw(deck, finding.chart, finding.key)
        quiet(finding.detail)
        saved(
            st.text_input,
            "Your comment",
            finding.comment,
            partial(Telling(place.study).comment, finding.key),
            scope=(place.study.id, finding.key),
            placeholder="Your comment, for the report and the slides",
            label_visibility="collapsed",
        )


def _choice(place: Place, finding: Slide) -> None:
    choose = partial(Telling(place.study).choose, finding.key)
    saved(
        st.checkbox,
        "Include",
        finding.is_chosen,
        choose,
        scope=(place.study.id, finding.key),
        width=90,
    )
