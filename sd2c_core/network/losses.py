"""The terms of the objective, each a mean over its batch."""

import torch
from torch import Tensor
from torch.nn.functional import normalize


def cosine_distance(first: Tensor, second: Tensor) -> Tensor:
    """The Doc constraint on (documents, masked documents); Rep on (centres, seeds)."""
    return 1 - (normalize(first) * normalize(second)).sum(dim=1).mean()


def squared_error(first: Tensor, second: Tensor) -> Tensor:
    return (first - second).square().sum(dim=1).mean()


def similarities(codes: Tensor, centres: Tensor) -> Tensor:
    return normalize(codes) @ normalize(centres).T


def deep_kmeans(similarity: Tensor, alpha: float) -> Tensor:
    distance = 1 - similarity
    return (distance * _softmax(-alpha * distance)).sum(dim=1).mean()


def guidance(similarity: Tensor, soft_labels: Tensor, scale: float) -> Tensor:
    """Distillation: the cross-entropy against soft labels. Both are (batch, centres)."""
    return -(soft_labels * torch.log_softmax(scale * similarity, dim=1)).sum(dim=1).mean()


def _softmax(scores: Tensor) -> Tensor:
    # With alpha at 1000, unclamped tails are denormal numbers, on which CPUs crawl.
    return torch.softmax((scores - scores.detach().amax(dim=1, keepdim=True)).clamp(min=-40), dim=1)
