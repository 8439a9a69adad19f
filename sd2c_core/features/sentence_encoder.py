"""Turn texts into vectors with a pretrained sentence-transformers model.

The model is named as on the Hugging Face hub, or by its folder. It is slow to load, so it is
loaded only when something is first encoded. A *piece* is a token of the model's own tokenizer.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from hashlib import blake2b, file_digest
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from sd2c_core.base.arrays import Array, normalise_rows
from sd2c_core.base.errors import SD2CError, explain_errors
from sd2c_core.base.forks import make_fork_safe_lock
from sd2c_core.base.paths import expand_home
from sd2c_core.base.progress import ProgressCallback, ignore_progress
from sd2c_core.features.downloads import download_model, find_downloaded_model
from sd2c_core.features.encoders import Knowledge
from sd2c_core.features.hub_models import ENGLISH_MODEL, LARGER_MODEL, MULTILINGUAL_MODEL
from sd2c_core.text import TextBatch

MAX_PIECES = 128
"""Only the opening of a text is encoded. The features that count words still read all of it."""
_MAX_CHARACTERS_PER_PIECE = 12
_PIECES_PER_BATCH = 2048
_encoding_lock = make_fork_safe_lock()
"""The app serves each browser tab from a thread, and a tokenizer serves one thread at a time."""


@dataclass(frozen=True)
class ModelCost:
    """A ModelCost says what one of the models that the app offers takes to download and to run."""

    megabytes: int
    operations_per_piece: float
    """The arithmetic operations that encoding takes, from which its time is estimated."""


MODEL_COSTS = {
    ENGLISH_MODEL: ModelCost(megabytes=92, operations_per_piece=3e7),
    LARGER_MODEL: ModelCost(megabytes=439, operations_per_piece=2e8),
    MULTILINGUAL_MODEL: ModelCost(megabytes=485, operations_per_piece=6e7),
}


def list_sentence_models(language: str) -> list[str]:
    """Return the models that the app offers for a language code, the quickest first."""
    return [ENGLISH_MODEL, LARGER_MODEL] if language == "en" else [MULTILINGUAL_MODEL]


def is_model_on_disk(name: str) -> bool:
    """Return whether `SentenceEncoder.from_name` would need no download for this name."""
    return expand_home(name).is_dir() or find_downloaded_model(name) is not None


@dataclass(frozen=True)
class SentenceEncoder:
    """A SentenceEncoder names an exact pretrained model, and encodes texts with it.

    A saved SD2C model stores these fields by name, except `device`, and not the weights.
    """

    name: str
    """The model's name on the hub, or the absolute path of its folder."""
    revision: str
    """The hub's commit, or a hash of a folder's weights.

    It is blank in a model that was saved in format 1, which accepts any revision.
    """
    precision: str
    max_pieces: int = MAX_PIECES
    max_characters: int = _MAX_CHARACTERS_PER_PIECE * MAX_PIECES
    """A text is cut to this length first, which spares splitting all of it into pieces."""
    device: str = "auto"
    knowledge: ClassVar[Knowledge] = "sentences"

    @classmethod
    def from_name(
        cls, name: str, device: str, precision: str, on_progress: ProgressCallback
    ) -> "SentenceEncoder":
        """Download the model if that is needed, and settle its revision and its precision."""
        if (path := expand_home(name)).is_dir():
            name, revision = str(path.resolve()), _hash_weights(path)
        else:
            # The hub names a downloaded model's folder after its commit.
            revision = download_model(name, revision="", on_progress=on_progress).name

        from sd2c_core.base.devices import choose_device, should_use_bfloat16

        is_bfloat16 = should_use_bfloat16(precision, choose_device(device))
        return cls(name, revision, "bfloat16" if is_bfloat16 else "float32", device=device)

    def encode(self, texts: Sequence[str]) -> Array:
        """Return the (texts, dimensions) vectors of the texts, at length 1."""
        from sd2c_core.base.devices import choose_device, explain_device_failure

        openings = [text[: self.max_characters] for text in texts]
        with _encoding_lock, explain_device_failure(choose_device(self.device)):
            model = _load_model(self)
            if _is_static(model):
                vectors = model.encode(openings, convert_to_tensor=True).float().cpu().numpy()
            else:
                vectors = self._encode_by_length(model, openings)
        return normalise_rows(vectors)

    def encode_batch(self, batch: TextBatch) -> Array:
        """Encode the batch's texts, without their markup, quoted replies and signatures."""
        return self.encode(batch.clean_texts())

    def count_words(self, texts: Sequence[str]) -> None:
        """Return None, since this encoder takes no plain mean of word vectors."""
        return

    def serialise(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """Return the JSON that a saved model keeps of this encoder, and no arrays."""
        config = {name: value for name, value in asdict(self).items() if name != "device"}
        return {"kind": "sentences", **config}, {}

    def _encode_by_length(self, model: Any, texts: list[str]) -> Array:
        """Encode the texts in batches that each hold texts of one number of pieces.

        Such batches need no padding, so a text's vector does not depend on the texts beside it.
        """
        pieces = model.tokenizer(texts, truncation=True, max_length=self.max_pieces)["input_ids"]
        lengths = np.array([len(piece_ids) for piece_ids in pieces])
        vector_of_text: dict[int, Array] = {}
        for length in np.unique(lengths):
            indices = np.flatnonzero(lengths == length).tolist()
            vectors = model.encode(
                [texts[index] for index in indices],
                batch_size=max(1, _PIECES_PER_BATCH // int(length)),
                convert_to_tensor=True,
            )
            vector_of_text.update(zip(indices, vectors.float().cpu().numpy(), strict=True))
        return np.stack([vector_of_text[index] for index in range(len(texts))])


@lru_cache(maxsize=1)
def _load_model(encoder: SentenceEncoder) -> Any:
    """Load the encoder's `SentenceTransformer` onto its device, and keep the latest in memory."""
    folder = _find_model_folder(encoder)

    import torch
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    from sd2c_core.base.devices import choose_device, should_use_bfloat16

    logging.disable_progress_bar()
    device = choose_device(encoder.device)
    with explain_errors(
        f'The encoder "{encoder.name}" could not be loaded. Check its name, or give its folder'
    ):
        model = SentenceTransformer(
            str(folder),
            device="cpu",  # So a GPU's failure is not blamed on the name.
            trust_remote_code=False,
            local_files_only=True,
            model_kwargs={"use_safetensors": True},
        )
    model = model.to(device)
    if _is_static(model):
        return model
    model.max_seq_length = min(model.max_seq_length or encoder.max_pieces, encoder.max_pieces)
    return model.to(torch.bfloat16) if should_use_bfloat16(encoder.precision, device) else model


def _find_model_folder(encoder: SentenceEncoder) -> Path:
    """Return the folder that has the encoder's very revision, downloading it if that is needed."""
    folder = Path(encoder.name)
    if not folder.is_absolute():
        return download_model(encoder.name, encoder.revision, ignore_progress)
    if not folder.is_dir():
        raise SD2CError(f'The encoder\'s folder "{encoder.name}" is not there.')
    if encoder.revision not in ("", _hash_weights(folder)):
        raise SD2CError(
            f'The encoder in "{encoder.name}" has changed since this model was trained. '
            "Put the earlier one back, or train again."
        )
    return folder


def _is_static(model: Any) -> bool:
    """Return whether the model is only a table of vectors, with no padding or limit on length."""
    # Such a model has a bare tokenizer, which cannot be called as a transformer's can.
    return not callable(model.tokenizer)


def _hash_weights(folder: Path) -> str:
    digest = blake2b(digest_size=8)
    for path in sorted(folder.rglob("*.safetensors")):
        with path.open("rb") as file:
            digest.update(file_digest(file, "blake2b").digest())
    return digest.hexdigest()
