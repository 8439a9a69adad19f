"""Tell which texts are spellings of one value, and put values in the order that people expect."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_NUMBER = re.compile(r"((?:^-)?\d+(?:\.\d+)?)")
_UPPER_BOUND = re.compile(r"(?i)under|below|less than|up to|<")
_IGNORED_IN_ORDER = re.compile(
    r"^(?:under|below|less than|up to|over|above|more than|[<>=£$€\s])+|,(?=\d{3})"
)
"""Matches what comes before a leading number, as in "over £5", and thousands separators."""


def fold_spellings(texts: pd.Series) -> pd.Series:
    """Return a key for each text, which is the same for all spellings of one value.

    Spellings differ in letter case or width, in white space, in the shape of an apostrophe, or
    in whether an accent is stored with its letter or after it.
    """
    keys = pc.utf8_lower(pc.utf8_normalize(pa.array(texts, pa.large_string()), "NFKD"))
    keys = pc.replace_substring_regex(keys, r"[\s\pZ]{2,}|[^\PZ ]|[\t\r\n]", " ")
    keys = pc.utf8_trim_whitespace(pc.replace_substring(keys, "’", "'"))
    return pd.Series(keys, index=texts.index, dtype=str)


def unify_spellings(texts: pd.Series, n_rows: pd.Series) -> pd.Series:
    """Replace each text by the spelling of its value that the most rows have."""
    keys = fold_spellings(texts)
    if keys.is_unique:
        return texts
    commonest_first = n_rows.sort_values(ascending=False, kind="stable").index
    return texts[commonest_first].groupby(keys, sort=False).transform("first")[texts.index]


def make_natural_sort_key(name: str) -> tuple[object, ...]:
    """Order "Under 18" before "18-24" before "100+", and "Ward 2" before "Ward 10"."""
    bare_name = _IGNORED_IN_ORDER.sub("", name.casefold())
    # The split alternates between text and numbers. The leading 0 or 1 puts numbers first.
    pieces = [
        (0, float(piece), "") if index % 2 else (1, 0.0, piece)
        for index, piece in enumerate(_NUMBER.split(bare_name))
        if piece
    ]
    # Of names with the same first number, an upper bound comes first.
    return pieces[:1], not _UPPER_BOUND.match(name), pieces
