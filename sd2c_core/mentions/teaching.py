"""Answers and their lessons, laid over a result. That needs no training."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import Settings
from sd2c_core.mentions.head import Head, best_thresholds
from sd2c_core.mentions.lessons import Lesson, Material, learn_lesson, no_lesson
from sd2c_core.mentions.ruling import at_strictness
from sd2c_core.seeds.answers import Answers
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting.families import implied_answers, narrowed, widened_like
from sd2c_core.sorting.labelling import (
    CORRECTED,
    COUNTS,
    INFERRED,
    NO,
    SEED_WORD,
    UNANSWERED,
    YES,
    Assignment,
    Labelling,
    find_ids,
)

LEAST_THRESHOLD = 0.15


@dataclass(frozen=True)
class Teaching:
    """What a model keeps of the user's answers."""

    ids: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    """(answered documents,) Ascending."""
    answers: Array = field(default_factory=lambda: np.zeros((0, 1), np.int8))
    """(answered documents, clusters) YES, NO or UNANSWERED."""
    lessons: Mapping[int, Lesson] = field(default_factory=dict)
    """By the cluster's position."""

    def answers_for(self, ids: Array, clusters: int) -> Array:
        found, at = find_ids(ids, self.ids)
        answers = np.full((len(ids), clusters), UNANSWERED, np.int8)
        answers[found] = self.answers[at[found]]
        return answers

    def as_answers(self, seeds: Seeds) -> Answers:
        by_key = {}
        for cluster, own in zip(seeds.clusters, self.answers.T, strict=True):
            given = own != UNANSWERED
            by_key[cluster.key] = dict(
                zip(self.ids[given].tolist(), own[given] == YES, strict=True)
            )
        return Answers(by_key)

    def with_answers(self, said: list[dict[int, bool]]) -> "Teaching":
        """`said` has each cluster's."""
        own = [np.fromiter(one, np.uint64, len(one)) for one in said]
        ids = np.unique(np.concatenate([self.ids, *own]))
        answers = self.answers_for(ids, len(said))
        for at, one in enumerate(said):
            answers[np.searchsorted(ids, own[at]), at] = list(one.values())
        return replace(self, ids=ids, answers=answers)


def with_lessons(
    untaught: Assignment,
    taught: Mapping[int, tuple[Lesson, Array]],
    seeds: Seeds,
    strictness: list[float],
    loosest: float,
) -> Assignment:
    """`taught` has each lesson with the chances that it gives."""
    if not taught or untaught.chances is None:
        return untaught
    chances, mentions = untaught.chances.copy(), untaught.mentions.copy()
    claims = None if untaught.claims is None else untaught.claims.copy()
    for at, (lesson, own) in taught.items():
        if claims is not None and at in seeds.parts:
            claims[:, at] = own
        threshold = at_strictness(np.array(lesson.threshold), np.array(strictness[at]), loosest)
        chances[:, at] = own
        mentions[:, at] = chances[:, at] >= threshold
    wide = replace(untaught, chances=chances, mentions=mentions, claims=claims)
    return widened_like(narrowed(wide, seeds), wide, seeds)


def with_answers(
    assignment: Assignment, answers: Array, seeds: Seeds, other: int, sorts_everything: bool
) -> Assignment:
    """An answer holds for its document. `other` is the position of plain Other."""
    wide = replace(assignment, answers=implied_answers(answers, seeds))
    other -= len(seeds) - len(seeds.found)
    narrow = _answered(narrowed(wide, seeds), seeds.found, other, sorts_everything)
    return widened_like(narrow, wide, seeds)


def _answered(
    assignment: Assignment, seeds: Seeds, other: int, sorts_everything: bool
) -> Assignment:
    answers = assignment.answers
    assert answers is not None
    answered = answers != UNANSWERED
    if assignment.mentions.shape == answers.shape:
        mentions = np.where(answered, answers == YES, assignment.mentions)
        assignment = replace(assignment, mentions=mentions)
    if assignment.chances is not None:
        assignment = replace(assignment, chances=np.where(answered, answers, assignment.chances))
    return _out_of_refused(assignment, answers, seeds, other, sorts_everything)


