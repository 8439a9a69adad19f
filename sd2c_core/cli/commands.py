"""fit, label, suggest and evaluate. Results go to files or stdout; all else goes to stderr."""

import threading
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sd2c_core.base.errors import SD2CError, counted, quoted
from sd2c_core.base.progress import duration
from sd2c_core.base.settings import MAX_CLUSTERS, Settings
from sd2c_core.cli.options import FILE, pairs, reading, settings_from, training, writing
from sd2c_core.cli.terminal import Reporter, printable, say, warn

if TYPE_CHECKING:
    from sd2c_core.analysis.tally import Tally
    from sd2c_core.features.features import Features
    from sd2c_core.reading.corpus import Corpus, View


@click.command()
@reading
@click.option(
    "--seeds",
    type=FILE,
    required=True,
    metavar="FILE",
    help="A seeds file, or a codebook as CSV or Excel.",
)
@writing
@click.option("--model", type=FILE, metavar="DIR", help="Save the model, for sd2c label.")
@click.option("--report", type=FILE, metavar="FILE.html", help="Write the offline report.")
@click.option(
    "--report-without-text", is_flag=True, help="Leave all document text out of the report."
)
@click.option("--embeddings", is_flag=True, help="Add the embeddings and the map coordinates.")
@training
def fit(
    seeds: Path,
    output: Path,
    mentions: bool,
    chances: bool,
    model: Path | None,
    report: Path | None,
    report_without_text: bool,
    embeddings: bool,
    **options: Any,
) -> None:
    """Sort a collection into the clusters that the seeds name."""
    from sd2c_core import pipeline
    from sd2c_core.analysis.describing import describe
    from sd2c_core.analysis.tally import Tally
    from sd2c_core.base.atomic import written_whole
    from sd2c_core.base.caching import ArrayCache
    from sd2c_core.models.files import check_model_folder, save_model
    from sd2c_core.reading.codebook import read_seeds
    from sd2c_core.reporting.exports import check_output, write_tables
    from sd2c_core.reporting.table import beside, our_columns, summary_sheets

    if len(options["method"]) > 1:
        raise SD2CError("fit takes one --method. To compare several, use sd2c evaluate.")
    settings, clusters = settings_from(options), read_seeds(seeds)
    check_output(output)
    _check_apart([Path(options["collection"]), seeds], [output, report], model)
    if model:
        check_model_folder(model)
    corpus, features = _prepared(options, settings, trains=True)
    check_output(output, len(corpus.table))
    with_mentions = bool(mentions or chances or model or report)
    _estimate(features, settings, with_mentions)
    train = pipeline.train if with_mentions else pipeline.sort
    run = train(features, clusters, settings, cache=ArrayCache.of_user(), listener=Reporter())
    run = run.on(corpus.view)
    warn(run.notes)
    if report or embeddings:
        say("Drawing the map")
        run = describe(run, features)
    tally = Tally.of(run, mentions)
    numbers = (run.embeddings, run.coordinates) if embeddings else ()
    ours = our_columns(run, mentions, *numbers, chances=chances)
    warn(write_tables([beside(corpus.table, ours)], output, summary_sheets(tally, run.top_words)))
    if model:
        save_model(run.model, model)
    if report:
        from sd2c_core.reporting.report import ReportOptions, html_report

        asked = ReportOptions(Path(options["collection"]).stem, not report_without_text)
        with written_whole(report) as draft:
            draft.write_text(html_report(run, tally, features, corpus.table, asked), "utf-8")
    say(f"{tally.description}:")
    for count in tally.counts:
        say(f"{count.documents:>9,}  {count.name}")
    _advise(tally, features, settings)
    say(f"Wrote {counted(len(corpus.table), 'row')} to {output}")


