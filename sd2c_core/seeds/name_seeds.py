"""Take seeds from a cluster's name, for a codebook that has only names.

A cluster without seeds gets no document until the user gives it some. Its name is often a fair
first seed: "Crime and justice" gives "crime" and "justice". A phrase is never broken into its
words, since those would put many wrong documents in the cluster.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import pyarrow as pa

from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.patterns import compile_seed
from sd2c_core.seeds.search import find_hits
from sd2c_core.text import Tokens, get_stop_words, is_listed_non_answer

_SEPARATOR = re.compile(r"[,;:|，、]|(?<=[\w ]{2})[/&]|\s[-–—+]\s|\b(?:and|or|und|oder|et|ou)\b")
"""A slash or an ampersand after a single letter parts nothing, as in "N/A" and "A&E"."""
_ASIDE = re.compile(r"\([^)]*\)|\[[^]]*\]")
"""What stands in brackets qualifies the name, as in "Economy (general)" or "Prices (not fuel)"."""
_CATCH_ALL = re.compile(r"(?:all |any )?others?\b|misc|general$|unspecified$|unclear$")
"""Such a cluster is defined by what the others leave over, and not by any word."""


def suggest_seeds_from_names(names: Sequence[str], tokens: Tokens) -> list[tuple[str, ...]]:
    """Return, for each name, the parts of it that the documents use. There may be none."""
    settings = tokens.lexicon.settings
    stop_words = get_stop_words(settings)
    parts_by_name = _list_own_parts(names)
    all_parts = [part for parts in parts_by_name for part in parts]
    candidates = [part for part in all_parts if not stop_words.issuperset(part.split())]
    hits = find_hits(tokens, [compile_seed(part, settings) for part in candidates])
    occurring = {part for part, part_hits in zip(candidates, hits, strict=True) if len(part_hits)}
    # A non-answer such as "don't know" is among the documents only once a seed matches it.
    is_non_answer = is_listed_non_answer(pa.array(all_parts, pa.large_string()), settings)
    occurring |= set(compress(all_parts, is_non_answer))
    return [tuple(part for part in parts if part in occurring) for parts in parts_by_name]


def take_seeds_from_names(seeds: Seeds) -> Seeds:
    """Give each cluster the parts of its name as seeds, but for the parents, which only add up."""
    own_parts = _list_own_parts(seeds.names)
    clusters = [
        replace(cluster, words=(*own_parts[position], *cluster.words))
        if position not in seeds.children
        else cluster
        for position, cluster in enumerate(seeds.clusters)
    ]
    return replace(seeds, clusters=tuple(clusters))


def _list_own_parts(names: Sequence[str]) -> list[list[str]]:
    """Return the parts of each name that tell its cluster from the others.

    A part that several names share, as "staff" in "Staff - rude" and "Staff - kind", is left out,
    unless it is the whole of one name only.
    """
    parts_by_name = [_split_name(name) for name in names]
    n_names = Counter(part for parts in parts_by_name for part in parts)
    return [
        [
            part
            for part in parts
            if n_names[part] == 1 or parts == [part] and parts_by_name.count(parts) == 1
        ]
        for parts in parts_by_name
    ]


def _split_name(name: str) -> list[str]:
    """Return a name's phrases in lower case, without the signs that mean something in a seed."""
    text = re.sub(r'[_*="]', " ", _ASIDE.sub(" ", name.lower()))
    if _CATCH_ALL.match(text.strip()):
        return []
    parts = (" ".join(part.split()).strip("-.!? ") for part in _SEPARATOR.split(text))
    return list(dict.fromkeys(part for part in parts if part and not _CATCH_ALL.match(part)))
