"""The actions on a study's findings: the user's choices, comments, quotes and tones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from sd2c_core.analysis.survey import Design, Survey
from sd2c_core.base.errors import SD2CError
from sd2c_core.findings.story import QuoteChoice, Story
from sd2c_core.workspace.collection import edited_list
from sd2c_core.workspace.study import Study

LONGEST_COMMENT = 400
Said = TypeVar("Said")


@dataclass(frozen=True)
class Telling:
    study: Study

    def set(self, **changes: Any) -> None:
        self._change(lambda story: replace(story, **changes))

    def set_period(self, column: str, period: str) -> None:
        self._change(lambda story: replace(story, periods={**story.periods, column: period}))

    def compare(self, column: str, steps: list[str]) -> None:
        self._change(
            lambda story: replace(story, compared={**story.compared, column: tuple(steps)})
        )

    def choose(self, finding: str, is_chosen: bool) -> None:
        self._change(lambda story: replace(story, chosen={**story.chosen, finding: is_chosen}))

    def comment(self, finding: str, text: str) -> None:
        if len(text := " ".join(text.split())) > LONGEST_COMMENT:
            raise SD2CError(
                f"A slide has room for {LONGEST_COMMENT} characters; this has {len(text)}."
            )
        self._change(lambda story: replace(story, comments={**story.comments, finding: text}))

    def quote(self, key: int, id_: int, choice: QuoteChoice | None) -> None:
        self._change(lambda story: replace(story, quotes=_with(story.quotes, key, id_, choice)))

    def bring_back_quotes(self, key: int) -> None:
        def restored(story: Story) -> Story:
            pins = {id_: one for id_, one in story.quotes.get(key, {}).items() if one == "pinned"}
            return replace(story, quotes={**story.quotes, key: pins})

        self._change(restored)

    def blank(self, before: tuple[str, ...], after: tuple[str, ...]) -> None:
        self._change(
            lambda story: replace(story, blanked=edited_list(story.blanked, before, after))
        )

    def correct_tone(self, key: int, id_: int, tone: str) -> None:
        self._change(lambda story: replace(story, tones=_with(story.tones, key, id_, tone)))

    def set_survey(self, **columns: str) -> None:
        """For the whole collection. Weights that cannot be used are refused."""
        collection = self.study.collection
        survey: Survey = replace(collection.about.survey, **columns)
        Design.of(survey, collection.table, self.study.features().documents.of_row >= 0)
        collection.change(lambda about: replace(about, survey=replace(about.survey, **columns)))

    def _change(self, change: Callable[[Story], Story]) -> None:
        self.study.collection.change_seed_set(
            self.study.id, lambda now: replace(now, story=change(now.story))
        )


def _with(
    said: Mapping[int, Mapping[int, Said]], key: int, id_: int, value: Said | None
) -> dict[int, Mapping[int, Said]]:
    others = {other: was for other, was in said.get(key, {}).items() if other != id_}
    return {**said, key: others if value is None else {**others, id_: value}}
