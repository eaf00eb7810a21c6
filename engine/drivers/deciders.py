"""How drivers ask strategies for their choices, without knowing any.

A strategy is the address of its parameters and the address of a function, its *decider*, in
numba's own calling convention:

    decide(*best, *exception, table, parameters, *alike)

It writes its mask of best options to `best`, which stays FAILED if the strategy raises. Sets of
strategies are bitsets, and it may write to `alike` those in its own word of such a set that are
certain to answer the same. Taking deciders by address keeps the drivers cached whoever plays.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline
from unolab.engine.compiled.native import call_address, new_cell, pointer_to
from unolab.engine.rules import Rules
from unolab.engine.state import NOBODY, Table, new_tables

Deciders: TypeAlias = Ints  # a row for each strategy, with these columns
DECIDER, PARAMETERS, READS_HISTORY, IS_INDIFFERENT, COLUMNS = range(5)

WORD = 64
FAILED = 0
# The options under which a player is asked for nothing but a card to play or a color.
PLAIN = {"hand_size", "infinite_deck", "restricted", "draw_until_playable", "target_score", "deck"}
PLAIN |= {"max_turns", "number_first", "no_wild_last", "number_last", "teams", "start"}


class Reads(IntEnum):
    """Whether a strategy reads the history. What is left to Python perhaps does."""

    NEVER = 0
    PERHAPS = 1
    SURELY = 2


class DecisionFailed(Exception):
    """A strategy could not decide. The table stands at that decision."""

    def __init__(self, rules: Rules, table: Table, seating: list[list[int]]) -> None:
        super().__init__("a strategy could not decide")
        self.rules, self.table = rules, table
        self.seating = seating  # for each seat, the strategies that were on this line


def tables_for(
    deciders: Deciders, rules: Rules, players: int, seed: int, count: int = 1
) -> np.ndarray[Any, Any]:
    """Tables that log their events only if one of these strategies reads them."""
    return new_tables(rules, players, seed, count, logs=int(reads_history(deciders)))


def reads_history(deciders: Deciders) -> bool:
    return bool(deciders[:, READS_HISTORY].any())


def to_be_asked(deciders: Deciders, rules: Rules, seatings: Ints) -> Ints:
    """The seatings, with NOBODY for a strategy that is known to like all its options alike."""
    if rules.options_beyond(PLAIN):
        return seatings
    return np.where(deciders[seatings, IS_INDIFFERENT], NOBODY, seatings)


def as_set(strategies: Iterable[int], words: int) -> Ints:
    present = np.zeros(words * WORD, bool)
    present[list(strategies)] = True
    return np.packbits(present, bitorder="little").view("<i8").astype(np.int64)


@inline
def consult(deciders: Deciders, strategy: int, table: Table) -> tuple[int, int]:
    """A strategy's mask of best options, and the strategies that need not be asked as well."""
    cells, row = pointer_to(deciders), COLUMNS * strategy
    best, alike = new_cell(), new_cell()
    arguments = (best, new_cell(), table, cells[row + PARAMETERS], alike)
    call_address(cells[row + DECIDER], arguments)
    return best[0], alike[0]


@inline
def preference(deciders: Deciders, strategy: int, table: Table) -> int:
    """One strategy's mask of best options, or FAILED."""
    return consult(deciders, strategy, table)[0]
