"""Plays sampled deals ahead, with `learned` in every seat."""

import math
from typing import NamedTuple

from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.jit import allocating_kernel
from unolab.engine.compiled.native import lowest, signed
from unolab.engine.game import apply, break_tie, is_over, share_of
from unolab.engine.state import Table
from unolab.strategies.learned.compiled import candidates, inputs_for, is_scored
from unolab.strategies.learned.features import Senses
from unolab.strategies.learned.network import output
from unolab.strategies.networks.exponential import chance

TO_THE_END = signed(1 << 40)
MAX_CARDS = 200  # in all hands. Past that the end is too far away to look for.


class Player(NamedTuple):
    senses: Senses
    policy: Floats
    critic: Floats


@allocating_kernel
def play_on(player: Player, table: Table, option: int, last_turn: int) -> float:
    """What an option is worth to seat 0: 1 is a win. From `last_turn` on, the critic guesses."""
    while True:
        apply(table, option)
        if is_over(table):
            return share_of(table, 0)
        options = candidates(table)
        scored = is_scored(table, options)
        option = break_tie(table, favorites(player, table, options)[0] if scored else options)
        if scored and table.mover == 0 and table.turn >= last_turn:
            return chance(output(player.critic, inputs_for(player.senses, table, option)))


@allocating_kernel
def favorites(player: Player, table: Table, options: int) -> tuple[int, float]:
    """The options that the network scores best, and that score."""
    best, top = 0, -math.inf
    while options:
        score = output(player.policy, inputs_for(player.senses, table, lowest(options)))
        if score >= top:
            best, top = options & -options | best * (score == top), score
        options &= options - 1
    return best, top
