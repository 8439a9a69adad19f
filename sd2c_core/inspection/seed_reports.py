"""Report what each seed word matches and what may be wrong with it, for the person who edits seeds.

A seed is a keyword that the user gave a cluster. It matches several *forms* of a word ("charge",
"charges", "charged"). Counts are of the rows of the user's table, which the screens call documents.
A cluster's *position* is its index, and a document's *main cluster* is the one cluster to which it
is assigned; it may *mention* (speak about) several.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from sd2c_core.assignment import NO_RUNNER_UP, Assignment, Clustering
from sd2c_core.base.arrays import Array, count_pairs
from sd2c_core.base.errors import pluralise, quote_names
from sd2c_core.base.settings import TextSettings
from sd2c_core.features import Features
from sd2c_core.seeds import (
    ONLY_PUNCTUATION,
    SeedPattern,
    Seeds,
    compile_seed,
    count_matched_forms,
    describe_missed_forms,
    find_hits,
    find_similar_spellings,
    strip_seed_syntax,
)
from sd2c_core.text import Documents, is_listed_non_answer, is_respelling, split_mark, split_text

_MIN_TO_JUDGE = 10
"""A warning about a share needs about this many rows or documents behind it."""
_MAX_SHARE = 0.25
_MAX_MULTIPLE_OF_EVEN_SHARE = 1.5
"""A seed is too common above both _MAX_SHARE of the rows and this multiple of 1 / clusters."""
_MAX_SHARE_FOR_ONE_CLUSTER = 0.5
_MAX_SHARE_FOR_MENTIONS = 0.7
"""A document can mention many clusters, so a seed may then be in many more of the rows."""
_MIN_ROWS = 3
_SMALL_COLLECTION = 100
"""With no more documents than this, no seed is called rare."""
_CLOSE_CALL_MARGIN = 0.5
_MAX_CLOSE_CALL_SHARE = 0.1
_MAX_REMEMBERED_SEEDS = 10_000


@dataclass(frozen=True)
class SeedReport:
    """A SeedReport says what one seed matches in the collection."""

    word: str
    """The seed as it was typed."""
    n_rows: int
    """The rows that hold it."""
    forms: list[str]
    """The forms that it matches."""
    has_other_forms: bool
    """Whether any of those might surprise the user, as a plural would not."""
    similar_words: list[str]
    """For a seed that does not occur: words of the collection that are spelled like it."""
    warnings: list[str]
    """Short phrases for the screen, such as "rare: in only 2 documents"."""


@dataclass(frozen=True)
class _SeedUsage:
    """A _SeedUsage is how the collection uses one seed, whatever its cluster and the others."""

    documents: Array
    """The indices of the documents that hold it."""
    spelling: str
    report: SeedReport
    """It lacks the warnings that depend on the other seeds, or on a clustering."""


def build_seed_reports(
    features: Features, seeds: Seeds, clustering: Clustering | None, by_mentions: bool = False
) -> dict[str, list[SeedReport]]:
    """Return a report on every seed, by the name of its cluster.

    `clustering` may cover only the first documents, or be None. `by_mentions` says that the user
    counts every cluster that a document mentions, so that its main cluster matters less.
    """
    documents = features.documents
    n_total_rows = documents.copies.sum()
    max_rows = _choose_max_share(len(seeds), by_mentions) * n_total_rows
    subclusters = set(seeds.subclusters)
    look_up_usage = _get_usage_lookup(features)

    owners: dict[SeedPattern, set[int]] = defaultdict(set)
    for position, cluster in enumerate(seeds.clusters):
        for word in cluster.seed_words:
            owners[compile_seed(word, documents.settings)].add(position)
    find_hits(documents.tokens, list(owners))  # One pass over the tokens serves all the new seeds.

    reports: dict[str, list[SeedReport]] = {name: [] for name in seeds.names}
    for position, cluster in enumerate(seeds.clusters):
        family = _list_family(seeds, position)
        earlier_spellings: list[str] = []
        for word in cluster.seed_words:
            usage = look_up_usage(word)
            report, n_rows = usage.report, usage.report.n_rows

            warnings = []
            is_rare = 0 < n_rows < _MIN_ROWS and len(documents) > _SMALL_COLLECTION
            if n_rows > max_rows >= _MIN_TO_JUDGE:
                warnings.append(f"too common: in {n_rows / n_total_rows:.0%} of all documents")
            elif is_rare and not is_respelling(usage.spelling, earlier_spellings):
                # A misspelling is rare by nature, and is no fault as a seed.
                warnings.append(f"rare: in only {pluralise(n_rows, 'document')}")

            if other_owners := owners[compile_seed(word, documents.settings)].difference(family):
                names = sorted(seeds.names[owner] for owner in other_owners)
                warnings.append(f"shared with {quote_names(names)}")
            elif clustering and not by_mentions and position not in subclusters:
                # A subcluster only shares out its parent's documents, so its seeds may be anywhere.
                main_clusters = clustering.assignment.cluster
                assigned = usage.documents[usage.documents < len(main_clusters)]
                rival = _find_dominant_cluster(seeds, position, main_clusters[assigned])
                if rival is not None:
                    warnings.append(f'mostly found in "{seeds.names[rival]}"')

            reports[cluster.name].append(replace(report, warnings=warnings + report.warnings))
            earlier_spellings += [usage.spelling, *report.forms]
    return reports


def find_confused_pairs(assignment: Assignment) -> list[tuple[int, int]]:
    """Return the positions of each pair of seeded clusters that are hard to tell apart.

    Those are pairs for which a good part of their documents were close calls: one cluster won, and
    the other was the runner-up by a small margin.
    """
    n_seeded = assignment.mentions.shape[1]
    winner, runner_up = assignment.cluster, assignment.runner_up
    is_counted = (assignment.margin < _CLOSE_CALL_MARGIN) & (winner < n_seeded)
    is_counted &= (runner_up != NO_RUNNER_UP) & (runner_up < n_seeded)
    close_wins = count_pairs(winner[is_counted], runner_up[is_counted], (n_seeded, n_seeded))
    close_calls = (close_wins + close_wins.T).toarray()
    sizes = np.bincount(winner, minlength=n_seeded)[:n_seeded]
    pair_sizes = sizes + sizes[:, None]
    is_confused = (close_calls > _MAX_CLOSE_CALL_SHARE * pair_sizes) & (
        close_calls >= _MIN_TO_JUDGE
    )
    return [(int(first), int(second)) for first, second in np.argwhere(np.triu(is_confused, k=1))]


def _get_usage_lookup(features: Features) -> Callable[[str], _SeedUsage]:
    """Return a function that examines each seed once, so that an edit pays only for new ones."""
    documents = features.documents
    return features.memoise(
        "seed usage",
        documents.settings,
        lambda: lru_cache(_MAX_REMEMBERED_SEEDS)(partial(_examine_seed, documents)),
    )


def _examine_seed(documents: Documents, word: str) -> _SeedUsage:
    tokens, pattern = documents.tokens, compile_seed(word, documents.settings)
    (hits,) = find_hits(tokens, [pattern])
    seed_documents = np.unique(tokens.document_of_token[hits.first])
    n_rows = int(documents.copies[seed_documents].sum())

    warnings = []
    if taken := _list_taken_non_answers(documents, word, seed_documents):
        warnings.append(
            f"also takes the non-answer {quote_names(taken, limit=3)}. "
            f"If that is wrong, add -{taken[0]}"
        )
    if missed_forms := describe_missed_forms(tokens, word):
        warnings.append(missed_forms)
    if not pattern.matchers:
        warnings.append(ONLY_PUNCTUATION)

    may_be_misspelled = n_rows == 0 and bool(pattern.matchers)
    forms = list(count_matched_forms(tokens, pattern, hits))
    report = SeedReport(
        word=word,
        n_rows=n_rows,
        forms=forms,
        has_other_forms=_has_other_forms(word, forms, documents.settings),
        similar_words=find_similar_spellings(tokens, word) if may_be_misspelled else [],
        warnings=warnings,
    )
    return _SeedUsage(seed_documents, strip_seed_syntax(word).lower(), report)


def _choose_max_share(n_clusters: int, by_mentions: bool) -> float:
    """Return the share of the rows above which a seed is too common to mark out one cluster."""
    if by_mentions:
        return _MAX_SHARE_FOR_MENTIONS
    if n_clusters <= 1:
        return _MAX_SHARE_FOR_ONE_CLUSTER
    return max(_MAX_SHARE, _MAX_MULTIPLE_OF_EVEN_SHARE / n_clusters)


def _find_dominant_cluster(seeds: Seeds, position: int, main_clusters: Array) -> int | None:
    """Return the seeded cluster, if any, that got more of a seed's documents than its own family.

    `position` is the seed's cluster, and `main_clusters` are those of the documents that hold it.
    """
    n_documents = np.bincount(main_clusters, minlength=len(seeds))
    n_documents[position] = n_documents[_list_family(seeds, position)].sum()
    largest = int(n_documents[: len(seeds)].argmax())
    return largest if n_documents[largest] > max(n_documents[position], _MIN_TO_JUDGE) else None


def _list_taken_non_answers(documents: Documents, seed: str, seed_documents: Array) -> list[str]:
    """Return the non-answers that are sorted because they hold a seed which is only part of them.

    The seed `comment` takes "no comment", which the user may not have foreseen.
    """
    settings = documents.settings
    if not settings.seeded_non_answers:
        return []
    if is_listed_non_answer(pa.array([seed], pa.large_string()), settings)[0]:
        return []
    texts = documents.texts.take(seed_documents)
    taken = texts.filter(is_listed_non_answer(texts, settings)).to_pylist()
    return sorted({text.lower() for text in taken}, key=lambda text: (len(text), text))


def _list_family(seeds: Seeds, position: int) -> list[int]:
    """Return the positions of a cluster, and of all that stand above or below it."""
    return [position, *seeds.ancestors[position], *seeds.list_descendants(position)]


def _has_other_forms(seed: str, forms: list[str], settings: TextSettings) -> bool:
    """Return whether a seed matches more than itself and its plural or singular.

    Plurals surprise nobody, but a wildcard's matches and a stem's other relatives may.
    """
    word = strip_seed_syntax(seed).lower()
    lower_forms = {form.lower() for form in forms}
    # A single form that differs only in its punctuation, as "e-mail" from "email", is the seed.
    bare_seed = "".join(split_mark(token)[1] for token in split_text(word, settings))
    if [re.sub(r"[-'. ]", "", form) for form in lower_forms] == [bare_seed]:
        return False
    return bool(lower_forms - {word, f"{word}s", f"{word}es", word.removesuffix("s")})
