"""Let the user audit a run's counts by labelling a random sample of rows, and show the estimates.

On screen the audit is "the check". The user ticks the clusters that each sampled text mentions,
without seeing the answer of SD2C or a language model. These audit labels never change the result.
They only give an estimate, with an interval, of how many rows truly mention each cluster.
"""

from functools import partial

import streamlit as st

from pages.panels.check.card import (
    Ticks,
    build_checkbox,
    build_command_button,
    render_card,
)
from pages.shared.context import PageContext
from pages.shared.document_dialog import build_row_details
from pages.shared.inputs import render_button
from pages.shared.tab import Click
from pages.shared.text import Html, build_div, build_tag, escape_markdown, render_hint, render_html
from pages.shared.widgets import render_table
from sd2c_core.base import pluralise, quote_names
from sd2c_core.counting import (
    EXTRA_AUDIT_ROWS,
    MIN_AUDIT_ROWS,
    READERS_LEGEND,
    describe_estimate,
    require_proba,
    tabulate_estimates,
    tabulate_readers,
)
from sd2c_core.seeds import Cluster
from sd2c_core.workspace import AnnotationView, AuditSession, LabelActions

_TARGET_ROWS = 200


def render_audit(context: PageContext) -> None:
    """Render the audit's progress, the next text to label and, on request, the estimates."""
    run = context.run_view.run
    annotation = AnnotationView(context.run_view)
    require_proba(run)
    # For each cluster, this holds the document of each row that is labelled for it. A cluster that
    # was added during the audit has fewer such rows than the others.
    samples = [
        annotation.audit_sampler.list_labelled_rows(position)[0]
        for position in range(len(run.seeds))
    ]
    largest_sample = max(samples, key=len)
    n_rows = len(largest_sample)
    n_texts = len(set(largest_sample.tolist()))
    goal = min(_TARGET_ROWS, annotation.mention_tally.total)
    progress = (
        f"{pluralise(n_texts, 'text')} ticked, standing for {pluralise(n_rows, 'row')}. "
        f"Counts are checked from {min(MIN_AUDIT_ROWS, goal)} rows; aim for {goal}."
    )
    lagging = [
        name
        for position, name in run.seeds.labellable_names.items()
        if len(samples[position]) < n_rows
    ]
    if lagging:
        progress += (
            f" Not all of them have been ticked for {quote_names(lagging, limit=4)}, "
            "so those texts will come again."
        )
    st.progress(min(n_rows / goal, 1.0), escape_markdown(progress))
    with st.container(gap=None):  # It is always there, so that the card is not rebuilt.
        for sentence in annotation.describe_unused_labels():
            render_hint(sentence)
    with st.container(key="to-check"):
        _render_next_document(context, annotation)
    if n_rows:
        tooltip = "Hidden while you tick, since watching it change would give our answers away."
        if st.toggle("Show the checked counts", help=tooltip):
            _render_estimates(context, annotation)


