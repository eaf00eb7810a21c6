"""The *outline* of a view: a table that holds all that the view shows, and nothing that is hidden.

The viewer has seat 0. The other hands have a size but no cards, apart from any that `reveal` has
put there, and the stock holds every unseen card. `sampling.py` deals those out.

There are two ways to an outline. `outline` reads nothing but the view's fields, so no hidden card
can get in, and it compiles. `outline_table` is the shortcut for Python, where those fields are slow
to read: it copies the table behind the view, and wipes out all that the view does not show.
"""

import contextlib
import ctypes
from typing import Any

import numpy as np
from numba.extending import register_jitable

from unolab.engine.cards import CARDS, FACES, Color, Rank
from unolab.engine.compiled.jit import allocating_kernel, inline
from unolab.engine.compiled.native import (
    address_of,
    copy_bytes,
    copy_on_stack,
    record_at,
    signed,
    swap_records,
)
from unolab.engine.dealing import reset_round
from unolab.engine.decisions import DECLINE, Decision
from unolab.engine.errors import InputError, brief, require_range
from unolab.engine.events import Action
from unolab.engine.game import (
    all_colors,
    ask,
    begin_turn,
    note_bluff,
    offer_to_follow,
    other_seats,
    threaten,
)
from unolab.engine.observation.snapshot import by_address, fields_of, snapshot_at, with_logs
from unolab.engine.observation.view import View, could_hold
from unolab.engine.piles import COLOR_SLOTS, add, clear, give
from unolab.engine.rules import MAX_PLAYERS, SETTINGS, Rules
from unolab.engine.seats import seat_after
from unolab.engine.state import (
    EVENT,
    EVENT_BYTES,
    MARK_STEP,
    MAX_ARRIVALS,
    NEVER,
    NOBODY,
    PUBLIC,
    RULES,
    TABLE,
    TABLE_BYTES,
    Hand,
    Table,
    as_numbers,
    log_room,
    new_tables,
    set_effects,
)

# This has a rules record for each number of players, from two up. An outline copies one for its
# look-up table of seats, and then overwrites the settings, the effects and the deck.
SEATED = np.concatenate([new_tables(Rules(), n, 0)["rules"] for n in range(2, MAX_PLAYERS + 1)])
RULES_BYTES = RULES.itemsize
# The offset and the size in bytes of each setting in the rules record.
PLACES = np.array([(RULES.fields[name][1], RULES[name].itemsize) for name in SETTINGS])  # type: ignore[index]
# The settings under which `_ask_again`, and `_ruled_out` in sampling.py, are known to be right.
MODELLED = {"hand_size", "infinite_deck", "restricted", "challenge", "voluntary_draw", "stacking"}
MODELLED |= {"draw_until_playable", "seven_zero", "target_score", "max_turns", "teams"}
MODELLED |= {"stacking_upward", "stacking_downward", "number_first", "multiples"}
MODELLED |= {"no_wild_last", "number_last", "reshuffle", "colors"}
NOT_MODELLED = tuple(name for name in SETTINGS if name not in MODELLED)
OWN, DISCARDS, DECK = range(3)  # the rows of the piles in `facts`
SIZE_AND_COLOR, DRAWN_SINCE, COULD_HOLD = range(3)  # the rows of each seat in `facts`
RANKS = len(Rank)

register_jitable(could_hold)


def outline(view: View) -> Any:
    """Return three tables with the viewer in seat 0: the outline, and room for two samples.

    Each of them ends with the current round, whatever score the rules play to.
    """
    return tables_from(facts(view))


def facts(view: View) -> Any:
    """Return a view as arrays and tuples of plain numbers, which a kernel can take."""
    _require_modelled(view)
    piles = [cards.count(card) for cards in (view.hand, view.discards, view.deck) for card in CARDS]
    seats = []
    for seat in view.seats:
        # Each seat has three rows of five numbers. The zeros pad the first.
        seats += [seat.hand_size, int(seat.named_color), 0, 0, 0]
        seats += [seat.drawn_since[color] if seat.drew_on[color] else -1 for color in Color]
        seats += seat.could_hold
    playable = sum(1 << card.face for card in view.playable)
    top = (view.top.face, int(view.color), int(view.previous_color), view.penalty)
    turn = (view.turn, view.direction, int(view.decision), playable)
    settings = [int(each) for each in view.rules]
    effects = [number for effect in view.effects for number in as_numbers(effect)]
    return np.array(settings), np.array(effects), np.array(piles), np.array(seats), top, turn


