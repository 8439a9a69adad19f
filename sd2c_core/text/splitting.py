"""Runs of non-space characters to words, as they were written."""

import re
import unicodedata
from functools import cache
from typing import Any

import regex

PAUSE = "."
"""Stands for punctuation that ends a clause, so that no phrase is matched across it."""
END_OF_RUN = "\n"

_SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_CODES_AND_PAUSES = r"""
    (?:\+\+|\#)?(?<![0-9][\#+])               # C++ and C# are words
    | (?<![^\n(\["'])\.[A-Za-z]{2,}\b         # and so is .NET
    | \n | \.(?![A-Za-z0-9.])
"""
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+" + _CODES_AND_PAUSES, re.VERBOSE)
_AS_PAUSE = str.maketrans(",;:!?。、", PAUSE * 7)
NEEDS_CARE = r"[^ -&(-~]|(?i:n[o]?t\b)"
"""Only runs that match this (not ASCII, or perhaps a contraction) need the slower rules."""
_NEGATED = re.compile(r"(?i)n't\b|(?<=\bcan)not\b")
_IRREGULAR = re.compile(r"(?i)\b(ca|wo)(?=n't\b)")
_UNMARKED = re.compile(
    r"(?i)\b(ca|wo|do|does|did|is|was|were|are|has|have|had|could|would|should)nt\b"
)
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\ufe0f]")


@cache
def _any_word() -> Any:
    letter = rf"[[\p{{L}}\p{{N}}]--[{_SPACELESS}]]"
    word = rf"[{_SPACELESS}]+ | {letter}(?:{letter}|\p{{M}})*"
    return regex.compile(word + _CODES_AND_PAUSES, regex.VERBOSE | regex.VERSION1)


_starts_spaceless = regex.compile(f"[{_SPACELESS}]").match


def is_spaceless(word: str) -> bool:
    return not word.isascii() and bool(_starts_spaceless(word))


def split_plain_runs(runs: list[str]) -> list[str]:
    """Each run's words and pauses, followed by END_OF_RUN. One long string is far the fastest."""
    return _ASCII_WORD.findall(END_OF_RUN.join([*runs, ""]).translate(_AS_PAUSE))


def split_runs(runs: list[str], language: str) -> list[str]:
    """The same for any text."""
    text = unicodedata.normalize("NFKC", END_OF_RUN.join([*runs, ""]).replace("™", " "))
    text = _INVISIBLE.sub("", text).replace("’", "'").translate(_AS_PAUSE)
    if language == "en":
        text = _UNMARKED.sub(r"\1n't", text)
        text = _IRREGULAR.sub(lambda found: "can" if found[1].lower() == "ca" else "will", text)
        text = _NEGATED.sub(" not", text)
    return [part for word in _any_word().findall(text) for part in _segments(word, language)]


def _segments(word: str, language: str) -> list[str]:
    if not is_spaceless(word):
        return [word]
    if language == "zh":
        import rjieba

        return rjieba.cut(word)
    return [word[at : at + 2] for at in range(max(1, len(word) - 1))]


def split_text(text: str, language: str) -> list[str]:
    return [word for word in split_runs(text.split(), language) if word != END_OF_RUN]
