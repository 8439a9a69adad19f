"""A run for a projector: large, and with nothing that changes it."""

import streamlit as st

from pages.shared.explore_panels import shares_panel
from pages.shared.frame import page
from pages.shared.map_panel import Focus, cluster_list
from pages.shared.text import block, show, tag
from pages.shared.widgets import chart, counting_mentions, image_format
from sd2c_core.analysis.groups import cluster_counts
from sd2c_core.base.errors import counted
from sd2c_core.reporting.figures import sizes_figure
from sd2c_core.reporting.map_figure import map_figure

with page("Present", with_steps=False) as place:
    run = place.run
    with st.container(horizontal=True, vertical_alignment="center"):
        show(
            tag("h1", place.collection.name),
            block("quiet", counted(int(run.sizes.sum()), "document")),
        )
        slide = st.segmented_control(
            "Slide",
            ["Map", "Sizes", "Clusters", "Shares"],
            default="Map",
            required=True,
            label_visibility="collapsed",
        )
        with st.popover("View", type="tertiary"):
            mentions = counting_mentions()
            image_format()
        st.page_link("pages/share.py", label="Leave", icon=":material/close:")

    if slide == "Map":
        figure = map_figure(run, place.run_features.documents.texts, height=740)
        chart(figure.update_annotations(font_size=16), "map")
    elif slide == "Sizes":
        chart(
            sizes_figure(run, cluster_counts(run, mentions)).update_layout(
                font_size=17, height=740
            ),
            "sizes",
        )
    elif slide == "Clusters":
        show(block("wall", *cluster_list(run, mentions)))
    else:
        shares_panel(place, Focus(run.of_row[:0], "", mentions))
