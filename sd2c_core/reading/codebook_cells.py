"""Read a codebook's cells, from a file or pasted, by working out what each column holds.

A header row says so, if there is one. Otherwise the cells must show it, and where they do not, the
error says what to add.
"""

import re
from dataclasses import dataclass, replace

from sd2c_core.base.errors import SD2CError, include_if, pluralise, quote_names
from sd2c_core.reading.codebook_headers import (
    NAME_HEADERS,
    NUMBER_HEADERS,
    guess_role,
    has_known_headers,
    normalise_header,
    rank_header,
)
from sd2c_core.reading.codebook_rows import (
    NUMBER,
    NUMBER_MARKER,
    Cells,
    CodebookRow,
    is_description,
    is_list,
    transpose,
)

_Roles = dict[int, str]
"""The field of `CodebookRow` that each column holds, by its index. The rest are passed over."""

_FIGURE = re.compile(r"[-(]?\d[\d\s.,:/%()-]*(?:[AP]M)?")
"""Matches a count, a share or a date, however it is written."""
_LIKELY_NAMES = ("Terms", "Term", "Words", "Word", "Seeds", "Seed")
"""These are headers of seeds, but clusters are called so too."""
_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|summ?e?|gesamt):?")
_COLOUR_DOT = re.compile(r"^[○●]\s*")
_ADD_HEADER = 'Add a header row with such words as "number", "parent", "name" and "seed words".'


@dataclass(frozen=True)
class CodebookTable:
    """A CodebookTable has a row for each cluster, and notes on how its cells were read."""

    header: list[str]
    rows: list[CodebookRow]
    notes: list[str]


def parse_cells(rows: Cells) -> CodebookTable:
    """Read the cells, of which some must be filled, or raise if their layout is unclear."""
    cells = transpose([column for column in transpose(rows) if any(column)])
    cells = [row for row in cells if any(row)]
    if _has_clusters_in_columns(cells):
        cells = transpose(cells)
    header: list[str] = []
    if (start := _find_header(cells)) is None:
        roles, notes = _guess_roles(cells)
    else:
        header, cells = _join_indented_columns(cells[start], cells[start + 1 :])
        if not cells:
            raise SD2CError("That is only a header row. Add the rows below it too.")
        roles, notes = _read_roles(header, cells)
        notes = (
            include_if(start, f"Passed over {pluralise(start, 'row')} above the header.") + notes
        )
        _look_up_parent_ids(header, cells, roles)
    clusters = [_build_row(row, roles) for row in cells]
    # Under a header such as "parent", a blank means that there is none.
    if "parent" not in map(guess_role, header):
        _fill_parents_down(clusters)
    last = clusters[-1]
    has_figures = any(map(_FIGURE.fullmatch, cells[-1]))
    if (
        _TOTAL.fullmatch(last.name or last.number or last.parent)
        and has_figures
        and not last.words
        and len(clusters) > 1
    ):
        notes.append("Passed over the last row, as a total.")
        clusters.pop()
    clusters, title_notes = _apply_headings(clusters)
    return CodebookTable(header, clusters, notes + title_notes)


def _find_header(cells: Cells) -> int | None:
    """Return the index of the header row, or None if there is none. Titles may stand above it."""
    if len(cells[0]) == 1:
        return 0 if guess_role(cells[0][0]) == "name" else None
    widths = [sum(map(bool, row)) for row in cells]
    first = next((index for index, width in enumerate(widths) if width > 1), 0)
    if _is_under_titles(cells[first : first + 2]):
        return first + 1
    if _is_header(cells[first], cells[first + 1 :]):
        return first
    # A title may fill two cells, as "Project:" and its name do.
    wide = next((index for index, width in enumerate(widths) if width > widths[first]), first)
    names = [cell for cell in cells[wide] if guess_role(cell) == "name"]
    is_header = names and has_known_headers(cells[wide]) and _is_capitalised(cells[wide])
    return wide if is_header else None


def _is_under_titles(rows: Cells) -> bool:
    """Return whether the second of two rows is a header, and the first only groups its columns."""
    n_known = [sum(bool(guess_role(cell)) for cell in row) for row in rows]
    has_names = "name" in map(guess_role, rows[-1]) and has_known_headers(rows[-1])
    is_styled_alike = _is_capitalised(rows[-1]) or all(map(guess_role, filter(None, rows[-1])))
    return has_names and is_styled_alike and n_known[-1] > n_known[0]


