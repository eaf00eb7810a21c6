"""The two fields of the view that tell of the past, and that only a table with a log keeps.

`history` has a round's events, with the seats counted from the player who sees them. `received` has
the order in which the own cards came. Like the view, this is plain Python that also compiles.
"""

import ctypes
from dataclasses import dataclass
from typing import Any, NoReturn

from unolab.engine.cards import CARDS, Card, Color
from unolab.engine.errors import InputError
from unolab.engine.events import Action, Event
from unolab.engine.observation.lazy import tabulate
from unolab.engine.observation.snapshot import entries_in
from unolab.engine.rules import HISTORY_HAND_SIZE, HISTORY_TURNS
from unolab.engine.state import MARK_STEP, MAX_ARRIVALS

HISTORY_LIMIT = (
    f"the past is kept only for a hand_size of up to {HISTORY_HAND_SIZE:,} "
    f"and max_turns of up to {HISTORY_TURNS:,}"
)
RECEIVED_LIMIT = f"{HISTORY_LIMIT}, and while all hands hold at most {MAX_ARRIVALS:,} cards"
_ACTIONS, _COLORS = tuple(Action), tuple(Color)
# For each way to count the seats, this has the log that Python read last, and its events.
_latest: dict[tuple[int, int, int], tuple[bytes, tuple[Event, ...]]] = {}


def history_of(table: Any) -> tuple[Event, ...]:
    """Return the current round's public events, as the mover counts the seats."""
    logged, log = table.logged[0], table.logs[0]
    if not log.address or logged > log.room:
        return not_kept("history", HISTORY_LIMIT)  # type: ignore[no-any-return]
    seats = table.mover, table.direction, table.rules.players
    if not isinstance(table, ctypes.Structure):  # Compiled code works out only what is read.
        return tabulate(_as_seen, (entries_of(table), seats), 0, logged - table.round_start)
    # The log has usually just grown by a few events since this seat last decided.
    contents, (before, known) = table.events, _latest.get(seats, (b"", ()))
    if not contents.startswith(before):
        known = ()
    source = entries_in(contents), seats
    events = known + tabulate(_as_seen, source, len(known), logged - table.round_start)
    _latest[seats] = contents, events
    return events


def received_of(table: Any) -> tuple[Card, ...]:
    """Return the mover's cards, oldest first."""
    arrivals, mark = arrivals_of(table), table.hands[table.mover].mark
    if not table.logs[0].address or table.history_only or table.arrivals_size > MAX_ARRIVALS:
        return not_kept("received", RECEIVED_LIMIT)  # type: ignore[no-any-return]
    # Less the mark, the entry of an own card is its face, and that of any other is out of range.
    faces = [arrivals[place] - mark for place in range(table.arrivals_size)]
    return tuple([CARDS[face] for face in faces if 0 <= face < MARK_STEP])


def information_set_of(table: Any) -> int:
    """Return a hash of all that the mover has perceived in this game. See `events.py`."""
    return int(table.public_hash ^ table.private_hash[table.mover])


def event_of(entry: Any, seat: int, other: int) -> Event:
    """Return a log's entry as an `Event`, with these numbers for its two seats."""
    action, card, color = _ACTIONS[entry.action], CARDS[entry.card], _COLORS[entry.color]
    return Event(entry.turn, seat, action, card, color, entry.count, entry.hand_size, other)


def entries_of(table: Any) -> Any:
    """Return this round's entries. The compiler replaces this by the log itself."""
    return entries_in(table.events)


def arrivals_of(table: Any) -> Any:
    """Return a table's `arrivals`. The compiler notes that a table with a log is then needed."""
    return table.arrivals


def not_kept(field: str, limit: str) -> Any:
    """Return what stands for a field that was not kept."""
    return _NotKept(f"there is no view.{field} here: {limit}")


@dataclass(frozen=True)
class _NotKept:
    """A field that fails only when it is used, so that its view can be printed and compared."""

    message: str

    def __len__(self, *_: object) -> NoReturn:
        raise InputError(self.message)

    __iter__ = __getitem__ = __len__


def _as_seen(source: Any, place: int) -> Event:
    """Return one entry of the log as an `Event`, with its seats counted from the mover."""
    entries, seats = source
    entry = entries[place]
    other = _steps_to(entry.other, seats) if entry.other >= 0 else -1
    return event_of(entry, _steps_to(entry.seat, seats), other)


def _steps_to(seat: int, seats: tuple[int, int, int]) -> int:
    """Return how many steps of play lead from the mover to a seat."""
    mover, direction, players = seats
    steps = seat - mover if direction > 0 else mover - seat
    return steps + players * (steps < 0)
