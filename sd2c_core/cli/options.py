"""Declare the options that several commands share, and parse their values.

Each set of options is one decorator. Its values reach the command as keyword arguments, and the
`parse_` functions take those as the dict `options`. The library's classes are imported only inside
the functions, so that --help stays instant.

*Seeds* are the user's keywords for a cluster. A text *mentions* each cluster that it speaks about,
with a *chance* (probability) and a *tone* (sentiment). A *corpus view* is the choice of text
columns and rows to read.
"""

from collections.abc import Callable, Iterable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from sd2c_core.base.errors import SD2CError, quote_names
from sd2c_core.base.settings import METHODS, Settings

if TYPE_CHECKING:
    import pandas as pd
    from _typeshed import DataclassInstance

    from sd2c_core.reading import ColumnOptions, CorpusView, ReadOptions

PATH = click.Path(path_type=Path)
_Command = Callable[..., Any]
_Decorator = Callable[[_Command], _Command]
_Group = TypeVar("_Group", bound="DataclassInstance")


def combine_options(*decorators: _Decorator) -> _Decorator:
    """Return one decorator that adds all the given click options, in this order."""

    def decorate(command: _Command) -> _Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


READING_OPTIONS = combine_options(
    click.argument("collection"),
    click.option(
        "--text-column",
        multiple=True,
        metavar="NAME",
        help="Guessed if not given; repeat to join several.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a spreadsheet."),
    click.option(
        "--encoding", metavar="NAME", help="Such as utf-8 or cp1252. Guessed if not given."
    ),
    click.option(
        "--header-row",
        type=click.IntRange(0),
        metavar="N",
        help="From 1; 0 for none. Guessed if not given.",
    ),
    click.option(
        "--where",
        multiple=True,
        metavar="COLUMN=VALUE",
        help="Use only these rows; can be repeated.",
    ),
    click.option("--keep-totals", is_flag=True, help="Count a row of totals as a document."),
    click.option("--language", metavar="CODE", help="Such as en or de. Detected if not given."),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd"], case_sensitive=False),
        help="For dates such as 01/02/24.",
    ),
    click.option(
        "--decimal",
        type=click.Choice(["point", "comma"], case_sensitive=False),
        help="The decimal mark, for numbers such as 1,200.",
    ),
    click.option(
        "--column-kind",
        multiple=True,
        metavar="COLUMN=KIND",
        help="group, choices, scale, number, date or text. Guessed if not given.",
    ),
    click.option(
        "--level",
        multiple=True,
        metavar="COLUMN=VALUE",
        help="A level of a scale; repeat it, lowest first.",
    ),
    click.option(
        "--missing", multiple=True, metavar="COLUMN=VALUE", help="A value that means no answer."
    ),
    click.option(
        "--not-missing", multiple=True, metavar="COLUMN=VALUE", help="A value that is an answer."
    ),
)
"""Which collection to read, and how."""

OUTPUT_OPTIONS = combine_options(
    click.option(
        "--output",
        type=PATH,
        required=True,
        metavar="FILE",
        help=".csv, .tsv, .xlsx, .sav, .parquet, .jsonl or .json",
    ),
    click.option("--mentions", is_flag=True, help="Add a 0/1 column for each seeded cluster."),
    click.option("--chances", is_flag=True, help="Add each cluster's chance of being mentioned."),
    click.option(
        "--numbers", is_flag=True, help="Add the clusters' numbers. SPSS always has them."
    ),
    click.option("--tone", is_flag=True, help="Add each mention's tone. Downloads a model once."),
)
"""Where the rows go, and which columns are added to them."""

