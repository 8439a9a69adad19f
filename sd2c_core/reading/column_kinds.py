"""Decide a column's kind from all its different cells, with its missing values and its numbers."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sd2c_core.reading.column_options import ColumnKind, ColumnOptions
from sd2c_core.reading.missing_values import (
    mark_far_codes,
    mark_negative_codes,
    mark_no_answer_words,
    mark_usual_codes,
)
from sd2c_core.reading.numbers import ParsedNumbers, parse_numbers
from sd2c_core.reading.scales import match_word_scale, split_numbered_labels
from sd2c_core.reading.several_choices import find_separator
from sd2c_core.reading.spellings import fold_spellings
from sd2c_core.reading.variables import SourceVariable

MAX_GROUPS = 60
"""A column with more different values is not offered for comparison."""
_MAX_SCALE_POINT = 11
_MAX_LABELLED_CELLS = 1000
"""With more different cells than this, a column is no scale in words or in numbered labels."""
_MIN_SAMPLED_CELLS = 20_000
_MAX_UNITS = 2
"""Numbers can have this many different words after them, such as "star" and "stars"."""
_MIN_NUMBER_SHARE = 0.95
_MIN_ROWS_PER_ID = 3
_ROUND_STEP = 5

_ID_NAME = re.compile(
    r"(?:^|[\W_])(?:ids?|no|nr|number|key|ref|code|zip|postcode|store|shop|branch|site|office|ward"
    r"|team|unit|school|class|clinic|hospital|region|district|department|dept|agent|group)\.?$"
    r"|(?-i:[a-z]I[Dd])$",
    re.IGNORECASE,
)
_QUANTITY_NAME = re.compile(
    r"(?i)weight|wg?t\b|height|score|price|cost|amount|spend|income|total|count|minutes|days|\bcm\b"
)


@dataclass(frozen=True)
class CellReading:
    """A CellReading says what each of a column's different texts means. All share one index."""

    kind: ColumnKind
    is_missing: pd.Series
    """Whether the text stands for "no answer". A blank is not marked."""
    numbers: pd.Series
    """The text's number, code or point on the scale; NaN if it has none or is missing."""
    parsed: ParsedNumbers
    """The plain numbers, with any doubt about their decimal mark."""
    level_names: dict[float, str] = field(default_factory=dict)
    """For a scale in words: a name for each of its points, used or not."""
    separator: str = ""
    """For several choices: what stands between them."""


def read_cells(
    name: str,
    texts: pd.Series,
    n_rows: pd.Series,
    options: ColumnOptions,
    source: SourceVariable | None,
    has_dates: bool,
) -> CellReading:
    """Interpret the different `texts` of the column `name`, each of which is in `n_rows` rows.

    `source` is what an SPSS or Stata file said of the column.
    """
    if not (options.kind or options.missing or source or has_dates) and _is_prose(texts, n_rows):
        no_numbers, no_marks = pd.Series(np.nan, texts.index), pd.Series(False, texts.index)
        return CellReading("text", no_marks, no_numbers, ParsedNumbers(no_numbers, no_marks))
    keys = fold_spellings(texts)
    parsed = parse_numbers(texts, options.decimal)
    numbers, labels = _read_codes(texts, parsed, source)
    is_kept = _mark_named(options.not_missing, keys, numbers)
    is_missing = _mark_named(options.missing, keys, numbers)
    if source:
        is_missing |= source.mark_missing(texts) & ~is_kept
    is_answer = (keys != "") & ~is_missing
    is_no_answer = is_answer & mark_no_answer_words(keys) & ~is_kept
    is_answer &= ~is_no_answer
    is_code = is_answer & mark_negative_codes(keys) & ~is_kept
    is_answer &= ~is_code

    answers = pd.DataFrame(
        {"text": texts, "key": keys, "n_rows": n_rows, "number": numbers, "label": labels}
    ).assign(is_number=parsed.is_number | numbers.notna())[is_answer]
    is_far = mark_far_codes(numbers[is_answer | is_code], n_rows)
    is_far = is_far.reindex(texts.index, fill_value=False) & ~is_kept
    is_usual_code = is_answer & parsed.is_number & mark_usual_codes(numbers) & ~is_kept
    word_scale = _match_levels(keys[is_answer], is_usual_code[is_answer], options.levels)
    kind = options.kind or _guess_kind(
        name, answers[~is_far[is_answer]], source, has_dates, is_word_scale=bool(word_scale)
    )

    reading = CellReading(kind, is_missing | is_code, numbers, parsed)
    has_codes = bool(source and source.value_labels) and answers["is_number"].all()
    if kind == "scale" and word_scale and (options.levels or not has_codes):
        points, level_names = word_scale[0].reindex(texts.index), word_scale[1]
        reading = replace(
            reading,
            is_missing=reading.is_missing | is_no_answer | (is_usual_code & points.isna()),
            numbers=points,
            level_names=dict(enumerate(level_names, 1)),
        )
    elif kind in ("scale", "number"):
        # Among numbers, -99 is a code only if it is far from the others.
        is_code &= not answers["is_number"].any()
        reading = replace(reading, is_missing=is_missing | is_no_answer | is_far | is_code)
    elif kind == "choices":
        separator = find_separator(answers["text"], n_rows, is_certain=True)
        reading = replace(reading, separator=separator)
    return replace(reading, numbers=reading.numbers.mask(reading.is_missing))