def _require_modelled(view: View) -> None:
    for name in NOT_MODELLED:
        if getattr(view.rules, name) != SETTINGS[name]:
            raise InputError(f"hidden cards cannot be sampled under the rule {name}")


@allocating_kernel
def tables_from(seen: Any) -> Any:
    """Build the three tables of `outline` from a view's `facts`."""
    rules, effects, flat_piles, flat_seats, top, turn = seen
    piles, seats = flat_piles.reshape(3, FACES), flat_seats.reshape(-1, 3, COLOR_SLOTS)
    tables = np.zeros(3, TABLE)
    table = tables[0]
    copy_bytes(address_of(table.rules), address_of(SEATED[len(seats) - 2]), RULES_BYTES)
    _set_rules(table.rules, rules, piles[DECK])
    set_effects(table.rules, effects.reshape(RANKS, -1))
    reset_round(table)
    table.top, table.color, table.previous_color, table.penalty = top
    table.turn, table.direction, decision, playable = turn
    for face in range(FACES):
        add(table.hands[0].cards, face, piles[OWN, face])
        add(table.discards, face, piles[DISCARDS, face])
    for steps in range(len(seats)):
        _remember(table.hands[seat_after(table, 0, steps)], seats[steps])
    _stock_unseen_cards(table)
    _ask_again(table, decision, playable)
    note_top_bluff(table)
    for room in range(1, len(tables)):
        copy_bytes(address_of(tables[room]), address_of(table), TABLE_BYTES)
    return tables


@inline
def _set_rules(packed: Any, settings: Any, deck: Any) -> None:
    """Write a view's settings and deck into a rules record."""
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
    """Give a hand the size and the memory of draws that a view shows for its seat."""
    hand.cards.size = hand.kept = seat[SIZE_AND_COLOR, 0]
    hand.named = seat[SIZE_AND_COLOR, 1]
    for color in range(COLOR_SLOTS):
        hand.drawn = max(hand.drawn, seat[DRAWN_SINCE, color])
    for color in range(COLOR_SLOTS):
        since = seat[DRAWN_SINCE, color]
        hand.drew_at[color] = NEVER if since < 0 else hand.drawn - since
        hand.ruled_out[color] = hand.kept - seat[COULD_HOLD, color]


@inline
def _stock_unseen_cards(table: Table) -> None:
    """Make the stock of all cards that seat 0 does not see, in the order of their faces."""
    table.stock_size = 0
    for face in range(FACES):
        seen = table.discards.counts[face]
        for seat in range(table.rules.players):
            seen += table.hands[seat].cards.counts[face]
        for _ in range(table.rules.deck.counts[face] - (0 if table.rules.infinite_deck else seen)):
            table.stock[table.stock_size] = face
            table.stock_size += 1
    table.stock_size -= hidden_in_stock(table)


@inline
def hidden_in_stock(table: Table) -> int:
    """Return how many cards are hidden in hands. An outline keeps them past its stock's end."""
    cards = 0
    for seat in range(1, table.rules.players):
        cards += hidden_in(table.hands[seat])
    return 0 if table.rules.infinite_deck else cards


@inline
def hidden_in(hand: Hand) -> int:
    """Return how many cards an outline's hand has besides those that have been revealed."""
    cards: int = hand.cards.size
    for color in range(COLOR_SLOTS):
        cards -= hand.cards.colors[color]
    return cards


@by_address
@inline
def reveal(table: Table, seat: int, face: int) -> None:
    """Make one hidden card of a seat in an outline a known one. A copy of it must be unseen."""
    table.hands[seat].cards.size -= 1
    give(table, table.hands[seat], face)
    _stock_unseen_cards(table)


@inline
def note_top_bluff(table: Table) -> None:
    """Note whether the top card is a bluff. It is seat 0's own, unless that has to answer it."""
    note_bluff(table, seat_after(table, 0, -1) if table.decision == Decision.ANSWER else 0)


@inline
def _ask_again(table: Table, decision: int, playable: int) -> None:
    """Put to seat 0 the question that the view was asked."""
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
        ask(table, Decision.COLOR, all_colors(table))
    else:
        ask(table, Decision.SWAP, other_seats(table))


def outline_table(view: View) -> Table:
    """Return the outline of a view. Unlike `outline`, this keeps the scores and the history."""
    if not isinstance(view, View):
        raise InputError(f"expected a view, not {brief(view)}")
    if view.decision == Decision.OVER:
        raise InputError("this view has no decision: its game is over, or another seat is to move")
    _require_modelled(view)
    if not hasattr(view, "_table"):  # It was made by hand. A search may ask about it many times.
        vars(view)["_table"] = _snapshot_showing(view)
    table = with_logs(view._table, [view._table.events])
    _keep_what_is_seen(ctypes.addressof(fields_of(table)))
    return table


