"""One button. Training runs in another process, so the user can leave."""

import streamlit as st

from pages.panels.train.options import advanced, speed_or_accuracy
from pages.panels.train.training import train_button, what_came_of_it
from pages.shared.frame import page
from pages.shared.place import stop_at

with page("Train") as place:
    st.title("Train")
    if not place.study.seeds.clusters:
        stop_at("Add some clusters first.", "pages/seeds.py", "Seeds")
    place.read_documents()
    speed_or_accuracy(place)
    with st.expander("Advanced settings"):
        advanced(place.study)
    train_button(place)
    what_came_of_it(place)
