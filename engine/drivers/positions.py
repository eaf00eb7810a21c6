"""Positions as they come up in play."""

from typing import Any

import numpy as np

from unolab.engine.cards import ALL_FACES
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import kernel
from unolab.engine.drivers.deciders import FAILED, Deciders, preference
from unolab.engine.game import apply, break_tie, deal, is_over
from unolab.engine.rules import Rules
from unolab.engine.state import copy_position, new_tables

NO_PREFERENCE = -1  # in a seat: it plays any card
MAX_DEALT = 2_000_000  # cards, in all deals together
MAX_STRIDE = 100


def sample_positions(
    rules: Rules, players: int, deciders: Deciders, movers: list[int], count: int
) -> np.ndarray[Any, Any]:
    """Tables at up to `count` decisions of games among `movers`. A failure is the last of them."""
    cards = players * rules.hand_size
    deals = max(1, min(count, MAX_DEALT // cards))
    seatings = np.random.default_rng(0).choice(movers or [NO_PREFERENCE], (deals, players))
    tables = new_tables(rules, players, seed=0, count=count + 1)
    stride = min(1 + cards // 100, MAX_STRIDE)  # so that long rounds are seen to their end
    return tables[1 : 1 + _sample(tables, deciders, seatings, stride)]


@kernel
def _sample(tables: Any, deciders: Deciders, seatings: Ints, stride: int) -> int:
    table, kept, moves = tables[0], 0, 0
    for number in range(len(seatings)):
        deal(table, number)
        while not is_over(table):
            mover, best = seatings[number, table.mover], table.options & ALL_FACES
            if mover != NO_PREFERENCE:
                best = preference(deciders, mover, table)
            elif best == 0:
                best = table.options & -table.options
            if moves % stride == 0 or best == FAILED:
                kept += 1
                copy_position(tables[kept], table)
            if kept == len(tables) - 1 or best == FAILED:
                return kept
            moves += 1
            apply(table, break_tie(table, best))
    return kept
