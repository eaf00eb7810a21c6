"""Copies of a table together with its events.

A table holds only the addresses of its logs, so a plain copy would go on sharing them. A *snapshot*
is a read-only copy for an interpreted strategy's view. `copy_of` and `with_logs` make a table that
can be played on by itself.
"""

import ctypes
from collections.abc import Sequence
from struct import Struct
from typing import Any

import numpy as np

from unolab.engine.errors import InputError
from unolab.engine.state import EVENT, EVENT_BYTES, LOGS, TABLE, TABLE_BYTES, Table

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

    __slots__ = ("_events", "address")  # The address is that of the table itself.

    @property
    def entries(self) -> Any:
        """The entries of the public log in the current round."""
        return _entries(self._events)


def snapshot(table: Table) -> Table:
    """Return a snapshot of a table."""
    return snapshot_at(_bytes_of(table).ctypes.data)


def snapshot_at(address: int) -> Table:
    """Return a snapshot of the table at an address, as a driver hands it to a decider."""
    table = Snapshot.from_buffer_copy(_memory_at(address))
    log, room, last, first = _public_log(table)
    table.address = address
    table._events = (
        _memory_at(log)[first * EVENT_BYTES : last * EVENT_BYTES] if last <= room else b""
    )
    return table


def logged(table: Table, log: int, first: int) -> Any:
    """Return a log's entries from the place `first` on. Refuse a log that has overflowed."""
    if table["logged"][log] > (room := table["logs"]["room"][log]):
        raise InputError(f"this game is too long: the limit is {room:,} events or cards")
    return _entries(_contents(table, log, first))


def logs_of(table: Table) -> list[bytes]:
    """Return the contents of each of a table's logs."""
    return [_contents(table, log, 0) for log in range(LOGS)]


def copy_of(table: Table) -> Table:
    """Return an independent copy of a table, with logs of its own."""
    return with_logs(table, logs_of(table))


def with_logs(table: Table, contents: Sequence[bytes]) -> Table:
    """Return a copy with logs of its own, which have the same room and begin with `contents`."""
    sizes = [room * EVENT_BYTES for room in table["logs"]["room"].tolist()]
    block = np.empty(TABLE_BYTES + sum(sizes), np.uint8)
    block[:TABLE_BYTES] = _bytes_of(table)
    copy, address = block[:TABLE_BYTES].view(table.dtype)[0], block.ctypes.data + TABLE_BYTES
    for log, (size, used) in enumerate(zip(sizes, contents, strict=False)):
        copy["logs"]["address"][log] = address if size else 0
        ctypes.memmove(address, used, min(len(used), size))
        address += size
    return copy


def _bytes_of(table: Table) -> Any:
    """Return a table's own bytes. NumPy would copy a record field by field, far more slowly."""
    return np.ndarray(TABLE_BYTES, np.uint8, table)


def _contents(table: Table, log: int, first: int) -> bytes:
    (address, room), last = table["logs"][log].item(), int(table["logged"][log])
    return bytes(_memory_at(address)[first * EVENT_BYTES : min(last, room) * EVENT_BYTES])


def _entries(contents: bytes) -> Any:
    return (_Event * (len(contents) // EVENT_BYTES)).from_buffer_copy(contents)
