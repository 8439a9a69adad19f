"""Suggest more seed words for a cluster: words and phrases of the texts that it does not match.

*Seeds* are the user's keywords for a cluster, *exclusions* are words that keep a document out of
it, and a *run* is one training. There are two suggesters, because they are asked at different times
and have different evidence.

- `suggest_words_quickly` runs for all clusters after every edit, even before anything is
  clustered, so it uses only word counts. It favours words that are typical of the documents that
  the cluster already has.
- `suggest_words_by_meaning` runs for one cluster of a trained run. It uses each document's
  probability of mentioning the cluster, and the run's encoder, which may be slow. It favours words
  that would bring in documents that the seeds miss.

Both score the columns of the display vocabulary (the collection's words and two-word phrases), and
both put the seeds' other spellings first. The *sample* is the documents that are learned from.
"""

from collections.abc import Callable, Collection, Hashable

import numpy as np

from sd2c_core.assignment import (
    Clustering,
    get_main_members,
    mark_eligible_documents,
)
from sd2c_core.base.arrays import Array, normalise_rows, replace_values
from sd2c_core.counting import require_proba
from sd2c_core.features import Encoder, Features
from sd2c_core.mentions import write_queries
from sd2c_core.models import Run
from sd2c_core.seeds import Cluster, Seeds, compile_seed, match_seeds, parse_refused_forms
from sd2c_core.suggestions.misspellings import find_misspellings
from sd2c_core.suggestions.top_words import get_display_vocabulary
from sd2c_core.suggestions.variants import find_spelling_variants

_SIMILARITY_BOOST = 8
_SIMILARITY_POWER = 4
"""A word that is used in the same contexts as the seeds gains; the power keeps that to the best."""

_MAX_CANDIDATES = 700
"""Only the words with the best association are encoded, since a sentence encoder is slow."""
_BASELINE_SHARE = 0.4
"""This share of the mean probability is taken off, or any common word would suit a big cluster."""
_SMOOTHING_DOCUMENTS = 3
_MIN_NEW_DOCUMENTS = 2
_N_WORDS_FOR_MEAN = 300
_MAX_MISSPELLINGS = 4


def suggest_words_quickly(
    features: Features, seeds: Seeds, clustering: Clustering | None, limit: int = 6
) -> dict[str, list[str]]:
    """Suggest words for every cluster from word counts alone, by the cluster's name.

    A cluster's documents are those that hold its seeds and, if there is a `clustering` of the
    sample, those assigned to it. While none of its seeds occurs, the words of its name and note
    stand in for them.
    """
    vocabulary = get_display_vocabulary(features)
    has_seed, is_seed_term = _match_clusters(features, seeds)
    is_query_term = is_seed_term.copy()
    lacks_seeds = ~has_seed.any(axis=0)
    if lacks_seeds.any():
        name_seeds = _make_seeds_from_names(seeds, vocabulary.filler_words)
        has_name_word, is_name_term = _match_clusters(features, name_seeds)
        has_seed[:, lacks_seeds] = has_name_word[:, lacks_seeds]
        is_query_term[:, lacks_seeds] = is_name_term[:, lacks_seeds]

    members = has_seed.astype(np.float32)
    if clustering is not None:
        members = (members + get_main_members(clustering.assignment, seeds, len(seeds))) / 2
    scores = vocabulary.score_distinctiveness(members)
    # Only the commonest terms, which are the first columns, have a similarity.
    similarity = _compute_word_similarity(features, is_query_term).T
    scores[:, : similarity.shape[1]] *= 1 + _SIMILARITY_BOOST * similarity**_SIMILARITY_POWER

    # No cluster's seed is suggested, nor a phrase that holds one, nor any cluster's exclusion.
    is_used_term = is_seed_term.sum(axis=1) > 0
    is_used_phrase = is_used_term[vocabulary.phrase_terms].any(axis=1)
    scores[:, np.r_[is_used_term, is_used_phrase]] = 0
    exclusions = {word.lower() for cluster in seeds.clusters for word in cluster.exclusions}

    suggestions = {}
    for cluster, cluster_scores in zip(seeds.clusters, scores, strict=True):
        words = vocabulary.select_words(cluster_scores, limit)
        words = [word for word in words if word.lower() not in exclusions]
        suggestions[cluster.name] = _put_variants_first(features, cluster, words)[:limit]
    # A roll-up parent only adds up its children, and has no words of its own.
    return suggestions | {seeds.names[position]: [] for position in seeds.rollup_parents}


