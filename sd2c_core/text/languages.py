"""Which language a collection is in, and that language's stems and stop words."""

from collections.abc import Sequence
from functools import cache
from threading import Lock
from typing import Any

import Stemmer

from sd2c_core.base.errors import SD2CError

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

# Short on purpose: in short texts "how", "my" and "when" tell requests apart.
_ENGLISH_STOP_WORDS = """a an the and or but of to in on at by for with from as is are was were be
    been being am it its this that these those s t d ll m re ve"""
_ENGLISH_FILLER = """i me my we our us you your he him his she her they them their do does did
    doing done have has had having will would can could shall should may might must there here
    than then so if into about also just what which who whom whose when where why how all any
    some such very too more most much many other each every both own same only even out up down
    over under again once while because until after before between through during off now get
    got one said say says like ever still yet let upon within without"""
NEGATIONS = frozenset(
    """not no never nor nicht kein keine keinen nie nichts pas ne non jamais rien sans nunca
    nada sin ni mai não nao nem sem niet geen nooit ikke ingen inte ej ei nu değil не нет ни
    без 不 没 没有 无""".split()
)
# Lists of names and codes look faintly like anything, so another language must win clearly.
_LEAD_OVER_ENGLISH = 25.0


def language_code(given: str) -> str:
    wanted = given.strip().lower().replace("_", "-").split("-")[0]
    for code, name in LANGUAGES.items():
        if wanted in (code, name.lower()):
            return code
    raise SD2CError(f'"{given}" is not a known language. Choose one of: {", ".join(LANGUAGES)}.')


_loading = Lock()


def language_identifier() -> Any:
    """Its model takes half a second to load, on the first call."""
    with _loading:
        import py3langid

        py3langid.classify("load")
        return py3langid


def detect_language(texts: Sequence[str]) -> str:
    words = dict.fromkeys(word[:40] for text in texts for word in text[:400].split())
    scores = dict(language_identifier().rank(" ".join(list(words)[:1500])))
    best = max(LANGUAGES, key=lambda code: scores.get(code, -float("inf")))
    return best if scores[best] - scores["en"] > _LEAD_OVER_ENGLISH else "en"


def stems(words: list[str], language: str) -> list[str]:
    algorithm = LANGUAGES[language].lower()
    if algorithm not in Stemmer.algorithms():
        return words
    return Stemmer.Stemmer(algorithm, 0).stemWords(words)


@cache
def stop_words(language: str) -> frozenset[str]:
    """Words that say nothing about a document. Negations are never among them."""
    if language == "en":
        return frozenset(_ENGLISH_STOP_WORDS.split())
    import stop_words as lists

    name = LANGUAGES[language].lower()
    listed = lists.get_stop_words(name) if name in lists.AVAILABLE_LANGUAGES else []
    return frozenset(listed) - NEGATIONS


@cache
def filler_words(language: str) -> frozenset[str]:
    """Words that would make poor top words, though most of them are learned from."""
    filler = _ENGLISH_FILLER.split() if language == "en" else []
    return stop_words(language) | NEGATIONS | frozenset(filler)