@click.command()
@reading
@click.option(
    "--model",
    type=FILE,
    required=True,
    metavar="DIR",
    help="Saved by sd2c fit --model, or the zip from the app.",
)
@writing
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Start a local Dask cluster.")
@click.option("--scheduler", metavar="ADDRESS", help="Join a running Dask cluster.")
def label(
    model: Path,
    output: Path,
    mentions: bool,
    chances: bool,
    workers: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Sort a file, folder or glob of any size with a saved model."""
    from sd2c_core.batch.cluster import on_dask
    from sd2c_core.batch.labelling import Batch, in_this_process
    from sd2c_core.batch.sources import Source
    from sd2c_core.models.files import load_model
    from sd2c_core.text.languages import language_code

    if workers and scheduler:
        raise SD2CError("Give --workers or --scheduler, not both.")
    loaded = load_model(model)
    language = loaded.settings.text.language
    if options["language"] not in (None, "auto") and language_code(options["language"]) != language:
        raise SD2CError(
            f'The model was trained on the language "{language}", and can read no other.'
        )
    _check_apart([Path(options["collection"])], [output])
    batch = Batch(
        Source.at(options["collection"], output, options["sheet"]), loaded, _view(options), output
    )
    runner = on_dask(workers, scheduler) if workers or scheduler else in_this_process
    warn(batch.run(runner, mentions, Reporter(), chances))
    say(f"Wrote {output}")


@click.command()
@reading
@click.option(
    "--clusters",
    type=click.IntRange(1, MAX_CLUSTERS),
    metavar="K",
    help="Proposed from the data if not given.",
)
def suggest(clusters: int | None, **options: Any) -> None:
    """Print a seeds file made from the collection alone."""
    from sd2c_core.analysis.suggesting import suggest_clusters
    from sd2c_core.seeds.syntax import format_seeds

    seeds = suggest_clusters(_prepared(options, settings_from(options))[1], clusters)
    if clusters and len(seeds) < clusters:
        warn([f"Only {counted(len(seeds), 'cluster')} had words of their own."])
    print("# Suggested from the collection. Rename the clusters and edit their words.")
    print(printable(format_seeds(seeds)), end="")


@click.command()
@reading
@click.option("--seeds", type=FILE, metavar="FILE")
@click.option(
    "--simulate-seeds",
    type=click.IntRange(1, 100),
    metavar="N",
    help="Derive N seeds a class from the labels.",
)
@click.option("--label-column", required=True, metavar="NAME")
@click.option("--runs", type=click.IntRange(1), default=1, show_default=True, metavar="N")
@training
def evaluate(
    seeds: Path | None, simulate_seeds: int | None, label_column: str, runs: int, **options: Any
) -> None:
    """Score the clusters against a column of labels. Repeat --method to compare methods."""
    from sd2c_core.analysis import experiments
    from sd2c_core.analysis.simulated import READS_LABELS, simulated_seeds
    from sd2c_core.base.caching import ArrayCache
    from sd2c_core.reading.codebook import read_seeds
    from sd2c_core.reading.corpus import as_text, column_named
    from sd2c_core.seeds.syntax import format_seeds

    if (seeds is None) == (simulate_seeds is None):
        raise SD2CError("Give either --seeds or --simulate-seeds.")
    settings = settings_from(options)
    corpus, features = _prepared(options, settings, trains=True)
    label_column = column_named(corpus.table, label_column)
    if label_column in corpus.view.text_columns:
        raise SD2CError(
            f'"{label_column}" is both the text and the label. Name the text with --text-column.'
        )
    labels = as_text(corpus.table[label_column]).to_pylist()
    if seeds:
        clusters = read_seeds(seeds)
    else:
        chosen = [
            label if wanted else "" for label, wanted in zip(labels, corpus.chosen, strict=True)
        ]
        clusters = simulated_seeds(corpus.texts.to_pylist(), chosen, simulate_seeds or 3)
        print(printable(f"# {READS_LABELS}\n{format_seeds(clusters)}"))
    methods = [method.strip().lower() for method in options["method"]] or [settings.method]
    for method in methods:
        _estimate(features, settings.changed({"method": method}))
    found = experiments.evaluate(
        features, labels, clusters, settings, methods, runs, ArrayCache.of_user(), Reporter()
    )
    warn(found.notes)
    print(printable(f"{found.scores.to_string()}\n\n{found.confusion.to_string()}"))


def _view(options: dict[str, Any]) -> "View":
    from sd2c_core.reading.corpus import View

    where: dict[str, tuple[str, ...]] = {}
    for column, value in pairs(options["where"], "--where"):
        where[column] = (*where.get(column, ()), value)
    return View(tuple(options["text_column"]), where)


def _prepared(
    options: dict[str, Any], settings: Settings, trains: bool = False
) -> tuple["Corpus", "Features"]:
    from sd2c_core import pipeline
    from sd2c_core.reading.files import read_corpus
    from sd2c_core.text.languages import LANGUAGES, language_identifier

    # These load while Arrow and SciPy, which leave the interpreter free, read and tokenize.
    if settings.text.language == "auto":
        threading.Thread(target=language_identifier).start()
    corpus = read_corpus(Path(options["collection"]), _view(options), options["sheet"])
    warn(corpus.notes)
    if trains:
        threading.Thread(target=import_module, args=("torch",)).start()
    features = pipeline.prepare(corpus, settings.text)
    language = LANGUAGES[features.documents.settings.language]
    say(
        f"Read {counted(len(corpus.table), 'row')} of {language} text "
        f"from {quoted(corpus.view.text_columns)}"
    )
    return corpus, features


def _advise(tally: "Tally", features: "Features", settings: Settings) -> None:
    from sd2c_core.analysis.advice import much_in_other, without_word_meanings
    from sd2c_core.features.sentences import MULTILINGUAL_MODEL

    if said := much_in_other(tally, settings):
        say(f"{said} If each belongs in one of them, sort everything with --other 0.")
    if said := without_word_meanings(features, settings):
        say(f"{said} To use it, add: --encoder {MULTILINGUAL_MODEL}")


def _estimate(features: "Features", settings: Settings, mentions: bool = False) -> None:
    from sd2c_core.network.estimates import estimated_seconds

    if (seconds := estimated_seconds(features, settings, mentions)) > 30:
        say(
            f"{settings.method} takes roughly {duration(seconds)} on a CPU like this one. "
            "If stopped, it resumes."
        )


def _check_apart(inputs: list[Path], outputs: list[Path | None], model: Path | None = None) -> None:
    taken = {path.resolve() for path in inputs}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise SD2CError(
                f'Writing "{path}" would replace another file of this command. Choose another name.'
            )
        if model and model.resolve() in path.resolve().parents:
            raise SD2CError(
                f'The folder "{model}" must hold only the model. Write "{path.name}" elsewhere.'
            )
        taken.add(path.resolve())
