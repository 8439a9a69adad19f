"""Keep names, phone numbers and e-mail addresses out of all that an audience sees.

The names are those that the user *listed*, and the *likely* ones that `names` finds, less those
that the user wants shown. An *everyday* word is one that the collection also uses in lower case,
such as "rose"; as a likely name, or a part of a listed one, it is masked only with its capital.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from sd2c_core.features import Features
from sd2c_core.findings.names import TITLES, LikelyName, NameFinder, WordUsage
from sd2c_core.findings.report_options import ReportOptions
from sd2c_core.seeds import Seeds
from sd2c_core.text import (
    NameMasker,
    find_contact_details,
    fold_text,
    mask_personal_details,
    split_name,
    words_to_terms,
)

MAX_SCANNED_DOCUMENTS = 100_000
"""Names are looked for in this many documents, which are a random sample of a larger collection."""
_MIN_PART_LENGTH = 3
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")


@dataclass(frozen=True)
class _Scan:
    """A _Scan holds what one reading of a collection found, whatever its clusters and options."""

    names: list[LikelyName]
    usage: WordUsage
    contact_parts: frozenset[str]
    """The folded words and numbers that stand mostly within addresses and phone numbers."""


@dataclass(frozen=True)
class Redactor:
    """A Redactor masks the personal details of one collection, as the user's options ask."""

    features: Features
    seeds: Seeds
    options: ReportOptions

    def redact(self, text: str) -> str:
        """Return the text with placeholders for names, phone numbers and e-mail addresses."""
        return self._masker.mask(mask_personal_details(text))

    def filter_words(self, words: list[str]) -> list[str]:
        """Return the words that are no part of a masked name, number or address, in any form."""
        return [word for word in words if self.redact(word) == word and not self._is_part(word)]

    @cached_property
    def likely_names(self) -> list[LikelyName]:
        """Return the names that were found, apart from words of the clusters' names and seeds."""
        return [name for name in self._scan.names if not self._is_of_clusters(name.text)]

    @cached_property
    def masked_names(self) -> list[LikelyName]:
        """Return the likely names that the user has not asked to show."""
        return [name for name in self.likely_names if name.text not in self.options.unmasked]

    def list_unused_names(self) -> list[str]:
        """Return the listed names that no text holds, which may be misspelt."""

        def find_unused() -> list[str]:
            texts = self.features.documents.texts
            return [
                name
                for name in self.options.blanked
                if not any(map(self._build_masker([name], []).is_in, map(str, texts)))
            ]

        source = self.options.blanked, self._cluster_words
        return self.features.memoise("unused names", source, find_unused)

    @cached_property
    def _cluster_words(self) -> set[str]:
        texts = (text for one in self.seeds.clusters for text in (one.name, *one.seed_words))
        words = set(_split_words(" ".join(texts)))
        # A name is masked with a possessive "s" too, so it must not be a seed's singular.
        return words | {word.removesuffix("s") for word in words}

    def _is_of_clusters(self, name: str) -> bool:
        return self._cluster_words.issuperset(_split_words(name))

    @property
    def _scan(self) -> _Scan:
        return self.features.memoise("personal details", None, lambda: _scan_texts(self.features))

    @cached_property
    def _masker(self) -> NameMasker:
        likely = [name.text for name in self.masked_names]
        return self._build_masker(list(self.options.blanked), likely)

    def _build_masker(self, listed: list[str], likely: list[str]) -> NameMasker:
        """Return a masker that also takes a listed name's parts alone: "Patel" for "Dr Patel"."""
        parts = [
            part
            for name in listed
            for part in name.replace(".", " ").split()
            if len(part) >= _MIN_PART_LENGTH
            and fold_text(part) not in TITLES
            and not self._is_of_clusters(part)
        ]
        everyday = set(filter(self._scan.usage.is_everyday, [*parts, *likely]))
        return NameMasker([*listed, *({*parts, *likely} - everyday)], capitalised_names=everyday)

    @cached_property
    def _private_stems(self) -> tuple[set[str], set[str]]:
        """Return the stems that no top word may have, and those that only an everyday word may."""

        def stem_names(names: list[str]) -> set[str]:
            parts = [part for name in names for part in split_name(name) if len(part) > 1]
            return set(self._stem([part for part in parts if part not in TITLES]))

        contact_stems = set(self._stem(list(self._scan.contact_parts)))
        likely_stems = stem_names([name.text for name in self.masked_names])
        return stem_names(list(self.options.blanked)) | contact_stems, likely_stems

    def _is_part(self, top_word: str) -> bool:
        always_private, likely_names = self._private_stems
        for word in _LETTERS_OR_DIGITS.findall(top_word):
            (stem,) = self._stem([fold_text(word)])
            is_everyday = word.islower() and self._scan.usage.is_everyday(word)
            if stem in always_private or (stem in likely_names and not is_everyday):
                return True
        return False

    def _stem(self, words: list[str]) -> list[str]:
        return words_to_terms(words, self.features.documents.settings)


def _split_words(text: str) -> list[str]:
    return _LETTERS_OR_DIGITS.findall(fold_text(text))


def _scan_texts(features: Features) -> _Scan:
    texts = features.documents.get_batch(slice(MAX_SCANNED_DOCUMENTS)).clean_texts()
    finder = NameFinder(texts, features.documents.settings)
    n_in_contacts = Counter(
        part for text in texts for part in _split_words(" ".join(find_contact_details(text)))
    )
    n_uses: Counter[str] = Counter()
    for word, count in finder.usage.counts.items():
        n_uses[fold_text(word)] += count
    # A word that is mostly used by itself gives nothing away, though "parking@…" holds it.
    parts = frozenset(part for part, count in n_in_contacts.items() if 2 * count >= n_uses[part])
    return _Scan(finder.find_names(), finder.usage, parts)
