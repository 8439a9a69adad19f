"""Find where compiled seeds occur among the tokens of a collection, and how they are written.

A *seed* is a keyword or phrase that the user gave a cluster. `Tokens` holds the words of all
documents in one array, each as the id of a *form*: a distinct word as written, with a *mark* that
tells what stood before it (a hyphen, a dot, an @). A seed's pattern has a matcher for each of its
words. Each matcher is tested once against the lexicon of forms, and the rest of the search only
indexes arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array
from sd2c_core.seeds.patterns import SeedPattern, WordMatcher
from sd2c_core.text import HANDLE, Lexicon, Tokens, concatenate_ranges

_MAX_CACHED_SEARCHES = 10_000
_PREFIX_BY_MARK = (" ", "-", "'", ".", "", " @", "")
"""What is written before a word, by the code of its mark.

The marks are: none, hyphen, apostrophe, dot, a seam as in #LostBag, handle and symbol.
"""


@dataclass(frozen=True)
class Hits:
    """Hits are the occurrences of one seed, each a range of token indices."""

    first: Array
    """(hits,) The first token of each."""
    end: Array
    """(hits,) One past the last token of each."""

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, selection: Array | slice) -> "Hits":
        return Hits(first=self.first[selection], end=self.end[selection])

    @cached_property
    def tokens(self) -> Array:
        """Return the indices of all the tokens that the hits cover, hit after hit."""
        return concatenate_ranges(self.first, self.end - self.first)


def find_hits(tokens: Tokens, patterns: Sequence[SeedPattern]) -> list[Hits]:
    """Return each pattern's occurrences, leaving out those in quoted replies of an email.

    Results are cached on `tokens`, so that an edit of the seeds searches only for the new ones.
    """
    # Another thread may clear the cache, so what it holds is taken out first.
    cached = {pattern: tokens.search_cache.get(pattern) for pattern in patterns}
    hits_by_pattern = {pattern: hits for pattern, hits in cached.items() if hits is not None}
    new_patterns = [pattern for pattern, hits in cached.items() if hits is None]
    if new_patterns:
        search = _PatternSearch(tokens, new_patterns)
        new_hits = {pattern: search.find(pattern) for pattern in new_patterns}
        hits_by_pattern.update(new_hits)
        if len(tokens.search_cache) + len(new_hits) > _MAX_CACHED_SEARCHES:
            tokens.search_cache.clear()
        tokens.search_cache.update(hits_by_pattern)
    return [hits_by_pattern[pattern] for pattern in patterns]


def count_matched_forms(tokens: Tokens, pattern: SeedPattern, hits: Hits) -> dict[str, int]:
    """Count the ways in which a seed's occurrences were written, commonest first.

    They are in lower case, unless the seed matches only capitals.
    """
    spellings = _spell_hits(tokens, hits)
    if not pattern.has_kind("capitals"):
        spellings = pc.utf8_lower(spellings)
    counts = pc.value_counts(spellings)
    pairs = zip(counts.field("values").to_pylist(), counts.field("counts").to_pylist(), strict=True)
    return dict(sorted(pairs, key=lambda pair: (-pair[1], pair[0])))


class _PatternSearch:
    """A _PatternSearch does the work that several patterns share, and then finds each of them."""

    def __init__(self, tokens: Tokens, patterns: Sequence[SeedPattern]) -> None:
        steps = [step for pattern in patterns for step in pattern.steps]
        matchers = sorted({matcher for _, _, matcher in steps}, key=str)
        self._tokens = tokens
        self._accepted_forms = _match_forms(tokens.lexicon, matchers)
        self._compounds = _match_compounds(
            tokens, [matcher for matcher in matchers if matcher.kind != "exact"]
        )
        # One pass over all tokens finds those at which any of the patterns could start.
        can_start = np.zeros(len(tokens.lexicon.forms), bool)
        for matcher in {matcher for first, _, matcher in steps if first == 0}:
            can_start |= self._accepted_forms[matcher]
        self._candidates = np.flatnonzero(can_start[tokens.form_ids] & ~tokens.is_quoted)
        self._candidate_forms = tokens.form_ids[self._candidates]

    def find(self, pattern: SeedPattern) -> Hits:
        """Find one of the patterns, by extending partial hits from its first word to its last."""
        # partial_hits[n] match the seed's first n words. A step covers its words first:end.
        partial_hits: list[list[Hits]] = [[] for _ in range(len(pattern.matchers) + 1)]
        for first, end, matcher in pattern.steps:
            if first == 0:
                partial_hits[end] += self._start_hits(matcher)
            else:
                partial_hits[end] += self._extend_hits(_concatenate(partial_hits[first]), matcher)
        hits = _drop_duplicate_hits(_concatenate(partial_hits[-1]))
        if not pattern.refused:
            return hits
        spellings = pc.utf8_lower(_spell_hits(self._tokens, hits))
        is_refused = pc.is_in(spellings, pa.array(pattern.refused))
        return hits[~is_refused.to_numpy(zero_copy_only=False)]

    def _start_hits(self, matcher: WordMatcher) -> list[Hits]:
        """Return the single tokens and the compounds that the matcher accepts."""
        is_accepted = self._accepted_forms[matcher][self._candidate_forms]
        starts = self._candidates[is_accepted]
        started = [Hits(first=starts, end=starts + 1)]
        for compound_starts, size in self._compounds.get(matcher, ()):
            started.append(Hits(first=compound_starts, end=compound_starts + size))
        return started

    def _extend_hits(self, hits: Hits, matcher: WordMatcher) -> list[Hits]:
        """Return the hits that an accepted token or compound follows, extended over it."""
        tokens = self._tokens
        document_ends = tokens.starts[tokens.document_of_token[hits.first] + 1]
        hits = hits[hits.end < document_ends]
        continuations = [(self._accepted_forms[matcher][tokens.form_ids[hits.end]], 1)]
        for compound_starts, size in self._compounds.get(matcher, ()):
            continuations.append((np.isin(hits.end, compound_starts), size))
        return [
            Hits(first=hits.first[continues], end=hits.end[continues] + size)
            for continues, size in continuations
        ]


def _spell_hits(tokens: Tokens, hits: Hits) -> pa.Array:
    """Rebuild the text of each hit from its words and their marks, as in "Wi-Fi"."""
    lexicon = tokens.lexicon
    form_ids = tokens.form_ids[hits.tokens]
    offsets = np.r_[0, np.cumsum(hits.end - hits.first)]
    marks = lexicon.marks[form_ids]
    # What stands before a hit's first word is no part of the hit, unless it is a handle's @.
    first_words = offsets[:-1]
    marks[first_words] *= marks[first_words] == ord(HANDLE)

    prefixes = pa.array(_PREFIX_BY_MARK, lexicon.forms.type).take(marks)
    no_separator = pa.scalar("", lexicon.forms.type)
    words = pc.binary_join_element_wise(prefixes, lexicon.forms.take(form_ids), no_separator)
    phrases = pc.binary_join(pa.LargeListArray.from_arrays(offsets, words), no_separator)
    return pc.utf8_ltrim(phrases, " ")


def _concatenate(all_hits: list[Hits]) -> Hits:
    empty = np.zeros(0, int)
    return Hits(
        first=np.concatenate([empty, *(hits.first for hits in all_hits)]),
        end=np.concatenate([empty, *(hits.end for hits in all_hits)]),
    )


def _drop_duplicate_hits(hits: Hits) -> Hits:
    """Keep the shortest of the hits that share an end or a start, and order them by start.

    In "doctor's", both the token "doctor" and the compound "doctors" match the seed `doctor`.
    """
    hits = hits[np.argsort(hits.end - hits.first, kind="stable")]
    _, shortest_by_end = np.unique(hits.end, return_index=True)
    hits = hits[np.sort(shortest_by_end)]
    _, shortest_by_start = np.unique(hits.first, return_index=True)
    return hits[shortest_by_start]


def _match_compounds(
    tokens: Tokens, matchers: list[WordMatcher]
) -> dict[WordMatcher, list[tuple[Array, int]]]:
    """Find where a matcher's word is written as several joined tokens, as "Wi-Fi" is for `wifi`.

    Each pair is the first tokens of such compounds, and the number of tokens in each of them.
    """
    matches: dict[WordMatcher, list[tuple[Array, int]]] = {}
    for compounds in tokens.compounds:
        for matcher, is_accepted in _match_forms(compounds.lexicon, matchers).items():
            if is_accepted.any():
                starts = compounds.first_tokens[is_accepted[compounds.form_ids]]
                matches.setdefault(matcher, []).append((starts, compounds.size))
    return matches


def _match_forms(lexicon: Lexicon, matchers: list[WordMatcher]) -> dict[WordMatcher, Array]:
    """Return for each matcher a (forms,) mask of the forms that it accepts.

    Besides a form itself, its other spellings count, such as the word without a Korean particle.
    """
    unaccented = {
        matcher: matcher._replace(text=matcher.unaccented)
        for matcher in matchers
        if matcher.unaccented
    }
    accepted = _compare_forms(lexicon, [*matchers, *unaccented.values()])
    form_of_spelling, spellings = lexicon.other_spellings
    accepted_spellings = _compare_forms(spellings, matchers)
    for matcher in matchers:
        if matcher.kind != "exact":
            accepted[matcher][form_of_spelling[accepted_spellings[matcher]]] = True
        if matcher.unaccented:
            accepted[matcher] |= accepted[unaccented[matcher]]
        if matcher.mark:
            accepted[matcher] &= lexicon.marks == ord(matcher.mark)
        elif matcher.kind == "exact":  # `=support` does not match "@support".
            accepted[matcher] &= lexicon.marks != ord(HANDLE)
    return {matcher: accepted[matcher] for matcher in matchers}


def _compare_forms(lexicon: Lexicon, matchers: list[WordMatcher]) -> dict[WordMatcher, Array]:
    """Return for each matcher a (forms,) mask of the forms that equal its text, by its kind."""
    term_ids = lexicon.find_term_ids([matcher.text for matcher in matchers])
    masks = {}
    for matcher, term_id in zip(matchers, term_ids, strict=True):
        if matcher.kind == "term":
            masks[matcher] = lexicon.term_of_form == term_id
        elif matcher.kind == "wildcard":
            is_like = pc.match_like(lexicon.lower_forms, matcher.text.replace("*", "%"))
            masks[matcher] = is_like.to_numpy(zero_copy_only=False) & lexicon.is_word
        else:
            forms = lexicon.forms if matcher.kind == "capitals" else lexicon.lower_forms
            masks[matcher] = pc.equal(forms, matcher.text).to_numpy(zero_copy_only=False)
    return masks
