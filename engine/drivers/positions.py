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
from unolab.engine.game import break_tie, deal, is_forced
from unolab.engine.rules import Rules
from unolab.engine.state import EVENT_BYTES, NOBODY, PUBLIC, Table, copy_position, new_tables

MAX_DEALT = 2_000_000  # All deals together hand out at most this many cards.
MAX_STRIDE = 100  # At least one decision in this many is kept.


class Sampler(NamedTuple):
    """A recorder that keeps every `stride`th decision. A seat of NOBODY plays any card."""

    kept: Any
    stride: int
    decisions: Ints  # a single count of the decisions so far

    @inline
    def on_move(self, table: Table, best: int) -> int:
        """Keep the position if its turn has come, and play a best card or else the first option."""
        if not is_forced(table):
            if self.decisions[0] % self.stride == 0 and not _keep(self, table):
                return STOP
            self.decisions[0] += 1
        return break_tie(table, best & ALL_FACES or best & -best)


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
    decisions, stride, log = sampler.decisions, sampler.stride, table.logs[PUBLIC]
    least_room = log.room // 2
    for number in range(len(seatings)):
        deal(table, number)
        if not play_out(table, deciders, seatings[number], sampler):
            # A strategy has failed. Round the count up to the next free place, and keep this
            # position there.
            decisions[0] += -decisions[0] % stride
            decisions[0] += _keep(sampler, table)
            break
        # The positions that were kept still point at this deal's events, so the next deal logs
        # after them.
        used = table.logged[PUBLIC]
        log.address, log.room = log.address + used * EVENT_BYTES, log.room - used
        if decisions[0] >= stride * len(sampler.kept) or log.room < least_room:
            break
    return int(-(-decisions[0] // stride))  # This division rounds up.


@inline
def _keep(sampler: Sampler, table: Table) -> bool:
    """Copy a position into the sampler. Return False if there is no more room."""
    place = sampler.decisions[0] // sampler.stride
    if place < len(sampler.kept):
        copy_position(sampler.kept[place], table)
        sampler.kept[place].logs[PUBLIC] = table.logs[PUBLIC]
    return bool(place < len(sampler.kept))
