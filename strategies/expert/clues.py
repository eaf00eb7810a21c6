"""What `expert` knows: the *facts* of its view, and a row of *clues* on each other hand.

A numba kernel cannot take a view, so `facts_of` turns it into plain numbers. In play the network
gets nothing else, so no hidden card can reach it. The clues are then read from the latest events.

A draw shows that the cards then held did not fit. So for each color and rank, a seat has some
*open* cards, which came later and could still be of that kind. A card that fitted might have been
played, so each turn on which it stayed makes it less *likely*. Other moves are weaker evidence,
which holds only for a player of a certain habit. Each habit has counts of its own, and the network
learns how far to trust them.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import CARDS, FACES, RANKS_PER_COLOR, WILD, WILD_DRAW_FOUR, Color, Rank
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.events import Action
from unolab.engine.observation.view import HouseRules, View
from unolab.engine.state import COLOR_OF, RANK_OF

REMEMBERED = 48  # Only this many of the latest events are read.
# The places of a seat's numbers in `Facts.seats`. COULD_HOLD has a count for each color.
SIZE, IS_PARTNER, NAMED, COULD_HOLD, PER_SEAT = 0, 1, 2, 3, 7
PER_EVENT = 7  # These are its action, seat, other seat, top card, color, count and hand size.

# These are the places in a seat's row of clues. Those before COUNTS are counts of cards. Each name
# starts a run of four, one for each color, unless its comment says otherwise.
OPEN = 0
OPEN_WILD = 4  # One count, of the cards that could be wild.
IF_THRIFTY = 5  # The open cards, if it plays a wild only when nothing else fits.
IF_LOYAL = 9  # The open cards, if it never leaves a color that it holds.
IF_EAGER = 13  # The cards that could be action cards, if it plays those first.
OPEN_RANK = 17  # The open cards, for each rank.
LIKELY = 32  # The open cards again, each weighted by how likely it is.
LIKELY_RANK = 36  # The same for each rank, and then five unused places.
COUNTS = 56  # This is no place of its own, but the end of the counts.
CHOSE, PLAYED = 56, 60  # How lately it chose each color, and how lately it played it.
CLUES = 64  # The length of a row.
UNKNOWN = 1e9  # A count starts at this, and is later capped at the size of the hand.
# When a player plays a card, the odds that it holds others that would have fitted are multiplied by
# STAYS, or by STAYS_FOR_WILD if it played a wild. CHOSEN is the extra weight of a color that it has
# chosen. These round numbers predict the hands of `learned` and `gaur-2p` well.
STAYS, STAYS_FOR_WILD, CHOSEN = 0.7, 0.1, 4


class Facts(NamedTuple):
    """The parts of a view that `expert` uses. Most fields are the view's own."""

    rules: HouseRules
    decision: int
    top: int
    color: int
    previous_color: int
    penalty: int
    turn: int
    stock_size: int
    hand: Any  # The copies of each face in the own hand.
    unseen: Any  # The copies of each face in the stock and the other hands.
    seats: Any  # PER_SEAT numbers for each seat.
    events: Any  # PER_EVENT numbers for each event, after a 0 that keeps an empty array's type.


def facts_of(view: View) -> Facts:
    """Return the facts of a view. This is plain Python that the strategy compiler translates."""
    is_finite = not view.rules.infinite_deck
    hand = [view.hand.count(card) for card in CARDS]
    unseen = [
        view.deck.count(card) - is_finite * (view.hand.count(card) + view.discards.count(card))
        for card in CARDS
    ]
    seats: list[int] = []
    for seat in view.seats:
        seats += (seat.hand_size, int(seat.is_partner), int(seat.named_color))
        seats += [seat.could_hold[color] for color in range(4)]
    events = [0]
    for event in view.history[-REMEMBERED:]:
        events += (int(event.action), event.seat, event.other, event.card.face, int(event.color))
        events += (event.count, event.hand_size)
    return Facts(
        view.rules,
        int(view.decision),
        view.top.face,
        int(view.color),
        int(view.previous_color),
        view.penalty,
        view.turn,
        view.stock_size,
        np.array(hand),
        np.array(unseen),
        np.array(seats),
        np.array(events),
    )


