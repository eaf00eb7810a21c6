"""The start of a round: shuffling, dealing, and turning up the first card.

The *stock* is the pile that players draw from. A round is dealt as usual from a shuffled deck, or
from a starting position (`start.py`), whose unknown cards come from the rest of the deck.
"""

from unolab.engine.cards import Color
from unolab.engine.compiled.jit import inline, kernel, rare
from unolab.engine.compiled.native import keep_out_of_line, signed
from unolab.engine.events import Action, log_card
from unolab.engine.piles import (
    add,
    clear,
    empty_hand,
    give,
    is_scripted,
    random_place,
    shuffle_stock,
    take_from_stock,
)
from unolab.engine.randomness import round_key
from unolab.engine.rules import OPENERS
from unolab.engine.state import COLOR_OF, DRAWN, NOBODY, PUBLIC, Table


@kernel
def reset_game(table: Table, deal: int) -> None:
    """Clear the scores and the logs, and leave the table bare for the game with this number."""
    table.deal, table.game_id = deal, 0
    table.round = table.earlier_turns = table.logged[PUBLIC] = table.logged[DRAWN] = 0
    for seat in range(table.rules.players):
        table.scores[seat] = table.private_hash[seat] = table.ordered_hash[seat] = 0
    table.public_hash = table.rules.fingerprint
    reset_round(table)


@kernel
def reset_round(table: Table) -> None:
    """Leave the table bare: no card in any hand, on the discards or in the stock."""
    table.key = round_key(table.seed, table.deal, table.round)
    table.shuffled = table.turn = table.penalty = table.stock_size = 0
    table.arrivals_size = table.idle_turns = 0
    table.winner, table.round_start = NOBODY, table.logged[PUBLIC]
    table.direction = 1
    table.previous_color = Color.NONE.value
    clear(table.discards)
    for seat in range(table.rules.players):
        empty_hand(table, seat)


@kernel
def shuffle_and_deal(table: Table) -> None:
    """Deal a bare table from a fresh shuffle."""
    if is_from_start(table):
        deal_from_start(table)
        return
    if not table.rules.infinite_deck:
        shuffle_deck(table)
    # The last argument says that the deck is not stacked.
    deal_from_stock(table, False)


@inline
def shuffle_deck(table: Table) -> None:
    """Make the whole deck the stock, in an order that leaves a card to turn up."""
    rules = table.rules
    table.stock_size = rules.deck.size
    for place in range(rules.deck.size):
        table.stock[place] = rules.deck_faces[place]
    shuffle_stock(table)
    while not has_opening_card(table):
        shuffle_stock(table)


@inline
def may_open(table: Table, face: int) -> bool:
    """Return whether a card may be the first on the discards."""
    usual, numbers = OPENERS
    return bool((numbers if table.rules.number_first else usual) >> face & 1)


@inline
def has_opening_card(table: Table) -> bool:
    """Return whether dealing this stock would leave a card that may be turned up first."""
    return can_open_after(table, table.rules.players * table.rules.hand_size)


@inline
def can_open_after(table: Table, cards_dealt: int) -> bool:
    """Return whether the stock has a card to turn up once so many have been dealt from it."""
    for place in range(table.stock_size - cards_dealt):
        if may_open(table, table.stock[place]):
            return True
    return False


@kernel
def deal_from_stock(table: Table, order_is_given: bool) -> None:
    """Deal one card at a time round the table, and turn up the next.

    `order_is_given` says that the caller has stacked the deck. A first card that may not open then
    goes to the bottom of the stock, so that the order of the rest is kept.
    """
    players = table.rules.players
    for _ in range(table.rules.hand_size):
        for seat in range(players):
            deal_card(table, seat, take_from_stock(table, seat, Action.OPEN))
    for seat in range(players):
        table.hands[seat].kept = table.rules.hand_size
    turn_up_first_card(table, order_is_given)


@inline
def is_from_start(table: Table) -> bool:
    """Return whether this round begins from a starting position."""
    return bool(table.rules.start.is_given and table.round == 0)


@inline
def is_top_given(table: Table) -> bool:
    """Return whether this round begins from a starting position that names the top card."""
    return bool(is_from_start(table) and table.rules.start.top != NOBODY)


@rare
def deal_from_start(table: Table) -> None:
    """Place the known cards, and deal the others as usual from the rest of the deck."""
    keep_out_of_line()
    start, players = table.rules.start, table.rules.players
    placed, unknown = 0, 0
    for seat in range(players):
        for _ in range(start.known[seat]):
            deal_card(table, seat, signed(start.faces[placed]))
            placed += 1
        table.hands[seat].kept = start.hand_sizes[seat]
        unknown += start.hand_sizes[seat] - start.known[seat]
    table.stock_size = start.rest
    for place in range(start.rest):
        table.stock[place] = start.faces[placed + place]
    shuffle_stock(table)
    while not (table.rules.infinite_deck or is_top_given(table) or can_open_after(table, unknown)):
        shuffle_stock(table)
    while unknown:
        for seat in range(players):
            if table.hands[seat].cards.size < start.hand_sizes[seat]:
                deal_card(table, seat, take_from_stock(table, seat, Action.OPEN))
                unknown -= 1
    if is_top_given(table):
        turn_up(table, signed(start.top))
        table.color = start.color
    else:
        turn_up_first_card(table, False)


@inline
def deal_card(table: Table, seat: int, face: int) -> None:
    """Put a card into a seat's hand, and log it as dealt."""
    give(table, table.hands[seat], face)
    log_card(table, Action.OPEN, seat, face)


@inline
def turn_up_first_card(table: Table, order_is_given: bool) -> None:
    """Turn up cards until one may open, and put the others back.

    They go to a random place in the stock, or to its bottom if the caller has stacked the deck. A
    script offers only the cards that may open.
    """
    face = take_from_stock(table, NOBODY, Action.OPEN)
    while not (is_scripted(table) or may_open(table, face)):
        if not table.rules.infinite_deck:
            return_to_stock(table, face, order_is_given)
        face = take_from_stock(table, NOBODY, Action.OPEN)
    turn_up(table, face)


@inline
def return_to_stock(table: Table, face: int, to_the_bottom: bool) -> None:
    """Put a card back into the stock, at its bottom or at a random place."""
    place = 0 if to_the_bottom else random_place(table, table.stock_size + 1)
    for above in range(table.stock_size, place, -1):
        table.stock[above] = table.stock[above - 1]
    table.stock[place] = face
    table.stock_size += 1


@inline
def turn_up(table: Table, face: int) -> None:
    """Put a card on top of the discards."""
    add(table.discards, face, 1)
    table.top = face
    table.color = COLOR_OF[face]
