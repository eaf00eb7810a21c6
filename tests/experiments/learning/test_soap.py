"""The principal axes that Adam steps along, against numpy's linear algebra."""

import json

import numpy as np
import pytest

from unolab.experiments.learning.soap import Axes

random = np.random.default_rng(0)
SIZE, APART = 32 * 64, 5
INPUTS, UNITS = (np.linalg.qr(random.normal(size=(size, size)))[0] for size in (32, 64))


def layers(weights):
    return [weights[APART:].reshape(32, 64)]


def gradient():
    """Its spread falls by half from each true axis to the next."""
    layer = random.normal(size=(32, 64)) * np.outer(0.5 ** np.arange(32), 0.5 ** np.arange(64))
    return np.append(np.ones(APART), INPUTS.T @ layer @ UNITS).astype(np.float32)


@pytest.fixture
def turned():
    axes, gradients = Axes(layers, gradient()), [gradient() for _ in range(200)]
    mean = np.mean([axes.rotate(each) for each in gradients], axis=0)
    before, square = mean.copy(), np.ones_like(mean)
    axes.update(mean, square)
    return axes, gradients, before, mean, square


def test_the_axes_are_the_eigenvectors_of_the_gradients_spread(turned):
    axes, gradients, *_ = turned
    stacked = np.array([layers(each)[0] for each in gradients], float)
    for found, subscripts in zip(axes.pairs[0], ("nij,nkj->ik", "nji,njk->ik"), strict=True):
        leading = np.linalg.eigh(np.einsum(subscripts, stacked, stacked))[1].T[:-5:-1]
        assert np.abs(found[:6] @ leading.T).max(axis=0) == pytest.approx(1, abs=0.01)
        assert found @ found.T == pytest.approx(np.eye(len(found)), abs=1e-5)


def test_a_turn_changes_the_coordinates_of_the_averages_and_not_their_meaning(turned):
    axes, _, before, mean, square = turned
    assert mean != pytest.approx(before, abs=1e-4)
    assert axes.rotate_back(mean) == pytest.approx(before, abs=1e-6)
    assert square == pytest.approx(1, abs=1e-5)


def test_stored_axes_go_on_bit_for_bit(turned):
    axes, gradients, *_ = turned
    again = Axes(layers, gradients[0], json.loads(json.dumps(axes.stored())))
    assert again.rotate(gradients[0]).tolist() == axes.rotate(gradients[0]).tolist()


def test_a_layer_that_never_played_keeps_its_axes():
    nothing = np.zeros(APART + SIZE, np.float32)
    axes = Axes(layers, nothing)
    axes.update(nothing, nothing.copy())
    assert axes.rotate(step := gradient()).tolist() == step.tolist()
