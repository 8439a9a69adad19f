"""Find the likely names of people in a collection.

A *run* is a stretch of capitalised words, such as "Dr Ann Lee". A run is taken for a person if a
title stands before it, or if it looks like a name (see `name_likeness`) and its context does not
speak of a place. A *cue* is a word nearby that is mostly said of people, such as "nurse" or
"explained"; with one, the run need look less like a name. The titles are of several languages, and
the cues are English. Scripts without capitals give no names.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, dropwhile, takewhile

import regex

from sd2c_core.base.settings import TextSettings
from sd2c_core.findings.name_likeness import (
    has_own_vector,
    is_common_word,
    is_proper_noun,
    list_calendar_and_place_names,
    score_name_likeness,
)
from sd2c_core.text import fold_text, get_filler_words, load_dictionary

TITLES = frozenset(
    "dr doctor mr mrs ms miss mx prof professor professorin sir dame rev herr herrn frau mme mlle "
    "monsieur madame sr sra senor senora signor signora dott dhr mevr".split()
)
_ROLES = frozenset(
    "nurse sister matron midwife consultant surgeon physio therapist counsellor worker carer "
    "teacher tutor lecturer instructor supervisor advisor adviser coach trainer ta manager owner "
    "receptionist concierge waiter waitress bartender doorman clerk host hostess driver guide "
    "agent rep attendant captain officer assistant colleague friend wife husband son daughter "
    "lady dentist doc mayor congressman congresswoman leader admiral "
    "president senator governor secretary chairman speaker minister sergeant judge".split()
)
_ROLE = f"(?:{'|'.join(sorted(_ROLES))})"
_CUE_BEFORE = re.compile(
    rf"\b(?:{_ROLE}|named|called|name (?:is|was)|thanks?(?: you)?(?: to)?|dear|regards|especially"
    r"|(?:kudos|shout ?out|spoke|talked) (?:to|with)|(?:seen|taught|helped|served) by|ask for)"
    r"[ ,(]+$"
)
_CUE_AFTER = re.compile(
    rf"""(?:,?\s(?:
        who | and\s(?:his|her) | and\s(?:the|their)\s(?:\w+\s)?(?:staff|team) | gave\s(?:me|us)
      | (?:at|on|in|from)\s(?:the\s)?(?:front\sdesk|desk|reception) | (?:the|our|my)\s{_ROLE}
      | (?:\w+ly\s|always\s|never\s)?(?:explain(?:s|ed)|help(?:s|ed)|listen(?:s|ed)|teaches
        |taught|said|told|greeted|spoke|speaks|talks|answered|cares|knows)
      | (?:is|was)\s(?:the|an?)\s(?:\w+\s){{0,3}}(?:{_ROLE}|person|listener|prof(?:essor)?)
      | (?:is|was)\s(?:an?\s)?(?:\w+ly\s|so\s|very\s|always\s|super\s)?(?:kind|helpful|rude
        |friendly|caring|patient|knowledgeable|professional|polite|attentive|supportive|lovely
        |approachable|respectful|enthusiastic|passionate)
    ) | ['’]s\s(?:lectures?|lessons?|teaching|explanations?|advice|manner|attitude|patience)
    )\b""",
    re.VERBOSE,
)
_ARTICLE = re.compile(r"(?i)\b(?:the|an?|my|our|d(?:e[rmns]|ie|as)|[mdsk]?ein(?:e[rmns]?)?) $")
_THING_BEFORE = re.compile(r"(?:\b(?:in|into|on|at|near|via|im|am|nach|pro|zu[mr])|\d) $")
_PLACE_WORDS = frozenset(
    "los las st saint san santa sao fort port lake mount rue via place plaza street road avenue "
    "ave boulevard lane way square park gardens bridge beach bay river island valley city county "
    "hotel inn resort hospital clinic ward unit centre center house hall building tower school "
    "college university library museum theatre station airport market church court act "
    "platz strasse str".split()
)

_WORD = re.compile(r"[^\W\d_]+(?:['’](?!s\b)[^\W\d_]+)?")
_CAPITALISED = r"(?:[OD]['’])?\p{Lu}\p{Ll}+(?:\p{Lu}\p{Ll}+)?(?![\p{L}\d@]|['’][^s\W])"
_LINK = r"(?:-| (?:\p{Lu}\.? ){0,2}(?:(?:van|de|al|el)[ -])?)"
_RUN = regex.compile(rf"(?<![\p{{L}}\d@#/'’]){_CAPITALISED}(?:{_LINK}{_CAPITALISED})*")
_CAPITALISED_WORD = regex.compile(_CAPITALISED)
_TITLE_BEFORE = re.compile(
    r"(?i)\b(?:(?:dr|mrs?|(?-i:Ms)|prof|mme|sra?)(?:\. ?| )"
    rf"|(?:doctor|professor|(?-i:{'|'.join(map(str.title, sorted(TITLES)))})) )"
    r"(?-i:[A-Z]\.? ){0,2}$"
)
_UNCAPITALISED_AFTER_TITLE = re.compile(
    r"\b(?i:(?P<sure>mrs?|herrn?)|dr|prof|professor|nurse)\.? "
    r"(?P<word>(?:[od]['’])?[^\W\d_]{3,})\b(?!['’]t)"
)
_PREPOSITION = re.compile(r"\b(?:to|from|of) $")
_SENTENCE_START = re.compile(r"(?:^|[^\w\s,(]|\n|@\w+)\W*$")
_VERB = re.compile(r"(?:['’]s| is| was| has| had| and| made| gave| took| did| \w+ed)\b")
_LISTED_BEFORE = re.compile(r"(\w+)(?:,|,? and| &) $")
_LISTED_AFTER = re.compile(r"(?:,|,? and| &) (\w+)")
_CONTEXT_LENGTH = 40

_MAX_UNCAPITALISED_USES = 3
"""Some writers give no name a capital."""
_USES_PER_CUE = 8
_FAINT_LIKENESS = 0.2
_SOME_LIKENESS = 0.3
_STRONG_LIKENESS = 0.65
_MIN_SHARE_OF_USES = 0.3
"""A word that names a person less often than this, such as "Washington", is masked only there."""


@dataclass(frozen=True)
class LikelyName:
    """A LikelyName is a word, or a few, that seems to name a person."""

    text: str
    n_uses: int
    """How often it was seen to do so, at least."""
    example: str
    """One of those uses, with a few words around it."""


@dataclass(frozen=True)
class WordUsage:
    """A WordUsage holds how often a collection writes each word, in each mix of cases."""

    counts: Counter[str]
    language: str

    def is_everyday(self, word: str) -> bool:
        """Return whether the texts also use a word in lower case, and not as a name."""
        n_lower = self.counts[word.lower()]
        if n_lower and self.language == "en" and is_common_word(fold_text(word)):
            return True
        return n_lower > max(self.counts[word.title()], _MAX_UNCAPITALISED_USES)


@dataclass(frozen=True)
class _Run:
    """A _Run is a stretch of capitalised words, less any title or role that opens it."""

    text: str
    words: tuple[str, ...]
    before: str
    after: str

    @property
    def title(self) -> str:
        match = _TITLE_BEFORE.search(self.before)
        return match[0] if match else ""

    @property
    def has_sure_title(self) -> bool:
        """Return whether it follows a title that is no noun, as "Dr" is in "the Dr. Parking"."""
        title = self.title
        return (
            bool(title) and not title.islower() and not _ARTICLE.search(self.before[: -len(title)])
        )

    @property
    def follows_article(self) -> bool:
        return bool(_ARTICLE.search(self.before))

    @property
    def has_cue(self) -> bool:
        return bool(_CUE_BEFORE.search(self.before.lower()) or _CUE_AFTER.match(self.after))

    @property
    def is_ambiguous(self) -> bool:
        """Return whether a place or an adverb could stand here, as "Meanwhile," does."""
        opens_clause = _SENTENCE_START.search(self.before) and not _VERB.match(self.after)
        return bool(_PREPOSITION.search(self.before) or (opens_clause and len(self.words) == 1))

    @property
    def neighbours(self) -> set[str]:
        """Return the words that it is listed with, as in "Ann, Tom and Sue"."""
        matches = _LISTED_BEFORE.search(self.before), _LISTED_AFTER.match(self.after)
        return {match[1] for match in matches if match}

    @property
    def is_of_thing(self) -> bool:
        """Return whether it holds a word for a place, or follows a word such as "the" or "in"."""
        words = [*self.words, *self.after.split(" ")[1:2]]
        has_place_word = not _PLACE_WORDS.isdisjoint(word.lower().strip(".,") for word in words)
        return (
            has_place_word
            or self.follows_article
            or bool(_THING_BEFORE.search(self.before.lower()))
        )


@dataclass(frozen=True)
class NameFinder:
    """A NameFinder reads all of a collection's texts, since a word's other uses tell what it is."""

    texts: Sequence[str]
    settings: TextSettings

    @cached_property
    def usage(self) -> WordUsage:
        """Return how the texts write each word."""
        counts = Counter(word for text in self.texts for word in _WORD.findall(text))
        return WordUsage(counts, self.settings.language)

    def find_names(self) -> list[LikelyName]:
        """Return the likely names, the most used first."""
        uses_by_name: dict[str, list[str]] = defaultdict(list)
        people = [(run, self._read_name(run)) for run in self._find_people()]
        n_as_person = Counter(word for _, words in people for word in words)
        for run, words in people:
            example = " ".join(f"{run.before}{run.text}{run.after}".split()[1:-1]) or run.text
            names = [
                word
                for word in words
                if self._is_usual(word, n_as_person[word]) and not self._is_no_name(word)
            ]
            # A word that is mostly something else is masked only with its title or the rest.
            if len(names) < len(words) and (run.title or len(words) > 1):
                whole = run.text[: run.text.rindex(words[-1]) + len(words[-1])]
                names.append(whole if len(words) > 1 else run.title + whole)
            for name in names:
                uses_by_name[name].append(example)
        for name, example in chain(self._find_after_titles(), self._find_uncapitalised()):
            uses_by_name[name].append(example)
        found = [LikelyName(name, len(uses), uses[0]) for name, uses in uses_by_name.items()]
        return sorted(found, key=lambda name: (-name.n_uses, name.text))

    @cached_property
    def _runs(self) -> list[_Run]:
        """Return every run of the texts, without the titles, roles and stop words that open it."""
        return [
            _Run(
                text=text[words[0].start() : match.end()],
                words=tuple(word[0] for word in words),
                before=text[max(words[0].start() - _CONTEXT_LENGTH, 0) : words[0].start()],
                after=text[match.end() : match.end() + _CONTEXT_LENGTH],
            )
            for text in self.texts
            for match in _RUN.finditer(text)
            if (words := self._trim_run(list(_CAPITALISED_WORD.finditer(text, *match.span()))))
        ]

    def _trim_run(self, words: list[regex.Match[str]]) -> list[regex.Match[str]]:
        """Drop what precedes the name in "Staff Nurse Ann", "The Ann" and "Yesterday Ann"."""
        for index in reversed(range(len(words))):
            if words[index][0].lower() in TITLES or words[index][0].lower() in _ROLES:
                return words[index + 1 :]
        first, *others = words
        if others and self.usage.is_everyday(first[0]) and first[0].lower() not in _PLACE_WORDS:
            before = first.string[max(first.start() - _CONTEXT_LENGTH, 0) : first.start()]
            opens_sentence = _SENTENCE_START.search(before) and not _TITLE_BEFORE.search(before)
            if opens_sentence and self._likeness[first[0]] < _SOME_LIKENESS:
                words = others
        return list(dropwhile(lambda word: word[0].lower() in self._filler_words, words))

    @cached_property
    def _likeness(self) -> dict[str, float]:
        words = sorted({word for text in self.texts for word in _CAPITALISED_WORD.findall(text)})
        return dict(zip(words, score_name_likeness(words).tolist(), strict=True))

    @cached_property
    def _filler_words(self) -> frozenset[str]:
        return get_filler_words(self.settings)

    @cached_property
    def _things(self) -> set[str]:
        """Return the words that often name a place or a thing, as in "at the Marriott"."""
        n_as_thing = Counter(
            word for run in self._runs if run.is_of_thing and not run.title for word in run.words
        )
        return {word for word, n_uses in n_as_thing.items() if self._is_usual(word, n_uses)}

    @cached_property
    def _never_cued(self) -> set[str]:
        """Return the frequent words that hardly ever have a cue or a surname, as "Medicare"."""
        n_uses = Counter(run.words[0] for run in self._runs)
        n_cued = Counter(
            run.words[0]
            for run in self._runs
            if n_uses[run.words[0]] >= _USES_PER_CUE
            and (run.title or run.has_cue or any(map(self._is_like_name, run.words[1:2])))
        )
        return {word for word in n_uses if n_uses[word] >= _USES_PER_CUE * (n_cued[word] + 1)}

    def _is_usual(self, word: str, n_uses: int) -> bool:
        """Return whether so many uses of a word are enough to tell what it is everywhere."""
        return n_uses >= _MIN_SHARE_OF_USES * self.usage.counts[word]

    def _find_people(self) -> list[_Run]:
        """Return the runs that name a person, and those that are listed with one."""
        is_person = [run.has_sure_title or self._looks_like_person(run) for run in self._runs]
        n_as_person = Counter(
            word for run in compress(self._runs, is_person) for word in self._read_name(run)
        )
        names = {word for word, n_uses in n_as_person.items() if self._is_usual(word, n_uses)}
        for index, run in enumerate(self._runs):
            first = run.words[0]
            if is_person[index] or self.settings.language != "en" or first in self._things:
                continue
            is_possible = not (self._is_no_name(first) or is_common_word(fold_text(first)))
            if is_possible and self._is_usual(first, 1) and not names.isdisjoint(run.neighbours):
                is_person[index] = True
                names.add(first)
        return list(compress(self._runs, is_person))

    def _read_name(self, run: _Run) -> list[str]:
        """Return the leading words of a person's run that make up the name."""
        return [run.words[0], *takewhile(self._may_be_surname, run.words[1:3])]

    def _looks_like_person(self, run: _Run) -> bool:
        first = run.words[0]
        has_cue = bool(run.title) or run.has_cue
        if self._is_no_name(first) or run.follows_article:
            return False
        if not has_cue and (run.is_of_thing or first in self._things):
            return False
        likeness = self._likeness[first]
        is_sure = likeness >= _STRONG_LIKENESS and has_own_vector(first)
        if self.settings.language != "en":
            # The vectors and the cues are English, and German gives every noun a capital.
            return is_sure and not self.usage.is_everyday(first)
        has_surname = len(run.words) > 1 and self._is_like_name(run.words[1])
        if self.usage.is_everyday(first) or is_common_word(fold_text(first)):
            if run.has_cue or has_surname:
                return likeness >= _SOME_LIKENESS and has_own_vector(first)
            return is_sure and not self.usage.is_everyday(first)
        if has_cue:
            is_proper = self.usage.counts[first] > self.usage.counts[first.lower()]
            return likeness >= _SOME_LIKENESS or (is_proper and first not in self._things)
        is_plausible = first not in self._never_cued and not run.is_ambiguous
        return is_sure or (is_plausible and (self._is_like_name(first) or self._is_full_name(run)))

    def _is_full_name(self, run: _Run) -> bool:
        """Return whether a run is a first name and a surname, of which one is like a name."""
        if len(run.words) != 2 or "-" in run.text or not self._may_be_surname(run.words[1]):
            return False
        return max(self._likeness[word] for word in run.words) >= _FAINT_LIKENESS

    def _is_like_name(self, word: str) -> bool:
        """Return whether a word is a proper noun of the English dictionary, and like a name."""
        return is_proper_noun(fold_text(word)) and self._likeness[word] >= _SOME_LIKENESS

    def _may_be_surname(self, word: str) -> bool:
        if self._is_no_name(word):
            return False
        is_common = self.usage.is_everyday(word) or is_common_word(fold_text(word))
        return not is_common or self._likeness[word] >= _SOME_LIKENESS

    def _is_no_name(self, word: str) -> bool:
        """Return whether a word is a day, a country, a title or the like, or too short to mask."""
        folded = fold_text(word)
        places = list_calendar_and_place_names(self.settings.language)
        return len(word) < 3 or any(folded in one for one in (places, self._filler_words, TITLES))

    def _find_after_titles(self) -> Iterator[tuple[str, str]]:
        """Yield the names in "dr patel" and "MRS LEE", each with that use as its example."""
        matches = [
            match
            for text in self.texts
            for match in _UNCAPITALISED_AFTER_TITLE.finditer(text)
            if match["word"].islower() or match["word"].isupper()
        ]
        words = [match["word"] for match in matches]
        n_after_title = Counter(words)
        for match, word, likeness in zip(matches, words, score_name_likeness(words), strict=True):
            if self._is_no_name(word):
                continue
            if is_common_word(fold_text(word)) or not self._is_usual(word, n_after_title[word]):
                if match["sure"] and self.settings.language == "en":
                    yield match[0].title(), match[0]
            elif match["sure"] or likeness >= _SOME_LIKENESS or _is_unheard_of(word):
                yield word.title(), match[0]

    def _find_uncapitalised(self) -> Iterator[tuple[str, str]]:
        """Yield the plainest names that are never written as names, such as "daniel"."""
        if self.settings.language != "en":
            return
        words = [
            word
            for word in self.usage.counts
            if not self.usage.counts[word.title()]
            and is_proper_noun(word.lower())
            and has_own_vector(word.title())
        ]
        for word, likeness in zip(words, score_name_likeness(words), strict=True):
            is_everyday = self.usage.is_everyday(word) or self._is_no_name(word)
            if likeness >= _STRONG_LIKENESS and not is_everyday:
                use = re.compile(rf"(?:\S+ ){{0,5}}(?<![^\W\d_]){word}(?![^\W\d_])(?: \S+){{0,5}}")
                matches = (use.search(text) for text in self.texts if word in text)
                yield word.title(), next(match[0] for match in matches if match)


def _is_unheard_of(word: str) -> bool:
    """Return whether a word is neither English nor one letter away from an English word."""
    return not load_dictionary("en").find_near_words(word.lower(), max_edits=1)
