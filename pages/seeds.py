"""Show the Seeds page, where the user names the clusters and edits their seed words.

After each edit a preview, which is a quick clustering without training, shows what the seeds find.
"""

import streamlit as st

from pages.panels.seeds.loop import render_seed_loop
from pages.panels.seeds.pasting import render_paste_button
from pages.panels.seeds.toolbar import render_new_cluster_form, render_toolbar
from pages.shared.frame import open_page

with open_page("Seeds", stylesheet="loop.css") as context:
    render_toolbar(context)
    render_new_cluster_form(context)
    if context.study.seeds.clusters:
        render_seed_loop(context)
    else:
        st.info(
            "Add a cluster with two or three words that its documents "
            "use, or start from **Suggest clusters**."
        )
        render_paste_button(context, "I have a codebook to paste", key="paste-first")
