"""From an encoder's name to the encoder and the collection's vectors, computed only once."""

from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.caching import ArrayCache, key_of
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.progress import Listener, Progress
from sd2c_core.base.settings import Settings
from sd2c_core.features.encoders import Encoder, LsaEncoder, WordVectors
from sd2c_core.features.features import Features
from sd2c_core.features.reader import Reader
from sd2c_core.features.sentences import SentenceEncoder
from sd2c_core.features.word2vec import (
    FILE_WORDS,
    TRAINED_HERE,
    TRAINED_WORDS,
    read_word_vectors,
    train_word_vectors,
)
from sd2c_core.features.word_table import WordTableEncoder, word_table
from sd2c_core.text.documents import Documents

_VECTOR_FILES = (".txt", ".vec", ".bin", ".gz", ".w2v")


@dataclass(frozen=True)
class Encoded:
    encoder: Encoder
    vectors: Array
    """(sample, dimensions), or for all documents where they are slow to compute."""
    key: str
    """The same for the same encoder."""

    def of_all(self, documents: Documents) -> Array | None:
        return self.vectors if len(self.vectors) == len(documents) else None


def encoder_name(settings: Settings, features: Features) -> str:
    """The built-in word vectors are English; other languages do without."""
    name = settings.encoder_name
    return "lsa" if name == "words" and features.documents.settings.language != "en" else name


def lsa_encoder(features: Features) -> LsaEncoder:
    return LsaEncoder(features.vocabulary, features.directions, features.documents.settings)


def names_sentence_encoder(name: str) -> bool:
    path = Path(name).expanduser()
    built_in = name in ("auto", "words", "lsa", *TRAINED_HERE)
    return not (built_in or path.is_file() or path.suffix in _VECTOR_FILES)


def encode_collection(
    features: Features, settings: Settings, cache: ArrayCache, listener: Listener
) -> Encoded:
    name = encoder_name(settings, features)
    shape = settings.vector_size, settings.window, settings.vector_epochs
    key = key_of("encoded", _identity(name), shape, settings.device, settings.precision)

    def encoded() -> Encoded:
        encoder = _encoder(features, settings, cache, listener)
        size = len(features.documents) if encoder.knows == "sentences" else len(features)
        reader = Reader(encoder, cache, listener)
        return Encoded(encoder, reader.documents(features.documents.part(slice(size))), key)

    return features.remembered("encoded", key, encoded)


def encode_for_mentions(
    features: Features, settings: Settings, cache: ArrayCache, listener: Listener
) -> Encoded:
    """LSA stands in for word2vec, whose cosines the weights of a mention were not fitted to."""
    encoded = encode_collection(features, settings, cache, listener)
    if not isinstance(encoded.encoder, WordVectors):
        return encoded

    def by_lsa() -> Encoded:
        encoder, sample = lsa_encoder(features), features.documents.part(slice(len(features)))
        return Encoded(encoder, encoder.read(sample), "lsa")

    return features.remembered("encoded for mentions", "lsa", by_lsa)


def _encoder(
    features: Features, settings: Settings, cache: ArrayCache, listener: Listener
) -> Encoder:
    name, documents = encoder_name(settings, features), features.documents
    if name == "words":
        return WordTableEncoder(features.vocabulary, documents.settings, word_table().revision)
    if name == "lsa":
        return lsa_encoder(features)
    if names_sentence_encoder(name):
        return SentenceEncoder.open(name, settings.device, settings.precision, listener)
    trained_here, path = name in TRAINED_HERE, Path(name).expanduser()
    if not trained_here and not path.is_file():
        raise SD2CError(f'There is no file of word vectors at "{name}".')

    shape = settings.vector_size, settings.window, settings.vector_epochs
    sample = blake2b(documents.ids[: len(features)].tobytes()).hexdigest()
    key = key_of("words", name if trained_here else _identity(name), shape, sample)
    if (kept := cache.load(key)) is None:
        listener(Progress("Preparing the word vectors"))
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