@allocating_kernel
def read_history(facts: Facts) -> Any:
    """Go through the latest events, and return the clues as an array [seat, clue].

    Seat 0 is the viewer, whose own moves give no clues. While the loop runs, `top` and `color` are
    those from before the event, and `drawer` is the seat that drew in the event before, or -1.
    """
    players = len(facts.seats) // PER_SEAT
    clues = np.empty((players, CLUES), np.float32)
    _forget(clues)
    events, top, color, drawer = facts.events, 0, Color.NONE.value, -1
    for at in range(1, len(events), PER_EVENT):
        action, seat, other, face = events[at], events[at + 1], events[at + 2], events[at + 3]
        count, size = events[at + 5], events[at + 6]
        if action == Action.DISCARD:  # `could_hold` tells of this, and its card is not on top.
            continue
        if action == Action.SWAP and min(seat, other) > 0:
            for clue in range(CLUES):
                clues[seat, clue], clues[other, clue] = clues[other, clue], clues[seat, clue]
        elif action in (Action.SWAP.value, Action.SHUFFLE.value):
            # The viewer swapped with one seat, whose row alone is forgotten. Or else all hands
            # moved on or were shuffled (`other` is -1), and for simplicity all rows are.
            _forget(clues[max(seat, other) :][:1] if other >= 0 else clues)
        elif seat and action == Action.PLAY:
            _played(clues[seat], face, top, color, size, seat == drawer)
        elif seat and action == Action.COLOR:
            clues[seat, CHOSE + events[at + 4]] = 1
        elif seat and count:  # It drew, or took a penalty.
            _gained(clues[seat], count, size)
            if action == Action.DRAW:  # A drawn card that fitted is taken to be played at once.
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
    """Write the copies of each face that a hand of this size and these clues should hold.

    `clues` is one seat's row. Each face's weight is its unseen copies times the room that the clues
    leave for it, and the weights are then scaled to add up to the size.
    """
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
    """Set the clues of these seats to those of a hand of which nothing is known."""
    for seat in range(len(clues)):
        for clue in range(CLUES):
            clues[seat, clue] = UNKNOWN if clue < COUNTS else 0


@inline
def _at_most(clues: Any, size: int) -> None:
    """Cap a seat's counts at the size of its hand."""
    for clue in range(COUNTS):
        clues[clue] = min(clues[clue], np.float32(size))


@inline
def _gained(clues: Any, count: int, size: int) -> None:
    """Note that a seat took `count` cards, which may be anything, and now holds `size`."""
    for clue in range(COUNTS):
        clues[clue] = min(clues[clue] + np.float32(count), np.float32(size))
    for color in range(4):
        clues[CHOSE + color] *= (size - count) / size


@inline
def _drew_on(clues: Any, top: int, color: int) -> None:
    """Note that none of the cards that a seat held would fit on this top card and color."""
    clues[OPEN + color] = clues[LIKELY + color] = clues[OPEN_WILD] = clues[CHOSE + color] = 0
    clues[IF_THRIFTY + color] = clues[IF_LOYAL + color] = clues[IF_EAGER + color] = 0
    clues[OPEN_RANK + RANK_OF[top]] = clues[LIKELY_RANK + RANK_OF[top]] = 0


@inline
def _played(clues: Any, face: int, top: int, before: int, size: int, was_drawn: bool) -> None:
    """Note that a seat played a card on `top`, while the color was `before`.

    The card was one of the open ones of its kind, so each count loses its likely share of it. That
    is a rule of thumb, as are the rates below at which PLAYED and CHOSE fade and grow. The network
    was trained on these very numbers, so none of them can change without training it again.
    """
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
