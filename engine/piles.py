"""Moving cards: into and out of piles, off the stock, and back into it.

A *pile* is a hand or the discards: counts of cards with no order. The *stock*, which players draw
from, has an order, and is drawn from its end.

Every random card leaves the stock through `take_from_stock`, or the pool of `hands.py`. On a
scripted table both ask `scripted_face` for it first (see `drivers/chance.py`).
"""

import math

import numpy as np

from unolab.engine.cards import FACES, Color
from unolab.engine.compiled.jit import inline, kernel, rare
from unolab.engine.compiled.native import has_field, seldom, signed
from unolab.engine.events import Action, batch_of, has_perfect_recall, log_card, log_draw
from unolab.engine.randomness import STOCK, below
from unolab.engine.rules import OPENERS
from unolab.engine.seats import side_of
from unolab.engine.state import (
    COLOR_OF,
    MARK_STEP,
    MAX_ARRIVALS,
    NEVER,
    NOBODY,
    POINTS_OF,
    Hand,
    Pile,
    Table,
)

NOTHING = -1  # In place of a face, this says that no card was left to draw.
SAMPLED_AT_ONCE = 64  # The infinite deck refills the stock with this many cards.
COLOR_SLOTS = len(Color)


@inline
def add(pile: Pile, face: int, copies: int) -> None:
    """Add copies of a face to a pile."""
    pile.faces |= signed(copies > 0) << face
    pile.size += copies
    pile.colors[COLOR_OF[face]] += copies
    pile.counts[face] += copies


@inline
def remove(pile: Pile, face: int) -> None:
    """Take one copy of a face out of a pile that holds it."""
    left = pile.counts[face] - 1
    pile.counts[face] = left
    pile.faces ^= signed(left == 0) << face
    pile.size -= 1
    pile.colors[COLOR_OF[face]] -= 1


@inline
def clear(pile: Pile) -> None:
    """Empty a pile."""
    pile.faces = pile.size = 0
    for color in range(COLOR_SLOTS):
        pile.colors[color] = 0
    for face in range(FACES):
        pile.counts[face] = 0


@inline
def give(table: Table, hand: Hand, face: int) -> None:
    """Put a card into a hand, as its newest."""
    add(hand.cards, face, 1)
    if has_perfect_recall(table):
        if table.arrivals_size < MAX_ARRIVALS:
            table.arrivals[table.arrivals_size] = hand.mark + face
        table.arrivals_size += 1


@inline
def take(table: Table, hand: Hand, face: int) -> None:
    """Take the oldest copy of a face out of a hand."""
    remove(hand.cards, face)
    if has_perfect_recall(table) and table.arrivals_size <= MAX_ARRIVALS:
        table.arrivals_size -= 1
        # From the place at which the card is found, each entry is replaced by the next.
        found = 0
        for place in range(table.arrivals_size):
            found |= table.arrivals[place] == hand.mark + face
            table.arrivals[place] = table.arrivals[place + found]


@inline
def empty_hand(table: Table, seat: int) -> None:
    """Leave a seat with no cards, and with nothing that is remembered of them."""
    hand = table.hands[seat]
    clear(hand.cards)
    hand.drawn = hand.kept = 0
    hand.named, hand.mark = Color.NONE.value, seat * MARK_STEP
    for color in range(COLOR_SLOTS):
        hand.drew_at[color] = NEVER
        hand.ruled_out[color] = 0


@inline
def points_in_hands(table: Table) -> int:
    """Return what the winner scores: the points in all hands but those of the winning side."""
    points = 0
    for seat in range(table.rules.players):
        counts, held = table.hands[seat].cards.counts, 0
        # Looping over all faces is faster than over those held, since it uses vector instructions
        # and no branch.
        for face in range(FACES):
            held += counts[face] * POINTS_OF[face]
        points += held * (side_of(table, seat) != side_of(table, table.winner))
    return points


@inline
def random_place(table: Table, places: int) -> int:
    """Return the stock's next random number, in [0, places)."""
    table.shuffled += 1
    # The mask changes nothing, but tells LLVM that the number is small and not negative.
    return below(table.key, STOCK, table.shuffled, places) & 0xFFFF


@kernel
def shuffle_stock(table: Table) -> None:
    """Shuffle the stock in place, by the method of Fisher and Yates."""
    stock, key, used = table.stock, table.key, table.shuffled
    size = signed(table.stock_size)
    for last in range(1, size):
        other = np.uint64(below(key, STOCK, used + last, last + 1))
        stock[last], stock[other] = stock[other], stock[last]
    table.shuffled += size


