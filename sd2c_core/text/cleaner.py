"""Remove what the writer did not say from a text: markup, links, signatures and missing codes.

This is the first step of tokenising. Quoted replies, which are earlier messages that an email
repeats, are only flagged here. `TextSettings` turns each kind of cleaning on or off, and names the
text rules that hold the patterns.
"""

import html
import re
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import TextSettings
from sd2c_core.text.messages import MessageLines, mark_mail_headers, rewrite_matching
from sd2c_core.text.non_answers import remove_missing_codes
from sd2c_core.text.rules import get_text_rules

MAX_NESTING = 5000
_NESTING_TAG = re.compile(
    r"(?i)<(/?)(?!(?:p|br|hr|img|li|t[rdh]|d[dt]|meta|link|input|option|col|wbr)\b)[a-z]+\b(?![^<>]*/>)"
)
"""Matches a tag of an element that needs a closing tag. Its group is the "/" of a closing one."""


@dataclass(frozen=True)
class CleanedLines:
    """CleanedLines hold the lines that remain of several texts, one text after another."""

    lines: pa.Array
    text_of_line: Array
    """(lines,) The index of the text that each line is from."""
    is_quoted: Array
    """(lines,) True in a quoted reply.

    Such lines are not the writer's words, but are kept since they tell what the message is about.
    """


def is_too_deep(markup: str) -> bool:
    """Return whether HTML nests too deeply to parse: the time grows with the depth's square."""
    depth_changes = [-1 if slash else 1 for slash in _NESTING_TAG.findall(markup)]
    return len(depth_changes) > MAX_NESTING and max(accumulate(depth_changes)) > MAX_NESTING


def extract_html_text(markup: str, settings: TextSettings) -> str:
    """Return the visible text of some HTML, with a line break at each block tag, such as <p>."""
    from selectolax.lexbor import LexborHTMLParser

    if is_too_deep(markup):
        return html.unescape(re.sub(r"<[^<>]*>", "\n", markup))
    block_tags = get_text_rules(settings).block_tags
    page = LexborHTMLParser(re.sub(rf"(?i)</?(?:{block_tags})\b", r"\n\g<0>", markup))
    page.strip_tags(["script", "style"])
    return page.text()


def build_markup_pattern(settings: TextSettings) -> str:
    """Return a pattern for any known HTML tag. Only a text that holds one is treated as HTML."""
    rules = get_text_rules(settings)
    return rf"(?i)</?(?:{rules.block_tags}|{rules.inline_tags})(?:{rules.attributes})?/?>"


def clean_lines(texts: pa.Array, settings: TextSettings) -> CleanedLines:
    """Split the texts into lines without markup, links or signatures, and flag quoted replies."""
    rules = get_text_rules(settings)
    texts = remove_missing_codes(texts, settings)
    if settings.clean_html:
        extract_text = partial(extract_html_text, settings=settings)
        texts = rewrite_matching(texts, build_markup_pattern(settings), extract_text)
        texts = rewrite_matching(texts, rules.entity, html.unescape)
    if settings.clean_urls:
        texts = pc.replace_substring_regex(texts, rules.url, " ")
    messages = MessageLines.from_texts(mark_mail_headers(texts, settings), settings)
    is_quoted, is_signature = messages.classify_lines()
    if not is_signature.any():
        return CleanedLines(messages.lines, messages.text_of_line, is_quoted)
    return CleanedLines(
        lines=messages.lines.filter(pa.array(~is_signature)),
        text_of_line=messages.text_of_line[~is_signature],
        is_quoted=is_quoted[~is_signature],
    )


def clean_texts(texts: list[str], settings: TextSettings) -> list[str]:
    """Return only the writer's own words of each text: cleaned, and without quoted replies."""
    cleaned = clean_lines(pa.array(texts, pa.large_string()), settings)
    lines_of_text: list[list[str]] = [[] for _ in texts]
    for line, text_index, is_quoted in zip(
        cleaned.lines.to_pylist(), cleaned.text_of_line, cleaned.is_quoted, strict=True
    ):
        if not is_quoted:
            lines_of_text[text_index].append(line)
    return ["\n".join(lines).strip() for lines in lines_of_text]
