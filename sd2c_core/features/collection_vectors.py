"""Open the encoder that the settings name, and compute a collection's vectors with it only once.

An encoder turns texts into vectors. Its name is "words" (built-in word vectors), "lsa", "word2vec"
or "fasttext" (trained here), a file of word vectors, or else a sentence-transformers model. Results
are memoised in the collection's `Features`, and slow ones are also cached on disk. The *sample* is
the first `len(features)` documents, which are those that are learned from. A *passage* is a
sentence or clause; passages show which clusters a document *mentions*.
"""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from sd2c_core.base.array_cache import ArrayCache, make_cache_key
from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import SD2CError
from sd2c_core.base.paths import expand_home
from sd2c_core.base.progress import Progress, ProgressCallback, ignore_progress
from sd2c_core.base.settings import TRAINED_ENCODERS, Settings
from sd2c_core.features.encoder_runner import EncoderRunner
from sd2c_core.features.encoders import Encoder, LsaEncoder, MeanVectorEncoder
from sd2c_core.features.features import Features
from sd2c_core.features.sentence_encoder import SentenceEncoder, is_model_on_disk
from sd2c_core.features.word2vec import (
    FILE_WORD_KIND,
    TRAINED_WORD_KIND,
    read_word_vectors,
    train_word_vectors,
)
from sd2c_core.features.word_table import WordTableEncoder, load_word_table
from sd2c_core.text import Documents, TextBatch

PASSAGES_MEMO = "passages"
"""The name under which the pipeline memoises the sample's passage vectors, by the encoder's key."""
_DOCUMENTS_MEMO = "encoded"
_VECTOR_FILE_SUFFIXES = (".txt", ".vec", ".bin", ".gz", ".w2v")


@dataclass(frozen=True)
class EncodedCollection:
    """An EncodedCollection holds an encoder, and the vectors that it gave a collection."""

    encoder: Encoder
    vectors: Array
    """(sample, dimensions), or (documents, dimensions) from a sentence encoder, which is slow."""
    key: str
    """Identifies the encoder, so that what is derived from these vectors can be memoised too."""

    def get_vectors_if_complete(self, documents: Documents) -> Array | None:
        """Return the vectors if they cover every document, and None if only the sample."""
        return self.vectors if len(self.vectors) == len(documents) else None


def resolve_encoder_name(settings: Settings, features: Features) -> str:
    """Return the encoder to use: "lsa" replaces the English-only "words" in other languages."""
    name = settings.encoder_name
    return "lsa" if name == "words" and features.documents.settings.language != "en" else name


def is_sentence_encoder_name(name: str) -> bool:
    """Return whether `name` is neither a built-in encoder nor a file of word vectors."""
    path = expand_home(name)
    is_built_in = name in ("auto", "words", "lsa", *TRAINED_ENCODERS)
    return not (is_built_in or path.is_file() or path.suffix in _VECTOR_FILE_SUFFIXES)


def encode_collection(
    features: Features, settings: Settings, cache: ArrayCache, on_progress: ProgressCallback
) -> EncodedCollection:
    """Encode the collection's documents with the encoder that the settings name."""
    key = _make_encoder_key(features, settings)

    def encode() -> EncodedCollection:
        encoder = _open_encoder(features, settings, cache, on_progress)
        runner = EncoderRunner(encoder, cache, on_progress)
        vectors = runner.encode_documents(_select_documents(features, encoder))
        return EncodedCollection(encoder, vectors, key)

    return features.memoise(_DOCUMENTS_MEMO, key, encode)


def encode_for_mentions(
    features: Features, settings: Settings, cache: ArrayCache, on_progress: ProgressCallback
) -> EncodedCollection:
    """Encode the documents for the classifier that finds which clusters each one mentions.

    This is `encode_collection`, except that LSA stands in for word2vec, FastText and files of word
    vectors, whose cosines that classifier's coefficients were not fitted to.
    """
    name = resolve_encoder_name(settings, features)
    if not _is_word_vectors_name(name):
        return encode_collection(features, settings, cache, on_progress)
    _require_vector_file(name)

    def encode_by_lsa() -> EncodedCollection:
        encoder = _make_lsa_encoder(features)
        vectors = encoder.encode_batch(_select_documents(features, encoder))
        return EncodedCollection(encoder, vectors, key="lsa")

    return features.memoise("encoded for mentions", "lsa", encode_by_lsa)


