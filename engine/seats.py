"""The order of play. Seats are looked up, since every turn waits for the answer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unolab.engine.cards import CARDS, Rank
from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import signed
from unolab.engine.rules import MAX_PLAYERS, Rules


def seat_tables(players: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The seats repeated round the table, and who follows [seat, backwards, face]."""
    jumps = {Rank.SKIP: 2, Rank.REVERSE: 2 if players == 2 else -1}
    steps = np.outer((1, -1), [jumps.get(card.rank, 1) for card in CARDS])
    seats = np.arange(MAX_PLAYERS)[:, None, None]
    return np.arange(-MAX_PLAYERS, 2 * MAX_PLAYERS) % players, (seats + steps) % players


def side_by_seat(rules: Rules, players: int) -> NDArray[np.int64]:
    return np.arange(players) % rules.sides(players)


@inline
def seat_after(table: Any, seat: int, steps: int) -> int:
    """The seat some steps along the direction of play, up to once round the table."""
    return int(signed(table.rules.seat_at[np.uint64(seat + steps * table.direction + MAX_PLAYERS)]))


@inline
def sides_at(table: Any) -> int:
    return int(signed(table.rules.players) >> table.rules.teams)


@inline
def side_of(table: Any, seat: int) -> int:
    """Partners share a side. Without teams, each seat is one."""
    return int(seat - sides_at(table) * (seat >= sides_at(table)))


@inline
def seat_after_card(table: Any, face: int) -> int:
    """Whose turn it is once the mover has played this card, draw cards aside."""
    return int(signed(table.rules.after_card[table.mover, table.direction >> 1 & 1, face]))
