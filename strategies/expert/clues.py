"""What the history tells of the other hands.

A draw shows that the cards then held did not fit. So for each color and rank, a seat has some
*open* cards, which came later and could still be of that kind. Other moves are weaker evidence of
the same sort, and have counts of their own; the network learns how far to trust each.
"""

from typing import Any

import numpy as np

from unolab.engine.cards import FACES, RANKS_PER_COLOR, WILD, Color, Rank
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.events import Action
from unolab.engine.state import COLOR_OF, RANK_OF
from unolab.strategies.expert.facts import COULD_HOLD, PER_EVENT, PER_SEAT, SIZE, Facts

# A seat's clues. Open cards: of a color, or wild; of a color if it plays wilds last, if it never
# leaves a color that it holds, and of an action card of a color if it plays those first; of a rank.
OPEN, OPEN_WILD, IF_THRIFTY, IF_LOYAL, IF_EAGER, OPEN_RANK, COUNTS = 0, 4, 5, 9, 13, 17, 32
# How lately it chose each color, and played it.
CHOSE, PLAYED, CLUES = 32, 36, 40
UNKNOWN = 1e9


@allocating_kernel
def read_history(facts: Facts) -> Any:
    """[seat, clue]"""
    players = len(facts.seats) // PER_SEAT
    clues = np.empty((players, CLUES), np.float32)
    _forget(clues)
    events, color, drawer = facts.events, Color.NONE.value, -1
    for at in range(1, len(events), PER_EVENT):
        action, seat, other, face = events[at], events[at + 1], events[at + 2], events[at + 3]
        count, size = events[at + 5], events[at + 6]
        if action == Action.SWAP and min(seat, other) > 0:
            for clue in range(CLUES):
                clues[seat, clue], clues[other, clue] = clues[other, clue], clues[seat, clue]
        elif action == Action.SWAP:
            _forget(clues[max(seat, other) :][:1] if other >= 0 else clues)
        elif seat and action == Action.PLAY:
            _played(clues[seat], face, color, size, seat == drawer)
        elif seat and action == Action.COLOR:
            clues[seat, CHOSE + events[at + 4]] = 1
        elif seat and count:
            _gained(clues[seat], count, size)
            if action == Action.DRAW:
                _drew_on(clues[seat], face, events[at + 4])
        color, drawer = events[at + 4], seat if action == Action.DRAW else -1
    for seat in range(1, players):
        _at_most(clues[seat], facts.seats[seat * PER_SEAT + SIZE])
        for color in range(4):
            most = facts.seats[seat * PER_SEAT + COULD_HOLD + color]
            clues[seat, OPEN + color] = min(clues[seat, OPEN + color], most)
    return clues


@kernel
def expect_cards(clues: Any, size: int, unseen: Any, expected: Any) -> None:
    """Write the copies of each face that a hand of this size can be expected to hold."""
    total = np.float32(1e-6)
    for face in range(FACES):
        room = clues[OPEN_WILD]
        if face < WILD:
            room = min(clues[OPEN + COLOR_OF[face]], clues[OPEN_RANK + RANK_OF[face]])
        expected[face] = room * np.float32(unseen[face])
        total += expected[face]
    for face in range(FACES):
        expected[face] *= np.float32(size) / total


@inline
def _forget(clues: Any) -> None:
    for seat in range(len(clues)):
        for clue in range(CLUES):
            clues[seat, clue] = UNKNOWN if clue < COUNTS else 0


@inline
def _at_most(clues: Any, size: int) -> None:
    for clue in range(COUNTS):
        clues[clue] = min(clues[clue], np.float32(size))


@inline
def _gained(clues: Any, count: int, size: int) -> None:
    for clue in range(COUNTS):
        clues[clue] = min(clues[clue] + np.float32(count), np.float32(size))
    for color in range(4):
        clues[CHOSE + color] *= (size - count) / size


@inline
def _drew_on(clues: Any, top: int, color: int) -> None:
    clues[OPEN + color] = clues[OPEN_WILD] = clues[CHOSE + color] = 0
    clues[IF_THRIFTY + color] = clues[IF_LOYAL + color] = clues[IF_EAGER + color] = 0
    if RANK_OF[top] < RANKS_PER_COLOR:
        clues[OPEN_RANK + RANK_OF[top]] = 0


@inline
def _played(clues: Any, face: int, before: int, size: int, was_drawn: bool) -> None:
    """The card was among the open ones of its kind, and newer cards are open to more."""
    color, rank = COLOR_OF[face], RANK_OF[face]
    _at_most(clues, size + 1)
    among = clues[OPEN_WILD] if face >= WILD else min(clues[OPEN + color], clues[OPEN_RANK + rank])
    share = np.float32(1 if was_drawn else 1 / max(among, 1))
    for clue in range(COUNTS):
        clues[clue] -= min(np.float32(1), clues[clue] * share)
    if was_drawn or before == Color.NONE:
        return
    for each in range(4):
        clues[PLAYED + each] *= 0.75
    if face >= WILD:
        clues[IF_THRIFTY + before] = clues[CHOSE + before] = 0
    else:
        clues[PLAYED + color] += 0.5
        clues[CHOSE + color] = 0.5 * clues[CHOSE + color] + 0.4 * (color != before)
    if color != before:
        clues[IF_LOYAL + before] = 0
    if face >= WILD or rank < Rank.SKIP:
        clues[IF_EAGER + before] = 0
