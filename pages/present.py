"""A run for a projector: large, and with nothing that changes it."""

import streamlit as st

from pages.shared.frame import page
from pages.shared.maps import follow_map
from pages.shared.run_bar import scope_line
from pages.shared.shares import shares_panel
from pages.shared.text import block, quiet, show, span, tag
from pages.shared.widgets import chart, cluster_list, count_switch, image_format
from sd2c_core.models.run import MapOptions
from sd2c_core.reporting.figures import sizes_figure
from sd2c_core.reporting.map_figure import run_figure

with page("Present", with_steps=False) as place:
    result = place.result
    with st.container(horizontal=True, vertical_alignment="center"):
        behind = (
            "Edits have been made since this run." if place.study.changes_since(result.run) else ""
        )
        show(tag("h1", place.collection.name), scope_line(result), span("flag", behind))
        slide = st.segmented_control(
            "Slide",
            ["Map", "Sizes", "Clusters", "Shares"],
            default="Map",
            required=True,
            label_visibility="collapsed",
        )
        with st.popover("View", type="tertiary"):
            count_switch(place.study)
            image_format()
        st.page_link("pages/share.py", label="Leave", icon=":material/close:")

    if slide == "Map":
        follow_map(place, MapOptions())
        texts = result.features.documents.texts
        figure = run_figure(result.run, texts, lit=result.found(), height=700)
        chart(figure.update_annotations(font_size=16), "map")
        quiet("Each dot is a document, in the colour of its main cluster.")
    elif slide == "Sizes":
        chart(sizes_figure(result.tally).update_layout(font_size=17, height=720), "sizes")
    elif slide == "Clusters":
        show(block("wall", *cluster_list(result)))
    else:
        shares_panel(result)