def _is_header(row: list[str], below: Cells) -> bool:
    """Return whether a row is a header. A cluster may well be called "Value" or "Terms"."""
    filled = [cell for cell in row if cell]
    if any(_FIGURE.fullmatch(cell) or is_list(cell) for cell in filled):
        return False
    if has_known_headers(row) or normalise_header(row[0]) in NAME_HEADERS:
        return True
    if not _is_capitalised(filled):
        return False
    stands_over_figures = any(row[index] for index in _list_figure_columns(below))
    names_a_later_column = _is_capitalised([cells[0] for cells in below]) and any(
        guess_role(cell) in ("words", "note") for cell in row[1:]
    )
    return stands_over_figures or names_a_later_column or "name" in map(guess_role, row)


def _has_clusters_in_columns(cells: Cells) -> bool:
    """Return whether each column is a cluster, or raise if that could be as well as each row."""
    first_row, first_column = cells[0], [row[0] for row in cells]
    if len(first_row) == 1:
        return False
    if guess_role(first_row[0]) == "name" and "words" in map(guess_role, first_column):
        return _has_headers_in_column(first_row, first_column)
    if _find_header(cells) is not None or _list_figure_columns(cells) or not all(first_row):
        return False
    if any(is_list(cell) or is_description(cell) for cell in first_row[1:]):
        return False
    # Names tend to start with a capital letter, and seeds do not.
    is_row_capitalised, is_column_capitalised = map(_is_capitalised, (first_row, first_column))
    if len(cells) == 1 or is_row_capitalised != is_column_capitalised:
        return is_row_capitalised
    if _has_repeats(first_column) or any(is_list(cell) for row in cells for cell in row[1:]):
        return False
    if all(cells[1]) != all(row[1] for row in cells):
        return all(cells[1])  # Only one way gives every cluster a seed.
    raise SD2CError(
        f'"{first_row[1]}" could be a cluster, a seed word of "{first_row[0]}" or a part of it, as '
        f"there could be one cluster a row or one a column. {_ADD_HEADER}"
    )


def _has_headers_in_column(first_row: list[str], first_column: list[str]) -> bool:
    """Return whether the first column's header of seeds is one, and not a cluster's name."""
    seed_header = next(cell for cell in first_column if guess_role(cell) == "words")
    if seed_header not in _LIKELY_NAMES:
        return not all(map(guess_role, filter(None, first_row))) or "seed" in seed_header.lower()
    if has_known_headers(first_row) or not all(map(guess_role, filter(None, first_column))):
        return False
    raise SD2CError(
        f'"{seed_header}" could be a cluster or a header. Write "seed words" as the header of the '
        "row or the column that has the seeds."
    )


def _join_indented_columns(header: list[str], cells: Cells) -> tuple[list[str], Cells]:
    """Turn names that step one column to the right at each level into a name and a parent.

    MAXQDA writes its code system so, with a first row that repeats the header and has the total.
    """
    if guess_role(header[0]) != "name":
        return header, cells
    cells = [row for row in cells if row[0] != header[0]]
    end = next((index for index, cell in enumerate(header) if index and cell), len(header))
    if end == 1 or any(sum(map(bool, row[:end])) != 1 for row in cells):
        return header, cells
    joined = []
    above: dict[int, str] = {}
    for row in cells:
        level = next(index for index, cell in enumerate(row) if cell)
        above = {index: name for index, name in above.items() if index < level}
        joined.append([row[level], above[max(above)] if above else "", *row[end:]])
        above[level] = row[level]
    return [header[0], "parent", *header[end:]], joined


