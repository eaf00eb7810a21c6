"""How `learned` sees a table, for the kernels that train it and that search with it."""

from typing import Any

import numpy as np

from unolab.engine.cards import ALL_FACES, Card, Color
from unolab.engine.compiled.jit import allocating_kernel, inline
from unolab.engine.compiled.native import address_of, signed
from unolab.engine.decisions import Decision
from unolab.engine.observation.view import TableView, View
from unolab.engine.state import TABLE, Table
from unolab.strategies.framework.base import Strategy
from unolab.strategies.framework.choosing import best_options
from unolab.strategies.framework.compiler.decider import for_kernels
from unolab.strategies.learned.features import Senses, describe, survey_of
from unolab.strategies.learned.network import INPUTS


class _Indifferent(Strategy):
    """Its best options are all those that a strategy scores if it ignores the house rules."""

    def score_card(self, view: View, card: Card) -> float:
        return 0

    def score_color(self, view: View, color: Color) -> float:
        return 0


_INDIFFERENT = _Indifferent()


def _describe(
    inputs: Any, table: Table, option: int, remembers: int, counts: int, plans: int
) -> int:
    senses = Senses(remembers != 0, counts != 0, plans != 0)
    described = describe(survey_of(senses, TableView(table)), option)
    for place in range(INPUTS):
        inputs[place] = described[place]
    return 0


def _candidates(table: Table) -> int:
    return best_options(_INDIFFERENT, TableView(table), table.options)


_compiled_describe = for_kernels(_describe, np.dtype((np.float64, INPUTS)), TABLE, *[int] * 4)
_compiled_candidates = for_kernels(_candidates, TABLE)


@allocating_kernel
def inputs_for(senses: Senses, table: Table, option: int) -> Any:
    inputs, (remembers, counts, plans) = np.empty(INPUTS), senses
    address = signed(inputs.ctypes.data)
    if _compiled_describe(address, address_of(table), option, remembers, counts, plans):
        raise ValueError("the position cannot be described")
    return inputs


@inline
def candidates(table: Table) -> int:
    """The options that `learned` chooses among."""
    return int(_compiled_candidates(address_of(table)))


@inline
def is_scored(table: Table, options: int) -> bool:
    """Whether these candidates are cards or colors, which the network can describe."""
    return bool(options <= ALL_FACES and table.decision != Decision.SWAP)
