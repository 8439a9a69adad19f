"""All that the Seeds page shows after an edit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sd2c_core import pipeline
from sd2c_core.analysis.examples import fair_sample, snippet
from sd2c_core.analysis.groups import cluster_counts, is_mostly_inferred
from sd2c_core.analysis.suggesting import words_to_add
from sd2c_core.analysis.words import top_words
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.settings import Settings
from sd2c_core.features.features import Features
from sd2c_core.models.run import Labelling, Run
from sd2c_core.seeds import diagnosing
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.sorting.deciding import INFERRED, SEED_WORD, UNSEEDED, Assignment

SAMPLES = 4


@dataclass(frozen=True)
class ClusterPreview:
    number: int
    count: dict[Any, Any]
    top_words: list[str]
    samples: dict[str, list[str]]
    """Drawn at random, not the best: they must show the mistakes too."""
    seeds: list[diagnosing.SeedReport]
    suggestions: list[str]
    flags: list[str]


@dataclass(frozen=True)
class Preview:
    result: Labelling
    clusters: list[ClusterPreview]
    summary: str
    problem: str

    @property
    def largest(self) -> int:
        return int(self.result.sizes.max())

    def members(self, cluster: int) -> Array:
        return np.flatnonzero(self.result.assignment.cluster == cluster)


def make_preview(
    features: Features, seeds: Seeds, settings: Settings, parent: Run | None = None
) -> Preview:
    problem = ""
    try:
        result = pipeline.preview(features, seeds, settings, parent)
    except SD2CError as error:
        result, problem = _nothing_sorted(features, seeds), str(error)
    assignment, texts = result.assignment, features.documents.texts
    counts, words = (
        cluster_counts(result),
        top_words(features, assignment.cluster, len(result.names), 8),
    )
    reports = diagnosing.seed_reports(features.documents.tokens, seeds, assignment)
    suggestions, flags = words_to_add(features, seeds, result, 5), _flags(result, counts)

    clusters = []
    for number, count in zip(counts.index, counts.to_dict("records"), strict=True):
        name, members = result.names[number], assignment.cluster == number
        kinds = (
            {"Seed word": SEED_WORD, "Inferred": INFERRED}
            if number < len(seeds)
            else {"": UNSEEDED}
        )
        drawn = {
            title: fair_sample(members & (assignment.basis == basis), SAMPLES)
            for title, basis in kinds.items()
        }
        samples = {
            title: [snippet(text, 170) for text in texts.take(at).to_pylist()]
            for title, at in drawn.items()
        }
        clusters.append(
            ClusterPreview(
                number,
                count,
                words[number],
                samples,
                reports.get(name, []),
                suggestions.get(name, []),
                flags.get(number, []),
            )
        )

    sorted_share = result.sizes[: len(seeds)].sum() / max(result.sizes.sum(), 1)
    summary = (
        f"{sorted_share:.0%} of the documents are in your clusters. "
        "This is a quick preview; training gives the final counts."
    )
    if len(features) < len(features.documents):
        summary += f" It is made on a sample of {len(features):,} texts."
    return Preview(result, clusters[: len(seeds)] if problem else clusters, summary, problem)


def _flags(result: Labelling, counts: pd.DataFrame) -> dict[int, list[str]]:
    flags: dict[int, list[str]] = {number: [] for number in range(len(result.seeds))}
    for number, count in zip(flags, counts.to_dict("records"), strict=False):
        if not count["documents"]:
            flags[number].append("No documents yet. Add a word that the texts use.")
        if is_mostly_inferred(count):
            flags[number].append(
                "Mostly inferred. If the samples are wrong, be stricter under Options."
            )
    for pair in diagnosing.hard_to_tell_apart(result.assignment):
        for own, other in (pair, pair[::-1]):
            flags[own].append(f'Hard to tell apart from "{result.names[other]}".')
    return flags


def _nothing_sorted(features: Features, seeds: Seeds) -> Labelling:
    size, documents = len(features), features.documents
    zeros, nowhere = np.zeros(size, int), np.zeros((size, len(seeds)), bool)
    assignment = Assignment(zeros + len(seeds), zeros - 1, zeros + np.nan, zeros, nowhere, nowhere)
    return Labelling(
        seeds,
        [*seeds.names, ""],
        assignment,
        documents.of_row[documents.of_row < size],
        documents.ids[:size],
    )
