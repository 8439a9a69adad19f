"""Starting a training, and how it went."""

from functools import partial

import streamlit as st

from pages.shared.advice import offer_to_sort_everything
from pages.shared.inputs import button
from pages.shared.jobs import follow_training
from pages.shared.place import Place
from pages.shared.text import literal, quiet, warnings
from pages.shared.widgets import chart
from sd2c_core.analysis.examples import snippet
from sd2c_core.base.errors import counted
from sd2c_core.network.published import foreseen_notes
from sd2c_core.reporting.figures import loss_figure
from sd2c_core.workspace.result import Result


def train_button(place: Place) -> None:
    asked = place.study.settings.device
    device = place.queue.device() if asked == "auto" else asked.upper()
    clusters = counted(len(place.study.seeds), "cluster")
    with st.container(gap=None):
        warnings(_foreseen(place))
    with st.container(horizontal=True, vertical_alignment="center"):
        button(
            "Train",
            place.work.train,
            type="primary",
            icon=":material/play_arrow:",
            disabled=place.work.is_training,
        )
        quiet(
            f"{clusters}{f', on the {device}' if device else ''}. "
            "You can leave this page or close the tab; training goes on."
        )


def what_came_of_it(place: Place) -> None:
    done = follow_training(place, with_losses=True)
    if not done or done["run"] not in place.study.history.ids:
        return
    result = Result.of(place.study, done["run"])
    run = result.run
    st.success(literal(f"{result.name} is ready: {result.tally.scope} sorted on the {run.device}."))
    if changes := place.study.changes_since(run):
        said = f"It is out of date. Not yet in it: {'; '.join(changes)}"
        st.warning(literal(snippet(said, 280)))
    button(
        "Explore the map",
        partial(place.pick_run, run.id),
        then="pages/explore.py",
        type="primary",
        icon=":material/scatter_plot:",
    )
    offer_to_sort_everything(place.study, result.tally)
    foreseen = _foreseen(place)
    warnings([note for note in run.notes if note not in foreseen])
    if run.losses:
        chart(loss_figure(run.losses), "losses")


def _foreseen(place: Place) -> list[str]:
    return foreseen_notes(place.study.seeds, place.study.settings, place.study.features())
