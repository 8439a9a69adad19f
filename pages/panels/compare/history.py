"""Every run of the seed set, to go back to or to delete."""

from functools import partial

import pandas as pd
import streamlit as st

from pages.shared.inputs import button
from pages.shared.place import Place
from pages.shared.tab import Click, Question
from pages.shared.text import block, show
from pages.shared.widgets import table
from sd2c_core.base.errors import counted
from sd2c_core.seeds.syntax import format_seeds
from sd2c_core.workspace.study import OfLocked, WouldUnlock


def history_panel(place: Place) -> None:
    history = place.study.history
    labels = history.labels()
    rows = [
        (label, inputs.settings.method, len(inputs.seeds), history.origin(id_))
        for id_, label in labels.items()
        for inputs in [history.records[id_].inputs]
    ]
    table(pd.DataFrame(rows, columns=["run", "method", "clusters", "made from"]))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = min(1, len(labels) - 1)
        chosen = st.selectbox("Go back to", list(labels), first, labels.__getitem__, width=260)
        button(
            "Restore its seeds",
            partial(_restore, place, chosen),
            then="pages/seeds.py",
            icon=":material/history:",
            key=f"restore-{chosen}",
        )
        button(
            "Delete it",
            partial(_ask_to_delete, place, chosen),
            type="tertiary",
            key=f"delete-{chosen}",
        )
    inputs = history.records[chosen].inputs
    with st.expander("Its seeds and settings"):
        settings = (f"\n{name} = {value}" for name, value in inputs.settings.non_defaults().items())
        show(block("text", format_seeds(inputs.seeds), *settings))


def _restore(place: Place, run_id: str, of_locked: OfLocked = "ask") -> str | None:
    study = place.study
    name = study.history.name(run_id)
    try:
        study.restore(run_id, of_locked)
    except WouldUnlock as locks:
        again = Click(partial(_restore, place, run_id, "replace"), then="pages/seeds.py")
        text = f"{locks} Restoring replaces that with what {name} had."
        place.tab.question = Question(text, {"Restore anyway": again})
        return None
    place.pick_run(run_id)
    said = f"The clusters and settings of {name} are back."
    if not (corrections := study.seeds.corrections):
        return said
    in_force = len(study.seeds.corrections_in_force)
    said += f" You keep {counted(in_force, 'correction')}."
    if dormant := len(corrections) - in_force:
        said += f" {dormant:,} more name a cluster that is not here now, and wait for it."
    return said


def _ask_to_delete(place: Place, run_id: str) -> None:
    history = place.study.history

    def delete() -> str:
        place.study.delete_run(run_id)
        return f"Deleted {history.name(run_id)}."

    text = f"Delete {history.label(run_id)}? Its result and its model cannot be brought back."
    place.tab.question = Question(text, {"Delete this run for good": Click(delete)})
