"""sd2c fit. Results go to files or stdout; all else goes to stderr."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sd2c_core.base.errors import SD2CError, counted
from sd2c_core.base.settings import Settings
from sd2c_core.cli.findings import Asked, findings, print_tables, warn_about
from sd2c_core.cli.options import FILE, reading, settings_from, training, writing
from sd2c_core.cli.steps import estimate, prepared
from sd2c_core.cli.terminal import Reporter, printable, say, warn

if TYPE_CHECKING:
    import pandas as pd

    from sd2c_core.analysis.checked import Checked
    from sd2c_core.analysis.tally import Tally
    from sd2c_core.base.arrays import Array
    from sd2c_core.features.features import Features
    from sd2c_core.models.run import Run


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
@click.option("--embeddings", is_flag=True, help="Add the embeddings and the map coordinates.")
@click.option("--answers", type=FILE, metavar="FILE", help="Teach: text, cluster and answer.")
@click.option(
    "--checked",
    type=FILE,
    metavar="FILE",
    help="A random sample: text, and a 0/1 column for each cluster.",
)
@findings
@training
def fit(
    seeds: Path,
    output: Path,
    mentions: bool,
    chances: bool,
    model: Path | None,
    tone: bool,
    embeddings: bool,
    answers: Path | None,
    checked: Path | None,
    **options: Any,
) -> None:
    """Sort a collection into the clusters that the seeds name."""
    from sd2c_core import pipeline
    from sd2c_core.analysis.describing import describe
    from sd2c_core.analysis.tally import Tally
    from sd2c_core.base.caching import ArrayCache
    from sd2c_core.batch.outputs import check_outputs
    from sd2c_core.findings.evidence import Evidence
    from sd2c_core.models.files import check_model_folder, save_model
    from sd2c_core.reading.codebook import read_seeds
    from sd2c_core.reading.files import read_path
    from sd2c_core.reporting.exports import check_output, write_tables
    from sd2c_core.reporting.table import beside, our_columns, summary_sheets
    from sd2c_core.seeds.patterns import reading_for

    if len(options["method"]) > 1:
        raise SD2CError("fit takes one --method. To compare several, use sd2c evaluate.")
    settings, clusters = settings_from(options), read_seeds(seeds)
    settings, asked = reading_for(clusters, settings), Asked.of(options)
    check_output(output)
    coded = [path for path in (answers, checked) if path]
    check_outputs(
        options["collection"], [seeds, *coded], [output, asked.report, asked.slides], model
    )
    tables = {path: read_path(path).table for path in coded}
    if model:
        check_model_folder(model)
    corpus, features = prepared(options, settings, trains=True)
    check_output(output, len(corpus.table))
    asked = asked.checked(corpus.table, features.documents.of_row >= 0)
    with_mentions = any(
        [mentions, chances, tone, model, coded, asked.for_files, asked.story.rating]
    )
    estimate(features, settings, with_mentions)
    train = pipeline.train if with_mentions else pipeline.sort
    run = train(features, clusters, settings, cache=ArrayCache.of_user(), listener=Reporter())
    run = run.on(corpus.view)
    warn(run.notes)
    if answers:
        run = _taught(run, features, tables[answers])
    if asked.report or embeddings:
        say("Drawing the map")
        run = describe(run, features)
    tally = Tally.of(run, mentions, _checked(run, features, tables[checked]) if checked else None)
    tally, tones = (
        tally.surveyed(asked.survey, corpus.table),
        _tones(run, features) if tone else None,
    )
    name = Path(options["collection"]).stem
    evidence = Evidence(run, tally, features, corpus.table, asked.story, name, tones=tones)
    sheets = evidence.sheets()
    warn_about(evidence)
    numbers = (run.embeddings, run.coordinates) if embeddings else ()
    rows = beside(corpus.table, our_columns(run, mentions, *numbers, chances=chances, tones=tones))
    warn(write_tables([rows], output, summary_sheets(tally, run.top_words) | sheets))
    if model:
        save_model(run.model, model)
    asked.write(evidence)
    if not asked.for_files and output.suffix.lower() != ".xlsx":
        print_tables(sheets)
    _print_counts(tally)
    _advise(tally, features, settings)
    say(f"Wrote {counted(len(corpus.table), 'row')} to {output}")


def _taught(run: "Run", features: "Features", table: "pd.DataFrame") -> "Run":
    from sd2c_core.analysis.coded import answers_from
    from sd2c_core.base.caching import ArrayCache
    from sd2c_core.models.taught import taught, teacher_of
    from sd2c_core.seeds.answers import Answers

    answers, notes = answers_from(table, run.seeds, features.documents, Answers())
    warn(notes)
    return taught(run, teacher_of(run, lambda: features, ArrayCache.of_user()), answers)


def _tones(run: "Run", features: "Features") -> "Array":
    from sd2c_core.analysis.tone import read_tones, why_no_tone
    from sd2c_core.base.caching import ArrayCache

    warn(filter(None, [why_no_tone(features.documents.settings.language)]))
    return read_tones(
        features.documents, run, ArrayCache.of_user(), run.settings.device, Reporter()
    )


def _checked(run: "Run", features: "Features", table: "pd.DataFrame") -> dict[int, "Checked"]:
    from sd2c_core.analysis.checked import FEWEST_ROWS
    from sd2c_core.analysis.coded import checked_by

    checked, notes = checked_by(table, run, features.documents, FEWEST_ROWS)
    warn(notes)
    return checked


def _print_counts(tally: "Tally") -> None:
    from sd2c_core.analysis.sampling import checked_table

    say(f"{tally.description}:")
    for count in tally.counts:
        check = f" ({count.check})" if count.seeded else ""
        say(f"{count.documents:>9,} {count.share:>6.1%}  {count.label}{check}")
    if tally.checked:
        print(printable(checked_table(tally).iloc[:, :6].to_string(index=False)))


def _advise(tally: "Tally", features: "Features", settings: Settings) -> None:
    from sd2c_core.analysis.advice import much_in_other, without_word_meanings
    from sd2c_core.features.sentences import MULTILINGUAL_MODEL

    if said := much_in_other(tally, settings):
        say(f"{said} If each belongs in one of them, sort everything with --other 0.")
    if not features.two_languages and (said := without_word_meanings(features, settings)):
        say(f"{said} To use it, add: --encoder {MULTILINGUAL_MODEL}")
