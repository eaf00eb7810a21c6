"""From a view back to a whole table, by dealing the hidden cards at random.

Search calls this determinization. It starts from the view's *outline* (see `outline.py`), a table
whose other hands have a size but no cards. A *sample* is a copy of that in which those hands are
filled, with cards that fit what their draws have ruled out. So it depends on the view alone.
"""

import math
import struct
from numbers import Integral, Real
from typing import Any

import numpy as np

from unolab.engine.cards import FACES, Color
from unolab.engine.compiled.jit import inline, kernel
from unolab.engine.compiled.native import (
    copy_on_stack,
    signed,
)
from unolab.engine.decisions import Decision
from unolab.engine.errors import InputError, brief
from unolab.engine.game import (
    is_lone_draw_four,
)
from unolab.engine.observation.outline import (
    hidden_in,
    hidden_in_stock,
    note_top_bluff,
    outline_table,
)
from unolab.engine.observation.snapshot import by_address, fields_of
from unolab.engine.observation.view import View
from unolab.engine.piles import give, random_place, shuffle_stock
from unolab.engine.randomness import round_key
from unolab.engine.rules import MAX_PLAYERS
from unolab.engine.seats import seat_after
from unolab.engine.state import (
    COLOR_OF,
    NEVER,
    Table,
    copy_position,
)

# This many cards are tried for one that fits what is known, and then the last is taken anyway. None
# may fit, since a player can have drawn by choice.
TRIES = 200
ANY_COLOR = 0b1111  # This mask of colors leaves out the wilds.
NO_LEANINGS = np.ones((MAX_PLAYERS, FACES))  # With these weights, every card is as likely.
# A card is accepted if a random whole number below this is less than its leaning times this.
GRAIN = 1 << 15


@kernel
def sample_hidden_cards(table: Table, known: Table, key: int, leanings: Any) -> None:
    """Make `table` one of the positions that fit the outline `known`. `key` decides which.

    `leanings[seat, face]` is a weight from 0 to 1, which makes some cards likelier than others to
    be in that hand.

    Each hand is filled from its oldest card to its newest. The oldest has been held through the
    most draws, so it has the fewest colors left to choose from.
    """
    copy_position(table, known)
    table.key = key
    table.stock_size += hidden_in_stock(known)
    for seat in range(1, table.rules.players):
        hand = table.hands[seat]
        size = hidden_in(hand)
        hand.cards.size -= size
        for age in range(size - 1, -1, -1):
            place = _find_card(table, _ruled_out(known, seat, age), leanings[seat])
            give(table, hand, signed(table.stock[place]))
            if not table.rules.infinite_deck:
                table.stock_size -= 1
                table.stock[place] = table.stock[table.stock_size]
    note_top_bluff(table)
    if table.rules.infinite_deck:
        table.stock_size = 0  # it fills itself when a card is needed
    shuffle_stock(table)


@inline
def _ruled_out(known: Table, seat: int, age: int) -> int:
    """Return the mask of colors that a hand's card cannot have. Its newest card has age 0."""
    hand, colors = known.hands[seat], 0
    for color in range(4):
        if age >= hand.kept - hand.ruled_out[color]:
            colors |= 1 << color
            # A wild would have spared the draw that showed this, unless a `discard` showed it.
            if hand.drew_at[color] != NEVER or not known.rules.has_discard:
                colors |= 1 << Color.NONE.value
    if known.rules.no_wild_last and age == hand.cards.size - 1:
        colors &= ANY_COLOR  # unless it was the only card
    # Whoever has just played a Wild Draw Four is taken to lack the color before it, if the rules
    # ask for that, and if the hand is still the same. If the outline says that it is a bluff, the
    # newest card has that color instead, provided that no draw has ruled this out.
    is_pending = known.decision == Decision.ANSWER and is_lone_draw_four(known)
    is_honest = known.rules.restricted or known.rules.challenge
    has_stayed = not known.rules.effects[known.top].hands
    if is_pending and is_honest and has_stayed and seat == seat_after(known, 0, -1):
        before = 1 << known.previous_color & ANY_COLOR
        if not known.is_bluff:
            colors |= before
        elif age == 0 and before & ~colors:
            colors = ~before
    return colors


@inline
def _find_card(table: Table, ruled_out: int, leanings: Any) -> int:
    """Return the place in the stock of a random card that is not ruled out, if one can be found."""
    place = 0
    for _ in range(TRIES):
        place = random_place(table, table.stock_size)
        face = table.stock[place]
        fits = not ruled_out >> COLOR_OF[face] & 1
        if fits and random_place(table, GRAIN) < GRAIN * leanings[face]:
            break
    return place


@inline
def sample_game(table: Table, known: Table, seed: int, deal: int, leanings: Any) -> None:
    """Make `table` a sample of the outline `known`. The seed and the deal decide all its luck."""
    sample_hidden_cards(table, known, round_key(seed, deal, 0), leanings)
    table.seed, table.deal = seed, deal + 1  # These are for the later rounds of a game.


def sampled_table(view: View, seed: float) -> Table:
    """Return a whole game that fits a view, with the viewer in seat 0.

    `seed` decides the hidden cards, and all later luck.
    """
    table = outline_table(view)
    _sample_in_place(fields_of(table).address, bits_of(seed))
    return table


@by_address
@inline
def _sample_in_place(table: Table, seed: int) -> None:
    sample_game(table, copy_on_stack(table), seed, 0, NO_LEANINGS)


def bits_of(seed: object) -> int:
    """Return 64 bits that stand for a whole or a fractional seed."""
    if isinstance(seed, Real) and (isinstance(seed, Integral) or math.isfinite(seed)):
        whole = int(math.floor(seed))
        packed = struct.pack("Q", whole % 2**64) if seed == whole else struct.pack("d", seed)
        return int(struct.unpack("q", packed)[0])
    raise InputError(f"seed must be a number, such as view.random, not {brief(seed)}")
