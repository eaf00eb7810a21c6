"""The parts of an effect that move several cards at once: `discard` and `hands`.

The usual rules have none of these, so all are compiled out of the way of the main loop.
"""

from unolab.engine.compiled.jit import inline, rare
from unolab.engine.compiled.native import keep_out_of_line, lowest, signed, swap_records
from unolab.engine.events import (
    Action,
    has_perfect_recall,
    log_card,
    log_discard,
    log_event,
    show_card,
)
from unolab.engine.piles import (
    NOTHING,
    add,
    clear,
    empty_hand,
    give,
    is_scripted,
    remove,
    scripted_face,
    take,
)
from unolab.engine.randomness import STOCK, below
from unolab.engine.seats import seat_after
from unolab.engine.state import MARK_STEP, MAX_ARRIVALS, NOBODY, OF_COLOR, Table


@rare
def discard_color(table: Table) -> None:
    """Put the mover's cards of the top card's color under that card."""
    keep_out_of_line()
    hand = table.hands[table.mover]
    while hand.cards.colors[table.color]:
        face = lowest(hand.cards.faces & OF_COLOR[table.color])
        take(table, hand, face)
        add(table.discards, face, 1)
        log_discard(table, face)
    hand.ruled_out[table.color] = hand.kept


@rare
def swap_hands(table: Table, steps: int) -> None:
    """Swap the mover's hand with that of the seat so many steps along."""
    other = seat_after(table, table.mover, steps)
    swap_records(table.hands[table.mover], table.hands[other])
    _show_hands(table)
    log_event(table, Action.SWAP, signed(table.mover), other)


@rare
def pass_hands(table: Table) -> None:
    """Move every hand one seat along the direction of play."""
    keep_out_of_line()
    for steps in range(1, table.rules.players):
        swap_records(table.hands[table.mover], table.hands[seat_after(table, table.mover, steps)])
    _show_hands(table)
    log_event(table, Action.SWAP, signed(table.mover), NOBODY)


@inline
def _show_hands(table: Table) -> None:
    """Add each seat's new hand to its hashes. The caller then logs the event, to end the batch."""
    if has_perfect_recall(table):
        for seat in range(table.rules.players):
            for place in range(min(table.arrivals_size, MAX_ARRIVALS)):
                face = signed(table.arrivals[place]) - table.hands[seat].mark
                if 0 <= face < MARK_STEP:
                    show_card(table, seat, face)


@rare
def shuffle_hands(table: Table) -> None:
    """Pool all hands, and deal them out again one card at a time, starting with the next player."""
    keep_out_of_line()
    players = table.rules.players
    clear(table.pool)
    for seat in range(players):
        cards = table.hands[seat].cards
        for face in range(len(cards.counts)):
            add(table.pool, face, cards.counts[face])
        empty_hand(table, seat)
    table.arrivals_size = 0
    for dealt in range(table.pool.size):
        seat = seat_after(table, table.mover, 1 + dealt % players)
        face = scripted_face(table, seat, Action.SHUFFLE) if is_scripted(table) else NOTHING
        if face == NOTHING:
            face = _random_in_pool(table)
        remove(table.pool, face)
        give(table, table.hands[seat], face)
        table.hands[seat].kept += 1
        log_card(table, Action.SHUFFLE, seat, face)
    for steps in range(1, players + 1):
        log_event(table, Action.SHUFFLE, seat_after(table, table.mover, steps), NOBODY)


@inline
def _random_in_pool(table: Table) -> int:
    """Return the face of a random card of the pool.

    The pool is a pile of counts, since on the infinite deck it may be too large for the stock.
    """
    table.shuffled += 1
    place, face = below(table.key, STOCK, table.shuffled, table.pool.size), 0
    while place >= table.pool.counts[face]:
        place -= table.pool.counts[face]
        face += 1
    return face
