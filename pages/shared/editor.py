"""One cluster's name and seeds, ready to edit, with what they match."""

from functools import partial

import streamlit as st

from pages.shared.cluster_options import cluster_options
from pages.shared.inputs import button, saved
from pages.shared.links import link
from pages.shared.place import Place
from pages.shared.seed_words import words_field
from pages.shared.text import Html, block, literal, show, span, tag
from sd2c_core.analysis.coherence import NOTHING_IN_COMMON
from sd2c_core.analysis.previewing import Preview
from sd2c_core.analysis.seed_reports import SeedReport
from sd2c_core.base.caching import key_of
from sd2c_core.base.errors import only
from sd2c_core.models.run import Inputs
from sd2c_core.seeds.clusters import Cluster
from sd2c_core.seeds.patterns import refused_forms, with_refused
from sd2c_core.workspace.shown import Shown
from sd2c_core.workspace.study import Study

_FORMS = 10


def cluster_editor(
    place: Place, inputs: Inputs, preview: Preview, cluster: Cluster, shown: Shown | None = None
) -> None:
    study, reports = place.study, preview.reports[cluster.name]
    with st.container(horizontal=True, gap="xsmall"):
        saved(
            st.text_input,
            "Cluster name",
            cluster.name,
            partial(study.rename, cluster.key),
            scope=(study.id, cluster.key),
            label_visibility="collapsed",
        )
        title, icon = ("Locked", ":material/lock:") if cluster.locked else ("Options", None)
        with st.popover(title, icon=icon, key=f"options-{cluster.key}-{len(inputs.seeds)}"):
            cluster_options(place, inputs, cluster)
    words_field(study, cluster, label_visibility="collapsed")
    if not cluster.locked:  # above all that grows, so that a second click finds its word
        _one_click_words(place, cluster, reports, preview.suggestions[cluster.name])
    show(
        tag("div", *map(_chip, reports)),
        *(_forms(study, cluster, seed) for seed in reports if not cluster.locked),
        *(block("flag", problem) for problem in problems_of(preview, cluster, shown)),
    )


def problems_of(preview: Preview, cluster: Cluster, shown: Shown | None) -> list[str]:
    reports, at = preview.reports[cluster.name], list(preview.reports).index(cluster.name)
    return [
        *(f"{seed.word}: in no document" for seed in reports if not (seed.documents or seed.flags)),
        *(f"{seed.word}: {flag}" for seed in reports for flag in seed.flags),
        *(preview.gathered[at].flags if preview.tally else []),
        *only(shown and shown.unrelated[at], NOTHING_IN_COMMON),
    ]


def _chip(seed: SeedReport) -> Html:
    return span(
        "chip bad" if seed.flags or not seed.documents else "chip",
        with_refused(seed.word, []),
        span("quiet", f" {seed.documents:,}"),
        title="Matches: " + (", ".join(seed.forms[:30]) or "nothing"),
    )


def _forms(study: Study, cluster: Cluster, seed: SeedReport) -> Html:
    refused = refused_forms(seed.word)
    forms = list(dict.fromkeys(form.lower() for form in seed.forms))
    if not (refused or seed.has_other_forms):
        return Html()

    def tick(form: str) -> Html:
        is_matched = form not in refused
        new = with_refused(seed.word, sorted(set(refused) ^ {form}))
        return link(
            "ticked" if is_matched else "choice",
            key_of("form", cluster.key, seed.word, form),
            partial(study.replace_word, cluster.key, seed.word, new),
            f"✓ {form}" if is_matched else form,
            title="Click to stop matching it" if is_matched else "Click to match it again",
        )

    listed = sorted({*forms[:_FORMS], *refused})
    more = only(len(forms) > _FORMS, span("quiet", f"and {len(forms) - _FORMS:,} rarer"))
    named = span("quiet", f"{with_refused(seed.word, [])} matches")
    return block("ticks", named, *map(tick, listed), *more)


def _one_click_words(
    place: Place, cluster: Cluster, reports: list[SeedReport], suggestions: list[str]
) -> None:
    study = place.study
    with st.container(horizontal=True, gap="xsmall"):
        for word in _standing_offer(place, cluster, suggestions):
            button(
                literal(word),
                partial(study.add_word, cluster.key, word),
                icon=":material/check:" if word in cluster.words else ":material/add:",
                type="tertiary",
                key=f"add-{cluster.key}-{word}",
                disabled=word in cluster.words,
            )
        for seed in reports:
            for near in seed.near:
                button(
                    literal(f"{seed.word} → {near}"),
                    partial(study.replace_word, cluster.key, seed.word, near),
                    key=f"near-{cluster.key}-{seed.word}-{near}",
                )


def _standing_offer(place: Place, cluster: Cluster, suggestions: list[str]) -> list[str]:
    """The words stay where they are while the user picks among them."""
    name, words = ("offered", place.study.id, cluster.key), set(cluster.words)
    offered, words_then = place.tab.kept.get(name, ([], words))
    if not words_then <= words < words_then | set(offered):
        offered, words_then = suggestions, words
    place.tab.kept[name] = offered, words_then
    return offered
