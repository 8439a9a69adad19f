"""Check the quick gradient of a bag's sum against torch's own."""

import pytest
import torch

from sd2c_core.network.word_bags import sum_bags, sum_word_vectors


@pytest.mark.parametrize("used_share", [0, 0.5, 1])
def test_the_sums_and_their_gradient_are_torchs(used_share):
    rng = torch.Generator().manual_seed(0)
    vectors = torch.randn(12, 5, generator=rng, requires_grad=True)
    # Words repeat within a bag and between bags, and the first and the last are in none.
    indices = torch.randint(1, 11, (9, 6), generator=rng, dtype=torch.int32)
    weights = torch.rand(9, 6, generator=rng) * (torch.rand(9, 6, generator=rng) < used_share)
    factors = torch.randn(9, 5, generator=rng)

    def compute(add_up):
        sums = add_up(vectors, indices, weights)
        return sums, torch.autograd.grad((sums * factors).sum(), vectors)

    torch.testing.assert_close(compute(sum_word_vectors), compute(sum_bags))
