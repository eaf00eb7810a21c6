"""The order of play, and which seats play for which side.

The next seat is needed on every turn, and a division is slow, so seats are looked up in arrays.
`seat_at` repeats the seats round the table, with seat 0 at the place MAX_PLAYERS, so that a number
of steps can be added to any seat.

A *side* is a team under `teams`, and otherwise a single seat.
"""

from typing import Any

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import signed
from unolab.engine.rules import MAX_PLAYERS, Rules


def side_by_seat(rules: Rules, players: int) -> Ints:
    """Return the side that each seat plays for."""
    return np.arange(players) % rules.sides(players)


@inline
def seat_after(table: Any, seat: int, steps: int) -> int:
    """Return the seat some steps along the direction of play, up to once round the table."""
    return int(signed(table.rules.seat_at[np.uint64(seat + steps * table.direction + MAX_PLAYERS)]))


@inline
def sides_at(table: Any) -> int:
    """Return how many sides compete at a table."""
    # The shift halves the number under `teams`.
    return int(signed(table.rules.players) >> table.rules.teams)


@inline
def side_of(table: Any, seat: int) -> int:
    """Return the side that a seat plays for. Partners share one."""
    return int(seat - sides_at(table) * (seat >= sides_at(table)))


@inline
def seat_after_card(table: Any, face: int) -> int:
    """Return whose turn it is once the mover has played this card, if no card is to be drawn."""
    # `direction >> 1 & 1` is 0 for the direction 1, and 1 for -1.
    return int(signed(table.rules.after_card[table.mover, table.direction >> 1 & 1, face]))
