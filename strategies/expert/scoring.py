"""One decision, from facts to scores."""

import numpy as np

from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import allocating_kernel
from unolab.engine.compiled.native import count_bits
from unolab.strategies.expert.facts import PER_SEAT, Facts
from unolab.strategies.expert.features import INPUTS, describe
from unolab.strategies.expert.network import forward, new_units
from unolab.strategies.networks.network import prefer_first


@allocating_kernel
def score(singles: Ints, facts: Facts, options: int, scores: Floats) -> int:
    """Write `scores[option]` for each option."""
    rows, half = count_bits(options), len(singles) // 2
    is_duel = len(facts.seats) == 2 * PER_SEAT
    weights = (singles[:half] if is_duel else singles[half:]).view(np.float32)
    inputs, units = np.empty((rows, INPUTS), np.float32), new_units(rows)
    describe(facts, options, inputs)
    forward(weights, inputs, units, 0, rows)
    for row in range(rows):
        scores[row] = units.output[row]
    return prefer_first(scores)
