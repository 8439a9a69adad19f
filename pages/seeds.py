"""Name the clusters and edit their seed words, with a preview after each edit."""

import streamlit as st

from pages.shared.cards import cluster_card, unseeded_card
from pages.shared.frame import page
from pages.shared.previewing import current_preview
from pages.shared.seed_tools import new_cluster_form, toolbar
from pages.shared.text import literal, show, span, tag
from sd2c_core.base.errors import counted

with page("Seeds") as place:
    st.title("Seeds")
    toolbar(place)
    new_cluster_form(place)
    if not place.seeds.clusters:
        st.info(
            "Add a cluster with two or three words that its documents "
            "use, or start from **Suggest clusters**."
        )
        st.stop()

    preview, moved = current_preview(place)
    with st.container(key="preview-status"):
        if preview.problem:
            st.warning(literal(preview.problem))
        else:
            said = "" if moved is None else f"{counted(moved, 'document')} moved. "
            show(tag("b", said), span("quiet", preview.summary))

    for first in range(0, len(place.seeds), 2):
        pair = zip(
            st.columns(2), place.seeds.clusters[first:], preview.clusters[first:], strict=False
        )
        for column, cluster, shown in pair:
            with column:
                cluster_card(place, cluster, preview, shown)

    if leftovers := preview.clusters[len(place.seeds) :]:
        st.header("What fits none of your clusters")
        for first in range(0, len(leftovers), 3):
            for column, shown in zip(st.columns(3), leftovers[first:], strict=False):
                with column:
                    unseeded_card(place, preview, shown)
