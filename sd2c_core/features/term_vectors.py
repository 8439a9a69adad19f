"""What each term means, for work that has no encoder of its own: suggestions, parts and maps."""

import numpy as np

from sd2c_core.base.arrays import Array, unit
from sd2c_core.features.features import Features
from sd2c_core.features.word_table import MOST_TERMS, word_table


def term_vectors(features: Features, pretrained: bool = True) -> Array:
    """(the commonest terms, dimensions) Centred, at length 1. From LSA where none is built in."""
    pretrained &= features.documents.settings.language == "en"

    def vectors() -> Array:
        words = [word.lower() for word in features.spellings[:MOST_TERMS]]
        if pretrained:
            raw = word_table().look_up(words)
            raw[[not word.isalpha() for word in words]] = 0
        else:
            raw = unit(features.directions[: len(words)] * np.sqrt(features.strengths))
        usual = features.documents_with[: len(words)] ** 0.5
        centred = unit(raw - usual @ raw / max(usual.sum(), 1))
        return (centred * raw.any(axis=1, keepdims=True)).astype(np.float32)

    return features.remembered(f"term vectors, {pretrained}", None, vectors)


def specificity(features: Features) -> Array:
    """(the commonest terms,) Up to 1. Vague words, such as "good" and "use", have short vectors."""
    words = [word.lower() for word in features.spellings[:MOST_TERMS]]
    if features.documents.settings.language != "en" or not words:
        return np.ones(len(words))
    lengths = np.linalg.norm(word_table().sums(words), axis=1)
    return np.minimum(lengths / np.median(lengths), 1) ** 4
