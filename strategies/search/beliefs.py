"""What the other hands probably hold, beyond what their draws have ruled out."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from unolab.engine.cards import FACES, WILD
from unolab.engine.compiled.jit import allocating_kernel
from unolab.engine.observation.masks import STOPPERS
from unolab.engine.observation.view import could_hold
from unolab.engine.state import Table


class Odds(NamedTuple):
    """Of being in a hand, against a number's. A hand is *open* if no draw rules anything out."""

    # Wilds are played last, so they pile up in an open hand as it shrinks.
    open_wild: float
    open_wild_per_card: float  # added, divided by the hand's size
    other_wild: float
    last_stopper: float  # a Skip, Reverse or Draw Two, as the only card
    other_stopper: float  # among three cards or more, in a hand that is not open


# benchmarks/search_constants.py fits them to the real hands of `learned` against itself.
ODDS = Odds(0.75, 2.2, 0.9, 0.7, 1.1)


def odds_in(odds: Odds, size: int, is_open: bool) -> tuple[float, float]:
    """Those of a wild and of a stopper."""
    wild = max(1.0, odds.open_wild + odds.open_wild_per_card / size) if is_open else odds.other_wild
    is_even = is_open or size == 2
    return wild, odds.last_stopper if size == 1 else 1.0 if is_even else odds.other_stopper


register_jitable(could_hold)
register_jitable(odds_in)


@allocating_kernel
def leanings_at(known: Table) -> Any:
    """For `sample_hidden_cards`: by seat, how readily each face is found in the hand."""
    leanings = np.ones((known.rules.players, FACES))
    for seat in range(known.rules.players):
        hand, size = known.hands[seat], known.hands[seat].cards.size
        memory = size, hand.kept, hand.ruled_out
        is_open = min([could_hold(memory, color) for color in range(4)]) == size
        wild, stopper = odds_in(ODDS, size, is_open)
        for face in range(FACES):
            odds = wild if face >= WILD else stopper if STOPPERS >> face & 1 else 1.0
            leanings[seat, face] = odds / max(wild, stopper, 1.0)
    return leanings
