"""Hold what one line or row of a codebook says of a cluster, and tell its pieces apart."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from sd2c_core.reading.headers import is_blank
from sd2c_core.seeds import Seeds, parse_words

Cells = list[list[str]]
"""Rows of texts, in which a blank cell is ""."""

NUMBER = r"-?\d{1,6}(?:\.\d{1,3})*"
"""It also matches what no cluster can have, such as -9 and 1.2, so that those get a message."""
NUMBER_MARKER = re.compile(rf"[(\[#]?({NUMBER})(?:[.)\]]+(?!\d)|\s*=|\s+[-–—](?=\s)|(?= *\t))\s*")
"""A number whose punctuation shows that it is no part of the name: "1.", "(1)", "1 =" or "1 -"."""

_MAX_WORDS_IN_SEED = 5
_MIN_WORDS_IN_SENTENCE = 3


@dataclass
class CodebookRow:
    """A CodebookRow has one cluster's fields as they were typed. Any but the name may be blank."""

    name: str
    number: str = ""
    words: str = ""
    note: str = ""
    parent: str = ""
    strictness: str = ""


@dataclass(frozen=True)
class Codebook:
    """A Codebook is what was understood of a file or a pasted text."""

    seeds: Seeds
    """The clusters, of which any or all may lack seed words."""
    notes: list[str]
    """Sentences for the user on what was guessed, passed over, renamed or joined."""

    @property
    def has_seed_words(self) -> bool:
        """Return whether any cluster has a seed word."""
        return any(cluster.seed_words for cluster in self.seeds.clusters)


def clean_cell(cell: object) -> str:
    """Return a cell as text, without the apostrophe that keeps "-pizza" from being a formula."""
    text = "" if is_blank(cell) else str(cell).strip()
    return text[1:] if text.startswith(("'-", "'=", "'+", "'@")) else text


def transpose(rows: Cells) -> Cells:
    """Return the columns, filled up with blanks to one length."""
    return [list(column) for column in zip_longest(*rows, fillvalue="")]


def is_list(text: str) -> bool:
    """Return whether a text has several items, as a list of seeds does."""
    return len(parse_words(text)) > 1


def is_description(text: str) -> bool:
    """Return whether a text reads as a sentence about a cluster, and not as its seeds.

    As a seed, a sentence would match no document.
    """
    if not text or text.startswith(('"', "“")):
        return False
    n_words = max((len(item.split()) for item in parse_words(text)), default=0)
    starts_as_sentence = text[0].isupper() and (
        n_words > _MIN_WORDS_IN_SENTENCE or not is_list(text)
    )
    is_written_out = text.endswith(".") or starts_as_sentence
    return n_words > _MAX_WORDS_IN_SEED or (n_words >= _MIN_WORDS_IN_SENTENCE and is_written_out)
