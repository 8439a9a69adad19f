"""Give the points of a scale whose cells are words ("Agree") or numbered labels ("2. Poor")."""

from collections.abc import Iterator

import pandas as pd

_Scale = tuple[tuple[str, ...], ...]
"""The levels, lowest first. Each has its usual name, and then other names for it."""

_NUMBER = r"[-+]?\d+(?:[.,]\d+)?"
_NUMBERED_LABELS = (
    rf"^(?P<number>{_NUMBER})(?P<label>(?:\s*[-–—.:=)]\s*|\s+|\s*\()[^\d\s].*|\s*[*★]+)$",
    rf"^(?P<number>{_NUMBER})(?P<label>\s*/\s*(?:5|7|10|100))$",
    rf"^(?P<label>\D+?)\s*\((?P<number>{_NUMBER})\)$",
)
"""These match "2. Poor" and "4 stars", then "4/5", and then "Poor (2)"."""

_OPPOSITES = (
    (("disagree",), "agree"),
    (("dissatisfied", "unsatisfied"), "satisfied"),
    (("poor", "bad"), "good"),
    (("unlikely",), "likely"),
    (("unhappy",), "happy"),
    (("difficult", "hard"), "easy"),
    (("unimportant",), "important"),
    (("unhelpful",), "helpful"),
)
_STRONG = ("very", "strongly", "extremely", "completely", "totally", "highly", "definitely")
_WEAK = ("somewhat", "slightly", "fairly", "quite", "rather", "tend to", "partly")
_MIDDLE = ("neutral", "neither", "undecided")
_FAIR = ("fair", "average", "ok", "okay", "satisfactory", "acceptable", "adequate")
_VERY_POOR = ("very poor", "very bad", "terrible", "awful")
_POOR = ("poor", "bad")
_OTHER_SCALES: tuple[_Scale, ...] = (
    (_VERY_POOR, _POOR, (*_FAIR, *_MIDDLE), ("good",), ("very good",)),
    (_VERY_POOR, _POOR, (*_FAIR, *_MIDDLE), ("good",), ("excellent",)),
    (_POOR, _FAIR, ("good",), ("very good",), ("excellent",)),
    (_VERY_POOR, _POOR, _FAIR, ("good",), ("very good",), ("excellent",)),
    (("never",), ("rarely", "seldom"), ("sometimes",), ("often", "usually"), ("always",)),
)


def split_numbered_labels(texts: pd.Series) -> pd.DataFrame:
    """Return each text's `number` and `label`, as texts. Both are NaN if it has not both."""
    first, *others = (texts.str.extract(pattern) for pattern in _NUMBERED_LABELS)
    for parts in others:
        first = first.fillna(parts)
    return first


def match_word_scale(keys: pd.Series) -> tuple[pd.Series, list[str]] | None:
    """Return each folded text's point on the first usual scale that holds them all, or None.

    The points count from 1 over the whole scale, whose levels' names come second. A scale may be
    in words only at its ends, with its own numbers between them.
    """
    words = set(keys.str.replace("-", " ").str.rstrip("."))
    if sum(not word.isdigit() for word in words) < 2:
        return None
    for scale in _iter_scales():
        point_of_word = {
            name: point for point, names in enumerate(scale, 1) for name in (*names, str(point))
        }
        if not words <= point_of_word.keys():
            continue
        # Only the middle goes by several names at once. "Agree" beside "Somewhat agree" shows a
        # longer scale.
        points = [point_of_word[word] for word in words if not word.startswith(_MIDDLE)]
        if len(set(points)) == len(points):
            cells = keys.str.replace("-", " ").str.rstrip(".")
            return cells.map(point_of_word).astype(float), [names[0] for names in scale]
    return None


def _iter_scales() -> Iterator[_Scale]:
    """Yield the usual scales, with those of five points before the longer ones of their kind."""
    yield from _OTHER_SCALES
    for negatives, positive in _OPPOSITES:
        strong = ("strongly", *_STRONG) if positive == "agree" else _STRONG
        middle = (
            *_MIDDLE,
            *(f"neither {positive} {word} {no}" for no in negatives for word in ("nor", "or")),
            *(f"neither {no} {word} {positive}" for no in negatives for word in ("nor", "or")),
        )
        for degrees in (
            (strong, ("", "moderately", "mostly", *_WEAK)),
            (strong, ("", "moderately", "mostly"), _WEAK),
            (("extremely", "completely"), ("very", "strongly"), ("", *_WEAK)),
        ):
            yield (
                *(_qualify(negatives, adverbs) for adverbs in degrees),
                middle,
                *(_qualify((positive,), adverbs) for adverbs in reversed(degrees)),
            )
        one_sided = (
            ("not at all",),
            ("slightly", "not very", "not so"),
            ("moderately", "somewhat"),
        )
        yield tuple(
            _qualify((positive,), adverbs) for adverbs in (*one_sided, ("very",), ("extremely",))
        )


def _qualify(words: tuple[str, ...], adverbs: tuple[str, ...]) -> tuple[str, ...]:
    """Return each word with each adverb, both as "strongly agree" and as "agree strongly"."""
    return tuple(
        phrase.strip()
        for adverb in adverbs
        for word in words
        for phrase in (f"{adverb} {word}", f"{word} {adverb}")
    )
