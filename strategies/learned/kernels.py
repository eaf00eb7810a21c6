"""`learned` inside kernels, which have a table and no view: for its training, and for `search`.

The plain Python of `features.py` is compiled once more here, as functions that a kernel can call.

A *kernel* is a function that numba compiles, and a *table* is the engine's whole state of a game.
`networks/practice.py` explains the pupil and the recipe.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import ALL_FACES, Card, Color
from unolab.engine.compiled.jit import allocating_kernel, inline
from unolab.engine.compiled.native import address_of, lowest, signed
from unolab.engine.decisions import Decision
from unolab.engine.game import break_tie
from unolab.engine.observation.view import TableView, View
from unolab.engine.state import TABLE, Table
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.choosing import best_options
from unolab.strategies.framework.compiler.decider import for_kernels
from unolab.strategies.learned.features import HIDDEN, INPUTS, NETWORK, Senses, describe, survey_of
from unolab.strategies.networks.practice import (
    Memory,
    Method,
    Recipe,
    explore,
    is_to_decide,
    reserve,
)


class _Undecided(Strategy):
    """Scores all cards and colors alike, so its best options are those that `learned` scores."""

    def score_card(self, view: View, card: Card) -> float:
        return 0

    def score_color(self, view: View, color: Color) -> float:
        return 0


_UNDECIDED = _Undecided()


def _describe(
    units: Any, table: Table, option: int, remembers: int, counts: int, plans: int
) -> int:
    """Copy the inputs for an option into `units`."""
    senses = Senses(remembers != 0, counts != 0, plans != 0)
    described = describe(survey_of(senses, TableView(table)), option)
    for place in range(INPUTS):
        units[place] = described[place]
    return 0


def _candidates(table: Table) -> int:
    return best_options(_UNDECIDED, TableView(table), table.options)


_compiled_describe = for_kernels(_describe, np.dtype((np.float64, INPUTS)), TABLE, *[int] * 4)
_compiled_candidates = for_kernels(_candidates, TABLE)


@inline
def write_inputs(units: Any, senses: Senses, table: Table, option: int) -> None:
    """Write the network's inputs for an option at the start of a row of units."""
    remembers, counts, plans = senses
    address = signed(units.ctypes.data)
    if _compiled_describe(address, address_of(table), option, remembers, counts, plans):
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
            best = rest = candidates(table)
            if is_scored(table, best):
                rows = reserve(self.memory, table, best)
                for row in range(len(rows)):
                    write_inputs(rows[row], self.senses, table, lowest(rest))
                    rest &= rest - 1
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
