"""Compare the chosen run with another run of its seed set, or with another seed set's newest.

A seed set is one way of clustering the collection, such as by topic or by sentiment. Both sides
are always counted in the same way, and over the same rows.
"""

import numpy as np
import pandas as pd
import streamlit as st

from pages.shared.context import PageContext
from pages.shared.document_list import DocumentListing, render_document_list
from pages.shared.inputs import render_tab_input
from pages.shared.text import build_tag, render_hint, render_html, render_warnings
from pages.shared.widgets import render_chart, render_table
from sd2c_core.base import pluralise
from sd2c_core.counting import (
    Movement,
    Tally,
    are_read_alike,
    compare_counts,
    compare_main_clusters,
    compare_memberships,
    describe_outdated_labels,
    list_input_changes,
)
from sd2c_core.models import Run
from sd2c_core.reporting import build_flow_figure, build_heatmap_figure
from sd2c_core.workspace import Study, list_studies


def render_run_comparison(context: PageContext) -> None:
    """Render what was edited between two runs, which documents moved, and both runs' counts."""
    run_view, history = context.run_view, context.study.history
    run_id = run_view.run.id
    other_titles = {id_: title for id_, title in history.list_titles().items() if id_ != run_id}
    if not other_titles:
        st.info("Edit the seeds and train again, and this page shows what moved.")
        return
    # Ids sort by time, and the titles come newest first.
    older_ids = [id_ for id_ in other_titles if id_ < run_id]
    baseline_id = render_tab_input(
        st.selectbox,
        f"Compare {run_view.name} with",
        tab_key=("compared", run_id),
        default=older_ids[0] if older_ids else list(other_titles)[-1],
        options=other_titles,
        width=260,
    )
    changes = list_input_changes(
        history.records[baseline_id].inputs, history.records[run_id].inputs
    )
    items = (build_tag("li", change) for change in changes or ["The same seeds and settings"])
    render_html(
        build_tag("b", f"From {history.get_name(baseline_id)} to {run_view.name}"),
        build_tag("ul", *items),
    )
    if context.study.seed_set.labels.has_training_labels:
        render_hint("Your answers and moves count in both runs, so they are no difference here.")
    baseline = context.study.load_run(baseline_id)
    baseline_tally = run_view.count_other_run(baseline)
    _render_reading_notes(context, baseline, baseline_tally)
    _render_moved_documents(context, baseline)
    with st.expander(f"Both runs' unchecked counts, by {run_view.tally.counting_mode}"):
        _render_counts_table(compare_counts(baseline_tally, run_view.tally))
        render_hint(f"Before: {baseline_tally.description}. Now: {run_view.tally.description}.")


def render_seed_set_comparison(context: PageContext) -> None:
    """Render a heat map of the chosen run's clusters against those of another seed set."""
    run_view, collection = context.run_view, context.collection
    titles_by_run_id = {}
    for study in list_studies(collection):
        if study != context.study and study.history.ids:
            history = study.history
            run_name = history.get_name(history.newest_id)
            titles_by_run_id[history.newest_id] = f"{study.seed_set.name}, {run_name}"
    if not titles_by_run_id:
        st.caption(
            "Train a second seed set on this collection, such as one for "
            "sentiment, to see the two in a cross-table."
        )
        return
    other_id = st.selectbox(
        "Against", list(titles_by_run_id), format_func=titles_by_run_id.__getitem__, width=260
    )
    # The run is loaded through its study, which applies that seed set's training labels.
    other_study = Study(collection, collection.load_run(other_id).seed_set)
    other_run = other_study.load_run(other_id)
    counts = run_view.cross_tabulate(other_run)
    hint = f"Documents by {run_view.tally.counting_mode} in both seed sets, unchecked."
    if run_view.tally.by_mentions:
        hint += " A document can count in several cells."
    if readers := run_view.count_other_run(other_run).readership.summary:
        hint += f" In the other seed set, {readers}."
    render_hint(hint)
    title = f"{context.study.seed_set.name}, {run_view.name}"
    render_chart(build_heatmap_figure(counts, title, titles_by_run_id[other_id]), key="cross-table")


