"""The *outline* of a view: a table that holds all that the view shows, and nothing that is hidden.

The viewer has seat 0. The other hands have a size but no cards, apart from any that `reveal` has
put there, and the stock holds every unseen card. `sampling.py` deals those out.

An outline is a copy of the table behind the view, in which `_keep_what_is_seen` has wiped out all
that the view does not show. `outline_table` makes one for Python, and `tables_from` for a kernel. A
view that was made by hand has no table behind it, and is first given one that shows the same.
"""

import contextlib
import ctypes
from typing import Any

import numpy as np
from numba.extending import register_jitable

from unolab.engine.cards import FACES
from unolab.engine.compiled.arrays import Ints
from unolab.engine.compiled.jit import allocating_kernel, inline
from unolab.engine.compiled.native import (
    address_of,
    copy_bytes,
    copy_on_stack,
    record_at,
    signed,
    swap_records,
)
from unolab.engine.decisions import DECLINE, Decision
from unolab.engine.errors import InputError, brief, require_range
from unolab.engine.events import Action, Event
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
from unolab.engine.observation.view import TableView, View, could_hold
from unolab.engine.piles import COLOR_SLOTS, clear, give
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
    Hand,
    Table,
    as_numbers,
    copy_position,
    log_room,
    new_tables,
    set_effects,
)

# The settings under which `_ask_again`, and `_ruled_out` in sampling.py, are known to be right.
MODELLED = {"hand_size", "infinite_deck", "restricted", "challenge", "voluntary_draw", "stacking"}
MODELLED |= {"draw_until_playable", "seven_zero", "target_score", "max_turns", "teams"}
MODELLED |= {"stacking_upward", "stacking_downward", "number_first", "multiples"}
MODELLED |= {"no_wild_last", "number_last", "reshuffle", "colors"}
NOT_MODELLED = tuple(name for name in SETTINGS if name not in MODELLED)
RULES_BYTES = RULES.itemsize

register_jitable(could_hold)


def table_behind(view: View) -> Table:
    """Return the table that a view shows, from which an outline can be made. This compiles."""
    for name in NOT_MODELLED:
        if getattr(view.rules, name) != SETTINGS[name]:
            raise InputError(f"hidden cards cannot be sampled under the rule {name}")
    # A view that was made by hand keeps its new table, since a search may ask many times.
    if not isinstance(view, TableView) and "_table" not in vars(view):
        vars(view)["_table"] = _snapshot_showing(view)
    return view._table


def outline_table(view: View) -> Table:
    """Return the outline of a view, with its scores and its history."""
    if not isinstance(view, View):
        raise InputError(f"expected a view, not {brief(view)}")
    if view.decision == Decision.OVER:
        raise InputError("this view has no decision: its game is over, or another seat is to move")
    table = with_logs(behind := table_behind(view), [behind.events])
    _keep_what_is_seen_at(fields_of(table).address)
    return table


@allocating_kernel
def tables_from(address: int) -> Any:
    """Return the outline of the table at an address, followed by room for two samples.

    These three keep no history, and end with the current round, whatever score the rules play to.
    """
    tables: Any = np.zeros(3, TABLE)
    real = record_at(address, TABLE)
    for table in tables:
        copy_bytes(address_of(table.rules), address_of(real.rules), RULES_BYTES)
        table.rules.target_score = 0
    copy_position(tables[0], real)
    _keep_what_is_seen(tables[0])
    tables[0].scores[:] = 0
    return tables


@inline
def _keep_what_is_seen(table: Table) -> None:
    """Turn a copy of a table into its outline, in which the mover has seat 0."""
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
    # The copy has the events of this round only, and none if its log has overflowed.
    log = table.logs[PUBLIC]
    if table.logged[PUBLIC] <= log.room:
        table.logged[PUBLIC] -= table.round_start
        table.round_start = 0
        for place in range(table.logged[PUBLIC]):
            event = record_at(log.address + place * EVENT_BYTES, EVENT)
            event.seat = (event.seat - viewer) % players
            if event.other != NOBODY:
                event.other = (event.other - viewer) % players


_keep_what_is_seen_at = by_address(_keep_what_is_seen)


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


def _snapshot_showing(view: View) -> Table:
    """Return a snapshot for a view that has none. Its other hands have a size but no cards."""
    _require_possible(view)
    blank = new_tables(Rules(), view.players, 0)
    table = snapshot_at(blank.ctypes.data)
    for name, value in zip(SETTINGS, view.rules, strict=True):
        setattr(table.rules, name, value)
    for name in ("turn", "direction", "color", "previous_color", "penalty"):
        setattr(table, name, getattr(view, name))
    table.top, table.winner, table.arrivals_size = view.top.face, NOBODY, MAX_ARRIVALS + 1
    table.rules.deck_faces[: len(view.deck)] = [card.face for card in view.deck]
    # ctypes takes a tuple for a record.
    table.rules.deck, table.discards, table.hands[0].cards = (
        (pile.faces, pile.size, pile.colors, pile.counts)
        for pile in (view.deck._pile, view.discards._pile, view.hand._pile)
    )
    seats = [steps * view.direction % view.players for steps in range(view.players)]
    for number, seat in zip(seats, view.seats, strict=True):
        hand, draws = table.hands[number], zip(seat.drew_on, seat.drawn_since, strict=True)
        table.scores[number], hand.mark = seat.score, number * MARK_STEP
        hand.cards.size = hand.kept = seat.hand_size
        hand.named, hand.drawn = seat.named_color, max(seat.drawn_since)
        hand.drew_at[:] = [hand.drawn - since if drew else NEVER for drew, since in draws]
        hand.ruled_out[:] = [hand.kept - most for most in seat.could_hold]
    effects = np.array(list(map(as_numbers, view.effects)))
    playable = sum(1 << card.face for card in view.playable)
    _ask_again(ctypes.addressof(table), effects, int(view.decision), playable)
    with contextlib.suppress(InputError):  # no history is kept here, or no order of the cards
        entries = np.array([_entry(event, [*seats, NOBODY]) for event in view.history], EVENT)
        held = sum(seat.hand_size for seat in view.seats)
        table.events, table.logged[PUBLIC] = entries.tobytes(), len(entries)
        table.logs[PUBLIC].room = len(entries) + log_room(np.ndarray((), RULES, table.rules), held)
        for dealer in entries["seat"][entries["action"] == Action.OPEN]:
            table.round = (dealer + 1) % view.players  # so that the deal moves on from there
        # A view whose hand has been replaced may still have the order of the old one.
        own = view.received if sorted(view.received) == sorted(view.hand) else view.hand
        table.arrivals[: len(own)], table.arrivals_size = [card.face for card in own], len(own)
    return table


@by_address
@inline
def _ask_again(table: Table, effects: Ints, decision: int, playable: int) -> None:
    """Give a table its effects, and put to seat 0 the question that a view was asked."""
    set_effects(table.rules, effects)
    _stock_unseen_cards(table)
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


def _entry(event: Event, seats: list[int]) -> tuple[int, ...]:
    """Return an event as the fields of an `EVENT`. `seats` maps a view's seats to the table's."""
    turn, seat, action, card, color, count, hand_size, other = event
    return 0, turn, count, hand_size, seats[seat], seats[other], action, card.face, color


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
