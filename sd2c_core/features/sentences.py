"""Pretrained sentence encoders, an optional extra."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from typing import Any, ClassVar

import numpy as np

from sd2c_core.base.arrays import Array, unit
from sd2c_core.base.errors import SD2CError, explained

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_PIECES = 128
"""Only a document's opening is encoded; the word evidence still reads all of it."""
_TOKENS_PER_BATCH = 2048


def sentence_encoders_installed() -> bool:
    return find_spec("sentence_transformers") is not None


@dataclass(frozen=True)
class SentenceEncoder:
    name: str
    device: str = "auto"
    precision: str = "auto"
    max_pieces: int = MAX_PIECES
    max_characters: int = 12 * MAX_PIECES
    """Spares splitting all of a long text into pieces."""
    pretrained: ClassVar[bool] = True

    def encode(self, texts: Sequence[str]) -> Array:
        model = _load(self.name, self.device, self.precision, self.max_pieces)
        openings = [text[: self.max_characters] for text in texts]
        pieces = model.tokenizer(openings, truncation=True, max_length=self.max_pieces)["input_ids"]
        lengths = np.array([len(ids) for ids in pieces])
        rows: dict[int, Array] = {}
        # Batches of one length need no padding, so a text's vector does not depend on its company.
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            batch = [openings[at] for at in alike]
            size = max(1, _TOKENS_PER_BATCH // int(length))
            vectors = model.encode(batch, batch_size=size, convert_to_tensor=True)
            rows.update(zip(alike.tolist(), vectors.float().cpu().numpy(), strict=True))
        return unit(np.stack([rows[at] for at in range(len(texts))]))

    def own_words(self, texts: Sequence[str]) -> None:
        return None

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        limits = {"max_pieces": self.max_pieces, "max_characters": self.max_characters}
        return {"kind": "sentences", "name": self.name, **limits}, {}


@lru_cache(maxsize=1)
def _load(name: str, device: str, precision: str, max_pieces: int) -> Any:
    if not sentence_encoders_installed():
        raise SD2CError(
            f'The encoder "{name}" is not lsa, word2vec, fasttext or a file, and pretrained '
            'encoders are not installed. In the SD2C folder, run: pip install ".[encoders]"'
        )
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    from sd2c_core.base.devices import choose_device, uses_bfloat16

    logging.disable_progress_bar()
    chosen = choose_device(device)
    with explained(f'The encoder "{name}" could not be loaded. Check its name, or give its folder'):
        model = SentenceTransformer(
            name,
            device=str(chosen),
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True},
        )
    model.max_seq_length = min(model.max_seq_length or max_pieces, max_pieces)
    return model.to(torch.bfloat16) if uses_bfloat16(precision, chosen) else model
