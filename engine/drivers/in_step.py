"""Many tables in step, for agents that learn: one call makes an action at each of them.

An episode is a deal. Strategies and forced moves are played on the way to an agent's next decision.
A deal that ends before any agent is asked still takes one step, with DECLINE as its only action:
to skip it would hide its result.
"""

import contextlib
import mmap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import (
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
from unolab.engine.game import break_tie, has_won, is_forced, is_over, start
from unolab.engine.observation import flat
from unolab.engine.observation.snapshot import logs_of
from unolab.engine.rules import Rules
from unolab.engine.seats import sides_at
from unolab.engine.state import (
    EVENT_BYTES,
    HAND_BYTES,
    HANDS_START,
    NOBODY,
    POSITION_START,
    PUBLIC,
    Table,
)

WAIT = -1  # in place of an action: leave the table as it is
OFFSETS = np.array(flat.OFFSETS)
CACHE_LINE, RULES_IN_USE = 64, 384  # in bytes; the second is of the options and the first seats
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
    """An agent's seat is NOBODY. An episode takes the seating `(seed + deal) % len(seatings)`.

    Like a decider, an `observer` is an address: that of `observe(*observation, table)`.
    """

    def __init__(
        self, rules: Rules, deciders: Deciders, seatings: Sequence[Sequence[int]], count: int
    ) -> None:
        self.rules, self.seatings = rules, np.array(seatings, np.int64)
        players = self.seatings.shape[1]
        self.size = flat.size(players, rules.multiples)
        self.tables = tables_for(deciders, rules, players, 0, count)
        self.episodes = np.zeros(count, EPISODE)
        self._own_logs([b""] * count)

    def prepare(self, which: Any, seeds: Any, deals: Any) -> None:
        """These tables will answer their next action by starting these deals."""
        episodes = self.episodes
        episodes["seed"][which], episodes["deal"][which] = seeds, deals - 1
        episodes["terminated"][which] = True

    def step(self, actions: Ints, deciders: Deciders, observer: int) -> tuple[Observations, Masks]:
        """A table whose episode has ended starts its next deal instead."""
        seen = np.empty((len(actions), self.size), np.float32)
        masks = np.zeros((len(actions), flat.ACTIONS), np.int8)
        failed = _step(
            self.tables, self.episodes, deciders, self.seatings, actions, observer, seen, masks
        )
        if failed >= 0:
            seating = self.seatings[_rotation(self.episodes[failed], len(self.seatings))]
            raise DecisionFailed(self.rules, self.tables[failed], seating[:, None].tolist())
        return seen, masks

    def seen_from(self, index: int, seat: int, observer: int) -> tuple[Observations, float]:
        """Any seat's observation and reward."""
        seen = np.empty(self.size, np.float32)
        return seen, _seen_from(self.tables, index, seat, observer, seen)

    def __getstate__(self) -> tuple[dict[str, Any], list[bytes]]:
        return vars(self) | {"_logs": []}, [logs_of(table)[PUBLIC] for table in self.tables]

    def __setstate__(self, state: tuple[dict[str, Any], list[bytes]]) -> None:
        vars(self).update(state[0])
        self.tables = self.tables.copy()
        self._own_logs(state[1])

    def _own_logs(self, contents: Sequence[bytes]) -> None:
        """Mapped one by one, so that only the few pages that are written take memory."""
        logs, self._logs = self.tables["logs"][:, PUBLIC], []
        for index in np.flatnonzero(logs["room"]).tolist():
            log = mmap.mmap(-1, int(logs["room"][index]) * EVENT_BYTES, access=mmap.ACCESS_COPY)
            if hasattr(mmap, "MADV_NOHUGEPAGE"):
                with contextlib.suppress(OSError):
                    log.madvise(mmap.MADV_NOHUGEPAGE)
            log.write(contents[index])
            logs["address"][index] = np.frombuffer(log, np.uint8).ctypes.data
            self._logs.append(log)


class _Agents(NamedTuple):
    """A recorder that makes the agent's choice, and stops at the next decision of an agent."""

    seating: Ints
    choice: Any  # a cell, which holds STOP once the choice is made

    @inline
    def on_move(self, table: Table, best: int) -> int:
        if is_forced(table) or self.seating[table.mover] != NOBODY:
            return break_tie(table, best)
        choice: int = self.choice[0]
        self.choice[0] = STOP
        return choice


@kernel
def _step(
    tables: Any,
    episodes: Any,
    deciders: Deciders,
    seatings: Ints,
    actions: Ints,
    observer: int,
    seen: Observations,
    masks: Masks,
) -> int:
    """Returns the table at which a strategy failed, or -1."""
    for index in range(len(tables)):
        table, episode, action = tables[index], episodes[index], actions[index]
        _fetch(tables[min(index + 1, len(tables) - 1)], seatings.shape[1])
        if action != WAIT and not _advance(table, episode, deciders, seatings, action):
            return index
        _observe(table, episode.seat, observer, seen[index])
        options, offset = _on_offer(table, episode)
        while options:
            masks[index, offset + lowest(options)] = 1
            options &= options - 1
    return -1


@inline
def _fetch(table: Table, players: int) -> None:
    """Since the last step, the other tables have pushed this one out of the cache."""
    for offset in range(0, RULES_IN_USE, CACHE_LINE):
        prefetch(address_of(table) + offset)
    for offset in range(POSITION_START, HANDS_START + players * HAND_BYTES, CACHE_LINE):
        prefetch(address_of(table) + offset)


@inline
def _advance(table: Table, episode: Any, deciders: Deciders, seatings: Ints, action: int) -> bool:
    """False if a strategy failed."""
    is_new, choice = episode.terminated or episode.truncated, new_cell()
    if is_new:
        episode.deal += 1
        episode.reward, episode.terminated, episode.truncated = 0.0, False, False
        episode.illegal, table.seed, choice[0] = False, episode.seed, STOP
        start(table, episode.deal)
    else:
        options, offset = _on_offer(table, episode)
        choice[0] = action - offset
        if not (0 <= choice[0] < 64 and options >> choice[0] & 1):
            episode.reward, episode.terminated, episode.illegal = _loss(table), True, True
            return True
    seating = seatings[_rotation(episode, len(seatings))]
    if not play_out(table, deciders, seating, _Agents(seating, choice)):
        return False
    if not is_over(table):
        episode.seat = table.mover
    elif is_new:
        episode.seat = 0
        while seating[episode.seat] != NOBODY:
            episode.seat += 1
    else:
        episode.reward = _reward(table, episode.seat)
        episode.terminated, episode.truncated = table.winner != NOBODY, table.winner == NOBODY
    return True


@inline
def _rotation(episode: Any, rotations: int) -> int:
    return int((episode.seed % rotations + episode.deal) % rotations)


@inline
def _on_offer(table: Table, episode: Any) -> tuple[int, int]:
    """The options, and what makes them actions. There is always one, for those who sample."""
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
    """The losing sides share -1."""
    return -1 / (sides_at(table) - 1)


@inline
def _observe(table: Table, seat: int, observer: int, seen: Observations) -> None:
    mover, decision = table.mover, table.decision
    if seat != mover:
        table.mover, table.decision = seat, Decision.OVER.value
    call_address(observer, (pointer_to(seen), table))
    table.mover, table.decision = mover, decision


@kernel
def _seen_from(tables: Any, index: int, seat: int, observer: int, seen: Observations) -> float:
    _observe(tables[index], seat, observer, seen)
    return _reward(tables[index], seat)
