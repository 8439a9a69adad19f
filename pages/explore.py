"""The map beside the clusters, and under them the documents, shares, review queue and seeds."""

import streamlit as st

from pages.shared import explore_panels as panels
from pages.shared.frame import page
from pages.shared.jobs import follow, is_active
from pages.shared.map_panel import map_panel
from pages.shared.place import guarded
from pages.shared.sharing import table_download
from pages.shared.text import literal, warnings
from pages.shared.widgets import kept, run_labels, saved
from sd2c_core.analysis.comparing import seed_changes
from sd2c_core.analysis.examples import snippet

PANELS = {
    "Documents": panels.documents_panel,
    "Shares": panels.shares_panel,
    "Review queue": panels.review_panel,
    "Edit seeds": panels.seeds_panel,
}

with page("Explore") as place:
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.title("Explore")
    job = place.training
    follow(place.queue, job, "Training")
    if place.run_or_none is None and is_active(job):
        st.caption("The map appears here as soon as training is done.")
        st.stop()

    run = place.run
    with heading:
        runs = run_labels(place.collection.runs(place.seed_set.id))
        saved(
            st.selectbox,
            "Run",
            run.id,
            place.pick_run,
            options=runs,
            scope=len(runs),
            label_visibility="collapsed",
            width=220,
        )
        table_download(place, "Download the table", ".csv", kept("mentions", False))
    with st.container():
        folded = len(run.notes) > 2
        with st.expander(f"{len(run.notes)} warnings about this run") if folded else st.container():
            warnings(run.notes)
        if (changes := seed_changes(run.seeds, place.seeds)) and not is_active(job):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(literal(snippet("Not yet in this run: " + "; ".join(changes), 260)))
                st.button("Train again", type="primary", on_click=guarded(place.train))

    focus = map_panel(place)
    panel = st.segmented_control(
        "Below the map",
        list(PANELS),
        default="Documents",
        required=True,
        key="panel",
        label_visibility="collapsed",
    )
    PANELS[panel](place, focus)
