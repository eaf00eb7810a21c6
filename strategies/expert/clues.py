"""What the history tells of the other hands.

A draw shows that the cards then held did not fit. So for each color and rank, a seat has some
*open* cards, which came later and could still be of that kind. Other moves are weaker evidence of
the same sort, and have counts of their own; the network learns how far to trust each.
A card that fitted might have been played, so each turn that it stayed makes it less *likely*.
"""

from typing import Any

import numpy as np

from unolab.engine.cards import FACES, RANKS_PER_COLOR, WILD, WILD_DRAW_FOUR, Color, Rank
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.events import Action
from unolab.engine.state import COLOR_OF, RANK_OF
from unolab.strategies.expert.facts import COULD_HOLD, PER_EVENT, PER_SEAT, SIZE, Facts

# A seat's clues. Open cards: of a color, or wild; of a color if it plays wilds last, if it never
# leaves a color that it holds, and of an action card of a color if it plays those first; of a rank.
OPEN, OPEN_WILD, IF_THRIFTY, IF_LOYAL, IF_EAGER, OPEN_RANK = 0, 4, 5, 9, 13, 17
# The open cards of a color and of a rank, each counted by how likely it is. Wilds have spare ranks.
LIKELY, LIKELY_RANK, COUNTS = 32, 36, 56
# How lately it chose each color, and played it.
CHOSE, PLAYED, CLUES = 56, 60, 64
UNKNOWN = 1e9
# Odds that a fitting card stays when another is played, and when a wild is. With the weight of a
# chosen color, they are round numbers that tell the hands of `learned` and `gaur-2p` well.
STAYS, STAYS_FOR_WILD, CHOSEN = 0.7, 0.1, 4


@allocating_kernel
def read_history(facts: Facts) -> Any:
    """[seat, clue]"""
    players = len(facts.seats) // PER_SEAT
    clues = np.empty((players, CLUES), np.float32)
    _forget(clues)
    events, top, color, drawer = facts.events, 0, Color.NONE.value, -1
    for at in range(1, len(events), PER_EVENT):
        action, seat, other, face = events[at], events[at + 1], events[at + 2], events[at + 3]
        count, size = events[at + 5], events[at + 6]
        if action == Action.SWAP and min(seat, other) > 0:
            for clue in range(CLUES):
                clues[seat, clue], clues[other, clue] = clues[other, clue], clues[seat, clue]
        elif action == Action.SWAP:
            _forget(clues[max(seat, other) :][:1] if other >= 0 else clues)
        elif seat and action == Action.PLAY:
            _played(clues[seat], face, top, color, size, seat == drawer)
        elif seat and action == Action.COLOR:
            clues[seat, CHOSE + events[at + 4]] = 1
        elif seat and count:
            _gained(clues[seat], count, size)
            if action == Action.DRAW:
                _drew_on(clues[seat], face, events[at + 4])
        top, color, drawer = face, events[at + 4], seat if action == Action.DRAW else -1
    for seat in range(1, players):
        _at_most(clues[seat], facts.seats[seat * PER_SEAT + SIZE])
        for color in range(4):
            most = facts.seats[seat * PER_SEAT + COULD_HOLD + color]
            for clue in (OPEN + color, LIKELY + color):
                clues[seat, clue] = min(clues[seat, clue], most)
    return clues


@kernel
def expect_cards(clues: Any, size: int, unseen: Any, expected: Any) -> None:
    """Write the copies of each face that a hand of this size can be expected to hold."""
    tiny = total = np.float32(1e-6)
    for color in range(4):
        odds = clues[LIKELY + color] / (clues[OPEN + color] + tiny)
        odds *= np.float32(1 + CHOSEN * clues[CHOSE + color] / size)
        for rank in range(RANKS_PER_COLOR):
            room = min(clues[OPEN + color], clues[OPEN_RANK + rank])
            room *= odds * clues[LIKELY_RANK + rank] / (clues[OPEN_RANK + rank] + tiny)
            expected[color * RANKS_PER_COLOR + rank] = room
    expected[WILD] = expected[WILD_DRAW_FOUR] = clues[OPEN_WILD]
    for face in range(FACES):
        expected[face] *= np.float32(unseen[face])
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
    clues[OPEN + color] = clues[LIKELY + color] = clues[OPEN_WILD] = clues[CHOSE + color] = 0
    clues[IF_THRIFTY + color] = clues[IF_LOYAL + color] = clues[IF_EAGER + color] = 0
    clues[OPEN_RANK + RANK_OF[top]] = clues[LIKELY_RANK + RANK_OF[top]] = 0


@inline
def _played(clues: Any, face: int, top: int, before: int, size: int, was_drawn: bool) -> None:
    """The card was among the open ones of its kind, and newer cards are open to more."""
    color, rank = COLOR_OF[face], RANK_OF[face]
    _at_most(clues, size + 1)
    among = clues[OPEN_WILD] if face >= WILD else min(clues[OPEN + color], clues[OPEN_RANK + rank])
    share = np.float32(1 if was_drawn else 1 / max(among, 1))
    for clue in range(COUNTS):
        clues[clue] -= min(np.float32(1), clues[clue] * share)
    if was_drawn or before == Color.NONE:
        return
    for clue in (LIKELY + before, LIKELY_RANK + int(RANK_OF[top])):
        clues[clue] *= STAYS_FOR_WILD if face >= WILD else STAYS
    for each in range(4):
        clues[PLAYED + each] *= 0.75
    if face >= WILD:
        clues[IF_THRIFTY + before] = clues[CHOSE + before] = 0
    else:
        clues[PLAYED + color] += 0.5
        clues[CHOSE + color] = 0.35 * clues[CHOSE + color] + 0.15 * (color != before)
    if color != before:
        clues[IF_LOYAL + before] = 0
    if face >= WILD or rank < Rank.SKIP:
        clues[IF_EAGER + before] = 0
