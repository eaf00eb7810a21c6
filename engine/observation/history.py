"""`view.history`: a round's events, with the seats counted from the player who sees them.

Like the view, this is plain Python that also compiles.
"""

from typing import Any, NoReturn

from unolab.engine.cards import CARDS, Color
from unolab.engine.errors import InputError
from unolab.engine.events import Action, Event
from unolab.engine.observation.lazy import tabulate
from unolab.engine.rules import HISTORY_HAND_SIZE, HISTORY_TURNS

HISTORY_LIMIT = (
    f"it is kept only for a hand_size of up to {HISTORY_HAND_SIZE:,} "
    f"and max_turns of up to {HISTORY_TURNS:,}"
)
_ACTIONS, _COLORS = tuple(Action), tuple(Color)


def history_of(table: Any) -> tuple[Event, ...]:
    """Return the current round's public events, as the mover counts the seats."""
    entries, logged, log = entries_of(table), table.logged[0], table.logs[0]
    if not log.address or logged > log.room:
        return not_kept()  # type: ignore[no-any-return]
    seats = table.mover, table.direction, table.rules.players
    return tabulate(_as_seen, (entries, seats), 0, logged - table.round_start)


def event_of(entry: Any, seat: int, other: int) -> Event:
    """Return a log's entry as an `Event`, with these numbers for its two seats."""
    action, card, color = _ACTIONS[entry.action], CARDS[entry.card], _COLORS[entry.color]
    return Event(entry.turn, seat, action, card, color, entry.count, entry.hand_size, other)


def entries_of(table: Any) -> Any:
    """Return this round's entries from a snapshot. The compiler replaces this by the log itself."""
    return table.entries


def not_kept() -> Any:
    """Return what stands for the history where none was logged."""
    return _NOT_KEPT


class _NotKept:
    """A history that fails only when it is used, so that its view can be printed and compared."""

    def __len__(self, *_: object) -> NoReturn:
        raise InputError(f"there is no view.history here: {HISTORY_LIMIT}")

    __iter__ = __getitem__ = __len__


_NOT_KEPT = _NotKept()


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
