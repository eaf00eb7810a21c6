"""The loop that plays one table at a time, and a match on that loop.

A *seating* gives each seat its strategy, as a row of the deciders. A *recorder* is code that is
compiled into the loop, to watch the moves or to choose them. Sampling positions, training networks
and the environments are all recorders, so this loop is written only once.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import extending
from numpy.typing import NDArray

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import seldom
from unolab.engine.drivers.deciders import (
    FAILED,
    Deciders,
    DecisionFailed,
    preference,
    tables_for,
    to_be_asked,
)
from unolab.engine.game import apply, break_tie_by, deal, is_forced, is_over, step, tie_bits
from unolab.engine.piles import points_in_hands
from unolab.engine.rules import Rules
from unolab.engine.state import NOBODY, Table, copy_position

STOP = -1  # A recorder returns this in place of a choice, to end the loop.
OUTCOME = np.dtype(
    [
        ("winner", "i8"),  # a seat, or NOBODY
        ("turns", "i8"),
        ("rounds", "i8"),  # more than one only under `target_score`
        ("points_left", "i8"),
    ]
)


@inline
def play_out(table: Table, deciders: Deciders, seating: Ints, recorder: Any) -> bool:
    """Play on to the end, or until the recorder says STOP. Return False if a strategy failed.

    A recorder is None, or a named tuple with a kernel `on_move(recorder, table, best)`. That sees
    the table before every move, forced ones too, and returns the choice to make. `best` is the mask
    of the strategy's best options, or of all options for a seat of NOBODY.
    """
    while not seldom(is_over(table)):
        best, bits = table.options, tie_bits(table)
        if not is_forced(table) and seating[table.mover] != NOBODY:
            best = preference(deciders, seating[table.mover], table)
            if seldom(best == FAILED):
                return False
        if recorder is None:
            apply(table, break_tie_by(table, best, bits))
        else:
            choice = _on_move(recorder, table, best)
            if choice == STOP:
                break
            step(table, choice)
    return True


def _on_move(recorder: Any, table: Table, best: int) -> int:
    """Call the recorder's `on_move`. numba cannot call a method, so the overload below does it."""
    raise NotImplementedError


@extending.overload(_on_move, inline="always", strict=False)  # type: ignore[untyped-decorator]
def _compiled_on_move(recorder: Any, table: Any, best: Any) -> Any:
    on_move = recorder.instance_class.on_move
    return lambda recorder, table, best: on_move(recorder, table, best)


@kernel
def play_to_end(table: Table, deciders: Deciders, seating: Ints) -> bool:
    """Play a table to its end with no recorder. Return False if a strategy failed."""
    return bool(play_out(table, deciders, seating, None))


def play_tables(
    rules: Rules, seed: int, deals: range, deciders: Deciders, seatings: Sequence[Sequence[int]]
) -> NDArray[np.void]:
    """Play each deal once for each seating. Return the OUTCOME of each [deal, seating]."""
    seats = to_be_asked(deciders, rules, np.array(seatings, np.int64))
    tables = tables_for(deciders, rules, seats.shape[1], seed, count=2)
    outcomes = np.empty((len(deals), len(seats)), OUTCOME)
    failed = _play_tables(tables, deals.start, deals.step, deciders, seats, outcomes)
    if failed >= 0:
        raise DecisionFailed(tables[1], rules, [[strategy] for strategy in seatings[failed]])
    return outcomes


@kernel
def _play_tables(
    tables: Any, first: int, stride: int, deciders: Deciders, seatings: Ints, outcomes: Any
) -> int:
    """Fill in the outcomes. Return the seating in which a strategy failed, or -1."""
    dealt, table = tables[0], tables[1]
    for index in range(len(outcomes)):
        deal(dealt, first + index * stride)
        for seating in range(len(seatings)):
            copy_position(table, dealt)
            if not play_to_end(table, deciders, seatings[seating]):
                return seating
            note_outcome(outcomes[index, seating], table)
    return -1


@inline
def note_outcome(outcome: Any, table: Table) -> None:
    """Write how a table's game ended into an OUTCOME record."""
    outcome.winner = table.winner
    outcome.turns = table.earlier_turns + table.turn
    outcome.rounds = table.round + 1
    outcome.points_left = points_in_hands(table)
