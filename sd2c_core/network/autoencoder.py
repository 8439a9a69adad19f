"""The autoencoder, with its cluster centres and, in the guided form, its word vectors."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from sd2c_core.network.live_units import through_live_units
from sd2c_core.network.problem import CODE_SIZE, Problem


class Autoencoder(nn.Module):
    def __init__(self, problem: Problem, hidden: Sequence[int], seed: int) -> None:
        super().__init__()
        random = torch.Generator().manual_seed(seed)
        self.encoder = _layers(
            [problem.input_size, *hidden, CODE_SIZE], random, problem.random_biases
        )
        self.decoder = _layers(
            [CODE_SIZE, *reversed(hidden), problem.targets.shape[1]], random, problem.random_biases
        )
        self.centres = nn.Parameter(torch.zeros(problem.centres, CODE_SIZE))
        self.words = None if problem.words is None else nn.Parameter(torch.tensor(problem.words))
        self.scales = problem.scales
        self.mixed_precision = False

    @property
    def skips_work(self) -> bool:
        """That takes shapes which change, and so pays only for wide float32 layers on a CPU."""
        return len(self.encoder) > 2 and self.centres.is_cpu and not self.mixed_precision

    def mean_of_words(self, words: Tensor, weights: Tensor) -> Tensor:
        assert self.words is not None
        summed = functional.embedding_bag(words, self.words, per_sample_weights=weights, mode="sum")
        return self.scales.word_input * functional.normalize(summed)

    def encode(self, inputs: Tensor) -> Tensor:
        return self._through(self.encoder, inputs)

    def decode(self, codes: Tensor) -> Tensor:
        return self._through(self.decoder, codes)

    def _through(self, layers: nn.ModuleList, values: Tensor) -> Tensor:
        if self.skips_work:
            return through_live_units(list(layers), values)
        first, *inner = layers
        values = first(values)
        # The layers at the code stay in float32: there the seed terms, weighted 1e-5, are added
        # to the reconstruction's gradient, and bfloat16 would round them away.
        with torch.autocast(values.device.type, torch.bfloat16, enabled=self.mixed_precision):
            for layer in inner[:-1]:
                values = layer(values.relu())
        return inner[-1](values.relu().float()) if inner else values


def _layers(sizes: Sequence[int], random: torch.Generator, random_biases: bool) -> nn.ModuleList:
    with torch.random.fork_rng(devices=[]):  # leaves the caller's random numbers alone
        layers = [nn.Linear(into, out) for into, out in zip(sizes, sizes[1:], strict=False)]
    for layer in layers:
        nn.init.xavier_uniform_(layer.weight, generator=random)
        if random_biases:
            limit = math.sqrt(
                3 / layer.out_features
            )  # a vector's fan-in and fan-out are its length
            nn.init.uniform_(layer.bias, -limit, limit, generator=random)
        else:
            nn.init.zeros_(layer.bias)
    return nn.ModuleList(layers)
