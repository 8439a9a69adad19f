"""Two more ways to judge a run's main clusters: by restarts, and against labels."""

from functools import partial

import pandas as pd
import streamlit as st

from pages.shared.inputs import button, kept
from pages.shared.jobs import follow, is_active
from pages.shared.place import Place
from pages.shared.text import literal, quiet, warnings
from pages.shared.widgets import chart, table
from sd2c_core.analysis.examples import snippet
from sd2c_core.analysis.groups import MOST_GROUPS, grouping_columns
from sd2c_core.base.errors import counted
from sd2c_core.base.settings import METHODS
from sd2c_core.reporting.figures import grid_figure


def stability(place: Place) -> None:
    run, work = place.result.run, place.work
    st.write(
        "Trains three more times, each from another random start and on "
        "another four fifths of the documents. "
        "A cluster that comes back much the same is safer to report, "
        "though stable does not mean right."
    )
    job = work.restarts(run)
    button("Measure stability", partial(work.measure_stability, run), disabled=is_active(job))
    follow(place.queue, job, "Measuring stability")
    if overlaps := place.result.stability:
        verdicts = [
            "stable" if overlap >= 0.8 else "shifts at its edges" if overlap >= 0.6 else "unstable"
            for overlap in overlaps
        ]
        found = {"cluster": run.seeds.names, "overlap": overlaps, "verdict": verdicts}
        table(pd.DataFrame(found), percent=("overlap",))


def against_labels(place: Place) -> None:
    collection, work, held = place.collection, place.work, place.tab.kept
    if not (columns := grouping_columns(collection.table, collection.view.text_columns)[1]):
        st.info("This collection has no column that could hold labels.")
        return
    st.write(
        "If a column already says where each document belongs, score the methods against it. "
        "Each is trained afresh with your seeds as they are now, and never reads the column. "
        f"It must hold one label a row, and at most {MOST_GROUPS} different ones."
    )
    names = [(what, place.study.id) for what in ("labels", "methods", "runs", "simulate")]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first, options = "label" if "label" in columns else columns[0], {c: c for c in columns}
        kept(st.selectbox, "Label column", names[0], first, options=options, width=220)
        methods = kept(
            st.multiselect,
            "Methods",
            names[1],
            [place.study.settings.method],
            options={method: method for method in METHODS},
            help="The paper's networks take minutes a run.",
        )
        kept(st.number_input, "Runs of each", names[2], 3, min_value=1, max_value=50, width=130)
    label = (
        "Use the paper's simulated seeds instead of mine. They read the labels, so scores flatter."
    )
    kept(st.checkbox, label, names[3], False)
    job = work.evaluation()
    button(
        "Evaluate",
        lambda: work.evaluate(*(held[name] for name in names)),
        disabled=is_active(job) or not methods,
    )
    if job and (found := follow(place.queue, job, "The evaluation")):
        if changes := work.changes_since(job):
            said = f"These scores are out of date. Evaluate again. Since then: {'; '.join(changes)}"
            st.warning(literal(snippet(said, 280)))
        warnings(found["notes"])
        quiet(
            f'Against "{job.request.column}", in %: mean ± deviation over '
            f"{counted(job.request.runs, 'run')}. The t-test is unpaired, at 0.01."
        )
        table(pd.DataFrame(**found["scores"]).reset_index(names="method"))
        chart(grid_figure(pd.DataFrame(**found["confusion"]), "Label", "Cluster"), "confusion")
