"""A view as plain numbers, which is all that the kernels of `expert` get to see.

This is plain Python, compiled with the strategy.
"""

from typing import Any, NamedTuple

import numpy as np

from unolab.engine.cards import CARDS
from unolab.engine.observation.view import HouseRules, View

REMEMBERED = 48  # events
# What `Facts.seats` holds of each seat, and `Facts.events` of each event.
SIZE, IS_PARTNER, NAMED, COULD_HOLD, PER_SEAT = 0, 1, 2, 3, 7
PER_EVENT = 7


class Facts(NamedTuple):
    rules: HouseRules
    decision: int
    top: int
    color: int
    previous_color: int
    penalty: int
    turn: int
    stock_size: int
    hand: Any  # the copies of each face
    unseen: Any
    seats: Any
    events: Any  # after one number that keeps the array whole


def facts_of(view: View) -> Facts:
    counts = not view.rules.infinite_deck
    hand = [view.hand.count(card) for card in CARDS]
    unseen = [
        view.deck.count(card) - counts * (view.hand.count(card) + view.discards.count(card))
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
