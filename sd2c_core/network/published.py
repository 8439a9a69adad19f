"""Train SD2C as published (Fard, Thonet and Gaussier, ECIR 2020), or one of the paper's baselines.

These are the alternatives to the default method, which is called "guided". An encoder, by default
word2vec, gives a vector for each document and for each cluster's seeds (the user's keywords for
it). *Unseeded* clusters are extra ones, with no keywords. The methods are:

- `doc-c`, `doc-e`, `rep-c`, `rep-e` and `doc-rep`: an autoencoder whose clusters are tied to seeds;
- `nn`: no network, and each document goes to the cluster whose seeds' vector is nearest;
- `km`, `ae-km`, `dkm-c` and `dkm-e`: k-means or deep k-means, where seeds only name the clusters.

The module also writes the notes that tell the user where such a method will fall short. Those cover
the paper's last baseline too, the topic model `stm`, which has a package of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from sd2c_core.assignment import SeedFeatures
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.base.arrays import Array, to_row_shares
from sd2c_core.base.errors import SD2CError, include_if, pluralise, quote_names
from sd2c_core.base.notes import Note
from sd2c_core.base.progress import ProgressCallback
from sd2c_core.base.settings import Settings
from sd2c_core.features import TRAINED_ENCODERS, EncodedCollection, Encoder, Features
from sd2c_core.network.centres import (
    fit_kmeans_centres,
    name_centres_by_seeds,
    place_seeded_centres,
)
from sd2c_core.network.masks import apply_hard_mask, apply_smooth_mask
from sd2c_core.network.problem import ComputeOptions, Problem, TrainedNetwork
from sd2c_core.network.schedule import has_paper_network, plan_phases
from sd2c_core.network.scorer import Scorer
from sd2c_core.seeds import (
    Seeds,
    count_matched_forms,
    list_typed_seeds,
    order_clusters_by_seeds,
    strip_seed_syntax,
)
from sd2c_core.text import extract_paper_terms, get_paper_stop_words

UNSEEDED_METHODS = ("km", "ae-km", "dkm-c", "dkm-e")
"""The baselines that find their clusters without the seeds."""
_SMOOTH_MASK_TERMS = 10_000
"""An encoder without a table of words encodes this many common terms, for the smooth mask."""
_MAX_WILDCARD_FORMS = 5
_MIN_PRETRAINING_STEPS = 500
_MIN_WORDS_READ = 1_000_000
"""This counts words times epochs, in training word vectors. Below either minimum, whole clusters
were often lost: see docs/evidence.md."""


@dataclass(frozen=True)
class SeedVectors:
    """SeedVectors hold the seeds as the paper uses them: as vectors from the documents' encoder."""

    typed_seeds: list[str]
    """Each distinct seed, as the user typed it."""
    texts: list[str]
    """What was encoded for each: its form in the documents, or the words that it matched."""
    vectors: Array
    """(seeds, dimensions) Each seed's vector, or zeros if the encoder does not know it."""
    active: Array
    """The positions, in the user's list, of the clusters with a seed that the encoder knows."""
    cluster_vectors: Array
    """(active clusters, dimensions) The mean of each one's known seeds: the paper's s_k."""


def encode_seeds(seed_features: SeedFeatures, encoder: Encoder) -> SeedVectors:
    """Encode each seed as it occurs in the documents, and average the vectors by cluster."""
    matches, tokens = seed_features.matches, seed_features.features.tokens
    typed_seeds = list_typed_seeds(seed_features.seeds, matches, tokens.lexicon.settings)
    texts = []
    for pattern, hits, typed_seed in zip(matches.patterns, matches.hits, typed_seeds, strict=True):
        n_forms = _MAX_WILDCARD_FORMS if pattern.has_kind("wildcard") else 1
        commonest_forms = list(count_matched_forms(tokens, pattern, hits))[:n_forms]
        texts.append(" ".join(commonest_forms) or typed_seed)
    vectors = encoder.encode(texts)
    # This is (seeds, clusters), and true where a seed that has a vector belongs to the cluster.
    known_seeds = matches.membership * vectors.any(axis=1, keepdims=True)
    active = order_clusters_by_seeds(known_seeds.any(axis=0), known_seeds, seed_features.seeds)
    return SeedVectors(
        typed_seeds=typed_seeds,
        texts=texts,
        vectors=vectors,
        active=active,
        cluster_vectors=(to_row_shares(known_seeds[:, active].T) @ vectors).astype(np.float32),
    )


def count_unseeded_clusters(settings: Settings) -> int:
    """Return how many clusters without seeds to add; the paper has none, so "auto" means 0."""
    return 0 if settings.other == "auto" else settings.other


