"""Mask personal details in a text, before it is shown to an audience or sent to a language model.

Every pattern here reads the *folded* text: in lower case, without accents, and with one kind of
hyphen, apostrophe and space. Folding keeps each character in its place, so what is found in the
folded text is replaced in the original.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import groupby

EMAIL_PLACEHOLDER = "[e-mail]"
PHONE_PLACEHOLDER = "[phone]"
NAME_PLACEHOLDER = "[name]"

_PLAIN_CHARACTERS = str.maketrans("’‘ʼ´′−øłđı", "'''''-oldi")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")

_MAILBOX = r"[\w.+'%-]{1,64}"
_DOT = r"(?:\.| dot | ?[(\[]dot[)\]] ?)"
_COMMON_ENDING = r"(?:com|org|net|edu|gov|info|eu|uk|ie|de|at|ch|fr|es|nl|ca|au|nz)\b"
_EMAIL = re.compile(
    rf"""(?<![\w.+%-])(?:
        {_MAILBOX} [ ]?(?:@|[(\[]at[)\]])[ ]? (?:[\w-]{{1,63}}(?-x:{_DOT}))+ [^\W\d_]{{2,}}
        # A plain "at" needs more, since "booked at example.com" is no address.
      | [\w+-]{{1,64}} (?:(?:(?-x:{_DOT})|_)[\w+-]{{1,64}}|(?<=[a-z])\d{{1,4}}){{1,3}} [ ]at[ ]
        (?:[\w-]{{1,63}}(?-x:{_DOT}))+ {_COMMON_ENDING}
      | {_MAILBOX} [ ]at[ ] (?:(?:[\w-]{{1,63}}[ ]dot[ ])+
        | (?:gmail|hotmail|outlook|yahoo|icloud|gmx)\.(?:co\.)?) {_COMMON_ENDING}
    )""",
    re.VERBOSE,
)
_SIGN_OF_EMAIL = re.compile(r"@|[(\[]at[)\]]| at [\w-]+(?:\.\w| dot | ?[(\[]dot)")
"""A quick test, which spares most texts the slower pattern."""

_LONG_NUMBER = re.compile(
    r"[£$€] ?\d[\d,.]*"
    r"|(?P<digits>(?:\(?\+ ?)?(?:\d{1,4} ?(?=\(\d{1,5}\)[ -]?\d\d))?(?:\((?=\d{1,5}\)))?\d"
    r"(?:(?:\)[ -]?| ?[/-] ?|[.:]| {1,2})?\d){5,})"
)
"""Matches a run of digits with the usual separators, or else a sum of money, to pass over it."""
_MIN_PHONE_DIGITS = 7
_YEAR = r"(?:19|20)\d\d"
_DAY = r"(?:[0-2]?\d|3[01])"
_FIGURE = "|".join(
    [
        rf"{_YEAR}(?:[./-]{_DAY}){{0,2}}",
        rf"{_DAY}[./-]{_DAY}[./-](?:{_YEAR}|\d\d)(?: [0-2]\d[0-5]\d)?",
        rf"{_DAY} ?- ?{_DAY} {_YEAR}",
        rf"{_DAY}(?:/{_DAY}|[./-]{_YEAR})",
        r"[0-2]?\d[:.][0-5]\d(?::[0-5]\d)?",
        r"[0-2]\d[0-5][05] ?- ?[0-2]\d[0-5][05]",  # Opening hours, such as 0900-1700.
        r"[1-9]\d?(?:[ .]\d{3})+|[1-9]\d\d(?:[ .]\d{3})*[ .]000",  # Thousands, in groups.
        r"[1-9]\d*0 ?- ?[1-9]\d*(?:0|99)",  # A range of round numbers.
        r"\d{1,3}\.\d{1,2}|0\.\d+",
    ]
)
_FIGURES = re.compile(rf"\(?(?:\d\d?[ -]+)?(?:{_FIGURE})(?:[ /-]+(?:{_FIGURE})){{0,5}}(?: \d\d?)?")
"""Matches dates, times and amounts, alone or in a row, which would pass for a phone number."""

_WORD_CHARACTER = r"[^\W_\d\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]"
"""Any letter but those of scripts that put no space between a name and the next word."""
_NAME_PART = re.compile(r"[^\s.'-]+")
_MIN_LENGTH_FOR_BARE_POSSESSIVE = 4
"""An "s" turns many a shorter name into a word, as it does with "Doe"."""
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|april|june|august)"
_NO_NAME = rf"\[(?:name|phone|e-mail)\]|{_MONTH} {_YEAR}\b|(?<=\d ){_MONTH}\b"
"""Matches a placeholder, or a month in a date, which stays even if someone is called May."""
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_NAMES_IN_A_ROW = re.compile(r"\[name\](?:[ -]\[name\])+")


def fold_text(text: str) -> str:
    """Return the text in lower case and plain characters, with each character in its place."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda match: _fold_character(match[0]), text)
    return text.replace("`", "'").lower()


