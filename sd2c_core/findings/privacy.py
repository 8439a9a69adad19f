"""Keep names, phone numbers and e-mail addresses out of all that an audience sees."""

import re
from dataclasses import dataclass
from functools import cached_property

from sd2c_core.features import Features
from sd2c_core.findings.report_options import ReportOptions
from sd2c_core.seeds import Seeds
from sd2c_core.text import NameMasker, mask_personal_details, split_name


@dataclass(frozen=True)
class Redactor:
    """A Redactor masks the personal details of one collection, as the user's options ask."""

    features: Features
    seeds: Seeds
    options: ReportOptions

    @cached_property
    def _masker(self) -> NameMasker:
        return NameMasker(self.options.blanked)

    def redact(self, text: str) -> str:
        """Return the text with placeholders for names, phone numbers and e-mail addresses."""
        return self._masker.mask(mask_personal_details(text))

    def filter_words(self, words: list[str]) -> list[str]:
        """Return the words that are no part of a masked name, number or address."""
        parts = {part for name in self.options.blanked for part in split_name(name)}
        return [
            word
            for word in words
            if parts.isdisjoint(split_name(word)) and not re.search(r"\d{3}", word)
        ]