def _out_of_refused(
    was: Assignment, answers: Array, seeds: Seeds, other: int, sorts_everything: bool
) -> Assignment:
    """A no to its main cluster sends a document to one with a yes or a seed, or else to Other."""
    positions = np.arange(len(seeds))
    rows = np.flatnonzero(((was.cluster[:, None] == positions) & (answers == NO)).any(axis=1))
    if not len(rows):
        return was
    is_second = was.runner_up[rows, None] == positions
    claim = 4 * (answers[rows] == YES) + 2 * was.has_seed[rows] + is_second
    claim = np.where(answers[rows] == NO, -1, claim)
    by_name = np.argsort(seeds.names)  # so that the order of the list breaks no tie
    best = by_name[claim[:, by_name].argmax(axis=1)]
    now = {name: getattr(was, name).copy() for name in ("cluster", "runner_up", "margin", "basis")}
    strength = claim.max(axis=1)
    stays_out = strength < (0 if sorts_everything else 2)
    now["cluster"][rows] = np.where(stays_out, other, best)
    now["runner_up"][rows], now["margin"][rows] = was.cluster[rows], 0
    by_user, by_seed = stays_out | (strength >= 4), strength >= 2
    now["basis"][rows] = np.select([by_user, by_seed], [CORRECTED, SEED_WORD], INFERRED)
    return replace(was, **now)


class Teacher:
    """Of one result. It keeps each cluster's lesson, so an answer costs only its own cluster's."""

    def __init__(
        self,
        untaught: Labelling,
        settings: Settings,
        head: Head | None,
        material: Callable[[], Material],
        earlier: Teaching | None = None,
        sees_collection: bool = True,
    ) -> None:
        """Without the whole collection, the thresholds cannot be found again, and stay."""
        self.untaught, self.settings, self.head, self.material = untaught, settings, head, material
        self.earlier, self.sees_collection = earlier or Teaching(), sees_collection
        self._strictness = untaught.seeds.strictness(settings.strictness)
        self._lesson = lru_cache(4 * len(untaught.seeds))(self._learn)

    def teach(self, answers: Answers) -> tuple[Assignment, Teaching]:
        result = self.untaught
        said = [answers.about(cluster) for cluster in result.seeds.clusters]
        taught = self._lessons(dict(enumerate(said)))
        lessons = {at: lesson for at, (lesson, _) in taught.items()}
        teaching = replace(self.earlier.with_answers(said), lessons=lessons)
        given = teaching.answers_for(result.document_ids, len(said))
        rules = result.seeds, len(result.names) - 1, self.settings.sorts_everything
        return with_answers(self._with(taught), given, *rules), teaching

    def mentions_after(self, at: int, said: dict[int, bool]) -> Array:
        """(documents,) One cluster's, had it only these answers."""
        mentions = self._with(self._lessons({at: said})).mentions[:, at].copy()
        rows, answers = self._rows(tuple(said.items()))
        mentions[rows] = answers
        return mentions

    def _with(self, taught: Mapping[int, tuple[Lesson, Array]]) -> Assignment:
        loosest = self.head.weights.loosest if self.head else 1
        result = self.untaught
        return with_lessons(result.assignment, taught, result.seeds, self._strictness, loosest)

    def _lessons(self, said: dict[int, dict[int, bool]]) -> dict[int, tuple[Lesson, Array]]:
        """A locked cluster and one at "only my words" heed direct answers alone."""
        seeds = self.untaught.seeds
        return {
            at: self._lesson(at, tuple(sorted(own.items())))
            for at, own in said.items()
            if own or at in self.earlier.lessons
            if self.head and self._strictness[at] < 1 and not seeds.clusters[at].locked
            if at not in seeds.headings
        }

    def _learn(self, at: int, said: tuple[tuple[int, bool], ...]) -> tuple[Lesson, Array]:
        assert self.head is not None
        material, untaught = self.material(), self.untaught.assignment
        thresholds = dict(
            zip(self.untaught.seeds.found_positions, self.head.thresholds, strict=True)
        )
        lesson = self.earlier.lessons.get(at) or no_lesson(material, thresholds.get(at, COUNTS))
        rows, answers = self._rows(said)
        if len(rows):
            lesson = learn_lesson(material, untaught, at, rows, answers, lesson)
        chances = lesson.chances(material, untaught, at).astype(np.float32)
        if len(rows) and self.sees_collection:
            known = chances.copy()
            known[rows] = answers
            threshold = max(float(best_thresholds(known[:, None])[0]), LEAST_THRESHOLD)
            lesson = replace(lesson, threshold=threshold)
        return lesson, chances

    def _rows(self, said: tuple[tuple[int, bool], ...]) -> tuple[Array, Array]:
        """An answer about a text that this result does not hold waits for one that does."""
        ids = np.array([id_ for id_, _ in said], np.uint64)
        found, rows = find_ids(ids, self.untaught.document_ids)
        return rows[found], np.array([answer for _, answer in said], bool)[found]
