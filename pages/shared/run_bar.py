"""Which run a page shows, how it is counted, and whether it is out of date."""

import math
from functools import partial

import numpy as np
import streamlit as st

from pages.shared.inputs import button, saved
from pages.shared.jobs import follow_training
from pages.shared.place import Place
from pages.shared.text import block, literal, show, tag, warnings
from pages.shared.widgets import count_switch
from sd2c_core.analysis.examples import snippet
from sd2c_core.analysis.groups import values_of
from sd2c_core.base.errors import only
from sd2c_core.workspace.result import Result
from sd2c_core.workspace.shown import Shown


def run_bar(place: Place, title: str, counts: bool = True) -> bool:
    """The page's title with the choice of run, then what is counted. False if there is no run."""
    if place.collection_or_none is None or not place.run_id:
        st.title(title)
        follow_training(place)
        return False
    result, history = place.result, place.study.history
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title)
        run_choice(place)
        if counts:
            filter_popover(place, result)
            count_switch(place.study)
    below = st.container(gap=None)
    with below.container(horizontal=True, vertical_alignment="center", key="scope"):
        show(scope_line(result) if counts else tag("b", history.label(result.run.id)))
        if counts and result.tally.row_filter:
            button("Clear the filter", place.clear_filter, type="tertiary", icon=":material/close:")
        if counts:
            checked_counts_button(result)
    with below:
        follow_training(place)
        out_of_date(place)
        warnings(only(result.doubt, result.doubt))
    return True


def run_choice(place: Place) -> None:
    look = {"label_visibility": "collapsed", "width": 190}
    saved(
        st.selectbox,
        "Run",
        place.run_id,
        place.pick_run,
        options=place.study.history.labels(),
        **look,
    )


def checked_counts_button(result: Result) -> None:
    if result.checked and not result.tally.mentions:
        label = "Show mentions, with their checked counts"
        button(label, partial(result.study.count_mentions, True), type="tertiary")


def scope_line(shown: Shown) -> str:
    said = shown.tally.description if shown.labelling.seeds.clusters else shown.tally.scope
    said = f"a sample of {said}" if shown.is_a_sample else said
    return block("scope", tag("b", shown.name), f": {said}")


def filter_popover(place: Place, shown: Shown) -> None:
    with st.popover("Filter", icon=":material/filter_list:"):
        _by_columns(place, shown)
        if isinstance(shown, Result):
            _by_margin(place, shown)


def out_of_date(place: Place) -> None:
    result, history = place.result, place.study.history
    changes = place.study.changes_since(result.run)
    with st.container(horizontal=True, vertical_alignment="center"):
        if result.run.id != history.newest:
            st.warning(f"This is an older run. The newest is {history.name(history.newest)}.")
            button("Show the newest", partial(place.pick_run, history.newest))
        elif changes and not place.work.is_training:
            said = f"{result.name} is out of date. Not yet in it: {'; '.join(changes)}"
            st.warning(literal(snippet(said, 280)))
            button("Train again", place.work.train, type="primary")


def _by_columns(place: Place, shown: Shown) -> None:
    held, name = place.tab.kept, ("where", place.collection.id)
    where = held.setdefault(name, {})

    def choose_columns(columns: list[str]) -> None:
        held[name] = {column: held.get(name, {}).get(column, []) for column in columns}

    def choose_values(column: str, values: list[str]) -> None:
        held.setdefault(name, {})[column] = values

    st.caption("Counts, charts, exports and the report all follow the filter.")
    columns = {column: column for column in [*shown.other_columns, *where]}
    saved(st.multiselect, "By column", list(where), choose_columns, options=columns, scope=name)
    for column, values in where.items():
        offered = [*values_of(shown.table[column]), *values]
        saved(
            st.multiselect,
            literal(f"{column} is"),
            values,
            partial(choose_values, column),
            options={value: value or "(blank)" for value in offered},
            scope=name,
            accept_new_options=len(offered) > 999,
        )


def _by_margin(place: Place, result: Result) -> None:
    whole = 0.0, float(math.ceil(np.nan_to_num(result.run.assignment.margin).max()) or 1)

    def choose_margin(margin: tuple[float, float]) -> None:
        place.tab.kept["margin", result.run.id] = None if margin == whole else margin

    saved(
        st.slider,
        "Margin over the runner-up (low means a close call)",
        result.tally.row_filter.margin or whole,
        choose_margin,
        scope=result.run.id,
        min_value=whole[0],
        max_value=whole[1],
        step=0.1,
    )
