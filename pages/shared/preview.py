"""Keep a preview of the seeds up to date, computing it once for each edit.

A preview is a quick clustering without training. The browser tab keeps the last one to save work.
A page says what differs between the preview and the chosen run or, before there is any run, what
the latest edit moved.

The preview is computed in a thread. So a page can first draw what does not need it, and the user's
next click or edit is acted on without waiting for it.
"""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
import streamlit as st

from pages.shared.context import PageContext
from pages.shared.tab import get_tab
from sd2c_core.assignment import Clustering
from sd2c_core.counting import MembershipChange, compare_memberships
from sd2c_core.inspection import Preview
from sd2c_core.labels import LabelRecord
from sd2c_core.models import RunInputs
from sd2c_core.workspace import ResultView

_TAB_KEY = "preview"
_REQUEST_KEY = "preview request"
_THREAD_KEY = "preview thread"
_SECONDS_BETWEEN_CHECKS = 0.05


@dataclass(frozen=True)
class LivePreview:
    """A LivePreview is a preview together with what it was made from."""

    inputs: RunInputs
    """The rows, seeds and settings that were previewed."""
    preview: Preview
    view: ResultView | None
    """The preview's documents, ready to browse, or None if nothing could be clustered."""
    labels: LabelRecord
    """The answers and moves that were laid over it."""
    before_last_edit: Clustering | None
    """The preview that this tab showed before the latest edit, if it showed one."""
    follows_several_edits: bool
    """Whether edits came so quickly after `before_last_edit` that some were never previewed."""
    depends_on: object
    """The preview is computed again when this differs."""


@dataclass
class PreviewRequest:
    """A PreviewRequest is a preview that has been asked for, and has yet to be shown."""

    inputs: RunInputs
    labels: LabelRecord
    depends_on: object
    overtakes_edit: bool
    """Whether it took the place of the request for an earlier edit."""
    future: Future[Preview] | None = None
    """It starts with the wait, since it would take turns with the script and slow its drawing."""


@dataclass(frozen=True)
class PreviewChange:
    """A PreviewChange is what differs between a preview and an earlier result, which it names."""

    change: MembershipChange
    opening: str
    """The words that name the earlier result, such as "Since Run 2"."""

    def __str__(self) -> str:
        return f"{self.opening}, {self.change}"


def get_last_preview(context: PageContext) -> LivePreview | None:
    """Return the tab's last preview, unless it is of another seed set or builds on another run."""
    study = context.study
    study_id, previous_run_id, last_preview = context.tab.values.get(_TAB_KEY, ("", "", None))
    is_relevant = (study_id, previous_run_id) == (study.id, study.previous_run_id)
    return last_preview if is_relevant else None


def update_preview(context: PageContext) -> LivePreview:
    """Return the preview of the current seeds, computing it only if something has changed."""
    request = request_preview(context)
    if isinstance(request, LivePreview):
        return request
    with st.spinner("Updating the preview"):
        return await_preview(context, request)


def request_preview(context: PageContext) -> LivePreview | PreviewRequest:
    """Return the tab's preview if it is current, and otherwise a request to await."""
    study, tab_values = context.study, context.tab.values
    encoding_job = context.jobs.find_encoding_job()
    inputs, labels = study.inputs, study.labels
    depends_on = (
        study.id,
        study.previous_run_id,
        inputs,
        study.counts_mentions,
        labels,
        study.seed_set.current_step.refused,  # These are the suggested words that were turned down.
        encoding_job and encoding_job.read_status().state,
    )
    earlier: PreviewRequest | None = tab_values.get(_REQUEST_KEY)
    if earlier and earlier.depends_on == depends_on:
        return earlier
    tab_values.pop(_REQUEST_KEY, None)
    if earlier and earlier.future:
        earlier.future.cancel()
    last_preview = get_last_preview(context)
    if last_preview and last_preview.depends_on == depends_on:
        return last_preview

    overtakes_edit = False
    if earlier and last_preview:
        previewed = last_preview.inputs, last_preview.labels
        is_own_edit = (earlier.inputs, earlier.labels) not in (previewed, (inputs, labels))
        overtakes_edit = earlier.overtakes_edit or is_own_edit
    request = PreviewRequest(inputs, labels, depends_on, overtakes_edit)
    tab_values[_REQUEST_KEY] = request
    return request


def await_preview(context: PageContext, request: PreviewRequest) -> LivePreview:
    """Compute a requested preview, and keep it as the tab's last. New input ends the wait."""
    study, inputs, labels = context.study, request.inputs, request.labels
    if request.future is None:
        # With one thread for a tab, a burst of edits computes only its first and its last preview.
        thread = context.tab.values.setdefault(_THREAD_KEY, ThreadPoolExecutor(1))
        request.future = thread.submit(study.make_preview, inputs)
    while not wait([request.future], timeout=_SECONDS_BETWEEN_CHECKS).done:
        get_tab()  # Streamlit can interrupt the script wherever that reads the session's state.
    del context.tab.values[_REQUEST_KEY]  # The next rerun tries again if it has failed.
    preview = request.future.result()
    view = ResultView(study, preview.tally, inputs, name="Preview") if preview.tally else None

    before_last_edit, follows_several_edits = None, request.overtakes_edit
    if (last_preview := get_last_preview(context)) and last_preview.view:
        before_last_edit = last_preview.view.clustering
        if (last_preview.inputs, last_preview.labels) == (inputs, labels):
            before_last_edit = last_preview.before_last_edit
            follows_several_edits = last_preview.follows_several_edits
    live_preview = LivePreview(
        inputs=inputs,
        preview=preview,
        view=view,
        labels=labels,
        before_last_edit=before_last_edit,
        follows_several_edits=follows_several_edits,
        depends_on=request.depends_on,
    )
    context.tab.values[_TAB_KEY] = study.id, study.previous_run_id, live_preview
    return live_preview


def measure_change(
    context: PageContext, live_preview: LivePreview, view: ResultView
) -> PreviewChange | None:
    """Return what the untrained edits have moved among the rows that `view` counts."""
    study = context.study
    if not context.run_id:
        if live_preview.before_last_edit is None:
            return None
        change = compare_memberships(live_preview.before_last_edit, view.tally)
        edits = "edits" if live_preview.follows_several_edits else "edit"
        return PreviewChange(change, opening=f"With the last {edits}")
    if not study.list_changes_since(study.collection.load_run(context.run_id)):
        return None
    run, opening = study.load_run(context.run_id), f"Since {study.history.get_name(context.run_id)}"
    if not np.isin(view.clustering.document_ids, run.document_ids).all():
        # Otherwise the gains would pass for the whole difference between the two counts.
        opening += ", not counting new texts"
    return PreviewChange(compare_memberships(run, view.tally), opening)
