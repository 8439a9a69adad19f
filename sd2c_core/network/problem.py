"""These records say what the autoencoder is trained on, how, and what came of it.

They hold plain arrays and numbers, so that the code which fills or reads them needs no torch. The
encoder turns a document into its *code*, or embedding. A *centre* is a cluster's trained point
among the codes. *Seeds* are the words that the user gave for a cluster. The default method, called
*guided*, also learns from soft labels; the *published* methods are those of the SD2C paper.

A checkpoint's cache key holds the values of a `Problem` and a `Phase` in the order of their fields.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sd2c_core.base.arrays import Array

CODE_SIZE = 50
"""The number of dimensions in a code."""


@dataclass(frozen=True)
class Scales:
    """Scales are the fixed factors on the network's inputs and scores.

    The weights are trained to expect them, so a saved model keeps those that it was trained with.
    """

    word_input: float = 10.0
    """The length to which a document's mean word vector is scaled."""
    second_view: float = 10.0
    """The length to which its centred vector from a second encoder is scaled."""
    logits: float = 10.0
    """What a cosine to a centre is multiplied by, to give a score: the inverse temperature."""


@dataclass(frozen=True)
class ComputeOptions:
    """ComputeOptions say where to train, in what precision and with which random numbers."""

    device: str = "auto"
    """One of "auto", "cpu", "cuda" and "mps"."""
    precision: str = "auto"
    """One of "auto", "float32" and "bfloat16"."""
    random_state: int = 0
    cuda_graphs: bool = True
    """Whether an NVIDIA GPU replays each step as a CUDA graph."""


@dataclass(frozen=True)
class Problem:
    """A Problem holds the data of one training.

    The input rows are the documents, then the masked documents, then one row of seeds for each
    seeded cluster. A masked document is a document with all but its seeds hidden. A row's input is
    the weighted mean vector of its bag of words, its dense vector, or the two joined in that order.
    """

    targets: Array
    """(documents, dimensions) What the decoder must give back for each document."""
    document_of_mask: Array
    """(masked documents,) The index of the document that each masked row was made from."""
    n_seeded: int
    """The number of rows of seeds. They belong to the first centres, in order."""
    n_centres: int
    dense_inputs: Array | None = None
    """(rows, dimensions) Input vectors that training does not change."""
    bag_words: Array | None = None
    """(rows, width) Each row's words, as indices into `word_vectors`, padded to one width."""
    bag_weights: Array | None = None
    """(rows, width) The weight of each of those words, and 0 for the padding."""
    word_vectors: Array | None = None
    """(words, dimensions) The initial values of the trained word vectors."""
    soft_labels: Array | None = None
    """(documents, centres) The probabilities that the guidance loss teaches the network."""
    oversampled_documents: Array | None = None
    """The indices of the documents that the user corrected. Every batch gets some of them."""
    scales: Scales = Scales()
    random_biases: bool = False
    """Whether biases get Xavier's initialisation, as in the paper's code, instead of zeros."""

    @property
    def n_documents(self) -> int:
        """Return the number of documents, which is also the index of the first masked row."""
        return len(self.targets)

    @property
    def input_size(self) -> int:
        """Return the width of the encoder's input: a word vector's plus a dense vector's."""
        parts = (self.word_vectors, self.dense_inputs)
        return sum(part.shape[1] for part in parts if part is not None)


@dataclass(frozen=True)
class Phase:
    """A Phase is one stretch of training with fixed settings, such as pretraining.

    Its loss is the reconstruction error plus four weighted terms. A term of weight 0 has no effect.
    """

    name: str
    """What the reports of progress call it."""
    epochs: int
    steps_per_epoch: int
    learning_rate: float
    cosine_reconstruction: bool
    """Whether the reconstruction error is a cosine distance, or else a squared error."""
    clustering_weight: float = 0.0
    """The weight of deep k-means, which pulls each code towards its nearest centre."""
    doc_weight: float = 0.0
    """The weight of the paper's Doc loss, which keeps a code near that of its masked document."""
    rep_weight: float = 0.0
    """The weight of the paper's Rep loss, which keeps a centre near the code of its seeds."""
    guidance_weight: float = 0.0
    """The weight of the cross-entropy against the problem's soft labels."""
    alpha: float = 1000.0
    """The inverse temperature of deep k-means' soft choice of the nearest centre."""
    batch_size: int = 256
    doc_batch_size: int = 256
    """The size of the Doc loss's own batch, which is drawn from the masked documents."""
    one_cycle: bool = False
    """Whether the learning rates rise and then fall over the phase, or else stay constant."""
    word_learning_rate: float = 0.0
    """The learning rate of the word vectors."""
    word_dropout: float = 0.0
    """The probability that a step leaves out a word of a document's bag."""
    freezes_centres: bool = False
    """Whether the centres stay where they were placed."""

    @property
    def loss_weights(self) -> dict[str, float]:
        """Return the weight of each term, under the name that its loss is reported by."""
        return {
            "reconstruction": 1.0,
            "clustering": self.clustering_weight,
            "doc": self.doc_weight,
            "rep": self.rep_weight,
            "guidance": self.guidance_weight,
        }

    @property
    def uses_seeds(self) -> bool:
        """Return whether the phase has any term but reconstruction, the only one free of seeds."""
        return bool(
            self.clustering_weight or self.doc_weight or self.rep_weight or self.guidance_weight
        )


@dataclass(frozen=True)
class TrainedNetwork:
    """A TrainedNetwork is what training leaves: the encoder, the centres and a record of it."""

    layers: list[tuple[Array, Array]]
    """Each of the encoder's layers, as weights (inputs, outputs) and biases (outputs,)."""
    centres: Array
    """(centres, CODE_SIZE)"""
    word_vectors: Array | None
    """(words, dimensions) The trained word vectors, if the problem had any."""
    losses: list[dict[str, float]]
    """For each epoch, the mean of each unweighted term of the loss."""
    device: str
    """Where it was trained, in words for the user."""
    notes: Sequence[str] = ()
    """What the user should know about that device, such as why a GPU was not used."""
