"""What is wrong with a set of seeds, in words that say what to do about it."""

from collections import Counter

import numpy as np
import pyarrow as pa

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError, quoted
from sd2c_core.base.settings import TextSettings
from sd2c_core.seeds.clusters import Cluster, Seeds
from sd2c_core.seeds.matching import Matches, Pattern, find, pattern_of
from sd2c_core.text.documents import Documents
from sd2c_core.text.tokens import Tokens, tokenize

_BY_MEANING = " It is used by its meaning alone."
_NOTHING_OCCURS = (
    "No seed word occurs in the collection. Check the text column, the language and the spelling."
)


def matched_forms(tokens: Tokens, pattern: Pattern, at: Array) -> dict[str, int]:
    """How a seed's occurrences were written, commonest first."""
    if not len(at):
        return {}
    forms, times = np.unique(
        tokens.form[at[:5000, None] + np.arange(len(pattern))], axis=0, return_counts=True
    )
    written: Counter[str] = Counter()
    shown = (
        tokens.lexicon.forms
        if any(kind == "capitals" for kind, _ in pattern)
        else tokens.lexicon.lower_forms
    )
    for row, number in zip(forms, times.tolist(), strict=True):
        written[" ".join(shown.take(row).to_pylist())] += number
    return dict(written.most_common())


def near_words(tokens: Tokens, typed: str, most: int = 3) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    forms = tokens.lexicon.lower_forms.to_pylist()
    edits = 1 if len(typed) < 6 else 2
    found = process.extract(
        typed.lower(), forms, scorer=OSA.distance, score_cutoff=edits, limit=200
    )
    times = np.bincount(tokens.form, minlength=len(forms))
    ranked = sorted(
        (distance, -times[at], form) for form, distance, at in found if distance and times[at]
    )
    return list(dict.fromkeys(form for _, _, form in ranked if len(form) > 1))[:most]


def seed_notes(
    documents: Documents, seeds: Seeds, matches: Matches, by_meaning: bool = False
) -> list[str]:
    """The warnings of a run; an error when no seed occurs. `matches` covers every document."""
    occurs = dict(zip(matches.patterns, matches.documents_with > 0, strict=True))
    taught = set(seeds.corrections_in_force.values())
    notes, alive, owners = [], bool(taught), dict[Pattern, dict[str, str]]()
    for cluster in seeds.clusters:
        unknown = []
        for word in cluster.wanted:
            pattern = pattern_of(word, documents.settings)
            owners.setdefault(pattern, {})[cluster.name] = word
            if not occurs[pattern]:
                unknown.append(word)
                hint = _BY_MEANING if by_meaning else _spelling_hint(documents.tokens, word)
                notes.append(f'The seed "{word}" of "{cluster.name}" is in no document.{hint}')
        if len(unknown) < len(cluster.wanted) or (by_meaning and (cluster.wanted or cluster.note)):
            alive = True
        elif cluster.key not in taught:
            cause = (
                f"none of its seeds ({quoted(unknown)}) occurs"
                if unknown
                else "it has no seed words"
            )
            notes.append(
                f'"{cluster.name}" has 0 documents: {cause}. Add a word that the texts use.'
            )
    if not alive:
        raise SD2CError(" ".join([_NOTHING_OCCURS, *notes[:3]]))
    for sharing in owners.values():
        if len(sharing) > 1:
            word = next(iter(sharing.values()))
            notes.append(
                f'The seed "{word}" is shared by {quoted(sharing)}; it counts equally for each.'
            )
    return notes


def excluded_seeds(cluster: Cluster, by: Cluster, settings: TextSettings) -> list[str]:
    """The seeds of `cluster` that an exclusion of `by` also matches."""

    def matches(seed: str, text: str) -> bool:
        tokens = tokenize(pa.array([text], pa.large_string()), settings)
        return bool(len(find(tokens, [pattern_of(seed, settings)])[0]))

    return [
        seed
        for seed in cluster.wanted
        if any(matches(word, seed) or ("*" in seed and matches(seed, word)) for word in by.excluded)
    ]


def _spelling_hint(tokens: Tokens, word: str) -> str:
    near = " or ".join(quoted([form]) for form in near_words(tokens, word))
    return f" Did you mean {near}?" if near else ""
