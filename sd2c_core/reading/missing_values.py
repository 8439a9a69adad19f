"""Find the values that stand for "no answer": words such as "don't know", and codes such as -99."""

import pandas as pd

_NO_ANSWER = (
    r"(?:i )?(?:(?:do not|don'?t) know|(?:can ?not|can'?t) (?:say|remember|recall)"
    r"|(?:prefer|(?:would )?rather) not (?:to )?(?:say|answer))"
    r"|not (?:sure|applicable|answered|stated|asked|relevant|known)|unsure|unknown"
    r"|no (?:answer|opinion|response)|(?:does not|doesn'?t) apply|refused|declined|skipped|missing"
    r"|dk|n/?a|n\.a|#n/a|#null!|null|nan|wei(?:ß|ss) nicht|keine angabe|ne sai[st] pas|ns/nc"
)
_NO_ANSWER_CELL = rf"(?:-?\d+\W+)?(?:{_NO_ANSWER})(?: ?(?:/|or) ?(?:{_NO_ANSWER}))*\.?(?: \(\d+\))?"
"""Matches one or several of those, perhaps with a code, as in "9 - Don't know / refused"."""
_SIGNS_ONLY = r"[-–—.?]+"
_NEGATIVE_CODE = r"-(?:9+[6-9]|8{2,}|7{2,}|6{2,})(?:[.,]0+)?"
_USUAL_CODES = [
    *(digit * (10**length - 1) // 9 for digit in (6, 7, 8) for length in range(2, 10)),
    *(10**length - step for step in (1, 2, 3, 4) for length in range(2, 10)),
]
"""These are 66, 777, 8888, 97, 998, 9999 and the like."""
_CODE_SPANS = 3
"""A usual code is missing if it lies this many times the other values' range beyond them."""
_STRAY_SPANS = 5
"""Any other number must lie this far from a scale."""
_MAX_CODES = 3
_MIN_SCALE_POINTS = 4
_TOP_OF_SHORT_SCALE = 5
_TOP_OF_LONG_SCALE = 10


def mark_no_answer_words(keys: pd.Series) -> pd.Series:
    """Mark the folded texts that mean "no answer" on a scale or among numbers."""
    return keys.str.fullmatch(f"{_NO_ANSWER_CELL}|{_SIGNS_ONLY}")


def mark_negative_codes(keys: pd.Series) -> pd.Series:
    """Mark the texts such as -99, which survey tools write among words for a skipped question."""
    return keys.str.fullmatch(_NEGATIVE_CODE)


def mark_usual_codes(numbers: pd.Series) -> pd.Series:
    """Mark the numbers such as 99 and -888, which are codes unless they fit the other answers."""
    return numbers.abs().isin(_USUAL_CODES)


def mark_far_codes(numbers: pd.Series, n_rows: pd.Series) -> pd.Series:
    """Mark the numbers that lie so far from the others that they must be codes."""
    is_usual_code = mark_usual_codes(numbers)
    others = numbers[~is_usual_code].dropna()
    is_code = is_usual_code & _mark_distant(numbers, others, _CODE_SPANS)
    if others.min() >= 0:
        is_code |= is_usual_code & (numbers < 0)
    return is_code | numbers.isin(_find_codes_beside_scale(numbers[~is_code].dropna(), n_rows))


def _mark_distant(numbers: pd.Series, others: pd.Series, n_spans: int) -> pd.Series:
    low, high = others.min(), others.max()
    # The size of the numbers counts too, or 99 would be far from 80 and 85.
    reach = n_spans * max(high - low, abs(high), abs(low))
    return (numbers < low - reach) | (numbers > high + reach)


def _find_codes_beside_scale(numbers: pd.Series, n_rows: pd.Series) -> list[float]:
    """Return the few values that stand apart from a scale such as 1 to 5 or 0 to 10."""
    on_scale = numbers[numbers.between(0, _TOP_OF_LONG_SCALE)]
    beside = numbers.drop(on_scale.index).drop_duplicates()
    if (
        (numbers % 1 != 0).any()
        or on_scale.nunique() < _MIN_SCALE_POINTS
        or len(beside) > _MAX_CODES
        or 2 * n_rows[on_scale.index].sum() < n_rows[numbers.index].sum()
    ):
        return []
    points = set(on_scale)
    codes: list[float] = []
    low_points = {point for point in points if point <= _TOP_OF_SHORT_SCALE}
    is_short_scale = len(low_points) >= _MIN_SCALE_POINTS and points - low_points in ({9}, {8, 9})
    if is_short_scale and (beside < 0).all():
        codes += points - low_points
    # Negative numbers that run on from the scale, as in -2 to 2, are part of it.
    negatives = beside[beside < 0]
    has_gap = negatives.max() < min(points) - 1
    if max(points) >= _MIN_SCALE_POINTS and (has_gap or list(negatives) == [-1]):
        codes += list(negatives)
    return [*codes, *beside[_mark_distant(beside, on_scale, _STRAY_SPANS)]]
