"""The dense-layer kernel and the networks on it, against plain numpy."""

import math

import numpy as np
import pytest

from unolab.strategies.expert import features as expert
from unolab.strategies.learned import features as learned
from unolab.strategies.networks.arithmetic import add_products, tanh
from unolab.strategies.networks.network import NO_BIAS, backward, forward, prefer_first


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("inputs", "width"), [(7, 64), (64, 32), (231, 69), (130, 5), (160, 96)])
def test_skipping_zeros_gives_the_plain_sum_in_order_bit_for_bit(dtype, inputs, width):
    random = np.random.default_rng(0)
    sums, left, right = (
        random.normal(size=shape).astype(dtype)
        for shape in ((3, width), (3, inputs), (inputs, width))
    )
    left[random.random(left.shape) < 0.5] = 0
    plain = sums.copy()
    for inner in range(inputs):
        plain += left[:, inner, None] * right[inner]
    add_products(sums, left, right.ravel())
    assert sums.tolist() == plain.tolist()


def plainly(network, weights, signals):
    for inputs, outputs, start, bias in network.layers:
        sums = signals @ weights[start:][: inputs * outputs].reshape(inputs, outputs)
        signals = np.maximum(sums + (0 if bias == NO_BIAS else weights[bias:][:outputs]), 0)
    return signals @ weights[network.head :][:outputs]


@pytest.mark.parametrize(
    ("network", "size", "dtype"),
    [(learned.NETWORK, 2080, np.float64), (expert.NETWORK, 18_496, np.float32)],
    ids=["learned", "expert"],
)
def test_a_network_is_rectified_layers_and_backward_is_its_gradient(network, size, dtype):
    random, count = np.random.default_rng(0), network.layers[0].inputs
    weights = random.normal(0, 0.1, size).astype(dtype)
    width = count + sum(layer.outputs for layer in network.layers)
    units = random.normal(size=(3, width)).astype(dtype)
    exact, inputs = weights.astype(float), units[:, :count].copy()
    forward(network, weights, units, outputs := np.empty(3))
    assert outputs == pytest.approx(plainly(network, exact, inputs), abs=1e-5)

    gradient, nudge = np.zeros_like(weights), 1e-7 * random.normal(size=size)
    rows, pushes = np.array([2, 0]), np.array([2, 5, -1], dtype)
    backward(network, weights, units[rows], pushes[rows], gradient)
    changes = plainly(network, exact + nudge, inputs) - plainly(network, exact, inputs)
    assert gradient @ nudge == pytest.approx(pushes[rows] @ changes[rows], rel=1e-3)


@pytest.mark.parametrize("given", [[1, 3, 3, 2, 3], [0, 0], [-2, -2, 5, 5], [4]])
def test_the_first_of_the_highest_scores_becomes_the_only_highest(given):
    scores = np.array(given, float)
    prefer_first(scores)
    assert np.flatnonzero(scores == scores.max()).tolist() == [np.argmax(given)]
    assert scores == pytest.approx(given)


def test_tanh_is_exact_to_the_last_digits():
    for x in [*np.linspace(-25, 25, 501), 1e-300, -1e-9, 1e300]:
        assert tanh(x) == pytest.approx(math.tanh(x), rel=2e-15, abs=0)
