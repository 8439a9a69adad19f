"""Test the claims of the SD2C paper, by running its methods and baselines on its collections.

Each row of the tables is a method, or a variant of doc-c, which the paper found best. At the
paper's schedule this takes days on a CPU. It resumes, even in the middle of a run, and --schedule
shortens it. ACC is the accuracy under the best one-to-one matching of clusters to classes.
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pandas as pd
import Stemmer
import torch
from harness import Figures
from labelled import load_collection, load_seeds
from scipy.stats import ttest_ind

from sd2c_core import pipeline
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.base.progress import Progress
from sd2c_core.base.settings import METHODS, Settings
from sd2c_core.evaluation.scores import score_clusters
from sd2c_core.evaluation.simulated_seeds import derive_seeds_from_labels
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.seeds.clusters import Seeds

Plan = dict[str, Any]
"""What one run changes: settings by name, and under "seeds" the kind of seeds."""

PAPER_SETS = ("reuters", "agnews", "dbpedia", "20news")
CURVE_EPOCHS = (1, 5, 10, 25, 50, 100, 150, 200)
"""The epochs of fine-tuning after which a run is scored on the way."""
SIGNIFICANCE = 0.01
VARIANTS: dict[str, Plan] = {
    "pretrained": {"epochs": 0},
    **{
        f"{pretrain_epochs}+{epochs}": {"pretrain_epochs": pretrain_epochs, "epochs": epochs}
        for pretrain_epochs, epochs in ((1, 1), (3, 3), (5, 10), (20, 50))
    },
    "held": {"hold_centres": True},
    "smooth": {"mask": "smooth"},
    "fasttext": {"encoder": "fasttext"},
    "descriptive": {"seeds": "typed"},
    **{f"simulated-{n_seeds}": {"seeds": str(n_seeds)} for n_seeds in (1, 2, 3, 5)},
}
"""Each is a change to doc-c."""


@cache
def load_or_simulate_seeds(data: Path, name: str, kind: str) -> Seeds:
    """Read a kind of seed file or, if `kind` is a number, derive that many a class from labels."""
    if not kind.isdigit():
        return load_seeds(data, name, kind)
    table = pd.read_parquet(data / f"{name}.parquet")
    return derive_seeds_from_labels(table["text"].tolist(), table["label"].tolist(), int(kind))


def measure_run(data: Path, checkpoints: ArrayCache, name: str, plan: Plan) -> dict[str, Any]:
    """Train one run, and return its final scores and two curves over the epochs of fine-tuning.

    "ACC by epoch" is the first curve. "Unsplit by epoch" is the percentage of the largest class
    that stays in one cluster, which falls when k-means splits that class. "CPU seconds" leaves out
    what was cached, such as word vectors and the part before a resumption, and includes any runs
    that went on at the same time.
    """
    table, features = load_collection(data, name)
    seeds = load_or_simulate_seeds(data, name, plan["seeds"])
    changes = {key: value for key, value in plan.items() if key != "seeds"}
    # The paper gives word2vec a wider window on the long texts of 20news.
    settings = Settings(other=0, window=50 if name == "20news" else 10).apply_changes(changes)
    labels = table["label"].tolist()
    in_largest_class = (table["label"] == table["label"].mode()[0]).to_numpy()
    acc_by_epoch, unsplit_by_epoch = {}, {}

    def score_epoch(progress: Progress) -> None:
        epoch = progress.done - settings.pretrain_epochs
        if progress.nearest_centres and epoch in CURVE_EPOCHS and not settings.is_guided:
            clusters = np.array(progress.nearest_centres())[features.sample_document_of_row]
            acc_by_epoch[epoch] = score_clusters(labels, clusters.astype(str))["ACC"]
            largest_part = np.bincount(clusters[in_largest_class]).max()
            unsplit_by_epoch[epoch] = 100 * largest_part / in_largest_class.sum()

    started = time.process_time()
    run = pipeline.train(
        ClusteringTask(features, seeds, settings, cache=checkpoints, on_progress=score_epoch),
        with_mentions=False,
    )
    cpu_seconds = time.process_time() - started
    curves = {"ACC by epoch": acc_by_epoch, "Unsplit by epoch": unsplit_by_epoch}
    return {**score_clusters(labels, run.row_clusters), "CPU seconds": cpu_seconds, **curves}


def measure_agreement_with_authors(data: Path, name: str) -> Figures:
    """Return the percentage of the authors' seeds that our rule for simulated seeds also picks."""
    stem = Stemmer.Stemmer("porter").stemWords
    our_seeds = load_or_simulate_seeds(data, name, kind="3")
    is_picked = [
        word in stem(our_seeds[cluster.name].words)
        for cluster in load_seeds(data, name, kind="paper").clusters
        for word in stem(cluster.words)
    ]
    return {"% of the authors' words": 100 * sum(is_picked) / len(is_picked)}


