"""The choice that a network makes among equal scores."""

import numpy as np

from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.jit import kernel


@kernel
def prefer_first(scores: Floats) -> int:
    """Lower by one bit each score that ties with an earlier best, and return the best's place."""
    best = 0
    for place in range(1, len(scores)):
        if scores[place] > scores[best]:
            best = place
        elif scores[place] == scores[best]:
            scores[place] = np.nextafter(scores[place], -np.inf)
    return best
