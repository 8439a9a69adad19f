"""Find the lines of an email or a post that are a quoted reply or a signature.

Text cleaning sets those lines aside. When in doubt, a line counts as the writer's own. The patterns
come from a named set of text rules. All but the oldest set also have *safeguards*: further patterns
that rescue look-alikes, such as "> £200 a night". For speed, the lines of many texts are judged
together, as boolean arrays with one element for each line.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import TextSettings
from sd2c_core.text.rules import CleaningSafeguards, TextRules, get_text_rules

_MAY_HAVE_A_HEADER = r"(?i)\s\**(?:sent|dat[eu]m?|gesendet|verzonden|env[a-zé ]+|fecha|inviato) ?:"
"""A quick test for "Sent:" or "Date:", which spares most texts the search for a whole header."""
_LETTER_OR_DIGIT = r"[^\W_]"


def rewrite_matching(texts: pa.Array, pattern: str, convert: Callable[[str], str]) -> pa.Array:
    """Apply `convert` to each text in which `pattern` occurs, and leave the others as they are."""
    is_match = pc.match_substring_regex(texts, pattern)
    converted = pa.array(map(convert, texts.filter(is_match).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, is_match, converted) if len(converted) else texts


def mark_mail_headers(texts: pa.Array, settings: TextSettings) -> pa.Array:
    """Mark where each text's copy of an earlier mail begins ("From: ... Sent: ... Subject: ...").

    The space before "From" becomes a line break, and the colon after it a control character, so
    that the line matches the rule `earlier_message`. No text changes its length.
    """
    rules = get_text_rules(settings)
    safeguards = rules.safeguards
    if safeguards is None or not settings.clean_replies:
        return texts

    def mark_first_header(text: str) -> str:
        for header in re.finditer(safeguards.mail_header, text):
            before, colon = text[: header.start() - 1], header.start(1)
            # A header with no words before it belongs to this message, not to an earlier one.
            if re.search(_LETTER_OR_DIGIT, re.sub(rules.earlier_message, "", before)):
                return f"{before}\n{text[header.start() : colon]}\x1f{text[colon + 1 :]}"
        return text

    return rewrite_matching(texts, _MAY_HAVE_A_HEADER, mark_first_header)


@dataclass(frozen=True)
class MessageLines:
    """MessageLines hold the lines of several texts, one text after another, to classify them."""

    lines: pa.Array
    starts: Array
    """(texts + 1,) Text i has the lines starts[i]:starts[i + 1]."""
    settings: TextSettings

    @classmethod
    def from_texts(cls, texts: pa.Array, settings: TextSettings) -> "MessageLines":
        """Split each text at its line breaks."""
        lines_of_text = pc.split_pattern(texts, "\n")
        return cls(lines_of_text.flatten(), lines_of_text.offsets.to_numpy(), settings)

    @cached_property
    def text_of_line(self) -> Array:
        """Return the index of the text that each line is from."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def classify_lines(self) -> tuple[Array, Array]:
        """Return two (lines,) masks: the lines of quoted replies, and those of signatures.

        A mask is all false if the settings turn its kind of cleaning off.
        """
        is_quoted = is_signature = np.zeros(len(self.lines), bool)
        # A text of one line holds neither.
        if len(self.lines) == len(self.starts) - 1:
            return is_quoted, is_signature
        rules = get_text_rules(self.settings)
        has_content = self._match_lines(r"\S")
        if self.settings.clean_replies:
            is_quoted = self._find_quoted_lines(has_content, rules)
        if self.settings.clean_signatures:
            is_signature = self._find_signature_lines(has_content & ~is_quoted, rules) & ~is_quoted
        return is_quoted, is_signature

    def _find_quoted_lines(self, has_content: Array, rules: TextRules) -> Array:
        """Find lines like "> ..." and "On Monday, Jo wrote:", and all of an earlier mail."""
        has_prefix = self._match_lines(rules.quoted_line)
        is_attribution = self._match_lines(rules.attribution)
        is_quoted = has_prefix | is_attribution
        if safeguards := rules.safeguards:
            # A block of such lines is a quotation only if at least one of them is beyond doubt.
            is_certain = has_prefix & ~self._match_lines(safeguards.comparison, among=has_prefix)
            is_certain |= self._match_lines(safeguards.dated, among=is_attribution)
            starts_block = has_content & ~is_quoted
            starts_block[self.starts[:-1]] = True
            block_of_line = np.cumsum(starts_block)
            is_quoted &= np.bincount(block_of_line, weights=is_certain)[block_of_line] > 0
        is_quoted |= self._count_so_far(self._match_lines(rules.earlier_message)) > 0
        # A text that is all quotation has nothing else to say, so it is kept whole.
        return is_quoted & (self._count_in_text(has_content & ~is_quoted) > 0)

    def _find_signature_lines(self, is_body: Array, rules: TextRules) -> Array:
        """Find a sign-off near the end of a text, such as "Kind regards,", and what follows it.

        `is_body` marks the lines that are neither blank nor quoted.
        """
        body_lines_so_far = self._count_so_far(is_body)
        body_lines_left = self._count_in_text(is_body) - body_lines_so_far
        is_near_end = is_body & (body_lines_so_far > 1) & (body_lines_left <= rules.signature_lines)
        is_sign_off = self._match_lines(rules.sign_off, among=is_near_end)
        if rules.safeguards is None:
            return self._count_so_far(is_sign_off) > 0
        return self._find_confirmed_signatures(is_sign_off, is_body, rules.safeguards)

    def _find_confirmed_signatures(
        self, is_sign_off: Array, is_body: Array, safeguards: CleaningSafeguards
    ) -> Array:
        """Find signatures that are a sign-off, then a name or nothing, up to the next sentence."""
        follows_sign_off = is_body & ~is_sign_off & (self._count_so_far(is_sign_off) > 0)
        is_sentence = self._match_lines(safeguards.sentence, among=follows_sign_off)
        body_lines = np.flatnonzero(is_body)
        may_be_name = np.zeros(len(is_body), bool)
        may_be_name[body_lines[1:]] = is_sign_off[body_lines[:-1]]
        looks_like_name = self._match_lines(safeguards.name, among=may_be_name & ~is_sentence)
        is_not_name = follows_sign_off & ~looks_like_name
        next_is_not_name = np.zeros(len(is_body), bool)
        next_is_not_name[body_lines[:-1]] = is_not_name[body_lines[1:]]

        # A bare "--" is no sign-off where it parts one point from the next.
        has_sign_off = self._count_in_text(is_sign_off) > 0
        is_dashes = self._match_lines(safeguards.dashes, among=is_body & has_sign_off)
        has_several_dashes = self._count_in_text(is_dashes) > 1
        has_later_sentence = self._count_in_text(is_sentence) > self._count_so_far(is_sentence)
        is_separator = is_dashes & (has_several_dashes | has_later_sentence)

        starts_signature = is_sign_off & ~next_is_not_name & ~is_separator
        ends_signature = is_sentence.copy()
        ends_signature[self.starts[:-1]] = True
        line_index = np.arange(len(is_body))
        latest_start = np.maximum.accumulate(line_index * starts_signature)
        latest_end = np.maximum.accumulate(line_index * ends_signature)
        return latest_start > latest_end

    def _match_lines(self, pattern: str, among: Array | None = None) -> Array:
        """Return a mask of the lines in which `pattern` occurs, trying only those in `among`."""
        if among is None:
            return pc.match_substring_regex(self.lines, pattern).to_numpy(zero_copy_only=False)
        is_match = np.zeros(len(among), bool)
        if among.any():
            matches = pc.match_substring_regex(self.lines.filter(among), pattern)
            is_match[among] = matches.to_numpy(zero_copy_only=False)
        return is_match

    def _count_so_far(self, mask: Array) -> Array:
        """For each line, count the lines in `mask` from the start of its text up to itself."""
        running = np.r_[np.int32(0), np.cumsum(mask, dtype=np.int32)]
        return running[1:] - running[self.starts[:-1]].repeat(np.diff(self.starts))

    def _count_in_text(self, mask: Array) -> Array:
        """For each line, count the lines in `mask` in the whole of its text."""
        lines_per_text = np.diff(self.starts)
        counts = np.bincount(self.text_of_line[mask], minlength=len(lines_per_text))
        return counts.repeat(lines_per_text)
