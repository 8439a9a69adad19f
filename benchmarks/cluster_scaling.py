"""Measure how the cost of a seed edit grows when there are ten times as many clusters.

The documents stay the same. The clusters are the first of a set's typed ones, and beyond those they
are made up, each from three words of middling frequency. Costs are processor seconds on one thread,
as the median over several edits, with the two sizes taking turns.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

import harness
import numpy as np
import pandas as pd
from labelled import load_collection, load_seeds
from streamlit.testing.v1 import AppTest
from threadpoolctl import threadpool_limits

from sd2c_core import pipeline
from sd2c_core.features import Features
from sd2c_core.models import Run
from sd2c_core.reading import Corpus, CorpusView
from sd2c_core.seeds import Seeds
from sd2c_core.workspace import JobQueue, Study, Workspace, list_studies

FACTOR = 10
WORDS_PER_CLUSTER = 3
N_COMMONEST_WORDS = 100
"""These would be too common as seeds."""

Steps = dict[str, Callable[[], object]]


def list_spare_words(features: Features, n_words: int) -> list[str]:
    """Return words of middling frequency, in a fixed random order."""
    commonest_first = np.argsort(-features.document_frequency, kind="stable")
    words = [features.spellings[term] for term in commonest_first[N_COMMONEST_WORDS:]]
    plain_words = [word for word in words if word.isalpha()][:n_words]
    return np.random.default_rng(0).permutation(plain_words).tolist()


def resize_seeds(typed: Seeds, n_clusters: int, spare_words: list[str]) -> Seeds:
    """Return the first `n_clusters` typed clusters, with made-up ones if those are too few."""
    words = {cluster.name: cluster.words for cluster in typed.clusters[:n_clusters]}
    for index in range(n_clusters - len(words)):
        first = WORDS_PER_CLUSTER * index
        words[f"Made up {index}"] = tuple(spare_words[first : first + WORDS_PER_CLUSTER])
    return Seeds.from_dict(words)


def train(study: Study) -> Run:
    """Train on a study's seeds, starting from its previous run if it has one."""
    features = study.load_features()
    return pipeline.train(
        pipeline.ClusteringTask(features, study.seeds, study.settings, study.previous_run)
    )


def prepare_steps(folder: Path, corpus: Corpus, seeds: Seeds) -> tuple[Study, Steps]:
    """Return a trained study in a new workspace, and the steps that follow an edit, by name."""
    (study,) = list_studies(Workspace.open(folder).add_collection("scaling", corpus, seeds))
    study.collection.add_run(replace(train(study).attach_view(corpus.view), seed_set=study.id))
    page = AppTest.from_file(str(harness.CHECKOUT / "app.py"), default_timeout=600)
    page.switch_page("pages/seeds.py")

    def run_page() -> None:
        with (
            mock.patch.dict(os.environ, SD2C_WORKSPACE=str(folder)),
            mock.patch.multiple(JobQueue, ensure_worker=mock.DEFAULT, spawn_process=mock.DEFAULT),
        ):
            page.run()
        assert not page.exception and not page.error

    run_page()
    return study, {
        "seed reports": lambda: study.count_seed_words(study.inputs),
        "preview": study.make_preview,
        "Seeds page, after an edit": run_page,
        "Seeds page, rerun": run_page,
        "training": partial(train, study),
    }


def measure_sizes(
    data: Path, name: str, n_rows: int, n_clusters: int, n_edits: int
) -> dict[str, object]:
    """Return each step's median seconds with `n_clusters`, and with ten times as many."""
    table, features = load_collection(data, name, n_rows)
    corpus, sizes = Corpus.from_table(table, CorpusView(("text",))), (1, FACTOR)
    words = list_spare_words(features, n_edits + WORDS_PER_CLUSTER * FACTOR * n_clusters)
    seconds: dict[str, dict[int, list[float]]] = {}
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        prepared = {
            size: prepare_steps(
                Path(scratch, str(size)),
                corpus,
                resize_seeds(load_seeds(data, name), size * n_clusters, words[n_edits:]),
            )
            for size in sizes
        }
        for word in words[:n_edits]:
            for size, (study, steps) in prepared.items():
                study.add_word(study.seeds.clusters[0].key, word)
                for title, step in steps.items():
                    started = time.process_time()
                    step()
                    spent = time.process_time() - started
                    seconds.setdefault(title, {}).setdefault(size, []).append(spent)
    medians = {
        title: [statistics.median(by_size[size]) for size in sizes]
        for title, by_size in seconds.items()
    }
    return {"seconds": medians}


def main() -> None:
    """Print, for each set and size, the cost of each step and its ratio."""
    parser = harness.make_parser(__doc__, ("stackoverflow",))
    parser.add_argument("--clusters", type=int, nargs="+", default=[5, 50], help="the fewer")
    parser.add_argument("--rows", type=int, default=6000, help="use only the first rows")
    parser.add_argument("--edits", type=int, default=3)
    arguments = parser.parse_args()
    journal = harness.Journal(arguments, "cluster_scaling")
    for name in arguments.sets:
        for n_clusters in arguments.clusters:
            key = {"n_rows": arguments.rows, "n_clusters": n_clusters, "n_edits": arguments.edits}
            measure = partial(measure_sizes, arguments.data, name, **key)
            row = journal.measure_once(measure, set=name, **key)
            few, many = f"{n_clusters} clusters", f"{FACTOR * n_clusters} clusters"
            table = pd.DataFrame.from_dict(row["seconds"], orient="index", columns=[few, many])
            table["ratio"] = table[many] / table[few]
            harness.print_table(f"{name}, processor seconds", table, decimals=3)


if __name__ == "__main__":
    main()
