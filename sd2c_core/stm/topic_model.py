"""Apply a trained STM to documents, without sampling, so that a text always gets one answer.

A *category* is STM's name for a cluster, and *seeds* are the user's keywords for it. The *general
topics* are those that all categories share.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sd2c_core.base.arrays import Array, softmax, to_row_shares
from sd2c_core.features import MeanVectorEncoder
from sd2c_core.seeds import SeedMatches
from sd2c_core.stm.priors import compute_category_priors, weigh_seeds

_MAX_SPREAD = 6.0
"""In an embedding, the logarithms of the categories' shares differ by no more than this."""


@dataclass(frozen=True)
class TopicModel:
    """A TopicModel holds what STM learned of each word. A model saves its fields by name."""

    words: list[str]
    """The Porter stems that the paper's preparation left in the training texts."""
    log_probabilities: Array
    """(words, categories) The log-probability of the word in a document of the category."""
    topic_shares: Array
    """(words, topics) The share of the word's tokens that came from each general topic."""
    seeded_clusters: Array
    """The position of each seeded category's cluster. The unseeded categories come after these."""

    @property
    def n_categories(self) -> int:
        """Return the number of categories, seeded and unseeded."""
        return self.log_probabilities.shape[1]

    @property
    def embedding_size(self) -> int:
        """Return the number of categories and general topics."""
        return self.n_categories + self.topic_shares.shape[1]

    @cached_property
    def _table(self) -> MeanVectorEncoder:
        columns = np.c_[self.log_probabilities, self.topic_shares].astype(float)
        return MeanVectorEncoder(self.words, columns, stemmed=True, word_kind="letters")

    def embed(self, texts: Sequence[str], matches: SeedMatches) -> Array:
        """Return (texts, categories + topics) embeddings, given where the seeds are in the texts.

        The first part is largest for the most probable category. The second has the text's
        proportions of the general topics, which arrange a cluster's documents on the map.
        """
        counts, columns = self._table.count_words(texts)
        log_likelihoods, topic_counts = np.hsplit(counts @ columns, [self.n_categories])
        seed_weights = weigh_seeds(matches)[:, self.seeded_clusters]
        scores = log_likelihoods + np.log(compute_category_priors(seed_weights, self.n_categories))
        # The posterior itself is all but 0 or 1 for a long text, which would lose the runner-up.
        temperature = np.maximum(np.sqrt(counts.sum(axis=1)), np.ptp(scores, axis=1) / _MAX_SPREAD)
        scores /= np.maximum(temperature, 1)[:, None]
        return np.c_[softmax(scores), to_row_shares(topic_counts)]
