"""The one place where users' text meets the page. Here it stays text."""

import re
from collections.abc import Iterable
from html import escape

import streamlit as st

from sd2c_core.analysis.excerpts import Excerpt

_MARKDOWN = re.compile(r"""[!#$&()*+\-/<=>@\[\\\]^_`{|}~]|[.:](?=\S)|(?<=^\d)\.""")


class Html(str):
    """Markup that we made. Any other string is escaped."""


def literal(text: object) -> str:
    """For labels and notices, which Streamlit reads as Markdown. Backslashes alone fail."""
    return _MARKDOWN.sub(lambda sign: f"\u2060\\{sign[0]}", " ".join(str(text).split()))


def tag(name: str, *content: object, **attributes: str) -> Html:
    listed = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    inner = "".join(part if isinstance(part, Html) else escape(str(part)) for part in content)
    return Html(f"<{name}{listed}>{inner}</{name}>")


def block(kind: str, *content: object, **attributes: str) -> Html:
    return tag("div", *content, class_=f"sd-{kind}", **attributes)


def span(kind: str, *content: object, **attributes: str) -> Html:
    return tag("span", *content, class_=f"sd-{kind}", **attributes)


def marked(excerpt: Excerpt) -> Html:
    passage = span("passage", excerpt.passage) if excerpt.passage else ""
    return tag("span", excerpt.before, passage, excerpt.after)


def dot(colour: str) -> Html:
    return span("dot", style=f"background:{colour}")


def show(*content: object) -> None:
    st.html(tag("div", *content))


def quiet(*content: object) -> None:
    show(block("quiet", *content))


def error_beside(message: str) -> None:
    if message:
        show(block("error", message, role="alert"))


def warnings(notes: Iterable[str]) -> None:
    if listed := [literal(note) for note in notes]:
        st.warning("  \n".join(listed))
