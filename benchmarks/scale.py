"""From 100,000 to 1,000,000 short documents.

Each is two different texts of one class, joined, so nearly all are distinct. They
are easier than real ones, so this measures cost and not accuracy.
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import harness
import numpy as np
import pandas as pd


def make_collection(source: Path, size: int, path: Path) -> None:
    titles = pd.read_parquet(source).sort_values("label", ignore_index=True)
    random = np.random.default_rng(0)
    first = random.integers(len(titles), size=size)
    places = pd.Series(titles.index).groupby(titles["label"])
    second = random.integers(places.transform("min")[first], places.transform("max")[first] + 1)
    one, other = (titles.iloc[rows].reset_index(drop=True) for rows in (first, second))
    one.assign(text=one["text"] + ". " + other["text"]).to_parquet(path)


def measure(data: Path, name: str, size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        collection, output, model = (
            Path(scratch) / name for name in ("in.parquet", "out.csv", "model")
        )
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
            apart.submit(make_collection, data / f"{name}.parquet", size, collection).result()
        seeds = data / "seeds" / f"{name}.typed.txt"
        commands = {"fit": ["--seeds", seeds, "--other", 0], "label": []}
        figures = {}
        for command, options in commands.items():
            cost = harness.whole_process(
                [*harness.SD2C, command, collection, *options, "--model", model, "--output", output]
            )
            figures |= {f"{command}: {part}": cost[part] for part in ("seconds", "peak_gb")}
        return figures


def main() -> None:
    arguments = harness.parser(__doc__, ["stackoverflow"]).parse_args()
    journal = harness.Journal(arguments, "scale")
    for name in arguments.sets:
        rows = [
            journal.once(partial(measure, arguments.data, name, size), set=name, documents=size)
            for size in (100_000, 1_000_000)
        ]
        table = pd.DataFrame(rows).drop(columns="set").set_index("documents").T
        harness.print_table(name, table.assign(ratio=table[1_000_000] / table[100_000]), 2)


if __name__ == "__main__":
    main()
