"""Sampling positions as they come up in play.

The checks of a strategy ask it about these, to compare compiled with interpreted play and to see
that it keeps its contract.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import ALL_FACES
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.drivers.deciders import Deciders, read_by
from unolab.engine.drivers.single import STOP, play_out
from unolab.engine.events import move_log_on
from unolab.engine.game import break_tie, deal, is_forced
from unolab.engine.rules import Rules
from unolab.engine.state import NOBODY, PUBLIC, Table, copy_position, new_tables

MAX_DEALT = 2_000_000  # All deals together hand out at most this many cards.
MAX_STRIDE = 100  # At least one decision in this many is kept.


class Sampler(NamedTuple):
    """A recorder that keeps one decision in every `stride`. A seat of NOBODY plays any card."""

    kept: Any
    stride: int
    decisions: Ints  # a single count of the decisions so far

    @inline
    def on_move(self, table: Table, best: int) -> int:
        """Keep a decision, and play a best card or else the first option. Stop once it is full."""
        if not is_forced(table):
            _keep(self, table)
        return STOP if _is_full(self) else break_tie(table, best & ALL_FACES or best & -best)


def sample_positions(
    rules: Rules, players: int, deciders: Deciders, movers: list[int], count: int
) -> np.ndarray[Any, Any]:
    """Return tables at up to `count` decisions of games among the strategies `movers`.

    If a strategy fails, the position in which it did is the last one.
    """
    cards = players * rules.largest_hand
    deals = max(1, min(count, MAX_DEALT // cards))
    seatings = np.random.default_rng(0).choice(movers or [NOBODY], (deals, players))
    logs = 1 if not movers or read_by(deciders) else 0
    tables = new_tables(rules, players, 0, count + 1, logs)
    # Larger hands make longer rounds. Keeping fewer of their decisions lets the sample reach the
    # end of a round.
    stride = min(1 + cards // 100, MAX_STRIDE)
    sampler = Sampler(tables[1:], stride, np.zeros(1, np.int64))
    return tables[1 : 1 + _sample(tables[0], deciders, seatings, sampler)]


@kernel
def _sample(table: Table, deciders: Deciders, seatings: Ints, sampler: Sampler) -> int:
    """Play a deal for each seating until the sampler is full. Return how many tables it kept."""
    log = table.logs[PUBLIC]
    least_room = log.room // 2
    for number in range(len(seatings)):
        deal(table, number)
        if not play_out(table, deciders, seatings[number], sampler):
            _keep(sampler, table)  # A strategy has failed here.
            break
        move_log_on(table, PUBLIC)  # The positions that were kept point at this deal's events.
        if _is_full(sampler) or log.room < least_room:
            break
    return int(-(-sampler.decisions[0] // sampler.stride))  # This division rounds up.


@inline
def _keep(sampler: Sampler, table: Table) -> None:
    """Copy a position into the sampler, where `stride` of them in a row replace each other."""
    kept = sampler.kept[sampler.decisions[0] // sampler.stride]
    copy_position(kept, table)
    kept.logs[PUBLIC] = table.logs[PUBLIC]
    sampler.decisions[0] += 1


@inline
def _is_full(sampler: Sampler) -> bool:
    return bool(sampler.decisions[0] == sampler.stride * len(sampler.kept))
