"""What the networks of both `learned` and `expert` are told about the player's own cards.

`learned` has this translated by the strategy compiler, and `expert` calls it from kernels. So it is
plain Python that both can take, which `register_jitable` tells numba. A *stopper* is a Skip,
Reverse or Draw Two, and sets of cards are masks of faces (`masks.py`).
"""

from typing import Any

from numba.extending import register_jitable

from unolab.engine.compiled.jit import inline
from unolab.engine.decisions import each_option
from unolab.engine.observation.view import View
from unolab.engine.state import NUMBERS
from unolab.strategies.networks.masks import (
    COLORED,
    DRAW_TWOS,
    STOPPERS,
    Holding,
    connected,
    count,
    linked,
    same_color,
    suit,
)


def unseen_copies(view: View, face: int, counting: bool) -> int:
    """Count the deck's copies of a face, less those that the viewer has seen if `counting`."""
    seen = view.hand._pile.counts[face] + view.discards._pile.counts[face]
    return int(view.deck._pile.counts[face] - seen * counting)


def holding(view: View) -> Holding:
    """Return the colored faces that the viewer holds, and those that it holds twice or more."""
    pile = view.hand._pile
    once = pile.faces & COLORED
    return once, sum((pile.counts[face] >= 2) << face for face in each_option(once))


@register_jitable  # type: ignore[untyped-decorator]
def without(hand: Holding, face: int, copies: int) -> Holding:
    """Return the hand after a card is played, of which it held this many copies."""
    return hand[0] & ~((copies == 1) << face), hand[1] & ~((copies == 2) << face)


@register_jitable  # type: ignore[untyped-decorator]
def hand_inputs(
    hand: Holding, size: int, wilds: int, fours: int, color: int, switches: int, plans: bool
) -> tuple[Any, ...]:
    """Return the inputs on the hand that a move leaves, in groups that each network puts in order.

    `color` is the current one, and `switches` are the faces that fit by their rank alone. Without
    `plans`, the network is not told about runs of stoppers.
    """
    faces, once = hand[0], (hand[0], 0)
    fitting = faces & (suit(color) | switches)
    # With two players, a run of stoppers is played off without a break.
    run = connected(faces & STOPPERS, fitting) * plans
    has_ending = (faces & NUMBERS & (same_color(run) | fitting) != 0) | (wilds > 0)
    after_run = size - (count(hand, run) + has_ending + fours) * plans
    return (
        (min(size, 20) / 5, 2 / max(1, size)),  # its size
        (min(wilds, 4), min(fours, 4), wilds + fours > 0),  # its wilds
        (  # its kinds of colored cards
            0.5 * count(hand, DRAW_TWOS),
            0.5 * count(hand, STOPPERS),
            2 / (1 + count(hand, NUMBERS)),
            0.5 * count(once, linked(faces) & NUMBERS),
            0.5 * count(once, linked(faces) & STOPPERS),
        ),
        0.5 * count((0, hand[1]), NUMBERS),  # its twins
        0.5 * count(hand, STOPPERS & ~same_color(faces & NUMBERS)) * plans,  # its lone stoppers
        fitting == 0,  # whether it is stuck
        (0.5 * count(hand, run), after_run <= 0, 2 / (1 + max(0, after_run))),  # its run
    )


@inline
def strength(hand: Holding, color: int) -> int:
    """Return a key that ranks a hand's colors by their cards, and then by their action cards.

    The key's last two bits are the color, so `key & 3` gives that back after sorting.
    """
    return 4 * (8 * count(hand, suit(color)) + count(hand, suit(color) & STOPPERS)) + color


@register_jitable  # type: ignore[untyped-decorator]
def strengths_of(hand: Holding) -> tuple[int, ...]:
    """Return the `strength` of each color in a hand."""
    return strength(hand, 0), strength(hand, 1), strength(hand, 2), strength(hand, 3)


@register_jitable  # type: ignore[untyped-decorator]
def other_colors(strengths: tuple[int, ...], color: int) -> tuple[int, int, int]:
    """Return the three other colors, strongest first.

    The networks are told about the colors in this order, so they need not learn each one apart.
    """
    # Taking the exclusive or with 1, 2 and 3 gives the three other colors.
    a, b, c = strengths[color ^ 1], strengths[color ^ 2], strengths[color ^ 3]
    most, least = max(a, b, c), min(a, b, c)
    return most & 3, (a + b + c - most - least) & 3, least & 3
