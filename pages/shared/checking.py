"""Three ways to learn how right a run is."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from pages.shared.explore_panels import grouping_columns
from pages.shared.jobs import follow, is_active
from pages.shared.place import Place, check_encoder, guarded
from pages.shared.text import block, literal, quiet, show, warnings
from pages.shared.widgets import chart, table
from sd2c_core.analysis.spot_check import NONE_OF_THESE, next_to_label, readable, spot_check
from sd2c_core.base.errors import counted
from sd2c_core.base.settings import METHODS
from sd2c_core.reporting.figures import grid_figure
from sd2c_core.workspace.jobs import requests
from sd2c_core.workspace.runs import load_stability

_WORTH_AIMING_FOR = 100


def blind_spot_check(place: Place) -> None:
    run, documents, answers = place.run, place.run_features.documents, place.seed_set.answers
    st.write(
        "Say where each random document belongs. "
        "You do not see our answer, and yours teach the model nothing, so the score is fair."
    )
    check = spot_check(documents, run, answers)
    overall, keywords = check.iloc[0], check.iloc[1]
    st.progress(
        min(overall["checked"] / _WORTH_AIMING_FOR, 1.0),
        f"{overall['checked']:,} checked. {_WORTH_AIMING_FOR} give about ±8 points.",
    )

    def store(new: dict[int, int]) -> None:
        place.change(lambda seed_set: replace(seed_set, answers=new))

    if (document := next_to_label(run, answers)) is not None:
        with st.container(border=True, height=170, key="to-check"):
            show(block("text", documents.texts[document].as_py()))
        choices = {cluster.key: cluster.name for cluster in run.seeds.clusters} | {
            NONE_OF_THESE: "None of these"
        }
        with st.container(horizontal=True, key="answers"):
            for key, name in choices.items():
                st.button(
                    literal(name),
                    key=f"answer-{key}",
                    on_click=guarded(store),
                    args=({**answers, int(run.document_ids[document]): key},),
                )
    if not overall["checked"]:
        return
    st.button(
        "Take back my last answer",
        type="tertiary",
        icon=":material/undo:",
        on_click=guarded(store),
        args=(dict(list(answers.items())[:-1]),),
    )
    if st.toggle(
        "Show the result",
        help="Hidden while you label, since watching it change would give our answers away.",
    ):
        with st.container(horizontal=True):
            for row in (overall, keywords):
                st.metric(
                    f"{row['tool']}: right on {row['right']} of {row['checked']}",
                    f"{row['right'] / row['checked']:.0%}",
                    f"likely {row['low']:.0%} to {row['high']:.0%}",
                    delta_color="off",
                    delta_arrow="off",
                )
        quiet(
            "Per cluster: of the sampled documents that were put there, how many you put there too."
        )
        table(readable(check))


def stability(place: Place) -> None:
    run = place.run
    st.write(
        "Trains three more times, each from another random start and on "
        "another four fifths of the documents. "
        "A cluster that comes back much the same is safer to report, "
        "though stable does not mean right."
    )
    job = place.queue.latest(kind="stability", run=run.id, collection=place.collection.id)
    if st.button("Measure stability", disabled=is_active(job)):
        check_encoder(run.settings)
        job = requests.stability(place.queue, place.collection, run)
    follow(place.queue, job, "Measuring stability")
    if overlaps := load_stability(place.collection.run_folder(run.id)):
        verdicts = [
            "stable" if overlap >= 0.8 else "shifts at its edges" if overlap >= 0.6 else "unstable"
            for overlap in overlaps
        ]
        table(
            pd.DataFrame({"cluster": run.seeds.names, "overlap": overlaps, "verdict": verdicts}),
            percent=("overlap",),
        )


def against_labels(place: Place) -> None:
    collection = place.collection
    if not (
        columns := grouping_columns(place)[1]
        if place.run_or_none
        else [c for c in collection.table if c not in collection.view.text_columns]
    ):
        st.info("This collection has no column that could hold labels.")
        return
    st.write(
        "If a column already says where each document belongs, score the methods against it. "
        "Training never reads it."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = st.selectbox(
            "Label column", columns, columns.index("label") if "label" in columns else 0, width=220
        )
        methods = st.multiselect(
            "Methods",
            METHODS,
            [place.settings.method],
            help="The paper's networks take minutes a run.",
        )
        runs = st.number_input("Runs of each", 1, 50, 3, width=130)
    simulate = st.checkbox(
        "Use the paper's simulated seeds instead of mine. They read the labels, so scores flatter."
    )
    job = place.queue.latest(kind="evaluate", seed_set=place.seed_set.id, collection=collection.id)
    if st.button("Evaluate", disabled=is_active(job) or not methods):
        check_encoder(place.settings)
        job = requests.evaluation(
            place.queue, collection, place.seed_set, column, methods, runs, simulate
        )
    if job and (result := follow(place.queue, job, "The evaluation")):
        warnings(result["notes"])
        quiet(
            f'Against "{job.request["column"]}", in %: mean ± deviation over '
            f"{counted(job.request['runs'], 'run')}. The t-test is unpaired, at 0.01."
        )
        table(pd.DataFrame(**result["scores"]).reset_index(names="method"))
        chart(grid_figure(pd.DataFrame(**result["confusion"]), "Label", "Cluster"), "confusion")
