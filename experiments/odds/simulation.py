"""Drawing until a match, card by card, to set beside the exact law."""

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import kernel
from unolab.engine.randomness import STOCK, below, round_key
from unolab.experiments.framework.storage.ledger import Counts
from unolab.experiments.odds.exact.draws import DrawLaw


def count_draws(law: DrawLaw, seed: int, trials: range) -> Counts:
    """`draws[n - 1]` is the number of trials that took n draws."""
    draws = np.zeros(law.longest, np.int64)
    _draw(law.cards, law.matches, seed, trials.start, trials.stop, trials.step, draws)
    return {"draws": draws}


@kernel
def _draw(cards: int, matches: int, seed: int, start: int, stop: int, step: int, out: Ints) -> None:
    for trial in range(start, stop, step):
        key, misses = round_key(seed, trial, 0), 0
        while below(key, STOCK, misses, cards - misses) >= matches:
            misses += 1
        out[misses] += 1
