"""Count each seed in each document, and weigh those counts by tf-idf.

A seed is a word or phrase that the user gave for a cluster; an exclusion is one that keeps a
document out of the cluster. These counts are the first evidence of where each document belongs.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sd2c_core.base.arrays import (
    Array,
    Sparse,
    compute_row_norms,
    count_pairs,
    divide_rows,
    to_row_shares,
)
from sd2c_core.base.settings import TextSettings
from sd2c_core.features import apply_tfidf, compute_idf
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.patterns import SeedPattern, compile_seed
from sd2c_core.seeds.search import Hits, find_hits
from sd2c_core.text import Tokens, is_respelling


@dataclass(frozen=True)
class SeedMatches:
    """SeedMatches record where the seeds of all clusters occur in the documents.

    The "seeds" axis has each distinct seed once, sorted, so that it does not depend on the order
    of the clusters.
    """

    patterns: list[SeedPattern]
    """The compiled seeds."""
    hits: list[Hits]
    """The ranges of tokens at which each seed occurs."""
    counts: Sparse
    """(documents, seeds) How often each seed occurs in each document."""
    membership: Array
    """(seeds, clusters) 1 where the cluster has the seed, else 0."""
    excluded: Array
    """(documents, clusters) True where the document holds one of the cluster's exclusions."""

    @property
    def cluster_counts(self) -> Array:
        """Return how often a cluster's seeds occur in a document, as (documents, clusters)."""
        return _multiply_sparsely(self.counts, self.membership)

    @property
    def document_frequency(self) -> Array:
        """Return the number of documents that hold each seed, as (seeds,)."""
        return np.bincount(self.counts.indices, minlength=len(self.patterns))

    def count_distinct_seeds(self) -> Array:
        """Count each cluster's seeds that occur, without those that only respell a commoner one."""
        frequency = self.document_frequency
        commonest_first = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]
        counts = np.zeros(self.membership.shape[1], self.membership.dtype)
        for position, is_member in enumerate(self.membership[commonest_first].T > 0):
            spellings: list[str] = []
            for seed in commonest_first[is_member]:
                spelling = " ".join(matcher.text for matcher in self.patterns[seed].matchers)
                counts[position] += not is_respelling(spelling, spellings)
                spellings.append(spelling)
        return counts

    def mark_seed_terms(self, tokens: Tokens, vocabulary: pa.Array) -> Array:
        """Return a (terms, clusters) mask of the vocabulary's terms that the seeds matched."""
        column_of_form = tokens.map_forms_to_columns(vocabulary)
        # A word outside the vocabulary has the column -1, and lands in a spare last row.
        is_seed_term = np.zeros((len(vocabulary) + 1, self.membership.shape[1]), bool)
        for hits, membership in zip(self.hits, self.membership, strict=True):
            terms = column_of_form[tokens.form_ids[hits.tokens]]
            is_seed_term[terms[:, None], np.flatnonzero(membership)] = True
        return is_seed_term[:-1]


def match_seeds(tokens: Tokens, seeds: Seeds) -> SeedMatches:
    """Find every cluster's seeds and exclusions in the tokenized documents."""
    settings = tokens.lexicon.settings
    n_documents, n_clusters = len(tokens), len(seeds)
    patterns_by_cluster = [
        {compile_seed(word, settings) for word in cluster.seed_words} for cluster in seeds.clusters
    ]
    patterns = sorted(set().union(*patterns_by_cluster))
    exclusions = [
        (position, compile_seed(word, settings))
        for position, cluster in enumerate(seeds.clusters)
        for word in cluster.exclusions
    ]
    # One search serves both, since each search passes over all the tokens.
    all_hits = find_hits(tokens, patterns + [pattern for _, pattern in exclusions])
    seed_hits, exclusion_hits = all_hits[: len(patterns)], all_hits[len(patterns) :]

    excluded = np.zeros((n_documents, n_clusters), bool)
    for (position, _), hits in zip(exclusions, exclusion_hits, strict=True):
        excluded[tokens.document_of_token[hits.first], position] = True

    seed_of_hit = np.repeat(np.arange(len(patterns)), [len(hits) for hits in seed_hits])
    first_tokens = np.concatenate([np.zeros(0, int), *(hits.first for hits in seed_hits)])
    document_of_hit = tokens.document_of_token[first_tokens]
    index_of_pattern = {pattern: index for index, pattern in enumerate(patterns)}
    membership = np.zeros((len(patterns), n_clusters), np.float32)
    for position, cluster_patterns in enumerate(patterns_by_cluster):
        membership[[index_of_pattern[pattern] for pattern in cluster_patterns], position] = 1
    return SeedMatches(
        patterns=patterns,
        hits=seed_hits,
        counts=count_pairs(document_of_hit, seed_of_hit, (n_documents, len(patterns))),
        membership=membership,
        excluded=excluded,
    )


