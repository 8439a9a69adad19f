"""Teach the clusters, and learn how right their counts are."""

import streamlit as st

from pages.panels.check import ways
from pages.panels.check.checking import check_the_counts
from pages.panels.check.files import in_excel
from pages.panels.check.teaching import teach_by_questions, teach_by_words
from pages.shared.frame import page
from pages.shared.run_bar import run_bar

WAYS = {
    "1. Words": teach_by_words,
    "2. Questions": teach_by_questions,
    "3. Check the counts": check_the_counts,
    "In Excel": in_excel,
    "Stability": ways.stability,
    "Against labels": ways.against_labels,
}

with page("Check") as place:
    run_bar(place, "Teach and check", counts=False)
    way = st.segmented_control(
        "Step",
        list(WAYS),
        default=place.tab.kept.get("step", "1. Words"),
        required=True,
        key="way",
        label_visibility="collapsed",
    )
    place.tab.kept["step"] = way
    WAYS[way](place)
