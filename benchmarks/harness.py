"""This module has what the benchmarks share: arguments, a journal, timing and printed tables.

A benchmark reads labelled collections, called *sets*, from a folder of `NAME.parquet` files with
the columns `text` and `label`. Their seed words are in `seeds/NAME.KIND.txt`. It keeps each
finished measurement in a journal, so that it can resume, and prints its tables as Markdown.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from sd2c_core.base.array_cache import ArrayCache

CHECKOUT = Path(__file__).parents[1]
_SOURCE_SUFFIXES = (".py", ".json", ".txt", ".parquet", ".csv")
TYPED_SETS = ("20news", "reuters", "agnews", "dbpedia", "stackoverflow", "clinc150")
"""These have one class for each row, and seeds such as a user would type."""
FEEDBACK_SETS = ("patients", "nhs2", "airline", "laptops", "hotels")
"""These are English feedback. A row's label can list several themes, parted by semicolons."""
SD2C_COMMAND = (sys.executable, "-m", "sd2c_core")
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)
"""The environment variables that keep a new process on one thread."""
_SCIKIT_LEARN_BASELINE = """
import sys, pandas
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
tfidf = TfidfVectorizer().fit_transform(pandas.read_parquet(sys.argv[1])["text"])
KMeans(20, n_init=1).fit(TruncatedSVD(100).fit_transform(tfidf))
"""

Figures = dict[str, float]
"""Measured values, under the names that a table prints."""


def make_parser(
    description: str | None, sets: Sequence[str] = TYPED_SETS
) -> argparse.ArgumentParser:
    """Make a parser of the arguments that all benchmarks take, with `sets` as the default sets."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="folder of NAME.parquet and seeds/")
    parser.add_argument(
        "--sets", nargs="+", default=list(sets), metavar="NAME", help=f"default: {' '.join(sets)}"
    )
    parser.add_argument(
        "--results",
        type=Path,
        default=Path(__file__).parent / "results",
        help="where finished measurements are kept, apart for each state of the code and the data",
    )
    return parser


def list_checkouts(parser: argparse.ArgumentParser, other: Path | None) -> dict[str, Path]:
    """Return the checkouts to time, by name: "this" one, and the "other" if one was given."""
    if other is None:
        return {"this": CHECKOUT}
    # Otherwise the installed package would be timed in its place.
    if not (other / "sd2c_core").is_dir():
        parser.error(f"{other} is not a checkout of SD2C.")
    return {"this": CHECKOUT, "other": other}


def open_vector_cache(arguments: argparse.Namespace) -> ArrayCache:
    """Return the cache of a sentence encoder's vectors, which every state of the code shares.

    That is safe because the vectors depend on the texts and the model, and not on our code.
    """
    return ArrayCache(arguments.results / "vectors")


def compute_fingerprint(data: Path, checkout: Path = CHECKOUT) -> str:
    """Hash all that a figure depends on: the code, the installed packages and the data."""
    digest = hashlib.blake2b(digest_size=8)
    for folder in (checkout / "sd2c_core", checkout / "benchmarks", data):
        for path in sorted(folder.rglob("*")):
            relative_path = path.relative_to(folder)
            if path.suffix in _SOURCE_SUFFIXES and "results" not in relative_path.parts:
                digest.update(relative_path.as_posix().encode() + path.read_bytes())
    installed = sorted(f"{package.name} {package.version}" for package in metadata.distributions())
    digest.update(" ".join(installed).encode())
    return digest.hexdigest()


class Journal:
    """A Journal keeps a benchmark's finished measurements, so that a second start skips them.

    It is a file of JSON lines, in a folder named by the fingerprint of the code and the data. So
    any change to either starts an empty journal.
    """

    def __init__(self, arguments: argparse.Namespace, name: str, checkout: Path = CHECKOUT) -> None:
        for set_name in arguments.sets:
            if not (arguments.data / f"{set_name}.parquet").exists():
                sys.exit(f"There is no {set_name}.parquet in {arguments.data}.")
        self.folder = arguments.results / compute_fingerprint(arguments.data, checkout)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.path = self.folder / f"{name}.jsonl"

    def read_rows(self) -> list[dict[str, Any]]:
        """Return every finished measurement, with the key that it was made under."""
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        return [json.loads(line) for line in lines]

    def measure_once(self, measure: Callable[[], Mapping[str, Any]], **key: Any) -> dict[str, Any]:
        """Return the key's items and the measured ones, calling `measure` only for a new key."""
        for row in self.read_rows():
            if all(row.get(name) == value for name, value in key.items()):
                return row
        row = {**key, **measure()}
        with self.path.open("a") as file:
            print(json.dumps(row), file=file)
        print(row, file=sys.stderr, flush=True)
        return row


def time_process(
    command: Sequence[object], environment: Mapping[str, str] | None = None
) -> Figures:
    """Run a command, and return its `seconds`, its `cpu_seconds` and its memory as `peak_gb`."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [str(part) for part in command], env={**os.environ, **(environment or {})}
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return {
        "seconds": time.perf_counter() - started,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        # macOS counts bytes, and Linux kilobytes.
        "peak_gb": usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6),
    }


def time_scikit_learn_baseline(collection: Path) -> Figures:
    """Time scikit-learn's tf-idf, SVD and k-means on a Parquet file, as a whole process."""
    return time_process([sys.executable, "-c", _SCIKIT_LEARN_BASELINE, collection])


def score_output_file(output: Path, collection: Path) -> float:
    """Return the percentage of rows whose `cluster` in a CSV output is named as their label is."""
    clusters = pd.read_csv(output, usecols=["cluster"], dtype=str, skip_blank_lines=False)
    labels = pd.read_parquet(collection, columns=["label"])
    return float(100 * (clusters["cluster"] == labels["label"]).mean())


def print_table(title: str, table: pd.DataFrame, decimals: int = 1) -> None:
    """Print a table as Markdown, ready for docs/evidence.md."""

    def format_cell(value: object) -> str:
        if isinstance(value, float):
            return "" if pd.isna(value) else f"{value:.{decimals}f}"
        return str(value)

    print(f"\n{title}\n\n| | " + " | ".join(map(str, table.columns)) + " |")
    print("|---" * (len(table.columns) + 1) + "|")
    for name, row in table.iterrows():
        print(f"| {name} | " + " | ".join(map(format_cell, row)) + " |")


def print_median_seconds(title: str, rows: Sequence[Mapping[str, Any]], index: str) -> None:
    """Print each checkout's median `seconds` for each `index`, and the ratio if there are two."""
    table = pd.DataFrame(rows).pivot_table(
        values="seconds", index=index, columns="checkout", aggfunc="median", sort=False
    )
    if "other" in table:
        table = table.assign(ratio=table["this"] / table["other"])
    print_table(title, table, decimals=2)


def pivot_by_set(rows: Sequence[Mapping[str, Any]], index: str, value: str) -> pd.DataFrame:
    """Tabulate the mean `value`, with a row for each `index`, a column for each set, and a Mean."""
    table = pd.DataFrame(rows).pivot_table(values=value, index=index, columns="set", sort=False)
    return table.assign(Mean=table.mean(axis=1, skipna=False))
