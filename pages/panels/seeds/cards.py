"""One card per cluster: its seeds, what they match, and what they gather."""

from functools import partial

import streamlit as st

from pages.panels.seeds.options import cluster_options
from pages.shared.inputs import button, saved
from pages.shared.place import Place
from pages.shared.seed_words import words_field
from pages.shared.text import Html, block, literal, marked, quiet, show, span, tag
from pages.shared.widgets import size_line
from sd2c_core.analysis.previewing import Gathered, Preview
from sd2c_core.analysis.seed_reports import SeedReport
from sd2c_core.analysis.suggesting import SEEDS_PER_CLUSTER
from sd2c_core.analysis.tally import Tally
from sd2c_core.models.run import Inputs
from sd2c_core.reporting.colours import colours_of
from sd2c_core.seeds.clusters import Cluster


def cluster_cards(place: Place, inputs: Inputs, preview: Preview) -> None:
    for at in range(len(inputs.seeds)):
        if at % 2 == 0:
            columns = st.columns(2)
        with columns[at % 2]:
            _cluster_card(place, inputs, preview, at)


def unseeded_cards(place: Place, inputs: Inputs, preview: Preview) -> None:
    leftovers, tally = preview.gathered[len(inputs.seeds) :], preview.tally
    if tally is None or not leftovers:
        return
    st.header("What fits none of your clusters")
    features = place.collection.features(inputs.view, inputs.settings.text)
    for at, shown in enumerate(leftovers):
        if at % 3 == 0:
            columns = st.columns(3)
        members = tally.result.assignment.cluster == shown.count.position
        with columns[at % 3].container(border=True, gap="xsmall", height="stretch"):
            _gathered(shown, tally)
            if tally.mentions:
                quiet("Count by main cluster to see these in groups, and to make one a cluster.")
                continue
            button(
                "Make it a cluster",
                partial(place.study.add_cluster_from, features, members.nonzero()[0]),
                key=f"promote-{at}-{hash(tuple(shown.top_words))}",
                disabled=not shown.top_words,
                help=f"Its first {SEEDS_PER_CLUSTER} top words become the seeds.",
            )


def _cluster_card(place: Place, inputs: Inputs, preview: Preview, at: int) -> None:
    study, cluster = place.study, inputs.seeds.clusters[at]
    reports = preview.reports[cluster.name]
    with st.container(border=True, key=f"card-{cluster.key}", gap="xsmall", height="stretch"):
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
            with st.popover(title, icon=icon, key=f"options-{cluster.key}"):
                cluster_options(place, inputs, cluster)
        words_field(study, cluster, label_visibility="collapsed")
        if not cluster.locked:  # above all that grows, so that a second click finds its word
            _one_click_words(place, cluster, reports, preview.suggestions[cluster.name])
        problems = [f"{seed.word}: {flag}" for seed in reports for flag in seed.flags]
        problems += preview.gathered[at].flags if preview.tally else []
        show(
            tag("div", *map(_chip, reports)),
            *map(_forms, reports),
            *(block("flag", problem) for problem in problems),
        )
        if preview.tally:
            _gathered(preview.gathered[at], preview.tally)


def _gathered(shown: Gathered, tally: Tally) -> None:
    def quotes(part: slice) -> list[Html]:
        return [
            block("quote", span("quiet", f"{basis}: " if basis else ""), marked(text))
            for basis, texts in shown.samples.items()
            for text in texts[part]
        ]

    line = size_line(shown.count, colours_of(tally.result)[shown.count.position], tally.sizes.max())
    words = tag("div", span("quiet", "Top words: "), ", ".join(shown.top_words))
    way = "As main cluster" if tally.mentions else "Mentions"
    other_way = block("quiet", f"{way}: {shown.other_way:,}") if shown.count.seeded else ""
    show(line, other_way, words if shown.top_words else "", *quotes(slice(1)))
    if more := quotes(slice(1, None)):
        show(tag("details", tag("summary", "More samples", class_="sd-quiet"), *more))


def _chip(seed: SeedReport) -> Html:
    return span(
        "chip bad" if seed.flags or not seed.documents else "chip",
        seed.word,
        span("quiet", f" {seed.documents:,}"),
        title="Matches: " + (", ".join(seed.forms[:30]) or "nothing"),
    )


def _forms(seed: SeedReport) -> Html:
    """Plurals surprise nobody; a wildcard's matches and a stem's other relatives may."""
    word = seed.word.lower()
    plain = {word, f"{word}s", f"{word}es", word.removesuffix("s")}
    others = [form for form in seed.forms if form.lower() not in plain]
    listed = ", ".join(others[:6]) + ("…" if len(others) > 6 else "")
    return block("quiet", f"{seed.word} also matches {listed}") if others else Html()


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
