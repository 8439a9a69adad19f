"""The tone of the mentions, and what goes with the rating."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from pages.shared.inputs import button, kept, saved
from pages.shared.jobs import follow, is_active
from pages.shared.links import link
from pages.shared.place import Place
from pages.shared.telling import draw
from pages.shared.text import Html, block, literal, marked, quiet, show, warnings
from sd2c_core.analysis.excerpts import Excerpt
from sd2c_core.analysis.groups import values_of
from sd2c_core.analysis.tone import TONES, why_no_tone
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError, counted
from sd2c_core.features.downloads import downloaded
from sd2c_core.features.sentiment import TONE_MEGABYTES, TONE_MODEL
from sd2c_core.findings.deck import Deck
from sd2c_core.findings.drivers import NO_CAUSE, Rating
from sd2c_core.findings.exhibits import drivers_chart, tone_chart
from sd2c_core.workspace.telling import Telling

_ON_A_PAGE = 8


def the_tone(place: Place, deck: Deck) -> None:
    evidence, job = deck.evidence, place.work.tone_reading()
    if reason := why_no_tone(evidence.features.documents.settings.language):
        st.info(reason)
        return
    found = evidence.tone_table
    with st.container(horizontal=True, vertical_alignment="center"):
        if found is None or found["not read"].any():
            size = "" if downloaded(TONE_MODEL) else f" (a download of {TONE_MEGABYTES} MB, once)"
            what = (
                "the tone"
                if found is None
                else counted(int(found["not read"].sum()), "more mention")
            )
            read = partial(place.work.read_tone, evidence.run)
            button(f"Read {what}{size}", read, type="primary", disabled=is_active(job))
        quiet(
            "A model on this machine judges the passage of each mention. The totals are unchecked."
        )
    follow(place.queue, job, "Reading the tone")
    if found is not None and evidence.tones is not None:
        left, right = st.columns(2, gap="medium")
        with left:
            draw(deck, tone_chart(found.sort_values("share negative", ascending=False)), "tone")
        with right:
            _read_and_correct(place, evidence.tones)


def _read_and_correct(place: Place, tones: Array) -> None:
    result, kinds = place.result, dict(enumerate(TONES[1:], 1))
    names = dict(enumerate(result.run.seeds.names))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        at = kept(st.selectbox, "Mentions of", ("tone of", result.run.id), 0, options=names)
        kind = kept(
            st.selectbox, "That are", "tone", TONES.index("negative"), options=kinds, width=140
        )
    documents = np.flatnonzero((tones[:, at] == kind) & (result.tally.copies > 0))
    listed, pages = st.container(), max(-(-len(documents) // _ON_A_PAGE), 1)
    number = st.pagination(pages, key=f"tones-{at}-{kind}-{pages}", max_visible_pages=5)
    wanted = [(one, at) for one in documents[(number - 1) * _ON_A_PAGE :][:_ON_A_PAGE].tolist()]
    key = result.run.seeds.clusters[at].key

    def mention(document: int, excerpt: Excerpt) -> Html:
        id_ = int(result.run.document_ids[document])
        correct = partial(Telling(place.study).correct_tone, key, id_)
        choices = (
            link(
                "ticked" if one == kind else "choice",
                f"{id_}-{key}-{tone}",
                partial(correct, tone),
                tone,
            )
            for one, tone in kinds.items()
        )
        return block("document", block("excerpt", marked(excerpt)), block("ticks", *choices))

    with listed:
        show(*map(mention, (document for document, _ in wanted), result.excerpts(wanted, 260)))


def the_rating(place: Place, deck: Deck) -> None:
    evidence, telling = deck.evidence, Telling(place.study)
    rating, scope = evidence.story.rating, place.study.id
    with st.container(horizontal=True, vertical_alignment="bottom"):
        saved(
            st.selectbox,
            "Rating column",
            rating.column if rating else "",
            lambda name: telling.set(rating=Rating(name) if name else None),
            options={"": "None"} | {name: name for name in place.result.other_columns},
            scope=scope,
            width=220,
        )
        if rating and rating.column in evidence.table:
            values = {
                one: one
                for one in sorted(filter(None, values_of(evidence.table[rating.column], 120)))
            }
            saved(
                st.selectbox,
                "The best is",
                rating.best or None,
                lambda best: telling.set(rating=replace(rating, best=best or "")),
                options=values,
                placeholder="Choose a value",
                scope=scope,
                width=170,
            )
            saved(
                st.multiselect,
                "Codes for “don't know”",
                [one for one in rating.skip if one in values],
                lambda skip: telling.set(rating=replace(rating, skip=tuple(skip))),
                options=values,
                placeholder="None",
                scope=scope,
            )
    drivers = evidence.drivers
    if drivers is None:
        st.info("Choose the rating, to see which clusters go with a better or a worse one.")
    elif isinstance(drivers, SD2CError):
        st.error(literal(drivers))
    else:
        if rating and not rating.best:
            st.warning("The highest value is taken as the best. Say if that is so.")
        if len(drivers.table):
            draw(deck, drivers_chart(drivers.table), "drivers")
        quiet(
            f"Points towards the best on {drivers.scale}, when a cluster is mentioned and the "
            f"others are held equal, with 95% intervals. Grey bars could be chance. {NO_CAUSE}"
        )
        warnings(drivers.notes)
