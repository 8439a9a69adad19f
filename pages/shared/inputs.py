"""The widgets that change something. `tab.py` says how their changes are applied."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import streamlit as st

from pages.shared.tab import Action, Click, Field, Question, this_tab
from pages.shared.text import error_beside, literal


def saved(
    widget: Callable[..., Any], label: str, value: Any, save: Callable[[Any], object], **more: Any
) -> None:
    """Shows a stored value, and stores the user's."""
    edited(widget, label, value, lambda before, after: save(after), **more)


def edited(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    save: Callable[[Any, Any], object],
    *,
    scope: Hashable = "",
    options: Mapping[Any, str] | None = None,
    **more: Any,
) -> None:
    """The same, for a list that others may change too: `save` is told what the user started from.

    The widget is made anew when the stored value changed elsewhere. What could not be saved is
    explained below it; a text stays as typed, and a choice goes back.
    """
    tab, is_text = this_tab(), options is None and isinstance(value, str)
    field, listed = tab.fields.get((scope, label)), options and list(options.items())
    error = field.error if field and field.stored == value else ""
    if (
        field is None
        or (field.stored, field.options) != (value, listed)
        or (field.held != value and not is_text)
    ):
        field = Field(f"field-{next(tab.numbers)}", value, listed, save, value, error)
        tab.fields[scope, label] = field
    field.save = save
    if options is None:
        more["value"] = value
    else:
        more |= {"options": list(options), "format_func": options.get}
        if isinstance(value, list):
            more["default"] = value
        else:
            more["index"] = list(options).index(value) if value in options else None
    with st.container(width=more.get("width", "stretch"), gap=None):
        field.held = widget(label, key=field.key, **more)
        error_beside(error and f"Not saved. {error}")


def kept(widget: Callable[..., Any], label: str, name: Hashable, default: Any, **more: Any) -> Any:
    """A choice or a draft that this tab keeps, as `name`. Actions read it from `Tab.kept`."""
    held = this_tab().kept
    if name not in held or (more.get("options") and not _offered(held[name], more["options"])):
        held[name] = default
    saved(widget, label, held[name], lambda new: held.update({name: new}), scope=name, **more)
    return held[name]


def button(
    label: str,
    action: Action,
    *,
    near: str = "",
    then: str = "",
    widget: Callable[..., Any] = st.button,
    **more: Any,
) -> None:
    """Give it a `key` that names what it acts on, so that a late click never hits another."""
    widget(label, on_click=this_tab().clicks.append, args=(Click(action, near, then),), **more)


def upload(label: str, name: str, action: Callable[[bytes, str], object]) -> None:
    tab = this_tab()
    file = st.file_uploader(label, key=f"{name}-{tab.kept.get(name, 0)}")
    error_near(name)
    if file is not None:
        tab.kept[name] = next(tab.numbers) + 1  # empties the field
        tab.clicks.append(Click(lambda: action(file.getvalue(), file.name), near=name))
        st.rerun()


def error_near(name: str) -> None:
    error_beside(this_tab().errors.get(name, ""))


def ask_if_needed() -> None:
    tab = this_tab()

    def dismiss() -> None:
        tab.question = None

    def answer(click: Click) -> None:
        if tab.question is not None:
            dismiss()
            tab.clicks.append(click)

    @st.dialog("One question first", on_dismiss=dismiss)
    def dialog(question: Question) -> None:
        if tab.question is not question:
            st.rerun()
        st.write(literal(question.text))
        with st.container(horizontal=True):
            for label, click in question.answers.items():
                st.button(label, on_click=answer, args=(click,))
            st.button("Cancel", type="tertiary", on_click=dismiss)

    if tab.question is not None:
        dialog(tab.question)


def _offered(value: Any, options: Mapping[Any, str]) -> bool:
    return all(one in options for one in value) if isinstance(value, list) else value in options
