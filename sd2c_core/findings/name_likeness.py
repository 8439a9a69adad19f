"""Judge single words out of context: whether one looks like a person's name, or is a common word.

Nothing is downloaded. The judgements come from the word vectors, the spelling dictionary and the
calendar and place names that are installed with SD2C.
"""

import re
from functools import cache

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.features import load_word_table
from sd2c_core.text import fold_text

# These examples only fix a direction among the word vectors. No text is searched for them.
_EXAMPLES_OF_NAMES = """
    Aaron Adam Ahmed Alan Alice Amy Andrea Andrew Angela Anna Barbara Ben Brian Carlos Carol
    Catherine Chris Claire Daniel David Debbie Diana Elena Emily Eric Fatima Gary Hannah Hans Helen
    Ian Ivan Jack Jane Jason Jennifer Jessica Joe Jose Julie Karen Kate Kevin Klaus Laura Linda Lisa
    Lucy Luis Maria Mary Matt Michael Michelle Mike Mohammed Nancy Nicole Omar Paul Peter Pierre
    Rachel Raj Rebecca Richard Robert Sam Sandra Simon Sophie Stefan Steve Susan Thomas Tom Tony
    Anderson Campbell Chen Clarke Davies Evans Garcia Harris Johnson Khan Kumar Lopez Martinez Meyer
    Miller Murphy Nguyen Roberts Schneider Singh Taylor Thompson Wang Williams Wilson
""".split()
_EXAMPLES_OF_OTHER_PROPER_NOUNS = """
    Atlanta Boston Bristol California Florida Frankfurt Hamburg Leeds Manchester Miami Munich Ohio
    Oxford Scotland Seattle Texas Venice Virginia Wales York Catholic Christian Muslim God Lord
    Alabama Arizona Birmingham Cambridge Carolina Colorado Dallas Durham Edinburgh England Glasgow
    Houston Indiana Lyon Milan Newcastle Norwich Orlando Portland Sheffield Southampton Wellington
    Adobe Amazon Android Apple Cisco Delta Disney Excel Facebook Ford Google Honda Intel Linux
    Microsoft Netflix Nike Samsung Sony Starbucks Tesco Toyota Twitter Zoom Christmas Easter
""".split()
_N_DICTIONARY_EXAMPLES = 4000
_OTHER_NOUNS_WEIGHT = 0.5
_RIDGE_PENALTY = 0.003
_MIN_COMMON_FREQUENCY = 8000
"""The dictionary counts the commonest first name, John, a little less often than this."""
_MIN_PLURAL_SHARE = 0.3
_MIN_PLURALS = 50
"""The dictionary gives this count to every word that it has never seen."""
_SUFFIX = re.compile(
    r"(?<=\w{4})(?:s|ed|er)$|(?<=\w{3})(?:i?ly|ing|ity|ness|ful|able|ive|tion|ment)$"
)


def score_name_likeness(words: list[str]) -> Array:
    """Return how much each word resembles a name: about 1 if it does, and about 0 if not."""
    if not words:
        return np.zeros(0)
    return _embed([word.title() for word in words]) @ _fit_name_direction()


def has_own_vector(word: str) -> bool:
    """Return whether the word table knows a word whole. Its likeness is less sure otherwise."""
    return load_word_table().tokenizer.token_to_id(f"▁{word}") is not None


def is_common_word(word: str) -> bool:
    """Return whether a folded word is an English word other than a proper noun.

    The dictionary is all in lower case. So a word is taken as common if it is frequent, has a
    plural that is in use, or is made from a frequent word, as "luckily" is.
    """
    frequencies = _load_frequencies()
    if not (frequency := frequencies.get(word, 0)):
        return False
    has_plural = frequencies.get(f"{word}s", 0) >= _MIN_PLURAL_SHARE * frequency > _MIN_PLURALS
    return frequency >= _MIN_COMMON_FREQUENCY or has_plural or _is_derived(word)


def is_proper_noun(word: str) -> bool:
    """Return whether the English dictionary has a folded word, though not as a common one."""
    return word in _load_frequencies() and not is_common_word(word)


@cache
def list_calendar_and_place_names(language: str) -> frozenset[str]:
    """Return the folded names of days, months, countries, languages and the largest cities."""
    from babel import Locale
    from babel.core import get_global

    names = [zone.rpartition("/")[2] for zone in get_global("zone_territories")]
    for locale in map(Locale, {"en", language}):
        for width in ("wide", "abbreviated"):
            names += [*locale.days["format"][width].values()]
            names += [*locale.months["format"][width].values()]
        names += [*locale.territories.values(), *locale.languages.values()]
    return frozenset(fold_text(name).rstrip(".") for name in [*names, "America"])


@cache
def _load_frequencies() -> dict[str, int]:
    """Return how often each English word stands in the subtitles behind the dictionary."""
    from spellchecker import SpellChecker

    return SpellChecker(language="en").word_frequency.dictionary


def _is_derived(word: str) -> bool:
    if not (suffix := _SUFFIX.search(word)):
        return False
    stem = word[: suffix.start()]
    n_uses = max(_load_frequencies().get(stem + ending, 0) for ending in ("", "e"))
    # No name is both long and ends like an adverb or an abstract noun.
    return n_uses >= _MIN_COMMON_FREQUENCY or (len(suffix[0]) > 2 and len(word) > 8)


def _embed(words: list[str]) -> Array:
    """Return the words' vectors, each with a constant for the intercept."""
    return np.c_[load_word_table().embed_words(words), np.ones(len(words))]


@cache
def _fit_name_direction() -> Array:
    """Fit a ridge regression that tells the example names from places, brands and any word."""
    dictionary = sorted(word for word in _load_frequencies() if word.isalpha())
    any_words = dictionary[:: len(dictionary) // _N_DICTIONARY_EXAMPLES]
    frequent_words = [word for word in dictionary if len(word) > 4 and has_own_vector(word)]
    places = sorted(filter(str.isalpha, list_calendar_and_place_names("en")))
    # Each group has its words, their target, and the weight that they share.
    groups = [
        (_EXAMPLES_OF_NAMES, 1.0, 1.0),
        (_EXAMPLES_OF_OTHER_PROPER_NOUNS, 0.0, _OTHER_NOUNS_WEIGHT),
        (places, 0.0, _OTHER_NOUNS_WEIGHT),
        (any_words, 0.0, 1.0),
        (frequent_words, 0.0, 2.0),
    ]
    vectors = _embed([word.title() for words, _, _ in groups for word in words])
    targets = np.concatenate([np.full(len(words), target) for words, target, _ in groups])
    weights = np.concatenate(
        [np.full(len(words), total / len(words)) for words, _, total in groups]
    )
    weighted = vectors.T * weights
    penalty = _RIDGE_PENALTY * np.eye(vectors.shape[1])
    return np.linalg.solve(weighted @ vectors + penalty, weighted @ targets)
