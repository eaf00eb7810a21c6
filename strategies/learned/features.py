"""What the network of `learned` is told about a move: 64 numbers on the position that it leaves.

The *rival* is the next player. A *stopper* is a Skip, Reverse or Draw Two, after which a player at
a table of two moves again. Sets of cards are masks of faces (`networks/masks.py`). The
factors bring each number to about 1, and the shipped weights depend on each one and on its place.

This is plain Python that the strategy compiler translates. It is written for speed, so it reads
piles in place of tuples of cards, and multiplies by truth values where a branch would be slower.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import CARDS, RANKS_PER_COLOR, WILD, Color, Rank
from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.jit import inline
from unolab.engine.decisions import Decision, first_option
from unolab.engine.observation.view import View
from unolab.engine.state import NUMBERS
from unolab.strategies.networks.masks import (
    DRAW_TWOS,
    STOPPERS,
    Holding,
    connected,
    count,
    holding,
    linked,
    of_rank,
    same_color,
    same_rank,
    suit,
    without,
)
from unolab.strategies.networks.network import Layer, Network, forward, other_colors, strengths_of

INPUTS, HIDDEN = 64, 32
NETWORK = Network((Layer(INPUTS, HIDDEN, start=0),), head=INPUTS * HIDDEN)
ROOM_FOR_HIDDEN = (0.0,) * HIDDEN  # The network writes its hidden units after the inputs.
PLAIN_WILD, DRAW_FOUR = CARDS[WILD:]


class Senses(NamedTuple):
    """What the network may see. Training with one switched off shows what it is worth."""

    remembers: bool
    counts: bool
    plans: bool


@inline
def output(weights: Floats, units: Floats) -> float:
    """Return the policy's or the critic's output for a row of units that starts with the inputs."""
    forward(NETWORK, weights, units[None], units[-1:])
    return float(units[-1])


def describe(senses: Senses, view: View, options: Iterable[int]) -> Iterator[Any]:
    """Yield a row of units with the inputs for each card or, after a wild, for each color."""
    held, rival, naming = holding(view), view.next_hand_size, view.decision == Decision.COLOR
    longest, strengths = max(range(4), key=lambda c: view.color_counts[c]), strengths_of(held)
    # For each color, these are the most that the rival can hold, and the unseen cards and stoppers.
    holds = by_color(lambda c: view.seats[1].could_hold[c] if senses.remembers else rival)
    left = by_color(lambda c: unseen_in_color(senses, view, c))
    stoppers_left = by_color(lambda c: unseen(senses, view, STOPPERS & suit(c)))
    # The rival could hold the `possible` faces, and `fresh` of its cards could be of any color.
    possible, fresh = 0, min(holds)
    for each in range(4):
        possible |= suit(each) if holds[each] else 0
    # This is one unseen card's share of the stock and the rival's hand.
    per_card = 1 / (view.stock_size + rival)
    theirs = (
        min(rival, 20) / 5,
        2 / rival,
        rival == 1,
        fresh / rival,
        min(fresh, 8) / 4,
        10 * per_card * unseen_in_color(senses, view, Color.NONE),
        10 / (10 + view.turn),
    )

    def in_color(hand: Holding, color: int) -> tuple[float, ...]:
        """Return the six inputs on one color."""
        return (
            0.5 * count(hand, suit(color)),
            hand[0] & suit(color) == 0,
            0.5 * count(hand, suit(color) & STOPPERS),
            1 - holds[color] / rival,
            senses.remembers & (view.seats[1].named_color == color),
            10 * per_card * left[color] - 2.3,
        )

    for option in options:
        card = view.top if naming else CARDS[option]
        hand = without(held, card.face, view.hand.count(card))
        color = option if naming else longest if card.is_wild else int(card.color)
        # These are the three other colors, from the strongest in this hand to the weakest.
        a, b, c = other_colors(strengths, color)
        size = view.hand_size - (not naming)
        wilds = view.hand.count(PLAIN_WILD) - (card.rank == Rank.WILD and not naming)
        fours = view.hand.count(DRAW_FOUR) - (card.rank == Rank.WILD_DRAW_FOUR and not naming)
        faces, once = hand[0], (hand[0], 0)

        switches = of_rank(int(card.rank)) & ~suit(color)  # They fit by rank alone.
        fitting = faces & (suit(color) | switches)
        lacking = ~same_color(faces)
        stops = card.is_action and card.rank != Rank.WILD
        # The rival's possible cards of a color that this hand lacks, but of a rank that it has.
        bridged = unseen(senses, view, same_rank(faces) & lacking & possible)
        exposed = -bridged  # The rival's possible cards that only a wild could answer.
        for each in range(4):
            exposed += left[each] * (lacking & possible & suit(each) != 0)

        # With two players, a run of stoppers is played off without a break.
        run = connected(faces & STOPPERS, fitting) * senses.plans
        has_ending = (faces & NUMBERS & (same_color(run) | fitting) != 0) | (wilds > 0)
        after_run = size - (count(hand, run) + has_ending + fours) * senses.plans

        units = (
            # The first inputs are on the move.
            1,
            stops,
            card.rank == Rank.DRAW_TWO,
            card.rank == Rank.WILD,
            card.rank == Rank.WILD_DRAW_FOUR,
            stops & (fitting == 0) & senses.plans,
            color == (view.previous_color if naming else view.color),
            0.5 * count(hand, switches),
            0.5 * count(hand, switches & ~suit(a)),
            20 * per_card * unseen_of_rank(senses, view, card.rank, switches & possible),
            20 * per_card * unseen_of_rank(senses, view, card.rank, switches & lacking),
            20 * per_card * stoppers_left[color],
            # The next ones are on the own hand.
            min(size, 20) / 5,
            2 / max(1, size),
            size <= 1,
            min(wilds, 4),
            min(fours, 4),
            wilds + fours > 0,
            0.5 * count(hand, DRAW_TWOS),
            0.5 * count(hand, STOPPERS),
            2 / (1 + count(hand, NUMBERS)),
            0.5 * count(once, linked(faces) & NUMBERS),
            0.5 * count(once, linked(faces) & STOPPERS),
            0.5 * count(once, same_rank(faces & suit(color)) & ~suit(color)),
            0.5 * count((0, hand[1]), NUMBERS),
            3 * per_card * exposed,
            10 * per_card * bridged,
            0.5 * count(hand, run),
            after_run <= 0,
            2 / (1 + max(0, after_run)),
            0.5 * count(hand, STOPPERS & ~same_color(faces & NUMBERS)) * senses.plans,
            # The last ones are on the rival's hand, and on each color.
            *theirs,
            min(holds[color], 8) / 4,
            holds[color] == 0,
            *in_color(hand, color),
            *in_color(hand, a),
            *in_color(hand, b),
            *in_color(hand, c),
            *ROOM_FOR_HIDDEN,
        )
        yield np.array(units)


def by_color(number: Callable[[int], int]) -> Any:
    """Return an array with a number for each color."""
    return np.array((number(0), number(1), number(2), number(3)))


def unseen(senses: Senses, view: View, faces: int) -> int:
    """Count the unseen copies of these faces."""
    total = 0
    while faces:
        total += unseen_copies(senses, view, first_option(faces))
        faces &= faces - 1
    return total


def unseen_of_rank(senses: Senses, view: View, rank: int, faces: int) -> int:
    """Count the unseen copies of faces of one rank. This is far faster than `unseen`."""
    total = 0
    for color in range(4):
        face = color * RANKS_PER_COLOR + rank
        total += unseen_copies(senses, view, face) * (faces >> face & 1)
    return total


def unseen_copies(senses: Senses, view: View, face: int) -> int:
    """Count the copies of a face that are in the stock or in other hands."""
    seen = view.hand._pile.counts[face] + view.discards._pile.counts[face]
    return int(view.deck._pile.counts[face] - seen * counting(senses, view))


def unseen_in_color(senses: Senses, view: View, color: Any) -> int:
    """Count the cards of a color that are in the stock or in other hands."""
    seen: int = view.color_counts[color] + view.discards.count_color(color)
    return view.deck.count_color(color) - seen * counting(senses, view)


def counting(senses: Senses, view: View) -> bool:
    """Return whether the cards that have been seen are taken off those of the deck."""
    return senses.counts and not view.rules.infinite_deck
