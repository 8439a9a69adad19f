"""The actions that store the user's answers and ticks. They are outside Undo's history of seeds."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sd2c_core.base.errors import SD2CError, counted, quoted
from sd2c_core.reading.coding import Coding
from sd2c_core.seeds.answers import Answers, Changes, changes_to
from sd2c_core.seeds.check import Check, CodedRows
from sd2c_core.seeds.clusters import Cluster
from sd2c_core.workspace.seed_sets import SeedSet
from sd2c_core.workspace.study import Study

Said = Mapping[Cluster, Mapping[int, bool | None]]
OfContradictions = Literal["ask", "keep", "replace"]


class Contradicts(SD2CError):
    """New answers differ from earlier ones, and the user has not been asked."""


@dataclass(frozen=True)
class Answering:
    study: Study

    def answer(self, said: Said) -> Changes:
        """Gives what `take_back` needs."""
        with self.study.collection.locked():
            changes = changes_to(self._of_refused_parents(said) | dict(said))
            undoing = self.study.seed_set.taught.undoing(changes)
            self.take_back(changes)
        return undoing

    def take_back(self, changes: Changes) -> None:
        self._store(lambda now: replace(now, taught=now.taught.changed(changes)))

    def choose_words(self, key: int, accepted: Iterable[str], refused: Iterable[str]) -> None:
        def refusing(now: SeedSet) -> SeedSet:
            words = tuple(dict.fromkeys([*now.refused.get(key, ()), *refused]))
            return replace(now, refused={**now.refused, key: words})

        with self.study.collection.locked():
            self.study.edit_words(key, (), tuple(accepted))
            self._store(refusing)

    def tick(self, said: Said) -> None:
        self._change_check(lambda check: check.ticked(said))

    def confirm_earlier(self, id_: int, ticks: Mapping[Cluster, bool]) -> None:
        """A document of format 1's spot check, which asked for one cluster, joins the check."""

        def confirmed(now: SeedSet) -> SeedSet:
            if id_ not in now.answers:
                return now
            marks = {cluster: np.array([tick]) for cluster, tick in ticks.items()}
            coded = now.check.coded + CodedRows.of(np.array([id_], np.uint64), marks)
            left = {other: key for other, key in now.answers.items() if other != id_}
            return replace(now, answers=left, check=replace(now.check, coded=coded))

        self._store(confirmed)

    def import_answers(self, coding: Coding, of_contradictions: OfContradictions) -> list[str]:
        """Gives what to tell the user."""
        said, notes = coding.said()
        with self.study.collection.locked():
            if _mostly_among(self.study.seed_set.check.coded.ids, coding.ids.tolist()):
                raise SD2CError("Those rows serve as the check, so they must teach nothing.")
            agreeing, listed = coding.contradictions(said, self.study.seed_set.taught)
            _ask_about(listed, of_contradictions)
            taken = agreeing if of_contradictions == "keep" else said
            self.answer(taken)
        number = counted(sum(map(len, taken.values())), "answer")
        return [f"Took {number}.", *coding.notes, *notes]

    def import_ticks(self, coding: Coding, of_contradictions: OfContradictions) -> list[str]:
        """Of the rows that SD2C drew."""
        said, notes = coding.said()
        with self.study.collection.locked():
            agreeing, listed = coding.contradictions(said, self.study.seed_set.check.ticks)
            _ask_about(listed, of_contradictions)
            self.tick(agreeing if of_contradictions == "keep" else said)
        return [f"Took {counted(len(coding.ids), 'row')} for the check.", *coding.notes, *notes]

    def import_sample(self, coding: Coding, of_contradictions: OfContradictions) -> list[str]:
        """Of random rows that were drawn elsewhere. They take the place of earlier such rows."""
        rows = CodedRows.of(coding.ids, coding.ticks())
        with self.study.collection.locked():
            earlier, taught = self.study.seed_set.check.coded, self.study.seed_set.taught
            if all(_mostly_among(rows.ids, taught.about(cluster)) for cluster in coding.marks):
                raise SD2CError("Those rows have served as answers, so they can check nothing.")
            if earlier.ids and earlier != rows and of_contradictions == "ask":
                number = counted(len(earlier.ids), "row")
                raise Contradicts(f"The check already has a sample of {number} from elsewhere.")
            if earlier.ids and of_contradictions == "keep":
                return ["The earlier sample stays."]
            waves = self.study.collection.view.waves
            self._change_check(lambda check: replace(check, coded=rows, coded_waves=waves))
        return [f"Took {counted(len(rows.ids), 'row')} for the check.", *coding.notes]

    def forget_coded_rows(self) -> None:
        self._change_check(lambda check: replace(check, coded=CodedRows()))

    def teach_with_the_sample(self) -> None:
        """It can then check nothing, so a new one is drawn. A direct answer comes before a tick."""

        def moved(now: SeedSet) -> SeedSet:
            ticks, direct = now.check.ticks.by_key, now.taught.by_key
            taught = now.taught.changed(ticks).changed(direct)
            return replace(
                now,
                taught=taught,
                check=replace(now.check, ticks=Answers(), draw=now.check.draw + 1),
            )

        self._store(moved)

    def _of_refused_parents(self, said: Said) -> dict[Cluster, Mapping[int, bool | None]]:
        """A no to a parent takes back an earlier yes to its child, which would overrule it."""
        stored = self.study.seed_set
        refused = {
            cluster.name: [id_ for id_, answer in own.items() if answer is False]
            for cluster, own in said.items()
        }
        return {
            child: {
                id_: None for id_ in refused[child.parent] if stored.taught.about(child).get(id_)
            }
            for child in stored.step.seeds.clusters
            if child.parent in refused
        }

    def _change_check(self, change: Callable[[Check], Check]) -> None:
        self._store(lambda now: replace(now, check=change(now.check)))

    def _store(self, change: Callable[[SeedSet], SeedSet]) -> None:
        self.study.collection.change_seed_set(self.study.id, change)


def _mostly_among(ids: tuple[int, ...], others: Iterable[int]) -> bool:
    return 2 * len(set(ids).intersection(others)) > len(set(ids))


def _ask_about(contradictions: list[str], of_contradictions: OfContradictions) -> None:
    if contradictions and of_contradictions == "ask":
        number = counted(len(contradictions), "earlier answer")
        raise Contradicts(f"This contradicts {number}: {quoted(contradictions, 8)}.")
