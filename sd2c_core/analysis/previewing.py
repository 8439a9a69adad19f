"""All that the Seeds page shows after an edit."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from sd2c_core import pipeline
from sd2c_core.analysis.examples import fair_sample
from sd2c_core.analysis.excerpts import Excerpt, excerpts
from sd2c_core.analysis.seed_reports import SeedReport, hard_to_tell_apart, seed_reports
from sd2c_core.analysis.suggesting import words_to_add
from sd2c_core.analysis.tally import Count, Tally
from sd2c_core.analysis.words import top_words
from sd2c_core.base.caching import ArrayCache
from sd2c_core.base.errors import SD2CError, only
from sd2c_core.base.progress import Progress
from sd2c_core.base.settings import Settings
from sd2c_core.features.features import Features
from sd2c_core.models.run import Run
from sd2c_core.seeds.answers import Answers
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting.labelling import INFERRED, SEED_WORD, Labelling

SAMPLES = 4
_TITLES = {"Seed word": SEED_WORD, "Inferred": INFERRED}


@dataclass(frozen=True)
class Gathered:
    """What a cluster would hold."""

    count: Count
    other_way: int
    """Its mentions, where main clusters are counted, and the reverse."""
    top_words: list[str]
    samples: dict[str, list[Excerpt]]
    """Drawn at random, not the best: they must show the mistakes too."""
    flags: list[str]


@dataclass(frozen=True)
class Preview:
    reports: dict[str, list[SeedReport]]
    suggestions: dict[str, list[str]]
    """Both by the cluster's name."""
    tally: Tally | None
    """None when no seed occurs, and for a published method, which has no quick form."""
    gathered: list[Gathered]
    """The user's clusters, then the others. Empty without a tally."""
    summary: str
    problem: str


class _NotEncoded(Exception):
    pass


def quick_result(
    features: Features,
    seeds: Seeds,
    settings: Settings,
    parent: Run | None,
    cache: ArrayCache,
    answers: Answers | None,
) -> tuple[Labelling, bool]:
    """And whether the standard encoder stood in, because the chosen one has yet to do its work."""

    def refuse_slow_work(progress: Progress) -> None:
        raise _NotEncoded

    preview = partial(pipeline.preview, features, seeds, parent=parent, answers=answers)
    try:
        return preview(settings, cache=cache, listener=refuse_slow_work), False
    except _NotEncoded:
        return preview(replace(settings, encoder="auto")), True


def make_preview(
    features: Features,
    seeds: Seeds,
    settings: Settings,
    parent: Run | None = None,
    mentions: bool = False,
    cache: ArrayCache | None = None,
    answers: Answers | None = None,
) -> Preview:
    result, stood_in, problem = None, False, ""
    if settings.is_guided:
        try:
            result, stood_in = quick_result(
                features, seeds, settings, parent, cache or ArrayCache(), answers
            )
        except SD2CError as error:
            problem = str(error)
    reports = seed_reports(features.documents, seeds, result)
    suggestions = words_to_add(features, seeds, result, 5)
    if result is None:
        return Preview(reports, suggestions, None, [], "", problem)

    tally, assignment = Tally.of(result, mentions), result.assignment
    words = top_words(features, assignment.cluster, len(result.names), 8)
    close_pairs = hard_to_tell_apart(assignment)
    samples, other_way = _samples(features, tally), replace(tally, mentions=not mentions).sizes
    gathered = [
        Gathered(
            count,
            int(other_way[count.position]),
            words[count.position] if count.seeded or not mentions else [],
            samples[count.position],
            _flags(count, result.names, close_pairs, settings),
        )
        for count in tally.counts
    ]
    return Preview(reports, suggestions, tally, gathered, _summary(features, tally, stood_in), "")


def _samples(features: Features, tally: Tally) -> dict[int, dict[str, list[Excerpt]]]:
    """By the cluster's position."""
    drawn = {}
    for count in tally.counts:
        kinds = {title: tally.by_basis[basis] for title, basis in _TITLES.items()}
        for title, marks in (kinds if count.seeded else {"": tally.members}).items():
            drawn[count.position, title] = fair_sample(marks[:, count.position], SAMPLES).tolist()
    wanted = [(document, at) for (at, _), documents in drawn.items() for document in documents]
    shown = iter(excerpts(features.documents, tally.result, wanted, 170))
    samples: dict[int, dict[str, list[Excerpt]]] = {}
    for (at, title), documents in drawn.items():
        samples.setdefault(at, {})[title] = list(islice(shown, len(documents)))
    return samples


def _flags(
    count: Count, names: list[str], close_pairs: list[tuple[int, int]], settings: Settings
) -> list[str]:
    rivals = [a if b == count.position else b for a, b in close_pairs if count.position in (a, b)]
    return [
        *only(not count.documents, "No documents yet. Add a word that the texts use."),
        *only(
            count.mostly_inferred,
            "Mostly inferred. "
            + (
                "Everything is being sorted, so strictness changes only its mentions."
                if settings.sorts_everything
                else "If the samples are wrong, be stricter under Options."
            ),
        ),
        *(f'Hard to tell apart from "{names[rival]}".' for rival in rivals),
    ]


def _summary(features: Features, tally: Tally, stood_in: bool) -> str:
    in_none = tally.rows_in(tally.coarse_members[:, -1:])[0]
    sampled = len(features) < len(features.documents)
    return " ".join(
        [
            f"{1 - in_none / max(tally.total, 1):.0%} of all the documents are in your clusters, "
            f"counted by {tally.way}. This is a quick preview; training gives the final counts.",
            *only(sampled, f"It is made on a sample of {len(features):,} texts."),
            *only(stood_in, "It reads in the standard way until the language model is ready."),
        ]
    )
