"""Many tables in step, for agents that learn: one call makes an action at each of them.

This is the driver under the Gymnasium and PettingZoo environments. An *episode* is one deal.
Strategies and forced moves are played on the way to an agent's next decision. A deal that ends
before any agent is asked still takes one step, with DECLINE as its only action, since skipping it
would hide its result.
"""

from collections.abc import Sequence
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
from unolab.engine.drivers.deciders import Deciders, DecisionFailed, tables_for
from unolab.engine.drivers.single import STOP, play_out
from unolab.engine.events import can_log
from unolab.engine.game import break_tie, has_won, is_forced, is_over, start
from unolab.engine.observation import flat
from unolab.engine.rules import Rules
from unolab.engine.seats import sides_at
from unolab.engine.state import (
    EVENT_BYTES,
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
DONE, STRATEGY_FAILED, LOG_IS_FULL = range(3)  # These say why `_step` has returned.
# A table logs events if a strategy reads the history. Its log starts with room for this many, and
# grows when it is full, since room for the longest game at every table would take gigabytes.
FIRST_ROOM = 256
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


class Tables:
    """Tables that advance together, each through its own episodes.

    In a seating, an agent's seat is NOBODY. An episode takes the seating `(seed + deal) %
    len(seatings)`. An `observer` is the address of a compiled function `observe(*observation,
    table)`, which writes what the mover sees.
    """

    def __init__(
        self, rules: Rules, deciders: Deciders, seatings: Sequence[Sequence[int]], count: int
    ) -> None:
        self.rules, self.seatings = rules, np.array(seatings, np.int64)
        players = self.seatings.shape[1]
        self.size = flat.size(players, rules.multiples)
        self.tables = tables_for(deciders, rules, players, seed=0, count=count)
        self.episodes = np.zeros(count, EPISODE)
        self._logs: dict[int, Any] = {}  # each table needs its own
        for index in np.flatnonzero(self.tables["logs"]["room"][:, PUBLIC]).tolist():
            self._give_log(index, np.zeros(FIRST_ROOM * EVENT_BYTES, np.uint8))

    def prepare(self, which: Any, seeds: Any, deals: Any) -> None:
        """Make the tables `which` answer their next action by starting these deals."""
        episodes = self.episodes
        # `_advance` starts the next deal after an episode that has ended, so pretend that the one
        # before has.
        episodes["seed"][which], episodes["deal"][which] = seeds, deals - 1
        episodes["terminated"][which] = True

    def step(self, actions: Ints, deciders: Deciders, observer: int) -> tuple[Observations, Masks]:
        """Make an action at each table. Return the observations and the masks of legal actions.

        A table whose episode has ended starts its next deal instead. `actions` may be overwritten.
        """
        seen = np.empty((len(actions), self.size), np.float32)
        masks = np.zeros((len(actions), flat.ACTIONS), np.int8)
        arguments = self.tables, self.episodes, deciders, self.seatings, actions, observer
        index, why = _step(0, *arguments, seen, masks)
        while why == LOG_IS_FULL:
            self._give_log(index, np.tile(self._logs[index], 2))
            actions[index] = RESUME
            index, why = _step(index, *arguments, seen, masks)
        if why == STRATEGY_FAILED:
            raise DecisionFailed(self.tables[index])
        return seen, masks

    def seen_from(self, index: int, seat: int, observer: int) -> tuple[Observations, float]:
        """Return the observation and the reward of any seat at one table."""
        seen = np.empty(self.size, np.float32)
        return seen, _seen_from(self.tables, index, seat, observer, seen)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Point each table at its log again, since copying does not follow addresses."""
        vars(self).update(state)
        for index, log in self._logs.items():
            self._give_log(index, log)

    def _give_log(self, index: int, log: Any) -> None:
        self._logs[index] = log
        self.tables["logs"][index, PUBLIC] = log.ctypes.data, len(log) // EVENT_BYTES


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
def _step(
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
    """Advance the tables from `first` on. Return the table at which it stopped, and why."""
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
            episode.reward, episode.terminated, episode.illegal = _loss(table), True, True
            return DONE
    seating = seatings[_rotation(episode, len(seatings))]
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
        episode.reward = _reward(table, episode.seat)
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
def _rotation(episode: Any, rotations: int) -> int:
    """Return which of the seatings an episode is played in."""
    return int((episode.seed % rotations + episode.deal) % rotations)


@inline
def _on_offer(table: Table, episode: Any) -> tuple[int, int]:
    """Return the mask of options, and the offset that turns an option into an action.

    There is always at least one, so that an agent can sample from the mask after the end too.
    """
    if is_over(table) or episode.illegal:
        return 1 << DECLINE, 0
    return table.options, OFFSETS[table.decision]


@inline
def _reward(table: Table, seat: int) -> float:
    if not is_over(table) or table.winner == NOBODY:
        return 0.0
    return 1.0 if has_won(table, seat) else _loss(table)


@inline
def _loss(table: Table) -> float:
    """Return the reward for losing. The losing sides share -1 among them."""
    return -1 / (sides_at(table) - 1)


@inline
def _observe(table: Table, seat: int, observer: int, seen: Observations) -> None:
    """Write a seat's observation. A seat that is not to move is shown no decision."""
    mover, decision = table.mover, table.decision
    if seat != mover:
        table.mover, table.decision = seat, Decision.OVER.value
    call_address(observer, (pointer_to(seen), table))
    table.mover, table.decision = mover, decision


@kernel
def _seen_from(tables: Any, index: int, seat: int, observer: int, seen: Observations) -> float:
    _observe(tables[index], seat, observer, seen)
    return _reward(tables[index], seat)
