"""Writing events to a table's logs.

A position holds only the logs' lengths. So tables that share a log share a past, and can go on from
it one after another.
"""

import numpy as np

from unolab.engine.compiled.jit import inline, rare
from unolab.engine.compiled.native import has_field, keep_out_of_line, record_at
from unolab.engine.events import Action
from unolab.engine.state import DRAWN, EVENT, EVENT_BYTES, NOBODY, PUBLIC, Table

LIKE_AN_EVENT = np.zeros(1, EVENT)


@inline
def note(table: Table, action: Action, seat: int, other: int) -> None:
    if _keeps(table, PUBLIC):
        _write(table, PUBLIC, action.value, seat, table.top, 0, other)


@inline
def note_card(table: Table, action: Action, seat: int, face: int) -> None:
    """A card that enters a hand, which only its holder sees. The action of the deal is OPEN."""
    if _keeps(table, DRAWN):
        _write(table, DRAWN, action.value, seat, face, 1, NOBODY)


@inline
def note_draw(table: Table, action: Action, seat: int, count: int, discards_before: int) -> None:
    if _keeps(table, PUBLIC):
        if table.discards.size < discards_before:
            _write(table, PUBLIC, Action.RESHUFFLE.value, seat, table.top, -count, NOBODY)
        _write(table, PUBLIC, action.value, seat, table.top, count, NOBODY)


@inline
def _keeps(table: Table, log: int) -> bool:
    return bool(has_field(table, "logging") and table.logs[log].address != 0)


@rare
def _write(
    table: Table, log: int, action: int, seat: int, face: int, count: int, other: int
) -> None:
    """A negative count is of cards that are in the hand, but come later in the log."""
    keep_out_of_line()
    place = table.logged[log]
    table.logged[log] += 1
    if place < table.logs[log].room:
        event = record_at(table.logs[log].address + place * EVENT_BYTES, LIKE_AN_EVENT)
        event.turn, event.action, event.seat, event.other = table.turn, action, seat, other
        event.card, event.color, event.count = face, table.color, max(count, 0)
        event.round = table.round
        event.hand_size = table.hands[seat].cards.size + min(count, 0)
