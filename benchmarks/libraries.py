"""Measure our own k-means, SVD, logistic regression, layers and Adam against the libraries'.

Each pair gets the inputs that a real fit passes. Times are CPU seconds on one thread, taken in
turns within one run, so the ratios hold on a busy machine. At a ratio over 1, ours is faster.
"""

import inspect
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import harness
import numpy as np
import pandas as pd
import torch
from harness import Figures
from labelled import load_collection, load_seeds
from scipy.special import expit
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from sd2c_core import pipeline
from sd2c_core.assignment.gate_fitting import fit_logistic_columns
from sd2c_core.base.arrays import kmeans, randomised_svd
from sd2c_core.base.settings import Settings
from sd2c_core.network import autoencoder
from sd2c_core.network.loop import TrainingLoop
from sd2c_core.network.problem import Phase
from sd2c_core.network.word_bags import sum_bags
from sd2c_core.pipeline import ClusteringTask

Call = tuple[Any, ...]
"""The arguments of one call, in the order of the function's parameters, with defaults filled in."""

REPEATS = 3
SVD_OVERSAMPLING = 10
"""How many columns beyond the rank our SVD carries."""
SLOPE_PENALTY = 0.1
"""The L2 penalty that the rejection gate's regression puts on its slope."""
TIMED_STEPS = 40
PRETRAINING_EPOCHS = 5
"""Enough for the units that die early to have died."""

IMPORT_AFTER_A_FIT = """
import contextlib, json, sys, time
from sd2c_core.cli import main
with contextlib.suppress(SystemExit), contextlib.redirect_stdout(sys.stderr):
    main()
fitted, loaded = time.process_time(), "sklearn" in sys.modules
import sklearn.cluster, sklearn.linear_model, sklearn.utils.extmath
print(json.dumps([fitted, time.process_time() - fitted, loaded]))
"""
ADAM_IN_A_NEW_PROCESS = """
import json, sys, time, torch
from sd2c_core.network.adam import Adam
kind, shapes, steps = sys.argv[1], json.loads(sys.argv[2]), int(sys.argv[3])
parameters = [torch.nn.Parameter(torch.zeros(shape)) for shape in shapes]
gradients = [torch.randn(shape) for shape in shapes]
started = time.process_time()
is_ours = kind == "ours"
optimiser = Adam(parameters) if is_ours else torch.optim.Adam(parameters, fused=True)
for step in range(steps):
    for parameter, gradient in zip(parameters, gradients):
        parameter.grad = gradient
    optimiser.step(1e-3) if is_ours else optimiser.step()
    if step == 0:
        first = time.process_time() - started
print(json.dumps([first, time.process_time() - started]))
"""


@contextmanager
def record_calls(function: Callable[..., Any]) -> Iterator[list[Call]]:
    """Collect the arguments of each call to `function`, from any module that has imported it."""
    calls: list[Call] = []

    def record_and_call(*arguments: Any, **keywords: Any) -> Any:
        bound = inspect.signature(function).bind(*arguments, **keywords)
        bound.apply_defaults()
        calls.append(tuple(bound.arguments.values()))
        return function(*arguments, **keywords)

    with ExitStack() as patches:
        for name, module in list(sys.modules.items()):
            if name.startswith("sd2c_core") and vars(module).get(function.__name__) is function:
                patches.enter_context(mock.patch.object(module, function.__name__, record_and_call))
        yield calls


def spy_on_epochs() -> AbstractContextManager[mock.Mock]:
    """Record the calls of `TrainingLoop.run_epoch`, whose first argument is the loop itself."""
    return mock.patch.object(
        TrainingLoop, "run_epoch", autospec=True, side_effect=TrainingLoop.run_epoch
    )


def time_in_turns(ours: Callable[[], Any], library: Callable[[], Any]) -> tuple[Figures, Any, Any]:
    """Return the median CPU seconds and their ratio, then our result, then the library's."""
    seconds: dict[str, list[float]] = {"ours": [], "library": []}
    results = {}
    for _ in range(REPEATS):
        for side, work in (("ours", ours), ("library", library)):
            started = time.process_time()
            results[side] = work()
            seconds[side].append(time.process_time() - started)
    figures = compare_seconds(
        ours=statistics.median(seconds["ours"]), library=statistics.median(seconds["library"])
    )
    return figures, results["ours"], results["library"]