def _read_roles(header: list[str], cells: Cells) -> tuple[_Roles, list[str]]:
    """Return the columns' roles as their headers give them, and notes on the other columns."""
    columns = transpose(cells)
    roles = {index: guess_role(cell) for index, cell in enumerate(header)}
    numbered = [
        index for index in _list_number_columns(cells) if roles[index] in ("name", "number")
    ]
    for index, role in roles.items():
        is_empty = not any(columns[index])
        is_count = not role and index in _list_figure_columns(cells, has_header=bool(header[index]))
        if index in numbered or role == "number" or is_empty or is_count:
            roles[index] = "unused"
    if numbered:  # An "id" may only count the rows, so a "number" or a "code" comes first.
        roles[min(numbered, key=lambda index: rank_header(header[index], NUMBER_HEADERS))] = (
            "number"
        )
    _choose_name_column(header, columns, roles)

    # If some header says that it has the seeds, the unknown columns are the user's own business.
    names_seeds = "words" in map(guess_role, header)
    name_column = next(index for index, role in roles.items() if role == "name")
    notes = []
    for index in [index for index, role in roles.items() if not role]:
        filled = [cell for cell in columns[index] if cell]
        if not header[index]:  # Each seed may have a cell of its own.
            holds_text = index > name_column or roles.get(index - 1) == "words"
            roles[index] = _guess_text_role(filled) if holds_text else "unused"
        elif not names_seeds and len(set(filled)) > len(filled) / 2:
            roles[index] = _guess_text_role(filled)
            what = "seed words" if roles[index] == "words" else "notes"
            notes.append(f'Took the column "{header[index]}" as {what}.')
    roles = {index: role for index, role in roles.items() if role not in ("", "unused")}
    unused = [
        name or "(no header)"
        for index, name in enumerate(header)
        if index not in roles and any(columns[index])
    ]
    return roles, notes + include_if(unused, f"Passed over these columns: {quote_names(unused)}.")


def _choose_name_column(header: list[str], columns: Cells, roles: _Roles) -> None:
    """Leave one column with the role "name". Of "theme" and "code", one may be the parent."""
    named = [index for index, role in roles.items() if role == "name"]
    if not named:
        # A table of "code" and "description" has its names under the second.
        stand_ins = [index for index, role in roles.items() if role in ("", "note")]
        if not stand_ins:
            raise SD2CError('No column has the clusters\' names. Give one the header "name".')
        roles[stand_ins[0]] = "name"
        return
    n_names = {index: len(set(columns[index]) - {""}) for index in named}
    n_rows = len({row for row in zip(*(columns[index] for index in named), strict=True) if row[-1]})
    if max(n_names.values()) < n_rows:
        # Names repeat in each column, as when all themes have a "Price". The wider comes first.
        name, *others = reversed(named)
        parents = others
    else:
        name, *others = sorted(
            named, key=lambda index: (-n_names[index], rank_header(header[index], NAME_HEADERS))
        )
        is_subdivision = normalise_header(header[name]).startswith("sub")
        parents = [index for index in others if n_names[index] < n_names[name] or is_subdivision]
    roles.update(dict.fromkeys(others, "unused"))
    if parents and "parent" not in roles.values():
        roles[parents[0]] = "parent"


def _look_up_parent_ids(header: list[str], cells: Cells, roles: _Roles) -> None:
    """Put its name in place of each parent that is given by its id, as Dedoose gives them."""
    column_of = {role: index for index, role in roles.items()}
    if "parent" not in column_of:
        return
    parent, name = column_of["parent"], column_of["name"]
    typed = {row[parent] for row in cells} - {"", "0"}
    for index, title in enumerate(header):
        name_by_id = {row[index]: row[name] for row in cells if row[index]}
        if (
            normalise_header(title) in NUMBER_HEADERS
            and index != name
            and typed <= name_by_id.keys()
        ):
            for row in cells:
                row[parent] = name_by_id.get(row[parent], "")
            return
    if typed and normalise_header(header[parent]) == "parent id":
        raise SD2CError(
            f'"{header[parent]}" has an id that no row has. Write the parents\' names there, under '
            'the header "parent".'
        )


def _guess_roles(cells: Cells) -> tuple[_Roles, list[str]]:
    """Return the roles of columns that have no headers, or raise if their cells do not tell."""
    columns = dict(enumerate(transpose(cells)))
    figures = _list_figure_columns(cells)
    numbered = [index for index in _list_number_columns(cells) if index in figures]
    if len(numbered) > 1:
        raise SD2CError(
            f"Columns {numbered[0] + 1} and {numbered[1] + 1} both hold numbers, and either could "
            f"number the clusters. {_ADD_HEADER}"
        )
    texts = [index for index in columns if index not in figures]
    if not texts:
        raise SD2CError("Those are only numbers. Add the clusters' names too.")
    roles = dict.fromkeys(numbered, "number")
    if len(texts) > 1 and _has_repeats(columns[texts[0]]) and _holds_names(columns[texts[1]]):
        roles[texts.pop(0)] = "parent"
    roles[texts.pop(0)] = "name"
    if texts and all(_starts_with_header(columns[index]) for index in texts):
        raise SD2CError(
            f"The first row, {quote_names(filter(None, cells[0]))}, could be a header or a "
            'cluster. Start with a header row of such words as "name", "note" and "seed words".'
        )
    roles |= {index: _guess_text_role([cell for cell in columns[index] if cell]) for index in texts}
    what = {"number": "the clusters' numbers", "note": "notes", "parent": "their parents"}
    notes = [f"Took column {i + 1} as {what[role]}." for i, role in roles.items() if role in what]
    return roles, notes + [f"Passed over column {i + 1}." for i in columns if i not in roles]


