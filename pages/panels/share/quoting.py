"""Choosing a cluster's quotes."""

from functools import partial

import streamlit as st

from pages.shared.inputs import button, edited, kept
from pages.shared.links import link
from pages.shared.place import Place
from pages.shared.telling import quoted_text
from pages.shared.text import Html, block, quiet, show
from sd2c_core.findings.deck import Deck
from sd2c_core.findings.quotes import SMALLEST_GROUP, Quote
from sd2c_core.findings.story import QuoteChoice
from sd2c_core.seeds.syntax import format_words, parse_words
from sd2c_core.workspace.telling import Telling


def the_quotes(place: Place, deck: Deck) -> None:
    evidence, telling = deck.evidence, Telling(place.study)
    if not evidence.quoting.is_safe:
        st.info(
            f"The filter leaves fewer than {SMALLEST_GROUP}, so a quote could give away its writer."
        )
        return
    names = {count.position: count.label for count in evidence.tally.ranked if count.seeded}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = "quotes of", evidence.run.id
        at = kept(st.selectbox, "Cluster", name, next(iter(names)), options=names, width=300)
        edited(
            st.text_input,
            "Names to blank out in every quote",
            format_words(evidence.story.blanked),
            lambda before, after: telling.blank(parse_words(before), parse_words(after)),
            placeholder="Dr Patel, Susan",
            scope=place.study.id,
        )
    key = evidence.run.seeds.clusters[at].key

    def with_choices(quote: Quote) -> Html:
        id_ = int(evidence.run.document_ids[quote.document])
        choices: dict[str, QuoteChoice | None] = {
            "Pin": "pinned",
            "Swap": "swapped",
            "Drop": "dropped",
        }
        links = (
            link(
                "ticked" if quote.is_pinned else "choice",
                f"{id_}-{key}-{choice}",
                partial(telling.quote, key, id_, choice),
                label,
            )
            for label, choice in ({"✓ Pinned": None} if quote.is_pinned else choices).items()
        )
        return block("document", quoted_text(quote), block("ticks", *links))

    show(*map(with_choices, evidence.quoting.of_cluster(at)))
    if set(evidence.story.quotes.get(key, {}).values()) - {"pinned"}:
        button(
            "Bring back the swapped and dropped",
            partial(telling.bring_back_quotes, key),
            type="tertiary",
        )
    quiet(
        "The six largest clusters are quoted, and any other with a pinned quote. E-mail addresses "
        f"and phone numbers are masked, and no group of under {SMALLEST_GROUP} is named. Read the "
        "quotes for names yourself."
    )
