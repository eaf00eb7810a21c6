"""What the network is told about a move: 64 numbers on the position that it leaves.

This is plain Python, compiled with the strategy. The factors bring each number to about 1.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import CARDS, WILD, Card, Color, Rank
from unolab.engine.decisions import Decision, first_option
from unolab.engine.observation.masks import (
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


def describe(senses: Senses, view: View, option: int) -> Any:
    """The inputs for a card or, after a wild, for a color."""
    naming = view.decision == Decision.COLOR
    card = view.top if naming else CARDS[option]
    hand = holding_without(view, card)
    color = option if naming else longest(view) if card.is_wild else int(card.color)
    a, b, c = other_colors(hand, color)
    size = view.hand_size - (not naming)
    wilds = view.hand.count(PLAIN_WILD) - (card.rank == Rank.WILD and not naming)
    fours = view.hand.count(DRAW_FOUR) - (card.rank == Rank.WILD_DRAW_FOUR and not naming)
    faces, once = hand[0], (hand[0], 0)

    rival = view.next_hand_size
    possible, fresh = 0, rival  # its possible faces, and how many cards could be anything
    for each in range(4):
        possible |= suit(each) if could_hold(senses, view, each) else 0
        fresh = min(fresh, could_hold(senses, view, each))
    per_card = 1 / (view.stock_size + rival)

    switches = 0 if card.is_wild else ZEROS << card.rank & ~suit(color)
    fitting = faces & (suit(color) | switches)
    lacking = ~same_color(faces)
    stops = card.is_action and card.rank != Rank.WILD
    bridged = unseen(senses, view, same_rank(faces) & lacking & possible)
    exposed = -bridged  # the rival's possible cards that only a wild could answer
    for each in range(4):
        exposed += unseen_in_color(senses, view, each) if lacking & possible & suit(each) else 0

    run = connected(faces & STOPPERS, fitting) * senses.plans
    has_ending = faces & NUMBERS & (same_color(run) | fitting) != 0 or wilds > 0
    after_run = size - (count(hand, run) + has_ending + fours) * senses.plans

    move = (
        1.0,
        1.0 * stops,
        1.0 * (card.rank == Rank.DRAW_TWO),
        1.0 * (card.rank == Rank.WILD),
        1.0 * (card.rank == Rank.WILD_DRAW_FOUR),
        1.0 * (stops and fitting == 0 and senses.plans),
        1.0 * (color == (view.previous_color if naming else view.color)),
        0.5 * count(hand, switches),
        0.5 * count(hand, switches & ~suit(a)),
        20 * per_card * unseen(senses, view, switches & possible),
        20 * per_card * unseen(senses, view, switches & lacking),
        20 * per_card * unseen(senses, view, STOPPERS & suit(color)),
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
    theirs = (
        min(rival, 20) / 5,
        2 / rival,
        1.0 * (rival == 1),
        fresh / rival,
        min(fresh, 8) / 4,
        10 * per_card * unseen_in_color(senses, view, Color.NONE),
        10 / (10 + view.turn),
        min(could_hold(senses, view, color), 8) / 4,
        1.0 * (could_hold(senses, view, color) == 0),
    )
    return np.array(
        move
        + own
        + theirs
        + describe_color(senses, view, hand, color, per_card)
        + describe_color(senses, view, hand, a, per_card)
        + describe_color(senses, view, hand, b, per_card)
        + describe_color(senses, view, hand, c, per_card)
    )


def describe_color(
    senses: Senses, view: View, hand: Holding, color: int, per_card: float
) -> tuple[float, ...]:
    held = count(hand, suit(color))
    return (
        0.5 * held,
        1.0 * (held == 0),
        0.5 * count(hand, suit(color) & STOPPERS),
        1 - could_hold(senses, view, color) / view.next_hand_size,
        1.0 * (senses.remembers and view.seats[1].named_color == color),
        10 * per_card * unseen_in_color(senses, view, color) - 2.3,
    )


def holding_without(view: View, card: Card) -> Holding:
    once = twice = 0
    for held in view.hand.distinct:
        copies = view.hand.count(held) - (held.face == card.face)
        once |= (copies >= 1) << held.face
        twice |= (copies >= 2) << held.face
    return once & (NUMBERS | STOPPERS), twice & (NUMBERS | STOPPERS)


def longest(view: View) -> int:
    found = 0
    for color in range(1, 4):
        found = color if view.color_counts[color] > view.color_counts[found] else found
    return found


def other_colors(hand: Holding, color: int) -> tuple[int, int, int]:
    """The strongest first, so that the network need not learn each color apart."""
    a, b, c = strength(hand, color + 1), strength(hand, color + 2), strength(hand, color + 3)
    most, least = max(a, b, c), min(a, b, c)
    return most % 4, (a + b + c - most - least) % 4, least % 4


def strength(hand: Holding, color: int) -> int:
    """A sort key that keeps the color in its last two bits."""
    faces = suit(color % 4)
    return 4 * (8 * count(hand, faces) + count(hand, faces & STOPPERS)) + color % 4


def could_hold(senses: Senses, view: View, color: int) -> int:
    return view.seats[1].could_hold[color] if senses.remembers else view.next_hand_size


def unseen(senses: Senses, view: View, faces: int) -> int:
    total = 0
    while faces:
        card = CARDS[first_option(faces)]
        seen = view.hand.count(card) + view.discards.count(card)
        total += view.deck.count(card) - seen * counting(senses, view)
        faces &= faces - 1
    return total


def unseen_in_color(senses: Senses, view: View, color: Any) -> int:
    seen: int = view.color_counts[color] + view.discards.count_color(color)
    return view.deck.count_color(color) - seen * counting(senses, view)


def counting(senses: Senses, view: View) -> bool:
    return senses.counts and not view.rules.infinite_deck
