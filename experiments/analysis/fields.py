"""Three or more players: which fields withstand a lone deviant."""

from collections.abc import Sequence

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.experiments.analysis.challenge import Challenge, challenge
from unolab.experiments.analysis.sample import Sample


def best_deviants(sample: Sample) -> list[Challenge]:
    """For each field."""
    everyone = np.arange(len(sample.names))
    return [challenge(sample, sample.wins[:, :, field], everyone != field) for field in everyone]


def best_response_path(matrix: Floats, start: int, allowed: Sequence[int]) -> list[int]:
    """Each step is the best deviant in the field before. A repeat at the end closes a cycle."""
    path = [start]
    while path.count(field := path[-1]) == 1:
        best = max(allowed, key=lambda deviant: matrix[deviant, field])
        if matrix[best, field] <= matrix[field, field] + 1e-12:
            break
        path.append(best)
    return path
