"""What the other hands probably hold, beyond what their draws have ruled out.

The numbers are fitted to the real hands in rounds of `learned` against itself.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from unolab.engine.cards import FACES, WILD
from unolab.engine.observation.masks import STOPPERS
from unolab.engine.observation.view import could_hold
from unolab.engine.state import Table
from unolab.strategies.search.caching import search_kernel

register_jitable(could_hold)


@search_kernel
def leanings_at(known: Table) -> Any:
    """For `sample_hidden_cards`: by seat, how readily each face is found in the hand."""
    leanings = np.ones((known.rules.players, FACES))
    for seat in range(known.rules.players):
        hand, size = known.hands[seat], known.hands[seat].cards.size
        memory = size, hand.kept, hand.ruled_out
        # Wilds are played last, so they pile up in a hand that has shrunk without a draw.
        is_open = min([could_hold(memory, color) for color in range(4)]) == size
        wild = max(1.0, 0.75 + 2.2 / size) if is_open else 0.9
        stopper = 0.7 if size == 1 else 1.0 if is_open or size == 2 else 1.1
        for face in range(FACES):
            odds = wild if face >= WILD else stopper if STOPPERS >> face & 1 else 1.0
            leanings[seat, face] = odds / max(wild, stopper, 1.0)
    return leanings
