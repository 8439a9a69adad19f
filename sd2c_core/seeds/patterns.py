"""Compile a typed seed into a pattern, which `search` then looks for in the documents.

A seed is a word or phrase. It matches by stem, unless it says otherwise: `deliver*` is a wildcard,
`=helpful` matches only that spelling, and `helpful [not help]` refuses the form "help".

A seed passes through the same tokenizer as the documents. That gives each word a *mark*, which
tells what stood directly before it (a hyphen, a dot, the @ of a handle) or that it is a symbol.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

from sd2c_core.base.settings import TextSettings
from sd2c_core.text import (
    DOT,
    HANDLE,
    MAX_COMPOUND_WORDS,
    PAUSE,
    SYMBOL,
    SpellingRules,
    get_filler_words,
    get_negations,
    get_text_rules,
    is_spaceless,
    lowercase_words,
    split_mark,
    split_text,
    strip_accents,
    words_to_terms,
)

_STAR = "qxwildcardxq"
"""This stands for `*` while a seed is tokenized: letters survive that, and `*` would not."""
_REFUSED_FORM = re.compile(r"\s*\[not ([^\[\]]+)\]")
_MAX_CHINESE_WORD_LENGTH = 2 * MAX_COMPOUND_WORDS


class _SeedWord(NamedTuple):
    mark: str
    """The tokenizer's mark, or blank."""
    text: str


class WordMatcher(NamedTuple):
    """A WordMatcher says what one word of a document must be, to match one word of a seed."""

    kind: Literal["term", "capitals", "wildcard", "exact"]
    """What `text` is compared with.

    "term" takes the word's stem, "capitals" the word as written, and "exact" the word in lower
    case. "wildcard" is in lower case too, and `*` stands for any letters.
    """
    text: str
    unaccented: str = ""
    """The text without its accents, which also matches; blank if it has none.

    A word with other accents is another word, and does not match.
    """
    mark: str = ""
    """The mark that the word must have, or blank for any."""


MatchStep = tuple[int, int, WordMatcher]
"""(first, end, matcher): one word of a document can stand for the seed's words first:end."""


@dataclass(frozen=True, order=True)
class SeedPattern:
    """A SeedPattern describes the sequences of words that count as an occurrence of one seed.

    Saved models keep their seeds' weights in the order in which patterns sort, so the order of
    these fields, and of a WordMatcher's, must not change.
    """

    matchers: tuple[WordMatcher, ...] = ()
    """One matcher for each word of the seed. A seed of only punctuation has none."""
    joins: tuple[MatchStep, ...] = ()
    """The ways to write several of the words as one, such as "checkin" for `check in`."""
    refused: tuple[str, ...] = ()
    """The forms, in lower case, that would match had the user not refused them."""

    @property
    def steps(self) -> list[MatchStep]:
        """Return a step for each single word and for each join, in the order of their starts."""
        single_words = [(index, index + 1, matcher) for index, matcher in enumerate(self.matchers)]
        return sorted([*single_words, *self.joins])

    def has_kind(self, kind: str) -> bool:
        """Return whether any word of the seed has a matcher of this kind."""
        return any(matcher.kind == kind for matcher in self.matchers)


def parse_refused_forms(seed: str) -> list[str]:
    """Return the forms in a seed's `[not ...]` clauses, in lower case."""
    return [form.strip().lower() for form in _REFUSED_FORM.findall(seed)]


def set_refused_forms(seed: str, forms: list[str]) -> str:
    """Return the seed with a `[not ...]` clause for each form, in place of any that it had."""
    return _REFUSED_FORM.sub("", seed) + "".join(f" [not {form}]" for form in forms)


def strip_seed_syntax(seed: str) -> str:
    """Return a seed's words without the `=`, `*` and `[not ...]` that say how to match them."""
    return set_refused_forms(seed, forms=[]).removeprefix("=").replace("*", "")


# Every edit asks for all the seeds in turn, under a few settings. So a cache that cannot hold them
# all is of no use.
@lru_cache(maxsize=50_000)
def compile_seed(seed: str, settings: TextSettings) -> SeedPattern:
    """Compile one typed seed. If it holds nothing to search for, the pattern matches nothing."""
    # Models of format 1 have no spelling rules, and know neither `=`, `[not ...]` nor joins.
    spelling = get_text_rules(settings).spelling
    refused = parse_refused_forms(seed) if spelling else []
    phrase = set_refused_forms(seed, forms=[]) if spelling else seed
    is_exact = bool(spelling) and phrase.startswith("=")
    words = _split_seed(phrase if is_exact else re.sub(r"\*+", _STAR, phrase), settings)

    # Chinese, Japanese and Thai, among others, have no spaces between their words.
    if any(is_spaceless(word.text, settings) for word in words):
        words = [word for word in words if word.text != _STAR]
        if spelling and settings.language == "zh":
            return replace(_compile_chinese(words, is_exact, settings), refused=tuple(refused))
        if len(words) == 1:  # Such words run together, so the seed may be part of a longer one.
            anywhere = WordMatcher("wildcard", f"*{words[0].text}*")
            return SeedPattern(matchers=(anywhere,), refused=tuple(refused))
    if not any(word.text.replace(_STAR, "") for word in words):
        return SeedPattern()

    # In a phrase that is typed all in capitals, the capitals say nothing about any one word.
    heed_capitals = len(words) == 1 or not phrase.isupper()
    matchers = [
        _make_matcher(word, settings, is_exact=is_exact, heed_capitals=heed_capitals)
        for word in words
    ]
    joins = _list_joins(words, spelling, settings) if spelling and not is_exact else []
    return SeedPattern(matchers=tuple(matchers), joins=tuple(joins), refused=tuple(sorted(refused)))


