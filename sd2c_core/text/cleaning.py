"""Takes out what the writer did not say: markup, links, quoted replies and signatures."""

import html
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import TextSettings

_BLOCKS = "p|div|br|li|tr|td|th|h[1-6]|blockquote|table|ul|ol|hr|pre|title"
# Only real tag names, so that `List<String>` and `<jo@example.org>` are not taken for markup.
_TAG = rf"(?i)</?(?:{_BLOCKS}|a|b|i|u|em|strong|span|font|img|html|body|head|script|style|code)"
_MARKUP = _TAG + r"(?:\s[^<>]*)?/?>"
_ENTITY = r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,6}|#x[0-9a-fA-F]{1,5});"
_URL = r"(?i)\b(?:(?:https?|ftp)://|www\.)[^\s<>\"，。]+"
_QUOTED_LINE = r"^\s*>"
_ATTRIBUTION = (
    r"(?i)^\s*(?:on|am|le|el|in article) .{4,200}(?:wrote|writes|schrieb.*|écrit|escribió) ?:\s*$"
)
_EARLIER_MESSAGE = r"(?i)^\s*-{2,}\s*(?:original|forwarded) message\s*-{2,}"
_SIGN_OFF = (
    r"(?i)^\s*(?:--|(?:(?:best|kind|warm|many|with) )*(?:regards|wishes)[,.!]?|(?:yours )?"
    r"(?:sincerely|faithfully)[,.]?|(?:many )?(?:thanks|thank you|cheers|best),"
    r"|sent from my .{1,30}|mit freundlichen grüßen,?|cordialement,?|saludos,?)\s*$"
)
_SIGNATURE_LINES = 10


@dataclass(frozen=True)
class Lines:
    text: pa.Array
    document: Array
    quoted: Array
    """Quoted replies are no part of the writer's words, yet tell what the message is about."""


def text_of_html(markup: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(re.sub(rf"(?i)</?(?:{_BLOCKS})\b", r"\n\g<0>", markup))
    page.strip_tags(["script", "style"])
    return page.text()


def clean_lines(texts: pa.Array, settings: TextSettings) -> Lines:
    if settings.clean_html:
        for pattern, convert in ((_MARKUP, text_of_html), (_ENTITY, html.unescape)):
            found = pc.match_substring_regex(texts, pattern)
            converted = pa.array(map(convert, texts.filter(found).to_pylist()), texts.type)
            texts = pc.replace_with_mask(texts, found, converted) if len(converted) else texts
    if settings.clean_urls:
        texts = pc.replace_substring_regex(texts, _URL, " ")

    split = pc.split_pattern(texts, "\n")
    lines, starts = split.flatten(), split.offsets.to_numpy()
    document = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(starts))

    def matching(pattern: str) -> Array:
        return pc.match_substring_regex(lines, pattern).to_numpy(zero_copy_only=False)

    def so_far(marks: Array) -> Array:
        """How many marked lines each line's document has had, that line included."""
        running = np.r_[0, np.cumsum(marks)]
        return running[1:] - running[starts[:-1]][document]

    quoted = dropped = np.zeros(len(lines), bool)
    if len(lines) == len(texts):  # one-line texts hold no reply and no signature
        return Lines(lines, document, quoted)
    written = matching(r"\S")
    if settings.clean_replies:
        quoted = matching(f"{_QUOTED_LINE}|{_ATTRIBUTION}") | (
            so_far(matching(_EARLIER_MESSAGE)) > 0
        )
        # A text that is all quotation has nothing else to say.
        quoted &= (np.bincount(document, written & ~quoted, len(texts)) > 0)[document]
    if settings.clean_signatures:
        own_lines = so_far(written & ~quoted)
        lines_after = own_lines[starts[1:] - 1][document] - own_lines
        sign_off = (
            matching(_SIGN_OFF) & ~quoted & (own_lines > 1) & (lines_after <= _SIGNATURE_LINES)
        )
        dropped = (so_far(sign_off) > 0) & ~quoted
    return Lines(lines.filter(pa.array(~dropped)), document[~dropped], quoted[~dropped])


def cleaned_texts(texts: list[str], settings: TextSettings) -> list[str]:
    """The writer's own words in each text."""
    lines = clean_lines(pa.array(texts, pa.large_string()), settings)
    own: list[list[str]] = [[] for _ in texts]
    for line, document, quoted in zip(
        lines.text.to_pylist(), lines.document, lines.quoted, strict=True
    ):
        if not quoted:
            own[document].append(line)
    return ["\n".join(kept).strip() for kept in own]
