"""Sum the weighted vectors of bags of words, with a quick gradient on a CPU.

In training, most slots of a bag have the weight 0, because they are padding or dropped out. Torch's
own backward pass sorts them all and adds their gradients one at a time. Here only the others are
sorted, and one forward pass over the transposed bags then gives the whole gradient.
`benchmarks/libraries.py` compares the two.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def sum_word_vectors(word_vectors: Tensor, word_indices: Tensor, word_weights: Tensor) -> Tensor:
    """Return the (rows, dimensions) weighted sum of each row's word vectors.

    The indices and the weights are (rows, words in a row). Only the vectors get a gradient.
    """
    # A GPU would have to wait for the host to learn how many slots are in use.
    add_up = _BagSum.apply if word_vectors.is_cpu else sum_bags
    return add_up(word_vectors, word_indices, word_weights)


def sum_bags(word_vectors: Tensor, word_indices: Tensor, word_weights: Tensor) -> Tensor:
    """Return the same sums as `sum_word_vectors`, with torch's own backward pass."""
    return functional.embedding_bag(
        word_indices, word_vectors, per_sample_weights=word_weights, mode="sum"
    )


class _BagSum(torch.autograd.Function):
    """This weighted sum leaves the slots of weight 0 out of its backward pass."""

    @staticmethod
    def forward(
        context: Any, word_vectors: Tensor, word_indices: Tensor, word_weights: Tensor
    ) -> Tensor:
        """Return each row's weighted sum."""
        context.save_for_backward(word_indices, word_weights)
        context.n_words = len(word_vectors)
        return sum_bags(word_vectors, word_indices, word_weights)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        """Return, for each word, the weighted sum of the gradients of the rows that hold it."""
        word_indices, word_weights = context.saved_tensors
        used_slots = word_weights.flatten().nonzero()[:, 0]
        words, order = word_indices.take(used_slots).sort(stable=True)
        slots = used_slots.take(order)
        rows_per_word = torch.bincount(words, minlength=context.n_words)
        word_gradients = functional.embedding_bag(
            slots // word_weights.shape[1],
            gradients[0].contiguous(),
            offsets=rows_per_word.cumsum(0) - rows_per_word,
            per_sample_weights=word_weights.take(slots),
            mode="sum",
        )
        return word_gradients, None, None
