"""What the network is told about a move: 64 numbers on the position that it leaves.

This is plain Python, compiled with the strategy. The factors bring each number to about 1.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import CARDS, RANKS_PER_COLOR, WILD, Color, Rank
from unolab.engine.decisions import Decision, first_option
from unolab.engine.observation.masks import (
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
from unolab.engine.observation.view import View
from unolab.engine.state import NUMBERS

PLAIN_WILD, DRAW_FOUR = CARDS[WILD:]


class Senses(NamedTuple):
    """Switching one off, and training again, measures what it is worth."""

    remembers: bool
    counts: bool
    plans: bool


class Survey(NamedTuple):
    """What all options of a decision share, worked out once."""

    senses: Senses
    view: View
    hand: Holding
    longest: int
    ranking: tuple[int, ...]  # of the colors
    possible: int  # the faces that the rival could hold
    per_card: float
    theirs: tuple[float, ...]
    # Inputs by color.
    held: Any
    held_stoppers: Any
    could_hold: Any
    cannot_hold: Any
    is_named: Any
    unseen: Any
    unseen_stoppers: Any


def survey_of(senses: Senses, view: View) -> Survey:
    hand, rival = holding(view), view.next_hand_size
    possible, fresh = 0, rival  # its possible faces, and how many cards could be anything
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
        longest(view),
        ranking(hand),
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
    """The inputs for a card or, after a wild, for a color."""
    senses, view, possible, per_card = survey.senses, survey.view, survey.possible, survey.per_card
    naming = view.decision == Decision.COLOR
    card = view.top if naming else CARDS[option]
    hand = without(survey.hand, card.face, view.hand.count(card))
    color = option if naming else survey.longest if card.is_wild else int(card.color)
    a, b, c = other_colors(survey.ranking, color)
    size = view.hand_size - (not naming)
    wilds = view.hand.count(PLAIN_WILD) - (card.rank == Rank.WILD and not naming)
    fours = view.hand.count(DRAW_FOUR) - (card.rank == Rank.WILD_DRAW_FOUR and not naming)
    faces, once = hand[0], (hand[0], 0)

    switches = 0 if card.is_wild else ZEROS << card.rank & ~suit(color)
    fitting = faces & (suit(color) | switches)
    lacking = ~same_color(faces)
    stops = card.is_action and card.rank != Rank.WILD
    bridged = unseen(senses, view, same_rank(faces) & lacking & possible)
    exposed = -bridged  # the rival's possible cards that only a wild could answer
    for each in range(4):
        exposed += unseen_in_color(senses, view, each) * (lacking & possible & suit(each) != 0)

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
        )
    )


def describe_color(survey: Survey, color: int, held: float, stoppers: float) -> tuple[float, ...]:
    theirs = survey.cannot_hold[color], survey.is_named[color], survey.unseen[color]
    return held, 1.0 * (held == 0), stoppers, *theirs


def by_color(number: Callable[[int], float]) -> Any:
    return np.array((number(0), number(1), number(2), number(3)))


def holding(view: View) -> Holding:
    """From the pile itself, here and below: a tuple of cards would cost more than the rest."""
    pile = view.hand._pile
    once = rest = pile.faces & COLORED
    twice = 0
    while rest:
        twice |= (rest & -rest) * (pile.counts[first_option(rest)] >= 2)
        rest &= rest - 1
    return once, twice


def without(hand: Holding, face: int, copies: int) -> Holding:
    """Once one of so many copies has been played."""
    return hand[0] & ~((copies == 1) << face), hand[1] & ~((copies == 2) << face)


def longest(view: View) -> int:
    found = 0
    for color in range(1, 4):
        found = color if view.color_counts[color] > view.color_counts[found] else found
    return found


def ranking(hand: Holding) -> tuple[int, ...]:
    """The strongest first, so that the network need not learn each color apart."""
    a, b, c, d = strength(hand, 0), strength(hand, 1), strength(hand, 2), strength(hand, 3)
    middle = min(max(a, b), max(c, d)), max(min(a, b), min(c, d))
    return max(a, b, c, d) % 4, max(*middle) % 4, min(*middle) % 4, min(a, b, c, d) % 4


def other_colors(ranking: tuple[int, ...], color: int) -> tuple[int, int, int]:
    a, b, c, d = ranking
    return b if color == a else a, c if (color == a) | (color == b) else b, c if color == d else d


def strength(hand: Holding, color: int) -> int:
    """A sort key that keeps the color in its last two bits."""
    return 4 * (8 * count(hand, suit(color)) + count(hand, suit(color) & STOPPERS)) + color


def could_hold(senses: Senses, view: View, color: int) -> int:
    return view.seats[1].could_hold[color] if senses.remembers else view.next_hand_size


def unseen(senses: Senses, view: View, faces: int) -> int:
    total = 0
    while faces:
        total += unseen_copies(senses, view, first_option(faces))
        faces &= faces - 1
    return total


def unseen_of_rank(senses: Senses, view: View, rank: int, faces: int) -> int:
    """`unseen`, for faces of one rank: a loop of fixed length is far faster."""
    total = 0
    for color in range(4):
        face = color * RANKS_PER_COLOR + rank
        total += unseen_copies(senses, view, face) * (faces >> face & 1)
    return total


def unseen_copies(senses: Senses, view: View, face: int) -> int:
    seen = view.hand._pile.counts[face] + view.discards._pile.counts[face]
    return int(view.deck._pile.counts[face] - seen * counting(senses, view))


def unseen_in_color(senses: Senses, view: View, color: Any) -> int:
    seen: int = view.color_counts[color] + view.discards.count_color(color)
    return view.deck.count_color(color) - seen * counting(senses, view)


def counting(senses: Senses, view: View) -> bool:
    return senses.counts and not view.rules.infinite_deck
