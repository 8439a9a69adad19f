"""The steps that several commands share."""

import threading
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sd2c_core.base.errors import SD2CError, counted, quoted
from sd2c_core.base.progress import duration
from sd2c_core.base.settings import Settings
from sd2c_core.cli.options import pairs
from sd2c_core.cli.terminal import say, warn

if TYPE_CHECKING:
    from sd2c_core.features.features import Features
    from sd2c_core.reading.corpus import Corpus, View


def view_from(options: dict[str, Any]) -> "View":
    from sd2c_core.reading.corpus import View

    where: dict[str, tuple[str, ...]] = {}
    for column, value in pairs(options["where"], "--where"):
        where[column] = (*where.get(column, ()), value)
    return View(tuple(options["text_column"]), where)


def prepared(
    options: dict[str, Any], settings: Settings, trains: bool = False
) -> tuple["Corpus", "Features"]:
    from sd2c_core import pipeline
    from sd2c_core.reading.files import read_corpus
    from sd2c_core.text.languages import LANGUAGES, language_identifier

    # These load while Arrow and SciPy, which leave the interpreter free, read and tokenize.
    if settings.text.language == "auto":
        threading.Thread(target=language_identifier).start()
    corpus = read_corpus(Path(options["collection"]), view_from(options), options["sheet"])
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


def estimate(features: "Features", settings: Settings, mentions: bool = False) -> None:
    from sd2c_core.network.estimates import estimated_seconds

    if (seconds := estimated_seconds(features, settings, mentions)) > 30:
        say(
            f"{settings.method} takes roughly {duration(seconds)} on a CPU like this one. "
            "If stopped, it resumes."
        )


def check_apart(inputs: list[Path], outputs: list[Path | None], model: Path | None = None) -> None:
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
