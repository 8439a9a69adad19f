"""Show the Present page: the deck's slides, one at a time, with nothing that can change them.

The keys move through the slides. A search replaces the slide with one about the query.
"""

from functools import partial
from pathlib import Path

import streamlit as st

from pages.panels.present.notes import render_presenter_notes
from pages.panels.present.position import Position
from pages.shared.deck import get_deck
from pages.shared.frame import open_page
from pages.shared.inputs import render_button, render_tab_input
from pages.shared.text import Html, build_div, render_html
from sd2c_core.reporting import list_pages, render_page_html, render_slide_html

with open_page("Present", with_sidebar=False, stylesheet="present.css") as context:
    st.html(Path(__file__).parent / "panels/present/keys.html", unsafe_allow_javascript=True)
    deck = get_deck(context)
    pages = list_pages(deck)
    position = Position(context, n_slides=len(pages))
    position.sync_with_address()

    # The stage stands above the controls, but is filled last, because it depends on the query.
    stage = st.container(key="stage")
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False, key="controls"
    ):
        render_presenter_notes(context, deck)
        st.space("stretch")
        query = render_tab_input(
            st.text_input,
            "Search",
            tab_key=position.query_key,
            default="",
            placeholder="What about…?",
            icon=":material/search:",
            label_visibility="collapsed",
            width=200,
        ).strip()
        render_button("Back", partial(position.turn, -1), key="repeatable-Back")
        render_button("Next", partial(position.turn, 1), key="repeatable-Next")
        st.caption(f"{position.index + 1} of {len(pages)}", width="content")
        st.page_link("pages/share.py", label="Leave", icon=":material/close:")
    if query:
        slide_html = render_slide_html(deck, deck.build_search_slide(query))
    else:
        slide_html = render_page_html(deck, pages[position.index])
    with stage:
        render_html(build_div("turns", Html(slide_html), **{"data-turns": str(position.n_turns)}))