def is_encoding_ready(features: Features, settings: Settings, cache: ArrayCache) -> bool:
    """Return whether a preview can have its vectors without a download, training or slow encoding.

    A preview needs the vectors of the documents, and of the passages (sentences and clauses) of the
    sample. Raise `SD2CError` where encoding would fail at once, as for a file that is not there.
    """
    name = resolve_encoder_name(settings, features)
    if name in ("words", "lsa"):
        return True
    key = _make_encoder_key(features, settings)
    has_documents = features.is_memoised(_DOCUMENTS_MEMO, key)
    if _is_word_vectors_name(name):
        # Only the word vectors themselves are slow, and LSA encodes the passages.
        _require_vector_file(name)
        return has_documents or cache.load(_make_word_vectors_key(features, settings)) is not None

    if not has_documents:
        if not is_model_on_disk(name):
            return False
        encoder = _open_encoder(features, settings, cache, ignore_progress)
        runner = EncoderRunner(encoder, cache)
        if not runner.has_cached_documents(_select_documents(features, encoder)):
            return False
    if features.is_memoised(PASSAGES_MEMO, key):
        return True
    # This only loads the documents' vectors, and memoises them so that they are not checked again.
    encoder = encode_collection(features, settings, cache, ignore_progress).encoder
    sample = features.documents.get_batch(slice(len(features)))
    return EncoderRunner(encoder, cache).has_cached_passages(sample)


def _is_word_vectors_name(name: str) -> bool:
    """Return whether a resolved name means word2vec, FastText or a file of word vectors."""
    return name not in ("words", "lsa") and not is_sentence_encoder_name(name)


def _require_vector_file(name: str) -> None:
    """Refuse word vectors that are neither trained here nor in a file that exists."""
    if name not in TRAINED_ENCODERS and not expand_home(name).is_file():
        raise SD2CError(f'There is no file of word vectors at "{name}".')


def _select_documents(features: Features, encoder: Encoder) -> TextBatch:
    """Return the documents whose vectors are kept: all if they are slow, or else the sample."""
    size = len(features.documents) if encoder.knowledge == "sentences" else len(features)
    return features.documents.get_batch(slice(size))


def _open_encoder(
    features: Features, settings: Settings, cache: ArrayCache, on_progress: ProgressCallback
) -> Encoder:
    """Return the encoder that the settings name, after any download or training that it needs."""
    name = resolve_encoder_name(settings, features)
    if name == "words":
        revision = load_word_table().revision
        return WordTableEncoder(features.vocabulary, features.documents.settings, revision)
    if name == "lsa":
        return _make_lsa_encoder(features)
    if is_sentence_encoder_name(name):
        return SentenceEncoder.from_name(name, settings.device, settings.precision, on_progress)
    return _open_word_vectors(features, settings, cache, on_progress)


def _make_lsa_encoder(features: Features) -> LsaEncoder:
    return LsaEncoder(features.vocabulary, features.components, features.documents.settings)


def _open_word_vectors(
    features: Features, settings: Settings, cache: ArrayCache, on_progress: ProgressCallback
) -> MeanVectorEncoder:
    """Load word vectors from the cache, or else train them or read them from the user's file."""
    name = settings.encoder_name
    _require_vector_file(name)
    is_trained_here = name in TRAINED_ENCODERS
    key = _make_word_vectors_key(features, settings)
    arrays = cache.load(key)
    if arrays is None:
        on_progress(Progress("Preparing the word vectors"))
        texts = features.documents.texts[: len(features)].to_pylist()
        if is_trained_here:
            encoder = train_word_vectors(texts, settings, on_progress)
        else:
            encoder = read_word_vectors(expand_home(name), texts)
        # The cache holds only arrays, so the words are kept as the bytes of one text.
        word_bytes = np.frombuffer("\n".join(encoder.words).encode(), np.uint8)
        arrays = {"words": word_bytes, "vectors": encoder.vectors}
        cache.save(key, arrays)
    return MeanVectorEncoder(
        words=arrays["words"].tobytes().decode().split("\n"),
        vectors=arrays["vectors"],
        stemmed=is_trained_here,
        word_kind=TRAINED_WORD_KIND if is_trained_here else FILE_WORD_KIND,
    )


def _make_encoder_key(features: Features, settings: Settings) -> str:
    """Return a key that changes with anything in the settings that could change the vectors."""
    fingerprint = _fingerprint_encoder(resolve_encoder_name(settings, features))
    training_options = settings.vector_size, settings.window, settings.vector_epochs
    return make_cache_key(
        "encoded", fingerprint, training_options, settings.device, settings.precision
    )


def _make_word_vectors_key(features: Features, settings: Settings) -> str:
    """Return the cache key of word vectors, which depend on the sample's texts too."""
    name = settings.encoder_name
    source = name if name in TRAINED_ENCODERS else _fingerprint_encoder(name)
    training_options = settings.vector_size, settings.window, settings.vector_epochs
    sample_hash = blake2b(features.documents.ids[: len(features)].tobytes()).hexdigest()
    return make_cache_key("words", source, training_options, sample_hash)


def _fingerprint_encoder(name: str) -> list[object]:
    """Return the name with the size and time of its files: changed files are a new encoder."""
    path = expand_home(name)
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    stats = [file.stat() for file in files if file.exists()]
    return [name, *((stat.st_size, stat.st_mtime_ns) for stat in stats)]
