"""Measure false alarms in the comparison of groups, and the tone of mentions against the coders'.

A set with a `theme_sentiment` column is scored for tone: whether a document speaks well or badly of
a theme that it mentions. In any other set, the `service` column is shuffled, so that every
difference which a crosstab marks as significant is a false alarm.
"""

from functools import partial
from pathlib import Path

import harness
import numpy as np
import pandas as pd
from harness import Figures
from labelled import load_collection, load_seeds

from sd2c_core import pipeline
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.base.progress import ignore_progress
from sd2c_core.base.settings import Settings
from sd2c_core.counting.groups import group_into_segments
from sd2c_core.counting.tally import Tally
from sd2c_core.features.features import Features
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.findings.tone import UNCLEAR, MentionPassages
from sd2c_core.models.run import Run
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.reading import Column

N_SHUFFLES = 200
SIGN_BY_TONE = {"positive": 1, "negative": -1}


def measure_false_alarms(run: Run, column: pd.Series) -> float:
    """Return the percentage of shuffles of `column` whose crosstab of mentions marks any cell."""
    tally = Tally.from_clustering(run, by_mentions=True)
    groups = group_into_segments(Column.from_cells(column))
    rng = np.random.default_rng(0)
    has_mark = []
    for _ in range(N_SHUFFLES):
        shuffled_groups = groups[rng.permutation(len(groups))].reset_index(drop=True)
        has_mark.append(Crosstab.from_tally(tally, "", shuffled_groups).marks.any())
    return 100 * float(np.mean(has_mark))


def read_true_tones(run: Run, table: pd.DataFrame) -> np.ndarray:
    """Return the coders' (documents, clusters) tones: 1 or -1, and 0 where they gave neither."""
    signs = np.zeros(run.assignment.mentions.shape, int)
    for document, themes, tones in zip(
        run.document_of_row, table["label"], table["theme_sentiment"], strict=True
    ):
        for theme, tone in zip(themes.split(";"), tones.split(";"), strict=True):
            if document >= 0 and tone in SIGN_BY_TONE:
                signs[document, run.seeds.names.index(theme)] = SIGN_BY_TONE[tone]
    return signs


def measure_tone(run: Run, table: pd.DataFrame, features: Features, cache: ArrayCache) -> Figures:
    """Score the tone of every true mention that the coders called positive or negative.

    For accuracy, a tone that SD2C would call unclear counts as its nearer side.
    """
    all_signs = read_true_tones(run, table)
    has_tone = all_signs != 0
    passages = MentionPassages.from_clustering(features.documents, run, has_tone)
    # Each of these four has one value for each true mention with a tone.
    true_signs = all_signs[has_tone]
    log_odds = passages.compute_log_odds(cache, device="auto", on_progress=ignore_progress)
    tones = passages.assign_tones(run, log_odds)[has_tone]
    is_found = run.assignment.mentions[has_tone]

    def score_balanced_accuracy(is_scored: np.ndarray) -> float:
        recalls = [
            np.mean(np.sign(log_odds[is_scored & (true_signs == sign)]) == sign)
            for sign in SIGN_BY_TONE.values()
        ]
        return 100 * float(np.mean(recalls))

    return {
        "Tone: balanced accuracy": score_balanced_accuracy(np.ones_like(is_found)),
        "on those that SD2C found": score_balanced_accuracy(is_found),
        "Unclear, of those": 100 * float((tones[is_found] == UNCLEAR).mean()),
    }


def measure_collection(data: Path, cache: ArrayCache, name: str) -> Figures:
    """Train a run on one set, and return its figures for tone or for false alarms."""
    table, features = load_collection(data, name)
    run = pipeline.train(ClusteringTask(features, load_seeds(data, name), Settings()))
    if "theme_sentiment" in table:
        return measure_tone(run, table, features, cache)
    return {"Shuffled tables with any mark": measure_false_alarms(run, table["service"])}


def main() -> None:
    """Print one table, with a column for each set."""
    default_sets = ("patients", "nhs2", "laptops", "hotels")
    arguments = harness.make_parser(__doc__, default_sets).parse_args()
    journal = harness.Journal(arguments, "findings")
    cache = harness.open_vector_cache(arguments)
    rows = [
        journal.measure_once(partial(measure_collection, arguments.data, cache, name), set=name)
        for name in arguments.sets
    ]
    harness.print_table("Findings, %", pd.DataFrame(rows).set_index("set").T)


if __name__ == "__main__":
    main()
