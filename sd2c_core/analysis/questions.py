"""Which answers would teach most, and whether a cluster has had enough."""

from dataclasses import dataclass

import numpy as np

from sd2c_core.analysis.tally import Tally
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError
from sd2c_core.mentions.teaching import Teacher
from sd2c_core.seeds.answers import Answers
from sd2c_core.sorting.labelling import UNANSWERED, Labelling

MOST_TELLING_CHANCE = 0.4
_NOISE = 0.05
"""Without it, the questions would all be of one kind."""
FEWEST_TO_SETTLE, LAST_ANSWERS, SETTLED_WITHIN = 20, 10, 0.05


def chances_of(result: Labelling) -> Array:
    if result.assignment.chances is None:
        raise SD2CError("This result is from before SD2C gave chances. Train again first.")
    return result.assignment.chances


def questions(result: Labelling, at: int, most: int, among: Array | None = None) -> Array:
    """Unanswered documents, best first. `among` is (documents,): those that may be asked."""
    chances, answers = chances_of(result)[:, at], result.assignment.answers
    is_open = (chances > 0) & (chances < 1)  # an exclusion or a correction has settled the others
    is_open &= at not in result.seeds.headings
    if answers is not None:
        is_open &= answers[:, at] == UNANSWERED
    documents = np.flatnonzero(is_open if among is None else is_open & among)
    luck = (result.document_ids[documents] % np.uint64(2001)) / 1000 - 1
    distance = np.abs(chances[documents] - MOST_TELLING_CHANCE + _NOISE * luck)
    return documents[np.argsort(distance, kind="stable")[:most]]


@dataclass(frozen=True)
class Standing:
    answers: int
    need: float
    """The doubt in its count, which falls with each answer."""
    settled: bool


def standings(teacher: Teacher, taught: Labelling, answers: Answers) -> list[Standing]:
    copies, found = Tally.of(taught).copies, []
    for at, cluster in enumerate(taught.seeds.clusters):
        said, chances = list(answers.about(cluster).items()), chances_of(taught)[:, at]
        count = copies @ taught.assignment.mentions[:, at]
        earlier = (
            copies @ teacher.mentions_after(at, dict(said[:-back]))
            for back in (LAST_ANSWERS // 2, LAST_ANSWERS)
        )
        doubt = 0 if at in taught.seeds.headings else copies @ (chances * (1 - chances))
        settled = not doubt or (
            len(said) >= FEWEST_TO_SETTLE
            and all(abs(then - count) <= max(SETTLED_WITHIN * count, 2) for then in earlier)
        )
        need = 0 if settled else np.sqrt(doubt) / (len(said) + LAST_ANSWERS)
        found.append(Standing(len(said), float(need), bool(settled)))
    return found
