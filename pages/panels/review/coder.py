"""Show the list of texts that the user codes by keyboard, and store what `coder.js` sends back.

The script holds many texts ahead, so the next one is there at once. It sends all the decisions that
it has not yet seen stored, and the page answers with the ids of those that are.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import streamlit as st

from pages.shared.context import PageContext
from pages.shared.tab import Click
from sd2c_core.base import Array, quote_names
from sd2c_core.reporting import pick_seeded_colours
from sd2c_core.workspace import (
    N_GUESSES,
    CodedText,
    Decision,
    Queue,
    ReviewActions,
    ReviewItem,
    ReviewView,
)

_SCRIPT = "\n".join(
    Path(__file__).with_name(name).read_text("utf-8")
    for name in ("outbox.js", "list.js", "coder.js")
)
_WIDGET_KEY = "coder"
_TEXTS_AHEAD = 150
_CHARACTERS_AHEAD = 100_000
"""Long texts take longer to read, so fewer of them are sent ahead."""
_MIN_TEXTS_AHEAD = 20
_N_REPORTED_DECISIONS = 600
"""This is more than the script remembers, so one that it misses here has been undone."""


def render_coder(context: PageContext, view: ReviewView, queue: Queue, ranked: Array) -> None:
    """Render the head of the queue, whose documents are `ranked`."""
    study, seeds = context.study, view.seeds
    # The callback has usually done this, but Streamlit can interrupt a callback.
    if _queue_new_decisions(context):
        st.rerun()
    chosen = hash(queue.document_ids.tobytes()) if queue.document_ids is not None else ""
    name = (study.id, queue.kind, queue.cluster_key, chosen, view.tally.by_mentions)
    name_text = f"{name} {view.tally.row_filter}"
    passed = st.session_state.get(_WIDGET_KEY, {}).get("passed") or {}
    n_passed = passed.get("count", 0) if passed.get("queue") == name_text else 0
    items = _limit_length(view.list_items(queue, ranked, n_passed + _TEXTS_AHEAD), n_passed)
    reviews = [action.review for _, action in view.record.iter_actions("answers") if action.review]
    data = {
        "study": study.id,
        "queue": name_text,
        "showsMain": not view.tally.by_mentions,
        # When this changes, something other than a decision has changed the texts' clusters.
        "basis": f"{context.run_id} {sum(not a.review for a in view.record.actions)}",
        "step": f"{study.seed_set.position} {len(view.record.actions)}",
        "nGuesses": N_GUESSES,
        "clusters": _encode_clusters(view),
        "headings": [seeds.names[position] for position in seeds.rollup_parents],
        "items": [_encode_item(item) for item in items],
        "nInQueue": len(ranked),
        "inForce": reviews[-_N_REPORTED_DECISIONS:],
        "undone": [
            a.review for a in study.seed_set.actions[len(view.record.actions) :] if a.review
        ],
        "error": context.tab.errors.get(_WIDGET_KEY, ""),
    }

    def on_change() -> None:
        _queue_new_decisions(context)

    component = st.components.v2.component(
        "sd2c_coder", html='<div class="sd-coder"></div>', js=_SCRIPT, isolate_styles=False
    )
    component(
        key=_WIDGET_KEY,
        data=data,
        on_outbox_change=on_change,
        on_passed_change=lambda: None,
    )


def _queue_new_decisions(context: PageContext) -> bool:
    """Queue the saving of whatever the script has newly sent, and say if there was any."""
    outbox = st.session_state.get(_WIDGET_KEY, {}).get("outbox")
    tab, study, jobs = context.tab, context.study, context.jobs
    if not outbox or outbox["study"] != study.id or outbox["id"] == tab.values.get("outbox"):
        return False

    def save() -> str | None:
        names = ReviewActions(study).save_decisions(list(map(_decode, outbox["decisions"])))
        if not names:
            return None
        jobs.submit_training()
        return f"Added {quote_names(names)}. It is being trained, and you can go on meanwhile."

    tab.clicks.append(Click(save, error_slot=_WIDGET_KEY))
    tab.values["outbox"] = outbox["id"]
    return True


def _limit_length(items: list[ReviewItem], n_passed: int) -> list[ReviewItem]:
    n_characters = 0
    for index, item in enumerate(items[n_passed:]):
        n_characters += len(item.text)
        if index >= _MIN_TEXTS_AHEAD and n_characters > _CHARACTERS_AHEAD:
            return items[: n_passed + index]
    return items


def _encode_clusters(view: ReviewView) -> list[dict[str, Any]]:
    seeds = view.seeds
    pairs = zip(seeds.clusters, pick_seeded_colours(seeds), strict=True)
    return [
        {
            "key": cluster.key,
            "name": cluster.name,
            "note": cluster.note,
            "colour": colour,
            "lock": view.name_lock(position),
        }
        for position, (cluster, colour) in enumerate(pairs)
        if position in seeds.labellable_names
    ]


def _encode_item(item: ReviewItem) -> dict[str, Any]:
    return {
        "id": str(item.id),  # A number in JavaScript has too few digits for a hash.
        "text": item.text,
        "nRows": item.n_rows,
        "nAllRows": item.n_all_rows,
        "given": list(item.givers.items()),
        "candidates": item.candidates,
        "isReviewed": item.is_reviewed,
    }


def _decode(sent: Mapping[str, Any]) -> Decision:
    texts = (CodedText(int(text["id"]), tuple(text["clusters"])) for text in sent["texts"])
    return Decision(str(sent["id"]), tuple(texts))
