"""Teaching one cluster: by the words that it lacks, then by questions."""

from functools import partial

import streamlit as st

from pages.panels.check.keys import is_ticked, keyed_tick
from pages.shared.answers import answer, take_back, ways_back
from pages.shared.documents import document_list
from pages.shared.inputs import button, saved
from pages.shared.place import Place
from pages.shared.reader import row_details
from pages.shared.text import block, marked, quiet, show, span, tag
from pages.shared.widgets import size_line
from sd2c_core.analysis.questions import FEWEST_TO_SETTLE, LAST_ANSWERS, SETTLED_WITHIN
from sd2c_core.base.errors import counted
from sd2c_core.reporting.colours import colours_of
from sd2c_core.workspace.answering import Answering
from sd2c_core.workspace.tutor import Tutor

_LONGEST_SHOWN = 900


def teach_by_words(place: Place) -> None:
    tutor = Tutor(place.result)
    at = _chosen_cluster(place, tutor)
    cluster = place.study.seeds.with_key(place.result.run.seeds.clusters[at].key)
    source = place.study.id, cluster, place.study.seed_set.refused_by(cluster)
    if place.tab.kept.get("offers", (None,))[0] != source:
        with st.spinner("Looking for words…"):
            place.tab.kept["offers"] = source, tutor.words_to_offer(at), next(place.tab.numbers)
    _, words, serial = place.tab.kept["offers"]
    if not words:
        st.info("No more words to offer for this cluster. Go on to the questions.")
        return
    offers = tutor.offers(at, words)  # the words stay, so that a new run loses no ticks
    keys = {offer.word: f"word-{serial}-{number}" for number, offer in enumerate(offers)}

    def choose() -> str:
        accepted = [word for word, key in keys.items() if is_ticked(key)]
        refused = [word for word in keys if word not in accepted]
        Answering(place.study).choose_words(cluster.key, accepted, refused)
        if accepted:
            place.work.train()
        return f"Added {counted(len(accepted), 'word')}. The others will not be offered again."

    with st.form(f"words-{serial}", border=False, enter_to_submit=False):
        with st.container(horizontal=True, vertical_alignment="center"):
            label = "Add the ticked words, refuse the rest `Enter`"
            button(label, choose, widget=st.form_submit_button, type="primary")
            quiet(f'Tick each word that nearly always means "{cluster.name}", or press its key.')
        columns = st.container(key="ticks").columns(2, gap="medium")
        for number, offer in enumerate(offers):
            with columns[2 * number // len(offers)].container(gap=None):
                keyed_tick(number, f"{offer.word}: adds {offer.adds:,}", keys[offer.word])
                show(*(block("quote", marked(sample)) for sample in offer.samples))


def teach_by_questions(place: Place) -> None:
    tutor, result = Tutor(place.result), place.result
    at = _chosen_cluster(place, tutor)
    skipped = place.tab.kept.setdefault(("skipped", result.run.id, at), [])
    left, right = st.columns([2.3, 1], gap="medium")
    with left:
        document = tutor.question(at, skipped)
        if document is None:
            st.success("Every document has an answer for this cluster.")
        else:
            show(block("question", f"Is this about {result.run.names[at]}?"))
        _buttons(place, document, at, skipped)
        if document is not None:
            with st.container(border=True, key="asked", gap="xsmall"):
                show(block("text", marked(result.excerpts([(document, at)], _LONGEST_SHOWN)[0])))
                if len(text := result.text(document)) > _LONGEST_SHOWN:
                    show(tag("details", tag("summary", "The whole text"), block("text", text)))
                row_details(tutor.unfiltered, document, 2)
    with right:
        _standings(tutor, at)
    if len(ruled_out := tutor.ruled_out(at)):
        rows = counted(tutor.mentions.counts[at].ruled_out, "document")
        if st.toggle(f"Read the {rows} with a seed word that teaching ruled out", key="ruled-out"):
            document_list(place, result, ruled_out, [at])


def _buttons(place: Place, document: int | None, at: int, skipped: list[int]) -> None:
    def skip() -> None:
        skipped[:] = [*(one for one in skipped if one != document), document or 0]
        ways_back(place).append(partial(_unskip, skipped, document))

    with st.container(horizontal=True):
        if document is not None:
            for label, yes in (("Yes", True), ("No", False)):
                said = partial(answer, place, place.result, {(document, at): yes})
                button(label, said, shortcut=label[0], key=f"{label}-{at}-{document}", width=110)
            button("Skip", skip, shortcut="S", key=f"skip-{at}-{document}")
        undo = partial(take_back, place)
        button("Undo", undo, shortcut="U", key="repeatable-undo", disabled=not ways_back(place))


def _unskip(skipped: list[int], document: int | None) -> None:
    skipped[:] = [one for one in skipped if one != document]


def _chosen_cluster(place: Place, tutor: Tutor) -> int:
    """It stays chosen while the user answers, though another may come to need answers more."""
    seeds, needs = place.result.run.seeds, [standing.need for standing in tutor.standings]
    neediest = seeds.clusters[max(seeds.asked, key=needs.__getitem__)]
    name, names = (
        ("taught", place.study.id),
        {seeds.clusters[at].key: one for at, one in seeds.asked.items()},
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        hidden = {"label_visibility": "collapsed", "width": 260}
        if (key := place.tab.kept.get(name)) not in names:
            key = place.tab.kept[name] = neediest.key
        # Made anew for each choice, so that it gives up the focus and the keys answer again.
        choose = partial(place.tab.kept.__setitem__, name)
        saved(st.selectbox, "Cluster", key, choose, options=names, scope=(name, key), **hidden)
        keys, at = list(names), seeds.position_of[key]
        for label, step, shortcut in (("Previous", -1, "Shift+Left"), ("Next", 1, "Shift+Right")):
            go = partial(place.tab.kept.update, {name: keys[(keys.index(key) + step) % len(keys)]})
            button(label, go, shortcut=shortcut, type="tertiary", key=f"repeatable-{label}")
        if max(needs):
            quiet(tag("b", neediest.name), " needs answers most.")
        else:
            quiet("Every count has settled. Go on to the check.")
    return at


def _standings(tutor: Tutor, chosen: int) -> None:
    tally, colours = tutor.mentions, colours_of(tutor.result.run)
    standing = tutor.standings[chosen]
    state = f"It can settle from {FEWEST_TO_SETTLE}."
    if standing.settled:
        state = (
            f"Settled: the last {LAST_ANSWERS} moved the count by under {SETTLED_WITHIN:.0%}. "
            "Only the check can say that it is right."
        )
    elif standing.answers >= FEWEST_TO_SETTLE:
        state = "The count is still moving."
    with st.container(border=True, key="taught-count", gap="xsmall"):
        line = size_line(tally.counts[chosen], colours[chosen], tally.sizes[:-1].max())
        show(block("quiet", "Mentions, in all rows"), line)
        quiet(f"{counted(standing.answers, 'answer')}. {state}" if standing.answers else "")
    others = (
        block(
            "row",
            span("quiet", count.label),
            span("quiet", "settled" if one.settled else counted(one.answers, "answer")),
        )
        for count, one in zip(tally.counts, tutor.standings, strict=False)
        if count.position in tally.result.seeds.asked
    )
    show(*others)
