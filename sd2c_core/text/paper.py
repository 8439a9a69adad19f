"""The paper's text preparation. Fixed, so that its figures can be reproduced."""

import re
import unicodedata
from collections.abc import Sequence

import Stemmer

_WORD = re.compile(r"\w\w+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def paper_stop_words() -> list[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return sorted(set(Stemmer.Stemmer("porter").stemWords(ENGLISH_STOP_WORDS)))


def paper_words(text: str) -> list[str]:
    return _WORD.findall(_ACCENTS.sub("", unicodedata.normalize("NFKD", text.lower())))


def paper_terms(texts: Sequence[str], dropped: Sequence[str] = ()) -> list[list[str]]:
    """Lower-case, without accents or one-letter words, Porter-stemmed, less `dropped`."""
    stem, unwanted = Stemmer.Stemmer("porter", 200_000).stemWords, frozenset(dropped)
    return [[term for term in stem(paper_words(text)) if term not in unwanted] for text in texts]
