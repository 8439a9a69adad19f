"""Takes out what the writer did not say: markup, links, quoted replies and signatures."""

import html
import re
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import TextSettings
from sd2c_core.text.letters import Letters, rewritten, with_headers_marked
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


def markup_pattern(settings: TextSettings) -> str:
    rules = rules_of(settings)
    return rf"(?i)</?(?:{rules.block_tags}|{rules.inline_tags})(?:{rules.attributes})?/?>"


def clean_lines(texts: pa.Array, settings: TextSettings) -> Lines:
    rules = rules_of(settings)
    if settings.clean_html:
        texts = rewritten(texts, markup_pattern(settings), partial(text_of_html, settings=settings))
        texts = rewritten(texts, rules.entity, html.unescape)
    if settings.clean_urls:
        texts = pc.replace_substring_regex(texts, rules.url, " ")
    letters = Letters.of(with_headers_marked(texts, settings), settings)
    quoted, signed = letters.judged()
    if not signed.any():
        return Lines(letters.lines, letters.document, quoted)
    return Lines(
        letters.lines.filter(pa.array(~signed)), letters.document[~signed], quoted[~signed]
    )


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
