"""Detect a collection's language, and supply that language's stems and stop words.

A *term* is the lower-case stem that a word is counted under: "Refunds" has the term "refund". Some
details depend on the text rules, a frozen set of patterns and word lists that the settings name.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib import metadata
from typing import Any

import Stemmer

from sd2c_core.base.errors import SD2CError
from sd2c_core.base.forks import make_fork_safe_lock
from sd2c_core.base.settings import TextSettings
from sd2c_core.text.rules import get_text_rules
from sd2c_core.text.stop_lists import STOP_LISTS

LANGUAGES = {
    "en": "English", "ar": "Arabic", "hy": "Armenian", "eu": "Basque", "bg": "Bulgarian",
    "ca": "Catalan", "zh": "Chinese", "cs": "Czech", "da": "Danish", "nl": "Dutch",
    "et": "Estonian", "fi": "Finnish", "fr": "French", "de": "German", "el": "Greek",
    "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian", "ga": "Irish",
    "it": "Italian", "ja": "Japanese", "km": "Khmer", "ko": "Korean", "lo": "Lao",
    "lt": "Lithuanian", "ne": "Nepali", "no": "Norwegian", "fa": "Persian", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sr": "Serbian", "sk": "Slovak",
    "es": "Spanish", "sv": "Swedish", "ta": "Tamil", "th": "Thai", "tr": "Turkish",
    "uk": "Ukrainian", "vi": "Vietnamese", "yi": "Yiddish",
}  # fmt: skip

LANGUAGE_SAMPLE_SIZE = 300
"""The number of documents in which callers look for a collection's languages."""
_MAX_TEXT_CHARACTERS = 400
_MAX_WORD_CHARACTERS = 40
_MAX_DISTINCT_WORDS = 1500

# These leads are differences of log-probability. Lists of names and codes look faintly like any
# language, so another language must win clearly.
_MIN_LEAD_OVER_ENGLISH = 25.0
_MIN_LEAD_IN_ONE_TEXT = 12.0
_MIN_SECOND_LANGUAGE_TEXTS = 3
_MIN_SECOND_LANGUAGE_SHARE = 0.07

_identifier_lock = make_fork_safe_lock()


def parse_language_code(given: str) -> str:
    """Return the code for a language given as "de", "de_AT" or "German", or raise `SD2CError`."""
    code_or_name = given.strip().lower().replace("_", "-").split("-")[0]
    for code, name in LANGUAGES.items():
        if code_or_name in (code, name.lower()):
            return code
    raise SD2CError(f'"{given}" is not a known language. Choose one of: {", ".join(LANGUAGES)}.')


def load_language_identifier() -> Any:
    """Return the py3langid module with its model loaded, which takes half a second at first."""
    with _identifier_lock:
        import py3langid

        # The model is loaded by the first classification of any text.
        py3langid.classify("load")
        return py3langid


def detect_language(texts: Sequence[str]) -> str:
    """Return the code of the language of the texts' distinct words, or "en" when in doubt."""
    distinct_words = dict.fromkeys(
        word[:_MAX_WORD_CHARACTERS]
        for text in texts
        for word in text[:_MAX_TEXT_CHARACTERS].split()
    )
    joined_words = " ".join(list(distinct_words)[:_MAX_DISTINCT_WORDS])
    scores = dict(load_language_identifier().rank(joined_words))
    best = _find_best_language(scores)
    return best if scores[best] - scores["en"] > _MIN_LEAD_OVER_ENGLISH else "en"


def detect_second_language(texts: Sequence[str], first: str) -> tuple[str, float] | None:
    """Find a language other than `first` that a sizeable share of the texts is clearly in.

    Return its code and that share, or None if there is no such language.
    """
    clear_texts: Counter[str] = Counter()
    for text in texts:
        scores = _score_languages(text[:_MAX_TEXT_CHARACTERS])
        best = _find_best_language(scores)
        lead = scores[best] - scores.get(first, scores[best])
        clear_texts[best] += lead > _MIN_LEAD_IN_ONE_TEXT
    if not clear_texts:
        return None
    language, n_texts = clear_texts.most_common(1)[0]
    share = n_texts / len(texts)
    if n_texts >= _MIN_SECOND_LANGUAGE_TEXTS and share >= _MIN_SECOND_LANGUAGE_SHARE:
        return language, share
    return None


def _find_best_language(scores: Mapping[str, float]) -> str:
    """Return the best-scoring of LANGUAGES, since the identifier knows others too."""
    return max(LANGUAGES, key=lambda code: scores.get(code, -float("inf")))


@lru_cache(512)
def _score_languages(text: str) -> dict[str, float]:
    """Return the text's log-probability in each language.

    It is cached because one sample serves first to detect the language, then to warn of a second.
    """
    return dict(load_language_identifier().rank(text))


def get_stemmer_version() -> str:
    """Return PyStemmer's version, which a model records because another may stem differently."""
    return metadata.version("PyStemmer")


def stem_words(words: list[str], language: str) -> list[str]:
    """Return the Snowball stems of lower-case words, or the words if there is no such stemmer."""
    algorithm = LANGUAGES[language].lower()
    if algorithm not in Stemmer.algorithms():
        return words
    return Stemmer.Stemmer(algorithm, maxCacheSize=0).stemWords(words)


def lowercase_words(words: list[str], settings: TextSettings) -> list[str]:
    """Return the words in lower case, with care for the dotted and the dotless Turkish I."""
    if get_text_rules(settings).spelling:
        words = [word.replace("İ", "i") for word in words]
        if settings.language == "tr":
            words = [word.replace("I", "ı") for word in words]
    return [word.lower() for word in words]


def words_to_terms(words: list[str], settings: TextSettings) -> list[str]:
    """Return the term of each word, which is usually its lower-case stem."""
    words = lowercase_words(words, settings)
    stems = stem_words(words, settings.language)
    if settings.language == "en" or not get_text_rules(settings).has_short_stop_lists:
        return stems
    # A stop word gets a term of its own, so that dropping it drops no other word with its stem.
    # Otherwise "como" would take "comida" with it, and "keiner" would be lost among the stop words.
    stop_words = get_stop_words(settings)
    return [
        f"{word}·" if word in stop_words else stem for word, stem in zip(words, stems, strict=True)
    ]


def get_negations(settings: TextSettings) -> frozenset[str]:
    """Return the words such as "not" and "never", of all languages together."""
    return frozenset(get_text_rules(settings).negations.split())


def get_stop_words(settings: TextSettings) -> frozenset[str]:
    """Return the language's words that say nothing about a document, never with a negation."""
    rules = get_text_rules(settings)
    if settings.language == "en":
        return frozenset(rules.english_stop_words.split())
    if rules.has_short_stop_lists:
        return frozenset(STOP_LISTS.get(settings.language, "").split())
    return _load_packaged_stop_words(settings.language) - get_negations(settings)


def get_filler_words(settings: TextSettings) -> frozenset[str]:
    """Return the words that are too vague to describe a cluster, though most are learned from."""
    filler = get_text_rules(settings).english_filler.split() if settings.language == "en" else []
    return get_stop_words(settings) | get_negations(settings) | frozenset(filler)


@cache
def _load_packaged_stop_words(language: str) -> frozenset[str]:
    """Return the long list of the `stop_words` package, which only the oldest text rules use."""
    import stop_words

    name = LANGUAGES[language].lower()
    if name not in stop_words.AVAILABLE_LANGUAGES:
        return frozenset()
    return frozenset(stop_words.get_stop_words(name))
