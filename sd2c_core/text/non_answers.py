"""Recognise non-answers: survey answers that say nothing, such as "n/a" and "no comment".

They are listed in `TextSettings.non_answers`, and a missing code such as "-99" is one too. A row
whose whole text is one gets no cluster, unless a seed (a cluster's keyword) matches it, or the user
has chosen to sort the non-answers too.
"""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import TextSettings
from sd2c_core.text.rules import get_text_rules
from sd2c_core.text.word_splitter import split_mark, split_text

COLUMN_SEPARATOR = " .\n"
"""Stands between a row's answers, where several text columns are joined into one text."""
_NOT_BLANK = r"[^\s.-]"
_BLANK_ROW = rf"^(?:[\s\p{{Z}}]|{re.escape(COLUMN_SEPARATOR)})*$"
_MAX_SUGGESTED_LENGTH = 60
_MIN_SUGGESTED_REPEATS = 3


def is_blank(texts: pa.Array) -> Array:
    """Return a mask of the untrimmed texts in whose columns nothing at all was written."""
    return pc.match_substring_regex(texts, _BLANK_ROW).to_numpy(zero_copy_only=False)


def is_non_answer(texts: pa.Array, settings: TextSettings) -> Array:
    """Return a mask of the texts that are set apart for being a listed non-answer.

    A text that joins several columns counts if one is a non-answer and none is a real answer.
    """
    if settings.sort_non_answers:
        return np.zeros(len(texts), bool)
    mask = _is_set_apart(texts, settings)
    if not get_text_rules(settings).joins_non_answers:
        return mask

    is_joined = pc.match_substring_regex(texts, re.escape(COLUMN_SEPARATOR))
    joined_indices = pc.indices_nonzero(is_joined).to_numpy().astype(int)
    answers_of_text = pc.split_pattern(texts.take(joined_indices), COLUMN_SEPARATOR)
    answers = answers_of_text.flatten()
    text_of_answer = pc.list_parent_indices(answers_of_text).to_numpy()

    is_listed = _is_set_apart(answers, settings)
    has_content = pc.match_substring_regex(answers, _NOT_BLANK).to_numpy(zero_copy_only=False)
    is_real = has_content & ~is_listed
    without_real_answer = np.setdiff1d(text_of_answer[is_listed], text_of_answer[is_real])
    mask[joined_indices[without_real_answer]] = True
    return mask


def find_repeated_answers(
    texts: pa.Array, settings: TextSettings, limit: int = 12
) -> dict[str, int]:
    """Count the commonest short answers that are not listed, for the user to pick more from."""
    short = texts.filter(pc.less_equal(pc.utf8_length(texts), _MAX_SUGGESTED_LENGTH))
    short = short.filter(pa.array(~is_non_answer(short, settings)))
    table = pa.table({"key": _normalise(short), "text": short}).to_pandas()
    groups = table[table["key"] != ""].groupby("key")["text"].agg(["first", "size"])
    commonest = groups[groups["size"] >= _MIN_SUGGESTED_REPEATS].nlargest(limit, "size")
    # Commas are taken out, because they part the items of the setting.
    wordings = (
        " ".join(text.lower().replace(",", " ").split()).strip(".!") for text in commonest["first"]
    )
    return dict(zip(wordings, commonest["size"].tolist(), strict=True))


def drop_unused_exceptions(texts: pa.Array, settings: TextSettings) -> TextSettings:
    """Return the settings without those `seeded_non_answers` that none of the texts is.

    Both settings read these texts alike, so what was computed under one serves the other.
    """
    if not settings.seeded_non_answers:
        return settings
    answers = pc.utf8_trim_whitespace(pc.split_pattern(texts, COLUMN_SEPARATOR).flatten())
    candidates = pa.concat_arrays([pc.utf8_trim_whitespace(texts), answers])
    listed = pc.unique(candidates.filter(is_listed_non_answer(candidates, settings)))
    present = set(map(_split_words, listed.to_pylist()))
    used = tuple(text for text in settings.seeded_non_answers if _split_words(text) in present)
    return replace(settings, seeded_non_answers=used)


