"""From a view back to a table: the known part is outlined, and the hidden part is sampled.

Nothing here reads a real table, so what is sampled can depend on the view alone.
"""

from typing import Any

import numpy as np

from unolab.engine.cards import CARDS, FACES, WILD_DRAW_FOUR, Color
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
from unolab.engine.compiled.native import address_of, copy_bytes, signed
from unolab.engine.dealing import reset_round
from unolab.engine.decisions import DECLINE, Decision
from unolab.engine.errors import InputError
from unolab.engine.game import ANY_COLOR, ask, begin_turn, offer_to_follow, threaten
from unolab.engine.observation.view import View
from unolab.engine.piles import COLOR_SLOTS, add, clear, random_place, shuffle_stock
from unolab.engine.rules import MAX_PLAYERS, SETTINGS, Rules
from unolab.engine.seats import seat_after
from unolab.engine.state import (
    COLOR_OF,
    NEVER,
    RULES,
    TABLE,
    TABLE_BYTES,
    Hand,
    Table,
    copy_position,
    new_tables,
)

# The packed rules for each number of players, from two up. Only the seating is kept from them.
SEATED = np.concatenate([new_tables(Rules(), n, 0)["rules"] for n in range(2, MAX_PLAYERS + 1)])
RULES_BYTES = RULES.itemsize
PLACES = np.array([(RULES.fields[name][1], RULES[name].itemsize) for name in SETTINGS])  # type: ignore[index]
# The settings under which `_ask_again` and `_ruled_out` are known to be right.
MODELLED = {"hand_size", "infinite_deck", "restricted", "challenge", "voluntary_draw", "stacking"}
MODELLED |= {"draw_until_playable", "seven_zero", "target_score", "max_turns", "teams"}
MODELLED |= {"stacking_upward", "stacking_downward", "number_first", "multiples"}
MODELLED |= {"no_wild_last", "number_last"}
NOT_MODELLED = tuple(name for name in SETTINGS if name not in MODELLED)
OWN, DISCARDS, DECK = range(3)
FACTS, DRAWN_SINCE, COULD_HOLD = range(3)
TRIES = 200  # to find a card that fits what is known; a player who draws by choice may have none
GRAIN = 1 << 15  # of the odds that a card is accepted


def outline(view: View) -> Any:
    """Three tables with the mover in seat 0.

    The first gives the same view. Its other hands have a size but no cards, and its stock holds
    every unseen card. The others are room for samples. All end with the current round.
    """
    return tables_from(facts(view))


def facts(view: View) -> Any:
    """A view as plain numbers, which a kernel can take."""
    for name in NOT_MODELLED:
        if getattr(view.rules, name) != SETTINGS[name]:
            raise InputError(f"hidden cards cannot be sampled under the rule {name}")
    piles = [cards.count(card) for cards in (view.hand, view.discards, view.deck) for card in CARDS]
    seats = []
    for seat in view.seats:
        seats += [seat.hand_size, int(seat.named_color), 0, 0, 0]
        seats += [seat.drawn_since[color] if seat.drew_on[color] else -1 for color in Color]
        seats += seat.could_hold
    playable = sum(1 << card.face for card in view.playable)
    top = (view.top.face, int(view.color), int(view.previous_color), view.penalty)
    turn = (view.turn, view.direction, int(view.decision), playable)
    return np.array([int(each) for each in view.rules]), np.array(piles), np.array(seats), top, turn


@allocating_kernel
def tables_from(seen: Any) -> Any:
    """The outline of a view's facts."""
    rules, flat_piles, flat_seats, top, turn = seen
    piles, seats = flat_piles.reshape(3, FACES), flat_seats.reshape(-1, 3, COLOR_SLOTS)
    tables = np.zeros(3, TABLE)
    table = tables[0]
    copy_bytes(address_of(table.rules), address_of(SEATED[len(seats) - 2]), RULES_BYTES)
    _set_rules(table.rules, rules, piles[DECK])
    reset_round(table)
    table.top, table.color, table.previous_color, table.penalty = top
    table.turn, table.direction, decision, playable = turn
    for face in range(FACES):
        add(table.hands[0].cards, face, piles[OWN, face])
        add(table.discards, face, piles[DISCARDS, face])
        seen = 0 if table.rules.infinite_deck else piles[OWN, face] + piles[DISCARDS, face]
        for _ in range(piles[DECK, face] - seen):
            table.stock[table.stock_size] = face
            table.stock_size += 1
    for steps in range(len(seats)):
        _remember(table.hands[seat_after(table, 0, steps)], seats[steps])
    table.stock_size -= _hidden_in_stock(table)
    _ask_again(table, decision, playable)
    for room in range(1, len(tables)):
        copy_bytes(address_of(tables[room]), address_of(table), TABLE_BYTES)
    return tables


