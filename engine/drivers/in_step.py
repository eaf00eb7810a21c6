"""Many tables in step, for agents that learn: one call makes an action at each of them.

These are the kernels under the Gymnasium and PettingZoo environments, whose `Simulator` holds the
arrays. An *episode* is one deal. Strategies and forced moves are played on the way to an agent's
next decision. A deal that ends before any agent is asked still takes one step, with DECLINE as its
only action, since skipping it would hide its result.

In a seating, an agent's seat is NOBODY. An episode takes the seating `(seed + deal) %
len(seatings)`. An `observer` is the address of a compiled function `observe(*observation, table)`,
which writes what the mover sees.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import (
    CACHE_LINE,
    address_of,
    call_address,
    lowest,
    new_cell,
    pointer_to,
    prefetch,
)
from unolab.engine.decisions import DECLINE, Decision
from unolab.engine.drivers.deciders import Deciders
from unolab.engine.drivers.single import STOP, play_out
from unolab.engine.events import can_log
from unolab.engine.game import break_tie, is_forced, is_over, share_of, start
from unolab.engine.observation import flat
from unolab.engine.seats import sides_at
from unolab.engine.state import (
    EVENTS_PER_TURN,
    HAND_BYTES,
    HANDS_START,
    NOBODY,
    POSITION_START,
    PUBLIC,
    Table,
)

# In place of an action, WAIT leaves a table as it is, and RESUME goes on after its log has grown.
WAIT, RESUME = -1, -2
DONE, STRATEGY_FAILED, LOG_IS_FULL = range(3)  # These say why `step_tables` has returned.
OFFSETS = np.array(flat.OFFSETS)
# About this many bytes at the start of the rules record are read in play. Only speed depends on it.
PREFETCHED_RULES = 768
EPISODE = np.dtype(
    [
        ("reward", "f8"),
        ("terminated", "?"),
        ("truncated", "?"),
        ("illegal", "?"),
        ("seat", "i8"),  # of the agent who is asked, or was asked last
        ("seed", "i8"),
        ("deal", "i8"),
    ],
    align=True,
)

Observations = NDArray[np.float32]
Masks = NDArray[np.int8]


class _Agents(NamedTuple):
    """A recorder that steers the loop: it makes one agent's choice, and stops at the next."""

    seating: Ints
    # This points to one integer: the agent's choice, or STOP once that has been made.
    choice: Any

    @inline
    def on_move(self, table: Table, best: int) -> int:
        """Return a strategy's or a forced choice, the agent's choice once, and after that STOP."""
        if _is_log_full(table):
            return STOP
        if is_forced(table) or self.seating[table.mover] != NOBODY:
            return break_tie(table, best)
        choice: int = self.choice[0]
        self.choice[0] = STOP
        return choice


@kernel
def step_tables(
    first: int,
    tables: Any,
    episodes: Any,
    deciders: Deciders,
    seatings: Ints,
    actions: Ints,
    observer: int,
    seen: Observations,
    masks: Masks,
) -> tuple[int, int]:
    """Make an action at each table from `first` on. Return the table at which it stopped, and why.

    A table whose episode has ended starts its next deal instead. This fills in the observations
    `seen`, and the `masks` of legal actions, which must begin as zeros.
    """
    for index in range(first, len(tables)):
        table, episode, action = tables[index], episodes[index], actions[index]
        _fetch(tables[min(index + 1, len(tables) - 1)], seatings.shape[1])
        why = DONE if action == WAIT else _advance(table, episode, deciders, seatings, action)
        if why != DONE:
            return index, why
        _observe(table, episode.seat, observer, seen[index])
        options, offset = _on_offer(table, episode)
        while options:
            masks[index, offset + lowest(options)] = 1
            options &= options - 1
    return len(tables), DONE


@inline
def _fetch(table: Table, players: int) -> None:
    """Start loading a table that the other tables have pushed out of the processor's cache."""
    for offset in range(0, PREFETCHED_RULES, CACHE_LINE):
        prefetch(address_of(table) + offset)
    for offset in range(POSITION_START, HANDS_START + players * HAND_BYTES, CACHE_LINE):
        prefetch(address_of(table) + offset)


@inline
def _advance(table: Table, episode: Any, deciders: Deciders, seatings: Ints, action: int) -> int:
    """Make one action or start the next deal, and play on until an agent is asked."""
    choice = new_cell()
    choice[0] = STOP
    if episode.terminated or episode.truncated:
        episode.reward, episode.terminated, episode.truncated = 0.0, False, False
        episode.illegal, episode.seat, table.seed = False, NOBODY, episode.seed
        episode.deal += 1
        start(table, episode.deal)
    elif action != RESUME:
        options, offset = _on_offer(table, episode)
        choice[0] = action - offset
        # An illegal action loses the episode. The mask of options has 64 bits.
        if not (0 <= choice[0] < 64 and options >> choice[0] & 1):
            episode.reward, episode.terminated, episode.illegal = _reward(table, 0.0), True, True
            return DONE
    seating = seatings[(episode.seed % len(seatings) + episode.deal) % len(seatings)]
    if not play_out(table, deciders, seating, _Agents(seating, choice)):
        return STRATEGY_FAILED
    if not is_over(table):
        if _is_log_full(table):
            return LOG_IS_FULL
        episode.seat = table.mover
    elif episode.seat == NOBODY:  # No agent was asked, so the episode ends only at its next step.
        episode.seat = 0
        while seating[episode.seat] != NOBODY:
            episode.seat += 1
    else:
        episode.reward = _reward(table, share_of(table, episode.seat))
        # A blocked round has no winner either, but it has come to its end by the rules.
        episode.terminated = table.winner != NOBODY or table.idle_turns == table.rules.players
        episode.truncated = not episode.terminated
    return DONE


@inline
def _is_log_full(table: Table) -> bool:
    """Return whether the events of the next move might not fit into the log."""
    # A card may take its player's whole hand with it, or give every seat a new one.
    extra = table.hands[table.mover].cards.size + table.rules.players
    needed = table.logged[PUBLIC] + 2 * EVENTS_PER_TURN + extra
    return bool(can_log(table) and table.logs[PUBLIC].room < needed)


@inline
def _on_offer(table: Table, episode: Any) -> tuple[int, int]:
    """Return the mask of options, and the offset that turns an option into an action.

    There is always at least one, so that an agent can sample from the mask after the end too.
    """
    if is_over(table) or episode.illegal:
        return 1 << DECLINE, 0
    return table.options, OFFSETS[table.decision]


@inline
def _reward(table: Table, share: float) -> float:
    """Scale a share of the win, so that a win is 1, an equal share 0, and the losers share -1."""
    return (share * sides_at(table) - 1) / (sides_at(table) - 1)


@inline
def _observe(table: Table, seat: int, observer: int, seen: Observations) -> None:
    """Write a seat's observation. A seat that is not to move is shown no decision."""
    mover, decision = table.mover, table.decision
    if seat != mover:
        table.mover, table.decision = seat, Decision.OVER.value
    call_address(observer, (pointer_to(seen), table))
    table.mover, table.decision = mover, decision


@kernel
def seen_from(tables: Any, seat: int, observer: int, seen: Observations) -> float:
    """Write the observation of any seat at the first table, and return its reward if it is over."""
    _observe(tables[0], seat, observer, seen)
    return _reward(tables[0], share_of(tables[0], seat))
