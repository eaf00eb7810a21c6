"""A table as Python reads it, and copies of a table together with its events.

A NumPy record is slow to use from Python: a field takes 0.2 microseconds to read, and passing the
record to a kernel takes 6, since NumPy spells out its whole layout each time. So code that is
called for each move reads a table as `Fields`, and calls kernels `by_address`.

A table holds only the addresses of its logs, so a plain copy would go on sharing them. A *snapshot*
is a read-only copy for a view that is to last. `copy_of` and `with_logs` make a table that can be
played on by itself.
"""

import ctypes
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np

from unolab.engine.compiled.jit import kernel
from unolab.engine.compiled.native import record_at
from unolab.engine.errors import InputError
from unolab.engine.state import EVENT, EVENT_BYTES, LOGGING_TABLE, PUBLIC, TABLE, TABLE_BYTES, Table

# Python reads a ctypes structure far faster than a numpy record, and as plain numbers.
_Event: Any = np.ctypeslib.as_ctypes_type(EVENT)  # type: ignore[arg-type]
_Fields: Any = np.ctypeslib.as_ctypes_type(TABLE)  # type: ignore[arg-type]
# This gives the bytes from an address on. The length is only an upper limit, and nothing is read
# until they are sliced.
_memory_at: Any = (ctypes.c_char * (2**31 - 1)).from_address


class Fields(_Fields):  # type: ignore[misc]
    """A table itself, and no copy, as an object whose fields are attributes."""

    address = property(ctypes.addressof)

    @cached_property
    def hands(self) -> tuple[Any, ...]:
        """The record of each seat's hand. ctypes would make a new object at each look."""
        return tuple(super().hands)

    @property
    def events(self) -> bytes:
        """The bytes of the public log's entries in the current round."""
        return _contents(self.logs[PUBLIC], self.round_start, self.logged[PUBLIC])


class Snapshot(_Fields):  # type: ignore[misc]
    """A copy of `Fields`, which play no longer changes. Its `address` is that of the original."""

    __slots__ = ("address", "events")


def fields_of(table: Table) -> Any:
    """Return a table's `Fields`. They do not keep its memory alive."""
    return Fields.from_address(_bytes_of(table).ctypes.data)


def by_address(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a form of a kernel that takes its first argument, a table, as an address."""
    return kernel(lambda address, *rest: function(record_at(address, LOGGING_TABLE), *rest))


def snapshot_at(address: int) -> Table:
    """Return a snapshot of the table at an address."""
    fields = Fields.from_address(address)
    table = Snapshot.from_buffer_copy(fields)
    table.address, table.events = address, fields.events
    return table


def logged(table: Table, log: int, first: int) -> Any:
    """Return a log's entries from the place `first` on. Refuse a log that has overflowed."""
    fields = fields_of(table)
    if fields.logged[log] > (room := fields.logs[log].room):
        raise InputError(f"this game is too long: the limit is {room:,} events or cards")
    return entries_in(_contents(fields.logs[log], first, fields.logged[log]))


def logs_of(table: Table) -> list[bytes]:
    """Return the contents of each of a table's logs."""
    fields = fields_of(table)
    return [_contents(log, 0, last) for log, last in zip(fields.logs, fields.logged, strict=True)]


def entries_in(contents: bytes) -> Any:
    """Return the bytes of a log as an array of entries."""
    return (_Event * (len(contents) // EVENT_BYTES)).from_buffer_copy(contents)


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


def _contents(log: Any, first: int, last: int) -> bytes:
    """Return the bytes of a log's entries between two places, or none if it does not keep them."""
    if not log.address or last > log.room:
        return b""
    return _memory_at(log.address)[first * EVENT_BYTES : last * EVENT_BYTES]  # type: ignore[no-any-return]
