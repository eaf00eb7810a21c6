"""What `expert` knows: the *facts* of its view, and a *guess* at each other hand.

A numba kernel cannot take a view, so `facts_of` turns it into plain numbers. In play the network
gets nothing else, so no hidden card can reach it. A guess starts as a row of *clues*, which are
read from the latest events, and from those come the cards that the hand is expected to hold.

A draw shows that the cards then held did not fit. So for each color and rank, a seat has some
*open* cards, which came later and could still be of that kind. A card that fitted might have been
played, so each turn on which it stayed makes it less *likely*. Other moves are weaker evidence,
which holds only for a player of a certain habit. Each habit has counts of its own, and the network
learns how far to trust them.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import FACES, RANKS_PER_COLOR, WILD, WILD_DRAW_FOUR, Color, Rank
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.compiled.native import lowest, swap_records
from unolab.engine.events import Action
from unolab.engine.observation.view import HouseRules, View
from unolab.strategies.networks.masks import STOPPERS, Holding, suit
from unolab.strategies.networks.own_hand import holding, unseen_copies

REMEMBERED = 48  # Only this many of the latest events are read.
# A seat has its hand's size, whether it is the partner, its named color, and four more.
PER_SEAT = 7
# `facts_of` packs an event into two integers, which is quicker than seven, and this unpacks them.
# The `rank` and the `color` are those on top after the event.
EVENT = np.dtype(
    [(name, "i1") for name in ("action", "seat", "other", "rank")]
    + [(name, "i4") for name in ("color", "count", "hand_size")]
)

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

GUESS = np.dtype(
    [
        ("clues", "f4", CLUES),
        ("size", "i8"),
        ("is_partner", "i8"),
        ("named", "i8"),
        # `expect` fills in the rest.
        ("copies", "f4", FACES),
        ("of_color", "f4", 4),
        ("stoppers", "f4", 4),  # by color
        ("lacks", "f4", COUNTS),  # the share of the hand that each count leaves out
    ],
    align=True,
)


class Facts(NamedTuple):
    """The parts of a view that `expert` uses. Most fields are the view's own."""

    rules: HouseRules
    decision: int
    rank: int  # That of the top card.
    color: int
    previous_color: int
    penalty: int
    turn: int
    stock_size: int
    held: Holding
    hand: Any  # The copies of each face in the own hand.
    unseen: Any  # The copies of each face in the stock and the other hands.
    seats: Any  # PER_SEAT numbers for each seat, which end with its `could_hold`.
    events: Any  # The packed events, after a 0 that keeps an empty array's type.


def facts_of(view: View) -> Facts:
    """Return the facts of a view. This is plain Python that the strategy compiler translates."""
    seats: list[int] = []
    for seat in view.seats:
        seats += (seat.hand_size, int(seat.is_partner), int(seat.named_color))
        seats += seat.could_hold[:4]
    events = [0]
    for event in view.history[-REMEMBERED:]:
        who = event.action | event.seat << 8 | event.other % 256 << 16
        events.append(who | event.card.rank << 24 | event.color << 32)
        events.append(event.count | event.hand_size << 32)
    return Facts(
        view.rules,
        int(view.decision),
        int(view.top.rank),
        int(view.color),
        int(view.previous_color),
        view.penalty,
        view.turn,
        view.stock_size,
        holding(view),
        np.array([view.hand._pile.counts[face] for face in range(FACES)]),
        np.array(
            [unseen_copies(view, face, not view.rules.infinite_deck) for face in range(FACES)]
        ),
        np.array(seats),
        np.array(events),
    )


