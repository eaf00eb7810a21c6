"""From a view back to a whole table, by dealing the hidden cards at random.

Search calls this determinization. It takes two steps. The *outline* is a table that holds all that
the view shows: its other hands have a size but no cards, and its stock holds every unseen card. A
*sample* is a copy of the outline in which those hands are filled, with cards that fit what their
draws have ruled out. Cards that are known to be in another hand are put into the outline by
`reveal`, and stay there in every sample.

A sample depends on the view alone. `outline` makes sure of that by reading nothing else.
`known_table` is a shortcut to the same table for Python, where a view's fields are slow to read: it
copies the table behind the view, and wipes out all that the view does not show.
"""

import contextlib
import ctypes
import math
import struct
from numbers import Integral, Real
from typing import Any

import numpy as np
from numba.extending import register_jitable

from unolab.engine.cards import CARDS, FACES, Color, Rank
from unolab.engine.compiled.jit import allocating_kernel, inline, kernel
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
from unolab.engine.events import LIKE_AN_EVENT, Action
from unolab.engine.game import (
    all_colors,
    ask,
    begin_turn,
    is_lone_draw_four,
    note_bluff,
    offer_to_follow,
    other_seats,
    threaten,
)
from unolab.engine.observation.snapshot import by_address, fields_of, snapshot_at, with_logs
from unolab.engine.observation.view import View, could_hold
from unolab.engine.piles import COLOR_SLOTS, add, clear, give, random_place, shuffle_stock
from unolab.engine.randomness import round_key
from unolab.engine.rules import MAX_PLAYERS, SETTINGS, Rules
from unolab.engine.seats import seat_after
from unolab.engine.state import (
    COLOR_OF,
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
    copy_position,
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
# The settings under which `_ask_again` and `_ruled_out` are known to be right.
MODELLED = {"hand_size", "infinite_deck", "restricted", "challenge", "voluntary_draw", "stacking"}
MODELLED |= {"draw_until_playable", "seven_zero", "target_score", "max_turns", "teams"}
MODELLED |= {"stacking_upward", "stacking_downward", "number_first", "multiples"}
MODELLED |= {"no_wild_last", "number_last", "reshuffle", "colors"}
NOT_MODELLED = tuple(name for name in SETTINGS if name not in MODELLED)
OWN, DISCARDS, DECK = range(3)  # the rows of the piles in `facts`
SIZE_AND_COLOR, DRAWN_SINCE, COULD_HOLD = range(3)  # the rows of each seat in `facts`
# This many cards are tried for one that fits what is known, and then the last is taken anyway. None
# may fit, since a player can have drawn by choice.
TRIES = 200
ANY_COLOR = 0b1111  # This mask of colors leaves out the wilds.
RANKS = len(Rank)
NO_LEANINGS = np.ones((MAX_PLAYERS, FACES))  # With these weights, every card is as likely.
# A card is accepted if a random whole number below this is less than its leaning times this.
GRAIN = 1 << 15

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
    _note_bluff(table)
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
    table.stock_size -= _hidden_in_stock(table)


@inline
def _hidden_in_stock(table: Table) -> int:
    """Return how many cards are hidden in hands. An outline keeps them past its stock's end."""
    cards = 0
    for seat in range(1, table.rules.players):
        cards += _hidden_in(table.hands[seat])
    return 0 if table.rules.infinite_deck else cards


@inline
def _hidden_in(hand: Hand) -> int:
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
def _note_bluff(table: Table) -> None:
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
    table.stock_size += _hidden_in_stock(known)
    for seat in range(1, table.rules.players):
        hand = table.hands[seat]
        size = _hidden_in(hand)
        hand.cards.size -= size
        for age in range(size - 1, -1, -1):
            place = _find_card(table, _ruled_out(known, seat, age), leanings[seat])
            give(table, hand, signed(table.stock[place]))
            if not table.rules.infinite_deck:
                table.stock_size -= 1
                table.stock[place] = table.stock[table.stock_size]
    _note_bluff(table)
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
def guess(table: Table, known: Table, seed: int, deal: int, leanings: Any) -> None:
    """Make `table` a sample of the outline `known`. The seed and the deal decide all its luck."""
    sample_hidden_cards(table, known, round_key(seed, deal, 0), leanings)
    table.seed, table.deal = seed, deal + 1  # These are for the later rounds of a game.


def guess_table(view: View, seed: float) -> Table:
    """Return a whole game that fits a view, with the viewer in seat 0.

    `seed` decides the hidden cards, and all later luck.
    """
    table = known_table(view)
    _guess_in_place(ctypes.addressof(fields_of(table)), bits_of(seed))
    return table


@by_address
@inline
def _guess_in_place(table: Table, seed: int) -> None:
    guess(table, copy_on_stack(table), seed, 0, NO_LEANINGS)


def known_table(view: View) -> Table:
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
    table.mover = table.shuffled = table.earlier_turns = table.passes = table.heard = 0
    for seat in range(players):
        hand, real_seat = table.hands[seat], (seat + viewer) % players
        swap_records(hand, real.hands[real_seat])
        table.scores[seat], size = real.scores[real_seat], hand.cards.size
        table.seen[seat] = table.seen_in_order[seat] = 0
        for color in range(COLOR_SLOTS):
            most = could_hold((size, hand.kept, hand.ruled_out), color)
            hand.ruled_out[color] = hand.kept - most
        if seat:
            clear(hand.cards)
            hand.cards.size = size
    _stock_unseen_cards(table)
    _note_bluff(table)
    if table.held <= MAX_ARRIVALS:
        table.held = 0
        for entry in real.arrivals[: real.held]:
            if entry - entry % MARK_STEP == table.hands[0].mark:
                table.arrivals[table.held] = entry
                table.held += 1
    # A snapshot has the events of this round only, and none if its log has overflowed.
    log = table.logs[PUBLIC]
    if table.logged[PUBLIC] <= log.room:
        table.logged[PUBLIC] -= table.round_start
        table.round_start = 0
        for place in range(table.logged[PUBLIC]):
            event = record_at(log.address + place * EVENT_BYTES, LIKE_AN_EVENT)
            event.seat = (event.seat - viewer) % players
            if event.other != NOBODY:
                event.other = (event.other - viewer) % players


def _snapshot_showing(view: View) -> Table:
    """Return a snapshot for a view that has none. Its other hands have a size but no cards."""
    _require_possible(view)
    tables = outline(view)
    table = snapshot_at(tables.ctypes.data)
    seats = [steps * view.direction % view.players for steps in range(view.players)]
    table.rules.target_score, table.held = view.rules.target_score, MAX_ARRIVALS + 1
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
        table.arrivals[: len(own)], table.held = [card.face for card in own], len(own)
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


def bits_of(seed: object) -> int:
    """Return 64 bits that stand for a whole or a fractional seed."""
    if isinstance(seed, Real) and (isinstance(seed, Integral) or math.isfinite(seed)):
        whole = int(math.floor(seed))
        packed = struct.pack("Q", whole % 2**64) if seed == whole else struct.pack("d", seed)
        return int(struct.unpack("q", packed)[0])
    raise InputError(f"seed must be a number, such as view.random, not {brief(seed)}")
