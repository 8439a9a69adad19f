"""All that the Seeds page shows after an edit."""

from dataclasses import dataclass, replace
from functools import partial

from sd2c_core import pipeline
from sd2c_core.analysis.next_words import words_to_add
from sd2c_core.analysis.seed_reports import SeedReport, hard_to_tell_apart, seed_reports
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
from sd2c_core.sorting.labelling import Labelling

_WORDS_TO_ADD = 5


@dataclass(frozen=True)
class Gathered:
    """What a cluster would hold."""

    count: Count
    other_way: int
    """Its mentions, where main clusters are counted, and the reverse."""
    top_words: list[str]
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
    if not settings.is_guided:
        return seeds_alone(features, seeds, mentions)
    try:
        cache = cache or ArrayCache()
        result, stood_in = quick_result(features, seeds, settings, parent, cache, answers)
    except SD2CError as error:
        return replace(seeds_alone(features, seeds, mentions), problem=str(error))

    tally, close_pairs = Tally.of(result, mentions), hard_to_tell_apart(result.assignment)
    words = top_words(features, Tally.of(result).members, 8)
    other_way = replace(tally, mentions=not mentions).sizes
    gathered = [
        Gathered(
            count,
            int(other_way[count.position]),
            words[count.position] if count.seeded or not mentions else [],
            _flags(count, result.names, close_pairs, settings),
        )
        for count in tally.counts
    ]
    reports = seed_reports(features.documents, seeds, result, mentions)
    suggestions = words_to_add(features, seeds, result, _WORDS_TO_ADD)
    return Preview(reports, suggestions, tally, gathered, _summary(features, tally, stood_in), "")


def seeds_alone(features: Features, seeds: Seeds, mentions: bool) -> Preview:
    """What can be said without sorting."""
    reports = seed_reports(features.documents, seeds, None, mentions)
    return Preview(reports, words_to_add(features, seeds, None, _WORDS_TO_ADD), None, [], "", "")


def _flags(
    count: Count, names: list[str], close_pairs: list[tuple[int, int]], settings: Settings
) -> list[str]:
    rivals = [a if b == count.position else b for a, b in close_pairs if count.position in (a, b)]
    return [
        *only(not count.documents, "No documents yet. Add a word that only its texts use."),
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
            f"{1 - in_none / max(tally.total, 1):.0%} of the documents are in your clusters. "
            "This quick preview is unchecked; training gives the final counts.",
            *only(sampled, f"It is made on a sample of {len(features):,} texts."),
            *only(stood_in, "It reads in the standard way until the language model is ready."),
        ]
    )
