"""Rotates each layer's gradient onto its principal axes, so that Adam needs fewer rounds.

A network's inputs rise and fall together, so its weights are poor coordinates for Adam, which
scales each coordinate alone. SOAP (Vyas and others, 2024) therefore rotates each layer's gradient G
onto the eigenvectors of the sums of G G' and G' G, lets Adam work there, and rotates the step back.
The eigenvectors are found by the power method, without a BLAS, so every processor gives the same
bits.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.strategies.networks.arithmetic import add_products

ITERATIONS = 4  # The power method starts from the last axes, so it needs few.
RIDGE = 1e-7  # Adding this to the diagonal keeps an axis even for an input that never varied.


class Axes:
    """A pair of rotations for each layer: one of its inputs and one of its units.

    `layers` returns views of the matrices within an array of weights. Other weights are not
    rotated. `stored` is what `stored()` once returned; without it, nothing is rotated at first.
    """

    def __init__(
        self, layers: Callable[[Floats], list[Floats]], weights: Floats, stored: Sequence[Any] = ()
    ) -> None:
        self.layers = layers
        fresh = [[np.eye(size) for size in layer.shape] for layer in layers(weights)]
        # Each row of a rotation is an axis.
        self.pairs = _each(partial(np.array, dtype=weights.dtype), stored or fresh)
        # These are the running sums of G G' and G' G for each layer.
        self.spreads = _each(np.zeros_like, self.pairs)

    def stored(self) -> list[Any]:
        """Return the axes as plain lists."""
        return _each(np.ndarray.tolist, self.pairs)

    def rotate(self, gradient: Floats) -> Floats:
        """Return a gradient along these axes, and note its spread for the next `update`."""
        for layer, (inputs, units) in zip(self.layers(gradient), self.spreads, strict=True):
            inputs += _product(layer, layer.T)
            units += _product(layer.T, layer)
        return self._rotated(self.pairs, gradient)

    def rotate_back(self, step: Floats) -> Floats:
        """Return a step along these axes as a change of the weights."""
        return self._rotated(_each(np.transpose, self.pairs), step)

    def update(self, mean: Floats, square: Floats) -> None:
        """Fit the axes to the gradients since the last update, and rotate Adam's means to match."""
        fitted = _each(_principal_axes, self.spreads, self.pairs)
        turns = _each(_product, fitted, _each(np.transpose, self.pairs))
        self.pairs, self.spreads = fitted, _each(np.zeros_like, fitted)
        mean[:] = self._rotated(turns, mean)
        square[:] = self._rotated(_each(np.square, turns), square)

    def _rotated(self, pairs: list[list[Floats]], numbers: Floats) -> Floats:
        """Return a copy of the numbers, with each layer's matrix multiplied by its pair."""
        numbers = numbers.copy()
        for layer, (inputs, units) in zip(self.layers(numbers), pairs, strict=True):
            layer[:] = _product(_product(inputs, layer), units.T)
        return numbers


def _each(function: Callable[..., Any], *lists: Any) -> list[Any]:
    """Apply a function to each side of each layer's pair. Like `map`, it takes several lists."""
    return [list(map(function, *pairs)) for pairs in zip(*lists, strict=True)]


def _principal_axes(spread: Floats, start: Floats) -> Floats:
    """Move the axes `start` toward the eigenvectors of a symmetric matrix."""
    exact, axes = spread.astype(float), start.astype(float)
    exact += np.eye(len(exact)) * (RIDGE * exact.diagonal().max() or 1)
    for _ in range(ITERATIONS):
        axes = _product(axes, exact)
        for place, axis in enumerate(axes):  # This is the Gram-Schmidt process.
            axis /= np.sqrt(np.square(axis).sum())
            axes[place + 1 :] -= (axes[place + 1 :] * axis).sum(axis=1, keepdims=True) * axis
    return axes.astype(start.dtype)


def _product(left: Floats, right: Floats) -> Floats:
    """Return `left @ right`, with its sums taken in a fixed order."""
    total = np.zeros((len(left), right.shape[1]), left.dtype)
    add_products(total, np.ascontiguousarray(left), right.ravel())
    return total