def list_typed_seeds(seeds: Seeds, matches: SeedMatches, settings: TextSettings) -> list[str]:
    """Return, for each of `matches.patterns`, a seed as the user typed it."""
    words = sorted(word for cluster in seeds.clusters for word in cluster.seed_words)
    word_by_pattern = {compile_seed(word, settings): word for word in words}
    return [word_by_pattern[pattern] for pattern in matches.patterns]


def order_clusters_by_seeds(cluster_mask: Array, membership: Array, seeds: Seeds) -> Array:
    """Return the positions of the clusters in the mask, sorted by their seeds and then by name.

    Training takes the clusters in this order, so that its result does not depend on the order of
    the user's list. `cluster_mask` is (clusters,) and `membership` is (seeds, clusters).
    """

    def get_sort_key(position: int) -> tuple[list[int], str]:
        return np.flatnonzero(membership[:, position]).tolist(), seeds.names[position]

    return np.array(sorted(np.flatnonzero(cluster_mask).tolist(), key=get_sort_key), int)


@dataclass(frozen=True)
class SeedWeights:
    """SeedWeights say how much each seed counts, as learned from one collection."""

    idf: Array
    """(seeds,) Each seed's inverse document frequency."""
    damping: Array
    """(clusters,) A factor of at most 1 on the weight of all the cluster's seeds.

    It is below 1 for a long list of seeds that also matches more documents than is usual.
    """

    @classmethod
    def fit(cls, matches: SeedMatches, long_list: float) -> "SeedWeights":
        """Learn the weights from the matches in the training documents.

        A cluster is damped only if it has over `long_list` times the median number of seeds, and
        also matches more documents than the median cluster. The smaller excess sets the factor.
        Misspellings of its own seeds do not make its list longer.
        """
        n_matched_documents = (matches.cluster_counts > 0).sum(axis=0)
        n_occurring_seeds = (matches.document_frequency > 0) @ matches.membership
        has_matches = n_matched_documents > 0
        damping = np.ones(len(has_matches), np.float32)
        if has_matches.any():
            n_documents, n_seeds = n_matched_documents[has_matches], n_occurring_seeds[has_matches]
            median_documents = np.quantile(n_documents, 0.5, method="lower")
            median_seeds = np.quantile(n_seeds, 0.5, method="lower")
            n_distinct = matches.count_distinct_seeds()[has_matches]
            damping[has_matches] = np.maximum(
                median_documents / n_documents, long_list * median_seeds / n_distinct
            )
        idf = compute_idf(matches.document_frequency, matches.counts.shape[0])
        return cls(idf=idf, damping=np.minimum(damping, 1))

    def compute_seed_tfidf(self, matches: SeedMatches, norms: Array) -> Sparse:
        """Return the (documents, seeds) tf-idf weights, on the scale of each document's terms.

        `norms` has the (documents,) lengths of the documents' tf-idf vectors before they were
        normalised. No row of the result is longer than 1.
        """
        tfidf = apply_tfidf(matches.counts, self.idf)
        return divide_rows(tfidf, np.maximum(norms, compute_row_norms(tfidf)))

    def compute_cluster_tfidf(self, matches: SeedMatches, norms: Array) -> Array:
        """Return the damped sum of each cluster's seed weights, as (documents, clusters).

        A seed that clusters share is split equally among them, and an exclusion gives 0.
        """
        seed_to_cluster = to_row_shares(matches.membership) * self.damping
        cluster_tfidf = _multiply_sparsely(self.compute_seed_tfidf(matches, norms), seed_to_cluster)
        return np.where(matches.excluded, np.float32(0), cluster_tfidf)


def _multiply_sparsely(by_seed: Sparse, seed_to_cluster: Array) -> Array:
    """Multiply (documents, seeds) by (seeds, clusters), in which a seed has few clusters.

    A dense factor would cost hits times clusters, and both of those grow with the clusters.
    """
    return (by_seed @ Sparse(seed_to_cluster)).toarray()
