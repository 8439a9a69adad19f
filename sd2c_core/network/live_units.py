"""Layers that skip the units which are zero for a whole batch. The sums are the same.

In the paper's network about half of the wide layers' units die early, and never return.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def through_live_units(layers: Sequence[Any], values: Tensor) -> Tensor:
    """Linear layers, with a ReLU after each but the last."""
    *hidden, last = layers
    live = torch.arange(values.shape[1])
    for layer in hidden:
        values, live = _LiveLayer.apply(values, live, layer.weight, layer.bias)
    return functional.linear(values, last.weight.index_select(1, live), last.bias)


class _LiveLayer(torch.autograd.Function):
    """Takes and gives the columns of the live units, with their positions."""

    @staticmethod
    def forward(
        context: Any, inputs: Tensor, live_before: Tensor, weight: Tensor, bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        used = _columns(weight, live_before)
        outputs = functional.linear(inputs, used, bias).relu_()
        live = outputs.sum(dim=0).nonzero()[:, 0]
        outputs = _columns(outputs, live)
        context.save_for_backward(inputs, live_before, used, outputs, live)
        context.shape = weight.shape
        context.mark_non_differentiable(live)
        return outputs, live

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        inputs, live_before, used, outputs, live = context.saved_tensors
        units, width = context.shape
        gradient = gradients[0] * outputs.sign()
        rows = inputs.new_zeros(len(live), width)
        rows.scatter_(1, live_before.expand(len(live), -1), gradient.T @ inputs)
        return (
            gradient @ used.index_select(0, live) if context.needs_input_grad[0] else None,
            None,
            inputs.new_zeros(units, width).index_copy_(0, live, rows),
            inputs.new_zeros(units).index_copy_(0, live, gradient.sum(dim=0)),
        )


def _columns(matrix: Tensor, some: Tensor) -> Tensor:
    return matrix if len(some) == matrix.shape[1] else matrix.index_select(1, some)
