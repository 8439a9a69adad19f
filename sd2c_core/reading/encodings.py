"""Decode the bytes of a text file, in the encoding that the user asked for or in a guessed one.

In each function, `name` is the file's name, for errors and for the notes that the user is shown.
"""

import codecs
import re
from itertools import islice

from sd2c_core.base.errors import SD2CError, explain_errors, pluralise, quote_names
from sd2c_core.base.notes import Note

ENCODINGS = {
    "utf-8": "Unicode",
    "utf-16": "Unicode",
    "utf-16-le": "Unicode",
    "utf-16-be": "Unicode",
    "utf-32": "Unicode",
    "cp1252": "Western",
    "mac-roman": "Western, Mac",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "gb18030": "Chinese",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
"""The encodings that can be guessed or picked in the app, each with its description there."""

_BYTE_ORDER_MARK = "\ufeff"
_REPLACEMENT_CHARACTER = "\ufffd"
_NON_ASCII_WORD = re.compile(r"\w{0,12}[^\x00-\x7f]{1,6}\w{0,12}")
_WORDS_SEARCHED = 50
_WORDS_SHOWN = 4


def detect_encoding(content: bytes, name: str, requested: str | None = None) -> str:
    """Return Python's standard name for the requested encoding, or else for a guessed one."""
    encoding = requested or _guess_encoding(content)
    if encoding is None:
        raise SD2CError(f'"{name}" is not text in a known encoding. Save it as UTF-8.')
    with explain_errors(f'"{encoding}" is no encoding of text', LookupError):
        "".encode(encoding)  # Unlike `codecs.lookup`, this also refuses codecs such as "hex".
    encoding = codecs.lookup(encoding).name
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


def decode_with_notes(
    content: bytes, name: str, requested: str | None = None
) -> tuple[str, str, list[str]]:
    """Return the text, the encoding that was used, and notes about it for the user.

    An undecodable byte is an error in a guessed encoding. In a requested one, it becomes U+FFFD.
    """
    encoding = detect_encoding(content, name, requested) if content else "utf-8"
    with explain_errors(f'"{name}" is not text in one encoding. Save it as UTF-8', UnicodeError):
        text = content.decode(encoding, errors="replace" if requested else "strict")
    text = text.removeprefix(_BYTE_ORDER_MARK)
    return text, encoding, make_encoding_notes(text, name, encoding, is_guessed=not requested)


def decode_text(content: bytes, name: str) -> str:
    """Return the text in a guessed encoding, without any notes."""
    text, _encoding, _notes = decode_with_notes(content, name)
    return text


def make_encoding_notes(text: str, name: str, encoding: str, is_guessed: bool) -> list[str]:
    """Return a note if the decoded text may be garbled, and otherwise none.

    That is so if an encoding other than Unicode was guessed, or if a requested one lost characters.
    """
    if is_guessed:
        return [] if encoding.startswith("utf") else [_describe_guess(text, name, encoding)]
    if _REPLACEMENT_CHARACTER not in text:
        return []
    lost = pluralise(text.count(_REPLACEMENT_CHARACTER), "character")
    first_line = text.count("\n", 0, text.index(_REPLACEMENT_CHARACTER)) + 1
    return [f'"{name}" has {lost} that {encoding} cannot read, first on line {first_line}.']


def _guess_encoding(content: bytes) -> str | None:
    """Return UTF-8 for all that is valid as such, since control characters mislead chardet."""
    import chardet

    try:
        content.decode()
    except UnicodeDecodeError:
        is_valid = False
    else:
        is_valid = True
    if is_valid and b"\0" not in content:  # With NULs it may be UTF-16, or no text at all.
        return "utf-8"
    candidates = ["ascii", *ENCODINGS]
    guess = chardet.detect(content, max_bytes=len(content), include_encodings=candidates)
    encoding = guess["encoding"]
    return "utf-8" if is_valid and encoding and not encoding.lower().startswith("utf") else encoding


def _describe_guess(text: str, name: str, encoding: str) -> Note:
    """Show a few words that depend on the encoding, so that the user can judge the guess."""
    matches = islice(_NON_ASCII_WORD.finditer(text), _WORDS_SEARCHED)
    examples = list(dict.fromkeys(match[0] for match in matches))[:_WORDS_SHOWN]
    return Note(
        f'"{name}" is not valid UTF-8, so its encoding was guessed: {encoding} gives '
        f"{quote_names(examples)}. If that is garbled, choose another encoding; "
        "utf-8 suits a file with a few stray bytes.",
        kind="guessed encoding",
    )
