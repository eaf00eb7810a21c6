"""How drivers ask strategies for their choices, without knowing any strategy.

To a driver, a strategy is the address of its parameters and the address of a function, its
*decider*, in numba's own calling convention:

    decide(*best, *exception, table, parameters, *alike)

The decider writes the mask of its best options to `best`, which stays FAILED if the strategy
raises. A set of strategies is a bitset of 64-bit words, and the decider may write to `alike` those
in its own word that are certain to answer the same. Since deciders are called by address, a driver
is compiled once, whoever plays, and an interpreted strategy is just another address.
"""

from collections.abc import Sequence
from enum import IntFlag
from typing import Any, TypeAlias

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import call_address, new_cell, pointer_to
from unolab.engine.rules import Rules
from unolab.engine.state import NOBODY, Table, new_tables

Deciders: TypeAlias = Ints  # It has a row for each strategy.
# The columns are the two addresses, a `Reads`, whether the strategy likes all options alike, and
# whether it is a *bot*, which has a memory and so must be asked in every game, and only once.
DECIDER, PARAMETERS, READS, IS_INDIFFERENT, IS_BOT, COLUMNS = range(6)

WORD = 64  # One word of a bitset holds this many strategies.
FAILED = 0  # A decider that works never gives an empty mask.
# The options under which a player is asked for nothing but a card to play or a color.
PLAIN = {"hand_size", "infinite_deck", "restricted", "draw_until_playable", "target_score", "deck"}
PLAIN |= {"max_turns", "number_first", "no_wild_last", "number_last", "teams", "start", "reshuffle"}


class Reads(IntFlag):
    """Whether a strategy may read `view.history` and `view.received`, which take time to keep."""

    NEITHER = 0
    HISTORY = 1
    RECEIVED = 2
    PERHAPS = HISTORY | RECEIVED  # Code that is not compiled may read either.
    SURELY = 4  # The compiler has seen it read one of them.


class DecisionFailed(Exception):
    """The error for a strategy that could not decide. Its table stands at that decision.

    If a replay of the table's deal would come to that decision too, the driver also gives the
    `rules` and the `seating`. That has a list of strategies for each seat, since in the shared tree
    a seat may have several.
    """

    def __init__(
        self, table: Table, rules: Rules | None = None, seating: Sequence[list[int]] = ()
    ) -> None:
        super().__init__("a strategy could not decide")
        self.table, self.rules, self.seating = table, rules, seating


def tables_for(
    deciders: Deciders, rules: Rules, players: int, seed: int, count: int = 1
) -> np.ndarray[Any, Any]:
    """Return new tables, which keep of the past only what one of these strategies may read."""
    reads = read_by(deciders)
    tables = new_tables(rules, players, seed, count, logs=1 if reads else 0)
    tables["history_only"] = Reads.RECEIVED not in reads
    return tables


def read_by(deciders: Deciders) -> Reads:
    """Return all that any of these strategies may read."""
    return Reads(int(np.bitwise_or.reduce(deciders[:, READS])))


def to_be_asked(deciders: Deciders, rules: Rules, seatings: Ints) -> Ints:
    """Return the seatings, with NOBODY for each strategy that is known to like all options alike.

    The loop then breaks the tie without calling a decider, which makes `random` nearly free.
    """
    if rules.options_beyond(PLAIN):
        return seatings
    return np.where(deciders[seatings, IS_INDIFFERENT], NOBODY, seatings)


@inline
def consult(deciders: Deciders, strategy: int, table: Table) -> tuple[int, int]:
    """Ask a strategy. Return its best options, and the strategies that would answer the same."""
    cells, row = pointer_to(deciders), COLUMNS * strategy
    best, alike = new_cell(), new_cell()
    arguments = (best, new_cell(), table, cells[row + PARAMETERS], alike)
    call_address(cells[row + DECIDER], arguments)
    return best[0], alike[0]


@inline
def preference(deciders: Deciders, strategy: int, table: Table) -> int:
    """Ask a strategy. Return the mask of its best options, or FAILED."""
    return consult(deciders, strategy, table)[0]
