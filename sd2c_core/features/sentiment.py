"""Classify the tone of texts as positive, negative or neutral.

A pretrained English sentiment model reads each text. Its own verdict is of little use alone: it has
no neutral class, and is sure that many plain facts are negative. So its verdict and its hidden
states are only the *signals* of a logistic regression with three classes, whose weights
`benchmarks/fit_tone.py` fits and writes into this package. The model is downloaded on first use. A
*piece* is a token of its own tokenizer.
"""

import json
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import resources
from typing import Any

import numpy as np

from sd2c_core.base.arrays import Array
from sd2c_core.base.errors import explain_errors
from sd2c_core.base.progress import ProgressCallback
from sd2c_core.features.downloads import download_model
from sd2c_core.features.hub_models import TONE_MODEL

TONE_MEGABYTES = 268
TONE_CLASSES = ("positive", "negative", "neutral")
WEIGHTS_FILE = "tone_weights.json"
_MAX_PIECES = 96
_MAX_CHARACTERS = 12 * _MAX_PIECES
"""A text is cut to this length first, which spares splitting all of it into pieces."""
_BATCH_SIZE = 32
_NEGATIVE_LOGIT, _POSITIVE_LOGIT = 0, 1
_LAYERS = (4, 6)
"""The last layer is given over to the verdict. An earlier one helps to tell a plain fact."""


def predict_tones(texts: Sequence[str], device: str, on_progress: ProgressCallback) -> Array:
    """Return the index in `TONE_CLASSES` of each text's tone, judged by its opening."""
    from sd2c_core.base.devices import choose_device, explain_device_failure

    with explain_device_failure(choose_device(device)):
        signals = compute_tone_signals(texts, device, on_progress)
    weights = load_tone_weights()
    scores = signals @ weights[:-1] + weights[-1]
    return scores.argmax(axis=1)


@cache
def load_tone_weights() -> Array:
    """Read the shipped (signals + 1, classes) weights, whose last row holds the intercepts."""
    content = resources.files(__package__).joinpath(WEIGHTS_FILE).read_text("utf-8")
    weights_by_class = json.loads(content)
    return np.column_stack([weights_by_class[name] for name in TONE_CLASSES])


def compute_tone_signals(texts: Sequence[str], device: str, on_progress: ProgressCallback) -> Array:
    """Return the (texts, signals) inputs of the regression.

    They are the model's log-odds of a positive tone, the size of those, and the mean hidden state
    of each of two layers. `on_progress` hears only of the model's download.
    """
    import torch

    folder = download_model(TONE_MODEL, revision="", on_progress=on_progress)
    tokenizer, model = _load_model(str(folder), device)
    openings = [text[:_MAX_CHARACTERS] for text in texts]
    pieces = tokenizer(openings, truncation=True, max_length=_MAX_PIECES)["input_ids"]
    lengths = np.array([len(piece_ids) for piece_ids in pieces])
    signals = np.zeros((len(texts), 2 + len(_LAYERS) * model.config.dim), np.float32)
    # Batches of one length need no padding, so a text's tone does not depend on the other texts.
    for length in np.unique(lengths):
        indices = np.flatnonzero(lengths == length)
        for batch in np.array_split(indices, math.ceil(len(indices) / _BATCH_SIZE)):
            with torch.inference_mode():
                inputs = torch.tensor([pieces[index] for index in batch], device=model.device)
                output = model(inputs, output_hidden_states=True)
            log_odds = output.logits[:, [_POSITIVE_LOGIT]] - output.logits[:, [_NEGATIVE_LOGIT]]
            states = [output.hidden_states[layer].mean(dim=1) for layer in _LAYERS]
            signals[batch] = torch.hstack([log_odds, log_odds.abs(), *states]).cpu().numpy()
    return signals


@lru_cache(maxsize=1)
def _load_model(folder: str, device: str) -> tuple[Any, Any]:
    """Return the tokenizer, and the classifier on the named device."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer
    from transformers.utils import logging

    from sd2c_core.base.devices import choose_device

    logging.disable_progress_bar()
    with explain_errors(f'The tone model in "{folder}" could not be loaded'):
        model = AutoModelForSequenceClassification.from_pretrained(folder, use_safetensors=True)
        tokenizer = AutoTokenizer.from_pretrained(folder)
    return tokenizer, model.to(choose_device(device)).eval()
