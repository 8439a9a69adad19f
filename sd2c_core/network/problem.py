"""What to train on, and how. Plain arrays and numbers, so that callers need no torch."""

from dataclasses import dataclass

from sd2c_core.base.arrays import Array

INPUT_LENGTH = 10.0
GUIDANCE_SHARPNESS = 10.0


@dataclass(frozen=True)
class Problem:
    """The input rows are the documents, then the masked documents, then each cluster's seeds."""

    targets: Array
    """What the decoder must give back, one row per document."""
    masked_of: Array
    """The document that each masked row stands for."""
    seeded: int
    """The number of seed rows. They belong to the first centres."""
    centres: int
    dense: Array | None = None
    """Fixed input vectors."""
    bag_words: Array | None = None
    """Rows of indexes into `words`, padded to one width."""
    bag_weights: Array | None = None
    words: Array | None = None
    """Where the trained word vectors start."""
    guide: Array | None = None
    """Each document's wanted share in each centre."""
    stressed: Array | None = None
    """Documents that are shown to the network in every batch: the user's corrections."""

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

    @property
    def uses_seeds(self) -> bool:
        return bool(self.clustering or self.doc or self.rep or self.guidance)


@dataclass(frozen=True)
class Trained:
    layers: list[tuple[Array, Array]]
    """The encoder's weights (inputs by outputs) and biases."""
    centres: Array
    words: Array | None
    losses: list[dict[str, float]]
    device: str