def _render_next_document(context: PageContext, annotation: AnnotationView) -> None:
    """Render the next sampled text, with a checkbox for each cluster that it has no label for.

    Spot checks come first. They are documents to which the user gave one cluster in a project of
    format 1, and they join the audit once the user has confirmed all their clusters.
    """
    study, run = context.study, context.run_view.run
    session = context.tab.values.setdefault(("audit", study.id), AuditSession(study))
    commands = {"back": lambda _: session.take_back()}
    back_button = build_command_button("Back", "back", key="Backspace", is_repeatable=True)
    document = session.pick_document(annotation)
    if document is None:
        message = build_div("question", "Every row has been ticked.")
        render_card((study.id,), commands, message, build_div("card-controls", back_button))
        return
    document_id = int(run.document_ids[document])
    spot_checks = annotation.find_spot_checks()  # It maps a document to that one cluster's key.
    all_clusters = [run.seeds.clusters[position] for position in run.seeds.labellable_names]
    clusters = all_clusters
    if document not in spot_checks:
        clusters = annotation.audit_sampler.list_unlabelled_clusters(document)

    def save_labels(ticks: Ticks) -> None:
        # Only the checkboxes that were on screen count. A new run may have brought more clusters.
        shown = [cluster for cluster in all_clusters if str(cluster.key) in ticks]
        session.save(annotation, document, {cluster: ticks[str(cluster.key)] for cluster in shown})

    ticked_keys = session.list_earlier_ticks(document_id) or [spot_checks.get(document)]
    checkboxes = (
        build_checkbox(
            run.seeds.position_by_key[cluster.key],
            _format_cluster_label(cluster),
            value=str(cluster.key),
            is_ticked=any(key in ticked_keys for key in cluster.keys),
        )
        for cluster in clusters
    )
    is_partly_labelled = len(clusters) < len(all_clusters)
    save_button = build_command_button("Save, and next", "save", key="Enter")
    controls = build_tag(
        "div",
        build_div("quiet", _format_instruction(len(spot_checks), is_partly_labelled)),
        build_div("card-controls", save_button, back_button),
        *checkboxes,
    )
    render_card(
        (study.id, study.seed_set.labels.draw, document_id),
        {**commands, "save": save_labels},
        build_div("card-beside", _build_blind_text(context, annotation, document), controls),
    )


def _build_blind_text(context: PageContext, annotation: AnnotationView, document: int) -> Html:
    """Return a document's text and its row's other cells, without any that give its codes away."""
    study = context.study
    hidden = context.tab.get_or_compute(
        "hidden columns",
        depends_on=(study.id, context.run_id, study.seeds, annotation.list_imports()),
        compute=annotation.find_hidden_columns,
    )
    lines = build_row_details(annotation.get_blind_details(document, hidden))
    if hidden:
        note = f"Columns that may hold codes are hidden: {quote_names(hidden, limit=5)}."
        lines.append(build_div("quiet", note))
    return build_div("card-text", build_div("text", context.run_view.get_text(document)), *lines)


def _format_instruction(n_spot_checks: int, is_partly_labelled: bool) -> str:
    if is_partly_labelled:
        return "This row has been done for the other clusters. Tick any of these that applies."
    if n_spot_checks:
        return (
            f"Your earlier spot check has {pluralise(n_spot_checks, 'more document')}, "
            "each with the one cluster that you chose. Tick any other that applies."
        )
    return (
        "Tick every cluster that applies, or none. You do not see ours, and this teaches nothing."
    )


def _format_cluster_label(cluster: Cluster) -> str:
    name = f"{cluster.parent}: {cluster.name}" if cluster.parent else cluster.name
    return f"{name} ({cluster.note})" if cluster.note else name


def _render_estimates(context: PageContext, annotation: AnnotationView) -> None:
    """Render the estimated counts, and the button that turns the sample into training labels."""
    tally = annotation.mention_tally
    items = []
    for position, estimate in tally.estimates.items():
        name = build_tag("b", f"{tally.counts[position].name}: ")
        items.append(build_tag("li", name, describe_estimate(estimate)))
    render_html(build_tag("ul", *items))
    render_table(tabulate_estimates(tally, with_readers=False))
    render_hint(
        "Checked counts are of mentions in all rows: how many you would tick if you read them all. "
        "Brackets hold 95% intervals. Right is the share of what was found that you would tick, "
        "and missed the share of your ticks that was not found. "
        f"The gain from {EXTRA_AUDIT_ROWS} more rows is a rough forecast."
    )
    if len(readers := tabulate_readers(tally)):
        models = " and ".join(tally.readership.n_read)
        render_html(build_tag("b", f"The language model ({models}), SD2C alone and the keywords"))
        render_table(readers)
        render_hint(READERS_LEGEND)

    def convert_sample() -> str:
        LabelActions(context.study).convert_audit_to_training()
        return "The ticks are now answers, so the counts are unchecked again. Undo takes this back."

    confirm_conversion = partial(
        context.tab.request_confirmation,
        "The sample will teach the clusters and can then check nothing. The check starts anew.",
        choices={"Teach with it": Click(convert_sample)},
    )
    render_button("Use this sample to teach instead", confirm_conversion, type="tertiary")
