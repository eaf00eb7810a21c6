"""One table at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import kernel
from unolab.engine.drivers.deciders import FAILED, Deciders, DecisionFailed, preference
from unolab.engine.game import apply, break_tie, deal, is_over
from unolab.engine.piles import points_in_hands
from unolab.engine.rules import Rules
from unolab.engine.state import Table, copy_position, new_tables

OUTCOME = np.dtype(
    [
        ("winner", "i8"),  # a seat, or NOBODY
        ("turns", "i8"),
        ("rounds", "i8"),  # more than one only under `target_score`
        ("points_left", "i8"),
    ]
)


def play_tables(
    rules: Rules, seed: int, deals: range, deciders: Deciders, seatings: Sequence[Sequence[int]]
) -> NDArray[np.void]:
    """Play each deal once for each seating of the deciders's strategies: OUTCOME[deal, seating]."""
    seats = np.array(seatings, np.int64)
    tables = new_tables(rules, seats.shape[1], seed, count=2)
    outcomes = np.empty((len(deals), len(seats)), OUTCOME)
    failed = _play_tables(tables, deals.start, deals.step, deciders, seats, outcomes)
    if failed >= 0:
        raise DecisionFailed(rules, tables[1], [[strategy] for strategy in seatings[failed]])
    return outcomes


@kernel
def play_out(table: Table, deciders: Deciders, seating: Ints) -> bool:
    """Play from a decision to the end. False if a strategy failed."""
    while not is_over(table):
        best = preference(deciders, seating[table.mover], table)
        if best == FAILED:
            return False
        apply(table, break_tie(table, best))
    return True


@kernel
def _play_tables(
    tables: Any, first: int, step: int, deciders: Deciders, seatings: Ints, outcomes: Any
) -> int:
    """Returns the seating in which a strategy failed, or -1."""
    dealt, table = tables[0], tables[1]
    for index in range(len(outcomes)):
        deal(dealt, first + index * step)
        for seating in range(len(seatings)):
            copy_position(table, dealt)
            if not play_out(table, deciders, seatings[seating]):
                return seating
            outcome = outcomes[index, seating]
            outcome.winner = table.winner
            outcome.turns = table.earlier_turns + table.turn
            outcome.rounds = table.round + 1
            outcome.points_left = points_in_hands(table)
    return -1
