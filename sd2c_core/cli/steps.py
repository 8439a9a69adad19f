"""Read the collection and announce a long run, for `sd2c fit`, `suggest` and `evaluate`.

The *collection* is the user's file of texts. Imports are inside the functions, so that --help is
instant.
"""

import threading
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sd2c_core.base.errors import pluralise, quote_names
from sd2c_core.base.progress import format_duration
from sd2c_core.base.settings import Settings
from sd2c_core.cli.options import parse_column_options, parse_corpus_view, parse_read_options
from sd2c_core.cli.terminal import print_message, print_warnings

if TYPE_CHECKING:
    from sd2c_core.features import Features
    from sd2c_core.reading import Corpus
    from sd2c_core.seeds import Seeds

_MIN_ANNOUNCED_SECONDS = 30


def preload_language_identifier(settings: Settings) -> None:
    """Start to unpack the language identifier on another core, if it will be needed."""
    from sd2c_core.text import load_language_identifier

    if settings.text.language == "auto":
        threading.Thread(target=load_language_identifier).start()


def load_collection(
    options: dict[str, Any], settings: Settings, will_train: bool = False
) -> tuple["Corpus", "Features"]:
    """Read and prepare the collection that the command's `options` name, and say what was read.

    Return the table with its chosen rows and text columns, and the features of its texts.
    """
    from sd2c_core import pipeline
    from sd2c_core.reading import (
        Corpus,
        attach_column_options,
        check_row_choice,
        describe_skipped_totals,
        read_path,
        resolve_row_choice,
    )
    from sd2c_core.text import LANGUAGES

    loaded = read_path(Path(options["collection"]), parse_read_options(options))
    corpus = Corpus.from_table(loaded.table, parse_corpus_view(options), loaded.notes)
    attach_column_options(corpus.table, parse_column_options(options, corpus.table))
    check_row_choice(corpus.table, corpus.view)
    corpus = replace(corpus, view=resolve_row_choice(corpus.table, corpus.view))
    print_warnings([*corpus.notes, *describe_skipped_totals(corpus.table)])
    if will_train:
        # Torch loads while Arrow, which leaves the interpreter free, cleans and splits the texts.
        threading.Thread(target=import_module, args=("torch",)).start()
    features = pipeline.prepare(corpus, settings.text)

    language = LANGUAGES[features.documents.settings.language]
    message = (
        f"Read {pluralise(len(corpus.table), 'row')} of {language} text "
        f"from {quote_names(corpus.view.text_columns)}"
    )
    if options_used := str(loaded.options_used):  # These are such as the sheet and the encoding.
        message += f" ({options_used})"
    print_message(message)
    return corpus, features


def announce_long_run(
    features: "Features", seeds: "Seeds", settings: Settings, with_mentions: bool = False
) -> None:
    """Print how long training will take, if that is long.

    `with_mentions` adds the stage that finds every cluster which a document mentions.
    """
    from sd2c_core.network.run_time import estimate_run_seconds

    seconds = estimate_run_seconds(features, settings, len(seeds.flat), with_mentions)
    if seconds > _MIN_ANNOUNCED_SECONDS:
        print_message(
            f"{settings.method} takes roughly {format_duration(seconds)} on a CPU like this one. "
            "If stopped, it resumes."
        )
