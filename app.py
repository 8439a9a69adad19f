"""The first page: open a collection, and say how to read it."""

import streamlit as st

from pages.panels.collection.opening import open_a_collection
from pages.panels.collection.reading import how_to_read
from pages.shared.frame import page

with page("Collection") as place:
    if place.collection_or_none is None:
        st.title("Sort your texts into the themes you name")
        st.write(
            "Name the clusters you want, give each a few seed words, and see thousands of survey "
            "answers, tickets or articles sorted and mapped. Your documents are not sent anywhere."
        )
        open_a_collection(place)
    else:
        st.title("Collection")
        with st.expander("Open another collection, or the demo"):
            open_a_collection(place)
        how_to_read(place)
