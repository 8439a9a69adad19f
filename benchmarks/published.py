"""The paper's variants and baselines, and its claims. Hours on a CPU; it resumes mid-run."""

import time
from functools import partial
from pathlib import Path
from typing import Any

import harness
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
ON_EVERY_SET = ("nn", "km", "doc-c", "guided")
SHORT = {"pretrain_epochs": 5, "epochs": 10}


def seeds_by_kind(data: Path, name: str, kind: str) -> Seeds:
    if not kind.isdigit():
        return seeds_of(data, name, kind)
    table = pd.read_parquet(data / f"{name}.parquet")
    return simulated_seeds(table["text"].tolist(), table["label"].tolist(), int(kind))


def measure(
    data: Path, cache: ArrayCache, name: str, seeds: str, changes: dict[str, Any]
) -> dict[str, float]:
    table, features = load(data, name)
    settings = Settings(other=0, window=50 if name == "20news" else 10).changed(changes)
    tuning: list[float] = []

    def clock(progress: Progress) -> None:
        if progress.stage.startswith("Fine-tuning"):
            tuning.append(time.process_time())

    run = pipeline.train(features, seeds_by_kind(data, name, seeds), settings, None, cache, clock)
    per_epoch = (
        {"cpu_seconds_per_epoch": (tuning[-1] - tuning[0]) / (len(tuning) - 1)}
        if tuning[1:]
        else {}
    )
    return score(table["label"].tolist(), run.row_clusters) | per_epoch


def agreement_with_authors(data: Path, name: str) -> dict[str, float]:
    stems = Stemmer.Stemmer("porter").stemWords
    ours, theirs = seeds_by_kind(data, name, "3"), seeds_of(data, name, "paper")
    found = [word in stems(ours[c.name].words) for c in theirs.clusters for word in stems(c.words)]
    return {"% of the authors' words": 100 * sum(found) / len(found)}


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--everything", action="store_true", help="every method on all four sets")
    parser.add_argument("--parts", nargs="+", default=["short", *PAPER_SETS])
    arguments = parser.parse_args()
    data, journal = arguments.data, harness.Journal(arguments.results, "published")
    cache = ArrayCache(arguments.results / "cache")

    def once(name: str, seeds: str, **changes: Any) -> dict[str, Any]:
        return journal.once(
            partial(measure, data, cache, name, seeds, changes),
            set=name,
            seeds=seeds,
            changes=changes,
        )

    full = [
        {**once(name, "paper", method=method, random_state=run), "method": method}
        for name in arguments.parts
        if name in PAPER_SETS
        for method in (METHODS if name == "reuters" or arguments.everything else ON_EVERY_SET)
        for run in range(arguments.runs)
    ]
    for measured in ("ACC", "ARI", "cpu_seconds_per_epoch") if full else ():
        harness.print_table(
            f"{measured}, 50 + 200 epochs", harness.by_set(full, "method", measured)
        )
    if "short" not in arguments.parts:
        return
    short = [
        {**once("reuters", seeds, method="doc-c", **SHORT, **changes), "variant": variant}
        for variant, seeds, changes in [
            *((f"{number} simulated", str(number), {}) for number in (1, 2, 3, 5)),
            ("descriptive", "typed", {}),
            ("3 simulated, smooth mask", "3", {"mask": "smooth"}),
            ("3 simulated, FastText", "3", {"encoder": "fasttext"}),
        ]
    ]
    harness.print_table("ACC of doc-c, 5 + 10 epochs", harness.by_set(short, "variant", "ACC"))
    overlap = {name: agreement_with_authors(data, name) for name in ("20news", "reuters")}
    harness.print_table("The rule for simulated seeds", pd.DataFrame(overlap))


if __name__ == "__main__":
    main()
