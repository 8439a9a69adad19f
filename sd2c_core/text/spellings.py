"""The other spellings of a word: without its accents, its number, or what grammar attaches."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc
import regex

from sd2c_core.base.settings import TextSettings
from sd2c_core.text.rules import Spelling, rules_of

_MAY_HAVE_OTHERS = r"[^ -~]|^(?:\d+[A-Za-z]+\d*|[A-Za-z]+\d+[A-Za-z]*)$"
_LONGEST = 40
_SHORTEST_ROOT = 3
_ORDINAL = re.compile(r"(?i)\d+(?:st|nd|rd|th)")
# In other scripts, and on the Russian й, a mark makes another letter.
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}еЕ])\p{Mn}+")
_STROKES = str.maketrans(
    dict(zip("łŁøØđĐıßæÆœŒ", "l L o O d D i ss ae AE oe OE".split(), strict=True))
)


def unaccented(word: str) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_STROKES)


def other_spellings(forms: pa.Array, settings: TextSettings) -> tuple[list[int], list[str]]:
    """Each with the place of its form."""
    if (spelling := rules_of(settings).spelling) is None:
        return [], []
    some = pc.indices_nonzero(pc.match_substring_regex(forms, _MAY_HAVE_OTHERS))
    found = [
        (at, other)
        for at, form in zip(some.to_pylist(), forms.take(some).to_pylist(), strict=True)
        if len(form) <= _LONGEST
        for other in _others(form, spelling, settings.language) - {form}
    ]
    return [at for at, _ in found], [other for _, other in found]


def _others(form: str, spelling: Spelling, language: str) -> set[str]:
    pieces = [] if _ORDINAL.fullmatch(form) else re.findall(r"\d+|\D+", form)
    if form.isascii():
        return set(pieces)
    bare = unaccented(form.replace("I", "i") if language == "tr" else form)
    cuts = range(1, len(bare))
    return {
        bare,
        *pieces,
        *(bare[:at] for at in cuts if re.fullmatch(spelling.endings, bare[at:])),
        *(
            bare[at:]
            for at in cuts[: max(len(bare) - _SHORTEST_ROOT, 0)]
            if re.fullmatch(spelling.beginnings, bare[:at])
        ),
    }
