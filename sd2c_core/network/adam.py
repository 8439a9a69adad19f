"""Adam through torch's functional form. The class would spend seconds importing a compiler."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    def __init__(self, parameters: Sequence[Tensor]) -> None:
        self.parameters = list(parameters)
        self.means = [torch.zeros_like(parameter) for parameter in parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in parameters]
        self.steps = [parameter.new_zeros(()) for parameter in parameters]

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Apply the gradients, and clear them."""
        live = [at for at, parameter in enumerate(self.parameters) if parameter.grad is not None]
        if not live:
            return
        parameters, means, squares, steps = (
            [tensors[at] for at in live]
            for tensors in (self.parameters, self.means, self.squares, self.steps)
        )
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        adam(
            parameters,
            gradients,
            means,
            squares,
            [],
            steps,
            fused=True,
            lr=learning_rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=0.0,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )
        for parameter in parameters:
            parameter.grad = None

    def state(self) -> list[Tensor]:
        return [*self.means, *self.squares, *self.steps]