def suggest_words_by_meaning(
    features: Features,
    run: Run,
    position: int,
    cluster: Cluster,
    limit: int,
    refused: Collection[str] = (),
) -> list[str]:
    """Suggest words for one cluster of a trained run, with the best first.

    `position` is the cluster's index in the run. `cluster` has its words as they are now, which
    may be newer than the run's. `refused` has the suggestions that the user has turned down.
    """
    encoder = run.model.mention_encoder
    proba = require_proba(run)[: len(features), position]
    is_eligible = mark_eligible_documents(run, position)[: len(features)]
    if position in run.seeds.rollup_parents or not is_eligible.any():
        return []
    association = _score_association(features, cluster, proba, is_eligible)
    n_candidates = min(_MAX_CANDIDATES, np.count_nonzero(association))
    candidates = np.argsort(-association, kind="stable")[:n_candidates]
    similarity = _compute_meaning_similarity(features, encoder, cluster, candidates)
    scores = np.zeros(len(association))
    scores[candidates] = association[candidates] * similarity

    # Words are compared as compiled seeds, so that refusing "refunds" also refuses "refund".
    def compile_word(word: str) -> Hashable:
        return compile_seed(word, features.documents.settings)

    refused_forms = [form for seed in cluster.seed_words for form in parse_refused_forms(seed)]
    unwanted = {compile_word(word) for word in (*refused, *cluster.exclusions, *refused_forms)}
    words = get_display_vocabulary(features).select_words(scores, limit + len(unwanted))
    # No button here adds all the misspellings, so the repeated ones lead the list.
    misspellings = find_misspellings(features, run.seeds, cluster)[:_MAX_MISSPELLINGS]
    repeated = [found.seed for found in misspellings if found.n_rows >= _MIN_NEW_DOCUMENTS]
    words = _put_variants_first(features, cluster, [*repeated, *words], key=compile_word)
    return [word for word in words if compile_word(word) not in unwanted][:limit]


def _put_variants_first(
    features: Features, cluster: Cluster, words: list[str], key: Callable[[str], Hashable] = str
) -> list[str]:
    """Put the seeds' other spellings before the words, and keep the first of each `key`."""
    word_by_key: dict[Hashable, str] = {}
    for word in (*find_spelling_variants(features, cluster), *words):
        word_by_key.setdefault(key(word), word)
    return list(word_by_key.values())


def _match_clusters(features: Features, seeds: Seeds) -> tuple[Array, Array]:
    """Return where the seeds occur, as a (sample, clusters) and a (terms, clusters) array."""
    matches = match_seeds(features.tokens, seeds)
    is_seed_term = matches.mark_seed_terms(features.tokens, features.vocabulary.terms)
    return matches.cluster_counts > 0, is_seed_term


def _make_seeds_from_names(seeds: Seeds, filler_words: frozenset[str]) -> Seeds:
    """Return the same clusters, with the words of each one's name and note as its seeds."""
    clusters = []
    for cluster in seeds.clusters:
        text = f"{cluster.name} {cluster.note}"
        words = "".join(letter if letter.isalnum() else " " for letter in text).split()
        informative_words = tuple(word for word in words if word.lower() not in filler_words)
        clusters.append(Cluster(cluster.name, informative_words))
    return Seeds(tuple(clusters))


def _score_association(
    features: Features, cluster: Cluster, proba: Array, is_eligible: Array
) -> Array:
    """Score each column by how likely its documents are to mention the cluster.

    The score is those documents' smoothed mean of the (sample,) `proba`, above a baseline. It grows
    with the number of them that the cluster's seeds miss, and is 0 if there are too few of those.
    Only the documents in the (sample,) mask `is_eligible` count.
    """
    tfidf = get_display_vocabulary(features).tfidf
    column_in_document = replace_values(tfidf, np.ones(tfidf.nnz)).T
    matches = match_seeds(features.tokens, Seeds.from_cluster(cluster))
    is_missed = (matches.cluster_counts[:, 0] == 0) & ~matches.excluded[:, 0]
    n_new_documents = column_in_document @ (is_missed & is_eligible)
    baseline = _BASELINE_SHARE * proba[is_eligible].mean()
    excess_proba = np.maximum(column_in_document @ ((proba - baseline) * is_eligible), 0)
    mean_excess = excess_proba / (column_in_document @ is_eligible + _SMOOTHING_DOCUMENTS)
    return mean_excess * np.log1p(n_new_documents) * (n_new_documents >= _MIN_NEW_DOCUMENTS)


def _compute_meaning_similarity(
    features: Features, encoder: Encoder, cluster: Cluster, columns: Array
) -> Array:
    """Return the cosine, floored at 0, of each column's word with the cluster's name and seeds."""
    spellings = get_display_vocabulary(features).spellings
    # All of an encoder's vectors lean one way, so the mean of the commonest words is taken off.
    mean_vector = features.memoise(
        "usual word",
        encoder.serialise()[0],
        lambda: encoder.encode(spellings[:_N_WORDS_FOR_MEAN]).mean(axis=0),
    )
    [query] = write_queries(Seeds.from_cluster(cluster))
    texts = [query, *(spellings[column] for column in columns)]
    vectors = normalise_rows(encoder.encode(texts) - mean_vector)
    return np.maximum(vectors[1:] @ vectors[0], 0)


def _compute_word_similarity(features: Features, seed_terms: Array) -> Array:
    """Return the (commonest terms, clusters) cosines of context vectors to the seeds', from 0."""
    vectors = features.context_vectors
    seed_frequency = (seed_terms * features.document_frequency[:, None])[: len(vectors)]
    return np.maximum(vectors @ normalise_rows(seed_frequency.T @ vectors).T, 0)
