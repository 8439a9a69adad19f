"""The live preview for the open seeds, computed once per edit."""

import json
from dataclasses import asdict

import streamlit as st

from pages.shared.place import Place
from sd2c_core.analysis.comparing import movement
from sd2c_core.analysis.previewing import Preview, make_preview


def current_preview(place: Place) -> tuple[Preview, int | None]:
    """With the number of documents that the last edit moved."""
    parent = place.collection.parent_for(place.seed_set)
    where = json.dumps([place.collection.id, place.seed_set.id, asdict(place.collection.view)])
    key = json.dumps([place.seeds.to_json(), place.settings.flat(), parent and parent.id])
    last = st.session_state.get("preview")
    if last is None or last[:2] != (where, key):
        preview = make_preview(place.features, place.seeds, place.settings, parent)
        before = last[2].result if last and last[0] == where else None
        moved = movement(before, preview.result).rows_moved if before else None
        last = st.session_state["preview"] = where, key, preview, moved
    return last[2], last[3]
