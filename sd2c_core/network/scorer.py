"""Apply a trained network to documents with NumPy alone, so that a saved model needs no torch.

The network's encoder turns a document into its *code*, or embedding. The code is then scored
against each *centre*, which is a cluster's trained point among the codes. In the default method,
called *guided*, the input is a mean of trained word vectors, joined with the vector from a second
encoder if there is one. In the methods of the SD2C paper, it is an encoder's vector alone.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sd2c_core.base.arrays import Array, Sparse, normalise_rows
from sd2c_core.network.problem import Scales


@dataclass(frozen=True)
class Scorer:
    """A Scorer holds the trained encoder and centres, which a model saves under these names."""

    layers: list[tuple[Array, Array]]
    """Each layer's weights (inputs, outputs) and biases (outputs,). Without any, as in the
    baselines that have no network, a document's code is its input."""
    centres: Array
    """(centres, code size)"""
    cluster_of_centre: Array
    """(centres,) The position of each centre's cluster in the result; a cluster can have many."""
    scales: Scales = Scales()
    """The fixed factors on the inputs and on the scores."""
    words: Array | None = None
    """(terms + seeds, dimensions) Guided only: vectors for the commonest terms, then the seeds."""
    vector_mean: Array | None = None
    """(dimensions,) Guided only: the mean of the second encoder's vectors in training."""
    euclidean: bool = False
    """Whether a centre scores by distance, as in the k-means baselines, instead of by cosine."""

    def centre_vectors(self, vectors: Array | None) -> Array | None:
        """Return the second encoder's vectors less their training mean, at length 1.

        Return None if there are no vectors, or if this scorer has no such mean.
        """
        if vectors is None or self.vector_mean is None:
            return None
        return normalise_rows(vectors - self.vector_mean)

    def embed(self, tfidf: Sparse, seed_tfidf: Sparse, vectors: Array | None) -> Array:
        """Return the documents' (documents, code size) codes.

        `tfidf` is (documents, terms), with the commonest terms first, and `seed_tfidf` is
        (documents, seeds); only the guided method reads them. `vectors` is (documents, dimensions),
        from the encoder that the model was trained with, or None if it had none.
        """
        parts = []
        if self.words is not None:
            n_terms = len(self.words) - seed_tfidf.shape[1]
            bags = sparse.hstack([tfidf[:, :n_terms], seed_tfidf], format="csr")
            parts.append(self.scales.word_input * normalise_rows(bags @ self.words))
        if vectors is not None:
            centred = self.centre_vectors(vectors)
            parts.append(vectors if centred is None else self.scales.second_view * centred)
        return apply_layers(self.layers, np.hstack(parts))

    def score_centres(self, codes: Array) -> Array:
        """Return (documents, centres) scores, which are higher for nearer centres.

        A score is a scaled cosine or, if `euclidean`, minus half the squared distance.
        """
        if self.euclidean:
            squared_lengths = (self.centres**2).sum(axis=1) + (codes**2).sum(axis=1)[:, None]
            return codes @ self.centres.T - 0.5 * squared_lengths
        return self.scales.logits * normalise_rows(codes) @ normalise_rows(self.centres).T


def apply_layers(layers: list[tuple[Array, Array]], values: Array) -> Array:
    """Apply (weights, biases) layers to (rows, inputs) values, with a ReLU between each two."""
    # In float32 a row's last digits would depend on how many rows are multiplied with it.
    values = values.astype(np.float64)
    for depth, (weights, biases) in enumerate(layers):
        if depth > 0:
            np.maximum(values, 0, out=values)
        values = values @ weights
        values += biases
    return values