def _render_reading_notes(context: PageContext, baseline: Run, baseline_tally: Tally) -> None:
    """Say what a language model's labels do to the comparison, if any are in force."""
    run_view = context.run_view
    if run_view.run.model_labels is not None and baseline.model_labels is not None:
        render_hint(
            "The language model's labels count in both runs, so an edit moves few of the documents "
            "that it read."
        )
    baseline_name, warnings = context.study.history.get_name(baseline.id), []
    if outdated := describe_outdated_labels(
        baseline.model_labels, baseline.seeds, baseline.settings
    ):
        warnings.append(f"{baseline_name}: {outdated}")
    if not are_read_alike(baseline_tally, run_view.tally):
        earlier, later = (
            tally.readership.summary or "no language model read the documents"
            for tally in (baseline_tally, run_view.tally)
        )
        warnings.append(
            f"In {baseline_name}, {earlier}. In {run_view.name}, {later}. "
            "So no change in the counts is given, since it could come from the reader."
        )
    render_warnings(warnings)


def _render_moved_documents(context: PageContext, baseline: Run) -> None:
    """Render the flows between main clusters since `baseline`, and the documents of one flow."""
    run, tally = context.run_view.run, context.run_view.tally
    movement = compare_main_clusters(baseline, tally)
    st.subheader(f"{pluralise(movement.n_rows_moved, 'document')} moved to another main cluster")
    if n_new := tally.total - int(movement.copies.sum()):
        new, name = pluralise(n_new, "document"), context.study.history.get_name(baseline.id)
        render_hint(f"That leaves out {new} whose text is not in {name}.")
    if n_regrouped := _count_moves_within_other(movement, baseline, run):
        regrouped = pluralise(n_regrouped, "document")
        render_hint(f"That leaves out {regrouped} that only went from one Other to another.")
    if tally.by_mentions:
        n_changed = compare_memberships(baseline, tally).n_rows
        render_hint(f"The mentions of {pluralise(n_changed, 'document')} changed.")
    if not movement.n_rows_moved:
        return
    flow_labels = {
        (source, target): f"{baseline.names[source]} → {run.names[target]} ({n_rows:,})"
        for source, target, n_rows in movement.count_flows().to_numpy().tolist()
    }
    left, right = st.columns(2, gap="medium")
    with left:
        render_chart(build_flow_figure(baseline, run, movement), key="flows")
    with right:
        source, target = st.selectbox(
            "Read the moved documents", list(flow_labels), format_func=flow_labels.__getitem__
        )
        is_in_flow = (movement.before == source) & (movement.after == target)
        listing = DocumentListing(movement.documents[is_in_flow], cluster_positions=[])
        with st.container(height=420, border=False):
            render_document_list(context, context.run_view, listing)


def _count_moves_within_other(movement: Movement, baseline: Run, run: Run) -> int:
    """Count the rows that changed their unseeded cluster, which `Movement` takes for no move."""
    before, after = np.array(baseline.names)[movement.before], np.array(run.names)[movement.after]
    is_in_other = (movement.before >= len(baseline.seeds)) & (movement.after >= len(run.seeds))
    return int(movement.copies[is_in_other & (before != after)].sum())


def _render_counts_table(counts: pd.DataFrame) -> None:
    """Render two runs' counts side by side, with shares in percent and their change in points."""
    share_columns = tuple(name for name in counts.columns if name.startswith("share"))
    if "change" in counts:
        points = [
            f"{100 * change:+.1f} points" if pd.notna(change) else "" for change in counts["change"]
        ]
        counts = counts.assign(change=points)
    render_table(counts, percent_columns=share_columns)
