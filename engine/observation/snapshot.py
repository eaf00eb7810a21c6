"""Copies of a table with its events."""

import ctypes
from struct import Struct
from typing import Any

import numpy as np

from unolab.engine.state import EVENT, LOGS, TABLE, Table

TABLE_BYTES, EVENT_BYTES = TABLE.itemsize, EVENT.itemsize
# Python reads a ctypes structure far faster than a numpy record, and as plain numbers.
_Event: Any = np.ctypeslib.as_ctypes_type(EVENT)  # type: ignore[arg-type]
_Fields: Any = np.ctypeslib.as_ctypes_type(TABLE)  # type: ignore[arg-type]
_memory_at: Any = (ctypes.c_char * (2**31 - 1)).from_address
# In one call: the public log's address and room, its length, and where the round starts in it.
_LOGS, _LOGGED, _START = (getattr(_Fields, n).offset for n in ("logs", "logged", "round_start"))
_public_log = Struct(f"={_LOGS}x2q{_LOGGED - _LOGS - 16}xi{_START - _LOGGED - 4}xi").unpack_from


class Snapshot(_Fields):  # type: ignore[misc]
    """For a view: a table whose fields are attributes, and which play no longer changes."""

    __slots__ = ("_events",)

    @property
    def entries(self) -> Any:
        """Of the public log, in this round."""
        return _entries(self._events)


def snapshot(table: Table) -> Table:
    copy = np.array(table)
    return snapshot_at(copy.ctypes.data)


def snapshot_at(address: int) -> Table:
    table = Snapshot.from_buffer_copy(_memory_at(address))
    log, room, last, first = _public_log(table)
    table._events = _memory_at(log)[first * EVENT_BYTES : last * EVENT_BYTES * (last <= room)]
    return table


def logged(table: Table, log: int, first: int) -> Any:
    """A log's entries from some place on."""
    (address, room), last = table["logs"][log].item(), int(table["logged"][log])
    return _entries(_memory_at(address)[first * EVENT_BYTES : min(last, room) * EVENT_BYTES])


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


def _entries(contents: bytes) -> Any:
    return (_Event * (len(contents) // EVENT_BYTES)).from_buffer_copy(contents)
