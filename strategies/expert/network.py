"""Two hidden layers of rectified units, on a row of inputs for each option, and the gradient.

The weights are flat: the output's, the second layer's biases and weights, and last the first
layer's, whose number of inputs follows from the length. One input is always 1.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.jit import allocating_kernel
from unolab.strategies.networks.matrices import add_product

FIRST, SECOND = 96, 32
BIASES, MIDDLE, BOTTOM = SECOND, 2 * SECOND, 2 * SECOND + FIRST * SECOND  # where each part starts
NEGLIGIBLE = 2e-4


class Units(NamedTuple):
    """A row for each option."""

    first: Any
    second: Any
    output: Any


def size_for(inputs: int) -> int:
    return BOTTOM + inputs * FIRST


@register_jitable  # type: ignore[untyped-decorator]
def layers_of(weights: Floats) -> tuple[Floats, Floats]:
    """Views, with a row for each input."""
    return weights[BOTTOM:].reshape(-1, FIRST), weights[MIDDLE:BOTTOM].reshape(FIRST, SECOND)


def random_weights(inputs: int, random: np.random.Generator) -> Floats:
    parts = (0.04, SECOND), (0, SECOND), (0.12, FIRST * SECOND), (0.1, inputs * FIRST)
    return np.concatenate([random.normal(0, spread, size) for spread, size in parts])


@allocating_kernel
def new_units(rows: int) -> Units:
    first, second = np.empty((rows, FIRST), np.float32), np.empty((rows, SECOND), np.float32)
    return Units(first, second, np.empty(rows))


@allocating_kernel
def forward(weights: Any, inputs: Any, units: Units, start: int, stop: int) -> None:
    """Work out these rows of `units`."""
    first, second = units.first[start:stop], units.second[start:stop]
    bottom, middle = layers_of(weights)
    for row in range(stop - start):
        for unit in range(FIRST):
            first[row, unit] = 0
        for unit in range(SECOND):
            second[row, unit] = weights[BIASES + unit]
    add_product(first, inputs[start:stop], bottom)
    for row in range(stop - start):
        for unit in range(FIRST):
            first[row, unit] = first[row, unit] if first[row, unit] > 0 else 0
    add_product(second, first, middle)
    for row in range(stop - start):
        total = 0.0
        for unit in range(SECOND):
            total += max(second[row, unit], np.float32(0)) * weights[unit]
        units.output[start + row] = total


@allocating_kernel
def backward(weights: Any, inputs: Any, units: Units, pushes: Floats, total: Any) -> None:
    """Add to `total` the gradient of each row's output, times its push."""
    (bottom, middle), (of_bottom, of_middle) = layers_of(weights), layers_of(total)
    rows, width = 0, len(bottom)
    fed, ran = np.empty((len(pushes), width), inputs.dtype), new_units(len(pushes))
    below = np.zeros((len(pushes), FIRST), weights.dtype)
    for row in range(len(pushes)):
        push = np.float32(pushes[row])
        if abs(push) > NEGLIGIBLE:
            for place in range(width):
                fed[rows, place] = inputs[row, place]
            for unit in range(FIRST):
                ran.first[rows, unit] = units.first[row, unit]
            for unit in range(SECOND):
                live = push if units.second[row, unit] > 0 else np.float32(0)
                ran.second[rows, unit] = live * weights[unit]
                total[unit] += live * units.second[row, unit]
                total[BIASES + unit] += live * weights[unit]
            rows += 1
    above, below, turned = ran.second[:rows], below[:rows], np.empty((SECOND, FIRST), weights.dtype)
    for unit in range(FIRST):
        for other in range(SECOND):
            turned[other, unit] = middle[unit, other]
    add_product(of_middle, ran.first[:rows].T, above)
    add_product(below, above, turned)
    for row in range(rows):
        for unit in range(FIRST):
            below[row, unit] = below[row, unit] if ran.first[row, unit] > 0 else 0
    add_product(of_bottom, fed[:rows].T, below)
