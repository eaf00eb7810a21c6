"""The riffle shuffle of Gilbert, Shannon and Reeds."""

import math

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import kernel
from unolab.engine.randomness import subkey


def riffles_to_mix(cards: int) -> float:
    """The rule of Bayer and Diaconis (1992)."""
    return 1.5 * math.log2(cards)


@kernel
def riffle(cards: Ints, before: Ints, key: int) -> None:
    """Riffle `cards` once, in place. `before` is room for a copy.

    A coin for each place says which packet fills it. So the cut is binomial, and every way to
    interleave the two packets is equally likely.
    """
    cut = 0
    for place in range(len(cards)):
        before[place] = cards[place]
        cut += subkey(key, place) & 1
    upper, lower = 0, cut
    for place in range(len(cards)):
        from_upper = subkey(key, place) & 1
        cards[place] = before[upper if from_upper else lower]
        upper += from_upper
        lower += 1 - from_upper
