"""Let the user choose the quotes of the briefing, and correct the names that are masked in it.

SD2C picks the quotes. The user can pin one so that it stays, swap it for another, or drop it.
"""

from functools import partial

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.deck import build_quote
from pages.shared.inputs import render_button, render_merging_input
from pages.shared.links import build_link
from pages.shared.text import (
    Html,
    build_div,
    build_span,
    build_tag,
    render_hint,
    render_html,
    render_warnings,
)
from sd2c_core.base import quote_names
from sd2c_core.findings import (
    MAX_SCANNED_DOCUMENTS,
    MIN_QUOTED_GROUP_SIZE,
    Deck,
    LikelyName,
    Quote,
    QuoteChoice,
)
from sd2c_core.seeds import format_words, parse_words
from sd2c_core.workspace import ReportActions

# These give the choice that each button stores, by its label. None takes a choice back.
_UNPINNED_BUTTONS: dict[str, QuoteChoice | None] = {
    "Pin": "pinned",
    "Swap": "swapped",
    "Drop": "dropped",
}
_PINNED_BUTTONS: dict[str, QuoteChoice | None] = {"✓ Pinned": None}
_POLICY_NOTES = {
    "none": "You chose no text for the briefing, so it shows none of these quotes.",
    "pinned": "You chose only pinned quotes for the briefing, so it shows none of the others.",
}
_MAX_NAMES_WITHOUT_SCROLLING = 40


def render_quotes(context: PageContext, deck: Deck) -> None:
    """Render the deck's quotes with their buttons, beside the names that are masked."""
    quotes_column, names_column = st.columns([3, 2], gap="large")
    with quotes_column:
        if deck.evidence.quote_picker.is_safe:
            _render_deck_quotes(ReportActions(context.study), deck)
        else:
            st.info(
                f"The filter leaves fewer than {MIN_QUOTED_GROUP_SIZE}, so a quote could give away "
                "its writer. None is shown, not even a pinned one."
            )
    with names_column:
        _render_names(context, deck)


def _render_deck_quotes(actions: ReportActions, deck: Deck) -> None:
    evidence = deck.evidence
    if note := _POLICY_NOTES.get(deck.policy):
        st.info(note)
    render_hint(
        f"Each {evidence.words.cluster} that has a slide is quoted. To quote any other text, open "
        "it in a list or on the map, and pin it there."
    )
    _render_missing_pins(actions, deck)
    appendix_positions = {
        deck.shown_themes.get(slide.key) for slide in deck.all_findings if slide.place == "appendix"
    }
    for position, quotes in deck.quotes_by_position.items():
        cluster = evidence.run.seeds.clusters[position]
        where = " in the appendix" if position in appendix_positions else ""
        if where and not evidence.options.has_appendix:
            where += ", which is left out"
        entries = [_build_entry(actions, deck, cluster.key, quote) for quote in quotes]
        render_html(
            build_div("", build_tag("b", cluster.name), build_span("quiet", where)),
            *(entries or [build_div("quiet", "No quote.")]),
        )
        if {*evidence.options.quotes.get(cluster.key, {}).values()} - {"pinned"}:
            render_button(
                "Bring back the swapped and dropped",
                partial(actions.restore_quotes, cluster.key),
                key=f"restore-quotes-{cluster.key}",
                type="tertiary",
            )


def _build_entry(actions: ReportActions, deck: Deck, cluster_key: int, quote: Quote) -> Html:
    document_id = int(deck.evidence.run.document_ids[quote.document])
    buttons = _PINNED_BUTTONS if quote.is_pinned else _UNPINNED_BUTTONS
    links = (
        build_link(
            "ticked" if quote.is_pinned else "choice",
            f"{document_id}-{cluster_key}-{choice}",
            partial(actions.choose_quote, cluster_key, document_id, choice),
            label,
        )
        for label, choice in buttons.items()
    )
    return build_div("document", build_quote(quote), build_div("ticks", *links))


def _render_missing_pins(actions: ReportActions, deck: Deck) -> None:
    """Say why each pinned quote that the deck lacks is not shown, with a button that unpins it."""
    for pin in deck.evidence.quote_picker.list_missing_pins(deck.quotes_by_position):
        render_warnings([pin.explanation])
        render_button(
            "Unpin it",
            partial(actions.choose_quote, pin.cluster_key, pin.document_id, None),
            key=f"unpin-{pin.cluster_key}-{pin.document_id}",
            type="tertiary",
        )


def _render_names(context: PageContext, deck: Deck) -> None:
    """Render the user's own list of names, and a switch for each name that SD2C found."""
    evidence, actions = deck.evidence, ReportActions(context.study)

    def save_listed_names(before: str, after: str) -> None:
        actions.edit_redacted_words(parse_words(before), parse_words(after))

    def build_switch(name: LikelyName) -> Html:
        is_shown = name.text in evidence.options.unmasked
        return build_link(
            "choice" if is_shown else "ticked",
            f"name-{name.text.encode().hex()}-{is_shown}",
            partial(actions.set_name_shown, name.text, not is_shown),
            name.text if is_shown else f"✓ {name.text}",
            title=f"…{name.example}…",
        )

    render_html(build_tag("b", "Names that are masked"))
    names = sorted(evidence.redactor.likely_names, key=lambda name: name.text)
    if names:
        render_hint(
            "These look like people's names. Point at one to see it in a text, and click it to "
            "show it again."
        )
        is_long = len(names) > _MAX_NAMES_WITHOUT_SCROLLING
        with st.container(height=260 if is_long else "content", border=is_long):
            render_html(build_div("ticks", *map(build_switch, names)))
    else:
        render_hint("SD2C found nothing that looks like a person's name.")
    render_merging_input(
        st.text_input,
        "More names to mask",
        value=format_words(evidence.options.blanked),
        save=save_listed_names,
        placeholder="Dr Patel, Susan",
        scope=context.study.id,
    )
    if unused := evidence.redactor.list_unused_names():
        render_warnings([f"No text holds {quote_names(unused)}. Check the spelling."])
    is_sampled = len(evidence.features.documents) > MAX_SCANNED_DOCUMENTS
    render_hint(
        "SD2C misses some names, so read the quotes before you send them. ",
        f"It looked for names in {MAX_SCANNED_DOCUMENTS:,} of the texts. " if is_sampled else "",
        "E-mail addresses and phone numbers are masked too, but not postal addresses, and no group "
        f"of under {MIN_QUOTED_GROUP_SIZE} is named beside a quote. This holds for the report, the "
        "slides and Present. The table of results keeps every text as it is.",
    )
