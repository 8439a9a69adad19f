"""Judge the main clusters in two more ways: by their stability, and against a column of labels.

Both need further trainings, so both run as background jobs.
"""

from functools import partial

import pandas as pd
import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_tab_input
from pages.shared.jobs import follow_job, is_job_active
from pages.shared.text import render_hint, render_warnings
from pages.shared.widgets import render_changes_warning, render_chart, render_table
from sd2c_core.base import METHODS, pluralise
from sd2c_core.counting import find_grouping_columns
from sd2c_core.reading import MAX_GROUPS
from sd2c_core.reporting import build_heatmap_figure

_STABLE_OVERLAP = 0.8
_UNSTABLE_OVERLAP = 0.6


def render_stability(context: PageContext) -> None:
    """Render the button that measures how well each cluster survives retraining, and its table."""
    run, jobs = context.run_view.run, context.jobs
    st.write(
        "Trains three more times, each from another random start and on "
        "another four fifths of the documents. "
        "A cluster that comes back much the same is safer to report, "
        "though stable does not mean right."
    )
    _say_model_is_left_out(context)
    job = jobs.find_stability_job(run)
    submit = partial(jobs.submit_stability, run)
    render_button("Measure stability", submit, disabled=is_job_active(job))
    follow_job(context.queue, job, title="Measuring stability")
    if overlaps := context.run_view.stability:
        verdicts = [_judge_overlap(overlap) for overlap in overlaps]
        table = pd.DataFrame({"cluster": run.seeds.names, "overlap": overlaps, "verdict": verdicts})
        render_table(table, percent_columns=("overlap",))


def render_evaluation(context: PageContext) -> None:
    """Render the form that scores methods against a column of true labels, and the scores."""
    collection, jobs = context.collection, context.jobs
    _, label_columns = find_grouping_columns(collection.table, collection.view.text_columns)
    if not label_columns:
        st.info("This collection has no column that could hold labels.")
        return
    st.write(
        "If a column already says where each document belongs, score the methods against it. "
        "Each is trained afresh with your seeds as they are now, and never reads the column. "
        f"It must hold one label a row, and at most {MAX_GROUPS} different ones."
    )
    _say_model_is_left_out(context)
    column_key, methods_key, runs_key, simulate_key = (
        (name, context.study.id) for name in ("labels", "methods", "runs", "simulate")
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        render_tab_input(
            st.selectbox,
            "Label column",
            tab_key=column_key,
            default="label" if "label" in label_columns else label_columns[0],
            options={column: column for column in label_columns},
            width=220,
        )
        methods = render_tab_input(
            st.multiselect,
            "Methods",
            tab_key=methods_key,
            default=[context.study.settings.method],
            options={method: method for method in METHODS},
            help="The paper's networks take minutes a run.",
        )
        render_tab_input(
            st.number_input,
            "Runs of each",
            tab_key=runs_key,
            default=3,
            min_value=1,
            max_value=50,
            width=130,
        )
    render_tab_input(
        st.checkbox,
        "Use the paper's simulated seeds instead of mine. They read the labels, so scores flatter.",
        tab_key=simulate_key,
        default=False,
    )

    def submit_evaluation() -> None:
        values = context.tab.values
        jobs.submit_evaluation(
            values[column_key], values[methods_key], values[runs_key], values[simulate_key]
        )

    job = jobs.find_evaluation_job()
    render_button("Evaluate", submit_evaluation, disabled=is_job_active(job) or not methods)
    if job and (result := follow_job(context.queue, job, title="The evaluation")):
        if changes := jobs.list_changes_since(job):
            opening = "These scores are out of date. Evaluate again. Since then:"
            render_changes_warning(opening, changes)
        render_warnings(result["notes"])
        render_hint(
            f'Against "{job.request.column}", in %: mean ± deviation over '
            f"{pluralise(job.request.runs, 'run')}. The t-test is unpaired, at 0.01."
        )
        # The job stores each table as its "index", "columns" and "data".
        scores, confusion = pd.DataFrame(**result["scores"]), pd.DataFrame(**result["confusion"])
        render_table(scores.reset_index(names="method"))
        render_chart(build_heatmap_figure(confusion, "Label", "Cluster"), key="confusion")


def _say_model_is_left_out(context: PageContext) -> None:
    if context.run_view.run.model_labels is not None:
        render_hint("This measures SD2C alone, without the language model's labels.")


def _judge_overlap(overlap: float) -> str:
    """Return the verdict on a cluster that overlaps so much with its retrained versions."""
    if overlap >= _STABLE_OVERLAP:
        return "stable"
    return "shifts at its edges" if overlap >= _UNSTABLE_OVERLAP else "unstable"
