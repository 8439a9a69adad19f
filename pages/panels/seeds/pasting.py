"""Let the user paste a codebook into a dialog, and show what was understood before it counts.

A codebook lists clusters by name, perhaps with numbers, seed words, notes and parents.
"""

from functools import partial

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_tab_input
from pages.shared.suggestions import replace_clusters
from pages.shared.text import (
    Html,
    build_div,
    build_span,
    build_tag,
    escape_markdown,
    render_hint,
    render_html,
    render_warnings,
)
from sd2c_core.base import SD2CError, include_if, make_cache_key, pluralise, quote_names
from sd2c_core.reading import make_codebook_table
from sd2c_core.seeds import NumberError, Seeds, format_words
from sd2c_core.workspace import PasteOptions, PastePlan, PlannedCluster, plan_pasted_codebook

_TEXT_KEY = "pasted codebook"
_EXAMPLE = "1. Economy: jobs, prices\n2. Health care\n3. Crime and justice"
_HEADERS = ("Number", "Cluster", "Seed words", "Documents with one")
_REMARK_BY_ORIGIN = {"pasted": "", "yours": " · as you have them", "name": " · from its name"}


def render_paste_button(context: PageContext, label: str, key: str) -> None:
    """Render a button that opens the dialog."""
    open_dialog = partial(_open_dialog, context, "Paste a codebook")
    render_button(label, open_dialog, icon=":material/content_paste:", key=key)


def preview_codebook(context: PageContext, seeds: Seeds) -> None:
    """Open the dialog on a file's clusters, which have no seed words and will get some there."""
    table = make_codebook_table(seeds)
    if not any(cluster.is_number_chosen for cluster in seeds.clusters):
        table = table.drop(columns="number")
    context.tab.values[_TEXT_KEY] = table.to_csv(sep="\t", index=False)
    context.tab.values["paste replaces"] = bool(context.study.seeds.clusters)
    _open_dialog(context, "Your codebook has no seed words yet")


def _open_dialog(context: PageContext, title: str) -> None:
    # A new key closes the popover that holds the button, so that it does not cover the dialog.
    context.tab.values["codebooks"] = next(context.tab.serials) + 1
    context.tab.open_dialog(title, partial(_render_dialog, context))


def _render_dialog(context: PageContext) -> None:
    # An input in a dialog reruns only the dialog, and not the page's frame, which would act on it.
    context.tab.apply_inputs()
    left, right = st.columns([2, 3], gap="medium")
    with left:
        text = render_tab_input(
            st.text_area,
            "One cluster a line, or cells from Excel",
            tab_key=_TEXT_KEY,
            default="",
            placeholder=_EXAMPLE,
            height=250,
        )
        options = _render_options(context)
    with right:
        plan, problem = None, ""
        try:
            plan = plan_pasted_codebook(context.study, text, options) if text.strip() else None
        except NumberError as error:
            problem = f'{error} Or untick "Use its numbers", and SD2C numbers the new clusters.'
        except SD2CError as error:
            problem = str(error)
        with st.container(horizontal=True):
            # Leaving the text field is what sends its text, so this button has nothing else to do.
            st.button("Read it", type="secondary" if plan else "primary")
            if plan:
                _render_accept_button(context, plan, options)
        if plan:
            _render_plan(plan)
        elif problem:
            st.error(escape_markdown(problem))
        else:
            render_hint(
                "Names are enough. Numbers, seed words, notes, parents and a header row are read "
                "too. You will see what was understood before anything is added."
            )


def _render_options(context: PageContext) -> PasteOptions:
    replaces = False
    if context.study.seeds.clusters:
        replaces = render_tab_input(
            st.radio,
            "The clusters that I have",
            tab_key="paste replaces",
            default=False,
            options={False: "Keep mine", True: "Replace mine"},
            horizontal=True,
            label_visibility="collapsed",
        )
    uses_numbers = render_tab_input(
        st.checkbox,
        "Use its numbers as the clusters' numbers",
        tab_key="paste numbers",
        default=True,
        help="Untick this if they only count the lines, or if your clusters have them already.",
    )
    seeds_from_names = render_tab_input(
        st.checkbox,
        "Where it has no seed words, take them from the name",
        tab_key="paste name seeds",
        default=True,
    )
    return PasteOptions(replaces, uses_numbers, seeds_from_names)


def _render_accept_button(context: PageContext, plan: PastePlan, options: PasteOptions) -> None:
    """Render the button that takes the clusters in, as one step of Undo."""
    n_new = sum(planned.is_new for planned in plan.clusters)
    n_known = len(plan.clusters) - n_new

    def accept() -> str | None:
        if options.replaces:
            message = replace_clusters(context, plan.new)
        else:
            context.study.add_clusters(plan.new)
            total = pluralise(len(context.study.seeds), "cluster")
            message = f"You now have {total}. Undo takes this back."
        if message:  # Otherwise a question about locks is open, and the user may yet cancel.
            context.tab.values[_TEXT_KEY] = ""
        return message

    if options.replaces:
        label = f"Replace mine with {pluralise(len(plan.clusters), 'cluster')}"
    elif n_new:
        label = f"Add {pluralise(n_new, 'cluster')}" + (
            f", and update {n_known}" if n_known else ""
        )
    else:
        label = f"Update {pluralise(n_known, 'cluster')}"
    # A click that also sends an edited text meets another key, so nothing unseen is added.
    if st.button(label, type="primary", key=make_cache_key("paste", repr(plan), options.replaces)):
        context.tab.close_dialog(accept)


def _render_plan(plan: PastePlan) -> None:
    """Render what the user should know first, and then a row for each cluster."""
    render_warnings(
        include_if(plan.removed_names, f"This removes {quote_names(plan.removed_names)}.")
        + include_if(
            plan.names_without_seeds,
            f"Without seed words, these start with no documents: "
            f"{quote_names(plan.names_without_seeds)}. Add a word later, or give them texts in "
            "Review.",
        )
        + include_if(
            any(planned.seed_origin == "name" for planned in plan.clusters),
            "A name alone misses many texts. Expect low counts until you add people's own words.",
        )
    )
    if plan.notes:
        render_hint(" ".join(plan.notes))
    header = build_tag("tr", *(build_tag("th", title) for title in _HEADERS))
    render_html(build_div("pasted", build_tag("table", header, *map(_build_row, plan.clusters))))


def _build_row(planned: PlannedCluster) -> Html:
    cluster = planned.cluster
    name = [
        build_tag("b", "↳ " * planned.depth, cluster.name),
        build_span("quiet", "" if planned.is_new else " · you have it"),
        build_div("quiet", cluster.note),
    ]
    if planned.seed_origin == "none":
        remark = "adds up those below" if planned.is_rollup_parent else "none"
        n_rows = ""
    else:
        remark, n_rows = _REMARK_BY_ORIGIN[planned.seed_origin], f"{planned.n_rows:,}"
    return build_tag(
        "tr",
        build_tag("td", cluster.number),
        build_tag("td", *name),
        build_tag("td", format_words(cluster.words), build_span("quiet", remark)),
        build_tag("td", n_rows),
    )