@by_address
@inline
def _keep_what_is_seen(table: Table) -> None:
    """Turn a copy of a snapshot into its outline, in which the mover has seat 0."""
    players, viewer, real = signed(table.rules.players), signed(table.mover), copy_on_stack(table)
    table.round = (table.round - viewer) % players  # This says whose turn it is to deal.
    table.mover = table.shuffled = table.earlier_turns = table.idle_turns = table.public_hash = 0
    for seat in range(players):
        hand, real_seat = table.hands[seat], (seat + viewer) % players
        swap_records(hand, real.hands[real_seat])
        table.scores[seat], size = real.scores[real_seat], hand.cards.size
        table.private_hash[seat] = table.ordered_hash[seat] = 0
        for color in range(COLOR_SLOTS):
            most = could_hold((size, hand.kept, hand.ruled_out), color)
            hand.ruled_out[color] = hand.kept - most
        if seat:
            clear(hand.cards)
            hand.cards.size = size
    _stock_unseen_cards(table)
    note_top_bluff(table)
    if table.arrivals_size <= MAX_ARRIVALS:
        table.arrivals_size = 0
        for entry in real.arrivals[: real.arrivals_size]:
            if entry - entry % MARK_STEP == table.hands[0].mark:
                table.arrivals[table.arrivals_size] = entry
                table.arrivals_size += 1
    # A snapshot has the events of this round only, and none if its log has overflowed.
    log = table.logs[PUBLIC]
    if table.logged[PUBLIC] <= log.room:
        table.logged[PUBLIC] -= table.round_start
        table.round_start = 0
        for place in range(table.logged[PUBLIC]):
            event = record_at(log.address + place * EVENT_BYTES, EVENT)
            event.seat = (event.seat - viewer) % players
            if event.other != NOBODY:
                event.other = (event.other - viewer) % players


def _snapshot_showing(view: View) -> Table:
    """Return a snapshot for a view that has none. Its other hands have a size but no cards."""
    _require_possible(view)
    tables = outline(view)
    table = snapshot_at(tables.ctypes.data)
    seats = [steps * view.direction % view.players for steps in range(view.players)]
    table.rules.target_score, table.arrivals_size = view.rules.target_score, MAX_ARRIVALS + 1
    for number, seat in zip(seats, view.seats, strict=True):
        table.scores[number] = seat.score
    with contextlib.suppress(InputError):  # no history is kept here, or no order of the cards
        entries = _entries(view, [*seats, NOBODY])
        held = sum(seat.hand_size for seat in view.seats)
        table.events, table.logged[PUBLIC] = entries.tobytes(), len(entries)
        tables["rules"]["target_score"] = view.rules.target_score
        table.logs[PUBLIC].room = len(entries) + log_room(tables[0]["rules"], held)
        for dealer in entries["seat"][entries["action"] == Action.OPEN]:
            table.round = (dealer + 1) % view.players  # so that the deal moves on from there
        # A view whose hand has been replaced may still have the order of the old one.
        own = view.received if sorted(view.received) == sorted(view.hand) else view.hand
        table.arrivals[: len(own)], table.arrivals_size = [card.face for card in own], len(own)
    return table


def _entries(view: View, seats: list[int]) -> Any:
    """Return a view's history as the entries of a log. `seats` maps its seats to the table's."""
    rows = [
        event._asdict()
        | {"round": 0, "seat": seats[event.seat], "other": seats[event.other]}
        | {"card": event.card.face}
        for event in view.history
    ]
    return np.array([tuple(map(row.get, EVENT.names or ())) for row in rows], EVENT)


def _require_possible(view: View) -> None:
    """Refuse a view that no game could show. One can be made by hand, and kernels check nothing."""
    require_range("the number of seats", len(view.seats), 2, MAX_PLAYERS)
    sizes = [seat.hand_size for seat in view.seats]
    if min(sizes) < 1 or sizes[0] != len(view.hand) or view.players != len(sizes):
        raise InputError(f"the hand sizes {sizes} do not fit this view's hand and players")
    if not view.rules.infinite_deck:
        for card in {*view.hand.distinct, *view.discards.distinct}:
            if view.hand.count(card) + view.discards.count(card) > view.deck.count(card):
                raise InputError(f"this view shows more copies of {card} than its deck has")
        if sum(sizes) + len(view.discards) > len(view.deck):
            raise InputError("this view's hands and discards hold more cards than its deck")
