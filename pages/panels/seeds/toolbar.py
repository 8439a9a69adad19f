"""Render the top of the Seeds page: its row of tools, and the form for a new cluster.

"Leftovers" are the documents that fit none of the user's clusters. A codebook is a file that lists
clusters with their seed words.
"""

from functools import partial

import streamlit as st

from pages.panels.seeds.pasting import preview_codebook, render_paste_button
from pages.panels.seeds.rows import open_newest_row
from pages.shared.context import PageContext
from pages.shared.inputs import (
    render_button,
    render_error_slot,
    render_saved_input,
    render_tab_input,
    render_upload,
)
from pages.shared.seed_words import render_codebook_downloads
from pages.shared.suggestions import render_suggestion_buttons, replace_clusters
from sd2c_core.base import MAX_CLUSTERS
from sd2c_core.reading import read_codebook
from sd2c_core.seeds import parse_words
from sd2c_core.workspace import Study

_SEED_HINT = "Its seed words, if you have any: late, tracking number, deliver*, -pizza (excludes)"
_OTHER_BY_MODE = {"auto": "auto", "number": 5, "none": 0}
"""The setting `other`, the number of unseeded clusters, that each choice for leftovers gives."""


def render_toolbar(context: PageContext) -> None:
    """Render the page's title with the suggestions, two popovers and Train."""
    study = context.study
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="top"):
        st.title("Seeds")
        render_suggestion_buttons(context)
        with st.popover("Leftovers"):
            _render_leftovers_choice(study)
        _render_codebook_popover(context)
        render_button(
            "Train",
            context.jobs.submit_training,
            next_page="pages/train.py",
            type="primary",
            icon=":material/play_arrow:",
            disabled=not study.seeds.clusters,
        )


def render_new_cluster_form(context: PageContext) -> None:
    """Render the form that adds a cluster by its name and seed words, and then opens it."""
    tab_values = context.tab.values
    name_key, words_key = "new name", "new words"

    def add_cluster() -> None:
        context.study.add_cluster(tab_values[name_key], parse_words(tab_values[words_key]))
        tab_values[name_key] = tab_values[words_key] = ""
        open_newest_row(context)

    render_field = partial(
        render_tab_input, st.text_input, default="", label_visibility="collapsed"
    )
    with st.form("new-cluster", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            render_field("New cluster", name_key, placeholder="A new cluster's name", width=220)
            render_field("Its seed words", words_key, placeholder=_SEED_HINT)
            render_button(
                "Add cluster", add_cluster, error_slot="new-cluster", widget=st.form_submit_button
            )
        render_error_slot("new-cluster")


def _render_codebook_popover(context: PageContext) -> None:
    """Render the popover that takes in a pasted codebook or a file, and exports the clusters."""

    def import_codebook(content: bytes, file_name: str) -> str | None:
        codebook = read_codebook(content, file_name)
        if not codebook.has_seed_words:
            preview_codebook(context, codebook.seeds)
            return " ".join(codebook.notes) or None
        # A new key closes the popover, so that it covers neither a question nor the clusters.
        context.tab.values["codebooks"] = next(context.tab.serials) + 1
        message = replace_clusters(context, codebook.seeds)
        return " ".join(filter(None, [message, *codebook.notes])) or None

    with st.popover("Codebook", key=f"book-{context.tab.values.get('codebooks', 0)}"):
        render_paste_button(context, "Paste a codebook", key="paste-in-menu")
        render_upload(
            "Replace the clusters with a seeds file, CSV or Excel codebook",
            name="codebook",
            action=import_codebook,
        )
        render_codebook_downloads(context.study.seeds)


def _render_leftovers_choice(study: Study) -> None:
    """Render the choice of how many unseeded clusters gather the leftovers."""
    settings = study.settings
    modes = {
        "auto": "Gather them in as many unseeded clusters as they need",
        "number": "Gather them in a fixed number",
        "none": "Sort everything into my clusters, even on no evidence",
    }
    if not settings.is_guided:  # The published methods cannot choose the number themselves.
        del modes["auto"]
    if settings.must_assign_all:
        mode = "none"
    elif settings.other == "auto":
        mode = "auto"
    else:
        mode = "number"
    render_saved_input(
        st.radio,
        "Documents that fit none of my clusters",
        value=mode,
        save=lambda new_mode: study.update_settings(other=_OTHER_BY_MODE[new_mode]),
        options=modes,
        scope=study.id,
    )
    if mode == "number":
        render_saved_input(
            st.number_input,
            "Unseeded clusters",
            value=settings.other,
            save=lambda n_unseeded: study.update_settings(other=n_unseeded),
            scope=study.id,
            min_value=1,
            max_value=MAX_CLUSTERS,
        )
