"""Let the user choose which texts to review, and give one cluster to a whole queue of them."""

from functools import partial

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_saved_input, render_tab_input
from pages.shared.review_queue import choose_queue, get_chosen_texts, get_queue_kind
from pages.shared.text import render_hint
from pages.shared.training_labels import save_training_labels
from sd2c_core.base import Array, pluralise
from sd2c_core.workspace import Queue, QueueKind, ReviewView

_ALL_CLUSTERS = -1


def render_queue_choice(context: PageContext, view: ReviewView) -> Queue:
    """Render the menu of queues, and of a cluster where a queue takes one, and return it."""
    titles: dict[QueueKind, str] = {
        "uncoded": "Not yet coded",
        "teach": "What would teach most",
        "frequent": "Most frequent",
    }
    if view.run_view.run.model_labels is not None:
        titles["model"] = "Where the model may be wrong"
    titles["ruled out"] = "Ruled out despite a seed word"
    if chosen := get_chosen_texts(context):
        titles["chosen"] = chosen.title
    kind = get_queue_kind(context)
    if kind not in titles:
        kind = "uncoded" if view.progress.n_left else "teach"
        choose_queue(context, kind)
    # Each choice makes its menu anew, so that the menu gives up the focus and the keys work.
    render_saved_input(
        st.selectbox,
        "Queue",
        value=kind,
        save=partial(choose_queue, context),
        options=titles,
        scope=(context.study.id, kind),
        label_visibility="collapsed",
        width=235,
    )
    if kind not in ("teach", "ruled out"):
        return Queue(kind, document_ids=chosen.ids if chosen else None)
    tab_values, tab_key = context.tab.values, ("reviewed cluster", context.study.id)
    names = {_ALL_CLUSTERS: "All clusters", **_name_by_key(view)}
    key = tab_values[tab_key] if tab_values.get(tab_key) in names else _ALL_CLUSTERS
    render_saved_input(
        st.selectbox,
        "For the cluster",
        value=key,
        save=partial(tab_values.__setitem__, tab_key),
        options=names,
        scope=(tab_key, key),
        label_visibility="collapsed",
        width=150,
    )
    return Queue(kind, cluster_key=None if key == _ALL_CLUSTERS else key)


def render_bulk_coding(context: PageContext, view: ReviewView, documents: Array) -> None:
    """Render the popover that says one thing of all the texts that were brought from Explore."""
    if get_queue_kind(context) != "chosen" or not len(documents):
        return
    names = view.run_view.run.seeds.labellable_names
    with st.popover(f"All {len(documents):,}"):
        render_hint(
            f"Say one thing of all {pluralise(len(documents), 'text')}. Their other clusters stay."
        )
        tab_key = "bulk cluster", context.run_id
        position = render_tab_input(st.selectbox, "Cluster", tab_key, None, options=names)
        run_seeds = view.run_view.run.seeds
        key = None if position is None else run_seeds.clusters[position].key
        if key in view.seeds.position_by_key and (
            lock := view.name_lock(view.seeds.position_by_key[key])
        ):
            render_hint(f'"{lock}" is locked. This changes it all the same, for these texts.')
        with st.container(horizontal=True):
            for label, value in (("They mention it", True), ("They do not", False)):
                labels = {(document, position): value for document in documents.tolist()}
                render_button(
                    label,
                    partial(save_training_labels, context, view.run_view, labels),
                    disabled=position is None,
                    key=f"all-{value}-{position}",
                )


def _name_by_key(view: ReviewView) -> dict[int, str]:
    return {view.seeds.clusters[p].key: name for p, name in view.seeds.labellable_names.items()}
