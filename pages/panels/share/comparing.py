"""Who says what, and what is changing."""

from functools import partial

import pandas as pd
import streamlit as st

from pages.shared.inputs import button, kept, saved, upload
from pages.shared.jobs import follow, is_active
from pages.shared.place import Place
from pages.shared.telling import grid
from pages.shared.text import block, literal, quiet, show, warnings
from pages.shared.widgets import chart, table
from sd2c_core.analysis.groups import PERIODS
from sd2c_core.base.errors import only
from sd2c_core.findings.deck import Deck
from sd2c_core.findings.evidence import Evidence
from sd2c_core.findings.exhibits import heat_grid
from sd2c_core.findings.sentences import MARKS_MEAN
from sd2c_core.findings.timelines import Timeline
from sd2c_core.reading.files import read_content
from sd2c_core.reporting.exports import file_content
from sd2c_core.reporting.shares_figure import shares_figure
from sd2c_core.workspace.telling import Telling

_DATE_ORDERS = {"open": "I do not know", "day": "1 February", "month": "2 January"}


def who_says_what(place: Place, deck: Deck) -> None:
    evidence, (dated, grouping) = deck.evidence, deck.evidence.usable_columns
    columns = {
        name: name for name in [*evidence.group_columns, *grouping, *place.result.other_columns]
    }
    if not (columns := {name: name for name in columns if name not in dated}):
        st.info("This collection has no column to compare groups by.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = "groups by", place.collection.id
        column = kept(st.selectbox, "By", name, next(iter(columns)), options=columns, width=280)
        found = evidence.crosstab(column)
        _download(place, found.frame(), "-who-says-what.csv")
        _in_the_findings(place, evidence, column)
    counts = [count for count in evidence.tally.ranked if count.seeded]
    show(block("wide", grid(heat_grid(found, counts, range(len(found.groups))))))
    quiet(f"Each cell is the cluster's share of that group. {MARKS_MEAN} {found.overlap}")


def what_is_changing(place: Place, deck: Deck) -> None:
    evidence = deck.evidence
    columns = {
        name: name for name in [*only(evidence.waves, evidence.waves), *evidence.usable_columns[0]]
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        line = _chosen_timeline(place, evidence, columns) if columns else None
        with st.popover(
            "Waves", icon=":material/add:", key=f"waves-{len(place.collection.view.waves)}"
        ):
            _waves(place, evidence)
    job = place.work.wave_sorting()
    follow(place.queue, job, "Sorting the new wave")
    if line is None:
        if not is_active(job):
            st.info(
                "This collection has no dates. Under **Waves**, add a later file, or name a column."
            )
        return
    warnings(evidence.remarks_on(line))
    if len(line.steps) < 2:
        st.info("There is only one period, so there is nothing to compare.")
        return
    found = line.frame()
    with st.container(horizontal=True, vertical_alignment="center"):
        earlier, later = (f"{line.stretch(s)} (base {line.stretches.bases[s]:,})" for s in (0, 1))
        why = " “No change at constant mix” means that the mix explains it." if line.mix else ""
        quiet(f"Earlier: {earlier}. Later: {later}. These shares are unchecked.{why}")
        _download(place, found, "-changes.csv")
    shown = found.drop(columns=["earlier", "later", "mix", "counted"])
    table(shown, percent=tuple(shown.select_dtypes("number")))
    chart(shares_figure(line), "shares")
    quiet("The bands show only what a period's size leaves to chance. Small periods are left out.")


def _chosen_timeline(place: Place, evidence: Evidence, columns: dict[str, str]) -> Timeline:
    name = "over", place.collection.id, evidence.waves
    column = kept(st.selectbox, "Over", name, next(iter(columns)), options=columns, width=170)
    if column != evidence.waves:
        _period(place, evidence, column)
    line = evidence.timeline(column)
    saved(
        st.multiselect,
        "Compare two",
        [step for step in evidence.story.compared.get(column, ()) if step in line.steps],
        partial(Telling(place.study).compare, column),
        options={step: step for step in line.steps},
        max_selections=2,
        placeholder="The last two" if column == evidence.waves else "The whole span",
        scope=(place.study.id, column),
        width=260,
    )
    others = {f"column {one}": one for one in evidence.usable_columns[1] if one != column}
    mix = evidence.story.mix
    saved(
        st.selectbox,
        "At a constant mix of",
        "auto" if mix is None else f"column {mix}" if mix else "none",
        lambda one: Telling(place.study).set(mix=None if one == "auto" else others.get(one, "")),
        options={"auto": "Whichever shifted most", "none": "Nothing", **others},
        scope=place.study.id,
        width=220,
    )
    if column != evidence.waves:
        _in_the_findings(place, evidence, column)
    return line


def _period(place: Place, evidence: Evidence, column: str) -> None:
    collection, natural = place.collection, evidence.periods(column)
    day_first = collection.about.day_first.get(column)
    if natural.ambiguous:
        saved(
            st.selectbox,
            "01/02/2024 means",
            {None: "open", True: "day", False: "month"}[day_first],
            lambda order: collection.set_day_first(
                column, None if order == "open" else order == "day"
            ),
            options=_DATE_ORDERS,
            scope=(collection.id, column),
            width=160,
        )
    choose, options = (
        partial(Telling(place.study).set_period, column),
        {one: one for one in PERIODS},
    )
    saved(
        st.selectbox,
        "Per",
        natural.period,
        choose,
        options=options,
        scope=(place.study.id, column),
        width=120,
    )


def _waves(place: Place, evidence: Evidence) -> None:
    collection = place.collection

    def add(content: bytes, name: str) -> str:
        read = read_content(content, name)
        notes = place.work.add_wave(read.table, name.rpartition(".")[0] or name)
        return " ".join([f"Added {len(read.table):,} rows as a new wave.", *read.notes, *notes])

    def remove() -> str:
        collection.remove_last_wave()
        return "Removed it. Earlier runs are under Run; train again for a new one without it."

    st.write("A later file is sorted by the same model, with your answers and choice of rows.")
    upload("Add a file as a new wave", "wave", add)
    if waves := collection.view.waves:
        label = literal(f'Remove the wave "{collection.about.waves[waves[-1]]}"')
        button(label, remove, key=f"remove-{waves[-1]}", type="tertiary")
    saved(
        st.selectbox,
        "Or a column that names the waves",
        evidence.story.waves,
        lambda name: Telling(place.study).set(waves=name),
        options={"": "None"} | {name: name for name in evidence.usable_columns[1]},
        scope=place.study.id,
    )


def _in_the_findings(place: Place, evidence: Evidence, column: str) -> None:
    def include(wanted: bool) -> None:
        others = [name for name in evidence.columns if name != column]
        Telling(place.study).set(columns=(*others, *only(wanted, column)))

    saved(
        st.checkbox,
        "In the findings",
        column in evidence.columns,
        include,
        scope=(place.study.id, column),
        width=140,
    )


def _download(place: Place, found: pd.DataFrame, ending: str) -> None:
    content, name = partial(file_content, found, "table.csv"), place.result.file_name(ending)
    st.download_button("Download it", content, name, icon=":material/download:", on_click="ignore")
