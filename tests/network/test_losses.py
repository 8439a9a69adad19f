"""Each value here was worked out by hand."""

import math

import pytest
import torch

from sd2c_core.network import losses

T = torch.tensor


def test_squared_error_sums_over_dimensions_and_averages_over_the_batch():
    assert losses.squared_error(T([[1.0, 2], [0, 0]]), T([[0.0, 0], [3, 4]])) == (5 + 25) / 2


def test_cosine_distance_which_is_also_doc_and_rep():
    found = losses.cosine_distance(T([[3.0, 4], [1, 0]]), T([[4.0, 3], [-2, 0]]))
    assert found.item() == pytest.approx((1 / 25 + 2) / 2)


def test_deep_kmeans_weighs_distances_by_their_softmax():
    similarity = losses.similarities(T([[2.0, 0]]), T([[3.0, 4], [0, 1]]))  # distances 0.4 and 1
    assert losses.deep_kmeans(similarity, math.log(3) / 0.6).item() == pytest.approx(
        0.75 * 0.4 + 0.25
    )
    assert losses.deep_kmeans(similarity, 1000).item() == pytest.approx(0.4)


def test_the_gradient_of_deep_kmeans_flows_through_the_softmax():
    similarity = T([[0.6, 0.0]], requires_grad=True)
    losses.deep_kmeans(similarity, alpha := math.log(3) / 0.6).backward()
    through_softmax = alpha * 0.75 * 0.25 * 0.6
    assert similarity.grad[0].tolist() == pytest.approx(
        [-0.75 - through_softmax, -0.25 + through_softmax]
    )


def test_guidance_is_a_cross_entropy():
    found = losses.guidance(T([[math.log(3) / 10, 0.0]]), T([[0.5, 0.5]]), 10)
    assert found.item() == pytest.approx(-0.5 * math.log(0.75) - 0.5 * math.log(0.25))
