"""One card per cluster: its seeds, what they match, and what they gather."""

from typing import Any

import streamlit as st

from pages.shared.place import Place, guarded
from pages.shared.text import Html, block, literal, show, span, tag
from pages.shared.widgets import saved, size_line
from sd2c_core.analysis.previewing import ClusterPreview, Preview
from sd2c_core.analysis.suggesting import SEEDS_PER_CLUSTER, cluster_from, split_cluster
from sd2c_core.reporting.colours import MUTED, colour_of
from sd2c_core.seeds.clusters import Cluster, Seeds
from sd2c_core.seeds.diagnosing import SeedReport
from sd2c_core.seeds.syntax import format_words, parse_words

SEED_HELP = (
    "Separate them with commas. "
    "Two words make a phrase, deliver* is a wildcard, and -pizza excludes."
)
_STRICTNESS = {
    0.0: "anything related",
    0.3: "loose",
    0.5: "balanced",
    0.7: "careful",
    0.85: "strict",
    1.0: "only my words",
}


def editor(place: Place, cluster: Cluster, field: str, convert: Any = lambda value: value) -> Any:
    """Finds the cluster by its key, since another field of the card may just have renamed it."""

    def edit(seeds: Seeds, value: Any) -> Seeds:
        name = next((one.name for one in seeds.clusters if one.key == cluster.key), None)
        return seeds if name is None else seeds.edited(name, **{field: convert(value)})

    return lambda value: place.edit(lambda seeds: edit(seeds, value))


def words_field(place: Place, cluster: Cluster, label: str = "Seed words", **more: Any) -> None:
    saved(
        st.text_input,
        label,
        format_words(cluster.words),
        editor(place, cluster, "words", parse_words),
        scope=(place.seed_set.id, cluster.key),
        disabled=cluster.locked,
        placeholder="word, another word, a phrase",
        **more,
    )


def cluster_card(place: Place, cluster: Cluster, preview: Preview, shown: ClusterPreview) -> None:
    scope = place.seed_set.id, cluster.key
    with st.container(border=True, key=f"card-{cluster.key}", gap="xsmall", height="stretch"):
        with st.container(horizontal=True, gap="xsmall"):
            saved(
                st.text_input,
                "Cluster name",
                cluster.name,
                editor(place, cluster, "name"),
                scope=scope,
                label_visibility="collapsed",
            )
            with st.popover(
                "Locked" if cluster.locked else "Options",
                icon=":material/lock:" if cluster.locked else None,
            ):
                _options(place, cluster, preview)
        words_field(place, cluster, label_visibility="collapsed")
        problems = [
            f"{seed.word}: {flag}" for seed in shown.seeds for flag in seed.flags
        ] + shown.flags
        show(
            tag("div", *map(_chip, shown.seeds)),
            *map(_forms, shown.seeds),
            *(block("flag", p) for p in problems),
        )
        if not cluster.locked:
            _one_click_words(place, cluster, shown)
        _gathered(cluster.name, colour_of(cluster), shown, preview.largest)


def unseeded_card(place: Place, preview: Preview, shown: ClusterPreview) -> None:
    def promote() -> None:
        place.edit(lambda seeds: cluster_from(place.features, preview.members(shown.number), seeds))

    with st.container(border=True, key=f"unseeded-{shown.number}", gap="xsmall", height="stretch"):
        _gathered(shown.count["cluster"], MUTED[0], shown, preview.largest)
        st.button(
            "Make it a cluster",
            key=f"promote-{shown.number}",
            on_click=guarded(promote),
            disabled=not shown.top_words,
            help=f"Its first {SEEDS_PER_CLUSTER} top words become the seeds.",
        )


def _gathered(name: str, colour: str, shown: ClusterPreview, largest: int) -> None:
    words = (
        [tag("div", span("quiet", "Top words: "), ", ".join(shown.top_words))]
        if shown.top_words
        else []
    )
    samples = (
        block("quote", span("quiet", f"{basis}: " if basis else ""), texts[0])
        for basis, texts in shown.samples.items()
        if texts
    )
    show(size_line(name, colour, shown.count, largest), *words, *samples)
    if any(len(texts) > 1 for texts in shown.samples.values()):
        more = (
            block("quote", span("quiet", f"{basis}: " if basis else ""), text)
            for basis, texts in shown.samples.items()
            for text in texts[1:]
        )
        show(tag("details", tag("summary", "More samples", class_="sd-quiet"), *more))


