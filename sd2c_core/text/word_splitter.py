"""Split cleaned text into words, which keep their case and are not yet stemmed.

The input is a list of *runs*: stretches of characters without a space, such as "Wi-Fi,". A run
gives any number of words. A word may start with a *mark*, a control character that records what
stood before it in its run, so "Wi-Fi," gives "Wi", HYPHEN + "Fi" and PAUSE. The patterns come from
the text rules that the settings name. Rules without a `spelling` part make no marks.
"""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import TextSettings
from sd2c_core.text.rules import (
    CAMEL_CASE,
    MARKS,
    SYMBOL,
    SpellingRules,
    TextRules,
    get_text_rules,
)

PAUSE = "."
"""Stands for punctuation that ends a clause, so that no phrase is matched across it."""
END_OF_RUN = "\n"
"""Follows the words of each run, in a list of the words of many runs."""

_PLAIN_ASCII, _MARKED_ASCII, _UNICODE = range(3)
"""The three ways to split a run, quickest first."""
_ANY_MARK = f"[{''.join(MARKS)}]"
_HASHTAG = regex.compile(r"#\w+")
_CAMEL_CASE_BOUNDARY = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")


def is_spaceless(word: str, settings: TextSettings) -> bool:
    """Return whether the word is in a script that has no spaces between words, such as Thai."""
    if word.isascii():
        return False
    return bool(_compile_character_class(get_text_rules(settings).spaceless_scripts).match(word))


def split_runs_quickly(runs: pa.Array, settings: TextSettings) -> tuple[list[str], Array]:
    """Split runs as `split_runs` does, but send those of plain ASCII down quicker paths.

    That reorders the runs. Return their words in the new order, and each run's index in that order.
    """
    rules = get_text_rules(settings)

    def match_runs(pattern: str) -> Array:
        return pc.match_substring_regex(runs, pattern).to_numpy(zero_copy_only=False)

    path_of_run = np.full(len(runs), _PLAIN_ASCII)
    if rules.spelling:
        path_of_run[match_runs(rules.spelling.needs_marks)] = _MARKED_ASCII
    path_of_run[match_runs(rules.needs_unicode_path)] = _UNICODE

    def select_runs(path: int) -> list[str]:
        return runs.filter(path_of_run == path).to_pylist()

    words = _split_ascii_runs(select_runs(_PLAIN_ASCII), rules, spelling=None)
    words += _split_ascii_runs(select_runs(_MARKED_ASCII), rules, spelling=rules.spelling)
    words += split_runs(select_runs(_UNICODE), settings)
    new_order = np.argsort(path_of_run, kind="stable")
    return words, np.argsort(new_order)


def split_runs(runs: list[str], settings: TextSettings) -> list[str]:
    """Return the words and pauses of each run in turn, with END_OF_RUN after each run."""
    rules = get_text_rules(settings)
    # Working on one long string is far the fastest.
    text = _normalise_characters(END_OF_RUN.join([*runs, ""]), rules)
    text = _replace_pauses(text, rules)
    if settings.language == "en":
        text = _expand_negations(text, rules)
    if rules.spelling:
        text = _insert_marks(text, rules.spelling)
    # By default the interpreter's lock is given up and taken again for every match.
    words = _compile_unicode_tokens(rules).findall(text, concurrent=False)
    if not _compile_character_class(rules.spaceless_scripts).search(text):
        return words
    return [segment for word in words for segment in _segment_spaceless(word, settings)]


def split_text(text: str, settings: TextSettings) -> list[str]:
    """Return the words and pauses of one text, such as a seed, without cleaning it."""
    return [word for word in split_runs(text.split(), settings) if word != END_OF_RUN]


def split_mark(word: str) -> tuple[str, str]:
    """Return the word's mark, or "" if it has none, and the word without it."""
    return (word[0], word[1:]) if word[0] in MARKS else ("", word)


def _split_ascii_runs(
    runs: list[str], rules: TextRules, spelling: SpellingRules | None
) -> list[str]:
    """Split runs that need no normalising and hold no negation, with marks if given `spelling`."""
    text = _replace_pauses(END_OF_RUN.join([*runs, ""]), rules)
    word_pattern = "[A-Za-z0-9]+"
    if spelling:
        text = _insert_marks(text, spelling)
        word_pattern = f"{SYMBOL}.|{_ANY_MARK}?{word_pattern}"
    return re.findall(_build_token_pattern(word_pattern, rules), text)


def _normalise_characters(text: str, rules: TextRules) -> str:
    """Unify apostrophes and Unicode variants, and drop signs and invisible characters."""
    # NFKC would turn this sign into the letters "TM", as part of the word before it.
    text = text.replace("™", " ")
    if spelling := rules.spelling:
        text = re.sub(f"[{spelling.apostrophes}]", "'", text)
        text = re.sub(f"[{spelling.dropped_signs}]", " ", text)
    text = unicodedata.normalize("NFKC", text)
    return re.sub(rules.invisible, "", text).replace("’", "'")


def _replace_pauses(text: str, rules: TextRules) -> str:
    # `str.translate` is far slower on a text that is not all ASCII.
    for pause in rules.pauses:
        text = text.replace(pause, PAUSE)
    return text


def _expand_negations(text: str, rules: TextRules) -> str:
    """Give "not" a word of its own: "dont" becomes "do not", and "won't" becomes "will not"."""
    text = re.sub(rules.unmarked_negation, r"\1n't", text)
    text = re.sub(
        rules.irregular_negation, lambda verb: "can" if verb[1].lower() == "ca" else "will", text
    )
    return re.sub(rules.negation, " not", text)


def _insert_marks(text: str, spelling: SpellingRules) -> str:
    """Put marks between the words of hashtags, for hyphens and the like, and before symbols."""
    text = _HASHTAG.sub(lambda hashtag: _CAMEL_CASE_BOUNDARY.sub(CAMEL_CASE, hashtag[0]), text)
    for pattern, replacement in spelling.marks:
        text = regex.sub(pattern, replacement, text)
    return text


def _build_token_pattern(word_pattern: str, rules: TextRules) -> str:
    """Return a pattern for a word, a name such as "C++" or ".NET", END_OF_RUN, or a PAUSE."""
    return rf"{word_pattern}{rules.code_suffix}|{rules.dotted_code}|\n|\.(?![A-Za-z0-9.])"


@cache
def _compile_unicode_tokens(rules: TextRules) -> Any:
    """Compile the token pattern for all scripts. A stretch of a spaceless script is one match."""
    letter = rf"[[\p{{L}}\p{{N}}]--[{rules.spaceless_scripts}]]"
    mark = f"{_ANY_MARK}?" if rules.spelling else ""
    # A symbol is one character, or the two regional indicators that make a flag.
    symbol = rf"{SYMBOL}(?:\p{{RI}}{{2}}|.)|" if rules.spelling else ""
    word_pattern = rf"{symbol}[{rules.spaceless_scripts}]+|{mark}{letter}(?:{letter}|\p{{M}})*"
    return regex.compile(_build_token_pattern(word_pattern, rules), regex.VERSION1)


@cache
def _compile_character_class(characters: str) -> Any:
    return regex.compile(f"[{characters}]")


def _segment_spaceless(word: str, settings: TextSettings) -> list[str]:
    """Cut Chinese into words, and other spaceless scripts into overlapping pairs of characters."""
    if not is_spaceless(word, settings):
        return [word]
    if settings.language == "zh":
        import rjieba

        return rjieba.cut(word)
    return [word[start : start + 2] for start in range(max(1, len(word) - 1))]
