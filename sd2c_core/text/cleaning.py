"""Takes out what the writer did not say: markup, links, quoted replies and signatures."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import TextSettings
from sd2c_core.text.rules import rules_of

MAX_NESTING = 5000
_NESTING_TAG = re.compile(
    r"(?i)<(/?)(?!(?:p|br|hr|img|li|t[rdh]|d[dt]|meta|link|input|option|col|wbr)\b)[a-z]+\b(?![^<>]*/>)"
)


@dataclass(frozen=True)
class Lines:
    text: pa.Array
    document: Array
    quoted: Array
    """Quoted replies are no part of the writer's words, yet tell what the message is about."""


def is_too_deep(markup: str) -> bool:
    """The parser's time grows with the square of the depth."""
    steps = [-1 if closes else 1 for closes in _NESTING_TAG.findall(markup)]
    return len(steps) > MAX_NESTING and max(accumulate(steps)) > MAX_NESTING


def text_of_html(markup: str, settings: TextSettings) -> str:
    from selectolax.lexbor import LexborHTMLParser

    if is_too_deep(markup):
        return html.unescape(re.sub(r"<[^<>]*>", "\n", markup))
    blocks = rules_of(settings).block_tags
    page = LexborHTMLParser(re.sub(rf"(?i)</?(?:{blocks})\b", r"\n\g<0>", markup))
    page.strip_tags(["script", "style"])
    return page.text()


def clean_lines(texts: pa.Array, settings: TextSettings) -> Lines:
    rules = rules_of(settings)
    if settings.clean_html:
        markup = rf"(?i)</?(?:{rules.block_tags}|{rules.inline_tags})(?:\s[^<>]*)?/?>"
        converters: dict[str, Callable[[str], str]] = {
            markup: partial(text_of_html, settings=settings),
            rules.entity: html.unescape,
        }
        for pattern, convert in converters.items():
            found = pc.match_substring_regex(texts, pattern)
            converted = pa.array(map(convert, texts.filter(found).to_pylist()), texts.type)
            texts = pc.replace_with_mask(texts, found, converted) if len(converted) else texts
    if settings.clean_urls:
        texts = pc.replace_substring_regex(texts, rules.url, " ")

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
        quoted = matching(f"{rules.quoted_line}|{rules.attribution}") | (
            so_far(matching(rules.earlier_message)) > 0
        )
        # A text that is all quotation has nothing else to say.
        quoted &= (np.bincount(document, written & ~quoted, len(texts)) > 0)[document]
    if settings.clean_signatures:
        own_lines = so_far(written & ~quoted)
        lines_after = own_lines[starts[1:] - 1][document] - own_lines
        sign_off = (
            matching(rules.sign_off)
            & ~quoted
            & (own_lines > 1)
            & (lines_after <= rules.signature_lines)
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
