"""Wrap a page in what every page has: styles, the sidebar, and errors in plain words.

Before anything is drawn, the frame also carries out the user's last edits and clicks, so that the
page shows the state that they led to.
"""

import logging
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.inputs import (
    render_button,
    render_pending_confirmation,
    render_saved_input,
    render_tab_input,
)
from pages.shared.links import install_link_listener
from pages.shared.passed_over import render_item, render_passed_over
from pages.shared.tab import TOP_ERROR_SLOT, TabState, get_tab
from pages.shared.text import build_div, escape_markdown, render_html
from pages.shared.undo import render_history_controls
from sd2c_core.base import SD2CError, UnreadableFileError
from sd2c_core.workspace import (
    Workspace,
    describe_unreadable,
    get_default_folder,
    is_umap_compiled,
    list_studies,
)

SIDEBAR_PAGES = {
    "Collection": ("app.py", "folder_open"),
    "Explore": ("pages/explore.py", "scatter_plot"),
    "Seeds": ("pages/seeds.py", "edit_note"),
    "Train": ("pages/train.py", "play_circle"),
    "Review": ("pages/review.py", "keyboard"),
    "Compare": ("pages/compare.py", "compare_arrows"),
    "Check": ("pages/check.py", "fact_check"),
    "Share": ("pages/share.py", "ios_share"),
}
"""The script and the icon of each page, by its title."""
_ASSETS = Path(__file__).parent
_SIDEBAR_WIDTH = 230


@contextmanager
def open_page(title: str, with_sidebar: bool = True, stylesheet: str = "") -> Iterator[PageContext]:
    """Set up a page, and yield its context to the `with` block that draws it.

    An error in that block is shown as a message. `stylesheet` names a further CSS file.
    """
    st.set_page_config(
        page_title=f"{title} · SD2C",
        page_icon=str(_ASSETS / "icon.svg"),
        layout="wide",
        initial_sidebar_state=_SIDEBAR_WIDTH,
    )
    st.html(_ASSETS / "style.css")
    if stylesheet:
        st.html(_ASSETS / stylesheet)
    st.html(_ASSETS / "one_click.html", unsafe_allow_javascript=True)
    tab = get_tab()
    install_link_listener()
    _apply_user_actions(tab, title)
    with _explain_failure(title) as failures:
        context = PageContext(Workspace.open(get_default_folder()), tab)
        if not tab.values:
            context.workspace.remove_leftovers()
            context.restore_from_address()
        _start_workers(context)
        if with_sidebar:
            with st.sidebar:
                _render_sidebar(context)
        named_paths = render_passed_over(context, lists_all=title == "Collection")
    if failures:
        st.stop()
    with _explain_failure(title, named_paths):
        statuses_before = context.queue.stamp_statuses()
        yield context
        if tab.dialog and not tab.confirmation:  # Streamlit allows one dialog at a time.
            tab.dialog()
        # The top of the page may have seen such a job running, and no bar is left to redraw it.
        if context.queue.has_job_ended_since(statuses_before):
            st.rerun()


@contextmanager
def _explain_failure(title: str, named_paths: Container[Path] = ()) -> Iterator[list[Exception]]:
    """Show an exception in the block as a message, and add it to the list that is yielded.

    `named_paths` are the files of which the page has said already that they cannot be read.
    """
    failures: list[Exception] = []
    try:
        yield failures
    except UnreadableFileError as error:
        failures.append(error)
        if error.path in named_paths:
            st.error("The rest of this page needs a file that is named above.")
        else:
            render_item(describe_unreadable(error, "The rest of this page cannot be shown."))
    except SD2CError as error:
        failures.append(error)
        st.error(escape_markdown(error))
    except Exception as error:
        failures.append(error)
        logging.getLogger("sd2c").exception("The page %s failed", title)
        cause = f"{type(error).__name__}: {error}"
        st.error(escape_markdown(f"This page failed ({cause}). Your work is saved."))


