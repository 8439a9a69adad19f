"""Tell from the words at a line break whether a paragraph ends there, in a PDF or in plain text."""

import re

BULLETS = "•◦▪▫‣●○■◆◇►▶➢➤❖⁃∙·\uf000-\uf0ff"
"""The inside of a character class. Word's bullets are private characters of its symbol fonts."""
_LIST_MARKER = re.compile(
    rf"\s*(?:[{BULLETS}]|(?:[-–—*+✓✔□]|\(?(?:\d{{1,4}}(?:\.\d+)*|[A-Za-z])[.)])(?=\s))"
)
_SENTENCE_END = re.compile(r"""[.!?:…。！？؟।]["')\]”’»」]*$""")


def ends_sentence(line: str) -> bool:
    """Return whether a line, without white space after it, ends as a sentence does."""
    return bool(_SENTENCE_END.search(line))


def starts_without_capital(line: str) -> bool:
    """Return whether a line starts with a small letter, or in a script that has no capitals."""
    first = line.lstrip()[:1]
    return first.isalpha() and not first.isupper()


def reads_on(line: str, next_line: str) -> bool:
    """Return whether a sentence seems to run from one line into the next."""
    return not ends_sentence(line) and starts_without_capital(next_line)


def find_list_marker(line: str) -> str:
    """Return what could be the bullet, dash, number or letter of a list's item, or else ""."""
    match = _LIST_MARKER.match(line)
    return match[0].strip() if match else ""


def is_next_marker(marker: str, next_marker: str) -> bool:
    """Return whether two markers could be neighbours in a list, as "9." and "10." could."""
    if not marker or not next_marker:
        return False
    if len(marker) == 1:
        return next_marker == marker
    return next_marker == re.sub(r"\w+(?=[.)]$)", lambda match: _count_on(match[0]), marker)


def _count_on(counter: str) -> str:
    return str(int(counter) + 1) if counter.isdecimal() else chr(ord(counter) + 1)
