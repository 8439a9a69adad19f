"""The findings for a projector: large, one at a time, and with nothing that changes them."""

import streamlit as st

from pages.panels.present.showing import show_map, show_slide
from pages.shared.frame import page
from pages.shared.inputs import button, kept
from pages.shared.telling import current_deck
from pages.shared.text import block, show, span, tag

with page("Present", with_steps=False, style="present.css") as place:
    deck, held = current_deck(place), place.tab.kept
    slides, name = [None, *deck.slides, "map", *deck.appendix], ("slide", place.result.run.id)
    at = min(held.get(name, 0), len(slides) - 1)
    stage = st.container(key="stage", height="stretch")
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False, key="controls"
    ):
        behind = (
            " Edits have been made since." if place.study.changes_since(place.result.run) else ""
        )
        show(block("scope", deck.scope, span("flag", behind, place.result.doubt)))
        look = {"icon": ":material/search:", "label_visibility": "collapsed", "width": 200}
        query = kept(
            st.text_input, "Search", "asked", "", placeholder="What about…?", **look
        ).strip()
        for label, step in (("Left", -1), ("Right", 1)):

            def move(step: int = step) -> None:
                now = held.get(name, 0) + (0 if held["asked"] else step)
                held.update({name: min(max(now, 0), len(slides) - 1), "asked": ""})

            button("Back" if step < 0 else "Next", move, shortcut=label, key=f"repeatable-{label}")
        st.caption(f"{at + 1} of {len(slides)}", width="content")
        st.page_link("pages/share.py", label="Leave", icon=":material/close:")
    with stage:
        if query:
            show_slide(deck, deck.answer_to(query))
        elif (slide := slides[at]) is None:
            show(
                block(
                    "opening",
                    tag("h1", deck.evidence.title),
                    block("quiet", "Move with the arrow keys."),
                )
            )
        elif isinstance(slide, str):
            show_map(place)
        else:
            show_slide(deck, slide)