@allocating_kernel
def read_history(facts: Facts) -> Any:
    """Go through the latest events, and return a GUESS for each seat, as far as its clues."""
    guesses = np.empty(len(facts.seats) // PER_SEAT, GUESS)
    _read_events(facts.events[1:].view(EVENT), guesses)
    for seat in range(len(guesses)):
        _note_seat(guesses[seat], facts.seats[seat * PER_SEAT :], seat)
    return guesses


@kernel
def _read_events(events: Any, guesses: Any) -> None:
    """Work out the clues. Seat 0 is the viewer, whose own moves give none.

    While the loop runs, `rank` and `color` are those from before the event, and `drawer` is the
    seat that drew in the event before, or -1.
    """
    _forget(guesses)
    rank, color, drawer = 0, Color.NONE.value, -1
    for event in events:
        action, seat, other = event.action, event.seat, event.other
        clues = guesses[seat].clues
        if action == Action.DISCARD:  # `could_hold` tells of this, and its card is not on top.
            continue
        if action == Action.SWAP and min(seat, other) > 0:
            swap_records(guesses[seat], guesses[other])
        elif action in (Action.SWAP.value, Action.SHUFFLE.value):
            # The viewer swapped with one seat, whose clues alone are forgotten. Or else all hands
            # moved on or were shuffled (`other` is -1), and for simplicity all clues are.
            _forget(guesses[max(seat, other) :][:1] if other >= 0 else guesses)
        elif seat and action == Action.PLAY:
            _played(clues, event, rank, color, seat == drawer)
        elif seat and action == Action.COLOR:
            clues[CHOSE + event.color] = 1
        elif seat and event.count:  # It drew, or took a penalty.
            _gained(clues, event.count, event.hand_size)
            if action == Action.DRAW:  # A drawn card that fitted is taken to be played at once.
                _drew_on(clues, event.rank, event.color)
        rank, color, drawer = event.rank, event.color, seat if action == Action.DRAW else -1


@kernel
def _note_seat(guess: Any, numbers: Any, seat: int) -> None:
    """Add what the view shows of a seat to its guess. The viewer's clues stay unknown."""
    guess.size, guess.is_partner, guess.named = numbers[:3]
    if seat:
        _gained(guess.clues, 0, guess.size)
        for color in range(4):
            for clue in (OPEN + color, LIKELY + color):
                guess.clues[clue] = min(guess.clues[clue], numbers[3 + color])


@kernel
def expect(guess: Any, size: int, unseen: Any) -> None:
    """Fill in the cards that a hand of this size should hold, by the clues of a guess.

    Each face's weight is its unseen copies times the room that the clues leave for it, and the
    weights are then scaled to add up to the size.
    """
    clues, copies = guess.clues, guess.copies
    tiny = total = np.float32(1e-6)
    for color in range(4):
        odds = clues[LIKELY + color] / (clues[OPEN + color] + tiny)
        odds *= np.float32(1 + CHOSEN * clues[CHOSE + color] / size)
        for rank in range(RANKS_PER_COLOR):
            room = min(clues[OPEN + color], clues[OPEN_RANK + rank])
            room *= odds * clues[LIKELY_RANK + rank] / (clues[OPEN_RANK + rank] + tiny)
            copies[color * RANKS_PER_COLOR + rank] = room
    copies[WILD] = copies[WILD_DRAW_FOUR] = clues[OPEN_WILD]
    for face in range(FACES):
        copies[face] *= np.float32(unseen[face])
        total += copies[face]
    for face in range(FACES):
        copies[face] *= np.float32(size) / total
    for color in range(4):
        guess.of_color[color] = among(guess, suit(color))
        guess.stoppers[color] = among(guess, suit(color) & STOPPERS)
    for clue in range(COUNTS):
        guess.lacks[clue] = 1 - clues[clue] / size


@inline
def among(guess: Any, faces: int) -> float:
    """Sum the expected copies of these faces."""
    total = 0.0
    while faces:
        total += guess.copies[lowest(faces)]
        faces &= faces - 1
    return total


@inline
def _forget(guesses: Any) -> None:
    """Set the clues of these guesses to those of a hand of which nothing is known."""
    for guess in guesses:
        guess.clues[:COUNTS], guess.clues[COUNTS:] = UNKNOWN, 0


@inline
def _gained(clues: Any, count: int, size: int) -> None:
    """Note that a seat took `count` cards, which may be anything, and now holds `size`.

    With a count of 0, this only caps the seat's counts at the size of its hand.
    """
    for clue in range(COUNTS):
        clues[clue] = min(clues[clue] + np.float32(count), np.float32(size))
    for color in range(4):
        clues[CHOSE + color] *= (size - count) / size


@inline
def _drew_on(clues: Any, rank: int, color: int) -> None:
    """Note that none of the cards that a seat held would fit on this rank and color."""
    clues[OPEN + color] = clues[LIKELY + color] = clues[OPEN_WILD] = clues[CHOSE + color] = 0
    clues[IF_THRIFTY + color] = clues[IF_LOYAL + color] = clues[IF_EAGER + color] = 0
    clues[OPEN_RANK + rank] = clues[LIKELY_RANK + rank] = 0


@inline
def _played(clues: Any, event: Any, top: int, before: int, was_drawn: bool) -> None:
    """Note that a seat played a card on the rank `top`, while the color was `before`.

    The card was one of the open ones of its kind, so each count loses its likely share of it. That
    is a rule of thumb, as are the rates below at which PLAYED and CHOSE fade and grow. The network
    was trained on these very numbers, so none of them can change without training it again.
    """
    color, rank, is_wild = event.color, event.rank, event.rank >= Rank.WILD
    _gained(clues, 0, event.hand_size + 1)
    alike = clues[OPEN_WILD] if is_wild else min(clues[OPEN + color], clues[OPEN_RANK + rank])
    share = np.float32(1 if was_drawn else 1 / max(alike, 1))
    for clue in range(COUNTS):
        clues[clue] -= min(np.float32(1), clues[clue] * share)
    if was_drawn or before == Color.NONE:
        return
    for clue in (LIKELY + before, LIKELY_RANK + top):
        clues[clue] *= STAYS_FOR_WILD if is_wild else STAYS
    for each in range(4):
        clues[PLAYED + each] *= 0.75
    if is_wild:
        clues[IF_THRIFTY + before] = clues[CHOSE + before] = 0
    else:
        clues[PLAYED + color] += 0.5
        clues[CHOSE + color] = 0.35 * clues[CHOSE + color] + 0.15 * (color != before)
    if color != before:
        clues[IF_LOYAL + before] = 0
    if is_wild or rank < Rank.SKIP:
        clues[IF_EAGER + before] = 0
