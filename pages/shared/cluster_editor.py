"""Let the user edit one cluster's name and seed words, and show what each seed matches.

A seed matches several forms of its word, such as "refund" and "refunded". The user can refuse a
form, and that refusal is written into the text of the seed.
"""

from functools import partial

import streamlit as st

from pages.shared.cluster_options import render_cluster_options
from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_saved_input
from pages.shared.links import build_link
from pages.shared.seed_words import render_seed_words_field
from pages.shared.slots import Slot
from pages.shared.text import Html, build_div, build_span, build_tag, escape_markdown, render_html
from sd2c_core.base import make_cache_key, pluralise
from sd2c_core.inspection import UNRELATED_SEEDS_WARNING, Preview, SeedReport
from sd2c_core.models import RunInputs
from sd2c_core.seeds import Cluster, Seeds, parse_refused_forms, set_refused_forms
from sd2c_core.suggestions import Misspelling, find_misspellings
from sd2c_core.workspace import ResultView, Study

_MAX_LISTED_FORMS = 10
_MAX_TOOLTIP_FORMS = 30
_MAX_MISSPELLINGS = 80
"""One click adds only what is shown. Any more are offered after it."""
_OFFERS_KEY = "cluster of the offered words"


class ClusterEditor:
    """A ClusterEditor draws a cluster's fields at once, and keeps places for a preview's advice."""

    def __init__(self, context: PageContext, inputs: RunInputs, cluster: Cluster) -> None:
        """Render the cluster's name, options and seed words."""
        self._context, self._inputs, self._cluster = context, inputs, cluster
        study = context.study
        with st.container(horizontal=True, gap="xsmall"):
            render_saved_input(
                st.text_input,
                "Cluster name",
                value=cluster.name,
                save=partial(study.rename_cluster, cluster.key),
                scope=(study.id, cluster.key),
                label_visibility="collapsed",
            )
            title, icon = ("Locked", ":material/lock:") if cluster.locked else ("Options", None)
            with st.popover(title, icon=icon, key=f"options-{cluster.key}-{len(inputs.seeds)}"):
                render_cluster_options(context, inputs, cluster)
        render_seed_words_field(study, cluster)
        # These stand above all that grows, so that a second click still finds its word. The last
        # rerun's words stay to be clicked until the new ones come, unless they are another card's.
        self._has_own_offers = context.tab.values.get(_OFFERS_KEY) == (study.id, cluster.key)
        self._offers = st.container(gap="xsmall") if self._has_own_offers else st.empty()
        self._matches = Slot()

    def render_offers(self, preview: Preview) -> None:
        """Render the words to add: the preview's suggestions, and the seeds' misspellings."""
        context, cluster = self._context, self._cluster
        if cluster.locked:
            return
        misspellings = _list_misspellings(context.study, self._inputs, cluster)
        misspelt = {misspelling.text for misspelling in misspellings}
        words = [word for word in preview.suggestions[cluster.name] if word.lower() not in misspelt]
        with self._offers if self._has_own_offers else self._offers.container(gap="xsmall"):
            _render_word_buttons(context, cluster, preview.reports[cluster.name], words)
            _render_misspellings(context.study, cluster, misspellings)
        context.tab.values[_OFFERS_KEY] = context.study.id, cluster.key

    def render_matches(self, preview: Preview, view: ResultView | None = None) -> None:
        """Render each seed's count and forms, and the warnings, in place of any drawn before.

        With a `view`, unrelated seeds get a warning too.
        """
        study, cluster = self._context.study, self._cluster
        reports = preview.reports[cluster.name]
        toggled_reports = [] if cluster.locked else reports
        position = self._inputs.seeds.position_by_key[cluster.key]
        problems = list_cluster_problems(preview, self._inputs.seeds, position, view)
        self._matches.render_html(
            build_tag("div", *map(_build_seed_chip, reports)),
            *(_build_form_toggles(study, cluster, report) for report in toggled_reports),
            *(build_div("flag", problem) for problem in problems),
        )


def render_cluster_editor(
    context: PageContext, inputs: RunInputs, preview: Preview, cluster: Cluster
) -> None:
    """Render a whole `ClusterEditor`, given a preview that reports on the seeds in `inputs`."""
    editor = ClusterEditor(context, inputs, cluster)
    editor.render_offers(preview)
    editor.render_matches(preview)


def list_cluster_problems(
    preview: Preview, seeds: Seeds, position: int, view: ResultView | None
) -> list[str]:
    """Return the warnings about each of a cluster's seeds, and then those about the cluster."""
    reports = preview.reports[seeds.names[position]]
    problems = [
        f"{report.word}: in no document"
        for report in reports
        if not report.n_rows and not report.warnings
    ]
    problems += [f"{report.word}: {warning}" for report in reports for warning in report.warnings]
    if preview.tally:
        problems += preview.clusters[position].warnings
    if view and view.has_unrelated_seeds[position]:
        problems.append(UNRELATED_SEEDS_WARNING)
    return problems


def _strip_refused_forms(seed: str) -> str:
    return set_refused_forms(seed, [])


