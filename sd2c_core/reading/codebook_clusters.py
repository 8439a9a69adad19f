"""Turn the rows of a codebook into clusters, whether they came from a file or were pasted."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from sd2c_core.base.errors import SD2CError, include_if, quote_names
from sd2c_core.base.settings import parse_setting
from sd2c_core.reading.codebook_rows import CodebookRow
from sd2c_core.seeds import Cluster, Seeds, parse_words, set_typed_number

_OUTLINE_NUMBER = re.compile(r"\d+(?:\.\d+)+")
_PATH_SEPARATOR = re.compile(r"\s*(?:\\+|>>|\s>\s(?!\d))\s*")
_ROOT_FOLDERS = ("nodes", "codes")


def arrange_hierarchy(rows: list[CodebookRow]) -> list[str]:
    """Give the rows the parents that their names and numbers imply, and return notes on that.

    The rows change in place. Afterwards no two clusters share a name.
    """
    _split_paths(rows)
    return [*_apply_outline_numbers(rows), *_rename_namesakes(rows), *_lift_deep_rows(rows)]


def describe_joined_rows(rows: list[CodebookRow]) -> list[str]:
    """Return a note on the rows that `build_seeds` will join, if there are any."""
    n_rows = Counter(row.name.casefold() for row in rows if row.name)
    repeated = {row.name.casefold(): row.name for row in rows if n_rows[row.name.casefold()] > 1}
    names = quote_names(repeated.values())
    return include_if(repeated, f"Joined the lines that repeat a name: {names}.")


def build_seeds(rows: list[CodebookRow], source: str) -> Seeds:
    """Join the rows of each name into one cluster. `source` names them in error messages."""
    clusters: dict[str, Cluster] = {}
    name = ""
    for row in rows:
        name = row.name or name  # A name may be written once, above several rows.
        cluster = _parse_row(replace(row, name=name), source)
        earlier = clusters.get(name.casefold())
        clusters[name.casefold()] = _combine_rows(earlier, cluster) if earlier else cluster
    return Seeds(tuple(clusters.values()))


def _split_paths(rows: list[CodebookRow]) -> None:
    r"""Read "Food\Price" as "Price" under "Food", where another row shows that "Food" is one."""

    def split(text: str) -> list[str]:
        parts = [part for part in _PATH_SEPARATOR.split(text) if part] or [text]
        return parts[1:] if len(parts) > 1 and parts[0].casefold() in _ROOT_FOLDERS else parts

    paths = [split(row.name) for row in rows]
    n_uses = Counter(path[0] for path in paths)
    for row, path in zip(rows, paths, strict=True):
        row.parent = split(row.parent)[-1]
        if len(path) == 1:
            row.name = path[0]
        elif n_uses[path[0]] > 1 or "\\" in row.name:
            row.parent, row.name = path[-2:]


def _apply_outline_numbers(rows: list[CodebookRow]) -> list[str]:
    """Put "1.2" under "1", and return a note that such a number cannot be a cluster's own."""
    for row in rows:
        row.number = re.sub(r"^(\d+)\.0$", r"\1", row.number)
    name_by_number = {row.number: row.name for row in rows}
    outlined = [row for row in rows if _OUTLINE_NUMBER.fullmatch(row.number)]
    notes = [
        f"A cluster's number must be whole, so SD2C numbers those such as {row.number} itself."
        for row in outlined[:1]
    ]
    for row in outlined:
        row.parent = name_by_number.get(row.number.rpartition(".")[0], row.parent)
        row.number = ""
    return notes


def _rename_namesakes(rows: list[CodebookRow]) -> list[str]:
    """Add its parent to a name that stands in several places, as in "Price (Food)"."""
    named = [row for row in rows if row.name]
    for above, row in zip(named, named[1:], strict=False):
        if row.name.casefold() == above.name.casefold() and not row.note:
            row.parent = row.parent or above.parent  # It goes on with the cluster above.
    parents = defaultdict(set)
    for row in named:
        if row.parent.casefold() != row.name.casefold():
            parents[row.name.casefold()].add(row.parent.casefold())

    latest_names: dict[str, str] = {}
    new_names = []
    for row in named:
        name = row.name.casefold()
        # The child of a renamed cluster belongs to the nearest one above it.
        row.parent = latest_names.get(row.parent.casefold(), row.parent)
        if len(parents[name]) > 1 and row.parent.casefold() not in ("", name):
            row.name = f"{row.name} ({row.parent})"
            new_names.append(row.name)
        latest_names[name] = row.name
    names = quote_names(dict.fromkeys(new_names))
    return include_if(new_names, f"Added its parent to each name that is used twice: {names}.")


def _lift_deep_rows(rows: list[CodebookRow]) -> list[str]:
    """Move up the children of a parent that has no seeds and stands under another parent.

    Coding programs nest codes without limit, but here only a top parent can do without seeds.
    """
    seeded = {row.name.casefold() for row in rows if row.words}
    lifted = []
    parent_of: dict[str, str] = {}
    for row in rows:
        parent = row.parent.casefold()
        if parent not in seeded and parent_of.get(parent) and row.name:
            row.parent = parent_of[parent]
            lifted.append(row.name)
        if parent != row.name.casefold():
            parent_of.setdefault(row.name.casefold(), row.parent if row.name else "")
    return include_if(
        lifted,
        f"Put {quote_names(lifted)} directly under the top parent, since a parent without seed "
        "words cannot stand under another.",
    )


def _parse_row(row: CodebookRow, source: str) -> Cluster:
    if "#NAME?" in row.words:
        raise SD2CError(
            f'In {source}, Excel took a seed of "{row.name}" for a formula, and shows #NAME?. '
            "Type an apostrophe before its = or -."
        )
    strictness = row.strictness.replace(",", ".")  # It may be written 0,7.
    cluster = Cluster(
        name=row.name,
        words=parse_words(row.words),
        note=row.note,
        strictness=parse_setting("strictness", strictness) if strictness else None,
        parent=row.parent,
    )
    return set_typed_number(cluster, row.number) if row.number else cluster


def _combine_rows(earlier: Cluster, later: Cluster) -> Cluster:
    """Join two rows of one cluster. The later strictness counts, and the earlier parent."""
    if earlier.number and later.number and earlier.number != later.number:
        raise SD2CError(
            f'"{earlier.name}" has two numbers, {earlier.number} and {later.number}. '
            "If these are two clusters, give each a name of its own."
        )
    is_new_note = later.note not in earlier.note
    return Cluster(
        name=earlier.name,
        words=earlier.words + later.words,
        note=f"{earlier.note} {later.note}".strip() if is_new_note else earlier.note,
        strictness=earlier.strictness if later.strictness is None else later.strictness,
        parent=earlier.parent or later.parent,
        number=earlier.number or later.number,
        is_number_chosen=earlier.is_number_chosen or later.is_number_chosen,
    )
