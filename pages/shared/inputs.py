"""Render the widgets that change something, in a way that never loses an edit.

Streamlit can interrupt a callback, so these widgets change nothing themselves. They register with
the browser tab's `TabState`, which saves the fields and carries out the clicks at the start of the
next rerun. Throughout, `widget` is a Streamlit function such as `st.text_input`, and
`widget_args` are passed on to it.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import streamlit as st

from pages.shared.tab import TOP_ERROR_SLOT, Action, Click, Confirmation, FieldState, get_tab
from pages.shared.text import escape_markdown, render_inline_error


def render_saved_input(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    save: Callable[[Any], object],
    **widget_args: Any,
) -> None:
    """Render an input that shows a stored value, and calls `save(new_value)` when it is edited.

    It takes `scope` and `options` as `render_merging_input` does.
    """
    render_merging_input(widget, label, value, lambda before, after: save(after), **widget_args)


def render_merging_input(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    save: Callable[[Any, Any], object],
    *,
    scope: Hashable = "",
    tidy: Callable[[Any], Any] | None = None,
    **widget_args: Any,
) -> None:
    """Render an input that shows a stored value, and calls `save(before, after)` when it is edited.

    Knowing what the user started from lets `save` merge the edit into a list that another tab has
    changed meanwhile. `scope` tells apart inputs with the same label, such as two clusters' names.
    For a choice, pass `options` as a mapping from each value to the text that is shown for it.

    The widget is made anew when the stored value changed elsewhere. What could not be saved is
    explained below it; a text then stays as typed, and a choice goes back. `tidy` turns what was
    typed into its stored form. A text that differs only in that stays as typed too, since a new
    widget would lose the focus and all that has been typed since.
    """
    tab = get_tab()
    options: Mapping[Any, str] | None = widget_args.pop("options", None)
    option_items = options and list(options.items())
    is_text = options is None and isinstance(value, str)

    state = tab.fields.get((scope, label))
    if state and tidy and tidy(state.stored) == value:
        value = state.stored
    error = state.error if state and state.stored == value else ""
    if (
        state is None
        or (state.stored, state.options) != (value, option_items)
        or (state.last_seen != value and not is_text)
    ):
        state = FieldState(
            key=f"field-{next(tab.serials)}",
            stored=value,
            options=option_items,
            save=save,
            last_seen=value,
            error=error,
        )
        tab.fields[scope, label] = state
    state.save = save

    widget_args |= _make_value_args(value, options)
    with st.container(width=widget_args.get("width", "stretch"), gap=None):
        state.last_seen = widget(label, key=state.key, **widget_args)
        render_inline_error(error and f"Not saved. {error}")


def render_tab_input(
    widget: Callable[..., Any], label: str, tab_key: Hashable, default: Any, **widget_args: Any
) -> Any:
    """Render an input whose value only this browser tab keeps, and return that value.

    The value lives in `TabState.values[tab_key]`, and actions should read it from there. It goes
    back to `default` when it is no longer among the options.
    """
    tab_values = get_tab().values
    options = widget_args.get("options")
    if tab_key not in tab_values or (options and not _is_offered(tab_values[tab_key], options)):
        tab_values[tab_key] = default

    def save(value: Any) -> None:
        tab_values[tab_key] = value

    render_saved_input(widget, label, tab_values[tab_key], save, scope=tab_key, **widget_args)
    return tab_values[tab_key]


def render_button(
    label: str,
    action: Action,
    *,
    error_slot: str = TOP_ERROR_SLOT,
    next_page: str = "",
    widget: Callable[..., Any] = st.button,
    **widget_args: Any,
) -> None:
    """Render a button that carries out `action`, and then goes to `next_page` if one is named.

    Give it a `key` that names what it acts on, so that a late click never hits something else.
    A double click counts once, unless the key starts with "repeatable".
    """
    click = Click(action, error_slot=error_slot, next_page=next_page)
    widget(label, on_click=get_tab().clicks.append, args=(click,), **widget_args)


def render_upload(label: str, name: str, action: Callable[[bytes, str], object]) -> None:
    """Render a file uploader that calls `action(content, file_name)` once and then empties itself.

    `name` tells apart the uploaders of one page.
    """
    tab = get_tab()
    file = st.file_uploader(label, key=f"{name}-{tab.values.get(name, 0)}")
    render_error_slot(name)
    if file is not None:
        tab.values[name] = next(tab.serials) + 1  # A new key empties the uploader.
        tab.clicks.append(Click(lambda: action(file.getvalue(), file.name), error_slot=name))
        st.rerun()


def render_error_slot(name: str) -> None:
    """Render the error of the last action that named this slot, if that action failed."""
    render_inline_error(get_tab().errors.get(name, ""))


def render_pending_confirmation() -> None:
    """Render the question that an action has asked, if there is one, in a dialog."""
    tab = get_tab()

    def dismiss() -> None:
        tab.confirmation = None

    def choose(click: Click) -> None:
        if tab.confirmation is not None:  # A second click must not act again.
            dismiss()
            tab.clicks.append(click)

    @st.dialog("One question first", on_dismiss=dismiss)
    def render_dialog(confirmation: Confirmation) -> None:
        # A click in a dialog reruns only the dialog, so the whole page is rerun to close it.
        if tab.confirmation is not confirmation:
            st.rerun()
        st.write(escape_markdown(confirmation.text))
        with st.container(horizontal=True):
            for label, click in confirmation.choices.items():
                st.button(label, on_click=choose, args=(click,))
            st.button("Cancel", type="tertiary", on_click=dismiss)

    if tab.confirmation is not None:
        render_dialog(tab.confirmation)


def _make_value_args(value: Any, options: Mapping[Any, str] | None) -> dict[str, Any]:
    """Return the arguments that make a plain input, a multiple or a single choice show `value`."""
    if options is None:
        return {"value": value}
    choices = {"options": list(options), "format_func": options.get}
    if isinstance(value, list):
        return {**choices, "default": value}
    return {**choices, "index": list(options).index(value) if value in options else None}


def _is_offered(value: Any, options: Mapping[Any, str]) -> bool:
    """Return whether a value, or every item of a list of values, is among the options."""
    items = value if isinstance(value, list) else [value]
    return all(item in options for item in items)
