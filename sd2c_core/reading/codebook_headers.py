"""Know what people and their coding programs call the columns of a codebook.

The headers are those of NVivo, MAXQDA, ATLAS.ti, Dedoose, QualCoder, Quirkos and Taguette, and the
words that people choose for themselves.
"""

import re

_CLUSTER_WORDS = ("cluster", "theme", "topic", "category", "label")
NAME_HEADERS = [
    *(
        f"{word} {suffix}"
        for word in (*_CLUSTER_WORDS, "code", "node", "tag")
        for suffix in ("name", "label", "title")
    ),
    "clusters",
    *_CLUSTER_WORDS,
    "hierarchical name",
    "name",
    "code",
    *("code system", "codesystem", "list of codes", "node", "tag", "title"),
    *("kode", "thema", "kategorie", "nom", "thème", "nombre", "tema", "código", "nome", "naam"),
]
"""The headers of a column of names. If a table has several, the earliest in this list counts."""
NUMBER_HEADERS = [
    *("number", "code", "code number", "code no", "value"),
    *("no", "no.", "nr", "nr.", "ref", "id", "code id", "#"),
]
"""The headers of a column that may hold the clusters' numbers, with the likeliest first."""
PARENT_HEADERS = {
    *("parent", "parent id", "obercode"),
    *(f"parent {header}" for header in NAME_HEADERS),
}

_PATTERN_OF_ROLE = {
    "name": r"(?:sub[ -]?)?(?:(?:code|theme|topic|cluster|net|group|node)s?|categor(?:y|ies))",
    "words": (
        r"(?:seeds?|(?:seed|key|search) ?(?:words?|terms?|phrases?)|words?|terms?|look for|synonyms"
        r"|(?:stich|schlüssel|schlag|such)?wörter|suchbegriffe|mots[ -]cl[ée]f?s|palabras clave)"
        r"(?: ?\d+)?"
    ),
    "note": (
        r"(?:(?:code|short|brief|full) )?(?:notes?|description|definition|meaning|memo|comment)"
        r"|comments|beschreibung|kommentar|commentaire|définition|descripción|descrição"
    ),
    "parent": r"code ?groups?(?: 1)?|codegruppen?",
    "strictness": r"strictness",
    # These hold facts about a code, or its quotations. They are never seeds.
    "unused": (
        r"files|sources|references|frequency|count|n|total.*|percent.*|%.*|number of .+|documents"
        r"|cod(?:ed|ings?)\b.*|grounded(?:ness)?|density|quot(?:e|ation)s?|excerpts?|examples?.*"
        r"|(?:created|modified|creation|modification)\b.*|creator|author|owner|coder|date|status"
        r"|colou?r|aggregate|nickname|(?:code )?alias|folder.*|type|depth|(?:nested )?level|guid"
        r"|weight.*|code ?group \d+|(?:in|ex)clusion.*|exclude.*|when (?:not )?to use"
        r"|häufigkeit|farbe|dateien|referenzen"
    ),
}


def normalise_header(cell: str) -> str:
    """Return a header in the form in which the known ones are listed."""
    return " ".join(cell.lower().replace("_", " ").split())


def guess_role(cell: str) -> str:
    """Return the field of `CodebookRow` that a header names, "unused", or "" if it is unknown.

    A "code" is taken for a name here, though it may yet turn out to hold numbers.
    """
    header = normalise_header(cell)
    listed = {"name": NAME_HEADERS, "number": NUMBER_HEADERS, "parent": PARENT_HEADERS}
    roles = [role for role, headers in listed.items() if header in headers]
    roles += [role for role, pattern in _PATTERN_OF_ROLE.items() if re.fullmatch(pattern, header)]
    return roles[0] if roles else ""


def has_known_headers(row: list[str]) -> bool:
    """Return whether at least two of a row's cells are headers such as "code" and "label"."""
    roles = [role for cell in row if (role := guess_role(cell))]
    return len(roles) >= 2 and ("name" in roles or "unused" not in roles or "note" in roles)


def rank_header(cell: str, known: list[str]) -> int:
    """Return a header's place in a list of them. An unknown one comes last."""
    header = normalise_header(cell)
    return known.index(header) if header in known else len(known)
