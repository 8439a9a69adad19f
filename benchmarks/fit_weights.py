"""Fit the coefficients of the mention head on labelled feedback, and write them into the package.

The head is a logistic regression that gives the probability that a document mentions a cluster. Its
inputs, called *signals*, name no word, so one set of coefficients serves every collection. There is
one set for each kind of encoder. Other benchmarks get coefficients here that never saw their texts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import harness
import numpy as np
from labelled import load_collection, load_seeds, mark_true_themes
from sklearn.linear_model import LogisticRegression

from sd2c_core import pipeline
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.base.parsers import get_parser
from sd2c_core.base.settings import Settings
from sd2c_core.features.encoders import Knowledge
from sd2c_core.features.features import Features
from sd2c_core.features.sentence_encoder import ENGLISH_MODEL
from sd2c_core.mentions.detection import write_queries
from sd2c_core.mentions.head import Coefficients
from sd2c_core.mentions.signals import (
    BaseRates,
    PrototypeCosines,
    Prototypes,
    SoftMaximum,
    compute_signals,
)
from sd2c_core.models.run import Run
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.seeds.clusters import Seeds

ENCODERS: dict[Knowledge, str] = {"collection": "lsa", "words": "words", "sentences": ENGLISH_MODEL}
"""The encoder that stands for each kind: not pretrained, pretrained on words, or on sentences."""
MIN_THRESHOLDS = {"collection": 0.5, "words": 0.15, "sentences": 0.15}
"""Without pretrained vectors, probabilities under a half rank too poorly to add any mention."""
THRESHOLD_SHARES = {"collection": 1, "words": 0.8, "sentences": 1}
"""These scale the thresholds. With word vectors, documents without a seed score too low."""
L2_PENALTY = 2e-4
"""With half of this, F1 is the same, but counts follow the chance in EM's start more closely."""
THEME_SIZE_PRIOR = 10
"""This many rows are added to a theme's size, so that a tiny theme does not weigh too much."""
MAX_SHARED_TEXTS = 0.01
"""A set is held out too if it has this share of the texts that are being scored."""


@dataclass(frozen=True)
class MentionExamples:
    """MentionExamples are one collection's training data, flat over its (document, theme) pairs."""

    signals: dict[str, np.ndarray]
    targets: np.ndarray
    """The share of the document's rows that have the theme; rows with one text can disagree."""
    sample_weights: np.ndarray
    """They sum to 1. Small themes weigh more, since each theme counts alike in macro-F1."""


@cache
def build_examples(
    data: Path, name: str, encoder: str, vector_cache: ArrayCache
) -> MentionExamples:
    """Assign a collection's documents, and pair the head's signals with the true themes."""
    table, features = load_collection(data, name)
    seeds, settings = load_seeds(data, name), Settings(encoder=encoder)
    task = ClusteringTask(features, seeds, settings, cache=vector_cache)
    run = pipeline.assign(task)
    encoded = task.encode_for_mentions()
    scores = run.model.score_clusters(run.embeddings[: len(features)])
    sample = pipeline.build_assigned_sample(task, scores, run.assignment[: len(features)])
    signal_input = sample.signal_input
    prototypes = Prototypes.fit(signal_input, encoded.encoder.encode(write_queries(seeds)))
    cosines = PrototypeCosines(signal_input, prototypes)
    signals = compute_signals(cosines, BaseRates.fit(signal_input), SoftMaximum())

    shape = signal_input.has_seed.shape  # This is (documents, themes).
    has_document = features.sample_document_of_row >= 0
    documents = features.sample_document_of_row[has_document]
    rows_with_theme = np.zeros(shape)
    np.add.at(rows_with_theme, documents, mark_true_themes(table["label"], seeds)[has_document])
    theme_weights = (rows_with_theme.sum(axis=0) + THEME_SIZE_PRIOR) ** -0.5
    sample_weights = np.broadcast_to(theme_weights, shape)
    return MentionExamples(
        signals={key: np.broadcast_to(values, shape).ravel() for key, values in signals.items()},
        targets=(rows_with_theme / np.bincount(documents)[:, None]).ravel(),
        sample_weights=sample_weights.ravel() / sample_weights.sum(),
    )


def fit_coefficients(sets: Sequence[MentionExamples], knowledge: Knowledge) -> Coefficients:
    """Fit one logistic regression to several collections, each of which weighs the same."""
    inputs = np.concatenate([np.column_stack(list(part.signals.values())) for part in sets])
    targets = np.concatenate([part.targets for part in sets])
    sample_weights = np.concatenate([part.sample_weights for part in sets]) / len(sets)

    # The targets are shares, so each example goes in twice: as a weighted yes and a weighted no.
    weights = np.r_[sample_weights * targets, sample_weights * (1 - targets)]
    classes = np.repeat([1, 0], len(targets))
    is_used = weights > 0
    # One of the signals is a constant, which serves as the intercept.
    regression = LogisticRegression(C=1 / L2_PENALTY, fit_intercept=False, solver="newton-cholesky")
    regression.fit(np.r_[inputs, inputs][is_used], classes[is_used], weights[is_used])
    by_signal = dict(zip(sets[0].signals, regression.coef_[0].round(4).tolist(), strict=True))
    return Coefficients(
        by_signal,
        MIN_THRESHOLDS[knowledge],
        THRESHOLD_SHARES[knowledge],
        labels_raise_threshold=False,
    )


@cache
def fit_held_out_coefficients(
    data: Path, name: str, knowledge: Knowledge, vector_cache: ArrayCache
) -> Coefficients:
    """Fit coefficients on the feedback sets that hold next to none of this collection's texts."""

    def load_ids(set_name: str) -> np.ndarray:
        _, features = load_collection(data, set_name)
        return features.documents.ids

    other_sets = [
        build_examples(data, other, ENCODERS[knowledge], vector_cache)
        for other in harness.FEEDBACK_SETS
        if other != name and np.isin(load_ids(name), load_ids(other)).mean() < MAX_SHARED_TEXTS
    ]
    return fit_coefficients(other_sets, knowledge)


def train_held_out(
    data: Path,
    name: str,
    vector_cache: ArrayCache,
    features: Features,
    seeds: Seeds,
    settings: Settings,
) -> Run:
    """Train a run on the set `name`, with held-out coefficients in place of the shipped ones."""
    task = ClusteringTask(features, seeds, settings, cache=vector_cache)
    run = pipeline.assign(task)
    knowledge = run.model.encoder.knowledge if run.model.encoder else "collection"
    coefficients = fit_held_out_coefficients(data, name, knowledge, vector_cache)
    return pipeline.add_hierarchy(pipeline.find_mentions(run, task, coefficients), task)


def main() -> None:
    """Fit the coefficients of each kind of encoder, and overwrite the package's weights.json."""
    arguments = harness.make_parser(__doc__, harness.FEEDBACK_SETS).parse_args()
    data, vector_cache = arguments.data, harness.open_vector_cache(arguments)
    coefficients = {}
    for knowledge, encoder in ENCODERS.items():
        sets = [build_examples(data, name, encoder, vector_cache) for name in arguments.sets]
        coefficients[knowledge] = fit_coefficients(sets, knowledge)
    content = get_parser(dict[Knowledge, Coefficients]).dump_json(coefficients, indent=2)
    (harness.CHECKOUT / "sd2c_core/mentions/weights.json").write_bytes(content + b"\n")
    print(content.decode())


if __name__ == "__main__":
    main()
