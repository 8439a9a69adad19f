"""Define `sd2c evaluate`, which trains on a labelled collection and scores the clusters.

The *seeds*, a few words that define each cluster, come from a file or are derived from the true
labels, as in the paper that SD2C is based on. Imports are inside the functions, so that --help is
instant.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sd2c_core.base.errors import SD2CError
from sd2c_core.cli.options import PATH, READING_OPTIONS, TRAINING_OPTIONS, parse_settings
from sd2c_core.cli.steps import announce_long_run, load_collection, preload_language_identifier
from sd2c_core.cli.terminal import ProgressPrinter, print_result, print_warnings

if TYPE_CHECKING:
    from sd2c_core.reading import Corpus
    from sd2c_core.seeds import Seeds


@click.command()
@READING_OPTIONS
@click.option("--seeds", "seeds_path", type=PATH, metavar="FILE")
@click.option(
    "--simulate-seeds",
    "n_simulated_seeds",
    type=click.IntRange(1, 100),
    metavar="N",
    help="Derive N seeds a class from the labels.",
)
@click.option("--label-column", required=True, metavar="NAME")
@click.option("--runs", "n_runs", type=click.IntRange(1), default=1, show_default=True, metavar="N")
@TRAINING_OPTIONS
def evaluate(
    seeds_path: Path | None,
    n_simulated_seeds: int | None,
    label_column: str,
    n_runs: int,
    **options: Any,
) -> None:
    """Score the clusters against a column of labels. Repeat --method to compare methods."""
    from sd2c_core.base.array_cache import ArrayCache
    from sd2c_core.evaluation import SIMULATED_SEEDS_WARNING, Experiment, evaluate_methods
    from sd2c_core.reading import read_seeds
    from sd2c_core.seeds import Seeds, add_seed_symbols, format_seeds

    if (seeds_path is None) == (n_simulated_seeds is None):
        raise SD2CError("Give either --seeds or --simulate-seeds.")
    seeds = read_seeds(seeds_path, print_warnings) if seeds_path else Seeds()
    settings = add_seed_symbols(seeds, parse_settings(options))
    preload_language_identifier(settings)
    corpus, features = load_collection(options, settings, will_train=True)
    labels = _read_labels(corpus, label_column)
    if n_simulated_seeds:
        seeds = _simulate_seeds(corpus, labels, n_simulated_seeds)

    methods = [method.strip().lower() for method in options["method"]] or [settings.method]
    for method in methods:
        announce_long_run(features, seeds, settings.apply_changes({"method": method}))
    cache = ArrayCache.from_user_folder()
    experiment = Experiment(seeds=seeds, settings=settings, methods=methods, n_runs=n_runs)
    comparison = evaluate_methods(features, labels, experiment, cache, ProgressPrinter())
    print_warnings(comparison.notes)
    # No result is printed before this, since a failed CUDA graph restarts the command.
    if n_simulated_seeds:
        print_result(f"# {SIMULATED_SEEDS_WARNING}\n{format_seeds(seeds, with_numbers=False)}")
    print_result(f"{comparison.scores.to_string()}\n\n{comparison.confusion.to_string()}")


def _read_labels(corpus: "Corpus", label_column: str) -> list[str]:
    """Return each row's true label as text, which is "" where it has none."""
    from sd2c_core.reading import column_to_text, find_column

    column = find_column(corpus.table, label_column)
    if column in corpus.view.text_columns:
        raise SD2CError(
            f'"{column}" is both the text and the label. Name the text with --text-column.'
        )
    return column_to_text(corpus.table[column]).to_pylist()


def _simulate_seeds(corpus: "Corpus", labels: list[str], n_per_class: int) -> "Seeds":
    """Derive seed words from the labels of the rows that --where chose."""
    from sd2c_core.evaluation import derive_seeds_from_labels

    chosen_labels = [
        label if is_chosen else "" for label, is_chosen in zip(labels, corpus.row_mask, strict=True)
    ]
    return derive_seeds_from_labels(corpus.texts.to_pylist(), chosen_labels, n_per_class)
