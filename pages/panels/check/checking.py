"""The check: a blind random sample, and the counts that it gives."""

from functools import partial

import streamlit as st

from pages.panels.check.keys import is_ticked, keyed_tick
from pages.shared.inputs import button
from pages.shared.place import Place
from pages.shared.reader import row_details
from pages.shared.tab import Click, Question
from pages.shared.text import block, literal, quiet, show, tag
from pages.shared.widgets import table
from sd2c_core.analysis.checked import FEWEST_ROWS, MORE_ROWS
from sd2c_core.analysis.questions import chances_of
from sd2c_core.analysis.sampling import checked_table, in_words
from sd2c_core.base.errors import counted
from sd2c_core.seeds.clusters import Cluster
from sd2c_core.workspace.answering import Answering
from sd2c_core.workspace.tutor import Tutor

_WORTH_AIMING_FOR = 200


def check_the_counts(place: Place) -> None:
    tutor = Tutor(place.result)
    chances_of(place.result.run)
    sampled = [tutor.sample.rows_for(at)[0] for at in range(len(place.result.run.seeds))]
    least, most = min(sampled, key=len), max(sampled, key=len)
    goal = min(_WORTH_AIMING_FOR, tutor.mentions.total)
    said = (
        f"{counted(len(set(most.tolist())), 'text')} ticked, standing for "
        f"{counted(len(most), 'row')}. Counts are checked from {FEWEST_ROWS} rows; aim for {goal}."
    )
    if len(least) < len(most):
        said += f" Some clusters have been asked about in only {len(least):,}."
    st.progress(min(len(most) / goal, 1.0), literal(said))
    _next_row(place, tutor)
    if len(most):
        why = "Hidden while you tick, since watching it change would give our answers away."
        if st.toggle("Show the checked counts", help=why):
            _results(place, tutor)


def _next_row(place: Place, tutor: Tutor) -> None:
    run, earlier = place.result.run, tutor.earlier_answers()
    answering, done = (
        Answering(place.study),
        place.tab.kept.setdefault(("ticked", place.study.id), []),
    )
    document = next(iter(earlier or tutor.sample.to_ask(1).tolist()), None)
    if document is None:
        st.success("Every row has been ticked.")
        return
    id_ = int(run.document_ids[document])
    asked = [run.seeds.clusters[at] for at in run.seeds.asked]
    clusters = asked if earlier else tutor.sample.unasked(document)
    keys = {cluster: f"tick-{id_}-{cluster.key}-{len(done)}" for cluster in clusters}

    def save() -> None:
        ticks = {cluster: is_ticked(key) for cluster, key in keys.items()}
        if earlier:
            answering.confirm_earlier(id_, ticks)
        elif (id_, clusters) not in done:
            answering.tick({cluster: {id_: tick} for cluster, tick in ticks.items()})
            done.append((id_, clusters))
            place.tab.kept.update({(id_, cluster.key): tick for cluster, tick in ticks.items()})

    def back() -> None:
        if done:
            last, ticked = done.pop()
            answering.tick({cluster: {last: None} for cluster in ticked})

    left, right = st.columns([1.6, 1], gap="medium")
    with left.container(border=True, key="to-check", gap="xsmall"):
        show(block("text", place.result.text(document)))
        row_details(tutor.unfiltered, document, 1)
    with right, st.form(f"row-{id_}-{len(done)}", border=False, enter_to_submit=False):
        quiet(_instruction(len(earlier), len(clusters) < len(asked)))
        with st.container(horizontal=True):
            submit = partial(button, widget=st.form_submit_button)
            submit("Save, and next `Enter`", save, type="primary")
            submit("Back", back, type="tertiary", shortcut="Backspace", disabled=not done)
        with st.container(key="ticks", gap=None):
            for cluster, key in keys.items():
                number, chosen = run.seeds.position_of[cluster.key], earlier.get(document)
                before = place.tab.kept.get((id_, cluster.key), chosen in cluster.keys)
                keyed_tick(number, _described(cluster), key, before)


def _instruction(earlier: int, some_only: bool) -> str:
    if some_only:
        return "This row has been done for the other clusters. Tick any of these that applies."
    if earlier:
        return (
            f"Your earlier spot check has {counted(earlier, 'more document')}, each with the one "
            "cluster that you chose. Tick any other that applies."
        )
    return (
        "Tick every cluster that applies, or none. You do not see ours, and this teaches nothing."
    )


def _described(cluster: Cluster) -> str:
    name = f"{cluster.parent}: {cluster.name}" if cluster.parent else cluster.name
    return f"{name} ({cluster.note})" if cluster.note else name


def _results(place: Place, tutor: Tutor) -> None:
    tally = tutor.mentions
    lines = (
        tag("li", tag("b", f"{tally.counts[at].name}: "), in_words(one))
        for at, one in tally.checked.items()
    )
    show(tag("ul", *lines))
    table(checked_table(tally))
    quiet(
        "Checked counts are of mentions in all rows: how many you would tick if you read them all. "
        "Brackets hold 95% intervals. Right is the share of what was found that you would tick, "
        f"and missed the share of your ticks that was not found. The gain from {MORE_ROWS} more "
        "rows is a rough forecast."
    )
    text = "The sample will teach the clusters and can then check nothing. The check starts anew."
    question = Question(
        text, {"Teach with it": Click(Answering(place.study).teach_with_the_sample)}
    )
    ask = partial(setattr, place.tab, "question", question)
    button("Use this sample to teach instead", ask, type="tertiary")
