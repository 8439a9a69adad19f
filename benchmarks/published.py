"""The paper's variants and baselines, and its claims. Hours on a CPU; it resumes mid-run."""

import json
import statistics
import time
from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pandas as pd
import Stemmer
from labelled import load, seeds_of

from sd2c_core import pipeline
from sd2c_core.analysis.scores import score
from sd2c_core.analysis.simulated import simulated_seeds
from sd2c_core.base.caching import ArrayCache
from sd2c_core.base.progress import Progress
from sd2c_core.base.settings import METHODS, Settings
from sd2c_core.seeds.clusters import Seeds

PAPER_SETS = ("reuters", "agnews", "dbpedia", "20news")
CURVE_EPOCHS = (1, 5, 10, 25, 50, 100, 150, 200)
SHORT = {"pretrain_epochs": 5, "epochs": 10}
VARIANTS = [
    *((f"{number} simulated", str(number), {}) for number in (1, 2, 3, 5)),
    ("descriptive", "typed", {}),
    ("3 simulated, smooth mask", "3", {"mask": "smooth"}),
    ("3 simulated, FastText", "3", {"encoder": "fasttext"}),
]


def seeds_by_kind(data: Path, name: str, kind: str) -> Seeds:
    if not kind.isdigit():
        return seeds_of(data, name, kind)
    table = pd.read_parquet(data / f"{name}.parquet")
    return simulated_seeds(table["text"].tolist(), table["label"].tolist(), int(kind))


def measure(
    data: Path, cache: ArrayCache, name: str, seeds: str, changes: dict[str, Any]
) -> dict[str, Any]:
    table, features = load(data, name)
    settings = Settings(other=0, window=50 if name == "20news" else 10).changed(changes)
    labels, seconds, curve = table["label"].tolist(), [], {}
    resumed = time.process_time()

    def watch(progress: Progress) -> None:
        nonlocal resumed
        if progress.nearest_centres:
            seconds.append(time.process_time() - resumed)
            if (epoch := progress.done - settings.pretrain_epochs) in CURVE_EPOCHS:
                nearest = np.array(progress.nearest_centres())[features.sampled_rows]
                curve[epoch] = score(labels, nearest.astype(str))["ACC"]
        resumed = time.process_time()

    run = pipeline.sort(features, seeds_by_kind(data, name, seeds), settings, None, cache, watch)
    per_epoch = {"cpu_seconds_per_epoch": statistics.median(seconds)} if seconds else {}
    return {**score(labels, run.row_clusters), **per_epoch, "curve": curve}


def agreement_with_authors(data: Path, name: str) -> dict[str, float]:
    stems = Stemmer.Stemmer("porter").stemWords
    ours, theirs = seeds_by_kind(data, name, "3"), seeds_of(data, name, "paper")
    found = [word in stems(ours[c.name].words) for c in theirs.clusters for word in stems(c.words)]
    return {"% of the authors' words": 100 * sum(found) / len(found)}


def print_runs(rows: list[dict[str, Any]]) -> None:
    def spread(values: pd.Series) -> str:
        deviation = f" ± {values.std():.1f}" if len(values) > 1 else ""
        return f"{values.mean():.1f}{deviation} ({len(values)})"

    table = pd.DataFrame(rows)
    for measured in table.columns.intersection(["ACC", "ARI", "cpu_seconds_per_epoch"]):
        cells = table.dropna(subset=measured).pivot_table(
            measured, "method", "set", spread, sort=False
        )
        harness.print_table(f"{measured}, 50 + 200 epochs: mean ± deviation (runs)", cells)
    curves = {
        f"{row['set']}, {row['method']}, {row['changes']['random_state']}": row["curve"]
        for row in json.loads(json.dumps(rows))
        if row["curve"] and row["method"] != "guided"
    }
    harness.print_table("ACC by epoch of fine-tuning", pd.DataFrame(curves).T)


def main() -> None:
    parser = harness.parser(__doc__, PAPER_SETS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--methods", nargs="*", default=METHODS, choices=METHODS)
    parser.add_argument(
        "--seeds", default="paper", help="a kind in seeds/, or a number to simulate"
    )
    parser.add_argument("--short", action="store_true", help="the seeds, mask and encoder, briefly")
    arguments = parser.parse_args()
    data, journal = arguments.data, harness.Journal(arguments, "published")
    cache = ArrayCache(journal.folder / "cache")

    def once(name: str, seeds: str, **changes: Any) -> dict[str, Any]:
        task = partial(measure, data, cache, name, seeds, changes)
        return journal.once(task, set=name, seeds=seeds, changes=changes)

    if full := [
        {**once(name, arguments.seeds, method=method, random_state=run), "method": method}
        for run in range(arguments.runs)
        for name in arguments.sets
        for method in arguments.methods
    ]:
        print_runs(full)
    if arguments.short:
        short = [
            {**once(name, seeds, method="doc-c", **SHORT, **changes), "variant": variant}
            for name in arguments.sets
            for variant, seeds, changes in VARIANTS
        ]
        harness.print_table("ACC of doc-c, 5 + 10 epochs", harness.by_set(short, "variant", "ACC"))
        overlap = {name: agreement_with_authors(data, name) for name in arguments.sets}
        harness.print_table("The rule for simulated seeds", pd.DataFrame(overlap))


if __name__ == "__main__":
    main()
