"""Questions and the sample for a colleague to fill in, and a column that is already coded."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.shared.inputs import button, error_near, kept, upload
from pages.shared.place import Place
from pages.shared.tab import Click, Question
from pages.shared.text import literal, warnings
from sd2c_core.analysis.questions import chances_of
from sd2c_core.base.errors import SD2CError
from sd2c_core.workspace.answering import Answering, Contradicts, OfContradictions
from sd2c_core.workspace.tutor import Tutor

Import = Callable[[OfContradictions], list[str]]
_COVERAGE = {
    "all": "Every row. A blank means that no cluster applies",
    "random": "A random sample. A blank means that the row was not coded",
    "some": "Rows that someone picked. A blank means that the row was not coded",
}
_download = partial(st.download_button, icon=":material/download:", on_click="ignore")


def in_excel(place: Place) -> None:
    tutor, answering, result = Tutor(place.result), Answering(place.study), place.result
    chances_of(result.run)
    with st.container():
        if place.tab.errors:
            place.tab.kept.pop(("imported", place.study.id), None)
        if told := place.tab.kept.get(("imported", place.study.id)):
            st.success(literal(told[0]))
            warnings(told[1:])

    def take_answers(content: bytes, name: str) -> None:
        _take(place, partial(answering.import_answers, tutor.read_answers(content, name)))

    def take_sample(content: bytes, name: str) -> None:
        coding, is_ours = tutor.read_sample(content, name)
        if is_ours:
            _take(place, partial(answering.import_ticks, coding))
            return
        take = Click(partial(_take, place, partial(answering.import_sample, coding)))
        text = "SD2C did not draw these rows. Only a random sample of all rows can check a count."
        place.tab.question = Question(text, {"They are a random sample": take})

    left, middle, right = st.columns(3, border=True)
    with left:
        st.subheader("Questions")
        st.write("Write yes or no under answer. A blank is skipped.")
        each = st.number_input("For each cluster", 1, 500, 20)
        _download(
            "Questions", partial(tutor.questions_file, each), result.file_name("-questions.xlsx")
        )
        upload("Upload the answers", "answers", take_answers)
    with middle:
        st.subheader("The check's sample")
        st.write("From the top, put an x under each cluster that applies, or under none of these.")
        rows = st.number_input("Texts", 1, 5000, 200)
        _download("Sample", partial(tutor.sample_file, rows), result.file_name("-sample.xlsx"))
        upload("Upload the ticked sample", "sample", take_sample)
    with right:
        _coded_column(place, tutor)


def _coded_column(place: Place, tutor: Tutor) -> None:
    st.subheader("A column that is coded")
    st.write("Its cells hold the names of clusters: one, or several with ; or , between them.")
    names, held = [(what, place.study.id) for what in ("coded", "covers")], place.tab.kept
    columns = {name: name for name in place.result.other_columns}
    column = kept(st.selectbox, "Column", names[0], None, options=columns)
    covers = kept(st.radio, "Which rows were coded?", names[1], None, options=_COVERAGE)

    def take(as_check: bool) -> None:
        column, covers = (held[name] for name in names)
        if as_check and covers == "some":
            raise SD2CError("Picked rows cannot check a count. They can serve as answers.")
        coding, answering = tutor.read_column(column, covers == "all"), Answering(place.study)
        _take(
            place,
            partial(answering.import_sample if as_check else answering.import_answers, coding),
        )

    with st.container(horizontal=True):
        for label, as_check in (("Use it as answers", False), ("Use it as the check", True)):
            button(label, partial(take, as_check), near="coded", disabled=not (column and covers))
    error_near("coded")
    if rows := len(place.study.seed_set.check.coded.ids):
        forget = {"Forget them": Click(Answering(place.study).forget_coded_rows)}
        question = Question(
            f"{rows:,} rows from elsewhere would no longer check the counts.", forget
        )
        ask = partial(setattr, place.tab, "question", question)
        button("Stop checking with coded rows", ask, type="tertiary")


def _take(place: Place, action: Import, of_contradictions: OfContradictions = "ask") -> None:
    try:
        place.tab.kept["imported", place.study.id] = action(of_contradictions)
    except Contradicts as problem:
        ways: dict[str, OfContradictions] = {"Keep the earlier": "keep", "Take the new": "replace"}
        answers = {label: Click(partial(_take, place, action, way)) for label, way in ways.items()}
        place.tab.question = Question(str(problem), answers)
