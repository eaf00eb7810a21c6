"""The events of a game, and the kernels that write them to a table's logs.

A table has up to two logs: PUBLIC holds what everyone saw, and DRAWN the cards that entered each
hand. A table that was given no room for a log skips it at no cost.

The entries lie outside the table, which holds only each log's address and length. So a copy of a
table shares its past, and copies can go on from that past one after another.

A table that `has_perfect_recall` also keeps the order in which the cards came into the hands, and
sums up in hashes all that each player has perceived. `public_hash` covers the public events, and a
seat's `private_hash` the cards that it got, with the moment at which it got each. Together they
identify what game theory calls an *information set*. Cards that come together, as in a deal, are a
*batch*. Their order tells nothing, so only `ordered_hash` covers it. Exact solutions are stored
under these hashes, so a change to them needs a new `FORMAT` in `strategies/optimal_play.py`.
"""

from enum import IntEnum
from typing import NamedTuple

from unolab.engine.cards import Card, Color
from unolab.engine.compiled.jit import inline, rare
from unolab.engine.compiled.native import has_field, keep_out_of_line, record_at, signed
from unolab.engine.randomness import subkey
from unolab.engine.state import DRAWN, EVENT, EVENT_BYTES, NOBODY, PUBLIC, Table


class Action(IntEnum):
    """The kind of an `Event`.

    Attributes
    ----------
    OPEN
        The first card is turned up. The seat is the dealer's.
    PLAY
        A card is played, also after a draw or as an answer.
    COLOR
        A color is named.
    DRAW
        A player draws on their own turn.
    PENALTY
        A player takes `count` cards.
    CHALLENGE
        `seat` challenges `other`. The PENALTY that follows shows who was right.
    SWAP
        `seat` swaps hands with `other`. If all hands are passed on, `other` is -1.
    RESHUFFLE
        The discards become the stock, for the DRAW or PENALTY that follows.
    DISCARD
        `card` goes from the hand to under the card that was just played.
    SHUFFLE
        All hands were shuffled and dealt again. There is one such event for each seat.
    """

    OPEN = 0
    PLAY = 1
    COLOR = 2
    DRAW = 3
    PENALTY = 4
    CHALLENGE = 5
    SWAP = 6
    RESHUFFLE = 7
    DISCARD = 8
    SHUFFLE = 9


class Event(NamedTuple):
    """Something that all players saw.

    Attributes
    ----------
    turn
        The turn in which it happened.
    seat
        The player who acted, or who took the penalty. In a view it is an index into `seats`.
    action
        What happened, as an `Action`.
    card
        The top card after the event, or for a DISCARD the card that went under it.
    color
        The current color after the event.
    count
        The number of cards drawn, or else 0.
    hand_size
        The size of that player's hand after the event.
    other
        A second seat that it concerns, or else -1.
    """

    turn: int
    seat: int
    action: Action
    card: Card
    color: Color
    count: int  # type: ignore[assignment]
    hand_size: int
    other: int


@inline
def log_event(table: Table, action: Action, seat: int, other: int) -> None:
    """Log a public event. `other` is the second seat that it concerns, or NOBODY."""
    if keeps_log(table, PUBLIC):
        _write(table, PUBLIC, action.value, seat, table.top, 0, other)


@inline
def log_discard(table: Table, face: int) -> None:
    """Log that the mover has put this card under the top one."""
    if keeps_log(table, PUBLIC):
        _write(table, PUBLIC, Action.DISCARD.value, signed(table.mover), face, 0, NOBODY)


@inline
def log_card(table: Table, action: Action, seat: int, face: int) -> None:
    """Log a card that enters a hand, which only its holder sees. A dealt card's action is OPEN."""
    if has_perfect_recall(table):
        show_card(table, seat, face)
    if keeps_log(table, DRAWN):
        _write(table, DRAWN, action.value, seat, face, 1, NOBODY)


@inline
def log_draw(table: Table, action: Action, seat: int, count: int, discards_before: int) -> None:
    """Log a draw or a penalty, and before it the reshuffle, if the discards have shrunk."""
    if keeps_log(table, PUBLIC):
        if table.discards.size < discards_before:
            _write(table, PUBLIC, Action.RESHUFFLE.value, seat, table.top, -count, NOBODY)
        _write(table, PUBLIC, action.value, seat, table.top, count, NOBODY)


@inline
def can_log(table: Table) -> bool:
    """Return whether a table is a LOGGING_TABLE. This is settled when compiling, so it is free."""
    return bool(has_field(table, "logging"))


@inline
def keeps_log(table: Table, log: int) -> bool:
    """Return whether a table has been given room for this log."""
    return bool(can_log(table) and table.logs[log].address != 0)


@inline
def move_log_on(table: Table, log: int) -> None:
    """Make a log begin after its entries so far, so that the next game leaves those as they are."""
    table.logs[log].address += table.logged[log] * EVENT_BYTES
    table.logs[log].room -= table.logged[log]


@inline
def has_perfect_recall(table: Table) -> bool:
    """Return whether a table keeps the order of the hands, and what each player has perceived."""
    return bool(keeps_log(table, PUBLIC) and not table.history_only)


@inline
def batch_of(table: Table, seat: int) -> int:
    """Return a hash that a seat's cards share if no event or reshuffle comes between them."""
    return subkey(subkey(table.public_hash, table.discards.size), seat)


@inline
def show_card(table: Table, seat: int, face: int) -> None:
    """Add a card that a seat now holds to its two hashes. A sum ignores the order in a batch."""
    table.private_hash[seat] += subkey(batch_of(table, seat), face)
    table.ordered_hash[seat] = subkey(table.ordered_hash[seat], face)


@rare
def _write(
    table: Table, log: int, action: int, seat: int, face: int, count: int, other: int
) -> None:
    """Append an entry to a log. A full log only counts it, so that readers can tell.

    A negative `count` stands for cards that are already in the hand but are logged later. They are
    left out of the entry's hand size.
    """
    keep_out_of_line()
    if log == PUBLIC and has_perfect_recall(table):
        # The event's other fields follow from these and from the events before it.
        what = count << 24 | signed(face) << 16 | signed(table.color) << 8 | signed(action)
        table.public_hash = subkey(subkey(table.public_hash, what), signed(seat) << 8 | other + 1)
    place = table.logged[log]
    table.logged[log] += 1
    if place < table.logs[log].room:
        event = record_at(table.logs[log].address + place * EVENT_BYTES, EVENT)
        event.turn, event.action, event.seat, event.other = table.turn, action, seat, other
        event.card, event.color, event.count = face, table.color, max(count, 0)
        event.round = table.round
        event.hand_size = table.hands[seat].cards.size + min(count, 0)
