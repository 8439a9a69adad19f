"""One button. Training runs in another process, so the user can leave."""

import streamlit as st

from pages.shared.frame import page
from pages.shared.jobs import follow, is_active
from pages.shared.place import guarded, stop_at
from pages.shared.text import literal, quiet, warnings
from pages.shared.training_options import advanced, speed_or_accuracy
from pages.shared.widgets import chart
from sd2c_core.base.errors import counted
from sd2c_core.reporting.figures import loss_figure

with page("Train") as place:
    st.title("Train")
    if not place.seeds.clusters:
        stop_at("Add some clusters first.", "pages/seeds.py", "Seeds")
    speed_or_accuracy(place)
    with st.expander("Advanced settings"):
        advanced(place)

    job = place.training
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Train",
            type="primary",
            icon=":material/play_arrow:",
            disabled=is_active(job),
            on_click=guarded(place.train),
        )
        device = (
            place.queue.device()
            if place.settings.device == "auto"
            else place.settings.device.upper()
        )
        quiet(
            f"{counted(len(place.seeds), 'cluster')}{f', on the {device}' if device else ''}. "
            "You can leave this page or close the tab; training goes on."
        )
    result = follow(place.queue, job, "Training", with_losses=True)

    if result and place.collection.run_folder(result["run"]).exists():
        run = place.collection.run(result["run"])
        number = len(place.collection.runs(place.seed_set.id))
        st.success(
            literal(
                f"Run {number} is ready: "
                f"{counted(int(run.sizes.sum()), 'document')} sorted on the {run.device}."
            )
        )
        if st.button("Explore the map", type="primary", icon=":material/scatter_plot:"):
            st.switch_page("pages/explore.py")
        warnings(run.notes)
        if run.losses:
            chart(loss_figure(run.losses), "losses")
