"""The live preview for the open seeds, computed once per edit."""

from functools import partial

import streamlit as st

from pages.shared.advice import offer_the_multilingual_model, offer_to_sort_everything
from pages.shared.inputs import button
from pages.shared.jobs import follow_encoding
from pages.shared.place import Place
from pages.shared.text import literal, show, span, tag
from pages.shared.widgets import count_switch
from sd2c_core.analysis.comparing import rows_changed
from sd2c_core.analysis.previewing import Preview
from sd2c_core.base.errors import counted
from sd2c_core.models.run import Inputs
from sd2c_core.network.published import what_it_does


def current_preview(place: Place) -> tuple[Inputs, Preview]:
    """With what it was made from. Shows a line on how it stands."""
    study, held = place.study, place.tab.kept
    place.read_documents()
    inputs, parent = study.inputs, study.parent
    encoded = follow_encoding(place)
    shown = study.seed_set.counts_mentions, study.seed_set.taught, study.seed_set.refused
    source = study.id, inputs, parent and parent.id, shown, encoded
    last_source, preview, moved = held.get("preview", ((None, None), None, None))
    if last_source != source:
        with st.spinner("Updating the preview"):
            before, preview, moved = preview, study.preview(inputs), None
        was_edited = last_source[0] == study.id and last_source[1] != inputs
        if was_edited and before.tally and preview.tally:
            moved = rows_changed(before.tally.result, preview.tally)
        held["preview"] = source, preview, moved

    with st.container(key="preview-status", horizontal=True, vertical_alignment="center"):
        if not inputs.settings.is_guided:
            st.info(literal(what_it_does(inputs.settings)))
            button("Use the guided method", partial(study.set, method="guided"))
        elif preview.problem:
            st.warning(literal(preview.problem))
        else:
            said = "" if moved is None else f"{counted(moved, 'document')} moved. "
            show(tag("b", said), span("quiet", preview.summary))
            count_switch(study, label_visibility="collapsed")
    with st.container(gap=None):
        if preview.tally:
            offer_to_sort_everything(study, preview.tally)
        offer_the_multilingual_model(place)
    return inputs, preview