def _is_prose(texts: pd.Series, n_rows: pd.Series) -> bool:
    """Tell from a sample whether very many cells are free text or ids, which need no reading."""
    if len(texts) < max(_MIN_SAMPLED_CELLS, n_rows.sum() / 2):
        return False
    sample = texts.iloc[:: len(texts) // _MAX_LABELLED_CELLS]
    return parse_numbers(sample).is_number.mean() < 1 / 2 and not find_separator(sample, n_rows)


def _read_codes(
    texts: pd.Series, parsed: ParsedNumbers, source: SourceVariable | None
) -> tuple[pd.Series, pd.Series]:
    """Return each text's number, and the label that it has beside or in place of that, or NaN."""
    numbers, labels = parsed.values, pd.Series(np.nan, texts.index, str)
    if source and source.value_labels:
        codes = pd.to_numeric(source.find_codes(texts), errors="coerce").astype(float)
        return codes, texts.where(codes.notna() & ~parsed.is_number)
    others = texts[~parsed.is_number]
    if len(others) <= _MAX_LABELLED_CELLS and others.str.contains(r"\d").any():
        parts = split_numbered_labels(others).dropna()
        labels = fold_spellings(parts["label"]).str.strip("-–—.:=() ").reindex(texts.index)
        numbers = numbers.fillna(parse_numbers(parts["number"]).values)
    return numbers, labels


def _mark_named(values: tuple[str, ...], keys: pd.Series, numbers: pd.Series) -> pd.Series:
    """Mark the texts that the user named, by their spelling or by their number."""
    if not values:
        return pd.Series(False, keys.index)
    named = pd.Series(values, dtype=str)
    is_named = keys.isin(fold_spellings(named)) | numbers.isin(parse_numbers(named).values.dropna())
    return is_named & (keys != "")


def _match_levels(
    keys: pd.Series, is_code: pd.Series, levels: tuple[str, ...]
) -> tuple[pd.Series, list[str]] | None:
    """Return the texts' points and the levels' names, by the user's order or by a usual scale."""
    if levels:
        level_keys = fold_spellings(pd.Series(levels, dtype=str))
        point_of_key = {key: point for point, key in enumerate(level_keys, 1)}
        return keys.map(point_of_key).astype(float), list(levels)
    if len(keys) > _MAX_LABELLED_CELLS:
        return None
    match = match_word_scale(keys[~is_code])
    return match and (match[0], [name.capitalize() for name in match[1]])


def _guess_kind(
    name: str,
    answers: pd.DataFrame,
    source: SourceVariable | None,
    has_dates: bool,
    is_word_scale: bool,
) -> ColumnKind:
    """Return the kind of a column whose different real answers are the rows of `answers`."""
    if is_word_scale:
        return "scale"
    if answers.empty:
        return "group"
    is_coded = bool(source and source.value_labels)
    if source and is_coded and answers["label"].notna().all():
        return "scale" if source.measure == "ordinal" else "group"
    if has_dates and not is_coded:
        return "date"
    n_rows = answers["n_rows"]
    n_values = answers["key"].nunique()
    nominal: ColumnKind = "group" if n_values <= max(MAX_GROUPS, n_rows.sum() / 2) else "text"
    if not answers["is_number"].all() and find_separator(answers["text"], n_rows):
        return "choices"
    numeric = answers[answers["is_number"]]
    if numeric["n_rows"].sum() < _MIN_NUMBER_SHARE * n_rows.sum():
        return nominal
    numbers, labelled = numeric["number"], numeric.dropna(subset="label")
    are_whole = (numbers % 1 == 0).all()
    has_clashing_labels = (labelled.groupby("number")["label"].nunique() > 1).any()
    if has_clashing_labels or (are_whole and _are_ids(name, numeric)):
        return nominal
    if are_whole and numbers.abs().max() <= _MAX_SCALE_POINT:
        return "scale"
    return "number" if is_coded or labelled["label"].nunique() <= _MAX_UNITS else nominal


def _are_ids(name: str, answers: pd.DataFrame) -> bool:
    """Return whether whole numbers name things, such as stores, and do not measure them."""
    texts = answers["text"].str.removesuffix(".0")
    if not texts.str.fullmatch(r"\d+").all() or _QUANTITY_NAME.search(name):
        return False
    if _ID_NAME.search(name) or texts.str.match(r"0\d\d").any():
        return True
    # Quantities of three digits or more are either round or seldom repeated.
    return bool(
        texts.str.fullmatch(r"\d{3,}").all()
        and texts.str.len().nunique() == 1
        and len(texts) <= min(MAX_GROUPS, answers["n_rows"].sum() / _MIN_ROWS_PER_ID)
        and (answers["number"] % _ROUND_STEP != 0).any()
    )
