"""Dense layers of any size.

Every sum is taken in one fixed order, and tanh is plain arithmetic, so every processor gives the
same bits.
"""

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import allocating_kernel, inline
from unolab.strategies.networks.exponential import tanh
from unolab.strategies.networks.network import prefer_first


@allocating_kernel
def score(
    weights: Floats, sizes: Ints, is_relu: bool, seen: Floats, actions: Ints, scores: Floats
) -> int:
    """Fill `scores` with those of the actions."""
    signals, start = seen.astype(np.float32).astype(np.float64), 0  # as an environment shows them
    for layer in range(1, len(sizes)):
        size = sizes[layer]
        sums = np.zeros(size)
        for signal in signals:
            if signal != 0:  # most of an observation is
                _add_scaled(sums, weights[start:], signal)
            start += size
        _add_scaled(sums, weights[start:], 1.0)
        signals, start = sums, start + size
        if layer < len(sizes) - 1:
            _activate(signals, is_relu)
    for place in range(len(actions)):
        scores[place] = signals[actions[place]]
    return prefer_first(scores)


@inline
def _add_scaled(sums: Floats, row: Floats, factor: float) -> None:
    for unit in range(len(sums)):
        sums[unit] += factor * row[unit]


@inline
def _activate(sums: Floats, is_relu: bool) -> None:
    for unit in range(len(sums)):
        sums[unit] = (0.0 if sums[unit] < 0 else sums[unit]) if is_relu else tanh(sums[unit])
