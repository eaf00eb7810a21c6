"""Copies of a table with its events."""

import ctypes
from typing import Any

import numpy as np

from unolab.engine.state import EVENT, LOGS, PUBLIC, TABLE, Table

TABLE_BYTES, EVENT_BYTES = TABLE.itemsize, EVENT.itemsize
# Python reads a ctypes structure far faster than a numpy record, and as plain numbers.
_Event: Any = np.ctypeslib.as_ctypes_type(EVENT)  # type: ignore[arg-type]
_Fields: Any = np.ctypeslib.as_ctypes_type(TABLE)  # type: ignore[arg-type]
_memory_at: Any = (ctypes.c_char * (2**31 - 1)).from_address


class Snapshot(_Fields):  # type: ignore[misc]
    """For a view: a table whose fields are attributes, and which play no longer changes."""

    __slots__ = ("_events",)

    @property
    def entries(self) -> Any:
        """Of the public log, in this round."""
        return _entries(self._events)


def snapshot(table: Table) -> Table:
    return _with_events(Snapshot.from_buffer_copy(table.tobytes()))


def snapshot_at(address: int) -> Table:
    return _with_events(Snapshot.from_buffer_copy(_memory_at(address)))


def logged(table: Table, log: int, first: int) -> Any:
    """A log's entries from some place on."""
    return _entries(_copied(snapshot(table), log, first))


def copy_of(table: Table) -> Table:
    """A table that goes on apart from this one."""
    sizes = [int(room) * EVENT_BYTES for room in table["logs"]["room"]]
    block = np.empty(TABLE_BYTES + sum(sizes), np.uint8)
    copy = block[:TABLE_BYTES].view(table.dtype)
    copy[0] = table
    for log in range(LOGS):
        if sizes[log]:
            address = block.ctypes.data + TABLE_BYTES + sum(sizes[:log])
            used = min(int(table["logged"][log]) * EVENT_BYTES, sizes[log])
            ctypes.memmove(address, int(table["logs"]["address"][log]), used)
            copy["logs"]["address"][0, log] = address
    return copy[0]


def _with_events(table: Table) -> Table:
    table._events = _copied(table, PUBLIC, table.round_start)
    return table


def _copied(table: Table, log: int, first: int) -> bytes:
    kept, last = table.logs[log], table.logged[log]
    if last > kept.room:
        return b""
    return _memory_at(kept.address)[first * EVENT_BYTES : last * EVENT_BYTES]  # type: ignore[no-any-return]


def _entries(contents: bytes) -> Any:
    return (_Event * (len(contents) // EVENT_BYTES)).from_buffer_copy(contents)
