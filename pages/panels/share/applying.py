"""A saved model brought back in, to sort next month's file."""

from functools import partial

import streamlit as st

from pages.shared.inputs import button, error_near
from pages.shared.jobs import follow, is_active
from pages.shared.place import Place
from pages.shared.text import quiet
from pages.shared.widgets import chart, count_switch, side_by_side_table
from sd2c_core.analysis.comparing import side_by_side
from sd2c_core.analysis.tally import Tally
from sd2c_core.base.errors import Gone
from sd2c_core.models.files import unpack_model
from sd2c_core.models.run import Run
from sd2c_core.reporting.figures import side_by_side_figure
from sd2c_core.workspace.jobs.requests import Application
from sd2c_core.workspace.study import Study, studies_of


def next_months_file(place: Place) -> None:
    st.subheader("Next month's file")
    st.write(
        "Sort this collection with a model that was trained on another, so that the two can "
        "be compared. Open the new file as a collection first."
    )
    sources = {
        (other.id, newest): f"{other.name}: {study.seed_set.name}, {study.history.name(newest)}"
        for other in place.workspace.collections()
        for study in studies_of(other)
        if other != place.collection and (newest := study.history.newest)
    }
    left, right = st.columns(2)
    source = left.selectbox(
        "The model of", list(sources), None, sources.__getitem__, placeholder="Another collection"
    )
    file = right.file_uploader("Or a model file") if source is None else None

    def apply() -> None:
        if source:
            other = place.workspace.collection(source[0])
            study = Study(other, other.run(source[1]).seed_set)
            place.work.apply(study.run(source[1]).model, sources[source], source)
            if not place.run_id:
                place.study.count_mentions(study.counts_mentions)
        elif file:
            place.work.apply(unpack_model(file.getvalue(), file.name), file.name, None)

    job = place.work.application()
    button("Apply the model", apply, near="apply", disabled=is_active(job) or not (source or file))
    error_near("apply")
    done = follow(place.queue, job, "Applying the model")
    if job and done and (now := _run_if_kept(place, place.collection.id, done["run"])):
        _side_by_side(place, now, job.request)


def _run_if_kept(place: Place, collection: str, run: str) -> Run | None:
    try:
        holder = place.workspace.collection(collection)
        return Study(holder, holder.run(run).seed_set).run(run)
    except Gone:
        return None


def _side_by_side(place: Place, now: Run, asked: Application) -> None:
    if not place.run_id:
        count_switch(place.study)
    mentions = place.study.counts_mentions
    earlier = _run_if_kept(place, *asked.source) if asked.source else None
    tally = Tally.of(now, mentions)
    shares = side_by_side(Tally.of(earlier or now, mentions), tally)
    left_over = shares.iloc[-1]
    change = f"{100 * left_over['change']:+.1f} points" if earlier else None
    quiet(f"All {tally.description}, unchecked. No filter applies to this comparison.")
    if not earlier:
        quiet("A model holds no counts of its own collection, so there is nothing to compare with.")
    st.metric("Fits no cluster", f"{left_over['share now']:.1%}", change, delta_color="inverse")
    if now.settings.sorts_everything:
        quiet("This model sorts everything, so it cannot show a new theme.")
    if earlier:
        chart(side_by_side_figure(shares, asked.name, place.collection.name), "side-by-side")
    side_by_side_table(shares if earlier else shares[["cluster", "documents now", "share now"]])
    quiet("The result has a seed set of its own. Open it to read it and to download it.")
    button("Explore this result", partial(_open, place, now, mentions), then="pages/explore.py")


def _open(place: Place, run: Run, mentions: bool) -> None:
    Study(place.collection, run.seed_set).count_mentions(mentions)
    place.go(seed_set=run.seed_set)