def train_published(
    seed_features: SeedFeatures,
    encoded: EncodedCollection,
    seed_vectors: SeedVectors,
    settings: Settings,
    cache: ArrayCache,
    on_progress: ProgressCallback,
) -> tuple[Scorer, TrainedNetwork]:
    """Train the method that the settings name, with its checkpoints in `cache`.

    Return the scorer that a model keeps, and the record of training, with its losses and device.
    """
    if not len(seed_vectors.active):
        raise SD2CError(f"The encoder {settings.encoder_name} has a vector for none of the seeds.")
    # Training uses a sample of a large collection, which is its first documents.
    inputs = encoded.vectors[: len(seed_features.features)].astype(np.float32)
    # The unseeded clusters come after all of the user's.
    unseeded_positions = len(seed_features.seeds) + np.arange(count_unseeded_clusters(settings))
    cluster_of_centre = np.r_[seed_vectors.active, unseeded_positions]

    if has_paper_network(settings):
        # This imports torch, which is slow to load and is not needed to apply a model.
        from sd2c_core.network.training import NetworkTrainer

        problem = _build_problem(seed_features, encoded.encoder, inputs, seed_vectors, settings)
        compute = ComputeOptions(
            device=settings.device,
            precision=settings.precision,
            random_state=settings.random_state,
            cuda_graphs=settings.cuda_graphs,
        )
        trainer = NetworkTrainer(
            problem,
            settings.hidden,
            compute,
            cache=cache,
            on_progress=on_progress,
            announces_epochs=True,
        )
        pretraining, fine_tuning = plan_phases(settings, n_documents=len(inputs))
        trained = trainer.train(pretraining, partial(_place_centres, settings), fine_tuning)
    else:
        centres = _place_centres(settings, inputs, seed_vectors.cluster_vectors)
        trained = TrainedNetwork(
            layers=[], centres=centres, word_vectors=None, losses=[], device="CPU"
        )

    scorer = Scorer(
        layers=trained.layers,
        centres=trained.centres,
        cluster_of_centre=cluster_of_centre,
        euclidean=settings.method in ("km", "ae-km"),
    )
    if settings.method in UNSEEDED_METHODS:
        scorer = name_centres_by_seeds(scorer, inputs, seed_vectors.cluster_vectors)
    return scorer, trained


def _place_centres(settings: Settings, document_codes: Array, seed_codes: Array) -> Array:
    """Return where the centres start, given the embeddings of the documents and of the seeds."""
    n_unseeded = count_unseeded_clusters(settings)
    if settings.method in UNSEEDED_METHODS:
        n_centres = len(seed_codes) + n_unseeded
        return fit_kmeans_centres(document_codes, n_centres, settings.random_state)
    return place_seeded_centres(document_codes, seed_codes, n_unseeded, settings.random_state)


def _build_problem(
    seed_features: SeedFeatures,
    encoder: Encoder,
    inputs: Array,
    seed_vectors: SeedVectors,
    settings: Settings,
) -> Problem:
    """Stack the network's input rows: the documents, any masked documents, and the seeds."""
    if settings.method.startswith("doc"):
        document_of_mask, masked = _mask_documents(seed_features, encoder, seed_vectors, settings)
    else:
        document_of_mask, masked = np.zeros(0, int), inputs[:0]
    n_seeded = len(seed_vectors.active)
    return Problem(
        targets=inputs,
        document_of_mask=document_of_mask,
        n_seeded=n_seeded,
        n_centres=n_seeded + count_unseeded_clusters(settings),
        dense_inputs=np.r_[inputs, masked, seed_vectors.cluster_vectors].astype(np.float32),
        random_biases=True,
    )


def _mask_documents(
    seed_features: SeedFeatures, encoder: Encoder, seed_vectors: SeedVectors, settings: Settings
) -> tuple[Array, Array]:
    """Return the indices of the documents that have a masked form, and the vector of each form.

    The hard mask keeps only a document's seeds, and the smooth mask weights each word by its
    likeness to the seeds. Both need a vector for each word. An encoder without a table of words,
    such as a sentence encoder, is asked to encode the seeds or the commonest terms one by one.
    """
    features = seed_features.features
    n_documents = len(features)
    document_texts = features.documents.texts[:n_documents].to_pylist()
    word_table = encoder.count_words([*document_texts, *seed_vectors.texts])
    if word_table is not None:
        all_counts, word_vectors = word_table
        counts = all_counts[:n_documents]
        is_seed = all_counts[n_documents:].sum(axis=0) > 0
    elif settings.mask == "hard":
        counts, word_vectors = seed_features.matches.counts, seed_vectors.vectors
        is_seed = word_vectors.any(axis=1)
    else:
        counts = features.counts[:, :_SMOOTH_MASK_TERMS]
        word_vectors = encoder.encode(features.spellings[:_SMOOTH_MASK_TERMS])
    if settings.mask == "hard":
        return apply_hard_mask(counts, word_vectors, is_seed)
    return apply_smooth_mask(counts, word_vectors, seed_vectors.cluster_vectors)


