"""Get word vectors through gensim: train them on the collection, or read them from a user's file.

Either way the result is an encoder that gives a text the mean of its words' vectors, as in the
paper that SD2C builds on. Texts are split into words as that paper split them.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sd2c_core.base.errors import SD2CError, explain_errors
from sd2c_core.base.progress import Progress, ProgressCallback
from sd2c_core.base.settings import Settings
from sd2c_core.features.encoders import MeanVectorEncoder
from sd2c_core.text import WordKind, extract_paper_terms, get_paper_stop_words, split_paper_words

TRAINED_WORD_KIND: WordKind = "letters"
FILE_WORD_KIND: WordKind = "alphanumeric"
_MAX_SENTENCE_WORDS = 10_000
"""Gensim silently ignores the rest of a sentence, so a longer text is given to it in parts."""
_FASTTEXT_BUCKETS = 500_000
_COMMON_WORDS_KEPT = 50_000


def train_word_vectors(
    texts: Sequence[str], settings: Settings, on_progress: ProgressCallback
) -> MeanVectorEncoder:
    """Train skip-gram word2vec or FastText, as the settings say, on the stems of the texts."""
    from gensim.models import FastText, Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    sentences = [
        stems[start : start + _MAX_SENTENCE_WORDS]
        for stems in extract_paper_terms(texts, get_paper_stop_words(), TRAINED_WORD_KIND)
        for start in range(0, len(stems), _MAX_SENTENCE_WORDS)
    ]
    if not sentences:
        raise SD2CError("The paper's text preparation leaves no word. Use the encoder lsa.")
    epochs = iter(range(settings.vector_epochs))

    class EpochReporter(CallbackAny2Vec):
        def on_epoch_begin(self, model: Any) -> None:
            on_progress(
                Progress("Learning word vectors", done=next(epochs), total=settings.vector_epochs)
            )

    options = {
        "sg": 1,
        "min_count": 1,
        "vector_size": settings.vector_size,
        "window": settings.window,
        "epochs": settings.vector_epochs,
        # With more workers, no two runs agree.
        "workers": 1,
        "callbacks": [EpochReporter()],
    }
    if settings.encoder_name == "fasttext":
        trained = FastText(sentences, bucket=_FASTTEXT_BUCKETS, **options).wv
    else:
        trained = Word2Vec(sentences, **options).wv
    return MeanVectorEncoder(
        words=list(trained.index_to_key),
        vectors=np.array(trained.vectors),
        stemmed=True,
        word_kind=TRAINED_WORD_KIND,
    )


def read_word_vectors(path: Path, texts: Sequence[str]) -> MeanVectorEncoder:
    """Read a file in word2vec format, keeping its first words and those that the texts use.

    Such files list common words first. A saved model need not carry millions of rare ones.
    """
    from gensim.models import KeyedVectors

    with explain_errors(f'"{path.name}" is not in word2vec format (binary files must end in .bin)'):
        loaded = KeyedVectors.load_word2vec_format(str(path), binary=".bin" in path.suffixes)
    used_words = {word for text in texts for word in split_paper_words(text, FILE_WORD_KIND)}
    row_of_word: dict[str, int] = {}
    for row, entry in enumerate(loaded.index_to_key):
        # Entries are normalised as texts are. Of "apple" and "Apple", the earlier one is kept.
        words = split_paper_words(entry, FILE_WORD_KIND)
        if len(words) == 1 and (row < _COMMON_WORDS_KEPT or words[0] in used_words):
            row_of_word.setdefault(words[0], row)
    if used_words.isdisjoint(row_of_word):
        raise SD2CError(f'"{path.name}" has a vector for no word of the collection.')
    return MeanVectorEncoder(
        words=list(row_of_word),
        vectors=loaded.vectors[list(row_of_word.values())],
        stemmed=False,
        word_kind=FILE_WORD_KIND,
    )
