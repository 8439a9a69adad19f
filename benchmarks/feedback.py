"""Counts where the seeds do not cover everything, beside keyword matching."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import harness
import numpy as np
import pandas as pd
from labelled import accuracy, load, seeds_of

from sd2c_core import pipeline
from sd2c_core.analysis.scores import macro_f1
from sd2c_core.analysis.spot_check import keyword_clusters
from sd2c_core.analysis.tally import Tally
from sd2c_core.base.caching import ArrayCache
from sd2c_core.base.settings import Settings
from sd2c_core.features.features import Features
from sd2c_core.models.run import Run
from sd2c_core.reading.corpus import Corpus
from sd2c_core.reading.demo import DEMO_SEEDS, demo_table
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.syntax import parse_seeds

Figures = dict[str, float]


def f1s(run: Run, labels: pd.Series) -> Figures:
    truth = np.array([[name in label.split(";") for name in run.seeds.names] for label in labels])
    main = run.assignment.cluster[:, None] == np.arange(len(run.seeds))
    found = {
        "cluster": main,
        "mentions": run.assignment.mentions,
        "keywords": run.assignment.has_seed,
    }
    return {name: macro_f1(run.by_row(marks, False), truth) for name, marks in found.items()}


def keyword_accuracy(run: Run, features: Features, labels: pd.Series) -> float:
    chosen = keyword_clusters(features.documents, run, np.arange(len(run.assignment)))
    return accuracy(replace(run, assignment=replace(run.assignment, cluster=chosen)), labels)


def themes(data: Path, name: str, settings: Settings, cache: ArrayCache) -> Figures:
    (table, features), seeds = load(data, name), seeds_of(data, name)
    figures = f1s(pipeline.train(features, seeds, settings, cache=cache), table["label"])
    run = pipeline.train(features, seeds.added("parking", ["parking"]), settings, cache=cache)
    return {
        **{f"macro-F1 of {name}": value for name, value in figures.items()},
        "parking: cluster": float(Tally.of(run).sizes[len(seeds)]),
        "parking: mentions": float(Tally.of(run, mentions=True).sizes[len(seeds)]),
        "parking: keywords": float(Tally.of(run).copies @ run.assignment.has_seed[:, -1]),
    }


def partly_seeded(data: Path, name: str) -> Figures:
    (table, features), seeds = load(data, name), seeds_of(data, name)
    figures = {}
    for first, half in enumerate(("1st, 3rd, ...", "2nd, 4th, ...")):
        run = pipeline.train(features, Seeds(seeds.clusters[first::2]), Settings())
        figures |= {
            f"Classes {half} seeded: F1 of {of}": f1 for of, f1 in f1s(run, table["label"]).items()
        }
    alone = pipeline.train(features, Seeds(seeds.clusters[:1]), Settings())
    figures |= {
        f"First class alone: F1 of {of}": f1
        for of, f1 in f1s(alone, table["label"]).items()
        if of != "mentions"
    }
    for other in ("auto", 0):
        run = pipeline.train(features, seeds, Settings(other=other))
        figures[f"All seeded: accuracy, --other {other}"] = accuracy(run, table["label"])
    return figures | {
        "All seeded: accuracy, keywords": keyword_accuracy(run, features, table["label"])
    }


def reviews(data: Path) -> Figures:
    (table, features), figures = load(data, "reviews"), {}
    for kind, column in (("product", "label"), ("sentiment", "sentiment")):
        run = pipeline.train(features, seeds_of(data, "reviews", kind), Settings(other=0))
        figures[f"by {kind}"] = accuracy(run, table[column])
        figures[f"by {kind}: keywords"] = keyword_accuracy(run, features, table[column])
    return figures


def locality() -> Figures:
    """Each cluster in turn loses its first seed, which is about its commonest."""
    settings, seeds = Settings(), parse_seeds(DEMO_SEEDS)
    features = pipeline.prepare(Corpus.of(demo_table()), settings.text)
    parent = pipeline.train(features, seeds, settings)
    before, moved = parent.row_clusters, []
    for cluster in seeds.clusters:
        edited = seeds.edited(cluster.key, words=cluster.words[1:])
        after = pipeline.train(features, edited, settings, parent).row_clusters
        moved.append(
            100 * np.mean((before != after) & (before != cluster.name) & (after != cluster.name))
        )
    return {
        "% moved between other clusters: mean": float(np.mean(moved)),
        "most": float(max(moved)),
    }


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--encoder", help="also measure the feedback with this encoder")
    parser.add_argument(
        "--feedback",
        nargs="*",
        default=["patients"],
        metavar="NAME",
        help="collections whose rows can have several labels",
    )
    arguments = parser.parse_args()
    data, journal = arguments.data, harness.Journal(arguments, "feedback")
    cache = ArrayCache(journal.folder / "cache")

    def table(**parts: partial[Figures]) -> pd.DataFrame:
        rows = {name: journal.once(measure, part=name) for name, measure in parts.items()}
        return pd.DataFrame(rows).drop("part").astype(float)

    for name in arguments.feedback:
        measures = {
            f"{name}, {encoder}": partial(themes, data, name, Settings(encoder=encoder), cache)
            for encoder in filter(None, ("lsa", arguments.encoder))
        }
        harness.print_table(name, table(**measures))
    typed = table(**{name: partial(partly_seeded, data, name) for name in arguments.sets})
    harness.print_table("One label a row", typed.assign(Mean=typed.mean(axis=1)))
    harness.print_table("reviews, --other 0", table(reviews=partial(reviews, data)))
    harness.print_table("Removing one seed", table(demo=partial(locality)), 2)


if __name__ == "__main__":
    main()
