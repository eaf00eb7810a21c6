"""What only the critic is told: the other hands. It helps to judge moves, and never makes one."""

from typing import Any

from unolab.engine.cards import WILD, WILD_DRAW_FOUR, Color
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.observation.masks import (
    COLORED,
    DRAW_TWOS,
    STOPPERS,
    connected,
    count,
    linked,
    same_color,
    same_rank,
    suit,
)
from unolab.engine.seats import seat_after
from unolab.engine.state import Pile, Table
from unolab.strategies.expert.features import INPUTS, put, switches_of
from unolab.strategies.expert.moves import Move

WITH_SECRETS = INPUTS + 32


@kernel
def add_secrets(table: Table, move: Move, numbers: Any) -> None:
    pile, own, at = _cards_of(table, move.rival), move.hand[0], INPUTS
    faces, color = pile.faces & COLORED, move.colors[0]
    hand, fits = (faces, 0), suit(color) | switches_of(move)
    for each in move.colors:
        held, stoppers = pile.colors[each], count(hand, suit(each) & STOPPERS)
        at = put(numbers, at, (0.5 * min(held, 8), 1.0 * (held == 0), 0.5 * stoppers))
    run = count(hand, connected(faces & STOPPERS, faces & fits))
    rival = (
        1.0 * min(pile.counts[WILD], 3),
        1.0 * min(pile.counts[WILD_DRAW_FOUR], 3),
        1.0 * count(hand, DRAW_TWOS),
        1.0 * (faces & fits == 0),
        1.0 * (faces & fits == 0 and pile.colors[Color.NONE.value] == 0),
        1.0 * (faces & fits & ~same_color(own) & ~same_rank(own) != 0),
        0.5 * count(hand, linked(faces)),
        0.5 * count(hand, same_rank(own) & ~same_color(own)),
        0.5 * count((own, 0), same_rank(faces) & ~same_color(faces)),
        2 / max(1, pile.size - run - pile.colors[Color.NONE.value]),
        1.0 * (_cards_of(table, -1).colors[table.previous_color] > 0 and table.penalty > 0),
    )
    at = put(numbers, at, rival)
    for seat in move.around:
        other = _cards_of(table, seat)
        wilds = other.colors[Color.NONE.value]
        at = put(numbers, at, (1.0 * (other.faces & fits == 0), 1.0 * wilds, wilds / other.size))


@inline
def _cards_of(table: Table, steps: int) -> Pile:
    return table.hands[seat_after(table, table.mover, steps)].cards
