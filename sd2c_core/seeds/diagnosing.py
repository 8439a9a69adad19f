"""What is wrong with a set of seeds, in words that say what to do about it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from sd2c_core.base.arrays import Array, one_hot
from sd2c_core.base.errors import SD2CError, counted, quoted
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.matching import Matches, Pattern, find, pattern_of
from sd2c_core.sorting.deciding import Assignment
from sd2c_core.text.documents import Documents
from sd2c_core.text.tokens import Tokens

_TOO_COMMON = 0.25
_TOO_RARE = 3
_ENOUGH_TO_JUDGE = 10
_CLOSE_CALL = 0.5


@dataclass(frozen=True)
class SeedReport:
    word: str
    documents: int
    forms: list[str]
    near: list[str]
    """For a seed that does not occur: words of the collection that are spelled like it."""
    flags: list[str]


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
    language = documents.settings.language
    occurs = dict(zip(matches.patterns, matches.documents_with > 0, strict=True))
    notes, alive, owners = [], bool(seeds.corrections), dict[Pattern, dict[str, str]]()
    for cluster in seeds.clusters:
        unknown = []
        for word in cluster.wanted:
            pattern = pattern_of(word, language)
            owners.setdefault(pattern, {})[cluster.name] = word
            if not occurs[pattern]:
                unknown.append(word)
                near = [] if by_meaning else near_words(documents.tokens, word)
                hint = (
                    f" Did you mean {' or '.join(quoted([form]) for form in near)}?" if near else ""
                )
                hint += " It is used by its meaning alone." * by_meaning
                notes.append(f'The seed "{word}" of "{cluster.name}" is in no document.{hint}')
        if len(unknown) < len(cluster.wanted) or (by_meaning and (cluster.wanted or cluster.note)):
            alive = True
        elif cluster.name not in seeds.corrections.values():
            cause = (
                f"none of its seeds ({quoted(unknown)}) occurs"
                if unknown
                else "it has no seed words"
            )
            notes.append(
                f'"{cluster.name}" has 0 documents: {cause}. Add a word that the texts use.'
            )
    if not alive:
        raise SD2CError(
            " ".join(
                [
                    "No seed word occurs in the collection. Check the text column, the language "
                    "and the spelling.",
                    *notes[:3],
                ]
            )
        )
    for sharing in owners.values():
        if len(sharing) > 1:
            word = next(iter(sharing.values()))
            notes.append(
                f'The seed "{word}" is shared by {quoted(sharing)}; it counts equally for each.'
            )
    return notes


def seed_reports(
    tokens: Tokens, seeds: Seeds, assignment: Assignment
) -> dict[str, list[SeedReport]]:
    """By cluster. `assignment` may cover only the leading documents."""
    language = tokens.lexicon.language
    listed = [(at, word) for at, cluster in enumerate(seeds.clusters) for word in cluster.wanted]
    patterns = [pattern_of(word, language) for _, word in listed]
    reports: dict[str, list[SeedReport]] = {name: [] for name in seeds.names}
    for (own, word), pattern, at in zip(listed, patterns, find(tokens, patterns), strict=True):
        holding = np.unique(tokens.document[at])
        landed = np.bincount(
            assignment.cluster[holding[holding < len(assignment)]], minlength=len(seeds)
        )
        flags = []
        if (
            len(holding)
            > max(_TOO_COMMON, 1.5 / len(seeds) if len(seeds) > 1 else 0.5) * len(tokens)
            >= _ENOUGH_TO_JUDGE
        ):
            flags.append(f"too common: in {len(holding) / len(tokens):.0%} of all documents")
        elif 0 < len(holding) < _TOO_RARE and len(tokens) > 100:
            flags.append(f"rare: in only {counted(len(holding), 'document')}")
        if others := {
            seeds.names[k]
            for (k, _), p in zip(listed, patterns, strict=True)
            if p == pattern and k != own
        }:
            flags.append(f"shared with {quoted(sorted(others))}")
        elif (top := landed[: len(seeds)].argmax()) != own and landed[top] > max(
            landed[own], _ENOUGH_TO_JUDGE
        ):
            flags.append(f'mostly found in "{seeds.names[top]}"')
        near = [] if len(holding) else near_words(tokens, word)
        forms = list(matched_forms(tokens, pattern, at))
        reports[seeds.names[own]].append(SeedReport(word, len(holding), forms, near, flags))
    return reports


def hard_to_tell_apart(assignment: Assignment) -> list[tuple[int, int]]:
    """Pairs of clusters for which a good part of the documents were close calls between the two."""
    seeded = assignment.mentions.shape[1]
    members = one_hot(assignment.cluster, seeded)
    close = members.T @ one_hot(
        np.where(assignment.margin < _CLOSE_CALL, assignment.runner_up, -1), seeded
    )
    sizes = members.sum(axis=0)
    between = close + close.T
    confused = (between > 0.1 * (sizes + sizes[:, None])) & (between >= _ENOUGH_TO_JUDGE)
    return [(int(a), int(b)) for a, b in np.argwhere(np.triu(confused, 1))]
