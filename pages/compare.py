"""The history of runs, what moved between two of them, and two seed sets against each other."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from pages.shared.frame import page
from pages.shared.place import Place, guarded
from pages.shared.text import block, show, tag
from pages.shared.widgets import chart, run_labels, table
from sd2c_core.analysis import comparing
from sd2c_core.analysis.examples import snippet
from sd2c_core.base.errors import counted
from sd2c_core.models.run import Run
from sd2c_core.reporting.figures import flow_figure, grid_figure
from sd2c_core.seeds.syntax import format_seeds
from sd2c_core.workspace.workspace import remove_folder

READ_AT_ONCE = 30


def two_runs(place: Place) -> None:
    labels = run_labels(place.collection.runs(place.seed_set.id))
    if len(labels) < 2:
        st.info("Edit the seeds and train again, and this page shows what moved.")
        return
    with st.container(horizontal=True):
        earlier, later = (
            place.collection.run(
                st.selectbox(title, list(labels), at, format_func=labels.__getitem__, width=260)
            )
            for title, at in (("From", 1), ("To", 0))
        )
    changes = comparing.seed_changes(earlier.seeds, later.seeds) + comparing.setting_changes(
        earlier.settings, later.settings
    )
    changes += ["Other rows or text columns"] * (earlier.view != later.view)
    show(tag("ul", *(tag("li", change) for change in changes or ["The same seeds and settings"])))
    movement = comparing.movement(earlier, later)
    st.subheader(f"{counted(movement.rows_moved, 'document')} moved")
    if not movement.rows_moved:
        return
    flows = movement.flows().query("moved").sort_values("documents", ascending=False)
    routes = {
        (a, b): f"{earlier.names[a]} → {later.names[b]} ({n:,})"
        for a, b, n in flows[["before", "after", "documents"]].to_numpy().tolist()
    }
    left, right = st.columns(2, gap="medium")
    with left:
        chart(flow_figure(earlier, later, movement), "flows")
    with right:
        before, after = st.selectbox(
            "Read the moved documents", list(routes), format_func=routes.__getitem__
        )
        moved = movement.documents[(movement.before == before) & (movement.after == after)]
        texts = (
            place.collection.features_of(later)
            .documents.texts.take(moved[:READ_AT_ONCE])
            .to_pylist()
        )
        with st.container(height=420, border=False):
            show(*(block("quote", snippet(text, 500)) for text in texts))
            if len(moved) > READ_AT_ONCE:
                st.caption(f"These are a random {READ_AT_ONCE}.")


def history(place: Place) -> None:
    runs = place.collection.runs(place.seed_set.id)
    labels, by_id = run_labels(runs), {run.id: run for run in runs}
    rows = []
    for run in reversed(runs):
        parent = by_id.get(run.parent)
        changes = (
            comparing.seed_changes(parent.seeds, run.seeds)
            + comparing.setting_changes(parent.settings, run.settings)
            if parent
            else ["First run"]
        )
        rows.append(
            (labels[run.id], run.settings.method, len(run.seeds), "; ".join(changes) or "None")
        )
    table(pd.DataFrame(rows, columns=["run", "method", "clusters", "changes from its parent"]))

    def restore(run: Run) -> None:
        place.change(
            lambda now: replace(
                now.edited(replace(run.seeds, keys_used=now.seeds.keys_used)),
                settings=run.settings,
                restored_run=run.id,
            )
        )
        place.pick_run(run.id)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = place.collection.run(
            st.selectbox(
                "Go back to",
                list(labels),
                min(1, len(labels) - 1),
                format_func=labels.__getitem__,
                width=260,
            )
        )
        if st.button(
            "Restore its seeds",
            icon=":material/history:",
            on_click=guarded(restore),
            args=(chosen,),
        ):
            st.switch_page("pages/seeds.py")
        with st.popover("Delete it", type="tertiary"):
            st.button(
                "Delete this run for good",
                on_click=guarded(remove_folder),
                args=(place.collection.run_folder(chosen.id),),
            )
    with st.expander("Its seeds and settings"):
        show(
            block(
                "text",
                format_seeds(chosen.seeds),
                *(f"\n{name} = {value}" for name, value in chosen.settings.non_defaults().items()),
            )
        )


def two_seed_sets(place: Place) -> None:
    collection = place.collection
    others = {
        runs[-1].id: one.name
        for one in collection.seed_sets()
        if one.id != place.seed_set.id and (runs := collection.runs(one.id))
    }
    if not others:
        st.caption(
            "Train a second seed set on this collection, such as one for "
            "sentiment, to see the two in a cross-table."
        )
        return
    other = st.selectbox("Against", list(others), format_func=others.__getitem__, width=260)
    chart(
        grid_figure(
            comparing.cross_table(place.run, collection.run(other)),
            place.seed_set.name,
            others[other],
        ),
        "cross-table",
    )


with page("Compare") as place:
    st.title("Compare")
    if place.run:
        two_runs(place)
        st.header("History")
        history(place)
        st.header("Seed sets")
        two_seed_sets(place)
