"""This package turns tokenised documents into vectors: all that does not depend on the seeds.

`features.build_features` computes what every method starts from: the `vocabulary` with its tf-idf,
LSA, and a graph of `neighbours`. `context_vectors` and `term_vectors` give vectors to single terms.

An *encoder* turns any text into a vector. `encoders` has the interface and the two kinds that know
only the collection, one of which `word2vec` builds. `word_table` and `sentence_encoder` have the
pretrained kinds. `collection_vectors` opens the one that the settings name and applies it, through
`encoder_runner`. `sentiment` runs the model of tone (positive, negative or neutral), and
`downloads` fetches pretrained models.
"""

from sd2c_core.base.settings import TRAINED_ENCODERS
from sd2c_core.features.collection_vectors import (
    PASSAGES_MEMO,
    EncodedCollection,
    encode_collection,
    encode_for_mentions,
    is_encoding_ready,
    is_sentence_encoder_name,
    resolve_encoder_name,
)
from sd2c_core.features.downloads import find_downloaded_model
from sd2c_core.features.encoder_runner import EncoderRunner, TextVectors
from sd2c_core.features.encoders import Encoder, Knowledge, LsaEncoder, MeanVectorEncoder
from sd2c_core.features.features import Features, build_features
from sd2c_core.features.hub_models import ENGLISH_MODEL, MULTILINGUAL_MODEL, TONE_MODEL
from sd2c_core.features.sentence_encoder import (
    MAX_PIECES,
    MODEL_COSTS,
    SentenceEncoder,
    list_sentence_models,
)
from sd2c_core.features.sentiment import (
    TONE_MEGABYTES,
    load_tone_weights,
    predict_tones,
)
from sd2c_core.features.term_vectors import compute_term_specificity, get_term_vectors
from sd2c_core.features.vocabulary import Vocabulary, apply_tfidf, compute_idf
from sd2c_core.features.word_table import MAX_EMBEDDED_TERMS, WordTableEncoder, load_word_table

__all__ = [
    "ENGLISH_MODEL",
    "MAX_EMBEDDED_TERMS",
    "MAX_PIECES",
    "MODEL_COSTS",
    "MULTILINGUAL_MODEL",
    "PASSAGES_MEMO",
    "TONE_MEGABYTES",
    "TONE_MODEL",
    "TRAINED_ENCODERS",
    "EncodedCollection",
    "Encoder",
    "EncoderRunner",
    "Features",
    "Knowledge",
    "LsaEncoder",
    "MeanVectorEncoder",
    "SentenceEncoder",
    "TextVectors",
    "Vocabulary",
    "WordTableEncoder",
    "apply_tfidf",
    "build_features",
    "compute_idf",
    "compute_term_specificity",
    "encode_collection",
    "encode_for_mentions",
    "find_downloaded_model",
    "get_term_vectors",
    "is_encoding_ready",
    "is_sentence_encoder_name",
    "list_sentence_models",
    "load_tone_weights",
    "load_word_table",
    "predict_tones",
    "resolve_encoder_name",
]
