"""A cluster's options: strictness, note, lock, merge, split and remove."""

from functools import partial
from typing import Any

import streamlit as st

from pages.shared.inputs import button, error_near, kept, saved
from pages.shared.place import Place
from sd2c_core.base.errors import counted, quoted
from sd2c_core.models.run import Inputs
from sd2c_core.seeds.clusters import Cluster, is_exclusion
from sd2c_core.workspace.study import Study

_STRICTNESS = {
    0.0: "anything related",
    0.3: "loose",
    0.5: "balanced",
    0.7: "careful",
    0.85: "strict",
    1.0: "only my words",
}


def cluster_options(place: Place, inputs: Inputs, cluster: Cluster) -> None:
    study, key = place.study, cluster.key
    scope = study.id, key
    if inputs.settings.is_guided:
        _strictness(study, inputs, cluster)
    saved(
        st.text_input,
        "What this cluster means",
        cluster.note,
        partial(study.set_note, key),
        scope=scope,
    )
    saved(
        st.checkbox,
        "Lock: keep exactly the documents and mentions of the last run",
        cluster.locked,
        partial(study.set_lock, key),
        scope=scope,
        disabled=not (cluster.locked or study.can_lock(key)),
    )
    saved(
        st.selectbox,
        "Merge into",
        None,
        partial(_merge, study, cluster),
        options={other.key: other.name for other in inputs.seeds.clusters if other.key != key},
        placeholder="Choose a cluster",
        scope=scope,
        disabled=cluster.locked,
    )

    def remove() -> str:
        study.remove(key)
        return f'Removed "{cluster.name}". Undo brings it back.'

    with st.container(horizontal=True, vertical_alignment="bottom"):
        act = partial(button, near=f"options-{key}", disabled=cluster.locked)
        if inputs.settings.is_guided:
            kept(st.number_input, "Parts", ("parts", scope), 2, min_value=2, max_value=10, width=90)
            act(
                "Split",
                lambda: study.split(key, place.tab.kept["parts", scope]),
                key=f"split-{key}",
            )
        act("Remove", remove, key=f"remove-{key}", icon=":material/delete:")
    error_near(f"options-{key}")


def _strictness(study: Study, inputs: Inputs, cluster: Cluster) -> None:
    now = inputs.settings.strictness if cluster.strictness is None else cluster.strictness
    steps = {now: f"{now:g}"} | _STRICTNESS

    def slider(label: str, **more: Any) -> Any:
        return st.select_slider(label, sorted(steps), format_func=steps.__getitem__, **more)

    saved(
        slider,
        "Who may join without a seed word: from anything related to only my words",
        now,
        partial(study.set_strictness, cluster.key),
        scope=(study.id, cluster.key),
        disabled=cluster.locked,
    )


def _merge(study: Study, cluster: Cluster, into: int) -> str:
    study.merge(cluster.key, into)
    merged = study.seeds.with_key(into)
    exclusions = [word for word in merged.words if is_exclusion(word)]
    said = f'Merged "{cluster.name}" into "{merged.name}".'
    if reopened := len(set(merged.reopened) - set(study.seed_set.taught.about(merged))):
        said += f" Open again: {counted(reopened, 'answer')} of no that held for only one of them."
    return f"{said} Its exclusions apply to both: {quoted(exclusions)}." if exclusions else said
