"""Networks of dense layers: their outputs and their gradients.

The networks of `learned` and `expert` score each option apart, with rectified layers and one
output. Their weights are one flat array, and a `Network` says where each layer lies in it. They
work on a row of *units*, which holds the inputs and then the outputs of each layer in turn, so that
the gradient can be taken later. A `Policy` was trained elsewhere and has an output for each action.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.strategies.networks.arithmetic import add_product, add_products, tanh

NO_BIAS = -1


class Layer(NamedTuple):
    """A dense layer of rectified units."""

    inputs: int
    outputs: int
    start: int  # Where its matrix starts among the weights. It has a row for each input.
    bias: int = NO_BIAS  # Where its biases start. A first layer has an input of 1 in their place.


class Network(NamedTuple):
    """Some layers, and an output that is a weighted sum of the last one's units."""

    layers: tuple[Layer, ...]
    head: int  # Where the weights of that sum start.


@inline
def forward(network: Network, weights: Any, units: Any, outputs: Floats) -> None:
    """Fill in each row of `units` from the inputs at its start, and write its output.

    All rows go through one layer before the next, so that the processor can overlap them.
    """
    at = 0
    for layer in network.layers:
        start, at, biases = at, at + layer.inputs, weights[layer.bias :]
        for row in units:
            sums = row[at : at + layer.outputs]
            for unit in range(len(sums)):
                sums[unit] = 0 if layer.bias == NO_BIAS else biases[unit]
            add_product(sums, row[start:at], weights[layer.start :])
            for unit in range(len(sums)):
                sums[unit] = sums[unit] if sums[unit] > 0 else 0
    for place, row in enumerate(units):
        total, last, head = 0.0, row[at:], weights[network.head :]
        for unit in range(network.layers[-1].outputs):
            total += last[unit] * head[unit]
        outputs[place] = total


@allocating_kernel
def backward(network: Network, weights: Any, units: Any, pushes: Any, gradient: Any) -> None:
    """Add the output's gradient for each row of `units`, weighted by `pushes[row]`.

    `forward` must have filled the rows. This is backpropagation: `deltas` holds, for each row, the
    gradient with respect to one layer's units, from the last layer to the first.
    """
    at, last = 0, network.layers[-1].outputs
    for layer in network.layers:
        at += layer.inputs
    add_product(gradient[network.head :][:last], pushes, units[:, at : at + last].flatten())
    deltas = pushes[:, None] * weights[network.head :][:last]
    for layer in network.layers[::-1]:
        deltas *= units[:, at : at + layer.outputs] > 0
        if layer.bias != NO_BIAS:
            for row in deltas:
                gradient[layer.bias :][: len(row)] += row
        at -= layer.inputs
        signals = units[:, at : at + layer.inputs].T.copy()
        add_products(matrix_of(layer, gradient), signals, deltas.ravel())
        if at:  # The inputs of the first layer need no gradient.
            above, deltas = deltas, np.zeros((len(units), layer.inputs), weights.dtype)
            add_products(deltas, above, matrix_of(layer, weights).T.flatten())


@register_jitable  # type: ignore[untyped-decorator]
def matrix_of(layer: Layer, weights: Any) -> Any:
    """Return a layer's matrix, as a view of the flat weights."""
    return weights[layer.start :][: layer.inputs * layer.outputs].reshape(layer.inputs, -1)


@allocating_kernel
def score_actions(weights: Floats, sizes: Ints, is_relu: bool, seen: Floats, scores: Floats) -> int:
    """Replace each action in `scores` by the score that a `Policy` gives it on this observation.

    Each layer's matrix is followed by its biases. The result is that of `prefer_first`.
    """
    signals = seen.astype(np.float32).astype(np.float64)  # The environments round them so.
    for layer in range(1, len(sizes)):
        sums = np.zeros(sizes[layer])
        add_product(sums, signals, weights)
        weights = weights[len(signals) * len(sums) :]
        for unit in range(len(sums)):
            sums[unit] += weights[unit]
            if layer < len(sizes) - 1:
                sums[unit] = max(sums[unit], 0.0) if is_relu else tanh(sums[unit])
        signals, weights = sums, weights[len(sums) :]
    for place, action in enumerate(scores):
        scores[place] = signals[int(action)]
    return prefer_first(scores)


@kernel
def prefer_first(scores: Floats) -> int:
    """Make the first of the highest scores the only highest, and return its place.

    The game breaks ties at random, but these networks choose as an argmax does. So a later score
    that ties is lowered by one bit.
    """
    best = 0
    for place in range(1, len(scores)):
        if scores[place] > scores[best]:
            best = place
        elif scores[place] == scores[best]:
            scores[place] = np.nextafter(scores[place], -np.inf)
    return best
