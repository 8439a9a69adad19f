"""Undo and Redo of the seeds and settings."""

from collections.abc import Callable
from typing import Any

from pages.shared.inputs import button
from pages.shared.text import literal
from sd2c_core.analysis.examples import snippet
from sd2c_core.workspace.study import Study


def undo_button(study: Study, **look: Any) -> None:
    _step_button("Undo", "Undone", study.undo, study.next_step(-1), **look)


def redo_button(study: Study, **look: Any) -> None:
    _step_button("Redo", "Redone", study.redo, study.next_step(1), **look)


def _step_button(
    label: str, done: str, step: Callable[[], list[str]], changes: list[str] | None, **look: Any
) -> None:
    def take() -> str | None:
        return f"{done}: {snippet('; '.join(taken), 160)}" if (taken := step()) else None

    button(
        label,
        take,
        icon=f":material/{label.lower()}:",
        key=f"repeatable-{label}",
        disabled=changes is None,
        help=literal(snippet("; ".join(changes or ["Nothing"]), 160)),
        **look,
    )