def mask_personal_details(text: str) -> str:
    """Replace e-mail addresses and phone numbers with placeholders."""
    text = _replace_spans(text, _find_emails(fold_text(text)), EMAIL_PLACEHOLDER)
    return _replace_spans(text, _find_phones(fold_text(text)), PHONE_PLACEHOLDER)


def find_contact_details(text: str) -> list[str]:
    """Return the e-mail addresses and phone numbers in a text, folded."""
    folded = fold_text(text)
    return [folded[start:end] for start, end in (*_find_emails(folded), *_find_phones(folded))]


def split_name(name: str) -> list[str]:
    """Return the folded parts of a name, so that "Dr. O’Brien" gives "dr", "o" and "brien"."""
    return _NAME_PART.findall(fold_text(unicodedata.normalize("NFC", name)))


class NameMasker:
    """A NameMasker finds the given names whatever their case, accents and punctuation."""

    def __init__(self, names: Collection[str], capitalised_names: Collection[str] = ()) -> None:
        """Take `capitalised_names` only with a capital, since they are words too, as "Rose" is."""
        self._needs_capital = {*map(fold_text, capitalised_names)} - {*map(fold_text, names)}
        spellings = {
            spelling
            for name in (*names, *capitalised_names)
            for spelling in (name, name.lower().translate(_UMLAUTS))
        }
        patterns = {_build_name_pattern(parts) for parts in map(split_name, spellings) if parts}
        self._pattern = _compile_names(patterns) if patterns else None

    def is_in(self, text: str) -> bool:
        """Return whether the text holds any of the names."""
        return any(self._find_spans(unicodedata.normalize("NFC", text)))

    def mask(self, text: str) -> str:
        """Replace each name with a placeholder, and several in a row with one."""
        composed = unicodedata.normalize("NFC", text)
        if not (spans := list(self._find_spans(composed))):
            return text
        masked = _replace_spans(composed, spans, NAME_PLACEHOLDER)
        return _NAMES_IN_A_ROW.sub(NAME_PLACEHOLDER, masked)

    def _find_spans(self, text: str) -> Iterator[tuple[int, int]]:
        for match in self._pattern.finditer(fold_text(text)) if self._pattern else ():
            if name := match["name"]:
                needs_capital = not self._needs_capital.isdisjoint([name, name.removesuffix("s")])
                if text[match.start()].isupper() or not needs_capital:
                    yield match.span()


@cache
def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Pd":
        return "-"
    if category in ("Zs", "Cf"):
        return " "
    lower = character.lower()[0].translate(_PLAIN_CHARACTERS)
    pieces = unicodedata.normalize("NFKD", lower)
    return pieces[0] if all(map(unicodedata.combining, pieces[1:])) else lower


def _find_emails(folded: str) -> list[tuple[int, int]]:
    if not _SIGN_OF_EMAIL.search(folded):
        return []
    return [match.span() for match in _EMAIL.finditer(folded)]


def _find_phones(folded: str) -> list[tuple[int, int]]:
    return [
        match.span()
        for match in _LONG_NUMBER.finditer(folded)
        if (number := match["digits"])
        and sum(map(str.isdigit, number)) >= _MIN_PHONE_DIGITS
        and not _FIGURES.fullmatch(number)
    ]


def _replace_spans(text: str, spans: Iterable[tuple[int, int]], placeholder: str) -> str:
    kept, position = [], 0
    for start, end in spans:
        kept.append(text[position:start])
        position = end
    return placeholder.join([*kept, text[position:]])


def _build_name_pattern(parts: list[str]) -> tuple[str, str]:
    """Return a name's first character, and a pattern for the rest of it."""
    rest = r"[\s.'-]*".join(map(re.escape, [parts[0][1:], *parts[1:]]))
    if len(parts[-1]) >= _MIN_LENGTH_FOR_BARE_POSSESSIVE:
        rest += "s?"
    if re.match(_WORD_CHARACTER, parts[-1][-1]):
        rest += rf"(?!{_WORD_CHARACTER})"
    return parts[0][0], rest


def _compile_names(patterns: set[tuple[str, str]]) -> re.Pattern[str]:
    """Compile one pattern for all names, grouped by first character so that few are ever tried."""
    # Longer names go first, so that "Ann Lee" is masked whole even if "Ann" is listed too.
    ordered = sorted(patterns, key=lambda pattern: (pattern[0], -len(pattern[1]), pattern[1]))
    branches = [
        f"{re.escape(initial)}(?:{'|'.join(rest for _, rest in group)})"
        for initial, group in groupby(ordered, key=lambda pattern: pattern[0])
    ]
    word_start = rf"(?:(?<!{_WORD_CHARACTER})|(?!{_WORD_CHARACTER}))"
    return re.compile(rf"{word_start}(?:{_NO_NAME}|(?P<name>{'|'.join(branches)}))")
