"""What to train on, and how. Plain arrays and numbers, so that callers need no torch."""

from collections.abc import Sequence
from dataclasses import dataclass

from sd2c_core.base.arrays import Array

CODE_SIZE = 50


@dataclass(frozen=True)
class Scales:
    """What the weights are trained to expect. A model keeps those that it was trained with."""

    word_input: float = 10.0
    """The length of a document's mean word vector."""
    second_view: float = 10.0
    """The length of another encoder's centred vector."""
    logits: float = 10.0
    """What a cosine to a centre is multiplied by, to give a score: the inverse temperature."""


@dataclass(frozen=True)
class Compute:
    device: str = "auto"
    precision: str = "auto"
    random_state: int = 0


@dataclass(frozen=True)
class Problem:
    """The input rows are the documents, then the masked documents, then each cluster's seeds."""

    targets: Array
    """(documents, dimensions) What the decoder must give back."""
    masked_of: Array
    """(masked,) The document that each masked row stands for."""
    seeded: int
    """The number of seed rows. They belong to the first centres."""
    centres: int
    dense: Array | None = None
    """(rows, dimensions) Fixed input vectors."""
    bag_words: Array | None = None
    """(rows, width) Indexes into `words`, padded to one width."""
    bag_weights: Array | None = None
    """(rows, width)"""
    words: Array | None = None
    """(words, dimensions) Where the trained word vectors start."""
    soft_labels: Array | None = None
    """(documents, centres) What the guidance term distils into the network."""
    oversampled: Array | None = None
    """The documents of which every batch gets some: the user's corrections."""
    scales: Scales = Scales()
    random_biases: bool = False
    """Xavier's start for the biases too, as in the authors' code."""

    @property
    def documents(self) -> int:
        return len(self.targets)

    @property
    def input_size(self) -> int:
        return sum(part.shape[1] for part in (self.words, self.dense) if part is not None)


@dataclass(frozen=True)
class Phase:
    """One stretch of training. A term whose weight is 0 is not computed."""

    name: str
    epochs: int
    steps_per_epoch: int
    learning_rate: float
    cosine_reconstruction: bool
    clustering: float = 0.0
    doc: float = 0.0
    rep: float = 0.0
    guidance: float = 0.0
    alpha: float = 1000.0
    batch_size: int = 256
    doc_batch_size: int = 256
    one_cycle: bool = False
    word_learning_rate: float = 0.0
    word_dropout: float = 0.0
    holds_centres: bool = False

    @property
    def uses_seeds(self) -> bool:
        return bool(self.clustering or self.doc or self.rep or self.guidance)


@dataclass(frozen=True)
class Trained:
    layers: list[tuple[Array, Array]]
    """The encoder's weights (inputs by outputs) and biases."""
    centres: Array
    """(centres, CODE_SIZE)"""
    words: Array | None
    losses: list[dict[str, float]]
    device: str
    notes: Sequence[str] = ()