def _chip(seed: SeedReport) -> Html:
    kind = "chip bad" if seed.flags or not seed.documents else "chip"
    return span(
        kind,
        seed.word,
        span("quiet", f" {seed.documents:,}"),
        title="Matches: " + (", ".join(seed.forms[:30]) or "nothing"),
    )


def _forms(seed: SeedReport) -> Html:
    """Plurals surprise nobody; a wildcard's matches and a stem's other relatives may."""
    plain = {seed.word.lower() + ending for ending in ("", "s", "es")} | {
        seed.word.lower().removesuffix("s")
    }
    others = [form for form in seed.forms if form.lower() not in plain]
    return (
        block(
            "quiet", f"{seed.word} also matches {', '.join(others[:6])}" + "…" * (len(others) > 6)
        )
        if others
        else Html()
    )


def _one_click_words(place: Place, cluster: Cluster, shown: ClusterPreview) -> None:
    set_words = guarded(editor(place, cluster, "words"))
    with st.container(horizontal=True, gap="xsmall"):
        for seed in shown.seeds:
            for near in seed.near:
                fixed = tuple(near if word == seed.word else word for word in cluster.words)
                st.button(
                    literal(f"{seed.word} → {near}"),
                    key=f"near-{cluster.key}-{seed.word}-{near}",
                    on_click=set_words,
                    args=(fixed,),
                )
        for word in shown.suggestions:
            st.button(
                literal(word),
                icon=":material/add:",
                type="tertiary",
                key=f"add-{cluster.key}-{word}",
                on_click=set_words,
                args=((*cluster.words, word),),
            )


def _options(place: Place, cluster: Cluster, preview: Preview) -> None:
    scope, name = (place.seed_set.id, cluster.key), cluster.name
    now = place.settings.strictness if cluster.strictness is None else cluster.strictness
    steps = {step: f"{step:g}" for step in [now]} | _STRICTNESS

    def slider(label: str, **more: Any) -> None:
        st.select_slider(label, sorted(steps), format_func=steps.__getitem__, **more)

    saved(
        slider,
        "Who may join without a seed word",
        now,
        editor(place, cluster, "strictness"),
        scope=scope,
        disabled=cluster.locked or place.settings.sorts_everything,
    )
    saved(
        st.text_input,
        "What this cluster means",
        cluster.note,
        editor(place, cluster, "note"),
        scope=scope,
    )
    run = place.collection.parent_for(place.seed_set)
    trained = run is not None and any(one.key == cluster.key for one in run.seeds.clusters)
    saved(
        st.checkbox,
        "Lock: keep exactly the documents of the last run",
        cluster.locked,
        editor(place, cluster, "locked"),
        scope=scope,
        disabled=not (trained or cluster.locked),
    )
    others = {
        "": "Choose a cluster",
        **{other: other for other in place.seeds.names if other != name},
    }
    saved(
        st.selectbox,
        "Merge into",
        "",
        lambda into: place.edit(lambda seeds: seeds.merged(name, into)),
        options=others,
        scope=scope,
        disabled=cluster.locked,
    )

    def split() -> None:
        members = preview.members(place.seeds.names.index(name))
        parts = split_cluster(place.features, members, st.session_state[f"parts-{cluster.key}"])
        place.edit(lambda seeds: seeds.split(name, parts))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input("Parts", 2, 10, key=f"parts-{cluster.key}", width=90)
        st.button(
            "Split", key=f"split-{cluster.key}", on_click=guarded(split), disabled=cluster.locked
        )
        st.button(
            "Remove",
            key=f"remove-{cluster.key}",
            icon=":material/delete:",
            disabled=cluster.locked,
            on_click=guarded(place.edit),
            args=(lambda seeds: seeds.removed(name),),
        )
