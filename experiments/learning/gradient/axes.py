"""The principal axes of each layer's gradient, along which Adam learns from fewer rounds.

A network's inputs rise and fall together, so its weights are poor coordinates to scale one by one.
The method is SOAP (Vyas and others, 2024), without BLAS, so every processor gives the same bits.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.strategies.networks.matrices import add_product

ITERATIONS = 4  # of the power method, from the axes before
RIDGE = 1e-7  # keeps an axis for an input that never varied


class Axes:
    """`layers` gives the matrices within an array of weights. The rest keep their own axes."""

    def __init__(
        self, layers: Callable[[Floats], list[Floats]], weights: Floats, stored: Sequence[Any] = ()
    ) -> None:
        self.layers = layers
        fresh = [[np.eye(size) for size in layer.shape] for layer in layers(weights)]
        # For each layer, its inputs' and its units'. A row is an axis.
        self.pairs = [[np.array(side, weights.dtype) for side in pair] for pair in stored or fresh]
        self.spreads = [[np.zeros_like(side) for side in pair] for pair in self.pairs]

    def stored(self) -> list[Any]:
        return [[side.tolist() for side in pair] for pair in self.pairs]

    def along(self, gradient: Floats) -> Floats:
        """A gradient in these coordinates. It is noted for the next `turn`."""
        for layer, (inputs, units) in zip(self.layers(gradient), self.spreads, strict=True):
            inputs += _product(layer, layer.T)
            units += _product(layer.T, layer)
        return self._through(self.pairs, gradient)

    def back(self, step: Floats) -> Floats:
        return self._through([[side.T for side in pair] for pair in self.pairs], step)

    def turn(self, mean: Floats, square: Floats) -> None:
        """Follow the gradients since the last turn, and carry Adam's two averages along."""
        turns = []
        for pair, spreads in zip(self.pairs, self.spreads, strict=True):
            turned = [_principal(*side) for side in zip(spreads, pair, strict=True)]
            turns.append([_product(new, old.T) for new, old in zip(turned, pair, strict=True)])
            pair[:], spreads[:] = turned, map(np.zeros_like, turned)
        mean[:] = self._through(turns, mean)
        square[:] = self._through([[side**2 for side in pair] for pair in turns], square)

    def _through(self, pairs: list[list[Floats]], numbers: Floats) -> Floats:
        numbers = numbers.copy()
        for layer, (inputs, units) in zip(self.layers(numbers), pairs, strict=True):
            layer[:] = _product(_product(inputs, layer), units.T)
        return numbers


def _principal(spread: Floats, start: Floats) -> Floats:
    exact, axes = spread.astype(float), start.astype(float)
    exact += np.eye(len(exact)) * (RIDGE * exact.diagonal().max() or 1)
    for _ in range(ITERATIONS):
        axes = _product(axes, exact)
        for place, axis in enumerate(axes):  # Gram and Schmidt
            axis /= np.sqrt(np.square(axis).sum())
            axes[place + 1 :] -= (axes[place + 1 :] * axis).sum(axis=1, keepdims=True) * axis
    return axes.astype(start.dtype)


def _product(left: Floats, right: Floats) -> Floats:
    total = np.zeros((len(left), right.shape[1]), left.dtype)
    add_product(total, np.ascontiguousarray(left), np.ascontiguousarray(right))
    return total