def _split_seed(phrase: str, settings: TextSettings) -> list[_SeedWord]:
    """Tokenize a seed, without the punctuation at its ends, which the tokenizer gives as PAUSE."""
    words = [_SeedWord(*split_mark(word)) for word in split_text(phrase, settings)]
    while words and words[-1].text == PAUSE:
        words.pop()
    if get_text_rules(settings).spelling:
        while words and words[0].text == PAUSE:
            words.pop(0)
    return words


def _make_matcher(
    word: _SeedWord, settings: TextSettings, *, is_exact: bool, heed_capitals: bool
) -> WordMatcher:
    """Choose how one word of a seed is matched."""
    text = word.text
    unaccented = strip_accents(text) if get_text_rules(settings).spelling else text
    required_mark = word.mark if word.mark in (HANDLE, SYMBOL) or is_exact else ""
    if _STAR in text:
        text, unaccented = (
            form.replace(_STAR, "*") for form in lowercase_words([text, unaccented], settings)
        )
        return WordMatcher(
            "wildcard", text, unaccented if unaccented != text else "", mark=required_mark
        )
    is_in_capitals = heed_capitals and len(text) > 1 and text.isupper()
    if is_in_capitals and text.lower() in get_filler_words(settings):
        return WordMatcher("capitals", text, mark=required_mark)  # IT is not "it", nor US "us".
    if is_exact or required_mark:
        # Python would lower "İ" to two characters, but in the documents it becomes a plain "i".
        return WordMatcher("exact", text.replace("İ", "i").lower(), mark=required_mark)
    term, unaccented_term = words_to_terms([text, unaccented], settings)
    return WordMatcher("term", term, unaccented_term if unaccented_term != term else "")


def _list_joins(
    words: list[_SeedWord], spelling: SpellingRules, settings: TextSettings
) -> list[MatchStep]:
    """Return a step for each run of the seed's words that a document might write as one word."""
    never_joined = get_negations(settings) | {"a", "i"}

    def can_join(before: _SeedWord, after: _SeedWord) -> bool:
        if {before.mark, after.mark} & {HANDLE, SYMBOL} or PAUSE in (before.text, after.text):
            return False
        if after.mark:  # The seed itself joins them, as `log-in` does.
            return True
        left, right = before.text.lower(), after.text.lower()
        return not (
            left in never_joined  # "not ice" is not "notice".
            or right in spelling.contractions.split()
            or len(left + right) == 2  # "R & D" is not "Rd".
            or (left[-1] + right[0]).isdigit()  # "1 2" is not "12".
            or is_spaceless(right, settings)
        )

    joins_next = [can_join(before, after) for before, after in pairwise(words)]
    joins = []
    for first in range(len(words)):
        for end in range(first + 2, min(first + MAX_COMPOUND_WORDS, len(words)) + 1):
            if not all(joins_next[first : end - 1]):
                continue
            joined = "".join(word.text for word in words[first:end])
            if words[first + 1].mark == DOT and _STAR not in joined:
                joined = joined.upper()  # "u.s." is "US", and not "us".
            joined_word = _SeedWord(mark="", text=joined)
            matcher = _make_matcher(joined_word, settings, is_exact=False, heed_capitals=True)
            joins.append((first, end, matcher))
    return joins


def _compile_chinese(words: list[_SeedWord], is_exact: bool, settings: TextSettings) -> SeedPattern:
    """Compile a Chinese seed character by character, with a join for every run of characters.

    The segmenter may cut a seed alone otherwise than within a sentence, so any cut must match.
    """
    # A unit is one Chinese character, or a whole word of another script.
    units = [
        _SeedWord(word.mark, text)
        for word in words
        for text in (word.text if is_spaceless(word.text, settings) else [word.text])
    ]
    joins = []
    for first, end in combinations(range(len(units) + 1), 2):
        if 1 < end - first <= _MAX_CHINESE_WORD_LENGTH:
            joined = "".join(unit.text for unit in units[first:end])
            joins.append((first, end, WordMatcher("term", words_to_terms([joined], settings)[0])))
    if not is_exact and all(is_spaceless(unit.text, settings) for unit in units):
        # The whole seed may also be part of a longer word.
        whole_seed = "".join(unit.text for unit in units)
        joins.append((0, len(units), WordMatcher("wildcard", f"*{whole_seed}*")))
    matchers = [
        _make_matcher(unit, settings, is_exact=False, heed_capitals=False) for unit in units
    ]
    return SeedPattern(matchers=tuple(matchers), joins=tuple(joins))
