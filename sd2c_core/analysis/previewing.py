"""All that the Seeds page shows after an edit."""

from dataclasses import dataclass

from sd2c_core import pipeline
from sd2c_core.analysis.examples import fair_sample, snippet
from sd2c_core.analysis.seed_reports import SeedReport, hard_to_tell_apart, seed_reports
from sd2c_core.analysis.suggesting import words_to_add
from sd2c_core.analysis.tally import Count, Tally
from sd2c_core.analysis.words import top_words
from sd2c_core.base.errors import SD2CError, only
from sd2c_core.base.settings import Settings
from sd2c_core.features.features import Features
from sd2c_core.models.run import Run
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting.labelling import INFERRED, SEED_WORD

SAMPLES = 4


@dataclass(frozen=True)
class Gathered:
    """What a cluster would hold."""

    count: Count
    top_words: list[str]
    samples: dict[str, list[str]]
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


def make_preview(
    features: Features,
    seeds: Seeds,
    settings: Settings,
    parent: Run | None = None,
    mentions: bool = False,
) -> Preview:
    result, problem = None, ""
    if settings.is_guided:
        try:
            result = pipeline.preview(features, seeds, settings, parent)
        except SD2CError as error:
            problem = str(error)
    reports = seed_reports(features.documents, seeds, result)
    suggestions = words_to_add(features, seeds, result, 5)
    if result is None:
        return Preview(reports, suggestions, None, [], "", problem)

    tally, assignment = Tally.of(result, mentions), result.assignment
    words = top_words(features, assignment.cluster, len(result.names), 8)
    close_pairs = hard_to_tell_apart(assignment)
    gathered = [
        Gathered(
            count,
            words[count.position] if count.seeded or not mentions else [],
            _samples(features, tally, count),
            _flags(count, result.names, close_pairs),
        )
        for count in tally.counts
    ]
    return Preview(reports, suggestions, tally, gathered, _summary(features, tally), "")


def _samples(features: Features, tally: Tally, count: Count) -> dict[str, list[str]]:
    titles, at = {"Seed word": SEED_WORD, "Inferred": INFERRED}, count.position
    if count.seeded:
        kinds = {title: tally.by_basis[basis][:, at] for title, basis in titles.items()}
    else:
        kinds = {"": tally.members[:, at]}
    texts = features.documents.texts
    return {
        title: [snippet(text, 170) for text in texts.take(fair_sample(kind, SAMPLES)).to_pylist()]
        for title, kind in kinds.items()
    }


def _flags(count: Count, names: list[str], close_pairs: list[tuple[int, int]]) -> list[str]:
    rivals = [a if b == count.position else b for a, b in close_pairs if count.position in (a, b)]
    return [
        *only(not count.documents, "No documents yet. Add a word that the texts use."),
        *only(
            count.mostly_inferred,
            "Mostly inferred. If the samples are wrong, be stricter under Options.",
        ),
        *(f'Hard to tell apart from "{names[rival]}".' for rival in rivals),
    ]


def _summary(features: Features, tally: Tally) -> str:
    in_none = tally.rows_in(tally.coarse_members[:, -1:])[0]
    sampled = len(features) < len(features.documents)
    return " ".join(
        [
            f"{1 - in_none / max(tally.total, 1):.0%} of all the documents are in your clusters, "
            f"counted by {tally.way}. This is a quick preview; training gives the final counts.",
            *only(sampled, f"It is made on a sample of {len(features):,} texts."),
        ]
    )
