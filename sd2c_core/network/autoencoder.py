"""This module defines the torch network: an encoder, a decoder and the clusters' centres.

The encoder turns a document's input vector into its *code*, or embedding, of CODE_SIZE numbers. The
centres are trained points among the codes, and a document scores by its cosine to each. The default
(guided) method also trains a table of word vectors, whose weighted mean is part of the input.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from sd2c_core.network.live_units import apply_live_layers
from sd2c_core.network.problem import CODE_SIZE, Problem
from sd2c_core.network.word_bags import sum_word_vectors


class Autoencoder(nn.Module):
    """An Autoencoder holds every trained parameter; the training loop computes the losses.

    The encoder and the decoder are stacks of linear layers, with a ReLU after each but the last.
    The decoder has the encoder's hidden sizes in reverse. The centres are zeros until the trainer
    places them.
    """

    def __init__(self, problem: Problem, hidden_sizes: Sequence[int], random_state: int) -> None:
        super().__init__()
        rng = torch.Generator().manual_seed(random_state)
        encoder_sizes = [problem.input_size, *hidden_sizes, CODE_SIZE]
        decoder_sizes = [CODE_SIZE, *reversed(hidden_sizes), problem.targets.shape[1]]
        self.encoder = _build_layers(encoder_sizes, rng, random_biases=problem.random_biases)
        self.decoder = _build_layers(decoder_sizes, rng, random_biases=problem.random_biases)
        self.centres = nn.Parameter(torch.zeros(problem.n_centres, CODE_SIZE))
        self.word_vectors = (
            None
            if problem.word_vectors is None
            else nn.Parameter(torch.tensor(problem.word_vectors))
        )
        self.scales = problem.scales
        self.mixed_precision = False
        """If the trainer sets this, the middle layers compute in bfloat16."""

    @property
    def skips_redundant_work(self) -> bool:
        """Return whether to leave out the units that are all zero, and repeated input rows.

        Doing so makes the tensors' shapes change from step to step. That pays only on a CPU, in
        float32, and with several hidden layers, as in the paper's wide network.
        """
        return len(self.encoder) > 2 and self.centres.is_cpu and not self.mixed_precision

    def average_word_vectors(self, word_indices: Tensor, word_weights: Tensor) -> Tensor:
        """Return each row's weighted mean word vector, scaled to the length `scales.word_input`.

        Both arguments are (rows, words in a row), and the result is (rows, dimensions).
        """
        assert self.word_vectors is not None
        sums = sum_word_vectors(self.word_vectors, word_indices, word_weights)
        return self.scales.word_input * functional.normalize(sums)

    def encode(self, inputs: Tensor) -> Tensor:
        """Return the (rows, CODE_SIZE) codes of (rows, input size) inputs."""
        return self._apply_layers(self.encoder, inputs)

    def decode(self, codes: Tensor) -> Tensor:
        """Return the (rows, target size) reconstructions of (rows, CODE_SIZE) codes."""
        return self._apply_layers(self.decoder, codes)

    def _apply_layers(self, layers: nn.ModuleList, values: Tensor) -> Tensor:
        """Run the layers in order, with a ReLU after each but the last."""
        if self.skips_redundant_work:
            return apply_live_layers(list(layers), values)
        # The first and last layers always stay in float32, so both layers next to the code do.
        # There the gradients of the seed losses, weighted 1e-5, are added to that of the
        # reconstruction, and bfloat16 would round them away.
        first, *later = layers
        values = first(values)
        with torch.autocast(values.device.type, torch.bfloat16, enabled=self.mixed_precision):
            for layer in later[:-1]:
                values = layer(values.relu())
        return later[-1](values.relu().float()) if later else values


def _build_layers(sizes: Sequence[int], rng: torch.Generator, random_biases: bool) -> nn.ModuleList:
    """Build a linear layer between each two neighbouring sizes, with Xavier's initialisation."""
    # nn.Linear draws from torch's global generator, whose state belongs to the caller.
    with torch.random.fork_rng(devices=[]):
        layers = [nn.Linear(n_inputs, n_outputs) for n_inputs, n_outputs in pairwise(sizes)]
    for layer in layers:
        nn.init.xavier_uniform_(layer.weight, generator=rng)
        if random_biases:
            # This is Xavier's limit for a vector, whose fan-in and fan-out are both its length.
            limit = math.sqrt(3 / layer.out_features)
            nn.init.uniform_(layer.bias, -limit, limit, generator=rng)
        else:
            nn.init.zeros_(layer.bias)
    return nn.ModuleList(layers)