@inline
def _set_rules(packed: Any, settings: Any, deck: Any) -> None:
    for index in range(len(settings)):
        offset, size = PLACES[index, 0], PLACES[index, 1]
        copy_bytes(address_of(packed) + offset, signed(settings.ctypes.data) + 8 * index, size)
    packed.target_score = 0
    clear(packed.deck)
    for face in range(FACES):
        for copy in range(deck[face]):
            packed.deck_faces[packed.deck.size + copy] = face
        add(packed.deck, face, deck[face])


@inline
def _remember(hand: Hand, seat: Any) -> None:
    hand.cards.size = hand.kept = seat[FACTS, 0]
    hand.named = seat[FACTS, 1]
    for color in range(COLOR_SLOTS):
        hand.drawn = max(hand.drawn, seat[DRAWN_SINCE, color])
    for color in range(COLOR_SLOTS):
        since = seat[DRAWN_SINCE, color]
        hand.drew_at[color] = NEVER if since < 0 else hand.drawn - since
        hand.ruled_out[color] = hand.kept - seat[COULD_HOLD, color]


@inline
def _hidden_in_stock(table: Table) -> int:
    """The cards of the other hands, which an outline keeps just past the end of its stock."""
    cards = 0
    for seat in range(1, table.rules.players):
        cards += table.hands[seat].cards.size
    return 0 if table.rules.infinite_deck else cards


@inline
def _ask_again(table: Table, decision: int, playable: int) -> None:
    if decision == Decision.PLAY:
        table.turn -= 1
        begin_turn(table, 0)
    elif decision == Decision.ANSWER:
        table.mover = seat_after(table, 0, -1)
        threaten(table)
    elif decision == Decision.KEEP:
        ask(table, Decision.KEEP, playable | table.rules.voluntary_draw << DECLINE)
    elif decision == Decision.FOLLOW:
        offer_to_follow(table)
    elif decision == Decision.COLOR:
        ask(table, Decision.COLOR, ANY_COLOR)
    else:
        ask(table, Decision.SWAP, (1 << table.rules.players) - 2)


@kernel
def sample_hidden_cards(table: Table, known: Table, key: int, leanings: Any) -> None:
    """Make `table` one of the positions that fit an outline. `key` decides which.

    `leanings[seat, face]`, from 0 to 1, makes some cards likelier than others to be in a hand.
    """
    copy_position(table, known)
    table.key = key
    table.stock_size += _hidden_in_stock(known)
    for seat in range(1, table.rules.players):
        hand = table.hands[seat]
        size, hand.cards.size = hand.cards.size, 0
        for age in range(size - 1, -1, -1):
            place = _find_card(table, _ruled_out(known, seat, age), leanings[seat])
            add(hand.cards, table.stock[place], 1)
            if not table.rules.infinite_deck:
                table.stock_size -= 1
                table.stock[place] = table.stock[table.stock_size]
    if table.rules.infinite_deck:
        table.stock_size = 0  # it fills itself when a card is needed
    shuffle_stock(table)


@inline
def _ruled_out(known: Table, seat: int, age: int) -> int:
    """The colors that a hand's card cannot have, as a mask. Its newest card has age 0."""
    hand, colors = known.hands[seat], 0
    for color in range(4):
        if age >= hand.kept - hand.ruled_out[color]:
            colors |= 1 << color | 1 << Color.NONE.value  # a wild would have spared that draw
    if known.rules.no_wild_last and age == hand.cards.size - 1:
        colors &= ANY_COLOR  # unless it was the only card
    is_pending = known.top == WILD_DRAW_FOUR and known.decision == Decision.ANSWER
    is_honest = known.rules.restricted or known.rules.challenge
    if is_pending and is_honest and known.penalty == 4 and seat == seat_after(known, 0, -1):
        colors |= 1 << known.previous_color & ANY_COLOR
    return colors


@inline
def _find_card(table: Table, ruled_out: int, leanings: Any) -> int:
    place = 0
    for _ in range(TRIES):
        place = random_place(table, table.stock_size)
        face = table.stock[place]
        fits = not ruled_out >> COLOR_OF[face] & 1
        if fits and random_place(table, GRAIN) < GRAIN * leanings[face]:
            break
    return place
