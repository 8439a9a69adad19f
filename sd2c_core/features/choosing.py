"""From an encoder's name to the encoder and the collection's vectors, computed only once."""

import time
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import ArrayCache, key_of
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.progress import Listener, Progress
from sd2c_core.base.settings import Settings
from sd2c_core.features.encoders import Encoder, LsaEncoder, WordVectors, texts_for
from sd2c_core.features.features import Features
from sd2c_core.features.sentences import SentenceEncoder
from sd2c_core.features.word2vec import (
    FILE_WORDS,
    TRAINED_WORDS,
    read_word_vectors,
    train_word_vectors,
)

_BLOCK = 2048
_VECTOR_FILES = (".txt", ".vec", ".bin", ".gz", ".w2v")


@dataclass(frozen=True)
class Encoded:
    encoder: Encoder
    vectors: Array
    """(documents, dimensions) For every document, in the sample or not."""


def encode_collection(
    features: Features, settings: Settings, cache: ArrayCache, listener: Listener
) -> Encoded:
    encoder = _encoder(features, settings, cache, listener)
    documents, blocks = features.documents, []
    seconds, fresh = 0.0, 0
    for first in range(0, len(documents), _BLOCK):
        left = seconds / fresh * (len(documents) - first) if fresh else None
        listener(Progress("Encoding documents", first, len(documents), seconds_left=left))
        texts = texts_for(encoder, documents, first, first + _BLOCK)
        if not encoder.pretrained:
            blocks.append(encoder.encode(texts))
            continue
        key = key_of(
            "sentences",
            _identity(settings.encoder_name),
            settings.precision,
            encoder.stored()[0],
            texts,
        )
        if (kept := cache.load(key)) is None:
            started = time.monotonic()
            kept = {"vectors": encoder.encode(texts)}
            seconds, fresh = seconds + time.monotonic() - started, fresh + len(texts)
            cache.save(key, kept)
        blocks.append(kept["vectors"])
    return Encoded(encoder, np.concatenate(blocks))


def _encoder(
    features: Features, settings: Settings, cache: ArrayCache, listener: Listener
) -> Encoder:
    name, documents = settings.encoder_name, features.documents
    if name == "lsa":
        return LsaEncoder(features.vocabulary, features.directions, documents.settings)
    trained_here, path = name in ("word2vec", "fasttext"), Path(name).expanduser()
    if not trained_here and not path.is_file():
        if path.suffix in _VECTOR_FILES:
            raise SD2CError(f'There is no file of word vectors at "{name}".')
        folder_or_name = str(path.resolve()) if path.is_dir() else name
        return SentenceEncoder(folder_or_name, settings.device, settings.precision)

    shape = settings.vector_size, settings.window, settings.vector_epochs
    sample = blake2b(documents.ids[: len(features)].tobytes()).hexdigest()
    key = key_of("words", name if trained_here else _identity(name), shape, sample)
    if (kept := cache.load(key)) is None:
        texts = documents.texts[: len(features)].to_pylist()
        made = (
            train_word_vectors(texts, settings, listener)
            if trained_here
            else read_word_vectors(path, texts)
        )
        kept = {
            "words": np.frombuffer("\n".join(made.words).encode(), np.uint8),
            "vectors": made.vectors,
        }
        cache.save(key, kept)
    words, kind = (
        kept["words"].tobytes().decode().split("\n"),
        TRAINED_WORDS if trained_here else FILE_WORDS,
    )
    return WordVectors(words, kept["vectors"], trained_here, kind)


def _identity(name: str) -> list[object]:
    """A file or folder that changed is another encoder."""
    path = Path(name).expanduser()
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [
        name,
        *((file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()),
    ]