@rare
def refill_stock(table: Table) -> None:
    """Shuffle the discards under the top card into a new stock, or sample the infinite deck."""
    rules = table.rules
    if rules.infinite_deck:
        for place in range(SAMPLED_AT_ONCE):
            table.stock[place] = rules.deck_faces[random_place(table, rules.deck.size)]
        table.stock_size = SAMPLED_AT_ONCE
        return
    if not rules.reshuffle:
        return
    size = 0
    for face in range(FACES):
        for _ in range(table.discards.counts[face] - (face == table.top)):
            table.stock[size] = face
            size += 1
    table.stock_size = size
    clear(table.discards)
    add(table.discards, table.top, 1)
    shuffle_stock(table)


@inline
def can_draw(table: Table) -> bool:
    """Return whether any card is left to draw, if need be after a reshuffle."""
    can_reshuffle = table.discards.size > 1 and table.rules.reshuffle
    return bool(table.stock_size > 0 or can_reshuffle or table.rules.infinite_deck)


@inline
def is_scripted(table: Table) -> bool:
    """Return whether a table is a SCRIPTED_TABLE. This is settled when compiling, so it is free."""
    return bool(has_field(table, "scripted"))


@rare
def scripted_face(table: Table, seat: int, action: Action) -> int:
    """Return the script's next face, or NOTHING if it has run out.

    For the first card that the script lacks, write into `chances` the copies of each face that
    could have come. A script that `is_weighed` has that done for every card, to add up its
    `log_chance`. Such a script may name a face of which none is left, which also gives NOTHING.
    """
    script = table.script
    script.used += 1
    if script.used == script.size + 1 or script.is_weighed:
        script.seat, script.action, script.batch = seat, action.value, batch_of(table, seat)
        is_from_stock = not (action == Action.SHUFFLE or table.rules.infinite_deck)
        pile = table.pool if action == Action.SHUFFLE else table.rules.deck
        for face in range(FACES):
            script.chances[face] = 0 if is_from_stock else pile.counts[face]
        if is_from_stock:
            for place in range(table.stock_size):
                script.chances[table.stock[place]] += 1
    if script.used > script.size:
        return NOTHING
    face = signed(script.faces[script.used - 1])
    if script.is_weighed:
        script.log_chance += math.log(script.chances[face])
        if seat == NOBODY:  # The first card is one of those that may open.
            may_open, openers = OPENERS[signed(table.rules.number_first)], 0.0
            for other in range(FACES):
                openers += script.chances[other] * (may_open >> other & 1)
            script.log_chance -= math.log(max(openers, 1))
        if not script.chances[face]:
            return NOTHING
    return int(face)


@inline
def _put_on_top(table: Table, face: int) -> None:
    """Make a copy of this face the stock's next card. The infinite deck always has one."""
    place = top = signed(table.stock_size) - 1
    while not table.rules.infinite_deck and table.stock[place] != face:
        place -= 1
    table.stock[place] = table.stock[top]
    table.stock[top] = face


@inline
def take_from_stock(table: Table, seat: int, action: Action) -> int:
    """Take the next card off the stock, refilling it if need be. Return its face, or NOTHING.

    Only a scripted table uses `seat` and `action`, which say who gets the card and why.
    """
    if seldom(table.stock_size == 0):
        refill_stock(table)
        if table.stock_size == 0:
            return NOTHING
    face = scripted_face(table, seat, action) if is_scripted(table) else NOTHING
    if face != NOTHING:
        _put_on_top(table, face)
    table.stock_size -= 1
    return int(signed(table.stock[table.stock_size]))


@inline
def draw_card(table: Table, seat: int, action: Action) -> int:
    """Move the stock's next card to a hand. Return its face, or NOTHING."""
    face = take_from_stock(table, seat, action)
    if face != NOTHING:
        give(table, table.hands[seat], face)
        table.hands[seat].drawn += 1
        log_card(table, action, seat, face)
    return face


@inline
def draw_cards(table: Table, seat: int, cards: int) -> None:
    """Make a seat draw a penalty of so many cards, or all that are left."""
    hand, discards = table.hands[seat], table.discards.size
    before = hand.drawn
    for _ in range(cards):
        if draw_card(table, seat, Action.PENALTY) == NOTHING:
            break
        hand.kept += 1
    log_draw(table, Action.PENALTY, seat, hand.drawn - before, discards)