TRAINING_OPTIONS = combine_options(
    click.option(
        "--method", multiple=True, metavar="NAME", help=f"{', '.join(METHODS)}. Default: guided."
    ),
    click.option(
        "--encoder",
        metavar="NAME",
        help="words, lsa, word2vec, fasttext, a file of vectors or a sentence model.",
    ),
    click.option(
        "--other",
        metavar="auto|N",
        help="The number of unseeded clusters; 0 sorts everything. Default: auto.",
    ),
    click.option("--device", metavar="auto|cpu|cuda|mps", help="mps does not repeat exactly."),
    click.option("--random-state", metavar="N"),
    click.option(
        "--set",
        "advanced_settings",
        multiple=True,
        metavar="NAME=VALUE",
        help="An advanced setting; can be repeated.",
    ),
)
"""The method and its settings."""


def parse_group(group_class: type[_Group], options: dict[str, Any]) -> _Group:
    """Fill a dataclass with the options that have the names of its fields."""
    return group_class(**{field.name: options[field.name] for field in fields(group_class)})


def parse_settings(options: dict[str, Any]) -> Settings:
    """Return the default settings, changed by --set and then by the options of their own.

    A command need not have all of those options.
    """
    advanced = _parse_pairs(options.get("advanced_settings", ()), option="--set")
    changes = {name.replace("-", "_"): value for name, value in advanced}
    for name in ("encoder", "other", "device", "random_state", "language"):
        if options.get(name) is not None:
            changes[name] = options[name]
    # Every --method is validated here, and the first is the one that remains.
    for method in reversed(options.get("method", ())):
        changes["method"] = Settings().apply_changes({"method": method}).method
    return Settings().apply_changes(changes)


def parse_corpus_view(options: dict[str, Any]) -> "CorpusView":
    """Return the choice of text columns (--text-column) and of rows (--where, --keep-totals)."""
    from sd2c_core.reading import CorpusView

    where = _collect_values(options["where"], option="--where")
    return CorpusView(
        text_columns=tuple(options["text_column"]), where=where, keeps_totals=options["keep_totals"]
    )


def parse_column_options(
    options: dict[str, Any], table: "pd.DataFrame"
) -> dict[str, "ColumnOptions"]:
    """Return the user's corrections to the reading of each of the table's columns."""
    from sd2c_core.reading import KIND_NAMES, ColumnOptions, find_column

    def collect(name: str) -> dict[str, Any]:
        values = _collect_values(options[name], option=f"--{name.replace('_', '-')}")
        return {find_column(table, column): values[column] for column in values}

    kinds = {column: given[-1].strip().lower() for column, given in collect("column_kind").items()}
    if unknown := [kind for kind in kinds.values() if kind not in KIND_NAMES]:
        raise SD2CError(
            f'A column\'s kind is one of {quote_names(KIND_NAMES)}, not "{unknown[0]}".'
        )
    levels, missing, not_missing = map(collect, ("level", "missing", "not_missing"))
    return {
        column: ColumnOptions(
            kind=kinds.get(column),
            missing=missing.get(column, ()),
            not_missing=not_missing.get(column, ()),
            levels=levels.get(column, ()),
            decimal=options["decimal"],
            date_order=options["date_order"],
        )
        for column in table.columns
    }


def parse_read_options(options: dict[str, Any]) -> "ReadOptions":
    """Return how to read the file; whatever the user left out is None, and will be guessed."""
    from sd2c_core.reading import ReadOptions

    return ReadOptions(
        sheet=options["sheet"], encoding=options["encoding"], header_row=options["header_row"]
    )


def _collect_values(texts: Iterable[str], option: str) -> dict[str, tuple[str, ...]]:
    """Return the values that a repeated COLUMN=VALUE gives for each column, in their order."""
    values_by_column: dict[str, tuple[str, ...]] = {}
    for column, value in _parse_pairs(texts, option):
        values_by_column[column] = (*values_by_column.get(column, ()), value)
    return values_by_column


def _parse_pairs(texts: Iterable[str], option: str) -> list[tuple[str, str]]:
    """Split each NAME=VALUE at its first equals sign; `option` is named in the error."""
    pairs = []
    for text in texts:
        name, equals_sign, value = text.partition("=")
        if not equals_sign:
            raise SD2CError(f'{option} takes NAME=VALUE, not "{text}".')
        pairs.append((name.strip(), value))
    return pairs