def _starts_with_header(column: list[str]) -> bool:
    """Return whether a column's first cell reads as a title, while none of the others does."""

    def is_title(cell: str) -> bool:
        return cell[:1].isupper() and not is_list(cell) and not is_description(cell)

    return is_title(column[0]) and not any(map(is_title, column[1:]))


def _guess_text_role(filled: list[str]) -> str:
    return "note" if 2 * sum(map(is_description, filled)) >= len(filled) else "words"


def _build_row(cells: list[str], roles: _Roles) -> CodebookRow:
    def join(role: str, separator: str) -> str:
        return separator.join(cells[i] for i in sorted(roles) if roles[i] == role and cells[i])

    return CodebookRow(
        name=_COLOUR_DOT.sub("", join("name", " ")),
        number=join("number", " ").rstrip(".)"),
        words=join("words", ", "),
        note=join("note", " "),
        parent=join("parent", "\n").partition("\n")[0],  # ATLAS.ti lists all of a code's groups.
        strictness=join("strictness", " "),
    )


def _fill_parents_down(rows: list[CodebookRow]) -> None:
    """Repeat a parent that is written only once, as a merged cell is, beside its other children."""
    parents = [row.parent for row in rows if row.parent]
    if len(set(parents)) == len(parents):
        for above, row in zip(rows, rows[1:], strict=False):
            row.parent = row.parent or above.parent


def _apply_headings(rows: list[CodebookRow]) -> tuple[list[CodebookRow], list[str]]:
    """Make parents of the rows that have a text only where the others have a number or a parent."""

    def is_heading(row: CodebookRow) -> bool:
        return not row.name and bool(row.number) and not _is_number(row.number)

    notes = []
    if is_heading(rows[0]) and not any(map(is_heading, rows[1:])):
        notes.append(f'Passed over "{rows[0].number}", as a title.')
        rows = rows[1:]
    clusters, heading, last_parent = [], "", ""
    for row in rows:
        if is_heading(row):
            heading = row.number
        elif not row.name and row.parent != last_parent:
            clusters.append(replace(row, name=row.parent, parent=""))
        else:
            clusters.append(replace(row, parent=row.parent or heading))
        last_parent = row.parent
    return clusters, notes


def _list_number_columns(cells: Cells) -> list[int]:
    """List the columns whose cells are mostly numbers, but for headings that fill a row alone."""
    full_rows = [row for row in cells if sum(map(bool, row)) > 1]
    return [
        index
        for index, column in enumerate(transpose(full_rows))
        if 2 * sum(map(_is_number, column)) > sum(map(bool, column))
    ]


def _list_figure_columns(cells: Cells, has_header: bool = False) -> list[int]:
    """List the columns of counts, shares or dates.

    Without a header, most rows must have one, since a lone number is a seed such as 999.
    """
    full_rows = [row for row in cells if sum(map(bool, row)) > 1]
    return [
        index
        for index, column in enumerate(transpose(full_rows))
        if 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in column)
        > (sum(map(bool, column)) if has_header else len(column))
    ]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(rf"{NUMBER}[.)]?", cell))


def _holds_names(column: list[str]) -> bool:
    return _is_capitalised(column) and not any(map(is_description, column))


def _is_capitalised(cells: list[str]) -> bool:
    texts = [NUMBER_MARKER.sub("", cell, count=1) for cell in cells if cell]
    return all(text[:1].isupper() for text in texts)


def _has_repeats(column: list[str]) -> bool:
    """Return whether a cell is written twice, or is left blank to mean the one above."""
    return len(set(column) - {""}) < len(column)
