"""Gather all that the Seeds page shows after an edit: quick counts, warnings and words to add.

*Seeds* are the user's keywords for each cluster. The *preview* clusters with them without training
the network. It counts each document's one main cluster, or its *mentions*: all that it speaks
about.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sd2c_core import pipeline
from sd2c_core.assignment import Clustering
from sd2c_core.base.errors import SD2CError, pluralise
from sd2c_core.base.lazy import LazyMapping
from sd2c_core.base.settings import Settings
from sd2c_core.counting import ClusterCount, Tally
from sd2c_core.features import Features, is_encoding_ready
from sd2c_core.inspection.seed_reports import SeedReport, build_seed_reports, find_confused_pairs
from sd2c_core.models import Run
from sd2c_core.seeds import Seeds
from sd2c_core.suggestions import find_top_words, suggest_words_quickly

_SUGGESTED_WORDS = 5
_TOP_WORDS = 8


@dataclass(frozen=True)
class ClusterPreview:
    """A ClusterPreview says what one cluster would hold if the user trained now."""

    count: ClusterCount
    alternative_count: int
    """Its mentions where main clusters are counted, and the reverse."""
    top_words: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Preview:
    """A Preview holds the quick result of the present seeds, and the advice on them."""

    reports: dict[str, list[SeedReport]]
    """How each seed fares, by its cluster's name."""
    suggestions: Mapping[str, list[str]]
    """Words to add, by the cluster's name. They are found on first use, so that no map waits."""
    tally: Tally | None = None
    """None when no seed occurs, and for a published method, which has no quick form."""
    clusters: tuple[ClusterPreview, ...] = ()
    """The user's clusters, then the others. It is empty without a tally."""
    summary: str = ""
    problem: str = ""
    """Why there is no tally, if the user can put that right."""


def compute_quick_clustering(task: pipeline.ClusteringTask) -> tuple[Clustering, bool]:
    """Cluster the sample at once, and say whether the standard encoder had to stand in.

    It stands in while the chosen encoder has yet to read the collection, which can take minutes.
    """
    if is_encoding_ready(task.features, task.settings, task.cache):
        return pipeline.preview_clustering(task), False
    standard = replace(task, settings=replace(task.settings, encoder="auto"))
    return pipeline.preview_clustering(standard), True


def make_preview(
    task: pipeline.ClusteringTask,
    by_mentions: bool = False,
    current_run: Run | None = None,
    run_name: str = "",
) -> Preview:
    """Build the preview, counting mentions or else main clusters.

    `current_run` is a run, called `run_name`, that no edit since could change. If it is given, the
    preview has its counts.
    """
    features, seeds, settings = task.features, task.seeds, task.settings
    if not settings.is_guided:
        return preview_seeds_only(features, seeds, by_mentions)
    if current_run is not None:
        clustering, encoder_stood_in = pipeline.carry_run_over(current_run, task), False
        caveat = f"These are the unchecked counts of {run_name}."
    else:
        try:
            clustering, encoder_stood_in = compute_quick_clustering(task)
        except SD2CError as error:
            return replace(preview_seeds_only(features, seeds, by_mentions), problem=str(error))
        caveat = "This quick preview is unchecked; training gives the final counts."

    tally = Tally.from_clustering(clustering, by_mentions)
    alternative_sizes = replace(tally, by_mentions=not by_mentions).sizes
    top_words = find_top_words(features, Tally.from_clustering(clustering).members, _TOP_WORDS)
    confused_pairs = find_confused_pairs(clustering.assignment)
    clusters = tuple(
        ClusterPreview(
            count=count,
            alternative_count=int(alternative_sizes[count.position]),
            top_words=top_words[count.position] if count.is_seeded or not by_mentions else [],
            warnings=_list_warnings(count, clustering.names, confused_pairs, settings),
        )
        for count in tally.counts
    )
    return Preview(
        reports=build_seed_reports(features, seeds, clustering, by_mentions),
        suggestions=LazyMapping(
            lambda: suggest_words_quickly(features, seeds, clustering, _SUGGESTED_WORDS)
        ),
        tally=tally,
        clusters=clusters,
        summary=_write_summary(features, tally, caveat, encoder_stood_in),
    )


def preview_seeds_only(features: Features, seeds: Seeds, by_mentions: bool) -> Preview:
    """Build the part of a preview that needs no clustering: where seeds occur, and words to add."""
    return Preview(
        reports=build_seed_reports(features, seeds, None, by_mentions),
        suggestions=suggest_words_quickly(features, seeds, None, _SUGGESTED_WORDS),
    )


def _list_warnings(
    count: ClusterCount, names: list[str], confused_pairs: list[tuple[int, int]], settings: Settings
) -> list[str]:
    warnings = []
    if not count.n_rows:
        warnings.append("No documents yet. Add a word that only its texts use.")
    if count.is_mostly_inferred:
        advice = "If the samples are wrong, be stricter under Options."
        if settings.must_assign_all:
            advice = "Everything is being sorted, so strictness changes only its mentions."
        warnings.append(f"Mostly inferred. {advice}")
    for first, second in confused_pairs:
        if count.position in (first, second):
            rival = first if second == count.position else second
            warnings.append(f'Hard to tell apart from "{names[rival]}".')
    return warnings


def _write_summary(features: Features, tally: Tally, caveat: str, encoder_stood_in: bool) -> str:
    rows_in_other = tally.count_rows(tally.coarse_members[:, -1:])[0]
    sentences = [
        f"{1 - rows_in_other / max(tally.total, 1):.0%} of the documents are in your clusters.",
        caveat,
    ]
    if tally.n_non_answers:
        sentences.append(
            f"The shares here leave out {pluralise(tally.n_non_answers, 'non-answer')}."
        )
    if len(features) < len(features.documents):
        sentences.append(f"The counts are of a sample of {len(features):,} texts.")
    if readers := tally.readership.summary:
        sentences.append(f"The language model {readers}.")
    if encoder_stood_in:
        sentences.append("It reads in the standard way until the encoder is ready.")
    return " ".join(sentences)
