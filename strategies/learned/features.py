"""What the network of `learned` is told about a move: 64 numbers on the position that it leaves.

The *rival* is the next player. A *stopper* is a Skip, Reverse or Draw Two, after which a player at
a table of two moves again. Sets of cards are masks of faces (`networks/masks.py`). The
factors bring each number to about 1, and the shipped weights depend on each one and on its place.

This is plain Python that the strategy compiler translates. It is written for speed, so it reads
piles in place of tuples of cards, and multiplies by truth values where a branch would be slower.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import CARDS, RANKS_PER_COLOR, WILD, Color, Rank
from unolab.engine.compiled.arrays import Floats
from unolab.engine.compiled.jit import inline
from unolab.engine.decisions import Decision, first_option
from unolab.engine.observation.view import View
from unolab.engine.state import NUMBERS
from unolab.strategies.networks.masks import (
    COLORED,
    DRAW_TWOS,
    STOPPERS,
    ZEROS,
    Holding,
    connected,
    count,
    linked,
    same_color,
    same_rank,
    suit,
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


class Survey(NamedTuple):
    """What all options of a decision share, so that it is worked out only once."""

    senses: Senses
    view: View
    hand: Holding
    longest: int  # The color that it holds most of.
    strengths: tuple[int, ...]
    possible: int  # The faces that the rival could hold.
    per_card: float  # One unseen card's share of the stock and the rival's hand.
    theirs: tuple[float, ...]  # The inputs on the rival's hand.
    # The rest are inputs for each of the four colors.
    held: Any
    held_stoppers: Any
    could_hold: Any
    cannot_hold: Any
    is_named: Any
    unseen: Any
    unseen_stoppers: Any


@inline
def output(weights: Floats, units: Floats) -> float:
    """Return the policy's or the critic's output for a row of units that starts with the inputs."""
    return forward(NETWORK, weights, units)


def survey_of(senses: Senses, view: View) -> Survey:
    """Work out what the options of this decision share."""
    hand, rival = holding(view), view.next_hand_size
    possible, fresh = 0, rival  # `fresh` counts its cards that could be of any color.
    for each in range(4):
        possible |= suit(each) if could_hold(senses, view, each) else 0
        fresh = min(fresh, could_hold(senses, view, each))
    per_card = 1 / (view.stock_size + rival)
    theirs = (
        min(rival, 20) / 5,
        2 / rival,
        1.0 * (rival == 1),
        fresh / rival,
        min(fresh, 8) / 4,
        10 * per_card * unseen_in_color(senses, view, Color.NONE),
        10 / (10 + view.turn),
    )
    return Survey(
        senses,
        view,
        hand,
        max(range(4), key=lambda color: view.color_counts[color]),
        strengths_of(hand),
        possible,
        per_card,
        theirs,
        held=by_color(lambda c: 0.5 * count(hand, suit(c))),
        held_stoppers=by_color(lambda c: 0.5 * count(hand, suit(c) & STOPPERS)),
        could_hold=by_color(lambda c: min(could_hold(senses, view, c), 8) / 4),
        cannot_hold=by_color(lambda c: 1 - could_hold(senses, view, c) / rival),
        is_named=by_color(lambda c: 1.0 * (senses.remembers and view.seats[1].named_color == c)),
        unseen=by_color(lambda c: 10 * per_card * unseen_in_color(senses, view, c) - 2.3),
        unseen_stoppers=by_color(
            lambda c: 20 * per_card * unseen(senses, view, STOPPERS & suit(c))
        ),
    )


def describe(survey: Survey, option: int) -> Any:
    """Return a row of units with the inputs for a card or, after a wild, for a color."""
    senses, view, possible, per_card = survey.senses, survey.view, survey.possible, survey.per_card
    naming = view.decision == Decision.COLOR
    card = view.top if naming else CARDS[option]
    hand = without(survey.hand, card.face, view.hand.count(card))
    color = option if naming else survey.longest if card.is_wild else int(card.color)
    # These are the three other colors, from the strongest in this hand to the weakest.
    a, b, c = other_colors(survey.strengths, color)
    size = view.hand_size - (not naming)
    wilds = view.hand.count(PLAIN_WILD) - (card.rank == Rank.WILD and not naming)
    fours = view.hand.count(DRAW_FOUR) - (card.rank == Rank.WILD_DRAW_FOUR and not naming)
    faces, once = hand[0], (hand[0], 0)

    switches = 0 if card.is_wild else ZEROS << card.rank & ~suit(color)  # They fit by rank alone.
    fitting = faces & (suit(color) | switches)
    lacking = ~same_color(faces)
    stops = card.is_action and card.rank != Rank.WILD
    # The rival's possible cards of a color that this hand lacks, but of a rank that it has.
    bridged = unseen(senses, view, same_rank(faces) & lacking & possible)
    exposed = -bridged  # The rival's possible cards that only a wild could answer.
    for each in range(4):
        exposed += unseen_in_color(senses, view, each) * (lacking & possible & suit(each) != 0)

    # With two players, a run of stoppers is played off without a break.
    run = connected(faces & STOPPERS, fitting) * senses.plans
    has_ending = (faces & NUMBERS & (same_color(run) | fitting) != 0) | (wilds > 0)
    after_run = size - (count(hand, run) + has_ending + fours) * senses.plans

    move = (
        1.0,
        1.0 * stops,
        1.0 * (card.rank == Rank.DRAW_TWO),
        1.0 * (card.rank == Rank.WILD),
        1.0 * (card.rank == Rank.WILD_DRAW_FOUR),
        1.0 * (stops & (fitting == 0)) * senses.plans,
        1.0 * (color == (view.previous_color if naming else view.color)),
        0.5 * count(hand, switches),
        0.5 * count(hand, switches & ~suit(a)),
        20 * per_card * unseen_of_rank(senses, view, card.rank, switches & possible),
        20 * per_card * unseen_of_rank(senses, view, card.rank, switches & lacking),
        survey.unseen_stoppers[color],
    )
    own = (
        min(size, 20) / 5,
        2 / max(1, size),
        1.0 * (size <= 1),
        1.0 * min(wilds, 4),
        1.0 * min(fours, 4),
        1.0 * (wilds + fours > 0),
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
        1.0 * (after_run <= 0),
        2 / (1 + max(0, after_run)),
        0.5 * count(hand, STOPPERS & ~same_color(faces & NUMBERS)) * senses.plans,
    )
    held, stoppers = 0.5 * count(hand, suit(color)), 0.5 * count(hand, suit(color) & STOPPERS)
    return np.array(
        (
            *move,
            *own,
            *survey.theirs,
            survey.could_hold[color],
            1.0 * (survey.could_hold[color] == 0),
            *describe_color(survey, color, held, stoppers),
            *describe_color(survey, a, survey.held[a], survey.held_stoppers[a]),
            *describe_color(survey, b, survey.held[b], survey.held_stoppers[b]),
            *describe_color(survey, c, survey.held[c], survey.held_stoppers[c]),
            *ROOM_FOR_HIDDEN,
        )
    )


def describe_color(survey: Survey, color: int, held: float, stoppers: float) -> tuple[float, ...]:
    """Return the six inputs on one color, given the own cards and stoppers of it."""
    theirs = survey.cannot_hold[color], survey.is_named[color], survey.unseen[color]
    return held, 1.0 * (held == 0), stoppers, *theirs


def by_color(number: Callable[[int], float]) -> Any:
    """Return an array with a number for each color."""
    return np.array((number(0), number(1), number(2), number(3)))


def holding(view: View) -> Holding:
    """Return the colored faces that the viewer holds, and those that it holds twice or more."""
    pile = view.hand._pile
    once = rest = pile.faces & COLORED
    twice = 0
    while rest:
        twice |= (rest & -rest) * (pile.counts[first_option(rest)] >= 2)
        rest &= rest - 1
    return once, twice


def without(hand: Holding, face: int, copies: int) -> Holding:
    """Return the hand after a card is played, of which it held this many copies."""
    return hand[0] & ~((copies == 1) << face), hand[1] & ~((copies == 2) << face)


def could_hold(senses: Senses, view: View, color: int) -> int:
    """Return the most cards of a color that the rival can hold."""
    return view.seats[1].could_hold[color] if senses.remembers else view.next_hand_size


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