def _apply_user_actions(tab: TabState, title: str) -> None:
    """Carry out the pending edits and clicks, and show their errors, toasts and questions."""
    if tab.page != title:
        tab.enter_page(title)
    # This container is always there, so that nothing below it is rebuilt when an error appears.
    with st.container(key="notice"):
        with st.spinner("Working…"):
            tab.apply_inputs()
        if error := tab.errors.get(TOP_ERROR_SLOT):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.error(escape_markdown(error))
                render_button("Close", tab.errors.clear, type="tertiary", width=64)
    # The request stands until its page is reached, in case Streamlit interrupts the script here.
    if tab.next_page and tab.next_page != _get_script(title):
        st.switch_page(tab.next_page)
    tab.next_page = ""
    while tab.toasts:
        # A toast is removed only once it is shown, in case Streamlit interrupts the script here.
        st.toast(escape_markdown(tab.toasts[0]), duration="long")
        tab.toasts.popleft()
    render_pending_confirmation()


def _get_script(title: str) -> str:
    """Return the script of the page with this title."""
    return SIDEBAR_PAGES[title][0] if title in SIDEBAR_PAGES else f"pages/{title.lower()}.py"


def _start_workers(context: PageContext) -> None:
    """Start the workers early, so that the first run waits for neither torch nor UMAP."""
    context.queue.ensure_worker()
    if not is_umap_compiled() and not context.tab.values.get("compiling"):
        context.tab.values["compiling"] = True
        context.queue.spawn_process("compile")


def _render_sidebar(context: PageContext) -> None:
    """Render Undo and Redo, the links to the pages, and the choice of collection and seed set."""
    render_html(build_div("brand", "SD2C"), build_div("quiet", "Seed-guided document clustering"))
    with st.container():
        if context.study_or_none is not None:
            render_history_controls(context)
    for title, (script, icon) in SIDEBAR_PAGES.items():
        st.page_link(script, label=title, icon=f":material/{icon}:", width="stretch")
    if context.collection_or_none is None:
        return
    st.divider()
    collection_names = {
        collection.id: collection.name for collection in context.workspace.list_collections()
    }
    render_saved_input(
        st.selectbox,
        "Collection",
        value=context.collection.id,
        save=lambda collection_id: context.switch_to(collection=collection_id),
        options=_number_duplicates(collection_names),
    )
    seed_set_names = {study.id: study.seed_set.name for study in list_studies(context.collection)}
    render_saved_input(
        st.selectbox,
        "Seed set",
        value=context.study_or_none and context.study_or_none.id,
        save=lambda seed_set_id: context.switch_to(seed_set=seed_set_id),
        options=_number_duplicates(seed_set_names),
        help="One collection can be sorted in several ways: by topic, by sentiment.",
    )
    _render_new_seed_set_form(context, n_seed_sets=len(seed_set_names))


def _render_new_seed_set_form(context: PageContext, n_seed_sets: int) -> None:
    """Render the popover that adds an empty seed set and switches to it."""
    collection, name_key = context.collection, "new seed set"

    def add_seed_set() -> str:
        name = context.tab.values.pop(name_key, "").strip() or f"Seed set {n_seed_sets + 1}"
        seed_set_id = collection.add_seed_set(name)
        context.switch_to(seed_set=seed_set_id)
        return f'You are now in the new seed set "{collection.load_seed_set(seed_set_id).name}".'

    # The key changes with the number of seed sets, which closes the popover after one is added.
    with (
        st.popover(
            "New seed set", icon=":material/add:", type="tertiary", key=f"sets-{n_seed_sets}"
        ),
        st.form("seed-set", border=False),
    ):
        render_tab_input(
            st.text_input,
            "Name of the seed set",
            tab_key=name_key,
            default="",
            placeholder="Sentiment",
        )
        render_button("Create", add_seed_set, widget=st.form_submit_button)


def _number_duplicates(names_by_id: dict[str, str]) -> dict[str, str]:
    """Return the names with " (2)", " (3)" and so on after those that occurred before."""
    occurrences: Counter[str] = Counter()
    numbered = {}
    for id_, name in names_by_id.items():
        occurrences[name] += 1
        numbered[id_] = name if occurrences[name] == 1 else f"{name} ({occurrences[name]})"
    return numbered