def print_runs(runs: list[dict[str, Any]]) -> None:
    """Print a table for each score, and one for each curve that any run has."""
    # JSON turns the epochs of a new run into strings, as those read from the journal are.
    table = pd.DataFrame(json.loads(json.dumps(runs)))
    for score in ("ACC", "ARI", "macro-F1", "by name", "CPU seconds"):
        cells = table.pivot_table(score, index="row", columns="set", aggfunc=list, sort=False)
        title = (
            f"{score}: mean ± deviation of {table['run'].nunique()} runs; "
            f"* differs from doc-c by a t-test at {SIGNIFICANCE}"
        )
        harness.print_table(title, _summarise_cells(cells))
    titles = {
        "ACC by epoch": "ACC by epoch",
        "Unsplit by epoch": "The largest class's largest part, %, by epoch",
    }
    for column, title in titles.items():
        row_names = table["set"] + ", " + table["row"]
        curves = pd.DataFrame(table[column].tolist(), index=row_names).dropna()
        if not curves.empty:
            harness.print_table(title, curves.groupby(level=0, sort=False).mean())


def _summarise_cells(cells: pd.DataFrame) -> pd.DataFrame:
    """Write each cell's list of scores as "mean ± deviation", and add a column of means."""

    def summarise(scores: list[float], name: str) -> str:
        if len(scores) < 2:
            return f"{scores[0]:.1f}"
        differs = (
            "doc-c" in cells.index and ttest_ind(scores, cells[name]["doc-c"]).pvalue < SIGNIFICANCE
        )
        return f"{np.mean(scores):.1f} ± {np.std(scores, ddof=1):.1f}{'*' if differs else ''}"

    summaries = {name: cells[name].map(partial(summarise, name=name)) for name in cells}
    return pd.DataFrame(summaries).assign(Mean=cells.map(np.mean).mean(axis=1))


def _use_own_cuda_stream() -> None:
    """Give this thread its own stream: one training fills only part of a GPU, so several fit."""
    if torch.cuda.is_available():
        torch.cuda.set_stream(torch.cuda.Stream())


def main() -> None:
    """Run every chosen method and variant on every set, and print the tables."""
    parser = harness.make_parser(__doc__, PAPER_SETS)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--together", type=int, default=1, help="runs at one time")
    parser.add_argument("--precision", default="auto", choices=("auto", "float32", "bfloat16"))
    parser.add_argument("--methods", nargs="*", default=METHODS, choices=METHODS)
    parser.add_argument("--variants", nargs="*", default=[], choices=VARIANTS)
    parser.add_argument(
        "--seeds", default="paper", help="a kind in seeds/, or a number to simulate"
    )
    parser.add_argument(
        "--schedule",
        nargs=2,
        type=int,
        metavar=("PRETRAIN", "EPOCHS"),
        help="the epochs of pretraining and of fine-tuning for every row, in place of the paper's "
        "50 and 200; a variant that tests a number of epochs keeps that number",
    )
    arguments = parser.parse_args()
    if arguments.schedule and min(arguments.schedule) < 0:
        parser.error("--schedule takes numbers of epochs, which cannot be negative.")
    data, journal = arguments.data, harness.Journal(arguments, "published")
    checkpoints = ArrayCache(journal.folder / "cache")

    shared_plan: Plan = {"seeds": arguments.seeds, "precision": arguments.precision}
    if arguments.schedule:
        pretrain_epochs, epochs = arguments.schedule
        shared_plan |= {"pretrain_epochs": pretrain_epochs, "epochs": epochs}
        print(f"The schedule is {pretrain_epochs} + {epochs} epochs.")
    plans = {method: {"method": method} for method in arguments.methods}
    plans |= {variant: {"method": "doc-c", **VARIANTS[variant]} for variant in arguments.variants}

    def measure_once(name: str, plan: Plan) -> dict[str, Any]:
        measure = partial(measure_run, data, checkpoints, name, plan)
        return journal.measure_once(measure, set=name, plan=plan)

    runs = []
    with ThreadPoolExecutor(arguments.together, initializer=_use_own_cuda_stream) as pool:
        for name in arguments.sets:
            for row, plan in plans.items():
                # This quick run caches the word vectors, which parallel runs would each train.
                if plan["method"] not in ("guided", "stm"):
                    quick_plan = {"method": "nn", "encoder": plan.get("encoder", "auto")}
                    measure_once(name, {"seeds": arguments.seeds, **quick_plan})
                run_plans = [
                    {**shared_plan, **plan, "random_state": run} for run in range(arguments.runs)
                ]
                for run, figures in enumerate(pool.map(partial(measure_once, name), run_plans)):
                    runs.append({**figures, "row": row, "run": run})
    print_runs(runs)
    if "simulated-3" in plans:
        agreement = {name: measure_agreement_with_authors(data, name) for name in arguments.sets}
        harness.print_table("The rule for simulated seeds", pd.DataFrame(agreement))


if __name__ == "__main__":
    main()
