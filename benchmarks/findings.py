"""Measure false alarms in the comparison of groups.

The `service` column of each set is shuffled, so that every difference which a crosstab marks as
significant is a false alarm.
"""

from functools import partial
from pathlib import Path

import harness
import numpy as np
import pandas as pd
from harness import Figures
from labelled import load_collection, load_seeds

from sd2c_core import pipeline
from sd2c_core.base.settings import Settings
from sd2c_core.counting.groups import group_into_segments
from sd2c_core.counting.tally import Tally
from sd2c_core.findings.crosstabs import Crosstab
from sd2c_core.models.run import Run
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.reading import Column

N_SHUFFLES = 200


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


def measure_collection(data: Path, name: str) -> Figures:
    """Train a run on one set, and return its share of false alarms."""
    table, features = load_collection(data, name)
    run = pipeline.train(ClusteringTask(features, load_seeds(data, name), Settings()))
    return {"Shuffled tables with any mark": measure_false_alarms(run, table["service"])}


def main() -> None:
    """Print one table, with a column for each set."""
    default_sets = ("patients", "nhs2")
    arguments = harness.make_parser(__doc__, default_sets).parse_args()
    journal = harness.Journal(arguments, "findings")
    rows = [
        journal.measure_once(partial(measure_collection, arguments.data, name), set=name)
        for name in arguments.sets
    ]
    harness.print_table("Findings, %", pd.DataFrame(rows).set_index("set").T)


if __name__ == "__main__":
    main()
