"""What the network of `learned` is told about a move: 64 numbers on the position that it leaves.

The *rival* is the next player. A *stopper* is a Skip, Reverse or Draw Two, after which a player at
a table of two moves again. Sets of cards are masks of faces (`networks/masks.py`). The
factors bring each number to about 1, and the shipped weights depend on each one and on its place.

This is plain Python that the strategy compiler translates. It is written for speed, so it reads
piles in place of tuples of cards, and multiplies by truth values where a branch would be slower.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import CARDS, RANKS_PER_COLOR, WILD, Color, Rank
from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.jit import inline
from unolab.engine.decisions import Decision, each_option
from unolab.engine.observation.view import View
from unolab.strategies.networks.masks import (
    STOPPERS,
    Holding,
    count,
    of_rank,
    same_color,
    same_rank,
    suit,
)
from unolab.strategies.networks.network import Layer, Network, forward
from unolab.strategies.networks.own_hand import (
    hand_inputs,
    holding,
    other_colors,
    strengths_of,
    unseen_copies,
    without,
)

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
    counting = senses.counts and not view.rules.infinite_deck

    def unseen(faces: int) -> int:
        return sum(unseen_copies(view, face, counting) for face in each_option(faces))

    def unseen_of_rank(rank: int, faces: int) -> int:
        """Count the unseen copies of faces of one rank. This is far faster than `unseen`."""
        alike = (color * RANKS_PER_COLOR + rank for color in range(4))
        return sum(unseen_copies(view, face, counting) * (faces >> face & 1) for face in alike)

    def unseen_in_color(color: Any) -> int:
        seen: int = view.color_counts[color] + view.discards.count_color(color)
        return view.deck.count_color(color) - seen * counting

    # For each color, these are the most that the rival can hold, and the unseen cards and stoppers.
    holds = [view.seats[1].could_hold[c] if senses.remembers else rival for c in range(4)]
    left = [unseen_in_color(c) for c in range(4)]
    stoppers_left = [unseen(STOPPERS & suit(c)) for c in range(4)]
    # The rival could hold the `possible` faces, and `fresh` of its cards could be of any color.
    possible, fresh = sum(suit(c) for c in range(4) if holds[c]), min(holds)
    # This is one unseen card's share of the stock and the rival's hand.
    per_card = 1 / (view.stock_size + rival)
    theirs = (
        min(rival, 20) / 5,
        2 / rival,
        rival == 1,
        fresh / rival,
        min(fresh, 8) / 4,
        10 * per_card * unseen_in_color(Color.NONE),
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

        faces = hand[0]
        switches = of_rank(int(card.rank)) & ~suit(color)  # They fit by rank alone.
        lacking = ~same_color(faces)
        stops = card.is_action and card.rank != Rank.WILD
        # The rival's possible cards of a color that this hand lacks, but of a rank that it has.
        bridged = unseen(same_rank(faces) & lacking & possible)
        # The rival's possible cards that only a wild could answer.
        exposed = sum(left[c] * (lacking & possible & suit(c) != 0) for c in range(4)) - bridged

        own = hand_inputs(hand, size, wilds, fours, color, switches, senses.plans)
        of_size, of_wilds, kinds, twins, lone_stoppers, is_stuck, run = own
        units = (
            # The first inputs are on the move.
            1,
            stops,
            card.rank == Rank.DRAW_TWO,
            card.rank == Rank.WILD,
            card.rank == Rank.WILD_DRAW_FOUR,
            stops & is_stuck & senses.plans,
            color == (view.previous_color if naming else view.color),
            0.5 * count(hand, switches),
            0.5 * count(hand, switches & ~suit(a)),
            20 * per_card * unseen_of_rank(card.rank, switches & possible),
            20 * per_card * unseen_of_rank(card.rank, switches & lacking),
            20 * per_card * stoppers_left[color],
            # The next ones are on the own hand.
            *of_size,
            size <= 1,
            *of_wilds,
            *kinds,
            0.5 * count((faces, 0), same_rank(faces & suit(color)) & ~suit(color)),
            twins,
            3 * per_card * exposed,
            10 * per_card * bridged,
            *run,
            lone_stoppers,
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