def describe_published_method(settings: Settings) -> str:
    """Say what the chosen method does, for the Seeds page, which can show no preview of it."""
    if settings.method in UNSEEDED_METHODS:
        start = "finds clusters without your seeds, and names each after the nearest seeds"
    elif settings.method == "stm":
        start = "learns a topic model from the words that occur with your seeds"
    else:
        start = "starts each cluster at the mean vector of its seed words"
    if n_unseeded := count_unseeded_clusters(settings):
        remainder = f"adds {pluralise(n_unseeded, 'unseeded cluster')}"
    else:
        remainder = "leaves nothing to Other"
    return (
        f"The method is {settings.method}, from the paper. It {start}, {remainder}, and sends "
        "every document to the nearest cluster, with or without a seed word. Exclusions, locks "
        "and corrections hold; strictness does not apply. It has no preview, so a run's counts "
        "are on Explore, and not here."
    )


def foresee_notes(seeds: Seeds, settings: Settings, features: Features) -> list[str]:
    """Return the notes that are known before training: a short schedule, and unusable seeds.

    Seeds with a wildcard are left out, because what they match is known only in training.
    """
    dropped_seeds = []
    if not settings.is_guided and settings.encoder_name in TRAINED_ENCODERS:
        words = list(
            {word for cluster in seeds.clusters for word in cluster.seed_words if "*" not in word}
        )
        plain_words = [strip_seed_syntax(word) for word in words]
        word_terms = extract_paper_terms(plain_words, get_paper_stop_words())
        dropped_seeds = [word for word, terms in zip(words, word_terms, strict=True) if not terms]
    return [
        *_note_short_schedules(settings, features),
        *_note_unusable_seeds(dropped_seeds, settings),
        *_note_idle_encoder(settings),
    ]


def check_published_run(
    seed_features: SeedFeatures, seed_vectors: SeedVectors | None, settings: Settings
) -> list[Note]:
    """Return the notes on a finished run of one of the paper's methods. STM has no seed vectors."""
    unusable_seeds = []
    if seed_vectors is not None:
        occurs = seed_features.matches.document_frequency > 0
        has_vector = seed_vectors.vectors.any(axis=1)
        unusable_seeds = np.array(seed_vectors.typed_seeds)[occurs & ~has_vector].tolist()
    warnings = [
        *_note_unusable_seeds(unusable_seeds, settings),
        *_note_idle_encoder(settings),
        *include_if(
            settings.method in UNSEEDED_METHODS,
            "This baseline ignores the seeds; its clusters are named after the nearest ones.",
        ),
        *include_if(
            len(seed_features.moved),
            "Corrections are kept, but only the guided method learns from them.",
        ),
    ]
    return [*_note_short_schedules(settings, seed_features.features), *map(Note, warnings)]


def _note_short_schedules(settings: Settings, features: Features) -> list[Note]:
    """Return a note if the word vectors get too few epochs, and one if the pretraining does."""

    def note_if_short(
        learner: str, amount: str, stage: str, epochs: int, needed: int
    ) -> list[Note]:
        text = (
            f"This schedule is too short for {learner} to work reliably on {amount}. Clusters can "
            f"come out empty or wrong, whatever their seeds. Raise the {stage} epochs from "
            f"{epochs} to {needed} or more, or use the guided method."
        )
        return [Note(text, kind="short schedule")] if epochs < needed else []

    notes = []
    if not settings.is_guided and settings.encoder_name in TRAINED_ENCODERS:
        n_words = int(features.tokens.lengths.sum())
        notes += note_if_short(
            learner=settings.encoder_name,
            amount=pluralise(n_words, "word"),
            stage="word vector",
            epochs=settings.vector_epochs,
            needed=ceil(_MIN_WORDS_READ / max(n_words, 1)),
        )
    if has_paper_network(settings):
        steps_per_epoch = ceil(len(features) / settings.batch_size)
        notes += note_if_short(
            learner=settings.method,
            amount=pluralise(len(features), "document"),
            stage="pretraining",
            epochs=settings.pretrain_epochs,
            needed=ceil(_MIN_PRETRAINING_STEPS / steps_per_epoch),
        )
    return notes


def _note_idle_encoder(settings: Settings) -> list[str]:
    """Return a note if an encoder was chosen for STM, which reads none."""
    return include_if(
        settings.method == "stm" and settings.encoder not in ("auto", "lsa"),
        "stm chooses main clusters by the words alone. An encoder can change only the mentions.",
    )


def _note_unusable_seeds(words: Sequence[str], settings: Settings) -> list[str]:
    """Return one note that names the seeds without a vector, or none if there are no such seeds."""
    if settings.encoder_name in TRAINED_ENCODERS:
        reason = "the paper drops stop words, digits, single letters and words of over 15 letters"
    else:
        reason = f"the encoder {settings.encoder_name} has no vector for such words"
    note = f"{settings.method} cannot use {quote_names(sorted(words))}: {reason}."
    return include_if(words, note)
