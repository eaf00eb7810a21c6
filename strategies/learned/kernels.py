"""`learned` inside kernels, which have a table and no view: for its training, and for `search`.

The plain Python of `features.py` is compiled once more here, as functions that a kernel can call.

A *kernel* is a function that numba compiles, and a *table* is the engine's whole state of a game.
`networks/practice.py` explains the pupil and the recipe.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import ALL_FACES, FACES
from unolab.engine.compiled.jit import allocating_kernel, inline
from unolab.engine.compiled.native import address_of, signed
from unolab.engine.decisions import Decision, each_option
from unolab.engine.game import break_tie
from unolab.engine.observation.view import TableView
from unolab.engine.state import TABLE, Table
from unolab.strategies.framework.choosing import best_options
from unolab.strategies.framework.compiler.decider import for_kernels
from unolab.strategies.framework.wrappers import AtRandom
from unolab.strategies.learned.features import HIDDEN, INPUTS, NETWORK, Senses, describe
from unolab.strategies.networks.practice import (
    Memory,
    Method,
    Recipe,
    explore,
    is_to_decide,
    reserve,
)

ROWS = np.dtype((np.float64, (FACES, INPUTS + HIDDEN)))
# It scores all cards and colors alike, so its best options are those that `learned` scores.
_UNDECIDED = AtRandom()


def _describe(
    rows: Any, table: Table, options: int, remembers: int, counts: int, plans: int
) -> int:
    senses = Senses(remembers != 0, counts != 0, plans != 0)
    for row, units in enumerate(describe(senses, TableView(table), each_option(options))):
        for place in range(INPUTS):
            rows[row][place] = units[place]
    return 0


def _candidates(table: Table) -> int:
    return best_options(_UNDECIDED, TableView(table), table.options)


_compiled_describe = for_kernels(_describe, ROWS, TABLE, *[int] * 4)
_compiled_candidates = for_kernels(_candidates, TABLE)


@inline
def write_inputs(rows: Any, senses: Senses, table: Table, options: int) -> None:
    """Write the network's inputs for each option of the mask at the start of a row of units."""
    remembers, counts, plans = senses
    address = signed(rows.ctypes.data)
    if _compiled_describe(address, address_of(table), options, remembers, counts, plans):
        raise ValueError("the position cannot be described")


@inline
def candidates(table: Table) -> int:
    """Return the options that are left for `learned` after the default `wants_` methods."""
    return int(_compiled_candidates(address_of(table)))


@inline
def is_scored(table: Table, options: int) -> bool:
    """Return whether these candidates are cards or colors, which the network can describe."""
    return bool(options <= ALL_FACES and table.decision != Decision.SWAP)


class Pupil(NamedTuple):
    """The recorder that plays for `learned` while it practices."""

    memory: Memory
    senses: Senses

    @allocating_kernel
    def on_move(self, table: Table, best: int) -> int:
        """Explore among the cards or colors of a learning seat, and leave other moves alone."""
        if is_to_decide(self.memory, table):
            best = candidates(table)
            if is_scored(table, best):
                write_inputs(reserve(self.memory, table, best), self.senses, table, best)
                return explore(self.memory, table, best)
        return break_tie(table, best)


RECIPE = Recipe(
    Method(
        (NETWORK, NETWORK),
        capacity=4096,
        trust=0.7,
        curiosity=0.0,
        negligible=(1e-4, 0.0),
        seats_apart=False,
        newest_first=True,
        cools_in_crowds=False,
    ),
    pupil=lambda learned, memory: Pupil(memory, learned.senses()),
    shape=(2,),
    parameters=("policy", "critic"),
    dtype=np.float64,
    spreads=((0.12, INPUTS * HIDDEN), (0.04, HIDDEN)),
    batch=256,
    threads=1,
    temperatures=(0.006, 0.001),
    epsilon=1e-8,
    uses_soap=False,
)
