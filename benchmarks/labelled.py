"""The labelled collections, prepared once, for benchmarks that call the pipeline directly."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from sd2c_core import pipeline
from sd2c_core.base.settings import TextSettings
from sd2c_core.features.features import Features
from sd2c_core.reading.corpus import Corpus, View
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.syntax import parse_seeds
from sd2c_core.sorting.labelling import Labelling


@cache
def load(data: Path, name: str) -> tuple[pd.DataFrame, Features]:
    table = pd.read_parquet(data / f"{name}.parquet")
    return table, pipeline.prepare(Corpus.of(table, View(("text",))), TextSettings())


def seeds_of(data: Path, name: str, kind: str = "typed") -> Seeds:
    return parse_seeds((data / "seeds" / f"{name}.{kind}.txt").read_text("utf-8"))


def right(result: Labelling, labels: pd.Series) -> np.ndarray:
    return result.row_clusters == np.array(labels.tolist(), object)


def accuracy(result: Labelling, labels: pd.Series) -> float:
    return 100 * float(right(result, labels).mean())
