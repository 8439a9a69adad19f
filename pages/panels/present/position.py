"""Keep which slide the Present page shows, and the search that stands in its place."""

from dataclasses import dataclass

import streamlit as st

from pages.shared.context import PageContext

_ADDRESS_PARAMETER = "slide"
_TURNS_KEY = "slides turned"


@dataclass(frozen=True)
class Position:
    """A Position is the browser tab's place in the deck of the chosen run.

    The slide's number is also in the page's address, since a reload starts a new `TabState`.
    """

    context: PageContext
    n_slides: int

    @property
    def query_key(self) -> tuple[str, str]:
        """Return the key under which the tab keeps the search."""
        return "asked", self.context.run_id

    @property
    def index(self) -> int:
        """Return the index of the slide to show."""
        index = self.context.tab.values.get(self._index_key, 0)
        return min(max(index, 0), self.n_slides - 1)

    @property
    def n_turns(self) -> int:
        """Return how often the tab has turned a slide. The script for the keys waits on it."""
        return self.context.tab.values.get(_TURNS_KEY, 0)

    def sync_with_address(self) -> None:
        """Take the slide from the address after a reload, and otherwise write it there."""
        values, number = self.context.tab.values, st.query_params.get(_ADDRESS_PARAMETER, "")
        if not number:  # The user has just come from another page.
            values[self.query_key] = ""
        elif number.isdecimal():
            values.setdefault(self._index_key, int(number) - 1)
        if number != str(self.index + 1):
            st.query_params[_ADDRESS_PARAMETER] = str(self.index + 1)

    def turn(self, step: int) -> None:
        """Move by `step` slides, or only leave the search if one is shown."""
        values = self.context.tab.values
        values[self._index_key] = self.index + (0 if values.get(self.query_key) else step)
        values[_TURNS_KEY] = self.n_turns + 1
        values[self.query_key] = ""

    @property
    def _index_key(self) -> tuple[str, str]:
        return "slide", self.context.run_id