def compare_seconds(ours: float, library: float) -> Figures:
    """Return two times and their ratio as the cells of one table row."""
    return {"ours, s": ours, "library, s": library, "ratio": library / ours}


def compare_kmeans(calls: list[Call]) -> Figures:
    """Time all of a fit's k-means calls, and compare the summed inertia (lower is better)."""

    def fit_library() -> list[np.ndarray]:
        return [
            KMeans(min(k, len(points)), n_init=1, max_iter=rounds, random_state=random_state)
            .fit(points)
            .labels_
            for points, k, random_state, rounds, _ in calls
        ]

    def sum_inertia(labels_by_call: list[np.ndarray]) -> float:
        total = 0.0
        for (points, *_), labels in zip(calls, labels_by_call, strict=True):
            for label in np.unique(labels):
                members = points[labels == label]
                total += float(((members - members.mean(axis=0)) ** 2).sum())
        return total

    figures, ours, library = time_in_turns(
        lambda: [kmeans(*call)[0] for call in calls], fit_library
    )
    quality = sum_inertia(ours) / sum_inertia(library)
    return figures | {"calls": len(calls), "quality, ours / library": quality}


def compare_svd(calls: list[Call]) -> Figures:
    """Time the fit's SVD of tf-idf, and compare the captured variance (higher is better)."""
    matrix, rank, rounds = calls[0]

    def fit_library() -> np.ndarray:
        _, _, components = randomized_svd(
            matrix, rank, n_oversamples=SVD_OVERSAMPLING, n_iter=rounds, random_state=0
        )
        return components.T

    figures, ours, library = time_in_turns(lambda: randomised_svd(*calls[0])[0], fit_library)
    quality = float(((matrix @ ours) ** 2).sum() / ((matrix @ library) ** 2).sum())
    return figures | {"calls": 1, "quality, ours / library": quality}


def compare_logistic(calls: list[Call]) -> Figures:
    """Time the rejection gate's regressions, and compare their log loss (lower is better).

    For each cluster, the gate predicts from one score whether a document holds a seed.
    """
    scores, has_seed, _ = calls[0]

    def fit_library() -> tuple[np.ndarray, np.ndarray]:
        # Newton's method is the library's fastest solver for many rows and one feature.
        estimator = partial(LogisticRegression, C=1 / SLOPE_PENALTY, solver="newton-cholesky")
        regressions = [
            estimator().fit(column[:, None], targets)
            for column, targets in zip(scores.T, has_seed.T, strict=True)
        ]
        intercepts = np.array([regression.intercept_[0] for regression in regressions])
        return intercepts, np.array([regression.coef_[0, 0] for regression in regressions])

    def sum_log_loss(intercepts: np.ndarray, slopes: np.ndarray) -> float:
        signs = np.where(has_seed, 1.0, -1.0)
        return float(-np.log(expit(signs * (intercepts + slopes * scores))).sum())

    figures, ours, library = time_in_turns(lambda: fit_logistic_columns(*calls[0]), fit_library)
    quality = sum_log_loss(*ours) / sum_log_loss(*library)
    return figures | {"calls": 1, "quality, ours / library": quality}


def compare_word_bags(loop: TrainingLoop, phase: Phase) -> Figures:
    """Time an epoch of the guided network, with our gradient of the word vectors and torch's."""
    phase = replace(phase, steps_per_epoch=TIMED_STEPS)
    train_epoch = partial(loop.run_epoch, phase, epoch=0, random_state=0)

    def train_plain_epoch() -> None:
        with mock.patch.object(autoencoder, "sum_word_vectors", sum_bags):
            train_epoch()

    return time_in_turns(train_epoch, train_plain_epoch)[0]


def compare_on_a_fit(data: Path, name: str) -> tuple[dict[str, Figures], list[list[int]]]:
    """Fit a collection with the defaults, and compare each routine on what it was passed.

    Return the rows of the table, and the shapes of the network's parameters.
    """
    with (
        record_calls(kmeans) as kmeans_calls,
        record_calls(randomised_svd) as svd_calls,
        record_calls(fit_logistic_columns) as logistic_calls,
        spy_on_epochs() as run_epoch,
    ):
        # This goes round the cache of loaded collections, so that the SVD is always computed.
        _, features = load_collection.__wrapped__(data, name)
        # One step of the network is enough, since no compared call comes after it.
        pipeline.train(
            ClusteringTask(features, load_seeds(data, name), Settings(steps=1)), with_mentions=False
        )
    rows = {
        f"k-means, {name}": compare_kmeans(kmeans_calls),
        f"randomised SVD, {name}": compare_svd(svd_calls),
        f"logistic regression, {name}": compare_logistic(logistic_calls),
    }
    loop, phase, *_ = run_epoch.call_args.args
    rows[f"gradient of the word vectors, an epoch of {name}"] = compare_word_bags(loop, phase)
    return rows, [list(parameter.shape) for parameter in loop.network.parameters()]


