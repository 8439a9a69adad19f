"""Define `sd2c fit`, which trains on a collection of texts and writes each row's cluster.

The *seeds* name the clusters and give a few words for each. Every document gets one main cluster; a
further stage, run only when needed, finds all the clusters that it *mentions*, with their *chances*
(probabilities) and, on request, *tone* (sentiment). Two kinds of labels can be given: training
labels (--answers) correct the result, and audit labels (--checked), on a random sample, only
estimate the true counts. A language model (--llm) gives training labels too, and tone. Imports are
inside the functions, so that --help is instant.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sd2c_core.base.errors import SD2CError, pluralise
from sd2c_core.base.notes import Note
from sd2c_core.base.settings import Settings
from sd2c_core.cli.findings_request import (
    FINDINGS_OPTIONS,
    FindingsRequest,
    print_findings_tables,
    print_findings_warnings,
)
from sd2c_core.cli.model_options import (
    MODEL_OPTIONS,
    READING_BUDGET_OPTIONS,
    parse_chat_model,
    read_with_model,
)
from sd2c_core.cli.model_tone import choose_tone_source, judge_tones_with_model
from sd2c_core.cli.options import (
    OUTPUT_OPTIONS,
    PATH,
    READING_OPTIONS,
    TRAINING_OPTIONS,
    parse_group,
    parse_settings,
)
from sd2c_core.cli.steps import announce_long_run, load_collection, preload_language_identifier
from sd2c_core.cli.terminal import ProgressPrinter, print_message, print_result, print_warnings

if TYPE_CHECKING:
    import pandas as pd

    from sd2c_core.base.arrays import Array
    from sd2c_core.counting import PrevalenceEstimate, Tally
    from sd2c_core.features import Features
    from sd2c_core.findings import ReportEvidence
    from sd2c_core.llm import ChatModel
    from sd2c_core.models import Run
    from sd2c_core.seeds import Seeds

_N_PRINTED_AUDIT_COLUMNS = 6


@dataclass(frozen=True)
class FitArguments:
    """FitArguments hold the values that `sd2c fit` uses itself, named as its options are."""

    collection: str
    seeds: Path
    output: Path
    model: Path | None
    """The folder to save the model in."""
    answers: Path | None
    """A table of training labels."""
    checked: Path | None
    """A table of audit labels."""
    mentions: bool
    chances: bool
    numbers: bool
    tone: bool
    embeddings: bool
    """Each of these five adds columns to the output."""

    @property
    def label_paths(self) -> list[Path]:
        """Return the tables of labels that were given."""
        return [path for path in (self.answers, self.checked) if path]


@click.command()
@READING_OPTIONS
@click.option(
    "--seeds",
    type=PATH,
    required=True,
    metavar="FILE",
    help="A seeds file, or a codebook as CSV or Excel.",
)
@OUTPUT_OPTIONS
@click.option("--model", type=PATH, metavar="DIR", help="Save the model, for sd2c label.")
@click.option("--embeddings", is_flag=True, help="Add the embeddings and the map coordinates.")
@click.option("--answers", type=PATH, metavar="FILE", help="Teach: text, cluster and answer.")
@click.option(
    "--checked",
    type=PATH,
    metavar="FILE",
    help="A random sample: text, and a 0/1 column for each cluster.",
)
@MODEL_OPTIONS
@READING_BUDGET_OPTIONS
@FINDINGS_OPTIONS
@TRAINING_OPTIONS
def fit(**options: Any) -> None:
    """Sort a collection into the clusters that the seeds name."""
    # Every input is read and checked first, so that a mistake shows before any long work.
    arguments = parse_group(FitArguments, options)
    if len(options["method"]) > 1:
        raise SD2CError("fit takes one --method. To compare several, use sd2c evaluate.")
    settings = parse_settings(options)
    preload_language_identifier(settings)  # It loads during the imports.

    from sd2c_core.counting import Tally
    from sd2c_core.findings import ReportEvidence
    from sd2c_core.maps import describe_run
    from sd2c_core.models import check_model_folder
    from sd2c_core.reading import read_path, read_seeds
    from sd2c_core.reporting import check_output_path
    from sd2c_core.seeds import add_seed_symbols

    seeds = read_seeds(arguments.seeds, print_warnings)
    settings = add_seed_symbols(seeds, settings)
    request = FindingsRequest.from_options(options)
    _check_output_paths(arguments, request)
    label_tables = {path: read_path(path).table for path in arguments.label_paths}
    if arguments.model:
        check_model_folder(arguments.model)
    llm = parse_chat_model(options)
    corpus, features = load_collection(options, settings, will_train=True)
    check_output_path(arguments.output, n_rows=len(corpus.table))
    base_rows = request.survey.select_base(features.documents.document_of_row)
    request = request.resolve_columns(corpus.table, counted_rows=base_rows)
    tone_model = llm if arguments.tone else None
    tone_source = choose_tone_source(tone_model, options["llm_budget"], len(features.documents))

    run = _train(
        features, seeds, settings, with_mentions=bool(llm) or _needs_mentions(arguments, request)
    )
    run = run.attach_view(corpus.view)
    print_warnings(run.notes)
    if arguments.answers or llm:
        answers = label_tables[arguments.answers] if arguments.answers else None
        run = _apply_training_labels(run, features, answers, llm, options)
    if request.has_files or arguments.embeddings:
        print_message("Drawing the map")
        run = describe_run(run, features)

    estimates = None
    if arguments.checked:
        run, estimates = _estimate_true_counts(run, features, label_tables[arguments.checked])
    tally = Tally.from_clustering(run, by_mentions=arguments.mentions, estimates=estimates)
    tally = tally.apply_survey(request.survey, corpus.table)
    tones = None
    if tone_model and tone_source.is_language_model:
        tones = judge_tones_with_model(tone_model, run, features)
    elif arguments.tone:
        tones = _judge_tones(run, features)
    evidence = ReportEvidence(
        run=run,
        tally=tally,
        features=features,
        table=corpus.table,
        options=replace(request.report_options, tone_source=tone_source),
        collection_name=Path(arguments.collection).stem,
        tones=tones,
    )

    _write_outputs(evidence, arguments, request)
    _print_counts(tally)
    _print_advice(tally, features, settings)
    print_message(f"Wrote {pluralise(len(corpus.table), 'row')} to {arguments.output}")


def _check_output_paths(arguments: FitArguments, request: FindingsRequest) -> None:
    """Raise SD2CError if the output has no known format, or any output would replace an input."""
    from sd2c_core.batch import check_outputs
    from sd2c_core.reporting import check_output_path

    check_output_path(arguments.output)
    check_outputs(
        arguments.collection,
        inputs=[arguments.seeds, *arguments.label_paths, *filter(None, [request.template_path])],
        outputs=[arguments.output, request.report_path, request.slides_path],
        folder=arguments.model,
    )
    request.read_template()  # One that cannot serve is refused before any long work.


def _needs_mentions(arguments: FitArguments, request: FindingsRequest) -> bool:
    """Return whether anything that was asked for rests on more than the main clusters."""
    return bool(
        arguments.mentions
        or arguments.chances
        or arguments.tone
        or arguments.model
        or arguments.label_paths
        or request.has_files
        or request.report_options.rating
    )


def _train(features: "Features", seeds: "Seeds", settings: Settings, with_mentions: bool) -> "Run":
    from sd2c_core import pipeline
    from sd2c_core.base.array_cache import ArrayCache

    announce_long_run(features, seeds, settings, with_mentions)
    cache = ArrayCache.from_user_folder()
    task = pipeline.ClusteringTask(
        features, seeds, settings, cache=cache, on_progress=ProgressPrinter()
    )
    return pipeline.train(task, with_mentions)


def _apply_training_labels(
    run: "Run",
    features: "Features",
    answers: "pd.DataFrame | None",
    llm: "ChatModel | None",
    options: dict[str, Any],
) -> "Run":
    """Return the run as corrected by a table of labels and a language model, without training."""
    from sd2c_core.base.array_cache import ArrayCache
    from sd2c_core.counting import import_answers
    from sd2c_core.labels import LabelRecord
    from sd2c_core.llm import ReadingPlan, attach_doubts
    from sd2c_core.models import apply_learner, make_learner
    from sd2c_core.reading import index_clusters_by_name, read_training_labels
    from sd2c_core.suggestions import guess_collection_kind

    record, documents = LabelRecord(), features.documents
    if answers is not None:
        imported = read_training_labels(answers, index_clusters_by_name(run.seeds), documents)
        prepared = import_answers(imported, earlier=lambda cluster: {})
        print_warnings(prepared.notes)
        record = record.append(prepared.action)
    learner = make_learner(run, lambda: features, ArrayCache.from_user_folder())
    if llm:
        takes_several = options["mentions"] or (
            not run.settings.must_assign_all and guess_collection_kind(features) == "themes"
        )
        plan = ReadingPlan(learner, record, documents.texts, llm.name, takes_several)
        record = read_with_model(llm, plan, options)
    run = attach_doubts(apply_learner(run, learner, record), record)
    print_warnings(run.doubts.values())
    return run


def _estimate_true_counts(
    run: "Run", features: "Features", table: "pd.DataFrame"
) -> tuple["Run", dict[int, "PrevalenceEstimate"]]:
    """Estimate counts from audit labels, by position, and mark the run if its model does worse."""
    from sd2c_core.counting import estimate_from_table, keep_checked

    estimates, warnings = estimate_from_table(table, run, features.documents)
    print_warnings(warnings)
    for warning in warnings:
        if isinstance(warning, Note) and warning.kind == "losing model":
            assert run.model_labels is not None
            run = replace(run, doubts={run.model_labels.readers[0]: str(warning)})
    return run, keep_checked(estimates)


def _judge_tones(run: "Run", features: "Features") -> "Array":
    """Return the tone of each mention, which is blank in a language that the tone model lacks."""
    from sd2c_core.base.array_cache import ArrayCache
    from sd2c_core.findings import compute_tones, explain_missing_tone

    if reason := explain_missing_tone(features.documents.settings.language):
        print_warnings([reason])
    cache = ArrayCache.from_user_folder()
    return compute_tones(features.documents, run, cache, run.settings.device, ProgressPrinter())


def _write_outputs(
    evidence: "ReportEvidence", arguments: FitArguments, request: FindingsRequest
) -> None:
    """Write the rows, the model, the report and the slides; print findings that no file holds."""
    from sd2c_core.models import save_model
    from sd2c_core.reporting import (
        ResultFile,
        build_output_columns,
        build_summary_sheets,
        describe_run_caveats,
    )

    run = evidence.run
    findings_tables = evidence.build_sheets()
    print_findings_warnings(evidence)
    output_columns = build_output_columns(
        run,
        mentions=arguments.mentions,
        embeddings=run.embeddings if arguments.embeddings else None,
        coordinates=run.coordinates if arguments.embeddings else None,
        chances=arguments.chances,
        numbers=arguments.numbers,
        tones=evidence.tones,
        tone_source=evidence.options.tone_source,
    )
    sheets = build_summary_sheets(evidence.tally, run.top_words) | findings_tables
    file = ResultFile(
        evidence.table, output_columns, evidence.tally, sheets, describe_run_caveats(run)
    )
    print_warnings(file.write(arguments.output))
    if arguments.model:
        save_model(run.model, arguments.model)
    request.write_files(evidence)
    is_excel = arguments.output.suffix.lower() == ".xlsx"
    if not request.has_files and not is_excel:
        print_findings_tables(findings_tables)


def _print_counts(tally: "Tally") -> None:
    """Print each cluster's size on stderr, and the audit's estimates, if any, on stdout."""
    from sd2c_core.counting import tabulate_estimates, tabulate_readers

    print_message(f"{tally.description}:")
    for count in tally.counts:
        audit = f" ({count.audit_summary})" if count.is_seeded else ""
        print_message(f"{count.n_rows:>9,} {count.share:>6.1%}  {count.label}{audit}")
    if tally.estimates:
        table = tabulate_estimates(tally).iloc[:, :_N_PRINTED_AUDIT_COLUMNS]
        print_result(table.to_string(index=False))
    if len(readers := tabulate_readers(tally)):
        print_result(readers.to_string(index=False))


def _print_advice(tally: "Tally", features: "Features", settings: Settings) -> None:
    """Suggest an option if much was left in Other, or if the language wants another encoder."""
    from sd2c_core.features import MULTILINGUAL_MODEL
    from sd2c_core.inspection import describe_encoder_mismatch, describe_large_other

    if advice := describe_large_other(tally, settings):
        print_message(f"{advice} If each belongs in one of them, sort everything with --other 0.")
    # The warning about a second language has already named that encoder.
    if features.second_language_warning:
        return
    if advice := describe_encoder_mismatch(features, settings):
        print_message(f"{advice} To use it, add: --encoder {MULTILINGUAL_MODEL}")