def _build_seed_chip(report: SeedReport) -> Html:
    """Return a chip with a seed and the number of rows that hold it."""
    return build_span(
        "chip bad" if report.warnings or not report.n_rows else "chip",
        _strip_refused_forms(report.word),
        build_span("quiet", f" {report.n_rows:,}"),
        title="Matches: " + (", ".join(report.forms[:_MAX_TOOLTIP_FORMS]) or "nothing"),
    )


def _build_form_toggles(study: Study, cluster: Cluster, report: SeedReport) -> Html:
    """Return a line of buttons that switch each form of a seed off or on again."""
    seed = report.word
    refused_forms = parse_refused_forms(seed)
    if not refused_forms and not report.has_other_forms:
        return Html()

    def build_toggle(form: str) -> Html:
        is_matched = form not in refused_forms
        toggled_seed = set_refused_forms(seed, sorted(set(refused_forms) ^ {form}))
        return build_link(
            "ticked" if is_matched else "choice",
            make_cache_key("form", cluster.key, seed, form),  # A token never holds users' text.
            partial(study.replace_word, cluster.key, seed, toggled_seed),
            f"✓ {form}" if is_matched else form,
            title="Click to stop matching it" if is_matched else "Click to match it again",
        )

    matched_forms = list(dict.fromkeys(form.lower() for form in report.forms))
    listed_forms = sorted({*matched_forms[:_MAX_LISTED_FORMS], *refused_forms})
    n_unlisted = len(matched_forms) - _MAX_LISTED_FORMS
    return build_div(
        "ticks",
        build_span("quiet", f"{_strip_refused_forms(seed)} matches"),
        *map(build_toggle, listed_forms),
        build_span("quiet", f"and {n_unlisted:,} rarer") if n_unlisted > 0 else "",
    )


def _render_word_buttons(
    context: PageContext, cluster: Cluster, reports: list[SeedReport], suggestions: list[str]
) -> None:
    """Render buttons that add a suggested word, and buttons that mend a misspelt seed."""
    study = context.study
    with st.container(horizontal=True, gap="xsmall"):
        for word in _stabilise_suggestions(context, cluster, suggestions):
            is_added = word in cluster.words
            render_button(
                escape_markdown(word),
                partial(study.add_word, cluster.key, word),
                icon=":material/check:" if is_added else ":material/add:",
                type="tertiary",
                key=f"add-{cluster.key}-{word}",
                disabled=is_added,
            )
        for report in reports:
            for similar_word in report.similar_words:
                render_button(
                    escape_markdown(f"{report.word} → {similar_word}"),
                    partial(study.replace_word, cluster.key, report.word, similar_word),
                    key=f"near-{cluster.key}-{report.word}-{similar_word}",
                )


def _list_misspellings(study: Study, inputs: RunInputs, cluster: Cluster) -> list[Misspelling]:
    """Return the misspellings of a cluster's seeds that the user has not turned down."""
    features = study.collection.load_features(inputs.view, inputs.settings.text)
    refused = study.seed_set.list_refused_words(cluster)
    return [
        misspelling
        for misspelling in find_misspellings(features, inputs.seeds, cluster)
        if misspelling.seed not in refused
    ][:_MAX_MISSPELLINGS]


def _render_misspellings(study: Study, cluster: Cluster, offered: list[Misspelling]) -> None:
    """Render each misspelling as a chip that turns it down, after one button that adds them all."""
    if not offered:
        return
    new_seeds = tuple(misspelling.seed for misspelling in offered)

    def build_chip(misspelling: Misspelling) -> Html:
        return build_link(
            "choice",
            make_cache_key("misspelling", cluster.key, misspelling.seed),
            partial(study.refuse_words, cluster.key, (misspelling.seed,)),
            misspelling.text,
            build_span("quiet", f" {misspelling.n_rows:,} ✕"),
            title=f"Taken for “{misspelling.meant}”. Click to leave it out.",
        )

    add_all = build_link(
        "ticked",
        make_cache_key("misspellings", cluster.key, new_seeds),
        # An edit from an empty list to these seeds adds them, as one step of Undo.
        partial(study.edit_words, cluster.key, (), new_seeds),
        build_tag("b", f"+ Add {pluralise(len(offered), 'misspelling')}"),
        title="Add them all as seeds. One Undo takes them back.",
    )
    render_html(build_div("ticks", add_all, *map(build_chip, offered)))


def _stabilise_suggestions(
    context: PageContext, cluster: Cluster, suggestions: list[str]
) -> list[str]:
    """Return the words to offer, which stay in place while the user picks among them.

    The new `suggestions` take over after any other edit, or once all the words have been added.
    """
    tab_key = "offered", context.study.id, cluster.key
    seeds = set(cluster.words)
    offered, seeds_when_offered = context.tab.values.get(tab_key, ([], seeds))
    is_still_picking = seeds_when_offered <= seeds < seeds_when_offered | set(offered)
    if not is_still_picking:
        offered, seeds_when_offered = suggestions, seeds
    context.tab.values[tab_key] = offered, seeds_when_offered
    return offered