def is_listed_non_answer(texts: pa.Array, settings: TextSettings) -> Array:
    """Return a mask of the texts that are in `non_answers`, in any case and punctuation.

    The missing codes count as listed.
    """
    max_length = get_text_rules(settings).longest_non_answer
    short_indices = np.flatnonzero(pc.utf8_length(texts).to_numpy() <= max_length)
    non_answers = _normalise_listed(settings.non_answers, texts.type)
    matches = pc.is_in(_normalise(texts.take(short_indices)), non_answers)
    mask = np.zeros(len(texts), bool)
    mask[short_indices] = matches.to_numpy(zero_copy_only=False)
    return mask | _is_missing_code(texts, settings)


def remove_missing_codes(texts: pa.Array, settings: TextSettings) -> pa.Array:
    """Blank the columns of a joined text that hold a missing code, lest it be read as a word."""
    if settings.sort_non_answers or not get_text_rules(settings).missing_code:
        return texts
    is_joined = pc.match_substring_regex(texts, re.escape(COLUMN_SEPARATOR))
    answers_of_text = pc.split_pattern(texts.filter(is_joined), COLUMN_SEPARATOR)
    answers = answers_of_text.flatten()
    is_code = _is_missing_code(answers, settings)
    if not is_code.any():
        return texts
    kept = pc.if_else(is_code & _is_set_apart(answers, settings), "", answers)
    joined = pc.binary_join(
        pa.ListArray.from_arrays(answers_of_text.offsets, kept),
        pa.scalar(COLUMN_SEPARATOR, texts.type),
    )
    return pc.replace_with_mask(texts, is_joined, joined)


def _is_missing_code(texts: pa.Array, settings: TextSettings) -> Array:
    pattern = get_text_rules(settings).missing_code
    if pattern is None:
        return np.zeros(len(texts), bool)
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def _is_set_apart(texts: pa.Array, settings: TextSettings) -> Array:
    """Return a mask of the listed non-answers that no seed matches."""
    mask = is_listed_non_answer(texts, settings)
    if settings.seeded_non_answers:
        # A seed matches words, so `n/a` finds "N.A." but not "NA", though the list has them as one.
        seeded = set(map(_split_words, settings.seeded_non_answers))
        listed = texts.filter(mask).dictionary_encode()
        is_unseeded = [_split_words(text) not in seeded for text in listed.dictionary.to_pylist()]
        mask[np.flatnonzero(mask)] = np.array(is_unseeded, bool)[listed.indices.to_numpy()]
        # The seed `999` asks for the telephone number, and not for the code -999.
        is_negative = pc.match_substring_regex(texts, "[-−–]").to_numpy(zero_copy_only=False)
        mask |= is_negative & _is_missing_code(texts, settings)
    return mask


def _split_words(text: str) -> tuple[str, ...]:
    """Return a short text's words in lower case, which are the same for "dont" and "Don't!"."""
    words = (split_mark(word)[1] for word in split_text(text, TextSettings("en")))
    return tuple(word.lower() for word in words if any(map(str.isalnum, word)))


@lru_cache(16)
def _normalise_listed(non_answers: tuple[str, ...], text_type: pa.DataType) -> pa.Array:
    """Return the listed non-answers as they are compared. Every cluster's seeds are checked."""
    normalised = _normalise(pa.array(non_answers, text_type))
    return normalised.filter(pc.not_equal(normalised, ""))


def _normalise(texts: pa.Array) -> pa.Array:
    """Keep only the letters and digits, in lower case, so that "N/A" equals "n.a."."""
    return pc.replace_substring_regex(pc.utf8_lower(texts), r"[^\p{L}\p{N}]+", "")
