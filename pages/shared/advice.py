"""A remark on how things stand, with the one click that changes it."""

from functools import partial

import streamlit as st

from pages.shared.inputs import button
from pages.shared.place import Place
from pages.shared.text import quiet
from sd2c_core.analysis.advice import much_in_other, without_word_meanings
from sd2c_core.analysis.tally import Tally
from sd2c_core.features.sentences import MULTILINGUAL_MODEL, OFFERS
from sd2c_core.workspace.study import Study


def offer_to_sort_everything(study: Study, tally: Tally) -> None:
    def sort_everything() -> str:
        study.set(other=0)
        return "The preview and the next run sort everything. Undo, on Seeds, takes that back."

    if said := much_in_other(tally, study.settings):
        with st.container(horizontal=True, vertical_alignment="center"):
            quiet(f"{said} That is right if they are about something else.")
            button(
                "Sort everything",
                sort_everything,
                help="If each document belongs in one of your clusters. Nothing goes to Other.",
            )


def offer_the_multilingual_model(place: Place) -> None:
    if said := without_word_meanings(place.study.features(), place.study.settings):
        with st.container(horizontal=True, vertical_alignment="center"):
            quiet(said)
            label = f"Use it (a download of {OFFERS[MULTILINGUAL_MODEL].megabytes} MB, once)"
            button(label, partial(place.work.use_encoder, MULTILINGUAL_MODEL))
