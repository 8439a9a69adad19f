"""The steps that several commands share."""

import threading
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sd2c_core.base.errors import counted, quoted
from sd2c_core.base.progress import duration
from sd2c_core.base.settings import Settings
from sd2c_core.cli.options import pairs
from sd2c_core.cli.terminal import say, warn

if TYPE_CHECKING:
    from sd2c_core.features.features import Features
    from sd2c_core.reading.choices import Choices
    from sd2c_core.reading.corpus import Corpus, View


def view_from(options: dict[str, Any]) -> "View":
    from sd2c_core.reading.corpus import View

    where: dict[str, tuple[str, ...]] = {}
    for column, value in pairs(options["where"], "--where"):
        where[column] = (*where.get(column, ()), value)
    return View(tuple(options["text_column"]), where)


def choices_from(options: dict[str, Any]) -> "Choices":
    from sd2c_core.reading.choices import Choices

    return Choices(options["sheet"], options["encoding"], options["header_row"])


def prepared(
    options: dict[str, Any], settings: Settings, trains: bool = False
) -> tuple["Corpus", "Features"]:
    from sd2c_core import pipeline
    from sd2c_core.reading.corpus import Corpus
    from sd2c_core.reading.files import read_path
    from sd2c_core.text.languages import LANGUAGES, language_identifier

    # These load while Arrow and SciPy, which leave the interpreter free, read and tokenize.
    if settings.text.language == "auto":
        threading.Thread(target=language_identifier).start()
    read = read_path(Path(options["collection"]), choices_from(options))
    corpus = Corpus.of(read.table, view_from(options), read.notes)
    corpus.check_rows()
    warn(corpus.notes)
    if trains:
        threading.Thread(target=import_module, args=("torch",)).start()
    features = pipeline.prepare(corpus, settings.text)
    language = LANGUAGES[features.documents.settings.language]
    say(
        f"Read {counted(len(corpus.table), 'row')} of {language} text "
        f"from {quoted(corpus.view.text_columns)}" + (f" ({read.taken})" if str(read.taken) else "")
    )
    return corpus, features


def estimate(features: "Features", settings: Settings, mentions: bool = False) -> None:
    from sd2c_core.network.estimates import estimated_seconds

    if (seconds := estimated_seconds(features, settings, mentions)) > 30:
        say(
            f"{settings.method} takes roughly {duration(seconds)} on a CPU like this one. "
            "If stopped, it resumes."
        )
