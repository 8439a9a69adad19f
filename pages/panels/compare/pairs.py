"""The chosen run against another run, and against another seed set."""

import streamlit as st

from pages.shared.documents import document_list
from pages.shared.inputs import kept
from pages.shared.place import Place
from pages.shared.text import quiet, show, tag
from pages.shared.widgets import chart, side_by_side_table
from sd2c_core.analysis import comparing
from sd2c_core.analysis.changes import changes_between
from sd2c_core.base.errors import counted
from sd2c_core.models.run import Run
from sd2c_core.reporting.figures import flow_figure, grid_figure
from sd2c_core.workspace.study import Study, studies_of


def two_runs(place: Place) -> None:
    result, history = place.result, place.study.history
    others = {id_: label for id_, label in history.labels().items() if id_ != result.run.id}
    if not others:
        st.info("Edit the seeds and train again, and this page shows what moved.")
        return
    before = next((id_ for id_ in others if id_ < result.run.id), list(others)[-1])
    label = f"Compare {result.name} with"
    chosen = kept(
        st.selectbox, label, ("compared", result.run.id), before, options=others, width=260
    )
    changes = changes_between(history.records[chosen].inputs, history.records[result.run.id].inputs)
    show(
        tag("b", f"From {history.name(chosen)} to {result.name}"),
        tag("ul", *(tag("li", change) for change in changes or ["The same seeds and settings"])),
    )
    earlier = place.study.run(chosen)
    _moved(place, earlier)
    with st.expander(f"Both runs' unchecked counts, by {result.tally.way}"):
        side_by_side_table(comparing.side_by_side(result.tally_of(earlier), result.tally))


def two_seed_sets(place: Place) -> None:
    result = place.result
    others = {
        study.history.newest: f"{study.seed_set.name}, {study.history.name(study.history.newest)}"
        for study in studies_of(place.collection)
        if study != place.study and study.history.ids
    }
    if not others:
        st.caption(
            "Train a second seed set on this collection, such as one for "
            "sentiment, to see the two in a cross-table."
        )
        return
    other = st.selectbox("Against", list(others), format_func=others.__getitem__, width=260)
    theirs = Study(place.collection, place.collection.run(other).seed_set).run(other)
    counts = comparing.cross_table(result.tally, result.tally_of(theirs))
    several = " A document can count in several cells." if result.tally.mentions else ""
    quiet(f"Documents by {result.tally.way} in both seed sets, unchecked.{several}")
    own = f"{place.study.seed_set.name}, {result.name}"
    chart(grid_figure(counts, own, others[other]), "cross-table")


def _moved(place: Place, earlier: Run) -> None:
    result = place.result
    movement, later = comparing.movement(earlier, result.tally), result.run
    st.subheader(f"{counted(movement.rows_moved, 'document')} moved to another main cluster")
    if result.tally.mentions:
        changed = comparing.change(earlier, result.tally).rows
        quiet(f"The mentions of {counted(changed, 'document')} changed.")
    if not movement.rows_moved:
        return
    routes = {
        (a, b): f"{earlier.names[a]} → {later.names[b]} ({rows:,})"
        for a, b, rows in movement.flows().to_numpy().tolist()
    }
    left, right = st.columns(2, gap="medium")
    with left:
        chart(flow_figure(earlier, later, movement), "flows")
    with right:
        before, after = st.selectbox(
            "Read the moved documents", list(routes), format_func=routes.__getitem__
        )
        moved = movement.documents[(movement.before == before) & (movement.after == after)]
        with st.container(height=420, border=False):
            document_list(place, result, moved, [])
