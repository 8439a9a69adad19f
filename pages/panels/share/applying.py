"""This collection, sorted by a model that was trained elsewhere."""

from functools import partial

import streamlit as st

from pages.shared.inputs import button, error_near
from pages.shared.jobs import follow, is_active
from pages.shared.place import Place
from pages.shared.text import quiet
from sd2c_core.models.files import unpack_model


def apply_a_model(place: Place) -> None:
    st.subheader("A saved model")
    st.write("Sort this collection with a model that was downloaded here, without training.")
    file, job = st.file_uploader("A model file"), place.work.application()

    def apply() -> None:
        if file:
            place.work.apply(unpack_model(file.getvalue(), file.name), file.name)

    button("Apply the model", apply, near="apply", disabled=is_active(job) or not file)
    error_near("apply")
    done = follow(place.queue, job, "Applying the model")
    record = place.collection.run_records().get(done["run"]) if done else None
    if record and not record.deleted and record.seed_set != place.study.id:
        quiet("The result has a seed set of its own. Open it to read it and to download it.")
        button(
            "Explore this result",
            partial(place.go, seed_set=record.seed_set),
            then="pages/explore.py",
        )
