"""Offer a cluster's seed words as a text field, and all clusters' as files.

A codebook is a table of the clusters with their seed words.
"""

from functools import partial

import streamlit as st

from pages.shared.inputs import render_merging_input, render_tab_input
from sd2c_core.reading import make_codebook_table
from sd2c_core.reporting import render_table_file
from sd2c_core.seeds import Cluster, Seeds, format_seeds, format_words, parse_words, tidy_words
from sd2c_core.workspace import Study


def render_seed_words_field(study: Study, cluster: Cluster) -> None:
    """Render the field that holds a cluster's seed words, with commas between them."""

    def save_words(before: str, after: str) -> None:
        study.edit_words(cluster.key, parse_words(before), parse_words(after))

    render_merging_input(
        st.text_input,
        "Seed words",
        value=format_words(cluster.words),
        save=save_words,
        scope=(study.id, cluster.key, "words"),
        tidy=lambda text: format_words(tidy_words(parse_words(text))),
        disabled=cluster.locked,
        placeholder="word, another word, a phrase",
        label_visibility="collapsed",
    )


def render_codebook_downloads(seeds: Seeds) -> None:
    """Render the buttons that download the clusters as a seeds file, or a CSV or Excel codebook."""
    layout = render_tab_input(
        st.radio,
        "Export with one cluster a",
        tab_key="layout",
        default="rows",
        options={"rows": "row", "columns": "column"},
        horizontal=True,
    )

    def export_codebook(file_name: str) -> bytes:
        return render_table_file(make_codebook_table(seeds, layout), file_name, title="Codebook")

    render_download = partial(st.download_button, on_click="ignore", disabled=not seeds.clusters)
    with st.container(horizontal=True):
        render_download("Seeds file", data=partial(format_seeds, seeds), file_name="seeds.txt")
        for label, file_name in (("CSV", "codebook.csv"), ("Excel", "codebook.xlsx")):
            export = partial(export_codebook, file_name)
            render_download(label, data=export, file_name=file_name, key=file_name)
