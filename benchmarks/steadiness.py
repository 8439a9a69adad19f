"""Measure how far results move with the random state, with fewer rows, and on training again.

Every training has the defaults. In feedback a figure is the worst change of a count of mentions,
and where each text has one topic it is the spread of the accuracy.
"""

from functools import partial
from pathlib import Path

import harness
import numpy as np
import pandas as pd
from harness import Figures
from labelled import load_collection, load_seeds, score_accuracy

from sd2c_core import pipeline
from sd2c_core.base.settings import Settings, TextSettings
from sd2c_core.counting.tally import Tally
from sd2c_core.features.features import Features
from sd2c_core.models.run import Run
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.reading.corpus import Corpus, CorpusView
from sd2c_core.seeds.clusters import Seeds

FEEDBACK_ROWS = 1500
MIN_COUNT = 50
"""Smaller counts are passed over, since a few documents are a large share of them."""
RANDOM_STATES = range(4)
REMOVED_SHARE = 0.05
REMOVAL_DRAWS = range(11, 14)


def count_mentions(
    features: Features, seeds: Seeds, random_state: int, previous: Run | None = None
) -> np.ndarray:
    """Train, and return the (2, clusters) rows that mention each cluster, and that hold a seed."""
    settings = Settings(random_state=random_state)
    run = pipeline.train(ClusteringTask(features, seeds, settings, previous))
    count_rows = Tally.from_clustering(run).count_rows
    return np.array([count_rows(run.assignment.mentions), count_rows(run.assignment.has_seed)])


def measure_counts(data: Path, name: str) -> Figures:
    """Return the worst spread of a count over the states, and the worst move of its share."""
    table, features = load_collection(data, name, FEEDBACK_ROWS)
    seeds = load_seeds(data, name)
    by_state = np.array([count_mentions(features, seeds, state) for state in RANDOM_STATES])
    is_large = by_state[:, 0].max(axis=0) >= MIN_COUNT
    mentions = by_state[:, 0, is_large]
    shares = by_state[0][:, is_large] / len(table)

    moves = []
    for draw in REMOVAL_DRAWS:
        fewer = table.drop(table.sample(frac=REMOVED_SHARE, random_state=draw).index)
        corpus = Corpus.from_table(fewer.reset_index(drop=True), CorpusView(("text",)))
        counts = count_mentions(pipeline.prepare(corpus, TextSettings()), seeds, RANDOM_STATES[0])
        moves.append(np.abs(counts[:, is_large] / len(fewer) - shares) / np.maximum(shares, 1e-9))
    mention_move, keyword_move = np.max(moves, axis=(0, 2))

    previous = pipeline.train(ClusteringTask(features, seeds, Settings()))
    again = count_mentions(features, seeds, RANDOM_STATES[0], previous)[0, is_large]
    return {
        "Widest spread of a count": 100 * (np.ptp(mentions, axis=0) / mentions.mean(axis=0)).max(),
        "Largest move of a share": 100 * mention_move,
        "The same, for keywords": 100 * keyword_move,
        "Largest change on training again": 100 * np.abs(again / mentions[0] - 1).max(),
    }


def measure_accuracy(data: Path, name: str) -> Figures:
    """Return the mean accuracy over the states, with every class seeded, and its spread."""
    table, features = load_collection(data, name)
    seeds = load_seeds(data, name)
    accuracies = []
    for state in RANDOM_STATES:
        task = ClusteringTask(features, seeds, Settings(random_state=state))
        accuracies.append(score_accuracy(pipeline.train(task, with_mentions=False), table["label"]))
    return {"Mean accuracy": float(np.mean(accuracies)), "Spread": float(np.ptp(accuracies))}


def main() -> None:
    """Print the table of counts in feedback, and then that of accuracy."""
    parser = harness.make_parser(__doc__)
    parser.add_argument(
        "--feedback", nargs="*", default=list(harness.FEEDBACK_SETS), metavar="NAME"
    )
    arguments = parser.parse_args()
    journal = harness.Journal(arguments, "steadiness")
    for title, measure, names in (
        (f"Mentions in the first {FEEDBACK_ROWS:,} rows, %", measure_counts, arguments.feedback),
        ("Accuracy with --other auto, %", measure_accuracy, arguments.sets),
    ):
        columns = {
            name: journal.measure_once(partial(measure, arguments.data, name), part=title, set=name)
            for name in names
        }
        if columns:
            harness.print_table(title, pd.DataFrame(columns).drop(["part", "set"]).astype(float))


if __name__ == "__main__":
    main()
