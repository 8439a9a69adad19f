"""`is_encoding_ready` foretells whether a preview would have to do slow work."""

from dataclasses import replace

import numpy as np
import pytest
from tickets import SEEDS, prepared, tickets

from sd2c_core import SD2CError, pipeline
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.base.progress import ignore_progress
from sd2c_core.base.settings import Settings
from sd2c_core.features import sentence_encoder
from sd2c_core.features.collection_vectors import (
    encode_collection,
    encode_for_mentions,
    is_encoding_ready,
)
from sd2c_core.features.word_table import load_word_table
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.seeds.clusters import Seeds

# Each text has two passages, which a sentence encoder reads apart from the whole text.
TEXTS = [f"{text}. Please look into it." for text in tickets(15)["text"]]


@pytest.fixture
def features():
    """Unlike the shared features, these have nothing memoised."""
    return prepared(TEXTS, language="en")


@pytest.fixture
def sentence_settings(tmp_path_factory, monkeypatch):
    """Name a folder as the sentence encoder, and let the built-in word vectors do its work."""
    monkeypatch.setattr(
        sentence_encoder.SentenceEncoder,
        "encode",
        lambda self, texts: load_word_table().embed_words(list(texts)),
    )
    return Settings(encoder=str(tmp_path_factory.mktemp("encoder")), device="cpu")


def list_preview_stages(features, settings, cache):
    reports = []
    seeds = Seeds.from_dict(SEEDS)
    pipeline.preview_clustering(
        ClusteringTask(features, seeds, settings, cache=cache, on_progress=reports.append)
    )
    return [report.stage for report in reports]


@pytest.mark.parametrize("encoder", ["auto", "lsa"])
def test_the_quick_encoders_are_always_ready(features, encoder):
    settings = Settings(encoder=encoder)
    assert is_encoding_ready(features, settings, ArrayCache())
    assert not list_preview_stages(features, settings, ArrayCache())


def test_word2vec_is_ready_once_it_is_trained(features, tmp_path):
    settings, cache = Settings(encoder="word2vec", vector_size=10), ArrayCache(tmp_path)
    assert not is_encoding_ready(features, settings, cache)
    assert "Learning word vectors" in list_preview_stages(features, settings, cache)
    assert is_encoding_ready(features, settings, ArrayCache())

    fresh_features = prepared(TEXTS, language="en")
    assert not is_encoding_ready(fresh_features, replace(settings, window=3), cache)
    assert is_encoding_ready(fresh_features, settings, cache)
    assert not list_preview_stages(fresh_features, settings, cache)


def test_a_sentence_encoder_needs_both_documents_and_passages(
    features, sentence_settings, tmp_path
):
    settings, cache = sentence_settings, ArrayCache(tmp_path)
    assert not is_encoding_ready(features, settings, cache)
    assert not list(tmp_path.iterdir())
    encode_collection(features, settings, cache, ignore_progress)
    assert not is_encoding_ready(features, settings, cache)
    assert list_preview_stages(features, settings, cache) == ["Reading passages"]
    assert is_encoding_ready(features, settings, ArrayCache())

    fresh_features = prepared(TEXTS, language="en")
    assert is_encoding_ready(fresh_features, settings, cache)
    assert not list_preview_stages(fresh_features, settings, cache)

    next(tmp_path.iterdir()).write_bytes(b"damaged")
    assert not is_encoding_ready(prepared(TEXTS, language="en"), settings, cache)


@pytest.mark.parametrize("name", ["some/model", "~Documents/model"])
def test_a_model_that_is_not_downloaded_is_not_ready(features, monkeypatch, name):
    monkeypatch.delattr(sentence_encoder, "download_model")
    assert not is_encoding_ready(features, Settings(encoder=name), ArrayCache())


@pytest.mark.parametrize("folder", ["missing", "~Documents"])
def test_a_missing_file_of_word_vectors_is_refused(features, folder):
    settings = Settings(encoder=f"{folder}/missing.vec")
    with pytest.raises(SD2CError, match="no file of word vectors"):
        is_encoding_ready(features, settings, ArrayCache())
    with pytest.raises(SD2CError, match="no file of word vectors"):
        encode_for_mentions(features, settings, ArrayCache(), ignore_progress)


def test_mentions_use_lsa_without_training_word2vec(features):
    reports = []
    encoded = encode_for_mentions(
        features, Settings(encoder="word2vec"), ArrayCache(), reports.append
    )
    assert not reports
    np.testing.assert_allclose(encoded.vectors, features.lsa, atol=1e-6)
