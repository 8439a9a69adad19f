"""Show one slide of the briefing, with the fields and buttons that edit it.

A slide's *place* is the briefing itself, its appendix, or nowhere. A *point* is a group of similar
passages on a cluster's slide.
"""

import hashlib
from functools import partial

import streamlit as st

from pages.panels.share.points import render_point_documents
from pages.shared.context import PageContext
from pages.shared.deck import render_slide_preview
from pages.shared.inputs import render_button, render_saved_input
from pages.shared.tab import Click
from pages.shared.text import escape_markdown, render_hint
from sd2c_core.findings import Deck, Lines, Slide
from sd2c_core.workspace import BriefingActions, ReportActions

_PLACE_LABELS = {"main": "In the briefing", "appendix": "In the appendix", "out": "Left out"}


def make_slide_token(key: str) -> str:
    """Return a name for a slide's widgets and links. Its key can hold the user's text."""
    return f"slide-{hashlib.blake2b(key.encode(), digest_size=6).hexdigest()}"


def render_slide_editor(context: PageContext, deck: Deck, slide: Slide) -> None:
    """Render a slide's place and title, the slide as it will be shown, and its further fields."""
    study, is_own = context.study, slide.key in deck.evidence.options.own_slides
    if slide.is_cover:
        render_saved_input(
            st.text_input,
            "Title",
            value=deck.evidence.title,
            save=lambda title: ReportActions(study).update_options(title=title.strip()),
            scope=study.id,
            max_chars=160,
        )
    else:
        _render_placement(context, deck, slide, is_own)
        if is_own:
            _render_own_fields(context, deck, slide.key)
        else:
            _render_title(context, deck, slide)
    # The deck's copy has what is added on the way out, such as the line on checking.
    render_slide_preview(deck, next((s for s in deck.slides if s.key == slide.key), slide))
    _render_masking_hint(deck, slide)
    if slide.is_cover or is_own:
        return
    render_saved_input(
        st.text_input,
        "Your comment",
        value=deck.evidence.options.comments.get(slide.key, ""),
        save=partial(BriefingActions(study).set_comment, slide.key, place=slide.place),
        scope=(study.id, slide.key),
        placeholder="Your comment, to stand on the slide",
        label_visibility="collapsed",
    )
    contents = [panel.content for panel in slide.panels if isinstance(panel.content, Lines)]
    if points := [line for lines in contents for line in lines.items if line.documents]:
        render_hint("Read the documents behind a point:")
        for line in points:
            render_point_documents(context, line)


def _render_placement(context: PageContext, deck: Deck, slide: Slide, is_own: bool) -> None:
    """Render the choice of the slide's place, and the buttons that move it within that."""
    actions, token = BriefingActions(context.study), make_slide_token(slide.key)
    all_keys = [finding.key for finding in deck.all_findings]
    keys = [finding.key for finding in deck.all_findings if finding.place == slide.place]
    index = keys.index(slide.key)
    with st.container(horizontal=True, vertical_alignment="center"):
        render_saved_input(
            st.radio,
            "Where it stands",
            value=slide.place,
            save=partial(actions.place_slide, slide.key),
            options=_PLACE_LABELS,
            scope=(context.study.id, slide.key),
            horizontal=True,
            label_visibility="collapsed",
        )
        for label, neighbours in (("Earlier", keys[:index][-1:]), ("Later", keys[index + 1 :][:1])):
            render_button(
                label,
                partial(actions.swap_slides, all_keys, slide.key, *neighbours),
                key=f"{token}-{label}-{index}",
                disabled=not neighbours or slide.place == "out",
            )
        if is_own:
            confirm = partial(
                context.tab.request_confirmation,
                f"Delete “{slide.title}”? Its text cannot be brought back.",
                choices={"Delete this slide": Click(partial(actions.remove_own_slide, slide.key))},
            )
            render_button("Delete", confirm, key=f"{token}-delete", type="tertiary")


def _render_masking_hint(deck: Deck, slide: Slide) -> None:
    """Say so if something that the user typed on this slide is masked."""
    evidence, options = deck.evidence, deck.evidence.options
    typed = [options.title if slide.is_cover else options.comments.get(slide.key, "")]
    if edited := options.titles.get(slide.key):
        typed.append(edited.text)
    if own := options.own_slides.get(slide.key):
        typed += [own.title, own.text]
    if any(evidence.redact(text) != text for text in typed):
        render_hint(
            "Names, phone numbers and e-mail addresses are masked in your own words too. "
            "You can show a name under Quotes."
        )


def _render_title(context: PageContext, deck: Deck, slide: Slide) -> None:
    """Render the field for the title, and a warning if its figures changed since it was edited."""
    figures, token = deck.figure_hashes[slide.key], make_slide_token(slide.key)
    actions = BriefingActions(context.study)
    set_title = partial(actions.set_title, slide.key, figures=figures, place=slide.place)
    edited = deck.evidence.options.titles.get(slide.key)
    with st.container(horizontal=True, vertical_alignment="center"):
        render_saved_input(
            st.text_input,
            "The slide's title",
            value=edited.text if edited else slide.title,
            save=set_title,
            scope=(context.study.id, slide.key),
            icon=":material/edit:",
            label_visibility="collapsed",
        )
        if edited:
            reset = partial(set_title, "")
            render_button("Use SD2C's title", reset, key=f"{token}-reset", type="tertiary")
    if edited and (own_title := deck.stale_titles.get(slide.key)):
        st.warning(
            escape_markdown(
                f"The figures have changed since you wrote this title. SD2C would say: {own_title}"
            )
        )
        render_button("Mine still holds", partial(set_title, edited.text), key=f"{token}-keep")


def _render_own_fields(context: PageContext, deck: Deck, key: str) -> None:
    actions, own = BriefingActions(context.study), deck.evidence.options.own_slides[key]
    render_saved_input(
        st.text_input,
        "The slide's title",
        value=own.title,
        save=partial(actions.set_own_title, key),
        scope=(context.study.id, key),
        icon=":material/edit:",
        label_visibility="collapsed",
    )
    render_saved_input(
        st.text_area,
        "Your text, with one item on each line",
        value=own.text,
        save=partial(actions.set_own_text, key),
        scope=(context.study.id, key),
    )
