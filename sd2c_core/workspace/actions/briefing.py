"""Store the user's edits of a briefing: where its slides stand, their titles, and slides of text.

A slide is known by a string key, which stays the same from one run (a training) to the next, so the
edits carry over. A *study* is a collection of texts with one of its lists of clusters.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sd2c_core.base.errors import RemovedError, SD2CError
from sd2c_core.findings import EditedTitle, OwnSlide, Place, ReportOptions
from sd2c_core.workspace.actions.report import ReportActions
from sd2c_core.workspace.storage.folders import generate_id
from sd2c_core.workspace.study import Study

_MAX_TITLE_LENGTH = 200
_MAX_OWN_LINES, _MAX_OWN_LENGTH = 8, 1000


@dataclass(frozen=True)
class BriefingActions:
    """BriefingActions change the briefing of one study."""

    study: Study

    def place_slide(self, key: str, place: Place) -> None:
        """Put a slide in the briefing, in its appendix, or out of both."""
        ReportActions(self.study).change_options(
            lambda options: replace(options, places={**options.places, key: place})
        )

    def swap_slides(self, keys: Sequence[str], first: str, second: str) -> None:
        """Let two slides change places, where `keys` are those of all slides in their order."""
        other = {first: second, second: first}
        ReportActions(self.study).update_options(order=tuple(other.get(key, key) for key in keys))

    def set_title(self, key: str, text: str, figures: str, place: Place | None = None) -> None:
        """Give a slide the user's title, or SD2C's again if `text` is blank.

        `figures` is the slide's present hash in `Deck.figure_hashes`. If its present `place` is
        given, it stays there when later counts would rank it lower.
        """
        text = _validate_title(text)

        def retitle(options: ReportOptions) -> ReportOptions:
            titles = {other: title for other, title in options.titles.items() if other != key}
            return replace(
                options, titles=titles | ({key: EditedTitle(text, figures)} if text else {})
            )

        ReportActions(self.study).change_options(retitle)
        self._hold_place(key, place if text else None)

    def set_comment(self, key: str, text: str, place: Place) -> None:
        """Put the user's comment on a slide, which then stays in its present `place`."""
        ReportActions(self.study).set_comment(key, text)
        self._hold_place(key, place if text.strip() else None)

    def add_own_slide(self) -> str:
        """Add a slide for the user's own text at the end of the briefing, and return its key."""
        key = f"own {generate_id()}"
        ReportActions(self.study).change_options(
            lambda options: replace(
                options, own_slides={**options.own_slides, key: OwnSlide("What we propose")}
            )
        )
        return key

    def set_own_title(self, key: str, title: str) -> None:
        """Retitle a slide of the user's own text."""
        if not (title := _validate_title(title)):
            raise SD2CError("A slide needs a title.")
        self._edit_own_slide(key, title=title)

    def set_own_text(self, key: str, text: str) -> None:
        """Set the text of one of the user's own slides, with one item on each line."""
        n_lines = sum(bool(line.strip()) for line in text.splitlines())
        if n_lines > _MAX_OWN_LINES or len(text) > _MAX_OWN_LENGTH:
            raise SD2CError(
                f"A slide has room for {_MAX_OWN_LINES} lines and {_MAX_OWN_LENGTH:,} characters; "
                f"this has {n_lines} and {len(text):,}. Add another slide for the rest."
            )
        self._edit_own_slide(key, text=text)

    def remove_own_slide(self, key: str) -> None:
        """Delete a slide of the user's own text for good."""

        def remove(options: ReportOptions) -> ReportOptions:
            kept = {other: slide for other, slide in options.own_slides.items() if other != key}
            return replace(options, own_slides=kept)

        ReportActions(self.study).change_options(remove)

    def _hold_place(self, key: str, place: Place | None) -> None:
        if place in ("main", "appendix"):
            self.place_slide(key, place)

    def _edit_own_slide(self, key: str, **changes: Any) -> None:
        def edit(options: ReportOptions) -> ReportOptions:
            if key not in options.own_slides:
                raise RemovedError("That slide has been deleted, perhaps in another tab.")
            edited = replace(options.own_slides[key], **changes)
            return replace(options, own_slides={**options.own_slides, key: edited})

        ReportActions(self.study).change_options(edit)


def _validate_title(text: str) -> str:
    """Return a title on one line, and raise if a slide has no room for it."""
    text = " ".join(text.split())
    if len(text) > _MAX_TITLE_LENGTH:
        raise SD2CError(
            f"A title has room for {_MAX_TITLE_LENGTH} characters; this has {len(text)}."
        )
    return text
