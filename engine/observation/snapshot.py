"""Copies of a table together with its events.

A table holds only the addresses of its logs, so a plain copy would go on sharing them. A *snapshot*
is a read-only copy for an interpreted strategy's view. `copy_of` and `with_logs` make a table that
can be played on by itself.

A NumPy record is slow to use from Python: a field takes 0.2 microseconds to read, and passing the
record to a kernel takes 6, since NumPy spells out its whole layout each time. So code that is
called for each move reads a table through `fields_of`, and calls kernels `by_address`.
"""

import ctypes
from collections.abc import Callable, Sequence
from itertools import zip_longest
from struct import Struct
from typing import Any

import numpy as np

from unolab.engine.compiled.jit import kernel
from unolab.engine.compiled.native import record_at
from unolab.engine.errors import InputError
from unolab.engine.state import EVENT, EVENT_BYTES, LOGGING_TABLE, LOGS, TABLE, TABLE_BYTES, Table

# Python reads a ctypes structure far faster than a numpy record, and as plain numbers.
_Event: Any = np.ctypeslib.as_ctypes_type(EVENT)  # type: ignore[arg-type]
_Fields: Any = np.ctypeslib.as_ctypes_type(TABLE)  # type: ignore[arg-type]
# This gives the bytes from an address on. The length is only an upper limit, and nothing is read
# until they are sliced.
_memory_at: Any = (ctypes.c_char * (2**31 - 1)).from_address
# One call reads the public log's address, room and length, and where the round starts in it.
_LOGS, _LOGGED, _START = (getattr(_Fields, n).offset for n in ("logs", "logged", "round_start"))
# In the format, `x` skips a byte, `q` reads 8 and `i` reads 4. Hence the 16 and the 4.
_public_log = Struct(f"={_LOGS}x2q{_LOGGED - _LOGS - 16}xi{_START - _LOGGED - 4}xi").unpack_from


class Snapshot(_Fields):  # type: ignore[misc]
    """A copy of a table whose fields are attributes, and which play no longer changes."""

    # `address` is that of the table which was copied, and `events` has the bytes of `entries`.
    __slots__ = ("address", "events")

    @property
    def entries(self) -> Any:
        """The entries of the public log in the current round."""
        return _entries(self.events)


def fields_of(table: Table) -> Any:
    """Return the table itself, and no copy, as an object whose fields are attributes.

    This does not keep the table's memory alive.
    """
    return _Fields.from_address(_bytes_of(table).ctypes.data)


def by_address(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a form of a kernel that takes its first argument, a table, as an address."""
    return kernel(lambda address, *rest: function(record_at(address, LOGGING_TABLE), *rest))


def snapshot_at(address: int) -> Table:
    """Return a snapshot of the table at an address, as a driver hands it to a decider."""
    table = Snapshot.from_buffer_copy(_memory_at(address))
    log, room, last, first = _public_log(table)
    table.address = address
    table.events = (
        _memory_at(log)[first * EVENT_BYTES : last * EVENT_BYTES] if last <= room else b""
    )
    return table


def logged(table: Table, log: int, first: int) -> Any:
    """Return a log's entries from the place `first` on. Refuse a log that has overflowed."""
    fields = fields_of(table)
    if fields.logged[log] > (room := fields.logs[log].room):
        raise InputError(f"this game is too long: the limit is {room:,} events or cards")
    return _entries(_contents(fields, log, first))


def logs_of(table: Table) -> list[bytes]:
    """Return the contents of each of a table's logs."""
    fields = fields_of(table)
    return [_contents(fields, log, 0) for log in range(LOGS)]


def copy_of(table: Table) -> Table:
    """Return an independent copy of a table, with logs of its own."""
    return with_logs(table, logs_of(table))


def with_logs(table: Table, contents: Sequence[bytes]) -> Table:
    """Return a copy of a table or a snapshot, with a log of its own for each of `contents`.

    Those logs begin with the contents, and have the same room as before. Any other is dropped.
    """
    source = _bytes_of(table)
    sizes = [
        log.room * EVENT_BYTES for log in _Fields.from_buffer_copy(source).logs[: len(contents)]
    ]
    block = np.empty(TABLE_BYTES + sum(sizes), np.uint8)
    block[:TABLE_BYTES] = source
    copy = _Fields.from_buffer(block)
    copy.game_id = 0  # The copy is another game, with bots of its own.
    address = ctypes.addressof(copy) + TABLE_BYTES
    for log, size, used in zip_longest(copy.logs, sizes, contents):
        log.address, log.room = (address, log.room) if size else (0, 0)
        if size:
            ctypes.memmove(address, used, len(used))
            address += size
    return np.ndarray(1, LOGGING_TABLE, block)[0]


def _bytes_of(table: Table) -> Any:
    """Return a table's own bytes. NumPy would copy a record field by field, far more slowly."""
    return np.ndarray(TABLE_BYTES, np.uint8, table)


def _contents(fields: Any, log: int, first: int) -> bytes:
    last = min(fields.logged[log], fields.logs[log].room)
    return bytes(_memory_at(fields.logs[log].address)[first * EVENT_BYTES : last * EVENT_BYTES])


def _entries(contents: bytes) -> Any:
    return (_Event * (len(contents) // EVENT_BYTES)).from_buffer_copy(contents)