def compare_live_units(data: Path, name: str) -> Figures:
    """Time an epoch of the paper's network, once pretrained, with and without its dead units."""
    settings = Settings(
        method="rep-c",
        device="cpu",
        precision="float32",
        pretrain_epochs=PRETRAINING_EPOCHS,
        epochs=1,
    )
    _, features = load_collection(data, name)
    with spy_on_epochs() as run_epoch:
        pipeline.train(
            ClusteringTask(features, load_seeds(data, name), settings), with_mentions=False
        )
    last_call = run_epoch.call_args
    train_epoch = partial(TrainingLoop.run_epoch, *last_call.args, **last_call.kwargs)

    def apply_plain_layers(layers: list[torch.nn.Linear], values: torch.Tensor) -> torch.Tensor:
        for layer in layers[:-1]:
            values = layer(values).relu_()
        return layers[-1](values)

    def train_plain_epoch() -> None:
        with mock.patch.object(autoencoder, "apply_live_layers", apply_plain_layers):
            train_epoch()

    return time_in_turns(train_epoch, train_plain_epoch)[0]


def run_script(script: str, *arguments: object) -> Any:
    """Run Python code in a new process, and return the JSON that it prints."""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return json.loads(subprocess.check_output(command))


def compare_adam(shapes: list[list[int]]) -> dict[str, Figures]:
    """Time the optimiser alone over a default training, in new processes so that imports count."""
    steps = Settings().steps
    our_first, our_total = run_script(ADAM_IN_A_NEW_PROCESS, "ours", shapes, steps)
    their_first, their_total = run_script(ADAM_IN_A_NEW_PROCESS, "torch", shapes, steps)
    return {
        "Adam, first step": compare_seconds(ours=our_first, library=their_first),
        f"Adam, all {steps} steps": compare_seconds(ours=our_total, library=their_total),
    }


def print_import_cost(data: Path, name: str) -> None:
    """Print what importing scikit-learn's three routines would add to a cold `sd2c fit`."""
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ, SD2C_CACHE=scratch):
        output = Path(scratch) / "out.csv"
        fit_seconds, import_seconds, is_loaded = run_script(
            IMPORT_AFTER_A_FIT,
            *("fit", data / f"{name}.parquet", "--text-column", "text"),
            *("--seeds", data / "seeds" / f"{name}.typed.txt", "--output", output),
        )
        if not output.exists():
            sys.exit(f"sd2c fit failed on {name}.")
    print(
        f"\nA cold fit of {name} takes {fit_seconds:.2f} s, and imports "
        f"{'some' if is_loaded else 'none'} of scikit-learn. Importing the three routines adds "
        f"{import_seconds:.2f} s, or {import_seconds / fit_seconds:.0%}."
    )


def main() -> None:
    """Print a table of the comparisons, and then the cost of the import."""
    parser = harness.make_parser(__doc__, ("20news", "hotels"))
    parser.add_argument("--paper-set", default="agnews", help="for the paper's network")
    arguments = parser.parse_args()
    os.environ.update(harness.ONE_THREAD)
    torch.set_num_threads(1)
    rows: dict[str, Figures] = {}
    with threadpool_limits(1):
        for name in arguments.sets:
            fit_rows, shapes = compare_on_a_fit(arguments.data, name)
            rows |= fit_rows
        name = arguments.paper_set
        rows[f"live units, an epoch of {name}"] = compare_live_units(arguments.data, name)
    rows |= compare_adam(shapes)
    title = "CPU seconds. Quality is inertia, captured variance or log loss."
    harness.print_table(title, pd.DataFrame(rows).T, decimals=3)
    print_import_cost(arguments.data, arguments.sets[-1])


if __name__ == "__main__":
    main()
