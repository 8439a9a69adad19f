"""Sample STM's categories and sources by collapsed Gibbs sampling, in code that numba compiles.

A document has one of K *categories*. A token's *source* is one of the T general topics, numbered
from 0, or else its document's category c, numbered T + c.

The compiled code is not cached on disk. Compiling takes a few seconds, and numba's cache is a
pickle, which also needs a folder that it can write to.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from sd2c_core.base.arrays import Array

_WORD_PRIOR = 0.01
"""STM's β, which smooths every source's distribution of words."""
_TOPIC_PRIOR_MASS = 50.0
"""T times STM's α0, which smooths a category's mean proportions of the general topics."""
_DOCUMENT_CONCENTRATION = 100.0
"""STM's α1: how closely a document's proportions of the topics follow its category's."""


class Observations(NamedTuple):
    """Observations are what sampling does not change. Numba takes named tuples of arrays."""

    words: Array
    """(tokens,) Each token's word, document after document."""
    starts: Array
    """(documents + 1,) The index of each document's first token, and then the number of tokens."""
    category_priors: Array
    """(documents, categories)"""
    start_priors: Array
    """(documents, categories) The same without smoothing, from which the first draws are made."""
    switch_priors: Array
    """(words, categories) The probability that a token is the category's and no topic's."""


class Chain(NamedTuple):
    """A Chain holds the latest draws, and the counts that follow from them."""

    categories: Array
    """(documents,)"""
    sources: Array
    """(tokens,)"""
    word_counts: Array
    """(words, sources)"""
    source_counts: Array
    """(sources,)"""
    topic_counts: Array
    """(categories, topics) The tokens that each category's documents take from each topic."""

    @classmethod
    def from_draws(
        cls, observed: Observations, n_topics: int, categories: Array, sources: Array
    ) -> "Chain":
        """Count the draws."""
        n_words, n_categories = observed.switch_priors.shape
        word_counts = np.zeros((n_words, n_topics + n_categories), np.int32)
        np.add.at(word_counts, (observed.words, sources), 1)
        category_counts = np.zeros((n_categories, n_topics + n_categories), np.int64)
        np.add.at(category_counts, (np.repeat(categories, np.diff(observed.starts)), sources), 1)
        topic_counts = category_counts[:, :n_topics].copy()
        return cls(categories, sources, word_counts, category_counts.sum(axis=0), topic_counts)

    def estimate_word_probabilities(self, switch_priors: Array) -> Array:
        """Return the (words, categories) probability of a token, with its source summed out.

        A document is taken to have its category's mean proportions of the topics.
        """
        n_words, n_topics = len(self.word_counts), self.topic_counts.shape[1]
        by_source = (self.word_counts + _WORD_PRIOR) / (self.source_counts + n_words * _WORD_PRIOR)
        proportions = self.topic_counts + _TOPIC_PRIOR_MASS / n_topics
        proportions /= proportions.sum(axis=1, keepdims=True)
        general = by_source[:, :n_topics] @ proportions.T
        return switch_priors * by_source[:, n_topics:] + (1 - switch_priors) * general


@njit(nogil=True)
def resample_documents(
    observed: Observations, chain: Chain, first: int, stop: int, rng: np.random.Generator
) -> float:
    """Draw a new category and new sources for these documents, in place.

    Return the summed log-likelihood of the draws that were kept.
    """
    log_likelihood = 0.0
    for document in range(first, stop):
        start, end = observed.starts[document], observed.starts[document + 1]
        words, sources = observed.words[start:end], chain.sources[start:end]
        _count_document(chain, words, sources, chain.categories[document], -1)

        drawn = np.empty_like(sources)
        best_score, kept_likelihood = -np.inf, 0.0
        for category in range(len(chain.topic_counts)):
            prior = observed.category_priors[document, category]
            likelihood = _draw_sources(observed, chain, words, category, drawn, rng)
            # The best score under Gumbel noise is a draw in proportion to prior times likelihood.
            score = np.log(prior) + likelihood - np.log(-np.log(rng.random()))
            if score > best_score:
                best_score, kept_likelihood = score, likelihood
                chain.categories[document] = category
                for token in range(len(words)):
                    sources[token] = drawn[token]

        _count_document(chain, words, sources, chain.categories[document], 1)
        log_likelihood += kept_likelihood
    return log_likelihood


@njit
def _draw_sources(
    observed: Observations,
    chain: Chain,
    words: Array,
    category: int,
    drawn: Array,
    rng: np.random.Generator,
) -> float:
    """Fill `drawn` with a source for each word, given the category, and return the log-likelihood.

    That is the likelihood of the words and their topics, given which are the category's own.
    The switch depends on the word, so it guides the draws but is no part of generating them.
    Each draw is counted before the next is made. The counts are as before when it returns.
    """
    word_counts, source_counts = chain.word_counts, chain.source_counts
    n_topics = chain.topic_counts.shape[1]
    smoothing, own_source = len(word_counts) * _WORD_PRIOR, n_topics + category

    # These start as the Dirichlet prior of the document's topics, and each draw adds to them.
    topic_weights = np.empty(n_topics)
    n_general = chain.topic_counts[category].sum() + _TOPIC_PRIOR_MASS
    for topic in range(n_topics):
        count = chain.topic_counts[category, topic] + _TOPIC_PRIOR_MASS / n_topics
        topic_weights[topic] = _DOCUMENT_CONCENTRATION * count / n_general
    total_topic_weight = _DOCUMENT_CONCENTRATION

    by_topic = np.empty(n_topics)
    log_likelihood = 0.0
    for token in range(len(words)):
        word = words[token]
        own = (word_counts[word, own_source] + _WORD_PRIOR) / (
            source_counts[own_source] + smoothing
        )
        general = 0.0
        for topic in range(n_topics):
            by_topic[topic] = (
                topic_weights[topic]
                * (word_counts[word, topic] + _WORD_PRIOR)
                / (total_topic_weight * (source_counts[topic] + smoothing))
            )
            general += by_topic[topic]

        switch = observed.switch_priors[word, category]
        if rng.random() * (switch * own + (1 - switch) * general) < switch * own:
            source, probability = own_source, own
        else:
            source, remaining = 0, rng.random() * general
            while source < n_topics - 1 and remaining >= by_topic[source]:
                remaining -= by_topic[source]
                source += 1
            probability = by_topic[source]
            topic_weights[source] += 1
            total_topic_weight += 1
        log_likelihood += np.log(probability)
        drawn[token] = source
        word_counts[word, source] += 1
        source_counts[source] += 1

    for token in range(len(words)):
        word_counts[words[token], drawn[token]] -= 1
        source_counts[drawn[token]] -= 1
    return log_likelihood


@njit
def _count_document(chain: Chain, words: Array, sources: Array, category: int, change: int) -> None:
    """Add a document's draws to the counts, or with a `change` of -1 take them out."""
    for token in range(len(words)):
        source = sources[token]
        chain.word_counts[words[token], source] += change
        chain.source_counts[source] += change
        if source < chain.topic_counts.shape[1]:
            chain.topic_counts[category, source] += change
