"""Let the user give the slides their organisation's PowerPoint template."""

from functools import partial

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import render_button, render_upload
from pages.shared.text import build_tag, render_hint, render_html
from sd2c_core.workspace import remove_template, store_template


def render_template_choice(context: PageContext) -> None:
    """Render the name of the collection's template, and the ways to replace or remove it."""
    collection = context.collection
    if name := collection.metadata.template_name:
        with st.container(horizontal=True, vertical_alignment="center"):
            render_html("The PowerPoint file uses ", build_tag("b", name), ".")
            render_button("Remove the template", partial(remove_template, collection))
    render_upload(
        "Your organisation's PowerPoint template (.pptx or .potx)",
        name="template",
        action=partial(store_template, collection),
    )
    render_hint(
        "The PowerPoint file takes its size, layouts, fonts and colours, but none of its slides. "
        "The report and Present keep SD2C's design."
    )
