"""Define `sd2c label`, which assigns new texts to clusters with a saved model, without training.

The input is read in chunks, so it can be of any size. The chunks are labelled in this process or
on a Dask cluster, and checkpointed so that a stopped job resumes. Imports are inside the functions,
so that --help is instant.

A model is what an earlier training saved. Besides each row's one main cluster, the output can have
its *mentions* (all the clusters that its text speaks about), their *chances* (probabilities) and
their *tone* (sentiment). A *corpus view* is the choice of text columns and rows to read.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sd2c_core.base.errors import SD2CError, pluralise
from sd2c_core.base.gpu_failures import GpuError
from sd2c_core.cli.options import (
    OUTPUT_OPTIONS,
    PATH,
    READING_OPTIONS,
    parse_column_options,
    parse_corpus_view,
    parse_group,
    parse_read_options,
    parse_settings,
)
from sd2c_core.cli.terminal import ProgressPrinter, print_message, print_warnings

if TYPE_CHECKING:
    from sd2c_core.models import Model


@dataclass(frozen=True)
class LabelArguments:
    """LabelArguments hold the values that `sd2c label` uses itself, named as its options are."""

    collection: str
    """A file, a folder or a glob."""
    model: Path
    output: Path
    mentions: bool
    chances: bool
    numbers: bool
    tone: bool
    workers: int | None
    scheduler: str | None
    device: str | None
    language: str | None

    @property
    def uses_dask(self) -> bool:
        """Return whether the work goes to a Dask cluster, local or remote."""
        return bool(self.workers or self.scheduler)


@click.command()
@READING_OPTIONS
@click.option(
    "--model",
    type=PATH,
    required=True,
    metavar="DIR",
    help="Saved by sd2c fit --model, or the zip from the app.",
)
@OUTPUT_OPTIONS
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Start a local Dask cluster.")
@click.option("--scheduler", metavar="ADDRESS", help="Join a running Dask cluster.")
@click.option("--device", metavar="auto|cpu|cuda|mps", help="For a sentence encoder, and for tone.")
def label(**options: Any) -> None:
    """Sort a file, folder or glob of any size with a saved model."""
    from sd2c_core.batch import (
        BatchJob,
        ChunkedSource,
        check_outputs,
        get_checkpoint_folder,
        make_dask_runner,
        run_in_process,
    )
    from sd2c_core.models import load_model

    arguments = parse_group(LabelArguments, options)
    if arguments.device and arguments.uses_dask:
        raise SD2CError("Each Dask worker chooses its own device, so leave out --device.")
    if arguments.workers and arguments.scheduler:
        raise SD2CError("Give --workers or --scheduler, not both.")
    device = parse_settings(options).device
    model = load_model(arguments.model).to_device(device)
    _check_language(arguments.language, model)
    output = arguments.output
    # Neither the output nor its checkpoints may replace an input.
    check_outputs(
        arguments.collection,
        inputs=[arguments.model],
        outputs=[output],
        folder=get_checkpoint_folder(output),
    )

    source = ChunkedSource.from_argument(arguments.collection, output, parse_read_options(options))
    job = BatchJob(
        source,
        model,
        parse_corpus_view(options),
        output,
        device,
        choose_column_options=partial(parse_column_options, options),
    )
    if arguments.uses_dask:
        runner = make_dask_runner(arguments.workers, arguments.scheduler)
    else:
        runner = run_in_process
    try:
        warnings = job.run(
            runner,
            arguments.mentions,
            ProgressPrinter(),
            chances=arguments.chances,
            tone=arguments.tone,
            numbers=arguments.numbers,
        )
    except GpuError as error:
        if not arguments.uses_dask:
            raise
        raise GpuError(f"{error} To do so, leave out --workers and --scheduler.") from error
    if sentences := job.readership.list_sentences():
        print_message(" ".join(sentences))
    print_warnings(warnings)
    print_message(f"Wrote {pluralise(job.n_rows, 'row')} to {output}")


def _check_language(requested: str | None, model: "Model") -> None:
    """Raise SD2CError if --language names another language than the model was trained on."""
    from sd2c_core.text import parse_language_code

    trained = model.settings.text.language
    if requested is not None and requested != "auto" and parse_language_code(requested) != trained:
        raise SD2CError(
            f'The model was trained on the language "{trained}", and can read no other.'
        )
