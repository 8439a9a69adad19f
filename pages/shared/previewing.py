"""The live preview of the open seeds, computed once per edit."""

from dataclasses import dataclass

import streamlit as st

from pages.shared.place import Place
from sd2c_core.analysis.comparing import Change, change
from sd2c_core.analysis.previewing import Preview
from sd2c_core.models.run import Inputs
from sd2c_core.workspace.shown import Shown


@dataclass(frozen=True)
class Previewed:
    inputs: Inputs
    preview: Preview
    shown: Shown | None
    """None where nothing could be sorted."""
    change: Change | None
    """What the last edit did."""
    source: object


def last_preview(place: Place) -> Previewed | None:
    study, parent, last = place.tab.kept.get("preview", ("", "", None))
    return last if (study, parent) == (place.study.id, place.study.parent_id) else None


def current_preview(place: Place) -> Previewed:
    study, last, job = place.study, last_preview(place), place.work.encoding()
    inputs, stored = study.inputs, study.seed_set
    source = (
        inputs,
        study.counts_mentions,
        stored.taught,
        stored.refused,
        job and job.status().state,
    )
    if last and last.source == source:
        return last
    with st.spinner("Updating the preview"):
        preview = study.preview(inputs)
    shown = moved = None
    if preview.tally:
        shown = Shown(study, preview.tally, inputs, "Preview")
        if last and last.shown and last.inputs != inputs:
            moved = change(last.shown.labelling, preview.tally)
        elif not last and (parent := study.parent) and study.changes_since(parent):
            moved = change(study.run(parent.id), preview.tally)
    now = Previewed(inputs, preview, shown, moved, source)
    place.tab.kept["preview"] = study.id, study.parent_id, now
    return now
