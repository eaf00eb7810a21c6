"""Rollouts: each of a player's moves, played to the end on the same samples of the hidden cards.

A *sampled deal* gives the other players hands, and the table a stock, that fit what the player
knows (see `observation/sampling.py`). All moves meet the same deals and the same luck, so their
differences are far less noisy than their totals. `Game.rollouts` and `advise` both stand on this.
"""

from typing import Any

import numpy as np

from unolab.engine.cards import Color
from unolab.engine.compiled.arrays import Floats, Ints
from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import copy_on_stack
from unolab.engine.decisions import CHALLENGE
from unolab.engine.drivers.deciders import READS, Deciders, DecisionFailed
from unolab.engine.drivers.manual import ManualGame
from unolab.engine.drivers.single import play_to_end
from unolab.engine.game import apply, share_of
from unolab.engine.observation.sampling import NO_LEANINGS, sample_game
from unolab.engine.observation.snapshot import by_address
from unolab.engine.randomness import STOCK, uniform
from unolab.engine.state import PUBLIC, Table, copy_position


def roll_out(
    known: ManualGame,
    deciders: Deciders,
    seating: Ints,
    moves: Ints,
    seed: int,
    deals: range,
    leanings: Any = NO_LEANINGS,
    bluffs: float = 0.0,
) -> Floats:
    """Return seat 0's share of the win for each [deal, move].

    `known` holds an `outline_table`. It is played on and then put back as it was, so each thread
    needs a copy of its own. A row of `moves` has an option, the color to name after it or NONE, and
    whether the next player is made to challenge it. `bluffs` is the share of the deals in which a
    Wild Draw Four that seat 0 has to answer is a bluff.
    """
    shares = np.empty((len(deals), len(moves)))
    if not _roll_out(
        known.address, deciders, seating, moves, seed, deals.start, leanings, bluffs, shares
    ):
        raise DecisionFailed(known.table)
    return shares


@by_address
@inline
def _roll_out(
    table: Table,
    deciders: Deciders,
    seating: Ints,
    moves: Ints,
    seed: int,
    first: int,
    leanings: Any,
    bluffs: float,
    shares: Floats,
) -> bool:
    """Fill in the shares. If a strategy fails, return False and leave the table as it was then."""
    if not deciders[:, READS].any():  # Nobody reads the past, and it takes time to keep.
        table.logs[PUBLIC].address = 0
    known, dealt = copy_on_stack(table), copy_on_stack(table)
    for deal in range(len(shares)):
        if bluffs:
            known.is_bluff = uniform(seed, STOCK, first + deal) < bluffs
        sample_game(dealt, known, seed, first + deal, leanings)
        for move in range(len(moves)):
            copy_position(table, dealt)
            apply(table, moves[move, 0])
            if moves[move, 1] != Color.NONE:
                apply(table, moves[move, 1])
            if moves[move, 2] and table.options >> CHALLENGE & 1:
                apply(table, CHALLENGE)
            if not play_to_end(table, deciders, seating):
                return False
            shares[deal, move] = share_of(table, 0)
    copy_position(table, known)
    return True
